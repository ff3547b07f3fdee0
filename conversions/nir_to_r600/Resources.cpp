// Gives slots to the buffers, images and samplers that a shader uses. See docs/r600-objects.md.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/transforms/r600/Emit.h"

using namespace mlir;
using tepui::nir::Dim;
using tepui::nir::Mode;

namespace tepui::r600 {

/// The return buffers and the resources of storage have eight ids each.
static constexpr unsigned kMaxStorage = kFirstStorageResource - kFirstReturnResource;

static Binding::Kind getKind(nir::DescriptorOp descriptor) {
  Mode mode = descriptor.getVar().getType().getMode();
  if (auto image = dyn_cast<nir::ImageType>(descriptor.getType()))
    return image.getDim() == Dim::Buffer ? Binding::TexelBuffer : Binding::Image;
  return mode == Mode::Ubo      ? Binding::UniformBuffer
         : mode == Mode::Ssbo   ? Binding::StorageBuffer
         : mode == Mode::Handle ? Binding::Sampler
                                : Binding::PushConstants;
}

static Binding::Shape getShape(Dim dim) {
  return dim == Dim::D1       ? Binding::Image1D
         : dim == Dim::D3     ? Binding::Image3D
         : dim == Dim::Cube   ? Binding::Cube
         : dim == Dim::Buffer ? Binding::NoShape
                              : Binding::Image2D;
}

/// Until slots are given, `rat` says that the binding is written and `returnResource` that it could
/// be.
static Binding describe(nir::VarOp var, nir::DescriptorOp descriptor) {
  Binding binding;
  binding.kind = getKind(descriptor);
  binding.set = var.getSet() == nir::kNone ? 0 : var.getSet();
  binding.binding = var.getBinding() == nir::kNone ? 0 : var.getBinding();
  binding.count = countDescriptors(descriptor);
  auto image = dyn_cast<nir::ImageType>(descriptor.getType());
  if (image) {
    binding.shape = getShape(image.getDim());
    binding.arrayed = image.isArrayed();
    binding.multisampled = image.isMultisampled();
  }
  if (image ? image.isStorage() && image.getDim() != Dim::Subpass
            : binding.kind == Binding::StorageBuffer)
    binding.returnResource = 0;
  if (llvm::any_of(descriptor->getUsers(), llvm::IsaPred<RatOp>))
    binding.rat = 0;
  return binding;
}

Resources::Resources(Emitter &emitter, const Options &options) : emitter(emitter) {
  auto getKey = [](const Binding &one) {
    return std::tuple(one.set, one.binding, one.kind, one.shape, one.arrayed, one.multisampled);
  };
  SmallVector<std::pair<Binding, Operation *>, 8> uses;
  for (nir::VarOp var : emitter.source.getOps<nir::VarOp>())
    for (Operation *user : var->getUsers())
      if (auto descriptor = dyn_cast<nir::DescriptorOp>(user))
        uses.push_back({describe(var, descriptor), var});
  llvm::sort(uses, [&](auto &a, auto &b) { return getKey(a.first) < getKey(b.first); });

  // Variables that alias one binding share its slots.
  std::vector<Binding> &all = emitter.metadata.bindings;
  for (auto &[binding, var] : uses) {
    if (!binding.count)
      emitter.isUnsupported("a descriptor array that has not been given a size is");
    if (all.empty() || getKey(all.back()) != getKey(binding))
      all.push_back(binding);
    all.back().count = std::max(all.back().count, binding.count);
    all.back().rat = std::max(all.back().rat, binding.rat);
    all.back().returnResource = std::max(all.back().returnResource, binding.returnResource);
    bindings[{var, binding.kind == Binding::Sampler}] = all.size() - 1;
  }
  assignSlots(countColorTargets(emitter.source, options));
}

void Resources::assignSlots(unsigned targets) {
  struct Pool {
    uint64_t next, end;
    StringRef contents;
    uint64_t size = end - next;
  };
  Pool buffers{1, kDriverConstantBuffer, "uniform buffers"}, samplers{0, kSamplers, "samplers"},
      textures{kFirstTextureResource, kFirstReturnResource, "textures"},
      storage{0, std::min(kMaxStorage, kRats - std::min(targets, kRats)),
              "written storage buffers and images"};
  auto take = [&](Pool &pool, uint32_t count) -> uint32_t {
    if (pool.next + count > pool.end)
      emitter.lacks("room for more than " + Twine(pool.size) + " " + pool.contents);
    return std::exchange(pool.next, pool.next + count);
  };
  uint64_t storageCount = 0;
  for (const Binding &binding : emitter.metadata.bindings)
    storageCount += binding.returnResource ? binding.count : 0;

  for (Binding &binding : emitter.metadata.bindings) {
    emitter.metadata.writesMemory |= binding.rat.has_value();
    if (binding.kind == Binding::PushConstants) {
      binding.resource = binding.constantBuffer = 0;
    } else if (binding.kind == Binding::UniformBuffer) {
      binding.resource = binding.constantBuffer = take(buffers, binding.count);
    } else if (binding.kind == Binding::Sampler) {
      binding.sampler = take(samplers, binding.count);
    } else if (binding.rat || (binding.returnResource && storageCount <= storage.size &&
                               emitter.chip.isEvergreenOrLater())) {
      uint32_t slot = take(storage, binding.count);
      binding.rat = targets + slot;
      binding.resource = kFirstStorageResource + slot;
      binding.returnResource = kFirstReturnResource + slot;
    } else {
      binding.resource = take(textures, binding.count);
      binding.returnResource.reset();
    }
  }
}

/// With the element, if that is constant.
std::pair<const Binding &, std::optional<uint32_t>> Resources::find(Value value) {
  static const Binding none;
  auto descriptor = value.getDefiningOp<nir::DescriptorOp>();
  auto found = descriptor ? bindings.find({descriptor.getVar().getDefiningOp(),
                                           isa<nir::SamplerType>(value.getType())})
                          : bindings.end();
  if (found == bindings.end()) {
    emitter.lacks("descriptors that are chosen at run time from different bindings");
    return {none, 0};
  }
  const Binding &binding = emitter.metadata.bindings[found->second];
  std::optional<uint64_t> element = nir::getConstant(descriptor.getIndex());
  if (!element && binding.count > 1)
    return {binding, std::nullopt};
  return {binding, std::min<uint64_t>(element.value_or(0), binding.count - 1)};
}

void Resources::bind(Instruction &instruction, Value value, bool isRat) {
  auto [binding, element] = find(value);
  bool isSampler = binding.kind == Binding::Sampler;
  std::optional<uint32_t> first = isSampler                              ? binding.sampler
                                  : isRat                                ? binding.rat
                                  : std::exchange(instruction.target, 0) ? binding.returnResource
                                                                         : binding.resource;
  (isSampler ? instruction.sampler : instruction.resource) =
      first.value_or(0) + element.value_or(0);
  if (element)
    return;
  auto descriptor = value.getDefiningOp<nir::DescriptorOp>();
  if (!fitsIndexRegister(descriptor, emitter.chip))
    return emitter.isUnsupported("this index into descriptors without a lowering is");
  loadIndex(instruction, isSampler, emitter.get(descriptor.getIndex()));
}

void Resources::loadIndex(Instruction &instruction, unsigned which, const Arg &index) {
  instruction.indexed |= 1 << which;
  if (emitter.chip.generation == Generation::Cayman) {
    Instruction load(AluOpcode::MOVA_INT);
    load.indexed = 1 << which;
    emitter.create<AluOp>(load, {}, index);
    return;
  }
  Operation *address = emitter.create<AluOp>(AluOpcode::MOVA_INT, emitter.state, index);
  emitter.create<AluOp>(which ? AluOpcode::SET_CF_IDX1 : AluOpcode::SET_CF_IDX0, {}, {},
                        address->getResults());
}

/// Evergreen names the counter in the instruction, and Cayman takes its address. OpenGL wants the
/// index to be uniform.
void Resources::bindCounter(Instruction &instruction, Args &args) {
  emitter.metadata.writesMemory |= instruction.getFetch() != FetchOpcode::GDS_READ_RET;
  if (args.empty())
    return emitter.isUnsupported("a counter without an index is");
  Arg index = std::exchange(args[0], Arg::literal(0));
  if (index.kind == Source::Literal)
    instruction.resource += index.bits;
  if (emitter.chip.generation == Generation::Cayman) {
    args[0] = Arg::literal(4 * std::exchange(instruction.resource, 0));
    if (index.kind != Source::Literal)
      args[0] = emitter.alu(AluOpcode::MULADD_UINT24, {index, Arg::literal(4), args[0]});
  } else if (index.kind != Source::Literal) {
    loadIndex(instruction, 0, index);
  }
}

static Arg readConstant(uint32_t buffer, uint32_t offset) {
  return Source{Source::Constant, uint8_t(offset / 4 % 4), false, false,
                buffer << 16 | offset / 16};
}

Arg Resources::readUniform(Value descriptor, uint32_t offset) {
  auto [binding, element] = find(descriptor);
  if (!element || !binding.constantBuffer)
    emitter.isUnsupported("a load from memory without a lowering is");
  return readConstant(binding.constantBuffer.value_or(0) + element.value_or(0), offset);
}

Arg Resources::readDriverConstant(DriverConstant::Kind kind, unsigned component, Value image) {
  uint32_t resource = 0;
  if (image) {
    auto [binding, element] = find(image);
    if (!element)
      emitter.isUnsupported("the size of a cube array that is chosen at run time is");
    resource = binding.resource.value_or(0) + element.value_or(0);
  }
  std::vector<DriverConstant> &all = emitter.metadata.driverConstants;
  auto found =
      llvm::find_if(all, [&](auto &one) { return one.kind == kind && one.resource == resource; });
  if (found == all.end()) {
    uint32_t offset =
        kind == DriverConstant::GroupCount ? 16
        : kind == DriverConstant::SamplePositions || kind == DriverConstant::ClipPlanes
            ? 0
            : (nextDriverConstant += 4) - 4;
    found = all.insert(found, {kind, offset, resource});
  }
  return readConstant(kDriverConstantBuffer, found->offset + 4 * component);
}

} // namespace tepui::r600
