// Shades the quads of each primitive, tests depth and writes the targets.
//
// Two shortcuts leave every observed pixel as it would be. A shader that writes no memory skips
// the quads that nobody observes. And if it has read nothing that varies over a primitive, it would
// do the same at every pixel, so its first result serves for all.

#include "tepui/execution/pipeline/FragmentStage.h"

#include "tepui/execution/pipeline/Rasterizer.h"
#include "tepui/execution/texels/Sampling.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <cstring>

namespace tepui::execution {
namespace {

/// What a fragment shader produced, in the formats of the targets.
struct Shade {
  bool discarded;
  std::optional<float> depth;
  llvm::SmallVector<std::array<uint8_t, kMaxTexelBytes>, 8> colors;
};

/// One layer of an image that is drawn to.
struct Target {
  Target(Image &image, uint32_t location)
      : image(image), location(location), stride(getInfo(image.format).bytes()) {}
  uint8_t *locate(uint32_t x, uint32_t y, uint32_t layer) const {
    size_t row = size_t(layer < image.layers ? layer : 0) * image.size[1] + y;
    return &image.data[(row * image.size[0] + x) * stride];
  }

  Image &image;
  uint32_t location;
  unsigned stride;
};

class FragmentStage {
public:
  FragmentStage(StageRunner &shader, const Draw &command, Resources &resources);
  Outcome draw(llvm::ArrayRef<const Record *> vertices, uint32_t id);

private:
  Invocation getFragment(const Quad &quad, unsigned pixel) const;
  bool isObserved(const Quad &quad) const;
  void testEarly(Quad &quad, llvm::ArrayRef<uint32_t> clipWords);
  bool testDepth(uint32_t x, uint32_t y, std::optional<float> depth);
  Outcome shade(llvm::ArrayRef<Quad> quads);
  Shade encode(const Invocation &fragment) const;
  void write(uint32_t x, uint32_t y, const Shade &shade);

  StageRunner &shader;
  const Draw &command;
  llvm::SmallVector<Target> colorTargets;
  std::optional<Target> depthTarget;

  Primitive primitive;
  uint32_t layer = 0;
  std::vector<Invocation> wave;
  std::vector<Record> outputs;
};

} // namespace

FragmentStage::FragmentStage(StageRunner &shader, const Draw &command, Resources &resources)
    : shader(shader), command(command), outputs(shader.info.waveSize) {
  for (auto [location, id] : llvm::enumerate(command.colorTargets))
    if (id != kNoResource)
      colorTargets.emplace_back(resources.images[id], location);
  if (command.depthTarget != kNoResource)
    depthTarget.emplace(resources.images[command.depthTarget], 0);
}

Invocation FragmentStage::getFragment(const Quad &quad, unsigned pixel) const {
  Invocation fragment;
  fragment.primitive = &primitive;
  fragment.inputs = primitive.vertices;
  fragment.primitiveId = primitive.id;
  fragment.x = quad.x + pixel % 2;
  fragment.y = quad.y + pixel / 2;
  fragment.covered = quad.mask >> pixel & 1;
  fragment.helper = !fragment.covered;
  return fragment;
}

bool FragmentStage::isObserved(const Quad &quad) const {
  return command.observed.empty() || shader.info.writesMemory ||
         llvm::any_of(command.observed, [&](const Rect &rect) {
           return quad.x + 2 > rect.x && quad.x < rect.x + rect.width && quad.y + 2 > rect.y &&
                  quad.y < rect.y + rect.height;
         });
}

/// Applies the clip distances, and the depth test if it comes before the shader.
void FragmentStage::testEarly(Quad &quad, llvm::ArrayRef<uint32_t> clipWords) {
  for (unsigned pixel : Lanes(quad.mask)) {
    Invocation fragment = getFragment(quad, pixel);
    bool clipped = llvm::any_of(clipWords, [&](uint32_t word) {
      return asFloat(fragment.interpolate(word, Interpolation::Perspective, Narrow::No)) < 0;
    });
    if (clipped || (shader.info.earlyFragmentTests && !testDepth(fragment.x, fragment.y, {})))
      quad.mask &= ~(1u << pixel);
  }
}

/// Writes the depth if it passes.
bool FragmentStage::testDepth(uint32_t x, uint32_t y, std::optional<float> depth) {
  if (!depthTarget)
    return true;
  if (!depth)
    depth = getFragment({x, y, 1}, 0).fragCoord(2);
  float value = std::fmin(std::fmax(*depth, 0.0f), 1.0f), old;
  uint8_t *place = depthTarget->locate(x, y, layer);
  std::memcpy(&old, place, sizeof old);
  if (!compare(command.depthTest, value, old))
    return false;
  std::memcpy(place, &value, sizeof value);
  return true;
}

Outcome FragmentStage::shade(llvm::ArrayRef<Quad> quads) {
  wave.clear();
  for (const Quad &quad : quads) {
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
      Record &output = outputs[wave.size()];
      // An output that is never written is undefined, so noise changes it too.
      std::fill_n(output.words.begin(), 4 * command.colorTargets.size(),
                  command.roundingNoise ? 0x3f800000 : 0);
      output.words[Record::SampleMask] = 1;
      wave.push_back(getFragment(quad, pixel));
      wave.back().outputs = output;
    }
  }
  primitive.varies = shader.info.writesMemory;
  return shader.run(wave);
}

