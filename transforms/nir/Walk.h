// Visits and erases ops of any dialect, at less cost than MLIR's general functions.

#ifndef TEPUI_TRANSFORMS_NIR_WALK_H
#define TEPUI_TRANSFORMS_NIR_WALK_H

#include "mlir/IR/Operation.h"

namespace tepui::nir {

/// The first op in program order, at any depth, for which `matches` holds; or null.
template <typename Matches>
mlir::Operation *findOp(mlir::Block &block, const Matches &matches) {
  for (mlir::Operation &op : block) {
    if (matches(&op))
      return &op;
    for (mlir::Region &region : op.getRegions())
      for (mlir::Block &inner : region)
        if (mlir::Operation *found = findOp(inner, matches))
          return found;
  }
  return nullptr;
}

/// How many ops a block has, up to what is worth a table's while to reserve. A list must be walked
/// to be counted.
inline size_t countFirstOps(mlir::Block &block) {
  size_t count = 0;
  for (auto op = block.begin(); op != block.end() && count < 2048; ++op)
    ++count;
  return count;
}

/// Leaves the blocks of `op` empty. MLIR would unlink the operands of each op twice for every
/// region around it.
inline void eraseNestedOps(mlir::Operation &op) {
  for (mlir::Region &region : op.getRegions())
    for (mlir::Block &block : llvm::reverse(region))
      for (; !block.empty(); block.back().erase())
        eraseNestedOps(block.back()), block.back().dropAllUses();
}

/// Ops that have left their blocks. They are destroyed last, so lists of ops may still hold them.
struct DeadOps {
  DeadOps() = default;
  DeadOps(const DeadOps &) = delete;
  ~DeadOps() {
    for (mlir::Operation *op : ops)
      op->destroy();
  }

  /// Takes `op` if it is unused and `mayGo`, and then in the same way what only it used.
  template <typename MayGo>
  void release(mlir::Operation *op, MayGo mayGo) {
    for (llvm::SmallVector<mlir::Operation *, 8> work = {op}; !work.empty();) {
      op = work.pop_back_val();
      if (!op || !op->use_empty() || !op->getBlock() || !mayGo(op))
        continue;
      for (mlir::Value operand : op->getOperands())
        work.push_back(operand.getDefiningOp());
      op->dropAllReferences();
      op->remove();
      ops.push_back(op);
    }
  }

  llvm::SmallVector<mlir::Operation *> ops;
};

} // namespace tepui::nir

#endif
