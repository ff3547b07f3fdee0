// The passes of this folder. Pipelines compose Patterns.h and Steps.h instead.

#ifndef TEPUI_TRANSFORMS_R600_PASSES_H
#define TEPUI_TRANSFORMS_R600_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tepui::r600 {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/transforms/r600/Passes.h.inc"

} // namespace tepui::r600

#endif
