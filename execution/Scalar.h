// Numbers in memory and in text, for scripts and comparisons.

#ifndef TEPUI_EXECUTION_SCALAR_H
#define TEPUI_EXECUTION_SCALAR_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace tepui::execution {

/// The type of a number, whose bits are held zero-extended in 64.
struct Scalar {
  enum Kind : uint8_t { UInt, SInt, Float };
  Kind kind = UInt;
  uint8_t bytes = 4;

  bool isFloat() const { return kind == Float; }

  uint64_t load(const uint8_t *from) const;
  void store(uint64_t bits, uint8_t *to) const;

  double toDouble(uint64_t bits) const;
  /// Rounds to the nearest float, or towards zero to an integer.
  uint64_t fromDouble(double value) const;

  /// Reads a decimal number, or the bits themselves after 0x. GLSL's suffix u may follow.
  std::optional<uint64_t> parse(llvm::StringRef text) const;
  /// Writes enough digits to tell the value from its neighbours.
  std::string print(uint64_t bits) const;
};

constexpr Scalar kFloat32{Scalar::Float, 4}, kFloat64{Scalar::Float, 8};
constexpr Scalar kInt32{Scalar::SInt, 4}, kUInt32{Scalar::UInt, 4};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCALAR_H
