// Runs an ALU group: all slots read, then all compute, then all write.

#include "tepui/execution/r600/Wave.h"
#include "tepui/execution/texels/Cube.h"

#include <cmath>

namespace tepui::execution::simulator {

uint32_t Wave::readConstant(const AluSource &source, const CfInstruction &cf, int32_t offset) {
  const ConstantLock &lock = cf.locks[*source.lock()];
  uint32_t index = source.select - kLockSelects[*source.lock()] + offset;
  const Bound *buffer = find(machine.constantBuffers, lock.buffer, lock.index, "constant buffer");
  if (!buffer || index >= lock.lines * kConstantsInLine)
    return 0;
  return loadWord(buffer->view.bytes,
                  16 * (lock.line * kConstantsInLine + index) + 4 * source.channel);
}

void Wave::requireSettled(const Channel &channel, LaneMask lanes, bool isIndexed) {
  for (const Write &write : recentWrites)
    if (write.channel == &channel && write.lanes & lanes &&
        (write.isIndexed || (isIndexed && machine.chip->is(Chip::EarlyIndexedRead))))
      fail("an indexed register is read in the group after its write");
}

/// Beyond the declared registers, a read gives R0.
void Wave::readRelative(const AluSource &source, const CfInstruction &cf, Channel &to) {
  for (unsigned lane : Lanes(active)) {
    uint32_t gpr = source.select + address.words[lane];
    const Channel &from = registers[gpr < metadata.gprs ? gpr : 0][source.channel];
    if (source.lock()) {
      to.set(lane, readConstant(source, cf, address.words[lane]));
      continue;
    }
    requireSettled(from, laneBit(lane), /*isIndexed=*/true);
    // The source program may pick an element that it has not written.
    to.set(lane, from.words[lane]);
  }
  to.defined &= address.defined;
}

void Wave::read(const AluSource &source, const AluGroup &group, const CfInstruction &cf,
                Channel &to) {
  constexpr uint32_t kInline[] = {0, 0x3f800000, 1, ~0u, 0x3f000000};
  unsigned select = source.select;
  if (select < kRegisters && !source.relative)
    requireSettled(registers[select][source.channel], active, /*isIndexed=*/false);
  if (source.relative)
    readRelative(source, cf, to);
  else if (select < kRegisters)
    to = registers[select][source.channel];
  else if (source.lock())
    to.fill(readConstant(source, cf, 0));
  else if (select >= kZero && select <= kFloatHalf)
    to.fill(kInline[select - kZero]);
  else if (select == kLiteral)
    to.fill(group.literals[source.channel]);
  else if (select == kPreviousVector || select == kPreviousScalar)
    to = previous[select == kPreviousScalar ? kTransSlot : source.channel];
  else if (select >= kQueueA && select <= kPopQueueB)
    to = queues[(select - kQueueA) % 2].front();
  else if (select >= kWaveId && select <= kEngineId)
    to.fill(select == kWaveId ? id : 0);
  else if (select >= kParameter0) // Only interpolation reads these, by their number.
    to.defined = 0;
  else
    failUnsupported("source " + std::to_string(select));
  if (source.absolute || source.negate)
    for (uint32_t &word : to.words)
      word = (word & ~(uint32_t(source.absolute) << 31)) ^ uint32_t(source.negate) << 31;
}

/// Computes an instruction that looks beyond its own sources, and says whether this is one.
bool Wave::computeAcrossSlots(const AluInstruction &alu, unsigned slot, Channel &result) {
  auto source = [&](unsigned from, unsigned index, unsigned lane) {
    result.defined &= operands[from][index].defined;
    return operands[from][index].words[lane];
  };
  auto next = [&](unsigned lane) {
    result.defined &= results[slot + 1].defined;
    return results[slot + 1].words[lane];
  };
  bool isIeee = alu.opcode == AluOpcode::DOT4_IEEE || alu.opcode == AluOpcode::DOT_IEEE;
  auto addProduct = [&](unsigned from, unsigned lane, uint32_t sum) {
    return *evaluate(isIeee ? AluOpcode::MULADD_IEEE : AluOpcode::MULADD, source(from, 0, lane),
                     source(from, 1, lane), sum);
  };
  auto countBelow = [&](unsigned lane, unsigned half) {
    return llvm::popcount(source(slot, 0, lane) & uint32_t(firstLanes(lane) >> half));
  };
  for (unsigned lane : Lanes(active)) {
    uint32_t &word = result.words[lane];
    switch (alu.opcode) {
    case AluOpcode::DOT4:
    case AluOpcode::DOT4_IEEE:
      word = asWord(-0.0f);
      for (unsigned from = 0; from < 4; ++from)
        word = addProduct(from, lane, word);
      break;
    case AluOpcode::DOT:
    case AluOpcode::DOT_IEEE:
      word = addProduct(slot, lane, next(lane));
      break;
    case AluOpcode::MBCNT_32HI_INT:
      word = countBelow(lane, 32);
      break;
    case AluOpcode::MBCNT_32LO_ACCUM_PREV_INT:
      word = countBelow(lane, 0) + next(lane);
      break;
    case AluOpcode::CUBE: {
      // The sources are zzxy and yxzz. The results are t, s, twice the major axis, and the face.
      CubePoint point = projectOnCube(
          {asFloat(source(2, 0, lane)), asFloat(source(3, 0, lane)), asFloat(source(0, 0, lane))});
      float major = (point.face % 2 ? -2 : 2) * point.place[2];
      word = asWord(std::array{point.place[1], point.place[0], major, float(point.face)}[slot]);
      break;
    }
    default:
      return false;
    }
  }
  return true;
}

/// To turns. Beyond pi, with a little slack, the result is not defined.
static void convertRadians(Channel &angles) {
  for (auto [lane, word] : llvm::enumerate(angles.words)) {
    word = asWord(asFloat(word) * llvm::numbers::inv_pi / 2);
    angles.defined &= ~(LaneMask(std::fabs(asFloat(word)) > 0.501) << lane);
  }
}

/// The bits of the result that depend on bits which were never written.
static uint32_t findUnknownBits(AluOpcode opcode, const std::array<Channel, 3> &sources,
                                unsigned lane) {
  std::array<uint32_t, 3> unknown = {};
  for (unsigned i = 0; i < getInfo(opcode).sources; ++i)
    unknown[i] = ~sources[i].getKnownBits(lane);
  auto computeWith = [&](uint32_t guess) {
    auto get = [&](unsigned i) {
      return (sources[i].words[lane] & ~unknown[i]) | (guess & unknown[i]);
    };
    return *evaluate(opcode, get(0), get(1), get(2));
  };
  // It is enough to try all zeros and all ones where no bit that is set clears another.
  uint32_t changing = computeWith(0) ^ computeWith(~0u), any = unknown[0] | unknown[1] | unknown[2];
  switch (opcode) {
  case AluOpcode::MOV:
  case AluOpcode::AND_INT:
  case AluOpcode::OR_INT:
    return changing;
  case AluOpcode::LSHL_INT:
  case AluOpcode::LSHR_INT:
  case AluOpcode::ASHR_INT:
  case AluOpcode::BFE_UINT:
  case AluOpcode::BFE_INT:
    return (unknown[1] | unknown[2]) % 32 ? ~0u : changing;
  case AluOpcode::BFI_INT:
    return unknown[0] | changing;
  case AluOpcode::NOT_INT:
  case AluOpcode::XOR_INT:
    return any;
  // A carry is known if the least and the greatest sum agree on it. All carries go upward.
  case AluOpcode::ADD_INT:
    return any | changing;
  case AluOpcode::SUB_INT:
  case AluOpcode::MULLO_INT:
    return any | -any;
  default:
    return ~0u;
  }
}

/// A register can be filled, and then used, field by field.
static void followBits(AluOpcode opcode, const std::array<Channel, 3> &sources, LaneMask lanes,
                       Channel &result) {
  result.knownBits = ~0u;
  for (unsigned lane : Lanes(lanes)) {
    uint32_t unknown = findUnknownBits(opcode, sources, lane);
    (unknown ? result.partial : result.defined) |= laneBit(lane);
    result.knownBits &= ~unknown;
  }
}

void Wave::compute(const AluInstruction &alu, unsigned slot, Channel &result) {
  const AluInfo &info = getInfo(alu.opcode);
  const Sources &sources = operands[slot];
  result.defined = ~LaneMask(0);
  result.partial = 0;
  if (info.is(AluInfo::LocalShare))
    return runLds(alu, sources);
  if (info.is(AluInfo::Interpolates))
    return interpolate(alu, slot, result);
  if (info.is(AluInfo::Double))
    return computeDouble(alu, slot, result);
  if (std::optional<unsigned> index = getIndexRegister(alu, *machine.chip)) {
    // A wave has one index, that of its first lane.
    unsigned lane = *Lanes(getVoters(active, helpers));
    indices[*index] = (info.sources ? sources[0] : address).words[lane];
    return;
  }
  if (machine.chip->generation == Generation::R600 &&
      (alu.opcode == AluOpcode::SIN || alu.opcode == AluOpcode::COS))
    convertRadians(operands[slot][0]);
  // Evergreen's conversions round, but for the signed one in the trans slot.
  bool isSigned = alu.opcode == AluOpcode::FLT_TO_INT;
  if ((isSigned || alu.opcode == AluOpcode::FLT_TO_UINT) &&
      (machine.chip->generation != Generation::Evergreen || (isSigned && slot == kTransSlot)))
    for (uint32_t &word : operands[slot][0].words)
      word = asWord(std::trunc(asFloat(word)));
  if (alu.opcode == AluOpcode::GROUP_BARRIER || computeAcrossSlots(alu, slot, result))
    return;
  if (!evaluate(alu.opcode, 0, 0, 0))
    return failUnsupported(stringifyEnum(alu.opcode));
  for (unsigned lane : Lanes(active))
    result.words[lane] = *evaluate(alu.opcode, sources[0].words[lane], sources[1].words[lane],
                                   sources[2].words[lane]);
  for (unsigned i = 0; i < info.sources; ++i)
    result.defined &= sources[i].defined;
  if (active & ~result.defined)
    followBits(alu.opcode, sources, active & ~result.defined, result);
  // A selection needs only the source that it picks.
  if (active & ~result.defined && stringifyEnum(alu.opcode).starts_with("CND"))
    for (unsigned lane : Lanes(active & sources[0].defined))
      result.defined |=
          sources[*evaluate(alu.opcode, sources[0].words[lane], 1, 2)].defined & laneBit(lane);
}

static void applyOutputModifiers(const AluInstruction &alu, Channel &result) {
  if ((alu.outputModifier == OutputModifier::None && !alu.clamp) || givesDouble(alu.opcode))
    return;
  for (uint32_t &word : result.words) {
    float value = asFloat(word) * std::array{1.0f, 2.0f, 4.0f, 0.5f}[unsigned(alu.outputModifier)];
    word = flushSubnormal(asWord(alu.clamp ? std::fmin(std::fmax(value, 0.0f), 1.0f) : value));
  }
}

static LaneMask getZeroLanes(const Channel &channel) {
  LaneMask lanes = 0;
  for (auto [lane, word] : llvm::enumerate(channel.words))
    lanes |= LaneMask(word == 0) << lane;
  return lanes;
}

void Wave::commit(const AluInstruction &alu, const Channel &result, LaneMask lanes) {
  const AluInfo &info = getInfo(alu.opcode);
  if (info.is(AluInfo::Predicate) || info.is(AluInfo::Kill)) {
    requireDefined(result, lanes, "a condition");
    LaneMask zero = getZeroLanes(result);
    if (alu.updatePredicate)
      predicate = (predicate & ~lanes) | (zero & lanes);
    if (alu.updateExecuteMask)
      nextActive &= zero | ~lanes;
    for (unsigned lane : Lanes(info.is(AluInfo::Kill) ? lanes & ~zero : 0)) {
      helpers |= laneBit(lane);
      invocations[lane].helper = true;
    }
  }
  auto write = [&](unsigned gpr, LaneMask writers) {
    registers[gpr][alu.channel].assign(result, writers);
    if (machine.chip->is(Chip::LateIndexedWrite))
      recentWrites.push_back({&registers[gpr][alu.channel], writers, alu.relative});
  };
  if (alu.writesRegister() && !alu.relative)
    write(alu.gpr, lanes);
  if (alu.writesRegister() && alu.relative) {
    requireDefined(address, lanes, "the index of a register");
    for (unsigned lane : Lanes(lanes))
      if (uint32_t gpr = alu.gpr + address.words[lane]; gpr < metadata.gprs)
        write(gpr, laneBit(lane));
  }
}

bool Wave::runGroup(const AluGroup &group, const CfInstruction &cf) {
  ++machine.work.steps;
  llvm::SmallVector<uint8_t, 5> slots = assignSlots(group, *machine.chip);
  std::array<bool, 2> pops = {};
  for (auto [alu, slot] : llvm::zip(group.instructions, slots)) {
    running[slot] = &alu;
    for (auto [source, operand] : llvm::zip(alu.usedSources(), operands[slot])) {
      read(source, group, cf, operand);
      if (source.select == kPopQueueA || source.select == kPopQueueB)
        pops[source.select - kPopQueueA] = true;
    }
  }
  recentWrites.clear();
  for (auto [queue, isPopped] : llvm::zip(queues, pops))
    if (isPopped)
      queue.pop_front();
  // A chained instruction uses the slot after its own, as it is before its output modifiers.
  for (size_t i = slots.size(); i--;)
    compute(group.instructions[i], slots[i], results[slots[i]]);
  const std::array<LaneMask, 4> enabled = {active, active, active & ~predicate, active & predicate};
  bool hasBarrier = false;
  for (auto [alu, slot] : llvm::zip(group.instructions, slots)) {
    applyOutputModifiers(alu, results[slot]);
    commit(alu, results[slot], enabled[unsigned(alu.predication)]);
    previous[slot] = results[slot];
    hasBarrier |= alu.opcode == AluOpcode::GROUP_BARRIER;
  }
  for (auto [alu, slot] : llvm::zip(group.instructions, slots))
    if (getInfo(alu.opcode).is(AluInfo::Address) && !getIndexRegister(alu, *machine.chip))
      address.assign(results[slot], enabled[unsigned(alu.predication)]);
  return hasBarrier;
}

} // namespace tepui::execution::simulator
