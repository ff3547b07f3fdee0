// Reads a script and picks its language.

#include "tepui/execution/scripts/Script.h"

#include "tepui/execution/scripts/Languages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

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

Outcome runScript(llvm::StringRef path, Executor &executor, const ScriptOptions &options) {
  std::string text;
  TEPUI_TRY(readText(path, text));
  Session session{executor, options, llvm::sys::path::parent_path(path)};
  auto run = path.ends_with(".shader_test")                 ? runShaderTest
             : llvm::StringRef(text).starts_with("#!amber") ? runAmberScript
                                                            : runVkScript;
  Outcome outcome = run(text, session);
  if (outcome.status == Outcome::Fail && !session.undefined.empty())
    outcome.reason += ", after undefined behaviour: " + session.undefined;
  TEPUI_TRY(outcome);
  return session.checks ? Outcome::pass() : Outcome::skip("the script checks no result");
}

} // namespace tepui::execution
