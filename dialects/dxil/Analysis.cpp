// Derives shader flags and the lowest shader model by the rules of Microsoft's validator.

#include "tepui/dialects/dxil/Analysis.h"

using namespace mlir;

namespace tepui::dxil {

Declarations::Declarations(ShaderOp shader) : shader(shader), info(shader.getInfo()) {
  for (Operation &op : *shader.getBody()) {
    if (auto element = dyn_cast<ElementOp>(op))
      signatures[unsigned(element.getInfo().signature)].push_back(element);
    else if (auto resource = dyn_cast<ResourceOp>(op))
      resources[unsigned(resource.getInfo().resourceClass)].push_back(resource);
    else if (auto array = dyn_cast<ArrayOp>(op))
      globals.push_back(array);
    else if (auto function = dyn_cast<FunctionOp>(op))
      functions.push_back(function);
  }
}

bool Declarations::has(SignatureKind kind, Semantic semantic) const {
  return llvm::any_of(getSignature(kind),
                      [&](ElementOp op) { return op.getInfo().semantic == semantic; });
}

unsigned Declarations::countRows(SignatureKind kind, unsigned stream) const {
  unsigned rows = 0;
  for (ElementOp op : getSignature(kind)) {
    const Element &element = op.getInfo();
    if (element.stream == stream && element.isPacked(info.stage))
      rows = std::max(rows, element.row + element.rows);
  }
  return rows;
}

namespace {

class UsageCollector {
public:
  UsageCollector(const Declarations &declarations, Usage &usage)
      : declarations(declarations), info(declarations.info), usage(usage) {}

  void collect() {
    for (FunctionOp function : declarations.functions)
      visitFunction(function);
    cause = declarations.shader;
    visitTypes();
    visitSignatures();
    visitResources();
    set(ShaderFlag::NoRefactoring, info.noRefactoring);
    set(ShaderFlag::EarlyDepthStencil, info.earlyDepthStencil);
    // From 6.7, having no flags at all promises that UAVs do not alias. This one means nothing
    // alone.
    set(ShaderFlag::NativeLowPrecision, !usage.flags && info.model >= ShaderModel::SM6_7 &&
                                            !declarations.getResources(ResourceClass::UAV).empty());
    if (info.denormals != Denormals::Any)
      require(ShaderModel::SM6_2, "a mode for subnormal floats");
    if (info.waveSize)
      require(ShaderModel::SM6_6, "a required wave size");
  }

private:
  void set(ShaderFlag flag, bool condition = true) {
    usage.flags |= uint64_t(condition) << unsigned(flag);
  }

  void require(ShaderModel model, StringRef reason) {
    if (model <= usage.model)
      return;
    usage.model = model;
    usage.modelReason = reason;
    usage.modelCause = cause;
  }

  void noteType(Value value) {
    if (value.getType() != lastType) {
      lastType = value.getType();
      kinds |= maskOf({getKind(lastType)});
    }
  }

  void visitFunction(FunctionOp function) {
    lastSampleComparesWithBias = false;
    for (Block &block : function.getBody()) {
      usage.valueCount += block.getNumArguments();
      for (Value argument : block.getArguments())
        noteType(argument);
      for (Operation &op : block)
        visitInstruction(op);
    }
    set(ShaderFlag::SampleCmpGradientOrBias, lastSampleComparesWithBias);
  }

