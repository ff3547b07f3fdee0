// Rules and effects of system values, images and operations across invocations.

#include "tepui/dialects/nir/Ops.h"
#include "tepui/dialects/nir/Verify.h"

#include <cmath>

using namespace mlir;
using namespace tepui::nir;

#define GET_OP_CLASSES
#include "tepui/dialects/nir/StageOps.cpp.inc"

void NirDialect::registerStageOps() {
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/nir/StageOps.cpp.inc"
      >();
}

Type SystemValueOp::getTypeOf(MLIRContext *context, SystemValue kind) {
  Type i32 = IntegerType::get(context, 32), f32 = Float32Type::get(context);
  switch (kind) {
  case SystemValue::IsIndexed:
  case SystemValue::FrontFacing:
  case SystemValue::FullyCovered:
    return IntegerType::get(context, 1);
  case SystemValue::PointCoord:
  case SystemValue::SamplePosition:
    return getVectorType(f32, 2);
  case SystemValue::TessCoord:
  case SystemValue::BaryCoord:
  case SystemValue::BaryCoordNoPersp:
    return getVectorType(f32, 3);
  case SystemValue::FragCoord:
    return getVectorType(f32, 4);
  case SystemValue::LocalIndex:
    return i32;
  default:
    if (kind >= SystemValue::GlobalId && kind <= SystemValue::GlobalSize)
      return getVectorType(i32, 3);
    return getVectorType(i32, kind >= SystemValue::SubgroupEqMask ? 4 : 1);
  }
}

LogicalResult SystemValueOp::verify() {
  Type expected = getTypeOf(getContext(), getKind());
  bool isId = getKind() >= SystemValue::GlobalId && getKind() <= SystemValue::GlobalSize;
  Type wide = getVectorType(IntegerType::get(getContext(), 64), getNumComponents(expected));
  if (getType() != expected && !(isId && getType() == wide))
    return emitOpError("must give ") << expected;
  return success();
}

static constexpr Value TexArgs::*kTexOperands[] = {
    &TexArgs::image,      &TexArgs::sampler, &TexArgs::coord,   &TexArgs::projector,
    &TexArgs::comparator, &TexArgs::bias,    &TexArgs::lod,     &TexArgs::ddx,
    &TexArgs::ddy,        &TexArgs::offset,  &TexArgs::offsets, &TexArgs::minLod,
    &TexArgs::sample};

void TexOp::build(OpBuilder &, OperationState &state, TypeRange types, const TexArgs &args) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.kind = args.kind;
  properties.component = args.component;
  for (auto [size, member] : llvm::zip_equal(properties.operandSegmentSizes, kTexOperands))
    if ((size = bool(args.*member)))
      state.operands.push_back(args.*member);
  state.addTypes(types);
}

TexArgs TexOp::getArgs() {
  TexArgs args{getKind()};
  args.component = getComponent();
  unsigned next = 0;
  for (auto [size, member] : llvm::zip_equal(getProperties().operandSegmentSizes, kTexOperands))
    if (size)
      args.*member = getOperand(next++);
  return args;
}

void TexOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (hasImplicitLod() || getBias())
    effects.emplace_back(MemoryEffects::Read::get());
}

/// Whether `value` has `count` 32-bit components of this kind.
static bool isWords(Value value, unsigned count, bool isFloat) {
  Shape shape = value ? getShape(value.getType()) : Shape();
  return shape.width == 32 && shape.count == count && shape.isFloat == isFloat;
}

static LogicalResult verifyTexel(Operation *op, ImageType image, Type type, unsigned count) {
  if (getNumComponents(type) != count || isFloat(type) != isa<FloatType>(image.getTexel()) ||
      getWidth(type) < 16 || (getWidth(type) == 64) != image.getTexel().isInteger(64))
    return op->emitOpError("needs ") << count << " components of the image's kind, not " << type;
  return success();
}

