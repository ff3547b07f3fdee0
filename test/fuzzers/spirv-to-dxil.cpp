// Fuzzes the way from SPIR-V to a signed container.

#include "tepui/test/fuzzers/Spirv.h"

using namespace tepui;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  fuzz::Choices choices({data, size});
  CompileOptions options;
  options.reflect = true;
  if (choices.below(4) == 1)
    options.dxil.model = dxil::ShaderModel(choices.below(dxil::getMaxEnumValForShaderModel() + 1));
  options.dxil.flipY = dxil::Flip(choices.below(dxil::getMaxEnumValForFlip() + 1));
  options.dxil.readOnlyImagesAsSrvs = choices.below(2);
  options.dxil.forceSampleShading = choices.below(2);
  options.dxil.patchControlPoints = 4 - choices.below(5);
  options.launch.lower16Bit = choices.below(4) == 1;
  options.launch.lower64Bit = choices.below(4) == 1;
  fuzz::compileSpirv({data, size}, options);
  return 0;
}
