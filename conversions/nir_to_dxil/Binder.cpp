// Gives resources their registers, by the rules of docs/bindings.md, and declares arrays.

#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/conversions/nir_to_dxil/Steps.h"
#include "tepui/transforms/cl/Lowering.h"
#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;
using tepui::nir::Mode;
using tepui::nir::VarFlags;

namespace tepui::dxil {

constexpr uint64_t kMaxConstantBuffer = 65536;

/// One past the last byte of a type that has a layout; more than any block if that has no bound.
static uint64_t getEnd(Type type) {
  constexpr uint64_t unbounded = uint64_t(1) << 32;
  if (auto structure = dyn_cast<nir::StructType>(type)) {
    uint64_t end = 0;
    for (auto [member, offset] : llvm::zip(structure.getMembers(), structure.getOffsets()))
      end = std::max(end, offset + getEnd(member));
    return std::min(end, unbounded);
  }
  if (auto array = dyn_cast<nir::ArrayType>(type))
    return !array.getLength()
               ? unbounded
               : std::min(uint64_t(array.getLength() - 1) * array.getStride(), unbounded) +
                     getEnd(array.getElement());
  auto matrix = dyn_cast<nir::MatrixType>(type);
  nir::Shape shape = nir::getShape(matrix ? matrix.getColumn() : type);
  uint64_t bytes = shape.width == 1 ? 4 : shape.width / 8;
  uint64_t lines = matrix ? matrix.getColumns() : 1, length = shape.count;
  if (matrix && matrix.getRowMajor())
    std::swap(lines, length);
  return (lines - 1) * (matrix ? matrix.getStride() : 0) + length * bytes;
}

static ResourceKind getImageKind(nir::ImageType image, const Options &options) {
  using Kind = ResourceKind;
  bool isArrayed = image.isArrayed();
  switch (image.getDim()) {
  case nir::Dim::D1:
    return isArrayed ? Kind::Texture1DArray : Kind::Texture1D;
  case nir::Dim::D3:
    return Kind::Texture3D;
  case nir::Dim::Cube:
    return image.isStorage() ? Kind::Texture2DArray
           : isArrayed       ? Kind::TextureCubeArray
                             : Kind::TextureCube;
  case nir::Dim::Buffer:
    return Kind::TypedBuffer;
  case nir::Dim::Subpass:
    isArrayed = options.layeredInputAttachments;
    break;
  default:
    break;
  }
  if (image.isMultisampled())
    return isArrayed ? Kind::Texture2DMSArray : Kind::Texture2DMS;
  return isArrayed ? Kind::Texture2DArray : Kind::Texture2D;
}

/// A typed load from a storage image needs its declared type to be that of its format.
static void describeTexels(nir::ImageType image, Resource &resource) {
  Type texel = image.getTexel();
  bool isSigned = texel.isSignedInteger();
  resource.type = isa<FloatType>(texel) ? ComponentType::F32
                  : isSigned            ? ComponentType::I32
                                        : ComponentType::U32;
  if (texel.isInteger(64))
    resource.type = isSigned ? ComponentType::I64 : ComponentType::U64;
  if (image.getFormat() == nir::Format::Unknown || resource.resourceClass != ResourceClass::UAV)
    return;
  // The name of a format spells its channels and their kind.
  StringRef name = stringifyEnum(image.getFormat());
  resource.components = name.count('a') ? 4 : name.count('b') ? 3 : name.count('g') ? 2 : 1;
  if (isa<FloatType>(texel) && !name.ends_with("f"))
    resource.type = name.ends_with("snorm") ? ComponentType::SNorm : ComponentType::UNorm;
}

static std::pair<uint32_t, uint32_t> getSetAndBinding(nir::VarOp variable) {
  return {variable.getSet() == nir::kNone ? 0 : variable.getSet(), variable.getBinding()};
}

/// OpenGL numbers each kind of binding apart, so each gets a set.
static uint32_t getOpenGlSet(nir::VarOp variable) {
  auto image = dyn_cast<nir::ImageType>(nir::stripArrays(variable.getPointee()));
  if (variable.getMode() == Mode::Ssbo)
    return variable.getSet() == kAtomicCounterSet ? kAtomicCounterSet : 2;
  return image && image.isStorage();
}

/// Only a UAV shows what is written while the shader runs.
static bool isUnchanging(nir::VarOp variable) {
  return variable.has(VarFlags::NonWritable) &&
         !variable.has(VarFlags::Coherent | VarFlags::Volatile);
}

Binder::Binder(nir::ShaderOp source, ShaderOp shader, const Options &options,
               const Inventory &inventory)
    : source(source), shader(shader), options(options), builder(source.getContext()),
      isAllCoherent(inventory.hasDeviceFence && opencl::wasKernel(source)) {
  for (nir::VarOp variable : inventory.variables)
    if (variable.getMode() == Mode::Ssbo && !isUnchanging(variable))
      writable.insert(getSetAndBinding(variable));
}

void Binder::enter(FunctionOp function) {
  entry = &function.getBody().front();
  handles.clear();
  scratchWords = nullptr;
  runtimeRows = {};
}

Resource Binder::describeFixed(ResourceRole role, uint32_t size) {
  bool isRuntime = role == ResourceRole::RuntimeData;
  const Register &place = isRuntime ? options.runtimeData : options.pushConstants;
  Resource resource;
  resource.name = isRuntime ? "runtime data" : "push constants";
  resource.resourceClass = ResourceClass::CBV;
  resource.kind = ResourceKind::CBuffer;
  resource.space = place.space;
  resource.firstRegister = place.number;
  resource.size = size;
  resource.role = role;
  return resource;
}

Resource Binder::describe(nir::VarOp variable, Type type) {
  Mode mode = variable.getMode();
  uint64_t size =
      mode == Mode::Ubo || mode == Mode::PushConstant
          ? llvm::alignTo(std::max<uint64_t>(getEnd(nir::stripArrays(variable.getPointee())), 1),
                          16)
          : 0;
  if (mode == Mode::PushConstant || variable.getSet() == kRuntimeDataSet)
    return describeFixed(mode == Mode::Ubo ? ResourceRole::RuntimeData
                                           : ResourceRole::PushConstants,
                         std::min(size, 2 * kMaxConstantBuffer));

  Resource resource;
  resource.name = variable.getLabel().value_or("");
  std::tie(resource.set, resource.binding) = getSetAndBinding(variable);
  if (auto image = dyn_cast<nir::ImageType>(type)) {
    bool isReadOnly = !image.isStorage() || image.getDim() == nir::Dim::Subpass ||
                      (options.readOnlyImagesAsSrvs && isUnchanging(variable));
    resource.resourceClass = isReadOnly ? ResourceClass::SRV : ResourceClass::UAV;
    resource.kind = getImageKind(image, options);
    describeTexels(image, resource);
  } else if (isa<nir::SamplerType>(type)) {
    resource.resourceClass = ResourceClass::Sampler;
    resource.kind = ResourceKind::Sampler;
    resource.comparison = variable->hasAttr(kComparisonName);
  } else if (mode != Mode::Ubo) {
    if (writable.contains(getSetAndBinding(variable)))
      resource.resourceClass = ResourceClass::UAV;
  } else if (size > kMaxConstantBuffer) {
    resource.role = ResourceRole::LargeUniformBlock;
  } else {
    resource.resourceClass = ResourceClass::CBV;
    resource.kind = ResourceKind::CBuffer;
    resource.size = size;
  }
  resource.coherent = resource.resourceClass == ResourceClass::UAV &&
                      (isAllCoherent || variable.has(VarFlags::Coherent | VarFlags::Volatile));
  for (Type array = variable.getPointee(); isa<nir::ArrayType>(array);
       array = nir::getElementType(array)) {
    uint32_t length = nir::getNumElements(array);
    resource.count =
        length ? llvm::SaturatingMultiply(resource.count, length) : Resource::unbounded;
  }
  if (source.has(nir::ShaderFlags::Opengl))
    resource.set = getOpenGlSet(variable);
  return resource;
}

LogicalResult Binder::place(nir::VarOp variable, Resource &resource) {
  if (resource.binding == nir::kNone)
    return emitError(variable.getLoc())
           << "the resource '" << resource.name << "' has no binding; declare one";
  for (const Binding &chosen : options.bindings) {
    if (chosen.set == resource.set && chosen.binding == resource.binding &&
        chosen.resourceClass.value_or(resource.resourceClass) == resource.resourceClass) {
      resource.space = chosen.space;
      resource.firstRegister = chosen.firstRegister;
      return success();
    }
  }
  bool isKernel = opencl::wasKernel(source);
  if (!isa<nir::ArrayType>(variable.getPointee()) || source.has(nir::ShaderFlags::Opengl) ||
      isKernel) {
    resource.space = isKernel ? 0 : resource.set;
    resource.firstRegister = resource.binding;
    return success();
  }
  if (resource.set >= 4000 || resource.binding >= 10000)
    return emitError(variable.getLoc())
           << "the array '" << resource.name
           << "' needs a set below 4000 and a binding below 10000, or registers from the caller";
  bool isSigned = resource.type == ComponentType::I32 || resource.type == ComponentType::I64;
  bool isUnsigned = resource.type == ComponentType::U32 || resource.type == ComponentType::U64;
  resource.space = 1000000 * (resource.set + 1) + 100 * resource.binding + unsigned(resource.kind) +
                   20 * (isSigned || resource.comparison) + 40 * isUnsigned;
  return success();
}

std::vector<Resource> listResources(nir::ShaderOp shader) {
  Inventory inventory(*shader.getBody());
  Binder binder(shader, nullptr, getOptions(shader), inventory);
  std::vector<Resource> resources;
  for (nir::VarOp variable : inventory.variables) {
    if (variable.getBinding() == nir::kNone || variable.use_empty())
      continue;
    SmallVector<Type, 2> types = {nir::stripArrays(variable.getPointee())};
    if (auto combined = dyn_cast<nir::SampledImageType>(types[0]))
      types = {combined.getImage(), nir::SamplerType::get(shader.getContext())};
    for (Type type : types)
      resources.push_back(binder.describe(variable, type));
  }
  return resources;
}

/// Declarations of one descriptor that Direct3D can see as one resource become one.
ResourceOp Binder::declare(Resource resource, Location location) {
  auto getIdentity = [](const Resource &r) {
    // A large uniform block and a read-only storage buffer are both raw buffers.
    return std::tuple(r.set, r.binding, r.resourceClass, r.kind, r.type, r.comparison,
                      std::max(r.role, ResourceRole::LargeUniformBlock));
  };
  auto &others = byRegister[{resource.space, resource.firstRegister}];
  for (ResourceOp other : others) {
    Resource &known = other.getProperties().info;
    if (getIdentity(known) != getIdentity(resource))
      continue;
    known.count = std::max(known.count, resource.count);
    known.size = std::max(known.size, resource.size);
    known.components = std::max(known.components, resource.components);
    known.coherent |= resource.coherent;
    return other;
  }
  builder.setInsertionPointToStart(shader.getBody());
  auto op = Builder(builder, location)
                .create<ResourceOp>({std::move(resource)}, ResourceType::get(builder.getContext()));
  resources.push_back(op);
  return others.emplace_back(op);
}

Value Binder::getHandle(ResourceOp resource, uint32_t index) {
  Value &handle = handles[{resource, index}];
  if (!handle) {
    builder.setInsertionPointToStart(entry);
    Builder b(builder, resource.getLoc());
    handle =
        b.handle(resource, index ? b.constant(resource.getInfo().firstRegister + index) : nullptr,
                 /*nonUniform=*/false);
  }
  return handle;
}

LogicalResult Binder::convertDescriptor(nir::DescriptorOp op, Emitter &e) {
  auto variable = op.getVar().getDefiningOp<nir::VarOp>();

  Resource described = describe(variable, op.getType());
  if (described.role < ResourceRole::PushConstants && failed(place(variable, described)))
    return failure();
  if (described.resourceClass == ResourceClass::SRV && variable.has(VarFlags::NonWritable))
    for (Operation *user : op->getUsers())
      if (isa<nir::StoreMemOp, nir::AtomicMemOp, nir::ImageStoreOp, nir::ImageAtomicOp>(user))
        return emitError(user->getLoc())
               << "'" << described.name
               << "' is read-only; declare it writable, or do not write it";
  uint32_t count = described.count, first = described.firstRegister;
  ResourceOp resource = declare(std::move(described), variable.getLoc());

  // The validator wants a range of one indexed statically, and a constant index inside its range.
  std::optional<uint64_t> index = count == 1 ? 0 : getBits(op.getIndex());
  Value handle = index ? getHandle(resource, *index < std::min(count, ~first) ? *index : 0)
                       : e.handle(resource, e.addConstant(op.getIndex(), first),
                                  bitEnumContainsAny(op.getAccess(), nir::Access::NonUniform));
  return e.replace(bridge(e.rewriter, handle, op.getType()));
}

Value Binder::getUniforms(uint32_t slots) {
  uint32_t size = std::min<uint64_t>(uint64_t(slots) * 16, 2 * kMaxConstantBuffer);
  return getHandle(declare(describeFixed(ResourceRole::PushConstants, size), shader.getLoc()), 0);
}

Value Binder::loadRuntimeData(uint32_t offset) {
  ResourceOp resource =
      declare(describeFixed(ResourceRole::RuntimeData, offset / 16 * 16 + 16), shader.getLoc());
  CallOp &row = runtimeRows[offset / 16];
  if (!row) {
    Value handle = getHandle(resource, 0);
    builder.setInsertionPointAfterValue(handle);
    row = Builder(builder, shader.getLoc())
              .call(Opcode::CBufferLoadLegacy, ValueKind::I32, {handle, offset / 16});
  }
  return row.getResult(offset / 4 % 4);
}

Value Binder::declare(const Array &array, Location location) {
  bool isGlobal = array.memory != Memory::Private;
  builder.setInsertionPointToStart(isGlobal ? shader.getBody() : entry);
  auto op =
      Builder(builder, location).create<ArrayOp>({array}, ArrayType::get(builder.getContext()));
  if (isGlobal)
    globals.push_back(op);
  return op;
}

Value Binder::getWords(Mode mode) {
  bool isShared = mode == Mode::Shared;
  Value &words = isShared ? sharedWords : scratchWords;
  if (!words) {
    Array array;
    array.memory = isShared ? Memory::Shared : Memory::Private;
    array.length = std::max(
        llvm::divideCeil(isShared ? source.getSharedSize() : source.getScratchSize(), 4u), 1u);
    words = declare(array, shader.getLoc());
  }
  return words;
}

LogicalResult Binder::convertArray(nir::VarOp variable, Emitter &e) {
  auto type = dyn_cast<nir::ArrayType>(variable.getPointee());
  Array array;
  array.memory = variable.getMode() == Mode::Shared ? Memory::Shared : Memory::Private;
  array.type = type ? getKind(type.getElement()) : ValueKind::Void;
  array.length = type ? type.getLength() : 0;
  if (getBitWidth(array.type) < 16 || !array.length ||
      !llvm::all_of(variable->getUsers(), llvm::IsaPred<nir::DerefOp>))
    return emitError(variable.getLoc(),
                     "DXIL cannot express a variable that is not a flat array of "
                     "numbers, or whose address escapes");
  constexpr uint32_t maxElements = 1 << 24;
  if ((arrayElements += array.length) > maxElements)
    return emitError(variable.getLoc())
           << "arrays of " << arrayElements << " scalars exceed the limit of " << maxElements
           << " for DXIL; make them smaller, or use a buffer";
  if (array.memory != Memory::Shared && !nir::VariableUses(variable).isWritten) {
    array.memory = Memory::Constant;
    array.data.resize(array.length);
    llvm::copy(variable.getInit().value_or(ArrayRef<int64_t>()), array.data.begin());
  } else if (variable.isInitialized()) {
    return emitError(variable.getLoc(), "DXIL cannot express an initial value of a changing array");
  }
  return e.replace(bridge(e.rewriter, declare(array, variable.getLoc()), variable.getType()));
}

/// An LOD query works with either kind of sampler, so it must not make a second one at a register.
static void joinSamplers(ArrayRef<ResourceOp> atRegister) {
  auto isSampler = [](ResourceOp op) { return op.getInfo().kind == ResourceKind::Sampler; };
  auto samplers = llvm::to_vector<2>(llvm::make_filter_range(atRegister, isSampler));
  if (samplers.size() != 2 || samplers[0].getInfo().binding != samplers[1].getInfo().binding ||
      samplers[0].getInfo().comparison == samplers[1].getInfo().comparison)
    return;
  if (samplers[0].getInfo().comparison)
    std::swap(samplers[0], samplers[1]);
  for (Operation *handle : samplers[0]->getUsers())
    for (Operation *user : handle->getUsers())
      if (cast<CallOp>(user).getOpcode() != Opcode::CalculateLOD)
        return;
  samplers[0].replaceAllUsesWith(samplers[1].getResult());
}

void Binder::finish() {
  for (const auto &[place, atRegister] : byRegister)
    if (atRegister.size() > 1)
      joinSamplers(atRegister);
  for (ArrayOp array : globals)
    if (array.use_empty())
      array.erase();
  auto getKey = [](ResourceOp op) {
    const Resource &r = op.getInfo();
    return std::tie(r.space, r.firstRegister, r.resourceClass, r.kind, r.name);
  };
  llvm::sort(resources, [&](ResourceOp a, ResourceOp b) { return getKey(a) > getKey(b); });
  for (ResourceOp resource : resources) {
    if (resource.use_empty())
      resource.erase();
    else if (resource != &shader.getBody()->front())
      resource->moveBefore(&shader.getBody()->front());
  }
}

} // namespace tepui::dxil
