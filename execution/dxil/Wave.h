// The state of running DXIL, as the handlers of instructions see it.

#ifndef TEPUI_EXECUTION_DXIL_WAVE_H
#define TEPUI_EXECUTION_DXIL_WAVE_H

#include "tepui/execution/dxil/Code.h"
#include "tepui/execution/pipeline/Schedule.h"

#include "llvm/Support/MathExtras.h"

namespace tepui::execution::dxil {

inline double toReal(uint64_t bits, unsigned width) {
  return width == 32 ? asFloat(bits) : width == 64 ? llvm::bit_cast<double>(bits) : fromHalf(bits);
}

/// A double has more than twice the precision of a float, so rounding a sum, product, quotient or
/// root through it gives the correctly rounded result.
inline uint64_t fromReal(double value, unsigned width) {
  return width == 32   ? asWord(float(value))
         : width == 64 ? llvm::bit_cast<uint64_t>(value)
                       : toHalf(value);
}

/// The operands of an instruction in one lane.
struct Operands {
  uint64_t u(unsigned i) const { return registers[instruction.operands[i]]; }
  int64_t s(unsigned i) const { return llvm::SignExtend64(u(i), instruction.width); }
  double f(unsigned i) const { return toReal(u(i), instruction.width); }
  uint64_t real(double value) const {
    uint64_t bits = fromReal(value, instruction.resultWidth);
    return instruction.flushes ? flushSubnormal(bits) : bits;
  }

  const uint64_t *registers;
  const Instruction &instruction;
};

/// What a register of type %dx.types.Handle holds.
struct Handle {
  /// An index into `Shader::views`.
  uint32_t view;
  uint16_t stride;
  ResourceKind kind;
  uint8_t unused;
};

/// What the waves of a shader share.
struct Shader {
  /// The index in `views` of what the root signature puts in a register.
  uint32_t bind(RegisterClass registerClass, uint32_t space, uint32_t index);
  void noteUndefined(llvm::StringRef what) {
    if (undefined.empty())
      undefined = what;
  }

  DxilShader source;
  StageInfo info;
  Interface interface;
  Code code;
  uint64_t stepLimit = 0;

  Environment *environment = nullptr;
  /// Of the function that is running.
  uint32_t firstBlock = 0;
  Bytes pushConstants;
  Bytes runtimeData;
  Bytes sharedMemory;
  /// The first is empty.
  std::vector<View> views;
  std::map<std::tuple<RegisterClass, uint32_t, uint32_t>, uint32_t> viewIndices;

  llvm::BitVector blocksRun;
  uint64_t instructionsRun = 0;
  std::string undefined;
  std::string failure;
};

struct Wave : BlockWave<Wave> {
  explicit Wave(Shader &shader);
  void start(llvm::MutableArrayRef<Invocation> lanes);
  WaveStatus resume();

  Operands operands(const Instruction &instruction, unsigned lane) const {
    return {&registers[lane], instruction};
  }
  void set(const Instruction &instruction, unsigned lane, uint64_t value, unsigned member = 0) {
    registers[instruction.result + member * size + lane] =
        value & ~uint64_t(0) >> (64 - instruction.resultWidth);
  }
  /// Sets the result of each active lane to `compute(operands, lane)`.
  template <typename Compute>
  void map(const Instruction &instruction, Compute compute) {
    for (unsigned lane : Lanes(active))
      set(instruction, lane, compute(operands(instruction, lane), lane));
  }

  const View &view(uint64_t handle) const {
    uint32_t index = llvm::bit_cast<Handle>(handle).view;
    return shader.views[index < shader.views.size() ? index : 0];
  }
  /// The bytes that a pointer points to, or null if they are outside its variable.
  uint8_t *locate(uint64_t pointer, unsigned bytes, unsigned lane);

  Shader &shader;
  const unsigned size;
  std::vector<uint64_t> registers;

private:
  friend BlockWave;
  void execute(const Instruction &next) { next.run(*this, next); }
  uint64_t select(const Block &block, unsigned lane) const {
    return registers[block.selector + lane];
  }
  void copy(const Edge &edge, unsigned lane);
  bool leave(const Block &block);

  Bytes privateMemory;
};

} // namespace tepui::execution::dxil

#endif // TEPUI_EXECUTION_DXIL_WAVE_H
