// Moves resources to the device and back.

#include "tepui/execution/vulkan/Submission.h"

#include "llvm/Support/MathExtras.h"

namespace tepui::execution::vulkan {

constexpr VkDeviceSize kBlockSize = 16 << 20;
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkPipelineStageFlags kAnyStage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

Outcome Submission::begin() {
  VkCommandPool pool;
  TEPUI_TRY(make(device.vkCreateCommandPool, device.vkDestroyCommandPool,
                 VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                         device.queueFamily},
                 pool));
  VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                  VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  TEPUI_TRY(check(device.vkAllocateCommandBuffers(device.handle, &one, &commands)));
  VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  return check(device.vkBeginCommandBuffer(commands, &info));
}

void Submission::barrier() {
  VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAnyAccess, kAnyAccess};
  device.vkCmdPipelineBarrier(commands, kAnyStage, kAnyStage | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                              &all, 0, nullptr, 0, nullptr);
}

Outcome Submission::finish() {
  barrier();
  for (auto &[id, image] : images)
    if (image.written)
      device.vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, image.staging,
                                    image.levels.size(), image.levels.data());
  barrier();
  TEPUI_TRY(check(device.vkEndCommandBuffer(commands)));
  VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO};
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  TEPUI_TRY(check(device.vkQueueSubmit(device.queue, 1, &info, VK_NULL_HANDLE)));
  TEPUI_TRY(check(device.vkQueueWaitIdle(device.queue)));
  for (auto [bytes, mapped] : mappings)
    std::copy_n(static_cast<const uint8_t *>(mapped), bytes->size(), bytes->begin());
  return Outcome::pass();
}

Outcome Submission::allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags,
                             Device::Block &block, VkDeviceSize &offset) {
  // Vulkan promises that a suitable type exists.
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         flags & ~device.memory.memoryTypes[type].propertyFlags)
    ++type;
  for (size_t index = 0;; ++index) {
    if (index == device.blocks.size()) {
      block = {type, llvm::alignTo(needs.size, kBlockSize)};
      VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, block.size, type};
      TEPUI_TRY(check(device.vkAllocateMemory(device.handle, &info, nullptr, &block.memory)));
      void *&mapped = device.blocks.emplace_back(block).mapped;
      if (device.memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
        TEPUI_TRY(
            check(device.vkMapMemory(device.handle, block.memory, 0, block.size, 0, &mapped)));
    }
    bytesUsed.resize(device.blocks.size());
    block = device.blocks[index];
    offset = llvm::alignTo(bytesUsed[index],
                           std::max(needs.alignment, device.limits.bufferImageGranularity));
    if (block.type == type && offset + needs.size <= block.size) {
      bytesUsed[index] = offset + needs.size;
      return Outcome::pass();
    }
  }
}

Outcome Submission::upload(Bytes &bytes, VkBuffer &buffer) {
  VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
  info.size = std::max<size_t>(bytes.size(), 1);
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
  if (device.require(spv::Capability::TransformFeedback).passed())
    info.usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                  VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
  TEPUI_TRY(make(device.vkCreateBuffer, device.vkDestroyBuffer, info, buffer));
  VkMemoryRequirements needs;
  device.vkGetBufferMemoryRequirements(device.handle, buffer, &needs);
  Device::Block block;
  VkDeviceSize offset;
  TEPUI_TRY(allocate(needs,
                     VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                     block, offset));
  TEPUI_TRY(check(device.vkBindBufferMemory(device.handle, buffer, block.memory, offset)));
  uint8_t *mapped = static_cast<uint8_t *>(block.mapped) + offset;
  llvm::copy(bytes, mapped);
  mappings.emplace_back(&bytes, mapped);
  return Outcome::pass();
}

Outcome Submission::getBuffer(ResourceId id, VkBuffer &buffer) {
  auto [copy, isNew] = buffers.try_emplace(id);
  if (isNew)
    TEPUI_TRY(upload(resources.buffers[id], copy->second));
  buffer = copy->second;
  return Outcome::pass();
}

