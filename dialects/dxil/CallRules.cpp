// The rules of Microsoft's validator on the arguments of operations.

#include "tepui/dialects/dxil/Rules.h"

using namespace mlir;

namespace tepui::dxil {

static LogicalResult verifyElementAccess(CallOp call, const Declarations &declarations) {
  ArrayRef<ElementOp> signature = declarations.getSignature(getAccessedSignature(call.getOpcode()));
  uint64_t id = call.getArgument(0).getConstant().value_or(signature.size());
  if (id >= signature.size())
    return call.emitOpError("names no element of the signature");
  const Element &element = ElementOp(signature[id]).getInfo();
  if (call.getArgument(1).getConstant() >= element.rows ||
      call.getArgument(2).getConstant().value_or(4) >= element.columns)
    return call.emitOpError("is outside its element");

  bool isFlat = element.interpolation == Interpolation::Constant;
  bool inPatchFunction = call->getParentOp() != declarations.functions.front();
  switch (call.getOpcode()) {
  case Opcode::LoadInput:
    if (unsigned vertices = declarations.info.getInputVertexCount();
        vertices
            ? call.getArgument(3).isUndefined() || call.getArgument(3).getConstant() >= vertices
            : !call.getArgument(3).isUndefined())
      return call.emitOpError("names a vertex that the input does not have");
    return success();
  case Opcode::AttributeAtVertex:
    return isFlat ? success() : call.emitOpError("needs an input that is not interpolated");
  case Opcode::StorePatchConstant:
  case Opcode::LoadOutputControlPoint:
    return inPatchFunction ? success() : call.emitOpError("belongs in the patch-constant function");
  case Opcode::StoreOutput:
    return inPatchFunction ? call.emitOpError("belongs in the entry function") : success();
  case Opcode::LoadPatchConstant:
    return success();
  default:
    if (element.interpolation <= Interpolation::Constant || element.semantic == Semantic::Position)
      return call.emitOpError("needs an input that is interpolated, other than the position");
    return success();
  }
}

namespace {

/// The arguments of an access that are undefined, and those that must be.
class Access {
public:
  Access(CallOp call, const Resource &resource)
      : call(call), resource(resource), shape(kShapes[unsigned(resource.kind)]),
        isBuffer(resource.kind >= ResourceKind::TypedBuffer), isCube(!isBuffer && !shape.offsets),
        isMultisampled(resource.isMultisampled()) {}

  /// Whether the operation suits the kind of the resource, and has its coordinates.
  bool fits() {
    switch (call.getOpcode()) {
    case Opcode::CBufferLoadLegacy:
      return true;
    case Opcode::GetDimensions:
      return fitsQuery();
    case Opcode::CalculateLOD:
      return !isBuffer && !isMultisampled && has(2, 3, isCube ? 3 : shape.offsets);
    case Opcode::TextureGather:
    case Opcode::TextureGatherCmp:
      return !isMultisampled && (isCube || shape.offsets == 2) && hasTexels() &&
             has(2, 4, shape.coordinates) && hasOffsets(6, 2);
    case Opcode::TextureLoad: {
      bool isTexture = resource.resourceClass == ResourceClass::SRV;
      return !isBuffer && !isCube && has(1, 1, isTexture || isMultisampled) &&
             has(2, 3, shape.coordinates) && (isTexture ? hasOffsets(5, 3) : has(5, 3, 0));
    }
    case Opcode::TextureStore:
    case Opcode::TextureStoreSample:
      return !isBuffer && isMultisampled == (call.getOpcode() == Opcode::TextureStoreSample) &&
             has(1, 3, shape.coordinates) && hasValues(4);
    case Opcode::BufferLoad:
      return isBuffer && has(1, 2, 1);
    case Opcode::BufferStore:
      return isBuffer && has(1, 2, 1) && hasValues(3);
    case Opcode::RawBufferLoad:
      return !resource.isTyped() && has(1, 2, 1);
    case Opcode::RawBufferStore:
      return !resource.isTyped() && has(1, 2, 1) && hasValues(3);
    case Opcode::AtomicBinOp:
    case Opcode::AtomicCompareExchange:
      return !isMultisampled && (!resource.isTyped() || !holdsFloats()) &&
             has(call.getOpcode() == Opcode::AtomicBinOp ? 2 : 1, 3, shape.coordinates);
    default:
      return !isBuffer && !isMultisampled && hasTexels() && has(2, 4, shape.coordinates) &&
             hasOffsets(6, 3) && !(compares() && resource.kind == ResourceKind::Texture3D) &&
             resource.type != ComponentType::I64 && resource.type != ComponentType::U64;
    }
  }

