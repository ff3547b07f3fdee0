// Runs test scripts in the formats of Amber and piglit.

#ifndef TEPUI_EXECUTION_SCRIPTS_SCRIPT_H
#define TEPUI_EXECUTION_SCRIPTS_SCRIPT_H

#include "tepui/execution/scripts/Allowance.h"
#include "tepui/execution/spirv/Tools.h"

#include "llvm/Support/VirtualFileSystem.h"

namespace tepui::execution {

class KernelDevice;

struct ScriptOptions {
  /// For pipelines that do not require a size of their own; 0 leaves it to the executor.
  uint32_t subgroupSize = 0;
  /// Null if the executor runs no kernels.
  KernelDevice *kernels = nullptr;
  /// Whether kernels are compiled for their samplers, local sizes and offsets.
  bool specializesKernels = true;
  /// Gets what kernels print.
  llvm::raw_ostream *printed = nullptr;
  /// What each script starts with.
  Allowance allowance{};
  /// Where scripts, and the files that they name, are.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = llvm::vfs::getRealFileSystem();
  spirv::Tools tools;
};

/// Runs a piglit .shader_test, .program_test or .cl file, or else an Amber script in either of its
/// syntaxes. `-` is standard input. A script that checks nothing does not pass.
Outcome runScript(llvm::StringRef path, Executor &executor, const ScriptOptions &options);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_SCRIPT_H
