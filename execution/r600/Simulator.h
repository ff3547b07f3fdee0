// Runs R600 machine code from its ELF file. See docs/r600-simulator.md.

#ifndef TEPUI_EXECUTION_R600_SIMULATOR_H
#define TEPUI_EXECUTION_R600_SIMULATOR_H

#include "tepui/execution/pipeline/Stage.h"

#include <functional>

namespace tepui::execution {

/// Gives the ELF file of each shader of a pipeline, in order.
using R600Compiler = std::function<Outcome(const Pipeline &, std::vector<std::string> &)>;

/// The wave size is the chip's, whatever the options say.
std::unique_ptr<Executor> createR600Simulator(R600Compiler compiler,
                                              InterpreterOptions options = {});

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_R600_SIMULATOR_H
