// check-passes: runs nir before and after each pass of a pipeline, and compares the results. If the
// pipeline ends in DXIL or R600 code, that runs too. docs/testing.md shows how to use it.

#include "tepui/api/Registration.h"
#include "tepui/execution/generator/Generator.h"
#include "tepui/test/execution/checker/Formula.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace tepui;
using namespace tepui::execution;
namespace cl = llvm::cl;

/// A file is a test of the passes, so they must find something to do in each of its shaders.
static LogicalResult checkFile(Harness &harness, MLIRContext &context, StringRef path,
                               uint64_t firstSeed, Tally &tally) {
  constexpr uint64_t kSeeds = 6;
  OwningOpRef<ModuleOp> file = parseSourceFile<ModuleOp>(path, &context);
  if (!file)
    return failure();
  for (nir::ShaderOp shader : file->getOps<nir::ShaderOp>()) {
    // The stages of a pipeline run together, and compute shaders each alone.
    if (shader.getStage() != nir::Stage::Vertex && shader.getStage() != nir::Stage::Compute)
      continue;
    OwningOpRef<ModuleOp> module = file->clone();
    if (!isPipeline(*file)) {
      module->getBody()->clear();
      module->push_back(shader.clone());
    }
    Outcome outcome;
    for (uint64_t seed = firstSeed; seed < firstSeed + kSeeds && outcome.passed(); ++seed)
      outcome = harness.check(*module, makeExperiment(*module, seed));
    tally.add(shader.getEntry(),
              !outcome.passed() || harness.changed ? outcome : Outcome::fail("no pass changes it"));
  }
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::list<std::string> files(cl::Positional, cl::desc("FILE.mlir..."));
  cl::opt<std::string> passes("passes", cl::desc("The pipeline, on a module"));
  cl::opt<unsigned> programs("random", cl::desc("Check this many random programs"));
  cl::opt<bool> graphs("graphs", cl::desc("Give them control flow that is not structured"));
  cl::opt<bool> basic("basic", cl::desc("Give them no subgroups and no subnormal floats"));
  cl::opt<std::string> chip("chip", cl::desc("The chip that R600 passes compile for"));
  cl::opt<bool> arithmetic("arithmetic",
                           cl::desc("Check each arithmetic op that the passes change"));
  cl::opt<bool> rules("rules", cl::desc("Check each algebraic rule"));
  cl::opt<std::string> containers("containers", cl::desc("Save the DXIL in this folder"));
  cl::opt<bool> print("print", cl::desc("Only print the random program of the seed"));
  cl::opt<uint64_t> seed("seed", cl::desc("The first seed"));
  registerPasses();
  registerCanonicalizer();
  registerCSE();
  registerLoopInvariantCodeMotion();
  cl::ParseCommandLineOptions(argc, argv);

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  auto generate = graphs ? generateGraph : basic ? generateBasicProgram : generateProgram;
  if (print) {
    generate(context, seed)->print(llvm::outs());
    return 0;
  }
  Harness harness(context);
  harness.containers = containers;
  harness.chip = chip;
  if (failed(harness.parse(passes)))
    return 1;

  Tally tally;
  for (StringRef path : files)
    if (failed(checkFile(harness, context, path, seed, tally)))
      return 1;
  for (uint64_t i = seed; i < seed + programs; ++i) {
    OwningOpRef<ModuleOp> module = generate(context, i);
    tally.add("seed " + Twine(i), harness.check(*module, makeExperiment(*module, i)));
  }
  if (arithmetic)
    checkArithmetic(harness, context, seed, tally);
  if (rules)
    checkRules(harness, context, seed, tally);
  return failed(tally.finish());
}
