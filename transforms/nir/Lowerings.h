// The lowerings that look at a whole shader and so are not patterns. Passes.td says what each
// does. Those that give a bool say whether they changed anything.

#ifndef TEPUI_TRANSFORMS_NIR_LOWERINGS_H
#define TEPUI_TRANSFORMS_NIR_LOWERINGS_H

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Patterns.h"

#include "mlir/IR/BuiltinOps.h"

namespace tepui::nir {

/// The attribute, on a shader or a module around it, that gives specialization values.
inline constexpr llvm::StringLiteral kSpecValuesName = "nir.spec";

/// The value that a constant will get, unless the given one does not fit.
std::optional<uint64_t> getSpecializedBits(SpecConstOp constant);
mlir::LogicalResult specialize(ShaderOp shader);
mlir::LogicalResult inlineCalls(ShaderOp shader);
bool varsToSsa(ShaderOp shader);
void reassociateMatrices(ShaderOp shader);
void assignLocations(ShaderOp shader, Modes modes, Unit unit);
mlir::LogicalResult lowerExplicitTypes(ShaderOp shader, Modes modes, Packing packing);

/// `indirect` has the modes that the target cannot index indirectly.
bool lowerIoToTemporaries(ShaderOp shader, bool allOutputs, Modes indirect = {});
/// Takes the variables of more than `threshold` bytes.
bool lowerVarsToScratch(ShaderOp shader, uint64_t threshold);

void linkVaryings(ShaderOp producer, ShaderOp consumer, bool keepLocations = false);
/// The module's shaders are the stages of a pipeline, in order.
mlir::LogicalResult linkVaryings(mlir::ModuleOp module, bool keepLocations = false);

struct Unrolling {
  unsigned maxTrips = 32;
  /// The ops that all copies of a loop may have together.
  unsigned budget = 256;
  /// The same, where an index into a variable of one of `modes` becomes a constant.
  unsigned indirectBudget = 2048;
  Modes modes = {Mode::Function, Mode::Private};
};
bool unrollLoops(ShaderOp shader, const Unrolling &options = {});

/// These two leave variables for `varsToSsa`.
mlir::LogicalResult structurize(ShaderOp shader);
bool lowerReturns(ShaderOp shader, bool keepLevels = false);
/// Leaves `body` one return, at its end, by turning the others into breaks from a scope.
bool gatherReturns(mlir::Block *body, mlir::TypeRange types);

} // namespace tepui::nir

#endif
