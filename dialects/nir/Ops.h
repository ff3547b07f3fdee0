// The ops of the nir dialect.

#ifndef TEPUI_DIALECTS_NIR_OPS_H
#define TEPUI_DIALECTS_NIR_OPS_H

#include "tepui/dialects/nir/Alu.h"
#include "tepui/dialects/nir/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tepui::nir {

/// The operands of `nir.tex`; those left null are absent.
struct TexArgs {
  Tex kind = Tex::Sample;
  mlir::Value image, sampler, coord, projector, comparator, bias, lod, ddx, ddy, offset, offsets,
      minLod, sample;
  uint32_t component = 0;
};

/// Reads a numeric property from the generic form.
mlir::LogicalResult readNumber(uint32_t &number, mlir::Attribute attribute,
                               llvm::function_ref<mlir::InFlightDiagnostic()> emitError);

} // namespace tepui::nir

#define GET_OP_CLASSES
#include "tepui/dialects/nir/ControlOps.h.inc"
#define GET_OP_CLASSES
#include "tepui/dialects/nir/KernelOps.h.inc"
#define GET_OP_CLASSES
#include "tepui/dialects/nir/MemoryOps.h.inc"
#define GET_OP_CLASSES
#include "tepui/dialects/nir/StageOps.h.inc"
#define GET_OP_CLASSES
#include "tepui/dialects/nir/ValueOps.h.inc"

namespace tepui::nir {

/// The bits of a scalar constant.
inline std::optional<uint64_t> getConstant(mlir::Value value) {
  auto constant = value.getDefiningOp<ConstOp>();
  return constant ? std::optional<uint64_t>(constant.getBits()) : std::nullopt;
}

/// The op that defines `value`, if it has this opcode.
inline AluOp matchAlu(mlir::Value value, Alu opcode) {
  mlir::Operation *op = value.getDefiningOp();
  return AluOp(op && getAlu(op) == opcode ? op : nullptr);
}

/// A scalar, or a component of a vector, that no op may have extracted yet.
struct Component {
  mlir::Value value;
  unsigned index = 0;

  bool operator==(Component other) const { return value == other.value && index == other.index; }
  bool operator!=(Component other) const { return !(*this == other); }
};

/// Where a component comes from, behind `nir.vec` and `nir.extract`. A scalar has any index.
Component trace(Component component);

/// Fills `bits` with the components of a constant scalar or vector.
bool getConstants(mlir::Value value, uint64_t *bits);

/// Computes an op whose operands are all constant into `result`.
bool foldAlu(Alu opcode, AluFlags flags, llvm::ArrayRef<mlir::Value> args, mlir::Type type,
             uint64_t *result);

/// Whether `nir.break` counts this op as a level.
inline bool isLevel(mlir::Operation *op) { return llvm::isa<LoopOp, ScopeOp, SwitchOp>(op); }

/// The construct that is `levels` out from `op`, or null.
mlir::Operation *getLevel(mlir::Operation *op, unsigned levels);

/// What receives the operands of a `nir.yield`, `nir.break` or `nir.continue`: the results of a
/// construct, or the arguments of one of a loop's blocks.
mlir::ValueRange getReceivers(mlir::Operation *terminator);

/// The variable that a pointer or descriptor is derived from, if it is known.
VarOp getVariable(mlir::Value value);

} // namespace tepui::nir

#endif
