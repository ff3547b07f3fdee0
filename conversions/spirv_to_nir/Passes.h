// The conversion from upstream's spirv dialect to nir.

#ifndef TEPUI_CONVERSIONS_SPIRV_TO_NIR_PASSES_H
#define TEPUI_CONVERSIONS_SPIRV_TO_NIR_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tepui::spirv_to_nir {

/// The `spirv.module`s in `root`, at any depth.
llvm::SmallVector<mlir::Operation *> findModules(mlir::Operation *root);

/// A module with a shader for each entry point of a `spirv.module`, or null after an error.
mlir::OwningOpRef<mlir::ModuleOp> importModule(mlir::Operation *module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/conversions/spirv_to_nir/Passes.h.inc"

} // namespace tepui::spirv_to_nir

#endif
