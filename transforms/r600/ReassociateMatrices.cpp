// (A * B) * v -> A * (B * v), and v * (A * B) -> (v * A) * B: 32 multiplications in place of 80.
// Matrices are not values, so a product shows as columns that are weighted sums of the same
// columns.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::r600 {
namespace {

/// With more vectors, it is cheaper to multiply the matrices once.
constexpr unsigned kMaxVectors = 3;
/// How many matrices of a chain are taken apart.
constexpr unsigned kMaxDepth = 8;

nir::AluOp matchInexact(Value value, Alu opcode) {
  nir::AluOp op = nir::matchAlu(value, opcode);
  return op && !op.isExact() ? op : nullptr;
}

/// columns[0] * weights[0] + columns[1] * weights[1] + ...
struct Sum {
  static std::optional<Sum> match(Value value) {
    Sum sum;
    auto add = [&](Value term) {
      nir::AluOp product = matchInexact(term, Alu::FMul);
      if (!product || isa<VectorType>(product.getOperand(1).getType()) || sum.columns.size() == 4)
        return false;
      sum.columns.insert(sum.columns.begin(), product.getOperand(0));
      sum.weights.insert(sum.weights.begin(), product.getOperand(1));
      return true;
    };
    if (!isa<VectorType>(value.getType()))
      return std::nullopt;
    for (; nir::AluOp op = matchInexact(value, Alu::FAdd); value = op.getOperand(0))
      if (!add(op.getOperand(1)))
        return std::nullopt;
    return add(value) && sum.columns.size() > 1 ? std::optional(sum) : std::nullopt;
  }

  Value build(nir::Builder &b) const {
    Value sum;
    for (auto [column, weight] : llvm::zip(columns, weights))
      sum = sum ? b.fadd(sum, b.fmul(column, weight)) : b.fmul(column, weight);
    return sum;
  }

  SmallVector<Value, 4> columns, weights;
};

class Reassociator {
public:
  explicit Reassociator(nir::ShaderOp shader)
      : rewriter(shader.getContext()), b(rewriter, shader.getLoc()) {}
  ~Reassociator() {
    for (Operation *op : dead)
      op->destroy();
  }

  void visit(Value value, unsigned depth = 0) {
    Operation *op = value.getDefiningOp();
    if (!op || !op->getBlock() || depth == kMaxDepth)
      return;
    rewriter.setInsertionPoint(op);
    b.loc = op->getLoc();
    auto dots = dyn_cast<nir::VecOp>(op);
    for (Value made : dots ? splitDots(dots) : splitSum(op))
      visit(made, depth + 1);
  }

private:
  struct Factors {
    SmallVector<Value, 4> left, right;
  };

  /// Takes apart a product of matrices that only multiplies a few vectors, by ops of this kind.
  std::optional<Factors> factorize(ArrayRef<Value> columns, Alu use) {
    SmallVector<Sum, 4> sums;
    for (Value column : columns) {
      std::optional<Sum> sum = Sum::match(column);
      if (!sum || sums.emplace_back(*sum).columns != sums[0].columns ||
          column.hasNUsesOrMore(kMaxVectors + 1) ||
          !llvm::all_of(column.getUsers(),
                        [&](Operation *user) { return nir::getAlu(user) == use; }))
        return std::nullopt;
    }
    return Factors{sums[0].columns, llvm::map_to_vector<4>(sums, [&](Sum &sum) {
                     return b.gather(llvm::map_to_vector(
                         sum.weights, [](Value weight) { return nir::trace({weight}); }));
                   })};
  }

  /// These two give the products that they make.
  SmallVector<Value> splitSum(Operation *op) {
    std::optional<Sum> sum = Sum::match(op->getResult(0));
    // Only the whole sum counts.
    if (!sum || (op->hasOneUse() && nir::getAlu(*op->user_begin()) == Alu::FAdd &&
                 Sum::match(op->user_begin()->getResult(0))))
      return {};
    std::optional<Factors> factors = factorize(sum->columns, Alu::FMul);
    if (!factors)
      return {};
    Value vector = Sum{factors->right, sum->weights}.build(b);
    Sum outer{factors->left};
    for (unsigned i = 0; i < outer.columns.size(); ++i)
      outer.weights.push_back(b.extract(vector, i));
    return {vector, replace(op, outer.build(b))};
  }

  SmallVector<Value> splitDots(nir::VecOp op) {
    Value vector;
    SmallVector<Value, 4> columns;
    for (Value source : op.getSources()) {
      nir::AluOp dot = matchInexact(source, Alu::FDot);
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
    for (SmallVector<Operation *> work = {op}; !work.empty();) {
      op = work.pop_back_val();
      if (!isa_and_nonnull<nir::AluOp, nir::ExtractOp, nir::VecOp>(op) || !op->getBlock() ||
          !op->use_empty())
        continue;
      for (Value operand : op->getOperands())
        work.push_back(operand.getDefiningOp());
      op->dropAllReferences();
      op->remove();
      dead.push_back(op);
    }
    return value;
  }

  IRRewriter rewriter;
  nir::Builder b;
  SmallVector<Operation *> dead;
};

} // namespace

void reassociateMatrices(nir::ShaderOp shader) {
  SmallVector<Value> products;
  shader.walk([&](Operation *op) {
    if (isa<nir::VecOp>(op) ||
        (nir::getAlu(op) == Alu::FAdd && isa<VectorType>(op->getResult(0).getType())))
      products.push_back(op->getResult(0));
  });
  Reassociator reassociator(shader);
  for (Value product : products)
    reassociator.visit(product);
}

} // namespace tepui::r600
