// Makes a failing program small.

#ifndef TEPUI_TEST_EXECUTION_CHECKER_REDUCE_H
#define TEPUI_TEST_EXECUTION_CHECKER_REDUCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tepui::execution {

/// A copy of `module` with as few ops as this can find for which `fails` still holds.
mlir::OwningOpRef<mlir::ModuleOp> reduce(mlir::ModuleOp module,
                                         llvm::function_ref<bool(mlir::ModuleOp)> fails);

} // namespace tepui::execution

#endif // TEPUI_TEST_EXECUTION_CHECKER_REDUCE_H
