// The limits on MLIR input, and the checks of its two forms.

#ifndef TEPUI_API_MLIR_CHECKS_H
#define TEPUI_API_MLIR_CHECKS_H

#include "mlir/Bytecode/BytecodeReaderConfig.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace tepui::mlir_input {

/// Of brackets in text; of regions, and of attributes and types, in bytecode. The deepest type of
/// nir in its deepest construct takes 768 in the generic form.
inline constexpr unsigned kMaxDepth = 1024;
/// Tokens of text; ops, values, operands and attributes of bytecode.
inline constexpr uint64_t kMaxItems = 1 << 23;
/// The tokens that aliases stand for. Each may name the one before twice.
inline constexpr uint64_t kMaxExpansion = 1 << 24;
inline constexpr unsigned kMaxIntegerWidth = 4096;
/// The most that a section of bytecode may ask for.
inline constexpr unsigned kBytecodeAlignment = 4096;

struct Verdict {
  /// Empty if there is none.
  std::string problem;
  /// In bytes.
  size_t place = 0;
  unsigned depth = 0;
};

Verdict checkText(llvm::StringRef text);
/// Checks every count, index and depth.
Verdict checkBytecode(llvm::StringRef bytes);
/// Makes the reader verify builtin attributes and types, as the parser does.
void verifyBuiltins(mlir::BytecodeReaderConfig &config, mlir::MLIRContext *context);

} // namespace tepui::mlir_input

#endif