  /// A bit for each argument that `fits` has judged.
  uint32_t judged = 0;

private:
  struct Shape {
    uint8_t coordinates, offsets, sizes;
  };
  /// By ResourceKind.
  static constexpr Shape kShapes[] = {{},        {1, 1, 1}, {2, 2, 2}, {2, 2, 2}, {3, 3, 3},
                                      {3, 0, 2}, {2, 1, 2}, {3, 2, 3}, {3, 2, 3}, {4, 0, 3},
                                      {1, 0, 1}, {1, 0, 1}, {},        {},        {}};

  /// Whether of the `slots` arguments from `first` on, just the first `count` are defined.
  bool has(unsigned first, unsigned slots, unsigned count) {
    judged |= llvm::maskTrailingOnes<uint32_t>(slots) << first;
    return llvm::all_of(llvm::seq(slots), [&](unsigned i) {
      return call.getArgument(first + i).isUndefined() == (i >= count);
    });
  }
  bool hasOffsets(unsigned first, unsigned slots) {
    return has(first, slots, 0) || has(first, slots, shape.offsets);
  }
  /// Four values and their mask. A texel is written whole.
  bool hasValues(unsigned first) {
    uint32_t mask = call.getArgument(first + 4).getConstant().value_or(0);
    return llvm::isMask_32(mask) && (resource.isTyped() ? mask == 15 : mask <= 15) &&
           has(first, 4, llvm::popcount(mask));
  }
  bool compares() { return call.getOperationInfo().has(OperationInfo::Compare); }
  bool holdsFloats() const { return resource.type >= ComponentType::F16; }
  bool hasTexels() {
    return holdsFloats() == isFloat(call.getInfo().overload) && (holdsFloats() || !compares());
  }
  /// The fourth member is the number of levels or samples.
  bool fitsQuery() {
    return (isBuffer ? has(1, 1, 0) : has(1, 1, 0) || has(1, 1, 1)) &&
           llvm::all_of(llvm::seq<unsigned>(shape.sizes, isBuffer ? 4 : 3),
                        [&](unsigned i) { return call.getResult(i).use_empty(); });
  }

