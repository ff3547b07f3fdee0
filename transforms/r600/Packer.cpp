// Puts instructions into groups and clauses: list scheduling from the top, within a window of the
// program's own order that narrows when many values live.

#include "tepui/transforms/r600/Packer.h"

using namespace mlir;

namespace tepui::r600 {

/// How far past the first instruction that is left another may be taken from.
static constexpr uint32_t kWideWindow = 256, kNarrowWindow = 16;
/// From this many live values on, only what frees as many as it makes comes from the wide window.
static constexpr int kManyValues = 56;
/// Guests, and before a fetch what does not lead to it, add to the live values up to this many.
static constexpr int kFewValues = 32;
/// Five instructions and four literals.
static constexpr unsigned kMaxGroupSlots = 7;
static constexpr uint32_t kNoTime = ~0u;

bool Packer::run(Plan &result, bool copies) {
  plan = &result, mayCopy = copies, hasFailed = false;
  plan->placements.clear();
  plan->placements.reserve(nodes.size());
  plan->changes.states.reserve(3 * std::min<size_t>(nodes.size(), 256));
  plan->groups = plan->words = 0, plan->isFinal = false;
  for (ReadyList &list : ready)
    list.clear();
  for (auto [index, node] : llvm::enumerate(nodes)) {
    node.waitsFor = node.predecessors, node.earliest = 0, node.isPlaced = false;
    if (node.isGuest && !node.waitsFor)
      makeReady(index);
  }
  first = admitted = followersLeft = 0;
  left = graph.residents;
  start = time;
  endClause();
  for (; left && !hasFailed; ++time) {
    admit();
    step();
  }
  return !hasFailed;
}

void Packer::admit() {
  for (; admitted < graph.residents && admitted < first + kWideWindow; ++admitted)
    if (const Node &node = nodes[admitted];
        !node.waitsFor && !node.isPlaced && node.leader == Node::kNone)
      makeReady(admitted);
}

void Packer::makeReady(uint32_t index) {
  const Node &node = nodes[index];
  unsigned rank = node.isGuest ? 0 : node.leader != Node::kNone ? 3 : 1 + node.feedsFetch;
  ready[node.kind].add(index, node.kind == Node::Alu ? rank << 30 | node.height : 0);
}

/// How many more values live after the node than before.
int Packer::getGrowth(const Node &node) {
  return node.results - values.countFreed(graph.getOperands(node));
}

bool Packer::isAllowed(uint32_t index) {
  const Node &node = nodes[index];
  if (node.earliest > time)
    return false;
  if (node.isPredicate)
    return left == 1;
  return node.leader != Node::kNone || index < first + kNarrowWindow ||
         values.countLive() < kManyValues || getGrowth(node) <= 0;
}

bool Packer::has(Node::Kind kind, bool forFetch) {
  if (ready[kind].isEmpty())
    return false;
  bool found = false;
  ready[kind].scan(nodes, [&](uint32_t index) {
    const Node &node = nodes[index];
    if (node.isGuest || (forFetch && !node.feedsFetch))
      return ReadyList::Done;
    found = isAllowed(index);
    return found ? ReadyList::Done : ReadyList::Skipped;
  });
  return found;
}

/// Gives whether something has become ready that need not wait for the next step.
bool Packer::retire(uint32_t index, uint32_t lastLane) {
  Node &node = nodes[index];
  node.isPlaced = true, node.time = time - start;
  left -= !node.isGuest;
  followersLeft += node.followers - (node.leader != Node::kNone);
  for (Id operand : graph.getOperands(node))
    values.use(operand);
  while (first < graph.residents && nodes[first].isPlaced)
    ++first;
  bool enables = left == 1 && !node.isGuest;
  graph.forEachSuccessor(node, [&](uint32_t successor, unsigned latency) {
    Node &next = nodes[successor];
    if (successor == node.link && index != lastLane)
      return;
    next.earliest = std::max(next.earliest, time + latency);
    // A follower cannot wait for the window: nothing else in the clause may move that on.
    if (!--next.waitsFor && (successor < admitted || next.isGuest || next.leader != Node::kNone))
      makeReady(successor), enables |= next.earliest <= time;
  });
  return enables;
}

void Packer::endClause() {
  previous = kNoTime;
  clauseSlots = 0;
  locks = {};
}

void Packer::step() {
  if (followersLeft)
    return addGroup();
  bool isCrowded = values.countLive() >= kManyValues && nodes[first].kind != Node::Alu;
  // Outside a clause these cost nothing, and they free registers.
  if (has(Node::Other) && (previous == kNoTime || isCrowded || !has(Node::Alu)))
    return addOther();
  if (has(Node::Fetch) && (isCrowded || !has(Node::Alu, /*forFetch=*/true)))
    return addFetchClause();
  addGroup();
}

void Packer::addOther() {
  endClause();
  ready[Node::Other].scan(nodes, [&](uint32_t index) {
    if (!isAllowed(index))
      return ReadyList::Skipped;
    plan->placements.push_back({index});
    retire(index);
    return ReadyList::Done;
  });
}

void Packer::addFetchClause() {
  endClause();
  unsigned size = 0;
  ready[Node::Fetch].scan(nodes, [&](uint32_t index) {
    Node &node = nodes[index];
    // Gradients and offsets are set by instructions of their own.
    unsigned next = size + std::max(1u, node.getInstruction().numSources / 4u);
    if (!isAllowed(index) || next > chip.maxFetchesInClause())
      return ReadyList::Skipped;
    Placement &placement = plan->placements.emplace_back(
        Placement{index, std::exchange(size, next) ? Placement::Nothing : Placement::FetchClause});
    bool enables = retire(index);
    for (unsigned i = 0; i < node.results; ++i)
      placement.channels[i] = values.define(node.op->getResult(i), node.result + i,
                                            getNthBit(node.getInstruction().mask, i));
    return enables ? ReadyList::Again : ReadyList::Taken;
  });
  plan->words += 2;
}

/// The node, and the links after it that wait for nothing else.
SmallVector<uint32_t, 4> Packer::getReadyLanes(uint32_t index) {
  SmallVector<uint32_t, 4> lanes = {index};
  for (uint32_t link = nodes[index].position ? Node::kNone : nodes[index].link;
       link != Node::kNone && nodes[link].waitsFor == 1 && nodes[link].earliest <= time;
       link = nodes[link].link)
    lanes.push_back(link);
  return lanes;
}

/// Unless it `insists`, a chain waits rather than run in more groups than it has to spare.
void Packer::fill(Group &group, bool insists) {
  // The queue of the local data share takes a word while it gives the one before.
  bool holdsAddress = followersLeft && !queues, isForFetch = false;
  int growth = 0;
  uint32_t horizon = 0;
  ready[Node::Alu].scan(nodes, [&](uint32_t index) {
    Node &node = nodes[index];
    if (node.isGuest && group.isEmpty())
      return ReadyList::Done;
    if (!isAllowed(index))
      return ReadyList::Skipped;
    if (node.followers &&
        (followersLeft || holdsAddress ||
         clauseSlots + (node.followers + 1) * kMaxGroupSlots > kMaxAluClauseSlots))
      return ReadyList::Refused;
    if ((node.isGuest || (isForFetch && !node.feedsFetch)) && node.leader == Node::kNone &&
        values.countLive() + growth >= kFewValues && getGrowth(node) > 0)
      return ReadyList::Refused;
    horizon = std::max(horizon, node.height);
    // A kill ends its clause, so it waits for all that is more urgent.
    if (!group.mayTake(node) || (node.isKill && (followersLeft || node.height < horizon)))
      return ReadyList::Refused;
    int spare = node.isGuest ? 0 : horizon - node.height;
    int least = insists ? 1 : std::max(1, node.lanes - 1 - spare);
    SmallVector<uint32_t, 4> lanes = getReadyLanes(index);
    // Before Evergreen a dot product takes all four slots, however short it is.
    if (!chip.isEvergreenOrLater())
      lanes.truncate(lanes.size() >= node.lanes ? node.lanes : 1);
    while (int(lanes.size()) >= least && !group.tryAdd(lanes))
      lanes.pop_back();
    if (int(lanes.size()) < least) {
      if (lanes.empty() && group.isEmpty() && group.lacksReadPort())
        return crowded = index, ReadyList::Done;
      return ReadyList::Refused;
    }
    if (node.followers)
      queues = getInfo(node.getInstruction().getAlu()).is(AluInfo::LocalShare);
    kills |= node.isKill;
    isForFetch |= node.feedsFetch;
    growth += node.results;
    bool enables = false;
    for (uint32_t lane : lanes)
      enables |= retire(lane, lanes.back());
    return group.isFull() ? ReadyList::Done : enables ? ReadyList::Again : ReadyList::Taken;
  });
}

/// The sources of an op in several slots may crowd one channel. Moves one of them to the channel
/// of its lane; if all are there, they can be read.
uint32_t Packer::spreadSources(uint32_t index) {
  Node &node = nodes[index];
  Args args = getArgs(node.op);
  unsigned crowds[4] = {}, worst = 0, worstCrowd = 0, operand = 0, worstOperand = 0;
  for (Id id : graph.getOperands(node))
    ++crowds[values.getChannel(id)];
  for (auto [i, arg] : llvm::enumerate(args)) {
    if (!arg.value)
      continue;
    unsigned crowd = crowds[values.getChannel(graph.getOperands(node)[operand++])];
    if (crowd > worstCrowd && !(node.copiedSources >> i & 1))
      worst = i, worstCrowd = crowd, worstOperand = operand - 1;
  }
  AluOp copy = values.webs.addCopy(node.op, args[worst].value);
  args[worst].value = copy.getResult(0);
  setArgs(node.op, args);
  node.copiedSources |= 1 << worst;
  node.earliest = time + 1;
  Id id = graph.getOperands(node)[worstOperand] = values.webs.getId(copy.getResult(0));
  values.webs.setChannel(id, worst / getInfo(node.getInstruction().getAlu()).sources);
  graph.describe(copy).isGuest = true;
  return nodes.size() - 1;
}

void Packer::addGroup() {
  if (!followersLeft && clauseSlots + kMaxGroupSlots > kMaxAluClauseSlots)
    endClause();
  Group group(chip, graph, values, locks, previous);
  crowded = Node::kNone, kills = false;
  fill(group, /*insists=*/false);
  if (group.isEmpty() && crowded == Node::kNone)
    fill(group, /*insists=*/true);
  if (crowded != Node::kNone) {
    if ((hasFailed = !mayCopy))
      return;
    uint32_t copy = spreadSources(crowded);
    group.tryAdd(copy);
    retire(copy);
    plan->isFinal = true;
    fill(group, /*insists=*/false);
  }
  if (group.isEmpty())
    return endClause();
  size_t firstPlacement = plan->placements.size();
  unsigned size = group.finish(plan->placements, time);
  plan->placements[firstPlacement].start =
      previous == kNoTime ? Placement::AluClause : Placement::Group;
  plan->words += size + (previous == kNoTime);
  ++plan->groups;
  clauseSlots += size;
  previous = time;
  if (kills)
    endClause();
}

} // namespace tepui::r600
