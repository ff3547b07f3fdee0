// The conversion from nir to DXIL.

include "mlir/Pass/PassBase.td"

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
