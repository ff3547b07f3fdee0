// Resolves specialization constants.

#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Lowerings.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;

namespace tepui::nir {

/// The bits that `value` gives a constant of `type`, unless it does not fit.
static std::optional<uint64_t> convertValue(Attribute value, Type type) {
  Shape shape = getShape(type);
  if (auto real = dyn_cast<FloatAttr>(value); real && shape.isFloat)
    return encodeFloat(real.getValueAsDouble(), shape.width);
  auto integer = dyn_cast<IntegerAttr>(value);
  if (!integer || integer.getValue().getBitWidth() > 64)
    return std::nullopt;
  uint64_t bits = integer.getValue().getZExtValue();
  if (shape.width == 1)
    return bits != 0;
  if (integer.getType().isUnsignedInteger())
    return bits & llvm::maskTrailingOnes<uint64_t>(shape.width);
  int64_t number = integer.getType().isInteger(1) ? bits : integer.getValue().getSExtValue();
  if (shape.isFloat)
    return encodeFloat(number, shape.width);
  if (!llvm::isIntN(shape.width, number) && !llvm::isUIntN(shape.width, number))
    return std::nullopt;
  return number & llvm::maskTrailingOnes<uint64_t>(shape.width);
}

static FailureOr<int32_t> getPositive(Operation *op, Value value, StringRef what) {
  std::optional<uint64_t> bits = getConstant(value);
  if (!bits)
    return op->emitError() << what << " does not come out as a constant";
  if (*bits == 0 || *bits > INT32_MAX)
    return op->emitError() << what << " is specialized to "
                           << llvm::SignExtend64(*bits, getWidth(value.getType()))
                           << ", but must be positive";
  return *bits;
}

static LogicalResult resolveSizes(ShaderOp shader) {
  for (FuncOp function : shader.getOps<FuncOp>())
    if (!function.getRegion().hasOneBlock())
      return emitError(function.getLoc(), "nir-specialize needs nir-structurize first");
  if (failed(Driver(shader, PatternTable(RewritePatternSet(shader.getContext()))).run()))
    return failure();
  DenseMap<uint64_t, uint32_t> lengths;
  for (Operation &op : llvm::make_early_inc_range(*shader.getBody())) {
    if (!isa<SpecLengthOp, SpecGroupSizeOp>(op))
      continue;
    auto length = dyn_cast<SpecLengthOp>(op);
    SmallVector<int32_t, 3> sizes;
    for (Value operand : op.getOperands()) {
      FailureOr<int32_t> size =
          getPositive(&op, operand, length ? "the length of an array" : "the workgroup size");
      if (failed(size))
        return failure();
      sizes.push_back(*size);
    }
    if (length)
      lengths[length.getNumber()] = sizes[0];
    else
      shader.setGroupSize(sizes);
    op.erase();
  }
  if (lengths.empty())
    return success();
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ArrayType array) -> Type {
    uint32_t length = lengths.lookup(array.getSpec());
    return length ? ArrayType::get(array.getElement(), length, array.getStride()) : array;
  });
  // To replace in all attributes would turn each op's properties into attributes first.
  shader.walk([&](Operation *op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/isa<FuncOp>(op), /*replaceLocs=*/false,
                               /*replaceTypes=*/op->getNumRegions() ||
                                   llvm::any_of(op->getResultTypes(), llvm::IsaPred<PointerType>));
  });
  return success();
}

static Attribute getGivenValue(SpecConstOp constant) {
  DictionaryAttr values;
  for (Operation *op = constant->getParentOp(); op && !values; op = op->getParentOp())
    values = dyn_cast_or_null<DictionaryAttr>(op->getDiscardableAttr(kSpecValuesName));
  return values ? values.get(std::to_string(constant.getId())) : Attribute();
}

std::optional<uint64_t> getSpecializedBits(SpecConstOp constant) {
  Attribute value = getGivenValue(constant);
  return value ? convertValue(value, constant.getType()) : constant.getBits();
}

LogicalResult specialize(ShaderOp shader) {
  bool hasSizes = false;
  for (Operation &op : llvm::make_early_inc_range(*shader.getBody())) {
    hasSizes |= isa<SpecLengthOp, SpecGroupSizeOp>(op);
    auto constant = dyn_cast<SpecConstOp>(op);
    if (!constant)
      continue;
    std::optional<uint64_t> bits = getSpecializedBits(constant);
    if (!bits)
      return op.emitError("specialization constant ")
             << constant.getId() << " is " << constant.getType() << ", which cannot hold "
             << getGivenValue(constant);
    OpBuilder builder(&op);
    op.replaceAllUsesWith(ConstOp::create(builder, op.getLoc(), constant.getType(), *bits));
    op.erase();
  }
  return hasSizes ? resolveSizes(shader) : success();
}

} // namespace tepui::nir
