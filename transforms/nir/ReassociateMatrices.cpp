// (A * B) * v -> A * (B * v), and v * (A * B) -> (v * A) * B: 32 multiplications in place of 80.
// Matrices are not values, so a product shows as columns that are weighted sums of the same
// columns.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Walk.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// With more vectors, it is cheaper to multiply the matrices once.
constexpr unsigned kMaxVectors = 3;
/// How many matrices of a chain are taken apart.
constexpr unsigned kMaxDepth = 8;

AluOp matchInexact(Value value, Alu opcode) {
  AluOp op = matchAlu(value, opcode);
  return op && !op.isExact() ? op : nullptr;
}

/// columns[0] * weights[0] + columns[1] * weights[1] + ...
struct Sum {
  static std::optional<Sum> match(Value value) {
    Sum sum;
    auto add = [&](AluOp term) {
      if (!term || isa<VectorType>(term.getOperand(1).getType()) || sum.columns.size() == 4)
        return false;
      sum.columns.insert(sum.columns.begin(), term.getOperand(0));
      sum.weights.insert(sum.weights.begin(), term.getOperand(1));
      return true;
    };
    if (!isa<VectorType>(value.getType()))
      return std::nullopt;
    for (; AluOp op = matchInexact(value, Alu::FMad); value = op.getOperand(2))
      if (!add(op))
        return std::nullopt;
    return !sum.columns.empty() && add(matchInexact(value, Alu::FMul)) ? std::optional(sum)
                                                                       : std::nullopt;
  }

  Value build(Builder &b) const {
    Value sum;
    for (auto [column, weight] : llvm::zip(columns, weights))
      sum = sum ? b.fmad(column, weight, sum) : b.fmul(column, weight);
    return sum;
  }

  SmallVector<Value, 4> columns, weights;
};

class Reassociator {
public:
  explicit Reassociator(ShaderOp shader)
      : rewriter(shader.getContext()), b(rewriter, shader.getLoc()) {}

  void visit(Value value, unsigned depth = 0) {
    Operation *op = value.getDefiningOp();
    if (!op || !op->getBlock() || depth == kMaxDepth)
      return;
    rewriter.setInsertionPoint(op);
    b.loc = op->getLoc();
    auto dots = dyn_cast<VecOp>(op);
    for (Value made : dots ? splitDots(dots) : splitSum(op))
      visit(made, depth + 1);
  }

private:
  struct Factors {
    SmallVector<Value, 4> left, right;
  };

  /// Takes apart a product of matrices that only multiplies a few vectors, by ops of these kinds.
  std::optional<Factors> factorize(ArrayRef<Value> columns, ArrayRef<Alu> uses) {
    SmallVector<Sum, 4> sums;
    for (Value column : columns) {
      std::optional<Sum> sum = Sum::match(column);
      if (!sum || sums.emplace_back(*sum).columns != sums[0].columns ||
          column.hasNUsesOrMore(kMaxVectors + 1) ||
          !llvm::all_of(column.getUsers(),
                        [&](Operation *user) { return llvm::is_contained(uses, getAlu(user)); }))
        return std::nullopt;
    }
    return Factors{sums[0].columns, llvm::map_to_vector<4>(sums, [&](Sum &sum) {
                     return b.gather(llvm::map_to_vector(
                         sum.weights, [](Value weight) { return trace({weight}); }));
                   })};
  }

  /// These two give the products that they make.
  SmallVector<Value> splitSum(Operation *op) {
    std::optional<Sum> sum = Sum::match(op->getResult(0));
    // Only the whole sum counts.
    if (!sum ||
        (op->hasOneUse() && getAlu(*op->user_begin()) == Alu::FMad &&
         op->use_begin()->getOperandNumber() == 2 && Sum::match(op->user_begin()->getResult(0))))
      return {};
    std::optional<Factors> factors = factorize(sum->columns, {Alu::FMul, Alu::FMad});
    if (!factors)
      return {};
    Value vector = Sum{factors->right, sum->weights}.build(b);
    Sum outer{factors->left};
    for (unsigned i = 0; i < outer.columns.size(); ++i)
      outer.weights.push_back(b.extract(vector, i));
    return {vector, replace(op, outer.build(b))};
  }

  SmallVector<Value> splitDots(VecOp op) {
    Value vector;
    SmallVector<Value, 4> columns;
    for (Value source : op.getSources()) {
      AluOp dot = matchInexact(source, Alu::FDot);
      if (!dot || (vector && dot.getOperand(0) != vector))
        return {};
      vector = dot.getOperand(0);
      columns.push_back(dot.getOperand(1));
    }
    std::optional<Factors> factors = factorize(columns, Alu::FDot);
    if (!factors)
      return {};
    auto multiply = [&](Value row, ArrayRef<Value> matrix) {
      return b.map(matrix.size(), [&](unsigned i) { return b.fdot(row, matrix[i]); });
    };
    Value row = multiply(vector, factors->left);
    return {row, replace(op, multiply(row, factors->right))};
  }

  /// Takes the old product away at once, so that the uses of its factors can be counted.
  Value replace(Operation *op, Value value) {
    op->getResult(0).replaceAllUsesWith(value);
    dead.release(op, llvm::IsaPred<AluOp, ExtractOp, VecOp>);
    return value;
  }

  IRRewriter rewriter;
  Builder b;
  DeadOps dead;
};

/// The sums and the vectors of dot products with a column that is itself a sum.
void findProducts(Block &block, SmallVectorImpl<Value> &products) {
  for (Operation &op : block) {
    Operation *term = isa<VecOp>(op) ? op.getOperand(0).getDefiningOp() : &op;
    if (term && getAlu(term) == (term == &op ? Alu::FMad : Alu::FDot) &&
        matchAlu(term->getOperand(term != &op), Alu::FMad))
      products.push_back(op.getResult(0));
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        findProducts(inner, products);
  }
}

} // namespace

void reassociateMatrices(ShaderOp shader) {
  SmallVector<Value> products;
  findProducts(*shader.getBody(), products);
  Reassociator reassociator(shader);
  for (Value product : products)
    reassociator.visit(product);
}

} // namespace tepui::nir
