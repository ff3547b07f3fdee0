// What ends a run of a fuzzer: a broken promise, or a report of a sanitizer.

#include "tepui/test/fuzzers/Oracle.h"

#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

void tepui::fuzz::require(bool holds, const llvm::Twine &problem) {
  if (holds)
    return;
  llvm::errs() << "oracle: " << problem << '\n';
  std::abort();
}

/// LLVM's allocator poisons memory in its headers, and unpoisons it in libraries that have no ASan.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  // Microsoft's validator, which some fuzzers load, deletes objects by the wrong size.
  return "allow_user_poisoning=0:new_delete_type_mismatch=0";
}
