// Plays the driver: loads objects, binds what their metadata asks for, and starts wavefronts.

#include "tepui/execution/r600/Simulator.h"

#include "tepui/execution/pipeline/SoftwareProgram.h"
#include "tepui/execution/r600/Demands.h"
#include "tepui/execution/r600/Rings.h"
#include "tepui/targets/r600/Check.h"

#include "llvm/Support/Endian.h"

namespace tepui::execution::simulator {
namespace {

class Runner final : public StageRunner {
public:
  Outcome load(llvm::StringRef file, Stage stage, uint64_t stepLimit);
  void begin(Environment &environment) override;
  Outcome run(llvm::MutableArrayRef<Invocation> group) override;
  void observe(Observations &observations) const override {
    observations.blocks += machine.instructionsRun.size();
    observations.blocksRun += machine.instructionsRun.count();
    observations.work[unsigned(info.stage)].steps += machine.work.steps;
    observations.work[unsigned(info.stage)].fetches += machine.work.fetches;
  }

  Machine machine;

private:
  Outcome load(const Metadata &metadata, llvm::ArrayRef<uint32_t> code, uint64_t stepLimit);
  void describeStage();
  void placeUniforms();
  void moveCounters(bool saves);
  void bind(const Binding &binding, uint32_t element);
  llvm::SmallVector<uint32_t> getWords(const DriverConstant &constant);

  std::deque<Wave> waves;
  std::unique_ptr<Runner> copyShader;
  /// What `begin` has found to be in the way.
  Outcome obstacle;
};

class Simulator final : public Executor {
public:
  Simulator(R600Compiler compiler, uint64_t stepLimit, bool checksLayouts)
      : compiler(std::move(compiler)), stepLimit(stepLimit), checksLayouts(checksLayouts) {}

