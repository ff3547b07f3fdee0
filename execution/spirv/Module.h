// The interface of a SPIR-V shader: its variables, their types and their decorations. It shares
// nothing with the compiler's reader, whose results it helps to check.

#ifndef TEPUI_EXECUTION_SPIRV_MODULE_H
#define TEPUI_EXECUTION_SPIRV_MODULE_H

#include "tepui/execution/Executor.h"
#include "tepui/execution/Scalar.h"

#include "spirv/unified1/spirv.hpp11"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <set>

namespace tepui::execution::spirv {

struct Annotated {
  std::string name;
  /// The first operand of each decoration, or 0.
  std::map<spv::Decoration, uint32_t> decorations;

  bool has(spv::Decoration decoration) const { return decorations.count(decoration); }
  uint32_t get(spv::Decoration decoration, uint32_t otherwise = 0) const {
    auto found = decorations.find(decoration);
    return found == decorations.end() ? otherwise : found->second;
  }
};

struct Type;

struct Member : Annotated {
  const Type *type = nullptr;
};

struct ImageInfo {
  spv::Dim dim = spv::Dim::Dim2D;
  bool depth = false;
  bool arrayed = false;
  bool multisampled = false;
  bool storage = false;
  spv::ImageFormat format = spv::ImageFormat::Unknown;
};

struct Type : Annotated {
  uint32_t id = 0;
  spv::Op op = spv::Op::OpNop;
  /// Of a number, of the numbers in a vector or matrix, or of the texels of an image.
  Scalar scalar;
  /// A component, a column, an array's element or a pointee.
  const Type *element = nullptr;
  /// Components, columns or elements; 0 for an array whose length is not a plain constant.
  uint32_t count = 1;
  std::vector<Member> members;
  ImageInfo image;
  /// About how many numbers it has, and at most how many bytes they span, however large those are.
  /// An array of no fixed length counts with as many elements as anything here gives it.
  double numbers = 1, extent = 8;

  bool isArray() const { return op == spv::Op::OpTypeArray || op == spv::Op::OpTypeRuntimeArray; }
  bool isMatrix() const { return op == spv::Op::OpTypeMatrix; }
  bool isStruct() const { return op == spv::Op::OpTypeStruct; }
  const Type &withoutArrays() const {
    const Type *type = this;
    while (type->isArray())
      type = type->element;
    return *type;
  }
};

/// Has the values of VkDescriptorType.
enum class DescriptorKind : uint8_t {
  Sampler,
  CombinedImageSampler,
  SampledImage,
  StorageImage,
  UniformTexelBuffer,
  StorageTexelBuffer,
  UniformBuffer,
  StorageBuffer,
  InputAttachment = 10,
};

inline bool isBuffer(DescriptorKind kind) {
  return kind >= DescriptorKind::UniformTexelBuffer && kind <= DescriptorKind::StorageBuffer;
}

struct Variable : Annotated {
  uint32_t id = 0;
  spv::StorageClass storage = spv::StorageClass::Private;
  const Type *type = nullptr;
  /// Whether a function that the entry point reaches may refer to it.
  bool used = false;
  /// Whether it is an image or a sampler that some instruction uses with a reference value.
  bool comparesDepth = false;

  std::optional<DescriptorKind> descriptorKind() const;
  /// The elements of all its array dimensions; 0 if there is no bound.
  uint32_t descriptorCount() const;
  Slot slot(uint32_t element = 0) const {
    return {get(spv::Decoration::DescriptorSet), get(spv::Decoration::Binding), element};
  }
  bool isBuiltIn() const;
};

struct EntryPoint {
  spv::ExecutionModel model;
  std::string name;
};

/// The entry points of a valid module.
std::vector<EntryPoint> getEntryPoints(llvm::ArrayRef<uint32_t> words);

class Module {
public:
  /// Reads a valid module, as seen from the shader's entry point.
  explicit Module(const Shader &shader);
  Module(Module &&) = default;
  Module &operator=(Module &&) = default;

  /// Skips a shader whose interface is too large to lay out number by number.
  Outcome checkSizes() const;

  Stage stage;
  /// The entry point's function, or 0 if the module lacks it.
  uint32_t function = 0;
  /// The global variables, less the inputs and outputs of other entry points.
  std::vector<Variable> variables;
  /// The operands of each execution mode.
  std::map<spv::ExecutionMode, std::vector<uint32_t>> modes;
  /// By specialization id. A boolean is 32 bits wide.
  std::map<uint32_t, Scalar> specializationTypes;
  std::set<spv::Capability> capabilities;
  /// Extensions and extended instruction sets.
  std::vector<std::string> extensions;

private:
  std::map<uint32_t, Type> types;
};

/// Adds an instruction to the section before the types in which it belongs.
void insertInstruction(std::vector<uint32_t> &words, spv::Op op, llvm::ArrayRef<uint32_t> operands);

/// Gives `id` a decoration with one operand, in place of any that it has of that kind.
void decorate(std::vector<uint32_t> &words, uint32_t id, spv::Decoration decoration,
              uint32_t value);

} // namespace tepui::execution::spirv

#endif // TEPUI_EXECUTION_SPIRV_MODULE_H
