// Rules that ops of several files share.

#ifndef TEPUI_DIALECTS_NIR_VERIFY_H
#define TEPUI_DIALECTS_NIR_VERIFY_H

#include "tepui/dialects/nir/Ops.h"

namespace tepui::nir {

mlir::LogicalResult verifyAtomic(mlir::Operation *op, Atomic kind, mlir::ValueRange data);

} // namespace tepui::nir

#endif