  Outcome load(const Pipeline &pipeline, std::unique_ptr<execution::Program> &program) override {
    std::vector<std::string> files;
    TEPUI_TRY(compiler(pipeline, files));
    std::vector<std::unique_ptr<StageRunner>> stages;
    Machine *last = nullptr;
    for (auto [file, shader] : llvm::zip_equal(files, pipeline.shaders)) {
      auto runner = std::make_unique<Runner>();
      TEPUI_TRY(runner->load(file, shader.stage, stepLimit));
      if (Machine *before = std::exchange(last, &runner->machine))
        TEPUI_TRY(connect(*before, *last, checksLayouts));
      stages.push_back(std::move(runner));
    }
    return createSoftwareProgram(std::move(stages), program);
  }

private:
  R600Compiler compiler;
  uint64_t stepLimit;
  bool checksLayouts;
};

} // namespace

Outcome Runner::load(llvm::StringRef file, Stage stage, uint64_t stepLimit) {
  Object object;
  if (llvm::Error error = readObject(file).moveInto(object))
    return Outcome::fail(toString(std::move(error)));
  if (Stage(object.metadata.stage) != stage)
    return Outcome::fail("the object is of another stage");
  TEPUI_TRY(load(object.metadata, object.code, stepLimit));
  if ((machine.hasOwnFetchShader = !object.fetchShader.empty()))
    TEPUI_TRY(loadFetchShader(machine, object.fetchShader, object.metadata));
  if (stage != Stage::Geometry)
    return Outcome::pass();
  llvm::ArrayRef<Metadata> copy = object.metadata.copyShader;
  if (!object.metadata.geometry || copy.size() != 1 || copy[0].role != Role::Copy ||
      copy[0].stage != ShaderStage::Vertex || copy[0].chip != object.metadata.chip)
    return Outcome::fail("a geometry shader needs a copy shader");
  copyShader = std::make_unique<Runner>();
  return copyShader->load(copy[0], object.copyShader, stepLimit);
}

void Runner::describeStage() {
  if (const std::optional<Geometry> &geometry = machine.metadata.geometry) {
    info.outputVertices = geometry->maxVertices;
    info.geometryInstances = geometry->invocations;
    info.geometryOutput = std::array{Topology::Points, Topology::LineStrip,
                                     Topology::TriangleStrip}[geometry->outputPrimitive];
  }
  if (const std::optional<r600::Tessellation> &mode = machine.metadata.tessellation) {
    machine.domain = mode->domain;
    info.outputVertices = mode->outputVertices;
    info.tessellation = {TessellationMode::Domain(mode->domain),
                         TessellationMode::Spacing(mode->spacing),
                         mode->winding == r600::Tessellation::Clockwise, mode->points};
  }
}

Outcome Runner::load(const Metadata &metadata, llvm::ArrayRef<uint32_t> code, uint64_t stepLimit) {
  machine.metadata = metadata;
  machine.chip = findChip(metadata.chip);
  auto stage = Stage(metadata.stage);
  if (llvm::Error error = decode(code, *machine.chip).moveInto(machine.program))
    return Outcome::fail(toString(std::move(error)));
  if (llvm::Error error = check(machine.program, metadata))
    return Outcome::fail(toString(std::move(error)));
  TEPUI_TRY(checkDemands(metadata));
  info.stage = stage;
  info.waveSize = machine.chip->waveSize;
  info.groupSize = metadata.groupSize;
  info.earlyFragmentTests = metadata.earlyFragmentTests;
  info.hasQuads = stage == Stage::Fragment;
  info.writesMemory = metadata.writesMemory;
  describeStage();
  machine.info = info;
  machine.stepLimit = stepLimit;
  machine.instructionsRun.resize(machine.program.instructions.size());
  return Outcome::pass();
}

void Runner::bind(const Binding &binding, uint32_t element) {
  Bound bound{&binding};
  if (binding.kind == Binding::PushConstants)
    bound.view.bytes = machine.pushConstants;
  else
    bound.view = machine.environment->resolve({binding.set, binding.binding, element});
  bound.shape = {ImageShape::Kind(binding.shape), binding.arrayed};
  auto place = [&](std::map<unsigned, Bound> &slots, std::optional<uint32_t> first) {
    if (first)
      slots[*first + element] = bound;
  };
  place(machine.constantBuffers, binding.constantBuffer);
  place(machine.resources, binding.resource);
  place(machine.samplers, binding.sampler);
  place(machine.rats, binding.rat);
  bound.isReturnBuffer = binding.rat.has_value();
  place(machine.resources, binding.returnResource);
}

static uint32_t describeBuffer(const Bound &buffer, DriverConstant::Kind kind) {
  if (buffer.binding->kind != Binding::TexelBuffer)
    return buffer.view.bytes.size();
  const auto &format = getInfo(buffer.view.texelFormat);
  return kind == DriverConstant::BufferSize ? buffer.view.bytes.size() / format.bytes()
                                            : format.channels();
}

llvm::SmallVector<uint32_t> Runner::getWords(const DriverConstant &constant) {
  const Draw *draw = machine.environment->draw;
  const Dispatch *dispatch = machine.environment->dispatch;
  switch (constant.kind) {
  case DriverConstant::GroupSize:
    return llvm::SmallVector<uint32_t>(llvm::ArrayRef(info.groupSize));
  case DriverConstant::GroupCount:
    return llvm::SmallVector<uint32_t>(dispatch ? dispatch->groups : llvm::ArrayRef<uint32_t>());
  case DriverConstant::FirstVertex:
    return {draw ? draw->firstVertex : 0};
  case DriverConstant::BaseInstance:
    return {draw ? draw->firstInstance : 0};
  case DriverConstant::CubeCount: {
    auto found = machine.resources.find(constant.resource);
    const Image *image = found == machine.resources.end() ? nullptr : found->second.view.image;
    return {image ? image->layers / 6 : 0};
  }
  case DriverConstant::BufferSize:
  case DriverConstant::BufferChannels: {
    auto found = machine.resources.find(constant.resource);
    return {found == machine.resources.end() ? 0 : describeBuffer(found->second, constant.kind)};
  }
  case DriverConstant::SamplePositions:
    return {asWord(0.5), asWord(0.5), 0, 0};
  case DriverConstant::TessellationDomain:
    return {machine.domain};
  case DriverConstant::ClipPlanes: {
    // No command has planes. Plane i is i + 1 in channel i % 4, and a half in the others.
    llvm::SmallVector<uint32_t> planes(32, asWord(0.5));
    for (unsigned i = 0; i < 8; ++i)
      planes[4 * i + i % 4] = asWord(i + 1);
    return planes;
  }
  default:
    return {0};
  }
}

/// A command has loose uniforms in its push constants, with 16 bytes for each location.
void Runner::placeUniforms() {
  if (machine.metadata.uniforms.empty())
    return;
  Bytes given = std::exchange(machine.pushConstants, Bytes(kMaxConstantOffset));
  for (const LooseUniform &uniform : machine.metadata.uniforms)
    for (uint64_t at = 0; at < uniform.bytes; at += 4)
      storeBytes(machine.pushConstants, uniform.offset + at,
                 loadWord(given, uint64_t(16) * uniform.location.value_or(0) + at));
}

void Runner::moveCounters(bool saves) {
  for (const CounterRange &range : machine.metadata.counters) {
    llvm::MutableArrayRef<uint8_t> buffer = machine.environment->resolve({0, range.binding}).bytes;
    for (uint64_t i = 0; i < range.count; ++i) {
      uint64_t there = range.offset + 4 * i, here = 4 * (range.first + i);
      if (saves)
        storeBytes(buffer, there, loadWord(machine.globalShare, here));
      else
        storeBytes(machine.globalShare, here, loadWord(buffer, there));
    }
  }
}

void Runner::begin(Environment &environment) {
  machine.environment = &environment;
  machine.pushConstants = environment.command.bindings.pushConstants;
  placeUniforms();
  machine.globalShare.assign(kGlobalShareBytes, 0);
  machine.streamedBytes = {};
  if (info.stage == Stage::Vertex && machine.metadata.role != Role::Copy)
    obstacle = prepareFetch(machine);
  if (copyShader)
    copyShader->begin(environment);
  for (const Binding &binding : machine.metadata.bindings)
    for (uint32_t element = 0; element < binding.count; ++element)
      bind(binding, element);
  Bytes &bytes = machine.driverConstants;
  for (const DriverConstant &constant : machine.metadata.driverConstants) {
    for (auto [i, word] : llvm::enumerate(getWords(constant))) {
      size_t offset = constant.offset % kMaxConstantOffset + 4 * i;
      bytes.resize(std::max(bytes.size(), offset + 4));
      llvm::support::endian::write32le(&bytes[offset], word);
    }
  }
  bindDriverBuffer(machine, kDriverConstantBuffer, bytes, 16);
  machine.constantBuffers[kDriverConstantBuffer] = machine.resources[kDriverConstantBuffer];
}

Outcome Runner::run(llvm::MutableArrayRef<Invocation> group) {
  machine.localShare.assign(llvm::alignTo(machine.metadata.ldsBytes, 4), kUnwrittenByte);
  machine.wavesStarted = 0;
  machine.group = group;
  if (group.empty() || !obstacle.passed())
    return obstacle;
  bool makesVertices = info.stage < Stage::Fragment;
  if (makesVertices)
    prepareInputs(machine);
  moveCounters(/*saves=*/false);
  if (!runWaves(waves, machine, group))
    return Outcome::fail(std::exchange(machine.failure, {}));
  moveCounters(/*saves=*/true);
  if (copyShader)
    return runCopyShader(machine, copyShader->machine, *copyShader);
  return makesVertices ? collectOutputs(machine) : Outcome::pass();
}

} // namespace tepui::execution::simulator

std::unique_ptr<tepui::execution::Executor>
tepui::execution::createR600Simulator(R600Compiler compiler, InterpreterOptions options,
                                      bool checksLayouts) {
  return std::make_unique<simulator::Simulator>(std::move(compiler), options.stepLimit,
                                                checksLayouts);
}
