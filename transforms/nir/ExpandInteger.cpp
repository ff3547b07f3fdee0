// The formulas of `nir-lower-alu` for integers of any width. Most are derived in Warren's
// "Hacker's Delight".

#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// All ones if `x` is negative.
Value signMask(Builder &b, Value x) { return b.ishr(x, getWidth(x) - 1); }

Value ineg(Builder &b, Value x) { return b.isub(0, x); }
Value iabs(Builder &b, Value x) { return b.imax(x, b.ineg(x)); }
Value isign(Builder &b, Value x) { return b.imin(b.imax(x, -1), 1); }
Value rotl(Builder &b, Value x, Value n) { return b.ior(b.ishl(x, n), b.ushr(x, b.ineg(n))); }

// imod(x, y) -> irem(x, y), plus y if that has the other sign
Value imod(Builder &b, Value x, Value y) {
  Value rest = b.irem(x, y);
  return b.select(b.iand(b.ine(rest, 0), b.ilt(b.ixor(rest, y), 0)), b.iadd(rest, y), rest);
}

Value carry(Builder &b, Value x, Value y) { return resize(b, b.ult(b.iadd(x, y), x), getWidth(x)); }
Value borrow(Builder &b, Value x, Value y) { return resize(b, b.ult(x, y), getWidth(x)); }
Value uaddSat(Builder &b, Value x, Value y) { return b.iadd(x, b.umin(y, b.inot(x))); }
Value usubSat(Builder &b, Value x, Value y) { return b.isub(x, b.umin(x, y)); }

/// `result`, or the limit on the side of `x` if `overflow` is negative.
Value saturate(Builder &b, Value x, Value result, Value overflow) {
  return b.select(b.ilt(overflow, 0), b.ixor(signMask(b, x), llvm::maxIntN(getWidth(x))), result);
}

// A sum overflows if its sign is unlike those of both operands.
Value iaddSat(Builder &b, Value x, Value y) {
  Value sum = b.iadd(x, y);
  return saturate(b, x, sum, b.iand(b.ixor(sum, x), b.ixor(sum, y)));
}

// A difference overflows if its sign and that of y are unlike that of x.
Value isubSat(Builder &b, Value x, Value y) {
  Value difference = b.isub(x, y);
  return saturate(b, x, difference, b.iand(b.ixor(difference, x), b.ixor(y, x)));
}

// x + y = 2 * (x & y) + (x ^ y) = 2 * (x | y) - (x ^ y)
Value ihadd(Builder &b, Value x, Value y) { return b.iadd(b.iand(x, y), b.ishr(b.ixor(x, y), 1)); }
Value uhadd(Builder &b, Value x, Value y) { return b.iadd(b.iand(x, y), b.ushr(b.ixor(x, y), 1)); }
Value irhadd(Builder &b, Value x, Value y) { return b.isub(b.ior(x, y), b.ishr(b.ixor(x, y), 1)); }
Value urhadd(Builder &b, Value x, Value y) { return b.isub(b.ior(x, y), b.ushr(b.ixor(x, y), 1)); }

// Long multiplication with two digits. Only the high digits have a sign.
Value mulHigh(Builder &b, Value x, Value y, bool isSigned) {
  unsigned width = getWidth(x), half = width / 2;
  if (width < 32) {
    Value product = b.imul(resize(b, x, 32, isSigned), resize(b, y, 32, isSigned));
    return resize(b, b.ushr(product, width), width);
  }
  auto low = [&](Value v) { return b.iand(v, llvm::maxUIntN(half)); };
  auto high = [&](Value v) { return isSigned ? b.ishr(v, half) : b.ushr(v, half); };
  Value x0 = low(x), x1 = high(x), y0 = low(y), y1 = high(y);
  Value first = b.iadd(b.imul(x1, y0), b.ushr(b.imul(x0, y0), half));
  Value second = b.iadd(b.imul(x0, y1), low(first));
  return b.iadd(b.iadd(b.imul(x1, y1), high(first)), high(second));
}
Value imulHigh(Builder &b, Value x, Value y) { return mulHigh(b, x, y, true); }
Value umulHigh(Builder &b, Value x, Value y) { return mulHigh(b, x, y, false); }

