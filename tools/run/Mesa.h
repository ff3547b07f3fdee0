// Compiles with Mesa's spirv2dxil, to check the executors of DXIL on another compiler's code.

#ifndef TEPUI_TOOLS_RUN_MESA_H
#define TEPUI_TOOLS_RUN_MESA_H

#include "tepui/execution/Dxil.h"

namespace tepui::execution {

Outcome compileWithMesa(llvm::StringRef program, const Pipeline &pipeline,
                        std::vector<DxilShader> &shaders);

} // namespace tepui::execution

#endif // TEPUI_TOOLS_RUN_MESA_H
