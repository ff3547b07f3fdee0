// What the passes of this folder do, for pipelines to compose. Passes.td describes each.

#ifndef TEPUI_TRANSFORMS_R600_STEPS_H
#define TEPUI_TRANSFORMS_R600_STEPS_H

#include "tepui/dialects/r600/Ops.h"

namespace tepui::r600 {

/// Each of these three first takes away the schedule that the shader may have.
void optimize(ShaderOp shader);
void schedule(ShaderOp shader);
/// Leaves about `budget` values live at once.
void spill(ShaderOp shader, unsigned budget);

bool isScheduled(ShaderOp shader);
/// Takes an op's slot and channels away again. Erases a group or a clause, and then gives false.
bool unschedule(mlir::Operation *op);

mlir::LogicalResult allocateRegisters(ShaderOp shader);

} // namespace tepui::r600

#endif