static bool canApply(Tex kind, ImageType image) {
  Dim dim = image.getDim();
  bool hasLevels = dim != Dim::Buffer && !image.isMultisampled();
  switch (kind) {
  case Tex::Gather:
    return hasLevels && dim != Dim::D1 && dim != Dim::D3;
  case Tex::Fetch:
    return dim != Dim::Cube;
  case Tex::Size:
    return true;
  case Tex::Samples:
    return image.isMultisampled();
  default:
    return hasLevels;
  }
}

/// The name of an operand that has no meaning beside the others, if there is one.
static StringRef findNeedless(const TexArgs &args, ImageType image) {
  bool samples = args.kind == Tex::Sample, gathers = args.kind == Tex::Gather;
  bool filters = samples || gathers, reads = filters || args.kind == Tex::Fetch;
  bool isCube = image.getDim() == Dim::Cube;
  const std::tuple<StringRef, Value, bool> operands[] = {
      {"coord", args.coord, reads || args.kind == Tex::QueryLod},
      {"projector", args.projector, samples},
      {"comparator", args.comparator, filters && isa<FloatType>(image.getTexel())},
      {"lod", args.lod, reads || args.kind == Tex::Size},
      {"bias", args.bias, filters && !args.lod && !args.ddx},
      {"ddx", args.ddx, samples && !args.lod},
      {"offset", args.offset, reads && !isCube && image.getDim() != Dim::Buffer},
      {"offsets", args.offsets, gathers && !isCube && !args.offset},
      {"min_lod", args.minLod, filters && !args.lod}};
  for (auto [name, value, hasMeaning] : operands)
    if (value && !hasMeaning)
      return name;
  return {};
}

LogicalResult TexOp::verify() {
  ImageType image = getImage().getType();
  TexArgs args = getArgs();
  unsigned rank = image.getRank();
  bool filters = args.kind == Tex::Sample || args.kind == Tex::Gather || args.kind == Tex::QueryLod;
  bool reads = filters || args.kind == Tex::Fetch;
  if (filters != bool(args.sampler))
    return emitOpError(filters ? "needs a sampler" : "takes no sampler");
  if (reads && image.isStorage())
    return emitOpError("cannot read a storage image");
  unsigned coords = rank + (image.isArrayed() && args.kind != Tex::QueryLod);
  if (reads && !isWords(args.coord, coords, filters))
    return emitOpError("needs ") << coords << (filters ? " float" : " integer") << " coordinates";
  if ((args.lod && !isWords(args.lod, 1, filters)) ||
      ((args.ddx || args.ddy) && !(isWords(args.ddx, rank, true) && isWords(args.ddy, rank, true))))
    return emitOpError("has a level of detail or gradients of the wrong type");
  if ((args.offset && !isWords(args.offset, rank, false)) ||
      (args.offsets && !isWords(args.offsets, 8, false)) || args.component > 3)
    return emitOpError("has an offset or component that the image lacks");
  if (bool(args.sample) != (args.kind == Tex::Fetch && image.isMultisampled()))
    return emitOpError("takes a sample if, and only if, it fetches from a multisampled image");

  if (!canApply(args.kind, image))
    return emitOpError("cannot apply ") << stringifyTex(args.kind) << " to " << image;
  if (StringRef name = findNeedless(args, image); !name.empty())
    return emitOpError("cannot take ") << name << " with this image and these operands";

  Type type = getResult().getType();
  if (reads && args.kind != Tex::QueryLod)
    return verifyTexel(*this, image, type, args.kind == Tex::Sample && args.comparator ? 1 : 4);
  if (getResidency())
    return emitOpError("reads no texel, so it has no residency");
  unsigned sizes = rank - (image.getDim() == Dim::Cube) + image.isArrayed();
  if (!isWords(getResult(), args.kind == Tex::Size ? sizes : reads ? 2 : 1, reads))
    return emitOpError("cannot give ") << type;
  return success();
}

