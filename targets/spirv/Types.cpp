// Reads SPIR-V types, each when it is first needed.

#include "tepui/dialects/Limits.h"
#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Layout.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::spirv {

/// A value with more leaves stays in memory, so that no instruction makes unbounded code.
static constexpr uint64_t kMaxLeaves = 1024;

const TypeInfo &Reader::getType(Id id) {
  Instruction in = binary.getDefinition(id);
  if (in.size() && objects[id].type && objects[id].type->id == id)
    return *objects[id].type;

  auto *info = new (allocator) TypeInfo{in.getOp()};
  info->id = id;
  llvm::SaveAndRestore depth(globalDepth, globalDepth + 1);
  if (in[1] != id || !StringRef(spv::OpToString(in.getOp())).starts_with("OpType"))
    invalid("needs a type, which %" + Twine(id) + " is not");
  else if (globalDepth <= nir::kMaxNesting && !failed)
    readType(in, *info);
  summarize(*info);
  if (std::max(globalDepth, info->depth) > nir::kMaxNesting)
    fail(limits::kNesting.explain("a deep or circular type"));
  if (info->weight > limits::kMembers.value)
    fail(limits::kMembers.explain("a type"));
  if (failed)
    *info = {Op::OpTypeInt, b.getInt(32)};
  if (program && info->type)
    layOut(*info);
  findLeaves(*info);
  if (!failed)
    objects[id].type = info;
  return *info;
}

Type Reader::getNumericType(Id id) {
  const TypeInfo &info = getType(id);
  bool isNumeric = info.op >= Op::OpTypeBool && info.op <= Op::OpTypeVector;
  return check(isNumeric, "needs a scalar or vector type") ? info.type : b.getInt(32);
}

Type Reader::getIntegerType(Id id) {
  Type scalar = nir::getScalarType(getNumericType(id));
  return check(!nir::isFloat(scalar), "must give integers") ? scalar : b.getInt(32);
}

static bool isAligned(uint32_t bytes, const TypeInfo &type) { return bytes % type.align == 0; }

/// Works out what follows from the elements. `readStruct` has checked the strides of matrices.
void Reader::summarize(TypeInfo &info) {
  if (failed || !info.type)
    return;
  bool isPointer = info.op == Op::OpTypePointer, partsHaveLayout = true;
  for (const TypeInfo *element : info.elements) {
    info.depth = std::max(info.depth, element->depth + 1);
    info.weight = std::min<uint32_t>(info.weight + element->weight, limits::kMembers.value + 1);
    if (isPointer)
      return;
    check(!info.isUnsized, "uses a structure with a run-time array before its end");
    info.isUnsized |= element->isUnsized;
    info.hasSpecLength |= element->hasSpecLength;
    info.align = program ? 1 : std::max(info.align, element->align);
    partsHaveLayout &= element->hasLayout;
  }
  if (auto array = dyn_cast<nir::ArrayType>(info.type)) {
    info.hasLayout = array.getStride() && isAligned(array.getStride(), info) && !info.isUnsized;
    info.isUnsized |= info.op == Op::OpTypeRuntimeArray;
    info.hasSpecLength |= array.getSpec() != 0;
  } else if (info.op >= Op::OpTypeBool && info.op <= Op::OpTypeMatrix) {
    info.hasLayout = true;
    if (info.elements.empty())
      info.align = nir::getExtent(info.type).align;
  }
  info.hasLayout &= partsHaveLayout;
}

/// Kernels leave the layout to OpenCL's rules. Here it is written out.
void Reader::layOut(TypeInfo &info) {
  uint64_t size = 0;
  if (auto array = dyn_cast<nir::ArrayType>(info.type)) {
    const TypeInfo &element = *info.elements[0];
    if (array.getSpec())
      unsupported("in a kernel, an array whose length is specialized");
    info.type = nir::ArrayType::get(element.type, array.getLength(), element.size);
    info.align = element.align;
    size = uint64_t(element.size) * array.getLength();
  } else if (auto record = dyn_cast<nir::StructType>(info.type)) {
    bool isPacked = binary.getDecoration(info.id, spv::Decoration::CPacked).has_value();
    SmallVector<uint32_t, 16> offsets;
    for (const TypeInfo *member : info.elements) {
      uint32_t align = isPacked ? 1 : member->align;
      offsets.push_back(size = llvm::alignTo(size, align));
      size += member->size;
      info.align = std::max(info.align, align);
    }
    info.type = nir::StructType::get(b.getContext(), record.getMembers(), offsets);
    size = llvm::alignTo(size, info.align);
  } else {
    size = info.align = nir::getExtent(info.type, nir::Packing::OpenCl).align;
  }
  if (size >> 31)
    unsupported("a type of 2 GiB or more");
  info.size = size;
}

