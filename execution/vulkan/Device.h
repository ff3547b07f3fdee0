// A Vulkan device with every feature turned on, and the lifetime of the objects made on it.

#ifndef TEPUI_EXECUTION_VULKAN_DEVICE_H
#define TEPUI_EXECUTION_VULKAN_DEVICE_H

#include "tepui/execution/Executor.h"

#include "spirv/unified1/spirv.hpp11"
#include "vulkan/vulkan_core.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

#include <functional>

namespace tepui::execution::vulkan {

class Device {
public:
  Device() = default;
  Device(const Device &) = delete;
  ~Device();

  /// Opens the first installed device whose name contains `name`, or lavapipe if that is empty.
  Outcome open(llvm::StringRef name);

  /// Skips a capability that needs something which the device lacks.
  Outcome require(spv::Capability capability) const;

#define TEPUI_VULKAN(NAME) PFN_##NAME NAME = nullptr;
#include "tepui/execution/vulkan/Functions.def"

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  VkPhysicalDeviceLimits limits = {};
  VkPhysicalDeviceVulkan13Properties limits13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceMemoryProperties memory = {};

  /// Memory that each submission takes over from the last. It is freed only with the device.
  struct Block {
    uint32_t type;
    VkDeviceSize size;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    /// Null unless the host can see it.
    void *mapped = nullptr;
  };
  mutable std::vector<Block> blocks;

private:
  Outcome createInstance(bool onlyLavapipe);
  Outcome createDevice();

  VkInstance instance = VK_NULL_HANDLE;
  llvm::StringSet<> extensions;
  bool has16BitVaryings = false;
};

/// Fails unless a call succeeded.
Outcome check(VkResult result);

/// Makes objects, and destroys them with itself.
class Arena {
public:
  explicit Arena(const Device &device) : device(device) {}
  Arena(const Arena &) = delete;
  ~Arena() {
    for (std::function<void()> &destroy : llvm::reverse(destructors))
      destroy();
  }

  template <typename Create, typename Destroy, typename Info, typename Handle>
  Outcome make(Create create, Destroy destroy, const Info &info, Handle &handle) {
    TEPUI_TRY(check(create(device.handle, &info, nullptr, &handle)));
    destructors.push_back([=, owner = device.handle] { destroy(owner, handle, nullptr); });
    return Outcome::pass();
  }

  template <typename Create, typename Info>
  Outcome makePipeline(Create create, const Info &info, VkPipeline &handle) {
    auto createOne = [&](VkDevice owner, const Info *one, std::nullptr_t, VkPipeline *made) {
      return create(owner, VK_NULL_HANDLE, 1, one, nullptr, made);
    };
    return make(createOne, device.vkDestroyPipeline, info, handle);
  }

  const Device &device;

private:
  std::vector<std::function<void()>> destructors;
};

} // namespace tepui::execution::vulkan

#endif // TEPUI_EXECUTION_VULKAN_DEVICE_H
