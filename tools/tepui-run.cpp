// tepui-run: runs test scripts on an executor, or compares two executors on a shader.

#include "tepui/api/Registration.h"
#include "tepui/execution/compare/Compare.h"
#include "tepui/execution/kernels/Runtime.h"
#include "tepui/execution/scripts/Script.h"
#include "tepui/execution/spirv/Module.h"
#include "tepui/execution/spirv/Tools.h"
#include "tepui/targets/text/Text.h"
#include "tepui/tools/driver/Outputs.h"
#include "tepui/tools/run/Executors.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace tepui::execution;
using llvm::StringRef;
using tepui::driver::toCell;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"tepui-run options"};
  cl::cat ours{category};
  cl::ValuesClass executors = cl::values(
      clEnumValN(ExecutorKind::Nir, "nir", "the nir interpreter, on the shader as it is read"),
      clEnumValN(ExecutorKind::Dxil, "dxil", "the DXIL interpreter, on the container"),
      clEnumValN(ExecutorKind::R600, "r600", "the R600 simulator, on the objects for --chip"),
      clEnumValN(ExecutorKind::Vulkan, "vulkan", "a Vulkan driver, on the SPIR-V"),
      clEnumValN(ExecutorKind::Vkd3d, "vkd3d",
                 "a Vulkan driver, on vkd3d's translation of the container"));

  cl::list<std::string> files{cl::Positional, cl::OneOrMore, cl::desc("FILE..."), ours};
  cl::list<ExecutorKind> on{"on", cl::desc("Run Amber and piglit scripts on this executor"),
                            executors, ours};
  cl::list<ExecutorKind> compared{"compare",
                                  cl::CommaSeparated,
                                  cl::value_desc("A,B"),
                                  cl::desc("Compare two executors on SPIR-V modules"),
                                  executors,
                                  ours};
  cl::opt<bool> eachPass{"each-pass",
                         cl::desc("After a difference, name the first pass that causes one"), ours};
  cl::opt<std::string> passes{
      "passes", cl::value_desc("PIPELINE"),
      cl::desc("Run these passes before the nir interpreter, unless it is the reference"), ours};
  cl::opt<bool> link{"link", cl::desc("Link the stages even where they compile apart"), ours};
  cl::opt<std::string> shaderModel{"shader-model", cl::value_desc("6.N"),
                                   cl::desc("Compile for this model, not the lowest that will do"),
                                   ours};
  cl::opt<std::string> entry{"entry", cl::value_desc("NAME"),
                             cl::desc("Compare only this entry point"), ours};
  cl::opt<unsigned> seed{"seed", cl::desc("The first seed of a comparison"), ours};
  cl::opt<unsigned> seeds{"seeds", cl::init(CompareOptions().seeds),
                          cl::desc("How many seeds a comparison tries at least"), ours};
  cl::opt<bool> strict{"strict", cl::desc("Exit with 1 after a skip too"), ours};
  cl::opt<unsigned> subgroupSize{"subgroup-size", cl::desc("4, 8, 16, 32 or 64"), ours};
  cl::opt<std::string> device{
      "device", cl::value_desc("NAME"),
      cl::desc("Use the installed Vulkan device with this in its name, not lavapipe"), ours};
  cl::opt<std::string> mesa{"mesa", cl::value_desc("PATH"),
                            cl::desc("Make DXIL with Mesa's spirv2dxil, not with Tepui"), ours};
  cl::opt<std::string> object{"object", cl::value_desc("FILE"),
                              cl::desc("Run this DXIL or R600 code in place of its shader"), ours};
  cl::opt<std::string> chip{"chip", cl::value_desc("NAME"),
                            cl::desc("For r600; by default cypress"), ours};
  cl::list<std::string> r600{"r600", cl::value_desc("NAME[=VALUE]"),
                             cl::desc("Compile for r600 with this option of tepuic"), ours};
  cl::opt<bool> unspecialized{
      "unspecialized", cl::desc("Compile kernels for any sampler state, local size and offset"),
      ours};
  cl::opt<bool> lower16Bit{"lower-16-bit", cl::desc("Compile kernels without 16-bit types"), ours};
  cl::opt<bool> lower64Bit{"lower-64-bit", cl::desc("Compile kernels without 64-bit integers"),
                           ours};
  cl::opt<std::string> containers{"containers", cl::value_desc("DIR"),
                                  cl::desc("Save the DXIL of each kernel here"), ours};
};
} // namespace

