// Calls libTepuiOpenCL.so. Linking clang would add milliseconds to every start of a tool.

#include "tepui/targets/opencl/Frontend.h"
#include "tepui/targets/opencl/Interface.h"
#include "tepui/targets/text/Text.h"

#include "llvm/Support/DynamicLibrary.h"

using llvm::StringRef;

namespace tepui::opencl {

template <typename Function>
static Function *load(const char *symbol, std::string &problem) {
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary("libTepuiOpenCL.so", &problem);
  if (library.isValid())
    return reinterpret_cast<Function *>(library.getAddressOfSymbol(symbol));
  problem = "OpenCL needs Tepui's front end: " + problem;
  return nullptr;
}

static TepuiClBytes toBytes(StringRef text) { return {text.data(), text.size()}; }

std::optional<std::string> compile(StringRef name, StringRef text, const Options &options,
                                   std::string &log, Use use) {
  std::string decoded, problem = toString(decodeText(text).moveInto(decoded));
  auto *run = problem.empty() ? load<decltype(tepuiClCompile)>("tepuiClCompile", problem) : nullptr;
  if (!run) {
    log += escapeText(name) + ": error: " + problem + "\n";
    return std::nullopt;
  }
  std::vector<TepuiClFile> headers;
  for (const auto &[header, content] : options.headers)
    headers.push_back({toBytes(header), toBytes(content)});
  std::vector<TepuiClBytes> arguments;
  for (const std::string &argument : options.arguments)
    arguments.push_back(toBytes(argument));

  struct Result {
    std::string &log;
    std::optional<std::string> spirv;
  } result{log};
  auto finish = [](void *receiver, TepuiClBytes spirv, TepuiClBytes messages) {
    auto *received = static_cast<Result *>(receiver);
    for (StringRef rest(messages.data, messages.size); !rest.empty();
         rest = rest.split('\n').second)
      received->log += escapeText(rest.split('\n').first) + '\n';
    if (spirv.size)
      received->spirv.emplace(spirv.data, spirv.size);
  };
  TepuiClJob job{{toBytes(name), toBytes(decoded)},
                 headers.data(),
                 headers.size(),
                 arguments.data(),
                 arguments.size(),
                 use == Use::WholeProgram,
                 finish,
                 &result};
  run(&job);
  return std::move(result.spirv);
}

StringRef getBuiltins(std::string &problem) {
  TepuiClBytes spirv{};
  if (auto *get = load<decltype(tepuiClGetBuiltins)>("tepuiClGetBuiltins", problem))
    get(&spirv);
  return {spirv.data, spirv.size};
}

} // namespace tepui::opencl
