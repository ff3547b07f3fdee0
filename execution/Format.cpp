// Looks formats up in Formats.def.

#include "tepui/execution/Format.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ErrorHandling.h"

namespace tepui::execution {

const FormatInfo &getInfo(Format format) {
  switch (format) {
#define TEPUI_FORMAT(NAME, VALUE, NUMERIC, R, G, B, A, BLUE_FIRST)                                 \
  case Format::NAME: {                                                                             \
    static constexpr FormatInfo info{#NAME, Numeric::NUMERIC, {R, G, B, A}, BLUE_FIRST};           \
    return info;                                                                                   \
  }
#include "tepui/execution/Formats.def"
  }
  llvm_unreachable("not a format");
}

std::optional<Format> findFormat(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Format>>(name)
#define TEPUI_FORMAT(NAME, ...) .Case(#NAME, Format::NAME)
#include "tepui/execution/Formats.def"
      .Default(std::nullopt);
}

} // namespace tepui::execution
