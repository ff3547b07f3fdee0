// What the fuzzers of the two whole pipelines share. They get their mutator from here too.

#ifndef TEPUI_TEST_FUZZERS_SPIRV_H
#define TEPUI_TEST_FUZZERS_SPIRV_H

#include "tepui/api/Compiler.h"

namespace tepui::fuzz {

/// Takes choices out of the header's generator word, so that an input is a plain SPIR-V file.
class Choices {
public:
  explicit Choices(llvm::StringRef module);

  unsigned below(unsigned count) { return std::exchange(rest, rest / count) % count; }

private:
  uint32_t rest = 0;
};

/// The IR must verify at both ends of the pipeline, and there must be either code or an error.
/// Several entry points are also linked, and a tessellation stage is linked to the other.
void compileSpirv(llvm::StringRef module, const CompileOptions &options);

} // namespace tepui::fuzz

#endif
