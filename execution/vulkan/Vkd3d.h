// Runs DXIL on a Vulkan driver, through an independent reader: vkd3d's translator to SPIR-V.

#ifndef TEPUI_EXECUTION_VULKAN_VKD3D_H
#define TEPUI_EXECUTION_VULKAN_VKD3D_H

#include "tepui/execution/Dxil.h"

namespace tepui::execution {

/// `driver` runs the SPIR-V. This fails if the project was built without vkd3d.
Outcome createVkd3dRunner(DxilCompiler compiler, std::unique_ptr<Executor> driver,
                          std::unique_ptr<Executor> &executor);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_VULKAN_VKD3D_H
