// What one run of a shader gets from the fixed-function pipeline, and gives back.

#ifndef TEPUI_EXECUTION_PIPELINE_INVOCATION_H
#define TEPUI_EXECUTION_PIPELINE_INVOCATION_H

#include "tepui/execution/Commands.h"

#include "llvm/ADT/ArrayRef.h"

namespace tepui::execution {

/// All that passes between two stages for one vertex, patch or fragment. The varyings come first,
/// laid out as in `Vertex`.
struct Record {
  enum Word : uint32_t {
    Position = 4 * kMaxLocations,
    PointSize = Position + 4,
    ClipDistance,
    CullDistance = ClipDistance + 8,
    Layer = CullDistance + 8,
    Viewport,
    PrimitiveId,
    ShadingRate,
    OuterLevel,
    InnerLevel = OuterLevel + 4,
    Depth = InnerLevel + 2,
    SampleMask,
    StencilReference,
    /// The second colour of dual-source blending.
    SecondSource,
    Size = SecondSource + 4,
  };
  std::array<uint32_t, Size> words = {};
  std::bitset<Size> written;
};

/// A point, line or triangle in the window.
struct Primitive {
  /// A point or a line repeats its last vertex.
  std::array<const Record *, 3> vertices = {};
  /// For each vertex, its weight at (x, y) divided by its w is `[0] * x + [1] * y + [2]`.
  std::array<std::array<double, 3>, 3> planes = {};
  uint32_t id = 0;
  bool frontFacing = true;
  /// Set when a fragment shader does anything that may differ from pixel to pixel.
  mutable bool varies = false;
};

/// Of one run of a geometry shader, or of a patch.
constexpr uint32_t kMaxOutputVertices = 1024;

enum class Interpolation : uint8_t { Flat, Perspective, Linear };

/// The width of an input or output, where the fixed-function stages must know it.
enum class Narrow : uint8_t { No, Float16, Int16 };

struct Invocation {
  /// Words and vertices that are out of range read as zero, and writing them does nothing.
  uint32_t loadInput(uint32_t vertex, uint32_t word, Narrow narrow) const;
  uint32_t loadOutput(uint32_t vertex, uint32_t word) const;
  void storeOutput(uint32_t vertex, uint32_t word, uint32_t value, Narrow narrow);

  void emitVertex(uint32_t stream);
  void endPrimitive(uint32_t stream);

  /// The weights of the vertices at an offset from the centre of the pixel.
  std::array<double, 3> barycentrics(Interpolation mode, float dx = 0, float dy = 0) const;
  uint32_t interpolate(uint32_t word, Interpolation mode, Narrow narrow, float dx = 0,
                       float dy = 0) const;
  /// x, y, z or 1/w.
  float fragCoord(unsigned component) const;
  /// Says that what this invocation does depends on more than its inputs, or has an effect.
  void noteVarying() const {
    if (primitive)
      primitive->varies = true;
  }

  /// The vertices of the primitive or patch. A vertex shader has one, with its attributes.
  llvm::ArrayRef<const Record *> inputs;
  /// One record, but all control points in a tessellation control shader.
  llvm::MutableArrayRef<Record> outputs;
  Record *patch = nullptr;

  /// These lack the first vertex and first instance.
  uint32_t vertexId = 0;
  uint32_t instanceId = 0;
  uint32_t primitiveId = 0;
  /// The control point, the instance of a geometry shader, or the index in a workgroup.
  uint32_t index = 0;
  std::array<uint32_t, 3> localId = {};
  std::array<uint32_t, 3> groupId = {};
  std::array<float, 3> tessCoord = {};
  bool inputsAreAttributes = false;

  /// The strips that a geometry shader has emitted to stream 0. The last is still open.
  std::vector<std::vector<Record>> *strips = nullptr;

  const Primitive *primitive = nullptr;
  uint32_t x = 0;
  uint32_t y = 0;
  bool covered = true;
  /// Not covered, or discarded. A helper changes no memory.
  bool helper = false;
  bool wroteDepth = false;
  /// The colour targets that hold 16-bit values.
  uint32_t narrowTargets = 0;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_INVOCATION_H
