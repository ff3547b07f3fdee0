// Writes lists of numbers to buffers, and checks buffers against them.

#ifndef TEPUI_EXECUTION_SCRIPTS_DATA_H
#define TEPUI_EXECUTION_SCRIPTS_DATA_H

#include "tepui/execution/scripts/Allowance.h"

namespace tepui::execution {

/// The type of a buffer's elements: a number, a vector or a column-major matrix.
struct DataType {
  Scalar scalar;
  uint32_t rows = 1;
  uint32_t columns = 1;
  /// Columns and elements are 16 bytes apart or more. Otherwise the layout is std430.
  bool std140 = false;

  uint32_t count() const { return rows * columns; }
  /// Where the n-th number of an array of such elements lies.
  size_t offsetOf(size_t n) const;
};

/// Reads a type as GLSL names it.
DataType readGlslType(Line &line);

/// Stores the numbers that come next, growing the buffer to whole elements. The n-th number goes to
/// `offset + type.offsetOf(n)`, and `n` counts on.
Outcome storeNumbers(Line &line, const DataType &type, size_t offset, size_t &n, Bytes &buffer,
                     Allowance &allowance);

struct Tolerance {
  double amount = 0;
  bool percent = false;
};

/// Reads up to four tolerances, one for each component.
std::vector<Tolerance> readTolerances(Line &line);

/// Reads a relation (==, EQ, <, LT, ...) and then numbers, and checks them against a buffer.
Outcome checkNumbers(Line &line, const DataType &type, size_t offset,
                     llvm::ArrayRef<Tolerance> tolerances, const Bytes &buffer);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_DATA_H
