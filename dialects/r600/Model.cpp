// The machine model: what an instruction, a group and a clause may hold.

#include "tepui/dialects/r600/Model.h"
#include "tepui/dialects/r600/Ops.h"

using namespace mlir;

namespace tepui::r600 {

std::pair<unsigned, unsigned> getLaneRange(AluOpcode opcode) {
  if (opcode == AluOpcode::DOT_IEEE)
    return {2, 4};
  if (opcode == AluOpcode::MBCNT_32LO_ACCUM_PREV_INT)
    return {2, 2};
  Slots slots = getInfo(opcode).slots(Generation::Evergreen);
  unsigned lanes = slots == Slots::Four ? 4 : slots == Slots::Pair ? 2 : 1;
  return {lanes, lanes};
}

unsigned countLanes(const Instruction &alu) {
  unsigned sources = getInfo(alu.getAlu()).sources;
  return alu.numSources > sources ? alu.numSources / sources : 1;
}

AluOpcode getLaneOpcode(const Instruction &alu, unsigned lane) {
  if (!getInfo(alu.getAlu()).is(AluInfo::Chained) || lane + 1 < countLanes(alu))
    return alu.getAlu();
  return alu.getAlu() == AluOpcode::DOT_IEEE ? AluOpcode::MUL_IEEE : AluOpcode::MBCNT_32HI_INT;
}

unsigned getChannels(const Instruction &alu, unsigned result) {
  if (alu.mask)
    return 1 << getNthBit(alu.mask, result);
  const AluInfo &info = getInfo(alu.getAlu());
  if (alu.getAlu() == AluOpcode::DOT_IEEE)
    return 15 >> (countLanes(alu) - 1);
  bool onlyX = info.flags & (AluInfo::Chained | AluInfo::LocalShare | AluInfo::Address);
  return onlyX || !info.sources ? 1 : 15;
}

unsigned getSlotMask(const Instruction &alu, const Chip &chip, unsigned channel) {
  switch (getInfo(alu.getAlu()).slots(chip.generation)) {
  case Slots::Trans:
    return chip.hasTransSlot() ? 0 : 7 | 1 << channel;
  case Slots::Pair:
    return 3 << (channel & 2);
  case Slots::Four:
    return 15;
  default:
    return llvm::maskTrailingOnes<unsigned>(countLanes(alu)) << channel;
  }
}

bool fitsTransSlot(const Instruction &alu, const Chip &chip) {
  Slots slots = getInfo(alu.getAlu()).slots(chip.generation);
  return chip.hasTransSlot() && (slots == Slots::Any || slots == Slots::Trans);
}

bool canModify(AluOpcode opcode, Source source) {
  const AluInfo &info = getInfo(opcode);
  return !source.isModified() ||
         (info.is(AluInfo::FloatIn) && (!source.absolute || info.hasModifiers()));
}

bool fitsVector(OperationName name, const Instruction &instruction, Source source) {
  if (source.kind == Source::None || (source.kind == Source::Register && !source.isModified()))
    return true;
  if (name.getTypeID() == TypeID::get<FetchOp>() &&
      getInfo(instruction.getFetch()).form == FetchForm::Gds)
    return source.is(0);
  bool swizzles = name.getTypeID() == TypeID::get<ExportOp>() ||
                  (name.getTypeID() == TypeID::get<FetchOp>() &&
                   getInfo(instruction.getFetch()).form == FetchForm::Texture);
  return swizzles && (source.is(0) || source.is(kFloatOneBits));
}

bool takesDerivatives(FetchOpcode opcode) {
  using F = FetchOpcode;
  return llvm::is_contained({F::SAMPLE, F::SAMPLE_LB, F::SAMPLE_C, F::SAMPLE_C_LB, F::GET_LOD,
                             F::GET_GRADIENTS_H, F::GET_GRADIENTS_V},
                            opcode);
}

bool ConstantPorts::add(ArrayRef<Source> sources) {
  for (Source source : sources) {
    if (source.kind == Source::Constant && !halves.insert(source.bits * 2 + source.channel / 2))
      return false;
    if (source.kind == Source::Literal && !llvm::is_contained(kInlineConstants, source.bits) &&
        !literals.insert(source.bits))
      return false;
  }
  return true;
}

bool ConstantLocks::add(ArrayRef<Source> sources, const Chip &chip) {
  return llvm::all_of(sources, [&](Source source) {
    return source.kind != Source::Constant ||
           windows.insert(source.bits / kWindow, chip.constantLocks());
  });
}

static bool reserve(ReadPorts &ports, const LaneReads &lane) {
  for (unsigned i = 0; i < 3; ++i) {
    uint32_t read = lane.registers[i];
    if (read == LaneReads::kNothing)
      continue;
    unsigned cycle = lane.isTrans ? kTransReadCycles[lane.bankSwizzle][i]
                                  : kVectorReadCycles[lane.bankSwizzle][i];
    if (lane.isTrans && cycle < lane.constants)
      return false;
    // A vector slot reads its second source along with an equal first.
    if (read == LaneReads::kPrevious || (!lane.isTrans && i == 1 && read == lane.registers[0]))
      continue;
    uint32_t &port = ports.reads[cycle][read & 3];
    if (port && port != read + 1)
      return false;
    port = read + 1;
  }
  return true;
}

bool ReadPorts::add(MutableArrayRef<LaneReads> lanes) {
  if (lanes.empty())
    return true;
  LaneReads &lane = lanes.front();
  if (lane.isTrans && lane.constants > 2)
    return false;
  // Swizzles that differ only for sources without a port are the same.
  unsigned tried = 0, used = 0;
  for (unsigned i = 0; i < 3; ++i)
    used |= (lane.registers[i] < LaneReads::kPrevious) << i;
  for (unsigned swizzle = lane.interpolates ? 5 : 0; swizzle < (lane.isTrans ? 4 : 6); ++swizzle) {
    const uint8_t *cycles = (lane.isTrans ? kTransReadCycles : kVectorReadCycles)[swizzle];
    unsigned key =
        (used & 1) * cycles[0] + (used >> 1 & 1) * cycles[1] * 3 + used / 4 * cycles[2] * 9;
    ReadPorts next = *this;
    lane.bankSwizzle = swizzle;
    if (tried >> key & 1 || !reserve(next, lane))
      continue;
    if (next.add(lanes.drop_front()))
      return *this = next, true;
    tried |= 1 << key;
  }
  return false;
}

} // namespace tepui::r600
