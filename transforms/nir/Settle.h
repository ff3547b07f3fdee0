// The steps between inlining and lowering, which every target takes.

#ifndef TEPUI_TRANSFORMS_NIR_SETTLE_H
#define TEPUI_TRANSFORMS_NIR_SETTLE_H

#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Lowerings.h"

namespace tepui::nir {

/// Turns local variables into values, and unrolls loops, which may let it turn more. `simplify`
/// finds the constants that both need. Gives whether local variables are left.
mlir::FailureOr<bool> settleLocals(ShaderOp shader, LazyPatterns &simplify,
                                   const Unrolling &unrolling);

} // namespace tepui::nir

#endif
