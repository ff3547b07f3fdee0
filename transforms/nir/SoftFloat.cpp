// The basic operations on doubles in 64-bit integers, without branches. They round to nearest
// even and keep subnormals, as IEEE 754 says.
//
// A sticky shift sets its lowest bit if it drops a one. With two bits to spare, the result rounds
// as the exact one would.

#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;

namespace tepui::nir {
namespace {

constexpr uint64_t kSign = uint64_t(1) << 63, kInfinity = uint64_t(0x7ff) << 52,
                   kNan = uint64_t(0xfff) << 51;

uint64_t getInfinity(FloatFormat format) {
  return uint64_t(2 * format.bias + 1) << format.fraction;
}

Value getMagnitude(Builder &b, Value x) {
  return resize(b, b.iand(asInteger(b, x), llvm::maxIntN(getWidth(x))), 64);
}
Value isNan(Builder &b, Value x) { return b.ult(kInfinity, getMagnitude(b, x)); }
Value isFinite(Builder &b, Value x) {
  return b.ult(getMagnitude(b, x), getInfinity(FloatFormat(getWidth(x))));
}
Value negateIf(Builder &b, Value condition, Value x) { return b.select(condition, b.ineg(x), x); }
Value withSticky(Builder &b, Value x, Value dropped) { return b.ior(x, resize(b, dropped, 64)); }

Value shiftSticky(Builder &b, Value x, Value count) {
  count = b.umin(count, 63);
  Value kept = b.ushr(x, count);
  return withSticky(b, kept, b.ine(b.ishl(kept, count), x));
}

/// A finite number: `digits` times 2 to the power `exponent`, with a sign.
struct Number {
  Value isNegative, digits, exponent;
};

Number unpack(Builder &b, Value x) {
  FloatFormat format(getWidth(x));
  Value magnitude = getMagnitude(b, x);
  // Taking one less than the exponent away leaves the hidden bit, if there is one.
  Value field = b.imax(b.isub(resize(b, b.ushr(magnitude, format.fraction), 32), 1), 0);
  return {hasSign(b, x), b.isub(magnitude, b.ishl(resize(b, field, 64), format.fraction)),
          b.iadd(field, 1 - format.bias - format.fraction)};
}

/// Moves the highest one to bit `top`. Zero gets an exponent below all others.
Number normalize(Builder &b, Number n, int top) {
  Value highest = b.ufind_msb(n.digits), shift = b.isub(top, highest);
  return {n.isNegative, b.ishl(n.digits, shift),
          b.select(b.ilt(highest, 0), -10000, b.isub(n.exponent, shift))};
}

/// The bits of the nearest float, in 64. A carry out of the digits raises the exponent.
Value pack(Builder &b, Number n, unsigned width = 64) {
  FloatFormat format(width);
  n = normalize(b, n, 63);
  Value field = b.iadd(n.exponent, 62 + format.bias);
  Value digits = shiftSticky(b, n.digits, b.isub(61 - format.fraction, b.imin(field, 0)));
  digits = b.ushr(b.iadd(b.iadd(digits, 1), b.iand(b.ushr(digits, 2), 1)), 2);
  field = resize(b, b.imin(b.imax(field, 0), 2 * format.bias), 64);
  Value magnitude = b.umin(b.iadd(b.ishl(field, format.fraction), digits), getInfinity(format));
  return b.ior(magnitude, b.ishl(resize(b, n.isNegative, 64), width - 1));
}

Value asFloat(Builder &b, Value bits, unsigned width = 64) {
  return b.as(b.getFloat(width), resize(b, bits, width));
}

//===-- Arithmetic --------------------------------------------------------------------------===//

/// The bits of `x` and `y`, the greater in magnitude first.
std::pair<Value, Value> order(Builder &b, Value x, Value y) {
  Value swaps = b.ult(getMagnitude(b, x), getMagnitude(b, y));
  x = asInteger(b, x);
  y = asInteger(b, y);
  return {b.select(swaps, y, x), b.select(swaps, x, y)};
}

/// The sum if `greater` is not finite, and else `sum`.
Value guardSum(Builder &b, Value greater, Value lesser, Value sum) {
  Value special = b.select(b.ieq(b.ixor(greater, lesser), kSign), kNan, greater);
  return asFloat(b, b.select(isFinite(b, greater), sum, special));
}

/// The product if a factor is not finite, and else `product`.
Value guardProduct(Builder &b, Value x, Value y, Value product) {
  auto [greater, lesser] = order(b, x, y);
  Value infinity = b.ior(b.iand(b.ixor(greater, lesser), kSign), kInfinity);
  Value isInvalid = b.ior(isNan(b, greater), b.ieq(getMagnitude(b, lesser), 0));
  return b.select(isFinite(b, greater), product, b.select(isInvalid, kNan, infinity));
}

Value fadd(Builder &b, Value x, Value y) {
  constexpr int kSpare = 9;
  auto [greater, lesser] = order(b, x, y);
  Number p = unpack(b, greater), q = unpack(b, lesser);
  Value aligned = shiftSticky(b, b.ishl(q.digits, kSpare), b.isub(p.exponent, q.exponent));
  Value digits =
      b.iadd(b.ishl(p.digits, kSpare), negateIf(b, b.ixor(p.isNegative, q.isNegative), aligned));
  Value isNegative = b.iand(p.isNegative, b.ior(q.isNegative, b.ine(digits, 0)));
  return guardSum(b, greater, lesser, pack(b, {isNegative, digits, b.isub(p.exponent, kSpare)}));
}

/// A number with 128 digits; `Pair` holds halves of 64.
struct Long {
  Value isNegative;
  Pair digits;
  Value exponent;
};

/// The exact product, which is below 2^126.
Long multiply(Builder &b, Value x, Value y) {
  Number p = normalize(b, unpack(b, x), 62), q = normalize(b, unpack(b, y), 62);
  return {b.ixor(p.isNegative, q.isNegative),
          {b.imul(p.digits, q.digits), b.umul_high(p.digits, q.digits)},
          b.iadd(p.exponent, q.exponent)};
}

Value fmul(Builder &b, Value x, Value y) {
  Long product = multiply(b, x, y);
  Value digits = withSticky(b, product.digits.high, b.ine(product.digits.low, 0));
  Value bits = pack(b, {product.isNegative, digits, b.iadd(product.exponent, 64)});
  return asFloat(b, guardProduct(b, x, y, bits));
}

/// For a `count` of at most 63.
Pair shiftSticky(Builder &b, Pair x, Value count) {
  Value crossing = b.ishl(b.ishl(x.high, 1), b.inot(count));
  return {b.ior(shiftSticky(b, x.low, count), crossing), b.ushr(x.high, count)};
}

Pair negateIf(Builder &b, Value condition, Pair x) {
  Value high = b.iadd(b.inot(x.high), resize(b, b.ieq(x.low, 0), 64));
  return {negateIf(b, condition, x.low), b.select(condition, high, x.high)};
}

/// The digits of `n` for an exponent that is not less than its own, in two's complement.
Pair align(Builder &b, Long n, Value exponent) {
  Value count = b.umin(b.isub(exponent, n.exponent), 127), isFar = b.uge(count, 64);
  auto [low, high] = n.digits;
  Pair near = {b.select(isFar, withSticky(b, high, b.ine(low, 0)), low), b.select(isFar, 0, high)};
  return negateIf(b, n.isNegative, shiftSticky(b, near, b.iand(count, 63)));
}

Value ffma(Builder &b, Value x, Value y, Value z) {
  Value zero = b.constant(b.getInt(64), 0);
  Long product = multiply(b, x, y);
  Number addend = normalize(b, unpack(b, z), 61);
  Long term = {addend.isNegative, {zero, addend.digits}, b.isub(addend.exponent, 64)};
  Value exponent = b.imax(product.exponent, term.exponent);
  Pair p = align(b, product, exponent), q = align(b, term, exponent);
  Pair sum = {b.iadd(p.low, q.low), b.iadd(b.iadd(p.high, q.high), b.uadd_carry(p.low, q.low))};

  Value isNegative = b.ilt(sum.high, 0);
  sum = negateIf(b, isNegative, sum);
  isNegative = b.ior(isNegative, b.iand(product.isNegative, term.isNegative));
  Value excess = b.iadd(b.ufind_msb(sum.high), 1);
  Value bits = pack(b, {isNegative, shiftSticky(b, sum, excess).low, b.iadd(exponent, excess)});
  auto [greater, lesser] = order(b, guardProduct(b, x, y, zero), z);
  return guardSum(b, greater, lesser, bits);
}

//===-- Comparisons and conversions ---------------------------------------------------------===//

// Numbers are ordered as their signed magnitudes are.
template <Alu Opcode>
Value compare(Builder &b, Value x, Value y) {
  auto getRank = [&](Value v) { return negateIf(b, hasSign(b, v), getMagnitude(b, v)); };
  Value isOrdered = b.inot(b.ior(isNan(b, x), isNan(b, y)));
  return b.iand(isOrdered, b.apply(Opcode, {getRank(x), getRank(y)}));
}
Value fne(Builder &b, Value x, Value y) { return b.inot(compare<Alu::IEq>(b, x, y)); }

Value convert(Builder &b, Value x, AluOp op) {
  if (Value expanded = expandConversion(b, x, op))
    return expanded;
  unsigned width = getWidth(op.getType());
  if (!isFloat(x.getType())) {
    bool isSigned = op.getOpcode() == Alu::I2F;
    Value isNegative = isSigned ? b.ilt(x, 0) : b.boolean(false);
    return asFloat(b, pack(b, {isNegative, resize(b, negateIf(b, isNegative, x), 64), b.i32(0)}));
  }

  Number n = unpack(b, x);
  if (!isFloat(op.getType())) {
    Value whole = b.select(b.ilt(n.exponent, 0), b.ushr(n.digits, b.umin(b.ineg(n.exponent), 63)),
                           b.ishl(n.digits, n.exponent));
    return resize(b, negateIf(b, n.isNegative, whole), width);
  }
  // An infinity is made to overflow, and a NaN gets its quiet bit.
  n.exponent = b.select(isFinite(b, x), n.exponent, 10000);
  Value wasNan = b.ult(getInfinity(FloatFormat(getWidth(x))), getMagnitude(b, x));
  Value quiet = b.ishl(resize(b, wasNan, 64), FloatFormat(width).fraction - 1);
  return asFloat(b, b.ior(pack(b, n, width), quiet), width);
}

constexpr Expansion kExpansions[] = {
    {Alu::FAdd, fadd},
    {Alu::FMul, fmul},
    {Alu::FFma, ffma},
    {Alu::FEq, compare<Alu::IEq>},
    {Alu::FNe, fne},
    {Alu::FLt, compare<Alu::ILt>},
    {Alu::FGe, compare<Alu::IGe>},
    {Alu::F2F, convert},
    {Alu::F2I, convert},
    {Alu::F2U, convert},
    {Alu::I2F, convert},
    {Alu::U2F, convert},
};

} // namespace

ArrayRef<Expansion> getSoftFloatExpansions() { return kExpansions; }

} // namespace tepui::nir
