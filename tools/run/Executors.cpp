// Gives each executor its compiled form of a pipeline.

#include "tepui/tools/run/Executors.h"

#include "tepui/execution/dxil/Interpreter.h"
#include "tepui/execution/vulkan/Runner.h"
#include "tepui/tools/run/Mesa.h"

namespace tepui::execution {

Outcome createExecutor(ExecutorKind kind, const ExecutorOptions &options,
                       std::unique_ptr<Executor> &executor) {
  if (kind == ExecutorKind::Vulkan)
    return createVulkanRunner(options.device, executor);
  if (kind != ExecutorKind::Dxil || options.mesa.empty())
    return Outcome::fail("this executor needs the compiler");
  executor = createDxilInterpreter(
      [program = options.mesa](const Pipeline &pipeline, std::vector<DxilShader> &shaders) {
        return compileWithMesa(program, pipeline, shaders);
      });
  return Outcome::pass();
}

} // namespace tepui::execution
