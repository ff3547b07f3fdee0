// Vectors and arithmetic.

#include "tepui/execution/nir/Wave.h"

#include <cmath>

namespace tepui::execution::machine {
namespace {

struct ValueRunner {
  void run(nir::UndefOp op);
  void run(nir::VecOp op);
  void run(nir::ExtractOp op);
  void run(nir::AluOp op);

  Wave &wave;
};

} // namespace

void ValueRunner::run(nir::UndefOp op) {
  // A pointer needs a layout, even if it points nowhere.
  auto pointer = llvm::dyn_cast<nir::PointerType>(op.getType());
  const Layout *layout =
      pointer ? wave.machine.code.layouts.getMemoryLayout(pointer.getPointee()) : nullptr;
  wave.map([&](unsigned, unsigned i) { return i ? uintptr_t(layout) : 0; });
  for (unsigned lane : Lanes(wave.active))
    wave.taintResult(lane, Cause::Uninitialized);
}

void ValueRunner::run(nir::VecOp op) {
  Cells to = wave.result();
  for (auto [i, source] : llvm::enumerate(op.getSources())) {
    Cells from = wave[source];
    unsigned index = op.getIndex(i);
    for (unsigned lane : Lanes(wave.active))
      to.put(lane, i, from.get(lane, index));
  }
}

void ValueRunner::run(nir::ExtractOp op) {
  Cells from = wave[op.getSource()], to = wave.result();
  for (unsigned lane : Lanes(wave.active))
    to.put(lane, 0, from.get(lane, op.getIndex()));
}

static bool isNan(uint64_t bits, nir::Shape shape) {
  uint64_t infinity = shape.width == 16 ? 0x7c00 : shape.width == 32 ? 0x7f800000 : 0x7ffULL << 52;
  return shape.isFloat && (bits & llvm::maxUIntN(shape.width) >> 1) > infinity;
}

/// Whether the dialect, or SPIR-V, leaves one component of a result open.
static bool isOutOfRange(nir::Alu opcode, nir::AluFlags flags, llvm::ArrayRef<uint64_t> args,
                         unsigned from, unsigned to) {
  using nir::Alu;
  switch (opcode) {
  case Alu::IDiv:
  case Alu::IRem:
  case Alu::IMod:
    return !args[1] || (args[0] == uint64_t(1) << (from - 1) && args[1] == llvm::maxUIntN(from));
  case Alu::UDiv:
  case Alu::UMod:
    return !args[1];
  case Alu::FExp2:
    // This is the same power of zero, written as exp2(b * log2(0)).
    return nir::decodeFloat(args[0], from) == HUGE_VAL &&
           !bitEnumContainsAny(flags, nir::AluFlags::Exact);
  case Alu::FPow:
    return nir::decodeFloat(args[0], from) == 0 && nir::decodeFloat(args[1], from) <= 0;
  case Alu::UBitExtract:
  case Alu::IBitExtract:
  case Alu::BitInsert:
    return args[args.size() - 2] + args.back() > from;
  case Alu::F2I:
  case Alu::F2U: {
    double value = std::trunc(nir::decodeFloat(args[0], from)), range = std::ldexp(1, int(to));
    double least = opcode == Alu::F2I ? -range / 2 : 0;
    return !bitEnumContainsAny(flags, nir::AluFlags::Saturate) &&
           !(value >= least && value < least + range);
  }
  default:
    return false;
  }
}

/// Whether implementations may round the op differently, or fuse it with another.
static bool hasLooseRounding(nir::Alu opcode) {
  using nir::Alu;
  return (opcode >= Alu::FRcp && opcode <= Alu::FTanh) ||
         llvm::is_contained(
             {Alu::FMul, Alu::FDiv, Alu::FPow, Alu::FAtan2, Alu::FMad, Alu::FLerp, Alu::FDot},
             opcode);
}

/// How many units in the last place noise may add. Vulkan allows inverse trigonometry 4,096.
static uint64_t getNoiseRange(nir::Alu opcode, unsigned width) {
  using nir::Alu;
  return width == 32 &&
                 llvm::is_contained({Alu::FAsin, Alu::FAcos, Alu::FAtan, Alu::FAtan2}, opcode)
             ? 2048
             : 2;
}

/// Moves a float, the same way for the same value. With `mayBeExact`, one that ends in a zero byte
/// stays.
static uint64_t addNoise(uint64_t bits, uint32_t seed, uint64_t range, bool mayBeExact) {
  uint64_t hash = (bits + seed) * seed * 0x9e3779b97f4a7c15 >> 32;
  return !mayBeExact || bits % 256 > 1 ? bits + hash % (2 * range + 1) - range : bits;
}

/// A quotient may be a product with a reciprocal, which is exact only for a power of two. So not
/// even x / x need be 1.
static bool isInexactQuotient(nir::Alu opcode, const uint64_t *operands, uint64_t result,
                              unsigned width) {
  return opcode == nir::Alu::FDiv && width == 32 && operands[1] % (1 << 23) &&
         std::isnormal(asFloat(result));
}

void ValueRunner::run(nir::AluOp op) {
  nir::Alu opcode = op.getOpcode();
  nir::AluFlags flags = op.getFlags();
  bool isPerComponent = nir::getInfo(opcode).isPerComponent();
  bool computes =
      nir::isFloat(op.getType()) && opcode != nir::Alu::Select && opcode != nir::Alu::Bitcast;
  bool flushes = computes && nir::getWidth(op.getType()) == 32 && !wave.machine.keepsSubnormals;
  // A compiler may assume that an op that is not exact meets no NaN.
  bool assumesNumbers = computes && !op.isExact();
  // Nobody says which bits a NaN is packed to.
  bool packs = opcode >= nir::Alu::F2Half && opcode <= nir::Alu::PackSnorm4x8;
  auto args = llvm::map_to_vector<nir::kMaxAluArgs>(op.getArgs(),
                                                    [&](mlir::Value arg) { return wave[arg]; });
  Cells to = wave.result();
  uint32_t noise = wave.machine.environment->command.roundingNoise;
  bool isNoisy = noise && hasLooseRounding(opcode);
  // Whether a subnormal operand counts as zero is open too.
  bool flushesOperands = noise && !wave.machine.keepsSubnormals && opcode != nir::Alu::Select &&
                         opcode != nir::Alu::Bitcast;

  std::optional<unsigned> last;
  for (unsigned lane : Lanes(wave.active)) {
    // Most values are the same in neighbouring lanes.
    if (last && llvm::all_of(args, [&](const Cells &arg) { return arg.isEqual(lane, *last); })) {
      for (unsigned i = 0; i < to.shape.count; ++i)
        to.put(lane, i, to.get(*last, i));
      continue;
    }
    last = lane;
    llvm::SmallVector<nir::AluValue, nir::kMaxAluArgs> values;
    uint64_t flushed[nir::kMaxAluArgs][nir::kMaxComponents];
    for (auto [index, arg] : llvm::enumerate(args)) {
      values.push_back({arg.shape, &arg(lane)});
      if (!flushesOperands || !arg.shape.isFloat || arg.shape.width != 32)
        continue;
      std::transform(&arg(lane), &arg(lane) + arg.shape.count, flushed[index], flushSubnormal);
      values.back() = {arg.shape, flushed[index]};
    }
    nir::evaluate(opcode, flags, values, to.shape, &to(lane));

    for (unsigned i = 0; i < to.shape.count; ++i) {
      Cause cause = Cause::None;
      uint64_t scalars[nir::kMaxAluArgs];
      for (auto [index, arg] : llvm::enumerate(args)) {
        unsigned first = isPerComponent && arg.shape.count > 1 ? i : 0;
        scalars[index] = arg(lane, first);
        if (opcode != nir::Alu::Select || index != (scalars[0] ? 2 : 1))
          for (unsigned j = first; j < (isPerComponent ? first + 1 : arg.shape.count); ++j)
            cause = std::max(
                {cause, arg.cause(lane, j),
                 packs && isNan(arg(lane, j), arg.shape) ? Cause::NotANumber : Cause::None});
      }
      if (isNoisy)
        to(lane, i) = addNoise(to(lane, i), noise, getNoiseRange(opcode, to.shape.width),
                               !isInexactQuotient(opcode, scalars, to(lane, i), to.shape.width));
      to.put(lane, i, {flushes ? flushSubnormal(to(lane, i)) : to(lane, i), cause});
      if (isOutOfRange(opcode, flags, {scalars, args.size()}, args[0].shape.width, to.shape.width))
        wave.taint(to.cause(lane, i), Cause::OperandOutOfRange);
      if (assumesNumbers && isNan(to(lane, i), to.shape))
        wave.taint(to.cause(lane, i), Cause::NotANumber);
    }
  }
}

Handler findValueHandler(mlir::Operation *op) {
  return findHandler<ValueRunner, nir::AluOp, nir::ExtractOp, nir::VecOp, nir::UndefOp>(op);
}

} // namespace tepui::execution::machine
