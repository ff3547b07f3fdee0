// Runs shaders before a pipeline and after each of its passes.

#ifndef TEPUI_TEST_EXECUTION_CHECKER_HARNESS_H
#define TEPUI_TEST_EXECUTION_CHECKER_HARNESS_H

#include "tepui/execution/Executor.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

#include <functional>

namespace tepui::execution {

/// What a shader runs on, and what counts as the same result.
struct Experiment {
  /// Buffer i is at binding i of set 0.
  std::vector<Bytes> buffers;
  /// Bindings whose bytes are those of an image. Each also has a sampler without filters, whose
  /// address mode is the binding modulo 4.
  std::map<uint32_t, Image> images;
  /// 0 draws one triangle instead.
  uint32_t groups = 1;
  uint32_t subgroupSize = 0;
  /// Without it, every byte must be the same and nothing may be undefined.
  std::function<Outcome(const std::vector<Bytes> &expected, const std::vector<Bytes> &actual)>
      compare;
};

/// Runs a `nir.shader` or a `dxil.shader`, whichever the module has.
Outcome run(mlir::ModuleOp module, const Experiment &experiment, std::vector<Bytes> &buffers,
            std::string &undefined);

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
  /// Prints the counts. It is a success if all passed, and there was at least one.
  mlir::LogicalResult finish() const;

private:
  std::array<unsigned, 3> counts = {};
};

} // namespace tepui::execution

#endif // TEPUI_TEST_EXECUTION_CHECKER_HARNESS_H
