// Unrolls loops whose trip count is known.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Size.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// Runs a loop on its constants: the scalars that it carries, and what is computed from them.
class Induction {
public:
  explicit Induction(LoopOp loop) : loop(loop), continues(getContinues(loop)) {
    for (Value init : loop.getInits())
      carried.push_back(getConstant(init));
  }

  /// How many times the body is entered at most, or 0 if that is not known to be within `limit`.
  unsigned countTrips(unsigned limit) {
    SmallVector<Exit> exits = findExits();
    for (unsigned trip = 1; trip <= limit && !exits.empty(); ++trip) {
      for (Exit &exit : exits) {
        std::optional<uint64_t> condition = get(exit.condition);
        if (condition == exit.when)
          return trip;
        if (!condition)
          exit.condition = nullptr;
      }
      llvm::erase_if(exits, [](Exit exit) { return !exit.condition; });
      advance();
    }
    return 0;
  }

  void advance() {
    auto back = dyn_cast<YieldOp>(loop.getContinue()->back());
    auto next = carried;
    for (auto [i, value] : llvm::enumerate(next))
      value = value && back ? get(back.getOperand(i)) : std::nullopt;
    carried = std::move(next);
  }

  /// The bits of a scalar in the current trip.
  std::optional<uint64_t> get(Value value) {
    steps = 0;
    return compute(value);
  }

  /// The same in the first trip of this loop and of those around it.
  std::optional<uint64_t> getAtStart(Value value) {
    llvm::SaveAndRestore start(isAtStart, true);
    return get(value);
  }

private:
  /// Bounds the work, and the recursion, for one value.
  static constexpr unsigned kMaxSteps = 48;

  struct Exit {
    Value condition;
    uint64_t when;
  };

  /// The tests that every trip which goes round again must pass.
  SmallVector<Exit> findExits() {
    SmallVector<Exit> exits;
    Operation *firstContinue =
        continues.empty() ? nullptr : loop.getBody()->findAncestorOpInBlock(*continues[0]);
    for (Block *block : {loop.getBody(), loop.getContinue()}) {
      for (Operation &op : *block) {
        if (auto test = dyn_cast<IfOp>(op))
          for (Block *side : {test.getThen(), test.getElse()})
            if (isa<BreakOp, ReturnOp>(side->back()) && !mayContinue(side))
              exits.push_back({test.getCondition(), side == test.getThen()});
        if (&op == firstContinue)
          break;
      }
    }
    return exits;
  }

  static bool mayContinue(Block *side) {
    bool found = false;
    walkTerminators(side, [&](Operation *jump, unsigned depth) {
      found |= isa<ContinueOp>(jump) && getLevels(jump) == depth + 1;
    });
    return found;
  }

  std::optional<uint64_t> compute(Value value) {
    if (++steps > kMaxSteps || !isScalar(value.getType()))
      return std::nullopt;
    value = trace({value}).value;
    if (isa<VectorType>(value.getType()))
      return std::nullopt;
    if (auto argument = dyn_cast<BlockArgument>(value))
      return computeArgument(argument);
    if (auto op = value.getDefiningOp<AluOp>())
      return computeAlu(op);
    auto branch = value.getDefiningOp<IfOp>();
    std::optional<uint64_t> condition = branch ? compute(branch.getCondition()) : std::nullopt;
    if (!condition)
      return getConstant(value);
    auto yield = dyn_cast<YieldOp>((*condition ? branch.getThen() : branch.getElse())->back());
    return yield ? compute(yield.getOperand(cast<OpResult>(value).getResultNumber()))
                 : std::nullopt;
  }

  std::optional<uint64_t> computeArgument(BlockArgument argument) {
    unsigned index = argument.getArgNumber();
    if (auto owner = dyn_cast<LoopOp>(argument.getOwner()->getParentOp());
        isAtStart && owner && argument.getOwner() == owner.getBody())
      return compute(owner.getInits()[index]);
    if (argument.getOwner() == loop.getBody())
      return carried[index];
    if (argument.getOwner() != loop.getContinue() || continues.empty())
      return std::nullopt;
    Value passed = continues[0]->getOperand(index);
    std::optional<uint64_t> bits = compute(passed);
    for (Operation *other : continues)
      if (other->getOperand(index) != passed && compute(other->getOperand(index)) != bits)
        return std::nullopt;
    return bits;
  }

