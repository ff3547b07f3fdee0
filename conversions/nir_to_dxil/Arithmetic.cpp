// Converts constants and scalar arithmetic.

#include "tepui/conversions/nir_to_dxil/Emitter.h"
#include "tepui/conversions/nir_to_dxil/Passes.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::AluOp;

namespace tepui::dxil {
namespace {

/// Gives the result, or null if DXIL has nothing for the op's types.
using Convert = Value (*)(AluOp, Emitter &);

/// op(a, b) -> binary a, b
template <BinaryKind Kind>
Value toBinary(AluOp op, Emitter &e) {
  return e.binary(Kind, op.getOperand(0), op.getOperand(1),
                  Kind >= BinaryKind::FAdd && op.isExact());
}

/// op(a, b) -> compare a, b
template <Predicate P>
Value toCompare(AluOp op, Emitter &e) {
  return e.compare(P, op.getOperand(0), op.getOperand(1));
}

/// op(a) -> cast a
template <CastKind Kind>
Value toCast(AluOp op, Emitter &e) {
  return e.cast(Kind, op.getOperand(0), op.getType());
}

template <bool IsSigned>
Value toResize(AluOp op, Emitter &e) {
  return e.resize(op.getOperand(0), op.getType(), IsSigned);
}

Value callIfOverloaded(Opcode opcode, AluOp op, Emitter &e, ArrayRef<Argument> arguments) {
  ValueKind kind = getKind(nir::getScalarType(op.getOperand(0).getType()));
  const OperationInfo &operation = CallOp::getOperationInfo(opcode);
  if (operation.overloads == maskOf({ValueKind::Void}))
    kind = ValueKind::Void;
  if (!(operation.overloads & maskOf({kind})))
    return nullptr;
  return e.call(opcode, kind, arguments, isFloat(kind) && op.isExact()).getResult(0);
}

/// op(a, ...) -> call(a, ...)
template <Opcode O>
Value toCall(AluOp op, Emitter &e) {
  Argument arguments[nir::kMaxAluArgs];
  for (OpOperand &operand : op->getOpOperands())
    arguments[operand.getOperandNumber()] = operand.get();
  return callIfOverloaded(O, op, e, ArrayRef(arguments, op->getNumOperands()));
}

/// The op that defines `value`, if only `user` reads it and it can be folded into `user`.
AluOp matchFusable(Value value, Alu opcode, AluOp user) {
  AluOp op = nir::matchAlu(value, opcode);
  return op && value.hasOneUse() && op->getBlock() == user->getBlock() && !op.isExact() &&
                 !user.isExact()
             ? op
             : nullptr;
}

/// a * b + c -> mad(a, b, c)
template <Alu Multiply, Opcode Mad, BinaryKind Add>
Value convertAdd(AluOp op, Emitter &e) {
  for (unsigned i : {0, 1})
    if (AluOp product = matchFusable(op.getOperand(i), Multiply, op))
      if (Value mad = callIfOverloaded(
              Mad, op, e, {product.getOperand(0), product.getOperand(1), op.getOperand(1 - i)}))
        return mad;
  return toBinary<Add>(op, e);
}

/// a * b - k -> mad(a, b, -k);  c - a * k -> mad(a, -k, c)
Value convertFSub(AluOp op, Emitter &e) {
  auto negate = [&](Value value) -> Value {
    std::optional<uint64_t> bits = nir::getConstant(value);
    uint64_t sign = uint64_t(1) << (nir::getWidth(op.getType()) - 1);
    return bits ? e.constant(op.getType(), *bits ^ sign) : nullptr;
  };
  Value lhs = op.getOperand(0), rhs = op.getOperand(1);
  if (AluOp product = matchFusable(lhs, Alu::FMul, op))
    if (Value negated = negate(rhs))
      return e.callOn(Opcode::FMad, lhs, {product.getOperand(0), product.getOperand(1), negated});
  if (AluOp product = matchFusable(rhs, Alu::FMul, op))
    if (Value negated = negate(product.getOperand(1)))
      return e.callOn(Opcode::FMad, lhs, {product.getOperand(0), negated, lhs});
  return toBinary<BinaryKind::FSub>(op, e);
}

/// -a -> -0 - a
Value convertFNeg(AluOp op, Emitter &e) {
  return e.binary(BinaryKind::FSub, e.getFloat(op.getType(), -0.0), op.getOperand(0), op.isExact());
}

/// rcp(a) -> 1 / a
Value convertFRcp(AluOp op, Emitter &e) {
  return e.binary(BinaryKind::FDiv, e.getFloat(op.getType(), 1), op.getOperand(0), op.isExact());
}

/// DXIL fuses only doubles; SPIR-V lets the others round twice.
Value convertFFma(AluOp op, Emitter &e) {
  return op.getType().isF64() ? toCall<Opcode::Fma>(op, e) : toCall<Opcode::FMad>(op, e);
}

/// dot(a, b) -> dotN(a.x, ..., b.x, ...), or a chain of multiply-adds
Value convertFDot(AluOp op, Emitter &e) {
  unsigned count = nir::getNumComponents(op.getOperand(0).getType());
  SmallVector<Argument, 8> parts;
  for (Value vector : op.getArgs())
    for (unsigned i = 0; i < count; ++i)
      parts.push_back(e.getComponent(vector, i));
  if (count >= 2 && count <= 4 && !op.getType().isF64())
    return callIfOverloaded(Opcode(unsigned(Opcode::Dot2) + count - 2), op, e, parts);
  Value sum = e.binary(BinaryKind::FMul, parts[0].value, parts[count].value, op.isExact());
  for (unsigned i = 1; i < count; ++i)
    sum = e.callOn(Opcode::FMad, sum, {parts[i], parts[count + i], sum}, op.isExact());
  return sum;
}

/// isnan(a) -> a unordered with a, where DXIL has no test: for all but 32 bits
Value convertFIsNan(AluOp op, Emitter &e) {
  Value x = op.getOperand(0);
  return x.getType().isF32() ? toCall<Opcode::IsNaN>(op, e) : e.compare(Predicate::FUno, x, x);
}

/// isinf(a) -> abs(a) == infinity, likewise
Value convertFIsInf(AluOp op, Emitter &e) {
  Value x = op.getOperand(0);
  if (x.getType().isF32())
    return toCall<Opcode::IsInf>(op, e);
  Value magnitude = e.callOn(Opcode::FAbs, x, {x}, /*precise=*/true);
  return e.compare(Predicate::FOEq, magnitude, e.getFloat(x.getType(), INFINITY));
}

Value convertSelect(AluOp op, Emitter &e) {
  return e.select(op.getOperand(0), op.getOperand(1), op.getOperand(2));
}

/// -a -> 0 - a
Value convertINeg(AluOp op, Emitter &e) {
  return e.binary(BinaryKind::Sub, e.constant(op.getType(), 0), op.getOperand(0));
}

/// abs(a) -> max(a, -a)
Value convertIAbs(AluOp op, Emitter &e) {
  return callIfOverloaded(Opcode::IMax, op, e, {op.getOperand(0), convertINeg(op, e)});
}

/// not(a < b) -> a >= b or unordered;  not(a) -> a ^ ~0
Value convertINot(AluOp op, Emitter &e) {
  for (auto [opcode, inverse] : {std::pair(Alu::FLt, Predicate::FUGe), {Alu::FGe, Predicate::FULt}})
    if (AluOp compare = matchFusable(op.getOperand(0), opcode, op))
      return e.compare(inverse, compare.getOperand(0), compare.getOperand(1));
  uint64_t ones = llvm::maskTrailingOnes<uint64_t>(nir::getWidth(op.getType()));
  return e.binary(BinaryKind::Xor, op.getOperand(0), e.constant(op.getType(), ones));
}

/// a << b -> a << (b & (width - 1)), since LLVM leaves larger counts undefined
template <BinaryKind Kind>
Value convertShift(AluOp op, Emitter &e) {
  unsigned mask = nir::getWidth(op.getType()) - 1;
  Value count = op.getOperand(1);
  if (std::optional<uint64_t> bits = nir::getConstant(count)) {
    if (*bits > mask || count.getType() != op.getType())
      count = e.constant(op.getType(), *bits & mask);
  } else {
    AluOp masked = nir::matchAlu(count, Alu::IAnd);
    if (!masked || nir::getConstant(masked.getOperand(1)).value_or(~0u) > mask)
      count = e.binary(BinaryKind::And, count, e.constant(mask));
    count = e.resize(count, op.getType());
  }
  return e.binary(Kind, op.getOperand(0), count);
}

/// msb(a) -> n == -1 ? -1 : width - 1 - n, where DXIL's n counts from the top
template <Opcode O>
Value convertFindMsb(AluOp op, Emitter &e) {
  Value fromTop = toCall<O>(op, e), none = e.constant(~0u);
  if (!fromTop)
    return nullptr;
  Value top = e.constant(nir::getWidth(op.getOperand(0).getType()) - 1);
  Value place = e.binary(BinaryKind::Sub, top, fromTop);
  return e.select(e.compare(Predicate::Eq, fromTop, none), none, place);
}

/// DXIL takes the count of a bit field modulo 32, so a count of 32 gives `whole` instead.
Value guardWholeField(Value field, Value count, Value whole, Emitter &e) {
  if (std::optional<uint64_t> bits = nir::getConstant(count); bits || !field)
    return bits < 32 ? field : whole;
  return e.select(e.compare(Predicate::ULt, count, e.constant(32)), field, whole);
}

template <Opcode O>
Value convertBitExtract(AluOp op, Emitter &e) {
  Value base = op.getOperand(0), offset = op.getOperand(1), count = op.getOperand(2);
  return guardWholeField(callIfOverloaded(O, op, e, {count, offset, base}), count, base, e);
}

Value convertBitInsert(AluOp op, Emitter &e) {
  Value base = op.getOperand(0), bits = op.getOperand(1), count = op.getOperand(3);
  Value field = callIfOverloaded(Opcode::Bfi, op, e, {count, op.getOperand(2), bits, base});
  return guardWholeField(field, count, bits, e);
}

constexpr std::pair<Alu, Convert> conversions[] = {
    {Alu::FNeg, convertFNeg},
    {Alu::FAbs, toCall<Opcode::FAbs>},
    {Alu::FSat, toCall<Opcode::Saturate>},
    {Alu::FFloor, toCall<Opcode::RoundNI>},
    {Alu::FCeil, toCall<Opcode::RoundPI>},
    {Alu::FTrunc, toCall<Opcode::RoundZ>},
    {Alu::FRound, toCall<Opcode::RoundNE>},
    {Alu::FFract, toCall<Opcode::Frc>},
    {Alu::FRcp, convertFRcp},
    {Alu::FSqrt, toCall<Opcode::Sqrt>},
    {Alu::FRsq, toCall<Opcode::Rsqrt>},
    {Alu::FExp2, toCall<Opcode::Exp>},
    {Alu::FLog2, toCall<Opcode::Log>},
    {Alu::FSin, toCall<Opcode::Sin>},
    {Alu::FCos, toCall<Opcode::Cos>},
    {Alu::FTan, toCall<Opcode::Tan>},
    {Alu::FAsin, toCall<Opcode::Asin>},
    {Alu::FAcos, toCall<Opcode::Acos>},
    {Alu::FAtan, toCall<Opcode::Atan>},
    {Alu::FSinh, toCall<Opcode::Hsin>},
    {Alu::FCosh, toCall<Opcode::Hcos>},
    {Alu::FTanh, toCall<Opcode::Htan>},
    {Alu::FAdd, convertAdd<Alu::FMul, Opcode::FMad, BinaryKind::FAdd>},
    {Alu::FSub, convertFSub},
    {Alu::FMul, toBinary<BinaryKind::FMul>},
    {Alu::FDiv, toBinary<BinaryKind::FDiv>},
    {Alu::FMin, toCall<Opcode::FMin>},
    {Alu::FMax, toCall<Opcode::FMax>},
    {Alu::FMad, toCall<Opcode::FMad>},
    {Alu::FFma, convertFFma},
    {Alu::FDot, convertFDot},
    {Alu::FEq, toCompare<Predicate::FOEq>},
    {Alu::FNe, toCompare<Predicate::FUNe>},
    {Alu::FLt, toCompare<Predicate::FOLt>},
    {Alu::FGe, toCompare<Predicate::FOGe>},
    {Alu::FIsNan, convertFIsNan},
    {Alu::FIsInf, convertFIsInf},
    {Alu::IEq, toCompare<Predicate::Eq>},
    {Alu::INe, toCompare<Predicate::Ne>},
    {Alu::ILt, toCompare<Predicate::SLt>},
    {Alu::IGe, toCompare<Predicate::SGe>},
    {Alu::ULt, toCompare<Predicate::ULt>},
    {Alu::UGe, toCompare<Predicate::UGe>},
    {Alu::Select, convertSelect},
    {Alu::INeg, convertINeg},
    {Alu::IAbs, convertIAbs},
    {Alu::INot, convertINot},
    {Alu::IAdd, convertAdd<Alu::IMul, Opcode::IMad, BinaryKind::Add>},
    {Alu::ISub, toBinary<BinaryKind::Sub>},
    {Alu::IMul, toBinary<BinaryKind::Mul>},
    {Alu::IDiv, toBinary<BinaryKind::SDiv>},
    {Alu::UDiv, toBinary<BinaryKind::UDiv>},
    {Alu::IRem, toBinary<BinaryKind::SRem>},
    {Alu::UMod, toBinary<BinaryKind::URem>},
    {Alu::IMin, toCall<Opcode::IMin>},
    {Alu::IMax, toCall<Opcode::IMax>},
    {Alu::UMin, toCall<Opcode::UMin>},
    {Alu::UMax, toCall<Opcode::UMax>},
    {Alu::IAnd, toBinary<BinaryKind::And>},
    {Alu::IOr, toBinary<BinaryKind::Or>},
    {Alu::IXor, toBinary<BinaryKind::Xor>},
    {Alu::IShl, convertShift<BinaryKind::Shl>},
    {Alu::IShr, convertShift<BinaryKind::AShr>},
    {Alu::UShr, convertShift<BinaryKind::LShr>},
    {Alu::BitCount, toCall<Opcode::Countbits>},
    {Alu::BitReverse, toCall<Opcode::Bfrev>},
    {Alu::FindLsb, toCall<Opcode::FirstbitLo>},
    {Alu::UFindMsb, convertFindMsb<Opcode::FirstbitHi>},
    {Alu::IFindMsb, convertFindMsb<Opcode::FirstbitSHi>},
    {Alu::UBitExtract, convertBitExtract<Opcode::Ubfe>},
    {Alu::IBitExtract, convertBitExtract<Opcode::Ibfe>},
    {Alu::BitInsert, convertBitInsert},
    {Alu::F2F, toResize<false>},
    {Alu::F2I, toCast<CastKind::FPToSI>},
    {Alu::F2U, toCast<CastKind::FPToUI>},
    {Alu::I2F, toCast<CastKind::SIToFP>},
    {Alu::U2F, toCast<CastKind::UIToFP>},
    {Alu::I2I, toResize<true>},
    {Alu::U2U, toResize<false>},
    {Alu::F2Half, toCall<Opcode::LegacyF32ToF16>},
    {Alu::Half2F, toCall<Opcode::LegacyF16ToF32>},
};

/// Regroups the bits of the operand, through integers of at most 32 bits.
LogicalResult convertBitcast(AluOp op, Emitter &e) {
  Value input = op.getOperand(0);
  Type type = nir::getScalarType(op.getType());
  nir::Shape from = nir::getShape(input.getType()), to = nir::getShape(op.getType());
  if (from.width < 16 || to.width < 16)
    return e.reject("a bit cast of 8-bit values");
  if (from.width == to.width && to.width < 64)
    return e.replace([&](unsigned i) { return e.bitcast(e.getComponent(input, i), type); });

  Type word = e.getType(ValueKind::I32), half = e.getType(ValueKind::I16);
  SmallVector<Value, 8> words;
  for (unsigned i = 0; i < from.count; ++i) {
    Value part = e.getComponent(input, i);
    if (from.width == 64) {
      llvm::append_range(words, e.split(part));
    } else if (from.width == 32) {
      words.push_back(e.bitcast(part, word));
    } else if (part = e.resize(e.bitcast(part, half), word); i % 2 == 0) {
      words.push_back(part);
    } else {
      Value high = e.binary(BinaryKind::Shl, part, e.constant(16));
      words.back() = e.binary(BinaryKind::Or, words.back(), high);
    }
  }
  return e.replace([&](size_t i) {
    if (to.width == 64)
      return e.join(words[2 * i], words[2 * i + 1], type);
    if (to.width == 32)
      return e.bitcast(words[i], type);
    Value bits = i % 2 ? e.binary(BinaryKind::LShr, words[i / 2], e.constant(16)) : words[i / 2];
    return e.bitcast(e.resize(bits, half), type);
  });
}

struct AluConversion : RewritePattern {
  AluConversion(MLIRContext *context, Alu opcode, Convert convert)
      : RewritePattern(nir::getInfo(opcode).name, /*benefit=*/1, context), convert(convert) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    Emitter e(rewriter, op);
    if (!convert)
      return convertBitcast(AluOp(op), e);
    if (getKind(op->getResult(0).getType()) == ValueKind::Void ||
        op->getOperand(0).getType().isInteger(8))
      return e.reject("this arithmetic on vectors or 8-bit values");
    Value result = convert(AluOp(op), e);
    return result ? e.replace(result) : e.reject("this arithmetic at this width");
  }

  Convert convert;
};

LogicalResult convertConstant(nir::ConstOp op, Emitter &e) {
  if (op.getType().isInteger(8))
    return e.reject("an 8-bit constant");
  return e.replace(e.constant(op.getType(), op.getBits()));
}

/// extract(vec(a, b), 1) -> b
LogicalResult convertExtract(nir::ExtractOp op, Emitter &e) {
  if (!isa_and_nonnull<nir::VecOp, nir::UndefOp>(op.getSource().getDefiningOp()))
    return failure();
  return e.replace(e.getComponent(op.getSource(), op.getIndex()));
}

} // namespace

bool isNativeArithmetic(Alu opcode) {
  return opcode == Alu::Bitcast || llvm::is_contained(llvm::make_first_range(conversions), opcode);
}

void populateArithmeticPatterns(RewritePatternSet &patterns) {
  for (auto [opcode, convert] : conversions)
    patterns.add<AluConversion>(patterns.getContext(), opcode, convert);
  patterns.add<AluConversion>(patterns.getContext(), Alu::Bitcast, nullptr);
  addConversion<convertConstant>(patterns);
  addConversion<convertExtract>(patterns);
}

} // namespace tepui::dxil
