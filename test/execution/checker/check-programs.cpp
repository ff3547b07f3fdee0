// check-programs: compiles random programs with the whole pipelines, and runs each on every
// executor that can take it. docs/interpreters.md shows how to use it.

#include "tepui/api/Registration.h"
#include "tepui/dialects/dxil/Builder.h"
#include "tepui/dialects/nir/Types.h"
#include "tepui/dialects/r600/Ops.h"
#include "tepui/execution/generator/Generator.h"
#include "tepui/execution/nir/Interpreter.h"
#include "tepui/execution/spirv/Tools.h"
#include "tepui/execution/vulkan/Runner.h"
#include "tepui/execution/vulkan/Vkd3d.h"
#include "tepui/targets/spirv/Import.h"
#include "tepui/test/execution/checker/Harness.h"
#include "tepui/test/execution/checker/Reduce.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace mlir;
using namespace tepui;
using namespace tepui::execution;
namespace cl = llvm::cl;

namespace {

/// Both `Reader` and `Driver` run the SPIR-V that vkd3d makes of our container: the first through
/// our reader and the nir interpreter, the second on lavapipe.
enum Place : uint8_t { Dxil, R600, Reader, Driver, kPlaces };
constexpr StringRef kNames[] = {"dxil", "r600", "reader", "vkd3d"};

struct Settings {
  cl::opt<unsigned> count{"count", cl::desc("Check this many programs"), cl::Required};
  cl::opt<uint64_t> seed{"seed", cl::desc("The first seed")};
  cl::bits<Place> places{
      "also", cl::CommaSeparated,
      cl::desc("What to compare with the nir interpreter, beside the DXIL interpreter"),
      cl::values(clEnumValN(R600, kNames[R600], "the R600 simulator, with each chip in turn"),
                 clEnumValN(Reader, kNames[Reader], "vkd3d's SPIR-V, read back and interpreted"),
                 clEnumValN(Driver, kNames[Driver], "vkd3d's SPIR-V on lavapipe"))};
  cl::opt<bool> reduces{"reduce", cl::desc("Print a small program for each that fails")};
  cl::opt<std::string> containers{"containers", cl::desc("Save the DXIL in this folder")};
};

/// A pipeline that checks nothing on its way, and the same one for finding the pass at fault.
struct Target {
  Target(MLIRContext &context, StringRef pipeline) : passes(&context), harness(context) {
    passes.enableVerifier(false);
    if (failed(parsePassPipeline(pipeline, passes)) || failed(harness.parse(pipeline)))
      llvm::report_fatal_error("a pipeline is not registered");
  }
  PassManager passes;
  Harness harness;
};

/// Checks programs in one context.
class Checker {
public:
  Checker(Settings &settings, const DialectRegistry &registry, std::array<Tally, kPlaces> &tallies)
      : settings(settings), tallies(tallies), context(registry, MLIRContext::Threading::DISABLED) {
    context.loadAllAvailableDialects();
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      if (complaint.empty())
        complaint = diagnostic.str();
    });
  }
  Outcome openVkd3d();
  void check(uint64_t seed);

private:
  Outcome runReference();
  Outcome compareOn(Place place);
  void printReduced(Place place);
  Outcome compileAndRun(Target &target, OwningOpRef<ModuleOp> &compiled);
  Outcome runTranslated(Executor &executor);

  Settings &settings;
  std::array<Tally, kPlaces> &tallies;
  MLIRContext context;
  Target toDxil{context, "nir-to-dxil-pipeline"}, toR600{context, "nir-to-r600-pipeline"};
  std::unique_ptr<Executor> translators[kPlaces];
  std::string complaint;
  OwningOpRef<ModuleOp> program, container;
  Experiment experiment;
  std::vector<Bytes> expected;
};

} // namespace

/// vkd3d 2.1 overwrites a phi before its last use, takes a conversion to 64 bits for one of the
/// same value to 32, and cannot extend a boolean to 64 bits. So these go through copies.
static void avoidFaultsOfVkd3d(ModuleOp module) {
  OpBuilder builder(module.getContext());
  dxil::Builder b(builder, module.getLoc());
  auto copy = [&](Value x) { return b.select(b.constant(builder.getI1Type(), 1), x, x); };
  module.walk([&](Block *block) {
    builder.setInsertionPointToStart(block);
    for (Value phi : block->getArguments()) {
      Value own = copy(phi);
      phi.replaceAllUsesExcept(own, own.getDefiningOp());
    }
  });
  module.walk([&](dxil::CastOp op) {
    if (nir::getWidth(op.getType()) != 64)
      return;
    builder.setInsertionPoint(op);
    Value x = op.getInput();
    bool isSigned = op.getKind() == dxil::CastKind::SExt || op.getKind() == dxil::CastKind::SIToFP;
    op->setOperand(0, x.getType().isInteger(1)
                          ? b.select(x, b.constant(isSigned ? -1 : 1), b.constant(0))
                          : copy(x));
  });
}

