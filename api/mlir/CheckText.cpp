// Scans MLIR text for what makes its parser recurse or allocate without a bound.

#include "Checks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace tepui::mlir_input {
namespace {

/// An affine expression is a tree with a level for each.
constexpr unsigned kMaxOperators = 256;
/// The time to read a number is the square of its length.
constexpr size_t kMaxDigits = 2048;
/// `%name#N` makes room for N values.
constexpr uint64_t kMaxResultNumber = 1 << 16;

class Scanner {
public:
  explicit Scanner(StringRef text) : text(text), rest(text) {}

  Verdict run() {
    for (uint64_t tokens = 1; verdict.problem.empty() && !(rest = rest.ltrim()).empty(); ++tokens) {
      verdict.place = rest.data() - text.data();
      scanToken();
      // A long string costs more to print than a name does.
      alias.size += 1 + (rest.data() - text.data() - verdict.place) / 8;
      if (tokens > kMaxItems)
        refuse("the text has more than ", kMaxItems, " tokens");
      if (expansion > kMaxExpansion)
        refuse("aliases and result numbers stand for more than ", kMaxExpansion, " tokens");
      if (verdict.depth > kMaxDepth)
        refuse("brackets and aliases nest more than ", kMaxDepth, " deep");
      if (operators > kMaxOperators)
        refuse("an expression has more than ", kMaxOperators, " operators");
    }
    return verdict;
  }

private:
  struct Extent {
    uint64_t size = 0;
    size_t depth = 0;
  };

  void refuse(StringRef before, uint64_t limit, StringRef after) {
    verdict.problem = (before + Twine(limit) + after).str();
  }

  StringRef take(size_t count) {
    StringRef taken = rest.take_front(count);
    rest = rest.drop_front(taken.size());
    return taken;
  }

  /// Takes the first character, and then those of a name.
  StringRef takeName(StringRef punctuation) {
    return take(rest.find_if_not([&](char c) { return isAlnum(c) || punctuation.contains(c); }, 1));
  }

  void reach(size_t depth) {
    alias.depth = std::max(alias.depth, depth);
    verdict.depth = std::max<size_t>(verdict.depth, depth);
  }

  /// At the top, only an op or another definition can follow the definition of an alias.
  void endDefinition() {
    if (closers.empty() && !defined.empty())
      aliases[std::exchange(defined, "")] = alias;
  }

  void scanToken() {
    if (rest.starts_with("//"))
      return scanComment();
    if (rest[0] == '"')
      return scanString();
    if (rest[0] == '#' || rest[0] == '!')
      return scanAlias();
    if (rest[0] == '%' || rest[0] == '@' || rest[0] == '^')
      return scanValue();
    if (isAlnum(rest[0]) || rest[0] == '_')
      return scanWord();
    if (!rest.consume_front("->"))
      scanPunctuation(take(1)[0]);
  }

  /// The parser finds the end of a dialect's type without a thought for comments, and goes on
  /// there.
  void scanComment() {
    StringRef comment = take(rest.find_first_of("\r\n"));
    if (symbolDepth && comment.find_first_of("\"<>()[]{}") != StringRef::npos)
      verdict.problem = "a comment in a dialect's type or attribute cannot hold brackets or quotes";
  }

  void scanString() {
    size_t end = 1;
    while (end < rest.size() && rest[end] != '"')
      end += 1 + (rest[end] == '\\');
    take(end + 1);
    if (rest.ltrim().starts_with("("))
      endDefinition();
  }

  void scanAlias() {
    StringRef name = takeName("$._-");
    if (rest.starts_with("<") && !symbolDepth) {
      symbolDepth = closers.size() + 1;
    } else if (closers.empty() && skipComments(rest).starts_with("=")) {
      endDefinition();
      defined = name;
      alias = {};
    } else if (auto known = aliases.find(name); known != aliases.end()) {
      alias.size += known->second.size;
      expansion += known->second.size;
      reach(closers.size() + known->second.depth);
    }
  }

  static StringRef skipComments(StringRef text) {
    while ((text = text.ltrim()).starts_with("//"))
      text = text.substr(text.find_first_of("\r\n"));
    return text;
  }

  void scanValue() {
    endDefinition();
    // Unlike a name, a number ends at the first minus sign.
    bool isNumber = rest.size() > 1 && isDigit(rest[1]);
    take(isNumber ? rest.find_if_not(isDigit, 1) : 0);
    if (!isNumber)
      takeName("$._-");
    uint64_t number = 0;
    if (StringRef after = skipComments(rest);
        after.consume_front("#") && !after.consumeInteger(10, number))
      expansion += number > kMaxResultNumber ? kMaxExpansion + 1 : number;
  }

  /// Also a number, or a shape such as `4x4xi32`.
  void scanWord() {
    StringRef word = takeName("$._");
    if (word == "module" || (isAlpha(word[0]) && word.contains('.')))
      endDefinition();
    // The parser asks for the width of the elements, and an index has none.
    if (StringRef after = skipComments(rest);
        word == "array" && after.consume_front("<") &&
        ((after = skipComments(after)).starts_with("index") || after.starts_with("!")))
      verdict.problem = "an array attribute needs an integer or float type, written out";
    operators += word.ends_with("mod") || word.ends_with("div");
    if (isDigit(word[0]) && word.size() > kMaxDigits)
      refuse("a number or a shape has more than ", kMaxDigits, " characters");
    for (size_t at = 0; (at = word.find('i', at)) != StringRef::npos;) {
      StringRef before = word.take_front(at++).rtrim("su"), digits = word.drop_front(at);
      uint64_t width = 0;
      if ((before.empty() || before.ends_with("x")) && !digits.consumeInteger(10, width) &&
          width > kMaxIntegerWidth)
        refuse("an integer type has more than ", kMaxIntegerWidth, " bits");
    }
  }

  void scanPunctuation(char c) {
    constexpr StringLiteral openers = "([{<", ends = ")]}>";
    if (size_t kind = openers.find(c); kind != StringRef::npos) {
      closers.push_back(ends[kind]);
      reach(closers.size());
    } else if (ends.contains(c)) {
      // The < and > of a comparison have no partners.
      while (c != '>' && !closers.empty() && closers.back() == '>')
        closers.pop_back();
      if (!closers.empty() && closers.back() == c)
        closers.pop_back();
      symbolDepth = closers.size() < symbolDepth ? 0 : symbolDepth;
    }
    operators = StringRef(",=:{}").contains(c) ? 0 : operators + StringRef("+-*").contains(c);
  }

  StringRef text, rest;
  Verdict verdict;
  /// One for each open bracket.
  std::string closers;
  /// That of the outermost type or attribute of a dialect that is open, or 0.
  size_t symbolDepth = 0;
  unsigned operators = 0;
  StringMap<Extent> aliases;
  /// The alias whose definition this is, and what it stands for so far.
  StringRef defined;
  Extent alias;
  uint64_t expansion = 0;
};

} // namespace

Verdict checkText(StringRef text) { return Scanner(text).run(); }

} // namespace tepui::mlir_input
