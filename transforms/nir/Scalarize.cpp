// Splits vector operations and merges into one for each component.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;

namespace tepui::nir {

// op(a, b) -> vec(op(a[0], b[0]), op(a[1], b[1]), ...)
static Value splitAlu(Builder &b, AluOp op) {
  auto vector = dyn_cast<VectorType>(op.getType());
  if (!vector)
    return nullptr;
  Alu opcode = op.getOpcode();
  if (opcode == Alu::Bitcast && getWidth(op.getOperand(0)) != getWidth(vector))
    return nullptr;
  return mapComponents(b, op, [&](ArrayRef<Value> args) {
    return b.alu(opcode, vector.getElementType(), args, op.getFlags());
  });
}

/// Gives null for a scalar.
static Value mapVector(Builder &b, Value vector, function_ref<Value(Value)> compute) {
  if (!isa<VectorType>(vector.getType()))
    return nullptr;
  return b.map(getNumComponents(vector.getType()),
               [&](unsigned i) { return compute(b.extract(vector, i)); });
}

static Value splitDerivative(Builder &b, DerivativeOp op) {
  return mapVector(b, op.getValue(),
                   [&](Value x) { return b.make<DerivativeOp>(x.getType(), op.getKind(), x); });
}

static Value splitScan(Builder &b, ScanOp op) {
  return mapVector(b, op.getValue(), [&](Value x) {
    return b.make<ScanOp>(x.getType(), op.getKind(), op.getCombine(), x, op.getCluster());
  });
}

// all_equal(a) -> all_equal(a[0]) && all_equal(a[1]) && ...
static Value splitSubgroup(Builder &b, SubgroupOp op) {
  if (op.getKind() == Subgroup::Elect)
    return nullptr;
  Value results = mapVector(b, op.getOperand(0), [&](Value x) {
    SmallVector<Value, 2> args(op.getArgs());
    args[0] = x;
    return b.make<SubgroupOp>(getScalarType(op.getType()), op.getKind(), args);
  });
  if (!results || op.getKind() != Subgroup::AllEqual)
    return results;
  Value all = b.extract(results, 0);
  for (unsigned i = 1; i < getNumComponents(results.getType()); ++i)
    all = b.iand(all, b.extract(results, i));
  return all;
}

static MergeLowering getMergeLowering() {
  MergeLowering merges;
  merges.getTypes = [](Type type) {
    return SmallVector<Type>(isa<VectorType>(type) ? getNumComponents(type) : 0,
                             getScalarType(type));
  };
  merges.split = [](Builder &b, Value vector) {
    SmallVector<Value> components;
    for (unsigned i = 0; i < getNumComponents(vector.getType()); ++i)
      components.push_back(b.extract(vector, i));
    return components;
  };
  merges.join = [](Builder &b, Type type, ValueRange components) {
    return b.vec(SmallVector<Value>(components), type);
  };
  return merges;
}

void populateScalarizePatterns(RewritePatternSet &patterns, ArrayRef<Alu> keep) {
  for (unsigned i = 0; i < kNumAlu; ++i)
    if ((kAluInfos[i].isPerComponent() || Alu(i) == Alu::Bitcast) &&
        !llvm::is_contained(keep, Alu(i)))
      addLowering(patterns, Alu(i), splitAlu, kScalarizeBenefit);
  addLowering<DerivativeOp>(patterns, splitDerivative, DerivativeOp::getOperationName(),
                            kScalarizeBenefit);
  addLowering<ScanOp>(patterns, splitScan, ScanOp::getOperationName(), kScalarizeBenefit);
  addLowering<SubgroupOp>(patterns, splitSubgroup, SubgroupOp::getOperationName(),
                          kScalarizeBenefit);
  populateMergePatterns(patterns, getMergeLowering());
}

} // namespace tepui::nir
