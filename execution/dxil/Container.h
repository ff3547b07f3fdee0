// Reads the program of a container, and what its metadata declares.

#ifndef TEPUI_EXECUTION_DXIL_CONTAINER_H
#define TEPUI_EXECUTION_DXIL_CONTAINER_H

#include "tepui/execution/Dxil.h"
#include "tepui/execution/pipeline/Stage.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace tepui::execution::dxil {

// The enumerations here have DXIL's values.
enum class Semantic : uint8_t {
  Arbitrary = 0,
  VertexId = 1,
  InstanceId = 2,
  Position = 3,
  Layer = 4,
  Viewport = 5,
  ClipDistance = 6,
  CullDistance = 7,
  PrimitiveId = 10,
  SampleIndex = 12,
  IsFrontFace = 13,
  Coverage = 14,
  Target = 16,
  Depth = 17,
  DepthLessEqual = 18,
  DepthGreaterEqual = 19,
  StencilReference = 20,
  TessFactor = 25,
  InsideTessFactor = 26,
  Barycentrics = 28,
  ShadingRate = 29,
};

enum class ResourceKind : uint8_t {
  Invalid,
  Texture1D,
  Texture2D,
  Texture2DMS,
  Texture3D,
  TextureCube,
  Texture1DArray,
  Texture2DArray,
  Texture2DMSArray,
  TextureCubeArray,
  TypedBuffer,
  RawBuffer,
  StructuredBuffer,
};

/// An element of a signature, and where the pipeline keeps it.
struct Element {
  /// The word of a `Record`, or one beyond it for a place outside the element.
  uint32_t locate(uint32_t row, uint32_t column) const;

  Semantic semantic = Semantic::Arbitrary;
  Interpolation interpolation = Interpolation::Flat;
  uint32_t rows = 0;
  uint32_t columns = 0;
  uint32_t firstRow = 0;
  uint32_t firstColumn = 0;
};
using Signature = std::map<uint32_t, Element>;

struct ResourceRange {
  uint32_t space = 0;
  uint32_t first = 0;
  uint32_t count = 0;
  ResourceKind kind = ResourceKind::Invalid;
  uint32_t stride = 0;

  bool holds(uint32_t index) const { return index >= first && index - first < count; }
};

struct Interface {
  Signature inputs;
  Signature outputs;
  Signature patchConstants;
  /// By register class and id.
  std::array<std::map<uint32_t, ResourceRange>, 4> resources;
};

/// Whether a shader is next to another of its pipeline. Two shaders meet by register, as they do
/// in hardware; elsewhere the index of a semantic is its location.
struct Neighbours {
  bool before = false;
  bool after = false;
};

struct EntryPoint {
  llvm::Function *main = nullptr;
  llvm::Function *patchConstantFunction = nullptr;
};

Outcome parseContainer(llvm::ArrayRef<uint8_t> container, llvm::LLVMContext &context,
                       std::unique_ptr<llvm::Module> &module);

/// Leaves `info.waveSize` alone unless the shader rules it out.
Outcome readMetadata(const llvm::Module &module, Neighbours neighbours, EntryPoint &entry,
                     StageInfo &info, Interface &interface);

} // namespace tepui::execution::dxil

#endif // TEPUI_EXECUTION_DXIL_CONTAINER_H
