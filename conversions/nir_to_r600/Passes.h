// The conversion from nir to R600 code, and the pipeline around it.

#ifndef TEPUI_CONVERSIONS_NIR_TO_R600_PASSES_H
#define TEPUI_CONVERSIONS_NIR_TO_R600_PASSES_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace tepui::r600 {

/// Adds the passes that take the imported shaders of a module to allocated machine code. A kernel
/// needs `cl-lower{pool}` first, which also gives its metadata.
void buildNirToR600Pipeline(mlir::OpPassManager &manager, bool optimize = true, bool link = false);

/// Registers the passes of this folder and of transforms/r600, and `nir-to-r600-pipeline`.
void registerR600Passes();

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/conversions/nir_to_r600/Passes.h.inc"

} // namespace tepui::r600

#endif
