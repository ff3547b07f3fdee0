// Follows "Image Operations" in the Vulkan specification, without anisotropy.

#include "tepui/execution/texels/Sampling.h"

#include "tepui/execution/texels/Cube.h"

#include <cmath>

namespace tepui::execution {

bool compare(CompareOp op, float left, float right) {
  // The bits of the enumeration stand for less, equal and greater.
  unsigned relation = left < right ? 1 : left == right ? 2 : left > right ? 4 : 0;
  return relation ? unsigned(op) & relation : op == CompareOp::NotEqual || op == CompareOp::Always;
}

namespace {

using Vector = std::array<float, 3>;
using Index = std::array<int32_t, 3>;

/// The axes of a direction that a face calls s, t and major, and their signs.
struct Face {
  std::array<uint8_t, 3> axis;
  Vector sign;

  Vector fromDirection(const float *direction) const {
    return {sign[0] * direction[axis[0]], sign[1] * direction[axis[1]],
            sign[2] * direction[axis[2]]};
  }
};

constexpr Face kFaces[6] = {{{2, 1, 0}, {-1, -1, 1}}, {{2, 1, 0}, {1, -1, -1}},
                            {{0, 2, 1}, {1, 1, 1}},   {{0, 2, 1}, {1, -1, -1}},
                            {{0, 1, 2}, {1, -1, 1}},  {{0, 1, 2}, {-1, -1, -1}}};

unsigned selectFace(const float *direction) {
  float x = std::fabs(direction[0]), y = std::fabs(direction[1]), z = std::fabs(direction[2]);
  unsigned axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
  return 2 * axis + (direction[axis] < 0);
}

/// As std::clamp, but a NaN gives `low`.
float limit(float value, float low, float high) { return std::fmin(std::fmax(value, low), high); }

int32_t floorToInt(float value) { return int32_t(limit(std::floor(value), -0x1p30f, 0x1p30f)); }

/// The texel that an index stands for, or -1 for the border.
int32_t wrap(AddressMode mode, int32_t index, int32_t size) {
  auto modulo = [](int32_t a, int32_t b) { return (a % b + b) % b; };
  switch (mode) {
  case AddressMode::Repeat:
    return modulo(index, size);
  case AddressMode::MirroredRepeat:
    index = modulo(index, 2 * size);
    return index < size ? index : 2 * size - 1 - index;
  case AddressMode::ClampToEdge:
    return std::clamp(index, 0, size - 1);
  case AddressMode::ClampToBorder:
    return index >= 0 && index < size ? index : -1;
  }
  llvm_unreachable("not an address mode");
}

void accumulate(Texel &sum, const Texel &texel, float weight) {
  if (weight != 0)
    for (unsigned i = 0; i < 4; ++i)
      sum[i] = asWord(asFloat(sum[i]) + weight * asFloat(texel[i]));
}

/// One lookup, with a cube's direction turned into a face and a place on it.
class Footprint {
public:
  Footprint(const View &view, const Sampler &sampler, const Lookup &lookup);

  float unclampedLod() const;
  float clampLod(float lod) const {
    return limit(lod, std::max(sampler.minLod, lookup.minLod), sampler.maxLod);
  }
  float selectLevel(float lod) const;
  Texel filter(Filter filter, uint32_t level) const;
  /// The first texel that a linear filter reads, and the weight of the second along each axis.
  Index linearOrigin(uint32_t level, Vector &weights) const;
  Texel read(Index index, uint32_t level) const;

private:
  int32_t extent(unsigned axis, uint32_t level) const {
    return int32_t(view.image->extent(axis, view.baseLevel + level));
  }
  Texel readAcrossEdge(Index index, uint32_t level) const;
  Texel border() const;
  Texel compareDepth(Texel texel) const;

