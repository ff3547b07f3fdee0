// How much memory and work one script may ask for, since a few digits can ask for any amount.

#ifndef TEPUI_EXECUTION_SCRIPTS_ALLOWANCE_H
#define TEPUI_EXECUTION_SCRIPTS_ALLOWANCE_H

#include "tepui/execution/scripts/Line.h"

namespace tepui::execution {

/// Nothing is given back. What does not fit skips the script, at the line that asks for it.
class Allowance {
public:
  /// A unit of work is a workgroup, a work-item, a vertex or a line that is repeated.
  explicit Allowance(uint64_t bytes = 1 << 29, uint64_t work = 1 << 24)
      : bytes{bytes}, work{work} {}

  Outcome takeBytes(const Line &line, uint64_t count);
  /// Takes the product of the factors.
  Outcome takeWork(const Line &line, llvm::ArrayRef<uint32_t> factors);
  /// Pays for what the buffer grows by.
  Outcome resize(const Line &line, Bytes &buffer, uint64_t size);

private:
  struct Account {
    Outcome take(const Line &line, uint64_t amount, llvm::StringRef unit);

    uint64_t limit, spent = 0;
  };
  Account bytes, work;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_ALLOWANCE_H