  void visitInstruction(Operation &op) {
    cause = &op;
    usage.valueCount += op.getNumResults();
    // An unused constant or member is not written.
    for (unsigned i = 0, count = op.getNumResults(); i < count; ++i)
      if (!op.getResult(i).use_empty() || (count == 1 && !isa<ConstantOp>(op)))
        noteType(op.getResult(i));

    if (auto call = dyn_cast<CallOp>(op)) {
      visitCall(call);
    } else if (auto binary = dyn_cast<BinaryOp>(op)) {
      if (binary.getKind() == BinaryKind::FDiv)
        set(ShaderFlag::DoubleExtensions, binary.getType().isF64());
    } else if (auto cast = dyn_cast<CastOp>(op)) {
      if (cast.getKind() >= CastKind::FPToUI && cast.getKind() <= CastKind::SIToFP)
        set(ShaderFlag::DoubleExtensions,
            cast.getType().isF64() || cast.getInput().getType().isF64());
    } else if (isa<AtomicOp>(op) && op.getResult(0).getType().isInteger(64)) {
      set(ShaderFlag::SharedAtomic64);
      require(ShaderModel::SM6_6, "a 64-bit atomic");
    } else if (auto handle = dyn_cast<HandleOp>(op)) {
      const Resource &resource = getResource(handle).getInfo();
      if (resource.resourceClass == ResourceClass::UAV && resource.isMultisampled()) {
        set(ShaderFlag::WritableMultisampling);
        require(ShaderModel::SM6_7, "a multisampled storage image");
      }
    }
  }

  void visitCall(CallOp call) {
    const OperationInfo &operation = call.getOperationInfo();
    // Raw buffer operations are only chosen below 6.2 for the sake of 16 bits.
    if (operation.model == ShaderModel::SM6_2 && getBitWidth(call.getInfo().overload) == 16)
      require(operation.model, "a 16-bit type");
    if (operation.model > usage.model)
      require(operation.model, stringifyEnum(operation.opcode));
    if (!usage.unavailable && !operation.isAvailableIn(info.stage))
      usage.unavailable = call;
    set(ShaderFlag::WaveOps, operation.has(OperationInfo::Wave));
    if (operation.has(OperationInfo::Gradient) && info.stage == Stage::Compute)
      require(ShaderModel::SM6_6, "a derivative in a compute shader");
    if (operation.has(OperationInfo::Element))
      visitElementAccess(call);
    if (operation.has(OperationInfo::Sample))
      visitSample(call, operation);

    switch (operation.opcode) {
    case Opcode::TextureLoad:
      visitOffsets(call, 5);
      [[fallthrough]];
    case Opcode::BufferLoad: {
      const Resource &resource = getResource(call.getOperand(0)).getInfo();
      set(ShaderFlag::TypedUavLoads, resource.resourceClass == ResourceClass::UAV &&
                                         resource.isTyped() && resource.components > 1);
      break;
    }
    case Opcode::AtomicBinOp:
    case Opcode::AtomicCompareExchange:
      if (call.getInfo().overload == ValueKind::I64) {
        ResourceOp resource = getResource(call.getOperand(0));
        usage.atomic64Resources.insert(resource);
        set(ShaderFlag::TypedAtomic64, resource.getInfo().isTyped());
        require(ShaderModel::SM6_6, "a 64-bit atomic");
      }
      break;
    case Opcode::CalculateLOD:
      if (getResource(call.getOperand(1)).getInfo().comparison)
        require(ShaderModel::SM6_8, "an LOD query with a comparison sampler");
      break;
    case Opcode::CheckAccessFullyMapped:
      return set(ShaderFlag::TiledResources);
    case Opcode::Fma:
      return set(ShaderFlag::DoubleExtensions);
    case Opcode::InnerCoverage:
      return set(ShaderFlag::InnerCoverage);
    case Opcode::ViewID:
      return set(ShaderFlag::ViewId);
    case Opcode::AttributeAtVertex:
      return set(ShaderFlag::Barycentrics, info.validator >= Validator::V1_6);
    case Opcode::SampleCmpLevel:
    case Opcode::TextureStoreSample:
      return set(ShaderFlag::AdvancedTextureOps);
    case Opcode::StartVertexLocation:
    case Opcode::StartInstanceLocation:
      return set(ShaderFlag::ExtendedCommandInfo);
    default:
      break;
    }
  }

  void visitElementAccess(CallOp call) {
    auto &columns = usage.columns[unsigned(getAccessedSignature(call.getOpcode()))];
    uint64_t id = call.getArgument(0).getConstant().value_or(columns.size());
    if (id >= columns.size())
      return;
    uint8_t column = 1 << (call.getArgument(2).getConstant().value_or(0) & 3);
    columns[id].used |= column;
    if (!call.getArgument(1).getConstant())
      columns[id].indexed |= column;
  }

