// The compiler that has every reader and back end.

#include "tepui/api/Session.h"
#include "tepui/targets/opencl/Frontend.h"

namespace tepui {

static constexpr Components kEverything = {{readSpirv, readSpirvAssembly, readMlir, readOpenCl},
                                           {makeDxilBackend, makeR600Backend},
                                           compileOpenCl,
                                           opencl::getBuiltins};

Compiler::Compiler() : Compiler(kEverything) {}

} // namespace tepui
