// What the passes of this folder do, for pipelines to compose. Passes.td describes each.

#ifndef TEPUI_TRANSFORMS_R600_STEPS_H
#define TEPUI_TRANSFORMS_R600_STEPS_H

#include "tepui/dialects/r600/Ops.h"

namespace tepui::r600 {

/// These two take a shader that is not scheduled.
void optimize(ShaderOp shader);
void schedule(ShaderOp shader);

bool isScheduled(ShaderOp shader);
/// Takes groups, clauses and channels away again.
void unschedule(ShaderOp shader);

/// Leaves about `budget` values live at once in a shader that is not scheduled.
void spill(ShaderOp shader, unsigned budget);
mlir::LogicalResult allocateRegisters(ShaderOp shader);

} // namespace tepui::r600

#endif
