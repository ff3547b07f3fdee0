// Connects the compiler of OpenCL C to an executor.

#include "tepui/api/Compiler.h"
#include "tepui/execution/dxil/Interpreter.h"
#include "tepui/execution/kernels/Runtime.h"
#include "tepui/execution/r600/Simulator.h"
#include "tepui/execution/vulkan/Runner.h"
#include "tepui/execution/vulkan/Vkd3d.h"
#include "tepui/tools/driver/Outputs.h"
#include "tepui/tools/run/Executors.h"
#include "tepui/tools/run/NirSource.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using llvm::StringRef;

namespace tepui::execution {
namespace {

/// An executor asks for its code when it loads, so each is given what was compiled just before.
class Device final : public KernelDevice {
public:
  Device(ExecutorKind kind, ExecutorOptions options) : kind(kind), settings(std::move(options)) {}

  Outcome build(StringRef path, StringRef source, const std::vector<std::string> &arguments,
                KernelProgram &program) override {
    CompileOptions options;
    options.opencl.arguments = arguments;
    tepui::Program built =
        compiler.build(Source{path.str(), source, Source::Format::OpenCl}, options);
    program = {path.str(), std::move(built.spirv), std::move(built.kernels)};
    return program.spirv.empty() ? skipForError(built.messages) : Outcome::pass();
  }

  Outcome load(const KernelProgram &built, StringRef kernel, opencl::Launch launch,
               opencl::Metadata &metadata, std::unique_ptr<Program> &program) override {
    if (!executor)
      TEPUI_TRY(start());
    launch.lower16Bit = settings.lower16Bit;
    launch.lower64Bit = settings.lower64Bit;
    TEPUI_TRY(kind == ExecutorKind::Nir
                  ? nir->compileKernel(built.spirv, kernel, launch, metadata, module)
                  : compile(built, kernel, launch, metadata));
    return executor->load({{{Stage::Compute, {}, kernel.str()}}}, program);
  }

private:
  Outcome start() {
    // Some kernels derive keys, and are meant to be slow.
    InterpreterOptions limits;
    limits.stepLimit *= 8;
    DxilCompiler giveContainer = [this](const Pipeline &, std::vector<DxilShader> &shaders) {
      shaders.push_back(getDxilShader(compiled));
      return Outcome::pass();
    };
    if (kind == ExecutorKind::Nir) {
      executor = createNirInterpreter(
          [this](const Pipeline &, auto &modules) {
            modules.push_back(std::move(module));
            return Outcome::pass();
          },
          limits);
      return nir.emplace().addPasses(settings.passes);
    }
    if (kind == ExecutorKind::Vkd3d) {
      std::unique_ptr<Executor> driver;
      TEPUI_TRY(createVulkanRunner(settings.device, driver));
      return createVkd3dRunner(giveContainer, std::move(driver), executor);
    }
    executor = kind == ExecutorKind::Dxil
                   ? createDxilInterpreter(giveContainer, limits)
                   : createR600Simulator(
                         [this](const Pipeline &, std::vector<std::string> &files) {
                           files.emplace_back(compiled.code.begin(), compiled.code.end());
                           return Outcome::pass();
                         },
                         limits);
    return Outcome::pass();
  }

  Outcome compile(const KernelProgram &built, StringRef kernel, const opencl::Launch &launch,
                  opencl::Metadata &metadata) {
    CompileOptions options = getCompileOptions(kind, settings);
    options.entry = kernel;
    options.launch = launch;
    Compilation result = compiler.compile({built.path, built.spirv}, options);
    if (!result.succeeded)
      return skipForError(result.messages);
    compiled = std::move(result.shaders[0]);
    metadata = *compiled.kernel;
    return settings.containers.empty() ? Outcome::pass() : save();
  }

  Outcome save() {
    llvm::SmallString<128> path(settings.containers);
    StringRef code(compiled.code.data(), compiled.code.size());
    llvm::sys::path::append(path,
                            llvm::formatv("{0}.{1:x-}.dxil", driver::toFileName(compiled.entry),
                                          llvm::xxh3_64bits(code))
                                .str());
    llvm::Error error = driver::writeFile(path, code);
    return error ? Outcome::fail(toString(std::move(error))) : Outcome::pass();
  }

  ExecutorKind kind;
  ExecutorOptions settings;
  Compiler compiler;
  std::optional<NirSource> nir;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  CompiledShader compiled;
  std::unique_ptr<Executor> executor;
};

} // namespace

std::unique_ptr<KernelDevice> createKernelDevice(ExecutorKind kind,
                                                 const ExecutorOptions &options) {
  if (kind == ExecutorKind::Vulkan || !options.mesa.empty() || !options.object.empty())
    return nullptr;
  return std::make_unique<Device>(kind, options);
}

} // namespace tepui::execution
