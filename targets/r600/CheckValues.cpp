// Follows values through registers, moves and spills, as the checker of regalloc2 does: each place
// has the set of values that it holds on every path, and each operand must find its own there.
// An indexed access may reach any declared register from its base on.

#include "tepui/targets/r600/Checks.h"
#include "tepui/targets/r600/Encoding.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llvm;

namespace tepui::r600 {
namespace {

using Names = SmallVector<ValueId, 2>;
/// A table keeps two keys for itself, and any 32 bits may be a name.
using Key = uint64_t;
/// The channels of the registers, the five results of the previous group, the address register,
/// then the scratch words.
using State = DenseMap<unsigned, Names>;
constexpr unsigned kPrevious = 4 * kRegisters, kAddress = kPrevious + 5, kScratch = kAddress + 1;

struct Follower {
  void run(const CfInstruction &cf, size_t index);
  void runGroup(const AluGroup &group);
  void runFetch(const FetchInstruction &fetch);
  void runExport(const CfInstruction &cf, CfForm form);
  void rename(ArrayRef<std::pair<ValueId, ValueId>> renames);
  Names read(unsigned place, ValueId value);
  void write(unsigned place, Names names, ValueId value = 0) {
    if (value && !is_contained(names, value))
      names.push_back(value);
    if (names.empty())
      state.erase(place);
    else
      state[place] = std::move(names);
  }

  void writeIndexed(const AluInstruction &alu, const Names &names);

