// Registers the dialect, and holds the code that TableGen writes for it.

#include "tepui/dialects/r600/Ops.h"

#include "tepui/dialects/r600/Dialect.cpp.inc"

#define GET_OP_CLASSES
#include "tepui/dialects/r600/Ops.cpp.inc"

void tepui::r600::R600Dialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/r600/Ops.cpp.inc"
      >();
}
