// The order that the instructions between two points of control flow must keep.

#ifndef TEPUI_TRANSFORMS_R600_DEPENDENCES_H
#define TEPUI_TRANSFORMS_R600_DEPENDENCES_H

#include "tepui/transforms/r600/Room.h"
#include "tepui/transforms/r600/Webs.h"

namespace tepui::r600 {

struct Node {
  enum Kind : uint8_t { Alu, Fetch, Other };
  static constexpr uint32_t kNone = ~0u;

  mlir::Operation *op;
  Kind kind;
  /// The results that are values, and not state.
  uint8_t results = 0;
  uint8_t numOperands = 0;
  /// The ops that use its state. All that they wait for, it waits for too.
  uint8_t followers = 0;
  uint32_t leader = kNone;
  uint32_t firstOperand = 0;
  Id result = 0;

  /// It comes from beyond the control flow, and may take a slot that would stay empty.
  bool isGuest = false;
  bool feedsFetch = false, isPredicate = false, isKill = false;
  Footprint footprint;
  ConstantPorts constants;

  /// A chain is a product and up to three sums, each the only user of the one before. Any first
  /// few of them can share a group. `link` is the next, and `chained` the source that takes the one
  /// before.
  uint32_t head = 0, link = kNone;
  uint8_t position = 0, chained = kOpen;
  /// Of a head: how many are meant to share its group.
  uint8_t lanes = 1;

  /// How many fetch clauses must come before it.
  uint32_t phase = 0;
  /// The group that it had in the last schedule, or before any, the first that it could have.
  uint32_t time = 0;
  /// How many groups are expected after its own.
  uint32_t height = 0;

  uint32_t predecessors = 0, successors = 0;
  uint32_t firstIn = kNone, firstOut = kNone;
  /// While a schedule is made.
  uint32_t waitsFor = 0, earliest = 0;
  bool isPlaced = false;
  uint16_t copiedSources = 0;

  Instruction &getInstruction() const { return r600::getInstruction(op); }
};

class Dependences {
public:
  Dependences(Webs &webs, const Chip &chip) : webs(webs), chip(chip) {
    size_t likely = std::min<size_t>(webs.size(), 128) + 8;
    nodes.reserve(likely), edges.reserve(2 * likely), operands.reserve(3 * likely);
  }

  void clear();
  /// In program order, and guests last.
  void add(mlir::Operation *op, bool isGuest = false);
  /// Finds heights, as if a group held any number of instructions.
  void finish();
  /// Adds a node without edges.
  Node &describe(mlir::Operation *op);
  bool defines(Id id) const { return id < definitions.size() && definitions[id] >= firstNode; }

  /// The values of the sources that are operands.
  llvm::MutableArrayRef<Id> getOperands(const Node &node) {
    return {operands.data() + node.firstOperand, node.numOperands};
  }
  /// Call `visit(index, latency)`. A latency of 0 lets the two share a group or fetch clause.
  template <typename Visit>
  void forEachSuccessor(const Node &node, Visit visit) const {
    for (uint32_t edge = node.firstOut; edge != Node::kNone; edge = edges[edge].nextOut)
      visit(edges[edge].to, edges[edge].latency);
  }
  template <typename Visit>
  void forEachPredecessor(const Node &node, Visit visit) const {
    for (uint32_t edge = node.firstIn; edge != Node::kNone; edge = edges[edge].nextIn)
      visit(edges[edge].from, edges[edge].latency);
  }

  std::vector<Node> nodes;
  /// The nodes that are not guests.
  uint32_t residents = 0;

private:
  struct Edge {
    uint32_t from, to, latency, nextOut, nextIn;
  };
  /// A web with several values, or a Storage.
  struct Location {
    uint32_t writer = Node::kNone;
    llvm::SmallVector<uint32_t, 4> readers;
  };

  uint32_t getDefinition(Id id) const {
    return defines(id) ? definitions[id] - firstNode : Node::kNone;
  }
  void connect(uint32_t from, uint32_t to, unsigned latency);
  void addEdge(uint32_t from, uint32_t to, unsigned latency);
  void addWriter(Location &location, uint32_t node, unsigned afterReaders);
  void addEdges(uint32_t node);
  void joinChain(uint32_t node);
  void findTime(Node &node);

  Webs &webs;
  const Chip &chip;
  std::vector<Edge> edges;
  std::vector<Id> operands;
  /// By value: its node, counted through all the graphs so far from 1.
  std::vector<uint32_t> definitions;
  uint32_t firstNode = 1;
  llvm::SmallDenseMap<Id, Location, 8> places;
  std::array<Location, kStorages> storages;
};

/// Schedules backwards, by the order of the last schedule and without regard to registers, to find
/// heights and chains that allow for how little a group holds. Gives the groups that it has filled.
uint32_t findHeights(Dependences &graph, const Chip &chip);

} // namespace tepui::r600

#endif
