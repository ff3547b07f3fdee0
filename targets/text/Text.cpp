// Decodes, escapes and checks text.

#include "tepui/targets/text/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace tepui {

static Error failAt(StringRef text, size_t offset, const Twine &problem) {
  return createStringError("line " + Twine(text.take_front(offset).count('\n') + 1) + " " +
                           problem);
}

Expected<std::string> decodeText(StringRef bytes) {
  std::string converted;
  if (hasUTF16ByteOrderMark({bytes.data(), bytes.size()})) {
    std::string aligned = bytes.str();
    if (!convertUTF16ToUTF8String(ArrayRef(aligned.data(), aligned.size()), converted))
      return createStringError("the UTF-16 text is damaged or cut short; save it as UTF-8");
    bytes = converted;
  }
  bytes.consume_front("\xef\xbb\xbf");
  // A program may count the zero that ends its string.
  bytes = bytes.rtrim('\0');
  if (size_t zero = bytes.find('\0'); zero != StringRef::npos)
    return failAt(bytes, zero,
                  "has a zero byte, so this is binary, UTF-32, or UTF-16 without a byte-order "
                  "mark; save it as UTF-8");
  std::string text;
  text.reserve(bytes.size());
  for (size_t end; (end = bytes.find('\r')) != StringRef::npos;) {
    text.append(bytes.data(), end) += '\n';
    bytes = bytes.drop_front(end);
    // A file that was converted twice has two returns before each line feed.
    if (!bytes.consume_front("\r\n") && !bytes.consume_front("\r\r\n"))
      bytes = bytes.drop_front();
  }
  text += bytes;
  return text;
}

std::string escapeText(StringRef bytes) {
  std::string text;
  while (!bytes.empty()) {
    const UTF8 *start = bytes.bytes_begin(), *end = start;
    UTF32 code = 0;
    bool isValid = !convertUTF8Sequence(&end, bytes.bytes_end(), &code, strictConversion);
    // Unicode's own ends of lines and paragraphs split a row too.
    bool isShown =
        isValid && code >= ' ' && (code < 0x7f || code > 0x9f) && code != 0x2028 && code != 0x2029;
    if (isShown)
      text.append(start, end);
    else if (size_t index = StringRef("\t\n\r").find(*start); index != StringRef::npos)
      text += {'\\', "tnr"[index]};
    else
      text += "\\x" + utohexstr(*start, /*LowerCase=*/true, /*Width=*/2);
    bytes = bytes.drop_front(isShown ? end - start : 1);
  }
  return text;
}

Error checkJsonNesting(StringRef text) {
  constexpr int kMaxDepth = 32;
  int depth = 0;
  bool isQuoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    isQuoted ^= text[i] == '"';
    if (isQuoted)
      i += text[i] == '\\';
    else if ((text[i] == '[' || text[i] == '{') && ++depth > kMaxDepth)
      return failAt(text, i, "nests more than " + Twine(kMaxDepth) + " brackets");
    else
      depth -= text[i] == ']' || text[i] == '}';
  }
  return Error::success();
}

} // namespace tepui
