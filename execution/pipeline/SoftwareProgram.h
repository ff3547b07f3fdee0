// Makes a program from a software executor's shaders, by adding the fixed-function stages.

#ifndef TEPUI_EXECUTION_PIPELINE_SOFTWAREPROGRAM_H
#define TEPUI_EXECUTION_PIPELINE_SOFTWAREPROGRAM_H

#include "tepui/execution/pipeline/Stage.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tepui::execution {

Outcome createSoftwareProgram(std::vector<std::unique_ptr<StageRunner>> stages,
                              std::unique_ptr<Program> &program);

/// Why a wave stopped.
enum class WaveStatus : uint8_t { Done, AtBarrier, Failed };

/// Runs the waves of a group in turn, each up to its next barrier, until all are done or one fails.
///
/// `start(state, invocations)` sets up the wave that lives in the caller's state number `state`,
/// and `resume(state)` runs it. A state is used again once its wave is done, so that a shader
/// without barriers needs only one.
bool runWaves(llvm::MutableArrayRef<Invocation> group, unsigned waveSize,
              llvm::function_ref<void(unsigned, llvm::MutableArrayRef<Invocation>)> start,
              llvm::function_ref<WaveStatus(unsigned)> resume);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_SOFTWAREPROGRAM_H
