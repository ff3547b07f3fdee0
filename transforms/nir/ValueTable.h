// Finds the op that already computes a value.

#ifndef TEPUI_TRANSFORMS_NIR_VALUETABLE_H
#define TEPUI_TRANSFORMS_NIR_VALUETABLE_H

#include "mlir/IR/Operation.h"

#include <vector>

namespace tepui::nir {

/// Numbers the ops of a walk in program order. Nothing is ever removed: an op counts while its
/// block is one that the walk is in, so ops must outlive the table even if they are unlinked.
class ValueTable {
public:
  /// An arithmetic, `nir.vec` or `nir.extract` op that may not exist.
  struct Key {
    mlir::OperationName name;
    mlir::Type type;
    llvm::ArrayRef<mlir::Value> operands;
    /// Its one property.
    uint64_t immediate;
  };

  void enter(mlir::Block *block) { blocks.push_back(block); }
  void leave() { blocks.pop_back(); }

  mlir::Operation *find(const Key &key);
  /// Gives an op equal to `op`, which is `op` itself if it is the first.
  mlir::Operation *findOrInsert(mlir::Operation *op);

private:
  struct Entry {
    mlir::Operation *op = nullptr;
    uint32_t hash = 0;
    uint32_t depth = 0;
  };

  /// The entry of an equal op, else one that is free to hold it.
  Entry &probe(const Key &key, uint32_t hash, mlir::Operation *like);
  bool isVisible(const Entry &entry) const {
    return entry.op && entry.depth < blocks.size() && blocks[entry.depth] == entry.op->getBlock();
  }
  void grow();

  std::vector<Entry> entries = std::vector<Entry>(512);
  size_t used = 0;
  llvm::SmallVector<mlir::Block *, 16> blocks;
};

} // namespace tepui::nir

#endif
