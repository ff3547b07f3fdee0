// How a fuzzer reports what no sanitizer sees.

#ifndef TEPUI_TEST_FUZZERS_ORACLE_H
#define TEPUI_TEST_FUZZERS_ORACLE_H

#include "llvm/ADT/Twine.h"

namespace tepui::fuzz {

/// Makes the input a finding unless `holds`.
void require(bool holds, const llvm::Twine &problem);

} // namespace tepui::fuzz

#endif
