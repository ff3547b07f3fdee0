// Compiles linalg on tensors with upstream's GPU passes and then Tepui. Writes KERNEL.dxil and
// KERNEL.r600 for each kernel, and prints how to launch it.

#include "tepui/api/Registration.h"
#include "tepui/api/Upstream.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "tepui/dialects/dxil/Ops.h"
#include "tepui/dialects/r600/Ops.h"

using namespace mlir;

static LogicalResult run(ModuleOp module, StringRef pipeline) {
  PassManager passes(module.getContext());
  return failure(failed(parsePassPipeline(pipeline, passes)) || failed(passes.run(module)));
}

static LogicalResult compile(ModuleOp module) {
  if (failed(run(module, "transform-preload-library{transform-library-paths=\"" SCHEDULE "\"},"
                         "transform-interpreter,cse,canonicalize,convert-linalg-to-loops,"
                         "gpu-launch-sink-index-computations,gpu-kernel-outlining")))
    return failure();
  MLIRContext *context = module.getContext();
  context->loadDialect<tepui::dxil::DXILDialect, tepui::r600::R600Dialect>();
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    kernels.setTargetsAttr(
        ArrayAttr::get(context, {tepui::dxil::TargetAttr::get(context, tepui::dxil::Options()),
                                 tepui::r600::TargetAttr::get(context, "cypress")}));
  return run(module, "gpu-module-to-binary");
}

static void printLaunch(gpu::LaunchFuncOp launch) {
  llvm::outs() << launch.getKernelName().getValue() << ": "
               << getConstantIntValue(launch.getGridSizeX()) << " groups; binds";
  AsmState names(launch->getParentOp());
  for (Value operand : launch.getKernelOperands())
    operand.printAsOperand(llvm::outs() << ' ', names);
  llvm::outs() << '\n';
}

int main(int argc, char **argv) {
  llvm::ExitOnError check("linalg-compiler: ");
  if (argc != 2)
    check(llvm::createStringError("give one .mlir file"));
  registerAllPasses();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  tepui::registerDialects(registry);
  tepui::registerGpuTargets(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module || failed(compile(*module)))
    return 1;

  // Outlining gives each kernel a module of its own, so each object is one shader.
  for (auto binary : module->getOps<gpu::BinaryOp>()) {
    for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
      StringRef extension = object.getTarget().getDialect().getNamespace();
      check(llvm::writeToOutput((binary.getName() + "." + extension).str(), [&](raw_ostream &out) {
        out << object.getObject().getValue();
        return llvm::Error::success();
      }));
    }
  }
  module->walk(printLaunch);
}
