// The parts of the verifier that have files of their own.

#ifndef TEPUI_DIALECTS_DXIL_RULES_H
#define TEPUI_DIALECTS_DXIL_RULES_H

#include "tepui/dialects/dxil/Analysis.h"

namespace tepui::dxil {

/// Whether the stage has such an element at all, which a source shader can get wrong.
mlir::LogicalResult checkSemantic(ElementOp op, Stage stage);
/// The elements must be within the limits of a signature.
mlir::LogicalResult verifySignatures(const Declarations &declarations);
mlir::LogicalResult verifyCall(CallOp call, const Declarations &declarations);

} // namespace tepui::dxil

#endif
