// Reads variables and their decorations. Blocks of inputs and outputs are split into members.

#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Layout.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using spv::BuiltIn;
using tepui::nir::VarFlags;

namespace tepui::spirv {

struct Reader::Qualifiers {
  nir::VarOp::Properties properties;
  std::optional<BuiltIn> builtIn;

  bool has(VarFlags flags) const { return bitEnumContainsAny(properties.flags, flags); }
  void set(VarFlags flags) { properties.flags |= flags; }

  void add(const Decoration &decoration) {
    using Kind = spv::Decoration;
    uint32_t value = decoration.value;
    // clang-format off
    switch (decoration.kind) {
    case Kind::BuiltIn: builtIn = BuiltIn(value); break;
    case Kind::DescriptorSet: properties.set = value; break;
    case Kind::Binding: properties.binding = value; break;
    case Kind::Location: properties.location = value; break;
    case Kind::Component: properties.component = value; break;
    case Kind::Index:
    case Kind::InputAttachmentIndex: properties.index = value; break;
    case Kind::Stream: properties.stream = value; break;
    case Kind::XfbBuffer: properties.xfbBuffer = value; break;
    case Kind::XfbStride: properties.xfbStride = value; break;
    case Kind::Offset: properties.offset = value; break;
    case Kind::Alignment: properties.align = llvm::isPowerOf2_32(value) ? value : 0; break;
    case Kind::Flat: return set(VarFlags::Flat);
    case Kind::NoPerspective: return set(VarFlags::NoPerspective);
    case Kind::Centroid: return set(VarFlags::Centroid);
    case Kind::Sample: return set(VarFlags::Sample);
    case Kind::Patch: return set(VarFlags::Patch);
    case Kind::PerVertexKHR: return set(VarFlags::PerVertex);
    case Kind::Invariant: return set(VarFlags::Invariant);
    case Kind::NonWritable: return set(VarFlags::NonWritable);
    case Kind::NonReadable: return set(VarFlags::NonReadable);
    case Kind::Coherent: return set(VarFlags::Coherent);
    case Kind::Volatile: return set(VarFlags::Volatile | VarFlags::Coherent);
    case Kind::Restrict: return set(VarFlags::Restrict);
    default: break;
    }
    // clang-format on
  }