Shade FragmentStage::encode(const Invocation &fragment) const {
  const auto &words = fragment.outputs.front().words;
  Shade shade{fragment.helper || !(words[Record::SampleMask] & 1)};
  if (fragment.wroteDepth)
    shade.depth = asFloat(words[Record::Depth]);
  for (const Target &target : colorTargets) {
    Texel color;
    std::copy_n(&words[size_t(4) * target.location], 4, color.begin());
    if (fragment.narrowTargets >> target.location & 1)
      for (uint32_t &channel : color)
        channel = widenChannel(target.image.format, channel);
    encodeTexel(target.image.format, color, shade.colors.emplace_back().data());
  }
  return shade;
}

void FragmentStage::write(uint32_t x, uint32_t y, const Shade &shade) {
  if (shade.discarded || (!shader.info.earlyFragmentTests && !testDepth(x, y, shade.depth)))
    return;
  for (auto [target, color] : llvm::zip(colorTargets, shade.colors))
    std::memcpy(target.locate(x, y, layer), color.data(), target.stride);
}

Outcome FragmentStage::draw(llvm::ArrayRef<const Record *> vertices, uint32_t id) {
  llvm::SmallVector<uint32_t> clipWords;
  for (uint32_t word = Record::ClipDistance; word < Record::CullDistance + 8; ++word) {
    size_t outside = llvm::count_if(
        vertices, [&](const Record *vertex) { return asFloat(vertex->words[word]) < 0; });
    if (outside == vertices.size())
      return Outcome::pass();
    if (outside && word < Record::CullDistance)
      clipWords.push_back(word);
  }
  primitive = {};
  primitive.id = id;
  layer = vertices.front()->words[Record::Layer];
  std::vector<Quad> quads = rasterize(vertices, command, primitive);
  if (!clipWords.empty() || shader.info.earlyFragmentTests)
    for (Quad &quad : quads)
      testEarly(quad, clipWords);
  llvm::erase_if(quads, [&](const Quad &quad) { return !quad.mask || !isObserved(quad); });

  if (command.reverseOrder)
    std::reverse(quads.begin(), quads.end());

  // One quad is enough to learn whether anything varies.
  size_t count = 1;
  for (llvm::ArrayRef<Quad> rest = quads; !rest.empty(); count = shader.info.waveSize / 4) {
    TEPUI_TRY(shade(rest.take_front(count)));
    if (!primitive.varies) {
      Shade same = encode(wave[*Lanes(rest.front().mask)]);
      for (const Quad &quad : rest)
        for (unsigned pixel : Lanes(quad.mask))
          write(quad.x + pixel % 2, quad.y + pixel / 2, same);
      break;
    }
    for (const Invocation &fragment : wave)
      if (!fragment.helper)
        write(fragment.x, fragment.y, encode(fragment));
    rest = rest.drop_front(wave.size() / 4);
  }
  return Outcome::pass();
}

Outcome runFragmentShader(StageRunner &shader, const Draw &command, Resources &resources,
                          const Mesh &mesh) {
  FragmentStage stage(shader, command, resources);
  for (size_t i = 0; i < mesh.size(); ++i)
    TEPUI_TRY(stage.draw(mesh.getPrimitive(i), mesh.ids[i]));
  return Outcome::pass();
}

} // namespace tepui::execution
