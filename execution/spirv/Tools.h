// Makes and checks SPIR-V with Khronos's libraries. What they reject is a skip, with their message.

#ifndef TEPUI_EXECUTION_SPIRV_TOOLS_H
#define TEPUI_EXECUTION_SPIRV_TOOLS_H

#include "tepui/execution/Executor.h"

#include "llvm/ADT/ArrayRef.h"

namespace tepui::execution::spirv {

struct GlslOptions {
  /// The x of SPIR-V 1.x.
  unsigned minorVersion = 0;
  /// Takes OpenGL's loose uniforms and atomic counters, and leaves missing locations unassigned.
  bool relaxed = false;
};

/// Compiles and links the sources of `shader.stage`.
Outcome compileGlsl(llvm::ArrayRef<std::string> sources, GlslOptions options, Shader &shader);

/// Assembles and validates a module of version 1.`minorVersion`.
Outcome assemble(llvm::StringRef text, unsigned minorVersion, std::vector<uint32_t> &words);

/// Runs the pass that a flag of spirv-opt names.
Outcome optimize(llvm::StringRef flag, std::vector<uint32_t> &words);

Outcome validate(llvm::ArrayRef<uint32_t> words);

/// Lets a fuzzer of scripts stay out of Khronos's parsers.
struct Tools {
  decltype(&spirv::compileGlsl) compileGlsl = spirv::compileGlsl;
  decltype(&spirv::assemble) assemble = spirv::assemble;
  decltype(&spirv::optimize) optimize = spirv::optimize;
};

} // namespace tepui::execution::spirv

#endif // TEPUI_EXECUTION_SPIRV_TOOLS_H
