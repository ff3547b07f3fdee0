// Gives each executor its compiled form of a pipeline.

#include "tepui/tools/run/Executors.h"

#include "tepui/api/Compiler.h"
#include "tepui/execution/dxil/Interpreter.h"
#include "tepui/execution/r600/Simulator.h"
#include "tepui/execution/vulkan/Runner.h"
#include "tepui/execution/vulkan/Vkd3d.h"
#include "tepui/targets/spirv/Binary.h"
#include "tepui/tools/run/Mesa.h"
#include "tepui/tools/run/NirSource.h"

#include "llvm/Support/MemoryBuffer.h"

using llvm::StringRef;

namespace tepui::execution {

static Source getSource(const Shader &shader) {
  return {"shader",
          StringRef(reinterpret_cast<const char *>(shader.spirv.data()), 4 * shader.spirv.size())};
}

CompileOptions getCompileOptions(ExecutorKind kind, const ExecutorOptions &settings) {
  CompileOptions options;
  options.target = kind == ExecutorKind::R600 ? Target::R600 : Target::Dxil;
  options.check = kind == ExecutorKind::R600;
  options.reflect = kind != ExecutorKind::R600;
  if (settings.shaderModel)
    options.dxil.model = tepui::dxil::ShaderModel(*settings.shaderModel);
  return options;
}

Outcome skipForError(StringRef messages) {
  return Outcome::skip(messages.substr(messages.find("error: ")).split('\n').first);
}

DxilShader getDxilShader(const CompiledShader &compiled) {
  DxilShader shader{Bytes(compiled.code.begin(), compiled.code.end())};
  for (const tepui::dxil::Resource &resource : compiled.reflection->resources) {
    using Role = tepui::dxil::ResourceRole;
    RegisterRange::Source source =
        resource.role == Role::PushConstants ? RegisterRange::PushConstants
        : resource.role == Role::RuntimeData ? RegisterRange::RuntimeData
                                             : RegisterRange::Descriptors;
    shader.ranges.push_back({RegisterClass(resource.resourceClass), resource.space,
                             resource.firstRegister, resource.count, source, resource.set,
                             resource.binding});
  }
  return shader;
}

/// Hands `take` each shader of the pipeline, in order.
static Outcome compile(Compiler &compiler, const Pipeline &pipeline, CompileOptions options,
                       bool link, llvm::function_ref<void(const CompiledShader &)> take) {
  llvm::ArrayRef<Shader> rest = pipeline.shaders;
  while (!rest.empty()) {
    llvm::ArrayRef<Shader> stages = rest.take_front(link ? rest.size() : 1);
    rest = rest.drop_front(stages.size());
    options.specialization.clear();
    for (const Shader &shader : stages)
      for (auto [id, bits] : shader.specialization)
        options.specialization[id] = RawBits{bits};
    // Linking takes every entry point of its sources.
    options.entry = link ? "" : stages[0].entryPoint;
    Compilation result = link ? compiler.link(llvm::map_to_vector(stages, getSource), options)
                              : compiler.compile(getSource(stages[0]), options);
    if (!result.succeeded)
      return skipForError(result.messages);
    for (auto [index, shader] : llvm::enumerate(stages)) {
      auto isShader = [&, index = index, &shader = shader](const CompiledShader &compiled) {
        return compiled.source == index &&
               compiled.stage == tepui::spirv::getStageName(spv::ExecutionModel(shader.stage));
      };
      take(*llvm::find_if(result.shaders, isShader));
    }
  }
  return Outcome::pass();
}

static Outcome compile(Compiler &compiler, const Pipeline &pipeline,
                       const ExecutorOptions &settings, bool link,
                       std::vector<DxilShader> &shaders) {
  CompileOptions options = getCompileOptions(ExecutorKind::Dxil, settings);
  options.dxil.patchControlPoints = pipeline.patchVertices;
  return compile(compiler, pipeline, options, link,
                 [&](const CompiledShader &shader) { shaders.push_back(getDxilShader(shader)); });
}

static Outcome readObject(StringRef path, const Pipeline &pipeline, std::string &bytes) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return Outcome::fail("cannot read " + path + ": " + file.getError().message());
  if (pipeline.shaders.size() != 1)
    return Outcome::fail("--object needs a pipeline of one shader");
  bytes = (*file)->getBuffer();
  return Outcome::pass();
}

