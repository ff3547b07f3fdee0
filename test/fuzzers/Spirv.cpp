// Compiles a fuzzer's SPIR-V with every check, and gives libFuzzer a mutator for it.

#include "tepui/test/fuzzers/Spirv.h"
#include "tepui/api/Session.h"
#include "tepui/targets/opencl/Frontend.h"
#include "tepui/test/fuzzers/Damage.h"
#include "tepui/test/fuzzers/Oracle.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;

namespace tepui::fuzz {
namespace {

void requireValid(ModuleOp module, StringRef when) {
  ScopedDiagnosticHandler handler(module.getContext(), [&](Diagnostic &diagnostic) {
    require(false, when + ": " + diagnostic.str());
  });
  require(succeeded(verify(module)), when);
}

Units readAndVerify(Session &session, const Source &source, const CompileOptions &options) {
  Units units = readSpirv(session, source, options);
  for (const Unit &unit : units)
    if (unit.module)
      requireValid(*unit.module, "after reading");
  return units;
}

struct VerifyingBackend : Backend {
  void lower(ModuleOp module, const CompileOptions &options, ArrayRef<CompiledShader *> shaders,
             bool link) override {
    inner->lower(module, options, shaders, link);
    // Reflection moves the metadata of R600 out of the IR.
    if (!shaders[0]->code.empty() && !shaders[0]->metadata)
      requireValid(module, "after lowering");
  }

  std::unique_ptr<Backend> inner;
};

template <BackendMaker &make>
std::unique_ptr<Backend> makeVerifying(MLIRContext &context) {
  auto backend = std::make_unique<VerifyingBackend>();
  backend->inner = make(context);
  return backend;
}

constexpr Components kComponents = {
    {readAndVerify, readSpirvAssembly},
    {makeVerifying<makeDxilBackend>, makeVerifying<makeR600Backend>},
    nullptr,
    opencl::getBuiltins};

void requireCodeOrError(const Compilation &result) {
  bool hasCode = !result.shaders.empty() &&
                 llvm::none_of(result.shaders, [](auto &shader) { return shader.code.empty(); });
  require(result.succeeded == hasCode, "code despite an error: " + result.messages);
  require(hasCode || StringRef(result.messages).contains("error: "), "no code and no error");
}

/// The assembly of the other tessellation stage, with no code. Empty for any other stage.
std::string getPartner(StringRef stage) {
  if (!stage.starts_with("tess"))
    return "";
  std::string model = stage == "tess-eval" ? "TessellationControl" : "TessellationEvaluation";
  return "OpEntryPoint " + model + R"( %main "partner"
    OpExecutionMode %main OutputVertices 3
    OpExecutionMode %main Triangles
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %start = OpLabel
    OpReturn
    OpFunctionEnd)";
}

/// Gives the size, or 0 if the result does not fit.
size_t writeDamaged(ArrayRef<uint8_t> module, ArrayRef<uint8_t> donor, uint32_t seed,
                    MutableArrayRef<uint8_t> out) {
  std::string bytes = damage(llvm::toStringRef(module), llvm::toStringRef(donor), seed);
  return bytes.size() <= out.size() ? llvm::copy(bytes, out.begin()) - out.begin() : 0;
}

} // namespace

Choices::Choices(StringRef module) {
  if (module.size() >= 12)
    rest = llvm::support::endian::read32le(module.data() + 8);
}

void compileSpirv(StringRef module, const CompileOptions &options) {
  static Compiler compiler(kComponents);
  Compilation result = compiler.compile({"input", module}, options);
  requireCodeOrError(result);
  if (result.shaders.size() > 1)
    return requireCodeOrError(compiler.link({{"input", module}}, options));
  // Direct3D takes neither tessellation stage alone.
  std::string partner = result.shaders.empty() ? "" : getPartner(result.shaders[0].stage);
  if (!partner.empty())
    requireCodeOrError(compiler.link(
        {{"input", module}, {"partner", partner, Source::Format::SpirvAssembly}}, options));
}

} // namespace tepui::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  // The header and the framing need damage of their own.
  size_t written =
      seed % 32 ? tepui::fuzz::writeDamaged({data, size}, {}, seed, {data, maxSize}) : 0;
  return written ? written : LLVMFuzzerMutate(data, size, maxSize);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t firstSize,
                                            const uint8_t *second, size_t secondSize, uint8_t *out,
                                            size_t maxSize, unsigned seed) {
  return tepui::fuzz::writeDamaged({first, firstSize}, {second, secondSize}, seed, {out, maxSize});
}
// NOLINTEND(readability-identifier-naming)
