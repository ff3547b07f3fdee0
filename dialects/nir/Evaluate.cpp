// What each arithmetic op computes.

#include "tepui/dialects/nir/Alu.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace tepui::nir;
using llvm::APFloat;
using llvm::APInt;
using llvm::ArrayRef;
using llvm::RoundingMode;

static const llvm::fltSemantics &getSemantics(unsigned width) {
  return width == 16   ? APFloat::IEEEhalf()
         : width == 32 ? APFloat::IEEEsingle()
                       : APFloat::IEEEdouble();
}

static uint64_t getBits(const APFloat &value) { return value.bitcastToAPInt().getZExtValue(); }

static uint64_t roundFloat(double value, unsigned width, RoundingMode mode) {
  APFloat rounded(value);
  bool inexact;
  rounded.convert(getSemantics(width), mode, &inexact);
  return getBits(rounded);
}

double tepui::nir::decodeFloat(uint64_t bits, unsigned width) {
  if (width == 16)
    return APFloat(APFloat::IEEEhalf(), APInt(16, bits & 0xffff)).convertToDouble();
  return width == 32 ? llvm::bit_cast<float>(uint32_t(bits)) : llvm::bit_cast<double>(bits);
}

uint64_t tepui::nir::encodeFloat(double value, unsigned width) {
  // Hosts differ in the NaN that they make, and output must not.
  if (std::isnan(value))
    return getBits(APFloat::getQNaN(getSemantics(width)));
  if (width == 16)
    return roundFloat(value, 16, RoundingMode::NearestTiesToEven);
  return width == 32 ? llvm::bit_cast<uint32_t>(float(value)) : llvm::bit_cast<uint64_t>(value);
}

static uint64_t lowBits(unsigned count) {
  return llvm::maskTrailingOnes<uint64_t>(std::min(count, 64u));
}

/// Float ops that give a float. A double holds enough bits for one more rounding to be harmless.
static double evaluateFloat(Alu opcode, double a, double b, double c, unsigned width) {
  auto round = [&](double x) { return decodeFloat(encodeFloat(x, width), width); };
  // Of two zeros, the negative one is the lesser.
  auto lesser = [](double x, double y) {
    return x == y ? (std::signbit(x) ? x : y) : std::fmin(x, y);
  };
  int exponent;
  // clang-format off
  switch (opcode) {
  case Alu::FSat: return a > 0 ? std::min(a, 1.0) : 0;
  case Alu::FSign: return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0;
  case Alu::FFloor: return std::floor(a);
  case Alu::FCeil: return std::ceil(a);
  case Alu::FTrunc: return std::trunc(a);
  case Alu::FRound: return std::nearbyint(a);
  case Alu::FFract: return a - std::floor(a);
  case Alu::FRcp: return 1 / a;
  case Alu::FSqrt: return std::sqrt(a);
  case Alu::FRsq: return 1 / std::sqrt(a);
  case Alu::FExp2: return std::exp2(a);
  case Alu::FLog2: return std::log2(a);
  case Alu::FSin: return std::sin(a);
  case Alu::FCos: return std::cos(a);
  case Alu::FTan: return std::tan(a);
  case Alu::FAsin: return std::asin(a);
  case Alu::FAcos: return std::acos(a);
  case Alu::FAtan: return std::atan(a);
  case Alu::FSinh: return std::sinh(a);
  case Alu::FCosh: return std::cosh(a);
  case Alu::FTanh: return std::tanh(a);
  case Alu::FQuantize:
    return std::fabs(a) < 0x1p-14 ? std::copysign(0, a) : decodeFloat(encodeFloat(a, 16), 16);
  case Alu::FrexpSig: return std::frexp(a, &exponent);
  case Alu::FAdd: return a + b;
  case Alu::FSub: return a - b;
  case Alu::FMul: return a * b;
  case Alu::FDiv: return a / b;
  case Alu::FMod: return a - round(b * std::floor(round(a / b)));
  case Alu::FRem: return a - round(b * std::trunc(round(a / b)));
  case Alu::FMin: return lesser(a, b);
  case Alu::FMax: return -lesser(-a, -b);
  case Alu::FPow: return std::exp2(round(b * round(std::log2(a))));
  case Alu::FAtan2: return std::atan2(a, b);
  case Alu::FMad: return round(a * b) + c;
  case Alu::FFma: return width == 32 ? std::fma(float(a), float(b), float(c)) : std::fma(a, b, c);
  case Alu::FLerp: return round(a * round(1 - c)) + round(b * c);
  default: llvm_unreachable("not an op from floats to a float");
  }
  // clang-format on
}

