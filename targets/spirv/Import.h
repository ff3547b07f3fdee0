// Reads SPIR-V into the nir dialect.

#ifndef TEPUI_TARGETS_SPIRV_IMPORT_H
#define TEPUI_TARGETS_SPIRV_IMPORT_H

#include "tepui/targets/spirv/Binary.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tepui::spirv {

class Builtins;

/// Appends a `nir.shader`, with only what the entry point reaches. An error is reported at its
/// source line if the module has one, else at the location of `module`, and appends nothing.
/// A kernel needs `builtins` if it calls a function such as `sin`.
///
/// An op without a source line has a `NameLoc`. The name is empty, or with `namesInstructions`,
/// which is slower, it is that of the op's instruction.
mlir::LogicalResult importEntryPoint(const Binary &binary, const EntryPoint &entry,
                                     mlir::ModuleOp module, Builtins *builtins = nullptr,
                                     bool namesInstructions = false);

/// Appends a kernel with its arguments and attributes, but with no code.
mlir::LogicalResult importSignature(const Binary &binary, const EntryPoint &entry,
                                    mlir::ModuleOp module);

/// A module with a shader for each entry point, or for those called `entry`.
mlir::OwningOpRef<mlir::ModuleOp> importModule(llvm::StringRef bytes, mlir::Location loc,
                                               llvm::StringRef entry = {},
                                               Builtins *builtins = nullptr);

/// The entry points called `name`, or all if it is empty. Reports an error if there is none.
llvm::SmallVector<EntryPoint, 1> findEntryPoints(const Binary &binary, llvm::StringRef name,
                                                 mlir::Location loc);

/// Links objects and libraries of kernels. The result is their modules, one after another, which
/// the reader takes as one. Only a library may leave a symbol undefined.
std::optional<std::string> link(llvm::ArrayRef<std::string> objects, bool isLibrary,
                                mlir::Location loc);

/// Whether a module has the capability `Kernel`. It looks no further than the capabilities.
bool declaresKernels(llvm::StringRef bytes);

/// Whether an import is one of the built-in functions that LLVM's SPIR-V back end leaves as calls.
bool isMangledBuiltin(llvm::StringRef name);

/// Turns SPIR-V assembly into a binary module with SPIRV-Tools, which is loaded on first use.
std::optional<std::string> assemble(llvm::StringRef text, mlir::Location loc);

} // namespace tepui::spirv

#endif
