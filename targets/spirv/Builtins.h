// OpenCL's built-in functions, from libclc.

#ifndef TEPUI_TARGETS_SPIRV_BUILTINS_H
#define TEPUI_TARGETS_SPIRV_BUILTINS_H

#include "tepui/targets/spirv/Binary.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <functional>

namespace tepui::nir {
class Builder;
class PatternTable;
} // namespace tepui::nir

namespace tepui::spirv {

/// Reads each function when it is first called, optimises it, and keeps it for every later kernel
/// of one context.
class Builtins {
public:
  /// Gives libclc as SPIR-V, or nothing and the reason. It is asked once, and only if needed.
  using Loader = std::function<llvm::StringRef(std::string &problem)>;

  Builtins(mlir::MLIRContext *context, Loader load);
  ~Builtins();

  /// The functions that have been prepared so far: a `nir.shader` for each, named as its symbol.
  mlir::ModuleOp getPrepared();
  /// Takes the functions out of a module that `getPrepared` gave. False if it is no such module.
  bool adopt(mlir::ModuleOp saved);

  /// Inserts a `nir.func` for a mangled name, with the tables that it needs and that are not among
  /// `copies`. What the function writes through a pointer becomes a second result. Null after an
  /// error.
  mlir::Operation *copy(llvm::StringRef symbol, nir::Builder &b,
                        llvm::StringMap<mlir::Operation *> &copies);

private:
  mlir::Operation *prepare(llvm::StringRef symbol, mlir::Location loc);

  mlir::MLIRContext *context;
  Loader load;
  std::optional<Binary> binary;
  mlir::OwningOpRef<mlir::ModuleOp> prepared;
  std::unique_ptr<nir::PatternTable> patterns;
  /// How many functions are being prepared, each for the one before it.
  unsigned depth = 0;
};

} // namespace tepui::spirv

#endif
