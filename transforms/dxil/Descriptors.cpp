// Changes the variables behind descriptors: splits samplers off, and infers the formats of images.

#include "tepui/transforms/dxil/Passes.h"

using namespace mlir;

namespace tepui::dxil {

/// `type` with `leaf` in place of what its arrays hold.
static Type replaceLeaf(Type type, Type leaf) {
  auto array = dyn_cast<nir::ArrayType>(type);
  return array ? nir::ArrayType::get(replaceLeaf(array.getElement(), leaf), array.getLength())
               : leaf;
}

/// A variable of the same descriptor that holds `leaf`. These stand just before the original.
static nir::VarOp getAlias(PatternRewriter &rewriter, nir::VarOp variable, Type leaf,
                           bool compares) {
  auto type = nir::PointerType::get(replaceLeaf(variable.getPointee(), leaf), variable.getMode());
  for (auto other = dyn_cast_if_present<nir::VarOp>(variable->getPrevNode());
       other && other.getSet() == variable.getSet() && other.getBinding() == variable.getBinding();
       other = dyn_cast_if_present<nir::VarOp>(other->getPrevNode()))
    if (other.getType() == type && other->hasAttr(kComparisonName) == compares)
      return other;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(variable);
  auto alias = cast<nir::VarOp>(rewriter.clone(*variable));
  alias.getResult().setType(type);
  if (compares)
    alias->setAttr(kComparisonName, rewriter.getUnitAttr());
  return alias;
}

/// Makes `use` take its descriptor from an alias of the variable.
static LogicalResult redirect(PatternRewriter &rewriter, OpOperand &use, Type leaf, bool compares) {
  auto descriptor = use.get().getDefiningOp<nir::DescriptorOp>();
  auto variable = descriptor ? descriptor.getVar().getDefiningOp<nir::VarOp>() : nullptr;
  if (!variable || (nir::stripArrays(variable.getPointee()) == leaf &&
                    (!compares || variable->hasAttr(kComparisonName))))
    return failure();
  Value replacement = nir::DescriptorOp::create(rewriter, descriptor.getLoc(), leaf,
                                                getAlias(rewriter, variable, leaf, compares),
                                                descriptor.getIndex(), descriptor.getAccess());
  rewriter.modifyOpInPlace(use.getOwner(), [&] { use.set(replacement); });
  return success();
}

/// A sample that compares -> its sampler is a variable marked so
static LogicalResult splitComparison(nir::TexOp op, PatternRewriter &rewriter) {
  if (!op.getComparator())
    return failure();
  return redirect(rewriter, *op.getSamplerMutable().begin(), op.getSampler().getType(), true);
}

/// A descriptor of a combined variable -> one of a variable that holds only that half
static LogicalResult splitCombined(nir::TexOp op, PatternRewriter &rewriter) {
  if (succeeded(redirect(rewriter, op.getImageMutable(), op.getImage().getType(), false)))
    return success();
  if (!op.getSampler() || op.getComparator())
    return failure();
  return redirect(rewriter, *op.getSamplerMutable().begin(), op.getSampler().getType(), false);
}

void populateSplitSamplersPatterns(RewritePatternSet &patterns, bool onlyComparison) {
  patterns.add(splitComparison);
  if (!onlyComparison)
    patterns.add(splitCombined);
}

/// An atomic on an image without a format -> the image has one channel of the texel's type
static LogicalResult inferFormat(nir::ImageAtomicOp op, PatternRewriter &rewriter) {
  using nir::Format;
  nir::ImageType image = op.getImage().getType();
  if (image.getFormat() != Format::Unknown)
    return failure();
  Type texel = image.getTexel();
  Format format = texel.isSignedInteger() ? Format::R32i : Format::R32ui;
  if (texel.isInteger(64))
    format = texel.isSignedInteger() ? Format::R64i : Format::R64ui;
  if (isa<FloatType>(texel))
    format = Format::R32f;
  return redirect(
      rewriter, op.getImageMutable(),
      nir::ImageType::get(op.getContext(), image.getDim(), texel, image.getFlags(), format), false);
}

void populateInferImageFormatsPatterns(RewritePatternSet &patterns) { patterns.add(inferFormat); }

} // namespace tepui::dxil
