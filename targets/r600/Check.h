// Checks a finished program against the machine, and against the values that it was meant to
// compute with. It shares no logic with the scheduler or the allocator.

#ifndef TEPUI_TARGETS_R600_CHECK_H
#define TEPUI_TARGETS_R600_CHECK_H

#include "tepui/targets/r600/Object.h"
#include "tepui/targets/r600/Program.h"

namespace tepui::r600 {

/// Finds the first rule of docs/r600-simulator.md that the program breaks, or the first operand
/// whose register does not hold its `ValueId` on every path. The metadata must name a known chip.
llvm::Error check(const Program &program, const Metadata &metadata);
/// The same for the fetch shader of the vertex shader that has this metadata.
llvm::Error checkFetchShader(const Program &program, const Metadata &metadata);

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_CHECK_H
