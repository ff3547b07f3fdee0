// Imports SPIR-V and runs passes on it, with the verifier on.

#include "tepui/tools/run/NirSource.h"

#include "tepui/api/Registration.h"
#include "tepui/dialects/nir/Ops.h"
#include "tepui/targets/opencl/Frontend.h"
#include "tepui/targets/spirv/Import.h"
#include "tepui/transforms/nir/Lowerings.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace tepui::execution {

class NirSource::Observer : public PassInstrumentation {
public:
  explicit Observer(NirSource &source) : source(source) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    // The pass that runs nested passes has no name.
    if (pass->getArgument().empty())
      return;
    source.passNames.push_back(pass->getArgument());
    if (source.passNames.size() == source.passLimit)
      source.snapshot =
          (isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>()).clone();
  }

private:
  NirSource &source;
};

NirSource::NirSource() : context(MLIRContext::Threading::DISABLED), passes(&context) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    if (firstError.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error)
      firstError = "error: " + diagnostic.str();
  });
  passes.addInstrumentation(std::make_unique<Observer>(*this));
}

Outcome NirSource::addPasses(StringRef pipeline) {
  std::string error;
  llvm::raw_string_ostream stream(error);
  if (!pipeline.empty() && failed(parsePassPipeline(pipeline, passes, stream)))
    return Outcome::fail("--passes: " + StringRef(error).split('\n').first);
  return Outcome::pass();
}

Outcome NirSource::compile(const Pipeline &pipeline, std::vector<OwningOpRef<ModuleOp>> &modules) {
  for (const Shader &shader : pipeline.shaders) {
    firstError.clear();
    passNames.clear();
    StringRef bytes(reinterpret_cast<const char *>(shader.spirv.data()), 4 * shader.spirv.size());
    OwningOpRef<ModuleOp> module =
        tepui::spirv::importModule(bytes, UnknownLoc::get(&context), shader.entryPoint);
    if (!module)
      return Outcome::skip(firstError);
    // Entry points of different stages may have one name.
    for (auto op : llvm::make_early_inc_range(module->getOps<nir::ShaderOp>()))
      if (Stage(op.getStage()) != shader.stage)
        op.erase();
    if (failed(verify(*module)))
      return Outcome::fail("the reader made invalid nir: " + firstError);

    NamedAttrList values;
    for (auto [id, bits] : shader.specialization)
      values.set(
          std::to_string(id),
          IntegerAttr::get(IntegerType::get(&context, 64, IntegerType::Unsigned), APInt(64, bits)));
    module.get()->setDiscardableAttr(nir::kSpecValuesName, values.getDictionary(&context));
    bool ran = succeeded(passes.run(*module));
    if (!ran && !snapshot)
      return Outcome::skip(firstError);
    modules.push_back(snapshot ? std::exchange(snapshot, nullptr) : std::move(module));
    if (modules.back()->getOps<nir::ShaderOp>().empty())
      return Outcome::skip("the passes leave no nir");
  }
  return Outcome::pass();
}

Outcome NirSource::compileKernel(StringRef spirv, StringRef kernel, const opencl::Launch &launch,
                                 opencl::Metadata &metadata, OwningOpRef<ModuleOp> &module) {
  firstError.clear();
  if (!builtins)
    builtins.emplace(&context, opencl::getBuiltins);
  module = tepui::spirv::importModule(spirv, UnknownLoc::get(&context), kernel, &*builtins);
  if (!module)
    return Outcome::skip(firstError);
  if (failed(verify(*module)))
    return Outcome::fail("the reader made invalid nir: " + firstError);
  opencl::setLaunch(*module, launch);
  FailureOr<opencl::Metadata> lowered =
      kernels.run(*module->getOps<nir::ShaderOp>().begin(), opencl::MemoryModel::Buffers);
  if (failed(lowered))
    return Outcome::skip(firstError);
  if (failed(verify(*module)))
    return Outcome::fail("cl-lower made invalid nir: " + firstError);
  metadata = std::move(*lowered);
  if (failed(passes.run(*module)))
    return Outcome::skip(firstError);
  return module->getOps<nir::ShaderOp>().empty() ? Outcome::skip("the passes leave no nir")
                                                 : Outcome::pass();
}

} // namespace tepui::execution
