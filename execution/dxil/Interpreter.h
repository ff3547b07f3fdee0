// Runs DXIL containers, whoever made them.

#ifndef TEPUI_EXECUTION_DXIL_INTERPRETER_H
#define TEPUI_EXECUTION_DXIL_INTERPRETER_H

#include "tepui/execution/Dxil.h"
#include "tepui/execution/pipeline/Stage.h"

namespace tepui::execution {

std::unique_ptr<Executor> createDxilInterpreter(DxilCompiler compiler,
                                                InterpreterOptions options = {});

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_DXIL_INTERPRETER_H
