// Reads an image through a sampler.

#ifndef TEPUI_EXECUTION_TEXELS_SAMPLING_H
#define TEPUI_EXECUTION_TEXELS_SAMPLING_H

#include "tepui/execution/texels/View.h"

namespace tepui::execution {

struct Lookup {
  ImageShape shape;
  /// Normalised coordinates or a cube's direction, followed by the layer of an array.
  std::array<float, 4> coordinates = {};
  std::array<int32_t, 3> offset = {};
  /// Without it, the level of detail comes from the derivatives of the coordinates.
  std::optional<float> lod;
  std::array<float, 3> ddx = {};
  std::array<float, 3> ddy = {};
  float bias = 0;
  float minLod = 0;
  /// What depth values are compared with.
  std::optional<float> reference;
};

/// Whether `left op right` holds.
bool compare(CompareOp op, float left, float right);

Texel sample(const View &view, const Sampler &sampler, const Lookup &lookup);

/// One channel of each of the four texels that a linear filter would read at the first level.
Texel gather(const View &view, const Sampler &sampler, const Lookup &lookup, unsigned channel);

/// The level that `sample` would read, and the level of detail before it is clamped.
std::array<float, 2> queryLod(const View &view, const Sampler &sampler, const Lookup &lookup);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_TEXELS_SAMPLING_H
