// Makes a program from a software executor's shaders, by adding the fixed-function stages.

#ifndef TEPUI_EXECUTION_PIPELINE_SOFTWAREPROGRAM_H
#define TEPUI_EXECUTION_PIPELINE_SOFTWAREPROGRAM_H

#include "tepui/execution/pipeline/Stage.h"

namespace tepui::execution {

Outcome createSoftwareProgram(std::vector<std::unique_ptr<StageRunner>> stages,
                              std::unique_ptr<Program> &program);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_SOFTWAREPROGRAM_H