/// The element of a pointer that a structure names ahead is a byte, so that no type holds itself.
const TypeInfo &Reader::getPointee(const TypeInfo &pointer) {
  if (!program || pointer.elements[0]->id)
    return *pointer.elements[0];
  const TypeInfo &pointee = getType(binary.getDefinition(pointer.id)[3]);
  return pointee.type ? pointee : *pointer.elements[0];
}

void Reader::findLeaves(TypeInfo &info) {
  SmallVector<Type> leaves;
  if (auto combined = dyn_cast_or_null<nir::SampledImageType>(info.type)) {
    leaves = {combined.getImage(), nir::SamplerType::get(b.getContext())};
  } else if (isa_and_nonnull<nir::ArrayType, nir::StructType, nir::MatrixType>(info.type)) {
    uint32_t count = nir::getNumElements(info.type);
    info.inMemory = info.op != Op::OpTypeStruct &&
                    (!count || info.elements[0]->leaves.empty() ||
                     count * uint64_t(info.elements[0]->leaves.size()) > kMaxLeaves);
    bool isUniform = info.op != Op::OpTypeStruct && info.elements[0]->leaves.size() == 1;
    for (uint32_t i = 0; i < (isUniform ? 1 : count) && !info.inMemory; ++i) {
      ArrayRef<Type> inner = info.getElement(i).leaves;
      if (isUniform)
        leaves.assign(count, inner[0]);
      else
        leaves.append(inner.begin(), inner.end());
      info.inMemory = info.getElement(i).inMemory || leaves.size() > kMaxLeaves;
    }
    if (info.inMemory)
      leaves = {nir::PointerType::get(info.type, nir::Mode::Function)};
  } else if (info.type) {
    leaves = {info.type};
  }
  info.leaves = keep<Type>(leaves);
}

void Reader::readType(Instruction in, TypeInfo &info) {
  MLIRContext *context = b.getContext();
  auto readElement = [&](Id id) {
    const TypeInfo *element = &getType(id);
    info.elements = keep<const TypeInfo *>(element);
    info.isSigned = element->isSigned;
    return check(bool(element->type), "uses a type that contains void") ? element->type
                                                                        : b.getInt(32);
  };

  switch (in.getOp()) {
  case Op::OpTypeVoid:
    return;
  case Op::OpTypeBool:
    info.type = b.getInt(1);
    return;
  case Op::OpTypeInt:
    if (!llvm::is_contained({8u, 16u, 32u, 64u}, in[2]))
      return unsupported("an integer of " + Twine(in[2]) + " bits");
    info.type = b.getInt(in[2]);
    info.isSigned = in[3];
    return;
  case Op::OpTypeFloat:
    if (!llvm::is_contained({16u, 32u, 64u}, in[2]) || in.size() > 3)
      return unsupported("a float that is not IEEE half, single or double");
    info.type = b.getFloat(in[2]);
    return;
  case Op::OpTypeVector:
    // LLVM's SPIR-V back end writes vectors of one component.
    if (program && in[3] == 1) {
      info.type = nir::getScalarType(getNumericType(in[2]));
      info.op = getType(in[2]).op;
      check(info.op != Op::OpTypeVector, "uses an invalid vector type");
      return;
    }
    if (Type scalar = readElement(in[2]);
        check(nir::isScalar(scalar) && in[3] >= 2 && in[3] <= nir::kMaxComponents,
              "uses an invalid vector type"))
      info.type = nir::getVectorType(scalar, in[3]);
    return;
  case Op::OpTypeMatrix:
    if (auto column = dyn_cast<VectorType>(readElement(in[2]));
        check(column && nir::isFloat(column) && column.getNumElements() <= 4 && in[3] >= 2 &&
                  in[3] <= 4,
              "uses an invalid matrix type"))
      info.type = nir::MatrixType::get(context, column, in[3], 0, false);
    return;
  case Op::OpTypeArray:
  case Op::OpTypeRuntimeArray: {
    bool isSized = in.getOp() == Op::OpTypeArray;
    bool isKnown = isSized && binary.getDefinition(in[3]).getOp() == Op::OpConstant;
    uint32_t length = isKnown ? getLiteral(in[3]) : 0;
    check(!isKnown || int32_t(length) > 0, "uses an array whose length is not positive");
    uint32_t stride = binary.getDecoration(in[1], spv::Decoration::ArrayStride).value_or(0);
    info.type = nir::ArrayType::get(context, readElement(in[2]), length, stride,
                                    isSized && !isKnown ? in[3] : 0);
    return;
  }
  case Op::OpTypeStruct:
    return readStruct(in, info);
  case Op::OpTypePointer: {
    auto storage = spv::StorageClass(in[2]);
    if (storage == spv::StorageClass::PhysicalStorageBuffer)
      return unsupported("the capability PhysicalStorageBufferAddresses");
    if (program && (llvm::is_contained(binary.forwardPointers, in[1]) ||
                    binary.getDefinition(in[3]).getOp() == Op::OpTypeVoid)) {
      auto *byte = new (allocator) TypeInfo{Op::OpTypeInt, b.getInt(8)};
      layOut(*byte);
      findLeaves(*byte);
      info.elements = keep<const TypeInfo *>(byte);
    } else {
      readElement(in[3]);
    }
    if (!failed)
      info.type =
          nir::PointerType::get(info.elements[0]->type, getMode(storage, *info.elements[0]));
    return;
  }
  // A copy is done by the time that it gives its event, which so means nothing.
  case Op::OpTypeEvent:
    info.type = b.getInt(64);
    return;
  case Op::OpTypeOpaque:
    info.type = b.getInt(8);
    return;
  case Op::OpTypeImage:
    info.type = readImage(in);
    return;
  case Op::OpTypeSampler:
    info.type = nir::SamplerType::get(context);
    return;
  case Op::OpTypeSampledImage:
    if (auto image = dyn_cast<nir::ImageType>(readElement(in[2]));
        check(bool(image), "uses a sampled image without an image"))
      info.type = nir::SampledImageType::get(context, image);
    return;
  default:
    unsupported(Twine("the type ") + spv::OpToString(in.getOp()));
  }
}

