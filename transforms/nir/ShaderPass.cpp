// Tells whether a shader is ready for a pass.

#include "tepui/transforms/nir/ShaderPass.h"

using namespace mlir;

namespace tepui::nir {

/// The pass that takes `op` away, if a shader of this form cannot hold it.
static StringRef findMissingPass(Operation &op, Form form) {
  if (isa<FuncOp>(op) && form >= Form::Structured && !op.getRegion(0).hasOneBlock())
    return "nir-structurize";
  if (isa<SpecLengthOp, SpecGroupSizeOp>(op) && form >= Form::Specialized)
    return "nir-specialize";
  return isa<FuncOp>(op) && form >= Form::Inlined ? "nir-inline" : "";
}

LogicalResult requireForm(Operation *root, Form form, StringRef pass) {
  for (Operation &op : root->getRegion(0).front()) {
    if (isa<ShaderOp>(op) && failed(requireForm(&op, form, pass)))
      return failure();
    if (StringRef missing = findMissingPass(op, form); !missing.empty())
      return emitError(op.getLoc()) << pass << " needs " << missing << " first";
  }
  return success();
}

} // namespace tepui::nir
