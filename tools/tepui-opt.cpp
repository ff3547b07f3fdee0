// Runs passes on MLIR text or bytecode.

#include "tepui/api/Registration.h"
#include "tepui/api/Upstream.h"
#include "tepui/api/mlir/Parse.h"
#include "tepui/tools/driver/Outputs.h"

#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;

/// Upstream's driver parses by itself, so it gets only what has been checked.
static LogicalResult run(StringRef path, DialectRegistry &registry, const MlirOptMainConfig &config,
                         llvm::raw_ostream &output) {
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!input) {
    llvm::errs() << path << ": error: " << input.getError().message() << '\n';
    return failure();
  }
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects(config.shouldAllowUnregisteredDialects());
  std::unique_ptr<llvm::MemoryBuffer> checked =
      tepui::checkMlir((*input)->getBuffer(), (*input)->getBufferIdentifier(), &context);
  return checked ? MlirOptMain(output, std::move(checked), registry, config) : failure();
}

int main(int argc, char **argv) {
  llvm::InitLLVM llvm(argc, argv);
  tepui::registerPasses();
  registerCanonicalizer();
  registerCSE();
  registerGpuModuleToBinaryPass();
  registerLoopInvariantCodeMotion();
  registerSCCP();
  registerSymbolDCE();
  DialectRegistry registry;
  tepui::registerInputDialects(registry);
  auto [input, output] = registerAndParseCLIOptions(argc, argv, "Tepui's pass driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));

  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  LogicalResult result = run(input, registry, config, stream);
  // With --split-input-file, the parts that passed are still of use on standard output.
  if (failed(result) && output != "-")
    return EXIT_FAILURE;
  llvm::ExitOnError()(tepui::driver::Outputs(input).write(output, bytes, input));
  return asMainReturnCode(result);
}
