// Brings the argument of a sine or cosine into the range of the instruction.

#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {

// fsin(x) -> SIN(fract(x / 2 pi + 0.5) - 0.5)
// From R700 on, the instruction counts in turns. On R600 it takes radians from -pi to pi.
static Value lowerTrig(nir::Builder &b, nir::AluOp op) {
  if (!op.getType().isF32())
    return nullptr;
  using llvm::numbers::pi;
  Value part = b.ffract(b.fmad(op.getOperand(0), 0.5 / pi, 0.5));
  Value angle =
      getChip(b).generation == Generation::R600 ? b.fmad(part, 2 * pi, -pi) : b.fadd(part, -0.5);
  AluOpcode opcode = op.getOpcode() == nir::Alu::FSin ? AluOpcode::SIN : AluOpcode::COS;
  return emit<AluOp>(b, opcode, op.getType(), {angle});
}

void populateLowerTrigPatterns(RewritePatternSet &patterns) {
  for (nir::Alu opcode : {nir::Alu::FSin, nir::Alu::FCos})
    nir::addLowering(patterns, opcode, lowerTrig);
}

} // namespace tepui::r600
