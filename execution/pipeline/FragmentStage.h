// The stages of a draw from the rasteriser on.

#ifndef TEPUI_EXECUTION_PIPELINE_FRAGMENTSTAGE_H
#define TEPUI_EXECUTION_PIPELINE_FRAGMENTSTAGE_H

#include "tepui/execution/pipeline/VertexStages.h"

namespace tepui::execution {

Outcome runFragmentShader(StageRunner &shader, const Draw &command, Resources &resources,
                          const Mesh &mesh);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_FRAGMENTSTAGE_H
