// All that a driver needs beside the code to run a shader. See docs/r600-objects.md.

#ifndef TEPUI_DIALECTS_R600_ISA_METADATA_H
#define TEPUI_DIALECTS_R600_ISA_METADATA_H

#include "tepui/dialects/r600/isa/Chip.h"

#include "llvm/Support/Error.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace llvm::json {
class Value;
} // namespace llvm::json

namespace tepui::r600 {

/// Has the values of SPIR-V's execution models.
enum class ShaderStage : uint8_t {
  Vertex,
  TessControl,
  TessEvaluation,
  Geometry,
  Fragment,
  Compute
};

/// Where the vertices of a vertex or tessellation evaluation shader go.
enum class Role : uint8_t {
  Rasterizer,
  /// The ring that a geometry shader reads.
  Export,
  /// The local data share, where a tessellation control shader reads them.
  Local,
  /// The rasteriser, from the ring that a geometry shader has written.
  Copy,
};

/// Names a vector that passes between stages. By these the hardware matches a fragment input with a
/// vertex parameter.
enum Semantic : uint8_t {
  kSemanticPosition = 1,
  kSemanticPointSize = 13,
  kSemanticClipVertex = 17,
  kSemanticClipDistance0 = 18,
  kSemanticClipDistance1 = 19,
  kSemanticPrimitiveId = 22,
  kSemanticLayer = 23,
  kSemanticViewport = 24,
  kSemanticPointCoord = 26,
  kSemanticOuterLevels = 27,
  kSemanticInnerLevels = 28,
  kSemanticLocation0 = 33,
  kSemanticPatchLocation0 = 65,
};

/// The fetch shader puts all four channels of an attribute in a register.
struct Attribute {
  uint32_t location = 0;
  uint32_t gpr = 0;
};

/// The bits of `Metadata::barycentrics`.
enum class Barycentric : uint8_t {
  PerspectiveSample,
  PerspectiveCenter,
  PerspectiveCentroid,
  LinearSample,
  LinearCenter,
  LinearCentroid,
};

struct Varying {
  uint32_t semantic = 0;
  /// Of a fragment input: INTERP_LOAD_P0 then gives the provoking vertex's value.
  bool flat = false;
  /// On R600 and R700, the register that holds a fragment input at the start, and where it is
  /// interpolated.
  std::optional<uint32_t> gpr;
  Barycentric at = Barycentric::PerspectiveCenter;
};

/// What one vertex or patch takes of a ring, or of the local data share.
struct Item {
  /// Four words, `offset` bytes into the item.
  struct Vector {
    uint32_t semantic = 0;
    uint32_t offset = 0;
  };
  const Vector *find(uint32_t semantic) const;

  uint32_t bytes = 0;
  std::vector<Vector> vectors;
  /// Which of the eight distances cull.
  uint32_t cullMask = 0;
};

constexpr unsigned kStreams = 4, kStreamBuffers = 4;

/// Neighbouring channels of an output, which go to `offset` bytes into each vertex of a buffer.
struct StreamOutput {
  uint32_t semantic = 0;
  uint32_t channel = 0;
  uint32_t count = 0;
  uint32_t stream = 0;
  uint32_t buffer = 0;
  uint32_t offset = 0;
  uint32_t stride = 0;
};

/// The driver copies `count` words, from `offset` bytes into the buffer at a binding, to the
/// hardware's counters from `first` on, and copies them back afterwards.
struct CounterRange {
  uint32_t binding = 0;
  uint32_t offset = 0;
  uint32_t count = 0;
  uint32_t first = 0;
};

/// One of OpenGL's loose uniforms, among the push constants. Each scalar, vector or column takes 16
/// bytes, or 32 if it is wider.
struct LooseUniform {
  std::string name;
  std::optional<uint32_t> location;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  /// The words of its initial value in the order of its type, without gaps.
  std::vector<uint32_t> initial;
};

struct Geometry {
  enum Primitive : uint8_t { Points, LineStrip, TriangleStrip };

  uint32_t inputVertices = 0;
  Primitive outputPrimitive = Points;
  uint32_t maxVertices = 0;
  uint32_t invocations = 1;
};

/// What one of the two stages does not say, the other does.
struct Tessellation {
  /// A domain has one outer level more than its number.
  enum Domain : uint8_t { NoDomain, Isolines, Triangles, Quads };
  enum Spacing : uint8_t { NoSpacing, Equal, FractionalOdd, FractionalEven };
  enum Winding : uint8_t { NoWinding, Clockwise, Counterclockwise };

  Domain domain = NoDomain;
  Spacing spacing = NoSpacing;
  Winding winding = NoWinding;
  bool points = false;
  uint32_t outputVertices = 0;
};

/// The words of the fetch resource `kPatchResource`. Sizes and offsets are in bytes.
enum PatchWord : uint8_t {
  kInputPatchSize,
  kInputVertexSize,
  kInputVertices,
  kOutputVertices,
  kOutputPatchSize,
  kOutputVertexSize,
  kFirstOutputVertex,
  kFirstOutputPatch,
};

constexpr unsigned kDriverConstantBuffer = 15;
constexpr unsigned kPatchResource = 16;
/// The ring that a geometry shader or its copy shader reads. It has a stride of 4.
constexpr unsigned kRingResource = 17;
constexpr unsigned kFirstTextureResource = 18;
constexpr unsigned kFirstReturnResource = 160;
constexpr unsigned kFirstStorageResource = 168;

/// Where a driver binds one descriptor binding. Element i of an array is i slots further on.
struct Binding {
  enum Kind : uint8_t {
    /// As fetch resources, these two have a stride of 16 bytes, and a storage buffer one of 4.
    UniformBuffer,
    PushConstants,
    StorageBuffer,
    /// Sampled or storage.
    TexelBuffer,
    Image,
    Sampler,
    /// A storage buffer whose fetch resource has a stride of one byte, as kernels use.
    GlobalMemory,
  };
  enum Shape : uint8_t { NoShape, Image1D, Image2D, Image3D, Cube };

