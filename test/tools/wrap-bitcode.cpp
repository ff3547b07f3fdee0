// Puts the bitcode on standard input into a signed container, whatever it says.

#include "tepui/targets/dxil/Container.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

int main() {
  auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input)
    return 1;
  llvm::StringRef bitcode = (*input)->getBuffer();
  llvm::SmallVector<char, 0> bytes;
  tepui::dxil::ContainerWriter container(bytes, 1);
  container.addPart("DXIL", [&] {
    container.writeWords({0, 0, 0, 0, /*offset=*/16, uint32_t(bitcode.size())});
    container.writeText(bitcode);
  });
  container.sign();
  llvm::outs() << bytes;
}
