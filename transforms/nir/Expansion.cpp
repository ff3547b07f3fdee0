// Turns a formula into a pattern, and takes floats apart.

#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;

namespace tepui::nir {

Value mapComponents(Builder &b, AluOp op, function_ref<Value(ArrayRef<Value>)> compute) {
  SmallVector<Value, kMaxComponents> results;
  for (unsigned i = 0, count = getNumComponents(op.getType()); i < count; ++i) {
    SmallVector<Value, kMaxAluArgs> args;
    for (OpOperand &operand : op->getOpOperands())
      args.push_back(b.extract(operand.get(), i));
    if (!results.emplace_back(compute(args)))
      return nullptr;
  }
  return b.vec(results, op.getType());
}

static Value apply(const Expansion &expansion, Builder &b, AluOp op, ArrayRef<Value> args) {
  if (auto *formula = std::get_if<Expansion::Unary>(&expansion.formula))
    return (*formula)(b, args[0]);
  if (auto *formula = std::get_if<Expansion::Binary>(&expansion.formula))
    return (*formula)(b, args[0], args[1]);
  if (auto *formula = std::get_if<Expansion::Ternary>(&expansion.formula))
    return (*formula)(b, args[0], args[1], args[2]);
  if (auto *formula = std::get_if<Expansion::Quaternary>(&expansion.formula))
    return (*formula)(b, args[0], args[1], args[2], args[3]);
  return std::get<Expansion::Conversion>(expansion.formula)(b, args[0], op);
}

void addExpansion(RewritePatternSet &patterns, const Expansion &expansion, unsigned benefit,
                  AluFilter filter) {
  auto expand = [expansion, filter = std::move(filter)](Builder &b, AluOp op) -> Value {
    if (filter && !filter(op))
      return nullptr;
    auto compute = [&](ArrayRef<Value> args) { return apply(expansion, b, op, args); };
    return getInfo(expansion.opcode).isPerComponent() ? mapComponents(b, op, compute)
                                                      : compute(SmallVector<Value>(op.getArgs()));
  };
  addLowering(patterns, expansion.opcode, std::move(expand), benefit);
}

Pair split(Builder &b, Value x) {
  Type type = getVectorType(b.getInt(32), 2);
  while (AluOp cast = matchAlu(x, Alu::Bitcast)) {
    Type source = cast.getOperand(0).getType();
    if (source != type && isa<VectorType>(source))
      break;
    x = cast.getOperand(0);
  }
  Value words = x.getDefiningOp<UndefOp>() ? b.undef(type) : b.as(type, x);
  return {b.extract(words, 0), b.extract(words, 1)};
}

Value join(Builder &b, Type type, Pair pair) { return b.as(type, b.vec({pair.low, pair.high})); }

Value getTopWord(Builder &b, Value x) {
  return getWidth(x) == 64 ? split(b, x).high : asInteger(b, x);
}

Value withTopWord(Builder &b, Value x, Value word) {
  return getWidth(x) == 64 ? join(b, x.getType(), {split(b, x).low, word})
                           : b.as(x.getType(), word);
}

Value getPowerOfTwo(Builder &b, Type type, Value exponent) {
  FloatFormat format(getWidth(type));
  Value word = b.ishl(b.iadd(exponent, format.bias), format.place);
  return withTopWord(b, b.constant(type, 0), resize(b, word, std::min(getWidth(type), 32u)));
}

} // namespace tepui::nir