  Kind kind = UniformBuffer;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;
  Shape shape = NoShape;
  bool arrayed = false;
  bool multisampled = false;

  std::optional<uint32_t> constantBuffer;
  /// The id that fetch instructions name.
  std::optional<uint32_t> resource;
  std::optional<uint32_t> sampler;
  std::optional<uint32_t> rat;
  /// The resource through which the RAT's return buffer is read.
  std::optional<uint32_t> returnResource;
};

/// A value that the driver puts in constant buffer 15.
struct DriverConstant {
  enum Kind : uint8_t {
    /// These two have three words.
    GroupSize,
    GroupCount,
    FirstVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    /// The number of cubes in the image at `resource`.
    CubeCount,
    /// Four floats for each of eight samples: x and y, then the same less a half.
    SamplePositions,
    /// The number of texels in the buffer at `resource`.
    BufferSize,
    /// How many channels the format of that buffer has.
    BufferChannels,
    /// Four floats for each of eight planes.
    ClipPlanes,
    /// A Tessellation::Domain.
    TessellationDomain,
    /// 1 for a draw with indices, else 0.
    IsIndexed,
  };
  Kind kind = GroupCount;
  /// In bytes.
  uint32_t offset = 0;
  uint32_t resource = 0;
};

struct Metadata {
  /// Whether it exports positions and parameters.
  bool feedsRasterizer() const {
    return (stage == ShaderStage::Vertex || stage == ShaderStage::TessEvaluation) &&
           (role == Role::Rasterizer || role == Role::Copy);
  }

  std::string chip = "cypress";
  std::string entryPoint = "main";
  ShaderStage stage = ShaderStage::Compute;
  Role role = Role::Rasterizer;
  /// Without clause temporaries.
  uint32_t gprs = 0;
  uint32_t stackEntries = 0;
  /// For each invocation.
  uint32_t scratchBytes = 0;
  bool writesMemory = false;
  bool usesDoubles = false;
  std::vector<Binding> bindings;
  std::vector<DriverConstant> driverConstants;
  std::vector<LooseUniform> uniforms;
  std::vector<CounterRange> counters;

  /// The parameters that a vertex shader exports, or a fragment shader interpolates, in order.
  std::vector<Varying> varyings;

  // Vertex shaders.
  std::vector<Attribute> attributes;
  /// These are x, z and w of the export after the position.
  bool writesPointSize = false;
  bool writesLayer = false;
  bool writesViewport = false;
  /// Which of the eight distances, exported after those, clip and which cull.
  uint32_t clipMask = 0;
  uint32_t cullMask = 0;
  std::vector<StreamOutput> streamOutputs;

  // Stages that pass vertices through memory.
  std::optional<Item> inputs;
  /// A geometry shader has one for each stream up to its last.
  std::vector<Item> outputs;
  std::optional<Item> patch;
  std::optional<Tessellation> tessellation;
  std::optional<Geometry> geometry;
  /// In the object of a geometry shader, one: that of its copy shader.
  std::vector<Metadata> copyShader;

  // Fragment shaders.
  /// The pairs that are loaded, in order from R0.xy and R0.zw on.
  uint32_t barycentrics = 0;
  /// x, y, z and w, not its reciprocal.
  std::optional<uint32_t> positionGpr;
  /// x is a float, positive for a front face; z is the coverage.
  std::optional<uint32_t> faceGpr;
  /// w is the index of the sample.
  std::optional<uint32_t> sampleGpr;
  /// Four bits for each colour target.
  uint32_t colorMask = 0;
  /// Exports 0 and 1 are the two sources of target 0.
  bool dualSource = false;
  /// These are x, y and z of export 61.
  bool writesDepth = false;
  bool writesStencil = false;
  bool writesSampleMask = false;
  bool kills = false;
  bool earlyFragmentTests = false;
  bool perSample = false;

  // Compute shaders.
  std::array<uint32_t, 3> groupSize = {1, 1, 1};
  uint32_t ldsBytes = 0;
};

llvm::StringRef stringifyEnum(DriverConstant::Kind kind);
std::optional<DriverConstant::Kind> findDriverConstant(llvm::StringRef name);

void printMetadata(const Metadata &metadata, llvm::raw_ostream &os, unsigned indent = 0);
llvm::json::Value toJSON(const Metadata &metadata);
llvm::Expected<Metadata> parseMetadata(llvm::StringRef json);
llvm::Expected<Metadata> readMetadata(const llvm::json::Value &value);

} // namespace tepui::r600

#endif // TEPUI_DIALECTS_R600_ISA_METADATA_H
