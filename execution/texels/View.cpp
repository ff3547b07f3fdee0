// Finds texels, with the bounds checks of Vulkan's robustImageAccess2.

#include "tepui/execution/texels/View.h"

namespace tepui::execution {

View::View(const Descriptor &descriptor, Resources &resources) {
  if (descriptor.buffer != kNoResource) {
    bytes = resources.buffers[descriptor.buffer];
    bytes = bytes.drop_front(std::min<size_t>(descriptor.offset, bytes.size()))
                .take_front(descriptor.range);
    texelFormat = descriptor.texelFormat;
  }
  if (descriptor.image != kNoResource) {
    image = &resources.images[descriptor.image];
    baseLevel = descriptor.baseLevel;
  }
  if (descriptor.sampler != kNoResource)
    sampler = resources.samplers[descriptor.sampler];
}

uint8_t *View::locate(ImageShape shape, const TexelAddress &address) const {
  if (shape.kind == ImageShape::Buffer) {
    uint64_t stride = getInfo(texelFormat).bytes();
    return locate(address.coordinates[0] * stride, stride);
  }
  if (address.level >= levels() || address.sample >= samples())
    return nullptr;
  uint32_t level = baseLevel + address.level;
  std::array<uint32_t, 3> at = {};
  for (unsigned axis = 0; axis < shape.axes(); ++axis)
    if ((at[axis] = address.coordinates[axis]) >= image->extent(axis, level))
      return nullptr;
  bool layered = shape.arrayed || shape.kind == ImageShape::Cube;
  uint32_t layer = layered ? address.coordinates[shape.axes()] : 0;
  if (layer >= image->layers)
    return nullptr;
  return &image->data[image->texelOffset(at[0], at[1], at[2], layer, level, address.sample)];
}

Texel View::load(ImageShape shape, const TexelAddress &address) const {
  static constexpr uint8_t zeros[kMaxTexelBytes] = {};
  const uint8_t *texel = locate(shape, address);
  return decodeTexel(format(shape), texel ? texel : zeros);
}

void View::store(ImageShape shape, const TexelAddress &address, const Texel &texel) const {
  if (uint8_t *place = locate(shape, address))
    encodeTexel(format(shape), texel, place);
}

std::array<uint32_t, 3> View::size(ImageShape shape, uint32_t level) const {
  std::array<uint32_t, 3> result = {};
  if (shape.kind == ImageShape::Buffer) {
    result[0] = bytes.size() / getInfo(texelFormat).bytes();
  } else if (level < levels()) {
    for (unsigned axis = 0; axis < shape.axes(); ++axis)
      result[axis] = image->extent(axis, baseLevel + level);
    if (shape.arrayed)
      result[shape.axes()] = image->layers / (shape.kind == ImageShape::Cube ? 6 : 1);
  }
  return result;
}

} // namespace tepui::execution
