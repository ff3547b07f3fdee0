// Converts numbers between bits, doubles and text.

#include "tepui/execution/Scalar.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>

using llvm::APFloat;

namespace tepui::execution {

uint64_t Scalar::load(const uint8_t *from) const {
  uint64_t bits = 0;
  for (unsigned i = 0; i < bytes; ++i)
    bits |= uint64_t(from[i]) << 8 * i;
  return bits;
}

void Scalar::store(uint64_t bits, uint8_t *to) const {
  for (unsigned i = 0; i < bytes; ++i)
    to[i] = bits >> 8 * i;
}

double Scalar::toDouble(uint64_t bits) const {
  if (!isFloat())
    return kind == SInt ? double(llvm::SignExtend64(bits, 8 * bytes)) : double(bits);
  if (bytes == 2)
    return APFloat(APFloat::IEEEhalf(), llvm::APInt(16, bits)).convertToDouble();
  return bytes == 4 ? llvm::bit_cast<float>(uint32_t(bits)) : llvm::bit_cast<double>(bits);
}

uint64_t Scalar::fromDouble(double value) const {
  if (!isFloat()) {
    double magnitude = std::fabs(value);
    uint64_t bits = magnitude < 0x1p64 ? uint64_t(magnitude) : ~uint64_t(0);
    return (value < 0 ? -bits : bits) & llvm::maxUIntN(8 * bytes);
  }
  if (bytes != 2)
    return bytes == 4 ? llvm::bit_cast<uint32_t>(float(value)) : llvm::bit_cast<uint64_t>(value);
  APFloat half(value);
  bool inexact;
  half.convert(APFloat::IEEEhalf(), APFloat::rmNearestTiesToEven, &inexact);
  return half.bitcastToAPInt().getZExtValue();
}

std::optional<uint64_t> Scalar::parse(llvm::StringRef text) const {
  text.consume_back("u");
  llvm::StringRef digits = text;
  bool negative = digits.consume_front("-");
  bool hexadecimal = digits.consume_front_insensitive("0x");
  uint64_t bits;
  if ((hexadecimal || !isFloat()) && !digits.getAsInteger(hexadecimal ? 16 : 10, bits))
    return (negative ? -bits : bits) & llvm::maxUIntN(8 * bytes);
  double value;
  if (text.empty() || !llvm::to_float(text, value))
    return std::nullopt;
  return fromDouble(value);
}

std::string Scalar::print(uint64_t bits) const {
  if (!isFloat())
    return kind == SInt ? llvm::itostr(llvm::SignExtend64(bits, 8 * bytes)) : llvm::utostr(bits);
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.*g", 2 * bytes + 1, toDouble(bits));
  return text;
}

} // namespace tepui::execution
