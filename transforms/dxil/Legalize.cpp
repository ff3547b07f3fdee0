// Removes what has no defined result in nir, and that the validator rejects.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Builder.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::dxil {

/// undef -> 0
static Value lowerUndefined(nir::Builder &b, nir::UndefOp op) {
  return nir::isNumeric(op.getType()) ? b.constant(op.getType(), 0) : nullptr;
}

/// u2u(undef) -> 0, since DXIL has no 8-bit zero to convert
static Value resizeUndefined(nir::Builder &b, nir::AluOp op) {
  return op.getOperand(0).getDefiningOp<nir::UndefOp>() ? b.constant(op.getType(), 0) : nullptr;
}

/// a / 0 -> ~0, which is what the hardware gives
static Value lowerDivision(nir::Builder &b, nir::AluOp op) {
  Value divisor = op.getOperand(1);
  bool isZero = nir::getConstant(divisor) == 0 || divisor.getDefiningOp<nir::UndefOp>();
  return isZero ? b.constant(op.getType(), ~uint64_t(0)) : nullptr;
}

/// f(constant) -> its value
static Value foldIndefinite(nir::Builder &b, nir::AluOp op) {
  uint64_t bits[nir::kMaxComponents];
  if (!nir::foldAlu(op.getOpcode(), op.getFlags(), op.getOperand(0), op.getType(), bits))
    return nullptr;
  return b.constants(op.getType(), bits);
}

void populateLegalizePatterns(RewritePatternSet &patterns) {
  // These come before any pattern that converts the op.
  constexpr unsigned benefit = 2;
  nir::addLowering<nir::UndefOp>(patterns, lowerUndefined);
  for (Alu opcode : {Alu::I2I, Alu::U2U})
    nir::addLowering(patterns, opcode, resizeUndefined, benefit);
  for (Alu opcode : {Alu::IDiv, Alu::UDiv, Alu::IRem, Alu::IMod, Alu::UMod})
    nir::addLowering(patterns, opcode, lowerDivision, benefit);
  for (Alu opcode : {Alu::FLog2, Alu::FAsin, Alu::FAcos})
    nir::addLowering(patterns, opcode, foldIndefinite, benefit);
}

} // namespace tepui::dxil
