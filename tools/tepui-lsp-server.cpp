// Gives an editor diagnostics, completion and navigation in all the MLIR that tepuic reads.

#include "tepui/api/Upstream.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  tepui::registerInputDialects(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
