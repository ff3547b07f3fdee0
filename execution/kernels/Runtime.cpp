// Does with a kernel's metadata what docs/kernels.md asks of a runtime.

#include "tepui/execution/kernels/Runtime.h"

#include "tepui/execution/Scalar.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using tepui::opencl::KernelArgument;

namespace tepui::execution {

/// Direct3D's limit for one dispatch.
static constexpr uint32_t kMaxGroups = 65535;
static constexpr uint32_t kPreferredGroupSize = 64;
/// In the pool. It also keeps the first buffer from the null pointer.
static constexpr uint32_t kBufferAlign = 128;

static Sampler getSampler(uint32_t state) {
  Sampler sampler;
  sampler.magFilter = sampler.minFilter =
      state & opencl::kFilterLinear ? Filter::Linear : Filter::Nearest;
  uint32_t mode = state & opencl::kAddressMask;
  sampler.address.fill(mode == opencl::kAddressRepeat           ? AddressMode::Repeat
                       : mode == opencl::kAddressMirroredRepeat ? AddressMode::MirroredRepeat
                       : mode == opencl::kAddressClamp          ? AddressMode::ClampToBorder
                                                                : AddressMode::ClampToEdge);
  return sampler;
}

/// The `cl_channel_order`, and in the high word the `cl_channel_type`.
static uint64_t describeFormat(Format format) {
  const FormatInfo &info = getInfo(format);
  uint64_t order =
      info.blueFirst ? 0x10b6 : std::array{0x10b0, 0x10b2, 0x10b4, 0x10b5}[info.channels() - 1];
  // By Numeric: the type of 8 bits, which wider ones follow.
  constexpr uint64_t kTypes[] = {0x10d2, 0x10d0, 0x10da, 0x10d7, 0x10dc, 0x10dc};
  return order | (kTypes[unsigned(info.numeric)] + llvm::Log2_32(info.bits[0] / 8)) << 32;
}

namespace {
class Runtime {
public:
  Runtime(const Enqueue &command, Resources &resources)
      : command(command), resources(resources), numBuffers(resources.buffers.size()) {}
  ~Runtime() { resources.buffers.resize(numBuffers); }

  Outcome load(KernelDevice &device);
  Outcome bind();
  Outcome dispatch();
  Outcome finish(std::string &printed);

private:
  bool isPool() const { return metadata.memory == opencl::MemoryModel::Pool; }
  Descriptor &getSlot(uint32_t set, uint32_t id) { return work.bindings.descriptors[{set, id}]; }

  ResourceId addBuffer(Bytes bytes) {
    resources.buffers.push_back(std::move(bytes));
    return resources.buffers.size() - 1;
  }

  void bindSampler(uint32_t id, uint32_t state) {
    getSlot(opencl::kSamplerSet, id).sampler = resources.samplers.size();
    resources.samplers.push_back(getSampler(state));
  }

  uint64_t bindBuffer(ResourceId buffer, std::optional<uint32_t> id);
  Outcome bindArgument(const KernelArgument &argument, const KernelValue &value);
  std::string readString(uint64_t pointer) const;

