// Brings the argument of a sine or cosine into the range of the instruction.

#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {

// fsin(x) -> SIN(fract(x / 2 pi + 0.5) - 0.5)
// From R700 on, the instruction counts in turns.
static Value lowerTrig(nir::Builder &b, nir::AluOp op) {
  if (!op.getType().isF32())
    return nullptr;
  Value turns = b.fadd(b.ffract(b.fmad(op.getOperand(0), llvm::numbers::inv_pi / 2, 0.5)), -0.5);
  AluOpcode opcode = op.getOpcode() == nir::Alu::FSin ? AluOpcode::SIN : AluOpcode::COS;
  return emit<AluOp>(b, opcode, op.getType(), {turns});
}

void populateLowerTrigPatterns(RewritePatternSet &patterns) {
  for (nir::Alu opcode : {nir::Alu::FSin, nir::Alu::FCos})
    nir::addLowering(patterns, opcode, lowerTrig);
}

} // namespace tepui::r600
