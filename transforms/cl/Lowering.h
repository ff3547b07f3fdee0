// Turns a kernel into an ordinary compute shader, for any target.

#ifndef TEPUI_TRANSFORMS_CL_LOWERING_H
#define TEPUI_TRANSFORMS_CL_LOWERING_H

#include "tepui/dialects/nir/Ops.h"
#include "tepui/transforms/cl/Launch.h"
#include "tepui/transforms/cl/Metadata.h"
#include "tepui/transforms/nir/Driver.h"

namespace tepui::opencl {

/// The attribute, on a shader or a module around it, that holds a `Launch`.
inline constexpr llvm::StringLiteral kLaunchName = "cl.launch";

/// Leaves `op` as it is if all of `launch` is at its defaults.
void setLaunch(mlir::Operation *op, const Launch &launch);
mlir::FailureOr<Launch> getLaunch(mlir::Operation *op);

/// The attribute of a compute shader that was a kernel.
inline constexpr llvm::StringLiteral kLoweredName = "cl.lowered";
inline bool wasKernel(nir::ShaderOp shader) {
  return bool(shader->getDiscardableAttr(kLoweredName));
}

struct PatternTables {
  explicit PatternTables(bool lowersArithmetic = true);

  nir::LazyPatterns simplify, pointers;
};

/// Serves the kernels of one context. It builds its tables for the first, so shaders never pay.
class KernelLowering {
public:
  /// Leaves a compute shader, which both targets' pipelines take.
  mlir::FailureOr<Metadata> run(nir::ShaderOp kernel, MemoryModel memory);

private:
  PatternTables tables;
};

} // namespace tepui::opencl

#endif
