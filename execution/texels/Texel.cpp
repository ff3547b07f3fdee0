// Format conversion, after "Fundamentals: Numeric Representation" in the Vulkan specification.

#include "tepui/execution/texels/Texel.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui::execution {

// Halves and the unsigned floats of 10 and 11 bits all have five bits of exponent.
static float decodeSmallFloat(uint32_t bits, int fractionBits) {
  uint32_t unit = 1u << fractionBits, fraction = bits & (unit - 1);
  int exponent = int(bits >> fractionBits);
  if (exponent == 31)
    return fraction ? NAN : INFINITY;
  return std::ldexp(float(exponent ? unit + fraction : fraction),
                    std::max(exponent, 1) - 15 - fractionBits);
}

static uint32_t encodeSmallFloat(double magnitude, int fractionBits) {
  uint32_t infinity = 31u << fractionBits;
  if (std::isnan(magnitude))
    return infinity | 1u << (fractionBits - 1);
  if (magnitude >= 65536)
    return infinity;
  // The implicit one, and a carry out of the fraction, both add to the exponent.
  int exponent = std::max(std::ilogb(magnitude), -14);
  return (uint32_t(exponent + 14) << fractionBits) +
         uint32_t(std::nearbyint(std::ldexp(magnitude, fractionBits - exponent)));
}

float fromHalf(uint16_t bits) {
  float magnitude = decodeSmallFloat(bits & 0x7fff, 10);
  return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t toHalf(double value) {
  return (std::signbit(value) ? 0x8000 : 0) | encodeSmallFloat(std::fabs(value), 10);
}

uint32_t widenChannel(Format format, uint16_t value) {
  Numeric numeric = getInfo(format).numeric;
  if (numeric == Numeric::SInt)
    return int16_t(value);
  return numeric == Numeric::UInt ? value : asWord(fromHalf(value));
}

static uint32_t decodeChannel(Numeric numeric, unsigned width, uint32_t bits) {
  switch (numeric) {
  case Numeric::UNorm:
    return asWord(float(bits) / float(llvm::maxUIntN(width)));
  case Numeric::SNorm:
    return asWord(
        std::max(float(llvm::SignExtend32(bits, width)) / float(llvm::maxIntN(width)), -1.0f));
  case Numeric::UInt:
    return bits;
  case Numeric::SInt:
    return llvm::SignExtend32(bits, width);
  case Numeric::Float:
    return width == 16 ? asWord(fromHalf(bits)) : bits;
  case Numeric::UFloat:
    return asWord(decodeSmallFloat(bits, int(width) - 5));
  }
  llvm_unreachable("not a numeric format");
}

static uint32_t encodeChannel(Numeric numeric, unsigned width, uint32_t word) {
  float value = asFloat(word);
  auto normalize = [&](float lowest, float scale) {
    return std::isnan(value) ? 0 : uint32_t(std::lrint(std::clamp(value, lowest, 1.0f) * scale));
  };
  switch (numeric) {
  case Numeric::UNorm:
    return normalize(0, float(llvm::maxUIntN(width)));
  case Numeric::SNorm:
    return normalize(-1, float(llvm::maxIntN(width)));
  case Numeric::UInt:
    return std::min<uint64_t>(word, llvm::maxUIntN(width));
  case Numeric::SInt:
    return std::clamp<int64_t>(int32_t(word), llvm::minIntN(width), llvm::maxIntN(width));
  case Numeric::Float:
    return width == 16 ? toHalf(value) : word;
  case Numeric::UFloat:
    return value <= 0 ? 0 : encodeSmallFloat(value, int(width) - 5);
  }
  llvm_unreachable("not a numeric format");
}

/// Calls `visit(channel, width, word, shift)` for each channel. None crosses a 32-bit word.
template <typename Visit>
static void forEachChannel(const FormatInfo &info, Visit visit) {
  unsigned position = 0;
  for (unsigned i = 0; i < 4 && info.bits[i]; ++i) {
    unsigned channel = info.blueFirst && i < 3 ? 2 - i : i, width = info.bits[channel];
    visit(channel, width, position / 32, position % 32);
    position += width;
  }
}

Texel decodeTexel(Format format, const uint8_t *bytes) {
  const FormatInfo &info = getInfo(format);
  Texel words = {};
  std::memcpy(words.data(), bytes, info.bytes());
  if (info.bits[0] == 64)
    return words;
  Texel texel = {0, 0, 0, info.isInteger() ? 1 : asWord(1)};
  forEachChannel(info, [&](unsigned channel, unsigned width, unsigned word, unsigned shift) {
    texel[channel] = decodeChannel(info.numeric, width, words[word] >> shift & ~0u >> (32 - width));
  });
  return texel;
}

void encodeTexel(Format format, const Texel &texel, uint8_t *bytes) {
  const FormatInfo &info = getInfo(format);
  Texel words = {};
  if (info.bits[0] == 64)
    words = texel;
  else
    forEachChannel(info, [&](unsigned channel, unsigned width, unsigned word, unsigned shift) {
      words[word] |= (encodeChannel(info.numeric, width, texel[channel]) & ~0u >> (32 - width))
                     << shift;
    });
  std::memcpy(bytes, words.data(), info.bytes());
}

} // namespace tepui::execution
