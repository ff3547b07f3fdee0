// Runs a module, in whichever dialect it is, on given or random buffers.

#ifndef TEPUI_TEST_EXECUTION_CHECKER_EXPERIMENT_H
#define TEPUI_TEST_EXECUTION_CHECKER_EXPERIMENT_H

#include "tepui/execution/Dxil.h"

#include "mlir/IR/BuiltinOps.h"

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
  /// How many ops a wave of the nir interpreter may run.
  uint64_t referenceSteps = 1 << 24;
  /// Without it, every byte must be the same and nothing may be undefined.
  std::function<Outcome(const std::vector<Bytes> &expected, const std::vector<Bytes> &actual)>
      compare;
};

/// Whether a module's shaders draw.
bool isPipeline(mlir::ModuleOp module);
/// Fills each binding with words that are, by turns, edge values, modest floats and any bits.
Experiment makeExperiment(mlir::ModuleOp module, uint64_t seed);

/// Writes the container of a module, whose registers are the bindings of `experiment`.
Outcome getDxilShader(mlir::ModuleOp module, const Experiment &experiment, DxilShader &shader);
/// Does nothing for a module without a `dxil.shader`.
Outcome saveContainer(mlir::ModuleOp module, const llvm::Twine &path);

/// Runs on our own executor for the module's dialect.
Outcome run(mlir::ModuleOp module, const Experiment &experiment, std::vector<Bytes> &buffers,
            std::string &undefined);
Outcome run(Program &program, const Experiment &experiment, std::vector<Bytes> &buffers);

Outcome compareBytes(const std::vector<Bytes> &expected, const std::vector<Bytes> &actual);

} // namespace tepui::execution

#endif // TEPUI_TEST_EXECUTION_CHECKER_EXPERIMENT_H
