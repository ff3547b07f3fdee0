// The rules for integers that need to know what else is computed, or what the machine has.

#include "tepui/transforms/r600/Simplifier.h"

using namespace mlir;

namespace tepui::r600 {

using O = AluOpcode;

/// op(x, literal), with the literal second.
static std::optional<std::pair<Arg, uint32_t>> matchWithLiteral(Operation *op, O opcode) {
  if (!isAlu(op, opcode))
    return std::nullopt;
  Args args = getArgs(op);
  if (args[0].kind == Source::Literal && getInfo(opcode).is(AluInfo::Commutes))
    std::swap(args[0], args[1]);
  return args[1].kind == Source::Literal ? std::optional(std::pair(args[0], args[1].bits))
                                         : std::nullopt;
}

// INT_TO_FLT(x & bit) -> CNDE_INT(x & bit, 0, float(bit)), which any slot runs
// With x = y << k, the test is of y & (bit >> k).
static void convertBit(Simplifier &s, AluOp op) {
  Arg tested = getArgs(op)[0];
  auto mask = matchWithLiteral(getProducer(tested, op), O::AND_INT);
  if (!mask || !llvm::has_single_bit(mask->second) || mask->second == kSignBit ||
      op.getInstruction().clamp || op.getInstruction().scale)
    return;
  if (auto shift = matchWithLiteral(getProducer(mask->first, op), O::LSHL_INT))
    tested =
        s.compute(op, O::AND_INT, {shift->first, Arg::literal(mask->second >> shift->second % 32)});
  s.rewrite(op, O::CNDE_INT, {tested, Arg::literal(0), getLiteral(mask->second)});
}

// (x >> k) & low bits -> BFE_UINT(x, k, count)
static void extractField(Simplifier &s, AluOp op) {
  auto mask = matchWithLiteral(op, O::AND_INT);
  if (!mask || !llvm::isMask_32(mask->second) || !hasInstruction(s.chip, O::BFE_UINT))
    return;
  auto shift = matchWithLiteral(getProducer(mask->first, op), O::LSHR_INT);
  unsigned count = llvm::popcount(mask->second);
  if (shift && shift->second < 32 - count)
    s.rewrite(op, O::BFE_UINT, {shift->first, Arg::literal(shift->second), Arg::literal(count)});
}

/// x * k, as a shift or a multiplication.
static std::optional<std::pair<Arg, uint32_t>> matchMultiple(Operation *op) {
  if (auto shift = matchWithLiteral(op, O::LSHL_INT))
    return std::pair(shift->first, 1u << shift->second % 32);
  return matchWithLiteral(op, O::MULLO_INT);
}

// (x + k) + l -> x + (k + l)
// (x + k) + y -> (x + y) + k, so that neighbouring addresses share x + y
static void sinkAddend(Simplifier &s, AluOp op) {
  Args args = getArgs(op);
  for (unsigned i : {0, 1}) {
    auto sum = matchWithLiteral(getProducer(args[i], op), O::ADD_INT);
    if (!sum)
      continue;
    auto [x, k] = *sum;
    const Arg &y = args[1 - i];
    if (y.kind == Source::Literal) {
      s.rewrite(op, O::ADD_INT, {x, Arg::literal(k + y.bits)});
    } else if (s.isKnown(op, O::ADD_INT, {x, y}) ||
               (args[i].value.hasOneUse() && s.getDepth(y) <= s.getDepth(x))) {
      s.rewrite(op, O::ADD_INT, {s.compute(op, O::ADD_INT, {x, y}), Arg::literal(k)});
    }
    return;
  }
}

// (x * k) * l -> x * kl
// (x + k) * l -> x * l + kl
// (x >> k) << k -> x & high bits
static void distribute(Simplifier &s, AluOp op) {
  auto outer = matchMultiple(op);
  AluOp inner = outer ? getProducer(outer->first, op) : nullptr;
  if (!inner)
    return;
  uint32_t l = outer->second;
  auto getProduct = [](const Arg &x, uint32_t k) {
    return llvm::has_single_bit(k) ? std::pair(O::LSHL_INT, Args{x, Arg::literal(llvm::Log2_32(k))})
                                   : std::pair(O::MULLO_INT, Args{x, Arg::literal(k)});
  };
  if (auto multiple = matchMultiple(inner)) {
    auto [opcode, args] = getProduct(multiple->first, multiple->second * l);
    if (isAlu(op, opcode) || inner->hasOneUse())
      s.rewrite(op, opcode, args);
  } else if (auto sum = matchWithLiteral(inner, O::ADD_INT)) {
    auto [opcode, args] = getProduct(sum->first, l);
    if (inner->hasOneUse() || s.isKnown(op, opcode, args))
      s.rewrite(op, O::ADD_INT, {s.compute(op, opcode, args), Arg::literal(sum->second * l)});
  } else if (auto shift = matchWithLiteral(inner, O::LSHR_INT);
             shift && l == 1u << shift->second % 32) {
    s.rewrite(op, O::AND_INT, {shift->first, Arg::literal(-l)});
  }
}

void simplifyInteger(Simplifier &s, AluOp op) {
  switch (op.getInstruction().getAlu()) {
  case O::INT_TO_FLT:
  case O::UINT_TO_FLT:
    return convertBit(s, op);
  case O::AND_INT:
    return extractField(s, op);
  case O::ADD_INT:
    return sinkAddend(s, op);
  case O::LSHL_INT:
  case O::MULLO_INT:
    return distribute(s, op);
  default:
    return;
  }
}

} // namespace tepui::r600
