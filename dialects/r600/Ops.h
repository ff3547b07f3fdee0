// The ops of the r600 dialect.

#ifndef TEPUI_DIALECTS_R600_OPS_H
#define TEPUI_DIALECTS_R600_OPS_H

#include "tepui/dialects/r600/Instruction.h"
#include "tepui/dialects/r600/isa/Options.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tepui::r600 {

/// The attribute, on a `nir.shader` or a module around it, that names the chip.
inline constexpr llvm::StringLiteral kChipName = "r600.chip";
inline constexpr llvm::StringLiteral kDefaultChip = "cypress";
/// The same for a dictionary of Options.
inline constexpr llvm::StringLiteral kOptionsName = "r600.options";
/// The bytes of an element of scratch memory.
inline constexpr unsigned kScratchElement = 16;

struct ShaderInfo {
  Metadata metadata;
  uint32_t arrays = 0;

  bool operator==(const ShaderInfo &other) const;
};

using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;
mlir::Attribute toAttribute(mlir::MLIRContext *context, const Instruction &instruction);
mlir::Attribute toAttribute(mlir::MLIRContext *context, const ShaderInfo &info);
mlir::LogicalResult fromAttribute(mlir::Attribute from, Instruction &instruction, EmitError emit);
mlir::LogicalResult fromAttribute(mlir::Attribute from, ShaderInfo &info, EmitError emit);
mlir::Attribute toAttribute(mlir::MLIRContext *context, const Options &options);
mlir::LogicalResult fromAttribute(mlir::Attribute from, Options &options, EmitError emit);
llvm::hash_code hashRecord(const Instruction &instruction);
llvm::hash_code hashRecord(const ShaderInfo &info);

void printInfo(mlir::OpAsmPrinter &printer, mlir::Operation *op, const ShaderInfo &info);
mlir::ParseResult parseInfo(mlir::OpAsmParser &parser, ShaderInfo &info);
void printPlaces(mlir::OpAsmPrinter &printer, mlir::Operation *, llvm::ArrayRef<int32_t> places);
mlir::ParseResult parsePlaces(mlir::OpAsmParser &parser, llvm::SmallVectorImpl<int32_t> &places);

} // namespace tepui::r600

#include "tepui/dialects/r600/Dialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "tepui/dialects/r600/Attributes.h.inc"
#define GET_OP_CLASSES
#include "tepui/dialects/r600/Ops.h.inc"

namespace tepui::r600 {

/// A source together with its value, if it has one.
struct Arg : Source {
  Arg() = default;
  Arg(mlir::Value value) : Source{value ? Register : None}, value(value) {}
  Arg(Source source, mlir::Value value = {}) : Source(source), value(value) {}
  static Arg literal(uint32_t bits) { return Source{Literal, 0, false, false, bits}; }

  mlir::Value value;
};
using Args = llvm::SmallVector<Arg, 12>;

inline bool isInstruction(mlir::Operation *op) {
  return llvm::isa<AluOp, FetchOp, ExportOp, InputOp, RatOp, ScratchOp, StreamOp, ControlOp>(op);
}
/// The record is the only property of these ops.
inline Instruction &getInstruction(mlir::Operation *op) {
  return *op->getPropertiesStorage().as<Instruction *>();
}

Args getArgs(mlir::Operation *op);
/// Replaces the sources, and keeps the other operands.
void setArgs(mlir::Operation *op, llvm::ArrayRef<Arg> args);
/// The operands that are not sources.
mlir::OperandRange getWith(mlir::Operation *op);
inline bool isState(mlir::Value value) { return llvm::isa<mlir::NoneType>(value.getType()); }

/// Fills in the sources of `instruction`, and gives the operands.
llvm::SmallVector<mlir::Value, 12> bindArgs(Instruction &instruction, llvm::ArrayRef<Arg> args,
                                            mlir::ValueRange with = {});

/// State that is not a value, whose reads and writes keep their order.
enum Storage : uint8_t { kMemory, kLocalShare, kScratch, kArrays, kIndices, kExports, kStorages };
struct Accesses {
  /// A bit for each Storage.
  uint8_t reads = 0, writes = 0;
};
Accesses getAccesses(mlir::Operation *instruction);

/// What receives the operands of a `r600.yield`, `r600.break` or `r600.loop`.
mlir::ValueRange getReceivers(mlir::Operation *op);

Place getPlace(mlir::Value value);
void setPlace(mlir::Value value, Place place);

} // namespace tepui::r600

#endif
