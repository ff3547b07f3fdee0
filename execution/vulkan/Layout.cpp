// Turns the model's bindings into descriptors of the types that the shaders declare.

#include "tepui/execution/vulkan/Layout.h"

#include "llvm/Support/FormatVariadic.h"

using tepui::execution::spirv::DescriptorKind;

namespace tepui::execution::vulkan {

/// An array with no bound gets many descriptors. Any other gets some empty ones to spare, because
/// robustness does not cover an index beyond the layout, and a driver may crash on it.
static uint32_t getCount(const spirv::Variable &variable) {
  uint32_t count = variable.descriptorCount();
  return !variable.type->isArray() ? 1 : count ? count + 16 : 256;
}

/// A texture and a sampler on one binding, as DXC declares them, are a combined descriptor.
static bool combine(DescriptorKind &kind, DescriptorKind other) {
  if (kind != other && std::max(kind, other) <= DescriptorKind::SampledImage)
    kind = other = DescriptorKind::CombinedImageSampler;
  return kind == other;
}

Outcome Layout::create(Arena &arena, llvm::ArrayRef<spirv::Module> modules) {
  const Device &device = arena.device;
  for (const spirv::Module &module : modules) {
    for (const spirv::Variable &variable : module.variables) {
      std::optional<DescriptorKind> kind = variable.descriptorKind();
      if (!kind || !variable.used)
        continue;
      Slot slot = variable.slot();
      if (slot.set >= device.limits.maxBoundDescriptorSets)
        return Outcome::skip("the Vulkan device has no descriptor set " + llvm::Twine(slot.set));
      Binding &binding = bindings.try_emplace(slot, Binding{*kind, &variable}).first->second;
      if (!combine(binding.kind, *kind))
        return Outcome::skip(llvm::formatv("set {0}, binding {1} has two types of descriptor",
                                           slot.set, slot.binding));
      if (binding.variable->descriptorKind() == DescriptorKind::Sampler)
        binding.variable = &variable;
    }
  }

  std::vector<std::vector<VkDescriptorSetLayoutBinding>> entries;
  for (auto [slot, binding] : bindings) {
    auto type = VkDescriptorType(binding.kind);
    uint32_t count = getCount(*binding.variable);
    entries.resize(slot.set + 1);
    entries.back().push_back({slot.binding, type, count,
                              VkShaderStageFlags(binding.kind == DescriptorKind::InputAttachment
                                                     ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                     : VK_SHADER_STAGE_ALL)});
    poolSizes.push_back({type, count});
  }
  for (const auto &set : entries)
    TEPUI_TRY(arena.make(
        device.vkCreateDescriptorSetLayout, device.vkDestroyDescriptorSetLayout,
        VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                        nullptr, 0, uint32_t(set.size()), set.data()},
        sets.emplace_back()));
  VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, device.limits.maxPushConstantsSize};
  return arena.make(device.vkCreatePipelineLayout, device.vkDestroyPipelineLayout,
                    VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               nullptr, 0, uint32_t(sets.size()), sets.data(), 1,
                                               &constants},
                    handle);
}

static Outcome describeImage(Submission &submission, DescriptorKind kind, const spirv::Type &type,
                             const Descriptor &descriptor, VkDescriptorImageInfo &info) {
  info.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
  if (kind <= DescriptorKind::CombinedImageSampler)
    TEPUI_TRY(submission.getSampler(descriptor.sampler, type.element && !type.scalar.isFloat(),
                                    info.sampler));
  if (kind == DescriptorKind::Sampler || descriptor.image == kNoResource)
    return Outcome::pass();

  const Image &image = submission.resources.images[descriptor.image];
  spv::Dim dim = type.image.dim;
  uint32_t dimensions = dim == spv::Dim::Dim1D ? 1 : dim == spv::Dim::Dim3D ? 3 : 2;
  if (dimensions != image.dimensions || (dim == spv::Dim::Cube && image.layers % 6))
    return Outcome::fail("an image is not of the shape that the shader declares");
  auto view = VkImageViewType(dimensions - 1);
  if (dim == spv::Dim::Cube)
    view = type.image.arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  else if (type.image.arrayed)
    view = dimensions == 1 ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_2D_ARRAY;
  VkImageUsageFlags usage = kind == DescriptorKind::StorageImage ? VK_IMAGE_USAGE_STORAGE_BIT
                            : kind == DescriptorKind::InputAttachment
                                ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
                                : VK_IMAGE_USAGE_SAMPLED_BIT;
  return submission.getView(descriptor.image, view, descriptor.baseLevel, usage, info.imageView);
}

