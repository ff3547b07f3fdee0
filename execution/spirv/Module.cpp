// Reads and edits the declarations of a SPIR-V module.

#include "tepui/execution/spirv/Module.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using llvm::ArrayRef;
using spv::Decoration;
using spv::Op;

namespace tepui::execution::spirv {

namespace {
constexpr size_t kHeaderWords = 5;

struct Instruction {
  Op op;
  ArrayRef<uint32_t> operands;

  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  std::string string(size_t index) const {
    return reinterpret_cast<const char *>(&operands[index]);
  }
};
} // namespace

static std::vector<Instruction> split(ArrayRef<uint32_t> words) {
  std::vector<Instruction> instructions;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16)
    instructions.push_back({Op(words[at] & 0xffff), words.slice(at + 1, (words[at] >> 16) - 1)});
  return instructions;
}

std::vector<EntryPoint> getEntryPoints(ArrayRef<uint32_t> words) {
  std::vector<EntryPoint> entryPoints;
  for (const Instruction &in : split(words))
    if (in.op == Op::OpEntryPoint)
      entryPoints.push_back({spv::ExecutionModel(in[0]), in.string(2)});
  return entryPoints;
}

/// Every word in the functions that `entry` reaches. A literal may pass for an id, which is
/// harmless: the caller binds one resource too many.
static llvm::SetVector<uint64_t> findUsedIds(ArrayRef<Instruction> instructions, uint32_t entry) {
  llvm::DenseMap<uint64_t, size_t> functions;
  for (auto [index, in] : llvm::enumerate(instructions))
    if (in.op == Op::OpFunction)
      functions[in[1]] = index;
  llvm::SetVector<uint64_t> used;
  used.insert(entry);
  for (size_t next = 0; next < used.size(); ++next)
    if (auto function = functions.find(used[next]); function != functions.end())
      for (size_t i = function->second; instructions[i].op != Op::OpFunctionEnd; ++i)
        if (instructions[i].op != Op::OpLine)
          used.insert_range(instructions[i].operands);
  return used;
}

/// The operands of depth comparisons, and everything that they come from.
static llvm::SetVector<uint64_t> findDepthOperands(ArrayRef<Instruction> instructions) {
  llvm::SetVector<uint64_t> found;
  // A parameter comes from a key that stands for its function and position.
  auto argument = [](uint64_t function, uint64_t position) {
    return (position + 1) << 32 | function;
  };
  std::multimap<uint64_t, uint64_t> sources;
  uint32_t function = 0, position = 0;
  for (const Instruction &in : instructions) {
    switch (in.op) {
    case Op::OpFunction:
      function = in[1];
      position = 0;
      break;
    case Op::OpFunctionParameter:
      sources.emplace(in[1], argument(function, position++));
      break;
    case Op::OpFunctionCall:
      for (auto [index, id] : llvm::enumerate(in.operands.drop_front(3)))
        sources.emplace(argument(in[2], index), id);
      break;
    case Op::OpSampledImage:
      sources.emplace(in[1], in[3]);
      [[fallthrough]];
    case Op::OpLoad:
    case Op::OpAccessChain:
    case Op::OpCopyObject:
    case Op::OpImage:
      sources.emplace(in[1], in[2]);
      break;
    case Op::OpImageSampleDrefImplicitLod:
    case Op::OpImageSampleDrefExplicitLod:
    case Op::OpImageSampleProjDrefImplicitLod:
    case Op::OpImageSampleProjDrefExplicitLod:
    case Op::OpImageDrefGather:
      found.insert(in[2]);
      break;
    default:
      break;
    }
  }
  for (size_t next = 0; next < found.size(); ++next)
    for (auto [id, source] : llvm::make_range(sources.equal_range(found[next])))
      found.insert(source);
  return found;
}

