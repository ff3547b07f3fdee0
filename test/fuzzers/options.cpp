// Takes any bytes as a file of bindings, or as lines of NAME=VALUE, and compiles with the options.

#include "tepui/api/Options.h"
#include "tepui/targets/dxil/RootSignature.h"
#include "tepui/targets/text/Text.h"
#include "tepui/test/fuzzers/Oracle.h"
#include "tepui/test/fuzzers/StandIns.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tepui;
using execution::Stage;
using fuzz::require;

static bool accept(Error error) {
  if (!error)
    return true;
  std::string message = toString(std::move(error));
  require(!message.empty() && escapeText(message) == message, "a message is not a line of text");
  return false;
}

static void check(const Compilation &result) {
  require(result.succeeded != StringRef(result.messages).contains("error: "),
          "the messages disagree with the result: " + result.messages);
  std::vector<dxil::Reflection> reflections;
  for (const CompiledShader &shader : result.shaders)
    if (shader.reflection)
      reflections.push_back(*shader.reflection);
  dxil::RootSignature signature;
  if (SmallString<0> bytes; accept(dxil::RootSignature::layOut(reflections).moveInto(signature)))
    signature.serialize(bytes);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef bytes(data, size);
  NamedOptions named;
  bool isAccepted = accept(named.set("bindings", bytes));
  if (!isAccepted)
    for (StringRef line : split(bytes, '\n'))
      isAccepted |= accept(named.set(line.split('=').first, line.split('=').second));
  CompileOptions options;
  if (!isAccepted || !accept(named.get().moveInto(options)))
    return 0;
  options.reflect = options.check = true;

  static Compiler compiler;
  auto get = [](Stage stage) { return Source{"shader", fuzz::asBytes(fuzz::getStandIn(stage))}; };
  // One source for each input, since a compile takes far longer than reading the options.
  constexpr unsigned kStages = unsigned(Stage::Compute) + 1;
  if (unsigned choice = size % (kStages + 2); choice < kStages)
    check(compiler.compile(get(Stage(choice)), options));
  else if (choice == kStages)
    check(compiler.link({get(Stage::Vertex), get(Stage::Fragment)}, options));
  else
    check(compiler.compile({"kernels", fuzz::asBytes(fuzz::getStandInKernels())}, options));
  return 0;
}
