// The order that the instructions between two points of control flow must keep.

#include "tepui/transforms/r600/Dependences.h"

using namespace mlir;

namespace tepui::r600 {

Node Dependences::describe(Operation *op) {
  Node node{op, isa<AluOp>(op) ? Node::Alu : isa<FetchOp>(op) ? Node::Fetch : Node::Other};
  for (Value operand : op->getOperands())
    if (!isState(operand))
      node.operands.push_back(webs.getId(operand));
  if (op->getNumResults()) {
    node.result = webs.getId(op->getResult(0));
    node.results = isState(op->getResult(0)) ? 0 : op->getNumResults();
  }
  return node;
}

void Dependences::addEdge(uint32_t from, uint32_t to, unsigned latency) {
  uint32_t leader = nodes[to].leader;
  if (from == Node::kNone || from == to || (leader != Node::kNone && nodes[from].leader == leader))
    return;
  if (leader != Node::kNone && from < leader)
    to = leader;
  edges.push_back({to, latency, std::exchange(nodes[from].firstEdge, edges.size())});
  ++nodes[to].waitsFor;
}

void Dependences::addWriter(Location &location, uint32_t node, unsigned afterReaders) {
  for (uint32_t reader : location.readers)
    addEdge(reader, node, afterReaders);
  location.readers.clear();
  uint32_t before = std::exchange(location.writer, node);
  // The followers of one op write side by side, and what comes later waits for each.
  if (before != Node::kNone && nodes[node].leader != Node::kNone &&
      nodes[before].leader == nodes[node].leader)
    edges.push_back({node, 0, std::exchange(nodes[before].firstEdge, edges.size())}),
        ++nodes[node].waitsFor;
  else
    addEdge(before, node, 1);
}

void Dependences::addEdges(uint32_t index) {
  Node &node = nodes[index];
  auto getDefinition = [&](Id id) {
    return definitions[id] >= firstNode ? definitions[id] - firstNode : Node::kNone;
  };
  if (Operation *leader = getLeader(node.op)) {
    node.leader = getDefinition(webs.getId(leader->getResult(0)));
    ++nodes[node.leader].followers;
    addEdge(node.leader, index, 1);
  }
  for (Id operand : node.operands) {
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
      addEdge(storages[storage].writer, index, 1);
      storages[storage].readers.push_back(index);
    }
  }
}

void Dependences::build(ArrayRef<Operation *> ops) {
  firstNode += nodes.size();
  nodes.clear();
  nodes.reserve(ops.size());
  edges.clear();
  places.clear();
  storages = {};
  definitions.resize(webs.size());
  for (Operation *op : ops) {
    nodes.push_back(describe(op));
    addEdges(nodes.size() - 1);
  }
  for (Node &node : llvm::reverse(nodes))
    forEachSuccessor(node, [&](uint32_t successor, unsigned latency) {
      const Node &next = nodes[successor];
      node.height = std::max(node.height, next.height + latency);
      node.feedsFetch |= next.feedsFetch || next.kind == Node::Fetch;
    });
}

} // namespace tepui::r600
