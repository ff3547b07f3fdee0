// Computes the double operations that a target lacks from more basic ones. Those in turn come
// from integers in SoftFloat.cpp.

#include "tepui/transforms/nir/Expansion.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;

namespace tepui::nir {
namespace {

constexpr uint32_t kSign = 0x80000000;

Value fneg(Builder &b, Value x) { return withTopWord(b, x, b.ixor(getTopWord(b, x), kSign)); }
Value fabs(Builder &b, Value x) { return withTopWord(b, x, b.iand(getTopWord(b, x), ~kSign)); }
Value fsub(Builder &b, Value x, Value y) { return b.fadd(x, fneg(b, y)); }
Value fsat(Builder &b, Value x) { return b.fmin(b.fmax(x, 0), 1); }

// A NaN loses to a number, and of two zeros the negative one is the lesser.
template <bool IsMin>
Value extreme(Builder &b, Value x, Value y) {
  b.exactness = AluFlags::Exact;
  Value lesser = IsMin ? x : y, greater = IsMin ? y : x;
  Value wins = b.select(b.feq(x, y), hasSign(b, lesser), b.flt(lesser, greater));
  return b.select(b.ior(wins, b.fne(y, y)), x, y);
}

//===-- Rounding ----------------------------------------------------------------------------===//

// Clears the bits below the point, and all but the sign if there are none above.
Value ftrunc(Builder &b, Value x) {
  auto [low, high] = split(b, x);
  Value whole = b.isub(b.ubit_extract(high, 20, 11), 1023);
  Value highMask = b.select(b.ilt(whole, 0), kSign, b.ishr(0xfff00000, b.imin(whole, 20)));
  Value lowMask = b.select(b.ilt(whole, 21), 0, b.ishr(kSign, b.imin(b.isub(whole, 21), 31)));
  return join(b, x.getType(), {b.iand(low, lowMask), b.iand(high, highMask)});
}

Value ffloor(Builder &b, Value x) {
  Value whole = b.ftrunc(x);
  return b.select(b.flt(x, whole), b.fadd(whole, -1), whole);
}

Value fceil(Builder &b, Value x) {
  Value whole = b.ftrunc(x);
  return b.select(b.flt(whole, x), b.fadd(whole, 1), whole);
}

// A sum with 2^52 has no bits below the point, so the addition does the rounding.
Value fround(Builder &b, Value x) {
  b.exactness = AluFlags::Exact;
  Value magnitude = b.fabs(x), whole = b.fadd(b.fadd(magnitude, 0x1p52), -0x1p52);
  whole = withTopWord(b, whole, b.ior(getTopWord(b, whole), b.iand(getTopWord(b, x), kSign)));
  return b.select(b.flt(magnitude, 0x1p52), whole, x);
}

//===-- Quotients and roots -----------------------------------------------------------------===//
// Each refines an estimate in single precision, of a significand so that no range is exceeded.
// The estimate is already right for zeros, infinities and NaN.

Value estimate(Builder &b, Alu opcode, Value x) {
  Value single = b.apply(opcode, {b.convert(Alu::F2F, b.getFloat(32), x)});
  return b.convert(Alu::F2F, x.getType(), single);
}

// Newton's method for 1 / y, and a correction of x / y by its remainder.
Value fdiv(Builder &b, Value x, Value y) {
  b.exactness = AluFlags::Exact;
  Value top = b.frexp_sig(x), bottom = b.frexp_sig(y), negated = b.fneg(bottom);
  Value inverse = estimate(b, Alu::FRcp, bottom), rough = b.fmul(top, inverse);
  for (int step = 0; step < 2; ++step)
    inverse = b.ffma(b.ffma(negated, inverse, 1), inverse, inverse);
  Value quotient = b.fmul(top, inverse);
  quotient = b.ffma(b.ffma(negated, quotient, top), inverse, quotient);
  quotient = b.select(b.flt(0, b.fabs(quotient)), quotient, rough);
  return b.ldexp(quotient, b.isub(b.frexp_exp(x), b.frexp_exp(y)));
}

Value frcp(Builder &b, Value x) { return fdiv(b, b.real(x.getType(), 1), x); }

// Goldschmidt's method on m = x / 4^n: `root` tends to sqrt(m), and `half` to rsq(m) / 2.
template <bool IsReciprocal>
Value squareRoot(Builder &b, Value x) {
  b.exactness = AluFlags::Exact;
  Type type = x.getType();
  Value exponent = b.frexp_exp(x), n = b.ishr(exponent, 1);
  Value m = b.fmul(b.frexp_sig(x), getPowerOfTwo(b, type, b.iand(exponent, 1)));
  Value rough = estimate(b, Alu::FRsq, m), root = b.fmul(m, rough), half = b.fmul(rough, 0.5);
  Value error = b.ffma(b.fneg(half), root, 0.5);
  root = b.ffma(root, error, root);
  half = b.ffma(half, error, half);
  root = b.ffma(b.ffma(b.fneg(root), root, m), half, root);
  Value isRegular = b.feq(root, root);
  if (!IsReciprocal)
    return b.select(isRegular, b.fmul(root, getPowerOfTwo(b, type, n)),
                    b.select(b.flt(x, 0), root, x));
  half = b.ffma(half, b.ffma(b.fneg(half), root, 0.5), half);
  return b.select(isRegular, b.fmul(half, getPowerOfTwo(b, type, b.isub(1, n))), rough);
}

constexpr Expansion kExpansions[] = {
    {Alu::FNeg, fneg},
    {Alu::FAbs, fabs},
    {Alu::FSub, fsub},
    {Alu::FSat, fsat},
    {Alu::FMin, extreme<true>},
    {Alu::FMax, extreme<false>},
    {Alu::FTrunc, ftrunc},
    {Alu::FFloor, ffloor},
    {Alu::FCeil, fceil},
    {Alu::FRound, fround},
    {Alu::FDiv, fdiv},
    {Alu::FRcp, frcp},
    {Alu::FSqrt, squareRoot<false>},
    {Alu::FRsq, squareRoot<true>},
};

/// The formulas of `nir-lower-alu` that are precise enough for doubles.
constexpr Alu kLikeFloats[] = {Alu::FMad,   Alu::FFract, Alu::FMod,     Alu::FRem,
                               Alu::FIsNan, Alu::FIsInf, Alu::FSign,    Alu::FLerp,
                               Alu::FDot,   Alu::Ldexp,  Alu::FrexpSig, Alu::FrexpExp};

bool worksOnDoubles(AluOp op) {
  return getScalarType(op.getType()).isF64() || getScalarType(op.getOperand(0).getType()).isF64();
}

} // namespace

void populateLowerFp64Patterns(RewritePatternSet &patterns, ArrayRef<Alu> opcodes) {
  auto isWanted = [&](Alu opcode) {
    return opcodes.empty() || llvm::is_contained(opcodes, opcode);
  };
  for (const Expansion &expansion :
       llvm::concat<const Expansion>(ArrayRef(kExpansions), getSoftFloatExpansions()))
    if (isWanted(expansion.opcode))
      addExpansion(patterns, expansion, kExpandBenefit + 1, worksOnDoubles);
  populateLowerAluPatterns(patterns, llvm::filter_to_vector(kLikeFloats, isWanted), worksOnDoubles);
}

} // namespace tepui::nir