/// A container does not say what its registers hold, so they must be at their default places.
static Outcome readContainer(StringRef path, const Pipeline &pipeline, DxilShader &shader) {
  constexpr uint32_t sets = 8, bindings = 32;
  std::string bytes;
  TEPUI_TRY(readObject(path, pipeline, bytes));
  shader.container.assign(bytes.begin(), bytes.end());
  const tepui::dxil::Options defaults;
  shader.ranges = {
      {RegisterClass::CBV, defaults.pushConstants.space, 0, 1, RegisterRange::PushConstants},
      {RegisterClass::CBV, defaults.runtimeData.space, 0, 1, RegisterRange::RuntimeData}};
  for (uint32_t set = 0; set < sets; ++set)
    for (uint32_t binding = 0; binding < bindings; ++binding)
      for (uint8_t kind = 0; kind <= uint8_t(RegisterClass::Sampler); ++kind)
        shader.ranges.push_back(
            {RegisterClass(kind), set, binding, 1, RegisterRange::Descriptors, set, binding});
  return Outcome::pass();
}

static R600Compiler getR600Compiler(const ExecutorOptions &options) {
  return [path = options.object, options = getCompileOptions(ExecutorKind::R600, options),
          compiler = std::make_shared<Compiler>()](const Pipeline &pipeline,
                                                   std::vector<std::string> &files) {
    if (path.empty()) {
      return compile(*compiler, pipeline, options, /*link=*/false,
                     [&](const CompiledShader &shader) {
                       files.emplace_back(shader.code.begin(), shader.code.end());
                     });
    }
    return readObject(path, pipeline, files.emplace_back());
  };
}

static DxilCompiler getDxilCompiler(const ExecutorOptions &options) {
  return [options, compiler = std::make_shared<Compiler>()](const Pipeline &pipeline,
                                                            std::vector<DxilShader> &shaders) {
    if (!options.object.empty())
      return readContainer(options.object, pipeline, shaders.emplace_back());
    if (!options.mesa.empty())
      return compileWithMesa(options.mesa, pipeline, shaders);
    Outcome outcome = compile(*compiler, pipeline, options, options.link, shaders);
    if (outcome.passed() || options.link || pipeline.shaders.size() == 1)
      return outcome;
    shaders.clear();
    return compile(*compiler, pipeline, options, /*link=*/true, shaders);
  };
}

static std::unique_ptr<Executor> interpret(const std::shared_ptr<NirSource> &source,
                                           InterpreterOptions limits = {}) {
  return createNirInterpreter(
      [source](const Pipeline &pipeline, auto &modules) {
        return source->compile(pipeline, modules);
      },
      limits);
}

Outcome createExecutor(ExecutorKind kind, const ExecutorOptions &options,
                       std::unique_ptr<Executor> &executor) {
  InterpreterOptions limits;
  if (options.isReference)
    limits.stepLimit /= 16;
  if (kind == ExecutorKind::Nir) {
    auto source = std::make_shared<NirSource>();
    executor = interpret(source, limits);
    return source->addPasses(options.passes);
  }
  if (kind == ExecutorKind::Dxil) {
    executor = createDxilInterpreter(getDxilCompiler(options), limits);
    return Outcome::pass();
  }
  if (kind == ExecutorKind::R600) {
    executor = createR600Simulator(getR600Compiler(options), limits);
    return Outcome::pass();
  }
  TEPUI_TRY(createVulkanRunner(options.device, executor));
  if (kind == ExecutorKind::Vkd3d)
    return createVkd3dRunner(getDxilCompiler(options), std::exchange(executor, nullptr), executor);
  return Outcome::pass();
}

std::string findFaultyPass(const Shader &shader, Executor &reference, StringRef passes,
                           const CompareOptions &options) {
  auto source = std::make_shared<NirSource>();
  if (Outcome outcome = source->addPasses(passes); !outcome.passed())
    return outcome.reason;
  std::unique_ptr<Executor> executor = interpret(source);
  for (size_t count = 1;; ++count) {
    source->passLimit = count;
    Outcome outcome = compare(shader, reference, *executor, options);
    if (source->passNames.size() < count)
      return "a pass that fails (" + outcome.reason + ")";
    if (outcome.status == Outcome::Fail || source->passNames.size() == count)
      return source->passNames[count - 1].str();
  }
}

} // namespace tepui::execution
