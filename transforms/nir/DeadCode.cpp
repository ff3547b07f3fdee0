// Erases dead code in one backward sweep.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Driver.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// Finds the values in a nest of loops that something needs. A sweep alone cannot tell, since a
/// value that a loop carries may have no other use than to compute itself.
class LoopLiveness {
public:
  explicit LoopLiveness(LoopOp loop) : outermost(loop) {
    for (Value result : loop.getResults())
      if (!result.use_empty())
        mark(result);
    scan(loop);
    while (!pending.empty())
      propagate(pending.pop_back_val());
  }

  bool isLive(Value value) const { return live.contains(value); }

private:
  /// The construct or block that a merged value belongs to.
  static void *getOwner(Value value) {
    Operation *op = value.getDefiningOp();
    return op ? static_cast<void *>(op) : value.getParentBlock();
  }

  void mark(Value value) {
    if (live.insert(value).second)
      pending.push_back(value);
  }

  void markOperands(Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      mark(operand.get());
  }

  void scan(Operation *construct) {
    if (auto loop = dyn_cast<LoopOp>(construct))
      senders[loop.getBody()].push_back(loop);
    else
      markOperands(construct);
    depth += isLevel(construct);
    for (Region &region : construct->getRegions()) {
      blocks.insert(&region.front());
      for (Operation &op : region.front()) {
        if (isConstruct(&op))
          scan(&op);
        else if (!isa<YieldOp, BreakOp, ContinueOp>(op) ? getEffect(&op) == Effect::Write
                                                        : getLevels(&op) > depth)
          markOperands(&op);
        else if (op.getNumOperands() && !op.getNextNode())
          senders[getOwner(getReceivers(&op)[0])].push_back(&op);
      }
    }
    depth -= isLevel(construct);
  }

  void propagate(Value value) {
    Operation *op = value.getDefiningOp();
    if (op != outermost && !blocks.contains(value.getParentBlock()))
      return;
    if (op && !op->getNumRegions())
      return markOperands(op);
    unsigned index =
        op ? cast<OpResult>(value).getResultNumber() : cast<BlockArgument>(value).getArgNumber();
    for (Operation *sender : senders[getOwner(value)])
      mark(sender->getOperand(index));
  }

  Operation *outermost;
  unsigned depth = 0;
  llvm::SmallPtrSet<Block *, 16> blocks;
  DenseMap<void *, SmallVector<Operation *, 2>> senders;
  DenseSet<Value> live;
  SmallVector<Value> pending;
};

class Sweeper {
public:
  explicit Sweeper(MLIRContext *context) : rewriter(context) {}

  void sweepRegions(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : llvm::reverse(region))
        sweep(block, BitVector());
  }

private:
  /// The operands to drop from the jumps to an enclosing construct.
  struct Level {
    BitVector deadResults, deadContinues;
  };
  /// The reach of code that has an effect.
  static constexpr unsigned kEffect = ~0u >> 1;

  static BitVector findUnused(ValueRange values) {
    BitVector unused(values.size());
    for (auto [index, value] : llvm::enumerate(values))
      unused[index] = value.use_empty();
    return unused;
  }

  static void dropOperands(Operation *op, const BitVector &dead) {
    if (dead.any())
      op->eraseOperands(dead);
  }

  /// Gives how many levels out the block's jumps reach, or kEffect.
  unsigned sweep(Block &block, const BitVector &deadYields) {
    Operation *op = &block.back();
    unsigned reach = getLevels(op);
    if (isa<YieldOp>(op))
      dropOperands(op, deadYields);
    else if (!reach)
      reach = kEffect;
    else if (Level &level = levels[levels.size() - reach]; op->getNumOperands())
      dropOperands(op, isa<BreakOp>(op) ? level.deadResults : level.deadContinues);

    for (Operation *next = op->getPrevNode(); (op = next);) {
      next = op->getPrevNode();
      if (op->getNumRegions()) {
        reach = std::max(reach, sweepConstruct(op));
      } else if (op->getNumResults() == 1 ? !op->getResult(0).use_empty() : !op->use_empty()) {
        if (reach < kEffect && getEffect(op) == Effect::Write)
          reach = kEffect;
      } else if (getEffect(op) == Effect::Write) {
        reach = kEffect;
      } else {
        op->erase();
      }
    }
    return reach;
  }

  unsigned sweepLoop(LoopOp loop) {
    bool isOutermost = !liveness && loop.getNumOperands();
    if (isOutermost)
      liveness.emplace(loop);
    BitVector dead(loop.getNumOperands());
    for (unsigned i = 0; i < dead.size(); ++i)
      dead[i] = !liveness->isLive(loop.getBody()->getArgument(i));

    unsigned reach = sweep(*loop.getContinue(), dead);
    BitVector deadContinues = findUnused(loop.getContinue()->getArguments());
    levels.back().deadContinues = deadContinues;
    reach = std::max(reach, sweep(*loop.getBody(), deadContinues));
    loop.getContinue()->eraseArguments(deadContinues);
    loop.getBody()->eraseArguments(dead);
    dropOperands(loop, dead);
    if (isOutermost)
      liveness.reset();
    return reach;
  }

  unsigned sweepConstruct(Operation *op) {
    if (!isConstruct(op)) {
      sweepRegions(op);
      return kEffect;
    }
    BitVector dead = findUnused(op->getResults());
    if (isLevel(op))
      levels.push_back({dead, {}});
    unsigned reach = 0;
    if (auto loop = dyn_cast<LoopOp>(op))
      reach = sweepLoop(loop);
    else
      for (Region &region : op->getRegions())
        reach = std::max(reach, sweep(region.front(), dead));
    if (isLevel(op)) {
      levels.pop_back();
      reach -= reach && reach != kEffect;
    }

    if (!reach && dead.all())
      op->erase();
    else if (dead.any())
      dropResults(op, dead);
    return reach;
  }

  void dropResults(Operation *op, const BitVector &dead) {
    SmallVector<Value> kept;
    for (OpResult result : op->getResults())
      if (!dead[result.getResultNumber()])
        kept.push_back(result);
    Operation *replacement = withResults(rewriter, op, ValueRange(kept).getTypes());
    for (auto [from, to] : llvm::zip(kept, replacement->getResults()))
      from.replaceAllUsesWith(to);
    op->erase();
  }

  IRRewriter rewriter;
  SmallVector<Level, 4> levels;
  std::optional<LoopLiveness> liveness;
};

} // namespace

void eraseDeadCode(Operation *root) { Sweeper(root->getContext()).sweepRegions(root); }

} // namespace tepui::nir
