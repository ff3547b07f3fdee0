// Bridges between the vectors of nir and the scalars of DXIL.

#include "tepui/conversions/nir_to_dxil/Emitter.h"

using namespace mlir;

namespace tepui::dxil {

Value Emitter::getComponent(Value vector, unsigned index) {
  nir::Component source = nir::trace({vector, index});
  auto type = dyn_cast<VectorType>(source.value.getType());
  if (!type)
    return source.value;
  if (source.value.getDefiningOp<nir::UndefOp>())
    return constant(type.getElementType(), 0);
  return create<nir::ExtractOp>({source.index}, type.getElementType(), source.value);
}

void Emitter::appendComponents(Arguments &arguments, Value vector, unsigned count) {
  unsigned present = vector ? nir::getNumComponents(vector.getType()) : 0;
  for (unsigned i = 0; i < count; ++i)
    arguments.push_back(i < present ? getComponent(vector, i) : Value());
}

Value Emitter::addConstant(Value value, uint32_t addend) {
  if (!addend)
    return value;
  if (std::optional<uint64_t> bits = getBits(value))
    return constant(*bits + addend);
  return binary(BinaryKind::Add, value, constant(addend));
}

Value Emitter::resize(Value value, Type type, bool isSigned) {
  ValueKind from = getKind(value.getType()), to = getKind(type);
  if (from == to)
    return value;
  if (isFloat(from))
    return cast(from < to ? CastKind::FPExt : CastKind::FPTrunc, value, type);
  return cast(from > to  ? CastKind::Trunc
              : isSigned ? CastKind::SExt
                         : CastKind::ZExt,
              value, type);
}

Value Emitter::join(Value low, Value high, Type type) {
  if (type.isF64())
    return call(Opcode::MakeDouble, {low, high}).getResult(0);
  Value shifted = binary(BinaryKind::Shl, resize(high, type), constant(type, 32));
  return binary(BinaryKind::Or, resize(low, type), shifted);
}

std::array<Value, 2> Emitter::split(Value value) {
  if (value.getType().isF64()) {
    CallOp words = call(Opcode::SplitDouble, {value});
    return {words.getResult(0), words.getResult(1)};
  }
  Type word = getType(ValueKind::I32);
  Value shifted = binary(BinaryKind::LShr, value, constant(value.getType(), 32));
  return {resize(value, word), resize(shifted, word)};
}

unsigned Emitter::getUsedComponents() {
  Value result = op->getResult(0);
  if (!isa<VectorType>(result.getType()))
    return 1;
  unsigned mask = 0;
  for (OpOperand &use : result.getUses()) {
    if (auto extract = dyn_cast<nir::ExtractOp>(use.getOwner()))
      mask |= 1u << extract.getIndex();
    else if (auto vec = dyn_cast<nir::VecOp>(use.getOwner()))
      mask |= 1u << vec.getIndex(use.getOperandNumber());
    else
      return (1u << nir::getNumComponents(result.getType())) - 1;
  }
  return mask;
}

LogicalResult Emitter::replace(function_ref<Value(unsigned)> makeComponent) {
  Value result = op->getResult(0);
  if (!isa<VectorType>(result.getType())) {
    rewriter.replaceAllUsesWith(result, makeComponent(0));
    return erase();
  }
  unsigned used = getUsedComponents();
  SmallVector<Value, 4> components(nir::getNumComponents(result.getType()));
  Value filler;
  for (auto [i, component] : llvm::enumerate(components))
    if (used >> i & 1)
      filler = component = makeComponent(i);
  for (Operation *user : llvm::make_early_inc_range(result.getUsers()))
    if (auto extract = dyn_cast<nir::ExtractOp>(user))
      rewriter.replaceOp(extract, components[extract.getIndex()]);
  if (!result.use_empty()) {
    llvm::replace(components, Value(), filler);
    rewriter.replaceAllUsesWith(result, create<nir::VecOp>({0}, result.getType(), components));
  }
  return erase();
}

Value bridge(OpBuilder &builder, Value converted, Type type) {
  return UnrealizedConversionCastOp::create(builder, converted.getLoc(), type, converted)
      .getResult(0);
}

} // namespace tepui::dxil
