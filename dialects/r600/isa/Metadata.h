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

/// The ids by which the hardware matches a fragment input with a vertex parameter.
enum Semantic : uint8_t {
  kSemanticClipDistance0 = 18,
  kSemanticClipDistance1 = 19,
  kSemanticPrimitiveId = 22,
  kSemanticLayer = 23,
  kSemanticViewport = 24,
  kSemanticPointCoord = 26,
  kSemanticLocation0 = 33,
};

/// The fetch shader puts all four channels of an attribute in a register.
struct Attribute {
  uint32_t location = 0;
  uint32_t gpr = 0;
};

struct Varying {
  uint32_t semantic = 0;
  /// Of a fragment input: INTERP_LOAD_P0 then gives the provoking vertex's value.
  bool flat = false;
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

constexpr unsigned kDriverConstantBuffer = 15;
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
  };
  Kind kind = GroupCount;
  /// In bytes.
  uint32_t offset = 0;
  uint32_t resource = 0;
};

struct Metadata {
  std::string chip = "cypress";
  std::string entryPoint = "main";
  ShaderStage stage = ShaderStage::Compute;
  /// Without clause temporaries.
  uint32_t gprs = 0;
  uint32_t stackEntries = 0;
  /// For each invocation.
  uint32_t scratchBytes = 0;
  bool writesMemory = false;
  bool usesDoubles = false;
  std::vector<Binding> bindings;
  std::vector<DriverConstant> driverConstants;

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

void printMetadata(const Metadata &metadata, llvm::raw_ostream &os, unsigned indent = 0);
llvm::json::Value toJSON(const Metadata &metadata);
llvm::Expected<Metadata> parseMetadata(llvm::StringRef json);

} // namespace tepui::r600

#endif // TEPUI_DIALECTS_R600_ISA_METADATA_H
