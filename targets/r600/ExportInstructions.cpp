// Turns ops into ALU, fetch and export instructions. Only here do constants get their locks, and
// reads of memory their waits.

#include "tepui/targets/r600/Exporter.h"

using namespace mlir;

namespace tepui::r600 {

ValueId Exporter::getName(Value value) {
  if (!namesValues || value.getDefiningOp<UndefOp>())
    return 0;
  return names.try_emplace(value, names.size() + 1).first->second;
}

Place Exporter::getRegister(Value value) {
  Place place = getPlace(value);
  isIncomplete |= place.gpr == kOpen || place.channel == kOpen;
  return {place.gpr, uint8_t(place.channel & 3)};
}

AluSource Exporter::exportSource(const Arg &arg, bool isRelative, AluGroup &group) {
  AluSource source{0, arg.channel, arg.negate, arg.absolute};
  switch (arg.kind) {
  case Source::Register: {
    Place place = getRegister(arg.value);
    source.select = place.gpr, source.channel = place.channel, source.value = getName(arg.value);
    break;
  }
  case Source::Previous: {
    auto producer = arg.value.getDefiningOp<AluOp>();
    if ((isIncomplete |= !producer))
      break;
    const Instruction &instruction = producer.getInstruction();
    source.select = instruction.slot == kTrans ? kPreviousScalar : kPreviousVector;
    if (instruction.slot != kTrans && !getInfo(instruction.getAlu()).is(AluInfo::Reduces))
      source.channel = getPlace(arg.value).channel;
    isIncomplete |= source.channel == kOpen;
    source.value = getName(arg.value);
    break;
  }
  case Source::Literal:
    source.select = kZero + (llvm::find(kInlineConstants, arg.bits) - kInlineConstants);
    if (source.select == kLiteral) {
      source.channel = llvm::find(group.literals, arg.bits) - group.literals.begin();
      if (source.channel == group.literals.size())
        group.literals.push_back(arg.bits);
    }
    break;
  case Source::Constant: {
    isIncomplete |= !locks.add(arg, chip);
    unsigned index = locks.windows.find(arg.bits / ConstantLocks::kWindow) % 4;
    unsigned offset = arg.bits % ConstantLocks::kWindow;
    ConstantLock &lock = code.back().locks[index];
    lock.buffer = arg.bits >> 16;
    lock.line = uint16_t(arg.bits - offset) / kConstantsInLine;
    lock.lines = std::max<uint8_t>(lock.lines, offset / kConstantsInLine + 1);
    source.select = kLockSelects[index] + offset;
    break;
  }
  case Source::Array:
    source.select = firstArray + arg.bits, source.relative = isRelative;
    source.value = namesValues ? kArrayElement : 0;
    break;
  default:
    source.select = arg.kind == Source::Parameter ? kParameter0 + arg.bits
                    : arg.kind == Source::Queue   ? kPopQueueA
                    : arg.kind == Source::WaveId  ? kWaveId
                                                  : kEngineId;
  }
  return source;
}

void Exporter::nameAddress(AluOp op, AluInstruction &alu) {
  if (alu.opcode == AluOpcode::MOVA_INT && op.getNumResults())
    alu.value = getName(op.getResult(0));
  for (Value state : getWith(op))
    if (getInstruction(state.getDefiningOp()).getAlu() == AluOpcode::MOVA_INT)
      alu.address = getName(state);
}

void Exporter::exportAlu(AluOp op) {
  const Instruction &instruction = op.getInstruction();
  if ((isIncomplete |= instruction.slot > kTrans || code.empty() || code.back().groups.empty()))
    return;
  const AluInfo &info = getInfo(instruction.getAlu());
  AluGroup &group = code.back().groups.back();
  Args args = getArgs(op);
  bool isRelative = !getWith(op).empty();
  metadata.usesDoubles |= info.is(AluInfo::Double);
  unsigned lanes = countLanes(instruction), width = lanes;
  if (!chip.hasTransSlot() && lanes == 1)
    width = llvm::popcount(getSlotMask(instruction, chip, instruction.places[0].channel & 3));
  for (unsigned slot = 0; slot < width; ++slot) {
    unsigned lane = slot % lanes;
    AluInstruction alu;
    alu.opcode = getLaneOpcode(instruction, lane);
    for (unsigned i = 0; i < info.sources; ++i)
      alu.sources[i] = exportSource(args[lane * info.sources + i], isRelative, group);
    alu.channel = (instruction.slot + slot) % kTrans;
    alu.bankSwizzle = instruction.bankSwizzles[lane];
    alu.write = false;
    alu.updatePredicate = alu.updateExecuteMask = info.is(AluInfo::Predicate);
    alu.ldsOffset = alu.opcode == AluOpcode::LDS_WRITE_REL;
    alu.outputModifier = OutputModifier(instruction.scale);
    // All the slots of a reduction give its result.
    alu.clamp = instruction.clamp && (!lane || !info.is(AluInfo::Chained));
    for (auto [result, place] : llvm::zip(op.getResults(), instruction.places)) {
      if (info.is(AluInfo::Reduces) && !lane)
        alu.value = getName(result);
      if (isState(result) || (width > 1 && place.channel != alu.channel))
        continue;
      alu.write = place.gpr != kOpen;
      alu.gpr = alu.write ? place.gpr : 0, alu.channel = place.channel & 3;
      alu.value = getName(result);
    }
    if (instruction.toArray) {
      alu.gpr = firstArray + instruction.base, alu.channel = getNthBit(instruction.mask, 0);
      alu.write = true, alu.relative = isRelative;
      alu.value = namesValues ? kArrayElement : 0;
    }
    if (namesValues)
      nameAddress(op, alu);
    // On Cayman, the register of MOVA_INT names an index register.
    if (instruction.indexed)
      alu.gpr = kFirstIndexRegister + instruction.indexed - 1;
    group.instructions.push_back(alu);
  }
}

/// Gives the register that up to four sources share.
uint8_t Exporter::exportVector(ArrayRef<Arg> args, Swizzle &swizzle, ValueIds &values,
                               uint8_t absent) {
  uint8_t gpr = 0;
  swizzle.fill(absent);
  for (auto [i, arg] : llvm::enumerate(args.take_front(4))) {
    if (arg.kind == Source::Literal)
      swizzle[i] = arg.bits ? kSwizzleOne : kSwizzleZero;
    if (!arg.value)
      continue;
    Place place = getRegister(arg.value);
    gpr = place.gpr, swizzle[i] = place.channel, values[i] = getName(arg.value);
  }
  return gpr;
}

static IndexMode getIndexMode(const Instruction &instruction, unsigned index) {
  return instruction.indexed >> index & 1 ? IndexMode(1 + index) : IndexMode::None;
}

unsigned Exporter::getScratchLimit() const {
  return std::max(metadata.scratchBytes / kScratchElement, 1u) - 1;
}

FetchInstruction Exporter::describeFetch(const Instruction &instruction) {
  FetchInstruction fetch;
  fetch.opcode = instruction.getFetch();
  fetch.resource = instruction.resource, fetch.resourceIndex = getIndexMode(instruction, 0);
  fetch.swizzle.fill(kSwizzleMasked);
  if (getInfo(fetch.opcode).form == FetchForm::Texture) {
    fetch.sampler = instruction.sampler, fetch.samplerIndex = getIndexMode(instruction, 1);
    fetch.modifier = instruction.modifier;
    fetch.texelOffset = {int8_t(2 * instruction.u), int8_t(2 * instruction.v),
                         int8_t(2 * instruction.w)};
    for (unsigned i = 0; i < 4; ++i)
      fetch.normalized[i] = !(instruction.unnormalized >> i & 1);
  } else if (getInfo(fetch.opcode).form == FetchForm::Memory) {
    fetch.indexed = instruction.numSources;
    fetch.arrayBase = instruction.base, fetch.arraySize = getScratchLimit();
  } else if (getInfo(fetch.opcode).form == FetchForm::Gds) {
    // Before Cayman, the instruction names a counter and not an address.
    fetch.allocConsume =
        fetch.opcode != FetchOpcode::TF_WRITE && chip.generation == Generation::Evergreen;
  } else {
    fetch.offset = instruction.base;
    fetch.useResourceFormat = !instruction.format;
    fetch.dataFormat = instruction.format, fetch.isSigned = instruction.isSigned;
    fetch.numberFormat = NumberFormat(instruction.numberFormat);
  }
  return fetch;
}

/// From Evergreen on, a texture clause can read buffers too.
CfOpcode Exporter::getClause(FetchOpcode opcode) const {
  FetchForm form = getInfo(opcode).form;
  if (form == FetchForm::Gds)
    return CfOpcode::GDS;
  return form == FetchForm::Texture || chip.isEvergreenOrLater() ? CfOpcode::TEX : CfOpcode::VTX;
}

/// R600 reads scratch memory as it writes it: outside any clause, and without a swizzle.
void Exporter::exportScratchRead(FetchOp op) {
  const Instruction &instruction = op.getInstruction();
  if (!code.empty() && code.back().opcode == CfOpcode::TEX && code.back().fetches.empty())
    code.pop_back();
  Export &read = add(CfOpcode::MEM_SCRATCH).output;
  read.type = instruction.numSources ? Export::WriteIndexedAck : Export::WriteAck;
  read.arrayBase = instruction.base, read.arraySize = getScratchLimit();
  read.mask = instruction.mask;
  Swizzle index;
  read.indexGpr = exportVector(getArgs(op), index, read.indexValues, 0);
  for (OpResult result : op.getResults()) {
    Place place = getRegister(result);
    isIncomplete |= index[0] || place.channel != getNthBit(read.mask, result.getResultNumber());
    read.gpr = place.gpr, read.values[place.channel] = getName(result);
  }
}

void Exporter::exportFetch(FetchOp op) {
  const Instruction &instruction = op.getInstruction();
  bool isGds = getInfo(instruction.getFetch()).form == FetchForm::Gds;
  if (instruction.getFetch() == FetchOpcode::READ_SCRATCH && chip.generation == Generation::R600)
    return exportScratchRead(op);
  CfOpcode clause = getClause(instruction.getFetch());
  if (code.empty() || getInfo(code.back().opcode).form != CfForm::Fetch ||
      (code.back().opcode != clause && !code.back().fetches.empty()))
    add(clause);
  code.back().opcode = clause;
  code.back().validPixelMode = isGds && metadata.stage == ShaderStage::Fragment;
  if (getAccesses(op).reads & (1 << kMemory | 1 << kScratch) && std::exchange(isWriting, false)) {
    add(CfOpcode::WAIT_ACK);
    std::swap(code.back(), code[code.size() - 2]);
  }
  Args args = getArgs(op);
  auto addFetch = [&](FetchOpcode opcode, size_t first) -> FetchInstruction & {
    FetchInstruction &fetch = code.back().fetches.emplace_back(describeFetch(instruction));
    fetch.opcode = opcode;
    bool swizzles = isGds || getInfo(opcode).form == FetchForm::Texture;
    fetch.source = exportVector(ArrayRef(args).drop_front(first), fetch.sourceSwizzle,
                                fetch.sourceValues, swizzles ? kSwizzleZero : 0);
    return fetch;
  };
  if (args.size() > 8)
    addFetch(FetchOpcode::SET_GRADIENTS_H, 4), addFetch(FetchOpcode::SET_GRADIENTS_V, 8);
  else if (args.size() > 4)
    addFetch(FetchOpcode::SET_TEXTURE_OFFSETS, 4);
  FetchInstruction &fetch = addFetch(instruction.getFetch(), 0);
  for (OpResult result : op.getResults()) {
    Place place = getRegister(result);
    fetch.gpr = place.gpr;
    fetch.swizzle[place.channel] = getNthBit(instruction.mask, result.getResultNumber());
    fetch.values[place.channel] = getName(result);
  }
}

void Exporter::exportExport(ExportOp op) {
  Export output;
  output.type = Export::Type(op.getInstruction().target);
  output.arrayBase = op.getInstruction().base;
  output.gpr = exportVector(getArgs(op), output.swizzle, output.values, kSwizzleMasked);
  // One instruction exports neighbouring registers to neighbouring places.
  if (!code.empty() && code.back().opcode == CfOpcode::EXPORT) {
    Export &last = code.back().output;
    if (last.type == output.type && last.swizzle == output.swizzle && last.burst < 15 &&
        last.gpr + last.burst + 1 == output.gpr &&
        last.arrayBase + last.burst + 1 == output.arrayBase) {
      ++last.burst;
      return;
    }
  }
  add(CfOpcode::EXPORT).output = output;
}

/// A write to scratch memory, a ring, a stream or a RAT, whose sources are in their own channels.
void Exporter::exportWrite(Operation *op) {
  const Instruction &instruction = getInstruction(op);
  CfInstruction &cf = add(isa<RatOp>(op)       ? CfOpcode::MEM_RAT
                          : isa<ScratchOp>(op) ? CfOpcode::MEM_SCRATCH
                                               : CfOpcode(instruction.opcode));
  Export &output = cf.output;
  Args args = getArgs(op);
  Swizzle channels, indexChannels;
  output.gpr = exportVector(args, channels, output.values, kSwizzleMasked);
  if (args.size() > 4)
    output.indexGpr =
        exportVector(ArrayRef(args).drop_front(4), indexChannels, output.indexValues, 0);
  output.mask = 0;
  for (auto [i, channel] : llvm::enumerate(channels))
    output.mask |= (channel != kSwizzleMasked) << i;
  output.mark = !isa<StreamOp>(op) && chip.generation != Generation::R600;
  output.type = Export::Type((args.size() > 4 ? Export::WriteIndexed : Export::Write) |
                             (output.mark ? Export::WriteAck : Export::Write));
  isWriting |= output.mark;
  if (!isa<RatOp>(op)) {
    output.arrayBase = instruction.base;
    output.arraySize = isa<StreamOp>(op) ? llvm::maxUIntN(12) : getScratchLimit();
    return;
  }
  output.ratOpcode = RatOpcode(instruction.opcode);
  output.rat = instruction.resource, output.ratIndex = getIndexMode(instruction, 0);
  output.elementSize = 0;
  if (output.ratOpcode != RatOpcode::STORE_TYPED)
    output.mask = 15;
  cf.validPixelMode = metadata.stage == ShaderStage::Fragment;
}

void Exporter::exportInput(InputOp op) {
  const Instruction &input = op.getInstruction();
  program.inputs.resize(std::max<size_t>(program.inputs.size(), input.base + 1));
  for (OpResult result : op.getResults())
    program.inputs[input.base][getNthBit(input.mask, result.getResultNumber())] = getName(result);
}

} // namespace tepui::r600
