// The spaces of memory: private, shared, buffers, and a stage's inputs and outputs.

#include "tepui/execution/nir/Memory.h"

#include <cstring>

namespace tepui::execution::machine {

uint64_t Machine::stepDescriptor(uint64_t address, uint64_t elements) {
  // No binding has this many elements, and the map keeps the largest keys for itself.
  if (elements == 0 || elements >= 1u << 30)
    return elements ? 0 : address;
  auto [entry, isNew] =
      descriptorRegions.try_emplace({address >> 32, elements}, code.regions.size());
  if (isNew) {
    Region region = getRegion(address);
    (address >> 32 == kBindingsRegion ? region.slot.binding : region.slot.element) += elements;
    code.regions.push_back(region);
  }
  return uint64_t(entry->second) << 32;
}

uint64_t Machine::getBinding(uint32_t binding) {
  return stepDescriptor(uint64_t(kBindingsRegion) << 32, binding);
}

const View &Machine::getView(uint64_t address) {
  static const View nothing;
  const Region &region = getRegion(address);
  if (region.space != Region::Descriptor)
    return region.space == Region::PushConstants ? pushView : nothing;
  views.resize(code.regions.size());
  const View *&view = views[address >> 32];
  return *(view = view ? view : &environment->resolve(region.slot));
}

static uint64_t readBits(const uint8_t *place, nir::Shape scalar) {
  uint64_t bits = 0;
  std::memcpy(&bits, place, getStoredBytes(scalar.width));
  return scalar.width == 1 ? bits != 0 : bits;
}

static Narrow getNarrow(nir::Shape scalar) {
  return scalar.width != 16 ? Narrow::No : scalar.isFloat ? Narrow::Float16 : Narrow::Int16;
}

Memory::Place Memory::locate(uint64_t address, unsigned size) {
  Machine &machine = wave.machine;
  const Region &region = machine.getRegion(address);
  uint64_t offset = uint32_t(address);
  if (region.space == Region::Descriptor || region.space == Region::PushConstants) {
    nir::VarOp variable = region.variable;
    bool mayChange =
        machine.info.writesMemory && !(variable && nir::isReadOnly(variable.getMode()));
    return {machine.getView(address).locate(region.offset + offset, size), nullptr,
            mayChange ? &machine.bufferRaces : nullptr};
  }
  if ((region.space != Region::Private && region.space != Region::Shared) ||
      offset + size > region.size)
    return {};
  bool isShared = region.space == Region::Shared;
  Storage &storage = isShared ? machine.sharedMemory : wave.privateMemory;
  offset += region.offset + (isShared ? 0 : size_t(lane) * machine.code.privateBytes);
  return {&storage.bytes[offset], &storage.causes[offset],
          isShared ? &machine.sharedRaces : nullptr};
}

uint32_t Memory::loadWord(const Region &region, uint32_t offset, nir::Shape scalar,
                          std::array<float, 2> where) {
  const Invocation &invocation = wave.invocations[lane];
  uint32_t vertex = offset / kVertexStride, word = (region.offset + offset % kVertexStride) / 4;
  if (region.isPerPatch)
    return invocation.patch && word < Record::Size ? invocation.patch->words[word] : 0;
  if (region.space == Region::Output)
    return invocation.loadOutput(vertex, word);
  if (word == Record::PrimitiveId)
    return invocation.primitiveId;
  if (!invocation.primitive || region.interpolation == Interpolation::Flat || !scalar.isFloat ||
      scalar.width == 64)
    return invocation.loadInput(vertex, word, getNarrow(scalar));
  return invocation.interpolate(word, region.interpolation, getNarrow(scalar), where[0], where[1]);
}

void Memory::storeWord(const Region &region, uint32_t offset, nir::Shape scalar, uint32_t value) {
  Invocation &invocation = wave.invocations[lane];
  uint32_t word = (region.offset + offset % kVertexStride) / 4;
  if (!region.isPerPatch)
    invocation.storeOutput(offset / kVertexStride, word, value, getNarrow(scalar));
  else if (invocation.patch && word < Record::Size)
    invocation.patch->words[word] = value;
}

Cell Memory::load(uint64_t address, nir::Shape scalar, std::array<float, 2> offset) {
  const Region &region = wave.machine.getRegion(address);
  if (region.space == Region::Input || region.space == Region::Output) {
    uint64_t bits = loadWord(region, address, scalar, offset);
    if (scalar.width == 64)
      bits |= uint64_t(loadWord(region, address + 4, scalar, offset)) << 32;
    return {scalar.width == 1 ? bits != 0 : bits & llvm::maxUIntN(scalar.width)};
  }
  unsigned size = getStoredBytes(scalar.width);
  Place place = locate(address, size);
  if (!place.bytes)
    return {0, region.space <= Region::Shared ? Cause::IndexOutOfRange : Cause::None};
  Cell cell{readBits(place.bytes, scalar)};
  if (place.causes)
    cell.cause = *std::max_element(place.causes, place.causes + size);
  if (place.races && findsRaces() && place.races->read(place.bytes, wave.now(lane)))
    cell.cause = Cause::Race;
  return cell;
}

void Memory::store(uint64_t address, nir::Shape scalar, Cell value) {
  const Region &region = wave.machine.getRegion(address);
  if (region.space == Region::Output) {
    wave.report(lane, value.cause);
    storeWord(region, address, scalar, value.bits);
    if (scalar.width == 64)
      storeWord(region, address + 4, scalar, value.bits >> 32);
    return;
  }
  unsigned size = getStoredBytes(scalar.width);
  Place place = locate(address, size);
  if (!place.bytes && region.space <= Region::Shared)
    wave.report(lane, Cause::IndexOutOfRange);
  if (!place.bytes || (region.space != Region::Private && wave.invocations[lane].helper))
    return;
  if (place.causes)
    std::fill_n(place.causes, size, value.cause);
  else
    wave.report(lane, value.cause);
  if (place.races && findsRaces() &&
      place.races->write(place.bytes, wave.now(lane), readBits(place.bytes, scalar) != value.bits))
    wave.report(lane, Cause::Race);
  std::memcpy(place.bytes, &value.bits, size);
}

void Memory::initialize(uint64_t address, const Layout &layout, llvm::ArrayRef<int64_t> &values) {
  if (layout.kind == Layout::Value && layout.count == 1) {
    store(address, layout.shape,
          {values.empty() ? 0 : values.consume_front() & llvm::maxUIntN(layout.shape.width)});
    return;
  }
  for (uint32_t i = 0; i < layout.count; ++i) {
    auto [offset, part] = layout.getPart(i);
    initialize(advance(address, offset), *part, values);
  }
}

void Memory::initialize(uint64_t address) {
  const Region &region = wave.machine.getRegion(address);
  nir::VarOp variable = region.variable;
  llvm::ArrayRef<int64_t> values = variable.getInit().value_or(llvm::ArrayRef<int64_t>());
  if (variable.isInitialized())
    initialize(address, *region.layout, values);
  else if (region.space == Region::Private && region.size)
    std::fill_n(locate(address, 1).causes, region.size, Cause::Uninitialized);
}

void Memory::update(uint8_t *place, Races &races, nir::Atomic kind, mlir::ValueRange operands) {
  Cells to = wave.result();
  to(lane) = 0;
  if (!place || wave.invocations[lane].helper)
    return;
  nir::Shape scalar = to.shape;
  auto data =
      llvm::map_to_vector<2>(operands, [&](mlir::Value value) { return wave[value](lane); });
  using nir::Alu;
  // From `Atomic::Iadd` on.
  constexpr Alu opcodes[] = {Alu::IAdd, Alu::IMin, Alu::IMax, Alu::UMin, Alu::UMax, Alu::IAnd,
                             Alu::IOr,  Alu::IXor, Alu::FAdd, Alu::FMin, Alu::FMax};
  uint64_t old = readBits(place, scalar), value = data.empty() ? old : data[0];
  if (kind == nir::Atomic::CompareExchange && old != data[1])
    value = old;
  bool combines = kind >= nir::Atomic::Iadd;
  if (combines)
    nir::evaluate(opcodes[unsigned(kind) - unsigned(nir::Atomic::Iadd)], {},
                  {{scalar, &old}, {scalar, data.data()}}, scalar, &value);
  std::memcpy(place, &value, scalar.width / 8);

  Moment now = wave.now(lane);
  bool isUnordered =
      findsRaces() && (value == old ? races.read(place, now) : races.write(place, now, true));
  // Whatever their order, combining atomics leave the same value in memory.
  if (isUnordered && !combines && value != old)
    wave.report(lane, Cause::AtomicOrder);
  to(lane) = old;
  wave.taintResult(lane, isUnordered ? Cause::AtomicOrder : Cause::None);
}

void Memory::update(uint64_t address, nir::Atomic kind, mlir::ValueRange operands) {
  unsigned size = getStoredBytes(wave.result().shape.width);
  Place place = locate(address, size);
  update(place.bytes, place.races ? *place.races : wave.machine.sharedRaces, kind, operands);
  if (place.causes) {
    wave.taintResult(lane, *place.causes);
    if (kind == nir::Atomic::Store || kind == nir::Atomic::Exchange)
      std::fill_n(place.causes, size, Cause::None);
  }
}

} // namespace tepui::execution::machine
