// Loads the shaders of a pipeline and runs their waves.

#include "tepui/execution/nir/Interpreter.h"

#include "tepui/execution/nir/Wave.h"
#include "tepui/execution/pipeline/SoftwareProgram.h"

namespace tepui::execution {
namespace {

using Modules = std::vector<mlir::OwningOpRef<mlir::ModuleOp>>;

class NirRunner final : public StageRunner {
public:
  explicit NirRunner(std::shared_ptr<Modules> modules) : modules(std::move(modules)) {}
  Outcome load(nir::ShaderOp shader, const std::map<uint32_t, uint64_t> &specialization,
               InterpreterOptions options);
  void begin(Environment &environment) override;
  Outcome run(llvm::MutableArrayRef<Invocation> group) override;
  void observe(Observations &observations) const override;

private:
  std::shared_ptr<Modules> modules;
  machine::Machine machine;
  std::deque<machine::Wave> waves;
};

class NirInterpreter final : public Executor {
public:
  NirInterpreter(NirCompiler compiler, InterpreterOptions options)
      : compiler(std::move(compiler)), options(options) {}

  Outcome load(const Pipeline &pipeline, std::unique_ptr<Program> &program) override {
    auto modules = std::make_shared<Modules>();
    TEPUI_TRY(compiler(pipeline, *modules));
    std::vector<std::unique_ptr<StageRunner>> stages;
    for (mlir::OwningOpRef<mlir::ModuleOp> &module : *modules) {
      for (nir::ShaderOp shader : module->getOps<nir::ShaderOp>()) {
        std::map<uint32_t, uint64_t> specialization;
        if (stages.size() < pipeline.shaders.size())
          specialization = pipeline.shaders[stages.size()].specialization;
        auto runner = std::make_unique<NirRunner>(modules);
        TEPUI_TRY(runner->load(shader, specialization, options.forPipeline(pipeline)));
        stages.push_back(std::move(runner));
      }
    }
    return createSoftwareProgram(std::move(stages), program);
  }

private:
  NirCompiler compiler;
  InterpreterOptions options;
};

} // namespace

static TessellationMode getTessellationMode(nir::ShaderOp shader) {
  TessellationMode mode;
  switch (shader.getInputPrimitive()) {
  case nir::Primitive::Isolines:
    mode.domain = TessellationMode::Isolines;
    break;
  case nir::Primitive::Triangles:
    mode.domain = TessellationMode::Triangles;
    break;
  case nir::Primitive::Quads:
    mode.domain = TessellationMode::Quads;
    break;
  default:
    break;
  }
  // By `nir::Spacing`.
  constexpr TessellationMode::Spacing spacings[] = {
      TessellationMode::NoSpacing, TessellationMode::Equal, TessellationMode::FractionalEven,
      TessellationMode::FractionalOdd};
  mode.spacing = spacings[unsigned(shader.getSpacing())];
  mode.clockwise = shader.has(nir::ShaderFlags::Clockwise);
  mode.points = shader.has(nir::ShaderFlags::PointMode);
  return mode;
}

Outcome NirRunner::load(nir::ShaderOp shader, const std::map<uint32_t, uint64_t> &specialization,
                        InterpreterOptions options) {
  using Flags = nir::ShaderFlags;
  info.stage = Stage(std::min(shader.getStage(), nir::Stage::Compute));
  info.waveSize = shader.getSubgroupSize() ? shader.getSubgroupSize() : options.waveSize;
  if (std::optional<llvm::ArrayRef<int32_t>> size = shader.getGroupSize())
    llvm::copy(*size, info.groupSize.begin());
  info.outputVertices = shader.getOutputVertices();
  info.tessellation = getTessellationMode(shader);
  info.geometryInstances = shader.getInvocations();
  nir::Primitive output = shader.getOutputPrimitive();
  info.geometryOutput = output == nir::Primitive::LineStrip       ? Topology::LineStrip
                        : output == nir::Primitive::TriangleStrip ? Topology::TriangleStrip
                                                                  : Topology::Points;
  info.earlyFragmentTests = shader.has(Flags::EarlyFragmentTests);
  info.hasQuads =
      info.stage == Stage::Fragment || shader.has(Flags::DerivativeQuads | Flags::DerivativeLinear);
  info.hasSquareQuads = shader.has(Flags::DerivativeQuads);
  TEPUI_TRY(machine::decode(shader, specialization, info, machine.code));
  machine.info = info;
  machine.keepsSubnormals = shader.has(Flags::DenormPreserve);
  machine.stepLimit = options.stepLimit;
  machine.blocksRun.resize(machine.code.blocks.size());
  return Outcome::pass();
}

void NirRunner::begin(Environment &environment) {
  machine.environment = &environment;
  machine.pushConstants = environment.command.bindings.pushConstants;
  machine.pushView.bytes = machine.pushConstants;
  machine.undefined = machine::Cause::None;
  machine.views.clear();
  machine.bufferRaces.clear();
}

Outcome NirRunner::run(llvm::MutableArrayRef<Invocation> group) {
  machine.groupNumber += std::exchange(machine.group, group).size();
  machine.sharedMemory.reset(machine.code.sharedBytes, kUnwrittenByte);
  machine.sharedRaces.clear();
  machine.firstToRun = nullptr;
  return runWaves(waves, machine, group) ? Outcome::pass() : Outcome::fail(kStepLimitReason);
}

void NirRunner::observe(Observations &observations) const {
  for (auto [i, block] : llvm::enumerate(machine.code.blocks)) {
    observations.blocks += block.isSource;
    observations.blocksRun += block.isSource && machine.blocksRun[i];
  }
  // By `machine::Cause`.
  constexpr llvm::StringLiteral descriptions[] = {
      "",
      "an uninitialised value is used",
      "an index is out of range",
      "an operand is out of range",
      "a NaN is used where none is assumed",
      "an inactive invocation is read",
      "a data race",
      "the result depends on the order of atomics",
      "invocations pick different descriptors without NonUniform",
  };
  if (observations.undefined.empty())
    observations.undefined = descriptions[unsigned(machine.undefined)];
}

std::unique_ptr<Executor> createNirInterpreter(NirCompiler compiler, InterpreterOptions options) {
  return std::make_unique<NirInterpreter>(std::move(compiler), options);
}

} // namespace tepui::execution
