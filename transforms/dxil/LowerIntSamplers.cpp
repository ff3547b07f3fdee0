// Before shader model 6.7 an integer texture can only be fetched from, so code does the sampler's
// work. Integers are never filtered, which leaves choosing the level and wrapping.

#include "tepui/dialects/dxil/Ops.h"
#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Builder.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Tex;

namespace tepui::dxil {
namespace {

class Sampler {
public:
  Sampler(nir::Builder &b, nir::TexOp op, const SamplerState &state)
      : b(b), tex(op.getArgs()), state(state), image(op.getImage().getType()), i32(b.getInt(32)),
        f32(b.getFloat(32)) {}

  Value sample(Type type) {
    Value level = getLevel(), size = getSize(level), isBorder = b.boolean(false);
    Value coordinates = b.map(image.getRank() + image.isArrayed(), [&](unsigned i) {
      Value x = b.extract(tex.coord, i), extent = b.extract(size, i);
      if (i == image.getRank())
        return clamp(toInt(b.fround(x)), extent);
      if (image.getDim() != nir::Dim::Rect)
        x = b.fmul(x, toFloat(extent));
      x = toInt(b.ffloor(x));
      if (tex.offset)
        x = b.iadd(x, b.extract(tex.offset, i));
      if (state.wrap[i] == Wrap::Border)
        isBorder = b.ior(isBorder, b.uge(x, extent));
      return wrap(state.wrap[i], x, extent);
    });
    nir::TexArgs fetch = {Tex::Fetch, tex.image};
    fetch.coord = coordinates;
    fetch.lod = level;
    Value texel = b.make<nir::TexOp>(type, fetch);
    return b.map(4, [&](unsigned i) {
      Value border = b.constant(nir::getScalarType(type), state.border[i]);
      return b.select(isBorder, border, b.extract(texel, i));
    });
  }

private:
  Value toInt(Value x) { return b.convert(Alu::F2I, i32, x); }
  Value toFloat(Value x) { return b.convert(Alu::U2F, f32, x); }
  Value clamp(Value x, Value count) {
    Value last = b.isub(count, 1);
    return b.imin(b.imax(x, 0), last);
  }
  /// x for x >= 0, and -1 - x below.
  Value mirror(Value x) { return b.ixor(x, b.ishr(x, 31)); }

  Value wrap(Wrap mode, Value x, Value extent) {
    switch (mode) {
    case Wrap::Repeat:
      return b.imod(x, extent);
    case Wrap::Mirror: {
      Value last = b.isub(extent, 1);
      return b.isub(last, mirror(b.isub(b.imod(x, b.ishl(extent, 1)), extent)));
    }
    case Wrap::MirrorOnce:
      return clamp(mirror(x), extent);
    default:
      return clamp(x, extent);
    }
  }

  Value getSize(Value level) {
    nir::TexArgs query = {Tex::Size, tex.image};
    query.lod = level;
    return b.make<nir::TexOp>(nir::getVectorType(i32, image.getRank() + image.isArrayed()), query);
  }

  Value getLod() {
    if (tex.lod)
      return tex.lod;
    if (tex.ddx) {
      Value size = toFloat(b.slice(getSize(b.i32(0)), 0, image.getRank()));
      Value dx = b.fmul(tex.ddx, size), dy = b.fmul(tex.ddy, size), xx = b.fdot(dx, dx);
      return b.fmul(b.flog2(b.fmax(xx, b.fdot(dy, dy))), 0.5);
    }
    nir::TexArgs query = {Tex::QueryLod, tex.image, tex.sampler,
                          b.slice(tex.coord, 0, image.getRank())};
    // The query includes the bias of the sampler that is bound.
    Value lod = b.extract(b.make<nir::TexOp>(nir::getVectorType(f32, 2), query), 1);
    return b.fsub(tex.bias ? b.fadd(lod, tex.bias) : lod, state.lodBias / 256.0);
  }

  /// The nearest level, with ties going down.
  Value getLevel() {
    if (!state.maxLevel || image.getDim() == nir::Dim::Rect)
      return b.i32(0);
    Value lod = b.fadd(getLod(), state.lodBias / 256.0);
    if (tex.minLod)
      lod = b.fmax(lod, tex.minLod);
    lod = b.fmin(b.fmax(lod, state.minLevel), state.maxLevel);
    Value level = toInt(b.fceil(b.fsub(lod, 0.5)));
    return clamp(level, b.make<nir::TexOp>(i32, nir::TexArgs{Tex::Levels, tex.image}));
  }

  nir::Builder &b;
  nir::TexArgs tex;
  const SamplerState &state;
  nir::ImageType image;
  Type i32, f32;
};

/// sample(integer texture) -> fetch
Value lowerSample(nir::Builder &b, nir::TexOp op) {
  Type type = op.getResult().getType();
  if (op.getKind() != Tex::Sample || nir::isFloat(type) || op.getProjector() || op.getResidency() ||
      op.getImage().getType().getDim() == nir::Dim::Cube)
    return nullptr;
  nir::VarOp variable = nir::getVariable(op.getSampler());
  for (const SamplerState &state : getOptions(op).samplers)
    if (variable && state.binding == variable.getBinding() &&
        state.set == (variable.getSet() == nir::kNone ? 0 : variable.getSet()))
      return Sampler(b, op, state).sample(type);
  return nullptr;
}

} // namespace

void populateLowerIntSamplersPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::TexOp>(patterns, lowerSample);
}

} // namespace tepui::dxil
