// The rules that look at an instruction and those that give its sources. All but the fusing of
// multiply-adds change roundings or NaNs, and leave exact arithmetic alone.

#include "tepui/transforms/r600/Simplifier.h"

using namespace mlir;

namespace tepui::r600 {

using O = AluOpcode;

//===-- Multiply-adds -----------------------------------------------------------------------===//

/// For a * b + c with constants that were multiplied or added. They must not have left the range.
static bool rewriteFolded(Simplifier &s, AluOp op, const Arg &a, const Arg &b, float c) {
  float factor = getReal(b).value_or(1);
  return std::isnormal(factor) && (std::isnormal(c) || c == 0) &&
         s.rewrite(op, {a, b, c == 0 ? Arg() : getLiteral(c)});
}

/// Whether the source is a literal, or absent and so zero.
static std::optional<float> getAddend(const Mad &mad) {
  return mad.isProduct() ? 0 : getReal(mad.c);
}

// (x * k) * l + y -> x * kl + y
// (x * k + m) * l + n -> x * kl + (ml + n)
// (x * y + m) + n -> x * y + (m + n)
static bool foldConstants(Simplifier &s, AluOp op, const Mad &outer) {
  std::optional<float> l = getReal(outer.b), n = getAddend(outer);
  std::optional<Mad> inner = l ? s.getInexact(outer.a, op) : std::nullopt;
  if (!inner)
    return false;
  std::optional<float> k = getReal(inner->b), m = getAddend(*inner);
  if (k && inner->isProduct())
    return std::isnormal(*k * *l) && s.rewrite(op, {inner->a, getLiteral(*k * *l), outer.c});
  if (!m || !n || inner->isProduct())
    return false;
  if (std::abs(*m * *l) > kMaxAddend)
    return false;
  if (k)
    return rewriteFolded(s, op, inner->a, getLiteral(*k * *l), *m * *l + *n);
  return outer.isSum() && rewriteFolded(s, op, negateIf(*l < 0, inner->a), inner->b, *m * *l + *n);
}

// select(p, k, m) * l + n -> select(p, kl + n, ml + n)
static bool foldSelect(Simplifier &s, AluOp op, const Mad &outer) {
  std::optional<float> l = getReal(outer.b), n = getAddend(outer);
  AluOp select = l && n && !outer.a.absolute ? getProducer(outer.a, op) : nullptr;
  if (!isAlu(select, O::CNDE_INT) || op.getInstruction().clamp || op.getInstruction().scale)
    return false;
  Args args = getArgs(select);
  for (Arg &side : MutableArrayRef(args).drop_front()) {
    std::optional<float> k = getReal(negateIf(outer.a.negate, side));
    if (!k || !std::isfinite(*k))
      return false;
    side = Arg::literal(llvm::bit_cast<uint32_t>(*k * *l + *n));
  }
  return s.rewrite(op, O::CNDE_INT, args);
}

// ADD(MUL_IEEE(a, b), c) -> MULADD_IEEE(a, b, c), which rounds twice as they do
static bool fuseMultiply(Simplifier &s, AluOp op, const Mad &sum) {
  // Each sum that repeats a shared product is a group sooner, but reads one more source.
  constexpr unsigned kMaxFused = 3;
  auto getMerit = [&](const Arg &arg) -> uint32_t {
    AluOp product = arg.absolute ? nullptr : getProducer(arg, op);
    if (!isAlu(product, O::MUL_IEEE) || product.getInstruction().clamp ||
        product.getInstruction().scale)
      return 0;
    if (product->hasOneUse())
      return 1u << 31 | s.getDepth(arg);
    return arg.value.hasNUsesOrMore(kMaxFused + 1) ? 0 : s.getDepth(arg);
  };
  uint32_t first = getMerit(sum.a), second = getMerit(sum.c);
  if (!first && !second)
    return false;
  const Arg &term = first > second ? sum.a : sum.c;
  Operation *multiply = term.value.getDefiningOp();
  Mad fused = Mad::match(multiply)->negated(term.negate);
  fused.c = first > second ? sum.c : sum.a;
  int32_t isExact = getInstruction(multiply).exact;
  if (!s.rewrite(op, fused))
    return false;
  getInstruction(op).exact |= isExact;
  return true;
}

/// Whether one of the next ops, such as that of the next component, is also (_ * `p`) * `q`.
static bool hasSibling(Simplifier &s, Operation *op, const Arg &p, const Arg &q) {
  for (unsigned reach = 4; reach-- && (op = op->getNextNode());) {
    std::optional<Mad> outer = isa<AluOp>(op) ? Mad::match(op) : std::nullopt;
    if (!outer || (!isSame(outer->a, q) && !isSame(outer->b, q)))
      continue;
    const Arg &other = isSame(outer->a, q) ? outer->b : outer->a;
    std::optional<Mad> inner = s.getInexact(other, op);
    if (inner && inner->isProduct() && other.value.hasOneUse() &&
        (isSame(inner->a, p) || isSame(inner->b, p)))
      return true;
  }
  return false;
}

// (x * p) * q -> x * (p * q), if other ops share p * q or if x comes late
static bool regroupProduct(Simplifier &s, AluOp op, const Mad &outer) {
  for (auto [product, q] : {std::pair(outer.a, outer.b), std::pair(outer.b, outer.a)}) {
    std::optional<Mad> inner =
        product.value && product.value.hasOneUse() ? s.getInexact(product, op) : std::nullopt;
    if (!inner || !inner->isProduct())
      continue;
    uint32_t before = std::max(s.getDepth(product), s.getDepth(q));
    for (auto [x, p] : {std::pair(inner->a, inner->b), std::pair(inner->b, inner->a)}) {
      if (x.absolute && !outer.isProduct())
        continue;
      Mad pair{negateIf(p.negate, p), negateIf(q.negate, q)};
      uint32_t after = std::max({s.getDepth(x), s.getDepth(p) + 1, s.getDepth(q) + 1});
      bool mayShare = after <= before || s.isDense;
      if (after < before || s.isKnown(op, O::MUL_IEEE, {pair.a, pair.b}) ||
          (mayShare && hasSibling(s, op, p, q)))
        return s.rewrite(op, {negateIf(p.negate != q.negate, x), s.compute(op, pair), outer.c});
    }
  }
  return false;
}

// x * select(p, 0, 1) -> select(p, 0, x)
static bool multiplyByBoolean(Simplifier &s, AluOp op, const Mad &mad) {
  if (!mad.isProduct() || op.getInstruction().clamp || op.getInstruction().scale)
    return false;
  for (auto [x, factor] : {std::pair(mad.a, mad.b), std::pair(mad.b, mad.a)}) {
    AluOp select = x.isModified() || factor.isModified() ? nullptr : getProducer(factor, op);
    if (!isAlu(select, O::CNDE_INT))
      continue;
    Args args = getArgs(select);
    for (unsigned i : {1, 2})
      if (args[i].is(kFloatOneBits) && args[3 - i].is(0))
        return args[i] = x, s.rewrite(op, O::CNDE_INT, args);
  }
  return false;
}

void simplifyMad(Simplifier &s, AluOp op) {
  Mad mad = *Mad::match(op);
  // x + x -> x * 2
  if (mad.isSum() && mad.a.value && isSame(mad.a, mad.c) && mad.a.negate == mad.c.negate &&
      s.rewrite(op, {mad.a, getLiteral(2)}))
    mad = *Mad::match(op);
  if (!op.getInstruction().exact &&
      (foldConstants(s, op, mad) || multiplyByBoolean(s, op, mad) || foldSelect(s, op, mad) ||
       (!mad.isSum() && regroupProduct(s, op, mad))))
    return;
  if (mad.isSum() && !mad.isProduct())
    fuseMultiply(s, op, mad);
}

//===-- Ranges ------------------------------------------------------------------------------===//

namespace {
/// Where a float lies unless it is a NaN.
struct Range {
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();
  float low = -kInfinity, high = kInfinity;
};
} // namespace

static Range getRange(const Arg &arg, unsigned depth);

static Range getResultRange(Operation *op, unsigned depth) {
  constexpr Range kPositive{0, Range::kInfinity};
  const Instruction &instruction = getInstruction(op);
  if (instruction.clamp)
    return {0, 1};
  if (instruction.scale)
    return {};
  if (std::optional<Mad> mad = Mad::match(op)) {
    Range a = getRange(mad->a, depth), b = mad->isSum() ? Range() : getRange(mad->b, depth),
          product;
    if (mad->isSum())
      product = a;
    else if (isSame(mad->a, mad->b))
      product = mad->a.negate == mad->b.negate ? kPositive : Range{-Range::kInfinity, 0};
    else if (a.low >= 0 && b.low >= 0 && a.high > 0 && b.high > 0)
      product = {0, a.high * b.high};
    Range c = mad->isProduct() ? Range{0, 0} : getRange(mad->c, depth);
    return {product.low + c.low, product.high + c.high};
  }
  switch (instruction.getAlu()) {
  case O::MIN_DX10:
  case O::MAX_DX10: {
    Args args = getArgs(op);
    Range a = getRange(args[0], depth), b = getRange(args[1], depth);
    return instruction.getAlu() == O::MIN_DX10
               ? Range{std::min(a.low, b.low), std::min(a.high, b.high)}
               : Range{std::max(a.low, b.low), std::max(a.high, b.high)};
  }
  case O::FRACT:
  case O::SETE:
  case O::SETNE:
  case O::SETGT:
  case O::SETGE:
    return {0, 1};
  case O::SQRT_IEEE:
  case O::RECIPSQRT_IEEE:
  case O::EXP_IEEE:
  case O::UINT_TO_FLT:
    return kPositive;
  default:
    return {};
  }
}

static Range getRange(const Arg &arg, unsigned depth) {
  if (std::optional<float> real = getReal(arg))
    return std::isfinite(*real) ? Range{*real, *real} : Range();
  auto op = arg.value && depth ? arg.value.getDefiningOp<AluOp>() : nullptr;
  Range range = op ? getResultRange(op, depth - 1) : Range();
  if (arg.absolute)
    range = {0, std::max(-range.low, range.high)};
  return arg.negate ? Range{-range.high, -range.low} : range;
}

// MAX(x, 0) -> x if x >= 0, and MOV(x) clamp if x <= 1; and the same for MIN(x, 1.0)
static void simplifyBound(Simplifier &s, AluOp op) {
  constexpr unsigned kDepth = 4;
  Args args = getArgs(op);
  if (args[0].kind == Source::Literal)
    std::swap(args[0], args[1]);
  std::optional<float> bound = getReal(args[1]);
  if (!bound || op.getInstruction().exact || op.getInstruction().scale)
    return;
  bool isMax = isAlu(op, O::MAX_DX10);
  // MAX(MAX(x, k), l) -> MAX(x, max(k, l))
  AluOp inner = args[0].isModified() ? nullptr : getProducer(args[0], op);
  if (isAlu(inner, op.getInstruction().getAlu()) && !inner.getInstruction().clamp &&
      !inner.getInstruction().scale) {
    Args first = getArgs(inner);
    if (std::optional<float> k = getReal(first[1]); k && (isMax ? *k <= *bound : *k >= *bound))
      s.rewrite(op, op.getInstruction().getAlu(), {args[0] = first[0], args[1]});
  }
  Range range = getRange(args[0], kDepth);
  bool clamps = isMax ? *bound == 0 && range.high <= 1 : *bound == 1 && range.low >= 0;
  if (isMax ? range.low >= *bound : range.high <= *bound)
    s.rewrite(op, O::MOV, args[0]);
  else if (clamps && s.rewrite(op, O::MOV, args[0]))
    getInstruction(op).clamp = 1;
}

//===-- Selects and comparisons -------------------------------------------------------------===//

// select(c, x * p, x * q) -> x * select(c, p, q), where a side that is x has 1 for its factor
static void factorSelect(Simplifier &s, AluOp op) {
  Args args = getArgs(op);
  auto getProduct = [&](const Arg &arg) {
    std::optional<Mad> mad =
        arg.value && arg.value.hasOneUse() ? s.getInexact(arg, op) : std::nullopt;
    return mad && mad->isProduct() ? *mad : Mad{arg};
  };
  Mad first = getProduct(args[1]), second = getProduct(args[2]);
  if ((first.isSum() && second.isSum()) || op.getInstruction().exact)
    return;
  // Only literals make up for a side that had no instruction: other components will have the same.
  if ((first.isSum() || second.isSum()) && (!getReal(first.b) || !getReal(second.b)))
    return;
  for (auto [x, p] : {std::pair(first.a, first.b), std::pair(first.b, first.a)}) {
    for (auto [y, q] : {std::pair(second.a, second.b), std::pair(second.b, second.a)}) {
      if (!isSame(x, y) || x.kind == Source::Literal || x.negate != y.negate || p.isModified() ||
          q.isModified() || (args[0].kind == Source::Constant && p.kind == Source::Constant))
        continue;
      s.rewrite(op, {x, s.compute(op, op.getInstruction().getAlu(), {args[0], p, q})});
      return;
    }
  }
}

// CNDE_INT(SETGT_DX10(a, b), 0, 1.0) -> SETGT(a, b), and the same for the other comparisons
static bool selectReal(Simplifier &s, AluOp op) {
  constexpr std::pair<O, O> kForms[] = {{O::SETE_DX10, O::SETE},
                                        {O::SETNE_DX10, O::SETNE},
                                        {O::SETGT_DX10, O::SETGT},
                                        {O::SETGE_DX10, O::SETGE}};
  Args args = getArgs(op);
  AluOp mask = args[1].is(0) && args[2].is(kFloatOneBits) ? getProducer(args[0], op) : nullptr;
  return mask && llvm::any_of(kForms, [&](std::pair<O, O> forms) {
           return isAlu(mask, forms.first) && s.rewrite(op, forms.second, getArgs(mask));
         });
}

// a + b > 0 -> a > -b
void simplifyComparison(Simplifier &s, AluOp op) {
  const Instruction &instruction = op.getInstruction();
  const AluInfo &info = getInfo(instruction.getAlu());
  if (!info.is(AluInfo::FloatIn) || info.is(AluInfo::Double) || instruction.exact)
    return;
  Args args = getArgs(op);
  for (unsigned i : {0, 1}) {
    std::optional<Mad> sum = args[1 - i].is(0) ? s.getInexact(args[i], op) : std::nullopt;
    if (sum && sum->isSum() && !sum->isProduct()) {
      args[i] = sum->a, args[1 - i] = negateIf(true, sum->c);
      s.rewrite(op, instruction.getAlu(), args);
      return;
    }
  }
}

// FLOOR(INT_TO_FLT(x)) -> INT_TO_FLT(x), and the same for all that rounds or is whole
static void dropRounding(Simplifier &s, AluOp op) {
  constexpr O kWhole[] = {O::INT_TO_FLT, O::UINT_TO_FLT, O::FLOOR, O::CEIL,  O::TRUNC,
                          O::RNDNE,      O::SETE,        O::SETNE, O::SETGT, O::SETGE};
  Arg x = getArgs(op)[0];
  AluOp producer = getProducer(x, op);
  if (producer && !producer.getInstruction().scale &&
      llvm::is_contained(kWhole, producer.getInstruction().getAlu()))
    s.rewrite(op, O::MOV, x);
}

void simplifyOther(Simplifier &s, AluOp op) {
  switch (op.getInstruction().getAlu()) {
  case O::MIN_DX10:
  case O::MAX_DX10:
    simplifyBound(s, op);
    break;
  case O::CNDE_INT:
    if (selectReal(s, op))
      break;
    [[fallthrough]];
  case O::CNDE:
  case O::CNDGT:
  case O::CNDGE:
    factorSelect(s, op);
    break;
  case O::SETGT:
  case O::SETGE:
  case O::SETGT_DX10:
  case O::SETGE_DX10:
    simplifyComparison(s, op);
    break;
  case O::FLOOR:
  case O::CEIL:
  case O::TRUNC:
  case O::RNDNE:
    dropRounding(s, op);
    break;
  default:
    simplifyInteger(s, op);
  }
  if (op.getInstruction().isCopy())
    s.replace(op, op->getOperand(0));
}

} // namespace tepui::r600
