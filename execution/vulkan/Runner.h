// Runs SPIR-V on a Vulkan driver.

#ifndef TEPUI_EXECUTION_VULKAN_RUNNER_H
#define TEPUI_EXECUTION_VULKAN_RUNNER_H

#include "tepui/execution/Executor.h"

namespace tepui::execution {

/// Opens the first installed device whose name contains `deviceName`, or the lavapipe that the
/// project was built with if that is empty. The device must have Vulkan 1.3.
Outcome createVulkanRunner(llvm::StringRef deviceName, std::unique_ptr<Executor> &executor);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_VULKAN_RUNNER_H
