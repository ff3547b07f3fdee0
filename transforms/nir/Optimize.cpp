// The optimiser: algebra and control flow from their own files, and these rules on memory.

#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Patterns.h"

using namespace mlir;

namespace tepui::nir {

/// How far back to look for a store to join.
static constexpr unsigned kMaxLookBack = 8;

// load_io v[1 + 2] -> load_io v[3 + 0]
template <typename Op>
static LogicalResult foldOffset(Op op, PatternRewriter &rewriter) {
  uint64_t offset = getConstant(op.getOffset()).value_or(0);
  if (!offset || offset + op.getBase() > INT32_MAX)
    return failure();
  Value zero = Builder(rewriter, op).constant(op.getOffset().getType(), 0);
  rewriter.modifyOpInPlace(op, [&] {
    op.setBase(op.getBase() + offset);
    op.getOffsetMutable().set(zero);
  });
  return success();
}

// store_io v[s] component 0, a; store_io v[s] component 1, b -> store_io v[s], vec(a, b)
static bool joinStores(Builder &b, StoreIoOp op) {
  Operation *earlier = op->getPrevNode();
  for (unsigned i = 0; i < kMaxLookBack && earlier && getEffect(earlier) == Effect::None; ++i)
    earlier = earlier->getPrevNode();
  auto first = dyn_cast_or_null<StoreIoOp>(earlier);
  if (!first || first.getVar() != op.getVar() || first.getBase() != op.getBase() ||
      first.getOffset() != op.getOffset() || first.getVertex() != op.getVertex())
    return false;
  Value low = first.getValue(), high = op.getValue();
  unsigned count = getNumComponents(low.getType());
  if (getScalarType(low.getType()) != getScalarType(high.getType()) ||
      getWidth(low.getType()) == 64 || first.getComponent() + count != op.getComponent())
    return false;
  SmallVector<Component, 4> components;
  for (unsigned i = 0; i < count + getNumComponents(high.getType()); ++i)
    components.push_back(i < count ? Component{low, i} : Component{high, i - count});
  uint32_t component = first.getComponent();
  b.rewriter.eraseOp(first);
  b.make<StoreIoOp>(op.getVar(), op.getOffset(), b.gather(components), op.getVertex(), op.getBase(),
                    component);
  return true;
}

void populateOptimizePatterns(RewritePatternSet &patterns) {
  populateAlgebraicPatterns(patterns);
  populateControlFlowPatterns(patterns);
  patterns.add(foldOffset<LoadIoOp>, kSimplifyBenefit).add(foldOffset<StoreIoOp>, kSimplifyBenefit);
  patterns.add(foldOffset<LoadMemOp>, kSimplifyBenefit)
      .add(foldOffset<StoreMemOp>, kSimplifyBenefit);
  addLowering<StoreIoOp>(patterns, joinStores);
  // store p, undef ->
  addLowering<StoreOp>(
      patterns, [](Builder &, StoreOp op) { return bool(op.getValue().getDefiningOp<UndefOp>()); },
      StoreOp::getOperationName(), kSimplifyBenefit);
  // discard if false ->
  addLowering<DiscardOp>(
      patterns, [](Builder &, DiscardOp op) { return getConstant(op.getCondition()) == 0u; },
      DiscardOp::getOperationName(), kSimplifyBenefit);
}

void populateSimplifyPatterns(RewritePatternSet &patterns) {
  populateOptimizePatterns(patterns);
  populateLowerMemcpyPatterns(patterns);
}

} // namespace tepui::nir
