// Loads Tepui's dialects and passes into a stock mlir-opt.

#include "tepui/api/Registration.h"
#include "tepui/api/Upstream.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Tepui", LLVM_VERSION_STRING,
          [](mlir::DialectRegistry *registry) {
            tepui::registerDialects(*registry);
            tepui::registerGpuTargets(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Tepui", LLVM_VERSION_STRING, tepui::registerPasses};
}