  void add(const Binary &binary, Id id) {
    binary.forEachDecoration(id, [&](const Decoration &decoration) { add(decoration); });
  }
};

static bool isInterface(nir::Mode mode) {
  return mode == nir::Mode::Input || mode == nir::Mode::Output;
}

static std::optional<nir::Builtin> getVarying(BuiltIn builtIn, bool isOutput) {
  auto ifOutput = [&](nir::Builtin result) {
    return isOutput ? std::optional(result) : std::nullopt;
  };
  // clang-format off
  switch (builtIn) {
  case BuiltIn::Position: return nir::Builtin::Position;
  case BuiltIn::PointSize: return nir::Builtin::PointSize;
  case BuiltIn::ClipDistance: return nir::Builtin::ClipDistance;
  case BuiltIn::CullDistance: return nir::Builtin::CullDistance;
  case BuiltIn::Layer: return nir::Builtin::Layer;
  case BuiltIn::ViewportIndex: return nir::Builtin::ViewportIndex;
  case BuiltIn::TessLevelOuter: return nir::Builtin::TessLevelOuter;
  case BuiltIn::TessLevelInner: return nir::Builtin::TessLevelInner;
  case BuiltIn::PrimitiveId: return ifOutput(nir::Builtin::PrimitiveId);
  case BuiltIn::PrimitiveShadingRateKHR: return ifOutput(nir::Builtin::ShadingRate);
  case BuiltIn::FragDepth: return ifOutput(nir::Builtin::FragDepth);
  case BuiltIn::FragStencilRefEXT: return ifOutput(nir::Builtin::FragStencil);
  case BuiltIn::SampleMask: return ifOutput(nir::Builtin::SampleMask);
  default: return std::nullopt;
  }
  // clang-format on
}

static std::optional<nir::SystemValue> getSystemValue(BuiltIn builtIn, bool isOpenGl) {
  using Value = nir::SystemValue;
  // clang-format off
  switch (builtIn) {
  case BuiltIn::VertexId:
  case BuiltIn::VertexIndex: return Value::VertexIndex;
  case BuiltIn::InstanceId: return Value::InstanceIndexZeroBase;
  case BuiltIn::InstanceIndex: return Value::InstanceIndex;
  case BuiltIn::BaseVertex: return isOpenGl ? Value::BaseVertex : Value::FirstVertex;
  case BuiltIn::BaseInstance: return Value::BaseInstance;
  case BuiltIn::DrawIndex: return Value::DrawIndex;
  case BuiltIn::ViewIndex: return Value::ViewIndex;
  case BuiltIn::DeviceIndex: return Value::DeviceIndex;
  case BuiltIn::PrimitiveId: return Value::PrimitiveId;
  case BuiltIn::InvocationId: return Value::InvocationId;
  case BuiltIn::PatchVertices: return Value::PatchVertices;
  case BuiltIn::TessCoord: return Value::TessCoord;
  case BuiltIn::FragCoord: return Value::FragCoord;
  case BuiltIn::FrontFacing: return Value::FrontFacing;
  case BuiltIn::PointCoord: return Value::PointCoord;
  case BuiltIn::SampleId: return Value::SampleId;
  case BuiltIn::SamplePosition: return Value::SamplePosition;
  case BuiltIn::SampleMask: return Value::SampleMask;
  case BuiltIn::ShadingRateKHR: return Value::ShadingRate;
  case BuiltIn::FullyCoveredEXT: return Value::FullyCovered;
  case BuiltIn::BaryCoordKHR: return Value::BaryCoord;
  case BuiltIn::BaryCoordNoPerspKHR: return Value::BaryCoordNoPersp;
  case BuiltIn::WorkDim: return Value::WorkDim;
  case BuiltIn::GlobalSize: return Value::GlobalSize;
  case BuiltIn::GlobalOffset: return Value::GlobalOffset;
  case BuiltIn::GlobalLinearId:
  case BuiltIn::GlobalInvocationId: return Value::GlobalId;
  case BuiltIn::LocalInvocationId: return Value::LocalId;
  case BuiltIn::LocalInvocationIndex: return Value::LocalIndex;
  case BuiltIn::WorkgroupId: return Value::WorkgroupId;
  case BuiltIn::NumWorkgroups: return Value::NumWorkgroups;
  case BuiltIn::EnqueuedWorkgroupSize:
  case BuiltIn::WorkgroupSize: return Value::WorkgroupSize;
  case BuiltIn::SubgroupMaxSize:
  case BuiltIn::SubgroupSize: return Value::SubgroupSize;
  case BuiltIn::SubgroupLocalInvocationId: return Value::SubgroupLane;
  case BuiltIn::SubgroupId: return Value::SubgroupId;
  case BuiltIn::NumEnqueuedSubgroups:
  case BuiltIn::NumSubgroups: return Value::NumSubgroups;
  case BuiltIn::SubgroupEqMask: return Value::SubgroupEqMask;
  case BuiltIn::SubgroupGeMask: return Value::SubgroupGeMask;
  case BuiltIn::SubgroupGtMask: return Value::SubgroupGtMask;
  case BuiltIn::SubgroupLeMask: return Value::SubgroupLeMask;
  case BuiltIn::SubgroupLtMask: return Value::SubgroupLtMask;
  default: return std::nullopt;
  }
  // clang-format on
}

/// That holds even if the optimiser finds no use for the input that asks for it.
static void shadeSamples(nir::ShaderOp shader) {
  if (shader.getStage() == nir::Stage::Fragment)
    shader.setFlags(shader.getFlags() | nir::ShaderFlags::SampleShading);
}

bool Reader::isPerVertex(const Qualifiers &qualifiers, nir::Mode mode) {
  nir::Stage stage = shader.getStage();
  if (stage == nir::Stage::Fragment)
    return qualifiers.has(VarFlags::PerVertex);
  bool isArrayed = stage == nir::Stage::TessControl ||
                   (mode == nir::Mode::Input &&
                    (stage == nir::Stage::TessEval || stage == nir::Stage::Geometry));
  return isArrayed && !qualifiers.has(VarFlags::Patch);
}

/// Whether another variable has the same binding.
bool Reader::isAliased(Id variable) {
  auto getPlace = [&](Id id) {
    return std::pair(binary.getDecoration(id, spv::Decoration::DescriptorSet),
                     binary.getDecoration(id, spv::Decoration::Binding));
  };
  if (bindingUsers.empty())
    for (Id resource : binary.resources)
      ++bindingUsers[getPlace(resource)];
  return bindingUsers[getPlace(variable)] > 1;
}

Reader::Root Reader::createRoot(Id variable, Qualifiers qualifiers, const TypeInfo &info, Type type,
                                nir::Mode mode) {
  nir::VarOp::Properties &properties = qualifiers.properties;
  if (qualifiers.builtIn) {
    std::optional<nir::Builtin> varying =
        getVarying(*qualifiers.builtIn, mode == nir::Mode::Output);
    if (!varying) {
      Root root{{}, getSystemValue(*qualifiers.builtIn, binary.isOpenGl)};
      if (mode != nir::Mode::Input ||
          (!root.systemValue && qualifiers.builtIn != BuiltIn::HelperInvocation))
        unsupported(Twine("the built-in ") + spv::BuiltInToString(*qualifiers.builtIn));
      checkSystemValue(root.systemValue);
      return root;
    }
    properties.builtin = *varying;
    properties.component = 0;
    if (*varying == nir::Builtin::TessLevelOuter || *varying == nir::Builtin::TessLevelInner)
      qualifiers.set(VarFlags::Patch | VarFlags::Compact);
    if (*varying == nir::Builtin::ClipDistance || *varying == nir::Builtin::CullDistance)
      qualifiers.set(VarFlags::Compact);
  }
  // Front ends put these on more variables than they mean something for.
  if (mode != nir::Mode::Output || shader.getStage() != nir::Stage::Geometry)
    properties.stream = 0;
  if (isInterface(mode) && (mode == nir::Mode::Input || shader.getStage() != nir::Stage::Fragment))
    properties.index = 0;
  if (isInterface(mode) && isPerVertex(qualifiers, mode))
    qualifiers.set(VarFlags::PerVertex);
  if (mode == nir::Mode::Input && qualifiers.has(VarFlags::Sample))
    shadeSamples(shader);
  if (isInterface(mode) && info.isSigned)
    qualifiers.set(VarFlags::Signed);

  StringRef name = mode == nir::Mode::Function ? "" : binary.getName(variable);
  if (name.empty() && properties.binding != nir::kNone)
    name = binary.getName(stripArrays(info).id);
  if (!name.empty())
    properties.label = rewriter.getStringAttr(name);
  auto var = b.make<nir::VarOp>(type, mode).getDefiningOp<nir::VarOp>();
  var.getProperties() = properties;
  checkVariable(var);
  return {var};
}

uint32_t Reader::countLocations(const TypeInfo &type) {
  if (type.hasSpecLength)
    unsupported("a place that follows an array whose length is specialized");
  return nir::countSlots(type.type);
}

/// A member of a split block, made when it is first used, or a system value.
Reader::Root Reader::getRoot(Id variable, uint32_t member) {
  if (auto found = roots.find({variable, member}); found != roots.end())
    return found->second;
  const Pointer &pointer = *objects[variable].pointer;
  const TypeInfo &block = stripArrays(*objects[variable].type->elements[0]);

  Qualifiers qualifiers;
  qualifiers.add(binary, variable);
  // A member without a location follows the one before it.
  uint64_t location = qualifiers.properties.location;
  uint32_t located = 0;
  binary.forEachMemberDecoration(block.id, [&](const Decoration &decoration) {
    if (decoration.member == member)
      qualifiers.add(decoration);
    if (decoration.kind == spv::Decoration::Location && decoration.member <= member &&
        decoration.member >= located)
      std::tie(located, location) = std::pair(decoration.member, decoration.value);
  });
  for (; located < member && location < nir::kNone; ++located)
    location += countLocations(*block.elements[located]);
  qualifiers.properties.location = std::min<uint64_t>(location, nir::kNone);
  Type type = block.elements[member]->type;
  if (auto array = dyn_cast<nir::ArrayType>(pointer.pointee))
    type = nir::ArrayType::get(b.getContext(), type, array.getLength(), 0, array.getSpec());

  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(globalsEnd);
  llvm::SaveAndRestore outer(current);
  llvm::SaveAndRestore outerLocation(b.loc);
  enter(binary.getDefinition(variable));
  return roots[{variable, member}] =
             createRoot(variable, qualifiers, *block.elements[member], type, pointer.mode);
}

void Reader::readVariable(Instruction in) {
  const TypeInfo &type = getType(in[1]);
  if (!check(type.op == Op::OpTypePointer, "needs a pointer type"))
    return;
  const TypeInfo &pointee = getPointee(type), &block = stripArrays(pointee);
  Pointer pointer{{}, in[2], {}, pointee.type, cast<nir::PointerType>(type.type).getMode()};
  checkStorage(in, pointee, pointer.mode);
  Qualifiers qualifiers;
  qualifiers.add(binary, in[2]);
  if (program && qualifiers.builtIn) {
    pointer.mode = nir::Mode::Input;
  } else if (program && binary.findImport(in[2])) {
    auto [owner, id] = resolve(in[2]);
    if (owner == this || owner->binary.getDefinition(id).getOp() != Op::OpVariable ||
        owner->binary.findImport(id))
      return failUndefined(in[2]);
    pointer = owner->getPointer(id);
    failed |= owner->failed;
    return failed ? void() : definePointer(in, pointer);
  }

  bool isSplit = false;
  if (block.op == Op::OpTypeStruct &&
      (isInterface(pointer.mode) || pointer.mode == nir::Mode::Ssbo)) {
    SmallVector<Qualifiers, 4> members(block.elements.size());
    binary.forEachMemberDecoration(block.id, [&](const Decoration &decoration) {
      if (decoration.member < members.size())
        members[decoration.member].add(decoration);
    });
    VarFlags all = ~VarFlags::None, any = VarFlags::None;
    for (const Qualifiers &member : members) {
      all &= member.properties.flags;
      any |= member.properties.flags;
      isSplit |=
          isInterface(pointer.mode) && (member.builtIn || member.properties.location != nir::kNone);
    }
    qualifiers.set((members.empty() ? VarFlags::None : all) | (any & VarFlags::Patch) |
                   block.memberFlags);
    if (isInterface(pointer.mode)) {
      requireStage(~kWorkgroups, "is a block of inputs or outputs");
      // The elements of an array of blocks interleave their members, so it stays whole.
      bool isArrayed = isPerVertex(qualifiers, pointer.mode) && &pointee != &block;
      bool isSingle = (isArrayed ? pointee.elements[0] : &pointee) == &block;
      if (!isSingle && (isSplit || any != all))
        return unsupported("an array of interface blocks whose members differ in their qualifiers");
      isSplit = isSingle &&
                (isSplit || any != all || binary.getDecoration(block.id, spv::Decoration::Block));
    }
  }
  if (pointer.mode == nir::Mode::Shared && binary.getDecoration(block.id, spv::Decoration::Block))
    qualifiers.set(VarFlags::AliasedBlock);
  // What another binding writes is seen only past the caches of this one.
  if ((pointer.mode == nir::Mode::Ssbo || pointer.mode == nir::Mode::Handle) &&
      binary.getDecoration(in[2], spv::Decoration::Aliased))
    qualifiers.set(VarFlags::Coherent);
  if (qualifiers.has(VarFlags::Volatile))
    pointer.access |= nir::Access::Volatile;
  if (qualifiers.has(VarFlags::Coherent))
    pointer.access |= nir::Access::Coherent;
  else if (pointer.mode == nir::Mode::Ssbo && qualifiers.has(VarFlags::NonWritable) &&
           !isAliased(in[2]))
    pointer.access |= nir::Access::ReadOnly;

  if (!isSplit) {
    Root root = createRoot(in[2], qualifiers, pointee, pointee.type, pointer.mode);
    if (!(pointer.base = root.var))
      roots[{in[2], Decoration::kWhole}] = root;
  }
  definePointer(in, pointer);
  if (in[4] && !failed)
    initialize(in, pointer);
}

void Reader::initialize(Instruction in, const Pointer &pointer) {
  auto var = pointer.base ? pointer.base.getDefiningOp<nir::VarOp>() : nullptr;
  const TypeInfo &type = getPointee(getType(in[1]));
  Instruction initializer = binary.getDefinition(in[4]);
  SmallVector<int64_t> bits;
  if (var && initializer.getOp() == Op::OpConstantNull)
    var.setFlags(var.getFlags() | VarFlags::Zeroed);
  else if (var && flattenConstant(in[4], type, bits))
    var.setInit(bits), obeys(var);
  else if (program && pointer.mode != nir::Mode::Function)
    unsupported("an address or a specialization constant in the initial value of a variable");
  else if (shader.getStage() == nir::Stage::TessControl && pointer.mode == nir::Mode::Output)
    unsupported("an initializer on a block of tessellation control outputs");
  else
    store(pointer, type, getLeaves(in[4], &type));
}

/// Their places must not depend on which of them the code uses.
void Reader::declareLooseUniforms() {
  SmallVector<std::pair<uint32_t, Id>> sorted;
  for (Id id : binary.looseUniforms)
    sorted.push_back(
        {binary.getDecoration(id, spv::Decoration::Location).value_or(nir::kNone), id});
  llvm::sort(sorted);
  uint64_t row = 0;
  const TypeInfo *previous = nullptr;
  for (Id id : llvm::make_second_range(sorted)) {
    const Object &object = getObject(id);
    if (failed || !check(object.pointer->base != nullptr, "is a built-in that is a uniform"))
      return;
    row += previous ? countLocations(*previous) : 0;
    object.pointer->base.getDefiningOp<nir::VarOp>().setDriverLocation(
        std::min<uint64_t>(row, 1 << 24));
    previous = object.type->elements[0];
  }
}

/// What counts though the code does not use it: an output, which the next stage may read, and an
/// input that makes the shader run for each sample.
void Reader::declareInterface() {
  for (Id id : entry.interface) {
    Instruction in = binary.getDefinition(id);
    if (shader.getStage() == nir::Stage::Fragment)
      if (auto builtIn = BuiltIn(binary.getDecoration(id, spv::Decoration::BuiltIn).value_or(0));
          builtIn == BuiltIn::SampleId || builtIn == BuiltIn::SamplePosition)
        shadeSamples(shader);
    if (in.getOp() != Op::OpVariable || spv::StorageClass(in[3]) != spv::StorageClass::Output)
      continue;
    bool isVarying = shader.getStage() != nir::Stage::Fragment &&
                     binary.getDecoration(id, spv::Decoration::Location);
    if (!isVarying && !in[4])
      continue;
    const Object &object = getObject(id);
    if (isVarying && !failed && !object.pointer->base)
      for (size_t i = 0; i < stripArrays(*object.type->elements[0]).elements.size(); ++i)
        getRoot(id, i);
  }
}

} // namespace tepui::spirv
