// What Vulkan has added to images and descriptors since these chips were made.

#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::r600 {

/// The kinds of slot that are scarce: for uniform buffers, storage, samplers and textures.
static constexpr uint64_t kSlots[] = {kDriverConstantBuffer - 1,
                                      kFirstStorageResource - kFirstReturnResource, kSamplers,
                                      kFirstReturnResource - kFirstTextureResource};
/// As many textures as Vulkan asks a stage to have.
static constexpr uint64_t kMaxOpenLength = 16;

static std::optional<unsigned> getSlotKind(nir::VarOp var) {
  if (var.getMode() != Mode::Handle)
    return var.getMode() == Mode::Ubo    ? 0
           : var.getMode() == Mode::Ssbo ? std::optional(1u)
                                         : std::nullopt;
  auto image = dyn_cast<nir::ImageType>(nir::stripArrays(var.getPointee()));
  return !image ? 2 : image.isStorage() ? 1 : 3;
}

void sizeDescriptorArrays(nir::ShaderOp shader) {
  std::array<uint64_t, 4> taken = {};
  std::array<SmallVector<nir::VarOp, 1>, 4> open;
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    std::optional<unsigned> kind = var.use_empty() ? std::nullopt : getSlotKind(var);
    auto array = dyn_cast<nir::ArrayType>(var.getPointee());
    if (kind && array && !array.getLength())
      open[*kind].push_back(var);
    else if (kind)
      taken[*kind] += array ? array.getLength() : 1;
  }
  for (auto [slots, used, vars] : llvm::zip(kSlots, taken, open)) {
    for (nir::VarOp var : vars) {
      if (nir::VariableUses(var).escapes)
        continue;
      uint64_t length =
          std::clamp<uint64_t>((slots - std::min(used, slots)) / vars.size(), 1, kMaxOpenLength);
      // An element that the shader names must have a slot, or else there is a diagnostic.
      for (Operation *user : var->getUsers())
        if (auto deref = dyn_cast<nir::DerefOp>(user); deref && !deref.getIndices().empty())
          length = std::max<uint64_t>(
              length,
              std::min<uint64_t>(nir::getConstant(deref.getIndices()[0]).value_or(0), slots) + 1);
      auto array = cast<nir::ArrayType>(var.getPointee());
      var.getResult().setType(nir::PointerType::get(
          nir::ArrayType::get(var.getContext(), array.getElement(), length, array.getStride(), 0),
          var.getMode()));
    }
  }
}

// sample(bias, min_lod) -> sample(max(bias, min_lod - query_lod))
// A bias keeps the derivatives, and so anisotropic filtering.
static Value lowerMinLod(nir::Builder &b, nir::TexOp op) {
  nir::TexArgs args = op.getArgs();
  if (!args.minLod || args.kind != nir::Tex::Sample || args.ddx || args.lod || args.projector ||
      op.getResidency() || op->getParentOfType<nir::ShaderOp>().getStage() != nir::Stage::Fragment)
    return nullptr;
  nir::TexArgs query{nir::Tex::QueryLod, args.image, args.sampler};
  query.coord =
      b.slice(args.coord, 0,
              nir::getNumComponents(args.coord.getType()) - op.getImage().getType().isArrayed());
  Value lod = b.extract(b.make<nir::TexOp>(nir::getVectorType(b.getFloat(32), 2), query), 1);
  args.bias =
      b.fmax(args.bias ? args.bias : b.f32(0), b.fsub(std::exchange(args.minLod, nullptr), lod));
  return b.make<nir::TexOp>(op.getResult().getType(), args);
}

// texel, residency = tex -> tex, 0
// No image of these chips is sparse.
template <typename Op>
static LogicalResult dropResidency(Op op, PatternRewriter &rewriter) {
  if (!op.getResidency())
    return failure();
  nir::Builder b(rewriter, op);
  Value texel;
  if constexpr (std::is_same_v<Op, nir::TexOp>)
    texel = b.make<Op>(op.getResult().getType(), op.getArgs());
  else
    texel = b.make<Op>(op.getResult().getType(), Type(), op.getImage(), op.getCoord(),
                       op.getSample(), op.getAccess());
  rewriter.replaceOp(op, {texel, b.i32(0)});
  return success();
}

void populateLowerImageFeaturesPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::TexOp>(patterns, lowerMinLod);
  patterns.add(dropResidency<nir::TexOp>);
  patterns.add(dropResidency<nir::ImageLoadOp>);
  nir::addLowering<nir::IsResidentOp>(
      patterns, [](nir::Builder &b, nir::IsResidentOp) { return b.boolean(true); });
}

} // namespace tepui::r600
