// Folds an instruction that only negates, scales or clamps into the one that gives its source.

#include "tepui/transforms/r600/Simplifier.h"

using namespace mlir;

namespace tepui::r600 {

using O = AluOpcode;

static bool isPlain(AluOp op) {
  return op && !op.getInstruction().clamp && !op.getInstruction().scale;
}

/// The source that an operand is.
static Source &getSource(OpOperand &use) {
  auto operands = llvm::make_filter_range(getInstruction(use.getOwner()).sources,
                                          [](const Source &source) { return source.isOperand(); });
  return *std::next(operands.begin(), use.getOperandNumber());
}

/// A sum that is negated term by term gives zero the other sign.
static bool canNegate(AluOp op) {
  return op && !op.getInstruction().clamp && Mad::match(op) &&
         (isAlu(op, O::MUL_IEEE) || !op.getInstruction().exact);
}

/// Goes down a chain of sums, so that it can still be a dot product.
static void negateResult(AluOp op) {
  while (op) {
    Instruction &instruction = getInstruction(op);
    unsigned last = instruction.numSources - 1;
    instruction.sources[0].negate ^= true;
    if (isAlu(op, O::MUL_IEEE))
      return;
    Arg addend = getArgs(op)[last];
    op = getProducer(addend, op);
    if (!canNegate(op) || addend.isModified() || !op->hasOneUse())
      instruction.sources[last].negate ^= true, op = nullptr;
  }
}

// x = ADD(a, b); MOV(-x); MUL(x, c) -> x = ADD(-a, -b); MUL(-x, c)
static void foldNegation(AluOp move, AluOp producer) {
  constexpr unsigned kMaxUses = 16;
  auto takesSign = [&](Operation *user) {
    return user == move || (isa<AluOp>(user) && !isAlu(user, O::MOV) &&
                            getInfo(getInstruction(user).getAlu()).is(AluInfo::FloatIn) &&
                            !getInfo(getInstruction(user).getAlu()).is(AluInfo::Double));
  };
  Value value = producer.getResult(0);
  if (!canNegate(producer) || value.hasNUsesOrMore(kMaxUses) ||
      !llvm::all_of(value.getUsers(), takesSign))
    return;
  negateResult(producer);
  for (OpOperand &use : value.getUses())
    getSource(use).negate ^= !getSource(use).absolute;
}

/// A product that others use too is repeated for `user`: that takes its slot, and is a group
/// sooner.
static AluOp getOwnProducer(AluOp user, AluOp producer) {
  if (producer->hasOneUse())
    return producer;
  if (!isAlu(producer, O::MUL_IEEE))
    return nullptr;
  auto copy = cast<AluOp>(OpBuilder(user).clone(*producer));
  user->setOperand(0, copy.getResult(0));
  return copy;
}

// EXP(MUL(a, b)) * k -> EXP(MULADD(a, b, log2(k)))
static bool scaleExponent(AluOp power, float factor) {
  Arg exponent = getArgs(power)[0];
  AluOp product = exponent.isModified() ? nullptr : getProducer(exponent, power);
  if (!power->hasOneUse() || !isPlain(product) || !isAlu(product, O::MUL_IEEE) ||
      !product->hasOneUse() || product.getInstruction().exact || !std::isnormal(factor))
    return false;
  Args args = getArgs(product);
  if (args[0].absolute || args[1].absolute)
    return false;
  args.push_back(getLiteral(std::log2(factor)));
  getInstruction(product).opcode = uint16_t(O::MULADD_IEEE);
  setArgs(product, args);
  return true;
}

// MUL(op(a), 2.0) -> MOV(op(a) scale 1), and the same for 4.0 and 0.5
static void foldScale(AluOp multiply) {
  constexpr float kScales[] = {2, 4, 0.5};
  constexpr O kScalable[] = {O::ADD,      O::MUL_IEEE, O::DOT_IEEE,      O::DOT4_IEEE,
                             O::EXP_IEEE, O::LOG_IEEE, O::SQRT_IEEE,     O::RECIP_IEEE,
                             O::SIN,      O::COS,      O::RECIPSQRT_IEEE};
  Mad mad = *Mad::match(multiply);
  std::optional<float> factor = getReal(mad.b);
  AluOp producer = factor && !mad.a.absolute ? getProducer(mad.a, multiply) : nullptr;
  if (!isPlain(producer) || multiply.getInstruction().exact || multiply.getInstruction().scale ||
      !llvm::is_contained(kScalable, producer.getInstruction().getAlu()))
    return;
  if (const float *scale = llvm::find(kScales, std::abs(*factor)); scale != std::end(kScales)) {
    if (!(producer = getOwnProducer(multiply, producer)))
      return;
    getInstruction(producer).scale = scale - kScales + 1;
  } else if (!isAlu(producer, O::EXP_IEEE) || !scaleExponent(producer, std::abs(*factor))) {
    return;
  }
  getInstruction(multiply).opcode = uint16_t(O::MOV);
  setArgs(multiply, negateIf(mad.a.negate != (*factor < 0), producer.getResult(0)));
}

// MOV(op(a)) clamp -> op(a) clamp
static void foldClamp(AluOp move, AluOp producer) {
  const AluInfo &info = getInfo(producer.getInstruction().getAlu());
  if (!info.is(AluInfo::FloatOut) || info.flags & (AluInfo::Interpolates | AluInfo::Double) ||
      getAccesses(producer).reads)
    return;
  if (AluOp own = getOwnProducer(move, producer))
    getInstruction(own).clamp = std::exchange(getInstruction(move).clamp, 0);
}

void propagateSign(AluOp move) {
  for (OpOperand &use : llvm::make_early_inc_range(move->getUses())) {
    Operation *user = use.getOwner();
    if (!isa<AluOp>(user) || isAlu(user, O::MOV))
      continue;
    const AluInfo &info = getInfo(getInstruction(user).getAlu());
    if (!info.is(AluInfo::FloatIn) || info.is(AluInfo::Double))
      continue;
    getSource(use).negate ^= !getSource(use).absolute;
    use.set(move->getOperand(0));
  }
}

void foldModifiers(AluOp op) {
  const Instruction &instruction = op.getInstruction();
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 || !getWith(op).empty())
    return;
  if (isAlu(op, O::MUL_IEEE))
    foldScale(op);
  const Source &source = instruction.sources[0];
  if (!isAlu(op, O::MOV) || source.absolute || instruction.scale)
    return;
  if (source.negate && !instruction.clamp)
    propagateSign(op);
  if (AluOp producer = op->use_empty() ? nullptr : getProducer(op->getOperand(0), op)) {
    if (source.negate)
      foldNegation(op, producer);
    if (instruction.clamp && !source.negate)
      foldClamp(op, producer);
  }
  if (instruction.isCopy())
    op->replaceAllUsesWith(op->getOperands());
}

} // namespace tepui::r600
