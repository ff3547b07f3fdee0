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
  /// An op that may not exist.
  struct Key {
    mlir::OperationName name;
    mlir::Type type;
    llvm::ArrayRef<mlir::Value> operands;
    /// The one property of arithmetic, `nir.vec` and `nir.extract`; all those of another op.
    uint64_t immediate;
    mlir::OpaqueProperties properties = nullptr;
  };

  /// Starts the ops of a block, and gives what `leave` needs.
  uint32_t enter() {
    isOpen.push_back(true);
    return std::exchange(scope, isOpen.size() - 1);
  }
  void leave(uint32_t outer) { isOpen[std::exchange(scope, outer)] = false; }

  /// The same for either order of the first two operands.
  static uint32_t hash(const Key &key);
  mlir::Operation *find(const Key &key, uint32_t hash);
  /// Adds an op that `find` has missed.
  void insert(mlir::Operation *op, uint32_t hash);
  /// Gives an op equal to `op`, which is `op` itself if it is the first.
  mlir::Operation *findOrInsert(mlir::Operation *op);

private:
  struct Entry {
    mlir::Operation *op = nullptr;
    uint32_t hash = 0;
    uint32_t scope = 0;
  };

  mlir::Operation *find(const Key &key, uint32_t hash, unsigned numResults);
  Entry &at(size_t index) { return entries[index & (entries.size() - 1)]; }
  void grow();

  std::vector<Entry> entries = std::vector<Entry>(256);
  size_t used = 0;
  llvm::SmallVector<bool, 64> isOpen;
  uint32_t scope = 0;
};

} // namespace tepui::nir

#endif
