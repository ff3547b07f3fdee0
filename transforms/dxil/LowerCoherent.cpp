// Coherence is a property of a resource in DXIL, and atomics there change integers only.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/dxil/Support.h"

using namespace mlir;
using tepui::nir::Access;
using tepui::nir::Atomic;
using tepui::nir::VarFlags;

namespace tepui::dxil {

/// A coherent access -> its variable is coherent
static LogicalResult markCoherent(Value descriptor, Access access, PatternRewriter &rewriter) {
  if (!descriptor || !bitEnumContainsAny(access, Access::Coherent | Access::Volatile))
    return failure();
  nir::VarOp variable = nir::getVariable(descriptor);
  if (!variable || variable.has(VarFlags::Coherent))
    return failure();
  rewriter.modifyOpInPlace(variable,
                           [&] { variable.setFlags(variable.getFlags() | VarFlags::Coherent); });
  return success();
}

template <typename Op>
static LogicalResult markBuffer(Op op, PatternRewriter &rewriter) {
  return markCoherent(op.getBuffer(), op.getAccess(), rewriter);
}

template <typename Op>
static LogicalResult markImage(Op op, PatternRewriter &rewriter) {
  return markCoherent(op.getImage(), op.getAccess(), rewriter);
}

static Value lowerMemoryAtomic(nir::Builder &b, nir::AtomicMemOp op) {
  if (isNativeAtomic(op.getKind(), op.getType()))
    return nullptr;
  // Nothing changes a buffer that cannot be written, and Direct3D has no atomics on one.
  nir::VarOp variable = op.getBuffer() ? nir::getVariable(op.getBuffer()) : nullptr;
  if (op.getKind() == Atomic::Load && variable && variable.has(VarFlags::NonWritable))
    return b.make<nir::LoadMemOp>(op.getType(), op.getMode(), op.getOffset(), op.getBuffer(),
                                  /*base=*/0, /*align=*/4, Access::Coherent);
  return buildAtomic(b, op.getKind(), op.getType(), op.getData(),
                     [&](Atomic kind, ValueRange data) {
                       return b.make<nir::AtomicMemOp>(data[0].getType(), kind, op.getMode(),
                                                       op.getOffset(), op.getBuffer(), data);
                     });
}

/// The atomics of an image keep the type of its texels; DXIL exchanges floats as their bits.
static Value lowerImageAtomic(nir::Builder &b, nir::ImageAtomicOp op) {
  if (op.getKind() > Atomic::Store && op.getKind() < Atomic::Fadd)
    return nullptr;
  return buildAtomic(
      b, op.getKind(), op.getType(), op.getData(), [&](Atomic kind, ValueRange data) {
        SmallVector<Value, 2> texels;
        for (Value bits : data)
          texels.push_back(fromBits(b, bits, op.getType()));
        Value old = b.make<nir::ImageAtomicOp>(op.getType(), kind, op.getImage(), op.getCoord(),
                                               op.getSample(), texels);
        return toBits(b, old, nir::getWidth(op.getType()));
      });
}

void populateLowerCoherentPatterns(RewritePatternSet &patterns) {
  patterns.add(markBuffer<nir::LoadMemOp>).add(markBuffer<nir::StoreMemOp>);
  patterns.add(markImage<nir::ImageLoadOp>).add(markImage<nir::ImageStoreOp>);
  nir::addLowering<nir::AtomicMemOp>(patterns, lowerMemoryAtomic);
  nir::addLowering<nir::ImageAtomicOp>(patterns, lowerImageAtomic);
}

} // namespace tepui::dxil
