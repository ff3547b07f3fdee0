// Texel formats and how their channels lie in memory.

#ifndef TEPUI_EXECUTION_FORMAT_H
#define TEPUI_EXECUTION_FORMAT_H

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <optional>

namespace tepui::execution {

/// Has the names and values of VkFormat.
enum class Format : uint8_t {
#define TEPUI_FORMAT(NAME, VALUE, ...) NAME = VALUE,
#include "tepui/execution/Formats.def"
};

enum class Numeric : uint8_t { UNorm, SNorm, UInt, SInt, Float, UFloat };

struct FormatInfo {
  llvm::StringRef name;
  Numeric numeric;
  /// The width of R, G, B and A; 0 where the format lacks the channel.
  std::array<uint8_t, 4> bits;
  bool blueFirst;

  unsigned bytes() const { return (bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
  unsigned channels() const { return 1 + (bits[1] != 0) + (bits[2] != 0) + (bits[3] != 0); }
  bool isInteger() const { return numeric == Numeric::UInt || numeric == Numeric::SInt; }
};

const FormatInfo &getInfo(Format format);

/// Finds a format by its name in Vulkan, without VK_FORMAT_.
std::optional<Format> findFormat(llvm::StringRef name);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_FORMAT_H
