// The order that the instructions between two points of control flow must keep.

#ifndef TEPUI_TRANSFORMS_R600_DEPENDENCES_H
#define TEPUI_TRANSFORMS_R600_DEPENDENCES_H

#include "tepui/transforms/r600/Webs.h"

namespace tepui::r600 {

struct Node {
  enum Kind : uint8_t { Alu, Fetch, Other };
  static constexpr uint32_t kNone = ~0u;

  mlir::Operation *op;
  Kind kind;
  /// The values of the sources that are operands, and the first result.
  llvm::SmallVector<Id, 4> operands;
  Id result = 0;
  /// The results that are values, and not state.
  uint8_t results = 0;
  /// The ops that use its state. All that they wait for, it waits for too.
  uint8_t followers = 0;
  uint32_t leader = kNone;
  /// The longest way to the end, in groups.
  uint32_t height = 0;
  bool feedsFetch = false;

  /// For the scheduler.
  bool isPlaced = false;
  uint16_t copiedSources = 0;
  uint32_t waitsFor = 0, earliest = 0;

  uint32_t firstEdge = kNone;

  Instruction &getInstruction() const { return r600::getInstruction(op); }
};

class Dependences {
public:
  explicit Dependences(Webs &webs) : webs(webs) {}

  /// Starts again with these instructions.
  void build(llvm::ArrayRef<mlir::Operation *> ops);
  Node describe(mlir::Operation *op);

  /// Calls `visit(successor, latency)`. A latency of 0 lets the two share a group or fetch clause.
  template <typename Visit>
  void forEachSuccessor(const Node &node, Visit visit) {
    for (uint32_t edge = node.firstEdge; edge != Node::kNone; edge = edges[edge].next)
      visit(edges[edge].to, edges[edge].latency);
  }

  std::vector<Node> nodes;

private:
  struct Edge {
    uint32_t to, latency, next;
  };
  /// A web with several values, or a Storage.
  struct Location {
    uint32_t writer = Node::kNone;
    llvm::SmallVector<uint32_t, 4> readers;
  };

  void addEdge(uint32_t from, uint32_t to, unsigned latency);
  void addWriter(Location &location, uint32_t node, unsigned afterReaders);
  void addEdges(uint32_t node);

  Webs &webs;
  std::vector<Edge> edges;
  /// By value: its node, counted through all the builds so far from 1.
  std::vector<uint32_t> definitions;
  uint32_t firstNode = 1;
  llvm::DenseMap<Id, Location> places;
  std::array<Location, kStorages> storages;
};

} // namespace tepui::r600

#endif
