// The conversion from upstream's spirv dialect to nir.

include "mlir/Pass/PassBase.td"

def ConvertSpirvToNir : Pass<"convert-spirv-to-nir", "::mlir::ModuleOp"> {
  let summary = "Replaces each `spirv.module` by a `nir.shader` for each of its entry points";
  let description = [{
    It runs upstream's serializer and then Tepui's reader, so it accepts what both do. The shaders
    go to the end of the outermost module.
  }];
}
