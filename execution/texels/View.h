// A descriptor as a running shader uses it, and the accesses to it that need no sampler.

#ifndef TEPUI_EXECUTION_TEXELS_VIEW_H
#define TEPUI_EXECUTION_TEXELS_VIEW_H

#include "tepui/execution/Resources.h"
#include "tepui/execution/texels/Texel.h"

#include "llvm/ADT/ArrayRef.h"

namespace tepui::execution {

/// How a shader declares an image.
struct ImageShape {
  enum Kind : uint8_t { Buffer, D1, D2, D3, Cube };
  Kind kind = D2;
  bool arrayed = false;

  /// The axes of a level. A face of a cube has two.
  unsigned axes() const { return kind == Buffer ? 1 : kind == Cube ? 2 : kind; }
  /// The coordinates that a sample takes, without the layer.
  unsigned sampleAxes() const { return kind == Cube ? 3 : axes(); }
};

/// A texel's coordinates, followed by its layer if the image is an array or a cube.
struct TexelAddress {
  std::array<uint32_t, 3> coordinates = {};
  uint32_t level = 0;
  uint32_t sample = 0;
};

/// What is out of range, or not bound, reads as zero and ignores writes.
struct View {
  View() = default;
  View(const Descriptor &descriptor, Resources &resources);

  /// The `size` bytes at `offset` of the buffer, or null.
  uint8_t *locate(uint64_t offset, uint64_t size) const {
    return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.data() + offset
                                                                   : nullptr;
  }
  /// The bytes of a texel, or null.
  uint8_t *locate(ImageShape shape, const TexelAddress &address) const;
  Texel load(ImageShape shape, const TexelAddress &address) const;
  void store(ImageShape shape, const TexelAddress &address, const Texel &texel) const;

  /// The extent of each axis, followed by the number of layers or cubes of an array.
  std::array<uint32_t, 3> size(ImageShape shape, uint32_t level) const;
  uint32_t levels() const { return image ? image->levels - baseLevel : 0; }
  uint32_t samples() const { return image ? image->samples : 0; }
  Format format(ImageShape shape) const {
    return image && shape.kind != ImageShape::Buffer ? image->format : texelFormat;
  }

  llvm::MutableArrayRef<uint8_t> bytes;
  Format texelFormat = Format::R32G32B32A32_UINT;
  Image *image = nullptr;
  uint32_t baseLevel = 0;
  Sampler sampler;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_TEXELS_VIEW_H
