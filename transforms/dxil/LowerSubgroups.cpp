// Expands the subgroup values and operations that DXIL lacks.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/dxil/Support.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Combine;
using tepui::nir::Scan;
using tepui::nir::Subgroup;
using tepui::nir::SystemValue;

namespace tepui::dxil {

/// Direct3D does not say how a group of several dimensions is divided into waves, so at the start
/// of the shader each wave draws a number.
static Value drawSubgroupId(nir::Builder &b, nir::ShaderOp shader) {
  OpBuilder::InsertionGuard guard(b.rewriter);
  b.rewriter.setInsertionPoint(&*llvm::find_if_not(*shader.getBody(), llvm::IsaPred<nir::ConstOp>));
  Type i32 = b.getInt(32);
  Value zero = b.i32(0);
  Value variable =
      nir::VarOp::create(b.rewriter, b.loc, nir::ArrayType::get(i32, 1), nir::Mode::Shared);
  Value counter = nir::deref(b, variable, zero);
  b.ifElse(b.ieq(b.systemValue(SystemValue::LocalIndex), zero), {}, [&] {
    nir::store(b, counter, zero);
    return Value();
  });
  b.make<nir::BarrierOp>(nir::Scope::Workgroup, nir::Scope::Workgroup, nir::Memories::Shared);
  Value number = b.ifElse(
      b.make<nir::SubgroupOp>(b.getInt(1), Subgroup::Elect, ValueRange()), i32,
      [&] { return b.make<nir::AtomicOp>(i32, nir::Atomic::Iadd, counter, b.i32(1)); },
      [&] { return zero; });
  Value id = b.make<nir::SubgroupOp>(i32, Subgroup::BroadcastFirst, number);
  shader.walk([&](nir::SystemValueOp op) {
    if (op.getKind() == SystemValue::SubgroupId)
      b.rewriter.replaceAllUsesWith(op.getResult(), id);
  });
  return id;
}

/// num_subgroups -> ceil(threads / subgroup_size);  subgroup_id -> local_index / subgroup_size
static Value lowerSystemValue(nir::Builder &b, nir::SystemValueOp op) {
  if (op.getKind() != SystemValue::SubgroupId && op.getKind() != SystemValue::NumSubgroups)
    return nullptr;
  auto shader = op->getParentOfType<nir::ShaderOp>();
  ArrayRef<int32_t> size = shader.getGroupSize().value_or(ArrayRef<int32_t>());
  if (size.empty())
    return nullptr;
  uint32_t threads = uint32_t(size[0]) * size[1] * size[2];
  if (op.getKind() == SystemValue::SubgroupId && threads != uint32_t(size[0]))
    return drawSubgroupId(b, shader);
  Value lanes = b.systemValue(SystemValue::SubgroupSize);
  return b.udiv(op.getKind() == SystemValue::SubgroupId ? b.systemValue(SystemValue::LocalIndex)
                                                        : b.iadd(lanes, threads - 1),
                lanes);
}

/// Every lane reads each active lane in turn, and combines those that count for it.
static Value scanByLoop(nir::Builder &b, nir::ScanOp op) {
  Type type = op.getType();
  Value active = b.make<nir::SubgroupOp>(nir::getVectorType(b.getInt(32), 4), Subgroup::Ballot,
                                         b.boolean(true));
  Value self = b.systemValue(SystemValue::SubgroupLane);
  Value lanes = b.systemValue(SystemValue::SubgroupSize);
  return buildOpenLoop(
      b, type, {b.i32(0), b.constant(type, op.getIdentity())}, [&](ValueRange carried) {
        Value lane = carried[0], total = carried[1];
        breakIf(b, b.uge(lane, lanes), total);
        Value other =
            b.make<nir::SubgroupOp>(type, Subgroup::Broadcast, ValueRange{op.getValue(), lane});
        Value counts = b.ine(b.iand(b.ushr(b.extractAt(active, b.ushr(lane, 5)), lane), 1), 0);
        if (op.getCluster())
          counts = b.iand(counts, b.ult(b.ixor(lane, self), op.getCluster()));
        if (op.getKind() != Scan::Reduce)
          counts = b.iand(counts,
                          op.getKind() == Scan::Inclusive ? b.uge(self, lane) : b.ult(lane, self));
        Value combined = b.select(counts, b.apply(op.getOpcode(), {total, other}), total);
        return SmallVector<Value, 2>{b.iadd(lane, 1), combined};
      });
}

static Value lowerScan(nir::Builder &b, nir::ScanOp op) {
  Combine combine = op.getCombine();
  b.exactness = nir::AluFlags::Exact;
  bool hasPrefix =
      llvm::is_contained({Combine::Iadd, Combine::Imul, Combine::Fadd, Combine::Fmul}, combine);
  if (op.getCluster() || (op.getKind() != Scan::Reduce && !hasPrefix))
    return scanByLoop(b, op);
  // inclusive(x) -> exclusive(x) combined with x
  if (op.getKind() == Scan::Inclusive)
    return b.apply(op.getOpcode(),
                   {b.make<nir::ScanOp>(op.getType(), Scan::Exclusive, combine, op.getValue(), 0),
                    op.getValue()});
  if (nir::getWidth(op.getType()) != 8)
    return nullptr;
  bool isSigned = combine == Combine::Imin || combine == Combine::Imax;
  Value wide = b.convert(isSigned ? Alu::I2I : Alu::U2U, b.getInt(32), op.getValue());
  return b.convert(Alu::U2U, b.getInt(8),
                   b.make<nir::ScanOp>(wide.getType(), op.getKind(), combine, wide, 0));
}

/// op(byte) -> op(byte as 32 bits)
static Value widenBytes(nir::Builder &b, nir::SubgroupOp op) {
  if (!op.getNumOperands() || nir::getWidth(op.getOperand(0).getType()) != 8)
    return nullptr;
  SmallVector<Value, 2> args(op.getArgs());
  args[0] = b.convert(Alu::U2U, b.getInt(32), args[0]);
  if (op.getKind() == Subgroup::AllEqual)
    return b.make<nir::SubgroupOp>(op.getType(), op.getKind(), args);
  return b.convert(Alu::U2U, b.getInt(8),
                   b.make<nir::SubgroupOp>(args[0].getType(), op.getKind(), args));
}

void populateLowerSubgroupsPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::SystemValueOp>(patterns, lowerSystemValue);
  nir::addLowering<nir::ScanOp>(patterns, lowerScan);
  nir::addLowering<nir::SubgroupOp>(patterns, widenBytes);
}

} // namespace tepui::dxil
