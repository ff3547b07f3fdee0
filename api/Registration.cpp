// Makes Tepui's dialects and passes known to a tool or a host.

#include "tepui/api/Registration.h"
#include "tepui/conversions/gpu_to_nir/Passes.h"
#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/conversions/nir_to_r600/Passes.h"
#include "tepui/conversions/spirv_to_nir/Passes.h"
#include "tepui/dialects/dxil/Ops.h"
#include "tepui/dialects/r600/Ops.h"
#include "tepui/transforms/cl/Passes.h"
#include "tepui/transforms/nir/Passes.h"

void tepui::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<dxil::DXILDialect, nir::NirDialect, r600::R600Dialect>();
}

void tepui::registerPasses() {
  nir::registerNirPasses();
  opencl::registerOpenClPasses();
  dxil::registerDxilPasses();
  r600::registerR600Passes();
  gpu_to_nir::registerGpuToNirPasses();
  spirv_to_nir::registerSpirvToNirPasses();
}
