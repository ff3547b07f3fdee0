// The formulas of `nir-lower-alu` for floats. Each is as precise as the Vulkan specification's
// table "Precision of GLSL.std.450 Instructions" asks. None may be one that an algebraic rule
// undoes, since both run in one walk; so `fsub` and `fsat` are left to instruction selection.

#include "tepui/transforms/nir/Expansion.h"

#include <cmath>

using namespace mlir;
using llvm::numbers::log2e;
using llvm::numbers::pi;

namespace tepui::nir {
namespace {

Value fdiv(Builder &b, Value x, Value y) { return b.fmul(x, b.frcp(y)); }
Value fmad(Builder &b, Value x, Value y, Value z) { return b.fadd(b.fmul(x, y), z); }
Value fceil(Builder &b, Value x) { return b.fneg(b.ffloor(b.fneg(x))); }
Value ffract(Builder &b, Value x) { return b.fsub(x, b.ffloor(x)); }
Value fmod(Builder &b, Value x, Value y) { return b.fsub(x, b.fmul(y, b.ffloor(b.fdiv(x, y)))); }
Value frem(Builder &b, Value x, Value y) { return b.fsub(x, b.fmul(y, b.ftrunc(b.fdiv(x, y)))); }
Value fpow(Builder &b, Value x, Value y) { return b.fexp2(b.fmul(y, b.flog2(x))); }
Value ftan(Builder &b, Value x) { return b.fdiv(b.fsin(x), b.fcos(x)); }

Value fisnan(Builder &b, Value x) {
  b.exactness = AluFlags::Exact;
  return b.fne(x, x);
}

Value fisinf(Builder &b, Value x) {
  b.exactness = AluFlags::Exact;
  return b.feq(b.fabs(x), INFINITY);
}

// sign(x) -> x > 0 ? 1 : x < 0 ? -1 : 0, and a zero keeps its sign if the op is exact
Value fsign(Builder &b, Value x) {
  Value zero = b.real(x.getType(), 0);
  if (b.exactness == AluFlags::Exact)
    zero = b.select(b.feq(x, 0), x, zero);
  return b.select(b.flt(0, x), 1, b.select(b.flt(x, 0), -1, zero));
}

// lerp(x, y, t) -> x * (1 - t) + y * t
// The shorter x + (y - x) * t can miss y at t = 1, so it is taken only where it is seen not to.
Value flerp(Builder &b, Value x, Value y, Value t) {
  if (b.exactness == AluFlags::None && getConstant(x) && getConstant(y))
    if (Value span = b.fsub(y, x); getConstant(b.fadd(x, span)) == getConstant(y))
      return b.fadd(b.fmul(t, span), x);
  return b.fadd(b.fmul(x, b.fsub(1, t)), b.fmul(y, t));
}

// dot(x, y) -> x[0] * y[0] + x[1] * y[1] + ...
Value fdot(Builder &b, Value x, Value y) {
  Value sum = b.fmul(b.extract(x, 0), b.extract(y, 0));
  for (unsigned i = 1; i < getNumComponents(x.getType()); ++i)
    sum = b.fmad(b.extract(x, i), b.extract(y, i), sum);
  return sum;
}

// asin(x) -> atan(x / sqrt(1 - x * x))
Value fasin(Builder &b, Value x) {
  return b.fatan(b.fmul(x, b.frsq(b.fmul(b.fsub(1, x), b.fadd(x, 1)))));
}

// acos(x) -> 2 * atan(sqrt((1 - x) / (1 + x)))
Value facos(Builder &b, Value x) {
  return b.fmul(b.fatan(b.fsqrt(b.fdiv(b.fsub(1, x), b.fadd(x, 1)))), 2);
}

// On [0, 1] this is polynomial 4.4.47 of Abramowitz and Stegun; beyond, pi/2 - atan(1/x).
Value fatan(Builder &b, Value x) {
  Value magnitude = b.fabs(x), t = b.fmin(magnitude, b.frcp(magnitude)), square = b.fmul(t, t);
  Value sum = b.real(x.getType(), 0.0208351);
  for (double coefficient : {-0.0851330, 0.1801410, -0.3302995, 0.9998660})
    sum = b.fmad(sum, square, coefficient);
  Value angle = b.fmul(sum, t);
  angle = b.select(b.flt(1, magnitude), b.fsub(pi / 2, angle), angle);
  return b.select(b.flt(x, 0), b.fneg(angle), angle);
}

// atan2(y, x) -> atan(|y| / |x|), mirrored into the point's quadrant. Two zeros have the slope 0
// and two infinities the slope 1, as in IEEE 754.
Value fatan2(Builder &b, Value y, Value x) {
  Value rise = b.fabs(y), run = b.fabs(x);
  Value tie = b.convert(Alu::U2F, x.getType(), b.fne(y, 0));
  Value angle = b.fatan(b.select(b.feq(rise, run), tie, b.fdiv(rise, run)));
  angle = b.select(hasSign(b, x), b.fsub(pi, angle), angle);
  return b.select(hasSign(b, y), b.fneg(angle), angle);
}

/// e to the power `sign * x`, halved before it can overflow.
Value halfExp(Builder &b, Value x, int sign) { return b.fexp2(b.fmad(x, sign * log2e, -1)); }
/// Near zero, a difference of exponentials has lost more digits than `x` itself is off by.
Value keepSmall(Builder &b, Value x, Value difference) {
  return getWidth(x) == 64 ? difference : b.select(b.flt(b.fabs(x), 0x1p-7), x, difference);
}
Value fsinh(Builder &b, Value x) {
  return keepSmall(b, x, b.fsub(halfExp(b, x, 1), halfExp(b, x, -1)));
}
Value fcosh(Builder &b, Value x) { return b.fadd(halfExp(b, x, 1), halfExp(b, x, -1)); }

// tanh(x) -> 1 - 2 / (exp(2 * x) + 1), which is right even where exp overflows
Value ftanh(Builder &b, Value x) {
  return keepSmall(b, x, b.fmad(b.frcp(b.fadd(b.fexp2(b.fmul(x, 2 * log2e)), 1)), -2, 1));
}

// ldexp(x, n) -> x * 2^n3 * 2^n2 * 2^n1, where n1 + n2 + n3 = n
// Three steps reach from any number to any other. The largest comes last, so only it rounds.
Value ldexp(Builder &b, Value x, Value n) {
  FloatFormat format(getWidth(x));
  SmallVector<Value, 3> steps;
  while (steps.size() < 3 && getConstant(n) != 0) {
    steps.push_back(b.imin(b.imax(n, 1 - format.bias), format.bias));
    n = b.isub(n, steps.back());
  }
  if (steps.size() > 1)
    b.exactness = AluFlags::Exact;
  for (Value step : llvm::reverse(steps))
    x = b.fmul(x, getPowerOfTwo(b, x.getType(), step));
  return x;
}

/// A float that has been scaled up if it was subnormal.
struct Normalized {
  Normalized(Builder &b, Value x) : format(getWidth(x)) {
    b.exactness = AluFlags::Exact;
    wasScaled = b.flt(b.fabs(x), std::ldexp(1, 1 - format.bias));
    value = b.select(wasScaled, b.fmul(x, std::ldexp(1, format.fraction)), x);
    word = getTopWord(b, value);
    exponent = b.iand(b.ushr(word, format.place), 2 * format.bias + 1);
    isRegular = b.ult(b.isub(exponent, 1), 2 * format.bias);
  }

