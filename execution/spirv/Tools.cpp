// Calls glslang and SPIRV-Tools.

#include "tepui/execution/spirv/Tools.h"

#include "glslang/Public/ResourceLimits.h"
#include "glslang/Public/ShaderLang.h"
#include "glslang/SPIRV/GlslangToSpv.h"
#include "spirv-tools/libspirv.h"

#include <deque>

using llvm::StringRef;

namespace tepui::execution::spirv {

static Outcome firstGlslError(StringRef log) {
  return Outcome::skip("glslang: " + log.substr(log.find("ERROR")).split('\n').first.trim());
}

Outcome compileGlsl(llvm::ArrayRef<std::string> sources, GlslOptions options, Shader &shader) {
  // This is never undone: the tables of built-ins, which glslang keeps until then, take fifty
  // times as long to make as a small shader takes to compile.
  glslang::InitializeProcess();

  auto stage = EShLanguage(shader.stage);
  auto messages = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
  std::deque<glslang::TShader> units;
  glslang::TProgram program;
  for (const std::string &source : sources) {
    glslang::TShader &unit = units.emplace_back(stage);
    const char *text = source.c_str();
    unit.setStrings(&text, 1);
    unit.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
    unit.setEnvClient(glslang::EShClientVulkan, options.minorVersion
                                                    ? glslang::EShTargetVulkan_1_1
                                                    : glslang::EShTargetVulkan_1_0);
    unit.setEnvTarget(
        glslang::EShTargetSpv,
        glslang::EShTargetLanguageVersion(glslang::EShTargetSpv_1_0 | options.minorVersion << 8));
    if (options.relaxed) {
      unit.setEnvInputVulkanRulesRelaxed();
      unit.setAutoMapBindings(true);
      unit.setAutoMapLocations(true);
    }
    if (!unit.parse(GetDefaultResources(), 450, /*forwardCompatible=*/false, messages))
      return firstGlslError(unit.getInfoLog());
    program.addShader(&unit);
  }
  if (!program.link(messages))
    return firstGlslError(program.getInfoLog());
  shader.spirv.clear();
  glslang::GlslangToSpv(*program.getIntermediate(stage), shader.spirv);
  return Outcome::pass();
}

/// Runs a function of SPIRV-Tools that takes a context and gives a diagnostic.
template <typename Function>
static Outcome callTool(StringRef name, spv_target_env environment, Function function) {
  spv_context context = spvContextCreate(environment);
  spv_diagnostic diagnostic = nullptr;
  Outcome outcome;
  if (function(context, &diagnostic) != SPV_SUCCESS)
    outcome = Outcome::skip(name + ": " +
                            StringRef(diagnostic ? diagnostic->error : "failed").split('\n').first);
  spvDiagnosticDestroy(diagnostic);
  spvContextDestroy(context);
  return outcome;
}

Outcome assemble(StringRef text, unsigned minorVersion, std::vector<uint32_t> &words) {
  constexpr spv_target_env kVersions[] = {
      SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
      SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
  spv_binary binary = nullptr;
  TEPUI_TRY(callTool("spirv-as", kVersions[minorVersion], [&](auto context, auto diagnostic) {
    return spvTextToBinary(context, text.data(), text.size(), &binary, diagnostic);
  }));
  words.assign(binary->code, binary->code + binary->wordCount);
  spvBinaryDestroy(binary);
  return validate(words);
}

Outcome optimize(StringRef flag, std::vector<uint32_t> &words) {
  spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_optimizer_options options = spvOptimizerOptionsCreate();
  spv_binary binary = nullptr;
  bool ran =
      spvOptimizerRegisterPassFromFlag(optimizer, flag.str().c_str()) &&
      spvOptimizerRun(optimizer, words.data(), words.size(), &binary, options) == SPV_SUCCESS;
  if (ran)
    words.assign(binary->code, binary->code + binary->wordCount);
  spvBinaryDestroy(binary);
  spvOptimizerOptionsDestroy(options);
  spvOptimizerDestroy(optimizer);
  return ran ? Outcome::pass() : Outcome::skip("spirv-opt cannot run " + flag);
}

Outcome validate(llvm::ArrayRef<uint32_t> words) {
  return callTool("spirv-val", SPV_ENV_UNIVERSAL_1_6, [&](auto context, auto diagnostic) {
    return spvValidateBinary(context, words.data(), words.size(), diagnostic);
  });
}

} // namespace tepui::execution::spirv
