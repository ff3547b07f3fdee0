// The instructions on doubles, whose slots work together on the two words of each operand.

#include "tepui/execution/r600/Wave.h"

#include <cmath>

namespace tepui::execution::simulator {

static std::optional<double> evaluateDouble(AluOpcode opcode, double x, double y, double z) {
  switch (opcode) {
    // clang-format off
  case AluOpcode::ADD_64: return x + y;
  case AluOpcode::MUL_64: return x * y;
  case AluOpcode::FMA_64: return std::fma(x, y, z);
  case AluOpcode::MIN_64: return std::fmin(x, y);
  case AluOpcode::MAX_64: return std::fmax(x, y);
  case AluOpcode::FRACT_64: return x - std::floor(x);
  case AluOpcode::RECIP_64: return 1 / x;
  case AluOpcode::RECIPSQRT_64: return 1 / std::sqrt(x);
  case AluOpcode::SQRT_64: return std::sqrt(x);
  case AluOpcode::FLT32_TO_FLT64: return x;
  default: return std::nullopt;
    // clang-format on
  }
}

/// For the instructions that give one word.
static std::optional<uint32_t> evaluateWord(AluOpcode opcode, double x, double y) {
  switch (opcode) {
    // clang-format off
  case AluOpcode::SETE_64: return -(x == y);
  case AluOpcode::SETNE_64: return -(x != y);
  case AluOpcode::SETGT_64: return -(x > y);
  case AluOpcode::SETGE_64: return -(x >= y);
  case AluOpcode::FLT64_TO_FLT32: return flushSubnormal(asWord(float(x)));
  default: return std::nullopt;
    // clang-format on
  }
}

bool givesDouble(AluOpcode opcode) { return evaluateDouble(opcode, 0, 0, 0).has_value(); }

void Wave::computeDouble(const AluInstruction &alu, unsigned slot, Channel &result) {
  Slots slots = getInfo(alu.opcode).slots(machine.chip->generation);
  unsigned first = slots == Slots::Pair ? slot & 2 : 0, last = slots == Slots::Pair ? slot | 1 : 3;
  // Before Evergreen, doubles have no subnormal values either.
  auto flush = [&](double x) {
    bool isLost = !machine.chip->isEvergreenOrLater() && std::fpclassify(x) == FP_SUBNORMAL;
    return isLost ? std::copysign(0, x) : x;
  };
  auto get = [&](unsigned index, unsigned lane) -> double {
    if (index >= (slots == Slots::Trans ? 1 : alu.usedSources().size()))
      return 0;
    // A transcendental instruction has both words in each of its slots.
    const Channel &high = operands[slots == Slots::Trans ? slot : first][index];
    const Channel &low = slots == Slots::Trans ? operands[slot][1] : operands[last][index];
    result.defined &= high.defined & low.defined;
    if (alu.opcode == AluOpcode::FLT32_TO_FLT64)
      return asFloat(flushSubnormal(high.words[lane]));
    return flush(llvm::bit_cast<double>(llvm::Make_64(high.words[lane], low.words[lane])));
  };
  for (unsigned lane : Lanes(active)) {
    double x = get(0, lane), y = get(1, lane);
    if (std::optional<double> value = evaluateDouble(alu.opcode, x, y, get(2, lane))) {
      // The first slot has the modifiers of the result.
      if (running[first]->clamp)
        value = std::fmin(std::fmax(*value, 0), 1);
      result.words[lane] = llvm::bit_cast<uint64_t>(flush(*value)) >> 32 * (slot % 2);
    } else if (std::optional<uint32_t> word = evaluateWord(alu.opcode, x, y)) {
      result.set(lane, *word, slot == first && result.defined & laneBit(lane));
    } else {
      return failUnsupported(stringifyEnum(alu.opcode));
    }
  }
}

} // namespace tepui::execution::simulator
