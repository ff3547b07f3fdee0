// Picks ops from the dialect's table, and guards the operands for which they are undefined.

#include "tepui/execution/generator/Expressions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::execution {

Expressions::Expressions(MLIRContext &context, Random &random) : builder(&context), random(random) {
  scalarTypes = {builder.getI32Type(), builder.getI32Type(), builder.getI1Type(),
                 builder.getF32Type()};
  for (Type type :
       std::initializer_list<Type>{builder.getI8Type(), builder.getI16Type(), builder.getI64Type(),
                                   builder.getF16Type(), builder.getF64Type()})
    if (random.oneIn(3))
      scalarTypes.push_back(type);
}

void Expressions::startShader(ModuleOp module, int32_t groupSize) {
  builder.getContext()->loadDialect<nir::NirDialect>();
  builder.setInsertionPointToEnd(module.getBody());
  auto shader = create<nir::ShaderOp>("main", nir::Stage::Compute);
  shader.setFlags(nir::ShaderFlags::DenormPreserve);
  shader.setGroupSize(ArrayRef{groupSize, 1, 1});
  builder.setInsertionPointToEnd(shader.getBody());
}

Value Expressions::constant(Type type, uint64_t bits) {
  Type scalar = nir::getScalarType(type);
  Value value = create<nir::ConstOp>(scalar, bits & llvm::maxUIntN(nir::getWidth(type)));
  if (scalar == type)
    return value;
  return create<nir::VecOp>(type, SmallVector<Value>(nir::getNumComponents(type), value), 0);
}

Value Expressions::apply(Alu opcode, ArrayRef<Value> args, Type type) {
  type = type ? type : nir::inferType(opcode, args);
  bool onFloats = nir::isFloat(type) || nir::isFloat(args[0].getType());
  SmallVector<Value> operands(args);
  if (avoidsSubnormals && floatFlags == nir::AluFlags::Exact && opcode != Alu::Select &&
      opcode != Alu::Bitcast)
    for (Value &operand : operands)
      operand = withoutSubnormal(operand);
  return create<nir::AluOp>(opcode, type, operands, onFloats ? floatFlags : nir::AluFlags::None);
}

Value Expressions::extract(Value value, unsigned index) {
  Type scalar = nir::getScalarType(value.getType());
  return scalar == value.getType() ? value : create<nir::ExtractOp>(scalar, value, index);
}

Type Expressions::pickScalarType() { return random.pick(scalarTypes); }

Type Expressions::pickType() {
  Type scalar = pickScalarType();
  return nir::getVectorType(scalar, random.pick({1, 1, 1, 1, 2, 3, 4}));
}

Value Expressions::withoutSubnormal(Value value) {
  if (!nir::getScalarType(value.getType()).isF32())
    return value;
  Type words = nir::getVectorType(builder.getI32Type(), nir::getNumComponents(value.getType()));
  Value exponent =
      apply(Alu::IAnd, {apply(Alu::Bitcast, value, words), constant(words, 0x7f800000)});
  return apply(Alu::Select, {apply(Alu::IEq, {exponent, constant(words, 0)}),
                             constant(value.getType(), 0), value});
}

Value Expressions::withoutNan(Value value) {
  if (!nir::isFloat(value.getType()))
    return value;
  return apply(Alu::Select, {apply(Alu::FIsNan, value), constant(value.getType(), 0), value});
}

Value Expressions::convert(Value scalar, Type to) {
  Type from = scalar.getType();
  bool isSigned = random.oneIn(2) && !from.isInteger(1);
  if (from == to)
    return scalar;
  if (to.isInteger(1))
    return apply(nir::isFloat(from) ? Alu::FLt : Alu::ILt, {scalar, pick(from)});
  if (nir::getWidth(from) == nir::getWidth(to) && random.oneIn(2))
    return apply(Alu::Bitcast, withoutNan(scalar), to);
  if (!nir::isFloat(from))
    return apply(nir::isFloat(to) ? (isSigned ? Alu::I2F : Alu::U2F)
                 : isSigned       ? Alu::I2I
                                  : Alu::U2U,
                 scalar, to);
  if (nir::isFloat(to))
    return apply(Alu::F2F, scalar, to);
  auto number = [&](double value) {
    return constant(from, nir::encodeFloat(value, nir::getWidth(from)));
  };
  Value clamped =
      apply(Alu::FMin, {apply(Alu::FMax, {scalar, number(isSigned ? -100 : 0)}), number(100)});
  return apply(isSigned ? Alu::F2I : Alu::F2U, clamped, to);
}

Value Expressions::digest(Value value) {
  Type i32 = builder.getI32Type();
  value = withoutNan(value);
  Value sum;
  for (unsigned i = 0; i < nir::getNumComponents(value.getType()); ++i) {
    Value part = extract(value, i);
    unsigned width = nir::getWidth(part.getType());
    if (width == 64) {
      Value halves = apply(Alu::Bitcast, part, nir::getVectorType(i32, 2));
      part =
          apply(Alu::ISub, {extract(halves, 0), apply(Alu::IMul, {extract(halves, 1), word(7)})});
    } else if (nir::isFloat(part.getType())) {
      part = apply(Alu::Bitcast, part, builder.getIntegerType(width));
    }
    part = width < 32 ? apply(Alu::U2U, part, i32) : part;
    sum = sum ? apply(Alu::IAdd, {apply(Alu::IMul, {sum, word(31)}), part}) : part;
  }
  return sum;
}

