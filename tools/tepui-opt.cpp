// Runs passes on MLIR text or bytecode.

#include "tepui/api/Registration.h"
#include "tepui/api/Upstream.h"

#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  tepui::registerPasses();
  mlir::registerCanonicalizer();
  mlir::registerCSE();
  mlir::registerGpuModuleToBinaryPass();
  mlir::registerLoopInvariantCodeMotion();
  mlir::registerSCCP();
  mlir::registerSymbolDCE();
  mlir::DialectRegistry registry;
  tepui::registerInputDialects(registry);
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Tepui's pass driver\n", registry));
}