/// `run` ones and `run` zeros, again and again.
uint64_t stripes(unsigned run) { return ~uint64_t(0) / ((uint64_t(1) << run) + 1); }

// Counts in fields of 2, 4 and 8 bits; a multiplication adds the bytes.
Value bitCount(Builder &b, Value x) {
  unsigned width = getWidth(x);
  if (width < 32)
    return bitCount(b, resize(b, x, 32));
  x = b.isub(x, b.iand(b.ushr(x, 1), stripes(1)));
  x = b.iadd(b.iand(x, stripes(2)), b.iand(b.ushr(x, 2), stripes(2)));
  x = b.iand(b.iadd(x, b.ushr(x, 4)), stripes(4));
  return resize(b, b.ushr(b.imul(x, ~uint64_t(0) / 255), width - 8), 32);
}

// Swaps neighbouring bits, then pairs, and so on.
Value bitReverse(Builder &b, Value x) {
  for (unsigned run = 1; run < getWidth(x); run *= 2)
    x = b.ior(b.ishl(b.iand(x, stripes(run)), run), b.iand(b.ushr(x, run), stripes(run)));
  return x;
}

// Sets every bit below the highest one, and counts.
Value ufindMsb(Builder &b, Value x) {
  for (unsigned run = 1; run < getWidth(x); run *= 2)
    x = b.ior(x, b.ushr(x, run));
  return b.isub(b.bit_count(x), 1);
}
Value ifindMsb(Builder &b, Value x) { return b.ufind_msb(b.ixor(x, signMask(b, x))); }
Value findLsb(Builder &b, Value x) { return b.ufind_msb(b.iand(x, b.ineg(x))); }

/// Shifts take their count modulo the width, so an empty field is a case of its own.
Value unlessEmpty(Builder &b, Value count, Value field) {
  return getConstant(count).value_or(0) ? field : b.select(b.ieq(count, 0), 0, field);
}

Value lowMask(Builder &b, Type type, Value count) {
  return unlessEmpty(b, count, b.ushr(b.constant(type, -1), b.ineg(count)));
}

Value ubitExtract(Builder &b, Value x, Value offset, Value count) {
  return b.iand(b.ushr(x, offset), lowMask(b, x.getType(), count));
}

// Moves the field to the top, and down again with its sign.
Value ibitExtract(Builder &b, Value x, Value offset, Value count) {
  Value rest = b.isub(getWidth(x), count);
  return unlessEmpty(b, count, b.ishr(b.ishl(x, b.isub(rest, offset)), rest));
}

Value bitInsert(Builder &b, Value x, Value field, Value offset, Value count) {
  Value mask = b.ishl(lowMask(b, x.getType(), count), offset);
  return b.ixor(x, b.iand(b.ixor(x, b.ishl(field, offset)), mask));
}

constexpr Expansion kExpansions[] = {
    {Alu::INeg, ineg},
    {Alu::IAbs, iabs},
    {Alu::ISign, isign},
    {Alu::Rotl, rotl},
    {Alu::IMod, imod},
    {Alu::UAddCarry, carry},
    {Alu::USubBorrow, borrow},
    {Alu::UAddSat, uaddSat},
    {Alu::USubSat, usubSat},
    {Alu::IAddSat, iaddSat},
    {Alu::ISubSat, isubSat},
    {Alu::IHadd, ihadd},
    {Alu::UHadd, uhadd},
    {Alu::IRhadd, irhadd},
    {Alu::URhadd, urhadd},
    {Alu::IMulHigh, imulHigh},
    {Alu::UMulHigh, umulHigh},
    {Alu::BitCount, bitCount},
    {Alu::BitReverse, bitReverse},
    {Alu::UFindMsb, ufindMsb},
    {Alu::IFindMsb, ifindMsb},
    {Alu::FindLsb, findLsb},
    {Alu::UBitExtract, ubitExtract},
    {Alu::IBitExtract, ibitExtract},
    {Alu::BitInsert, bitInsert},
};

} // namespace

ArrayRef<Expansion> getIntegerExpansions() { return kExpansions; }

} // namespace tepui::nir
