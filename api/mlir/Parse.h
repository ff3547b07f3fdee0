// Reads MLIR that anyone may have written. Upstream's parser and bytecode reader recurse without a
// bound and believe the counts that they are given, so the bytes are checked first.

#ifndef TEPUI_API_MLIR_PARSE_H
#define TEPUI_API_MLIR_PARSE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tepui {

/// Parses and verifies text or bytecode, or reports why not. Its messages are about `name`.
mlir::OwningOpRef<mlir::ModuleOp> parseMlir(llvm::StringRef bytes, llvm::StringRef name,
                                            mlir::MLIRContext *context);

/// For a tool that parses by itself, on a stack of 8 MB: gives what to parse, or reports what would
/// harm it.
std::unique_ptr<llvm::MemoryBuffer> checkMlir(llvm::StringRef bytes, llvm::StringRef name,
                                              mlir::MLIRContext *context);

} // namespace tepui

#endif
