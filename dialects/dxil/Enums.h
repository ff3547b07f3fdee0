// The enumerations of DXIL.

#ifndef TEPUI_DIALECTS_DXIL_ENUMS_H
#define TEPUI_DIALECTS_DXIL_ENUMS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectImplementation.h"

#include "tepui/dialects/dxil/Enums.h.inc"

#endif
