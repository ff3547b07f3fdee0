// Reads a script and picks its language.

#include "tepui/execution/scripts/Script.h"

#include "tepui/execution/kernels/Runtime.h"
#include "tepui/execution/scripts/Languages.h"
#include "tepui/targets/text/Text.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace tepui::execution {

static Outcome decode(llvm::StringRef path, llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> file,
                      std::string &text) {
  if (!file)
    return Outcome::fail("cannot read " + path + ": " + file.getError().message());
  llvm::Error error = decodeText((*file)->getBuffer()).moveInto(text);
  return error ? Outcome::fail(path + ": " + toString(std::move(error))) : Outcome::pass();
}

Outcome Session::readText(const Line &line, llvm::StringRef name, std::string &path,
                          std::string &text) {
  llvm::SmallString<128> joined = folder;
  llvm::sys::path::append(joined, name);
  path = joined.str();
  llvm::ErrorOr<llvm::vfs::Status> status = options.files->status(path);
  // A pipe or a device need never end.
  if (status && !status->isRegularFile())
    return line.fail(path + " is not a regular file");
  TEPUI_TRY(allowance.takeBytes(line, status ? status->getSize() : 0));
  Outcome read = decode(path, options.files->getBufferForFile(path), text);
  return read.passed() ? read : line.fail(read.reason);
}

Outcome Session::dispatch(const Line &line, Program &program, const Dispatch &command) {
  TEPUI_TRY(allowance.takeWork(line, command.groups));
  return observe(program.dispatch(command, resources), program);
}

Outcome Session::build(llvm::StringRef path, llvm::StringRef source,
                       const std::vector<std::string> &arguments, KernelProgram &program) {
  return options.kernels ? options.kernels->build(path, source, arguments, program)
                         : Outcome::skip("the executor runs no kernels");
}

Outcome Session::enqueue(const Line &line, Enqueue command) {
  TEPUI_TRY(allowance.takeWork(line, command.globalSize));
  command.specializes = options.specializesKernels;
  std::string printed;
  Outcome outcome = execution::enqueue(*options.kernels, command, resources, printed);
  if (options.printed)
    *options.printed << printed;
  return outcome;
}

Outcome runScript(llvm::StringRef path, Executor &executor, const ScriptOptions &options) {
  std::string text;
  TEPUI_TRY(decode(
      path, path == "-" ? llvm::MemoryBuffer::getSTDIN() : options.files->getBufferForFile(path),
      text));
  Session session{executor, options, llvm::sys::path::parent_path(path), options.allowance};
  std::string extension = llvm::sys::path::extension(path).lower();
  auto run = extension == ".shader_test"                            ? runShaderTest
             : llvm::StringRef(text).ltrim().starts_with("#!amber") ? runAmberScript
                                                                    : runVkScript;
  Outcome outcome = extension == ".cl" || extension == ".program_test"
                        ? runProgramTest(path, text, session)
                        : run(text, session);
  if (outcome.status == Outcome::Fail && !session.undefined.empty())
    outcome.reason += ", after undefined behaviour: " + session.undefined;
  TEPUI_TRY(outcome);
  return session.checks ? Outcome::pass() : Outcome::skip("the script checks no result");
}

} // namespace tepui::execution
