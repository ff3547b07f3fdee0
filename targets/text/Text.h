// Text as people save it, on the way in, and names that may hold any bytes, on the way out.

#ifndef TEPUI_TARGETS_TEXT_TEXT_H
#define TEPUI_TARGETS_TEXT_TEXT_H

#include "llvm/Support/Error.h"

#include <string>

namespace tepui {

/// Gives UTF-8 with line feeds and no byte-order mark, for UTF-8 or UTF-16 with any line ends.
llvm::Expected<std::string> decodeText(llvm::StringRef bytes);

/// Writes control characters, and bytes that are not UTF-8, as C does. The result is one line that
/// a terminal shows as it is.
std::string escapeText(llvm::StringRef bytes);

/// LLVM's parser of JSON recurses without a bound, so this comes before it.
llvm::Error checkJsonNesting(llvm::StringRef text);

} // namespace tepui

#endif
