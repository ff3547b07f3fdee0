// One command buffer, with the copies on the device of the resources that it uses.

#ifndef TEPUI_EXECUTION_VULKAN_SUBMISSION_H
#define TEPUI_EXECUTION_VULKAN_SUBMISSION_H

#include "tepui/execution/vulkan/Device.h"

namespace tepui::execution::vulkan {

class Submission : public Arena {
public:
  Submission(const Device &device, Resources &resources) : Arena(device), resources(resources) {}

  Outcome begin();
  /// Runs the commands, waits for them, and copies everything back to the host.
  Outcome finish();

  /// Copies bytes to a new buffer, from which `finish` copies them back.
  Outcome upload(Bytes &bytes, VkBuffer &buffer);
  Outcome getBuffer(ResourceId id, VkBuffer &buffer);
  /// Views an image for one use, in the general layout.
  Outcome getView(ResourceId id, VkImageViewType type, uint32_t baseLevel, VkImageUsageFlags usage,
                  VkImageView &view);
  Outcome getSampler(ResourceId id, bool integer, VkSampler &sampler);

  /// Makes all earlier writes visible to all later commands.
  void barrier();

  Resources &resources;
  VkCommandBuffer commands = VK_NULL_HANDLE;

private:
  struct DeviceImage {
    VkImage handle = VK_NULL_HANDLE;
    VkImageUsageFlags usage = 0;
    VkBuffer staging = VK_NULL_HANDLE;
    std::vector<VkBufferImageCopy> levels;
    bool written = false;
  };

  Outcome allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags, Device::Block &block,
                   VkDeviceSize &offset);
  Outcome upload(Image &image, DeviceImage &copy);

  /// Of each of the device's blocks.
  std::vector<VkDeviceSize> bytesUsed;
  std::map<ResourceId, VkBuffer> buffers;
  std::map<ResourceId, DeviceImage> images;
  std::vector<std::pair<Bytes *, const void *>> mappings;
};

} // namespace tepui::execution::vulkan

#endif // TEPUI_EXECUTION_VULKAN_SUBMISSION_H
