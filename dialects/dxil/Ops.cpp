// Accessors, effects and the rules that each op can check alone.

#include "tepui/dialects/dxil/Ops.h"

using namespace mlir;

namespace tepui::dxil {

ValueKind getKind(Type type) {
  TypeID id = type.getTypeID();
  if (id == TypeID::get<Float32Type>())
    return ValueKind::F32;
  if (id == TypeID::get<IntegerType>()) {
    switch (cast<IntegerType>(type).getWidth()) {
    case 1:
      return ValueKind::I1;
    case 16:
      return ValueKind::I16;
    case 32:
      return ValueKind::I32;
    case 64:
      return ValueKind::I64;
    default:
      return ValueKind::Void;
    }
  }
  if (id == TypeID::get<Float16Type>())
    return ValueKind::F16;
  if (id == TypeID::get<Float64Type>())
    return ValueKind::F64;
  return id == TypeID::get<HandleType>() ? ValueKind::Handle : ValueKind::Void;
}

Type getType(MLIRContext *context, ValueKind kind) {
  switch (kind) {
  case ValueKind::F16:
    return Float16Type::get(context);
  case ValueKind::F32:
    return Float32Type::get(context);
  case ValueKind::F64:
    return Float64Type::get(context);
  case ValueKind::Handle:
    return HandleType::get(context);
  default:
    return IntegerType::get(context, getBitWidth(kind));
  }
}

const Options &getOptions(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto options = dyn_cast_if_present<OptionsAttr>(op->getDiscardableAttr(kOptionsName)))
      return options.getValue();
  static const Options defaults;
  return defaults;
}

SignatureKind getAccessedSignature(Opcode opcode) {
  if (opcode == Opcode::StoreOutput || opcode == Opcode::LoadOutputControlPoint)
    return SignatureKind::Output;
  if (opcode == Opcode::StorePatchConstant || opcode == Opcode::LoadPatchConstant)
    return SignatureKind::Patch;
  return SignatureKind::Input;
}

unsigned ShaderInfo::getInputVertexCount() const {
  constexpr uint8_t verticesOfPrimitive[] = {0, 1, 2, 3, 0, 0, 4, 6};
  return stage == Stage::Geometry ? verticesOfPrimitive[unsigned(inputPrimitive)]
                                  : inputControlPoints;
}

StringRef Element::getSemanticName() const {
  return semantic == Semantic::Arbitrary ? StringRef(name) : stringifyEnum(semantic);
}

bool Element::isPacked(Stage stage) const {
  switch (semantic) {
  case Semantic::PrimitiveID:
    return stage != Stage::Geometry || signature != SignatureKind::Input;
  case Semantic::SampleIndex:
  case Semantic::Coverage:
  case Semantic::Depth:
  case Semantic::DepthLessEqual:
  case Semantic::DepthGreaterEqual:
  case Semantic::StencilRef:
  case Semantic::Barycentrics:
    return false;
  default:
    return true;
  }
}

std::optional<uint64_t> Argument::getConstant() const {
  if (immediate)
    return uint32_t(*immediate);
  if (auto constant = value ? value.getDefiningOp<ConstantOp>() : nullptr)
    return constant.getBits();
  return std::nullopt;
}

Argument CallOp::getArgument(unsigned position) {
  const Call &call = getInfo();
  uint32_t bit = 1u << position;
  if (call.operandMask & bit)
    return getOperand(llvm::popcount(call.operandMask & (bit - 1)));
  if (call.immediateMask & bit)
    return call.immediates[llvm::popcount(call.immediateMask & (bit - 1))];
  return {};
}

void CallOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  const OperationInfo &operation = getOperationInfo();
  if (operation.attribute == FunctionAttribute::ReadNone || operation.has(OperationInfo::Immutable))
    return;
  if (operation.attribute != FunctionAttribute::ReadOnly)
    effects.emplace_back(MemoryEffects::Write::get());
  else if (getNumOperands() &&
           getResource(getOperand(0)).getInfo().resourceClass == ResourceClass::SRV)
    return;
  effects.emplace_back(MemoryEffects::Read::get());
}

