// Gives the inputs and outputs of a nir shader their places, as `dxil.element` ops at its start.

#ifndef TEPUI_TRANSFORMS_DXIL_SIGNATURES_H
#define TEPUI_TRANSFORMS_DXIL_SIGNATURES_H

#include "tepui/dialects/dxil/Ops.h"
#include "tepui/transforms/dxil/Inventory.h"

namespace tepui::dxil {

using Elements = llvm::SmallVector<Element, 8>;

/// The name of the element that carries the point size, which only later shaders can read.
inline constexpr llvm::StringLiteral kPointSizeName = "PSIZE";

/// The signature that an input or output belongs to.
SignatureKind getSignature(nir::VarOp variable);

/// The semantic of a built-in variable; Arbitrary if Direct3D has none. All depths are Depth.
Semantic getSemantic(nir::Builtin builtin);

Domain getDomain(nir::ShaderOp shader);

/// Whether the fragment shader runs once for each sample.
bool isPerSample(nir::ShaderOp shader, const Inventory &inventory, const Options &options);

/// Adds the elements of a clip or cull array: at most four distances each, in rows 28 and 29.
void splitClipCull(nir::VarOp variable, Elements &elements);

inline bool isDistance(Semantic semantic) {
  return semantic == Semantic::ClipDistance || semantic == Semantic::CullDistance;
}

/// Where distance `i` of such an array is.
struct DistancePlace {
  unsigned semanticIndex, column;
};
DistancePlace getDistancePlace(Semantic semantic, unsigned i);

/// The elements of the shader's three signatures: those that it has as ops, and for a signature
/// that has none, those of the fixed map.
mlir::FailureOr<Elements> getSignatures(nir::ShaderOp shader, const Inventory &inventory,
                                        const Options &options);

/// Packs the signatures between two neighbouring stages, and shares the tessellator's modes.
mlir::LogicalResult linkSignatures(nir::ShaderOp producer, nir::ShaderOp consumer);

/// Adds an op for each element after those that `block` starts with.
void addElements(mlir::Block &block, llvm::ArrayRef<Element> elements, mlir::Location location);

} // namespace tepui::dxil

#endif