static Outcome describeBuffer(Submission &submission, DescriptorKind kind,
                              const Descriptor &descriptor, VkDescriptorBufferInfo &info,
                              VkBufferView &view) {
  const Device &device = submission.device;
  info.range = VK_WHOLE_SIZE;
  if (descriptor.buffer == kNoResource)
    return Outcome::pass();
  size_t size = submission.resources.buffers[descriptor.buffer].size();
  if (descriptor.offset >= size)
    return Outcome::pass();
  TEPUI_TRY(submission.getBuffer(descriptor.buffer, info.buffer));
  info.offset = descriptor.offset;
  info.range = std::min<size_t>(descriptor.range, size - descriptor.offset);
  if (kind == DescriptorKind::UniformBuffer && info.range > device.limits.maxUniformBufferRange)
    return Outcome::skip("a uniform buffer is too large for the Vulkan device");
  if (kind >= DescriptorKind::UniformBuffer)
    return Outcome::pass();
  return submission.make(
      device.vkCreateBufferView, device.vkDestroyBufferView,
      VkBufferViewCreateInfo{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, info.buffer,
                             VkFormat(descriptor.texelFormat), info.offset,
                             llvm::alignDown(info.range, getInfo(descriptor.texelFormat).bytes())},
      view);
}

Outcome Layout::bind(Submission &submission, VkPipelineBindPoint point,
                     const Bindings &bound) const {
  const Device &device = submission.device;
  Bytes constants = bound.pushConstants;
  if (constants.size() > device.limits.maxPushConstantsSize)
    return Outcome::skip("the push constants are too large for the Vulkan device");
  constants.resize(device.limits.maxPushConstantsSize);
  device.vkCmdPushConstants(submission.commands, handle, VK_SHADER_STAGE_ALL, 0, constants.size(),
                            constants.data());
  if (sets.empty())
    return Outcome::pass();

  VkDescriptorPool pool;
  TEPUI_TRY(
      submission.make(device.vkCreateDescriptorPool, device.vkDestroyDescriptorPool,
                      VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                 nullptr, 0, uint32_t(sets.size()),
                                                 uint32_t(poolSizes.size()), poolSizes.data()},
                      pool));
  std::vector<VkDescriptorSet> handles(sets.size());
  VkDescriptorSetAllocateInfo all{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool,
                                  uint32_t(sets.size()), sets.data()};
  TEPUI_TRY(check(device.vkAllocateDescriptorSets(device.handle, &all, handles.data())));

  for (auto [first, binding] : bindings) {
    for (Slot slot = first; slot.element < getCount(*binding.variable); ++slot.element) {
      auto found = bound.descriptors.find(slot);
      Descriptor descriptor = found == bound.descriptors.end() ? Descriptor() : found->second;
      VkDescriptorImageInfo image{};
      VkDescriptorBufferInfo buffer{};
      VkBufferView view = VK_NULL_HANDLE;
      if (spirv::isBuffer(binding.kind))
        TEPUI_TRY(describeBuffer(submission, binding.kind, descriptor, buffer, view));
      else
        TEPUI_TRY(describeImage(submission, binding.kind, binding.variable->type->withoutArrays(),
                                descriptor, image));
      VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                 nullptr,
                                 handles[slot.set],
                                 slot.binding,
                                 slot.element,
                                 1,
                                 VkDescriptorType(binding.kind),
                                 &image,
                                 &buffer,
                                 &view};
      device.vkUpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
    }
  }
  device.vkCmdBindDescriptorSets(submission.commands, point, handle, 0, handles.size(),
                                 handles.data(), 0, nullptr);
  return Outcome::pass();
}

} // namespace tepui::execution::vulkan
