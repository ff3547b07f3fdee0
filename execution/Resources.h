// The memory that shaders read and write, and how it is bound to them. It lives on the host, is
// the same for every executor, and has Vulkan's meaning.

#ifndef TEPUI_EXECUTION_RESOURCES_H
#define TEPUI_EXECUTION_RESOURCES_H

#include "tepui/execution/Format.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

namespace tepui::execution {

using Bytes = std::vector<uint8_t>;

/// An index into one of the lists of `Resources`.
using ResourceId = uint32_t;
constexpr ResourceId kNoResource = ~0u;

/// Texels are tightly packed, in the order level, layer, z, y, x, sample. A cube is six 2D layers.
struct Image {
  Format format = Format::R8G8B8A8_UNORM;
  /// 1, 2 or 3.
  uint32_t dimensions = 2;
  std::array<uint32_t, 3> size = {1, 1, 1};
  uint32_t layers = 1;
  uint32_t levels = 1;
  uint32_t samples = 1;
  Bytes data;

  uint32_t extent(unsigned axis, uint32_t level) const { return std::max(size[axis] >> level, 1u); }
  /// Where a level starts in `data`; for `levels`, the size of `data`.
  size_t levelOffset(uint32_t level) const;
  size_t texelOffset(uint32_t x, uint32_t y, uint32_t z = 0, uint32_t layer = 0, uint32_t level = 0,
                     uint32_t sample = 0) const;
  /// Sizes `data` to fit the other fields, and clears it.
  void allocate() { data.assign(levelOffset(levels), 0); }
};

// These have the values of Vulkan's enumerations.
enum class Filter : uint8_t { Nearest, Linear };
enum class AddressMode : uint8_t { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder };
enum class CompareOp : uint8_t {
  Never,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Always
};
enum class BorderColor : uint8_t { TransparentBlack, OpaqueBlack, OpaqueWhite };

struct Sampler {
  Filter magFilter = Filter::Nearest;
  Filter minFilter = Filter::Nearest;
  Filter mipFilter = Filter::Nearest;
  std::array<AddressMode, 3> address = {};
  BorderColor border = BorderColor::TransparentBlack;
  float lodBias = 0;
  float minLod = 0;
  float maxLod = 1000;
  /// Set for a sampler that is used with a reference value.
  std::optional<CompareOp> compare;
};

struct Resources {
  std::vector<Bytes> buffers;
  std::vector<Image> images;
  std::vector<Sampler> samplers;
};

/// What is bound to one slot. The shader's declaration says how it is used, so it holds whatever
/// that needs: a buffer (with a format, for a texel buffer), an image, a sampler, or the last two.
struct Descriptor {
  ResourceId buffer = kNoResource;
  /// The bytes of the buffer that are bound. Beyond them, loads give zero and stores do nothing.
  uint32_t offset = 0;
  uint32_t range = ~0u;
  Format texelFormat = Format::R32_UINT;

  /// All layers are bound, and the levels from `baseLevel` on.
  ResourceId image = kNoResource;
  uint32_t baseLevel = 0;

  ResourceId sampler = kNoResource;
};

struct Slot {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t element = 0;

  bool operator<(const Slot &other) const {
    return std::tie(set, binding, element) < std::tie(other.set, other.binding, other.element);
  }
};

struct Bindings {
  /// An empty slot reads as zero and ignores writes.
  std::map<Slot, Descriptor> descriptors;
  /// Reads beyond the end give zero.
  Bytes pushConstants;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_RESOURCES_H
