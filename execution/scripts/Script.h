// Runs test scripts in the formats of Amber and piglit.

#ifndef TEPUI_EXECUTION_SCRIPTS_SCRIPT_H
#define TEPUI_EXECUTION_SCRIPTS_SCRIPT_H

#include "tepui/execution/Executor.h"

namespace tepui::execution {

struct ScriptOptions {
  /// For pipelines that do not require a size of their own; 0 leaves it to the executor.
  uint32_t subgroupSize = 0;
};

/// Runs a piglit .shader_test file, or else an Amber script in either of its syntaxes. A script
/// that checks nothing does not pass.
Outcome runScript(llvm::StringRef path, Executor &executor, const ScriptOptions &options);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_SCRIPT_H
