// Operations across the lanes of a wave or a quad.

#include "tepui/execution/dxil/Operations.h"

#include <cmath>

namespace tepui::execution::dxil {
namespace {

/// An instruction as one lane runs it, with the others in view.
struct Call {
  uint64_t valueOf(unsigned other) const {
    return wave.operands(x.instruction, other % wave.size).u(0);
  }
  LaneMask before() const { return lanes & (laneBit(lane) - 1); }
  /// Those of some lanes whose first operand has a value.
  LaneMask having(uint64_t value, LaneMask among) const {
    LaneMask result = 0;
    for (unsigned other : Lanes(among))
      result |= LaneMask(valueOf(other) == value) << other;
    return result;
  }
  /// The earlier lanes among those that operands 1 and 2 name.
  LaneMask beforeInPartition() const { return before() & (x.u(1) | x.u(2) << 32); }

  const Wave &wave;
  Operands x;
  unsigned lane;
  /// The lanes that take part.
  LaneMask lanes;
};

enum class Combiner : uint8_t { Sum, Product, Min, Max, And, Or, Xor };

} // namespace

/// Calls `body` for each active lane.
template <typename Body>
static void forEach(Wave &wave, const Instruction &instruction, Body body) {
  wave.invocations.front().noteVarying();
  LaneMask lanes = getVoters(wave.active, wave.helpers);
  for (unsigned lane : Lanes(wave.active)) {
    uint64_t result = body(Call{wave, wave.operands(instruction, lane), lane, lanes});
    wave.set(instruction, lane, result);
    // A mask is four words, and the last two stay zero.
    if (auto op = Op(instruction.code); op == Op::WaveActiveBallot || op == Op::WaveMatch)
      wave.set(instruction, lane, result >> 32, 1);
  }
}

#define EACH(...)                                                                                  \
  [](Wave &wave, const Instruction &instruction) {                                                 \
    forEach(wave, instruction, [](const Call &c) -> uint64_t { return __VA_ARGS__; });             \
  }

static uint64_t combine(const Instruction &instruction, Combiner combiner, bool isUnsigned,
                        uint64_t a, uint64_t b) {
  unsigned width = instruction.width;
  if (instruction.isFloat) {
    double x = toReal(a, width), y = toReal(b, width);
    const double results[] = {x + y, x * y, std::fmin(x, y), std::fmax(x, y)};
    return fromReal(results[unsigned(combiner) % 4], width);
  }
  bool isLess = isUnsigned ? a < b : llvm::SignExtend64(a, width) < llvm::SignExtend64(b, width);
  const uint64_t results[] = {a + b, a * b, isLess ? a : b, isLess ? b : a, a & b, a | b, a ^ b};
  return results[unsigned(combiner) % std::size(results)];
}

/// Combines the values of some lanes, in their order.
static uint64_t reduce(const Call &c, LaneMask lanes, Combiner combiner, bool isUnsigned = false) {
  const Instruction &instruction = c.x.instruction;
  if (!lanes) {
    if (combiner == Combiner::Product)
      return instruction.isFloat ? c.x.real(1) : 1;
    return combiner == Combiner::And ? ~uint64_t(0) : 0;
  }
  uint64_t result = c.valueOf(*Lanes(lanes));
  for (unsigned lane : Lanes(lanes & (lanes - 1)))
    result = combine(instruction, combiner, isUnsigned, result, c.valueOf(lane));
  return result;
}

static uint64_t scanPartition(const Call &c) {
  constexpr Combiner combiners[] = {Combiner::Sum, Combiner::And, Combiner::Or, Combiner::Xor,
                                    Combiner::Product};
  return reduce(c, c.beforeInPartition(), combiners[c.x.u(5) % std::size(combiners)]);
}

static bool allEqual(const Call &c) {
  const Instruction &instruction = c.x.instruction;
  for (unsigned lane : Lanes(c.lanes))
    if (instruction.isFloat ? toReal(c.valueOf(lane), instruction.width) != c.x.f(0)
                            : c.valueOf(lane) != c.x.u(0))
      return false;
  return true;
}

static bool voteInQuad(const Call &c) {
  LaneMask quad = wholeQuads(laneBit(c.lane)) & c.wave.active, set = c.having(1, quad);
  return c.x.u(1) ? set == quad : set != 0;
}

static void differentiate(Wave &wave, const Instruction &instruction) {
  unsigned variant = instruction.code - unsigned(Op::DerivCoarseX);
  wave.map(instruction, [&](const Operands &x, unsigned lane) {
    auto [from, to] = derivativeLanes(
        lane, variant % 2, variant >= 2 || wave.shader.environment->command.fineDerivatives,
        wave.active);
    return x.real(wave.operands(instruction, to).f(0) - wave.operands(instruction, from).f(0));
  });
}

llvm::ArrayRef<Operation> getWaveOperations() {
  constexpr uint8_t kResult = Operation::kResult;
  static constexpr Operation table[] = {
      {Op::WaveIsFirstLane, 0, kResult, EACH(c.lane == *Lanes(c.lanes))},
      {Op::WaveGetLaneIndex, 0, kResult, EACH(c.lane)},
      {Op::WaveGetLaneCount, 0, kResult, EACH(c.wave.size)},
      {Op::WaveAnyTrue, 1, 0, EACH(c.having(1, c.lanes) != 0)},
      {Op::WaveAllTrue, 1, 0, EACH(c.having(0, c.lanes) == 0)},
      {Op::WaveActiveAllEqual, 1, 0, EACH(allEqual(c))},
      {Op::WaveActiveBallot, 1, 0, EACH(c.having(1, c.lanes))},
      {Op::WaveMatch, 1, 0, EACH(c.having(c.x.u(0), c.lanes))},
      {Op::WaveAllBitCount, 1, 0, EACH(llvm::popcount(c.having(1, c.lanes)))},
      {Op::WavePrefixBitCount, 1, 0, EACH(llvm::popcount(c.having(1, c.before())))},
      {Op::WaveMultiPrefixBitCount, 5, 0, EACH(llvm::popcount(c.having(1, c.beforeInPartition())))},
      {Op::WaveReadLaneAt, 2, 0, EACH(c.valueOf(c.x.u(1)))},
      {Op::WaveReadLaneFirst, 1, 0, EACH(c.valueOf(*Lanes(c.lanes)))},
      {Op::WaveActiveOp, 3, 0, EACH(reduce(c, c.lanes, Combiner(c.x.u(1)), c.x.u(2)))},
      {Op::WaveActiveBit, 2, 0,
       EACH(reduce(c, c.lanes, Combiner(unsigned(Combiner::And) + c.x.u(1))))},
      {Op::WavePrefixOp, 3, 0, EACH(reduce(c, c.before(), Combiner(c.x.u(1))))},
      {Op::WaveMultiPrefixOp, 7, 0, EACH(scanPartition(c))},
      {Op::QuadReadLaneAt, 2, 0, EACH(c.valueOf((c.lane & ~3u) + c.x.u(1) % 4))},
      // The directions are x, y and both.
      {Op::QuadOp, 2, 0, EACH(c.valueOf(c.lane ^ (c.x.u(1) + 1)))},
      {Op::QuadVote, 2, 0, EACH(voteInQuad(c))},
      {Op::DerivCoarseX, 1, 0, differentiate},
      {Op::DerivCoarseY, 1, 0, differentiate},
      {Op::DerivFineX, 1, 0, differentiate},
      {Op::DerivFineY, 1, 0, differentiate},
  };
  return table;
}

} // namespace tepui::execution::dxil
