// Converts samples, gathers, fetches, queries and accesses to storage images.

#include "tepui/conversions/nir_to_dxil/Emitter.h"

using namespace mlir;
using tepui::nir::Tex;

namespace tepui::dxil {

static constexpr const char *unknownImage = "a choice between images or samplers";

static nir::ImageType getImageType(Value image) { return cast<nir::ImageType>(image.getType()); }

/// Texels are read and written as 32-bit values. A 64-bit texel is two of them.
static ValueKind getTexelKind(Type type) {
  return nir::isFloat(type) ? ValueKind::F32 : ValueKind::I32;
}

/// Replaces the op by the texel of `call`, and its second result by whether that was resident.
static LogicalResult replaceByTexel(Emitter &e, CallOp call) {
  if (e.op->getNumResults() == 2 && !e.op->getResult(1).use_empty()) {
    // The validator wants the status to go straight into the check.
    Value resident = e.call(Opcode::CheckAccessFullyMapped, {call.getResult(4)}).getResult(0);
    e.rewriter.replaceAllUsesWith(e.op->getResult(1),
                                  e.resize(resident, e.getType(ValueKind::I32)));
  }
  Type type = nir::getScalarType(e.op->getResult(0).getType());
  return e.replace([&](unsigned i) {
    if (!type.isInteger(64))
      return e.resize(call.getResult(i), type);
    return i ? e.constant(type, i == 3) : e.join(call.getResult(0), call.getResult(1), type);
  });
}

static LogicalResult convertIsResident(nir::IsResidentOp op, Emitter &e) {
  return e.replace(e.compare(Predicate::Ne, op.getResidency(), e.constant(0)));
}

static void appendOffsets(Emitter &e, Arguments &arguments, Value offset, unsigned count) {
  e.appendComponents(arguments, offset, count);
  for (Argument &argument : MutableArrayRef(arguments).take_back(count))
    if (argument.value)
      argument = asImmediate(argument.value);
}

static LogicalResult emitFetch(Emitter &e, Value handle, Value coordinates, Value levelOrSample,
                               Value offset) {
  const Resource &resource = getResource(handle).getInfo();
  ValueKind kind = getTexelKind(e.op->getResult(0).getType());
  if (resource.kind == ResourceKind::TypedBuffer)
    return replaceByTexel(e, e.call(Opcode::BufferLoad, kind, {handle, coordinates}));
  Arguments arguments = {handle, levelOrSample};
  if (!levelOrSample && resource.resourceClass == ResourceClass::SRV)
    arguments.back() = 0;
  e.appendComponents(arguments, coordinates, 3);
  appendOffsets(e, arguments, offset, 3);
  return replaceByTexel(e, e.call(Opcode::TextureLoad, kind, arguments));
}

static Value clampBias(Emitter &e, Value bias) {
  std::optional<uint64_t> bits = getBits(bias);
  return bits ? e.getFloat(
                    std::clamp<double>(nir::decodeFloat(*bits, 32), kLeastBias, kGreatestBias))
              : bias;
}

static LogicalResult emitSample(Emitter &e, const nir::TexArgs &tex, Arguments &arguments) {
  appendOffsets(e, arguments, tex.offset, 3);
  bool compares = bool(tex.comparator);
  if (compares)
    arguments.push_back(tex.comparator);
  Opcode opcode = compares ? Opcode::SampleCmp : Opcode::Sample;
  if (tex.lod && compares && getBits(tex.lod) == 0) {
    opcode = Opcode::SampleCmpLevelZero;
  } else if (tex.lod) {
    opcode = compares ? Opcode::SampleCmpLevel : Opcode::SampleLevel;
    arguments.push_back(tex.lod);
  } else if (tex.ddx) {
    opcode = compares ? Opcode::SampleCmpGrad : Opcode::SampleGrad;
    e.appendComponents(arguments, tex.ddx, 3);
    e.appendComponents(arguments, tex.ddy, 3);
  } else if (tex.bias && getBits(tex.bias) != 0) {
    opcode = compares ? Opcode::SampleCmpBias : Opcode::SampleBias;
    arguments.push_back(clampBias(e, tex.bias));
  }
  if (!tex.lod)
    arguments.push_back(tex.minLod);
  return replaceByTexel(e, e.call(opcode, getTexelKind(e.op->getResult(0).getType()), arguments));
}

static LogicalResult emitGather(Emitter &e, const nir::TexArgs &tex, Arguments &arguments) {
  if (tex.lod || tex.bias)
    return e.reject("a gather from a chosen level");
  appendOffsets(e, arguments, tex.offset, 2);
  arguments.push_back(tex.component);
  if (tex.comparator)
    arguments.push_back(tex.comparator);
  return replaceByTexel(e, e.call(tex.comparator ? Opcode::TextureGatherCmp : Opcode::TextureGather,
                                  getTexelKind(e.op->getResult(0).getType()), arguments));
}

static LogicalResult emitQuery(Emitter &e, const nir::TexArgs &tex, Value handle) {
  const Resource &resource = getResource(handle).getInfo();
  Argument level;
  if (resource.kind != ResourceKind::TypedBuffer && !resource.isMultisampled())
    level = tex.lod ? asImmediate(tex.lod) : Argument(0);
  CallOp size = e.call(Opcode::GetDimensions, {handle, level});
  if (tex.kind != Tex::Size)
    return e.replace(size.getResult(3));
  nir::ImageType type = getImageType(tex.image);
  bool countsFaces = type.getDim() == nir::Dim::Cube && type.isStorage();
  return e.replace([&](unsigned i) -> Value {
    return countsFaces && i == 2 ? e.binary(BinaryKind::UDiv, size.getResult(i), e.constant(6))
                                 : size.getResult(i);
  });
}

static LogicalResult convertTex(nir::TexOp op, Emitter &e) {
  nir::TexArgs tex = op.getArgs();
  Value image = getConverted(tex.image), sampler = getConverted(tex.sampler);
  if (!image || (tex.sampler && !sampler))
    return e.reject(unknownImage);
  if (tex.projector || tex.offsets)
    return e.reject("a projector or four gather offsets");
  Arguments arguments = {image, sampler};
  switch (tex.kind) {
  case Tex::Sample:
  case Tex::Gather:
    e.appendComponents(arguments, tex.coord, 4);
    return tex.kind == Tex::Sample ? emitSample(e, tex, arguments) : emitGather(e, tex, arguments);
  case Tex::Fetch:
    return emitFetch(e, image, tex.coord, tex.sample ? tex.sample : tex.lod, tex.offset);
  case Tex::QueryLod:
    e.appendComponents(arguments, tex.coord, getImageType(tex.image).getRank());
    arguments.resize(6);
    return e.replace([&](unsigned i) {
      arguments.back() = /*clamped=*/i == 0;
      return e.call(Opcode::CalculateLOD, arguments).getResult(0);
    });
  default:
    return emitQuery(e, tex, image);
  }
}

static LogicalResult convertImageLoad(nir::ImageLoadOp op, Emitter &e) {
  Value image = getConverted(op.getImage());
  return image ? emitFetch(e, image, op.getCoord(), op.getSample(), nullptr)
               : e.reject(unknownImage);
}

static LogicalResult convertImageStore(nir::ImageStoreOp op, Emitter &e) {
  Value image = getConverted(op.getImage());
  if (!image)
    return e.reject(unknownImage);
  bool isBuffer = getImageType(op.getImage()).getDim() == nir::Dim::Buffer;
  Arguments arguments = {image};
  e.appendComponents(arguments, op.getCoord(), isBuffer ? 2 : 3);
  Type type = nir::getScalarType(op.getValue().getType());
  ValueKind kind = getTexelKind(type);
  if (type.isInteger(64)) {
    auto [low, high] = e.split(e.getComponent(op.getValue(), 0));
    arguments.append({low, high, low, high});
  } else {
    bool isSigned = getImageType(op.getImage()).getTexel().isSignedInteger();
    for (unsigned i = 0; i < 4; ++i)
      arguments.push_back(e.resize(e.getComponent(op.getValue(), i), e.getType(kind), isSigned));
  }
  arguments.push_back(/*mask=*/15);
  if (op.getSample())
    arguments.push_back(op.getSample());
  e.call(isBuffer         ? Opcode::BufferStore
         : op.getSample() ? Opcode::TextureStoreSample
                          : Opcode::TextureStore,
         kind, arguments);
  return e.erase();
}

static LogicalResult convertImageAtomic(nir::ImageAtomicOp op, Emitter &e) {
  Value image = getConverted(op.getImage());
  if (!image || op.getSample())
    return e.reject(image ? "an atomic on a multisampled image" : unknownImage);
  Arguments coordinates;
  e.appendComponents(coordinates, op.getCoord(), 3);
  return emitResourceAtomic(e, op.getKind(), image, coordinates, op.getData());
}

void populateImagePatterns(RewritePatternSet &patterns) {
  addConversion<convertTex>(patterns);
  addConversion<convertIsResident>(patterns);
  addConversion<convertImageLoad>(patterns);
  addConversion<convertImageStore>(patterns);
  addConversion<convertImageAtomic>(patterns);
}

} // namespace tepui::dxil
