// Makes executors by name, and connects them to a compiler.

#ifndef TEPUI_TOOLS_RUN_EXECUTORS_H
#define TEPUI_TOOLS_RUN_EXECUTORS_H

#include "tepui/execution/Dxil.h"
#include "tepui/execution/compare/Compare.h"

namespace tepui {
struct CompiledShader;
struct CompileOptions;
} // namespace tepui

namespace tepui::execution {

class KernelDevice;

enum class ExecutorKind : uint8_t { Nir, Dxil, R600, Vulkan, Vkd3d };

inline bool usesDriver(ExecutorKind kind) { return kind >= ExecutorKind::Vulkan; }

struct ExecutorOptions {
  /// What runs before the nir interpreter.
  std::string passes;
  /// Whether stages are linked even where they compile apart.
  bool link = false;
  /// The x of shader model 6.x, if not the lowest that will do.
  std::optional<unsigned> shaderModel;
  /// A reference gives up on a loop sooner, so that whatever it finishes the other can too.
  bool isReference = false;
  std::string device;
  /// The path of spirv2dxil, if that is to make the DXIL.
  std::string mesa;
  /// The path of an R600 object that stands for the shader of its stage in every pipeline.
  std::string object;
  /// Options of tepuic for R600, as NAME or NAME=VALUE.
  std::vector<std::string> r600;
  /// For kernels: as in `opencl::Launch`, and a folder that gets their containers.
  bool lower16Bit = false, lower64Bit = false;
  std::string containers;
};

CompileOptions getCompileOptions(ExecutorKind kind, const ExecutorOptions &settings);
/// Binds by the reflection, as an engine would.
DxilShader getDxilShader(const CompiledShader &compiled);
/// A skip with the first error of a compiler's messages.
Outcome skipForError(llvm::StringRef messages);

/// Null if this executor runs no kernels.
std::unique_ptr<KernelDevice> createKernelDevice(ExecutorKind kind, const ExecutorOptions &options);

Outcome createExecutor(ExecutorKind kind, const ExecutorOptions &options,
                       std::unique_ptr<Executor> &executor);

/// The first of `passes` after which a shader differs from `reference`. The last pass gets the
/// blame if no earlier one does, since its result need not be nir.
std::string findFaultyPass(const Shader &shader, Executor &reference, llvm::StringRef passes,
                           const CompareOptions &options);

} // namespace tepui::execution

#endif // TEPUI_TOOLS_RUN_EXECUTORS_H
