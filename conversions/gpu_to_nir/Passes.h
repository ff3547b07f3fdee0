// The conversion from upstream's gpu dialect to nir.

#ifndef TEPUI_CONVERSIONS_GPU_TO_NIR_PASSES_H
#define TEPUI_CONVERSIONS_GPU_TO_NIR_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tepui::gpu_to_nir {

struct Kernel {
  /// A `gpu.func`.
  mlir::Operation *function;
  /// Its name, or `MODULE.NAME` where several kernels have that name.
  std::string entry;
};

/// The kernels of `root`, or of the `gpu.module`s in it.
llvm::SmallVector<Kernel> findKernels(mlir::Operation *root);

/// Appends a `nir.shader`, or reports an error and appends nothing.
mlir::LogicalResult importKernel(const Kernel &kernel, mlir::ModuleOp module);

/// The dialects whose ops `importKernel` creates. They must have been loaded.
void insertCreatedDialects(mlir::DialectRegistry &registry);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/conversions/gpu_to_nir/Passes.h.inc"

} // namespace tepui::gpu_to_nir

#endif