static Outcome readModule(StringRef path, std::vector<uint32_t> &words) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return Outcome::fail("cannot read " + path + ": " + file.getError().message());
  StringRef bytes = (*file)->getBuffer();
  bool isBig = bytes.starts_with("\x07\x23\x02\x03");
  Outcome outcome;
  if (bytes.size() % 4 == 0 && (isBig || bytes.starts_with("\x03\x02\x23\x07"))) {
    for (size_t at = 0; at < bytes.size(); at += 4)
      words.push_back(llvm::support::endian::read32(
          bytes.data() + at, isBig ? llvm::endianness::big : llvm::endianness::little));
    outcome = spirv::validate(words);
  } else if (path.ends_with_insensitive(".spvasm") || path == "-") {
    llvm::Expected<std::string> text = tepui::decodeText(bytes);
    outcome = text ? spirv::assemble(*text, 3, words) : Outcome::fail(toString(text.takeError()));
  } else {
    return Outcome::fail("not a SPIR-V module");
  }
  return outcome.passed() ? outcome : Outcome::fail(outcome.reason);
}

/// Compares each entry point. A failure outweighs a skip, and a skip a pass.
static Outcome compareModule(StringRef path, const Flags &flags, Executor &reference,
                             Executor &other) {
  Shader shader;
  TEPUI_TRY(readModule(path, shader.spirv));
  std::vector<spirv::EntryPoint> entryPoints = spirv::getEntryPoints(shader.spirv);
  CompareOptions options{flags.seed, flags.seeds, flags.subgroupSize,
                         llvm::any_of(flags.compared, usesDriver),
                         llvm::is_contained(flags.compared, ExecutorKind::R600)};
  // Lavapipe has subgroups of no other size.
  if (options.portable && !options.subgroupSize)
    options.subgroupSize = 8;
  std::optional<Outcome> worst;
  for (const spirv::EntryPoint &entryPoint : entryPoints) {
    if (!flags.entry.empty() && flags.entry != entryPoint.name)
      continue;
    Outcome outcome = Outcome::skip("the stage is not supported");
    if (entryPoint.model <= spv::ExecutionModel::GLCompute) {
      shader.stage = Stage(entryPoint.model);
      shader.entryPoint = entryPoint.name;
      outcome = spirv::Module(shader).checkSizes();
      if (outcome.passed())
        outcome = compare(shader, reference, other, options);
      if (outcome.status == Outcome::Fail && flags.eachPass)
        outcome.reason +=
            "; first changed by " + findFaultyPass(shader, reference,
                                                   flags.compared[1] == ExecutorKind::Nir
                                                       ? StringRef(flags.passes)
                                                       : "nir-to-dxil-pipeline",
                                                   options);
    }
    if (entryPoints.size() > 1)
      outcome.reason.insert(0, entryPoint.name + ": ");
    if (outcome.status == Outcome::Fail)
      return outcome;
    if (!worst || (worst->passed() && !outcome.passed()))
      worst = outcome;
  }
  return worst.value_or(Outcome::fail("there is no such entry point"));
}

