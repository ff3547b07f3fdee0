// Runs all the ways through a short construct, and selects among their results. A branch costs a
// group and several clauses, and keeps the work on its two sides from sharing groups.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

/// The most slots of all the ways together. Where invocations may differ, a wavefront often runs
/// every way in any case.
constexpr int kUniformSlots = 64, kDivergentSlots = 100;
/// What each further branch in the construct adds to that.
constexpr int kBranchSlots = 12;

bool isCachedUniform(Operation *op) {
  auto load = dyn_cast<nir::LoadMemOp>(op);
  return load && (load.getMode() == nir::Mode::Ubo || load.getMode() == nir::Mode::PushConstant) &&
         nir::getConstant(load.getOffset());
}

/// Its cost shows only when the walk has lowered it, and comes back to the construct.
bool expands(nir::AluOp op) {
  using nir::Alu;
  constexpr std::pair<Alu, Alu> kRanges[] = {{Alu::FSin, Alu::FrexpExp},
                                             {Alu::FDiv, Alu::FRem},
                                             {Alu::FPow, Alu::Ldexp},
                                             {Alu::IDiv, Alu::UMod},
                                             {Alu::PackHalf2x16, Alu::UnpackSnorm4x8}};
  Alu opcode = op.getOpcode();
  return llvm::any_of(
             kRanges,
             [&](auto range) { return range.first <= opcode && opcode <= range.second; }) ||
         nir::getWidth(op.getType()) == 64 || nir::getWidth(op.getOperand(0).getType()) == 64;
}

/// Whether all invocations have the same value, as far as a short look shows.
bool isUniform(Value value, unsigned depth = 4) {
  Operation *op = value.getDefiningOp();
  if (isa_and_nonnull<nir::AluOp, nir::ExtractOp, nir::VecOp>(op))
    return depth &&
           llvm::all_of(op->getOperands(), [&](Value one) { return isUniform(one, depth - 1); });
  return op && (isa<nir::ConstOp>(op) || isCachedUniform(op));
}

/// Takes the slots of a block from `budget`. Fails if there are too few, or if something may not
/// run where the source would not run it.
bool spend(Block &block, bool mayBreak, int &budget) {
  for (Operation &op : block) {
    if (auto branch = dyn_cast<nir::IfOp>(op)) {
      budget += kBranchSlots;
      if (!mayBreak || op.getNumResults() || !spend(*branch.getThen(), mayBreak, budget) ||
          !spend(*branch.getElse(), mayBreak, budget))
        return false;
    } else if (isa<nir::BreakOp>(op)) {
      budget -= op.getNumOperands();
      if (!mayBreak || nir::getLevels(&op) != 1)
        return false;
    } else if (isa<nir::UnreachableOp>(op)) {
      // It follows a branch whose two sides have left.
      Operation *last = op.getPrevNode();
      return mayBreak && isa_and_nonnull<nir::IfOp>(last) &&
             llvm::none_of(last->getRegions(),
                           [](Region &side) { return isa<nir::YieldOp>(side.front().back()); });
    } else if (auto input = dyn_cast<nir::LoadIoOp>(op)) {
      if (input.getAt() == nir::IoAt::AtOffset || input.getAt() == nir::IoAt::AtSample ||
          nir::getEffect(&op) != nir::Effect::None)
        return false;
    } else if (auto alu = dyn_cast<nir::AluOp>(op)) {
      if (op.use_empty())
        continue;
      budget -= nir::getNumComponents(op.getOperand(0).getType());
      if (expands(alu))
        return false;
    } else if (isa<AluOp>(op) && nir::getEffect(&op) == nir::Effect::None) {
      --budget;
    } else if (!isa<nir::VecOp, nir::ExtractOp, nir::ConstOp, nir::UndefOp, nir::YieldOp,
                    nir::DerefOp, nir::DescriptorOp, nir::SystemValueOp>(op) &&
               !isCachedUniform(&op)) {
      return false;
    }
    if (budget < 0)
      return false;
  }
  return true;
}

class Flattener {
public:
  Flattener(PatternRewriter &rewriter, Operation *construct)
      : rewriter(rewriter), construct(construct), b(rewriter, construct) {}

