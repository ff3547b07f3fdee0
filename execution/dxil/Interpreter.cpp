// Loads the containers of a pipeline and runs their waves.

#include "tepui/execution/dxil/Interpreter.h"

#include "tepui/execution/dxil/Wave.h"
#include "tepui/execution/pipeline/SoftwareProgram.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace tepui::execution {
namespace {

class DxilRunner final : public StageRunner {
public:
  Outcome load(DxilShader source, dxil::Neighbours neighbours, InterpreterOptions options);
  void begin(Environment &environment) override;
  Outcome run(llvm::MutableArrayRef<Invocation> group) override;
  void observe(Observations &observations) const override;

private:
  bool runFunction(llvm::MutableArrayRef<Invocation> group, uint32_t firstBlock);

  dxil::Shader shader;
  std::deque<dxil::Wave> waves;
};

class DxilInterpreter final : public Executor {
public:
  DxilInterpreter(DxilCompiler compiler, InterpreterOptions options)
      : compiler(std::move(compiler)), options(options) {}

  Outcome load(const Pipeline &pipeline, std::unique_ptr<Program> &program) override {
    std::vector<DxilShader> shaders;
    TEPUI_TRY(compiler(pipeline, shaders));
    std::vector<std::unique_ptr<StageRunner>> stages;
    for (auto [i, shader] : llvm::enumerate(shaders)) {
      auto runner = std::make_unique<DxilRunner>();
      TEPUI_TRY(runner->load(std::move(shader), {i > 0, i + 1 < shaders.size()},
                             options.forPipeline(pipeline)));
      stages.push_back(std::move(runner));
    }
    return createSoftwareProgram(std::move(stages), program);
  }

private:
  DxilCompiler compiler;
  InterpreterOptions options;
};

} // namespace

Outcome DxilRunner::load(DxilShader source, dxil::Neighbours neighbours,
                         InterpreterOptions options) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  TEPUI_TRY(dxil::parseContainer(source.container, context, module));
  dxil::EntryPoint entry;
  info.waveSize = options.waveSize;
  TEPUI_TRY(dxil::readMetadata(*module, neighbours, entry, info, shader.interface));
  TEPUI_TRY(dxil::decode(entry, info.waveSize, shader.code));
  // At a barrier, every invocation of a group has its variables at once.
  auto [x, y, z] = info.groupSize;
  if (double(x) * y * z * double(shader.code.memory[dxil::Object::Private].size()) > 0x1p30)
    return Outcome::skip("the variables of a workgroup take more than 1 GB");
  info.hasSquareQuads = shader.code.takesDerivatives && info.groupSize[1] % 2 == 0;
  shader.source = std::move(source);
  shader.info = info;
  shader.stepLimit = options.stepLimit;
  shader.blocksRun.resize(shader.code.blocks.size());
  return Outcome::pass();
}

void DxilRunner::begin(Environment &environment) {
  shader.environment = &environment;
  shader.pushConstants = environment.command.bindings.pushConstants;
  shader.runtimeData =
      environment.draw ? getRuntimeData(*environment.draw) : getRuntimeData(*environment.dispatch);
  shader.undefined.clear();
  shader.views.assign(1, {});
  shader.viewIndices.clear();
}

bool DxilRunner::runFunction(llvm::MutableArrayRef<Invocation> group, uint32_t firstBlock) {
  shader.firstBlock = firstBlock;
  return runWaves(waves, shader, group);
}

Outcome DxilRunner::run(llvm::MutableArrayRef<Invocation> group) {
  shader.sharedMemory = shader.code.memory[dxil::Object::Shared];
  std::optional<uint32_t> second = shader.code.patchConstantBlock;
  if (runFunction(group, 0) && (!second || runFunction(group.take_front(), *second)))
    return Outcome::pass();
  return Outcome::fail(std::exchange(shader.failure, {}));
}

void DxilRunner::observe(Observations &observations) const {
  for (auto [i, block] : llvm::enumerate(shader.code.blocks)) {
    observations.blocks += !block.isLatch;
    observations.blocksRun += !block.isLatch && shader.blocksRun[i];
  }
  observations.work[unsigned(info.stage)].steps = shader.instructionsRun;
  if (observations.undefined.empty())
    observations.undefined = shader.undefined;
}

std::unique_ptr<Executor> createDxilInterpreter(DxilCompiler compiler, InterpreterOptions options) {
  return std::make_unique<DxilInterpreter>(std::move(compiler), options);
}

} // namespace tepui::execution
