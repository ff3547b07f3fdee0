// Where the parts of a type lie: in the slots of an interface, and in the bytes of memory.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {

static constexpr uint64_t kMaxSize = uint64_t(1) << 32;

uint32_t countSlots(Type type) {
  uint64_t count = 0;
  if (auto record = dyn_cast<StructType>(type))
    for (Type member : record.getMembers())
      count += countSlots(member);
  else if (isa<ArrayType, MatrixType>(type))
    count = uint64_t(getNumElements(type)) * countSlots(getElementType(type));
  else
    count = isNumeric(type) ? llvm::divideCeil(getNumComponents(type), getWidth(type) == 64 ? 2 : 4)
                            : 1;
  return std::min(count, kMaxSize / 2);
}

/// Places the members in turn, until `visit` has seen the offset it wants and gives false.
static Extent placeMembers(StructType type, Packing packing, function_ref<bool(uint32_t)> visit) {
  Extent whole{0, 1};
  for (auto [index, member] : llvm::enumerate(type.getMembers())) {
    Extent extent = getExtent(member, packing);
    uint64_t offset = type.getOffsets().empty() ? llvm::alignTo(whole.size, extent.align)
                                                : type.getOffsets()[index];
    if (!visit(offset))
      break;
    whole = {std::max(whole.size, offset + extent.size), std::max(whole.align, extent.align)};
  }
  return {std::min(llvm::alignTo(whole.size, whole.align), kMaxSize), whole.align};
}

Extent getExtent(Type type, Packing packing) {
  if (auto record = dyn_cast<StructType>(type))
    return placeMembers(record, packing, [](uint32_t) { return true; });
  if (isa<ArrayType, MatrixType>(type)) {
    auto array = dyn_cast<ArrayType>(type);
    auto matrix = dyn_cast<MatrixType>(type);
    Extent element = getExtent(getElementType(type), packing);
    uint64_t stride = array ? array.getStride() : getStride(matrix, packing);
    uint64_t count = getNumElements(matrix && matrix.getRowMajor() ? matrix.getColumn() : type);
    return {std::min(count * (stride ? stride : element.size), kMaxSize), element.align};
  }
  if (!isNumeric(type))
    return {8, 8};
  Shape shape = getShape(type);
  uint32_t scalar = shape.width == 1 ? 4 : shape.width / 8;
  uint32_t padded = scalar * llvm::PowerOf2Ceil(shape.count);
  return packing == Packing::OpenCl ? Extent{padded, padded}
                                    : Extent{uint64_t(scalar) * shape.count, scalar};
}

uint32_t getStride(Type type, Packing packing) {
  Type element = getElementType(type);
  auto matrix = dyn_cast<MatrixType>(type);
  if (uint32_t given = matrix ? matrix.getStride() : cast<ArrayType>(type).getStride())
    return given;
  if (matrix && matrix.getRowMajor())
    element = getVectorType(getScalarType(element), matrix.getColumns());
  return getExtent(element, packing).size;
}

uint32_t getOffset(StructType type, unsigned member, Packing packing) {
  if (!type.getOffsets().empty())
    return type.getOffsets()[member];
  uint32_t result = 0;
  placeMembers(type, packing, [&](uint32_t offset) { return result = offset, member-- != 0; });
  return result;
}

Type withLayout(Type type, Packing packing) {
  MLIRContext *context = type.getContext();
  if (auto array = dyn_cast<ArrayType>(type))
    return ArrayType::get(context, withLayout(array.getElement(), packing), array.getLength(),
                          getStride(array, packing), array.getSpec());
  if (auto matrix = dyn_cast<MatrixType>(type))
    return MatrixType::get(context, matrix.getColumn(), matrix.getColumns(),
                           getStride(matrix, packing), matrix.getRowMajor());
  auto record = dyn_cast<StructType>(type);
  if (!record)
    return type;
  SmallVector<uint32_t> offsets;
  placeMembers(record, packing, [&](uint32_t offset) { return offsets.push_back(offset), true; });
  auto lay = [&](Type member) { return withLayout(member, packing); };
  return StructType::get(context, llvm::map_to_vector(record.getMembers(), lay), offsets);
}

