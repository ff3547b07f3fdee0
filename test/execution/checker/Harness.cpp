// Watches a pass manager, and interprets the module whenever a pass has changed it.

#include "tepui/test/execution/checker/Harness.h"

#include "tepui/dialects/nir/Ops.h"
#include "tepui/dialects/r600/Ops.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace tepui::execution {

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
  if (!containers.empty())
    TEPUI_TRY(saveContainer(*copy, containers + "/" + Twine(checks++) + ".dxil"));
  changedArithmetic = listArithmetic(module) != listArithmetic(*copy);
  return outcome;
}

void Tally::add(const Twine &name, const Outcome &outcome) {
  ++counts[outcome.status];
  if (!outcome.passed())
    llvm::outs() << name << (outcome.status == Outcome::Fail ? "\tfail\t" : "\tskip\t")
                 << outcome.reason << "\n";
}

LogicalResult Tally::finish(bool maySkip) const {
  auto [passes, failures, skips] = counts;
  llvm::outs() << passes << " passed, " << failures << " failed, " << skips << " skipped\n";
  return success(passes && !failures && (maySkip || !skips));
}

} // namespace tepui::execution
