// What DXIL's arithmetic computes. Where LLVM leaves a result open and Direct3D does not (division
// by zero, a conversion out of range), it is Direct3D's.

#include "tepui/execution/dxil/Operations.h"

#include "llvm/IR/InstrTypes.h"

#include <cmath>

namespace tepui::execution::dxil {

#define BITS(...) [](const Operands &x) -> uint64_t { return __VA_ARGS__; }
#define REAL(...) [](const Operands &x) -> uint64_t { return x.real(__VA_ARGS__); }

void runFormula(Wave &wave, const Instruction &instruction) {
  wave.map(instruction, [&](const Operands &x, unsigned) { return instruction.formula(x); });
}

static uint64_t toSigned(double value, unsigned width) {
  double limit = std::ldexp(1, int(width) - 1);
  if (std::isnan(value))
    return 0;
  return value >= limit ? llvm::maxIntN(width) : int64_t(std::max(value, -limit));
}

static uint64_t toUnsigned(double value, unsigned width) {
  return value >= std::ldexp(1, int(width)) ? ~uint64_t(0) : value > 0 ? uint64_t(value) : 0;
}

/// A 64-bit integer must not round to a double on its way to a float.
template <typename Integer>
static uint64_t toFloat(const Operands &x, Integer value) {
  return x.real(x.instruction.resultWidth == 32 ? double(float(value)) : double(value));
}

static uint64_t compareFloats(const Operands &x) {
  // The bits of the predicate stand for equal, greater, less and unordered.
  double a = x.f(0), b = x.f(1);
  return (x.instruction.code & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8)) != 0;
}

static uint64_t compareIntegers(const Operands &x) {
  auto predicate = llvm::CmpInst::Predicate(x.instruction.code);
  if (predicate <= llvm::CmpInst::ICMP_NE)
    return (x.u(0) == x.u(1)) == (predicate == llvm::CmpInst::ICMP_EQ);
  // The rest are >, >=, < and <=, unsigned and then signed.
  unsigned index = predicate - llvm::CmpInst::ICMP_UGT;
  if (x.u(0) == x.u(1))
    return index & 1;
  return (index & 4 ? x.s(0) < x.s(1) : x.u(0) < x.u(1)) == bool(index & 2);
}

/// LLVM leaves a shift by the width or more undefined, and DXC never emits one. It gives a value
/// that stands out.
static uint64_t shift(const Operands &x, Formula formula) {
  return x.u(1) < x.instruction.width ? formula(x) : 0x0101010101010101 * kUnwrittenByte;
}

Formula findFormula(unsigned opcode) {
  using Opcode = llvm::Instruction;
  static constexpr std::pair<unsigned, Formula> table[] = {
      {Opcode::Add, BITS(x.u(0) + x.u(1))},
      {Opcode::Sub, BITS(x.u(0) - x.u(1))},
      {Opcode::Mul, BITS(x.u(0) * x.u(1))},
      {Opcode::UDiv, BITS(x.u(1) ? x.u(0) / x.u(1) : ~uint64_t(0))},
      {Opcode::URem, BITS(x.u(1) ? x.u(0) % x.u(1) : ~uint64_t(0))},
      {Opcode::SDiv, BITS(x.s(1) == -1 ? 0 - x.u(0)
                          : x.u(1)     ? x.s(0) / x.s(1)
                                       : -1)},
      {Opcode::SRem, BITS(x.s(1) == -1 ? 0
                          : x.u(1)     ? x.s(0) % x.s(1)
                                       : -1)},
      {Opcode::Shl, BITS(shift(x, BITS(x.u(0) << x.u(1))))},
      {Opcode::LShr, BITS(shift(x, BITS(x.u(0) >> x.u(1))))},
      {Opcode::AShr, BITS(shift(x, BITS(x.s(0) >> x.u(1))))},
      {Opcode::And, BITS(x.u(0) & x.u(1))},
      {Opcode::Or, BITS(x.u(0) | x.u(1))},
      {Opcode::Xor, BITS(x.u(0) ^ x.u(1))},
      {Opcode::FAdd, REAL(x.f(0) + x.f(1))},
      {Opcode::FSub, REAL(x.f(0) - x.f(1))},
      {Opcode::FMul, REAL(x.f(0) * x.f(1))},
      {Opcode::FDiv, REAL(x.f(0) / x.f(1))},
      {Opcode::FRem, REAL(std::fmod(x.f(0), x.f(1)))},
      {Opcode::ICmp, compareIntegers},
      {Opcode::FCmp, compareFloats},
      {Opcode::Select, BITS(x.u(0) ? x.u(1) : x.u(2))},
      {Opcode::Trunc, BITS(x.u(0))},
      {Opcode::ZExt, BITS(x.u(0))},
      {Opcode::SExt, BITS(x.s(0))},
      {Opcode::FPTrunc, REAL(x.f(0))},
      {Opcode::FPExt, REAL(x.f(0))},
      {Opcode::FPToSI, BITS(toSigned(x.f(0), x.instruction.resultWidth))},
      {Opcode::FPToUI, BITS(toUnsigned(x.f(0), x.instruction.resultWidth))},
      {Opcode::SIToFP, BITS(toFloat(x, x.s(0)))},
      {Opcode::UIToFP, BITS(toFloat(x, x.u(0)))},
  };
  for (auto [key, formula] : table)
    if (key == opcode)
      return formula;
  return nullptr;
}