static LogicalResult verifyImageAccess(Operation *op, Value sample, Type texel, unsigned count) {
  auto image = cast<ImageType>(op->getOperand(0).getType());
  unsigned coords = image.getRank() + (image.isArrayed() && image.getDim() != Dim::Cube);
  if (!image.isStorage())
    return op->emitOpError("needs a storage image");
  if (image.getDim() == Dim::Subpass && !isa<ImageLoadOp>(op))
    return op->emitOpError("cannot write an input attachment");
  if (!isWords(op->getOperand(1), coords, false))
    return op->emitOpError("needs ") << coords << " integer coordinates";
  if (bool(sample) != image.isMultisampled())
    return op->emitOpError("takes a sample if, and only if, the image is multisampled");
  return verifyTexel(op, image, texel, count);
}

LogicalResult ImageLoadOp::verify() {
  return verifyImageAccess(*this, getSample(), getResult().getType(), 4);
}

LogicalResult ImageStoreOp::verify() {
  return verifyImageAccess(*this, getSample(), getValue().getType(), 4);
}

LogicalResult ImageAtomicOp::verify() {
  return failure(failed(verifyImageAccess(*this, getSample(), getType(), 1)) ||
                 failed(verifyAtomic(*this, getKind(), getData())));
}

LogicalResult DerivativeOp::verify() {
  return isFloat(getType()) ? success() : emitOpError("needs floats");
}

LogicalResult SubgroupOp::verify() {
  Builder builder(getContext());
  Type i1 = builder.getI1Type(), i32 = builder.getI32Type(), type = getType();
  auto require = [&](ArrayRef<Type> args, Type result) -> LogicalResult {
    if (getOperandTypes() == args && type == result)
      return success();
    return emitOpError("must have the type ") << builder.getFunctionType(args, result);
  };
  switch (getKind()) {
  case Subgroup::Elect:
    return require({}, i1);
  case Subgroup::All:
  case Subgroup::Any:
    return require(i1, i1);
  case Subgroup::AllEqual:
    return require(getNumOperands() ? getOperand(0).getType() : i32, i1);
  case Subgroup::Ballot:
    return require(i1, getVectorType(i32, 4));
  case Subgroup::Broadcast:
  case Subgroup::Shuffle:
  case Subgroup::QuadBroadcast:
    return require({type, i32}, type);
  default:
    return require(type, type);
  }
}

Alu ScanOp::getOpcode() {
  static constexpr Alu kOpcodes[] = {Alu::IAdd, Alu::IMul, Alu::IMin, Alu::IMax, Alu::UMin,
                                     Alu::UMax, Alu::IAnd, Alu::IOr,  Alu::IXor, Alu::FAdd,
                                     Alu::FMul, Alu::FMin, Alu::FMax};
  return kOpcodes[unsigned(getCombine())];
}

uint64_t ScanOp::getIdentity() {
  unsigned width = getWidth(getType());
  uint64_t ones = llvm::maskTrailingOnes<uint64_t>(width);
  // clang-format off
  switch (getCombine()) {
  case Combine::Imul: return 1;
  case Combine::Imin: return ones >> 1;
  case Combine::Imax: return ones ^ ones >> 1;
  case Combine::Umin:
  case Combine::Iand: return ones;
  case Combine::Fmul: return encodeFloat(1, width);
  case Combine::Fmin: return encodeFloat(INFINITY, width);
  case Combine::Fmax: return encodeFloat(-INFINITY, width);
  default: return 0;
  }
  // clang-format on
}

LogicalResult ScanOp::verify() {
  if (isFloat(getType()) != (getCombine() >= Combine::Fadd))
    return emitOpError("cannot work on ") << getType();
  if (getCluster() && (getKind() != Scan::Reduce || !llvm::isPowerOf2_32(getCluster())))
    return emitOpError("can only reduce clusters, whose size is a power of two");
  return success();
}
