// Makes executors by name, and connects them to a compiler.

#ifndef TEPUI_TOOLS_RUN_EXECUTORS_H
#define TEPUI_TOOLS_RUN_EXECUTORS_H

#include "tepui/execution/Executor.h"

namespace tepui::execution {

enum class ExecutorKind : uint8_t { Nir, Dxil, Vulkan, Vkd3d };

inline bool usesDriver(ExecutorKind kind) { return kind >= ExecutorKind::Vulkan; }

struct ExecutorOptions {
  std::string device;
  /// The path of spirv2dxil, if that is to make the DXIL.
  std::string mesa;
};

Outcome createExecutor(ExecutorKind kind, const ExecutorOptions &options,
                       std::unique_ptr<Executor> &executor);

} // namespace tepui::execution

#endif // TEPUI_TOOLS_RUN_EXECUTORS_H
