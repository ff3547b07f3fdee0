// What a driver and the fixed-function units do around a shader that comes before the rasteriser.

#ifndef TEPUI_EXECUTION_R600_RINGS_H
#define TEPUI_EXECUTION_R600_RINGS_H

#include "tepui/execution/pipeline/VertexStages.h"
#include "tepui/execution/r600/Wave.h"

namespace tepui::execution::simulator {

/// Where a record has a channel of a vector, if it has it.
std::optional<uint32_t> findWord(uint32_t semantic, unsigned channel, uint32_t cullMask);
/// Binds vectors of four words as a fetch resource.
void bindDriverBuffer(Machine &machine, unsigned resource, Bytes &bytes, uint32_t stride);

/// Checks that one stage fits the next, and settles the domain.
Outcome connect(Machine &first, Machine &second, bool checksLayouts);
/// Binds the vertex buffers of a draw, and builds a fetch shader if the object has none.
Outcome prepareFetch(Machine &machine);
/// `fed` has the attributes that the fetch shader must load.
Outcome loadFetchShader(Machine &machine, llvm::ArrayRef<uint32_t> words, const Metadata &fed);

// These come before and after each run of `machine.group`.
void prepareInputs(Machine &machine);
Outcome collectOutputs(Machine &machine);
Outcome runCopyShader(Machine &geometry, Machine &copy, StageRunner &runner);

} // namespace tepui::execution::simulator

#endif // TEPUI_EXECUTION_R600_RINGS_H
