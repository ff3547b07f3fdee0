// Divides the domain of a patch into primitives.

#ifndef TEPUI_EXECUTION_PIPELINE_TESSELLATOR_H
#define TEPUI_EXECUTION_PIPELINE_TESSELLATOR_H

#include "tepui/execution/pipeline/Stage.h"

namespace tepui::execution {

struct Tessellation {
  /// Distinct places (u, v, w) in the domain.
  std::vector<std::array<float, 3>> points;
  uint32_t verticesPerPrimitive = 3;
  std::vector<uint32_t> indices;
};

Tessellation tessellate(const TessellationMode &mode, const Record &patch);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_TESSELLATOR_H
