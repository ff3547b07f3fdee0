// Calls Microsoft's validator.

#ifndef TEPUI_TEST_TARGETS_DXIL_VALIDATOR_H
#define TEPUI_TEST_TARGETS_DXIL_VALIDATOR_H

#include "llvm/Support/Error.h"

namespace tepui {

/// Checks that the validator accepts the container and computes the same hash. Without the
/// variable DXIL_LIBRARY, which names libdxil.so, it checks nothing.
llvm::Error validateContainer(llvm::StringRef container);

} // namespace tepui

#endif