  const View &view;
  const Sampler &sampler;
  const Lookup &lookup;
  const FormatInfo &format;
  unsigned axes;
  bool isCube;
  Vector place, ddx, ddy;
  uint32_t layer = 0, face = 0;
};

} // namespace

CubePoint projectOnCube(const Vector &direction) {
  unsigned face = selectFace(direction.data());
  return {face, kFaces[face].fromDirection(direction.data())};
}

Vector getDirection(const CubePoint &point) {
  const Face &face = kFaces[point.face];
  Vector direction;
  for (unsigned i = 0; i < 3; ++i)
    direction[face.axis[i]] = face.sign[i] * point.place[i];
  return direction;
}

Footprint::Footprint(const View &view, const Sampler &sampler, const Lookup &lookup)
    : view(view), sampler(sampler), lookup(lookup), format(getInfo(view.image->format)),
      axes(lookup.shape.axes()), isCube(lookup.shape.kind == ImageShape::Cube),
      place{lookup.coordinates[0], lookup.coordinates[1], lookup.coordinates[2]}, ddx(lookup.ddx),
      ddy(lookup.ddy) {
  uint32_t faces = isCube ? 6 : 1;
  if (lookup.shape.arrayed) {
    float last = float(std::max(view.image->layers / faces, 1u) - 1);
    layer = faces *
            uint32_t(limit(std::nearbyint(lookup.coordinates[lookup.shape.sampleAxes()]), 0, last));
  }
  if (!isCube)
    return;
  face = selectFace(place.data());
  Vector onFace = kFaces[face].fromDirection(place.data());
  for (Vector *derivative : {&ddx, &ddy}) {
    Vector d = kFaces[face].fromDirection(derivative->data());
    for (unsigned i = 0; i < 2; ++i)
      (*derivative)[i] = 0.5f * (onFace[2] * d[i] - onFace[i] * d[2]) / (onFace[2] * onFace[2]);
  }
  for (unsigned i = 0; i < 2; ++i)
    place[i] = 0.5f * onFace[i] / onFace[2] + 0.5f;
}

float Footprint::unclampedLod() const {
  auto squaredLength = [&](const Vector &derivative) {
    double sum = 0;
    for (unsigned axis = 0; axis < axes; ++axis) {
      double texels = double(derivative[axis]) * extent(axis, 0);
      sum += texels * texels;
    }
    return sum;
  };
  float base = lookup.lod ? *lookup.lod
                          : float(std::log2(std::max(squaredLength(ddx), squaredLength(ddy))) / 2);
  // 16 is the usual maxSamplerLodBias.
  return base + limit(sampler.lodBias + lookup.bias, -16, 16);
}

float Footprint::selectLevel(float lod) const {
  float level = limit(lod, 0, float(view.levels() - 1));
  bool nearest = sampler.mipFilter == Filter::Nearest || format.isInteger();
  return nearest ? std::ceil(level + 0.5f) - 1 : level;
}

Index Footprint::linearOrigin(uint32_t level, Vector &weights) const {
  Index origin = {};
  for (unsigned axis = 0; axis < axes; ++axis) {
    float at = place[axis] * float(extent(axis, level)) - 0.5f;
    origin[axis] = floorToInt(at) + lookup.offset[axis];
    weights[axis] = limit(at - std::floor(at), 0, 1);
  }
  return origin;
}

Texel Footprint::filter(Filter filter, uint32_t level) const {
  if (filter == Filter::Nearest || format.isInteger()) {
    Index index = {};
    for (unsigned axis = 0; axis < axes; ++axis) {
      int32_t size = extent(axis, level);
      index[axis] = floorToInt(place[axis] * float(size)) + lookup.offset[axis];
      if (isCube)
        index[axis] = std::clamp(index[axis], 0, size - 1);
    }
    return read(index, level);
  }
  Vector weights;
  Index origin = linearOrigin(level, weights);
  Texel sum = {};
  for (unsigned corner = 0; corner < 1u << axes; ++corner) {
    Index index = origin;
    float weight = 1;
    for (unsigned axis = 0; axis < axes; ++axis) {
      bool second = corner >> axis & 1;
      index[axis] += second;
      weight *= second ? weights[axis] : 1 - weights[axis];
    }
    accumulate(sum, read(index, level), weight);
  }
  return sum;
}

Texel Footprint::read(Index index, uint32_t level) const {
  TexelAddress address{{}, level};
  for (unsigned axis = 0; axis < axes; ++axis) {
    int32_t wrapped = wrap(isCube ? AddressMode::ClampToBorder : sampler.address[axis], index[axis],
                           extent(axis, level));
    if (wrapped < 0)
      return isCube ? readAcrossEdge(index, level) : compareDepth(border());
    address.coordinates[axis] = wrapped;
  }
  if (axes < 3)
    address.coordinates[axes] = layer + face;
  return compareDepth(view.load(lookup.shape, address));
}

Texel Footprint::readAcrossEdge(Index index, uint32_t level) const {
  int32_t size = extent(0, level);
  Index inside = {std::clamp(index[0], 0, size - 1), std::clamp(index[1], 0, size - 1)};
  if (inside[0] != index[0] && inside[1] != index[1]) {
    // Only three texels meet at a corner. The fourth is their mean.
    if (format.isInteger())
      return read(inside, level);
    Texel mean = {};
    for (Index other : {inside, Index{inside[0], index[1]}, Index{index[0], inside[1]}})
      accumulate(mean, read(other, level), 1.0f / 3);
    return mean;
  }
  // The direction of the texel's centre, in the plane of this face, points into the neighbour.
  Vector direction;
  for (unsigned i = 0; i < 3; ++i)
    direction[kFaces[face].axis[i]] =
        kFaces[face].sign[i] * (i == 2 ? float(size) : 2 * float(index[i]) + 1 - float(size));
  unsigned neighbour = selectFace(direction.data());
  Vector onFace = kFaces[neighbour].fromDirection(direction.data());
  TexelAddress address{{0, 0, layer + neighbour}, level};
  for (unsigned i = 0; i < 2; ++i)
    address.coordinates[i] =
        std::clamp(floorToInt((0.5f * onFace[i] / onFace[2] + 0.5f) * float(size)), 0, size - 1);
  return compareDepth(view.load(lookup.shape, address));
}

Texel Footprint::border() const {
  uint32_t one = format.isInteger() ? 1 : asWord(1);
  Texel texel = {0, 0, 0,
                 sampler.border == BorderColor::TransparentBlack && format.bits[3] ? 0 : one};
  if (sampler.border == BorderColor::OpaqueWhite)
    std::fill_n(texel.begin(), format.channels(), one);
  return texel;
}

Texel Footprint::compareDepth(Texel texel) const {
  if (lookup.reference) {
    float reference =
        format.numeric == Numeric::UNorm ? limit(*lookup.reference, 0, 1) : *lookup.reference;
    texel[0] =
        asWord(compare(sampler.compare.value_or(CompareOp::Never), reference, asFloat(texel[0])));
  }
  return texel;
}

Texel sample(const View &view, const Sampler &sampler, const Lookup &lookup) {
  if (!view.levels())
    return {};
  Footprint footprint(view, sampler, lookup);
  float lod = footprint.clampLod(footprint.unclampedLod());
  Filter filter = lod <= 0 ? sampler.magFilter : sampler.minFilter;
  float level = footprint.selectLevel(lod), between = level - std::floor(level);
  Texel first = footprint.filter(filter, uint32_t(level));
  if (between == 0)
    return first;
  Texel sum = {};
  accumulate(sum, first, 1 - between);
  accumulate(sum, footprint.filter(filter, uint32_t(level) + 1), between);
  return sum;
}

Texel gather(const View &view, const Sampler &sampler, const Lookup &lookup, unsigned channel) {
  if (!view.levels())
    return {};
  Footprint footprint(view, sampler, lookup);
  Vector weights;
  Index origin = footprint.linearOrigin(0, weights);
  auto read = [&](int32_t x, int32_t y) {
    return footprint.read({origin[0] + x, origin[1] + y}, 0)[lookup.reference ? 0 : channel % 4];
  };
  return {read(0, 1), read(1, 1), read(1, 0), read(0, 0)};
}

std::array<float, 2> queryLod(const View &view, const Sampler &sampler, const Lookup &lookup) {
  if (!view.levels())
    return {};
  Footprint footprint(view, sampler, lookup);
  float lod = footprint.unclampedLod();
  return {footprint.selectLevel(footprint.clampLod(lod)), lod};
}

} // namespace tepui::execution
