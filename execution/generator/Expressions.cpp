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

/// A number that no rule folds: x + bits + 1 + ~x.
Value Expressions::pickHidden(uint32_t bits) {
  Value any = pick(builder.getI32Type());
  return apply(Alu::IAdd, {apply(Alu::IAdd, {any, word(bits + 1)}), apply(Alu::INot, any)});
}

Value Expressions::pickIndex(uint32_t limit) {
  if (random.oneIn(2))
    return word(random.below(limit));
  Value any = innermostCounter && random.oneIn(2) ? innermostCounter : pick(builder.getI32Type());
  // Lowerings move the constant terms of an index into the address, though the rest is negative.
  uint32_t bias = random.pick({0, 0, 0, 1, 5, -2});
  if (bias)
    return apply(
        Alu::IAdd,
        {apply(Alu::ISub, {apply(Alu::UMod, {any, word(limit)}), pickHidden(bias)}), word(bias)});
  return random.oneIn(4) ? apply(Alu::UMin, {any, word(limit - 1)})
                         : apply(Alu::UMod, {any, word(limit)});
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

/// A conversion that regroups, packs, rounds in one direction or saturates.
Value Expressions::computeConversion(Type type) {
  nir::Shape shape = nir::getShape(type);
  Type scalar = pickScalarType(), f32 = builder.getF32Type();
  unsigned bits = shape.width * shape.count, width = nir::getWidth(scalar);
  if (shape.width > 1 && width > 1 && bits % width == 0 && bits / width <= 4 && random.oneIn(2))
    return apply(Alu::Bitcast, withoutNan(pick(type)), nir::getVectorType(scalar, bits / width));
  if (random.oneIn(4)) {
    Alu opcode =
        random.pick({Alu::PackUnorm2x16, Alu::PackSnorm2x16, Alu::PackUnorm4x8, Alu::PackSnorm4x8});
    unsigned count = nir::getInfo(opcode).args[0].count - '0';
    return apply(opcode, withoutNan(pick(nir::getVectorType(f32, count))));
  }
  if (shape.width == 1 || width == 1 || (shape.isFloat && !nir::isFloat(scalar)))
    return apply(Alu::UnpackHalf2x16, pick(builder.getI32Type()));
  Alu opcode = shape.isFloat          ? Alu::F2F
               : nir::isFloat(scalar) ? random.pick({Alu::I2F, Alu::U2F})
                                      : random.pick({Alu::I2I, Alu::U2U});
  using Flags = nir::AluFlags;
  auto op = apply(opcode, pick(type), nir::getVectorType(scalar, shape.count))
                .getDefiningOp<nir::AluOp>();
  op.setFlags(
      op.getFlags() |
      (nir::isFloat(scalar) ? random.pick({Flags::Rtz, Flags::Rtp, Flags::Rtn}) : Flags::Saturate));
  return op;
}

Value Expressions::computeExactFloat(Type type) {
  Alu opcode = random.pick({Alu::FNeg,   Alu::FAbs,   Alu::FSat, Alu::FFloor, Alu::FCeil,
                            Alu::FTrunc, Alu::FRound, Alu::FAdd, Alu::FAdd,   Alu::FSub,
                            Alu::FMul,   Alu::FMul,   Alu::FMin, Alu::FMax,   Alu::FEq,
                            Alu::FNe,    Alu::FLt,    Alu::FGe,  Alu::FIsNan, Alu::FIsInf});
  Value result = apply(opcode, pickAll(SmallVector<Type>(nir::getInfo(opcode).arity, type)));
  // Of two zeros, a target may take either for the lesser.
  return opcode == Alu::FMin || opcode == Alu::FMax ? apply(Alu::FAdd, {result, constant(type, 0)})
                                                    : result;
}

Value Expressions::pickSmallLeaf(Type type) {
  unsigned count = nir::getNumComponents(type);
  if (random.oneIn(2))
    return constant(type,
                    nir::encodeFloat(random.pick({0, 1, 1, -1, 2, -2, 3}), nir::getWidth(type)));
  llvm::SaveAndRestore exact(floatFlags, nir::AluFlags::Exact);
  if (random.oneIn(6))
    return apply(Alu::U2F, pick(nir::getVectorType(builder.getI1Type(), count)), type);
  Value integers = pick(nir::getVectorType(builder.getI32Type(), count));
  return apply(Alu::I2F, apply(Alu::IRem, {integers, word(4)}), type);
}

/// An integer. From -3 to 3, two levels of ops stay below 2048, which a half holds exactly, and
/// three below 2^24. Parts come twice, since that is what rules look for.
Value Expressions::computeSmallFloat(Type type, unsigned depth) {
  if (depth && random.oneIn(4))
    return computeSmallFloat(type, depth - 1);
  std::vector<Value> &known = smallFloats[depth];
  if (!known.empty() && random.oneIn(3))
    return random.pick(known);
  if (depth == 0)
    return known.emplace_back(pickSmallLeaf(type));
  Alu opcode = random.oneIn(2)
                   ? random.pick({Alu::FAdd, Alu::FSub, Alu::FMul, Alu::FMul, Alu::FMad})
                   : random.pick({Alu::FNeg, Alu::FAbs, Alu::FSat, Alu::FSign, Alu::FFloor,
                                  Alu::FMin, Alu::FMax, Alu::FFma, Alu::FLerp, Alu::Select});
  // Most R600 chips cannot fuse.
  if (opcode == Alu::FFma && avoidsSubnormals && nir::getWidth(type) < 64)
    opcode = Alu::FMad;
  SmallVector<Value> args;
  for (unsigned i = 0; i < nir::getInfo(opcode).arity; ++i)
    args.push_back(opcode == Alu::Select && !i ? compareSmallFloats(type, depth - 1)
                                               : computeSmallFloat(type, depth - 1));
  return known.emplace_back(apply(opcode, args));
}

Value Expressions::compareSmallFloats(Type type, unsigned depth) {
  Value sides[] = {computeSmallFloat(type, depth),
                   random.oneIn(2) ? constant(type, 0) : computeSmallFloat(type, depth)};
  if (random.oneIn(2))
    std::swap(sides[0], sides[1]);
  return apply(random.pick({Alu::FEq, Alu::FNe, Alu::FLt, Alu::FGe}), sides);
}

/// Ends in integers or booleans, which do not show the sign of a zero.
Value Expressions::computeInexact(Type type) {
  llvm::SaveAndRestore inexact(floatFlags, nir::AluFlags::None);
  smallFloats = {};
  unsigned depth = nir::getWidth(type) == 32 ? 3 : 2;
  if (random.oneIn(4))
    return compareSmallFloats(type, depth);
  Value value = isa<VectorType>(type) && random.oneIn(3)
                    ? apply(Alu::FDot, {computeSmallFloat(type, depth - 1),
                                        computeSmallFloat(type, depth - 2)})
                    : computeSmallFloat(type, depth);
  return apply(Alu::F2I, value,
               nir::getVectorType(builder.getI32Type(), nir::getNumComponents(value.getType())));
}

void Expressions::compute() {
  Type type = random.oneIn(8)   ? builder.getF32Type()
              : random.oneIn(2) ? pickType()
                                : random.pick(values).getType();
  unsigned count = nir::getNumComponents(type);
  Value value;
  if (random.oneIn(8)) {
    Value condition = pick(nir::getVectorType(builder.getI1Type(), random.pick({1u, count})));
    value = apply(Alu::Select, {condition, pick(type), pick(type)});
  } else if (random.oneIn(10)) {
    value = computeConversion(type);
  } else if (!nir::isFloat(type)) {
    value = computeInteger(type);
  } else if (random.oneIn(2)) {
    value = computeExactFloat(type);
  } else {
    value = computeInexact(type);
  }
  values.push_back(value);
}

} // namespace tepui::execution
