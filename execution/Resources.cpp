// The layout of images.

#include "tepui/execution/Resources.h"

namespace tepui::execution {

size_t Image::levelOffset(uint32_t level) const {
  size_t texels = 0;
  for (uint32_t i = 0; i < level; ++i)
    texels += size_t(extent(0, i)) * extent(1, i) * extent(2, i);
  return texels * layers * samples * getInfo(format).bytes();
}

size_t Image::texelOffset(uint32_t x, uint32_t y, uint32_t z, uint32_t layer, uint32_t level,
                          uint32_t sample) const {
  size_t slice = size_t(layer) * extent(2, level) + z;
  size_t texel = (slice * extent(1, level) + y) * extent(0, level) + x;
  return levelOffset(level) + (texel * samples + sample) * getInfo(format).bytes();
}

} // namespace tepui::execution