  std::optional<uint64_t> computeAlu(AluOp op) {
    if (op.getOpcode() == Alu::Select) {
      std::optional<uint64_t> condition = compute(op.getOperand(0));
      return condition ? compute(op.getOperand(*condition ? 1 : 2)) : std::nullopt;
    }
    uint64_t bits[kMaxAluArgs], result;
    SmallVector<AluValue, kMaxAluArgs> args;
    for (Value operand : op.getArgs()) {
      std::optional<uint64_t> known = compute(operand);
      if (!known)
        return std::nullopt;
      args.push_back({getShape(operand.getType()), &(bits[args.size()] = *known)});
    }
    evaluate(op.getOpcode(), op.getFlags(), args, getShape(op.getType()), &result);
    return result;
  }

  LoopOp loop;
  SmallVector<Operation *> continues;
  SmallVector<std::optional<uint64_t>> carried;
  unsigned steps = 0;
  bool isAtStart = false;
};

/// What a copy of a loop's code costs, and what it gains.
struct Estimate {
  Estimate(LoopOp loop, const Unrolling &options) : induction(loop), options(options) {
    add(loop, 1);
  }

  void add(Operation *construct, uint64_t weight) {
    // A loop within may be unrolled in each copy.
    constexpr uint64_t kInnerTrips = 8;
    for (Region &region : construct->getRegions()) {
      for (Operation &op : region.front()) {
        if (size > std::max(options.budget, options.indirectBudget))
          return;
        size += isa<ConstOp, UndefOp, VecOp, ExtractOp, DerefOp, YieldOp>(op) ? 0 : weight;
        if (auto step = dyn_cast<DerefOp>(op))
          weighIndices(step);
        else if (op.getNumRegions())
          add(&op, isa<LoopOp>(op) ? weight * kInnerTrips : weight);
      }
    }
  }

  /// A table of constants does not count, since it takes no memory of the invocation's own.
  void weighIndices(DerefOp step) {
    // An index that an outer loop counts on is a constant only if that one goes too.
    constexpr unsigned kNestBudget = 256;
    VarOp var = options.modes.contains(step.getType().getMode()) ? getVariable(step) : nullptr;
    if (!var || var.getInitAttr())
      return;
    for (Value index : step.getIndices()) {
      if (budget >= options.indirectBudget || getConstant(index))
        continue;
      if (induction.get(index))
        budget = options.indirectBudget;
      else if (budget < kNestBudget && induction.getAtStart(index))
        budget = std::min(kNestBudget, options.indirectBudget);
    }
  }

  Induction induction;
  const Unrolling &options;
  uint64_t size = 0;
  /// What all the copies may cost.
  unsigned budget = options.budget;
};

/// Folds as it copies, so that indices become constants and the exit tests disappear.
class Unroller {
public:
  Unroller(ShaderOp shader, const Unrolling &options)
      : shader(shader), options(options), rewriter(shader), pool(shader.getBody()),
        b(rewriter, shader.getLoc(), &pool) {}

  /// Inner loops come first, so that an outer one is judged by what they became.
  void visit(Operation *parent) {
    for (Region &region : parent->getRegions())
      for (Block &block : region)
        for (Operation &op : llvm::make_early_inc_range(block))
          if (op.getNumRegions())
            visitConstruct(&op);
  }

  bool changed = false;

private:
  static uint64_t weighAll(Operation *root) {
    uint64_t size = 0;
    root->walk([&](Operation *op) { size += weigh(op); });
    return size;
  }

  /// Unrolling is optional, so it stops while lowering still has room to grow the shader. Few
  /// shaders gain enough to be worth counting.
  bool takeRoom(uint64_t growth) {
    constexpr uint64_t kUncounted = 1 << 13;
    if (!counted && gained + growth > kUncounted)
      counted = weighAll(shader);
    if (counted + gained + growth > limits::kLoweredOps.value / 4)
      return false;
    gained += growth;
    return true;
  }

  void visitConstruct(Operation *op) {
    visit(op);
    auto loop = dyn_cast<LoopOp>(op);
    unsigned trips = loop ? Induction(loop).countTrips(options.maxTrips + 1) : 0;
    if (!trips)
      return;
    Estimate estimate(loop, options);
    // The last trip of most loops ends at their first test.
    if (estimate.size * std::max(trips - 1, 1u) > estimate.budget)
      return;

    if (!takeRoom(trips * weighAll(loop)))
      return;
    changed = true;
    ScopeOp scope = unroll(loop, trips);
    // The bounds of inner loops may be constants now.
    visit(scope);
    Operation *last = &scope.getBody()->back();
    if (SmallVector<Operation *> exits = getExits(scope); exits.size() != 1 || exits[0] != last)
      return;
    rewriter.setInsertionPoint(last);
    rewriter.replaceOpWithNewOp<YieldOp>(last, last->getOperands());
    shiftLevels(rewriter, scope.getBody(), -1, /*first=*/2);
    replaceWithBlock(rewriter, scope, scope.getBody());
  }

