// The compiler that has every reader and back end.

#include "tepui/api/Session.h"

namespace tepui {

static constexpr Components kEverything = {{readSpirv, readSpirvAssembly, readMlir},
                                           {makeDxilBackend, makeR600Backend}};

Compiler::Compiler() : Compiler(kEverything) {}

} // namespace tepui
