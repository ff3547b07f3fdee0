// A line on the terminal that counts the inputs that are done.

#ifndef TEPUI_TOOLS_DRIVER_PROGRESS_H
#define TEPUI_TOOLS_DRIVER_PROGRESS_H

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

namespace tepui::driver {

/// Shows nothing for one input, or where standard error is not a terminal. The last input erases
/// it.
class Progress {
public:
  explicit Progress(size_t total)
      : total(total), isShown(total > 1 && llvm::errs().is_displayed()) {}

  /// May be called from any thread.
  void count(bool succeeded) {
    if (!isShown)
      return;
    std::lock_guard lock(mutex);
    failures += !succeeded;
    ++done;
    // At most once for each percent, since a terminal is slower than the compiler.
    if (done * 100 / total == (done - 1) * 100 / total)
      return;
    std::string line = llvm::formatv("[{0}/{1}] compiled", done, total);
    if (failures)
      line += llvm::formatv(", {0} failed", failures);
    llvm::errs() << "\r" + (done < total ? line : std::string(line.size(), ' ') + "\r");
  }

private:
  const size_t total;
  const bool isShown;
  std::mutex mutex;
  size_t done = 0, failures = 0;
};

} // namespace tepui::driver

#endif
