// The `arg_in` and `arg_out` lines of piglit's OpenCL program tests.

#ifndef TEPUI_EXECUTION_SCRIPTS_PROGRAMARGUMENT_H
#define TEPUI_EXECUTION_SCRIPTS_PROGRAMARGUMENT_H

#include "tepui/execution/scripts/Data.h"

#include <set>

namespace tepui::execution {

struct ProgramArgument {
  enum Kind : uint8_t { Value, Buffer, Image, Sampler };

  Outcome read(Line &rest, Allowance &allowance);

  /// Compares with `bytes`, which are then the expected ones. Fails with the first difference, and
  /// adds each to `differences`.
  Outcome check(const Bytes &actual, std::set<std::string> &differences) const;

  Line line;
  uint32_t index = 0;
  Kind kind = Value;
  DataType type;
  Bytes bytes;
  /// A buffer with a size and no contents.
  bool isNull = false;
  /// Without its data.
  execution::Image image;
  uint32_t sampler = 0;
  double tolerance = 0;
  bool isInUlps = false;

private:
  Outcome readValues(Line &line, size_t elements, Allowance &allowance);
  void readImage(Line &line);
  void readSampler(Line &line);
  bool agrees(uint64_t actual, uint64_t expected) const;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_PROGRAMARGUMENT_H
