// Fixed shaders and kernels, for the fuzzers whose input is something else.

#ifndef TEPUI_TEST_FUZZERS_STANDINS_H
#define TEPUI_TEST_FUZZERS_STANDINS_H

#include "tepui/execution/Executor.h"

namespace tepui::fuzz {

/// Each uses a little of every kind of resource. For OpenGL it has loose uniforms.
const std::vector<uint32_t> &getStandIn(execution::Stage stage, bool isOpenGl = false);

/// The SPIR-V of kernels with different arguments.
const std::vector<uint32_t> &getStandInKernels();
constexpr const char *kStandInKernels[] = {"one", "two", "all"};

inline llvm::StringRef asBytes(const std::vector<uint32_t> &words) {
  return {reinterpret_cast<const char *>(words.data()), 4 * words.size()};
}

} // namespace tepui::fuzz

#endif
