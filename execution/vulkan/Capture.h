// Reads the outputs of the last stage before the rasteriser, through transform feedback.

#ifndef TEPUI_EXECUTION_VULKAN_CAPTURE_H
#define TEPUI_EXECUTION_VULKAN_CAPTURE_H

#include "tepui/execution/spirv/Module.h"

namespace tepui::execution::vulkan {

class Capture {
public:
  /// Decorates the module in `words` to write every output that `Vertex` holds to buffer 0.
  Outcome instrument(const spirv::Module &module, std::vector<uint32_t> &words);
  /// Appends the vertices that the instrumented shader wrote.
  void decode(llvm::ArrayRef<uint8_t> data, std::vector<Vertex> &vertices) const;

  uint32_t stride = 0;

private:
  /// Bytes of the buffer's record, and where they go in a `Vertex`.
  struct Field {
    uint32_t from;
    size_t to;
    uint32_t size;
  };

  /// Gives a variable or a block's member room in the record, and sets `offset` to its start.
  Outcome add(const spirv::Annotated &output, const spirv::Type &type, uint32_t &location,
              std::optional<uint32_t> &offset);

  std::vector<Field> fields;
};

} // namespace tepui::execution::vulkan

#endif // TEPUI_EXECUTION_VULKAN_CAPTURE_H