static double round(const Operands &x, double value) {
  return toReal(x.real(value), x.instruction.resultWidth);
}

static double dot(const Operands &x, unsigned count) {
  double sum = round(x, x.f(0) * x.f(count));
  for (unsigned i = 1; i < count; ++i)
    sum = round(x, sum + round(x, x.f(i) * x.f(count + i)));
  return sum;
}

static double fusedMultiplyAdd(const Operands &x) {
  if (x.instruction.width == 32)
    return std::fma(float(x.f(0)), float(x.f(1)), float(x.f(2)));
  return std::fma(x.f(0), x.f(1), x.f(2));
}

/// Of two zeros, the negative one is the less.
static double minimum(double a, double b) {
  return a == b && std::signbit(a) ? a : a < b || std::isnan(b) ? a : b;
}

static bool isNormal(const Operands &x) {
  unsigned width = x.instruction.width;
  double least = width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022;
  return std::isfinite(x.f(0)) && std::fabs(x.f(0)) >= least;
}

/// Counts from the most significant bit.
static uint64_t findHighBit(uint64_t value, unsigned width) {
  return value ? llvm::countl_zero(value) - (64 - width) : ~0u;
}

/// The operands are the width, the offset and the value.
static uint64_t extractField(const Operands &x, bool isSigned) {
  unsigned bits = x.instruction.width, width = x.u(0) % bits, offset = x.u(1) % bits;
  width = std::min(width, bits - offset);
  uint64_t field = x.u(2) >> offset & llvm::maskTrailingOnes<uint64_t>(width);
  return isSigned && width ? llvm::SignExtend64(field, width) : field;
}

static uint64_t insertField(const Operands &x) {
  unsigned bits = x.instruction.width, offset = x.u(1) % bits;
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(x.u(0) % bits) << offset;
  return (x.u(2) << offset & mask) | (x.u(3) & ~mask);
}

static int64_t getByte(uint64_t word, unsigned index, bool isSigned) {
  uint8_t byte = word >> 8 * index;
  return isSigned ? llvm::SignExtend64<8>(byte) : byte;
}

static uint64_t dotBytes(const Operands &x, bool isSigned) {
  uint64_t sum = x.u(0);
  for (unsigned i = 0; i < 4; ++i)
    sum += getByte(x.u(1), i, isSigned) * getByte(x.u(2), i, isSigned);
  return sum;
}

/// The mode is to truncate, or to clamp to unsigned or to signed bytes.
static uint64_t packBytes(const Operands &x) {
  uint64_t word = 0;
  for (unsigned i = 0; i < 4; ++i) {
    int64_t value = x.s(1 + i), least = x.u(0) == 2 ? -128 : 0;
    word |= uint64_t(uint8_t(x.u(0) ? std::clamp(value, least, least + 255) : value)) << 8 * i;
  }
  return word;
}