  // loop { a; continue 1; b } -> loop { scope { a; break 1; b } }
  void turnContinuesIntoBreaks(LoopOp loop) {
    Block *body = loop.getBody();
    SmallVector<Operation *> continues = getContinues(loop);
    if (llvm::all_of(continues, llvm::IsaPred<YieldOp>))
      return;
    shiftLevels(rewriter, body, 1);
    for (Operation *jump : llvm::make_filter_range(continues, llvm::IsaPred<ContinueOp>)) {
      rewriter.setInsertionPoint(jump);
      rewriter.replaceOpWithNewOp<BreakOp>(jump, jump->getOperands(), getLevels(jump) - 1);
    }
    rewriter.setInsertionPointToEnd(body);
    auto scope = ScopeOp::create(rewriter, loop.getLoc(), loop.getContinue()->getArgumentTypes());
    scope.getBody()->getOperations().splice(scope.getBody()->end(), body->getOperations(),
                                            body->begin(), scope->getIterator());
    YieldOp::create(rewriter, loop.getLoc(), scope.getResults());
  }

  /// The scope takes the loop's level, so no jump changes.
  ScopeOp unroll(LoopOp loop, unsigned trips) {
    // Copying alone would not see that every continue passes the same constant.
    SmallVector<std::optional<uint64_t>> known;
    Induction induction(loop);
    for (unsigned trip = 0; trip < trips; ++trip, induction.advance())
      for (Region &region : loop->getRegions())
        for (Value argument : region.getArguments())
          known.push_back(induction.get(argument));

    turnContinuesIntoBreaks(loop);
    rewriter.setInsertionPoint(loop);
    auto scope = ScopeOp::create(rewriter, loop.getLoc(), loop.getResultTypes());
    rewriter.setInsertionPointToEnd(scope.getBody());
    std::optional<Values> passed = Values(loop.getInits());
    for (unsigned i = 0, next = 0; passed && i < 2 * trips; ++i) {
      Block &block = loop->getRegion(i % 2).front();
      for (auto [argument, value] : llvm::zip(block.getArguments(), *passed)) {
        std::optional<uint64_t> bits = known[next++];
        copies.map(argument, bits ? b.constant(value.getType(), *bits) : value);
      }
      passed = copy(block);
    }
    if (passed)
      UnreachableOp::create(rewriter, loop.getLoc());
    rewriter.replaceOp(loop, scope);
    copies.clear();
    return scope;
  }

  using Values = SmallVector<Value, 4>;
  Values getCopies(ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](Value x) { return copies.lookupOrDefault(x); });
  }

  /// Gives what the block yields. If it jumps instead, the jump is copied too.
  std::optional<Values> copy(Block &block) {
    for (Operation &op : block) {
      Values operands = getCopies(op.getOperands());
      b.loc = op.getLoc();
      if (isa<YieldOp>(op))
        return operands;
      if (isa<IfOp>(op) && getConstant(operands[0])) {
        std::optional<Values> results = copy(op.getRegion(!*getConstant(operands[0])).front());
        if (!results)
          break;
        copies.map(op.getResults(), *results);
      } else if (auto alu = dyn_cast<AluOp>(op)) {
        copies.map(op.getResult(0),
                   b.alu(alu.getOpcode(), alu.getType(), operands, alu.getFlags()));
      } else if (auto extract = dyn_cast<ExtractOp>(op)) {
        copies.map(op.getResult(0), b.extract(operands[0], extract.getIndex()));
      } else {
        copyWithRegions(op);
      }
    }
    return std::nullopt;
  }

  void copyWithRegions(Operation &op) {
    Operation *clone = rewriter.cloneWithoutRegions(op, copies);
    OpBuilder::InsertionGuard guard(rewriter);
    for (auto [from, to] : llvm::zip(op.getRegions(), clone->getRegions())) {
      rewriter.createBlock(&to);
      for (BlockArgument argument : from.getArguments())
        copies.map(argument, to.addArgument(argument.getType(), argument.getLoc()));
      if (std::optional<Values> results = copy(from.front()))
        YieldOp::create(rewriter, op.getLoc(), *results);
    }
  }

  ShaderOp shader;
  const Unrolling &options;
  uint64_t counted = 0, gained = 0;
  IRRewriter rewriter;
  ConstantPool pool;
  Builder b;
  IRMapping copies;
};

} // namespace

bool unrollLoops(ShaderOp shader, const Unrolling &options) {
  Unroller unroller(shader, options);
  unroller.visit(shader);
  return unroller.changed;
}

} // namespace tepui::nir
