// Takes from texture operations what a target lacks.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Patterns.h"

using namespace mlir;

namespace tepui::nir {

/// Changes the coordinates, but not the layer that may follow them.
static void mapCoordinates(Builder &b, TexArgs &args, function_ref<Value(Value, unsigned)> change) {
  unsigned rank = cast<ImageType>(args.image.getType()).getRank();
  args.coord = b.map(getNumComponents(args.coord.getType()), [&](unsigned i) {
    Value x = b.extract(args.coord, i);
    return i < rank ? change(x, i) : x;
  });
}

static LogicalResult replace(Builder &b, TexOp op, const TexArgs &args) {
  b.rewriter.replaceOpWithNewOp<TexOp>(op, op.getResultTypes(), args);
  return success();
}

// tex(coord, comparator, projector) -> tex(coord / projector, comparator / projector)
static LogicalResult lowerProjector(Builder &b, TexOp op) {
  TexArgs args = op.getArgs();
  Value projector = std::exchange(args.projector, nullptr);
  mapCoordinates(b, args, [&](Value x, unsigned) { return b.fdiv(x, projector); });
  if (args.comparator)
    args.comparator = b.fdiv(args.comparator, projector);
  return replace(b, op, args);
}

// fetch(coord, offset) -> fetch(coord + offset)
static LogicalResult lowerFetchOffset(Builder &b, TexOp op) {
  TexArgs args = op.getArgs();
  Value offset = std::exchange(args.offset, nullptr);
  mapCoordinates(b, args, [&](Value x, unsigned i) { return b.iadd(x, b.extract(offset, i)); });
  return replace(b, op, args);
}

// gather(offsets) -> vec(gather(offsets[0])[3], ..., gather(offsets[3])[3])
// The last texel of a gather is the one at the offset itself.
static LogicalResult lowerGatherOffsets(Builder &b, TexOp op) {
  TexArgs args = op.getArgs();
  Value offsets = std::exchange(args.offsets, nullptr), residency;
  Value texels = b.map(4, [&](unsigned i) {
    args.offset = b.slice(offsets, 2 * i, 2);
    auto gather = TexOp::create(b.rewriter, b.loc, op.getResultTypes(), args);
    if (Value code = gather.getResidency())
      residency = i ? b.select(b.make<IsResidentOp>(b.getInt(1), code), residency, code) : code;
    return b.extract(gather.getResult(), 3);
  });
  b.rewriter.replaceOp(op, ValueRange({texels, residency}).take_front(op->getNumResults()));
  return success();
}

static bool hasDerivatives(ShaderOp shader) {
  return !shader || shader.getStage() == Stage::Fragment ||
         shader.has(ShaderFlags::DerivativeQuads | ShaderFlags::DerivativeLinear);
}

// sample(bias, min_lod) -> sample(lod = max(bias, min_lod));  query_lod -> 0
static LogicalResult lowerImplicitLod(Builder &b, TexOp op) {
  if (op.getKind() == Tex::QueryLod) {
    b.rewriter.replaceOp(op, b.constant(op.getResult().getType(), 0));
    return success();
  }
  TexArgs args = op.getArgs();
  args.lod = args.bias ? std::exchange(args.bias, nullptr) : b.f32(0);
  if (args.minLod)
    args.lod = b.fmax(args.lod, std::exchange(args.minLod, nullptr));
  return replace(b, op, args);
}

/// `type`, with a 2D image in place of a rectangle.
static Type withoutRectangle(Type type) {
  MLIRContext *context = type.getContext();
  if (auto pointer = dyn_cast<PointerType>(type))
    return PointerType::get(withoutRectangle(pointer.getPointee()), pointer.getMode());
  if (auto array = dyn_cast<ArrayType>(type))
    return ArrayType::get(context, withoutRectangle(array.getElement()), array.getLength(),
                          array.getStride(), array.getSpec());
  if (auto combined = dyn_cast<SampledImageType>(type))
    return SampledImageType::get(context, cast<ImageType>(withoutRectangle(combined.getImage())));
  auto image = dyn_cast<ImageType>(type);
  return image ? ImageType::get(context, Dim::D2, image.getTexel(), image.getFlags(),
                                image.getFormat())
               : type;
}

// tex(coord, ddx, ddy) -> tex(coord / size, ddx / size, ddy / size)
static void normalize(RewriterBase &rewriter, TexOp op) {
  rewriter.setInsertionPoint(op);
  Builder b(rewriter, op);
  TexArgs args = op.getArgs(), query{Tex::Size, args.image};
  query.lod = b.i32(0);
  Type type = getVectorType(b.getInt(32), 2 + op.getImage().getType().isArrayed());
  Value size = b.convert(Alu::I2F, b.getFloat(32), b.slice(b.make<TexOp>(type, query), 0, 2));
  mapCoordinates(b, args, [&](Value x, unsigned i) { return b.fdiv(x, b.extract(size, i)); });
  for (Value *gradient : {&args.ddx, &args.ddy})
    if (*gradient)
      *gradient = b.fdiv(*gradient, size);
  (void)replace(b, op, args);
}

/// The type of an image says how its coordinates count, so all that comes from the variable
/// changes at once.
static LogicalResult lowerRectangle(VarOp var, PatternRewriter &rewriter) {
  if (var.getMode() != Mode::Handle)
    return failure();
  Type type = stripArrays(var.getPointee());
  auto combined = dyn_cast<SampledImageType>(type);
  ImageType image = combined ? combined.getImage() : dyn_cast<ImageType>(type);
  if (!image || image.getDim() != Dim::Rect)
    return failure();

  SmallVector<Operation *> retyped = {var};
  SmallVector<TexOp> filters;
  for (size_t next = 0; next < retyped.size(); ++next) {
    if (isa<SamplerType>(retyped[next]->getResult(0).getType()))
      continue;
    for (Operation *user : retyped[next]->getUsers()) {
      if (isa<DerefOp, LoadOp, DescriptorOp>(user))
        retyped.push_back(user);
      else if (!isa<TexOp, ImageLoadOp, ImageStoreOp, ImageAtomicOp>(user))
        return failure();
      else if (auto tex = dyn_cast<TexOp>(user); tex && tex.getSampler())
        filters.push_back(tex);
    }
  }
  for (Operation *op : retyped)
    rewriter.modifyOpInPlace(
        op, [&] { op->getResult(0).setType(withoutRectangle(op->getResult(0).getType())); });
  for (TexOp tex : filters)
    normalize(rewriter, tex);
  return success();
}

namespace {
struct LowerTex : OpRewritePattern<TexOp> {
  LowerTex(MLIRContext *context, const TexLowering &options)
      : OpRewritePattern(context, kExpandBenefit), options(options) {}

  LogicalResult matchAndRewrite(TexOp op, PatternRewriter &rewriter) const override {
    Builder b(rewriter, op);
    if (options.projectors && op.getProjector())
      return lowerProjector(b, op);
    if (options.fetchOffsets && op.getKind() == Tex::Fetch && op.getOffset())
      return lowerFetchOffset(b, op);
    if (options.gatherOffsets && op.getOffsets())
      return lowerGatherOffsets(b, op);
    if (options.implicitLod && op.hasImplicitLod() &&
        !hasDerivatives(op->getParentOfType<ShaderOp>()))
      return lowerImplicitLod(b, op);
    return failure();
  }

  TexLowering options;
};
} // namespace

void populateLowerTexPatterns(RewritePatternSet &patterns, const TexLowering &options) {
  patterns.add<LowerTex>(patterns.getContext(), options);
  if (options.rectangles)
    patterns.add(lowerRectangle, kExpandBenefit);
}

} // namespace tepui::nir
