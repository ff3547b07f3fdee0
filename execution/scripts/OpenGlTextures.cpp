// Draws piglit's standard textures.

#include "tepui/execution/scripts/OpenGlTextures.h"

#include "tepui/execution/texels/Texel.h"

namespace tepui::execution {

constexpr Color kRedGreenBlueWhite[] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}};

Color readColor(Line &line) { return {line.real(), line.real(), line.real(), line.real()}; }

void paint(Image &image, uint32_t level, llvm::function_ref<Color(uint32_t, uint32_t)> color) {
  const FormatInfo &info = getInfo(image.format);
  std::optional<Color> last;
  uint8_t bytes[kMaxTexelBytes];
  uint8_t *to = &image.data[image.levelOffset(level)];
  for (uint32_t row = 0; row < image.extent(1, level) * image.layers; ++row) {
    for (uint32_t x = 0; x < image.extent(0, level); ++x) {
      if (Color value = color(x, row % image.extent(1, level)); value != last) {
        last = value;
        Texel texel;
        llvm::transform(value, texel.begin(), [&](float channel) {
          return info.isInteger() ? uint32_t(kInt32.fromDouble(channel)) : asWord(channel);
        });
        encodeTexel(image.format, texel, bytes);
      }
      to = std::copy_n(bytes, info.bytes(), to);
    }
  }
}

static Format readFormat(Line &line) {
  constexpr std::pair<llvm::StringLiteral, Format> kFormats[] = {
      {"GL_RGBA8", Format::R8G8B8A8_UNORM},
      {"GL_RGBA8I", Format::R8G8B8A8_SINT},
      {"GL_RGBA8UI", Format::R8G8B8A8_UINT},
      {"GL_RGBA16F", Format::R16G16B16A16_SFLOAT},
      {"GL_RGBA32F", Format::R32G32B32A32_SFLOAT},
      {"GL_R32F", Format::R32_SFLOAT},
      {"GL_R32I", Format::R32_SINT},
      {"GL_R32UI", Format::R32_UINT},
      {"GL_R11F_G11F_B10F", Format::B10G11R11_UFLOAT_PACK32},
  };
  for (auto [name, format] : kFormats)
    if (line.accept(name))
      return format;
  return Format::R8G8B8A8_UNORM;
}

static uint32_t readSize(Line &line) { return std::max(line.integer(2048), 1u); }

Image &OpenGlTextures::create(Image image) {
  Descriptor &descriptor = textureUnits[unit] = {};
  descriptor.image = resources.images.size();
  descriptor.sampler = resources.samplers.size();
  resources.samplers.emplace_back().address.fill(AddressMode::ClampToEdge);
  image.allocate();
  return resources.images.emplace_back(std::move(image));
}

Outcome OpenGlTextures::texture(Line &line) {
  enum { Quadrants, Checkerboard, MipTree, Shadow1D, Shadow2D, Shadow1DArray, Shadow2DArray };
  unsigned pattern = line.choice({"rgbw", "checkerboard", "miptree", "shadow1D", "shadow2D",
                                  "shadow1DArray", "shadow2DArray"});
  unit = line.integer();
  Image shape;
  if (pattern == MipTree) {
    shape.size = {8, 8, 1};
    shape.levels = 4;
    Image &image = create(shape);
    for (uint32_t level = 0; level < image.levels; ++level)
      paint(image, level, [&](uint32_t, uint32_t) { return kRedGreenBlueWhite[level]; });
    return line.end();
  }

  if (pattern == Checkerboard)
    line.expect("0");
  shape.dimensions = pattern == Shadow1D || pattern == Shadow1DArray ? 1 : 2;
  for (uint32_t axis = 0; axis < shape.dimensions; ++axis)
    shape.size[axis] = readSize(line);
  if (pattern >= Shadow1DArray)
    shape.layers = std::max(line.integer(16), 1u);
  shape.format = pattern >= Shadow1D ? Format::D32_SFLOAT : readFormat(line);
  TEPUI_TRY(allowance.takeBytes(line, shape.levelOffset(1)));
  Image &image = create(shape);
  auto quadrant = [&](uint32_t x, uint32_t y) {
    return (x >= image.size[0] / 2) + 2 * (y >= image.size[1] / 2);
  };
  if (pattern == Quadrants) {
    paint(image, 0, [&](uint32_t x, uint32_t y) { return kRedGreenBlueWhite[quadrant(x, y)]; });
  } else if (pattern == Checkerboard) {
    Color corner = readColor(line), other = readColor(line);
    paint(image, 0, [&](uint32_t x, uint32_t y) { return quadrant(x, y) % 3 ? other : corner; });
  } else {
    sampler().compare = CompareOp::Greater;
    paint(image, 0,
          [&](uint32_t x, uint32_t) { return Color{x / std::max(image.size[0] - 1.0f, 1.0f)}; });
  }
  return line.end();
}

Outcome OpenGlTextures::parameter(Line &line) {
  line.word();
  if (!textureUnits.count(unit))
    return line.unsupported();
  auto address = [&] {
    return AddressMode(line.choice({"repeat", "mirrored_repeat", "clamp_to_edge"}));
  };
  if (line.accept("mag")) {
    sampler().magFilter = Filter(line.choice({"nearest", "linear"}));
  } else if (line.accept("min")) {
    unsigned mode =
        line.choice({"nearest_mipmap_nearest", "linear_mipmap_nearest", "nearest_mipmap_linear",
                     "linear_mipmap_linear", "nearest", "linear"});
    sampler().minFilter = Filter(mode % 2);
    sampler().mipFilter = Filter(mode / 2 % 2);
    // This is how Vulkan says that there are no mipmaps, and still tells minification apart.
    sampler().maxLod = mode >= 4 ? 0.25f : Sampler().maxLod;
  } else if (line.accept("wrap_s")) {
    sampler().address[0] = address();
  } else if (line.accept("wrap_t")) {
    sampler().address[1] = address();
  } else if (line.accept("lod_bias")) {
    sampler().lodBias = line.real();
  } else if (line.accept("base_level")) {
    textureUnits[unit].baseLevel =
        line.integer(resources.images[textureUnits[unit].image].levels - 1);
  } else if (line.accept("compare_func")) {
    sampler().compare = CompareOp(line.choice(
        {"never", "less", "equal", "lequal", "greater", "notequal", "gequal", "always"}));
  } else {
    line.expect("depth_mode luminance");
  }
  return line.end();
}

Outcome OpenGlTextures::image(Line &line) {
  unit = line.integer();
  Format format = readFormat(line);
  if (!textureUnits.count(unit) || resources.images[textureUnits[unit].image].format != format)
    return line.unsupported();
  imageUnits[unit].image = textureUnits[unit].image;
  return line.end();
}

} // namespace tepui::execution
