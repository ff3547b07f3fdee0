// Variables, pointers and accesses, before and after they are lowered.

#include "tepui/execution/nir/Memory.h"

namespace tepui::execution::machine {
namespace {

struct Pointer {
  uint64_t address;
  const Layout *layout;
};

Pointer getPointer(Cells cells, unsigned lane) {
  return {cells(lane), llvm::bit_cast<const Layout *>(uintptr_t(cells(lane, 1)))};
}

void setPointer(Cells cells, unsigned lane, Pointer pointer) {
  cells(lane) = pointer.address;
  cells(lane, 1) = uintptr_t(pointer.layout);
}

/// An address of 32 bits keeps 20 for its offset.
uint32_t narrowAddress(uint64_t address) { return (address >> 32 << 20) + address; }
uint64_t widenAddress(uint32_t address) {
  return uint64_t(address >> 20) << 32 | (address & 0xfffff);
}

int64_t getIndex(Cells cells, unsigned lane) {
  return llvm::SignExtend64(cells(lane), cells.shape.width);
}

struct MemoryRunner {
  void run(nir::VarOp op);
  void run(nir::DerefOp op);
  void run(nir::PtrOffsetOp op);
  void run(nir::PtrCastOp op);
  void run(nir::LoadOp op);
  void run(nir::StoreOp op);
  void run(nir::CopyOp op);
  void run(nir::AtomicOp op);
  void run(nir::ArrayLengthOp op);
  void run(nir::InterpolateOp op);
  void run(nir::LoadIoOp op);
  void run(nir::StoreIoOp op);
  void run(nir::DescriptorOp op);
  void run(nir::LoadMemOp op);
  void run(nir::StoreMemOp op);
  void run(nir::AtomicMemOp op);
  void run(nir::BufferSizeOp op);

  Pointer getPart(Pointer pointer, uint64_t index);
  void copy(unsigned lane, Pointer target, Pointer source);
  /// Gives pointers that came without a layout that of their type.
  void attachLayouts(mlir::Type type);
  void load(unsigned lane, uint64_t address, uint64_t stride, std::array<float, 2> offset = {});
  void store(unsigned lane, uint64_t address, uint64_t stride, Cells value);
  template <typename Locate>
  void update(nir::Atomic kind, mlir::ValueRange data, Locate locate);
  template <typename Op>
  auto locateIo(Op op, Cells vertex);
  template <typename Op>
  auto locateMemory(Op op, uint32_t base, uint32_t align);

