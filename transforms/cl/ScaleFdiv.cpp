// Both targets divide by multiplying with a reciprocal, which is flushed to zero for a divisor
// above 2^126 and is infinite for a subnormal one.

#include "tepui/transforms/cl/Kernel.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::opencl {

static constexpr double kLarge = 0x1p126, kSmall = 0x1p-126, kDown = 0.25, kUp = 0x1p24;

/// Whether this pattern made the divisor, or it is a constant in range.
static bool isInRange(Value divisor) {
  uint64_t bits[nir::kMaxComponents];
  if (nir::getConstants(divisor, bits))
    return llvm::all_of(ArrayRef(bits, nir::getNumComponents(divisor.getType())), [](uint64_t one) {
      double magnitude = std::fabs(nir::decodeFloat(one, 32));
      return !std::isfinite(magnitude) || magnitude == 0 ||
             (magnitude >= kSmall && magnitude <= kLarge);
    });
  nir::AluOp product = nir::matchAlu(divisor, Alu::FMul);
  return product && llvm::any_of(product.getArgs(), [](Value factor) {
           nir::AluOp choice = nir::matchAlu(factor, Alu::Select);
           nir::AluOp test = choice ? nir::matchAlu(choice.getOperand(0), Alu::FLt) : nullptr;
           return test && nir::getConstant(test.getOperand(0)) == nir::encodeFloat(kLarge, 32) &&
                  nir::getConstant(choice.getOperand(1)) == nir::encodeFloat(kDown, 32);
         });
}

// x / y -> (x * s) / (y * s), where s is 1/4 for a large y, 2^24 for a small one, and else 1
static Value scaleDivision(nir::Builder &b, nir::AluOp op) {
  Value x = op.getOperand(0), y = op.getOperand(1);
  if (!op.isExact() || nir::getWidth(op.getType()) != 32 || isInRange(y))
    return nullptr;
  Value magnitude = b.fabs(y), isLarge = b.flt(kLarge, magnitude);
  Value scale = b.select(isLarge, kDown, b.select(b.flt(magnitude, kSmall), kUp, 1.0));
  x = b.fmul(x, scale);
  return b.fdiv(x, b.fmul(y, scale));
}

void populateScaleFdivPatterns(RewritePatternSet &patterns) {
  nir::addLowering(patterns, Alu::FDiv, scaleDivision);
}

} // namespace tepui::opencl
