// The lowerings that look at a whole shader and so are not patterns. Passes.td says what each
// does. Those that give a bool say whether they changed anything.

#ifndef TEPUI_TRANSFORMS_NIR_LOWERINGS_H
#define TEPUI_TRANSFORMS_NIR_LOWERINGS_H

#include "tepui/transforms/nir/Patterns.h"

namespace tepui::nir {

/// `indirect` has the modes that the target cannot index indirectly.
bool lowerIoToTemporaries(ShaderOp shader, bool allOutputs, Modes indirect = {});

} // namespace tepui::nir

#endif
