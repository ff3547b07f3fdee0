// The lowerings that prepare a `nir.shader` for the R600 family. Passes.td says what each does.
// They leave r600 ops among the nir ops, with descriptors in place of slots.

#ifndef TEPUI_TRANSFORMS_R600_PATTERNS_H
#define TEPUI_TRANSFORMS_R600_PATTERNS_H

#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/PatternMatch.h"

namespace tepui::r600 {

/// On a `nir.shader`: how many registers `placeArrays` has given to arrays.
inline constexpr llvm::StringLiteral kArraysName = "r600.arrays";

void populateFlattenPatterns(mlir::RewritePatternSet &patterns);

/// The name in the `r600.chip` attribute of the op or of one around it, or else the default.
llvm::StringRef getChipName(mlir::Operation *op);

void populateSplit64BitPatterns(mlir::RewritePatternSet &patterns);
void populateWidenPatterns(mlir::RewritePatternSet &patterns);
void populateLowerDescriptorsPatterns(mlir::RewritePatternSet &patterns);
void populateLowerTrigPatterns(mlir::RewritePatternSet &patterns);
void populateLowerTexPatterns(mlir::RewritePatternSet &patterns);
void populateLowerUboPatterns(mlir::RewritePatternSet &patterns);
void populateLowerLdsPatterns(mlir::RewritePatternSet &patterns);

/// Marks the storage images that nothing writes, which are then read as textures.
void findReadOnlyImages(nir::ShaderOp shader);
void populateLowerStoragePatterns(mlir::RewritePatternSet &patterns);

/// Gives each local variable that is left a `location` among the indexed registers, or an `offset`
/// in scratch memory.
mlir::LogicalResult placeArrays(nir::ShaderOp shader);
void populateLowerScratchPatterns(mlir::RewritePatternSet &patterns);

} // namespace tepui::r600

#endif
