// Lays types out. This is written apart from the compiler's own layout code, which it checks.

#include "tepui/execution/nir/Layout.h"

namespace tepui::execution::machine {

constexpr uint64_t kSlotBytes = 16;
/// Sizes stop growing here, long before they could overflow.
constexpr uint64_t kMaxSize = UINT32_MAX;

uint32_t Layouts::getLength(mlir::Type type) const {
  auto array = llvm::dyn_cast<nir::ArrayType>(type);
  return array && array.getSpec() ? specLengths.lookup(array.getSpec()) : nir::getNumElements(type);
}

const Layout *Layouts::makeValue(nir::Shape shape, uint64_t stride, uint64_t size) {
  const Layout *component =
      shape.count > 1 ? makeValue({shape.width, 1, shape.isFloat}, stride, stride) : nullptr;
  return &layouts.emplace_back(Layout{Layout::Value, shape, size, shape.count, stride, component});
}

const Layout *Layouts::makeArray(const Layout *element, uint32_t count, uint64_t stride,
                                 Layout::Kind kind) {
  return &layouts.emplace_back(
      Layout{kind, {}, std::min(count * stride, kMaxSize), count, stride, element});
}

const Layout *Layouts::getMemoryLayout(mlir::Type type) {
  if (const Layout *known = memoryLayouts.lookup(type))
    return known;
  const Layout *layout;
  if (auto record = llvm::dyn_cast<nir::StructType>(type)) {
    Layout result{Layout::Struct, {}, 0, nir::getNumElements(type)};
    for (auto [i, member] : llvm::enumerate(record.getMembers())) {
      uint64_t offset = record.getOffsets().empty() ? result.size : record.getOffsets()[i];
      const Layout *part = getMemoryLayout(member);
      result.members.emplace_back(offset, part);
      result.size = std::clamp(offset + part->size, result.size, kMaxSize);
    }
    layout = &layouts.emplace_back(std::move(result));
  } else if (auto array = llvm::dyn_cast<nir::ArrayType>(type)) {
    const Layout *element = getMemoryLayout(array.getElement());
    layout =
        makeArray(element, getLength(type), array.getStride() ? array.getStride() : element->size);
  } else if (auto matrix = llvm::dyn_cast<nir::MatrixType>(type)) {
    const Layout *column = getMemoryLayout(matrix.getColumn());
    uint64_t stride = matrix.getStride();
    if (stride && matrix.getRowMajor()) {
      Layout result =
          *makeArray(makeValue(column->shape, stride, 0), matrix.getColumns(), column->stride);
      result.size = stride * column->count;
      layout = &layouts.emplace_back(result);
    } else {
      layout = makeArray(column, matrix.getColumns(), stride ? stride : column->size);
    }
  } else {
    nir::Shape shape = nir::isNumeric(type) ? nir::getShape(type) : nir::Shape{64, 1};
    uint64_t bytes = getStoredBytes(shape.width);
    layout = makeValue(shape, bytes, bytes * shape.count);
  }
  return memoryLayouts[type] = layout;
}

const Layout *Layouts::getSlotLayout(mlir::Type type) {
  if (nir::isNumeric(type)) {
    nir::Shape shape = nir::getShape(type);
    uint64_t stride = shape.width == 64 ? 8 : 4;
    return makeValue(shape, stride, llvm::alignTo(stride * shape.count, kSlotBytes));
  }
  if (auto record = llvm::dyn_cast<nir::StructType>(type)) {
    Layout result{Layout::Struct, {}, 0, nir::getNumElements(type)};
    for (mlir::Type member : record.getMembers()) {
      result.members.emplace_back(result.size, getSlotLayout(member));
      result.size = std::min(result.size + result.members.back().second->size, kMaxSize);
    }
    return &layouts.emplace_back(std::move(result));
  }
  if (!nir::getElementType(type))
    return getMemoryLayout(type);
  const Layout *element = getSlotLayout(nir::getElementType(type));
  return makeArray(element, getLength(type), element->size);
}

const Layout *Layouts::getDescriptorLayout(mlir::Type type) {
  auto array = llvm::dyn_cast<nir::ArrayType>(type);
  if (!array)
    return getMemoryLayout(type);
  const Layout *element = getDescriptorLayout(array.getElement());
  return makeArray(element, getLength(type),
                   element->kind == Layout::Descriptors ? element->size : 1, Layout::Descriptors);
}

const Layout *Layouts::getVariableLayout(nir::VarOp variable) {
  mlir::Type type = variable.getPointee();
  switch (variable.getMode()) {
  case nir::Mode::Handle:
  case nir::Mode::Ubo:
  case nir::Mode::Ssbo:
    return getDescriptorLayout(type);
  case nir::Mode::Input:
  case nir::Mode::Output:
  case nir::Mode::Uniform: {
    bool perVertex = variable.has(nir::VarFlags::PerVertex);
    mlir::Type inner = perVertex ? nir::getElementType(type) : type;
    const Layout *layout = getSlotLayout(inner);
    if (variable.has(nir::VarFlags::Compact) && layout->element)
      layout = makeArray(layout->element, layout->count, layout->element->stride);
    return perVertex ? makeArray(layout, getLength(type), kVertexStride) : layout;
  }
  default:
    return getMemoryLayout(type);
  }
}

} // namespace tepui::execution::machine
