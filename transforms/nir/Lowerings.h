// The lowerings that look at a whole shader and so are not patterns. Passes.td says what each
// does. Those that give a bool say whether they changed anything.

#ifndef TEPUI_TRANSFORMS_NIR_LOWERINGS_H
#define TEPUI_TRANSFORMS_NIR_LOWERINGS_H

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Patterns.h"

namespace tepui::nir {

/// The attribute, on a shader or a module around it, that gives specialization values.
inline constexpr llvm::StringLiteral kSpecValuesName = "nir.spec";

/// The value that a constant will get, unless the given one does not fit.
std::optional<uint64_t> getSpecializedBits(SpecConstOp constant);
mlir::LogicalResult specialize(ShaderOp shader);
mlir::LogicalResult inlineCalls(ShaderOp shader);
bool varsToSsa(ShaderOp shader);
void assignLocations(ShaderOp shader, Modes modes, Unit unit);
mlir::LogicalResult lowerExplicitTypes(ShaderOp shader, Modes modes, Packing packing);

/// `indirect` has the modes that the target cannot index indirectly.
bool lowerIoToTemporaries(ShaderOp shader, bool allOutputs, Modes indirect = {});

} // namespace tepui::nir

#endif
