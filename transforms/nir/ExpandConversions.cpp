// The formulas of `nir-lower-alu` for conversions, casts and packing.

#include "tepui/transforms/nir/Expansion.h"

#include <cmath>

using namespace mlir;

namespace tepui::nir {
namespace {

bool has(AluOp op, AluFlags flags) { return bitEnumContainsAny(op.getFlags(), flags); }

//===-- Rounding modes and saturation -------------------------------------------------------===//

// Rounds as a float, converts, and replaces what is out of range by the limit and NaN by zero.
Value floatToInteger(Builder &b, Value x, AluOp op, Type type) {
  bool isSigned = op.getOpcode() == Alu::F2I;
  x = has(op, AluFlags::Rtp) ? b.fceil(x) : isSigned && has(op, AluFlags::Rtn) ? b.ffloor(x) : x;
  Value result = b.convert(op.getOpcode(), type, x);
  if (!has(op, AluFlags::Saturate))
    return result;
  b.exactness = AluFlags::Exact;
  unsigned bits = getWidth(type) - isSigned;
  double limit = std::ldexp(1, bits);
  result = b.select(b.fge(x, limit), llvm::maxUIntN(bits), result);
  if (!isSigned)
    return b.select(b.fge(x, 0), result, 0);
  result = b.select(b.fge(-limit, x), ~llvm::maxUIntN(bits), result);
  return b.select(b.fisnan(x), 0, result);
}

Value integerToInteger(Builder &b, Value x, AluOp op, Type type) {
  unsigned width = getWidth(type);
  if (has(op, AluFlags::Saturate) && width < getWidth(x))
    x = op.getOpcode() == Alu::U2U ? b.umin(x, llvm::maxUIntN(width))
                                   : b.imin(b.imax(x, llvm::minIntN(width)), llvm::maxIntN(width));
  return b.convert(op.getOpcode(), type, x);
}

// Converts in any mode, and moves to the next float if that was the wrong way.
Value floatToFloat(Builder &b, Value x, AluOp op, Type type) {
  if (getWidth(type) >= getWidth(x))
    return b.convert(Alu::F2F, type, x);
  b.exactness = AluFlags::Exact;
  Value rounded = b.alu(Alu::F2F, type, x, AluFlags::None);
  Value back = b.convert(Alu::F2F, x.getType(), rounded);
  Value bits = asInteger(b, rounded), inward = b.isub(bits, 1);
  if (has(op, AluFlags::Rtz))
    return b.as(type, b.select(b.flt(b.fabs(x), b.fabs(back)), inward, bits));
  Value outward = b.iadd(bits, 1), isNegative = b.ilt(bits, 0);
  return b.as(type, has(op, AluFlags::Rtp)
                        ? b.select(b.flt(back, x), b.select(isNegative, inward, outward), bits)
                        : b.select(b.flt(x, back), b.select(isNegative, outward, inward), bits));
}

// Converts the bits of the magnitude that fit, and moves to the next float if the rest rounds up.
Value integerToFloat(Builder &b, Value x, AluOp op, Type type) {
  FloatFormat format(getWidth(type));
  if (int(getWidth(x)) <= format.fraction)
    return b.convert(op.getOpcode(), type, x);
  bool isSigned = op.getOpcode() == Alu::I2F;
  Value magnitude = isSigned ? b.iabs(x) : x;
  Value lost = b.imax(b.isub(b.ufind_msb(magnitude), format.fraction), 0);
  Value kept = b.ishl(b.ushr(magnitude, lost), lost);
  if (type.isF16())
    kept = b.umin(kept, 65504);
  Value result = b.convert(Alu::U2F, type, kept);
  if (has(op, AluFlags::Rtp) || (isSigned && has(op, AluFlags::Rtn))) {
    Value grows = b.ine(kept, magnitude);
    if (isSigned)
      grows = b.iand(grows, has(op, AluFlags::Rtp) ? b.ige(x, 0) : b.ilt(x, 0));
    result = b.as(type, b.iadd(asInteger(b, result), resize(b, grows, getWidth(type))));
  }
  return isSigned ? b.select(b.ilt(x, 0), b.fneg(result), result) : result;
}

//===-- Halves ------------------------------------------------------------------------------===//

constexpr double kLeastNormalHalf = 0x1p-14, kLeastInfiniteHalf = 65520;
/// How many more fraction bits a float has than a half, and how much more bias.
constexpr unsigned kExtraBits = 13, kExtraBias = 127 - 15;

/// Adds to the bits of a float so that dropping `kExtraBits` rounds to nearest even.
Value addRounding(Builder &b, Value x) {
  Value bits = asInteger(b, x);
  return b.iadd(b.iadd(bits, 0xfff), b.iand(b.ushr(bits, kExtraBits), 1));
}

// f2f(x) -> f2f(round(x / u) * u), where u is the last place of the half
// Direct3D lets a device round toward zero, so the conversion is left nothing to round.
Value roundToHalf(Builder &b, Value x) {
  FloatFormat format(getWidth(x)), half(16);
  Value field = b.ubit_extract(getTopWord(b, x), format.place, format.exponent);
  Value exponent = b.imin(b.imax(b.isub(field, format.bias), 1 - half.bias), half.bias);
  Value place = b.isub(exponent, half.fraction);
  Value units = b.fround(b.fmul(x, getPowerOfTwo(b, x.getType(), b.ineg(place))));
  units = b.convert(Alu::F2F, b.getFloat(32), units);
  Value rounded = b.fmul(units, getPowerOfTwo(b, units.getType(), place));
  rounded = b.fmul(rounded, b.select(b.flt(65504, b.fabs(rounded)), INFINITY, 1.0));
  return b.alu(Alu::F2F, b.getFloat(16), rounded, AluFlags::None);
}

// The products keep the sign of what underflows or overflows, and a NaN.
Value quantize(Builder &b, Value x) {
  b.exactness = AluFlags::Exact;
  Value magnitude = b.fabs(x);
  Value rounded = b.as(x.getType(), b.iand(addRounding(b, x), ~0u << kExtraBits));
  Value finite = b.select(b.flt(magnitude, kLeastNormalHalf), b.fmul(x, 0), rounded);
  return b.select(b.flt(magnitude, kLeastInfiniteHalf), finite, b.fmul(x, INFINITY));
}

Value floatToHalf(Builder &b, Value x) {
  b.exactness = AluFlags::Exact;
  Value magnitude = b.fabs(x);
  Value normal = b.isub(b.ushr(addRounding(b, magnitude), kExtraBits), kExtraBias << 10);
  Value subnormal = b.convert(Alu::F2U, b.getInt(32), b.fround(b.fmul(magnitude, 0x1p24)));
  Value half = b.select(b.flt(magnitude, kLeastNormalHalf), subnormal, b.umin(normal, 0x7c00));
  Value sign = b.iand(b.ushr(asInteger(b, x), 16), 0x8000);
  return b.select(b.fisnan(x), 0x7e00, b.ior(half, sign));
}

Value halfToFloat(Builder &b, Value half) {
  Type type = b.getFloat(32);
  Value magnitude = b.iand(half, 0x7fff);
  Value bias = b.select(b.ult(magnitude, 0x7c00), kExtraBias << 23, 2 * kExtraBias << 23);
  Value normal = b.iadd(b.ishl(magnitude, kExtraBits), bias);
  Value subnormal = asInteger(b, b.fmul(b.convert(Alu::U2F, type, magnitude), 0x1p-24));
  Value sign = b.ishl(b.iand(half, 0x8000), 16);
  return b.as(type, b.ior(b.select(b.ult(magnitude, 0x400), subnormal, normal), sign));
}

//===-- Packing -----------------------------------------------------------------------------===//

/// Joins fields of `width` bits that have no bits beyond those, the first lowest.
Value joinFields(Builder &b, unsigned count, unsigned width, function_ref<Value(unsigned)> get) {
  Value word = get(0);
  for (unsigned i = 1; i < count; ++i)
    word = b.ior(word, b.ishl(get(i), i * width));
  return word;
}

Value shiftDown(Builder &b, Value x, unsigned count) { return count ? b.ushr(x, count) : x; }

Value packHalf(Builder &b, Value x) {
  return joinFields(b, 2, 16, [&](unsigned i) { return b.f2half(b.extract(x, i)); });
}

Value unpackHalf(Builder &b, Value x) {
  return b.map(2, [&](unsigned i) { return b.half2f(shiftDown(b, x, 16 * i)); });
}

// A field is round(clamp(x, 0, 1) * largest).
Value packUnorm(Builder &b, Value x) {
  unsigned count = getNumComponents(x.getType()), width = 32 / count;
  return joinFields(b, count, width, [&](unsigned i) {
    Value scaled = b.fmul(b.fsat(b.extract(x, i)), llvm::maxUIntN(width));
    return b.convert(Alu::F2U, b.getInt(32), b.fround(scaled));
  });
}

// A field is round(clamp(x, -1, 1) * largest).
Value packSnorm(Builder &b, Value x) {
  unsigned count = getNumComponents(x.getType()), width = 32 / count;
  return joinFields(b, count, width, [&](unsigned i) {
    Value scaled = b.fmul(b.fmin(b.fmax(b.extract(x, i), -1), 1), llvm::maxIntN(width));
    Value field = b.convert(Alu::F2I, b.getInt(32), b.fround(scaled));
    return i + 1 == count ? field : b.iand(field, llvm::maxUIntN(width));
  });
}

// A component is field / largest.
Value unpackUnorm(Builder &b, Value x, AluOp op) {
  unsigned count = getNumComponents(op.getType()), width = 32 / count;
  return b.map(count, [&](unsigned i) {
    Value field = i + 1 == count ? b.ushr(x, i * width)
                  : i == 0       ? b.iand(x, llvm::maxUIntN(width))
                                 : b.ubit_extract(x, i * width, width);
    return b.fdiv(b.convert(Alu::U2F, b.getFloat(32), field), llvm::maxUIntN(width));
  });
}

// A component is max(field / largest, -1).
Value unpackSnorm(Builder &b, Value x, AluOp op) {
  unsigned count = getNumComponents(op.getType()), width = 32 / count;
  return b.map(count, [&](unsigned i) {
    Value field = i + 1 == count ? b.ishr(x, i * width) : b.ibit_extract(x, i * width, width);
    return b.fmax(b.fdiv(b.convert(Alu::I2F, b.getFloat(32), field), llvm::maxIntN(width)), -1);
  });
}

/// Cuts `x` into integers of `width` bits, at most 32.
SmallVector<Value> cut(Builder &b, Value x, unsigned width) {
  SmallVector<Value> pieces;
  auto addWord = [&](Value word) {
    for (unsigned bit = 0; bit < getWidth(word); bit += width)
      pieces.push_back(resize(b, shiftDown(b, word, bit), width));
  };
  for (unsigned i = 0; i < getNumComponents(x.getType()); ++i) {
    Value component = b.extract(x, i);
    if (getWidth(x) == 64)
      addWord(split(b, component).low);
    addWord(getTopWord(b, component));
  }
  return pieces;
}

constexpr Expansion kExpansions[] = {
    {Alu::F2F, expandConversion},       {Alu::F2I, expandConversion},
    {Alu::F2U, expandConversion},       {Alu::I2F, expandConversion},
    {Alu::U2F, expandConversion},       {Alu::I2I, expandConversion},
    {Alu::U2U, expandConversion},       {Alu::Bitcast, expandBitcast},
    {Alu::FQuantize, quantize},         {Alu::F2Half, floatToHalf},
    {Alu::Half2F, halfToFloat},         {Alu::PackHalf2x16, packHalf},
    {Alu::UnpackHalf2x16, unpackHalf},  {Alu::PackUnorm2x16, packUnorm},
    {Alu::PackUnorm4x8, packUnorm},     {Alu::PackSnorm2x16, packSnorm},
    {Alu::PackSnorm4x8, packSnorm},     {Alu::UnpackUnorm2x16, unpackUnorm},
    {Alu::UnpackUnorm4x8, unpackUnorm}, {Alu::UnpackSnorm2x16, unpackSnorm},
    {Alu::UnpackSnorm4x8, unpackSnorm},
};

} // namespace

Value expandConversion(Builder &b, Value x, AluOp op) {
  Type type = getScalarType(op.getType());
  bool rounds = has(op, AluFlags::Rtz | AluFlags::Rtp | AluFlags::Rtn);
  if (op.getOpcode() == Alu::F2F && op.getFlags() == AluFlags::Exact && getWidth(x) > 16 &&
      type.isF16())
    return roundToHalf(b, x);
  if (!rounds && !has(op, AluFlags::Saturate))
    return nullptr;
  if (!isFloat(type))
    return (isFloat(x.getType()) ? floatToInteger : integerToInteger)(b, x, op, type);
  if (!rounds)
    return b.convert(op.getOpcode(), type, x);
  return (isFloat(x.getType()) ? floatToFloat : integerToFloat)(b, x, op, type);
}

Value expandBitcast(Builder &b, Value x, AluOp op) {
  Shape from = getShape(x.getType()), to = getShape(op.getType());
  auto isSimple = [&](Shape shape) {
    return shape.count == 1 || (shape.count == 2 && shape.width == 32 && !shape.isFloat);
  };
  if (std::min(from.count, to.count) == 1 && isSimple(from) && isSimple(to))
    return nullptr;
  Type scalar = getScalarType(op.getType());
  if (from.count == to.count)
    return b.map(to.count, [&](unsigned i) { return b.as(scalar, b.extract(x, i)); });

  unsigned width = std::min(from.width, to.width), wordWidth = std::min<unsigned>(to.width, 32);
  SmallVector<Value> pieces = cut(b, x, width);
  auto getWord = [&](unsigned index) {
    unsigned count = wordWidth / width;
    return joinFields(b, count, width,
                      [&](unsigned i) { return resize(b, pieces[index * count + i], wordWidth); });
  };
  return b.map(to.count, [&](unsigned i) {
    return to.width == 64 ? join(b, scalar, {getWord(2 * i), getWord(2 * i + 1)})
                          : b.as(scalar, getWord(i));
  });
}

ArrayRef<Expansion> getConversionExpansions() { return kExpansions; }

} // namespace tepui::nir
