// Makes one schedule of the instructions between two points of control flow.

#ifndef TEPUI_TRANSFORMS_R600_PACKER_H
#define TEPUI_TRANSFORMS_R600_PACKER_H

#include "tepui/transforms/r600/Group.h"
#include "tepui/transforms/r600/ReadyList.h"

namespace tepui::r600 {

/// A schedule, before the ops know of it.
struct Plan {
  std::vector<Placement> placements;
  Values::Changes changes;
  uint32_t groups = 0, words = 0;
  /// It has inserted copies, so no other can be tried.
  bool isFinal = false;
};

class Packer {
public:
  Packer(const Chip &chip, Dependences &graph, Values &values)
      : chip(chip), graph(graph), values(values), nodes(graph.nodes) {}

  /// Goes by the heights of the nodes, and sets their times. Fails only if it would need a copy
  /// and may not insert one.
  bool run(Plan &result, bool mayCopy);

private:
  int getGrowth(const Node &node);
  bool isAllowed(uint32_t index);
  bool has(Node::Kind kind, bool forFetch = false);
  void admit();
  void makeReady(uint32_t index);
  bool retire(uint32_t index, uint32_t lastLane = Node::kNone);
  void endClause();

  void step();
  void addOther();
  void addFetchClause();
  llvm::SmallVector<uint32_t, 4> getReadyLanes(uint32_t index);
  void fill(Group &group, bool insists);
  uint32_t spreadSources(uint32_t index);
  void addGroup();

  const Chip &chip;
  Dependences &graph;
  Values &values;
  std::vector<Node> &nodes;

  Plan *plan = nullptr;
  bool mayCopy = false, hasFailed = false;
  /// By Node::Kind.
  ReadyList ready[3];
  /// The first node that is not placed, and the first that has not been in the window.
  uint32_t first = 0, admitted = 0;
  uint32_t left = 0, followersLeft = 0;
  /// Whether those followers read the queue of the local data share.
  bool queues = false;
  /// Counts groups and clauses, through all the schedules that are tried.
  uint32_t time = 1, start = 1;

  /// Of the ALU clause that is open.
  uint32_t previous = 0;
  unsigned clauseSlots = 0;
  ConstantLocks locks;
  /// The first node of the last group that found no read ports, if the group stayed empty.
  uint32_t crowded = Node::kNone;
  /// Whether the last group has a kill.
  bool kills = false;
};

} // namespace tepui::r600

#endif
