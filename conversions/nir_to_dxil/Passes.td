// The conversion from nir to DXIL.

include "mlir/Pass/PassBase.td"

def SimplifyForDxil : Pass<"dxil-simplify", "::tepui::nir::ShaderOp"> {
  let summary = "The first step of `nir-to-dxil-pipeline`: leaves one function in SSA form";
  let description = [{
    It runs `nir-specialize`, `nir-inline`, `dxil-adjust-position`, `nir-lower-io-to-temporaries` and
    `nir-vars-to-ssa`. Only if local variables remain does it optimise and unroll, to promote those too.
  }];
  let options = [Option<"link", "link", "bool", "false",
                        "The module is a pipeline; only its last vertex stage adjusts the position">];
}

def LinkForDxil : Pass<"dxil-link", "::mlir::ModuleOp"> {
  let summary = "With `link`, comes next: `nir-link-varyings`, keeping the source's locations";
}

def LowerForDxil : Pass<"dxil-lower", "::tepui::nir::ShaderOp"> {
  let summary = "The second step of `nir-to-dxil-pipeline`: every lowering and the optimiser in one walk";
}

def ConvertNirToDxil : Pass<"convert-nir-to-dxil", "::mlir::ModuleOp"> {
  let summary = "Replaces each `nir.shader` by a `dxil.shader`";
  let description = [{
    The shader must be inlined, scalar and lowered, as `nir-to-dxil-pipeline` leaves it. Its
    interface comes first: signatures, resources, arrays and system values. Patterns then convert
    the other ops in one sweep from the end, which fuses multiply-adds and drops dead code on its
    way. Last, constructs become branches. The attribute `dxil.options` of the shader or the module
    steers it.
  }];
  let dependentDialects = ["::tepui::dxil::DXILDialect"];
}
