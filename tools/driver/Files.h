// How tepuic reads its inputs and names and writes its outputs.

#ifndef TEPUI_TOOLS_DRIVER_FILES_H
#define TEPUI_TOOLS_DRIVER_FILES_H

#include "tepui/api/Compiler.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem/UniqueID.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>
#include <set>

namespace tepui::driver {

struct Input {
  /// `-` is standard input. The extension gives the format.
  static llvm::Expected<Input> read(llvm::StringRef path);

  std::unique_ptr<llvm::MemoryBuffer> buffer;
  Source source;
};

/// `a/b.spv` gives `directory/a/b.dxil`, or with no directory `b.dxil`. If the input has several
/// shaders, the entry point comes before the extension, and then the stage if that is not enough.
std::string getOutputPath(llvm::StringRef directory, llvm::StringRef input,
                          const CompiledShader &shader, llvm::ArrayRef<const CompiledShader *> all,
                          Target target);

/// Writes each file whole or not at all, and never over an input or an earlier output.
class Outputs {
public:
  explicit Outputs(llvm::ArrayRef<std::string> inputs);

  llvm::Error write(llvm::StringRef path, llvm::StringRef bytes);
  /// Removes what an earlier run left where a failed compile would have written.
  void discard(llvm::StringRef path);

private:
  bool isInput(llvm::StringRef path) const;

  std::set<llvm::sys::fs::UniqueID> inputs;
  std::mutex mutex;
  std::set<std::string> written;
};

} // namespace tepui::driver

#endif