static VkImageAspectFlags getAspect(const Image &image) {
  return image.format == Format::D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

Outcome Submission::upload(Image &image, DeviceImage &copy) {
  if (image.samples != 1)
    return Outcome::skip("Vulkan cannot copy to a multisampled image");
  VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO};
  if (image.dimensions == 2 && image.layers >= 6 && image.size[0] == image.size[1])
    info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  info.imageType = VkImageType(image.dimensions - 1);
  info.format = VkFormat(image.format);
  info.extent = {image.size[0], image.size[1], image.size[2]};
  info.mipLevels = image.levels;
  info.arrayLayers = image.layers;
  info.samples = VK_SAMPLE_COUNT_1_BIT;
  info.usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  for (VkImageUsageFlags use :
       {VK_IMAGE_USAGE_SAMPLED_BIT, VK_IMAGE_USAGE_STORAGE_BIT, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT}) {
    VkImageFormatProperties properties;
    if (device.vkGetPhysicalDeviceImageFormatProperties(device.physical, info.format,
                                                        info.imageType, info.tiling, use,
                                                        info.flags, &properties) == VK_SUCCESS)
      info.usage |= use;
  }
  copy.usage = info.usage;
  TEPUI_TRY(make(device.vkCreateImage, device.vkDestroyImage, info, copy.handle));
  VkMemoryRequirements needs;
  device.vkGetImageMemoryRequirements(device.handle, copy.handle, &needs);
  Device::Block block;
  VkDeviceSize offset;
  TEPUI_TRY(allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, block, offset));
  TEPUI_TRY(check(device.vkBindImageMemory(device.handle, copy.handle, block.memory, offset)));

  VkImageMemoryBarrier layout{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, 0, kAnyAccess};
  layout.newLayout = VK_IMAGE_LAYOUT_GENERAL;
  layout.image = copy.handle;
  layout.subresourceRange = {getAspect(image), 0, image.levels, 0, image.layers};
  device.vkCmdPipelineBarrier(commands, kAnyStage, kAnyStage, 0, 0, nullptr, 0, nullptr, 1,
                              &layout);

  TEPUI_TRY(upload(image.data, copy.staging));
  for (uint32_t level = 0; level < image.levels; ++level)
    copy.levels.push_back(
        {image.levelOffset(level),
         0,
         0,
         {getAspect(image), level, 0, image.layers},
         {},
         {image.extent(0, level), image.extent(1, level), image.extent(2, level)}});
  device.vkCmdCopyBufferToImage(commands, copy.staging, copy.handle, VK_IMAGE_LAYOUT_GENERAL,
                                copy.levels.size(), copy.levels.data());
  return Outcome::pass();
}

Outcome Submission::getView(ResourceId id, VkImageViewType type, uint32_t baseLevel,
                            VkImageUsageFlags usage, VkImageView &view) {
  Image &image = resources.images[id];
  DeviceImage &copy = images[id];
  if (!copy.handle)
    TEPUI_TRY(upload(image, copy));
  if (!(copy.usage & usage))
    return Outcome::skip("the Vulkan device cannot use " + getInfo(image.format).name +
                         " this way");
  bool sampled = usage == VK_IMAGE_USAGE_SAMPLED_BIT;
  copy.written |= !sampled;
  uint32_t layers = type < VK_IMAGE_VIEW_TYPE_CUBE    ? 1
                    : type == VK_IMAGE_VIEW_TYPE_CUBE ? 6
                                                      : image.layers;
  VkImageViewCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                             nullptr,
                             0,
                             copy.handle,
                             type,
                             VkFormat(image.format)};
  info.subresourceRange = {getAspect(image), baseLevel, sampled ? image.levels - baseLevel : 1, 0,
                           layers};
  return make(device.vkCreateImageView, device.vkDestroyImageView, info, view);
}

Outcome Submission::getSampler(ResourceId id, bool integer, VkSampler &handle) {
  Sampler sampler = id == kNoResource ? Sampler() : resources.samplers[id];
  VkSamplerCreateInfo info{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
  info.magFilter = VkFilter(sampler.magFilter);
  info.minFilter = VkFilter(sampler.minFilter);
  info.mipmapMode = VkSamplerMipmapMode(sampler.mipFilter);
  info.addressModeU = VkSamplerAddressMode(sampler.address[0]);
  info.addressModeV = VkSamplerAddressMode(sampler.address[1]);
  info.addressModeW = VkSamplerAddressMode(sampler.address[2]);
  info.mipLodBias = sampler.lodBias;
  info.compareEnable = sampler.compare.has_value();
  info.compareOp = VkCompareOp(sampler.compare.value_or(CompareOp::Never));
  info.minLod = sampler.minLod;
  info.maxLod = sampler.maxLod;
  info.borderColor = VkBorderColor(2 * unsigned(sampler.border) + integer);
  return make(device.vkCreateSampler, device.vkDestroySampler, info, handle);
}

} // namespace tepui::execution::vulkan
