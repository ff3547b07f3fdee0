// Converts system values to signature inputs, operations and runtime data.

#include "tepui/conversions/nir_to_dxil/Steps.h"

using namespace mlir;
using tepui::nir::SystemValue;

namespace tepui::dxil {
namespace {

class SystemValueEmitter {
public:
  SystemValueEmitter(Emitter &e, const Interface &interface)
      : e(e), interface(interface), info(interface.info), options(interface.options) {}

  /// Component `i`, or null if DXIL has no such value.
  Value get(SystemValue kind, unsigned i = 0) {
    if (Value value = getDrawValue(kind))
      return value;
    if (info.stage == Stage::Compute)
      return getGroupValue(kind, i);
    return info.stage == Stage::Pixel ? getFragmentValue(kind, i) : getPrimitiveValue(kind, i);
  }

private:
  Value call(Opcode opcode, ArrayRef<Argument> arguments = {}) {
    return e.call(opcode, arguments).getResult(0);
  }
  Value runtime(uint32_t offset) { return interface.binder.loadRuntimeData(offset); }
  Value isNotZero(Value value) {
    return value ? e.compare(Predicate::Ne, value, e.constant(0)) : nullptr;
  }
  Value add(Value value, Value base) {
    return !value || getBits(base) == 0 ? value : e.binary(BinaryKind::Add, value, base);
  }

  Value input(Semantic semantic, unsigned column = 0, unsigned index = 0) {
    auto [element, id] = interface.find(SignatureKind::Input, [&](const Element &one) {
      return one.semantic == semantic && one.index == index;
    });
    if (!element)
      return nullptr;
    ValueKind kind = element->type == ComponentType::F32 ? ValueKind::F32 : ValueKind::I32;
    return e.call(Opcode::LoadInput, kind, {id, 0, column}).getResult(0);
  }

  Value from(Source source, uint32_t offset, Opcode native) {
    return source == Source::Zero      ? e.constant(0)
           : source == Source::Runtime ? runtime(offset)
                                       : call(native);
  }

  Value getDrawValue(SystemValue kind) {
    switch (kind) {
    case SystemValue::VertexIndex: {
      Value id = input(Semantic::VertexID);
      return add(id, get(SystemValue::FirstVertex));
    }
    case SystemValue::InstanceIndex: {
      Value id = input(Semantic::InstanceID);
      return add(id, get(SystemValue::BaseInstance));
    }
    case SystemValue::VertexIndexZeroBase:
      return input(Semantic::VertexID);
    case SystemValue::InstanceIndexZeroBase:
      return input(Semantic::InstanceID);
    case SystemValue::FirstVertex:
      return from(options.drawBase, FirstVertexOffset, Opcode::StartVertexLocation);
    case SystemValue::BaseInstance:
      return from(options.drawBase, BaseInstanceOffset, Opcode::StartInstanceLocation);
    case SystemValue::BaseVertex: {
      Value first = get(SystemValue::FirstVertex), zero = e.constant(0);
      return getBits(first) ? first : e.select(get(SystemValue::IsIndexed), first, zero);
    }
    case SystemValue::IsIndexed:
      return isNotZero(runtime(IsIndexedOffset));
    case SystemValue::DrawIndex:
      return runtime(DrawIdOffset);
    case SystemValue::ViewIndex:
      return from(options.viewIndex, ViewIndexOffset, Opcode::ViewID);
    case SystemValue::DeviceIndex:
      return e.constant(0);
    case SystemValue::SubgroupSize:
      return info.waveSize ? e.constant(info.waveSize) : call(Opcode::WaveGetLaneCount);
    case SystemValue::SubgroupLane:
      return call(Opcode::WaveGetLaneIndex);
    default:
      return nullptr;
    }
  }

  Value getPrimitiveValue(SystemValue kind, unsigned i) {
    switch (kind) {
    case SystemValue::PrimitiveId:
      return call(Opcode::PrimitiveID);
    case SystemValue::InvocationId:
      if (interface.isPatchFunction)
        return e.constant(0);
      return call(info.stage == Stage::Hull ? Opcode::OutputControlPointID : Opcode::GSInstanceID);
    case SystemValue::PatchVertices:
      return e.constant(info.inputControlPoints);
    case SystemValue::TessCoord:
      return i == 2 && info.domain != Domain::Triangle ? e.getFloat(0)
                                                       : call(Opcode::DomainLocation, {i});
    default:
      return nullptr;
    }
  }

  Value getFragmentCoordinate(unsigned i) {
    Value value = input(Semantic::Position, i);
    if (value && i == 3)
      return e.binary(BinaryKind::FDiv, e.getFloat(1), value);
    if (value && i < 2 && interface.hasIntegerCentres)
      return e.binary(BinaryKind::FAdd, value, e.getFloat(-0.5));
    return value;
  }

