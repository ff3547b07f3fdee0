// Links the objects of kernels. The reader resolves the symbols, so no id has to be renumbered.

#include "tepui/targets/spirv/Import.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui::spirv {

std::optional<std::string> link(ArrayRef<StringRef> objects, bool isLibrary, Location loc) {
  std::string bytes = llvm::join(objects, "");
  std::optional<Binary> binary = Binary::parse(bytes, loc);
  if (!binary)
    return std::nullopt;
  for (size_t i = 0; i < binary->getNumObjects() && !isLibrary; ++i) {
    const Binary &object = binary->getObject(i);
    for (const Symbol &symbol : object.imports) {
      if (binary->findExport(symbol.name) || isMangledAtomic(symbol.name) ||
          object.getDecoration(symbol.id, spv::Decoration::BuiltIn))
        continue;
      emitError(loc, "nothing defines '") << symbol.name << "'";
      return std::nullopt;
    }
  }
  return bytes;
}

} // namespace tepui::spirv
