// Writes an allocated `r600.shader` as an object.

#ifndef TEPUI_TARGETS_R600_EXPORT_H
#define TEPUI_TARGETS_R600_EXPORT_H

#include "tepui/dialects/r600/Ops.h"

namespace tepui::r600 {

struct Statistics {
  unsigned dwords = 0, gprs = 0, aluGroups = 0;
};

/// A copy shader goes into the object of the geometry shader before it.
inline bool hasOwnObject(ShaderOp shader) { return shader.getMetadata().role != Role::Copy; }

/// Appends the ELF file, and completes the shader's metadata. With `checks`, the independent
/// checker must first accept the schedule and the allocation.
mlir::LogicalResult exportObject(ShaderOp shader, llvm::SmallVectorImpl<char> &file, bool checks,
                                 Statistics *statistics = nullptr);

} // namespace tepui::r600

#endif
