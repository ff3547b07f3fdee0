// Gives samplers their ids, and does in code what OpenCL's samplers do and the hardware's do not.
// The formulas are those of section 8 of the OpenCL 1.2 specification.

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Tex;

namespace tepui::opencl {
namespace {

/// One read. The state is a value, so that what the launch or the source fixes folds away.
class Sample {
public:
  Sample(nir::Builder &b, nir::TexOp op, Value state)
      : b(b), tex(op.getArgs()), state(state), image(op.getImage().getType()),
        count(image.getRank() + image.isArrayed()), isNormalized(has(kNormalizedCoords)),
        isLinear(has(kFilterLinear)) {
    nir::TexArgs query = {Tex::Size, tex.image};
    query.lod = b.i32(0);
    size = b.make<nir::TexOp>(nir::getVectorType(b.getInt(32), count), query);
  }

  /// Not every device can sample integers. And a fetch names its texel exactly, where dividing by
  /// the size might not.
  bool isFetch() {
    return !isa<FloatType>(image.getTexel()) ||
           (nir::getConstant(isNormalized) == 0 && nir::getConstant(isLinear) == 0);
  }

  /// Outside the image a fetch gives the border colour.
  Value fetch(Type type) {
    nir::TexArgs args = {Tex::Fetch, tex.image};
    args.coord =
        b.map(count, [&](unsigned i) { return i < image.getRank() ? getTexel(i) : getLayer(); });
    args.lod = b.i32(0);
    return b.make<nir::TexOp>(type, args);
  }

  Value getNormalizedCoordinates() {
    return b.map(count, [&](unsigned i) {
      if (i == image.getRank())
        return toFloat(getLayer());
      Value x = b.extract(tex.coord, i), place = b.select(isLinear, x, b.fadd(b.ffloor(x), 0.5));
      return b.select(isNormalized, x, b.fdiv(place, toFloat(b.extract(size, i))));
    });
  }

private:
  Value has(SamplerBits flag) { return b.ine(b.iand(state, uint32_t(flag)), 0); }
  Value isMode(SamplerBits mode) {
    return b.ieq(b.iand(state, uint32_t(kAddressMask)), uint32_t(mode));
  }
  Value toFloat(Value x) { return b.convert(Alu::U2F, b.getFloat(32), x); }

  /// Whole numbers that are far outside any image stay outside, and within an integer's range.
  Value toInt(Value x, Alu rounding) {
    if (nir::AluOp exact = nir::matchAlu(x, Alu::I2F);
        exact && nir::getWidth(exact.getOperand(0).getType()) == 32)
      return exact.getOperand(0);
    Value whole = b.fmin(b.fmax(b.apply(rounding, {x}), -1), 0x1p30);
    return b.convert(Alu::F2I, b.getInt(32), whole);
  }

  Value getCoordinate(unsigned i) {
    nir::Component source = nir::trace({tex.coord, i});
    nir::AluOp vector = nir::matchAlu(source.value, Alu::I2F);
    if (!vector)
      return b.extract(source);
    return b.convert(Alu::I2F, b.getFloat(32), b.extract(vector.getOperand(0), source.index));
  }

  Value clamp(Value x, unsigned axis) {
    Value last = b.isub(b.extract(size, axis), 1);
    return b.imin(b.imax(x, 0), last);
  }

  Value getLayer() {
    return clamp(toInt(getCoordinate(image.getRank()), Alu::FRound), image.getRank());
  }

  Value getTexel(unsigned axis) {
    Value x = getCoordinate(axis), extent = b.extract(size, axis), repeats = isMode(kAddressRepeat);
    if (nir::getConstant(isNormalized) != 0) {
      Value mirrored = b.fabs(b.fsub(x, b.fmul(b.fround(b.fmul(x, 0.5)), 2)));
      Value wrapped = b.select(isMode(kAddressMirroredRepeat), mirrored, x);
      wrapped = b.select(repeats, b.fsub(x, b.ffloor(x)), wrapped);
      x = b.select(isNormalized, b.fmul(wrapped, toFloat(extent)), x);
    }
    Value texel = toInt(x, Alu::FFloor);
    texel = b.select(b.iand(repeats, b.ieq(texel, extent)), 0, texel);
    Value isBounded = b.iand(state, uint32_t(kAddressClampToEdge | kAddressMirroredRepeat));
    return b.select(b.ine(isBounded, 0), clamp(texel, axis), texel);
  }

  nir::Builder &b;
  nir::TexArgs tex;
  Value state, size;
  nir::ImageType image;
  unsigned count;
  Value isNormalized, isLinear;
};

class SamplerLowering {
public:
  explicit SamplerLowering(Kernel &kernel) : kernel(kernel), metadata(kernel.metadata) {
    for (KernelArgument &argument : metadata.arguments)
      if (argument.kind == KernelArgument::Sampler)
        argument.id = metadata.numSamplers++;
  }

  LogicalResult lower(nir::TexOp op) {
    auto literal = op.getSampler().getDefiningOp<nir::ConstSamplerOp>();
    FailureOr<unsigned> index = literal ? 0 : kernel.findArgument(op.getSampler(), op);
    if (failed(index))
      return failure();
    nir::Builder &b = kernel.at(op);
    Sample sample(b, op, literal ? b.i32(getBits(literal)) : getState(b, *index));
    if (sample.isFetch()) {
      op.getResult().replaceAllUsesWith(sample.fetch(op.getResult().getType()));
      op.erase();
      return success();
    }
    op.getCoordMutable().assign(sample.getNormalizedCoordinates());
    nir::VarOp variable =
        literal ? getVariable(getLiteralId(getBits(literal)), "")
                : getVariable(*metadata.arguments[*index].id, metadata.arguments[*index].name);
    op.getSamplerMutable().assign(nir::load(b, variable));
    return success();
  }

private:
  static uint32_t getBits(nir::ConstSamplerOp op) {
    return 2 * uint32_t(op.getAddressing()) | op.has(nir::SamplerFlags::Normalized) |
           (op.has(nir::SamplerFlags::Linear) ? kFilterLinear : kFilterNearest);
  }

  Value getState(nir::Builder &b, unsigned index) {
    auto known = kernel.launch.samplers.find(index);
    return known != kernel.launch.samplers.end()
               ? b.i32(known->second)
               : kernel.loadInput(metadata.arguments[index].offset);
  }

  uint32_t getLiteralId(uint32_t state) {
    for (const LiteralSampler &known : metadata.literalSamplers)
      if (known.state == state)
        return known.id;
    return metadata.literalSamplers.emplace_back(LiteralSampler{state, metadata.numSamplers++}).id;
  }

  nir::VarOp getVariable(uint32_t id, StringRef name) {
    nir::VarOp &variable = variables[id];
    if (!variable)
      variable = kernel.declareResource(nir::SamplerType::get(kernel.shader.getContext()),
                                        nir::Mode::Handle, name, kSamplerSet, id);
    return variable;
  }

  Kernel &kernel;
  Metadata &metadata;
  llvm::SmallDenseMap<uint32_t, nir::VarOp> variables;
};

} // namespace

LogicalResult lowerSamplers(Kernel &kernel) {
  SamplerLowering lowering(kernel);
  for (nir::TexOp op : kernel.samples)
    if (!op.getSampler().getDefiningOp<nir::LoadOp>() && failed(lowering.lower(op)))
      return failure();
  return success();
}

} // namespace tepui::opencl
