// The steps between inlining and lowering, which every target takes.

#include "tepui/transforms/nir/Settle.h"
#include "tepui/transforms/nir/Walk.h"

using namespace mlir;

namespace tepui::nir {

FailureOr<bool> settleLocals(ShaderOp shader, LazyPatterns &simplify, const Unrolling &unrolling) {
  constexpr unsigned kMaxRounds = 3;
  varsToSsa(shader);
  reassociateMatrices(shader);
  for (unsigned round = 0;; ++round) {
    bool hasLocals = false, hasLoops = false;
    findOp(*shader.getBody(), [&](Operation *op) {
      if (auto var = dyn_cast<VarOp>(op))
        hasLocals |= var.getMode() == Mode::Function || var.getMode() == Mode::Private;
      hasLoops |= isa<LoopOp>(op);
      return hasLocals && hasLoops;
    });
    if (round == kMaxRounds || !(hasLocals || (hasLoops && unrolling.budget)))
      return hasLocals;
    if (failed(rewrite(shader, simplify)))
      return failure();
    bool hasUnrolled = hasLoops && unrollLoops(shader, unrolling);
    if (!hasLocals)
      return false;
    if (hasUnrolled && failed(rewrite(shader, simplify)))
      return failure();
    // Without a change, only count again: simplifying may have removed variables.
    if (!varsToSsa(shader) && !hasUnrolled)
      round = kMaxRounds - 1;
  }
}

} // namespace tepui::nir
