// Writes a shader of the dxil dialect as a container that Direct3D 12 loads.

#ifndef TEPUI_TARGETS_DXIL_EXPORT_H
#define TEPUI_TARGETS_DXIL_EXPORT_H

#include "tepui/dialects/dxil/Ops.h"

namespace tepui::dxil {

/// Replaces `container` by the signed container of a shader that verifies. If `instructions` is
/// given, it gets the number of LLVM instructions.
mlir::LogicalResult exportContainer(ShaderOp shader, llvm::SmallVectorImpl<char> &container,
                                    unsigned *instructions = nullptr);

} // namespace tepui::dxil

#endif
