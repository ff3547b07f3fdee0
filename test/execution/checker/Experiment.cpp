// Makes inputs, binds them, and picks the executor of a module.

#include "tepui/test/execution/checker/Experiment.h"

#include "tepui/dialects/nir/Ops.h"
#include "tepui/execution/dxil/Interpreter.h"
#include "tepui/execution/generator/Generator.h"
#include "tepui/execution/generator/Random.h"
#include "tepui/execution/nir/Interpreter.h"
#include "tepui/execution/r600/Simulator.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/targets/r600/Export.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"

using namespace mlir;

namespace tepui::execution {

bool isPipeline(ModuleOp module) {
  return llvm::any_of(module.getOps<nir::ShaderOp>(),
                      [](nir::ShaderOp shader) { return shader.getStage() == nir::Stage::Vertex; });
}

/// Images are 2D and hold unsigned integers, for which any bits will do.
static std::optional<Image> getImage(Type type) {
  if (isa<nir::SampledImageType>(type))
    return Image{Format::R32G32B32A32_UINT, 2, {12, 6, 1}, 1, 3};
  if (isa<nir::ImageType>(type))
    return Image{Format::R32_UINT, 2, {16, 4, 1}};
  return std::nullopt;
}

Experiment makeExperiment(ModuleOp module, uint64_t seed) {
  Random random(seed);
  Experiment experiment;
  experiment.groups = isPipeline(module) ? 0 : kRandomGroups;
  experiment.subgroupSize = random.pick({4, 8, 32, 64});
  module.walk([&](nir::VarOp variable) {
    if (variable.getBinding() != nir::kNone && variable.getBinding() >= experiment.buffers.size())
      experiment.buffers.resize(variable.getBinding() + 1, Bytes(kRandomBufferBytes));
    if (std::optional<Image> image = getImage(variable.getPointee()))
      experiment.images[variable.getBinding()] = *image;
  });
  std::array<uint32_t, 256> words;
  for (uint32_t &word : words)
    word = random.scalar({32, 1, random.oneIn(3)});
  // The words repeat, which saves time, after a prime number that no stride is a multiple of.
  constexpr size_t kPeriod = 4 * 509;
  for (Bytes &buffer : experiment.buffers) {
    for (size_t offset = 0; offset < kPeriod; offset += 4)
      llvm::support::endian::write32le(&buffer[offset], random.pick(words));
    for (size_t offset = kPeriod; offset < buffer.size(); offset += kPeriod)
      std::copy_n(buffer.begin(), std::min(kPeriod, buffer.size() - offset), &buffer[offset]);
  }
  return experiment;
}

Outcome getDxilShader(ModuleOp module, const Experiment &experiment, DxilShader &shader) {
  SmallVector<char> bytes;
  if (failed(dxil::exportContainer(*module.getOps<dxil::ShaderOp>().begin(), bytes)))
    return Outcome::fail("the container cannot be written");
  shader.container.assign(bytes.begin(), bytes.end());
  shader.ranges = {{RegisterClass::CBV, 31, 0, 1, RegisterRange::RuntimeData}};
  for (auto registerClass :
       {RegisterClass::SRV, RegisterClass::UAV, RegisterClass::CBV, RegisterClass::Sampler})
    for (uint32_t i = 0; i < experiment.buffers.size(); ++i)
      shader.ranges.push_back({registerClass, 0, i, 1, RegisterRange::Descriptors, 0, i});
  return Outcome::pass();
}

Outcome saveContainer(ModuleOp module, const Twine &path) {
  if (module.getOps<dxil::ShaderOp>().empty())
    return Outcome::pass();
  DxilShader shader;
  TEPUI_TRY(getDxilShader(module, {}, shader));
  llvm::Error error = llvm::writeToOutput(path.str(), [&](raw_ostream &out) {
    out << llvm::toStringRef(shader.container);
    return llvm::Error::success();
  });
  return error ? Outcome::fail(toString(std::move(error))) : Outcome::pass();
}

static std::unique_ptr<Executor> createExecutor(ModuleOp module, const Experiment &experiment) {
  if (!module.getOps<r600::ShaderOp>().empty())
    return createR600Simulator([=](const Pipeline &, std::vector<std::string> &files) mutable {
      for (r600::ShaderOp shader : module.getOps<r600::ShaderOp>()) {
        SmallString<0> file;
        if (failed(r600::exportObject(shader, file, /*checks=*/true)))
          return Outcome::fail("the object cannot be written");
        files.emplace_back(file);
      }
      return Outcome::pass();
    });
  if (!module.getOps<dxil::ShaderOp>().empty())
    return createDxilInterpreter([module, &experiment](const Pipeline &, auto &shaders) {
      return getDxilShader(module, experiment, shaders.emplace_back());
    });
  InterpreterOptions options;
  options.stepLimit = experiment.referenceSteps;
  auto copy = [=](const Pipeline &, auto &modules) mutable {
    modules.emplace_back(module.clone());
    return Outcome::pass();
  };
  return createNirInterpreter(copy, options);
}

Outcome run(ModuleOp module, const Experiment &experiment, std::vector<Bytes> &buffers,
            std::string &undefined) {
  std::unique_ptr<Executor> executor = createExecutor(module, experiment);
  std::unique_ptr<Program> program;
  Pipeline pipeline{{}, experiment.subgroupSize};
  for (r600::ShaderOp shader : module.getOps<r600::ShaderOp>())
    pipeline.shaders.emplace_back().stage = Stage(shader.getMetadata().stage);
  TEPUI_TRY(executor->load(pipeline, program));
  TEPUI_TRY(run(*program, experiment, buffers));
  undefined = program->observations().undefined;
  return Outcome::pass();
}

Outcome run(Program &program, const Experiment &experiment, std::vector<Bytes> &buffers) {
  Resources resources{experiment.buffers};
  Dispatch dispatch;
  dispatch.groups[0] = experiment.groups;
  for (uint32_t i = 0; i < resources.buffers.size(); ++i)
    dispatch.bindings.descriptors[{0, i}].buffer = i;
  for (const auto &[binding, shape] : experiment.images) {
    Descriptor &descriptor = dispatch.bindings.descriptors[{0, binding}];
    descriptor.image = descriptor.sampler = resources.images.size();
    resources.images.emplace_back(shape).data = experiment.buffers[binding];
    resources.samplers.emplace_back().address.fill(AddressMode(binding % 4));
  }
  Draw draw{dispatch};
  draw.vertexCount = 3;
  draw.width = draw.height = 8;
  TEPUI_TRY(experiment.groups ? program.dispatch(dispatch, resources)
                              : program.draw(draw, resources));
  buffers = std::move(resources.buffers);
  for (auto [binding, image] :
       llvm::zip(llvm::make_first_range(experiment.images), resources.images))
    buffers[binding] = std::move(image.data);
  return Outcome::pass();
}

Outcome compareBytes(const std::vector<Bytes> &expected, const std::vector<Bytes> &actual) {
  for (auto [binding, before, after] : llvm::enumerate(expected, actual)) {
    if (before == after)
      continue;
    auto [a, b] = std::mismatch(before.begin(), before.end(), after.begin());
    return Outcome::fail(llvm::formatv("byte {0} of binding {1} is {2}, not {3}",
                                       a - before.begin(), binding, +*b, +*a));
  }
  return Outcome::pass();
}

} // namespace tepui::execution