static bool fitsWidth(int32_t number, ValueKind kind) {
  unsigned width = getBitWidth(kind);
  return width && (llvm::isIntN(width, number) || llvm::isUIntN(width, number));
}

LogicalResult CallOp::verify() {
  const Call &call = getInfo();
  const OperationInfo &operation = getOperationInfo();
  if (!(operation.overloads & maskOf({call.overload})))
    return emitOpError() << "has no overload " << stringifyEnum(call.overload);
  if (call.operandMask & call.immediateMask ||
      (call.operandMask | call.immediateMask) >> operation.parameters.count ||
      unsigned(llvm::popcount(call.operandMask)) != getNumOperands() ||
      unsigned(llvm::popcount(call.immediateMask)) > call.immediates.size() ||
      operation.results.count != getNumResults())
    return emitOpError("does not have the arguments and results of its operation");
  for (auto [position, parameter] : llvm::enumerate(operation.parameters)) {
    ValueKind kind = resolve(parameter, call.overload);
    Argument argument = getArgument(position);
    bool fits = argument.value ? getKind(argument.value.getType()) == kind
                               : !argument.immediate ||
                                     (!isFloat(kind) && fitsWidth(*argument.immediate, kind));
    if (kind == ValueKind::Handle)
      fits = argument.value && argument.value.getDefiningOp<HandleOp>();
    if (!fits)
      return emitOpError() << "needs " << stringifyEnum(kind) << " as argument " << position;
  }
  for (auto [type, member] : llvm::zip(getResultTypes(), operation.results))
    if (type != dxil::getType(getContext(), resolve(member, call.overload)))
      return emitOpError() << "cannot give " << type;
  return success();
}

LogicalResult ArrayOp::verify() {
  const Array &array = getInfo();
  if (getBitWidth(array.type) < 16 || !array.length)
    return emitOpError("needs at least one element, of 16 bits or more");
  if (array.data.size() != (array.memory == Memory::Constant ? array.length : 0))
    return emitOpError("has data for each element if it is constant, and none otherwise");
  if (llvm::any_of(array.data,
                   [&](uint64_t bits) { return !llvm::isUIntN(getBitWidth(array.type), bits); }))
    return emitOpError("has data with more bits than its type");
  return success();
}

LogicalResult BinaryOp::verify() {
  if (isa<FloatType>(getType()) != (getKind() >= BinaryKind::FAdd))
    return emitOpError() << stringifyEnum(getKind()) << " does not take " << getType();
  if (getKind() >= BinaryKind::UDiv && getKind() <= BinaryKind::SRem &&
      Argument(getRhs()).getConstant() == 0)
    return emitOpError("divides by zero");
  return success();
}

LogicalResult CompareOp::verify() {
  if (isa<FloatType>(getLhs().getType()) != (getPredicate() < Predicate::Eq))
    return emitOpError() << stringifyEnum(getPredicate()) << " does not take "
                         << getLhs().getType();
  return success();
}

static bool canCast(CastKind kind, ValueKind from, ValueKind to) {
  bool integers = !isFloat(from) && !isFloat(to), floats = isFloat(from) && isFloat(to);
  switch (kind) {
  case CastKind::Trunc:
    return integers && from > to;
  case CastKind::ZExt:
  case CastKind::SExt:
    return integers && from < to;
  case CastKind::FPToUI:
  case CastKind::FPToSI:
    return isFloat(from) && !isFloat(to);
  case CastKind::UIToFP:
  case CastKind::SIToFP:
    return !isFloat(from) && isFloat(to);
  case CastKind::FPTrunc:
    return floats && from > to;
  case CastKind::FPExt:
    return floats && from < to;
  case CastKind::Bitcast:
    return getBitWidth(from) == getBitWidth(to);
  }
  llvm_unreachable("unknown cast");
}

