// Converts between the bits of a format and the values that a shader sees.

#ifndef TEPUI_EXECUTION_TEXELS_TEXEL_H
#define TEPUI_EXECUTION_TEXELS_TEXEL_H

#include "tepui/execution/Format.h"

#include "llvm/ADT/bit.h"

namespace tepui::execution {

/// R, G, B and A: integers for an integer format, else the bits of floats. A 64-bit channel takes
/// the first two words.
using Texel = std::array<uint32_t, 4>;

/// No format has larger texels.
constexpr unsigned kMaxTexelBytes = 16;

inline float asFloat(uint64_t bits) { return llvm::bit_cast<float>(uint32_t(bits)); }
inline uint32_t asWord(float value) { return llvm::bit_cast<uint32_t>(value); }

/// A float, with a zero of its sign in place of a subnormal number.
inline uint32_t flushSubnormal(uint32_t bits) {
  return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

float fromHalf(uint16_t bits);
/// Rounds to nearest, and ties to even.
uint16_t toHalf(double value);

/// The channel of a texel that a 16-bit value stands for when it is written to a format.
uint32_t widenChannel(Format format, uint16_t value);

/// Channels that the format lacks are (0, 0, 0, 1).
Texel decodeTexel(Format format, const uint8_t *bytes);
void encodeTexel(Format format, const Texel &texel, uint8_t *bytes);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_TEXELS_TEXEL_H
