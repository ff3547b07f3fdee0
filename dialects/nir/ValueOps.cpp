// Syntax, rules and folds of constants, vectors and arithmetic.

#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/RegionKindInterface.h"

#include <cmath>

using namespace mlir;
using namespace tepui::nir;

static TypedAttr toAttribute(Type type, uint64_t bits) {
  APInt integer(getWidth(type), bits, /*isSigned=*/false, /*implicitTrunc=*/true);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), integer));
  return IntegerAttr::get(type, integer);
}

static std::optional<uint64_t> toBits(Attribute attribute) {
  auto typed = dyn_cast<TypedAttr>(attribute);
  if (!typed || !isa<FloatAttr, IntegerAttr>(typed) || !isScalar(typed.getType()))
    return std::nullopt;
  if (auto real = dyn_cast<FloatAttr>(typed))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(typed).getValue().getZExtValue();
}

static ParseResult parseBits(OpAsmParser &parser, int64_t &bits, Type &type) {
  Attribute attribute;
  if (parser.parseAttribute(attribute))
    return failure();
  std::optional<uint64_t> value = toBits(attribute);
  if (!value)
    return parser.emitError(parser.getNameLoc(), "expected a scalar");
  bits = *value;
  type = cast<TypedAttr>(attribute).getType();
  return success();
}

static void printBits(OpAsmPrinter &printer, Operation *, int64_t bits, Type type) {
  printer << toAttribute(type, bits);
}

#define GET_OP_CLASSES
#include "tepui/dialects/nir/ValueOps.cpp.inc"

void NirDialect::registerValueOps() {
  addOperations<ConstOp, UndefOp, SpecConstOp, SpecLengthOp, SpecGroupSizeOp, VecOp, ExtractOp>();
}

Operation *NirDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                           Location loc) {
  std::optional<uint64_t> bits = toBits(value);
  return bits && isScalar(type) ? ConstOp::create(builder, loc, type, *bits) : nullptr;
}

LogicalResult tepui::nir::readNumber(uint32_t &number, Attribute attribute,
                                     function_ref<InFlightDiagnostic()> emitError) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer || !integer.getValue().isIntN(32))
    return emitError() << "expected a 32-bit number";
  number = integer.getValue().getZExtValue();
  return success();
}

LogicalResult ConstOp::verify() {
  if (!llvm::isUIntN(getWidth(getType()), getBits()))
    return emitOpError("has more bits than its type");
  return success();
}

OpFoldResult ConstOp::fold(FoldAdaptor) { return toAttribute(getType(), getBits()); }

Component tepui::nir::trace(Component component) {
  while (Operation *op = component.value.getDefiningOp()) {
    if (auto vec = dyn_cast<VecOp>(op))
      component = {op->getOperand(component.index), vec.getIndex(component.index)};
    else if (auto extract = dyn_cast<ExtractOp>(op))
      component = {extract.getSource(), extract.getIndex()};
    else
      break;
  }
  return isa<VectorType>(component.value.getType()) ? component : Component{component.value};
}

ParseResult VecOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> sources;
  SmallVector<Type> types;
  int64_t &swizzle = state.getOrAddProperties<Properties>().swizzle = 0;
  auto parseSource = [&]() -> ParseResult {
    uint64_t index = 0;
    if (parser.parseOperand(sources.emplace_back()) ||
        (succeeded(parser.parseOptionalLSquare()) &&
         (parser.parseInteger(index) || parser.parseRSquare())))
      return failure();
    if (index >= kMaxComponents || sources.size() > kMaxComponents)
      return parser.emitError(parser.getNameLoc(), "a vector has at most 16 components");
    swizzle |= index << 4 * (sources.size() - 1);
    return success();
  };
  if (parser.parseCommaSeparatedList(parseSource) ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColonTypeList(types))
    return failure();
  if (!isNumeric(types[0]))
    return parser.emitError(parser.getNameLoc(), "expected scalars or vectors");
  if (types.size() == 1)
    types.resize(sources.size(), types[0]);
  state.addTypes(getVectorType(getScalarType(types[0]), sources.size()));
  return parser.resolveOperands(sources, types, parser.getNameLoc(), state.operands);
}

void VecOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  llvm::interleaveComma(llvm::enumerate(getSources()), printer, [&](auto source) {
    printer << source.value();
    if (isa<VectorType>(source.value().getType()))
      printer << '[' << getIndex(source.index()) << ']';
  });
  printer.printOptionalAttrDict((*this)->getAttrs());
  printer << " : ";
  if (llvm::all_equal(getOperandTypes()))
    printer << getOperand(0).getType();
  else
    printer << getOperandTypes();
}

LogicalResult VecOp::verify() {
  // There it might be its own source, and `trace` would not end.
  if (Region *region = (*this)->getParentRegion(); region && mayBeGraphRegion(*region))
    return emitOpError("cannot stand in a graph region");
  if (!isa<VectorType>(getType()) || getNumOperands() != getNumComponents(getType()))
    return emitOpError("takes one operand for each component of a vector");
  for (auto [i, type] : llvm::enumerate(getOperandTypes()))
    if (getScalarType(type) != getScalarType(getType()) || getIndex(i) >= getNumComponents(type))
      return emitOpError("cannot take component ") << i << " from " << type;
  return success();
}

// vec(a[0], a[1], ...) -> a
OpFoldResult VecOp::fold(FoldAdaptor) {
  Value whole = trace({getResult(), 0}).value;
  for (unsigned i = 0; i < getNumOperands(); ++i)
    if (trace({getResult(), i}) != Component{whole, i})
      return {};
  return whole.getType() == getType() ? whole : OpFoldResult();
}

LogicalResult ExtractOp::verify() {
  if (getIndex() >= getNumElements(getSource().getType()))
    return emitOpError("has no such component");
  return success();
}

// vec(a, b)[1] -> b
OpFoldResult ExtractOp::fold(FoldAdaptor) {
  Value source = trace({getResult()}).value;
  return source.getType() == getType() ? source : OpFoldResult();
}

bool tepui::nir::getConstants(Value value, uint64_t *bits) {
  if (std::optional<uint64_t> scalar = getConstant(value)) {
    *bits = *scalar;
    return true;
  }
  auto vec = value.getDefiningOp<VecOp>();
  if (!vec)
    return false;
  for (unsigned i = 0; i < vec.getNumOperands(); ++i) {
    std::optional<uint64_t> component = getConstant(trace({value, i}).value);
    if (!component)
      return false;
    bits[i] = *component;
  }
  return true;
}

static bool hasSubnormal(AluValue value) {
  unsigned width = value.shape.width;
  uint64_t smallestNormal = uint64_t(1) << (width == 16 ? 10 : width == 32 ? 23 : 52);
  return value.shape.isFloat &&
         llvm::any_of(ArrayRef(value.components, value.shape.count), [&](uint64_t bits) {
           return (bits & llvm::maskTrailingOnes<uint64_t>(width - 1)) - 1 < smallestNormal - 1;
         });
}

bool tepui::nir::foldAlu(Alu opcode, AluFlags flags, ArrayRef<Value> args, Type type,
                         uint64_t *result) {
  uint64_t bits[kMaxAluArgs][kMaxComponents];
  for (size_t i = 0; i < args.size(); ++i)
    if (!getConstants(args[i], bits[i]))
      return false;
  SmallVector<AluValue, kMaxAluArgs + 1> values;
  for (size_t i = 0; i < args.size(); ++i)
    values.push_back({getShape(args[i].getType()), bits[i]});
  evaluate(opcode, flags, values, getShape(type), result);
  // What an exact op does with a subnormal depends on the shader's denormal mode.
  values.push_back({getShape(type), result});
  return !bitEnumContainsAny(flags, AluFlags::Exact) || opcode == Alu::Bitcast ||
         llvm::none_of(values, hasSubnormal);
}

OpFoldResult AluOp::fold(FoldAdaptor) {
  uint64_t bits;
  if (isScalar(getType()) &&
      foldAlu(getOpcode(), getFlags(), SmallVector<Value>(getArgs()), getType(), &bits))
    return toAttribute(getType(), bits);
  return {};
}
