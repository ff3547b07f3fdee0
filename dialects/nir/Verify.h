// Rules and syntax that ops of several files share.

#ifndef TEPUI_DIALECTS_NIR_VERIFY_H
#define TEPUI_DIALECTS_NIR_VERIFY_H

#include "tepui/dialects/nir/Ops.h"

namespace tepui::nir {

mlir::LogicalResult verifyAtomic(mlir::Operation *op, Atomic kind, mlir::ValueRange data);

/// `[1, 2, 3]`. MLIR's own syntax for an optional dense array does not read back.
template <typename ArrayAttr>
mlir::ParseResult parseList(mlir::OpAsmParser &parser, ArrayAttr &list) {
  return mlir::success(bool(list = llvm::cast_or_null<ArrayAttr>(ArrayAttr::parse(parser, {}))));
}
template <typename ArrayAttr>
void printList(mlir::OpAsmPrinter &printer, mlir::Operation *, ArrayAttr list) {
  list.print(printer);
}

} // namespace tepui::nir

#endif