Path::Path(Value pointer) : root(pointer) {
  while (auto deref = root.getDefiningOp<DerefOp>()) {
    for (OpOperand &index : llvm::reverse(deref->getOpOperands().drop_front()))
      indices.push_back(index.get());
    access |= deref.getAccess();
    root = deref->getOperand(0);
  }
  std::reverse(indices.begin(), indices.end());
}

unsigned getSize(Type type, Unit unit) {
  if (unit == Unit::Slots)
    return countSlots(type);
  return llvm::divideCeil(getExtent(type).size, unit == Unit::Dwords ? 4 : 1);
}

unsigned getSize(VarOp var, Unit unit) {
  Type type = var.has(VarFlags::PerVertex) ? getElementType(var.getPointee()) : var.getPointee();
  if (unit == Unit::Slots && var.has(VarFlags::Compact))
    return llvm::divideCeil(var.getComponent() + getNumElements(type), 4);
  return getSize(type, unit);
}

void assignLocations(ShaderOp shader, Modes modes, Unit unit) {
  llvm::SmallDenseMap<unsigned, uint32_t> next;
  shader.walk([&](VarOp var) {
    if (!modes.contains(var.getMode()))
      return;
    // Buffers and handles are numbered, each kind by itself.
    bool isResource = llvm::is_contained({Mode::Ubo, Mode::Ssbo, Mode::Handle}, var.getMode());
    uint32_t size = isResource ? 1 : getSize(var, unit);
    for (Type type = var.getPointee(); isResource && isa<ArrayType>(type);
         type = getElementType(type))
      size *= std::max(getNumElements(type), 1u);
    uint32_t &location = next[unsigned(var.getMode())];
    var.setDriverLocation(location);
    location += size;
  });
}

LogicalResult lowerExplicitTypes(ShaderOp shader, Modes modes, Packing packing) {
  SmallVector<VarOp> vars;
  shader.walk([&](VarOp var) {
    if (modes.contains(var.getMode()))
      vars.push_back(var);
  });
  // Blocks of shared memory with a layout of their own all start at 0, so they come first.
  llvm::SmallDenseMap<unsigned, uint64_t> ends;
  for (bool blocks : {true, false}) {
    for (VarOp var : vars) {
      if (var.has(VarFlags::AliasedBlock) != blocks)
        continue;
      Extent extent = getExtent(var.getPointee(), packing);
      uint64_t &end = ends[unsigned(var.getMode())];
      var.setDriverLocation(blocks ? 0 : llvm::alignTo(end, extent.align));
      end = std::max(end, var.getDriverLocation() + extent.size);
      if (end >= kMaxSize / 2)
        return var.emitError() << stringifyMode(var.getMode()) << " memory needs over 2 GiB";

      Type type = withLayout(var.getPointee(), packing);
      VariableUses uses(var);
      // Natural packing is what a type without a layout means, so it need not be written out.
      if (type == var.getPointee() || packing == Packing::Natural)
        continue;
      if (uses.escapes && llvm::any_of(uses.accesses, [](Operation *op) {
            return !isa<LoadOp, StoreOp, AtomicOp, CopyOp, PtrCastOp>(op);
          }))
        return var.emitError("cannot lay out a variable whose address is passed on; inline first");
      var.getResult().setType(PointerType::get(type, var.getMode()));
      for (DerefOp deref : uses.derefs) {
        Type pointee = deref.getBase().getType().getPointee();
        for (Value index : deref.getIndices())
          pointee = getElementType(pointee, getConstant(index).value_or(0));
        deref.getResult().setType(PointerType::get(pointee, var.getMode()));
      }
    }
  }
  if (modes.contains(Mode::Shared))
    shader.setSharedSize(ends[unsigned(Mode::Shared)]);
  if (modes.contains(Mode::Scratch))
    shader.setScratchSize(ends[unsigned(Mode::Scratch)]);
  return success();
}

} // namespace tepui::nir
