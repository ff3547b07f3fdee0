// DXIL in a form that is quick to step: values are registers, and each instruction points to the
// function that runs it on all active lanes of a wave.

#ifndef TEPUI_EXECUTION_DXIL_CODE_H
#define TEPUI_EXECUTION_DXIL_CODE_H

#include "tepui/execution/dxil/Container.h"

#include "llvm/ADT/SmallVector.h"

namespace tepui::execution::dxil {

struct Operands;
struct Wave;

/// The place of a scalar's first lane in a wave's registers. It holds the scalar's bits, extended
/// with zeros. The members of a struct are in consecutive registers.
using Register = uint32_t;

/// What one lane computes from its operands.
using Formula = uint64_t (*)(const Operands &);

struct Instruction {
  using Handler = void (*)(Wave &, const Instruction &);

  Handler run = nullptr;
  Formula formula = nullptr;
  Register result = 0;
  /// The bits of the result, or of its first member.
  uint8_t resultWidth = 0;
  /// The bits and kind of the type that the instruction is overloaded on.
  uint8_t width = 0;
  bool isFloat = false;
  /// Whether a 32-bit float result that is subnormal becomes zero.
  bool flushes = false;
  /// The opcode of a call, or the predicate of a comparison.
  uint32_t code = 0;
  /// A call's do not include its opcode.
  llvm::SmallVector<Register, 4> operands;
};

struct Edge {
  uint32_t target = 0;
  /// The phis of the target: to, from.
  std::vector<std::pair<Register, Register>> copies;
};

struct Block {
  std::vector<Instruction> instructions;
  /// How many instructions it has in LLVM's form.
  uint32_t length = 0;
  Register selector = 0;
  std::vector<std::pair<uint64_t, Edge>> cases;
  /// Absent where the function ends.
  std::optional<Edge> otherwise;
  bool isUnreachable = false;
  /// An empty block after all blocks of a loop, where lanes wait for the next iteration.
  bool isLatch = false;
};

/// A variable. A pointer is its index in the high half, and an offset in the low half.
struct Object {
  enum Space : uint8_t { Private, Shared, Constant };
  Space space = Private;
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct Code {
  /// The blocks of each function, ordered so that only a latch branches backwards.
  std::vector<Block> blocks;
  /// The first block of the patch constant function. The entry point starts at 0.
  std::optional<uint32_t> patchConstantBlock;
  bool takesDerivatives = false;
  uint32_t registerWords = 0;
  std::vector<std::pair<Register, uint64_t>> constants;
  /// The first is empty, for null and undefined pointers.
  std::vector<Object> objects = {{}};
  /// The initial contents of each space.
  std::array<Bytes, 3> memory;
};

Outcome decode(const EntryPoint &entry, unsigned waveSize, Code &code);

} // namespace tepui::execution::dxil

#endif // TEPUI_EXECUTION_DXIL_CODE_H
