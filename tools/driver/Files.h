// How tepuic reads its inputs and names its outputs.

#ifndef TEPUI_TOOLS_DRIVER_FILES_H
#define TEPUI_TOOLS_DRIVER_FILES_H

#include "tepui/api/Compiler.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tepui::driver {

struct Input {
  /// `-` is standard input. Without a format, the extension gives it.
  static llvm::Expected<Input> read(llvm::StringRef path, std::optional<Source::Format> format);

  std::unique_ptr<llvm::MemoryBuffer> buffer;
  Source source;
};

/// `a/b.spv` gives `directory/a/b.dxil`, or with no directory `b.dxil`. If the input has several
/// shaders, the entry point comes before the extension, and then the stage if that is not enough.
std::string getOutputPath(llvm::StringRef directory, llvm::StringRef input,
                          const CompiledShader &shader, llvm::ArrayRef<const CompiledShader *> all,
                          Target target);

} // namespace tepui::driver

#endif