/// SPIR-V puts the layout of a matrix on the member that holds it, through any arrays.
static Type withMatrixLayout(Type type, uint32_t stride, bool rowMajor) {
  if (auto array = dyn_cast<nir::ArrayType>(type))
    return nir::ArrayType::get(type.getContext(),
                               withMatrixLayout(array.getElement(), stride, rowMajor),
                               array.getLength(), array.getStride(), array.getSpec());
  auto matrix = dyn_cast<nir::MatrixType>(type);
  return matrix ? nir::MatrixType::get(type.getContext(), matrix.getColumn(), matrix.getColumns(),
                                       stride, rowMajor)
                : type;
}

void Reader::readStruct(Instruction in, TypeInfo &info) {
  size_t count = in.from(2).size();
  SmallVector<uint32_t, 16> offsets(count, nir::kNone), strides(count);
  SmallVector<bool, 16> rowMajor(count);
  binary.forEachMemberDecoration(in[1], [&](const Decoration &decoration) {
    if (decoration.member >= count)
      return;
    if (decoration.kind == spv::Decoration::Offset)
      offsets[decoration.member] = decoration.value;
    else if (decoration.kind == spv::Decoration::MatrixStride)
      strides[decoration.member] = decoration.value;
    else if (decoration.kind == spv::Decoration::RowMajor)
      rowMajor[decoration.member] = true;
    else if (decoration.kind == spv::Decoration::Coherent)
      info.memberFlags |= nir::VarFlags::Coherent;
    else if (decoration.kind == spv::Decoration::Volatile)
      info.memberFlags |= nir::VarFlags::Coherent | nir::VarFlags::Volatile;
  });
  info.hasLayout = !llvm::is_contained(offsets, nir::kNone);
  if (!info.hasLayout)
    offsets.clear();

  SmallVector<const TypeInfo *, 16> elements;
  SmallVector<Type, 16> members;
  for (auto [i, id] : llvm::enumerate(in.from(2))) {
    elements.push_back(&getType(id));
    Type type = elements.back()->type;
    if (!check(bool(type), "uses a type that contains void"))
      return;
    const TypeInfo &inner = stripArrays(*elements.back());
    info.hasLayout = info.hasLayout && isAligned(offsets[i], inner) &&
                     (inner.op != Op::OpTypeMatrix || (strides[i] && isAligned(strides[i], inner)));
    info.memberFlags |= stripArrays(*elements.back()).memberFlags;
    members.push_back(strides[i] ? withMatrixLayout(type, strides[i], rowMajor[i]) : type);
  }
  info.elements = keep<const TypeInfo *>(elements);
  info.type = nir::StructType::get(b.getContext(), members, offsets);
}

