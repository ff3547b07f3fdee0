// Compiles OpenCL C to SPIR-V objects, with a library that is loaded on first use.

#ifndef TEPUI_TARGETS_OPENCL_FRONTEND_H
#define TEPUI_TARGETS_OPENCL_FRONTEND_H

#include "tepui/targets/opencl/Options.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tepui::opencl {

/// A Kernel SPIR-V module, which may import and export symbols. `name` is the path beside which
/// `#include "…"` looks; it need not exist. clang's warnings and errors are appended to `log`.
std::optional<std::string> compile(llvm::StringRef name, llvm::StringRef text,
                                   const Options &options, std::string &log, Use use = Use::Object);

/// libclc as SPIR-V, for `spirv::Builtins`. Empty, with the reason in `problem`, if the library
/// cannot be loaded.
llvm::StringRef getBuiltins(std::string &problem);

} // namespace tepui::opencl

#endif
