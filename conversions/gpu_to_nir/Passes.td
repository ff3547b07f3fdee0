// The conversion from upstream's gpu dialect to nir.

include "mlir/Pass/PassBase.td"

def ConvertGpuToNir : Pass<"convert-gpu-to-nir", "::mlir::ModuleOp"> {
  let summary = "Makes a compute `nir.shader` of each kernel of each `gpu.module`";
  let description = [{
    A `gpu.module` that no host code names is erased. [mlir.md](../mlir.md) lists the ops that a
    kernel may hold, and says how it gets its arguments.
  }];
}
