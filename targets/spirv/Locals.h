// Follows what scalar and vector variables hold while a block is read.

#ifndef TEPUI_TARGETS_SPIRV_LOCALS_H
#define TEPUI_TARGETS_SPIRV_LOCALS_H

#include "tepui/transforms/nir/Builder.h"

namespace tepui::spirv {

/// Unoptimised modules store every value and load it again at once. This makes a load only for what
/// is not known, and a store only for what a variable holds when something else could read it.
/// `nir-vars-to-ssa` does the rest.
class Locals {
public:
  /// A variable of at most `kMaxParts` components, or one of them.
  struct Place {
    mlir::Value variable;
    std::optional<unsigned> component;
  };
  static constexpr unsigned kMaxParts = 4;

  explicit Locals(nir::Builder &b) : b(b) {}

  mlir::Value load(Place place, mlir::Type type);
  void store(Place place, mlir::Value value);

  /// Makes the stores that wait, except to variables of the modes that end here.
  void flush(llvm::ArrayRef<nir::Mode> ending = {});
  /// These three come before an access that this class does not see.
  void release(mlir::Value variable);
  void releasePrivate();
  void releaseAll();

private:
  struct Contents {
    /// Where they were learnt. An access in another block starts afresh, so a construct that
    /// changes a variable also ends what was known before it.
    mlir::Block *block = nullptr;
    /// Null where unknown.
    nir::Component parts[kMaxParts];
    /// A bit for each part that is yet to be stored.
    uint8_t waiting = 0;
  };

  Contents &getContents(mlir::Value variable);
  bool isVisible(mlir::Block *block);
  mlir::Value getComponentPointer(mlir::Value variable, unsigned component);
  void writeBack(mlir::Value variable, Contents &contents);

  nir::Builder &b;
  llvm::SmallDenseMap<mlir::Value, Contents, 16> known;
  /// In the order of their first store, and with repeats.
  llvm::SmallVector<mlir::Value, 16> waiting, privates;
};

} // namespace tepui::spirv

#endif
