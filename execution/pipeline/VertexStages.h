// The stages of a draw before the rasteriser. Each replaces a list of primitives by the next.

#ifndef TEPUI_EXECUTION_PIPELINE_VERTEXSTAGES_H
#define TEPUI_EXECUTION_PIPELINE_VERTEXSTAGES_H

#include "tepui/execution/pipeline/Stage.h"

namespace tepui::execution {

/// A list of primitives of one kind.
struct Mesh {
  size_t size() const { return ids.size(); }
  llvm::SmallVector<const Record *, 6> getPrimitive(size_t primitive) const;

  std::vector<Record> vertices;
  uint32_t verticesPerPrimitive = 0;
  std::vector<uint32_t> indices;
  /// The PrimitiveId of each primitive.
  std::vector<uint32_t> ids;
};

Outcome runInWaves(StageRunner &shader, llvm::MutableArrayRef<Invocation> invocations);
/// Without a shader, the vertices are those of the command.
Outcome runVertexShader(StageRunner *shader, const Draw &command, Resources &resources,
                        uint32_t instance, Mesh &mesh);
Outcome runTessellation(StageRunner &control, StageRunner &evaluation, Mesh &mesh);
Outcome runGeometryShader(StageRunner &shader, Mesh &mesh);
/// Removes the vertices that only a geometry shader sees.
void dropAdjacency(Mesh &mesh);
void capture(const Mesh &mesh, std::vector<Vertex> &captured);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_VERTEXSTAGES_H
