// Builds nir code as formulas, folding as it goes.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Driver.h"

using namespace mlir;

namespace tepui::nir {

static OperationName lookUpName(TypeID id, MLIRContext *context) {
  return *RegisteredOperationName::lookup(id, context);
}

/// Does without an OperationState, which is a third of the cost of an op.
static Operation *createOp(Location loc, OperationName name, Type type, ArrayRef<Value> operands,
                           OpaqueProperties properties) {
  return Operation::create(loc, name, type, operands, DictionaryAttr::get(loc.getContext()),
                           properties, BlockRange(), /*numRegions=*/0);
}

Value ConstantPool::get(Type type, uint64_t bits) {
  Operation *&op = constants[{type, bits}];
  if (!op || !op->getBlock()) {
    ConstOp::Properties properties{int64_t(bits)};
    MLIRContext *context = type.getContext();
    op = createOp(UnknownLoc::get(context), lookUpName(TypeID::get<ConstOp>(), context), type, {},
                  &properties);
    body->push_front(op);
  }
  return op->getResult(0);
}

Value ConstantPool::adopt(ConstOp constant) {
  Operation *&op = constants[{constant.getType(), constant.getBits()}];
  if (!op || !op->getBlock()) {
    op = constant;
    // One that follows other ops of the body must be seen by what is inserted among them.
    Operation *previous = op->getPrevNode();
    if (op->getBlock() != body || (previous && !isa<ConstOp>(previous)))
      op->moveBefore(body, body->begin());
  }
  return op->getResult(0);
}

Builder::Builder(RewriterBase &rewriter, Location loc, ConstantPool *pool)
    : rewriter(rewriter), loc(loc), driver(dynamic_cast<Driver *>(&rewriter)),
      pool(driver ? &driver->getConstants() : pool) {}

Builder::Builder(RewriterBase &rewriter, Operation *op) : Builder(rewriter, op->getLoc()) {
  if (auto alu = dyn_cast<AluOp>(op))
    exactness = alu.getFlags() & AluFlags::Exact;
}

Type Builder::getFloat(unsigned width) {
  return width == 32   ? rewriter.getF32Type()
         : width == 16 ? rewriter.getF16Type()
                       : rewriter.getF64Type();
}

OperationName Builder::getName(TypeID id) { return lookUpName(id, getContext()); }

Value Builder::settle(Operation *op, std::optional<uint32_t> hash) {
  rewriter.insert(op);
  if (driver)
    return driver->settle(op, hash);
  return op->getNumResults() ? op->getResult(0) : Value();
}

Value Builder::findOrCreate(OperationName name, Type type, ArrayRef<Value> operands,
                            uint64_t immediate, OpaqueProperties properties) {
  std::optional<uint32_t> hash;
  if (driver) {
    ValueTable::Key key{name, type, operands, immediate};
    if (Value known = driver->find(key, hash.emplace(ValueTable::hash(key))))
      return known;
  }
  return settle(createOp(loc, name, type, operands, properties), hash);
}

Value Builder::findOrCreate(OperationState &state) {
  std::optional<uint32_t> hash;
  // Only ops without effects are numbered, so an equal one has none either.
  if (driver && state.types.size() == 1 && state.attributes.empty()) {
    ValueTable::Key key{state.name, state.types[0], state.operands, 0, state.getRawProperties()};
    if (Value known = driver->find(key, hash.emplace(ValueTable::hash(key))))
      return known;
  }
  return settle(Operation::create(loc, state.name, state.types, state.operands,
                                  state.attributes.getDictionary(getContext()),
                                  state.getRawProperties(), state.successors, state.regions.size()),
                hash);
}

Value Builder::constant(Type type, uint64_t bits) {
  if (auto vector = dyn_cast<VectorType>(type))
    return splat(constant(vector.getElementType(), bits), getNumComponents(type));
  bits &= llvm::maskTrailingOnes<uint64_t>(getWidth(type));
  return pool ? pool->get(type, bits) : ConstOp::create(rewriter, loc, type, bits);
}

Value Builder::constants(Type type, const uint64_t *components) {
  Type scalar = getScalarType(type);
  return map(
      getNumComponents(type), [&](unsigned i) { return constant(scalar, components[i]); }, type);
}

Value Builder::real(Type type, double value) {
  return constant(type, encodeFloat(value, getWidth(type)));
}

Value Builder::extract(Value value, unsigned index) {
  if (!isa<VectorType>(value.getType()))
    return value;
  Component source = trace({value, index});
  auto vector = dyn_cast<VectorType>(source.value.getType());
  if (!vector)
    return source.value;
  if (source.value.getDefiningOp<UndefOp>())
    return undef(vector.getElementType());
  ExtractOp::Properties properties{source.index};
  return findOrCreate(getName(TypeID::get<ExtractOp>()), vector.getElementType(), source.value,
                      source.index, &properties);
}

Value Builder::gather(ArrayRef<Component> components, Type type) {
  if (components.size() == 1)
    return extract(components[0]);
  SmallVector<Value, kMaxComponents> sources;
  uint64_t swizzle = 0;
  bool isWhole = true;
  for (Component component : components) {
    if (isa<VectorType>(component.value.getType()))
      component = trace(component);
    else
      component.index = 0;
    swizzle |= uint64_t(component.index) << 4 * sources.size();
    isWhole &=
        component.index == sources.size() && (sources.empty() || component.value == sources[0]);
    sources.push_back(component.value);
  }
  if (isWhole && getNumComponents(sources[0].getType()) == sources.size())
    return sources[0];
  if (!type)
    type = getVectorType(getScalarType(sources[0].getType()), sources.size());
  VecOp::Properties properties{int64_t(swizzle)};
  return findOrCreate(getName(TypeID::get<VecOp>()), type, sources, swizzle, &properties);
}

Value Builder::vec(ArrayRef<Value> scalars, Type type) {
  return map(scalars.size(), [&](unsigned i) { return scalars[i]; }, type);
}

Value Builder::map(unsigned count, function_ref<Value(unsigned)> compute, Type type) {
  SmallVector<Component, kMaxComponents> components;
  for (unsigned i = 0; i < count; ++i)
    components.push_back({compute(i)});
  return gather(components, type);
}

Value Builder::slice(Value value, unsigned first, unsigned count) {
  SmallVector<Component, kMaxComponents> components;
  for (unsigned i = 0; i < count; ++i)
    components.push_back({value, first + i});
  return gather(components);
}

Value Builder::splat(Value scalar, unsigned count) {
  return map(count, [&](unsigned) { return scalar; });
}

Value Builder::insert(Value vector, unsigned index, Value scalar) {
  SmallVector<Component, kMaxComponents> components;
  for (unsigned i = 0, count = getNumComponents(vector.getType()); i < count; ++i)
    components.push_back(i == index ? Component{scalar} : Component{vector, i});
  return gather(components, vector.getType());
}

Value Builder::extractAt(Value vector, Value index) {
  unsigned count = getNumComponents(vector.getType());
  if (std::optional<uint64_t> known = getConstant(index))
    return extract(vector, *known < count ? *known : 0);
  Value result = extract(vector, 0);
  for (unsigned i = 1; i < count; ++i)
    result = select(ieq(index, i), extract(vector, i), result);
  return result;
}

Value Builder::insertAt(Value vector, Value index, Value scalar) {
  if (std::optional<uint64_t> known = getConstant(index))
    return insert(vector, std::min<uint64_t>(*known, kMaxComponents), scalar);
  return map(getNumComponents(vector.getType()),
             [&](unsigned i) { return select(ieq(index, i), scalar, extract(vector, i)); });
}

Value Builder::alu(Alu opcode, Type type, ArrayRef<Value> args, AluFlags flags) {
  bool onlyResizes =
      opcode == Alu::Bitcast || opcode == Alu::I2I || opcode == Alu::U2U || opcode == Alu::F2F;
  if (onlyResizes && args[0].getType() == type)
    return args[0];
  if (std::optional<uint64_t> condition =
          opcode == Alu::Select ? getConstant(args[0]) : std::nullopt)
    if (Value chosen = args[*condition ? 1 : 2]; chosen.getType() == type)
      return chosen;
  uint64_t bits[kMaxComponents];
  if (foldAlu(opcode, flags, args, type, bits))
    return constants(type, bits);
  AluOp::Properties properties{flags};
  return findOrCreate(getOperationName(opcode, getContext()), type, args, uint64_t(flags),
                      &properties);
}

Value Builder::apply(Alu opcode, ArrayRef<Operand> operands) {
  const AluInfo &info = getInfo(opcode);
  auto getLiteralType = [&](unsigned index) -> Type {
    char letter = info.args[index].letter;
    if (letter == 'b' || letter == 'w')
      return getInt(letter == 'b' ? 1 : 32);
    for (unsigned i = 0; i < info.arity; ++i)
      if (operands[i].value && info.args[i].letter == letter)
        return getScalarType(operands[i].value.getType());
    return operands[index].isReal ? getFloat(32) : getInt(32);
  };
  SmallVector<Value, kMaxAluArgs> args;
  for (const Operand &operand : operands) {
    Type type = operand.value ? Type() : getLiteralType(args.size());
    args.push_back(!type           ? operand.value
                   : isFloat(type) ? real(type, operand.real)
                                   : constant(type, operand.integer));
  }
  bool onFloats = info.args[0].letter == 'f' || info.args[0].letter == 's';
  return alu(opcode, inferType(opcode, args), args, onFloats ? exactness : AluFlags::None);
}

Value Builder::convert(Alu opcode, Type scalar, Value value, AluFlags rounding) {
  bool onFloats = isFloat(scalar) || isFloat(value.getType());
  return alu(opcode, getVectorType(scalar, getNumComponents(value.getType())), value,
             onFloats ? rounding | exactness : rounding);
}

Value Builder::ifElse(Value condition, TypeRange type, function_ref<Value()> then,
                      function_ref<Value()> otherwise) {
  auto op = IfOp::create(rewriter, loc, type, condition);
  OpBuilder::InsertionGuard guard(rewriter);
  for (auto [block, build] : {std::pair(op.getThen(), then), std::pair(op.getElse(), otherwise)}) {
    rewriter.setInsertionPointToEnd(block);
    Value result = build ? build() : Value();
    YieldOp::create(rewriter, loc, result ? ValueRange(result) : ValueRange());
  }
  return type.empty() ? Value() : op.getResult(0);
}

} // namespace tepui::nir
