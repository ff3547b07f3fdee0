// Removes control flow that is not needed, and merges that choose between equal values.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Patterns.h"

using namespace mlir;

namespace tepui::nir {

/// The scalar operations that it pays to run on both sides to save a branch.
static constexpr unsigned kMaxSpeculated = 8;

// if true { a } else { b } -> a
static LogicalResult foldIf(IfOp op, PatternRewriter &rewriter) {
  std::optional<uint64_t> condition = getConstant(op.getCondition());
  if (!condition && !op.getCondition().getDefiningOp<UndefOp>())
    return failure();
  replaceWithBlock(rewriter, op, condition.value_or(0) ? op.getThen() : op.getElse());
  return success();
}

// if inot(c) { a } else { b } -> if c { b } else { a }
static LogicalResult invertIf(IfOp op, PatternRewriter &rewriter) {
  AluOp inverse = matchAlu(op.getCondition(), Alu::INot);
  if (!inverse)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getConditionMutable().set(inverse.getOperand(0));
    op.getThen()->moveBefore(op.getElse());
    op.getThenRegion().getBlocks().splice(op.getThenRegion().end(), op.getElseRegion().getBlocks(),
                                          op.getElseRegion().back().getIterator());
  });
  return success();
}

// if c { break } else { a }; b -> if c { break }; a; b
static LogicalResult flattenElse(IfOp op, PatternRewriter &rewriter) {
  bool thenYields = isa<YieldOp>(op.getThen()->back()),
       elseYields = isa<YieldOp>(op.getElse()->back());
  Block *rest = thenYields ? op.getThen() : op.getElse();
  Operation *yield = &rest->back();
  if (thenYields == elseYields || (&rest->front() == yield && op->use_empty()))
    return failure();
  for (Operation *last = op; &rest->front() != yield; last = last->getNextNode())
    rewriter.moveOpAfter(&rest->front(), last);
  rewriter.replaceAllUsesWith(op.getResults(), yield->getOperands());
  rewriter.modifyOpInPlace(yield, [&] { yield->setOperands({}); });
  if (op.getNumResults()) {
    withResults(rewriter, op, {});
    rewriter.eraseOp(op);
  }
  return success();
}

// if c { discard if true } -> discard if c
static LogicalResult hoistDiscard(IfOp op, PatternRewriter &rewriter) {
  bool inElse = isa<YieldOp>(op.getThen()->front());
  auto discard = dyn_cast<DiscardOp>(op->getRegion(inElse).front().front());
  if (!discard || op.getNumResults() || !isa<YieldOp>(op->getRegion(!inElse).front().front()))
    return failure();
  bool ends = discard.getKind() == Discard::Terminate && getConstant(discard.getCondition()) == 1u;
  if (!isa<YieldOp>(discard->getNextNode()) &&
      !(ends && isa<UnreachableOp>(discard->getNextNode())))
    return failure();
  Builder b(rewriter, discard);
  Value taken = inElse ? b.inot(op.getCondition()) : op.getCondition();
  b.make<DiscardOp>(discard.getKind(), b.iand(taken, discard.getCondition()));
  rewriter.eraseOp(op);
  return success();
}

/// Stops counting past the limit.
static unsigned getSpeculationCost(Block *block) {
  unsigned cost = 0;
  for (Operation &op : *block) {
    std::optional<Alu> opcode = getAlu(&op);
    bool divides = opcode >= Alu::IDiv && opcode <= Alu::UMod;
    if (opcode && !divides)
      cost += getNumComponents(op.getOperand(0).getType());
    else if (!isa<VecOp, ExtractOp, ConstOp, UndefOp, YieldOp>(op))
      return kMaxSpeculated + 1;
    if (cost > kMaxSpeculated)
      break;
  }
  return cost;
}

