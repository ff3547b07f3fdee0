// Fuzzes the way from SPIR-V to an R600 object, whose schedule and allocation are checked.

#include "tepui/test/fuzzers/Spirv.h"

using namespace tepui;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static constexpr const char *kChips[] = {"cypress", "cayman", "rv770", "cedar", "r600"};
  fuzz::Choices choices({data, size});
  CompileOptions options;
  options.target = Target::R600;
  options.check = true;
  options.chip = kChips[choices.below(std::size(kChips))];
  options.r600.writeAll = choices.below(4) == 1;
  options.r600.alphaToOne = choices.below(4) == 1;
  options.r600.applySampleMask = choices.below(4) == 1;
  options.reflect = choices.below(8) == 1;
  fuzz::compileSpirv({data, size}, options);
  return 0;
}
