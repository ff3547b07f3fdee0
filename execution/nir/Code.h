// A shader in a form that is quick to step: values have registers, structured control flow is a
// list of blocks in program order, and each op points to the function that runs it.

#ifndef TEPUI_EXECUTION_NIR_CODE_H
#define TEPUI_EXECUTION_NIR_CODE_H

#include "tepui/execution/nir/Layout.h"
#include "tepui/execution/pipeline/Stage.h"

namespace tepui::execution::machine {

struct Wave;

/// Where a value is in a wave's cells: the components of lane 0, then those of lane 1, and so on.
/// A handle is an address. A pointer is an address and a `const Layout *`.
struct Register {
  uint32_t first = 0;
  nir::Shape shape;
};

using Handler = void (*)(Wave &, mlir::Operation *);

struct Instruction {
  /// What an undefined operand does.
  enum Taint : uint8_t {
    /// It makes the results undefined.
    Spreads,
    /// It makes the behaviour undefined.
    Shows,
    /// The handler decides.
    Handled,
  };
  Handler run;
  mlir::Operation *op;
  Taint taint;
  llvm::SmallVector<Register, 3> operands;
  llvm::SmallVector<Register, 1> results;
};

struct Edge {
  uint32_t target = 0;
  /// To, from. All are read before any is written.
  std::vector<std::pair<Register, Register>> copies;
};

struct Block {
  std::vector<Instruction> instructions;
  Register selector;
  std::vector<std::pair<uint64_t, Edge>> cases;
  /// Absent where invocations end.
  std::optional<Edge> otherwise;
  /// Whether it starts a block of the shader, and so counts for coverage.
  bool isSource = false;
};

/// A variable, one element of an array of descriptors, or all the memory of a lowered mode. An
/// address is the index of a region in its high half, and an offset in its low half.
struct Region {
  enum Space : uint8_t { Nowhere, Private, Shared, Descriptor, PushConstants, Input, Output };
  Space space = Nowhere;
  /// In bytes. For an input or output, four times its first word in a `Record`.
  uint32_t offset = 0;
  uint32_t size = ~0u;
  nir::VarOp variable;
  const Layout *layout = nullptr;
  Slot slot;
  bool isPerPatch = false;
  Interpolation interpolation = Interpolation::Flat;
};

/// Binding 0 of set 0. Its neighbours are the buffers that lowered ops name by an index.
constexpr uint32_t kBindingsRegion = 1;

struct Code {
  /// Functions come before their callers.
  std::vector<Block> blocks;
  uint32_t entryBlock = 0;
  uint32_t cells = 0;
  std::vector<std::pair<Register, std::array<uint64_t, 2>>> constants;

  Layouts layouts;
  /// The first is empty, and the second is `kBindingsRegion`.
  std::vector<Region> regions = {{}, {Region::Descriptor}};
  /// The region of each mode that is addressed by offsets.
  std::map<nir::Mode, uint32_t> modeRegions;
  uint32_t privateBytes = 0;
  uint32_t sharedBytes = 0;
};

/// `info` comes with its wave size.
Outcome decode(nir::ShaderOp shader, const std::map<uint32_t, uint64_t> &specialization,
               StageInfo &info, Code &code);

/// Gives each variable a region, in the order of `variables`, after those of lowered modes.
Outcome placeVariables(nir::ShaderOp shader, llvm::ArrayRef<nir::VarOp> variables, Code &code);

/// Each finds the handler of one family of ops, or null.
Handler findValueHandler(mlir::Operation *op);
Handler findMemoryHandler(mlir::Operation *op);
Handler findImageHandler(mlir::Operation *op);
Handler findStageHandler(mlir::Operation *op);

} // namespace tepui::execution::machine

#endif // TEPUI_EXECUTION_NIR_CODE_H