llvm::ArrayRef<Arithmetic> getArithmeticOperations() {
  static constexpr Arithmetic table[] = {
      {Op::FAbs, 1, {REAL(std::fabs(x.f(0)))}},
      {Op::Saturate, 1, {REAL(x.f(0) > 0 ? std::min(x.f(0), 1.0) : 0)}},
      {Op::IsNaN, 1, {BITS(std::isnan(x.f(0)))}},
      {Op::IsInf, 1, {BITS(std::isinf(x.f(0)))}},
      {Op::IsFinite, 1, {BITS(std::isfinite(x.f(0)))}},
      {Op::IsNormal, 1, {BITS(isNormal(x))}},
      {Op::Cos, 1, {REAL(std::cos(x.f(0)))}},
      {Op::Sin, 1, {REAL(std::sin(x.f(0)))}},
      {Op::Tan, 1, {REAL(std::tan(x.f(0)))}},
      {Op::Acos, 1, {REAL(std::acos(x.f(0)))}},
      {Op::Asin, 1, {REAL(std::asin(x.f(0)))}},
      {Op::Atan, 1, {REAL(std::atan(x.f(0)))}},
      {Op::Hcos, 1, {REAL(std::cosh(x.f(0)))}},
      {Op::Hsin, 1, {REAL(std::sinh(x.f(0)))}},
      {Op::Htan, 1, {REAL(std::tanh(x.f(0)))}},
      {Op::Exp, 1, {REAL(std::exp2(x.f(0)))}},
      {Op::Frc, 1, {REAL(x.f(0) - std::floor(x.f(0)))}},
      {Op::Log, 1, {REAL(std::log2(x.f(0)))}},
      {Op::Sqrt, 1, {REAL(std::sqrt(x.f(0)))}},
      {Op::Rsqrt, 1, {REAL(1 / std::sqrt(x.f(0)))}},
      {Op::RoundNearest, 1, {REAL(std::nearbyint(x.f(0)))}},
      {Op::RoundDown, 1, {REAL(std::floor(x.f(0)))}},
      {Op::RoundUp, 1, {REAL(std::ceil(x.f(0)))}},
      {Op::RoundZero, 1, {REAL(std::trunc(x.f(0)))}},
      {Op::Bfrev, 1, {BITS(llvm::reverseBits(x.u(0)) >> (64 - x.instruction.width))}},
      {Op::Countbits, 1, {BITS(llvm::popcount(x.u(0)))}},
      {Op::FirstbitLo, 1, {BITS(x.u(0) ? llvm::countr_zero(x.u(0)) : -1)}},
      {Op::FirstbitHi, 1, {BITS(findHighBit(x.u(0), x.instruction.width))}},
      {Op::FirstbitSHi, 1, {BITS(findHighBit(x.s(0) < 0 ? ~x.s(0) : x.s(0), x.instruction.width))}},
      {Op::FMax, 2, {REAL(-minimum(-x.f(0), -x.f(1)))}},
      {Op::FMin, 2, {REAL(minimum(x.f(0), x.f(1)))}},
      {Op::IMax, 2, {BITS(std::max(x.s(0), x.s(1)))}},
      {Op::IMin, 2, {BITS(std::min(x.s(0), x.s(1)))}},
      {Op::UMax, 2, {BITS(std::max(x.u(0), x.u(1)))}},
      {Op::UMin, 2, {BITS(std::min(x.u(0), x.u(1)))}},
      {Op::IMul, 2, {BITS(x.s(0) * x.s(1) >> 32), BITS(x.u(0) * x.u(1))}},
      {Op::UMul, 2, {BITS(x.u(0) * x.u(1) >> 32), BITS(x.u(0) * x.u(1))}},
      {Op::UDiv, 2, {BITS(x.u(1) ? x.u(0) / x.u(1) : ~0u), BITS(x.u(1) ? x.u(0) % x.u(1) : ~0u)}},
      {Op::UAddc, 2, {BITS(x.u(0) + x.u(1)), BITS((x.u(0) + x.u(1)) >> 32)}},
      {Op::USubb, 2, {BITS(x.u(0) - x.u(1)), BITS(x.u(0) < x.u(1))}},
      // Direct3D lets hardware choose whether a multiply-add rounds once or twice.
      {Op::FMad, 3, {REAL(round(x, x.f(0) * x.f(1)) + x.f(2))}},
      {Op::Fma, 3, {REAL(fusedMultiplyAdd(x))}},
      {Op::IMad, 3, {BITS(x.u(0) * x.u(1) + x.u(2))}},
      {Op::UMad, 3, {BITS(x.u(0) * x.u(1) + x.u(2))}},
      {Op::Ibfe, 3, {BITS(extractField(x, true))}},
      {Op::Ubfe, 3, {BITS(extractField(x, false))}},
      {Op::Bfi, 4, {insertField}},
      {Op::Dot2, 4, {REAL(dot(x, 2))}},
      {Op::Dot3, 6, {REAL(dot(x, 3))}},
      {Op::Dot4, 8, {REAL(dot(x, 4))}},
      {Op::Dot2AddHalf, 5, {REAL(asFloat(x.u(0)) + x.f(1) * x.f(3) + x.f(2) * x.f(4))}},
      {Op::Dot4AddI8Packed, 3, {BITS(dotBytes(x, true))}},
      {Op::Dot4AddU8Packed, 3, {BITS(dotBytes(x, false))}},
      {Op::Unpack4x8,
       2,
       {BITS(getByte(x.u(1), 0, x.u(0))), BITS(getByte(x.u(1), 1, x.u(0))),
        BITS(getByte(x.u(1), 2, x.u(0))), BITS(getByte(x.u(1), 3, x.u(0)))}},
      {Op::Pack4x8, 5, {packBytes}},
      {Op::MakeDouble, 2, {BITS(x.u(0) | x.u(1) << 32)}},
      {Op::SplitDouble, 1, {BITS(x.u(0)), BITS(x.u(0) >> 32)}},
      {Op::BitcastI16ToF16, 1, {BITS(x.u(0))}},
      {Op::BitcastF16ToI16, 1, {BITS(x.u(0))}},
      {Op::BitcastI32ToF32, 1, {BITS(x.u(0))}},
      {Op::BitcastF32ToI32, 1, {BITS(x.u(0))}},
      {Op::BitcastI64ToF64, 1, {BITS(x.u(0))}},
      {Op::BitcastF64ToI64, 1, {BITS(x.u(0))}},
      {Op::LegacyF32ToF16, 1, {BITS(toHalf(x.f(0)))}},
      {Op::LegacyF16ToF32, 1, {REAL(fromHalf(x.u(0)))}},
      {Op::LegacyDoubleToFloat, 1, {REAL(x.f(0))}},
      {Op::LegacyDoubleToSInt32, 1, {BITS(toSigned(x.f(0), 32))}},
      {Op::LegacyDoubleToUInt32, 1, {BITS(toUnsigned(x.f(0), 32))}},
      // Nothing is sparse.
      {Op::CheckAccessFullyMapped, 1, {BITS(1)}},
  };
  return table;
}

} // namespace tepui::execution::dxil
