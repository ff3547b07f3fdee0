// Makes dxil ops.

#ifndef TEPUI_DIALECTS_DXIL_BUILDER_H
#define TEPUI_DIALECTS_DXIL_BUILDER_H

#include "tepui/dialects/dxil/Ops.h"

namespace tepui::dxil {

/// Inserts ops through an OpBuilder. It passes properties from the stack, which saves the
/// allocation that an OperationState makes for each op.
class Builder {
public:
  Builder(mlir::OpBuilder &builder, mlir::Location location)
      : builder(builder), location(location) {}

  mlir::Type getType(ValueKind kind) { return dxil::getType(location.getContext(), kind); }

  mlir::Value constant(mlir::Type type, uint64_t bits);
  mlir::Value constant(uint32_t value) { return constant(getType(ValueKind::I32), value); }
  mlir::Value binary(BinaryKind kind, mlir::Value lhs, mlir::Value rhs, bool precise = false);
  mlir::Value compare(Predicate predicate, mlir::Value lhs, mlir::Value rhs);
  mlir::Value cast(CastKind kind, mlir::Value input, mlir::Type type);
  mlir::Value select(mlir::Value condition, mlir::Value ifTrue, mlir::Value ifFalse);
  mlir::Value handle(mlir::Value resource, mlir::Value index, bool nonUniform);
  mlir::Value address(mlir::Value array, mlir::Value index);
  mlir::Value load(mlir::Value address);
  void store(mlir::Value address, mlir::Value value);
  mlir::Value atomic(AtomicKind kind, mlir::Value address, mlir::ValueRange values);

  /// Arguments that are left off the end are undefined.
  CallOp call(Opcode opcode, ValueKind overload, llvm::ArrayRef<Argument> arguments,
              bool precise = false);
  /// Calls an operation that has one overload.
  CallOp call(Opcode opcode, llvm::ArrayRef<Argument> arguments = {}) {
    return call(opcode, *CallOp::getOperationInfo(opcode).getOnlyOverload(), arguments);
  }

  void branch(mlir::ValueRange operands, mlir::BlockRange targets, Cases cases = {});

  template <typename Op>
  Op create(typename Op::Properties properties, mlir::TypeRange types = {},
            mlir::ValueRange operands = {}, mlir::BlockRange successors = {}) {
    return llvm::cast<Op>(
        create(mlir::TypeID::get<Op>(), &properties, types, operands, successors));
  }

protected:
  mlir::Operation *create(mlir::TypeID id, mlir::OpaqueProperties properties, mlir::TypeRange types,
                          mlir::ValueRange operands, mlir::BlockRange successors = {});

  mlir::OpBuilder &builder;
  mlir::Location location;
};

} // namespace tepui::dxil

#endif
