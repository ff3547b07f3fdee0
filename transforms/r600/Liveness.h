// Numbers the values of a shader, and finds where each must be in a register.

#ifndef TEPUI_TRANSFORMS_R600_LIVENESS_H
#define TEPUI_TRANSFORMS_R600_LIVENESS_H

#include "tepui/dialects/r600/Ops.h"

namespace tepui::r600 {

using Id = uint32_t;

/// Positions in program order, without the end. An op, or a whole group, reads at an even
/// position and writes at the next.
struct Segment {
  uint32_t begin, end;
};

/// Control flow is structured, so one walk is enough. A value lives from its definition to its
/// last use, or to the end of a loop around that use. If the use is in an `else`, the value is
/// free for the rest of the `then`. The numbers are in the ops, so a shader has one at a time.
class Liveness {
public:
  explicit Liveness(ShaderOp shader, bool findsRanges = true);

  size_t size() const { return values.size(); }
  /// The results of an op have consecutive numbers.
  Id getId(mlir::Value value) const {
    auto result = llvm::dyn_cast<mlir::OpResult>(value);
    mlir::Operation *op = result ? result.getOwner() : nullptr;
    return op && isInstruction(op) ? getInstruction(op).number + result.getResultNumber()
                                   : otherIds.lookup(value);
  }
  mlir::Value getValue(Id id) const { return values[id].value; }
  /// Numbers the results of an op. If it is made later, they have no range.
  void addResults(mlir::Operation *op);

  /// In order. A value that no register need hold has the one position where it is written.
  llvm::SmallVector<Segment, 2> getRange(Id id) const;
  /// Whether anything reads the value from its register.
  bool isRead(Id id) const { return values[id].lastUse; }
  /// False for state, for what is undefined, and for a merge that nothing reads.
  bool needsPlace(Id id) const { return values[id].need > !isRead(id); }
  /// Where the ALU clause that defines the value ends, or 0.
  uint32_t getClauseEnd(Id id) const { return clauseEnds[values[id].clause]; }

  /// The ops that pass values to merges, and the instructions that are not the ALU's.
  llvm::SmallVector<mlir::Operation *> senders, vectors;

private:
  enum Need : uint8_t { Never, IfRead, Always };
  struct Definition {
    mlir::Value value;
    uint32_t position, scope, clause;
    uint32_t lastUse : 30;
    Need need : 2;
  };
  struct Use {
    uint32_t position, scope, previous;
  };
  struct Scope {
    uint32_t parent, begin, end;
    /// For an `else`, where the `then` begins.
    uint32_t thenBegin;
    bool isLoop;
  };

  void add(mlir::Value value, Need need);
  void walk(mlir::Block &block);
  void walkRegions(mlir::Operation *op);
  void addUse(mlir::Value value);
  /// Where a use stops needing the value, seen from `outer`, and the scope of that position.
  std::pair<uint32_t, uint32_t> extend(const Use &use, uint32_t outer) const;

  llvm::DenseMap<mlir::Value, Id> otherIds;
  std::vector<Definition> values;
  /// The first of each stands for none, or for the shader.
  std::vector<Use> uses{1};
  llvm::SmallVector<Scope> scopes{1};
  llvm::SmallVector<uint32_t> clauseEnds{0};
  uint32_t position = 0, scope = 0, clause = 0;
  bool findsRanges;
};

} // namespace tepui::r600

#endif