  Value getFragmentValue(SystemValue kind, unsigned i) {
    switch (kind) {
    case SystemValue::FragCoord:
      return getFragmentCoordinate(i);
    case SystemValue::FrontFacing:
      return isNotZero(options.frontFaceLocation
                           ? input(Semantic::Arbitrary, 0, *options.frontFaceLocation)
                           : input(Semantic::IsFrontFace));
    case SystemValue::PrimitiveId:
      return input(Semantic::PrimitiveID);
    case SystemValue::ShadingRate:
      return input(Semantic::ShadingRate);
    case SystemValue::PointCoord:
      return e.getFloat(0.5);
    case SystemValue::SampleId:
      return call(Opcode::SampleIndex);
    case SystemValue::SamplePosition: {
      // Direct3D measures from the centre of the pixel.
      CallOp position = e.call(Opcode::RenderTargetGetSamplePosition, {call(Opcode::SampleIndex)});
      return e.binary(BinaryKind::FAdd, position.getResult(i), e.getFloat(0.5));
    }
    case SystemValue::SampleMask: {
      Value mask = call(Opcode::Coverage);
      if (!interface.isPerSample)
        return mask;
      Value one = e.constant(1);
      return e.binary(BinaryKind::And, mask,
                      e.binary(BinaryKind::Shl, one, call(Opcode::SampleIndex)));
    }
    case SystemValue::FullyCovered:
      return isNotZero(call(Opcode::InnerCoverage));
    case SystemValue::BaryCoord:
    case SystemValue::BaryCoordNoPersp:
      return input(Semantic::Barycentrics, i, kind == SystemValue::BaryCoordNoPersp);
    default:
      return nullptr;
    }
  }

  Value getGroupValue(SystemValue kind, unsigned i) {
    bool hasBase = options.groupBase != Source::Zero;
    ArrayRef<int32_t> sizes = interface.groupSize;
    uint32_t size = i < sizes.size() ? sizes[i] : 1;
    bool isLine = !sizes.empty() && uint32_t(sizes[0]) != info.threads[0];
    switch (kind) {
    case SystemValue::GlobalId: {
      Value id = isLine ? get(SystemValue::LocalId, i) : call(Opcode::ThreadId, {i});
      if (!isLine && !hasBase)
        return id;
      Value group = get(isLine ? SystemValue::WorkgroupId : SystemValue::BaseWorkgroup, i);
      return e.callOn(Opcode::IMad, id, {group, size, id});
    }
    case SystemValue::LocalId: {
      if (size == 1 || !isLine)
        return size == 1 ? e.constant(0) : call(Opcode::ThreadIdInGroup, {i});
      Value id = get(SystemValue::LocalIndex);
      for (int32_t lower : sizes.take_front(i))
        id = e.binary(BinaryKind::UDiv, id, e.constant(lower));
      return e.binary(BinaryKind::URem, id, e.constant(size));
    }
    case SystemValue::LocalIndex:
      return call(Opcode::FlattenedThreadIdInGroup);
    case SystemValue::WorkgroupId: {
      Value id = call(Opcode::GroupId, {i});
      return add(id, get(SystemValue::BaseWorkgroup, i));
    }
    case SystemValue::WorkgroupIdZeroBase:
      return call(Opcode::GroupId, {i});
    case SystemValue::BaseWorkgroup:
      return hasBase ? runtime(BaseGroupOffset + 4 * i) : e.constant(0);
    case SystemValue::NumWorkgroups:
      return runtime(GroupCountOffset + 4 * i);
    case SystemValue::WorkgroupSize:
      return e.constant(size);
    default:
      return nullptr;
    }
  }

  Emitter &e;
  const Interface &interface;
  const ShaderInfo &info;
  const Options &options;
};

} // namespace

LogicalResult convertSystemValue(nir::SystemValueOp op, Emitter &e, const Interface &interface) {
  SystemValueEmitter emitter(e, interface);
  Value components[4];
  unsigned used = e.getUsedComponents();
  for (auto [i, component] : llvm::enumerate(components)) {
    if (!(used >> i & 1))
      continue;
    component = emitter.get(op.getKind(), i);
    if (!component)
      return emitError(op.getLoc()) << "DXIL has no system value " << stringifyEnum(op.getKind())
                                    << " in a " << stringifyEnum(interface.info.stage) << " shader";
    component = e.resize(component, nir::getScalarType(op.getType()));
  }
  return e.replace([&](unsigned i) { return components[i]; });
}

LogicalResult addressAttachment(nir::ImageLoadOp op, Emitter &e, Interface &interface) {
  if (interface.info.stage != Stage::Pixel)
    return emitError(op.getLoc(), "only a fragment shader has input attachments");
  SystemValueEmitter emitter(e, interface);
  Type word = e.getType(ValueKind::I32);
  SmallVector<Value, 3> coordinates;
  for (unsigned i : {0, 1}) {
    Value &pixel = interface.pixel[i];
    if (!pixel) {
      OpBuilder::InsertionGuard guard(e.rewriter);
      e.rewriter.setInsertionPointToStart(&op->getParentOfType<FunctionOp>().getBody().front());
      pixel = e.cast(CastKind::FPToUI, emitter.get(SystemValue::FragCoord, i), word);
    }
    Value offset = e.getComponent(op.getCoord(), i);
    coordinates.push_back(getBits(offset) == 0 ? pixel : e.binary(BinaryKind::Add, pixel, offset));
  }
  if (interface.options.layeredInputAttachments)
    coordinates.push_back(emitter.get(SystemValue::ViewIndex));
  op.getCoordMutable().assign(
      e.create<nir::VecOp>({0}, nir::getVectorType(word, coordinates.size()), coordinates));
  return success();
}

} // namespace tepui::dxil
