// Converts what involves other invocations or the stage: derivatives, waves, barriers, discards and
// geometry streams.

#include "tepui/conversions/nir_to_dxil/Emitter.h"

using namespace mlir;
using tepui::nir::Combine;
using tepui::nir::Subgroup;

namespace tepui::dxil {

static LogicalResult convertDerivative(nir::DerivativeOp op, Emitter &e) {
  // Where the source leaves the choice, fine derivatives are right for either.
  constexpr Opcode opcodes[] = {Opcode::DerivFineX,   Opcode::DerivFineY, Opcode::DerivCoarseX,
                                Opcode::DerivCoarseY, Opcode::DerivFineX, Opcode::DerivFineY};
  if (nir::getWidth(op.getType()) == 64)
    return e.reject("a derivative of a double");
  return e.replace([&](unsigned i) {
    Value x = e.getComponent(op.getValue(), i);
    return getBits(x) ? e.constant(x.getType(), 0)
                      : e.callOn(opcodes[unsigned(op.getKind())], x, {x});
  });
}

static LogicalResult convertDiscard(nir::DiscardOp op, Emitter &e) {
  if (op.getKind() != nir::Discard::Demote)
    return e.reject("a discard that ends the invocation");
  e.call(Opcode::Discard, {op.getCondition()});
  return e.erase();
}

static LogicalResult convertIsHelper(nir::IsHelperOp op, Emitter &e) {
  return e.replace(e.call(Opcode::IsHelperLane).getResult(0));
}

static LogicalResult convertBarrier(nir::BarrierOp op, Emitter &e) {
  using nir::Memories;
  auto shader = op->getParentOfType<ShaderOp>();
  bool hasGroup = !shader || shader.getInfo().stage == Stage::Compute;
  unsigned mode = 0;
  if (bitEnumContainsAny(op.getMemories(), Memories::Buffer | Memories::Image))
    mode |= hasGroup && op.getMemory() < nir::Scope::Device ? GroupFence : GlobalFence;
  if (hasGroup && bitEnumContainsAny(op.getMemories(), Memories::Shared))
    mode |= SharedFence;
  // A barrier that waits must also order some memory.
  if (hasGroup && op.getExecution() >= nir::Scope::Workgroup)
    mode |= mode ? SyncGroup : SyncGroup | SharedFence;
  if (mode)
    e.call(Opcode::Barrier, {mode});
  return e.erase();
}

template <typename Op, Opcode O>
static LogicalResult convertStreamOp(Op op, Emitter &e) {
  e.call(O, {op.getStream()});
  return e.erase();
}

/// Calls an operation on `x`, through 32 bits if it has no overload for a boolean.
static Value callWave(Emitter &e, Opcode opcode, Value x, Argument second = {},
                      Argument third = {}) {
  const OperationInfo &operation = CallOp::getOperationInfo(opcode);
  bool widens = !(operation.overloads & maskOf({getKind(x.getType())}));
  if (widens)
    x = e.resize(x, e.getType(ValueKind::I32));
  Argument arguments[] = {x, second, third};
  Value result = e.callOn(opcode, x, ArrayRef(arguments, operation.parameters.count));
  return widens ? e.compare(Predicate::Ne, result, e.constant(0)) : result;
}

static LogicalResult convertSubgroup(nir::SubgroupOp op, Emitter &e) {
  Value x = op.getNumOperands() ? op.getOperand(0) : nullptr;
  if (x && nir::getWidth(x.getType()) == 8)
    return e.reject("an 8-bit subgroup operation");
  auto forEachComponent = [&](Opcode opcode, Argument argument = {}) {
    return e.replace(
        [&](unsigned i) { return callWave(e, opcode, e.getComponent(x, i), argument); });
  };
  switch (op.getKind()) {
  case Subgroup::Elect:
    return e.replace(e.call(Opcode::WaveIsFirstLane).getResult(0));
  case Subgroup::All:
    return e.replace(e.call(Opcode::WaveAllTrue, {x}).getResult(0));
  case Subgroup::Any:
    return e.replace(e.call(Opcode::WaveAnyTrue, {x}).getResult(0));
  case Subgroup::AllEqual: {
    Value all;
    for (unsigned i = 0; i < nir::getNumComponents(x.getType()); ++i) {
      Value equal = callWave(e, Opcode::WaveActiveAllEqual, e.getComponent(x, i));
      all = all ? e.binary(BinaryKind::And, all, equal) : equal;
    }
    return e.replace(all);
  }
  case Subgroup::Ballot: {
    CallOp ballot = e.call(Opcode::WaveActiveBallot, {x});
    return e.replace([&](unsigned i) { return ballot.getResult(i); });
  }
  case Subgroup::BroadcastFirst:
    return forEachComponent(Opcode::WaveReadLaneFirst);
  case Subgroup::Broadcast:
  case Subgroup::Shuffle:
    return forEachComponent(Opcode::WaveReadLaneAt, op.getOperand(1));
  case Subgroup::QuadBroadcast:
    return forEachComponent(Opcode::QuadReadLaneAt, op.getOperand(1));
  default:
    return forEachComponent(Opcode::QuadOp, unsigned(op.getKind()) - unsigned(Subgroup::QuadSwapX));
  }
}

static LogicalResult convertScan(nir::ScanOp op, Emitter &e) {
  enum { Sum, Product, Min, Max };
  enum { And, Or, Xor };
  // The operation and its argument for each nir::Combine.
  constexpr uint8_t codes[] = {Sum, Product, Min, Max,     Min, Max, And,
                               Or,  Xor,     Sum, Product, Min, Max};
  Combine combine = op.getCombine();
  bool isBitwise = combine >= Combine::Iand && combine <= Combine::Ixor;
  bool isUnsigned = combine == Combine::Umin || combine == Combine::Umax;
  unsigned code = codes[unsigned(combine)];
  bool reduces = op.getKind() == nir::Scan::Reduce;
  if (op.getCluster() || nir::getWidth(op.getType()) == 8 ||
      (!reduces && (op.getKind() == nir::Scan::Inclusive || isBitwise || code > Product)))
    return e.reject("this subgroup scan");
  Opcode opcode = isBitwise ? Opcode::WaveActiveBit
                  : reduces ? Opcode::WaveActiveOp
                            : Opcode::WavePrefixOp;
  return e.replace([&](unsigned i) {
    return callWave(e, opcode, e.getComponent(op.getValue(), i), code, isUnsigned);
  });
}

void populateInvocationPatterns(RewritePatternSet &patterns) {
  addConversion<convertDerivative>(patterns);
  addConversion<convertDiscard>(patterns);
  addConversion<convertIsHelper>(patterns);
  addConversion<convertBarrier>(patterns);
  addConversion<convertStreamOp<nir::EmitVertexOp, Opcode::EmitStream>>(patterns);
  addConversion<convertStreamOp<nir::EndPrimitiveOp, Opcode::CutStream>>(patterns);
  addConversion<convertSubgroup>(patterns);
  addConversion<convertScan>(patterns);
}

} // namespace tepui::dxil
