// The signature elements that a nir shader needs, before they have rows.

#ifndef TEPUI_TRANSFORMS_DXIL_ELEMENTS_H
#define TEPUI_TRANSFORMS_DXIL_ELEMENTS_H

#include "tepui/transforms/dxil/Inventory.h"

namespace tepui::dxil {

/// Until an element is placed, its `row` is an order: a varying's location, or one of these.
enum Order : uint32_t {
  PositionOrder = 1 << 24,
  DistanceOrder,
  SelectorOrder = DistanceOrder + 2,
  FrontFaceOrder,
  OuterFactorOrder,
  InnerFactorOrder = OuterFactorOrder + 4,
};

inline constexpr unsigned kRows = 32, kDistanceRow = 28;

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

bool overlap(const Element &a, const Element &b);
/// Adds an element, joined with those that it overlaps.
void addJoined(Elements &elements, Element added);

/// The elements of one signature, with orders for rows.
mlir::FailureOr<Elements> describeSignature(nir::ShaderOp shader, const Inventory &inventory,
                                            const Options &options, SignatureKind kind);

} // namespace tepui::dxil

#endif
