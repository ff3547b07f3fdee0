// Fills one ALU group, and chooses the channels of what it writes.

#include "tepui/transforms/r600/Group.h"

using namespace mlir;

namespace tepui::r600 {

void Group::describeReads(const Node &node, bool isChained, Lanes &reads) const {
  const Instruction &instruction = node.getInstruction();
  const AluInfo &info = getInfo(instruction.getAlu());
  const Id *operand = graph.getOperands(node).begin();
  LaneReads *lane = &reads.emplace_back();
  unsigned at = 0;
  for (auto [i, source] : llvm::enumerate(instruction.getSources())) {
    Id id = source.isOperand() ? *operand++ : 0;
    if (isChained && i == node.chained)
      continue;
    if (at == info.sources)
      lane = &reads.emplace_back(), at = 0;
    lane->interpolates = info.is(AluInfo::Interpolates) && info.sources == 2;
    uint32_t &read = lane->registers[at++];
    if (source.isOperand())
      read = values.getTime(id) == previous ? LaneReads::kPrevious : id * 4 + values.getChannel(id);
    else if (source.kind == Source::Array)
      read = 1u << 31 | (node.leader != Node::kNone) << 30 | source.bits * 4 | source.channel;
    else
      ++lane->constants;
  }
}

/// Whether no channel has more registers to read than there are cycles.
static bool hasEnoughCycles(ArrayRef<LaneReads> lanes) {
  BoundedSet<3> byChannel[4];
  for (const LaneReads &lane : lanes)
    for (uint32_t read : lane.registers)
      if (read < LaneReads::kPrevious && !byChannel[read & 3].insert(read))
        return false;
  return true;
}

/// Finds bank swizzles for a new member. Those of the others change only if they must.
bool Group::tryRead(ArrayRef<uint32_t> chain, unsigned trans) {
  hadRoom = true;
  size_t first = lanes.size();
  // The lanes of a dot product run from the last sum to the product.
  for (uint32_t index : llvm::reverse(chain))
    describeReads(graph.nodes[index], chain.size() > 1, lanes);
  lanes[first].isTrans = trans == members.size();
  bool movesOther = trans != room.getTrans() && trans != members.size();
  if (movesOther || !ports.add(MutableArrayRef(lanes).drop_front(first))) {
    Lanes all = lanes;
    if (movesOther)
      all[members[trans].firstLane].isTrans = true;
    ReadPorts anew;
    if (!first || !hasEnoughCycles(all) || !anew.add(all))
      return lanes.truncate(first), false;
    lanes = all, ports = anew;
  }
  members.push_back(
      {chain.back(), uint8_t(chain.size()), uint8_t(first), uint8_t(lanes.size() - first)});
  return true;
}

bool Group::tryAdd(ArrayRef<uint32_t> chain) {
  hadRoom = false;
  const Node &last = graph.nodes[chain.back()];
  Footprint footprint = chain.size() > 1 ? Footprint::getChain(chain.size(), chip) : last.footprint;
  if (last.results)
    footprint = footprint.with(values.webs.getChannels(values.webs.getWeb(last.result)));
  ConstantPorts constants = last.constants;
  for (uint32_t index : chain.drop_back())
    addConstants(constants, graph.nodes[index].constants);
  return room.tryAdd(footprint, constants, [&](unsigned trans) {
    if (!constants.halves.size)
      return tryRead(chain, trans);
    ConstantLocks next = locks;
    for (uint32_t index : chain)
      if (!next.add(graph.nodes[index].getInstruction().getSources(), chip))
        return false;
    return tryRead(chain, trans) && (locks = next, true);
  });
}

uint16_t Group::findPrevious(const Node &node) const {
  uint16_t sources = 0;
  const Id *operand = graph.getOperands(node).begin();
  for (auto [i, source] : llvm::enumerate(node.getInstruction().getSources()))
    sources |= (source.isOperand() && values.getTime(*operand++) == previous) << i;
  return sources;
}

unsigned Group::finish(std::vector<Placement> &placements, uint32_t time) {
  // By slot.
  std::array<Placement, 5> placed;
  std::array<uint8_t, 5> counts = {};
  unsigned taken = 0;
  auto place = [&](unsigned i, unsigned channels) {
    const Member &member = members[i];
    const Node &node = graph.nodes[member.last];
    const Instruction &instruction = node.getInstruction();
    unsigned channel = values.pickChannel(channels);
    unsigned slots = i == room.getTrans() ? 1 << kTrans : room.setChannel(i, channel);
    unsigned slot = llvm::countr_zero(slots);
    taken |= slots;
    counts[slot] = member.count;
    Placement &placement = placed[slot] = {member.last, Placement::Nothing, uint8_t(slot)};
    for (unsigned lane = 0; lane < member.numLanes; ++lane)
      placement.bankSwizzles[lane] = lanes[member.firstLane + lane].bankSwizzle;
    for (unsigned result = 0; result < node.results; ++result) {
      placement.channels[result] = result ? getNthBit(instruction.mask, result) : channel;
      values.define(node.op->getResult(result), node.result + result, placement.channels[result],
                    time);
    }
  };
  unsigned trans = room.getTrans();
  for (unsigned i = 0; i < members.size(); ++i)
    if (i != trans && !room.isAnywhere(i))
      place(i, room.getChannels(i));
  for (unsigned i = 0; i < members.size(); ++i)
    if (i != trans && room.isAnywhere(i))
      place(i, ~taken);
  // The trans slot comes last: it writes any channel, and takes what its register has left.
  if (trans != kOpen) {
    const Node &node = graph.nodes[members[trans].last];
    place(trans, node.results ? values.webs.getChannels(values.webs.getWeb(node.result))
                              : getChannels(node.getInstruction(), 0));
  }

  for (auto [placement, count] : llvm::zip(placed, counts)) {
    uint32_t index = count > 1 ? graph.nodes[placement.node].head : placement.node;
    for (unsigned lane = 1; lane <= count; ++lane, index = graph.nodes[index].link)
      placements.emplace_back(lane == count ? placement : Placement{index}).previous =
          findPrevious(graph.nodes[index]);
  }
  return llvm::popcount(taken) + llvm::divideCeil(room.countLiterals(), 2);
}

} // namespace tepui::r600
