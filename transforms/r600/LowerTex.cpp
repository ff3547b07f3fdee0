// Turns texture operations and derivatives into fetches.

#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Dim;
using tepui::nir::Tex;

namespace tepui::r600 {

static nir::ImageType getType(Value image) { return cast<nir::ImageType>(image.getType()); }

static Args split(nir::Builder &b, Value vector) {
  Args args(4);
  for (unsigned i = 0; i < nir::getNumComponents(vector.getType()); ++i)
    args[i] = b.extract(vector, i);
  return args;
}

Args placeCoordinates(nir::Builder &b, Value image, Value coord) {
  Args args = split(b, coord);
  if (getType(image).getDim() == Dim::D1)
    std::swap(args[1], args[2]);
  args.pop_back();
  return args;
}

/// Before Evergreen, the channels that the format lacks are not filled in.
static Value fetchFromBuffer(nir::Builder &b, Type scalar, Value image, Value index) {
  Value texel = emitFour(b, FetchOpcode::VFETCH, scalar, {index}, image);
  if (getChip(b).isEvergreenOrLater())
    return texel;
  Value count = readDriverConstant(b, b.getInt(32), DriverConstant::BufferChannels, 0, image);
  return b.map(4, [&](unsigned i) {
    return i ? b.select(b.ult(i, count), b.extract(texel, i), int(i == 3)) : b.extract(texel, 0);
  });
}

Value getBufferSize(nir::Builder &b, Value descriptor) {
  if (!getChip(b).isEvergreenOrLater())
    return readDriverConstant(b, b.getInt(32), DriverConstant::BufferSize, 0, descriptor);
  return b.extract(emitFour(b, FetchOpcode::GET_BUFFER_RESINFO, b.getInt(32), {}, descriptor), 0);
}

Value fetchTexel(nir::Builder &b, Type scalar, Value image, Value coord, Value lod, Value sample) {
  if (getType(image).getDim() == Dim::Buffer)
    return fetchFromBuffer(b, scalar, image, coord);
  Instruction load(FetchOpcode::LD);
  Args args = placeCoordinates(b, image, coord);
  args.push_back(lod ? lod : b.i32(0));
  if (sample && !getChip(b).isEvergreenOrLater()) {
    args[3] = sample;
  } else if (sample) {
    // A map has four bits for each sample, which say where it is stored.
    Instruction readMap = load;
    readMap.modifier = 1, readMap.unnormalized = 15;
    Value map = b.extract(emitFour(b, readMap, b.getInt(32), args, image), 0);
    // A sample beyond the map stays out of range.
    args[3] = b.ior(b.iand(b.ushr(map, b.ishl(sample, 2)), 15), b.iand(sample, ~7u));
  }
  load.unnormalized = getType(image).isArrayed() ? 4 : 0;
  return emitFour(b, load, scalar, args, image);
}

/// The width, height and depth or layers of a level, and the number of levels.
static Value getExtent(nir::Builder &b, Value image, Value lod) {
  return emitFour(b, FetchOpcode::GET_TEXTURE_RESINFO, b.getInt(32), Args(4, lod ? lod : b.i32(0)),
                  image);
}

static Value getSize(nir::Builder &b, nir::TexOp op) {
  Value image = op.getImage();
  Type word = b.getInt(32);
  if (getType(image).getDim() == Dim::Buffer)
    return getBufferSize(b, image);
  Value extent = getExtent(b, image, op.getLod());
  return b.map(nir::getNumComponents(op.getResult().getType()), [&](unsigned i) {
    // The driver says how many cubes there are.
    if (i == 2 && getType(image).getDim() == Dim::Cube)
      return readDriverConstant(b, word, DriverConstant::CubeCount, 0, image);
    return b.extract(extent, i);
  });
}

static Value derive(nir::Builder &b, Value value, bool isVertical, bool isFine) {
  Instruction fetch(isVertical ? FetchOpcode::GET_GRADIENTS_V : FetchOpcode::GET_GRADIENTS_H);
  fetch.modifier = isFine && getChip(b).isEvergreenOrLater();
  return b.slice(emitFour(b, fetch, b.getFloat(32), split(b, value)), 0,
                 nir::getNumComponents(value.getType()));
}

namespace {
/// A sample, a gather or a query of the level of detail.
class Filter {
public:
  Filter(nir::Builder &b, nir::TexOp op) : b(b), tex(op.getArgs()), type(getType(tex.image)) {}

