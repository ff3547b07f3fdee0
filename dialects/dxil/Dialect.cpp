// Registers the dialect, and holds the code that TableGen writes for it.

#include "tepui/dialects/Version.h"
#include "tepui/dialects/dxil/Ops.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/TypeSwitch.h"

#include "tepui/dialects/dxil/Dialect.cpp.inc"
#include "tepui/dialects/dxil/Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tepui/dialects/dxil/Attributes.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tepui/dialects/dxil/Types.cpp.inc"

#define GET_OP_CLASSES
#include "tepui/dialects/dxil/Ops.cpp.inc"

void tepui::dxil::DXILDialect::initialize() {
  addInterface<BytecodeVersion>(/*current=*/1);
  addAttributes<OptionsAttr, TargetAttr>();
  addTypes<ResourceType, HandleType, ArrayType, PointerType>();
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/dxil/Ops.cpp.inc"
      >();
}
