// Replaces inputs and outputs by private variables that are copied in and out.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {

/// If the copies at all returns together would be larger, the returns become one.
static constexpr uint64_t kMaxCopiedScalars = 4096;

/// Gives the uses and the initial value of `var` to a new private variable.
static VarOp replaceByTemporary(Builder &b, VarOp var, ArrayRef<DerefOp> derefs) {
  auto temporary = VarOp::create(b.rewriter, var.getLoc(), var.getPointee(), Mode::Private);
  temporary.setInitAttr(var.getInitAttr());
  temporary.setFlags(var.getFlags() & VarFlags::Zeroed);
  var.removeInitAttr();
  var.setFlags(bitEnumClear(var.getFlags(), VarFlags::Zeroed));
  var.replaceAllUsesWith(temporary.getResult());
  setMode(derefs, Mode::Private);
  return temporary;
}

/// Moves the inputs and outputs to where every return and every emit sees them.
static SmallVector<VarOp, 16> hoistVariables(ShaderOp shader) {
  SmallVector<VarOp, 16> vars;
  Operation *code = nullptr;
  for (Operation &op : llvm::make_early_inc_range(*shader.getBody())) {
    auto var = dyn_cast<VarOp>(op);
    if (var && (var.getMode() == Mode::Input || var.getMode() == Mode::Output)) {
      vars.push_back(var);
      if (code)
        var->moveBefore(code);
    } else if (!code && (op.getNumRegions() || isa<EmitVertexOp>(op))) {
      code = &op;
    }
  }
  return vars;
}

bool lowerIoToTemporaries(ShaderOp shader, bool allOutputs, Modes indirect) {
  IRRewriter rewriter(shader.getContext());
  Builder b(rewriter, shader.getLoc());
  SmallVector<std::pair<VarOp, VarOp>> outputs;
  bool changed = false;
  for (VarOp var : hoistVariables(shader)) {
    // Other invocations see the outputs of a control shader.
    bool isOutput = var.getMode() == Mode::Output && shader.getStage() != Stage::TessControl;
    bool isInput = var.getMode() == Mode::Input && indirect.contains(Mode::Input);
    if ((!isInput && !isOutput) || var.has(VarFlags::PerVertex) ||
        (var.use_empty() && !var.isInitialized()))
      continue;
    VariableUses uses(var);
    // An initial value is there for every vertex that a geometry shader emits.
    bool needsOne = (isOutput && (allOutputs || uses.isRead || var.isInitialized())) ||
                    (uses.isIndirect && indirect.contains(var.getMode()));
    if (!needsOne || uses.escapes || uses.isInterpolated)
      continue;

    changed = true;
    rewriter.setInsertionPointAfter(var);
    VarOp temporary = replaceByTemporary(b, var, uses.derefs);
    if (isInput)
      copyObject(b, temporary, var);
    else
      outputs.push_back({var, temporary});
  }
  if (outputs.empty())
    return changed;

  auto copyOutputs = [&](Operation *before, uint32_t stream) {
    rewriter.setInsertionPoint(before);
    for (auto [var, temporary] : outputs)
      if (var.getStream() == stream)
        copyObject(b, var, temporary);
  };
  if (shader.getStage() == Stage::Geometry) {
    shader.walk([&](EmitVertexOp emit) { copyOutputs(emit, emit.getStream()); });
    return true;
  }
  SmallVector<Operation *> returns;
  walkTerminators(shader.getBody(), [&](Operation *terminator, unsigned) {
    if (isa<ReturnOp>(terminator))
      returns.push_back(terminator);
  });
  uint64_t scalars = 0;
  for (VarOp var : llvm::make_first_range(outputs))
    scalars += countScalars(var.getPointee());
  if (returns.size() * scalars > kMaxCopiedScalars && gatherReturns(shader.getBody(), {}))
    returns = {&shader.getBody()->back()};
  for (Operation *exit : returns)
    copyOutputs(exit, 0);
  return true;
}

} // namespace tepui::nir
