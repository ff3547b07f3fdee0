// Takes the place of Vkd3d.cpp where the library is missing.

#include "tepui/execution/vulkan/Vkd3d.h"

namespace tepui::execution {

Outcome createVkd3dRunner(DxilCompiler, std::unique_ptr<Executor>, std::unique_ptr<Executor> &) {
  return Outcome::fail("this build has no vkd3d: set TEPUI_VKD3D and build again");
}

} // namespace tepui::execution
