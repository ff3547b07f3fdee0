// DXIL's discard only demotes, so an invocation that is to end must also return.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Terminate.h"

using namespace mlir;

namespace tepui::dxil {

/// Whether a helper that goes on from `op` could hang in a loop, which a float atomic is too, pick
/// a descriptor or be seen by other lanes. It can do nothing else: its writes are dropped. Far from
/// the end, the return saves work too.
static bool needsReturn(Operation *op) {
  unsigned budget = 1024;
  auto check = [&](Operation *later) {
    bool spins = isa<nir::AtomicOp, nir::ImageAtomicOp>(later) &&
                 nir::isFloat(later->getResult(0).getType());
    return !--budget || spins || nir::picksDescriptor(later) ||
                   isa<nir::LoopOp, nir::SubgroupOp, nir::ScanOp, nir::CallOp>(later)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  for (; !isa<nir::ShaderOp>(op); op = op->getParentOp()) {
    if (isa<nir::LoopOp, nir::FuncOp>(op))
      return true;
    for (Operation *later = op->getNextNode(); later; later = later->getNextNode())
      if (later->walk<WalkOrder::PreOrder>(check).wasInterrupted())
        return true;
  }
  return false;
}

/// terminate if c -> demote if c; if (c) return
static LogicalResult lowerTerminate(nir::DiscardOp op, PatternRewriter &rewriter) {
  if (op.getKind() != nir::Discard::Terminate || op->getParentOfType<nir::FuncOp>())
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.setKind(nir::Discard::Demote); });
  if (isa<nir::ReturnOp, nir::UnreachableOp>(op->getNextNode()) || !needsReturn(op))
    return success();
  rewriter.setInsertionPointAfter(op);
  auto exit = nir::IfOp::create(rewriter, op.getLoc(), TypeRange(), op.getCondition());
  rewriter.setInsertionPointToEnd(exit.getThen());
  nir::ReturnOp::create(rewriter, op.getLoc(), ValueRange());
  rewriter.setInsertionPointToEnd(exit.getElse());
  nir::YieldOp::create(rewriter, op.getLoc(), ValueRange());
  return success();
}

void populateLowerDiscardPatterns(RewritePatternSet &patterns) { patterns.add(lowerTerminate); }

} // namespace tepui::dxil
