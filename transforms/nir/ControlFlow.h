// Edits of structured control flow that several passes need.

#ifndef TEPUI_TRANSFORMS_NIR_CONTROLFLOW_H
#define TEPUI_TRANSFORMS_NIR_CONTROLFLOW_H

#include "tepui/transforms/nir/Builder.h"

namespace tepui::nir {

inline bool isConstruct(mlir::Operation *op) { return llvm::isa<IfOp>(op) || isLevel(op); }

/// The level that a `nir.break` or `nir.continue` names, or 0 for another op.
unsigned getLevels(mlir::Operation *op);
void setLevels(mlir::Operation *jump, unsigned levels);

/// Calls `visit` on the terminator of every block in `block`, itself included, with the number of
/// levels that lie between the two.
void walkTerminators(mlir::Block *block,
                     llvm::function_ref<void(mlir::Operation *, unsigned depth)> visit);

/// Adds `change` to the level of each jump that leaves `block` by `first` levels or more.
void shiftLevels(mlir::RewriterBase &rewriter, mlir::Block *block, int change, unsigned first = 1);

/// The terminators that pass values to a construct's results, or to a loop's continue region.
llvm::SmallVector<mlir::Operation *> getExits(mlir::Operation *construct);
llvm::SmallVector<mlir::Operation *> getContinues(LoopOp loop);

/// A construct like `op`, just before it, that has taken its regions and has other results.
mlir::Operation *withResults(mlir::RewriterBase &rewriter, mlir::Operation *op,
                             mlir::TypeRange types);

/// Erases what follows `op` in its block.
void eraseAfter(mlir::RewriterBase &rewriter, mlir::Operation *op);

/// Replaces a construct by one of its blocks. No jump in the block may count the construct.
void replaceWithBlock(mlir::RewriterBase &rewriter, mlir::Operation *construct, mlir::Block *block);

/// How a lowering that changes types carries a value through merges.
struct MergeLowering {
  /// The types that stand for `type`, or none to keep it.
  std::function<llvm::SmallVector<mlir::Type>(mlir::Type type)> getTypes;
  std::function<llvm::SmallVector<mlir::Value>(Builder &, mlir::Value value)> split;
  std::function<mlir::Value(Builder &, mlir::Type type, mlir::ValueRange pieces)> join;
};

/// Patterns that change the results of constructs and the values that loops carry.
void populateMergePatterns(mlir::RewritePatternSet &patterns, const MergeLowering &lowering);

} // namespace tepui::nir

#endif
