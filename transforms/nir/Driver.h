// Tepui's own driver of rewrite patterns: one walk in program order.

#ifndef TEPUI_TRANSFORMS_NIR_DRIVER_H
#define TEPUI_TRANSFORMS_NIR_DRIVER_H

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/ValueTable.h"

#include "mlir/IR/PatternMatch.h"

namespace tepui::nir {

/// Patterns by the name of their root, the highest benefit first. Built once, for many shaders.
class PatternTable {
public:
  explicit PatternTable(mlir::RewritePatternSet &&set);

  llvm::ArrayRef<const mlir::RewritePattern *> lookup(mlir::OperationName name) const {
    auto found = byName.find(name);
    return found == byName.end() ? llvm::ArrayRef<const mlir::RewritePattern *>() : found->second;
  }

private:
  std::vector<std::unique_ptr<mlir::RewritePattern>> patterns;
  llvm::DenseMap<mlir::OperationName, llvm::SmallVector<const mlir::RewritePattern *, 4>> byName;
};

/// A table that is built when the first shader needs it. It serves one context and one thread, so
/// a copy, as in the copy of a pass, starts empty.
class LazyPatterns {
public:
  using Populate = std::function<void(mlir::RewritePatternSet &)>;
  explicit LazyPatterns(Populate populate) : populate(std::move(populate)) {}
  LazyPatterns(const LazyPatterns &other) : populate(other.populate) {}

  const PatternTable &get(mlir::MLIRContext *context);

private:
  Populate populate;
  std::optional<PatternTable> table;
};

/// Folds each op, runs its patterns, and numbers its value if it has no memory effects. Users
/// come later in the walk, so they see the result. An op with regions is offered to its patterns
/// both before and after its regions.
///
/// A pattern may insert anywhere, but what it puts before ops that the walk has passed is not
/// visited. It must not erase an earlier op that has results; dead code goes in `eraseDeadCode`.
class Driver final : public mlir::PatternRewriter {
public:
  /// `root` has one region, whose first block receives the constants.
  Driver(mlir::Operation *root, const PatternTable &patterns);
  ~Driver() override;

  /// Fails, with a diagnostic, if the shader or the work goes past a limit. From then on no pattern
  /// applies, and the shader may have lost its meaning.
  mlir::LogicalResult run();
  /// Counts the work of a pattern. False if there has been too much.
  bool spend(uint64_t count);

  /// For Builder: what exists at the insertion point, and what a new op becomes.
  ConstantPool &getConstants() { return constants; }
  mlir::Value find(const ValueTable::Key &key, uint32_t hash);
  /// `hash` is given if `find` has just missed the op with it.
  mlir::Value settle(mlir::Operation *op, std::optional<uint32_t> hash);

  using PatternRewriter::replaceAllUsesWith;
  void replaceAllUsesWith(mlir::Value from, mlir::Value to) override;
  void replaceOp(mlir::Operation *op, mlir::ValueRange values) override;
  void replaceOp(mlir::Operation *op, mlir::Operation *replacement) override;
  void eraseOp(mlir::Operation *op) override;

private:
  /// The op being visited, or null once it is erased, and what has become of its first result.
  struct Visit {
    mlir::Operation *op;
    mlir::Value result;
    Visit *outer;
  };

  mlir::Block::iterator getCursor() const {
    return last ? std::next(last->getIterator()) : block->begin();
  }
  void walkRegions(mlir::Operation *op);
  mlir::Value visit(mlir::Operation *op, bool isNew, std::optional<uint32_t> hash = std::nullopt);
  bool applyPatterns(Visit &visit);
  mlir::Value fold(mlir::Operation *op);

  mlir::Operation *root;
  const PatternTable &patterns;
  ConstantPool constants;
  ValueTable values;
  /// The block that the walk is in, and its last op that is done with.
  mlir::Block *block = nullptr;
  mlir::Operation *last = nullptr;
  Visit *current = nullptr;
  unsigned settleDepth = 0;
  /// The ops that have been visited or asked for, and the weight of those that are done with.
  uint64_t steps = 0, size = 0;
  /// Erased ops that a table may still point to.
  llvm::SmallVector<mlir::Operation *> erased;
};

/// For a pattern whose work has no small bound. It may stop short once this gives false, which it
/// does only on Tepui's driver, whose walk then fails.
bool spend(mlir::RewriterBase &rewriter, uint64_t steps);

/// What an op does besides giving its results. An allocation counts as a read.
enum class Effect { None, Read, Write };
Effect getEffect(mlir::Operation *op);

/// Erases unused ops, unused merges and loop-carried values, and constructs that do nothing.
void eraseDeadCode(mlir::Operation *root);

/// One walk with these patterns, and then a sweep for dead code.
mlir::LogicalResult rewrite(mlir::Operation *root, const PatternTable &patterns);
inline mlir::LogicalResult rewrite(mlir::Operation *root, LazyPatterns &patterns) {
  return rewrite(root, patterns.get(root->getContext()));
}

} // namespace tepui::nir

#endif
