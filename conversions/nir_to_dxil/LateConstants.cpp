// Hides from the validator the constants that it rejects and that nir could not see.
//
// A system value, a load from beyond a buffer or a merge may turn out constant after its users have
// been converted. The validator takes no notice of the same number if an instruction computes it.

#include "tepui/conversions/nir_to_dxil/Steps.h"

#include <cmath>

using namespace mlir;

namespace tepui::dxil {

static bool isRejected(CallOp call, Value operand, uint64_t bits) {
  const OperationInfo &operation = call.getOperationInfo();
  auto isAt = [&](unsigned position) { return call.getArgument(position).value == operand; };
  // Rows and vertices that were known in time are immediates.
  if (operation.has(OperationInfo::Element))
    return isAt(1) || (operation.opcode == Opcode::LoadInput && isAt(3));
  if (operation.opcode == Opcode::CBufferLoadLegacy)
    return bits >= getResource(call.getOperand(0)).getInfo().size / 16;
  if (operation.opcode == Opcode::SampleBias || operation.opcode == Opcode::SampleCmpBias) {
    double bias = nir::decodeFloat(bits, 32);
    return isAt(operation.parameters.count - 2) && (bias < kLeastBias || bias > kGreatestBias);
  }
  return rejectsInfinity(operation.opcode) &&
         std::isinf(nir::decodeFloat(bits, nir::getWidth(operand.getType())));
}

static bool isRejected(OpOperand &use, uint64_t bits) {
  Operation *user = use.getOwner();
  if (auto call = dyn_cast<CallOp>(user))
    return isRejected(call, use.get(), bits);
  if (auto binary = dyn_cast<BinaryOp>(user))
    return !bits && binary.getKind() >= BinaryKind::UDiv && binary.getKind() <= BinaryKind::SRem &&
           use.getOperandNumber() == 1;
  if (auto address = dyn_cast<AddressOp>(user))
    return bits >= getArray(address).getInfo().length;
  if (auto handle = dyn_cast<HandleOp>(user)) {
    const Resource &range = getResource(handle).getInfo();
    return bits < range.firstRegister || bits > range.getLastRegister();
  }
  return false;
}

void hideRejectedConstants(FunctionOp function) {
  SmallVector<OpOperand *> rejected;
  for (ConstantOp constant : function.getBody().getOps<ConstantOp>())
    for (OpOperand &use : constant->getUses())
      if (isRejected(use, constant.getBits()))
        rejected.push_back(&use);
  for (OpOperand *use : rejected) {
    OpBuilder builder(use->getOwner());
    Builder b(builder, use->getOwner()->getLoc());
    Value value = use->get();
    bool isFloat = isa<FloatType>(value.getType());
    use->set(b.binary(isFloat ? BinaryKind::FAdd : BinaryKind::Add, value,
                      b.constant(value.getType(), 0), /*precise=*/isFloat));
  }
}

} // namespace tepui::dxil
