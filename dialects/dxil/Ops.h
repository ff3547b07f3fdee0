// The dxil dialect.

#ifndef TEPUI_DIALECTS_DXIL_OPS_H
#define TEPUI_DIALECTS_DXIL_OPS_H

#include "tepui/dialects/dxil/Options.h"
#include "tepui/dialects/dxil/Properties.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "tepui/dialects/dxil/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tepui/dialects/dxil/Attributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tepui/dialects/dxil/Types.h.inc"

#define GET_OP_CLASSES
#include "tepui/dialects/dxil/Ops.h.inc"

namespace tepui::dxil {

/// The kind of a scalar or a handle, and Void for any other type.
ValueKind getKind(mlir::Type type);
mlir::Type getType(mlir::MLIRContext *context, ValueKind kind);

/// The declaration behind a handle, or behind an address. The IR must have been verified.
inline ResourceOp getResource(mlir::Value handle) {
  return handle.getDefiningOp<HandleOp>().getResource().getDefiningOp<ResourceOp>();
}
inline ArrayOp getArray(mlir::Value address) {
  return address.getDefiningOp<AddressOp>().getArray().getDefiningOp<ArrayOp>();
}

/// The signature that a call with the flag OperationInfo::Element reads or writes.
SignatureKind getAccessedSignature(Opcode opcode);

} // namespace tepui::dxil

#endif