Outcome Checker::openVkd3d() {
  auto getContainer = [this](const Pipeline &, std::vector<DxilShader> &shaders) {
    OwningOpRef<ModuleOp> copy = container->clone();
    avoidFaultsOfVkd3d(*copy);
    return getDxilShader(*copy, experiment, shaders.emplace_back());
  };
  auto read = [this](const Pipeline &pipeline, std::vector<OwningOpRef<ModuleOp>> &modules) {
    const std::vector<uint32_t> &words = pipeline.shaders[0].spirv;
    StringRef bytes(reinterpret_cast<const char *>(words.data()), 4 * words.size());
    modules.push_back(tepui::spirv::importModule(bytes, UnknownLoc::get(&context)));
    if (modules.back())
      return Outcome::pass();
    // vkd3d's SPIR-V is not always valid.
    TEPUI_TRY(execution::spirv::validate(words));
    return Outcome::fail(complaint);
  };
  if (settings.places.isSet(Reader))
    TEPUI_TRY(createVkd3dRunner(getContainer, createNirInterpreter(read), translators[Reader]));
  if (!settings.places.isSet(Driver))
    return Outcome::pass();
  std::unique_ptr<Executor> driver;
  TEPUI_TRY(createVulkanRunner("", driver));
  return createVkd3dRunner(getContainer, std::move(driver), translators[Driver]);
}

Outcome Checker::compileAndRun(Target &target, OwningOpRef<ModuleOp> &compiled) {
  complaint.clear();
  compiled = program->clone();
  if (!target.harness.chip.empty())
    (*compiled)->setDiscardableAttr(r600::kChipName,
                                    StringAttr::get(&context, target.harness.chip));
  if (failed(target.passes.run(*compiled)))
    return Outcome::fail(complaint);
  std::vector<Bytes> actual;
  std::string undefined;
  Outcome outcome = run(*compiled, experiment, actual, undefined);
  outcome = outcome.passed() ? compareBytes(expected, actual) : outcome;
  if (outcome.passed() || settings.reduces)
    return outcome;
  Outcome blamed = target.harness.check(*program, experiment);
  return blamed.passed() ? outcome : blamed;
}

Outcome Checker::runTranslated(Executor &executor) {
  std::unique_ptr<Program> translated;
  std::vector<Bytes> actual;
  TEPUI_TRY(executor.load({{Shader()}, experiment.subgroupSize}, translated));
  TEPUI_TRY(run(*translated, experiment, actual));
  return compareBytes(expected, actual);
}

/// The chips that have compute shaders.
static StringRef pickChip(uint64_t turn) {
  ArrayRef<r600::Chip> chips =
      r600::getChips().drop_until([](const r600::Chip &chip) { return chip.isEvergreenOrLater(); });
  return chips[turn % chips.size()].name;
}

Outcome Checker::runReference() {
  std::string undefined;
  TEPUI_TRY(run(*program, experiment, expected, undefined));
  return undefined.empty() ? Outcome::pass() : Outcome::fail(undefined);
}

/// The last two places take the container that the first has made.
Outcome Checker::compareOn(Place place) {
  OwningOpRef<ModuleOp> r600;
  return place == Dxil   ? compileAndRun(toDxil, container)
         : place == R600 ? compileAndRun(toR600, r600)
                         : runTranslated(*translators[place]);
}

void Checker::printReduced(Place place) {
  OwningOpRef<ModuleOp> original = std::move(program);
  // Many candidates have lost the end of a loop.
  experiment.referenceSteps = 1 << 16;
  OwningOpRef<ModuleOp> reduced = reduce(*original, [&](ModuleOp candidate) {
    program = candidate.clone();
    return runReference().passed() && (place < Reader || compareOn(Dxil).passed()) &&
           compareOn(place).status == Outcome::Fail;
  });
  llvm::outs() << *reduced << "\n";
}

void Checker::check(uint64_t seed) {
  llvm::PrettyStackTraceFormat trace("seed %llu", static_cast<unsigned long long>(seed));
  // One program in eight has what R600 lacks.
  bool isBasic = seed % 8 != 0;
  program = (isBasic ? generateBasicProgram : generateProgram)(context, seed);
  experiment = makeExperiment(*program, seed);
  experiment.subgroupSize = isBasic ? 0 : experiment.subgroupSize;
  toR600.harness.chip = pickChip(seed);
  if (Outcome outcome = runReference(); !outcome.passed() || expected == experiment.buffers)
    return tallies[Dxil].add("seed " + Twine(seed),
                             Outcome::fail("it is no test: " + outcome.reason));

  for (Place place : {Dxil, R600, Reader, Driver}) {
    if ((place != Dxil && !settings.places.isSet(place)) || (place == R600 && !isBasic))
      continue;
    Outcome outcome = compareOn(place);
    if (place == Dxil && outcome.passed() && !settings.containers.empty())
      outcome = saveContainer(*container, settings.containers + "/" + Twine(seed) + ".dxil");
    StringRef name = place == R600 ? toR600.harness.chip : kNames[place];
    tallies[place].add("seed " + Twine(seed) + " on " + name, outcome);
    if (outcome.status == Outcome::Fail && settings.reduces)
      return printReduced(place);
    if (place != R600 && !outcome.passed())
      return;
  }
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Settings settings;
  registerPasses();
  cl::ParseCommandLineOptions(argc, argv);
  DialectRegistry registry;
  registerDialects(registry);

  // A context never frees a type.
  constexpr unsigned kProgramsInContext = 500;
  std::array<Tally, kPlaces> tallies;
  std::optional<Checker> checker;
  for (unsigned i = 0; i < settings.count; ++i) {
    if (i % kProgramsInContext == 0) {
      llvm::outs().flush();
      if (Outcome opened = checker.emplace(settings, registry, tallies).openVkd3d();
          !opened.passed())
        return llvm::errs() << "error: " << opened.reason << "\n", 1;
    }
    checker->check(settings.seed + i);
  }
  bool agree = true;
  for (auto [place, tally] : llvm::enumerate(tallies)) {
    if (place != Dxil && !settings.places.isSet(Place(place)))
      continue;
    llvm::outs() << kNames[place] << ": ";
    agree &= succeeded(tally.finish(/*maySkip=*/place >= Reader));
  }
  return !agree;
}
