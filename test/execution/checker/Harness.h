// Runs shaders before a pipeline and after each of its passes.

#ifndef TEPUI_TEST_EXECUTION_CHECKER_HARNESS_H
#define TEPUI_TEST_EXECUTION_CHECKER_HARNESS_H

#include "tepui/test/execution/checker/Experiment.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

#include <functional>

namespace tepui::execution {

class Harness {
public:
  explicit Harness(mlir::MLIRContext &context) : passes(&context) {}
  /// Takes the passes of a module, as `tepui-opt --pass-pipeline` does inside `builtin.module`.
  mlir::LogicalResult parse(llvm::StringRef pipeline);

  /// Fails with the name of the first pass that changes the result, and skips if one refuses.
  Outcome check(mlir::ModuleOp module, const Experiment &experiment);

  /// If not empty, the folder that gets each container.
  std::string containers;
  /// If not empty, the R600 chip to compile for. Those have no subnormal floats of 32 bits.
  std::string chip;
  /// Whether a pass changed the last module, and whether it has other arithmetic for that.
  bool changed = false;
  bool changedArithmetic = false;

private:
  mlir::PassManager passes;
  std::function<void(mlir::Pass *)> afterPass;
  llvm::StringRef failedPass;
  unsigned checks = 0;
};

/// Counts outcomes, and prints those that are not passes.
class Tally {
public:
  void add(const llvm::Twine &name, const Outcome &outcome);
  /// Prints the counts. It is a success if at least one passed, and all that had to.
  mlir::LogicalResult finish(bool maySkip = false) const;

private:
  std::array<unsigned, 3> counts = {};
};

} // namespace tepui::execution

#endif // TEPUI_TEST_EXECUTION_CHECKER_HARNESS_H
