// Assembles SPIR-V text. Linking SPIRV-Tools would add a millisecond to every start of a tool.

#include "tepui/targets/spirv/Import.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/DynamicLibrary.h"

#include "spirv-tools/libspirv.h"

using namespace mlir;

std::optional<std::string> tepui::spirv::assemble(StringRef source, Location loc) {
  if (source.trim().empty()) {
    emitError(loc, "the file is empty");
    return std::nullopt;
  }
  std::string error;
  // The package's copy; a program in the build tree has none.
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary("libTepuiSpirvTools.so", &error);
  if (!library.isValid())
    library = llvm::sys::DynamicLibrary::getPermanentLibrary(TEPUI_SPIRV_TOOLS_LIBRARY);
  if (!library.isValid()) {
    emitError(loc, "SPIR-V assembly needs SPIRV-Tools: ") << error;
    return std::nullopt;
  }
#define CALL(function) reinterpret_cast<decltype(&function)>(library.getAddressOfSymbol(#function))

  std::string text = source.str();
  spv_context context = CALL(spvContextCreate)(SPV_ENV_UNIVERSAL_1_6);
  spv_binary binary = nullptr;
  spv_diagnostic problem = nullptr;
  std::optional<std::string> bytes;
  if (!CALL(spvTextToBinary)(context, text.data(), text.size(), &binary, &problem))
    bytes.emplace(reinterpret_cast<const char *>(binary->code), binary->wordCount * 4);
  else if (problem)
    emitError(loc, "line ") << problem->position.line + 1 << ": " << StringRef(problem->error);
  else
    emitError(loc, "not SPIR-V assembly");
  CALL(spvBinaryDestroy)(binary);
  CALL(spvDiagnosticDestroy)(problem);
  CALL(spvContextDestroy)(context);
  return bytes;
}
