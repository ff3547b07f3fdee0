// Makes dxil ops.

#include "tepui/dialects/dxil/Builder.h"

using namespace mlir;

namespace tepui::dxil {

Operation *Builder::create(TypeID id, OpaqueProperties properties, TypeRange types,
                           ValueRange operands, BlockRange successors) {
  MLIRContext *context = builder.getContext();
  return builder.insert(Operation::create(location, *RegisteredOperationName::lookup(id, context),
                                          types, operands, DictionaryAttr::get(context), properties,
                                          successors, /*numRegions=*/0));
}

Value Builder::constant(Type type, uint64_t bits) { return create<ConstantOp>({bits}, type); }

Value Builder::binary(BinaryKind kind, Value lhs, Value rhs, bool precise) {
  return create<BinaryOp>({kind, precise}, lhs.getType(), {lhs, rhs});
}

Value Builder::compare(Predicate predicate, Value lhs, Value rhs) {
  return create<CompareOp>({predicate}, getType(ValueKind::I1), {lhs, rhs});
}

Value Builder::cast(CastKind kind, Value input, Type type) {
  return create<CastOp>({kind}, type, input);
}

Value Builder::select(Value condition, Value ifTrue, Value ifFalse) {
  return create<SelectOp>({}, ifTrue.getType(), {condition, ifTrue, ifFalse});
}

Value Builder::handle(Value resource, Value index, bool nonUniform) {
  Value operands[] = {resource, index};
  return create<HandleOp>({nonUniform}, getType(ValueKind::Handle),
                          ArrayRef(operands, index ? 2 : 1));
}

Value Builder::address(Value array, Value index) {
  return create<AddressOp>({}, PointerType::get(builder.getContext()), {array, index});
}

Value Builder::load(Value address) {
  return create<LoadOp>({}, getType(getArray(address).getInfo().type), address);
}

void Builder::store(Value address, Value value) { create<StoreOp>({}, {}, {address, value}); }

Value Builder::atomic(AtomicKind kind, Value address, ValueRange values) {
  SmallVector<Value, 3> operands = {address};
  llvm::append_range(operands, values);
  return create<AtomicOp>({kind}, values[0].getType(), operands);
}

CallOp Builder::call(Opcode opcode, ValueKind overload, ArrayRef<Argument> arguments,
                     bool precise) {
  const OperationInfo &operation = CallOp::getOperationInfo(opcode);
  Call call;
  call.opcode = opcode;
  call.overload = overload;
  call.precise = precise;
  SmallVector<Value, OperationInfo::maxParameters> operands;
  unsigned immediates = 0;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    if (argument.value) {
      call.operandMask |= 1u << position;
      operands.push_back(argument.value);
    } else if (argument.immediate) {
      call.immediateMask |= 1u << position;
      call.immediates[immediates++] = *argument.immediate;
    }
  }
  SmallVector<Type, 5> types;
  for (ValueKind kind : operation.results)
    types.push_back(getType(resolve(kind, overload)));
  return create<CallOp>({call}, types, operands);
}

void Builder::branch(ValueRange operands, BlockRange targets, Cases cases) {
  create<BranchOp>({std::move(cases)}, {}, operands, targets);
}

} // namespace tepui::dxil
