// Watches a pass manager, and interprets the module whenever a pass has changed it.

#include "tepui/test/execution/checker/Harness.h"

#include "tepui/dialects/nir/Ops.h"
#include "tepui/execution/dxil/Interpreter.h"
#include "tepui/execution/nir/Interpreter.h"
#include "tepui/execution/r600/Simulator.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/targets/r600/Export.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/Error.h"

using namespace mlir;

namespace tepui::execution {

static std::unique_ptr<Executor> createExecutor(ModuleOp module, uint32_t bindings) {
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
  auto containers = module.getOps<dxil::ShaderOp>();
  if (containers.empty())
    return createNirInterpreter([=](const Pipeline &, auto &modules) mutable {
      modules.emplace_back(module.clone());
      return Outcome::pass();
    });
  return createDxilInterpreter([=](const Pipeline &, std::vector<DxilShader> &shaders) {
    SmallVector<char> bytes;
    if (failed(dxil::exportContainer(*containers.begin(), bytes)))
      return Outcome::fail("the container cannot be written");
    DxilShader &shader = shaders.emplace_back(DxilShader{{bytes.begin(), bytes.end()}});
    shader.ranges.push_back({RegisterClass::CBV, 31, 0, 1, RegisterRange::RuntimeData});
    for (auto registerClass :
         {RegisterClass::SRV, RegisterClass::UAV, RegisterClass::CBV, RegisterClass::Sampler})
      for (uint32_t i = 0; i < bindings; ++i)
        shader.ranges.push_back({registerClass, 0, i, 1, RegisterRange::Descriptors, 0, i});
    return Outcome::pass();
  });
}

Outcome run(ModuleOp module, const Experiment &experiment, std::vector<Bytes> &buffers,
            std::string &undefined) {
  std::unique_ptr<Executor> executor = createExecutor(module, experiment.buffers.size());
  std::unique_ptr<Program> program;
  Pipeline pipeline{{}, experiment.subgroupSize};
  for (r600::ShaderOp shader : module.getOps<r600::ShaderOp>())
    pipeline.shaders.emplace_back().stage = Stage(shader.getMetadata().stage);
  TEPUI_TRY(executor->load(pipeline, program));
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
  TEPUI_TRY(experiment.groups ? program->dispatch(dispatch, resources)
                              : program->draw(draw, resources));
  buffers = std::move(resources.buffers);
  for (auto [binding, image] :
       llvm::zip(llvm::make_first_range(experiment.images), resources.images))
    buffers[binding] = std::move(image.data);
  undefined = program->observations().undefined;
  return Outcome::pass();
}

static Outcome compareBytes(const std::vector<Bytes> &expected, const std::vector<Bytes> &actual) {
  for (auto [binding, before, after] : llvm::enumerate(expected, actual))
    if (auto [a, b] = std::mismatch(before.begin(), before.end(), after.begin()); a != before.end())
      return Outcome::fail(llvm::formatv("byte {0} of binding {1} is {2}, not {3}",
                                         a - before.begin(), binding, +*b, +*a));
  return Outcome::pass();
}

static std::vector<nir::Alu> listArithmetic(ModuleOp module) {
  std::vector<nir::Alu> opcodes;
  module.walk([&](nir::AluOp op) { opcodes.push_back(op.getOpcode()); });
  return opcodes;
}

/// R600 ops run only once they have registers.
static bool canRun(ModuleOp module) {
  auto isUnallocated = [](Operation *op) {
    auto shader = op->getParentOfType<r600::ShaderOp>();
    bool lacksRegisters = r600::isInstruction(op) && !(shader && shader.getMetadata().gprs);
    return lacksRegisters ? WalkResult::interrupt() : WalkResult::advance();
  };
  return !module.walk(isUnallocated).wasInterrupted();
}

static Outcome save(dxil::ShaderOp shader, StringRef path) {
  SmallVector<char> bytes;
  if (failed(dxil::exportContainer(shader, bytes)))
    return Outcome::fail("the container cannot be written");
  llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &out) {
    out << StringRef(bytes.data(), bytes.size());
    return llvm::Error::success();
  });
  return error ? Outcome::fail(toString(std::move(error))) : Outcome::pass();
}

LogicalResult Harness::parse(StringRef pipeline) {
  struct Watcher : PassInstrumentation {
    explicit Watcher(Harness &harness) : harness(harness) {}
    void runAfterPass(Pass *pass, Operation *) override { harness.afterPass(pass); }
    void runAfterPassFailed(Pass *pass, Operation *) override {
      if (harness.failedPass.empty())
        harness.failedPass = pass->getArgument();
    }
    Harness &harness;
  };
  passes.addInstrumentation(std::make_unique<Watcher>(*this));
  return parsePassPipeline(pipeline, passes);
}

Outcome Harness::check(ModuleOp module, const Experiment &experiment) {
  std::string complaint, undefined;
  ScopedDiagnosticHandler handler(module.getContext(), [&](Diagnostic &diagnostic) {
    if (complaint.empty())
      complaint = diagnostic.str();
  });
  if (failed(verify(module)))
    return Outcome::fail("the shader is invalid: " + complaint);
  std::vector<Bytes> expected, actual;
  TEPUI_TRY(run(module, experiment, expected, undefined));
  if (!experiment.compare && !undefined.empty())
    return Outcome::fail("the shader is not well defined: " + undefined);
  if (!experiment.compare && expected == experiment.buffers)
    return Outcome::fail("the shader writes nothing");

  OwningOpRef<ModuleOp> copy = module.clone();
  if (!chip.empty())
    (*copy)->setDiscardableAttr(r600::kChipName, StringAttr::get(module.getContext(), chip));
  OperationFingerPrint last(*copy);
  Outcome outcome;
  changed = false;
  failedPass = {};
  afterPass = [&](Pass *pass) {
    if (OperationFingerPrint now(*copy); !outcome.passed() || std::exchange(last, now) == now)
      return;
    changed = true;
    if (!canRun(*copy))
      return;
    outcome = run(*copy, experiment, actual, undefined);
    if (outcome.passed())
      outcome = experiment.compare ? experiment.compare(expected, actual)
                                   : compareBytes(expected, actual);
    if (!outcome.passed())
      outcome.reason = "after " + pass->getArgument().str() + ": " + outcome.reason +
                       (complaint.empty() ? "" : ": " + complaint);
  };
  if (failed(passes.run(*copy)) && outcome.passed())
    return Outcome::skip("in " + failedPass + ": " + complaint);
  for (dxil::ShaderOp shader : copy->getOps<dxil::ShaderOp>())
    if (!containers.empty())
      TEPUI_TRY(save(shader, containers + "/" + std::to_string(checks++) + ".dxil"));
  changedArithmetic = listArithmetic(module) != listArithmetic(*copy);
  return outcome;
}

void Tally::add(const Twine &name, const Outcome &outcome) {
  ++counts[outcome.status];
  if (!outcome.passed())
    llvm::outs() << name << (outcome.status == Outcome::Fail ? "\tfail\t" : "\tskip\t")
                 << outcome.reason << "\n";
}

LogicalResult Tally::finish() const {
  auto [passes, failures, skips] = counts;
  llvm::outs() << passes << " passed, " << failures << " failed, " << skips << " skipped\n";
  return success(passes && !failures && !skips);
}

} // namespace tepui::execution
