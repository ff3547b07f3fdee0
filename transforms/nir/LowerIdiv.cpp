// Divides integers with multiplications.

#include "tepui/transforms/nir/Expansion.h"

#include "llvm/Support/DivisionByConstantInfo.h"

using namespace mlir;

namespace tepui::nir {
namespace {

//===-- By constants (Granlund and Montgomery, 1994) ----------------------------------------===//

APInt getDivisor(Value y) { return APInt(getWidth(y), *getConstant(y)); }
Value shiftRight(Builder &b, Value x, unsigned count) { return count ? b.ushr(x, count) : x; }

Value udivByConstant(Builder &b, Value x, Value y) {
  APInt divisor = getDivisor(y);
  if (divisor.isPowerOf2())
    return shiftRight(b, x, divisor.logBase2());
  auto magic = llvm::UnsignedDivisionByConstantInfo::get(divisor);
  Value quotient = b.umul_high(shiftRight(b, x, magic.PreShift), magic.Magic.getZExtValue());
  if (magic.IsAdd)
    quotient = b.iadd(b.ushr(b.isub(x, quotient), 1), quotient);
  return shiftRight(b, quotient, magic.PostShift);
}

Value idivByConstant(Builder &b, Value x, Value y) {
  APInt divisor = getDivisor(y), magnitude = divisor.abs();
  if (magnitude.isPowerOf2()) {
    // A shift rounds down, so what is negative is raised first.
    if (!magnitude.isOne())
      x = b.ishr(b.select(b.ilt(x, 0), b.iadd(x, magnitude.getZExtValue() - 1), x),
                 magnitude.logBase2());
    return divisor.isNegative() ? b.ineg(x) : x;
  }
  auto magic = llvm::SignedDivisionByConstantInfo::get(divisor);
  Value quotient = b.imul_high(x, magic.Magic.getZExtValue());
  if (magic.Magic.isNegative() != divisor.isNegative())
    quotient = divisor.isNegative() ? b.isub(quotient, x) : b.iadd(quotient, x);
  if (magic.ShiftAmount)
    quotient = b.ishr(quotient, magic.ShiftAmount);
  return b.iadd(quotient, b.ushr(quotient, getWidth(x) - 1));
}

Value umodByConstant(Builder &b, Value x, Value y) {
  return getDivisor(y).isPowerOf2() ? b.iand(x, b.isub(y, 1))
                                    : b.isub(x, b.imul(udivByConstant(b, x, y), y));
}

Value iremByConstant(Builder &b, Value x, Value y) {
  return b.isub(x, b.imul(idivByConstant(b, x, y), y));
}

Value imodByConstant(Builder &b, Value x, Value y) {
  APInt divisor = getDivisor(y);
  if (!divisor.isNegative() && divisor.isPowerOf2())
    return umodByConstant(b, x, y);
  // Neither candidate waits for the other.
  Value product = b.imul(idivByConstant(b, x, y), y), rest = b.isub(x, product);
  return b.select(divisor.isNegative() ? b.ilt(0, rest) : b.ilt(rest, 0),
                  b.isub(b.iadd(x, y), product), rest);
}

constexpr Expansion kByConstants[] = {
    {Alu::UDiv, udivByConstant}, {Alu::IDiv, idivByConstant}, {Alu::UMod, umodByConstant},
    {Alu::IRem, iremByConstant}, {Alu::IMod, imodByConstant},
};

bool hasConstantDivisor(AluOp op) {
  uint64_t divisors[kMaxComponents];
  Value y = op.getOperand(1);
  return getConstants(y, divisors) && getWidth(y) > 1 &&
         !llvm::is_contained(ArrayRef(divisors, getNumComponents(y.getType())), 0);
}

//===-- By anything (Rodeheffer, "Software Integer Division", 2008) -------------------------===//

// A float reciprocal and a step of Newton's method give a quotient that is at most two too low.
// The scale is low enough for a reciprocal that is off by the 2.5 ULP that Vulkan allows.
Value divide(Builder &b, Value x, Value y, bool wantsRemainder) {
  unsigned width = getWidth(x);
  x = resize(b, x, 32);
  y = resize(b, y, 32);
  Value estimate = b.fmul(b.frcp(b.convert(Alu::U2F, b.getFloat(32), y)), 0x1p32 - 2048);
  Value inverse = b.convert(Alu::F2U, x.getType(), estimate);
  inverse = b.iadd(inverse, b.umul_high(inverse, b.imul(b.ineg(y), inverse)));
  Value quotient = b.umul_high(x, inverse), rest = b.isub(x, b.imul(quotient, y));
  for (int step = 0; step < 2; ++step) {
    if (!wantsRemainder)
      quotient = b.select(b.uge(rest, y), b.iadd(quotient, 1), quotient);
    // A difference that wraps is the greater.
    rest = b.umin(rest, b.isub(rest, y));
  }
  return resize(b, wantsRemainder ? rest : quotient, width);
}
Value udiv(Builder &b, Value x, Value y) { return divide(b, x, y, false); }
Value umod(Builder &b, Value x, Value y) { return divide(b, x, y, true); }

constexpr Expansion kByAnything[] = {
    {Alu::UDiv, udiv}, {Alu::UMod, umod}, {Alu::IDiv, expandIdiv}, {Alu::IRem, expandIrem}};

bool fitsWord(AluOp op) { return getWidth(op.getType()) <= 32; }

} // namespace

Value expandIdiv(Builder &b, Value x, Value y) {
  Value quotient = b.udiv(b.iabs(x), b.iabs(y));
  return b.select(b.ilt(b.ixor(x, y), 0), b.ineg(quotient), quotient);
}

Value expandIrem(Builder &b, Value x, Value y) {
  Value rest = b.umod(b.iabs(x), b.iabs(y));
  return b.select(b.ilt(x, 0), b.ineg(rest), rest);
}

void populateLowerIdivPatterns(RewritePatternSet &patterns, bool constantsOnly) {
  for (const Expansion &expansion : kByConstants)
    addExpansion(patterns, expansion, kExpandBenefit + 1, hasConstantDivisor);
  if (constantsOnly)
    return;
  for (const Expansion &expansion : kByAnything)
    addExpansion(patterns, expansion, kExpandBenefit, fitsWord);
  populateLowerAluPatterns(patterns, Alu::IMod, fitsWord);
}

} // namespace tepui::nir
