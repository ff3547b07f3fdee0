// SSA construction on structured control flow.

#ifndef TEPUI_TRANSFORMS_NIR_PROMOTER_H
#define TEPUI_TRANSFORMS_NIR_PROMOTER_H

#include "tepui/transforms/nir/Builder.h"

namespace tepui::nir {

/// A load or store of a variable, or the variable itself, by the scalars that it covers.
struct ScalarAccess {
  mlir::Operation *op;
  /// Among the scalars of all the variables that are promoted together.
  uint32_t first, count;
  uint32_t variable;
};

/// Replaces the loads by values, adding merges of scalars where they are needed, and erases the
/// loads and stores. All are in `body`. A variable comes before its other accesses.
/// False, and nothing changes, if the merges would be too many.
bool promote(Builder &b, mlir::Block *body, llvm::ArrayRef<ScalarAccess> accesses);

} // namespace tepui::nir

#endif
