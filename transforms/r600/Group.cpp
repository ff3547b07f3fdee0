// Fills one ALU group, and chooses the channels of what it writes.

#include "tepui/transforms/r600/Group.h"

using namespace mlir;

namespace tepui::r600 {

unsigned Values::pickChannel(unsigned channels, unsigned first) const {
  unsigned best = kOpen;
  for (unsigned i = 0; i < 4; ++i)
    if (unsigned channel = (first + i) % 4;
        channels >> channel & 1 && (best == kOpen || live[channel] < live[best]))
      best = channel;
  return best;
}

void Values::define(Value value, Id id, unsigned channel, uint32_t time) {
  states.resize(webs.size());
  states[id] = {uint8_t(channel), time, value.getNumUses()};
  live[channel] += !value.use_empty();
  webs.setChannel(webs.getWeb(id), channel);
  setPlace(value, {kOpen, uint8_t(channel)});
}

void Values::define(Value value, unsigned preferred) {
  Id id = webs.getId(value);
  define(value, id, pickChannel(webs.getChannels(webs.getWeb(id)), preferred), 0);
}

void Values::use(Id id) {
  if (State &state = states[id]; state.usesLeft && !--state.usesLeft)
    --live[state.channel];
}

int Values::getGrowth(const Node &node) const {
  int growth = node.results;
  for (const Id &id : node.operands)
    growth -= llvm::find(node.operands, id) == &id &&
              states[id].usesLeft == size_t(llvm::count(node.operands, id));
  return growth;
}

/// The sequencer takes one of these from a group.
static bool isControl(const AluInfo &info) {
  return !info.sources ||
         info.flags & (AluInfo::Predicate | AluInfo::Kill | AluInfo::Address | AluInfo::LocalShare);
}

/// Adds the member's slots to `slots`, unless it floats.
bool Group::chooseSlot(Member &member, unsigned &slots) const {
  const Node &node = *member.node;
  const Instruction &instruction = node.getInstruction();
  Id web = node.results ? values.webs.getWeb(node.result) : 0;
  unsigned channels = node.results ? values.webs.getChannels(web) : getChannels(instruction, 0);
  member.canBeTrans = fitsTransSlot(instruction, chip) && node.leader == Node::kNone &&
                      !isControl(getInfo(instruction.getAlu()));
  auto getSlots = [&](unsigned channel) { return getSlotMask(instruction, chip, channel); };
  if (getSlots(0)) {
    if (channels == 15 && getSlots(0) == 1 && !(node.results && values.webs.isBundled(web)))
      return true;
    unsigned free = 0;
    for (unsigned channel = 0; channel < 4; ++channel)
      free |= (getSlots(channel) & slots ? 0 : 1) << channel;
    if (channels & free) {
      member.channel = values.pickChannel(channels & free);
      member.slot = llvm::countr_zero(getSlots(member.channel));
      slots |= getSlots(member.channel);
      return true;
    }
    // The hardware takes the trans slot for this one only because that of its channel is taken.
    if (!member.canBeTrans)
      return false;
  }
  member.channel = values.pickChannel(channels);
  member.slot = kTrans;
  return !(std::exchange(slots, slots | 1 << kTrans) >> kTrans);
}

void Group::describeReads(Member &member) const {
  const Instruction &instruction = member.node->getInstruction();
  const AluInfo &info = getInfo(instruction.getAlu());
  member.lanes.resize(countLanes(instruction));
  const Id *operand = member.node->operands.begin();
  for (auto [i, source] : llvm::enumerate(instruction.getSources())) {
    LaneReads &lane = member.lanes[i / info.sources];
    uint32_t &read = lane.registers[i % info.sources];
    lane.interpolates = info.is(AluInfo::Interpolates) && info.sources == 2;
    if (source.isOperand()) {
      Id id = *operand++;
      read = values.getTime(id) == previous ? LaneReads::kPrevious : id * 4 + values.getChannel(id);
    } else if (source.kind == Source::Array) {
      read =
          1u << 31 | (member.node->leader != Node::kNone) << 30 | source.bits * 4 | source.channel;
    } else {
      ++lane.constants;
    }
  }
}

/// Finds bank swizzles, with one floating member in the trans slot if the others are all taken.
bool Group::settle(unsigned slots, unsigned floaters) {
  bool overflows = llvm::popcount(slots & 15) + floaters > 4;
  auto tryWith = [&](const Member *trans) {
    SmallVector<LaneReads, 5> lanes;
    for (const Member &member : members)
      for (const LaneReads &lane : member.lanes)
        lanes.emplace_back(lane).isTrans = member.slot == kTrans || &member == trans;
    if (!chooseBankSwizzles(lanes))
      return false;
    const LaneReads *chosen = lanes.begin();
    for (Member &member : members)
      for (LaneReads &lane : member.lanes)
        lane = *chosen++;
    return true;
  };
  if (!overflows)
    return tryWith(nullptr);
  return llvm::any_of(llvm::reverse(members), [&](const Member &member) {
    return member.slot == kOpen && member.canBeTrans && tryWith(&member);
  });
}

Group::Fit Group::tryAdd(const Node &node) {
  const Instruction &instruction = node.getInstruction();
  bool controls = isControl(getInfo(instruction.getAlu()));
  ConstantPorts nextPorts = ports;
  if ((controls && hasControl) || !nextPorts.add(instruction.getSources()))
    return NoRoom;
  Member member{&node, kOpen, kOpen};
  unsigned slots = used;
  if (!chooseSlot(member, slots))
    return NoRoom;
  unsigned floaters = floating + (member.slot == kOpen);
  if (llvm::popcount(slots) + floaters > chip.slots())
    return NoRoom;
  ConstantLocks nextLocks = locks;
  if (!nextLocks.add(instruction.getSources(), chip))
    return NoLock;
  describeReads(members.emplace_back(std::move(member)));
  if (!settle(slots, floaters)) {
    members.pop_back();
    return NoReadPort;
  }
  ports = nextPorts, locks = nextLocks, used = slots, floating = floaters, hasControl |= controls;
  if (node.results && members.back().slot != kOpen)
    values.webs.setChannel(values.webs.getWeb(node.result), members.back().channel);
  return Fits;
}

unsigned Group::finish(Operation *end, uint32_t time) {
  auto define = [&](const Member &member) {
    const Node &node = *member.node;
    for (unsigned i = 0; i < node.results; ++i)
      values.define(node.op->getResult(i), node.result + i,
                    i ? getNthBit(node.getInstruction().mask, i) : member.channel, time);
  };
  for (const Member &member : members)
    if (member.slot != kOpen)
      define(member);
  for (Member &member : members) {
    if (member.slot != kOpen)
      continue;
    bool isTrans = member.lanes[0].isTrans;
    member.channel = values.pickChannel(isTrans ? 15 : ~used);
    member.slot = isTrans ? kTrans : member.channel;
    used |= 1 << member.slot;
    define(member);
  }

  llvm::sort(members, [](const Member &a, const Member &b) { return a.slot < b.slot; });
  for (const Member &member : members) {
    Instruction &instruction = member.node->getInstruction();
    instruction.slot = member.slot;
    for (auto [swizzle, lane] : llvm::zip(instruction.bankSwizzles, member.lanes))
      swizzle = lane.bankSwizzle;
    const Id *operand = member.node->operands.begin();
    for (Source &source : instruction.sources)
      if (source.isOperand() && values.getTime(*operand++) == previous)
        source.kind = Source::Previous;
    member.node->op->moveBefore(end);
  }
  return llvm::popcount(used) + llvm::divideCeil(ports.literals.size, 2);
}

} // namespace tepui::r600
