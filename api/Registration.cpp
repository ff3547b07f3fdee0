// Makes Tepui's dialects and passes known to a tool or a host.

#include "tepui/api/Registration.h"
#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/dialects/dxil/Ops.h"
#include "tepui/transforms/nir/Passes.h"

void tepui::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<dxil::DXILDialect, nir::NirDialect>();
}

void tepui::registerPasses() {
  nir::registerNirPasses();
  dxil::registerDxilPasses();
}
