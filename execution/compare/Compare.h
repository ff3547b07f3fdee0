// Runs one shader on two executors, with generated inputs, and looks for a difference.

#ifndef TEPUI_EXECUTION_COMPARE_COMPARE_H
#define TEPUI_EXECUTION_COMPARE_COMPARE_H

#include "tepui/execution/Executor.h"

namespace tepui::execution {

struct CompareOptions {
  uint32_t firstSeed = 0;
  /// At least this many seeds run, and up to three times as many if the comparison does not count
  /// yet.
  uint32_t seeds = 6;
  uint32_t subgroupSize = 0;
  /// Set if an executor is a driver, whose choice of mip level need not be exact.
  bool portable = false;
  /// Set if an executor finds the mip level of a cube from places on its faces, as R600 does.
  bool projectsCubes = false;
};

/// Fails with the first difference that the reference cannot explain: by a race, by something
/// undefined, or by a result so ill-conditioned that rounding errors in the inputs change it.
/// Passes, with a summary, only if results that agree also change with the seed. Skips otherwise.
/// The shader must be valid.
Outcome compare(const Shader &shader, Executor &reference, Executor &other,
                const CompareOptions &options);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_COMPARE_COMPARE_H