  /// Moves the ops of a block, which runs where `path` holds, before the construct.
  void addBlock(Block &block, Value path) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (auto branch = dyn_cast<nir::IfOp>(op)) {
        addBlock(*branch.getThen(), b.iand(path, branch.getCondition()));
        if (!isa<nir::YieldOp>(branch.getElse()->front()))
          addBlock(*branch.getElse(), !isa<nir::YieldOp>(branch.getThen()->back())
                                          ? path
                                          : b.iand(path, b.inot(branch.getCondition())));
      } else if (!op.hasTrait<OpTrait::IsTerminator>()) {
        rewriter.moveOpBefore(&op, construct);
      } else if (isa<nir::BreakOp>(op) ||
                 (isa<nir::YieldOp>(op) && op.getParentOp() == construct)) {
        exits.emplace_back(path, &op);
      }
    }
  }

  /// The first exit whose path holds is the one taken.
  void finish() {
    SmallVector<Value> results = exits.back().second->getOperands();
    for (auto [path, exit] : llvm::drop_begin(llvm::reverse(exits)))
      for (auto [result, value] : llvm::zip(results, exit->getOperands()))
        result = b.select(path, value, result);
    rewriter.replaceOp(construct, results);
  }

  PatternRewriter &rewriter;
  Operation *construct;
  nir::Builder b;

private:
  SmallVector<std::pair<Value, Operation *>> exits;
};

// if c { a; yield x } else { b; yield y } -> a; b; select(c, x, y)
// scope { a; if c { break x }; b; yield y } -> a; b; select(c, x, y), and the same for a switch
template <typename Op>
LogicalResult flatten(Op op, PatternRewriter &rewriter) {
  if (!op->getNumResults() || !llvm::all_of(op->getResultTypes(), nir::isNumeric))
    return failure();
  bool skips = op->getNumOperands() && isUniform(op->getOperand(0));
  int budget = skips ? kUniformSlots : kDivergentSlots;
  if constexpr (std::is_same_v<Op, nir::SwitchOp>)
    budget -= op.getLabels().size() + op->getNumRegions() * op->getNumResults();
  for (Region &region : op->getRegions())
    if (!spend(region.front(), /*mayBreak=*/!isa<nir::IfOp>(op), budget))
      return failure();
  Flattener flattener(rewriter, op);
  nir::Builder &b = flattener.b;
  for (Region &region : op->getRegions()) {
    bool isLast = &region == &op->getRegions().back();
    Value path = b.boolean(isLast);
    if constexpr (std::is_same_v<Op, nir::SwitchOp>) {
      for (auto [label, target] : llvm::zip(op.getLabels(), op.getTargets()))
        if (size_t(target) == region.getRegionNumber() && !isLast)
          path = b.ior(path, b.ieq(op.getSelector(), label));
    } else if (!isLast) {
      path = op->getOperand(0);
    }
    flattener.addBlock(region.front(), path);
  }
  flattener.finish();
  return success();
}

// loop { a; if c { b; continue x }; d; yield y } -> loop { a; yield if c { b; x } else { d; y } }
// The hardware would need a second loop for the `continue`.
LogicalResult nestContinues(nir::LoopOp loop, PatternRewriter &rewriter) {
  constexpr size_t kMaxNested = 4;
  Block *body = loop.getBody();
  SmallVector<Operation *> jumps = nir::getContinues(loop);
  llvm::erase(jumps, &body->back());
  auto isGuard = [&](Operation *jump) {
    auto branch = dyn_cast<nir::IfOp>(jump->getParentOp());
    return branch && branch->getBlock() == body && !branch.getNumResults() &&
           isa<nir::YieldOp>(
               branch->getRegion(jump->getBlock() == branch.getThen()).front().front());
  };
  if (jumps.empty() || jumps.size() > kMaxNested || !isa<nir::YieldOp>(body->back()) ||
      !llvm::all_of(jumps, isGuard))
    return failure();
  for (Operation *jump : llvm::reverse(jumps)) {
    auto branch = cast<nir::IfOp>(jump->getParentOp());
    Block *rest = jump->getBlock() == branch.getThen() ? branch.getElse() : branch.getThen();
    rewriter.eraseOp(&rest->back());
    while (Operation *next = branch->getNextNode())
      rewriter.moveOpBefore(next, rest, rest->end());
    rewriter.setInsertionPoint(jump);
    rewriter.replaceOpWithNewOp<nir::YieldOp>(jump, jump->getOperands());
    Operation *merged = nir::withResults(rewriter, branch, rest->back().getOperandTypes());
    nir::YieldOp::create(rewriter, loop.getLoc(), merged->getResults());
    rewriter.eraseOp(branch);
  }
  return success();
}

} // namespace

void populateFlattenPatterns(RewritePatternSet &patterns) {
  patterns.add(flatten<nir::IfOp>).add(flatten<nir::ScopeOp>).add(flatten<nir::SwitchOp>);
  patterns.add(nestContinues);
}

} // namespace tepui::r600
