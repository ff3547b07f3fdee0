// Fills one ALU group, and chooses the channels of what it writes.

#ifndef TEPUI_TRANSFORMS_R600_GROUP_H
#define TEPUI_TRANSFORMS_R600_GROUP_H

#include "tepui/transforms/r600/Dependences.h"
#include "tepui/transforms/r600/Values.h"

namespace tepui::r600 {

/// Where a schedule puts a node.
struct Placement {
  enum Start : uint8_t { Nothing, Group, AluClause, FetchClause };

  uint32_t node;
  Start start = Nothing;
  /// In the ALU, kOpen says that it is a lane of a dot product, which a later placement completes.
  uint8_t slot = kOpen;
  /// A bit for each source that comes from the group before.
  uint16_t previous = 0;
  std::array<uint8_t, 4> channels = {}, bankSwizzles = {};
};

class Group {
public:
  /// `previous` is the time of the group before in the same clause, if there is one.
  Group(const Chip &chip, Dependences &graph, Values &values, ConstantLocks &locks,
        uint32_t previous)
      : chip(chip), graph(graph), values(values), locks(locks), previous(previous), room(chip) {}

  /// Takes one node, or the first few of a chain.
  bool tryAdd(llvm::ArrayRef<uint32_t> chain);
  /// A quick test, which a chain passes if its first node does.
  bool mayTake(const Node &node) const { return room.mayTake(node.footprint, node.constants); }
  bool isEmpty() const { return members.empty(); }
  bool isFull() const { return room.isFull(); }
  /// Whether the last that was refused had all but read ports.
  bool lacksReadPort() const { return hadRoom; }
  /// Defines the results, and gives the room that the group takes in its clause.
  unsigned finish(std::vector<Placement> &placements, uint32_t time);

private:
  struct Member {
    /// The node that gives the result, and how many it has with those before it in its chain.
    uint32_t last;
    uint8_t count;
    uint8_t firstLane, numLanes;
  };
  using Lanes = llvm::SmallVector<LaneReads, 8>;

  void describeReads(const Node &node, bool isChained, Lanes &reads) const;
  bool tryRead(llvm::ArrayRef<uint32_t> chain, unsigned trans);
  uint16_t findPrevious(const Node &node) const;

  const Chip &chip;
  Dependences &graph;
  Values &values;
  ConstantLocks &locks;
  uint32_t previous;
  Room room;
  ReadPorts ports;
  Lanes lanes;
  llvm::SmallVector<Member, 5> members;
  bool hadRoom = false;
};

} // namespace tepui::r600

#endif