  CallOp call;
  const Resource &resource;
  Shape shape;
  bool isBuffer, isCube, isMultisampled;
};

} // namespace

/// `open` gets the arguments that may be undefined.
static LogicalResult verifyResourceAccess(CallOp call, uint32_t &open) {
  const OperationInfo &operation = call.getOperationInfo();
  const Resource &resource = getResource(call.getOperand(0)).getInfo();
  bool takesSampler = operation.parameters.kinds[1] == ValueKind::Handle;
  bool fits = resource.resourceClass <= ResourceClass::UAV;
  if (operation.opcode == Opcode::CBufferLoadLegacy)
    fits = resource.resourceClass == ResourceClass::CBV;
  else if (operation.attribute == FunctionAttribute::None)
    fits = resource.resourceClass == ResourceClass::UAV;
  else if (takesSampler)
    fits = resource.resourceClass == ResourceClass::SRV;
  if (!fits)
    return call.emitOpError() << "cannot access a " << stringifyEnum(resource.resourceClass);

  if (operation.opcode == Opcode::CBufferLoadLegacy &&
      call.getArgument(1).getConstant() >= llvm::divideCeil(resource.size, 16))
    return call.emitOpError("reads past the end of the constant buffer");
  if (takesSampler) {
    const Resource &sampler = getResource(call.getOperand(1)).getInfo();
    if (sampler.resourceClass != ResourceClass::Sampler ||
        (operation.opcode != Opcode::CalculateLOD &&
         sampler.comparison != operation.has(OperationInfo::Compare)))
      return call.emitOpError("needs a sampler that compares if and only if the operation does");
  }
  Access access(call, resource);
  if (!access.fits())
    return call.emitOpError() << "does not suit a " << stringifyEnum(resource.kind)
                              << " with these arguments, results and texels";
  open = access.judged;
  if (operation.has(OperationInfo::Sample))
    open |= operation.has(OperationInfo::Clamp) << (operation.parameters.count - 1);
  if (operation.opcode == Opcode::SampleGrad || operation.opcode == Opcode::SampleCmpGrad)
    open |= 0b110110 << (operation.parameters.count - 7);
  return success();
}

/// The place of an argument that must be a constant, and a bit for each value that it may have.
static std::pair<unsigned, uint32_t> getChoice(Opcode opcode, const ShaderInfo &info) {
  // clang-format off
  switch (opcode) {
  case Opcode::ThreadId:
  case Opcode::GroupId:
  case Opcode::ThreadIdInGroup: return {0, 0b111};
  case Opcode::DomainLocation: return {0, info.domain == Domain::Triangle ? 0b111 : 0b11};
  case Opcode::EmitStream:
  case Opcode::CutStream: return {0, info.streamMask};
  case Opcode::Barrier: return {0, 0xffff};
  case Opcode::TextureGather:
  case Opcode::TextureGatherCmp: return {8, 0b1111};
  case Opcode::CalculateLOD: return {5, 0b11};
  case Opcode::AtomicBinOp: return {1, 0x1ff};
  case Opcode::RawBufferLoad: return {3, 1 << 1 | 1 << 3 | 1 << 7 | 1 << 15};
  case Opcode::AttributeAtVertex: return {3, 0b111};
  case Opcode::WaveActiveOp: return {1, 0b1111};
  case Opcode::WavePrefixOp: return {1, 0b11};
  case Opcode::WaveActiveBit:
  case Opcode::QuadOp: return {1, 0b111};
  default: return {};
  }
  // clang-format on
}

static LogicalResult verifyArguments(CallOp call, const ShaderInfo &info, uint32_t open) {
  Opcode opcode = call.getOpcode();
  unsigned count = call.getOperationInfo().parameters.count;
  for (unsigned position = 0; position < count; ++position)
    if (call.getArgument(position).isUndefined() && !(open >> position & 1))
      return call.emitOpError("needs argument ") << position;
  auto [position, values] = getChoice(opcode, info);
  if (values)
    if (uint64_t value = call.getArgument(position).getConstant().value_or(32);
        value >= 32 || !(values >> value & 1))
      return call.emitOpError("needs a constant in its range as argument ") << position;
  if ((opcode == Opcode::RawBufferLoad || opcode == Opcode::RawBufferStore) &&
      !llvm::isPowerOf2_64(call.getArgument(count - 1).getConstant().value_or(0)))
    return call.emitOpError("needs a constant power of two as its alignment");
  if (opcode == Opcode::SampleBias || opcode == Opcode::SampleCmpBias) {
    auto bias =
        llvm::bit_cast<float>(uint32_t(call.getArgument(count - 2).getConstant().value_or(0)));
    if (bias < -16 || bias > 15.99f)
      return call.emitOpError("has a constant bias outside [-16, 15.99]");
  }
  return success();
}

/// The status of an access goes straight into CheckAccessFullyMapped, which takes nothing else.
static LogicalResult verifyStatus(CallOp call) {
  auto isCheck = [](Operation *op) {
    return isa<CallOp>(op) && cast<CallOp>(op).getOpcode() == Opcode::CheckAccessFullyMapped;
  };
  auto checked = isCheck(call) ? dyn_cast_if_present<OpResult>(call.getArgument(0).value) : nullptr;
  if (isCheck(call)
          ? !checked || checked.getResultNumber() != 4
          : call.getNumResults() == 5 && !llvm::all_of(call.getResult(4).getUsers(), isCheck))
    return call.emitOpError("must pass the status of an access to CheckAccessFullyMapped alone");
  return success();
}

static bool isInfinite(Argument argument, ValueKind kind) {
  uint64_t bits = argument.getConstant().value_or(0);
  return kind == ValueKind::F16 ? (bits & 0x7fff) == 0x7c00 : (bits & 0x7fffffff) == 0x7f800000;
}

LogicalResult verifyCall(CallOp call, const Declarations &declarations) {
  const OperationInfo &operation = call.getOperationInfo();
  uint32_t open = operation.opcode == Opcode::LoadInput ? 1 << 3 : 0;
  if ((operation.has(OperationInfo::Element) && failed(verifyElementAccess(call, declarations))) ||
      (operation.parameters.kinds[0] == ValueKind::Handle &&
       failed(verifyResourceAccess(call, open))))
    return failure();
  if (operation.opcode == Opcode::OutputControlPointID &&
      call->getParentOp() != declarations.functions.front())
    return call.emitOpError("belongs in the entry function");
  if (rejectsInfinity(operation.opcode) && isInfinite(call.getArgument(0), call.getInfo().overload))
    return call.emitOpError("takes an infinite constant");
  if (operation.opcode == Opcode::Barrier) {
    uint64_t mode = call.getArgument(0).getConstant().value_or(0);
    constexpr unsigned uavFences = GlobalFence | GroupFence;
    if (declarations.info.stage == Stage::Compute
            ? mode <= SyncGroup || (mode & uavFences) == uavFences
            : mode != GlobalFence)
      return call.emitOpError("has a mode that this stage does not allow");
  }
  return failure(failed(verifyArguments(call, declarations.info, open)) ||
                 failed(verifyStatus(call)));
}

} // namespace tepui::dxil
