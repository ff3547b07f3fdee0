// Gives the inputs and outputs of a nir shader their places, as `dxil.element` ops at its start.

#ifndef TEPUI_TRANSFORMS_DXIL_SIGNATURES_H
#define TEPUI_TRANSFORMS_DXIL_SIGNATURES_H

#include "tepui/transforms/dxil/Elements.h"

namespace tepui::dxil {

/// The control points of a hull shader's input, if the options or its variables say. Otherwise
/// `splitHull` demands that they are as many as it makes.
std::optional<uint32_t> getPatchSize(nir::ShaderOp shader, llvm::ArrayRef<nir::VarOp> variables);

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
