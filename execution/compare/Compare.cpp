// Decides what a difference between two executors means.

#include "tepui/execution/compare/Compare.h"

#include "tepui/execution/compare/Results.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::formatv;

namespace tepui::execution {

namespace {
/// An output, and the index of a value in it.
using Position = std::pair<size_t, size_t>;

class Comparison {
public:
  Comparison(const Shader &shader, const CompareOptions &options)
      : subject(shader), stage(shader.stage), options(options),
        nudges(std::clamp<size_t>((1 << 19) / shader.spirv.size(), 12, 1024)) {}
  Outcome run(Executor &referenceExecutor, Executor &otherExecutor);

private:
  /// A skip means that the seed shows nothing either way.
  Outcome runSeed(uint32_t seed);
  Outcome dropIllConditioned(uint32_t seed, Results &expected, std::vector<Position> &differences);
  void count(const Results &agreed);

  Subject subject;
  Stage stage;
  const CompareOptions &options;
  /// A threshold on a hash flips in few of them, so small shaders get many.
  uint32_t nudges;
  std::unique_ptr<Program> reference, other;
  /// The first value that a seed wrote at each position.
  std::map<Position, Value> firstValues;
  std::set<unsigned> endlessStyles;
  size_t values = 0, illConditioned = 0;
  bool changesWithSeed = false;
};
} // namespace

/// `a` is the reference.
static bool agreeAt(const Results &a, const Results &b, Position position, double share = 1) {
  auto [output, index] = position;
  return index < a[output].size() && index < b[output].size() &&
         (a[output][index].isOpen || agree(a[output][index], b[output][index], share));
}

static std::vector<Position> findDifferences(const Results &a, const Results &b) {
  std::vector<Position> differences;
  for (size_t output = 0; output < a.size(); ++output)
    for (size_t index = 0; index < std::max(a[output].size(), b[output].size()); ++index)
      if (!agreeAt(a, b, {output, index}))
        differences.emplace_back(output, index);
  return differences;
}

Outcome Comparison::dropIllConditioned(uint32_t seed, Results &expected,
                                       std::vector<Position> &differences) {
  for (uint32_t nudge = 1; nudge <= nudges && !differences.empty(); ++nudge) {
    Trial trial;
    Results nudged;
    TEPUI_TRY(subject.makeTrial({seed, nudge, options.portable, options.projectsCubes}, trial));
    if (!runTrial(trial, *reference, /*reverseOrder=*/false, nudged).passed())
      continue;
    llvm::erase_if(differences, [&](Position position) {
      auto [output, index] = position;
      bool exists = index < expected[output].size();
      if (exists ? agreeAt(expected, nudged, position, 0.5) : index >= nudged[output].size())
        return false;
      if (exists)
        expected[output][index].written = false;
      ++illConditioned;
      return true;
    });
  }
  return Outcome::pass();
}

void Comparison::count(const Results &agreed) {
  for (auto [output, list] : llvm::enumerate(agreed)) {
    for (auto [index, value] : llvm::enumerate(list)) {
      if (!value.written)
        continue;
      ++values;
      if (!changesWithSeed)
        changesWithSeed =
            !agree(firstValues.try_emplace({output, index}, value).first->second, value);
    }
  }
}

Outcome Comparison::runSeed(uint32_t seed) {
  Trial trial;
  Results expected, actual;
  TEPUI_TRY(subject.makeTrial({seed, 0, options.portable, options.projectsCubes}, trial));
  if (Outcome outcome = runTrial(trial, *reference, /*reverseOrder=*/false, expected);
      !outcome.passed()) {
    endlessStyles.insert(getStyle(seed));
    return Outcome::skip(outcome.reason);
  }
  std::string undefined = reference->observations().undefined;
  // A driver may crash on a wild index, and a compute shader that races may never end there.
  if (options.portable && !undefined.empty() &&
      (trial.groups || llvm::StringRef(undefined).contains("index")))
    return Outcome::skip("undefined behaviour: " + undefined);
  Outcome outcome = runTrial(trial, *other, /*reverseOrder=*/false, actual);
  std::vector<Position> differences;
  if (outcome.passed())
    differences = findDifferences(expected, actual);
  if (outcome.status == Outcome::Fail || !differences.empty()) {
    if (!undefined.empty())
      return Outcome::skip("undefined behaviour: " + undefined);
    Results reversed;
    if (runTrial(trial, *reference, /*reverseOrder=*/true, reversed).passed() &&
        !findDifferences(expected, reversed).empty())
      return Outcome::skip("the result depends on the order of invocations");
  }
  TEPUI_TRY(outcome);
  auto isInfinite = [&](Position position) {
    const std::vector<Value> &list = expected[position.first];
    return position.second < list.size() &&
           std::isinf(list[position.second].scalar.toDouble(list[position.second].bits));
  };
  if (options.portable && llvm::any_of(differences, isInfinite))
    return Outcome::skip("a result is infinite, which a driver may assume that none is");
  TEPUI_TRY(dropIllConditioned(seed, expected, differences));
  if (differences.empty()) {
    count(expected);
    return Outcome::pass();
  }

  auto print = [position = differences[0]](const Results &results) {
    const std::vector<Value> &list = results[position.first];
    return position.second < list.size()
               ? list[position.second].scalar.print(list[position.second].bits)
               : "nothing";
  };
  return Outcome::fail(
      formatv("seed {0}: {1}: {2} against {3} ({4} differences)", seed,
              describe(trial, trial.outputs[differences[0].first], differences[0].second),
              print(expected), print(actual), differences.size()));
}

Outcome Comparison::run(Executor &referenceExecutor, Executor &otherExecutor) {
  Pipeline pipeline;
  pipeline.subgroupSize = options.subgroupSize;
  TEPUI_TRY(subject.makePipeline(pipeline));
  TEPUI_TRY(referenceExecutor.load(pipeline, reference));
  TEPUI_TRY(otherExecutor.load(pipeline, other));

  uint32_t tried = 0, usable = 0;
  std::string obstacle;
  for (; tried < options.seeds || (!changesWithSeed && tried < 3 * options.seeds); ++tried) {
    // Inputs of a style that made the reference give up will mostly do so again, at great cost.
    if (endlessStyles.count(getStyle(options.firstSeed + tried)))
      continue;
    Outcome outcome = runSeed(options.firstSeed + tried);
    if (outcome.status == Outcome::Fail)
      return outcome;
    usable += outcome.passed();
    if (obstacle.empty())
      obstacle = outcome.reason;
  }
  if (!changesWithSeed)
    return Outcome::skip(!obstacle.empty() ? obstacle
                         : illConditioned  ? "the results are ill-conditioned"
                         : values          ? "the results do not change with the seed"
                                           : "nothing is written");

  std::string summary = formatv("{0} of {1} seeds, {2} values agree, {3} ill-conditioned", usable,
                                tried, values, illConditioned);
  Observations seen =
      reference->observations().blocks ? reference->observations() : other->observations();
  if (seen.blocks)
    summary += formatv(", {0} of {1} blocks ran", seen.blocksRun, seen.blocks);
  if (Observations::Work work = other->observations().work[unsigned(stage)]; work.steps)
    summary += formatv(", {0} steps, {1} fetches", work.steps, work.fetches);
  return {Outcome::Pass, summary};
}

Outcome compare(const Shader &shader, Executor &reference, Executor &other,
                const CompareOptions &options) {
  return Comparison(shader, options).run(reference, other);
}

} // namespace tepui::execution
