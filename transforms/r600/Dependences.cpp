// The order that the instructions between two points of control flow must keep.

#include "tepui/transforms/r600/Dependences.h"

using namespace mlir;

namespace tepui::r600 {

void Dependences::clear() {
  firstNode += nodes.size();
  residents = 0;
  nodes.clear();
  edges.clear();
  operands.clear();
  places.clear();
  for (Location &storage : storages)
    storage.writer = Node::kNone, storage.readers.clear();
  definitions.resize(webs.size());
}

Node &Dependences::describe(Operation *op) {
  Node &node = nodes.emplace_back(Node{op, isa<AluOp>(op)     ? Node::Alu
                                           : isa<FetchOp>(op) ? Node::Fetch
                                                              : Node::Other});
  node.head = nodes.size() - 1;
  node.firstOperand = operands.size();
  const Instruction &instruction = getInstruction(op);
  for (Source source : instruction.getSources())
    if (source.isOperand())
      operands.push_back(webs.getId(op->getOperand(node.numOperands++)));
  if (op->getNumResults()) {
    node.result = webs.getId(op->getResult(0));
    node.results = isState(op->getResult(0)) ? 0 : op->getNumResults();
  }
  if (node.kind == Node::Alu) {
    node.footprint = Footprint(instruction, chip);
    node.constants.add(instruction.getSources());
    node.isKill = getInfo(instruction.getAlu()).is(AluInfo::Kill);
    node.isPredicate = !node.results && getInfo(instruction.getAlu()).is(AluInfo::Predicate);
  }
  return node;
}

void Dependences::connect(uint32_t from, uint32_t to, unsigned latency) {
  edges.push_back({from, to, latency, std::exchange(nodes[from].firstOut, edges.size()),
                   std::exchange(nodes[to].firstIn, edges.size())});
  ++nodes[to].predecessors;
  nodes[from].successors += !nodes[to].isGuest;
}

void Dependences::addEdge(uint32_t from, uint32_t to, unsigned latency) {
  uint32_t leader = nodes[to].leader;
  if (from == Node::kNone || from == to || (leader != Node::kNone && nodes[from].leader == leader))
    return;
  // A chain keeps its order anyway.
  if (!latency && nodes[from].head == nodes[to].head)
    return;
  connect(from, leader != Node::kNone && from < leader ? leader : to, latency);
}

/// The followers of one op write side by side, and so do writes to ever later elements of arrays.
static bool mayWriteTogether(const Node &first, const Node &second) {
  if (first.leader != second.leader || first.leader != Node::kNone)
    return first.leader == second.leader;
  const Instruction &a = first.getInstruction(), &b = second.getInstruction();
  return a.toArray && b.toArray && std::pair(a.base, a.mask) < std::pair(b.base, b.mask);
}

void Dependences::addWriter(Location &location, uint32_t node, unsigned afterReaders) {
  for (uint32_t reader : location.readers)
    addEdge(reader, node, afterReaders);
  location.readers.clear();
  uint32_t before = std::exchange(location.writer, node);
  if (before != Node::kNone && mayWriteTogether(nodes[before], nodes[node]))
    connect(before, node, 0);
  else
    addEdge(before, node, 1);
}

void Dependences::addEdges(uint32_t index) {
  Node &node = nodes[index];
  if (node.op->getNumOperands() > node.numOperands) {
    node.leader = getDefinition(webs.getId(getLeader(node.op)->getResult(0)));
    node.footprint.fitsTrans = false;
    ++nodes[node.leader].followers;
    addEdge(node.leader, index, 1);
  }
  for (Id operand : getOperands(node)) {
    addEdge(getDefinition(operand), index, 1);
    if (Id web = webs.getWeb(operand); webs.isShared(web))
      places[web].readers.push_back(index);
  }
  for (Id id = node.result; id < node.result + node.op->getNumResults(); ++id) {
    definitions[id] = firstNode + index;
    if (Id web = webs.getWeb(id); webs.isShared(web))
      addWriter(places[web], index, 0);
  }
  Accesses accesses = getAccesses(node.op);
  for (unsigned storage = 0; (accesses.reads | accesses.writes) >> storage; ++storage) {
    if (accesses.writes >> storage & 1) {
      addWriter(storages[storage], index, 1);
    } else if (accesses.reads >> storage & 1) {
      addEdge(storages[storage].writer, index, storage == kArrays ? chip.arrayLatency() : 1);
      storages[storage].readers.push_back(index);
    }
  }
}

/// The hardware does not say how a dot product rounds, so exact arithmetic forms none.
void Dependences::joinChain(uint32_t index) {
  Node &node = nodes[index];
  const Instruction &sum = node.getInstruction();
  bool isAdd = sum.getAlu() == AluOpcode::ADD;
  if ((!isAdd && sum.getAlu() != AluOpcode::MULADD_IEEE) || sum.exact || sum.mask ||
      node.op->getNumOperands() > node.numOperands)
    return;
  const Id *operand = getOperands(node).begin();
  for (auto [i, source] : llvm::enumerate(sum.getSources())) {
    uint32_t before = source.isOperand() ? getDefinition(*operand++) : Node::kNone;
    if (before == Node::kNone || (!isAdd && i < 2) || source.isModified())
      continue;
    Node &last = nodes[before];
    const Instruction &term = last.getInstruction();
    if (last.kind != Node::Alu || (!last.position && term.getAlu() != AluOpcode::MUL_IEEE) ||
        last.position == 3 || term.exact || term.clamp || term.scale || last.phase != node.phase ||
        last.isGuest != node.isGuest || last.leader != Node::kNone || !last.op->hasOneUse())
      continue;
    // A short dot product cannot write w, so four of them cannot fill one register.
    if (!last.position && chip.isEvergreenOrLater() &&
        webs.countBundle(webs.getWeb(node.result)) == 4)
      continue;
    ConstantPorts ports = node.constants;
    bool fits = true;
    for (uint32_t lane = last.head; lane != Node::kNone; lane = nodes[lane].link)
      fits &= addConstants(ports, nodes[lane].constants);
    if (!fits)
      continue;
    node.head = last.head, node.position = last.position + 1, node.chained = i;
    last.link = index;
    return;
  }
}

/// A link is meant to share the group of its head if that makes it sooner.
void Dependences::findTime(Node &node) {
  auto getStart = [&](const Node &lane, bool isChained) {
    uint32_t start = 0;
    forEachPredecessor(lane, [&](uint32_t from, unsigned latency) {
      if (!isChained || nodes[from].head != node.head)
        start = std::max(start, nodes[from].time + latency);
    });
    return start;
  };
  node.time = getStart(node, /*isChained=*/false);
  if (!node.position)
    return;
  uint32_t together = 0;
  for (uint32_t lane = node.head; lane != Node::kNone; lane = nodes[lane].link)
    together = std::max(together, getStart(nodes[lane], /*isChained=*/true));
  if (together < node.time)
    node.time = together, nodes[node.head].lanes = node.position + 1;
}

void Dependences::add(Operation *op, bool isGuest) {
  uint32_t index = nodes.size();
  Node &node = describe(op);
  node.isGuest = isGuest;
  residents += !isGuest;
  for (Id operand : getOperands(node))
    if (uint32_t from = getDefinition(operand); from != Node::kNone)
      node.phase = std::max(node.phase, nodes[from].phase + (nodes[from].kind == Node::Fetch));
  if (node.kind == Node::Alu)
    joinChain(index);
  addEdges(index);
  findTime(node);
}

void Dependences::finish() {
  for (Node &node : llvm::reverse(nodes))
    forEachSuccessor(node, [&](uint32_t successor, unsigned latency) {
      const Node &next = nodes[successor];
      if (next.isGuest != node.isGuest)
        return;
      bool isChained = successor == node.link && next.position < nodes[node.head].lanes;
      node.height = std::max(node.height, next.height + (isChained ? 0 : latency));
      node.feedsFetch |= next.feedsFetch || next.kind == Node::Fetch;
    });
}

} // namespace tepui::r600