Type Reader::readImage(Instruction in) {
  const TypeInfo &sampled = getType(in[2]);
  std::optional<nir::Dim> dim = nir::symbolizeDim(in[3]);
  std::optional<nir::Format> format = nir::symbolizeFormat(in[8]);
  auto getChecked = [&](Type texel, nir::ImageFlags flags, nir::Format format) -> Type {
    auto verify = [&] {
      return nir::ImageType::verify([&] { return emitError(b.loc); }, *dim, texel, flags, format);
    };
    return obeys(verify) ? nir::ImageType::get(b.getContext(), *dim, texel, flags, format) : Type();
  };
  if (program && dim && !in[6])
    return getChecked(b.getFloat(32),
                      (in[5] ? nir::ImageFlags::Arrayed : nir::ImageFlags::None) |
                          (spv::AccessQualifier(in[9]) == spv::AccessQualifier::ReadOnly
                               ? nir::ImageFlags::None
                               : nir::ImageFlags::Storage),
                      nir::Format::Unknown);
  bool isInteger = sampled.op == Op::OpTypeInt;
  if (program || !dim || !format ||
      !(isInteger || isa_and_nonnull<Float16Type, Float32Type>(sampled.type))) {
    unsupported(Twine("this kind of ") + spv::DimToString(spv::Dim(in[3])) + " image");
    return {};
  }
  check(*format == nir::Format::Unknown || isInteger == (*format >= nir::Format::Rgba32i),
        "uses an image whose format is not of its texels' kind");
  // The format decides how integers are read, whatever the sampled type says.
  bool isSigned = *format == nir::Format::Unknown
                      ? sampled.isSigned
                      : *format <= nir::Format::R8i || *format == nir::Format::R64i;
  Type texel =
      isInteger ? rewriter.getIntegerType(nir::getWidth(sampled.type), isSigned) : sampled.type;
  nir::ImageFlags flags = nir::ImageFlags::None;
  flags = bitEnumSet(flags, nir::ImageFlags::Arrayed, in[5] && *dim != nir::Dim::Subpass);
  flags = bitEnumSet(flags, nir::ImageFlags::Multisampled, in[6]);
  flags = bitEnumSet(flags, nir::ImageFlags::Storage, in[7] == 2 || *dim == nir::Dim::Subpass);
  return getChecked(texel, flags, *format);
}

nir::Mode Reader::getMode(spv::StorageClass storage, const TypeInfo &pointee) {
  using Class = spv::StorageClass;
  if (program && (storage == Class::CrossWorkgroup || storage == Class::Generic))
    return storage == Class::Generic ? nir::Mode::Generic : nir::Mode::Global;
  if (program && storage == Class::UniformConstant)
    return nir::Mode::Constant;
  // clang-format off
  switch (storage) {
  case Class::Function: return nir::Mode::Function;
  case Class::Private: return nir::Mode::Private;
  case Class::Input: return nir::Mode::Input;
  case Class::Output: return nir::Mode::Output;
  case Class::Workgroup: return nir::Mode::Shared;
  case Class::PushConstant: return nir::Mode::PushConstant;
  case Class::StorageBuffer: return nir::Mode::Ssbo;
  case Class::AtomicCounter: return nir::Mode::AtomicCounter;
  // A texel pointer never becomes a nir pointer.
  case Class::Image: return nir::Mode::Global;
  // clang-format on
  case Class::UniformConstant:
    return isa_and_nonnull<nir::ImageType, nir::SamplerType, nir::SampledImageType>(
               pointee.type ? nir::stripArrays(pointee.type) : Type())
               ? nir::Mode::Handle
               : nir::Mode::Uniform;
  case Class::Uniform: {
    // Only the variable's own type tells the two apart; access chains keep the variable's mode.
    const TypeInfo *block = &pointee;
    while (block->op == Op::OpTypeArray || block->op == Op::OpTypeRuntimeArray)
      block = block->elements[0];
    return binary.getDecoration(block->id, spv::Decoration::BufferBlock) ? nir::Mode::Ssbo
                                                                         : nir::Mode::Ubo;
  }
  default:
    unsupported(Twine("the storage class ") + spv::StorageClassToString(storage));
    return nir::Mode::Private;
  }
}

} // namespace tepui::spirv
