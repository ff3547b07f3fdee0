// Counts the size of a shader, and the work that a context has done, against dialects/Limits.h.

#ifndef TEPUI_TRANSFORMS_NIR_SIZE_H
#define TEPUI_TRANSFORMS_NIR_SIZE_H

#include "tepui/dialects/Limits.h"

#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/Operation.h"

namespace tepui::nir {

/// How many operations `op` counts as, without its regions. A target may need a copy for each
/// operand of a jump, so those past the fourth count too.
inline uint64_t weigh(mlir::Operation *op) { return std::max(op->getNumOperands(), 4u) - 3; }

/// Passes search each construct for its jumps, so an op counts once more for so many around it.
inline constexpr unsigned kLevelsPerOp = 8;

/// So many scalars of an initial value count as an op.
inline constexpr unsigned kScalarsPerOp = 8;

/// An op that stays in the shader is as much work as so many steps of a pass.
inline constexpr unsigned kStepsPerOp = 4;

/// Adds up the steps of all passes, in a context whose owner has given the nir dialect one.
struct WorkMeter : mlir::DialectInterface::Base<WorkMeter> {
  explicit WorkMeter(mlir::Dialect *dialect) : Base(dialect) {}

  static void add(mlir::Operation *shader, uint64_t steps) {
    if (mlir::Dialect *dialect = shader->getDialect())
      if (auto *meter = dialect->getRegisteredInterface<WorkMeter>())
        meter->steps += steps;
  }

  uint64_t steps = 0;
};

} // namespace tepui::nir

#endif