Module::Module(const Shader &shader) : stage(shader.stage) {
  std::vector<Instruction> instructions = split(shader.spirv);
  std::map<uint32_t, Annotated> annotations;
  std::map<std::pair<uint32_t, uint32_t>, Annotated> memberAnnotations;
  std::map<uint32_t, uint32_t> constants;
  ArrayRef<uint32_t> interface;

  auto declare = [&](const Instruction &in, uint32_t element = 0, uint32_t count = 1) -> Type & {
    Type &type = types[in[0]];
    static_cast<Annotated &>(type) = annotations[in[0]];
    type.id = in[0];
    type.op = in.op;
    type.count = count;
    if (element) {
      type.element = &types[element];
      type.scalar = type.element->scalar;
      type.image = type.element->image;
    }
    if (element && in.op != Op::OpTypePointer) {
      double length = count ? count : std::max(64.0, 8192 / type.element->numbers);
      type.numbers = length * type.element->numbers;
      type.extent = length * type.get(Decoration::ArrayStride, 8) + type.element->extent;
    }
    return type;
  };

  for (const Instruction &in : instructions) {
    switch (in.op) {
    case Op::OpCapability:
      capabilities.insert(spv::Capability(in[0]));
      break;
    case Op::OpExtInstImport:
      extensions.push_back(in.string(1));
      break;
    case Op::OpExtension:
      extensions.push_back(in.string(0));
      break;
    case Op::OpEntryPoint:
      if (Stage(in[0]) == stage && in.string(2) == shader.entryPoint) {
        function = in[1];
        interface = in.operands.drop_front(3 + shader.entryPoint.size() / 4);
      }
      break;
    case Op::OpExecutionMode:
      if (in[0] == function)
        modes[spv::ExecutionMode(in[1])] = in.operands.drop_front(2);
      break;
    case Op::OpName:
      annotations[in[0]].name = in.string(1);
      break;
    case Op::OpMemberName:
      memberAnnotations[{in[0], in[1]}].name = in.string(2);
      break;
    case Op::OpDecorate:
      annotations[in[0]].decorations[Decoration(in[1])] = in[2];
      break;
    case Op::OpMemberDecorate:
      memberAnnotations[{in[0], in[1]}].decorations[Decoration(in[2])] = in[3];
      break;
    case Op::OpGroupDecorate:
      for (uint32_t target : in.operands.drop_front())
        for (auto decoration : annotations[in[0]].decorations)
          annotations[target].decorations.insert(decoration);
      break;
    case Op::OpConstant:
    case Op::OpSpecConstant:
    case Op::OpSpecConstantFalse:
    case Op::OpSpecConstantTrue: {
      uint32_t id = annotations[in[1]].get(Decoration::SpecId, ~0u);
      if (id != ~0u)
        specializationTypes[id] = types[in[0]].scalar;
      auto value = shader.specialization.find(id);
      constants[in[1]] = value == shader.specialization.end() ? in[2] : value->second;
      break;
    }
    case Op::OpTypeBool:
    case Op::OpTypeSampler:
      declare(in);
      break;
    case Op::OpTypeInt:
      declare(in).scalar = {in[2] ? Scalar::SInt : Scalar::UInt, uint8_t(in[1] / 8)};
      break;
    case Op::OpTypeFloat:
      declare(in).scalar = {Scalar::Float, uint8_t(in[1] / 8)};
      break;
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeRuntimeArray:
      declare(in, in[1], in[2]);
      break;
    case Op::OpTypeArray:
      declare(in, in[1], constants[in[2]]);
      break;
    case Op::OpTypeImage:
      declare(in, in[1]).image = {spv::Dim(in[2]), in[3] == 1, in[4] == 1,
                                  in[5] == 1,      in[6] == 2, spv::ImageFormat(in[7])};
      break;
    case Op::OpTypeSampledImage:
      declare(in, in[1]);
      break;
    case Op::OpTypePointer:
      declare(in, in[2]);
      break;
    case Op::OpTypeStruct: {
      Type &type = declare(in);
      for (auto [index, id] : llvm::enumerate(in.operands.drop_front())) {
        const Member &member =
            type.members.emplace_back(Member{memberAnnotations[{in[0], index}], &types[id]});
        type.numbers += member.type->numbers;
        type.extent = std::max(type.extent, member.type->extent + member.get(Decoration::Offset) +
                                                4.0 * member.get(Decoration::MatrixStride));
      }
      break;
    }
    case Op::OpVariable: {
      auto storage = spv::StorageClass(in[2]);
      bool isVarying = storage == spv::StorageClass::Input || storage == spv::StorageClass::Output;
      if (isVarying ? llvm::is_contained(interface, in[1]) : storage != spv::StorageClass::Function)
        variables.push_back({annotations[in[1]], in[1], storage, types[in[0]].element});
      break;
    }
    default:
      break;
    }
  }

  llvm::SetVector<uint64_t> used = findUsedIds(instructions, function);
  llvm::SetVector<uint64_t> depthOperands = findDepthOperands(instructions);
  for (Variable &variable : variables) {
    variable.used = used.contains(variable.id);
    variable.comparesDepth = depthOperands.contains(variable.id);
  }
}

