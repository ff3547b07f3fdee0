// The lexer of all script languages.

#include "tepui/execution/scripts/Line.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;
using llvm::Twine;

namespace tepui::execution {

Line::Line(StringRef text, unsigned number) : lineNumber(number) {
  llvm::SplitString(text.split('#').first, words, " \t\n\\(),;");
}

bool Line::accept(StringRef phrase) {
  size_t at = next;
  for (StringRef wanted : llvm::split(phrase, ' '))
    if (at == words.size() || words[at++] != wanted)
      return false;
  next = at;
  return true;
}

StringRef Line::word() {
  bad |= empty();
  return empty() ? "" : words[next++];
}

unsigned Line::choice(llvm::ArrayRef<StringRef> choices) {
  for (auto [index, phrase] : llvm::enumerate(choices))
    if (accept(phrase))
      return index;
  reject();
  return 0;
}

uint64_t Line::number(Scalar type) {
  std::optional<uint64_t> bits = type.parse(word());
  bad |= !bits;
  return bits.value_or(0);
}

uint32_t Line::integer(uint32_t limit) {
  uint64_t value = number({Scalar::UInt, 8});
  bad |= value > limit;
  return value > limit ? 0 : value;
}

Outcome Line::unsupported() const {
  return skip("unsupported command: " + llvm::join(llvm::ArrayRef(words).take_front(8), " "));
}

Outcome Line::skip(const Twine &reason) const { return Outcome::skip(fail(reason).reason); }

Outcome Line::fail(const Twine &reason) const {
  return lineNumber ? Outcome::fail("line " + Twine(lineNumber) + ": " + reason)
                    : Outcome::fail(reason);
}

StringRef Text::takeRawLine() {
  StringRef line;
  std::tie(line, rest) = rest.split('\n');
  ++lineNumber;
  return line;
}

bool Text::takeLine(Line &line) {
  while (!rest.empty()) {
    unsigned number = lineNumber;
    const char *start = rest.data();
    StringRef last = takeRawLine();
    while (last.rtrim().ends_with("\\") && !last.contains('#') && !rest.empty())
      last = takeRawLine();
    line = Line(StringRef(start, last.end() - start), number);
    if (!line.empty())
      return true;
  }
  return false;
}

std::vector<Section> splitSections(StringRef script) {
  std::vector<Section> sections;
  for (Text text{script}; !text.rest.empty();) {
    StringRef line = text.takeRawLine();
    // A GLSL attribute starts with two brackets.
    if (!line.starts_with("[") || line.starts_with("[[") || !line.contains(']'))
      continue;
    if (!sections.empty()) {
      StringRef &body = sections.back().text.rest;
      body = body.take_front(line.data() - body.data());
    }
    sections.push_back({line.drop_front().split(']').first, text});
  }
  return sections;
}

} // namespace tepui::execution
