// Runs the nir dialect, at any point of a pipeline.

#ifndef TEPUI_EXECUTION_NIR_INTERPRETER_H
#define TEPUI_EXECUTION_NIR_INTERPRETER_H

#include "tepui/execution/pipeline/Stage.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <functional>

namespace tepui::execution {

/// Gives modules that verify, whose `nir.shader` ops are the shaders of a pipeline, in order. The
/// program keeps them, so their context must outlive it.
using NirCompiler =
    std::function<Outcome(const Pipeline &, std::vector<mlir::OwningOpRef<mlir::ModuleOp>> &)>;

/// Specialization constants that are still in a module take their values from the pipeline.
std::unique_ptr<Executor> createNirInterpreter(NirCompiler compiler,
                                               InterpreterOptions options = {});

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_NIR_INTERPRETER_H
