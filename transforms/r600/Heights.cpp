// Schedules backwards, to learn how urgent each instruction is. Passes in turn from either end,
// each in the order of the one before, close the gaps that one pass leaves (Li and Willis, "An
// iterative scheduling technique for resource-constrained project scheduling").

#include "tepui/transforms/r600/Dependences.h"
#include "tepui/transforms/r600/ReadyList.h"

namespace tepui::r600 {
namespace {

class BackwardPass {
public:
  BackwardPass(Dependences &graph, const Chip &chip)
      : graph(graph), nodes(graph.nodes), chip(chip) {}

  uint32_t run() {
    left = graph.residents;
    for (uint32_t index = 0; index < graph.residents; ++index) {
      Node &node = nodes[index];
      node.waitsFor = node.successors, node.earliest = 0, node.isPlaced = false, node.lanes = 1;
      if (!node.successors)
        ready.add(index, node.isPredicate ? ReadyList::kFirst : node.time);
    }
    uint32_t groups = 0;
    for (; left; ++height)
      groups += fillGroup();
    return groups;
  }

private:
  void place(uint32_t index) {
    Node &node = nodes[index];
    node.isPlaced = true, node.height = height;
    --left;
    graph.forEachPredecessor(node, [&](uint32_t from, unsigned latency) {
      Node &before = nodes[from];
      // What is not in a group takes no time here.
      before.earliest = std::max(before.earliest, height + (node.kind == Node::Alu ? latency : 0));
      if (!--before.waitsFor)
        ready.add(from, before.time);
    });
  }

  /// Places a link together with all those before it.
  bool tryChain(Room &room, const Node &last) {
    ConstantPorts constants;
    llvm::SmallVector<uint32_t, 4> lanes;
    for (uint32_t lane = last.head; lanes.size() <= last.position; lane = nodes[lane].link) {
      const Node &node = nodes[lanes.emplace_back(lane)];
      if (&node != &last && (node.waitsFor > 1 || node.earliest > height))
        return false;
      addConstants(constants, node.constants);
    }
    if (!room.tryAdd(Footprint::getChain(lanes.size(), chip), constants))
      return false;
    nodes[last.head].lanes = lanes.size();
    for (uint32_t lane : llvm::reverse(lanes))
      place(lane);
    return true;
  }

  bool fillGroup() {
    Room room(chip);
    ready.scan(nodes, [&](uint32_t index) {
      const Node &node = nodes[index];
      if (node.earliest > height)
        return ReadyList::Skipped;
      // Nothing that comes after a fetch shares a group with what comes before.
      if (node.kind == Node::Fetch && room.size())
        return ReadyList::Skipped;
      if (node.kind != Node::Alu)
        return place(index), ReadyList::Again;
      if (!node.position || !tryChain(room, node)) {
        if (!room.tryAdd(node.footprint, node.constants))
          return ReadyList::Refused;
        place(index);
      }
      return room.isFull() ? ReadyList::Done : ReadyList::Taken;
    });
    return room.size();
  }

  Dependences &graph;
  std::vector<Node> &nodes;
  const Chip &chip;
  ReadyList ready;
  uint32_t left = 0, height = 0;
};

} // namespace

uint32_t findHeights(Dependences &graph, const Chip &chip) {
  return BackwardPass(graph, chip).run();
}

} // namespace tepui::r600