static Outcome checkFlags(const Flags &flags) {
  if (flags.on.empty() ? flags.compared.size() != 2
                       : flags.on.size() != 1 || !flags.compared.empty())
    return Outcome::fail("give either --on EXECUTOR or --compare A,B");
  if (!llvm::is_contained({0u, 4u, 8u, 16u, 32u, 64u}, flags.subgroupSize))
    return Outcome::fail("--subgroup-size must be 4, 8, 16, 32 or 64");
  if (flags.seeds < 2)
    return Outcome::fail("--seeds must be at least 2");
  ExecutorKind last = flags.on.empty() ? flags.compared[1] : flags.on[0];
  if (!flags.passes.empty() && last != ExecutorKind::Nir)
    return Outcome::fail("--passes needs --on nir or --compare A,nir");
  if (!flags.containers.empty() && (flags.on.empty() || last != ExecutorKind::Dxil))
    return Outcome::fail("--containers needs --on dxil");
  if (flags.eachPass && (!flags.on.empty() || !flags.mesa.empty() || last == ExecutorKind::Vulkan ||
                         (last == ExecutorKind::Nir && flags.passes.empty())))
    return Outcome::fail("--each-pass needs a comparison whose second executor runs passes");
  return Outcome::pass();
}

static Outcome createExecutors(const Flags &flags,
                               std::vector<std::unique_ptr<Executor>> &executors,
                               std::unique_ptr<KernelDevice> &kernels) {
  TEPUI_TRY(checkFlags(flags));
  ExecutorOptions options{"",           flags.link, std::nullopt, /*isReference=*/true,
                          flags.device, flags.mesa, flags.object};
  options.r600 = {flags.r600.begin(), flags.r600.end()};
  if (!flags.chip.empty())
    options.r600.push_back("chip=" + flags.chip);
  if (StringRef model = flags.shaderModel;
      !model.empty() &&
      (!model.consume_front("6.") || model.getAsInteger(10, options.shaderModel.emplace()) ||
       options.shaderModel > 8u))
    return Outcome::fail("--shader-model must be from 6.0 to 6.8");
  if (flags.on.empty())
    TEPUI_TRY(createExecutor(flags.compared[0], options, executors.emplace_back()));
  options.passes = flags.passes;
  options.isReference = false;
  options.lower16Bit = flags.lower16Bit;
  options.lower64Bit = flags.lower64Bit;
  options.containers = flags.containers;
  if (!flags.on.empty())
    kernels = createKernelDevice(flags.on[0], options);
  return createExecutor(flags.on.empty() ? flags.compared[1] : flags.on[0], options,
                        executors.emplace_back());
}

int main(int argc, char **argv) {
  tepui::driver::ignoreWriteSignals();
  llvm::InitLLVM init(argc, argv, /*InstallPipeSignalExitHandler=*/false);
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv, "Runs shaders and checks their results\n");

  tepui::registerPasses();
  std::vector<std::unique_ptr<Executor>> executors;
  std::unique_ptr<KernelDevice> kernels;
  if (Outcome setUp = createExecutors(flags, executors, kernels); !setUp.passed()) {
    llvm::WithColor::error(llvm::errs(), "tepui-run") << setUp.reason << "\n";
    return 1;
  }

  ScriptOptions options{flags.subgroupSize, kernels.get(), !flags.unspecialized, &llvm::errs()};
  bool failed = false;
  for (const std::string &file : flags.files) {
    Outcome outcome = flags.on.empty() ? compareModule(file, flags, *executors[0], *executors[1])
                                       : runScript(file, *executors[0], options);
    failed |= flags.strict ? !outcome.passed() : outcome.status == Outcome::Fail;
    llvm::outs() << toCell(file) << '\t' << std::array{"pass", "fail", "skip"}[outcome.status]
                 << '\t' << tepui::escapeText(outcome.reason) << '\n';
    // If a driver crashes, the last row shows how far the run got.
    if (llvm::Error error = tepui::driver::flushStandardOutput()) {
      logAllUnhandledErrors(std::move(error), llvm::errs());
      return 1;
    }
  }
  return failed;
}
