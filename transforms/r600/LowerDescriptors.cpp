// Chooses an element of a descriptor array by control flow, where an index register cannot.

#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {

uint32_t countDescriptors(nir::DescriptorOp descriptor) {
  uint32_t count = 1;
  for (Type type = descriptor.getVar().getType().getPointee(); isa<nir::ArrayType>(type);
       type = nir::getElementType(type))
    count = llvm::SaturatingMultiply(count, nir::getNumElements(type));
  return count;
}

// An index register holds one number for the whole wavefront.
bool fitsIndexRegister(nir::DescriptorOp descriptor, const Chip &chip) {
  return chip.isEvergreenOrLater() &&
         !bitEnumContainsAny(descriptor.getAccess(), nir::Access::NonUniform);
}

/// With more elements, a loop is shorter than a tree.
static constexpr uint32_t kMaxBranches = 4;

/// A copy of `op` for the invocations in which `index` is `element`, which is uniform.
static Value cloneFor(nir::Builder &b, Operation *op, Value index, Value element) {
  // An image and its sampler often have the same index.
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands)
    if (auto old = operand.getDefiningOp<nir::DescriptorOp>(); old && old.getIndex() == index)
      operand = b.make<nir::DescriptorOp>(old.getType(), old.getVar(), element,
                                          bitEnumClear(old.getAccess(), nir::Access::NonUniform));
  Operation *copy = b.rewriter.clone(*op);
  copy->setOperands(operands);
  return copy->getNumResults() ? copy->getResult(0) : Value();
}

/// Repeats `op` for each value of `index` from `first` to `last`. Greater ones count as the last.
static Value bisect(nir::Builder &b, Operation *op, Value index, uint32_t first, uint32_t last) {
  if (first == last)
    return cloneFor(b, op, index, b.i32(first));
  uint32_t middle = (first + last) / 2;
  return b.ifElse(
      b.uge(middle, index), op->getResultTypes(),
      [&] { return bisect(b, op, index, first, middle); },
      [&] { return bisect(b, op, index, middle + 1, last); });
}

// op(descriptor v[i]) -> loop (n = 0) { if n == min(i, last) { break op(descriptor v[n]) }; n + 1 }
static Value search(nir::Builder &b, Operation *op, Value index, uint32_t last) {
  RewriterBase &rewriter = b.rewriter;
  Value wanted = b.umin(index, last);
  auto loop = nir::LoopOp::create(rewriter, b.loc, op->getResultTypes(), b.i32(0));
  Value element = loop.getBody()->getArgument(0);
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToEnd(loop.getContinue());
  Value next = b.iadd(loop.getContinue()->addArgument(element.getType(), b.loc), 1);
  nir::YieldOp::create(rewriter, b.loc, next);
  rewriter.setInsertionPointToEnd(loop.getBody());
  auto found = nir::IfOp::create(rewriter, b.loc, TypeRange(), b.ieq(element, wanted));
  nir::YieldOp::create(rewriter, b.loc, element);
  rewriter.setInsertionPointToEnd(found.getElse());
  nir::YieldOp::create(rewriter, b.loc, ValueRange());
  rewriter.setInsertionPointToEnd(found.getThen());
  Value result = cloneFor(b, op, index, element);
  nir::BreakOp::create(rewriter, b.loc, result ? ValueRange(result) : ValueRange(), 1);
  return result ? loop.getResult(0) : Value();
}

// op(descriptor v[i]) -> if i <= 0 { op(descriptor v[0]) } else { op(descriptor v[1]) }
template <typename Op>
static LogicalResult lowerIndex(Op op, PatternRewriter &rewriter) {
  for (Value operand : op->getOperands()) {
    auto descriptor = operand.getDefiningOp<nir::DescriptorOp>();
    if (!descriptor || nir::getConstant(descriptor.getIndex()) || op->getNumResults() > 1)
      continue;
    nir::Builder b(rewriter, op);
    // An array that cannot have slots gets a diagnostic later.
    uint32_t count = countDescriptors(descriptor);
    if (fitsIndexRegister(descriptor, getChip(b)) || !count || count > kFirstReturnResource)
      continue;
    Value index = descriptor.getIndex();
    if (Value result = count > kMaxBranches && getChip(b).isEvergreenOrLater()
                           ? search(b, op, index, count - 1)
                           : bisect(b, op, index, 0, count - 1))
      rewriter.replaceOp(op, result);
    else
      rewriter.eraseOp(op);
    return success();
  }
  return failure();
}

template <typename... Ops>
static void addFor(RewritePatternSet &patterns) {
  (patterns.add(lowerIndex<Ops>, nir::kExpandBenefit), ...);
}

void populateLowerDescriptorsPatterns(RewritePatternSet &patterns) {
  addFor<nir::TexOp, nir::ImageLoadOp, nir::ImageStoreOp, nir::ImageAtomicOp, nir::LoadMemOp,
         nir::StoreMemOp, nir::AtomicMemOp, nir::BufferSizeOp>(patterns);
}

} // namespace tepui::r600
