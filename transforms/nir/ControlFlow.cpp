// Edits of structured control flow that several passes need.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Size.h"

using namespace mlir;

namespace tepui::nir {

unsigned getLevels(Operation *op) {
  if (auto exit = dyn_cast<BreakOp>(op))
    return exit.getLevels();
  auto next = dyn_cast<ContinueOp>(op);
  return next ? next.getLevels() : 0;
}

void setLevels(Operation *jump, unsigned levels) {
  if (auto exit = dyn_cast<BreakOp>(jump))
    exit.setLevels(levels);
  else
    cast<ContinueOp>(jump).setLevels(levels);
}

static void walkTerminators(Block *block, unsigned depth,
                            function_ref<void(Operation *, unsigned)> visit) {
  for (Operation &op : *block)
    if (op.getNumRegions() && isConstruct(&op))
      for (Region &region : op.getRegions())
        walkTerminators(&region.front(), depth + isLevel(&op), visit);
  visit(&block->back(), depth);
}

void walkTerminators(Block *block, function_ref<void(Operation *, unsigned)> visit) {
  walkTerminators(block, 0, visit);
}

void shiftLevels(RewriterBase &rewriter, Block *block, int change, unsigned first) {
  walkTerminators(block, [&](Operation *jump, unsigned depth) {
    if (getLevels(jump) >= depth + first)
      rewriter.modifyOpInPlace(jump, [&] { setLevels(jump, getLevels(jump) + change); });
  });
}

template <typename Jump>
static void findSenders(Block *block, bool jumps, bool yields,
                        SmallVectorImpl<Operation *> &found) {
  if (jumps)
    walkTerminators(block, [&](Operation *jump, unsigned depth) {
      if (isa<Jump>(jump) && getLevels(jump) == depth + 1)
        found.push_back(jump);
    });
  if (yields && isa<YieldOp>(block->back()))
    found.push_back(&block->back());
}

SmallVector<Operation *> getExits(Operation *construct) {
  SmallVector<Operation *> exits;
  for (Region &region : construct->getRegions())
    findSenders<BreakOp>(&region.front(), isLevel(construct), !isa<LoopOp>(construct), exits);
  return exits;
}

SmallVector<Operation *> getContinues(LoopOp loop) {
  SmallVector<Operation *> continues;
  findSenders<ContinueOp>(loop.getBody(), true, true, continues);
  return continues;
}

Operation *withResults(RewriterBase &rewriter, Operation *op, TypeRange types) {
  Operation *result = Operation::create(op->getLoc(), op->getName(), types, op->getOperands(),
                                        op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                                        BlockRange(), op->getNumRegions());
  rewriter.setInsertionPoint(op);
  rewriter.insert(result);
  for (auto [from, to] : llvm::zip(op->getRegions(), result->getRegions()))
    rewriter.inlineRegionBefore(from, to, to.end());
  return result;
}

void eraseAfter(RewriterBase &rewriter, Operation *op) {
  while (&op->getBlock()->back() != op)
    rewriter.eraseOp(&op->getBlock()->back());
}

void replaceWithBlock(RewriterBase &rewriter, Operation *construct, Block *block) {
  Operation *terminator = &block->back();
  rewriter.inlineBlockBefore(block, construct);
  if (!isa<YieldOp>(terminator))
    return eraseAfter(rewriter, terminator);
  rewriter.replaceOp(construct, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

namespace {
struct LowerMerges : RewritePattern {
  LowerMerges(MLIRContext *context, StringRef name, const MergeLowering &lowering)
      : RewritePattern(name, /*benefit=*/1, context), lowering(lowering) {}

  bool changes(TypeRange types) const {
    return llvm::any_of(types, [&](Type type) { return !lowering.getTypes(type).empty(); });
  }

  SmallVector<Type> lowerTypes(TypeRange types) const {
    SmallVector<Type> lowered;
    for (Type type : types) {
      SmallVector<Type> pieces = lowering.getTypes(type);
      llvm::append_range(lowered, pieces.empty() ? ArrayRef(type) : pieces);
    }
    return lowered;
  }

  void splitOperands(Builder &b, Operation *sender) const {
    b.rewriter.setInsertionPoint(sender);
    SmallVector<Value> pieces;
    for (Value value : sender->getOperands())
      llvm::append_range(pieces, changes(value.getType()) ? lowering.split(b, value)
                                                          : SmallVector<Value>{value});
    b.rewriter.modifyOpInPlace(sender, [&] { sender->setOperands(pieces); });
  }

  void joinInto(Builder &b, ValueRange wholes, ValueRange pieces) const {
    for (Value whole : wholes) {
      size_t count = lowering.getTypes(whole.getType()).size();
      b.rewriter.replaceAllUsesWith(
          whole, count ? lowering.join(b, whole.getType(), pieces.take_front(count)) : pieces[0]);
      pieces = pieces.drop_front(std::max<size_t>(count, 1));
    }
  }

  void lowerArguments(Builder &b, Block *block, ArrayRef<Operation *> senders) const {
    for (Operation *sender : senders)
      splitOperands(b, sender);
    unsigned count = block->getNumArguments();
    for (Type type : lowerTypes(block->getArgumentTypes()))
      block->addArgument(type, b.loc);
    b.rewriter.setInsertionPointToStart(block);
    joinInto(b, block->getArguments().take_front(count), block->getArguments().drop_front(count));
    block->eraseArguments(0, count);
  }

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    Builder b(rewriter, op);
    auto loop = dyn_cast<LoopOp>(op);
    auto isAffordable = [&](ArrayRef<Operation *> senders, TypeRange types) {
      return spend(rewriter, kStepsPerOp * senders.size() * lowerTypes(types).size());
    };
    if (loop && changes(loop.getContinue()->getArgumentTypes())) {
      SmallVector<Operation *> continues = getContinues(loop);
      if (!isAffordable(continues, loop.getContinue()->getArgumentTypes()))
        return failure();
      lowerArguments(b, loop.getContinue(), continues);
      return success();
    }
    if (loop && changes(loop.getOperandTypes())) {
      Operation *back = &loop.getContinue()->back();
      lowerArguments(b, loop.getBody(), ArrayRef({op, back}).take_front(1 + isa<YieldOp>(back)));
      return success();
    }
    if (!changes(op->getResultTypes()))
      return failure();
    SmallVector<Operation *> exits = getExits(op);
    if (!isAffordable(exits, op->getResultTypes()))
      return failure();
    for (Operation *exit : exits)
      splitOperands(b, exit);
    joinInto(b, op->getResults(),
             withResults(rewriter, op, lowerTypes(op->getResultTypes()))->getResults());
    rewriter.eraseOp(op);
    return success();
  }

  MergeLowering lowering;
};
} // namespace

void populateMergePatterns(RewritePatternSet &patterns, const MergeLowering &lowering) {
  for (StringRef name : {IfOp::getOperationName(), SwitchOp::getOperationName(),
                         LoopOp::getOperationName(), ScopeOp::getOperationName()})
    patterns.add<LowerMerges>(patterns.getContext(), name, lowering);
}

} // namespace tepui::nir