// if c { yield a } else { yield b } -> select(c, a, b)
static LogicalResult turnIntoSelects(IfOp op, PatternRewriter &rewriter) {
  if (getSpeculationCost(op.getThen()) + getSpeculationCost(op.getElse()) > kMaxSpeculated ||
      !llvm::all_of(op.getResultTypes(), isNumeric))
    return failure();
  Operation *first = &op.getThen()->back(), *second = &op.getElse()->back();
  for (Operation *yield : {first, second})
    while (&yield->getBlock()->front() != yield)
      rewriter.moveOpBefore(&yield->getBlock()->front(), op);
  Builder b(rewriter, op);
  SmallVector<Value> results;
  for (auto [x, y] : llvm::zip(first->getOperands(), second->getOperands()))
    results.push_back(b.select(op.getCondition(), x, y));
  rewriter.replaceOp(op, results);
  return success();
}

// select(c, a, undef) -> a
static Value selectDefined(Builder &, AluOp op) {
  for (unsigned side : {1, 2})
    if (op.getOperand(side).getDefiningOp<UndefOp>() &&
        op.getOperand(3 - side).getType() == op.getType())
      return op.getOperand(3 - side);
  return {};
}

/// Replaces each receiver to which every sender passes one value from outside `construct`.
/// Undefined values and the receiver itself agree with anything.
static bool forwardCommon(PatternRewriter &rewriter, Operation *construct, ValueRange receivers,
                          ArrayRef<Operation *> senders) {
  bool changed = false;
  for (auto [i, receiver] : llvm::enumerate(receivers)) {
    Value common;
    bool isCommon = !receiver.use_empty();
    for (size_t k = 0; k < senders.size() && isCommon; ++k) {
      Value value = senders[k]->getOperand(i);
      if (value == receiver || value.getDefiningOp<UndefOp>())
        continue;
      isCommon = !common || common == value;
      common = value;
    }
    if (isCommon && common && !construct->isAncestor(common.getParentBlock()->getParentOp())) {
      rewriter.replaceAllUsesWith(receiver, common);
      changed = true;
    }
  }
  return changed;
}

// r = if c { yield a } else { yield a } -> r = a
static LogicalResult forwardResults(Operation *op, PatternRewriter &rewriter) {
  return success(!op->use_empty() && forwardCommon(rewriter, op, op->getResults(), getExits(op)));
}

/// Takes a level away. Its only exit, if it has one, is the terminator of `block`.
static void unwrap(PatternRewriter &rewriter, Operation *op, Block *block) {
  if (Operation *last = &block->back(); isa<BreakOp>(last) && getLevels(last) == 1) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(last);
    rewriter.replaceOpWithNewOp<YieldOp>(last, last->getOperands());
  }
  shiftLevels(rewriter, block, -1, /*first=*/2);
  replaceWithBlock(rewriter, op, block);
}

// scope { a; yield } -> a
// scope { a; if c { b; break 1 }; d; yield } -> a; if c { b } else { d }
static LogicalResult removeScope(ScopeOp op, PatternRewriter &rewriter) {
  Block *body = op.getBody();
  SmallVector<Operation *> exits = getExits(op);
  if (exits.empty() || exits[0] == &body->back()) {
    unwrap(rewriter, op, body);
    return success();
  }
  auto branch = dyn_cast<IfOp>(exits[0]->getParentOp());
  if (exits.size() != 2 || !branch || branch->getBlock() != body || branch.getNumResults())
    return failure();
  Block *other = exits[0]->getBlock() == branch.getThen() ? branch.getElse() : branch.getThen();
  bool isGuard = exits[1] == &body->back() && isa<YieldOp>(other->front());
  // Moving the rest of the scope into the `if` keeps the depth of nesting, as the scope goes.
  if (!isGuard && exits[1] != &other->back())
    return failure();
  if (isGuard) {
    rewriter.eraseOp(&other->back());
    while (Operation *next = branch->getNextNode())
      rewriter.moveOpBefore(next, other, other->end());
  } else {
    eraseAfter(rewriter, branch);
  }
  for (Operation *exit : exits) {
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<YieldOp>(exit, exit->getOperands());
  }
  Operation *merged = withResults(rewriter, branch, op.getResultTypes());
  YieldOp::create(rewriter, op.getLoc(), merged->getResults());
  rewriter.eraseOp(branch);
  unwrap(rewriter, op, body);
  return success();
}

