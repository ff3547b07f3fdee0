// The patterns and passes that prepare nir for DXIL. Passes.td says what each does.

#ifndef TEPUI_TRANSFORMS_DXIL_PASSES_H
#define TEPUI_TRANSFORMS_DXIL_PASSES_H

#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"

namespace tepui::dxil {

/// The attribute of a sampler variable that compares.
inline constexpr llvm::StringLiteral kComparisonName = "dxil.comparison";

void populateLowerWordMemoryPatterns(mlir::RewritePatternSet &patterns, bool lower16Bit = false);
void populateFlattenArraysPatterns(mlir::RewritePatternSet &patterns);
void populateLegalizePatterns(mlir::RewritePatternSet &patterns);
/// The conversion takes both halves of a combined variable as they are, so its pipeline only asks
/// for the comparison samplers to be split off.
void populateSplitSamplersPatterns(mlir::RewritePatternSet &patterns, bool onlyComparison = false);
void populateLowerIntSamplersPatterns(mlir::RewritePatternSet &patterns);
void populateLowerDiscardPatterns(mlir::RewritePatternSet &patterns);
void populateLowerSubgroupsPatterns(mlir::RewritePatternSet &patterns);
void populateLowerCoherentPatterns(mlir::RewritePatternSet &patterns);
void populateInferImageFormatsPatterns(mlir::RewritePatternSet &patterns);

/// These two need a shader whose calls are inlined, and leave work for `nir-vars-to-ssa`.
mlir::LogicalResult splitHull(nir::ShaderOp shader);
void adjustPosition(nir::ShaderOp shader);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/transforms/dxil/Passes.h.inc"

} // namespace tepui::dxil

#endif
