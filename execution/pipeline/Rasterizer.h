// Finds the pixels that a primitive covers.

#ifndef TEPUI_EXECUTION_PIPELINE_RASTERIZER_H
#define TEPUI_EXECUTION_PIPELINE_RASTERIZER_H

#include "tepui/execution/pipeline/Invocation.h"

namespace tepui::execution {

/// Two by two pixels at even coordinates. Bit `2 * dy + dx` of the mask says that one is covered.
struct Quad {
  uint32_t x;
  uint32_t y;
  uint32_t mask;
};

/// Clips a primitive of one, two or three vertices to the view volume, sets the vertices, planes
/// and facing of `primitive`, and returns the quads that it touches. Clip distances are left to the
/// caller.
std::vector<Quad> rasterize(llvm::ArrayRef<const Record *> vertices, const Draw &command,
                            Primitive &primitive);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_RASTERIZER_H