  Value lower(Type result) {
    if (type.getDim() == Dim::Cube)
      selectFace();
    else
      placeLayer();
    bool needsThird = type.isArrayed() || type.getDim() == Dim::Cube;
    fetch.unnormalized = needsThird ? 4 : 0;
    bool isLevelZero = tex.lod && nir::getConstant(tex.lod) == 0u;
    if (tex.comparator && needsThird && !isLevelZero && (tex.lod || tex.bias))
      useGradients();
    if (tex.kind == Tex::Gather && !nir::isFloat(result) && type.getDim() != Dim::Cube)
      centerIntegerGather();

    Value level = tex.lod ? tex.lod : tex.bias;
    if (isLevelZero && tex.comparator)
      level = nullptr;
    args.push_back(level ? level : tex.comparator);
    if (level && tex.comparator)
      args[2] = tex.comparator;
    for (Value gradient : {tex.ddx, tex.ddy})
      if (gradient)
        args.append(split(b, gradient));
    if (tex.offset && !setOffset())
      args.append(split(b, tex.offset));
    fetch.opcode = uint16_t(getOpcode(isLevelZero));
    fetch.modifier = tex.component;

    Value texel = emitFour(b, fetch, nir::getScalarType(result), args, {tex.image, tex.sampler});
    // The hardware has another order for both, until Cayman mends that of a gather.
    if (tex.kind == Tex::Gather && getChip(b).generation != Generation::Cayman)
      return b.gather({{texel, 1}, {texel, 2}, {texel, 0}, {texel, 3}});
    if (tex.kind == Tex::QueryLod)
      return b.gather({{texel, 1}, {texel, 0}});
    return b.slice(texel, 0, nir::getNumComponents(result));
  }

  /// Whether the offset fits the instruction, which then has it.
  bool setOffset() {
    uint64_t bits[nir::kMaxComponents] = {};
    if (!nir::getConstants(tex.offset, bits) ||
        llvm::any_of(bits, [](int32_t offset) { return !llvm::isInt<4>(offset); }))
      return false;
    fetch.u = bits[0], fetch.v = bits[1], fetch.w = bits[2];
    return true;
  }

private:
  FetchOpcode getOpcode(bool isLevelZero) const {
    using F = FetchOpcode;
    auto pick = [&](F plain, F compared) { return tex.comparator ? compared : plain; };
    if (tex.kind == Tex::QueryLod)
      return F::GET_LOD;
    if (tex.kind == Tex::Gather)
      return args.size() > 4 ? pick(F::GATHER4_O, F::GATHER4_C_O) : pick(F::GATHER4, F::GATHER4_C);
    if (tex.ddx)
      return pick(F::SAMPLE_G, F::SAMPLE_C_G);
    if (tex.lod)
      return pick(F::SAMPLE_L, isLevelZero ? F::SAMPLE_C_LZ : F::SAMPLE_C_L);
    return tex.bias ? pick(F::SAMPLE_LB, F::SAMPLE_C_LB) : pick(F::SAMPLE, F::SAMPLE_C);
  }

  bool hasLayer() const { return nir::getNumComponents(tex.coord.getType()) > type.getRank(); }

  void placeLayer() {
    args = placeCoordinates(b, tex.image, tex.coord);
    if (hasLayer())
      args[2] = b.fround(args[2].value);
  }

  // v * frsq(a) -> v, since the length of a direction does not count
  std::array<Value, 3> getDirection() {
    std::array<Value, 3> given, unscaled;
    Value scale;
    for (unsigned i = 0; i < 3; ++i)
      given[i] = b.extract(tex.coord, i);
    for (unsigned i = 0; i < 3; ++i) {
      nir::AluOp negation = nir::matchAlu(given[i], nir::Alu::FNeg);
      nir::AluOp product =
          nir::matchAlu(negation ? negation.getOperand(0) : given[i], nir::Alu::FMul);
      if (!product || product.isExact())
        return given;
      bool isFirst = nir::matchAlu(product.getOperand(0), nir::Alu::FRsq);
      Value factor = product.getOperand(!isFirst);
      if (!nir::matchAlu(factor, nir::Alu::FRsq) || (i && factor != scale))
        return given;
      scale = factor, unscaled[i] = product.getOperand(isFirst);
      if (negation)
        unscaled[i] = b.fneg(unscaled[i]);
    }
    return unscaled;
  }

  // direction -> (s / |2 major| + 1.5, t / |2 major| + 1.5, face + 8 * layer)
  void selectFace() {
    auto [x, y, z] = getDirection();
    Value cube = emitFour<AluOp>(b, AluOpcode::CUBE, x.getType(), {z, y, z, x, x, z, y, z});
    Value scale = b.frcp(b.fabs(b.extract(cube, 2))), face = b.extract(cube, 3);
    if (hasLayer())
      face = b.fmad(b.fmax(b.fround(b.extract(tex.coord, 3)), 0), 8, face);
    args = {b.fmad(b.extract(cube, 1), scale, 1.5), b.fmad(b.extract(cube, 0), scale, 1.5), face};
    if (tex.ddx)
      projectGradients();
  }