static void replaceWithScope(PatternRewriter &rewriter, Operation *op, Block *block,
                             ValueRange args) {
  auto scope = ScopeOp::create(rewriter, op->getLoc(), op->getResultTypes());
  rewriter.mergeBlocks(block, scope.getBody(), args);
  rewriter.replaceOp(op, scope);
}

// switch 2 case [2] { a } default { b } -> scope { a }
static LogicalResult foldSwitch(SwitchOp op, PatternRewriter &rewriter) {
  std::optional<uint64_t> selector = getConstant(op.getSelector());
  if (!selector && !op.getLabels().empty())
    return failure();
  size_t index = llvm::find(op.getLabels(), selector.value_or(0)) - op.getLabels().begin();
  Region &taken =
      index < op.getTargets().size() ? op.getCases()[op.getTargets()[index]] : op.getCases().back();
  replaceWithScope(rewriter, op, &taken.front(), {});
  return success();
}

// loop { a; break 1 } -> scope { a; break 1 }
// loop (x = a) { ... } continue { yield x } -> x is a
static LogicalResult simplifyLoop(LoopOp op, PatternRewriter &rewriter) {
  SmallVector<Operation *> continues = getContinues(op);
  if (continues.empty()) {
    replaceWithScope(rewriter, op, op.getBody(), op.getInits());
    return success();
  }
  Block *latch = op.getContinue();
  if (continues.size() == 1 && continues[0] == &op.getBody()->back() &&
      isa<BreakOp>(latch->back())) {
    rewriter.mergeBlocks(latch, op.getBody(), continues[0]->getOperands());
    rewriter.eraseOp(continues[0]);
    replaceWithScope(rewriter, op, op.getBody(), op.getInits());
    return success();
  }
  bool changed = forwardCommon(rewriter, op, latch->getArguments(), continues);
  for (auto [arg, init] : llvm::zip(op.getBody()->getArguments(), op.getInits())) {
    if (arg.use_empty() || !isa<YieldOp>(latch->back()))
      continue;
    Value next = latch->back().getOperand(arg.getArgNumber());
    auto passed = dyn_cast<BlockArgument>(next);
    auto passesArg = [&, arg = arg](Operation *sender) {
      return sender->getOperand(passed.getArgNumber()) == arg;
    };
    if (next == init ||
        (passed && passed.getOwner() == latch && llvm::all_of(continues, passesArg))) {
      rewriter.replaceAllUsesWith(arg, init);
      changed = true;
    }
  }
  return success(changed);
}

// loop { ...; continue 1 } -> loop { ...; yield }
// switch ... { ...; break 1 } -> switch ... { ...; yield }
template <typename Jump>
static LogicalResult turnIntoYield(Jump op, PatternRewriter &rewriter) {
  Operation *parent = op->getParentOp();
  if (op.getLevels() != 1 || !isLevel(parent) ||
      isa<LoopOp>(parent) != std::is_same_v<Jump, ContinueOp>)
    return failure();
  rewriter.replaceOpWithNewOp<YieldOp>(op, op.getValues());
  return success();
}

template <typename Op>
static LogicalResult forwardResultsOf(Op op, PatternRewriter &rewriter) {
  return forwardResults(op, rewriter);
}

void populateControlFlowPatterns(RewritePatternSet &patterns) {
  for (auto *pattern :
       {foldIf, invertIf, flattenElse, hoistDiscard, turnIntoSelects, forwardResultsOf<IfOp>})
    patterns.add(pattern, kSimplifyBenefit);
  patterns.add(removeScope, kSimplifyBenefit).add(forwardResultsOf<ScopeOp>, kSimplifyBenefit);
  patterns.add(foldSwitch, kSimplifyBenefit).add(forwardResultsOf<SwitchOp>, kSimplifyBenefit);
  patterns.add(simplifyLoop, kSimplifyBenefit).add(forwardResultsOf<LoopOp>, kSimplifyBenefit);
  patterns.add(turnIntoYield<BreakOp>).add(turnIntoYield<ContinueOp>);
  addLowering(patterns, Alu::Select, selectDefined, kSimplifyBenefit);
}

} // namespace tepui::nir
