// Turns early returns and jumps over several levels into jumps out of one level.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

#include <bitset>

using namespace mlir;

namespace tepui::nir {

bool gatherReturns(Block *body, TypeRange types) {
  SmallVector<std::pair<Operation *, unsigned>> returns;
  walkTerminators(body, [&](Operation *op, unsigned depth) {
    if (isa<ReturnOp>(op))
      returns.push_back({op, depth});
  });
  if (!returns.empty() && returns[0].first == &body->back())
    return false;
  Operation *first =
      returns.empty() ? &body->back() : body->findAncestorOpInBlock(*returns[0].first);
  auto rest = llvm::make_range(first->getIterator(), body->end());
  if (llvm::any_of(rest, llvm::IsaPred<FuncOp>))
    return false;

  IRRewriter rewriter(first);
  auto scope = ScopeOp::create(rewriter, first->getLoc(), types);
  Block *inner = scope.getBody();
  inner->getOperations().splice(inner->end(), body->getOperations(), rest.begin(), rest.end());
  // The variables of the interface are looked for in the outermost block.
  for (VarOp var : llvm::make_early_inc_range(inner->getOps<VarOp>()))
    var->moveBefore(scope);
  for (auto [op, depth] : returns) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<BreakOp>(op, op->getOperands(), depth + 1);
  }
  rewriter.setInsertionPointToEnd(body);
  ReturnOp::create(rewriter, scope.getLoc(), scope.getResults());
  return true;
}

namespace {

/// A long jump notes its goal and its values in variables, and leaves one level. After each level
/// that it crosses, a test sends it on.
class JumpShortener {
public:
  explicit JumpShortener(Block *body)
      : body(body), rewriter(body->getParentOp()), b(rewriter, body->getParentOp()->getLoc()) {}

  bool run() {
    visit(*body);
    return bool(pending);
  }

private:
  /// Goal 2n is to break from the nth level from the outside, and 2n + 1 to continue it.
  using Goals = std::bitset<2 * kMaxNesting + 4>;
  struct Level {
    Operation *op;
    /// Hold what breaks and continues pass.
    SmallVector<Value> variables[2];
  };

  Value addVariable(Type type, VarFlags flags = VarFlags::None) {
    OpBuilder builder = OpBuilder::atBlockBegin(body);
    auto var = VarOp::create(builder, b.loc, type, Mode::Function);
    var.setFlags(flags);
    return var;
  }

  void breakOneLevel() {
    auto values = llvm::map_to_vector(levels.back().op->getResultTypes(),
                                      [&](Type type) { return b.undef(type); });
    BreakOp::create(rewriter, b.loc, values, 1u);
  }

  unsigned shorten(Operation *jump) {
    unsigned depth = levels.size() + 1 - getLevels(jump), continues = isa<ContinueOp>(jump);
    if (!pending)
      pending = addVariable(b.getInt(32), VarFlags::Zeroed);
    SmallVector<Value> &variables = levels[depth - 1].variables[continues];
    rewriter.setInsertionPoint(jump);
    for (auto [i, value] : llvm::enumerate(jump->getOperands())) {
      if (i == variables.size())
        variables.push_back(addVariable(value.getType()));
      store(b, variables[i], value);
    }
    store(b, pending, b.i32(2 * depth + continues));
    breakOneLevel();
    jump->erase();
    return 2 * depth + continues;
  }

  void jumpIf(Value condition, function_ref<void()> buildJump) {
    auto test = IfOp::create(rewriter, b.loc, TypeRange(), condition);
    rewriter.setInsertionPointToEnd(test.getThen());
    buildJump();
    rewriter.setInsertionPointToEnd(test.getElse());
    YieldOp::create(rewriter, b.loc, ValueRange());
    rewriter.setInsertionPointAfter(test);
  }

  /// Sends on the jumps that have just left `inner`, and gives those that go further still.
  Goals sendOn(Operation *inner, Goals goals) {
    rewriter.setInsertionPointAfter(inner);
    Value current = load(b, pending);
    for (unsigned continues : {0, 1}) {
      unsigned goal = 2 * levels.size() + continues;
      if (!goals[goal])
        continue;
      goals.reset(goal);
      jumpIf(b.ieq(current, goal), [&] {
        store(b, pending, b.i32(0));
        auto values = llvm::map_to_vector(levels.back().variables[continues],
                                          [&](Value variable) { return load(b, variable); });
        if (continues)
          ContinueOp::create(rewriter, b.loc, values, 1u);
        else
          BreakOp::create(rewriter, b.loc, values, 1u);
      });
    }
    if (goals.any())
      jumpIf(b.ine(current, 0), [&] { breakOneLevel(); });
    return goals;
  }

  /// Gives the goals that are pending when jumps in `block` have left the innermost level.
  Goals visit(Block &block) {
    Goals goals;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (getLevels(&op) > 1) {
        goals.set(shorten(&op));
      } else if (isa<IfOp>(op)) {
        for (Region &region : op.getRegions())
          goals |= visit(region.front());
      } else if (isLevel(&op)) {
        Goals crossing;
        levels.push_back({&op});
        for (Region &region : op.getRegions())
          crossing |= visit(region.front());
        levels.pop_back();
        if (crossing.any())
          goals |= sendOn(&op, crossing);
      }
    }
    return goals;
  }

  Block *body;
  IRRewriter rewriter;
  Builder b;
  SmallVector<Level, 4> levels;
  /// The goal of the jump that is under way, or 0.
  Value pending;
};

} // namespace

static bool lowerBody(Block *body, TypeRange types, bool keepLevels) {
  bool changed = gatherReturns(body, types);
  return (!keepLevels && JumpShortener(body).run()) || changed;
}

bool lowerReturns(ShaderOp shader, bool keepLevels) {
  bool changed = false;
  for (FuncOp function : shader.getOps<FuncOp>())
    if (function.getRegion().hasOneBlock())
      changed |=
          lowerBody(&function.getRegion().front(), function.getType().getResults(), keepLevels);
  return lowerBody(shader.getBody(), {}, keepLevels) || changed;
}

} // namespace tepui::nir
