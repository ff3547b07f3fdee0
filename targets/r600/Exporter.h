// Turns an allocated `r600.shader` into a machine program.

#ifndef TEPUI_TARGETS_R600_EXPORTER_H
#define TEPUI_TARGETS_R600_EXPORTER_H

#include "tepui/dialects/r600/Model.h"
#include "tepui/dialects/r600/Ops.h"
#include "tepui/targets/r600/Program.h"

namespace tepui::r600 {

class Exporter {
public:
  /// With `namesValues`, each instruction says which values it reads and writes, for the checker.
  Exporter(ShaderOp shader, bool namesValues)
      : shader(shader), chip(shader.getChip()), metadata(shader.getMetadata()),
        namesValues(namesValues), code(program.instructions),
        firstArray(metadata.gprs - shader.getInfo().arrays) {}

  mlir::LogicalResult run();

  Program program;
  unsigned groups = 0;

private:
  /// The one name of whatever is in the register arrays.
  static constexpr ValueId kArrayElement = ~0u;

  CfInstruction &add(CfOpcode opcode) {
    code.emplace_back().opcode = opcode;
    return code.back();
  }

  // ExportControlFlow.cpp
  void endProgram();
  void addRenames(CfInstruction &cf, mlir::Operation *sender);
  void growStack();
  bool needsSeparatePush() const;
  void exportIf(IfOp op);
  void exportLoop(LoopOp op);
  void exportBlock(mlir::Block &block);

  // ExportInstructions.cpp
  ValueId getName(mlir::Value value);
  Place getRegister(mlir::Value value);
  AluSource exportSource(const Arg &arg, bool isRelative, AluGroup &group);
  void nameAddress(AluOp op, AluInstruction &alu);
  void exportAlu(AluOp op);
  uint8_t exportVector(llvm::ArrayRef<Arg> args, Swizzle &swizzle, ValueIds &values,
                       uint8_t absent);
  unsigned getScratchLimit() const;
  FetchInstruction describeFetch(const Instruction &instruction);
  CfOpcode getClause(FetchOpcode opcode) const;
  void exportScratchRead(FetchOp op);
  void exportFetch(FetchOp op);
  void exportExport(ExportOp op);
  void exportWrite(mlir::Operation *op);
  void exportInput(InputOp op);

  ShaderOp shader;
  const Chip &chip;
  Metadata &metadata;
  bool namesValues;
  std::vector<CfInstruction> &code;
  unsigned firstArray;
  llvm::DenseMap<mlir::Value, ValueId> names;
  ConstantLocks locks;
  llvm::SmallVector<size_t> breaks;
  unsigned loops = 0, pushes = 0;
  /// Whether a write to memory may not have been acknowledged yet.
  bool isWriting = false;
  bool isIncomplete = false;
};

} // namespace tepui::r600

#endif
