// Runs R600 machine code from its ELF file. See docs/r600-simulator.md.

#ifndef TEPUI_EXECUTION_R600_SIMULATOR_H
#define TEPUI_EXECUTION_R600_SIMULATOR_H

#include "tepui/execution/pipeline/Stage.h"

#include <functional>

namespace tepui::execution {

/// Stream output appends each vertex to the buffer of its number in this set.
constexpr uint32_t kStreamOutputSet = 7;

/// Gives the ELF file of each shader of a pipeline, in order.
using R600Compiler = std::function<Outcome(const Pipeline &, std::vector<std::string> &)>;

/// The wave size is the chip's, whatever the options say. With `checksLayouts`, neighbouring stages
/// must agree on where things lie in memory.
std::unique_ptr<Executor> createR600Simulator(R600Compiler compiler,
                                              InterpreterOptions options = {},
                                              bool checksLayouts = true);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_R600_SIMULATOR_H
