// Reads the instructions on textures and storage images.

#include "tepui/targets/spirv/Reader.h"

using namespace mlir;
using tepui::nir::Tex;

namespace tepui::spirv {

static constexpr unsigned kCompares = 1, kProjects = 2, kSparse = 4;

Value Reader::getImage(Id id, Value *sampler) {
  Leaves leaves = getLeaves(id);
  Op kind = getObject(id).type->op;
  if (!check(kind == Op::OpTypeSampledImage || (kind == Op::OpTypeImage && !sampler),
             sampler ? "needs a sampled image" : "needs an image"))
    return {};
  if (sampler)
    *sampler = leaves[1];
  return leaves[0];
}

/// The first `count` components of an operand that may have more, in 32 bits.
Value Reader::getCoord(Id id, unsigned count, bool isFloat) {
  Value value = getNumbers(id, 0, isFloat);
  Type scalar = isFloat ? b.getFloat(32) : b.getInt(32);
  unsigned given = nir::getNumComponents(value.getType());
  if (!check(given >= count, "has too few coordinates"))
    return b.undef(nir::getVectorType(scalar, count));
  value = given == count ? value : b.slice(value, 0, count);
  if (nir::getWidth(value.getType()) == 32)
    return value;
  return b.convert(isFloat ? nir::Alu::F2F : nir::Alu::I2I, scalar, value);
}

Value Reader::getTexelCoord(Id id, Value image) {
  auto type = cast<nir::ImageType>(image.getType());
  return getCoord(id, type.getRank() + (type.isArrayed() && type.getDim() != nir::Dim::Cube),
                  false);
}

nir::Access Reader::readImageOperands(Instruction in, size_t at, nir::TexArgs &args) {
  using Mask = spv::ImageOperandsMask;
  unsigned rank = cast<nir::ImageType>(args.image.getType()).getRank();
  nir::Access access = nir::Access::None;
  for (uint32_t bits = in [at++]; bits; bits &= bits - 1) {
    switch (Mask(bits & -bits)) {
    case Mask::Bias:
      args.bias = getCoord(in[at++], 1, true);
      break;
    case Mask::Lod:
      args.lod = getCoord(in[at++], 1, args.kind != Tex::Fetch);
      break;
    case Mask::Grad:
      args.ddx = getCoord(in[at++], rank, true);
      args.ddy = getCoord(in[at++], rank, true);
      break;
    case Mask::ConstOffset:
    case Mask::Offset:
      args.offset = getCoord(in[at++], rank, false);
      break;
    case Mask::ConstOffsets:
    case Mask::Offsets: {
      Leaves pairs = getLeaves(in[at++]);
      Type pair = nir::getVectorType(b.getInt(32), 2);
      if (check(llvm::equal(ValueRange(pairs).getTypes(), SmallVector<Type>(4, pair)),
                "needs four offsets"))
        args.offsets = b.map(8, [&](unsigned i) { return b.extract(pairs[i / 2], i % 2); });
      break;
    }
    case Mask::Sample:
      args.sample = getWords(in[at++]);
      break;
    case Mask::MinLod:
      args.minLod = getCoord(in[at++], 1, true);
      break;
    case Mask::MakeTexelAvailable:
    case Mask::MakeTexelVisible:
      ++at;
      [[fallthrough]];
    case Mask::NonPrivateTexel:
      access |= nir::Access::Coherent;
      break;
    case Mask::VolatileTexel:
      access |= nir::Access::Volatile | nir::Access::Coherent;
      break;
    default:
      break;
    }
  }
  return access;
}

/// The types of the results of an op that reads `count` components.
SmallVector<Type, 2> Reader::getTexelTypes(Instruction in, unsigned count, bool isSparse) {
  const TypeInfo &type = getType(in[1]);
  Type scalar = nir::getScalarType(
      getNumericType(isSparse && type.elements.size() == 2 ? type.elements[1]->id : type.id));
  SmallVector<Type, 2> types = {nir::getVectorType(scalar, count)};
  if (isSparse)
    types.push_back(b.getInt(32));
  return types;
}

void Reader::defineTexel(Instruction in, ValueRange results) {
  Value texel = results[0];
  if (failed)
    return;
  unsigned count = nir::getNumComponents(getType(in[1]).leaves.back());
  if (count < nir::getNumComponents(texel.getType()))
    texel = b.slice(texel, 0, count);
  define(in, results.size() == 2 ? Leaves{results[1], texel} : Leaves{texel});
}

void Reader::readTex(Instruction in, Tex kind, unsigned traits) {
  nir::TexArgs args{kind};
  if (!(args.image = getImage(in[3], kind == Tex::Fetch ? nullptr : &args.sampler)))
    return;
  auto image = cast<nir::ImageType>(args.image.getType());
  unsigned coords = image.getRank() + image.isArrayed();
  args.coord = getCoord(in[4], coords, kind != Tex::Fetch);
  if (traits & kProjects)
    args.projector = b.extract(getCoord(in[4], coords + 1, true), coords);
  size_t at = 5;
  Id component = 0;
  if (traits & kCompares)
    args.comparator = getCoord(in[at++], 1, true);
  else if (kind == Tex::Gather)
    component = in[at++];
  check(!args.comparator || image.getDim() != nir::Dim::D3, "cannot compare in a 3D image");
  readImageOperands(in, at, args);
  unsigned count = kind == Tex::Sample && args.comparator ? 1 : 4;
  SmallVector<Type, 2> types = getTexelTypes(in, count, traits & kSparse);
  auto build = [&](uint32_t channel) {
    args.component = channel & 3;
    return makeChecked<nir::TexOp>(types, args);
  };
  if (!component || traits & kSparse)
    return defineTexel(in, build(component ? getLiteral(component) : 0)->getResults());
  defineTexel(in, choose(component, {0, 1, 2, 3}, types[0],
                         [&](uint32_t channel) { return build(channel).getResult(); }));
}

void Reader::readImageQuery(Instruction in, Tex kind) {
  nir::TexArgs args{kind};
  if (!(args.image = getImage(in[3], kind == Tex::QueryLod ? &args.sampler : nullptr)))
    return;
  auto image = cast<nir::ImageType>(args.image.getType());
  if (kind == Tex::QueryLod) {
    Type scalar = nir::getScalarType(getNumericType(in[1]));
    args.coord = getCoord(in[4], image.getRank(), true);
    Value levels = makeChecked<nir::TexOp>(nir::getVectorType(b.getFloat(32), 2), args).getResult();
    return define(in, check(nir::isFloat(scalar), "must give floats")
                          ? b.convert(nir::Alu::F2F, scalar, levels)
                          : levels);
  }
  args.lod = in[4] ? getWords(in[4]) : Value();
  unsigned count = kind != Tex::Size
                       ? 1
                       : image.getRank() - (image.getDim() == nir::Dim::Cube) + image.isArrayed();
  Value answer = makeChecked<nir::TexOp>(nir::getVectorType(b.getInt(32), count), args).getResult();
  define(in, b.convert(nir::Alu::U2U, getIntegerType(in[1]), answer));
}

void Reader::readStorageImage(Instruction in) {
  bool writes = in.getOp() == Op::OpImageWrite;
  size_t at = writes ? 1 : 3;
  nir::TexArgs args{Tex::Fetch};
  if (!(args.image = getImage(in[at])))
    return;
  Value coord = getTexelCoord(in[at + 1], args.image);
  nir::Access access = readImageOperands(in, at + 2 + writes, args);
  if (args.lod)
    return unsupported("a level of detail on a storage image");
  if (auto load = args.image.getDefiningOp<nir::LoadOp>())
    access |= load.getAccess() & (nir::Access::Coherent | nir::Access::Volatile);
  if (!writes)
    return defineTexel(
        in, makeChecked<nir::ImageLoadOp>(getTexelTypes(in, 4, in.getOp() == Op::OpImageSparseRead),
                                          args.image, coord, args.sample, access)
                ->getResults());
  Value texel =
      getNumbers(in[3], 0, isa<FloatType>(cast<nir::ImageType>(args.image.getType()).getTexel()));
  Value zero = b.constant(nir::getScalarType(texel.getType()), 0);
  SmallVector<nir::Component, 4> padded;
  for (unsigned i = 0; i < 4; ++i)
    padded.push_back(i < nir::getNumComponents(texel.getType()) ? nir::Component{texel, i}
                                                                : nir::Component{zero});
  makeChecked<nir::ImageStoreOp>(args.image, coord, b.gather(padded), args.sample, access);
}

void Reader::readTexelPointer(Instruction in) {
  Pointer pointer = getPointer(in[3]);
  auto type = dyn_cast<nir::ImageType>(pointer.pointee);
  if (!check(type && getType(in[1]).op == Op::OpTypePointer, "needs a pointer to an image"))
    return;
  using nir::Format;
  check(llvm::is_contained({Format::Unknown, Format::R32f, Format::R32i, Format::R32ui,
                            Format::R64i, Format::R64ui},
                           type.getFormat()),
        "needs an image with one channel of 32 or 64 bits");
  if (binary.getDecoration(in[2], spv::Decoration::NonUniform))
    pointer.access |= nir::Access::NonUniform;
  Value image = b.make<nir::LoadOp>(type, materialize(pointer), pointer.access);
  Leaves leaves = {image, getTexelCoord(in[4], image)};
  if (type.isMultisampled())
    leaves.push_back(getWords(in[5]));
  objects[in[2]] = {&getType(in[1]), keep<Value>(leaves)};
}

bool Reader::readImageOp(Instruction in) {
  // clang-format off
  switch (in.getOp()) {
  case Op::OpImageSampleImplicitLod:
  case Op::OpImageSampleExplicitLod: readTex(in, Tex::Sample, 0); break;
  case Op::OpImageSampleDrefImplicitLod:
  case Op::OpImageSampleDrefExplicitLod: readTex(in, Tex::Sample, kCompares); break;
  case Op::OpImageSampleProjImplicitLod:
  case Op::OpImageSampleProjExplicitLod: readTex(in, Tex::Sample, kProjects); break;
  case Op::OpImageSampleProjDrefImplicitLod:
  case Op::OpImageSampleProjDrefExplicitLod: readTex(in, Tex::Sample, kProjects | kCompares); break;
  case Op::OpImageSparseSampleImplicitLod:
  case Op::OpImageSparseSampleExplicitLod: readTex(in, Tex::Sample, kSparse); break;
  case Op::OpImageSparseSampleDrefImplicitLod:
  case Op::OpImageSparseSampleDrefExplicitLod: readTex(in, Tex::Sample, kSparse | kCompares); break;
  case Op::OpImageFetch: readTex(in, Tex::Fetch, 0); break;
  case Op::OpImageSparseFetch: readTex(in, Tex::Fetch, kSparse); break;
  case Op::OpImageGather: readTex(in, Tex::Gather, 0); break;
  case Op::OpImageSparseGather: readTex(in, Tex::Gather, kSparse); break;
  case Op::OpImageDrefGather: readTex(in, Tex::Gather, kCompares); break;
  case Op::OpImageSparseDrefGather: readTex(in, Tex::Gather, kSparse | kCompares); break;
  case Op::OpImageQuerySize:
  case Op::OpImageQuerySizeLod: readImageQuery(in, Tex::Size); break;
  case Op::OpImageQueryLevels: readImageQuery(in, Tex::Levels); break;
  case Op::OpImageQuerySamples: readImageQuery(in, Tex::Samples); break;
  case Op::OpImageQueryLod: readImageQuery(in, Tex::QueryLod); break;
  case Op::OpImageRead:
  case Op::OpImageSparseRead:
  case Op::OpImageWrite: readStorageImage(in); break;
  case Op::OpImageTexelPointer: readTexelPointer(in); break;
  // clang-format on
  case Op::OpImageSparseTexelsResident:
    define(in, b.make<nir::IsResidentOp>(b.getInt(1), getWords(in[3])));
    break;
  case Op::OpImage:
    define(in, getImage(in[3]));
    markNonUniform(in[2]);
    break;
  case Op::OpSampledImage: {
    Leaves leaves = {getImage(in[3])};
    leaves.append(getLeaves(in[4]));
    define(in, leaves);
    markNonUniform(in[2]);
    break;
  }
  default:
    return false;
  }
  return true;
}

} // namespace tepui::spirv
