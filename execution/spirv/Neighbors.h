// Makes the stages that a shader needs around it in order to run alone.

#ifndef TEPUI_EXECUTION_SPIRV_NEIGHBORS_H
#define TEPUI_EXECUTION_SPIRV_NEIGHBORS_H

#include "tepui/execution/spirv/Module.h"

namespace tepui::execution::spirv {

/// Makes a vertex shader that passes on the position and the varyings that `consumer` reads.
Outcome makeVertexShader(const Module &consumer, Shader &shader);

/// Moves `draw.vertices` into a new buffer, and makes them the attributes of that vertex shader.
void feedVertexShader(const Module &consumer, Draw &draw, Resources &resources);

/// The size of patch that a tessellation stage declares, or else the corners of its domain.
uint32_t getOutputVertices(const Module &tessellation);

/// Makes a control shader that passes its patch on to `evaluation`, with every level at 1.
Outcome makeControlShader(const Module &evaluation, Shader &shader);

/// Makes an evaluation shader whose vertices show what `control` wrote.
Outcome makeEvaluationShader(const Module &control, Shader &shader);

/// Makes a geometry shader that passes on the points of `vertex`, with 16-bit outputs widened.
Outcome makeWideningShader(const Module &vertex, Shader &shader);

} // namespace tepui::execution::spirv

#endif // TEPUI_EXECUTION_SPIRV_NEIGHBORS_H
