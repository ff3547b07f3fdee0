// The conversion from nir to R600 code.

include "mlir/Pass/PassBase.td"

def LowerForR600 : Pass<"r600-lower", "::tepui::nir::ShaderOp"> {
  let summary = "The first step of `nir-to-r600-pipeline`: every lowering, and the optimiser";
  let description = [{
    It specializes and inlines, leaves one return, promotes variables and unrolls. Then one walk
    runs the optimiser, the generic lowerings and those of this target together.
  }];
  let dependentDialects = ["::tepui::r600::R600Dialect"];
}

def ConvertNirToR600 : Pass<"convert-nir-to-r600", "::mlir::ModuleOp"> {
  let summary = "Replaces each `nir.shader` by a `r600.shader`";
  let description = [{
    The shader must be as `r600-lower` leaves it. Constants, uniforms, swizzles and signs become
    sources, comparisons fold into what they decide, inputs and outputs that share a slot are merged,
    and descriptors get slots. The attribute `r600.chip` of the shader or the module names the chip.
  }];
  let dependentDialects = ["::tepui::r600::R600Dialect"];
}
