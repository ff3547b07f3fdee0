// Reads a script and picks its language.

#include "tepui/execution/scripts/Script.h"

#include "tepui/execution/kernels/Runtime.h"
#include "tepui/execution/scripts/Languages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace tepui::execution {

Outcome readText(const llvm::Twine &path, std::string &text) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return Outcome::fail("cannot read " + path + ": " + file.getError().message());
  llvm::StringRef contents = (*file)->getBuffer();
  if (contents.contains('\0'))
    return Outcome::fail(path + " is not UTF-8 text");
  contents.consume_front("\xef\xbb\xbf");
  text = contents.str();
  if (!contents.contains('\n'))
    llvm::replace(text, '\r', '\n');
  llvm::erase(text, '\r');
  return Outcome::pass();
}

Outcome Session::build(llvm::StringRef path, llvm::StringRef source,
                       const std::vector<std::string> &arguments, KernelProgram &program) {
  return options.kernels ? options.kernels->build(path, source, arguments, program)
                         : Outcome::skip("the executor runs no kernels");
}

Outcome Session::enqueue(Enqueue command) {
  command.specializes = options.specializesKernels;
  std::string printed;
  Outcome outcome = execution::enqueue(*options.kernels, command, resources, printed);
  if (options.printed)
    *options.printed << printed;
  return outcome;
}

Outcome runScript(llvm::StringRef path, Executor &executor, const ScriptOptions &options) {
  std::string text;
  TEPUI_TRY(readText(path, text));
  Session session{executor, options, llvm::sys::path::parent_path(path)};
  auto run = path.ends_with(".shader_test")                 ? runShaderTest
             : llvm::StringRef(text).starts_with("#!amber") ? runAmberScript
                                                            : runVkScript;
  Outcome outcome = path.ends_with(".cl") || path.ends_with(".program_test")
                        ? runProgramTest(path, text, session)
                        : run(text, session);
  if (outcome.status == Outcome::Fail && !session.undefined.empty())
    outcome.reason += ", after undefined behaviour: " + session.undefined;
  TEPUI_TRY(outcome);
  return session.checks ? Outcome::pass() : Outcome::skip("the script checks no result");
}

} // namespace tepui::execution
