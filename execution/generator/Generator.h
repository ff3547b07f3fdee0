// Makes random compute shaders whose results are defined to the bit.

#ifndef TEPUI_EXECUTION_GENERATOR_GENERATOR_H
#define TEPUI_EXECUTION_GENERATOR_GENERATOR_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tepui::execution {

/// How many workgroups a program may be run with, and how many bytes each of its buffers needs.
constexpr uint32_t kRandomGroups = 2;
constexpr uint32_t kRandomBufferBytes = 1 << 16;

/// The same seed gives the same program. It is well defined for any contents of its
/// buffers, which are in set 0, and for any subgroup size; a compiler has no freedom in what it
/// writes to them.
mlir::OwningOpRef<mlir::ModuleOp> generateProgram(mlir::MLIRContext &context, uint64_t seed);

/// The same, for a target that has no subgroups and no subnormal floats of 32 bits.
mlir::OwningOpRef<mlir::ModuleOp> generateBasicProgram(mlir::MLIRContext &context, uint64_t seed);

/// The same, but its work is in a function whose blocks form any graph, irreducible ones included.
mlir::OwningOpRef<mlir::ModuleOp> generateGraph(mlir::MLIRContext &context, uint64_t seed);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_GENERATOR_GENERATOR_H
