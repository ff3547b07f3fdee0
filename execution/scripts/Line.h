// Splits scripts into sections, lines and words.

#ifndef TEPUI_EXECUTION_SCRIPTS_LINE_H
#define TEPUI_EXECUTION_SCRIPTS_LINE_H

#include "tepui/execution/Executor.h"
#include "tepui/execution/Scalar.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace tepui::execution {

/// The words of a command. Reading what is not there marks the line as bad and gives zero, so a
/// command reads all its arguments and then calls `end`.
class Line {
public:
  Line() = default;
  /// Brackets, commas and semicolons count as spaces, and # starts a comment.
  Line(llvm::StringRef text, unsigned number);

  bool empty() const { return next == words.size(); }
  llvm::StringRef peek() const { return empty() ? "" : words[next]; }
  bool atNumber() const { return kFloat64.parse(peek()).has_value(); }

  /// Takes some words if they come next.
  bool accept(llvm::StringRef phrase);
  void expect(llvm::StringRef phrase) { bad |= !accept(phrase); }
  llvm::StringRef word();
  /// Takes one of `choices`, and gives its index.
  unsigned choice(llvm::ArrayRef<llvm::StringRef> choices);
  uint64_t number(Scalar type);
  /// Takes a count, an index or an offset that is at most `limit`.
  uint32_t integer(uint32_t limit = kMaxBytes);
  float real() { return kFloat32.toDouble(number(kFloat32)); }
  void reject() { bad = true; }

  /// Skips the script unless all of the line has been understood.
  Outcome end() const { return bad || !empty() ? unsupported() : Outcome::pass(); }
  Outcome unsupported() const;
  Outcome skip(const llvm::Twine &reason) const;
  Outcome fail(const llvm::Twine &reason) const;

  /// No size or offset in a script is larger.
  static constexpr uint32_t kMaxBytes = 1 << 28;

private:
  llvm::SmallVector<llvm::StringRef, 12> words;
  size_t next = 0;
  unsigned lineNumber = 0;
  bool bad = false;
};

/// A part of a script, read from the start.
struct Text {
  llvm::StringRef rest;
  /// The number of the line that `rest` starts with.
  unsigned lineNumber = 1;

  llvm::StringRef takeRawLine();
  /// Takes the next line that has words, with those that a backslash joins to it.
  bool takeLine(Line &line);
};

/// What follows a `[name]` line.
struct Section {
  llvm::StringRef name;
  Text text;
};

std::vector<Section> splitSections(llvm::StringRef script);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_LINE_H