static uint64_t evaluateInteger(Alu opcode, const uint64_t *args, unsigned width) {
  uint64_t a = args[0], b = args[1], c = args[2], d = args[3];
  int64_t sa = llvm::SignExtend64(a, width), sb = llvm::SignExtend64(b, width);
  unsigned shift = b & (width - 1);
  auto wide = [&](uint64_t x) { return APInt(width, x); };
  auto highest = [](uint64_t x) { return uint64_t(63 - llvm::countl_zero(x)); };
  auto remainder = [&] { return sb == 0 ? -1 : sb == -1 ? 0 : sa % sb; };
  // clang-format off
  switch (opcode) {
  case Alu::IEq: return a == b;
  case Alu::INe: return a != b;
  case Alu::ILt: return sa < sb;
  case Alu::IGe: return sa >= sb;
  case Alu::ULt: return a < b;
  case Alu::UGe: return a >= b;
  case Alu::INeg: return -a;
  case Alu::IAbs: return sa < 0 ? -a : a;
  case Alu::ISign: return (sa > 0) - (sa < 0);
  case Alu::INot: return ~a;
  case Alu::IAdd: return a + b;
  case Alu::ISub: return a - b;
  case Alu::IMul: return a * b;
  case Alu::IDiv: return sb == 0 ? -1 : sb == -1 ? -a : sa / sb;
  case Alu::UDiv: return b ? a / b : -1;
  case Alu::IRem: return remainder();
  case Alu::IMod: return remainder() + (remainder() && (remainder() ^ sb) < 0 ? b : 0);
  case Alu::UMod: return b ? a % b : -1;
  case Alu::IMin: return std::min(sa, sb);
  case Alu::IMax: return std::max(sa, sb);
  case Alu::UMin: return std::min(a, b);
  case Alu::UMax: return std::max(a, b);
  case Alu::IAnd: return a & b;
  case Alu::IOr: return a | b;
  case Alu::IXor: return a ^ b;
  case Alu::IShl: return a << shift;
  case Alu::IShr: return sa >> shift;
  case Alu::UShr: return a >> shift;
  case Alu::Rotl: return wide(a).rotl(shift).getZExtValue();
  case Alu::IMulHigh: return llvm::APIntOps::mulhs(wide(a), wide(b)).getZExtValue();
  case Alu::UMulHigh: return llvm::APIntOps::mulhu(wide(a), wide(b)).getZExtValue();
  case Alu::UAddCarry: return ((a + b) & lowBits(width)) < a;
  case Alu::USubBorrow: return a < b;
  case Alu::IAddSat: return wide(a).sadd_sat(wide(b)).getZExtValue();
  case Alu::UAddSat: return wide(a).uadd_sat(wide(b)).getZExtValue();
  case Alu::ISubSat: return wide(a).ssub_sat(wide(b)).getZExtValue();
  case Alu::USubSat: return a < b ? 0 : a - b;
  case Alu::IHadd: return (sa & sb) + ((sa ^ sb) >> 1);
  case Alu::UHadd: return (a & b) + ((a ^ b) >> 1);
  case Alu::IRhadd: return (sa | sb) - ((sa ^ sb) >> 1);
  case Alu::URhadd: return (a | b) - ((a ^ b) >> 1);
  case Alu::BitCount: return llvm::popcount(a);
  case Alu::BitReverse: return llvm::reverseBits(a) >> (64 - width);
  case Alu::FindLsb: return a ? llvm::countr_zero(a) : -1;
  case Alu::UFindMsb: return highest(a);
  case Alu::IFindMsb: return highest(sa < 0 ? ~sa : sa);
  case Alu::UBitExtract: return a >> shift & lowBits(c);
  case Alu::IBitExtract: return c ? llvm::SignExtend64(sa >> shift, std::min<uint64_t>(c, 64)) : 0;
  case Alu::BitInsert: return a ^ ((a ^ b << (c & (width - 1))) & lowBits(d) << (c & (width - 1)));
  default: llvm_unreachable("not an op on integers");
  }
  // clang-format on
}

static uint64_t evaluateConversion(Alu opcode, AluFlags flags, uint64_t a, unsigned from,
                                   unsigned to) {
  auto has = [&](AluFlags flag) { return bitEnumContainsAny(flags, flag); };
  bool toInteger = opcode == Alu::F2I || opcode == Alu::F2U;
  RoundingMode mode = has(AluFlags::Rtp)                ? RoundingMode::TowardPositive
                      : has(AluFlags::Rtn)              ? RoundingMode::TowardNegative
                      : has(AluFlags::Rtz) || toInteger ? RoundingMode::TowardZero
                                                        : RoundingMode::NearestTiesToEven;
  if (opcode == Alu::F2F)
    return mode == RoundingMode::NearestTiesToEven ? encodeFloat(decodeFloat(a, from), to)
                                                   : roundFloat(decodeFloat(a, from), to, mode);
  if (toInteger) {
    // This saturates, and gives 0 for NaN, as D3D does.
    llvm::APSInt integer(to, opcode == Alu::F2U);
    bool exact;
    APFloat(decodeFloat(a, from)).convertToInteger(integer, mode, &exact);
    return integer.getZExtValue();
  }
  APInt integer(from, a);
  if (opcode == Alu::I2F || opcode == Alu::U2F) {
    APFloat real(getSemantics(to));
    real.convertFromAPInt(integer, opcode == Alu::I2F, mode);
    return getBits(real);
  }
  if (has(AluFlags::Saturate) && to < from)
    return (opcode == Alu::I2I ? integer.truncSSat(to) : integer.truncUSat(to)).getZExtValue();
  return opcode == Alu::I2I ? integer.getSExtValue() : a;
}

