// All that a runtime needs beside the code to enqueue a kernel. See docs/kernels.md.

#ifndef TEPUI_TRANSFORMS_CL_METADATA_H
#define TEPUI_TRANSFORMS_CL_METADATA_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm::json {
class Value;
} // namespace llvm::json

namespace tepui::opencl {

/// Changes when the same source may give other code or metadata.
inline constexpr uint32_t kCompilerVersion = 1;

/// The set that the reflection of either target gives each class of resource. The binding is the
/// resource's id, which in DXIL is also its register in space 0.
enum ResourceSet : uint32_t { kConstantBufferSet, kUavSet, kSrvSet, kSamplerSet };

/// Two constant buffers, and a UAV.
inline constexpr uint32_t kInputsId = 0, kWorkPropertiesId = 1, kPrintfId = 0;
inline constexpr uint32_t kPrintfBytes = 1 << 20, kMaxLocalBytes = 32 << 10, kMaxGroupSize = 1024;

/// The contents of the second constant buffer.
struct WorkProperties {
  std::array<uint32_t, 3> globalOffset = {};
  uint32_t dimensions = 1;
  /// Of the whole range, even if that takes several dispatches.
  std::array<uint32_t, 3> groupCount = {1, 1, 1};
  uint32_t padding = 0;
  /// The first group of this dispatch.
  std::array<uint32_t, 3> groupOffset = {};
};

enum class MemoryModel : uint8_t {
  /// Each buffer is a UAV. A pointer is an offset, and in its high word the buffer's id.
  Buffers,
  /// All buffers lie in the one UAV `firstBufferId`, and a pointer is an offset into it.
  Pool,
};

struct ImageView {
  enum Texel : uint8_t { Float, Int, Uint };
  Texel texel = Float;
  uint32_t id = 0;
};

struct KernelArgument {
  /// The views of a `Texture` are SRVs, and those of a `StorageImage` UAVs.
  enum Kind : uint8_t { Value, Global, Constant, Local, Texture, StorageImage, Sampler };

  std::string name, typeName;
  Kind kind = Value;
  bool isConst = false, isRestrict = false, isVolatile = false, isRead = false, isWritten = false;
  /// Its bytes in the inputs.
  uint32_t offset = 0, size = 0;
  /// Of a sampler, or of a buffer in the model `Buffers`.
  std::optional<uint32_t> id;
  std::vector<ImageView> views;
  /// The part of local memory that a local pointer has.
  uint32_t localOffset = 0, localSize = 0;
};

/// A program-scope variable that lives in a buffer.
struct ProgramData {
  std::string name;
  bool isConstant = true;
  std::vector<uint8_t> bytes;
  /// In the model `Buffers`.
  std::optional<uint32_t> id;
  /// In the model `Pool`: the word of the inputs that takes its address.
  std::optional<uint32_t> offset;
};

struct LiteralSampler {
  /// `SamplerBits`.
  uint32_t state = 0;
  uint32_t id = 0;
};

struct PrintfArgument {
  /// The bytes of a component, which takes at least four in the record.
  uint32_t size = 0, count = 0;
  /// A string literal, which takes no room there.
  std::optional<std::string> text;
};

struct PrintfCall {
  std::string format;
  std::vector<PrintfArgument> arguments;
};

struct Metadata {
  std::string name;
  MemoryModel memory = MemoryModel::Buffers;
  std::vector<KernelArgument> arguments;
  uint32_t inputsSize = 0;
  /// The buffers behind pointers are one array of UAVs, from this id to the last.
  uint32_t firstBufferId = 1;
  /// One more than the highest id of each class.
  uint32_t numUavs = 1, numSrvs = 0, numSamplers = 0;
  std::vector<LiteralSampler> literalSamplers;
  std::vector<ProgramData> data;
  /// Local memory includes the arguments'. Private memory is what the source leaves in arrays.
  uint32_t localSize = 0, privateSize = 0;
  std::array<uint32_t, 3> groupSize = {1, 1, 1};
  std::optional<std::array<uint32_t, 3>> requiredGroupSize, groupSizeHint;
  std::string vectorTypeHint;
  /// A record in the buffer `kPrintfId` starts with its place here, counted from 1.
  std::vector<PrintfCall> printfs;
};

llvm::json::Value toJSON(const Metadata &metadata);

} // namespace tepui::opencl

#endif
