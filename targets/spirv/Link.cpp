// Links the objects of kernels. The reader resolves the symbols, so no id has to be renumbered.

#include "tepui/targets/spirv/Import.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Endian.h"

using namespace mlir;

namespace tepui::spirv {

bool declaresKernels(StringRef bytes) {
  constexpr size_t kHeaderBytes = 20;
  constexpr uint32_t kCapability = 2 << spv::WordCountShift | uint32_t(Op::OpCapability);
  auto order = bytes.starts_with("\x07") ? llvm::endianness::big : llvm::endianness::little;
  auto read = [&](size_t at) { return llvm::support::endian::read32(bytes.data() + at, order); };
  for (size_t at = kHeaderBytes; at + 8 <= bytes.size() && read(at) == kCapability; at += 8)
    if (spv::Capability(read(at + 4)) == spv::Capability::Kernel)
      return true;
  return false;
}

std::optional<std::string> link(ArrayRef<std::string> objects, bool isLibrary, Location loc) {
  std::string bytes = llvm::join(objects, "");
  std::optional<Binary> binary = Binary::parse(bytes, loc);
  if (!binary)
    return std::nullopt;
  for (size_t i = 0; i < binary->getNumObjects() && !isLibrary; ++i) {
    const Binary &object = binary->getObject(i);
    for (const Symbol &symbol : object.imports) {
      if (binary->findExport(symbol.name) || isMangledBuiltin(symbol.name) ||
          object.getDecoration(symbol.id, spv::Decoration::BuiltIn))
        continue;
      emitError(loc, "nothing defines '")
          << llvm::demangle(symbol.name) << "'; link the object that does";
      return std::nullopt;
    }
  }
  return bytes;
}

} // namespace tepui::spirv
