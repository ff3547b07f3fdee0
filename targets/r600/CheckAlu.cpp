// The rules of ALU groups and clauses.

#include "tepui/targets/r600/Checks.h"
#include "tepui/targets/r600/Encoding.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

using namespace llvm;

namespace tepui::r600 {
namespace {

using BySlot = std::array<const AluInstruction *, 5>;

struct ClauseChecker {
  void checkGroup(const AluGroup &group);
  void checkSlot(const AluInstruction &alu, unsigned slot);
  void checkSource(const AluSource &source);
  void checkReadPorts();
  void trackQueues();

  const CfInstruction &cf;
  const Metadata &metadata;
  const Chip &chip;
  Findings &findings;
  BySlot slots = {}, previous = {};
  bool hasAddress = false;
  std::array<unsigned, 2> queued = {};
};

} // namespace

void ClauseChecker::checkSlot(const AluInstruction &alu, unsigned slot) {
  const AluInfo &info = getInfo(alu.opcode);
  StringRef name = stringifyEnum(alu.opcode);
  Slots allowed = info.slots(chip.generation);
  findings.require(!info.is(AluInfo::Double) || chip.is(Chip::Doubles),
                   chip.name + " has no doubles");
  findings.require(hasInstruction(chip, alu.opcode), chip.name + " has no instruction " + name);
  if (slot == kTransSlot) {
    findings.require(allowed == Slots::Any || allowed == Slots::Trans,
                     name + " cannot run in the trans slot");
    return;
  }
  unsigned width = allowed == Slots::Four    ? 4
                   : allowed == Slots::Trans ? 3
                   : allowed == Slots::Pair  ? 2
                                             : 1;
  for (unsigned i = 0, first = width > 2 ? 0 : slot / width * width; i < width; ++i)
    findings.require(slots[first + i] && slots[first + i]->opcode == alu.opcode,
                     name + " must fill " + Twine(width) + " slots");
  findings.require(!info.is(AluInfo::Chained) || (slot < 3 && slots[slot + 1]),
                   name + " needs an instruction in the next vector slot");
  findings.require(!info.is(AluInfo::Interpolates) || width == 1 || alu.bankSwizzle == 5,
                   name + " needs bank swizzle 5");
}

void ClauseChecker::checkSource(const AluSource &source) {
  if (source.select < kRegisters) {
    findings.require(source.select < metadata.gprs ||
                         (source.select >= kFirstClauseTemporary && !source.relative),
                     "R" + Twine(source.select) + " is beyond the declared registers");
  } else if (std::optional<unsigned> lock = source.lock()) {
    findings.require(unsigned(source.select - kLockSelects[*lock]) <
                         cf.locks[*lock].lines * kConstantsInLine,
                     "a constant is in no line that the clause locks");
  } else if (source.select == kPreviousVector || source.select == kPreviousScalar) {
    const AluInstruction *producer =
        previous[source.select == kPreviousScalar ? kTransSlot : source.channel];
    if (findings.require(producer && !getInfo(producer->opcode).is(AluInfo::LocalShare),
                         "PV or PS names a slot without a result in the previous group"))
      findings.require(!getInfo(producer->opcode).is(AluInfo::Reduces) || source.channel == 0,
                       "the result of a reduction is in PV.x only");
  } else if (source.select >= kParameter0) {
    findings.require(metadata.stage == ShaderStage::Fragment &&
                         size_t(source.select - kParameter0) < metadata.varyings.size(),
                     "a parameter is beyond the declared inputs");
  }
}

/// In each of three cycles, each channel of the register file reads one register. The constant
/// cache has four ports of one channel, or from R700 on two ports of a pair of channels.
void ClauseChecker::checkReadPorts() {
  std::optional<unsigned> ports[3][4];
  SmallSet<unsigned, 4> constants;
  unsigned portWidth = chip.generation == Generation::R600 ? 1 : 2;
  auto isPrevious = [](const AluSource &source) {
    return source.select == kPreviousVector || source.select == kPreviousScalar;
  };
  auto isConstant = [](const AluSource &source) {
    return source.lock() || (source.select >= kZero && source.select <= kLiteral);
  };
  auto address = [](const AluSource &source) { return source.select + 512u * source.relative; };
  for (auto [slot, alu] : enumerate(slots)) {
    bool isTrans = slot == kTransSlot;
    if (!alu || !findings.require(alu->bankSwizzle < (isTrans ? 4 : 6), "no such bank swizzle"))
      continue;
    ArrayRef<AluSource> sources = alu->usedSources();
    // The trans slot reads its constants in the first cycles.
    unsigned firstFreeCycle = isTrans ? count_if(sources, isConstant) : 0;
    findings.require(firstFreeCycle < 3, "the trans slot reads at most two constants");
    for (auto [i, source] : enumerate(sources)) {
      unsigned cycle = (isTrans ? kTransReadCycles : kVectorReadCycles)[alu->bankSwizzle][i];
      if (source.lock())
        constants.insert(address(source) * 4 + source.channel / portWidth);
      if (source.select < kRegisters || isPrevious(source))
        findings.require(cycle >= firstFreeCycle,
                         "the trans slot reads a register in a cycle that a constant takes");
      bool repeatsFirst = !isTrans && i == 1 && address(source) == address(sources[0]) &&
                          source.channel == sources[0].channel;
      if (source.select >= kRegisters || repeatsFirst)
        continue;
      std::optional<unsigned> &port = ports[cycle][source.channel];
      findings.require(port.value_or(address(source)) == address(source),
                       "two registers need the read port of channel " +
                           Twine("xyzw"[source.channel]) + " in cycle " + Twine(cycle));
      port = address(source);
    }
  }
  findings.require(constants.size() <= 4 / portWidth, "too many constants for the cache's ports");
}

/// A group pops a queue of the local data share at most once, and before it adds to it.
void ClauseChecker::trackQueues() {
  std::array<bool, 2> popped = {};
  for (const AluInstruction *alu : slots) {
    for (const AluSource &source : alu ? alu->usedSources() : ArrayRef<AluSource>()) {
      if (source.select < kQueueA || source.select > kPopQueueB)
        continue;
      unsigned queue = (source.select - kQueueA) % 2;
      if (findings.require(queued[queue], "a queue of the local data share is read while empty"))
        popped[queue] |= source.select >= kPopQueueA;
    }
  }
  for (unsigned queue = 0; queue < 2; ++queue) {
    queued[queue] -= popped[queue];
    for (const AluInstruction *alu : slots)
      queued[queue] += alu && getInfo(alu->opcode).queuedResults() > queue;
  }
}

void ClauseChecker::checkGroup(const AluGroup &group) {
  previous = std::exchange(slots, {});
  int last = -1;
  for (auto [alu, slot] : zip(group.instructions, assignSlots(group, chip))) {
    if (!findings.require(slot > last, "the instructions are not in the order of their slots"))
      return;
    slots[last = slot] = &alu;
  }
  SmallSet<unsigned, 5> written;
  unsigned once = 0;
  bool loadsAddress = false;
  for (auto [slot, alu] : enumerate(slots)) {
    if (!alu)
      continue;
    const AluInfo &info = getInfo(alu->opcode);
    checkSlot(*alu, slot);
    bool needsAddress = alu->opcode == AluOpcode::SET_CF_IDX0 ||
                        alu->opcode == AluOpcode::SET_CF_IDX1 || alu->relative;
    for (const AluSource &source : alu->usedSources()) {
      checkSource(source);
      needsAddress |= source.relative;
    }
    findings.require(!needsAddress || hasAddress,
                     "no earlier group of the clause loads the address register");
    // The hardware drops a write beyond the declared registers, which Mesa uses to discard a
    // result.
    if (alu->writesRegister() && (alu->gpr < metadata.gprs || alu->gpr >= kFirstClauseTemporary)) {
      findings.require(alu->predication != Predication::Off ||
                           written.insert((alu->gpr * 4 + alu->channel) * 2 + alu->relative).second,
                       "two slots write the same channel of a register");
    }
    unsigned unit = info.flags & (AluInfo::Predicate | AluInfo::Address | AluInfo::LocalShare);
    findings.require(!(once & unit) || info.is(AluInfo::Double),
                     "a group has one predicate, address or local data share instruction at most");
    once |= unit;
    loadsAddress |= info.is(AluInfo::Address) && !getIndexRegister(*alu, chip);
    findings.require(!info.is(AluInfo::Double) || metadata.usesDoubles, "doubles are not declared");
    findings.require(!info.is(AluInfo::Kill) || metadata.kills, "a kill is not declared");
    findings.require(!info.is(AluInfo::Kill) || &group == &cf.groups.back(),
                     "a kill must be in the last group of its clause");
    findings.require(!info.is(AluInfo::LocalShare) || !slots[kTransSlot],
                     "a group that uses the local data share has no trans slot");
  }
  hasAddress |= loadsAddress;
  checkReadPorts();
  trackQueues();
}

void checkAluClause(const CfInstruction &cf, size_t index, const Metadata &metadata,
                    const Chip &chip, Findings &findings) {
  ClauseChecker checker{cf, metadata, chip, findings};
  size_t size = 0;
  for (auto [i, group] : enumerate(cf.groups)) {
    findings.enter(index, i);
    checker.checkGroup(group);
    size += group.instructions.size() + divideCeil(countLiterals(group), 2);
  }
  findings.enter(index);
  findings.require(size && size <= kMaxAluClauseSlots, "an ALU clause has 1 to 128 slots");
  findings.require(!checker.queued[0] && !checker.queued[1],
                   "the clause leaves a value in a queue of the local data share");
}

} // namespace tepui::r600