Outcome Module::checkSizes() const {
  for (const Variable &variable : variables) {
    const Type &block = variable.type->withoutArrays();
    bool isVarying = variable.storage == spv::StorageClass::Input ||
                     variable.storage == spv::StorageClass::Output;
    bool isResource =
        variable.descriptorKind() || variable.storage == spv::StorageClass::PushConstant;
    if ((isVarying && variable.type->numbers > 0x1p16) ||
        (isResource &&
         (block.numbers > 0x1p24 || block.extent > 0x1p28 || variable.descriptorCount() > 1 << 20)))
      return Outcome::skip("the variable '" + (variable.name.empty() ? block.name : variable.name) +
                           "' is too large to give values to");
  }
  return Outcome::pass();
}

std::optional<DescriptorKind> Variable::descriptorKind() const {
  const Type &element = type->withoutArrays();
  if (storage == spv::StorageClass::StorageBuffer)
    return DescriptorKind::StorageBuffer;
  if (storage == spv::StorageClass::Uniform)
    return element.has(Decoration::BufferBlock) ? DescriptorKind::StorageBuffer
                                                : DescriptorKind::UniformBuffer;
  if (element.op == Op::OpTypeSampler)
    return DescriptorKind::Sampler;
  if (element.op != Op::OpTypeImage && element.op != Op::OpTypeSampledImage)
    return std::nullopt;
  if (element.image.dim == spv::Dim::Buffer)
    return element.image.storage ? DescriptorKind::StorageTexelBuffer
                                 : DescriptorKind::UniformTexelBuffer;
  if (element.image.dim == spv::Dim::SubpassData)
    return DescriptorKind::InputAttachment;
  if (element.op == Op::OpTypeSampledImage)
    return DescriptorKind::CombinedImageSampler;
  return element.image.storage ? DescriptorKind::StorageImage : DescriptorKind::SampledImage;
}

uint32_t Variable::descriptorCount() const {
  uint32_t count = 1;
  for (const Type *array = type; array->isArray(); array = array->element)
    count = llvm::SaturatingMultiply(count, array->count);
  return count;
}

bool Variable::isBuiltIn() const {
  const std::vector<Member> &members = type->withoutArrays().members;
  return has(Decoration::BuiltIn) || (!members.empty() && members[0].has(Decoration::BuiltIn));
}

void insertInstruction(std::vector<uint32_t> &words, Op op, ArrayRef<uint32_t> operands) {
  // Section 2.4 of the specification: capabilities come first, execution modes follow the entry
  // points, and annotations precede the types.
  auto isInPlace = [&](size_t at, Op previous) {
    Op next = Op(words[at] & 0xffff);
    if (op == Op::OpExecutionMode)
      return previous == Op::OpEntryPoint && next != Op::OpEntryPoint;
    return op == Op::OpCapability || (next >= Op::OpTypeVoid && next <= Op::OpTypeForwardPointer);
  };
  size_t at = kHeaderWords;
  for (Op previous = Op::OpNop; !isInPlace(at, previous); at += words[at] >> 16)
    previous = Op(words[at] & 0xffff);
  words.insert(words.begin() + at, operands.begin(), operands.end());
  words.insert(words.begin() + at, (operands.size() + 1) << 16 | uint32_t(op));
}

void decorate(std::vector<uint32_t> &words, uint32_t id, Decoration decoration, uint32_t value) {
  for (const Instruction &in : split(words)) {
    if (in.op == Op::OpDecorate && in[0] == id && Decoration(in[1]) == decoration) {
      words[&in.operands[2] - words.data()] = value;
      return;
    }
  }
  insertInstruction(words, Op::OpDecorate, {id, uint32_t(decoration), value});
}

} // namespace tepui::execution::spirv