  const Chip &chip;
  unsigned gprs;
  Findings &findings;
  State state;
};

} // namespace

Names Follower::read(unsigned place, ValueId value) {
  Names names = state.lookup(place);
  if (value && !is_contained(names, value))
    findings.require(false,
                     (place < kPrevious ? "R" + std::to_string(place / 4) + "." + "xyzw"[place % 4]
                      : place == kAddress ? "the address register"
                                          : "PV or PS") +
                         " does not hold value " + Twine(value) + " on every path");
  return names;
}

/// Each register keeps the names that it has whether it is written or not.
void Follower::writeIndexed(const AluInstruction &alu, const Names &names) {
  for (unsigned gpr = alu.gpr; gpr < gprs; ++gpr) {
    Names kept = state.lookup(4 * gpr + alu.channel);
    erase_if(kept, [&](ValueId value) { return !is_contained(names, value); });
    write(4 * gpr + alu.channel, kept);
  }
}

void Follower::runGroup(const AluGroup &group) {
  std::array<Names, 5> results;
  SmallVector<uint8_t, 5> slots = assignSlots(group, chip);
  for (auto [alu, slot] : zip(group.instructions, slots)) {
    for (const AluSource &source : alu.usedSources()) {
      unsigned place = source.select == kPreviousScalar   ? kPrevious + kTransSlot
                       : source.select == kPreviousVector ? kPrevious + source.channel
                                                          : 4 * source.select + source.channel;
      for (unsigned gpr = source.select; source.relative && gpr < gprs; ++gpr)
        read(4 * gpr + source.channel, source.value);
      if (source.relative || (source.select >= kRegisters && source.select != kPreviousScalar &&
                              source.select != kPreviousVector))
        continue;
      Names names = read(place, source.value);
      if (alu.opcode == AluOpcode::MOV && !source.negate && !source.absolute && !alu.clamp &&
          alu.outputModifier == OutputModifier::None)
        results[slot] = std::move(names);
    }
    read(kAddress, alu.address);
    if (alu.value)
      results[slot].push_back(alu.value);
  }
  for (auto [alu, slot] : zip(group.instructions, slots)) {
    if (alu.writesRegister() && !alu.relative)
      write(4 * alu.gpr + alu.channel, results[slot]);
    else if (alu.writesRegister())
      writeIndexed(alu, results[slot]);
    if (getInfo(alu.opcode).is(AluInfo::Address) && !getIndexRegister(alu, chip))
      write(kAddress, results[slot]);
    if (slot && getInfo(alu.opcode).is(AluInfo::Reduces))
      append_range(results[0], results[slot]);
  }
  for (auto [slot, names] : enumerate(results))
    write(kPrevious + slot, names);
}

void Follower::runFetch(const FetchInstruction &fetch) {
  for (auto [channel, value] : zip(fetch.usedSourceSwizzle(), fetch.sourceValues))
    if (channel < 4 && !fetch.sourceRelative)
      read(4 * fetch.source + channel, value);
  bool reloads = fetch.opcode == FetchOpcode::READ_SCRATCH && !fetch.indexed;
  for (auto [i, channel, value] : enumerate(fetch.swizzle, fetch.values)) {
    if (channel == kSwizzleMasked || fetch.relative)
      continue;
    Names names;
    if (reloads && channel < 4)
      names = state.lookup(kScratch + 4 * fetch.arrayBase + channel);
    write(4 * fetch.gpr + i, names, value);
  }
}

void Follower::runExport(const CfInstruction &cf, CfForm form) {
  const Export &output = cf.output;
  for (auto [i, value] : enumerate(output.indexValues))
    read(4 * output.indexGpr + i, value);
  Swizzle channels = output.channels(form);
  if (cf.opcode == CfOpcode::MEM_SCRATCH && output.isRead(chip)) {
    for (auto [channel, value] : zip(channels, output.values))
      if (channel < 4)
        write(4 * output.gpr + channel,
              output.isIndexed() ? Names()
                                 : state.lookup(kScratch + 4 * output.arrayBase + channel),
              value);
    return;
  }
  for (auto [channel, value] : zip(channels, output.values)) {
    for (unsigned i = 0; i <= output.burst && channel < 4; ++i) {
      Names names = read(4 * (output.gpr + i) + channel, i ? 0 : value);
      if (cf.opcode == CfOpcode::MEM_SCRATCH && !output.isIndexed())
        write(kScratch + 4 * (output.arrayBase + i) + channel, names);
    }
  }
}

/// The old holders of a new name lose it: they have its value of the iteration before.
void Follower::rename(ArrayRef<std::pair<ValueId, ValueId>> renames) {
  SmallDenseSet<Key> given;
  SmallDenseMap<Key, Names> successors;
  for (auto [from, to] : renames)
    given.insert(to), successors[from].push_back(to);
  for (auto &[place, names] : state) {
    Names old = names;
    erase_if(names, [&](ValueId name) { return given.contains(name); });
    for (ValueId name : old)
      append_range(names, successors.lookup(name));
  }
  // Any register will do for a value that is undefined.
  for (auto [from, to] : renames)
    for (unsigned place = 0; place < kPrevious && !from; ++place)
      state[place].push_back(to);
}

void Follower::run(const CfInstruction &cf, size_t index) {
  for (auto [i, group] : enumerate(cf.groups)) {
    findings.enter(index, i);
    runGroup(group);
  }
  findings.enter(index);
  for (const FetchInstruction &fetch : cf.fetches)
    runFetch(fetch);
  if (CfForm form = getInfo(cf.opcode).form; form >= CfForm::Export)
    runExport(cf, form);
  if (!cf.renames.empty())
    rename(cf.renames);
  for (unsigned place = 4 * kFirstClauseTemporary; place < kScratch; ++place)
    state.erase(place);
}

/// Keeps what `other` has too, and returns whether anything went.
static bool meet(std::optional<State> &state, const State &other) {
  if (!state) {
    state = other;
    return true;
  }
  bool changed = false;
  for (auto &[place, names] : *state) {
    auto found = other.find(place);
    SmallDenseSet<Key> kept;
    if (found != other.end())
      kept.insert_range(found->second);
    size_t size = names.size();
    erase_if(names, [&](ValueId value) { return !kept.contains(value); });
    changed |= names.size() != size;
  }
  return changed;
}

void checkValues(const Program &program, const Successors &successors, const Metadata &metadata,
                 const Chip &chip, Findings &findings) {
  Follower start{chip, metadata.gprs, findings, State()};
  for (auto [gpr, values] : enumerate(program.inputs))
    for (auto [channel, value] : enumerate(values))
      start.write(4 * gpr + channel, {}, value);
  std::vector<unsigned> predecessors(successors.size());
  for (ArrayRef<uint32_t> all : successors)
    for (uint32_t next : all)
      if (next < predecessors.size())
        ++predecessors[next];
  // Sets only shrink, so a value that is missing on the way is missing at the fixed point too.
  std::vector<std::optional<State>> before(successors.size());
  before.front() = std::move(start.state);
  for (std::set<uint32_t> work = {0}; !work.empty() && findings.first.empty();) {
    uint32_t index = work.extract(work.begin()).value();
    Follower follower{chip, metadata.gprs, findings, *before[index]};
    // A state is kept only where paths part or meet.
    for (;; ++index) {
      follower.run(program.instructions[index], index);
      if (ArrayRef<uint32_t>(successors[index]) != ArrayRef(index + 1) ||
          index + 1 == before.size() || predecessors[index + 1] != 1)
        break;
    }
    for (uint32_t next : successors[index])
      if (next < before.size() && meet(before[next], follower.state))
        work.insert(next);
  }
}

} // namespace tepui::r600
