// A compiled shader and its ELF file. See docs/r600-objects.md.

#ifndef TEPUI_TARGETS_R600_OBJECT_H
#define TEPUI_TARGETS_R600_OBJECT_H

#include "tepui/dialects/r600/isa/Metadata.h"

namespace tepui::r600 {

struct Object {
  Metadata metadata;
  std::vector<uint32_t> code;
  /// A geometry shader has the first. A vertex shader has the second if its layout was given.
  std::vector<uint32_t> copyShader, fetchShader;
};

/// Appends the ELF file. The metadata must name a known chip.
void writeObject(const Object &object, llvm::SmallVectorImpl<char> &file);
llvm::Expected<Object> readObject(llvm::StringRef file);
/// Reads bare machine code.
llvm::Expected<std::vector<uint32_t>> readWords(llvm::StringRef bytes);

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_OBJECT_H