  // d(s / 2m) = (ds - s * dm / m) / 2m. Signs do not change the level of detail.
  void projectGradients() {
    Value size = b.fabs(b.slice(tex.coord, 0, 3)), face = args[2].value;
    Value x = b.extract(size, 0), y = b.extract(size, 1);
    Value isZ = b.fge(b.extract(size, 2), b.fmax(x, y)), isY = b.fge(y, x);
    auto orient = [&](Value v) {
      Value notZ =
          b.select(isY, b.gather({{v, 0}, {v, 2}, {v, 1}}), b.gather({{v, 2}, {v, 1}, {v, 0}}));
      return b.select(isZ, b.slice(v, 0, 3), notZ);
    };
    face = orient(tex.coord);
    Value inverse = b.frcp(b.extract(face, 2));
    for (Value *gradient : {&tex.ddx, &tex.ddy}) {
      Value d = orient(*gradient);
      Value along = b.fmul(b.slice(face, 0, 2), b.fmul(b.extract(d, 2), inverse));
      *gradient = b.fmul(b.fsub(b.slice(d, 0, 2), along), b.fmul(inverse, 0.5));
    }
  }

  Value getTexelSize(unsigned axis) {
    Value texels = b.extract(getExtent(b, tex.image, {}), axis);
    return b.frcp(b.convert(nir::Alu::I2F, b.getFloat(32), texels));
  }

  /// Four sources cannot hold a layer, a reference and a level, so gradients give the level.
  void useGradients() {
    unsigned rank = type.getDim() == Dim::D1 ? 1 : 2;
    Value scale = b.fexp2(tex.lod ? tex.lod : tex.bias);
    if (tex.lod) {
      tex.ddx = b.map(rank, [&](unsigned i) { return i ? b.f32(0) : getTexelSize(0); });
      tex.ddy = b.map(rank, [&](unsigned i) { return i ? getTexelSize(1) : b.f32(0); });
    } else {
      Value coord = b.slice(tex.coord, 0, type.getRank());
      tex.ddx = derive(b, coord, /*isVertical=*/false, /*isFine=*/false);
      tex.ddy = derive(b, coord, /*isVertical=*/true, /*isFine=*/false);
      if (type.getDim() == Dim::Cube)
        projectGradients();
    }
    tex.ddx = b.fmul(tex.ddx, scale), tex.ddy = b.fmul(tex.ddy, scale);
    tex.lod = tex.bias = nullptr;
  }

  /// The hardware picks the texels of an integer format as if for the nearest one.
  void centerIntegerGather() {
    for (unsigned axis : {0, 1})
      args[axis] = b.fmad(getTexelSize(axis), -0.5, args[axis].value);
  }

  nir::Builder &b;
  nir::TexArgs tex;
  nir::ImageType type;
  Instruction fetch;
  Args args;
};
} // namespace

/// Leaves what the hardware cannot do, and what `nir-lower-tex` has yet to take away.
static Value lowerTex(nir::Builder &b, nir::TexOp op) {
  Type type = op.getResult().getType();
  Value image = op.getImage();
  if (!hasWords(type) || op.getResidency() || op.getMinLod() || op.getProjector() ||
      op.getOffsets())
    return nullptr;
  if (op.getOffset() && op.getKind() != Tex::Gather &&
      (op.getKind() == Tex::Fetch || !Filter(b, op).setOffset()))
    return nullptr;
  switch (op.getKind()) {
  case Tex::Fetch:
    return fetchTexel(b, nir::getScalarType(type), image, op.getCoord(), op.getLod(),
                      op.getSample());
  case Tex::Size:
    return getSize(b, op);
  case Tex::Levels:
    return b.extract(getExtent(b, image, {}), 3);
  case Tex::Samples:
    return b.extract(emitFour(b, FetchOpcode::GET_NUMBER_OF_SAMPLES, type, Args(4), image), 3);
  default:
    return Filter(b, op).lower(type);
  }
}

static Value lowerDerivative(nir::Builder &b, nir::DerivativeOp op) {
  using D = nir::Derivative;
  D kind = op.getKind();
  if (!hasWords(op.getType()) ||
      ((kind == D::XFine || kind == D::YFine) && !getChip(b).isEvergreenOrLater()))
    return nullptr;
  return derive(b, op.getValue(), kind == D::Y || kind == D::YCoarse || kind == D::YFine,
                kind != D::XCoarse && kind != D::YCoarse);
}

void populateLowerTexPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::TexOp>(patterns, lowerTex);
  // One fetch takes a whole vector, so this comes before vectors are split.
  nir::addLowering<nir::DerivativeOp>(
      patterns, lowerDerivative, nir::DerivativeOp::getOperationName(), nir::kScalarizeBenefit + 1);
}

} // namespace tepui::r600