  Wave &wave;
  Machine &machine = wave.machine;
};

} // namespace

Pointer MemoryRunner::getPart(Pointer pointer, uint64_t index) {
  auto [offset, layout] = pointer.layout->getPart(index);
  bool isBound = pointer.layout->kind == Layout::Descriptors;
  return {isBound ? machine.stepDescriptor(pointer.address, offset)
                  : advance(pointer.address, offset),
          layout};
}

void MemoryRunner::attachLayouts(mlir::Type type) {
  if (auto pointer = llvm::dyn_cast<nir::PointerType>(type)) {
    const Layout *layout = machine.code.layouts.getMemoryLayout(pointer.getPointee());
    for (unsigned lane : Lanes(wave.active))
      wave.result()(lane, 1) = uintptr_t(layout);
  }
}

/// Of a pointer, memory holds only the address.
static unsigned countStored(Cells value, uint64_t stride) { return stride ? value.shape.count : 1; }

static uint64_t getStride(Pointer pointer) {
  return pointer.layout->count > 1 ? pointer.layout->stride : 0;
}

void MemoryRunner::load(unsigned lane, uint64_t address, uint64_t stride,
                        std::array<float, 2> offset) {
  Cells to = wave.result();
  for (unsigned i = 0; i < countStored(to, stride); ++i) {
    Cell cell = Memory{wave, lane}.load(advance(address, i * stride), to.shape, offset);
    to(lane, i) = cell.bits;
    wave.taint(to.cause(lane, i), cell.cause);
  }
}

void MemoryRunner::store(unsigned lane, uint64_t address, uint64_t stride, Cells value) {
  for (unsigned i = 0; i < countStored(value, stride); ++i)
    Memory{wave, lane}.store(advance(address, i * stride), value.shape, value.get(lane, i));
}

template <typename Locate>
void MemoryRunner::update(nir::Atomic kind, mlir::ValueRange data, Locate locate) {
  for (unsigned lane : wave.getWriters())
    Memory{wave, lane}.update(locate(lane), kind, data);
}

void MemoryRunner::run(nir::VarOp op) {
  uint64_t address = wave.result()(0);
  Region::Space space = machine.getRegion(address).space;
  // What a group shares is set once, before any of it runs on.
  bool isShared = space == Region::Shared ||
                  (machine.info.stage == Stage::TessControl && space == Region::Output);
  if (isShared && wave.invocations.data() == machine.firstToRun) {
    Memory{wave, 0}.initialize(address);
    machine.sharedRaces.clear();
  } else if (!isShared && (space == Region::Private || space == Region::Output)) {
    for (unsigned lane : Lanes(wave.active))
      Memory{wave, lane}.initialize(address);
  }
}

/// The mark may be on any later step to the resource. What leaves our sight may get it there.
static bool isNonUniform(mlir::Operation *op, unsigned depth = 8) {
  auto load = llvm::dyn_cast<nir::LoadOp>(op);
  auto deref = llvm::dyn_cast<nir::DerefOp>(op);
  if (!load && !deref)
    return !llvm::isa<nir::StoreOp, nir::AtomicOp, nir::CopyOp, nir::ArrayLengthOp>(op);
  return bitEnumContainsAny(load ? load.getAccess() : deref.getAccess(), nir::Access::NonUniform) ||
         (deref && depth && llvm::any_of(op->getUsers(), [&](mlir::Operation *user) {
            return isNonUniform(user, depth - 1);
          }));
}

void MemoryRunner::run(nir::DerefOp op) {
  Cells base = wave[op.getBase()], to = wave.result();
  auto indices =
      llvm::map_to_vector<4>(op.getIndices(), [&](mlir::Value index) { return wave[index]; });
  for (unsigned lane : Lanes(wave.active)) {
    Pointer pointer = getPointer(base, lane);
    for (Cells cells : indices) {
      uint64_t index = getIndex(cells, lane);
      const Layout &layout = *pointer.layout;
      if (layout.kind == Layout::Descriptors &&
          index != uint64_t(getIndex(cells, llvm::countr_zero(wave.active))) && !isNonUniform(op))
        wave.taintResult(lane, Cause::DivergentDescriptor);
      if (index >=
          (layout.count ? layout.count : UINT32_MAX / std::max<uint64_t>(layout.stride, 1)))
        wave.taintResult(lane, Cause::IndexOutOfRange);
      pointer = getPart(pointer, index);
    }
    setPointer(to, lane, pointer);
  }
}

void MemoryRunner::run(nir::PtrOffsetOp op) {
  Cells base = wave[op.getBase()], index = wave[op.getIndex()];
  wave.map([&](unsigned lane, unsigned i) {
    return i ? base(lane, 1) : advance(base(lane), getIndex(index, lane) * op.getStride());
  });
}

void MemoryRunner::run(nir::PtrCastOp op) {
  Cells source = wave[op.getSource()];
  wave.map([&](unsigned lane, unsigned) {
    if (source.shape.width == 32)
      return widenAddress(source(lane));
    return wave.result().shape.width == 32 ? narrowAddress(source(lane)) : source(lane);
  });
  attachLayouts(op.getType());
}

void MemoryRunner::run(nir::LoadOp op) {
  Cells from = wave[op.getPointer()];
  if (op.getPointer().getType().getMode() == nir::Mode::Handle)
    return wave.map([&](unsigned lane, unsigned) { return from(lane); });
  for (unsigned lane : Lanes(wave.active))
    load(lane, from(lane), getStride(getPointer(from, lane)));
  attachLayouts(op.getType());
}

void MemoryRunner::run(nir::StoreOp op) {
  Cells to = wave[op.getPointer()], value = wave[op.getValue()];
  for (unsigned lane : wave.getWriters()) {
    wave.report(lane, to.cause(lane));
    store(lane, to(lane), getStride(getPointer(to, lane)), value);
  }
}

void MemoryRunner::copy(unsigned lane, Pointer target, Pointer source) {
  const Layout &layout = *target.layout;
  if (layout.kind != Layout::Value || layout.count > 1) {
    for (uint32_t i = 0; i < layout.count; ++i)
      copy(lane, getPart(target, i), getPart(source, i));
    return;
  }
  Memory memory{wave, lane};
  nir::VarOp variable = machine.getRegion(source.address).variable;
  bool isHandle = variable && variable.getMode() == nir::Mode::Handle;
  memory.store(target.address, layout.shape,
               isHandle ? Cell{source.address} : memory.load(source.address, layout.shape));
}

void MemoryRunner::run(nir::CopyOp op) {
  Cells target = wave[op.getTarget()], source = wave[op.getSource()], size = wave[op.getSize()];
  for (unsigned lane : Lanes(wave.active)) {
    if (!size) {
      copy(lane, getPointer(target, lane), getPointer(source, lane));
      continue;
    }
    Memory memory{wave, lane};
    constexpr nir::Shape byte{8, 1};
    for (uint64_t i = 0; i < std::min(size(lane), machine.stepLimit); ++i)
      memory.store(advance(target(lane), i), byte, memory.load(advance(source(lane), i), byte));
  }
}

void MemoryRunner::run(nir::AtomicOp op) {
  update(op.getKind(), op.getData(), wave[op.getPointer()]);
}

void MemoryRunner::run(nir::ArrayLengthOp op) {
  Cells array = wave[op.getPointer()];
  wave.map([&](unsigned lane, unsigned) {
    auto [address, layout] = getPointer(array, lane);
    uint64_t size = machine.getView(address).bytes.size();
    return (size - std::min<uint64_t>(size, uint32_t(address))) / layout->stride;
  });
}

/// With one sample, the centroid and the sample are at the centre of the pixel.
static std::array<float, 2> getOffset(nir::IoAt at, Cells where, unsigned lane) {
  if (at != nir::IoAt::AtOffset)
    return {};
  return {where.real(lane, 0), where.real(lane, 1)};
}

void MemoryRunner::run(nir::InterpolateOp op) {
  Cells from = wave[op.getPointer()], where = wave[op.getWhere()];
  for (unsigned lane : Lanes(wave.active))
    load(lane, from(lane), getStride(getPointer(from, lane)), getOffset(op.getAt(), where, lane));
}

/// Returns a function from a lane to its address.
template <typename Op>
auto MemoryRunner::locateIo(Op op, Cells vertex) {
  auto variable = op.getVar().template getDefiningOp<nir::VarOp>();
  uint32_t first = 16 * (op.getBase() - variable.getDriverLocation()) +
                   4 * (op.getComponent() - variable.getComponent());
  return [=, from = wave[op.getVar()], offset = wave[op.getOffset()]](unsigned lane) {
    return advance(from(lane),
                   first + 16 * offset(lane) + uint64_t(kVertexStride) * vertex.word(lane));
  };
}

void MemoryRunner::run(nir::LoadIoOp op) {
  Cells where = wave[op.getWhere()];
  auto locate = locateIo(op, op.getAt() == nir::IoAt::Vertex ? where : Cells());
  for (unsigned lane : Lanes(wave.active))
    load(lane, locate(lane), wave.result().shape.width == 64 ? 8 : 4,
         getOffset(op.getAt(), where, lane));
}

void MemoryRunner::run(nir::StoreIoOp op) {
  Cells value = wave[op.getValue()];
  auto locate = locateIo(op, wave[op.getVertex()]);
  for (unsigned lane : Lanes(wave.active))
    store(lane, locate(lane), value.shape.width == 64 ? 8 : 4, value);
}

void MemoryRunner::run(nir::DescriptorOp op) {
  Cells variable = wave[op.getVar()], index = wave[op.getIndex()];
  wave.map(
      [&](unsigned lane, unsigned) { return machine.stepDescriptor(variable(lane), index(lane)); });
}

/// Returns a function from a lane to its address. A buffer that is an index is that binding of
/// set 0. An access that claims more alignment than it has goes where hardware would send it.
template <typename Op>
auto MemoryRunner::locateMemory(Op op, uint32_t base, uint32_t align) {
  auto found = machine.code.modeRegions.find(op.getMode());
  uint64_t region = found == machine.code.modeRegions.end() ? 0 : uint64_t(found->second) << 32;
  return [=, buffer = wave[op.getBuffer()], offset = wave[op.getOffset()]](unsigned lane) {
    uint64_t address = offset(lane) & ~uint64_t(align - 1);
    if (buffer)
      address = advance(buffer.shape.width == 64 ? buffer(lane) : machine.getBinding(buffer(lane)),
                        address);
    else if (region)
      address = advance(region, address);
    else if (offset.shape.width == 32)
      address = widenAddress(address);
    return advance(address, base);
  };
}

void MemoryRunner::run(nir::LoadMemOp op) {
  auto locate = locateMemory(op, op.getBase(), op.getAlign());
  for (unsigned lane : Lanes(wave.active))
    load(lane, locate(lane), wave.result().shape.width / 8);
}

void MemoryRunner::run(nir::StoreMemOp op) {
  Cells value = wave[op.getValue()], offset = wave[op.getOffset()];
  auto locate = locateMemory(op, op.getBase(), op.getAlign());
  for (unsigned lane : wave.getWriters()) {
    wave.report(lane, offset.cause(lane));
    store(lane, locate(lane), value.shape.width / 8, value);
  }
}

void MemoryRunner::run(nir::AtomicMemOp op) {
  update(op.getKind(), op.getData(), locateMemory(op, 0, 1));
}

void MemoryRunner::run(nir::BufferSizeOp op) {
  Cells buffer = wave[op.getBuffer()];
  wave.map([&](unsigned lane, unsigned) { return machine.getView(buffer(lane)).bytes.size(); });
}

Handler findMemoryHandler(mlir::Operation *op) {
  using namespace nir;
  return findHandler<MemoryRunner, VarOp, DerefOp, PtrOffsetOp, PtrCastOp, LoadOp, StoreOp, CopyOp,
                     AtomicOp, ArrayLengthOp, InterpolateOp, LoadIoOp, StoreIoOp, DescriptorOp,
                     LoadMemOp, StoreMemOp, AtomicMemOp, BufferSizeOp>(op);
}

} // namespace tepui::execution::machine
