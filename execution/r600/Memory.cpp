// The memory that a shader can write: the local and global data shares, RATs and scratch.

#include "tepui/execution/r600/Wave.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

namespace tepui::execution::simulator {

uint32_t loadWord(llvm::ArrayRef<uint8_t> memory, uint64_t address) {
  return address + 4 <= memory.size() ? llvm::support::endian::read32le(&memory[address]) : 0;
}

void storeBytes(llvm::MutableArrayRef<uint8_t> memory, uint64_t address, uint32_t value,
                unsigned size) {
  for (unsigned i = 0; i < size && address + size <= memory.size(); ++i)
    memory[address + i] = value >> 8 * i;
}

using Update = uint32_t (*)(uint32_t old, uint32_t a, uint32_t b);

/// What an instruction makes of a word, or null. All three memories name these alike.
static Update findUpdate(llvm::StringRef name) {
#define UPDATE(VALUE) [](uint32_t old, uint32_t a, uint32_t b) -> uint32_t { return VALUE; }
  (void)(name.consume_front("LDS_") || name.consume_front("GDS_"));
  (void)(name.consume_back("_RET") || name.consume_back("_RTN"));
  return llvm::StringSwitch<Update>(name)
      .Cases({"READ", "NOP"}, UPDATE(old))
      .Cases({"WRITE", "XCHG"}, UPDATE(a))
      .Cases({"CMP_STORE", "CMP_XCHG"}, UPDATE(old == a ? b : old))
      .Case("CMPXCHG_INT", UPDATE(old == b ? a : old))
      .Case("ADD", UPDATE(old + a))
      .Case("SUB", UPDATE(old - a))
      .Case("RSUB", UPDATE(a - old))
      .Cases({"INC", "INC_UINT"}, UPDATE(old >= a ? 0 : old + 1))
      .Cases({"DEC", "DEC_UINT"}, UPDATE(old == 0 || old > a ? a : old - 1))
      .Case("MIN_INT", UPDATE(std::min<int32_t>(old, a)))
      .Case("MAX_INT", UPDATE(std::max<int32_t>(old, a)))
      .Case("MIN_UINT", UPDATE(std::min(old, a)))
      .Case("MAX_UINT", UPDATE(std::max(old, a)))
      .Case("AND", UPDATE(old & a))
      .Case("OR", UPDATE(old | a))
      .Case("XOR", UPDATE(old ^ a))
      .Case("MSKOR", UPDATE((old & ~a) | b))
      .Default(nullptr);
}

static uint32_t updateWord(llvm::MutableArrayRef<uint8_t> memory, uint64_t address, Update update,
                           uint32_t a, uint32_t b) {
  uint32_t old = loadWord(memory, address & ~3);
  storeBytes(memory, address & ~3, update(old, a, b));
  return old;
}

/// A driver rounds a buffer up to words, so its last bytes can be written too.
static void maskTail(llvm::MutableArrayRef<uint8_t> memory, uint64_t address, uint32_t mask,
                     uint32_t bits) {
  for (unsigned i = 0; i < 4 && address + i < memory.size(); ++i)
    memory[address + i] = (memory[address + i] & ~(mask >> 8 * i)) | bits >> 8 * i;
}

void Wave::runLds(const AluInstruction &alu, const Sources &sources) {
  Bytes &memory = machine.localShare;
  Update update = findUpdate(stringifyEnum(alu.opcode));
  requireDefined(sources[0], active, "an address in the local data share");
  std::array<Channel, 2> old;
  for (unsigned lane : Lanes(active)) {
    uint32_t at = sources[0].words[lane], a = sources[1].words[lane], b = sources[2].words[lane];
    uint32_t word = loadWord(memory, at & ~3), part = word >> 8 * (at % 4);
    old[0].set(lane, word);
    switch (alu.opcode) {
    case AluOpcode::LDS_WRITE_REL:
      storeBytes(memory, at & ~3, a);
      storeBytes(memory, (at & ~3) + 4 * alu.ldsOffset, b);
      break;
    case AluOpcode::LDS_READ2_RET:
      old[1].set(lane, loadWord(memory, a & ~3));
      break;
    case AluOpcode::LDS_BYTE_WRITE:
    case AluOpcode::LDS_SHORT_WRITE:
      storeBytes(memory, at, a, alu.opcode == AluOpcode::LDS_BYTE_WRITE ? 1 : 2);
      break;
    case AluOpcode::LDS_BYTE_READ_RET:
    case AluOpcode::LDS_SHORT_READ_RET:
      old[0].set(lane, alu.opcode == AluOpcode::LDS_BYTE_READ_RET ? int8_t(part) : int16_t(part));
      break;
    case AluOpcode::LDS_UBYTE_READ_RET:
    case AluOpcode::LDS_USHORT_READ_RET:
      old[0].set(lane, part & (alu.opcode == AluOpcode::LDS_UBYTE_READ_RET ? 0xff : 0xffff));
      break;
    default:
      if (update)
        updateWord(memory, at, update, a, b);
      else
        failUnsupported(stringifyEnum(alu.opcode));
    }
  }
  for (unsigned i = 0; i < getInfo(alu.opcode).queuedResults(); ++i)
    queues[i].push_back(old[i]);
}

void Wave::runGds(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                  Register &result) {
  for (const Channel &channel : llvm::ArrayRef(source).take_front(3))
    requireDefined(channel, lanes, "an access to the global data share");
  if (fetch.opcode == FetchOpcode::TF_WRITE) {
    for (unsigned lane : Lanes(lanes))
      machine.factors[source[0].words[lane]] = source[1].words[lane];
    return requireRoom(machine.factors.size(), "the tessellator's ring");
  }
  Update update = findUpdate(stringifyEnum(fetch.opcode));
  std::optional<uint32_t> index = fetch.resourceIndex == IndexMode::None
                                      ? 0
                                      : indices[fetch.resourceIndex != IndexMode::Index0];
  if (!update)
    return failUnsupported(stringifyEnum(fetch.opcode));
  if (!index)
    return fail("a counter has an unset index");
  if (fetch.opcode != FetchOpcode::GDS_READ_RET && (lanes & helpers || !metadata.writesMemory))
    return fail(lanes & helpers ? "a helper pixel writes memory" : "a write is not declared");
  uint64_t counter = fetch.allocConsume ? fetch.resource + uint64_t(*index) : 0;
  for (unsigned lane : Lanes(lanes))
    result[0].set(lane, updateWord(machine.globalShare, source[0].words[lane] + 4 * counter, update,
                                   source[1].words[lane], source[2].words[lane]));
}

/// The data register has the operand in x, the return address in y, and a second operand in w.
/// Cayman takes the value to compare with from z.
void Wave::runRat(const Export &output, LaneMask lanes) {
  const Bound *rat = lanes ? find(machine.rats, output.rat, output.ratIndex, "RAT") : nullptr;
  if (!rat)
    return;
  RatOpcode opcode = output.ratOpcode;
  Update update = findUpdate(stringifyEnum(opcode));
  bool isStore = opcode == RatOpcode::STORE_TYPED || opcode == RatOpcode::STORE_RAW;
  bool returns = opcode >= RatOpcode::NOP_RTN, masks = opcode == RatOpcode::MSKOR;
  if ((!isStore && !update) || output.burst || !output.isIndexed())
    return failUnsupported("this form of " + stringifyEnum(opcode).str());
  if (opcode != RatOpcode::NOP_RTN && (lanes & helpers || !metadata.writesMemory))
    return fail(lanes & helpers ? "a helper pixel writes memory" : "a write is not declared");
  const Register &data = registers[output.gpr], &index = registers[output.indexGpr];
  bool isImage = rat->binding->kind == Binding::Image;
  bool isTyped = isImage || rat->binding->kind == Binding::TexelBuffer;
  Format format = isTyped ? rat->view.format(rat->shape) : Format::R32_UINT;
  for (unsigned i = 0; i < (isImage ? rat->shape.axes() : 1); ++i)
    requireDefined(index[i], lanes, "an address");
  if (returns)
    requireDefined(data[1], lanes, "a return address");
  for (unsigned i = 0; i < getInfo(format).channels() && opcode != RatOpcode::NOP_RTN; ++i)
    requireDefined(data[i], output.mask >> i & 1 ? lanes : 0, "a store");

  for (unsigned lane : Lanes(lanes)) {
    Texel value = getTexel(data, lane), at = getTexel(index, lane);
    uint8_t *place = isTyped ? rat->view.locate(rat->shape, getAddress(rat->shape, at))
                             : rat->view.locate(uint64_t(at[0]) * 4, 4);
    llvm::MutableArrayRef<uint8_t> texel(place, place ? getInfo(format).bytes() : 0);
    if (returns && output.mark && output.type == Export::WriteIndexedAck) {
      Returned &old = returnsInFlight[{output.rat, value[1]}] = {{}, format, place != nullptr};
      llvm::copy(texel, old.bytes.begin());
      returned.erase({output.rat, value[1]});
    }
    if (masks && !isTyped && !place) {
      maskTail(rat->view.bytes, uint64_t(at[0]) * 4, value[3], value[0]);
    } else if (opcode == RatOpcode::STORE_RAW) {
      for (unsigned i : Lanes(output.mask))
        storeBytes(rat->view.bytes, 4 * (uint64_t(at[0]) + i), value[i]);
    } else if (isStore && place) {
      encodeTexel(format, value, place);
    } else if (!isStore) {
      unsigned second = masks ? 0 : machine.chip->generation == Generation::Cayman ? 2 : 3;
      updateWord(texel, 0, update, value[masks ? 3 : 0], value[second]);
    }
  }
  requireRoom(returned.size() + returnsInFlight.size(), "return buffers");
}

Register *Wave::findScratch(unsigned base, unsigned size, const Channel *index, unsigned lane) {
  size_t element = base + (index ? std::min(index->words[lane], size) : 0);
  if (element < scratch.size())
    return &scratch[element];
  // An index out of range is the source program's fault.
  if (!index)
    fail("an element is beyond the declared scratch memory");
  return nullptr;
}

void Wave::accessScratch(const Export &output, LaneMask lanes) {
  if (output.elementSize != 3)
    return failUnsupported("scratch elements of fewer than four words");
  const Channel *index = output.isIndexed() ? &registers[output.indexGpr][0] : nullptr;
  // Only Evergreen marks writes. R600 needs no acknowledgement, since it reads the same way.
  bool isOrdered = machine.chip->generation == Generation::R600;
  bool acknowledges =
      (output.mark || !machine.chip->isEvergreenOrLater()) && output.type >= Export::WriteAck;
  for (unsigned lane : Lanes(lanes)) {
    for (unsigned i = 0; i <= output.burst; ++i) {
      Register *element = findScratch(output.arrayBase + i, output.arraySize, index, lane);
      if (!element)
        continue;
      for (unsigned channel : Lanes(output.mask)) {
        Channel &stored = (*element)[channel], &gpr = registers[output.gpr + i][channel];
        if (output.isRead(*machine.chip))
          gpr.set(lane, stored.words[lane], index || stored.defined & laneBit(lane));
        else
          stored.assign(gpr, laneBit(lane));
      }
      if (!isOrdered)
        (acknowledges ? scratchInFlight : scratchUnacknowledged)[element] |= laneBit(lane);
    }
  }
}

void Wave::readScratch(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                       Register &result) {
  if (fetch.elementSize != 3 || fetch.burst)
    return failUnsupported("this form of READ_SCRATCH");
  for (unsigned lane : Lanes(lanes)) {
    Register *element =
        findScratch(fetch.arrayBase, fetch.arraySize, fetch.indexed ? &source[0] : nullptr, lane);
    if ((scratchInFlight[element] | scratchUnacknowledged[element]) & laneBit(lane))
      return fail("scratch memory is read before WAIT_ACK has seen its write");
    for (unsigned i = 0; i < 4; ++i)
      result[i].set(lane, element ? (*element)[i].words[lane] : 0,
                    fetch.indexed || (element && (*element)[i].defined & laneBit(lane)));
  }
}

void Wave::acknowledge() {
  scratchInFlight.clear();
  returned.merge(returnsInFlight);
}

} // namespace tepui::execution::simulator
