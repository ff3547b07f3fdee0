// The conversion from nir to DXIL, and the pipeline that leads to it.

#ifndef TEPUI_CONVERSIONS_NIR_TO_DXIL_PASSES_H
#define TEPUI_CONVERSIONS_NIR_TO_DXIL_PASSES_H

#include "tepui/dialects/dxil/Properties.h"
#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace tepui::dxil {

/// Converts the ops that need nothing but their operands. Resources and arrays must have been
/// declared, which the pass does first.
void populateNirToDxilPatterns(mlir::RewritePatternSet &patterns);

/// Whether those patterns convert the opcode, at least on 32-bit scalars.
bool isNativeArithmetic(nir::Alu opcode);

/// The descriptors that a specialized shader may use, as they would be declared, but without their
/// registers.
std::vector<Resource> listResources(nir::ShaderOp shader);

/// Adds the passes that take the imported shaders of a module to DXIL. With `link`, they are the
/// stages of one pipeline, in order. A kernel needs `cl-lower` first, which also gives its
/// metadata.
void buildNirToDxilPipeline(mlir::OpPassManager &manager, bool link = false);

/// Registers the passes of this folder and of transforms/dxil, and `nir-to-dxil-pipeline`.
void registerDxilPasses();

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/conversions/nir_to_dxil/Passes.h.inc"

} // namespace tepui::dxil

#endif
