// The descriptor sets and push constants of a pipeline.

#ifndef TEPUI_EXECUTION_VULKAN_LAYOUT_H
#define TEPUI_EXECUTION_VULKAN_LAYOUT_H

#include "tepui/execution/spirv/Module.h"
#include "tepui/execution/vulkan/Submission.h"

namespace tepui::execution::vulkan {

class Layout {
public:
  /// Lays out what the modules use. They must outlive the layout.
  Outcome create(Arena &arena, llvm::ArrayRef<spirv::Module> modules);
  Outcome bind(Submission &submission, VkPipelineBindPoint point, const Bindings &bound) const;

  struct Binding {
    spirv::DescriptorKind kind;
    const spirv::Variable *variable;
  };

  VkPipelineLayout handle = VK_NULL_HANDLE;
  std::map<Slot, Binding> bindings;

private:
  std::vector<VkDescriptorSetLayout> sets;
  std::vector<VkDescriptorPoolSize> poolSizes;
};

} // namespace tepui::execution::vulkan

#endif // TEPUI_EXECUTION_VULKAN_LAYOUT_H