  void visitOffsets(CallOp call, unsigned first) {
    for (unsigned position : {first, first + 1, first + 2}) {
      Argument offset = call.getArgument(position);
      if (offset.isUndefined())
        continue;
      std::optional<uint64_t> constant = offset.getConstant();
      set(ShaderFlag::AdvancedTextureOps, !constant);
      if (!constant || !llvm::isInt<4>(int32_t(*constant)))
        require(ShaderModel::SM6_7, "a texel offset that is not a constant from -8 to 7");
    }
  }

  void visitSample(CallOp call, const OperationInfo &operation) {
    visitOffsets(call, 6);
    if (!isFloat(call.getInfo().overload))
      require(ShaderModel::SM6_7, "sampling an integer texture without its sampler's state");
    if (!operation.has(OperationInfo::Clamp))
      return;
    // The validator keeps only the answer of a function's last such sample.
    lastSampleComparesWithBias = operation.model == ShaderModel::SM6_8;
    Argument clamp = call.getArgument(operation.parameters.count - 1);
    if (!clamp.isUndefined() && clamp.getConstant().value_or(1) & 0x7fffffff)
      set(ShaderFlag::TiledResources, info.validator >= Validator::V1_8);
  }

  void visitTypes() {
    set(ShaderFlag::Doubles, kinds & maskOf({ValueKind::F64}));
    set(ShaderFlag::Int64, kinds & maskOf({ValueKind::I64}));
    if (kinds & maskOf({ValueKind::I16, ValueKind::F16})) {
      set(ShaderFlag::LowPrecision);
      set(ShaderFlag::NativeLowPrecision);
      require(ShaderModel::SM6_2, "a 16-bit type");
    }
  }

  void visitSignatures() {
    for (SignatureKind kind : {SignatureKind::Input, SignatureKind::Output}) {
      for (ElementOp element : declarations.getSignature(kind)) {
        cause = element;
        switch (element.getInfo().semantic) {
        case Semantic::RenderTargetArrayIndex:
        case Semantic::ViewportArrayIndex:
          set(ShaderFlag::LayerFromAnyStage,
              info.stage != Stage::Pixel &&
                  (info.stage != Stage::Geometry || kind == SignatureKind::Input));
          break;
        case Semantic::ShadingRate:
          set(ShaderFlag::ShadingRate);
          require(ShaderModel::SM6_4, "the shading rate");
          break;
        case Semantic::Barycentrics:
          set(ShaderFlag::Barycentrics, info.validator >= Validator::V1_6);
          require(ShaderModel::SM6_1, "barycentrics");
          break;
        case Semantic::StencilRef:
          set(ShaderFlag::StencilRef);
          break;
        default:
          break;
        }
      }
    }
  }

  void visitResources() {
    uint64_t uavs = 0;
    for (ResourceClass resourceClass : {ResourceClass::SRV, ResourceClass::UAV}) {
      for (ResourceOp op : declarations.getResources(resourceClass)) {
        const Resource &resource = op.getInfo();
        set(ShaderFlag::RawBuffers, resource.kind == ResourceKind::RawBuffer);

        if (resourceClass == ResourceClass::UAV)
          uavs += info.validator < Validator::V1_6 ? 1 : resource.count;
      }
    }
    set(ShaderFlag::ManyUavs, uavs > 8);
    set(ShaderFlag::UavsAtEveryStage,
        uavs && info.stage != Stage::Pixel && info.stage != Stage::Compute);
  }

  const Declarations &declarations;
  const ShaderInfo &info;
  Usage &usage;
  Operation *cause = nullptr;
  uint16_t kinds = 0;
  Type lastType;
  bool lastSampleComparesWithBias = false;
};

} // namespace

Usage::Usage(const Declarations &declarations) {
  for (auto [signature, masks] : llvm::zip(declarations.signatures, columns))
    masks.resize(signature.size());
  UsageCollector(declarations, *this).collect();
}

} // namespace tepui::dxil
