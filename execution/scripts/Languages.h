// The interpreters of the script languages, and the state that they have in common.

#ifndef TEPUI_EXECUTION_SCRIPTS_LANGUAGES_H
#define TEPUI_EXECUTION_SCRIPTS_LANGUAGES_H

#include "tepui/execution/scripts/Script.h"

namespace tepui::execution {

struct Enqueue;
struct KernelProgram;

struct Session {
  Executor &executor;
  const ScriptOptions &options;
  /// Where the script's own file is.
  llvm::StringRef folder;
  Allowance allowance;
  Resources resources;
  /// How many expectations have been checked.
  unsigned checks = 0;
  /// The first undefined behaviour that an executor saw.
  std::string undefined;

  /// Passes on the outcome of a command that `program` has just run.
  Outcome observe(Outcome outcome, const Program &program) {
    if (undefined.empty())
      undefined = program.observations().undefined;
    return outcome;
  }

  ResourceId addBuffer(Bytes bytes = {}) {
    resources.buffers.push_back(std::move(bytes));
    return resources.buffers.size() - 1;
  }

  Outcome load(Pipeline pipeline, std::unique_ptr<Program> &program) {
    if (!pipeline.subgroupSize)
      pipeline.subgroupSize = options.subgroupSize;
    return executor.load(pipeline, program);
  }

  Outcome build(llvm::StringRef path, llvm::StringRef source,
                const std::vector<std::string> &arguments, KernelProgram &program);
  Outcome enqueue(const Line &line, Enqueue command);
  Outcome dispatch(const Line &line, Program &program, const Dispatch &command);
  /// Reads a file that a line names, from the script's folder.
  Outcome readText(const Line &line, llvm::StringRef name, std::string &path, std::string &text);
};

Outcome runAmberScript(llvm::StringRef text, Session &session);
Outcome runVkScript(llvm::StringRef text, Session &session);
Outcome runShaderTest(llvm::StringRef text, Session &session);
Outcome runProgramTest(llvm::StringRef path, llvm::StringRef text, Session &session);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_LANGUAGES_H
