// Chooses an element of a descriptor array by branches, where no index register can.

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

/// Repeats `op` for each value of `index` from `first` to `last`. Greater ones count as the last.
static Value bisect(nir::Builder &b, Operation *op, Value index, uint32_t first, uint32_t last) {
  if (first < last) {
    uint32_t middle = (first + last) / 2;
    return b.ifElse(
        b.uge(middle, index), op->getResultTypes(),
        [&] { return bisect(b, op, index, first, middle); },
        [&] { return bisect(b, op, index, middle + 1, last); });
  }
  // An image and its sampler often have the same index.
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands)
    if (auto old = operand.getDefiningOp<nir::DescriptorOp>(); old && old.getIndex() == index)
      operand =
          b.make<nir::DescriptorOp>(old.getType(), old.getVar(), b.i32(first), old.getAccess());
  Operation *copy = b.rewriter.clone(*op);
  copy->setOperands(operands);
  return copy->getNumResults() ? copy->getResult(0) : Value();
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
    if (Value result = bisect(b, op, descriptor.getIndex(), 0, count - 1))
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