static uint64_t evaluateScalar(Alu opcode, AluFlags flags, const uint64_t *args, unsigned from,
                               unsigned to) {
  const AluInfo &info = getInfo(opcode);
  if (info.args[0].letter == 'i')
    return evaluateInteger(opcode, args, from);
  if (info.args[0].letter == 'F' || info.args[0].letter == 'I')
    return evaluateConversion(opcode, flags, args[0], from, to);
  if (opcode == Alu::Select)
    return args[0] ? args[1] : args[2];

  double a = decodeFloat(args[0], from), b = decodeFloat(args[1], from);
  uint64_t sign = uint64_t(1) << (from - 1);
  int exponent = 0;
  // clang-format off
  switch (opcode) {
  case Alu::FNeg: return args[0] ^ sign;
  case Alu::FAbs: return args[0] & ~sign;
  case Alu::FEq: return a == b;
  case Alu::FNe: return a != b;
  case Alu::FLt: return a < b;
  case Alu::FGe: return a >= b;
  case Alu::FIsNan: return std::isnan(a);
  case Alu::FIsInf: return std::isinf(a);
  case Alu::FrexpExp: return std::isfinite(std::frexp(a, &exponent)) ? exponent : 0;
  case Alu::Ldexp: return encodeFloat(std::ldexp(a, int32_t(args[1])), to);
  case Alu::F2Half: return encodeFloat(a, 16);
  case Alu::Half2F: return encodeFloat(decodeFloat(args[0], 16), 32);
  default: return encodeFloat(evaluateFloat(opcode, a, b, decodeFloat(args[2], from), from), to);
  }
  // clang-format on
}

static void evaluateBitcast(AluValue from, Shape to, uint64_t *result) {
  unsigned step = std::min(from.shape.width, to.width);
  std::fill_n(result, to.count, 0);
  for (unsigned bit = 0; bit < unsigned(to.width * to.count); bit += step) {
    uint64_t piece = from.components[bit / from.shape.width] >> bit % from.shape.width;
    result[bit / to.width] |= (piece & lowBits(step)) << bit % to.width;
  }
}

static void evaluatePacking(Alu opcode, AluValue from, Shape to, uint64_t *result) {
  auto is = [&](auto... opcodes) { return ((opcode == opcodes) || ...); };
  bool half = is(Alu::PackHalf2x16, Alu::UnpackHalf2x16);
  bool isSigned =
      is(Alu::PackSnorm2x16, Alu::PackSnorm4x8, Alu::UnpackSnorm2x16, Alu::UnpackSnorm4x8);
  unsigned count = std::max(from.shape.count, to.count), width = 32 / count;
  float scale = lowBits(width - isSigned), low = isSigned ? -1 : 0;
  result[0] = 0;
  for (unsigned i = 0; i < count; ++i) {
    if (to.isFloat) {
      uint64_t field = from.components[0] >> i * width & lowBits(width);
      float number = isSigned ? llvm::SignExtend64(field, width) : int64_t(field);
      result[i] = encodeFloat(half ? decodeFloat(field, 16) : std::max(number / scale, low), 32);
      continue;
    }
    float value = decodeFloat(from.components[i], 32);
    int64_t field = half ? encodeFloat(value, 16)
                         : std::nearbyint(std::fmin(std::fmax(value, low), 1.0f) * scale);
    result[0] |= (field & lowBits(width)) << i * width;
  }
}

void tepui::nir::evaluate(Alu opcode, AluFlags flags, ArrayRef<AluValue> args, Shape shape,
                          uint64_t *result) {
  if (getInfo(opcode).isPerComponent()) {
    for (unsigned i = 0; i < shape.count; ++i) {
      uint64_t scalars[kMaxAluArgs] = {};
      for (auto [index, arg] : llvm::enumerate(args))
        scalars[index] = arg.components[arg.shape.count == 1 ? 0 : i];
      result[i] = evaluateScalar(opcode, flags, scalars, args[0].shape.width, shape.width) &
                  lowBits(shape.width);
    }
  } else if (opcode == Alu::FDot) {
    for (unsigned i = 0; i < args[0].shape.count; ++i) {
      uint64_t term[] = {args[0].components[i], args[1].components[i], i ? result[0] : 0};
      result[0] = evaluateScalar(i ? Alu::FMad : Alu::FMul, flags, term, shape.width, shape.width);
    }
  } else if (opcode == Alu::Bitcast) {
    evaluateBitcast(args[0], shape, result);
  } else {
    evaluatePacking(opcode, args[0], shape, result);
  }
}
