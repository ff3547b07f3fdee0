// Registers the dialect, and holds the code that TableGen writes for it.

#include "tepui/dialects/Version.h"
#include "tepui/dialects/r600/Ops.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "tepui/dialects/r600/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tepui/dialects/r600/Attributes.cpp.inc"

#define GET_OP_CLASSES
#include "tepui/dialects/r600/Ops.cpp.inc"

void tepui::r600::R600Dialect::initialize() {
  addInterface<BytecodeVersion>(/*current=*/1);
  addAttributes<TargetAttr>();
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/r600/Ops.cpp.inc"
      >();
}
