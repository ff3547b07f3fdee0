// Gives each executor its compiled form of a pipeline.

#include "tepui/tools/run/Executors.h"

#include "tepui/api/Options.h"
#include "tepui/execution/dxil/Interpreter.h"
#include "tepui/execution/r600/Simulator.h"
#include "tepui/execution/vulkan/Runner.h"
#include "tepui/execution/vulkan/Vkd3d.h"
#include "tepui/targets/dxil/Container.h"
#include "tepui/targets/r600/Object.h"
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

static llvm::Expected<CompileOptions> parseR600Options(const ExecutorOptions &settings) {
  NamedOptions options;
  cantFail(options.set("target", "r600"));
  for (StringRef option : settings.r600)
    if (llvm::Error error = options.set(option.split('=').first, option.split('=').second))
      return std::move(error);
  return options.get();
}

CompileOptions getCompileOptions(ExecutorKind kind, const ExecutorOptions &settings) {
  // `createExecutor` has reported any error.
  CompileOptions options =
      kind == ExecutorKind::R600 ? cantFail(parseR600Options(settings)) : CompileOptions();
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
      auto found = llvm::find_if(result.shaders, isShader);
      if (found == result.shaders.end())
        return Outcome::skip("the entry point '" + shader.entryPoint + "' is of another stage");
      take(*found);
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

static Outcome readFile(StringRef path, std::string &bytes) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return Outcome::fail("cannot read " + path + ": " + file.getError().message());
  bytes = (*file)->getBuffer();
  return Outcome::pass();
}

/// A container does not say what its registers hold, so they must be at their default places.
static Outcome readContainer(StringRef path, const Pipeline &pipeline, DxilShader &shader) {
  constexpr uint32_t sets = 8, bindings = 32;
  std::string bytes;
  TEPUI_TRY(readFile(path, bytes));
  if (pipeline.shaders.size() != 1)
    return Outcome::fail("--object needs a pipeline of one shader");
  // LLVM's reader of bitcode is not made for damaged input.
  if (!tepui::dxil::isSigned(bytes))
    return Outcome::fail(path + " is not a signed DXIL container, or is damaged; compile it again");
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

static std::string getFile(const CompiledShader &shader) {
  return {shader.code.begin(), shader.code.end()};
}

/// Gives the bytes of an object, and the place of the shader that it stands for.
static Outcome readGivenObject(const std::string &path, const Pipeline &pipeline,
                               std::string &bytes, size_t &index) {
  TEPUI_TRY(readFile(path, bytes));
  llvm::Expected<r600::Object> object = r600::readObject(bytes);
  if (!object)
    return Outcome::fail(path + ": " + toString(object.takeError()));
  auto isSame = [&](const Shader &shader) { return shader.stage == Stage(object->metadata.stage); };
  index = llvm::find_if(pipeline.shaders, isSame) - pipeline.shaders.begin();
  return index < pipeline.shaders.size() ? Outcome::pass()
                                         : Outcome::fail("the object is of another stage");
}

/// Compiles one stage as a driver would, which knows the stage after it.
static Outcome compileApart(Compiler &compiler, const Pipeline &pipeline, size_t index,
                            CompileOptions options, std::vector<std::string> &files) {
  Stage next =
      index + 1 < pipeline.shaders.size() ? pipeline.shaders[index + 1].stage : Stage::Fragment;
  options.r600.role = next == Stage::TessControl ? r600::Role::Local
                      : next == Stage::Geometry  ? r600::Role::Export
                                                 : r600::Role::Rasterizer;
  return compile(compiler, {{pipeline.shaders[index]}}, options, /*link=*/false,
                 [&](const CompiledShader &shader) { files.push_back(getFile(shader)); });
}

static Outcome createR600(const ExecutorOptions &settings, InterpreterOptions limits,
                          std::unique_ptr<Executor> &executor) {
  if (llvm::Error error = parseR600Options(settings).takeError())
    return Outcome::fail(toString(std::move(error)));
  auto compileAll = [settings, options = getCompileOptions(ExecutorKind::R600, settings),
                     compiler = std::make_shared<Compiler>()](const Pipeline &pipeline,
                                                              std::vector<std::string> &files) {
    if (settings.link && settings.object.empty())
      return compile(*compiler, pipeline, options, /*link=*/true,
                     [&](const CompiledShader &shader) { files.push_back(getFile(shader)); });
    std::string given;
    size_t replaced = pipeline.shaders.size();
    if (!settings.object.empty())
      TEPUI_TRY(readGivenObject(settings.object, pipeline, given, replaced));
    for (size_t index = 0; index < pipeline.shaders.size(); ++index) {
      if (index == replaced)
        files.push_back(given);
      else
        TEPUI_TRY(compileApart(*compiler, pipeline, index, options, files));
    }
    return Outcome::pass();
  };
  // Another compiler's object may have a ring layout of its own.
  executor = createR600Simulator(compileAll, limits, /*checksLayouts=*/settings.object.empty());
  return Outcome::pass();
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
  if (kind == ExecutorKind::R600)
    return createR600(options, limits, executor);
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
