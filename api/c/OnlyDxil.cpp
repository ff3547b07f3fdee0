// The compiler of libtepui-dxil, in place of the one in api/Components.cpp.

#include "tepui/api/Session.h"

namespace tepui {

static constexpr Components kSpirvToDxil = {{readSpirv}, {makeDxilBackend}};

Compiler::Compiler() : Compiler(kSpirvToDxil) {}

} // namespace tepui
