// The DXBC container: a header, named parts, and the hash that Direct3D checks.

#ifndef TEPUI_TARGETS_DXIL_CONTAINER_H
#define TEPUI_TARGETS_DXIL_CONTAINER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"

namespace tepui::dxil {

class ContainerWriter {
public:
  /// Replaces the contents of `out` by a container that will have `parts` parts.
  ContainerWriter(llvm::SmallVectorImpl<char> &out, unsigned parts);

  /// Adds a part, whose contents `writeContents()` writes.
  template <typename WriteContents>
  void addPart(llvm::StringRef name, WriteContents writeContents) {
    size_t start = beginPart(name);
    writeContents();
    patch(start - 4, out.size() - start);
  }

  /// Sets the size and the hash.
  void sign();

  void writeWords(llvm::ArrayRef<uint32_t> words) {
    size_t offset = out.size();
    out.resize_for_overwrite(offset + 4 * words.size());
    for (uint32_t word : words)
      patch(std::exchange(offset, offset + 4), word);
  }
  void writeBytes(llvm::ArrayRef<uint8_t> bytes) { out.append(bytes.begin(), bytes.end()); }
  void writeText(llvm::StringRef text) { out.append(text.begin(), text.end()); }

private:
  size_t beginPart(llvm::StringRef name);
  void patch(size_t offset, uint32_t word) {
    llvm::support::endian::write32le(out.data() + offset, word);
  }

  llvm::SmallVectorImpl<char> &out;
  unsigned nextPart = 0;
};

/// Whether the bytes are a container whose hash fits its contents.
bool isSigned(llvm::StringRef bytes);

} // namespace tepui::dxil

#endif