LogicalResult CastOp::verify() {
  if (!canCast(getKind(), dxil::getKind(getInput().getType()), dxil::getKind(getType())))
    return emitOpError() << stringifyEnum(getKind()) << " cannot make " << getType() << " from "
                         << getInput().getType();
  return success();
}

LogicalResult HandleOp::verify() {
  auto resource = getResource().getDefiningOp<ResourceOp>();
  if (!resource)
    return emitOpError("needs the result of a dxil.resource");
  const Resource &range = resource.getInfo();
  std::optional<uint64_t> index = Argument(getIndex()).getConstant();
  if (index && (*index < range.firstRegister || *index > range.getLastRegister()))
    return emitOpError() << "names register " << *index << ", which is outside the range";
  if (getIndex() && !index && range.count == 1)
    return emitOpError("indexes a range of one register dynamically");
  return success();
}

LogicalResult AddressOp::verify() {
  auto array = getArray().getDefiningOp<ArrayOp>();
  if (!array)
    return emitOpError("needs the result of a dxil.array");
  if (Argument(getIndex()).getConstant() >= array.getInfo().length)
    return emitOpError("is outside the array");
  return success();
}

/// Checks an access to an element of type `type`, in one of the `memories`.
static LogicalResult verifyAccess(Operation *op, Type type, uint16_t memories) {
  auto address = op->getOperand(0).getDefiningOp<AddressOp>();
  auto array = address ? address.getArray().getDefiningOp<ArrayOp>() : nullptr;
  if (!array)
    return op->emitOpError("needs the result of a dxil.address");
  if (getKind(type) != array.getInfo().type)
    return op->emitOpError() << "accesses an array of " << stringifyEnum(array.getInfo().type)
                             << " as " << type;
  if (!(memories & maskOf({array.getInfo().memory})))
    return op->emitOpError() << "cannot change " << stringifyEnum(array.getInfo().memory)
                             << " memory";
  return success();
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getType(),
                      maskOf({Memory::Private, Memory::Constant, Memory::Shared}));
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getValue().getType(), maskOf({Memory::Private, Memory::Shared}));
}

LogicalResult AtomicOp::verify() {
  unsigned count = getKind() == AtomicKind::CmpXchg ? 2 : 1;
  if (getValues().size() != count || llvm::count(getValues().getTypes(), getType()) != count)
    return emitOpError() << "needs " << count << " values of its result's type";
  return verifyAccess(*this, getType(), maskOf({Memory::Shared}));
}

LogicalResult BranchOp::verify() {
  unsigned targets = getTargets().size();
  SmallVector<Type> expected;
  if (targets > 1 && getNumOperands())
    expected.push_back(getOperand(0).getType());
  for (Block *target : getTargets())
    llvm::append_range(expected, target->getArgumentTypes());
  if (!targets || (targets > 1 && !getNumOperands()) || !llvm::equal(expected, getOperandTypes()))
    return emitOpError("does not pass the arguments of its successors");

  ArrayRef<uint64_t> cases = getCases().values;
  bool isConditional = targets == 2 && expected[0].isInteger(1);
  if (cases.size() != (isConditional ? 0 : targets - 1) ||
      (!cases.empty() && !expected[0].isInteger()))
    return emitOpError("needs a boolean and two successors, or an integer and cases");
  for (uint64_t value : cases)
    if (!llvm::isUIntN(expected[0].getIntOrFloatBitWidth(), value))
      return emitOpError("has a case that its selector cannot hold: ") << value;
  if (llvm::DenseSet<APInt>(llvm::from_range,
                            llvm::map_range(cases, [](uint64_t value) { return APInt(64, value); }))
          .size() != cases.size())
    return emitOpError("has the same case twice");

  // A phi has one value for each predecessor, however many edges come from it.
  llvm::SmallDenseMap<Block *, ValueRange> passed;
  bool agree = true;
  forEachEdge([&](Block *target, ValueRange arguments) {
    agree &= llvm::equal(passed.try_emplace(target, arguments).first->second, arguments);
  });
  return agree ? success() : emitOpError("passes different arguments to one successor");
}

} // namespace tepui::dxil