  FloatFormat format;
  Value wasScaled, value, word, exponent;
  /// Not zero, infinite or NaN.
  Value isRegular;
};

// frexp_sig(x) -> x with the exponent of 0.5
Value frexpSig(Builder &b, Value x) {
  Normalized n(b, x);
  Value rest = b.iand(n.word, ~((2 * n.format.bias + 1) << n.format.place));
  Value word = b.ior(rest, (n.format.bias - 1) << n.format.place);
  return withTopWord(b, n.value, b.select(n.isRegular, word, n.word));
}

// frexp_exp(x) -> the exponent of x, less that of 0.5
Value frexpExp(Builder &b, Value x) {
  Normalized n(b, x);
  Value half = b.select(n.wasScaled, n.format.bias - 1 + n.format.fraction, n.format.bias - 1);
  return b.select(n.isRegular, b.isub(resize(b, n.exponent, 32), half), 0);
}

constexpr Expansion kExpansions[] = {
    {Alu::FDiv, fdiv},         {Alu::FMad, fmad},         {Alu::FCeil, fceil},
    {Alu::FFract, ffract},     {Alu::FMod, fmod},         {Alu::FRem, frem},
    {Alu::FPow, fpow},         {Alu::FIsNan, fisnan},     {Alu::FIsInf, fisinf},
    {Alu::FSign, fsign},       {Alu::FLerp, flerp},       {Alu::FDot, fdot},
    {Alu::FTan, ftan},         {Alu::FAsin, fasin},       {Alu::FAcos, facos},
    {Alu::FAtan, fatan},       {Alu::FAtan2, fatan2},     {Alu::FSinh, fsinh},
    {Alu::FCosh, fcosh},       {Alu::FTanh, ftanh},       {Alu::Ldexp, ldexp},
    {Alu::FrexpSig, frexpSig}, {Alu::FrexpExp, frexpExp},
};

} // namespace

ArrayRef<Expansion> getFloatExpansions() { return kExpansions; }

} // namespace tepui::nir
