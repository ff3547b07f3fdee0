// What each ALU instruction computes from its own sources. Floats have no subnormal values.

#include "tepui/execution/r600/Wave.h"

#include <cmath>

namespace tepui::execution::simulator {

/// The product of Direct3D 9, where zero times anything is zero.
static float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

static float flush(float value) { return asFloat(flushSubnormal(asWord(value))); }

/// Saturates. Other compilers truncate first, so this takes the stricter reading and rounds.
static uint32_t toInteger(float value, double low, double high) {
  return std::isnan(value) ? 0 : int64_t(std::clamp<double>(std::nearbyint(value), low, high));
}

static uint32_t extractBits(uint32_t word, uint32_t offset, uint32_t width, bool isSigned) {
  width = std::min(width % 32, 32 - offset % 32);
  uint32_t bits = word >> offset % 32 & llvm::maskTrailingOnes<uint32_t>(width);
  return isSigned ? llvm::SignExtend32(bits, width) : bits;
}

std::optional<uint32_t> evaluate(AluOpcode opcode, uint32_t a, uint32_t b, uint32_t c) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  constexpr double kTurn = 2 * llvm::numbers::pi;
  float x = asFloat(flushSubnormal(a)), y = asFloat(flushSubnormal(b)),
        z = asFloat(flushSubnormal(c));
  int32_t i = a, j = b;
  auto finite = [&](float value) { return std::clamp(value, -kLargest, kLargest); };
  auto firstBit = [](uint32_t word) { return word ? llvm::countl_zero(word) : -1; };

#define WORD(NAME, VALUE)                                                                          \
  case AluOpcode::NAME:                                                                            \
    return uint32_t(VALUE)
#define FLOAT(NAME, VALUE) WORD(NAME, flushSubnormal(asWord(VALUE)))
  // A predicate is 0.0 where it holds, and a kill 1.0.
#define TEST(NAME, SUFFIX, HOLDS)                                                                  \
  FLOAT(PRED_SET##NAME##SUFFIX, !(HOLDS));                                                         \
  FLOAT(KILL##NAME##SUFFIX, HOLDS)
#define COMPARE(NAME, OP)                                                                          \
  FLOAT(SET##NAME, x OP y);                                                                        \
  WORD(SET##NAME##_DX10, -(x OP y));                                                               \
  WORD(SET##NAME##_INT, -(i OP j));                                                                \
  TEST(NAME, , x OP y);                                                                            \
  TEST(NAME, _INT, i OP j)

  switch (opcode) {
    WORD(NOP, 0);
    WORD(MOV, a);
    WORD(MOVA_INT, a);
    FLOAT(ADD, x + y);
    FLOAT(MUL, legacyProduct(x, y));
    FLOAT(MUL_IEEE, x * y);
    FLOAT(MULADD, flush(legacyProduct(x, y)) + z);
    FLOAT(MULADD_M2, (flush(legacyProduct(x, y)) + z) * 2);
    FLOAT(MULADD_M4, (flush(legacyProduct(x, y)) + z) * 4);
    FLOAT(MULADD_D2, (flush(legacyProduct(x, y)) + z) / 2);
    FLOAT(MULADD_IEEE, flush(x * y) + z);
    FLOAT(FMA, std::fma(x, y, z));
    FLOAT(MAX, x >= y ? x : y);
    FLOAT(MIN, x < y ? x : y);
    FLOAT(MAX_DX10, std::fmax(x, y));
    FLOAT(MIN_DX10, std::fmin(x, y));
    FLOAT(FRACT, x - std::floor(x));
    FLOAT(TRUNC, std::trunc(x));
    FLOAT(CEIL, std::ceil(x));
    FLOAT(FLOOR, std::floor(x));
    FLOAT(RNDNE, std::nearbyint(x));
    FLOAT(EXP_IEEE, std::exp2(x));
    FLOAT(LOG_IEEE, std::log2(x));
    FLOAT(LOG_CLAMPED, std::max(std::log2(x), -kLargest));
    FLOAT(RECIP_IEEE, 1 / x);
    FLOAT(RECIP_CLAMPED, finite(1 / x));
    FLOAT(RECIPSQRT_IEEE, 1 / std::sqrt(double(x)));
    FLOAT(RECIPSQRT_CLAMPED, finite(1 / std::sqrt(double(x))));
    FLOAT(SQRT_IEEE, std::sqrt(x));
    // The angle is in turns, of which there may be 256.
    FLOAT(SIN, std::fabs(x) > 256 ? 0 : std::sin(x * kTurn));
    FLOAT(COS, std::fabs(x) > 256 ? 1 : std::cos(x * kTurn));

    COMPARE(E, ==);
    COMPARE(NE, !=);
    COMPARE(GT, >);
    COMPARE(GE, >=);
    WORD(SETGT_UINT, -(a > b));
    WORD(SETGE_UINT, -(a >= b));
    TEST(GT, _UINT, a > b);
    TEST(GE, _UINT, a >= b);
    WORD(CNDE, x == 0 ? b : c);
    WORD(CNDGT, x > 0 ? b : c);
    WORD(CNDGE, x >= 0 ? b : c);
    WORD(CNDE_INT, i == 0 ? b : c);
    WORD(CNDGT_INT, i > 0 ? b : c);
    WORD(CNDGE_INT, i >= 0 ? b : c);

    WORD(ADD_INT, a + b);
    WORD(SUB_INT, a - b);
    WORD(ADDC_UINT, a + b < a);
    WORD(SUBB_UINT, a < b);
    WORD(MULLO_INT, a * b);
    WORD(MULLO_UINT, a * b);
    WORD(MULHI_INT, int64_t(i) * j >> 32);
    WORD(MULHI_UINT, uint64_t(a) * b >> 32);
    WORD(MUL_UINT24, (a & 0xffffff) * (b & 0xffffff));
    WORD(MULHI_UINT24, uint64_t(a & 0xffffff) * (b & 0xffffff) >> 32);
    WORD(MULADD_UINT24, (a & 0xffffff) * (b & 0xffffff) + c);
    WORD(RECIP_UINT, a > 1 ? (uint64_t(1) << 32) / a : ~0u);
    WORD(MAX_INT, std::max(i, j));
    WORD(MIN_INT, std::min(i, j));
    WORD(MAX_UINT, std::max(a, b));
    WORD(MIN_UINT, std::min(a, b));

    WORD(AND_INT, a & b);
    WORD(OR_INT, a | b);
    WORD(XOR_INT, a ^ b);
    WORD(NOT_INT, ~a);
    WORD(LSHL_INT, a << b % 32);
    WORD(LSHR_INT, a >> b % 32);
    WORD(ASHR_INT, i >> b % 32);
    WORD(BFE_UINT, extractBits(a, b, c, false));
    WORD(BFE_INT, extractBits(a, b, c, true));
    WORD(BFI_INT, (a & b) | (~a & c));
    WORD(BFM_INT, ((1u << a % 32) - 1) << b % 32);
    WORD(BIT_ALIGN_INT, llvm::Make_64(a, b) >> c % 32);
    WORD(BYTE_ALIGN_INT, llvm::Make_64(a, b) >> 8 * (c % 4));
    WORD(BFREV_INT, llvm::reverseBits(a));
    WORD(BCNT_INT, llvm::popcount(a));
    WORD(FFBH_UINT, firstBit(a));
    WORD(FFBH_INT, firstBit(i < 0 ? ~a : a));
    WORD(FFBL_INT, a ? llvm::countr_zero(a) : -1);

    WORD(FLT_TO_INT, toInteger(x, INT32_MIN, INT32_MAX));
    WORD(FLT_TO_INT_FLOOR, toInteger(std::floor(x), INT32_MIN, INT32_MAX));
    WORD(FLT_TO_UINT, toInteger(x, 0, UINT32_MAX));
    FLOAT(INT_TO_FLT, i);
    FLOAT(UINT_TO_FLT, a);
    WORD(FLT32_TO_FLT16, toHalf(x));
    FLOAT(FLT16_TO_FLT32, fromHalf(a));
    FLOAT(UBYTE0_FLT, a & 0xff);
    FLOAT(UBYTE1_FLT, a >> 8 & 0xff);
    FLOAT(UBYTE2_FLT, a >> 16 & 0xff);
    FLOAT(UBYTE3_FLT, a >> 24);
  default:
    return std::nullopt;
  }
}

} // namespace tepui::execution::simulator
