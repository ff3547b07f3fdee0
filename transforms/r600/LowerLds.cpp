// Turns accesses to shared memory into instructions of the local data share.

#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Atomic;

namespace tepui::r600 {

/// Runs an instruction that queues a word, and takes that from the queue.
static Value exchange(nir::Builder &b, AluOpcode opcode, Type type, ArrayRef<Arg> args) {
  Value queued = emit<AluOp>(b, opcode, b.rewriter.getNoneType(), args);
  Instruction pop(AluOpcode::MOV);
  pop.isVolatile = opcode != AluOpcode::LDS_READ_RET;
  return emit<AluOp>(b, pop, type, {Source{Source::Queue}}, queued);
}

// load_mem shared[a] -> vec(LDS_READ_RET(a), LDS_READ_RET(a + 4), ...)
static Value lowerLoad(nir::Builder &b, nir::LoadMemOp op) {
  if (op.getMode() != nir::Mode::Shared || !hasWords(op.getType()))
    return nullptr;
  return b.map(nir::getNumComponents(op.getType()), [&](unsigned i) {
    return exchange(b, AluOpcode::LDS_READ_RET, nir::getScalarType(op.getType()),
                    {b.iadd(op.getOffset(), op.getBase() + 4 * i)});
  });
}

// store_mem shared[a], vec(x, y, z) -> LDS_WRITE_REL(a, x, y); LDS_WRITE(a + 8, z)
static bool lowerStore(nir::Builder &b, nir::StoreMemOp op) {
  Value value = op.getValue();
  if (op.getMode() != nir::Mode::Shared || !hasWords(value.getType()))
    return false;
  for (unsigned i = 0, count = nir::getNumComponents(value.getType()); i < count; i += 2) {
    Args args = {b.iadd(op.getOffset(), op.getBase() + 4 * i), b.extract(value, i)};
    if (i + 1 < count)
      args.push_back(b.extract(value, i + 1));
    emit<AluOp>(b, i + 1 < count ? AluOpcode::LDS_WRITE_REL : AluOpcode::LDS_WRITE, {}, args);
  }
  return true;
}

static Value lowerAtomic(nir::Builder &b, nir::AtomicMemOp op) {
  using O = AluOpcode;
  // By nir::Atomic.
  static constexpr O kOpcodes[] = {O::LDS_OR_RET,       O::LDS_XCHG_RET,     O::LDS_XCHG_RET,
                                   O::LDS_CMP_XCHG_RET, O::LDS_ADD_RET,      O::LDS_MIN_INT_RET,
                                   O::LDS_MAX_INT_RET,  O::LDS_MIN_UINT_RET, O::LDS_MAX_UINT_RET,
                                   O::LDS_AND_RET,      O::LDS_OR_RET,       O::LDS_XOR_RET};
  if (op.getMode() != nir::Mode::Shared || !hasWords(op.getType()) || op.getKind() > Atomic::Ixor)
    return nullptr;
  // The expected value comes before the new one.
  Args args = {op.getOffset()};
  llvm::append_range(args, llvm::reverse(op.getData()));
  if (op.getKind() == Atomic::Load)
    args.push_back(b.i32(0));
  return exchange(b, kOpcodes[unsigned(op.getKind())], op.getType(), args);
}

void populateLowerLdsPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::LoadMemOp>(patterns, lowerLoad);
  nir::addLowering<nir::StoreMemOp>(patterns, lowerStore);
  nir::addLowering<nir::AtomicMemOp>(patterns, lowerAtomic);
}

} // namespace tepui::r600
