// Dispatches and draws, with Vulkan's meaning: y points down in clip space and in the window, depth
// runs from 0 to 1, pixel centres lie at halves, and the first vertex provokes.

#ifndef TEPUI_EXECUTION_COMMANDS_H
#define TEPUI_EXECUTION_COMMANDS_H

#include "tepui/execution/Resources.h"

#include <bitset>

namespace tepui::execution {

struct Command {
  Bindings bindings;
  /// Asks for groups, subgroups and fragments to run in the opposite of the usual order, where
  /// the executor has a say. A result that changes depends on a race.
  bool reverseOrder = false;
  /// Asks for even coarse derivatives to be fine ones, as they are on lavapipe.
  bool fineDerivatives = false;
  /// If not 0, asks for other rounding errors than the usual ones, which this seed picks. A result
  /// that changes much is ill-conditioned.
  uint32_t roundingNoise = 0;
};

struct Dispatch : Command {
  std::array<uint32_t, 3> groups = {1, 1, 1};
};

constexpr unsigned kMaxLocations = 32;

/// What leaves a vertex, tessellation evaluation or geometry shader for the rasteriser.
struct Vertex {
  /// Component c of location l is word 4 * l + c. A 16-bit value is in the low half of its word,
  /// and a 64-bit value takes two words, the low one first.
  std::array<uint32_t, 4 * kMaxLocations> varyings = {};
  std::array<float, 4> position = {};
  std::array<float, 8> clipDistance = {};
  std::array<float, 8> cullDistance = {};
  uint32_t layer = 0;
  uint32_t viewport = 0;
  /// By the place of a word in this structure: those that an interpreter saw no store to.
  std::bitset<4 * kMaxLocations + 22> unwritten;
};

/// The input at one location. Channels that the format lacks are (0, 0, 0, 1); a 16-bit input is
/// converted from the 32-bit value.
struct VertexAttribute {
  uint32_t location = 0;
  Format format = Format::R32G32B32A32_SFLOAT;
  ResourceId buffer = kNoResource;
  uint32_t offset = 0;
  uint32_t stride = 0;
  bool perInstance = false;
};

/// Has the values of VkPrimitiveTopology.
enum class Topology : uint8_t {
  Points,
  Lines,
  LineStrip,
  Triangles,
  TriangleStrip,
  TriangleFan,
  LinesWithAdjacency,
  LineStripWithAdjacency,
  TrianglesWithAdjacency,
  TriangleStripWithAdjacency,
  Patches,
};

struct Rect {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;
};

/// There is no culling, blending or stencil. Points and lines are one pixel wide.
///
/// A stage can run alone. Without a fragment shader nothing is rasterised, and `captured` shows the
/// result. With only a fragment shader, `vertices` stands for the stages before it.
struct Draw : Command {
  Topology topology = Topology::Triangles;
  uint32_t patchVertices = 3;
  uint32_t vertexCount = 0;
  uint32_t firstVertex = 0;
  uint32_t instanceCount = 1;
  uint32_t firstInstance = 0;
  std::vector<VertexAttribute> attributes;

  /// For a pipeline with no vertex shader: `vertexCount` vertices.
  std::vector<Vertex> vertices;
  /// If set, gets the vertices of each primitive that leaves the last stage before the rasteriser,
  /// in order and before clipping, as transform feedback does. What the stage does not write is 0.
  std::vector<Vertex> *captured = nullptr;

  /// The viewport is (0, 0, width, height), and every target is of that size.
  uint32_t width = 1;
  uint32_t height = 1;
  /// The image for each output location, or kNoResource. All its layers are bound, at level 0.
  std::vector<ResourceId> colorTargets;
  /// A D32_SFLOAT image, which fragments that pass `depthTest` write.
  ResourceId depthTarget = kNoResource;
  CompareOp depthTest = CompareOp::Always;
  /// As VK_FRONT_FACE_CLOCKWISE.
  bool frontIsClockwise = false;

  /// If not empty, nobody looks at pixels outside these, and an executor need not shade them.
  std::vector<Rect> observed;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_COMMANDS_H