  const Enqueue &command;
  Resources &resources;
  size_t numBuffers;
  opencl::Metadata metadata;
  std::unique_ptr<Program> program;
  Dispatch work;
  Bytes inputs, pool;
  /// The pointer to each buffer.
  std::map<ResourceId, uint64_t> pointers;
};
} // namespace

static std::array<uint32_t, 3> chooseGroupSize(std::array<uint32_t, 3> range) {
  uint32_t room = kPreferredGroupSize;
  for (uint32_t &size : range) {
    uint32_t part = std::clamp(size, 1u, room);
    while (size % part)
      --part;
    room /= size = part;
  }
  return range;
}

Outcome Runtime::load(KernelDevice &device) {
  opencl::Launch launch;
  auto compile = [&] {
    return device.load(*command.program, command.kernel, launch, metadata, program);
  };
  if (command.specializes) {
    // Only the kernel says whether a pointer with no buffer is local.
    auto values = llvm::make_second_range(command.arguments);
    if (llvm::any_of(values, [](const KernelValue &value) { return value.size.has_value(); }))
      TEPUI_TRY(compile());
    for (const auto &[index, value] : command.arguments) {
      if (value.sampler)
        launch.samplers[index] = *value.sampler;
      if (value.size && index < metadata.arguments.size() &&
          metadata.arguments[index].kind == KernelArgument::Local)
        launch.localSizes[index] = *value.size;
    }
    launch.noGlobalOffset = command.globalOffset == std::array<uint32_t, 3>{};
    launch.noGroupOffset = *llvm::max_element(command.globalSize) <= kMaxGroups;
  }
  launch.groupSize = command.localSize.value_or(chooseGroupSize(command.globalSize));
  Outcome outcome = compile();
  if (command.localSize || (outcome.passed() && !metadata.localSize))
    return outcome;
  // The kernel may require another size. And one that shares memory has not said among how many.
  launch.groupSize.reset();
  return compile();
}

/// Gives the pointer. A buffer that is passed twice has one pointer, so that the two compare equal.
uint64_t Runtime::bindBuffer(ResourceId buffer, std::optional<uint32_t> id) {
  if (id) {
    Slot slot{opencl::kUavSet, metadata.firstBufferId, *id - metadata.firstBufferId};
    work.bindings.descriptors[slot].buffer = buffer;
    return pointers.emplace(buffer, uint64_t(*id) << 32).first->second;
  }
  if (!pointers.count(buffer)) {
    pool.resize(pointers[buffer] = llvm::alignTo(pool.size() + 1, kBufferAlign));
    llvm::append_range(pool, resources.buffers[buffer]);
  }
  return pointers[buffer];
}

Outcome Runtime::bindArgument(const KernelArgument &argument, const KernelValue &value) {
  auto write = [&](uint64_t bits) {
    Scalar{Scalar::UInt, uint8_t(argument.size)}.store(bits, &inputs[argument.offset]);
    return Outcome::pass();
  };
  switch (argument.kind) {
  case KernelArgument::Value:
    if (value.bytes.size() != argument.size)
      break;
    llvm::copy(value.bytes, inputs.begin() + argument.offset);
    return Outcome::pass();
  case KernelArgument::Global:
  case KernelArgument::Constant:
    if (value.buffer == kNoResource && !value.size)
      break;
    return write(value.size ? 0 : bindBuffer(value.buffer, argument.id));
  case KernelArgument::Local:
    if (!value.size || *value.size > argument.localSize)
      break;
    return Outcome::pass();
  case KernelArgument::Texture:
  case KernelArgument::StorageImage:
    if (value.image == kNoResource)
      break;
    for (opencl::ImageView view : argument.views)
      getSlot(argument.kind == KernelArgument::Texture ? opencl::kSrvSet : opencl::kUavSet, view.id)
          .image = value.image;
    return write(describeFormat(resources.images[value.image].format));
  case KernelArgument::Sampler:
    if (!value.sampler)
      break;
    bindSampler(*argument.id, *value.sampler);
    return write(*value.sampler);
  }
  return Outcome::fail("the value does not fit the argument '" + argument.name + "'");
}

Outcome Runtime::bind() {
  inputs.resize(llvm::alignTo(metadata.inputsSize, 16));
  if (command.arguments.size() + command.namedArguments.size() > metadata.arguments.size())
    return Outcome::fail(llvm::formatv("there are only {0} arguments", metadata.arguments.size()));
  for (auto [index, argument] : llvm::enumerate(metadata.arguments)) {
    auto placed = command.arguments.find(index);
    auto named = command.namedArguments.find(argument.name);
    if (placed == command.arguments.end() && named == command.namedArguments.end())
      return Outcome::fail("the argument '" + argument.name + "' has no value");
    TEPUI_TRY(
        bindArgument(argument, placed != command.arguments.end() ? placed->second : named->second));
  }
  for (const opencl::ProgramData &data : metadata.data)
    if (uint64_t pointer = bindBuffer(addBuffer(data.bytes), data.id); data.offset)
      kUInt32.store(pointer, &inputs[*data.offset]);
  for (opencl::LiteralSampler sampler : metadata.literalSamplers)
    bindSampler(sampler.id, sampler.state);

  // Narrow values are reached through the words that hold them.
  for (ResourceId buffer : llvm::make_first_range(pointers))
    resources.buffers[buffer].resize(llvm::alignTo(resources.buffers[buffer].size(), 4));
  pool.resize(pool.size() + kBufferAlign);
  if (isPool())
    getSlot(opencl::kUavSet, metadata.firstBufferId).buffer = addBuffer(pool);
  if (!metadata.printfs.empty())
    getSlot(opencl::kUavSet, opencl::kPrintfId).buffer = addBuffer(Bytes(opencl::kPrintfBytes));
  getSlot(opencl::kConstantBufferSet, opencl::kInputsId).buffer = addBuffer(inputs);
  return Outcome::pass();
}

Outcome Runtime::dispatch() {
  opencl::WorkProperties properties{command.globalOffset, command.dimensions};
  for (unsigned i = 0; i < 3; ++i) {
    if (!command.globalSize[i] || command.globalSize[i] % metadata.groupSize[i])
      return Outcome::fail("the global size is not a multiple of the group size");
    properties.groupCount[i] = command.globalSize[i] / metadata.groupSize[i];
  }
  ResourceId buffer = addBuffer(Bytes(llvm::alignTo(sizeof(properties), 16)));
  getSlot(opencl::kConstantBufferSet, opencl::kWorkPropertiesId).buffer = buffer;
  for (unsigned axis = 0; axis < 3;) {
    for (unsigned i = 0; i < 3; ++i)
      work.groups[i] = std::min(properties.groupCount[i] - properties.groupOffset[i], kMaxGroups);
    std::memcpy(resources.buffers[buffer].data(), &properties, sizeof(properties));
    TEPUI_TRY(program->dispatch(work, resources));
    for (axis = 0; axis < 3; properties.groupOffset[axis++] = 0)
      if ((properties.groupOffset[axis] += work.groups[axis]) < properties.groupCount[axis])
        break;
  }
  return Outcome::pass();
}

std::string Runtime::readString(uint64_t pointer) const {
  if (isPool())
    pointer = uint32_t(pointer + (pointer >> 32));
  for (auto [buffer, start] : pointers) {
    llvm::ArrayRef<uint8_t> bytes = resources.buffers[buffer];
    if (pointer - start < bytes.size())
      return {bytes.begin() + (pointer - start), llvm::find(bytes.drop_front(pointer - start), 0)};
  }
  return "(null)";
}

Outcome Runtime::finish(std::string &printed) {
  auto getUav = [&](uint32_t id) -> Bytes & {
    return resources.buffers[getSlot(opencl::kUavSet, id).buffer];
  };
  if (isPool())
    for (auto [buffer, start] : pointers)
      std::copy_n(getUav(metadata.firstBufferId).begin() + start, resources.buffers[buffer].size(),
                  resources.buffers[buffer].begin());
  if (metadata.printfs.empty())
    return Outcome::pass();
  return decodePrintf(
      metadata.printfs, getUav(opencl::kPrintfId),
      [&](uint64_t pointer) { return readString(pointer); }, printed);
}

Outcome enqueue(KernelDevice &device, const Enqueue &command, Resources &resources,
                std::string &printed) {
  Runtime runtime(command, resources);
  TEPUI_TRY(runtime.load(device));
  TEPUI_TRY(runtime.bind());
  TEPUI_TRY(runtime.dispatch());
  return runtime.finish(printed);
}

} // namespace tepui::execution
