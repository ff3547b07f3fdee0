// Takes any bytes as a test script of each language, and runs it on an interpreter.
//
// The script sees only files in memory, and its shaders are replaced by stand-ins, so that neither
// glslang nor clang reads any of it.

#include "tepui/execution/scripts/Script.h"
#include "tepui/execution/kernels/Runtime.h"
#include "tepui/test/fuzzers/Oracle.h"
#include "tepui/test/fuzzers/StandIns.h"
#include "tepui/tools/run/Executors.h"

using namespace tepui;
using namespace tepui::execution;
using llvm::StringRef;

namespace {

/// Runs a program that is kept from input to input, and shades only a corner of the window.
class KeptProgram final : public Program {
public:
  explicit KeptProgram(Program &program) : program(program) {}

  Outcome dispatch(const Dispatch &command, Resources &resources) override {
    return program.dispatch(command, resources);
  }
  Outcome draw(const Draw &command, Resources &resources) override {
    Draw corner = command;
    corner.observed = {{0, 0, 2, 2}};
    return program.draw(corner, resources);
  }

private:
  Program &program;
};

class Machine final : public Executor, public KernelDevice {
public:
  explicit Machine(ExecutorKind kind) : device(createKernelDevice(kind, {})) {
    fuzz::require(createExecutor(kind, {}, executor).passed(), "there is no executor");
  }

  Outcome load(const Pipeline &pipeline, std::unique_ptr<Program> &program) override {
    const Shader &first = pipeline.shaders.front();
    if (first.entryPoint != "main" || !first.specialization.empty() || first.spirv.empty())
      return executor->load(pipeline, program);
    std::vector<uint32_t> key = {pipeline.subgroupSize, pipeline.patchVertices};
    for (const Shader &shader : pipeline.shaders)
      key.push_back(shader.spirv.size());
    std::unique_ptr<Program> &kept = programs[key];
    if (!kept)
      TEPUI_TRY(executor->load(pipeline, kept));
    program = std::make_unique<KeptProgram>(*kept);
    return Outcome::pass();
  }

  Outcome build(StringRef path, StringRef, const std::vector<std::string> &,
                KernelProgram &program) override {
    program = {path.str(), fuzz::asBytes(fuzz::getStandInKernels()).str()};
    return Outcome::pass();
  }

  Outcome load(const KernelProgram &built, StringRef kernel, opencl::Launch launch,
               opencl::Metadata &metadata, std::unique_ptr<Program> &program) override {
    StringRef name = fuzz::kStandInKernels[kernel.size() % std::size(fuzz::kStandInKernels)];
    return device->load(built, name, launch, metadata, program);
  }

private:
  std::unique_ptr<Executor> executor;
  std::unique_ptr<KernelDevice> device;
  std::map<std::vector<uint32_t>, std::unique_ptr<Program>> programs;
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static Machine machines[] = {Machine(ExecutorKind::Nir), Machine(ExecutorKind::Dxil),
                               Machine(ExecutorKind::R600)};
  Machine &machine = machines[size % std::size(machines)];
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  ScriptOptions options{0, &machine, true, nullptr, Allowance(1 << 18, 1 << 7), files};
  options.tools = {[](auto, spirv::GlslOptions glsl, Shader &shader) {
                     return shader.spirv = fuzz::getStandIn(shader.stage, glsl.relaxed),
                            Outcome::pass();
                   },
                   [](auto, unsigned, std::vector<uint32_t> &words) {
                     return words = fuzz::getStandIn(Stage::Compute), Outcome::pass();
                   },
                   [](auto, std::vector<uint32_t> &) { return Outcome::pass(); }};
  files->addFile("/words", 0, llvm::MemoryBuffer::getMemBuffer("1 2\n3 4"));
  for (StringRef path : {"/a.amber", "/a.shader_test", "/a.program_test", "/a.cl"}) {
    files->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy({data, size}));
    Outcome outcome = runScript(path, machine, options);
    fuzz::require(outcome.passed() || !outcome.reason.empty(), "there is no reason");
  }
  return 0;
}
