// The numbers that a trial leaves behind, and when two of them count as the same.

#ifndef TEPUI_EXECUTION_COMPARE_RESULTS_H
#define TEPUI_EXECUTION_COMPARE_RESULTS_H

#include "tepui/execution/compare/Trial.h"

namespace tepui::execution {

struct Value {
  uint64_t bits;
  Scalar scalar;
  /// Whether it differs from what was there before the run.
  bool written;
  /// The distance between neighbouring values of the format that holds it, near one.
  float step;
  /// An output that the shader left unwritten may hold anything.
  bool isOpen = false;
};

/// Integers must be equal. Floats may differ by 2^-10 of the larger, plus 2^-14, plus a step of the
/// format that holds them; `share` scales the first two. Any NaN equals any other.
bool agree(const Value &a, const Value &b, double share = 1);

/// The values of each of a trial's outputs.
using Results = std::vector<std::vector<Value>>;

Outcome runTrial(const Trial &trial, Program &program, bool reverseOrder, Results &results);

/// Says where the value at an index of an output lies.
std::string describe(const Trial &trial, const Output &output, size_t index);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_COMPARE_RESULTS_H