Value Expressions::pick(Type type) {
  if (!random.oneIn(4))
    for (Value value : llvm::reverse(values))
      if (value.getType() == type && random.oneIn(3))
        return value;
  Type scalar = nir::getScalarType(type);
  if (scalar != type) {
    SmallVector<Value> sources;
    int64_t swizzle = 0;
    for (unsigned i = 0; i < nir::getNumComponents(type); ++i) {
      Value other = random.pick(values);
      sources.push_back(nir::getScalarType(other.getType()) == scalar ? other : pick(scalar));
      swizzle |= int64_t(random.below(nir::getNumComponents(sources.back().getType()))) << 4 * i;
    }
    return create<nir::VecOp>(type, sources, swizzle);
  }
  if (random.oneIn(type.isInteger(1) ? 8 : 2))
    return constant(type, random.scalar(nir::getShape(type)));
  Value other = random.pick(values);
  return convert(extract(other, random.below(nir::getNumComponents(other.getType()))), type);
}

SmallVector<Value> Expressions::pickAll(TypeRange types) {
  return llvm::map_to_vector(types, [&](Type type) { return pick(type); });
}

Value Expressions::pickIndex(uint32_t limit) {
  if (random.oneIn(2))
    return word(random.below(limit));
  return apply(Alu::UMod, {pick(builder.getI32Type()), word(limit)});
}

Value Expressions::computeInteger(Type type) {
  if (nir::getWidth(type) == 1) {
    Alu opcode = random.pick({Alu::INot, Alu::IAnd, Alu::IOr, Alu::IXor, Alu::IEq, Alu::INe});
    return apply(opcode, pickAll(SmallVector<Type>(nir::getInfo(opcode).arity, type)));
  }
  Alu opcode =
      random.pick({Alu::IAdd, Alu::ISub, Alu::IMul, Alu::IAnd, Alu::IShl, Alu::UShr, Alu::ULt});
  if (!random.oneIn(3))
    do
      opcode = Alu(random.below(nir::kNumAlu));
    while (nir::getInfo(opcode).args[0].letter != 'i');

  const nir::AluInfo &info = nir::getInfo(opcode);
  SmallVector<Value> args;
  for (unsigned i = 0; i < info.arity; ++i) {
    bool isCount = info.args[i].letter == 'w';
    if (isCount && info.arity > 2)
      args.push_back(pickIndex(nir::getWidth(type) / 2 + 1));
    else
      args.push_back(pick(isCount                ? builder.getI32Type()
                          : i && random.oneIn(4) ? nir::getScalarType(type)
                                                 : type));
  }
  if (opcode >= Alu::IDiv && opcode <= Alu::UMod) {
    // Neither 0 nor -1.
    Type divisor = args[1].getType();
    Value isBad =
        apply(Alu::ULt, {apply(Alu::IAdd, {args[1], constant(divisor, 1)}), constant(divisor, 2)});
    args[1] = apply(Alu::Select, {isBad, constant(divisor, 3), args[1]});
  }
  return apply(opcode, args);
}

Value Expressions::computeExactFloat(Type type) {
  Alu opcode = random.pick({Alu::FNeg,   Alu::FAbs,   Alu::FSat, Alu::FFloor, Alu::FCeil,
                            Alu::FTrunc, Alu::FRound, Alu::FAdd, Alu::FAdd,   Alu::FSub,
                            Alu::FMul,   Alu::FMul,   Alu::FMin, Alu::FMax,   Alu::FEq,
                            Alu::FNe,    Alu::FLt,    Alu::FGe,  Alu::FIsNan, Alu::FIsInf});
  return apply(opcode, pickAll(SmallVector<Type>(nir::getInfo(opcode).arity, type)));
}

/// An integer. With two levels of ops over -3 to 3 it stays below 2048, which a half holds exactly.
Value Expressions::computeSmallFloat(Type type, unsigned depth) {
  Type integers = nir::getVectorType(builder.getI32Type(), nir::getNumComponents(type));
  if (depth == 0 || random.oneIn(4)) {
    if (random.oneIn(2))
      return constant(type,
                      nir::encodeFloat(random.pick({0, 1, 1, -1, 2, 3}), nir::getWidth(type)));
    llvm::SaveAndRestore exact(floatFlags, nir::AluFlags::Exact);
    return apply(Alu::I2F, apply(Alu::IRem, {pick(integers), word(4)}), type);
  }
  Alu opcode =
      random.pick({Alu::FNeg, Alu::FAbs, Alu::FSat, Alu::FSign, Alu::FFloor, Alu::FAdd, Alu::FSub,
                   Alu::FMul, Alu::FMin, Alu::FMax, Alu::FMad, Alu::FFma, Alu::FLerp});
  SmallVector<Value> args;
  for (unsigned i = 0; i < nir::getInfo(opcode).arity; ++i)
    args.push_back(i && random.oneIn(6) ? args[0] : computeSmallFloat(type, depth - 1));
  return apply(opcode, args);
}

void Expressions::compute() {
  Type type = random.oneIn(2) ? pickType() : random.pick(values).getType();
  unsigned count = nir::getNumComponents(type);
  Value value;
  if (random.oneIn(8)) {
    Value condition = pick(nir::getVectorType(builder.getI1Type(), random.pick({1u, count})));
    value = apply(Alu::Select, {condition, pick(type), pick(type)});
  } else if (!nir::isFloat(type)) {
    value = computeInteger(type);
  } else if (random.oneIn(2)) {
    value = computeExactFloat(type);
  } else {
    llvm::SaveAndRestore inexact(floatFlags, nir::AluFlags::None);
    value = computeSmallFloat(type, 2);
    if (random.oneIn(3))
      value = apply(random.pick({Alu::FEq, Alu::FNe, Alu::FLt, Alu::FGe}),
                    {value, computeSmallFloat(type, 1)});
    else
      value = apply(Alu::F2I, value, nir::getVectorType(builder.getI32Type(), count));
  }
  values.push_back(value);
}

} // namespace tepui::execution
