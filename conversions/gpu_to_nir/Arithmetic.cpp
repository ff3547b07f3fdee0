// The arith, index and math dialects, and affine maps: constants, and a formula for each op.

#include "tepui/conversions/gpu_to_nir/Converter.h"
#include "tepui/transforms/nir/Expansion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexAttrs.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using llvm::numbers::ln2;
using llvm::numbers::log2e;
using tepui::nir::Alu;
using tepui::nir::AluFlags;

namespace tepui::gpu_to_nir {

using nir::Builder;

static uint64_t getSignBit(Value x) { return uint64_t(1) << (nir::getWidth(x.getType()) - 1); }

static Value copySign(Builder &b, Value x, Value sign) {
  return b.as(x.getType(), b.ior(b.iand(nir::asInteger(b, x), getSignBit(x) - 1),
                                 b.iand(nir::asInteger(b, sign), getSignBit(x))));
}

/// Negative floats descend as their bits ascend. This is its own inverse.
static Value flipNegatives(Builder &b, Value bits) {
  Value sign = b.ishr(bits, nir::getWidth(bits.getType()) - 1);
  return b.ixor(bits, b.ushr(sign, 1));
}

Value toOrdered(Builder &b, Value real, bool forMaximum) {
  return b.select(b.fisnan(real), getSignBit(real) - forMaximum,
                  flipNegatives(b, nir::asInteger(b, real)));
}

Value fromOrdered(Builder &b, Value key) {
  return b.as(b.getFloat(nir::getWidth(key.getType())), flipNegatives(b, key));
}

static Value getExtreme(Builder &b, Value x, Value y, bool isMaximum) {
  if (b.exactness == AluFlags::None)
    return b.apply(isMaximum ? Alu::FMax : Alu::FMin, {x, y});
  return fromOrdered(b, b.apply(isMaximum ? Alu::IMax : Alu::IMin,
                                {toOrdered(b, x, isMaximum), toOrdered(b, y, isMaximum)}));
}

/// The constant term comes first.
static Value polynomial(Builder &b, Value x, ArrayRef<double> terms) {
  Value sum = b.real(x.getType(), terms.back());
  for (double term : llvm::reverse(terms.drop_back()))
    sum = b.fmad(sum, x, term);
  return sum;
}

static Value buildExp(Builder &b, Value x) { return b.fexp2(b.fmul(x, log2e)); }
static Value buildLog(Builder &b, Value x) { return b.fmul(b.flog2(x), ln2); }

// Near zero these two use their series, since the other form cancels.
static Value buildExpm1(Builder &b, Value x) {
  Value series = polynomial(b, x, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040});
  return b.select(b.flt(b.fabs(x), 0.25), b.fmul(x, series), b.fsub(buildExp(b, x), 1));
}

static Value buildLog1p(Builder &b, Value x) {
  Value s = b.fdiv(x, b.fadd(x, 2));
  Value series = polynomial(b, b.fmul(s, s), {2, 2. / 3, 2. / 5, 2. / 7});
  return b.select(b.flt(b.fabs(x), 0.25), b.fmul(s, series), buildLog(b, b.fadd(x, 1)));
}

/// The Chebyshev fit of Numerical Recipes (6.2), with a relative error under 1.2e-7.
static Value buildErfc(Builder &b, Value x) {
  Value t = b.frcp(b.fmad(b.fabs(x), 0.5, 1));
  Value fit = polynomial(b, t,
                         {-1.26551223, 1.00002368, 0.37409196, 0.09678418, -0.18628806, 0.27886807,
                          -1.13520398, 1.48851587, -0.82215223, 0.17087277});
  Value tail = b.fmul(t, buildExp(b, b.fsub(fit, b.fmul(x, x))));
  return b.select(b.flt(x, 0), b.fsub(2, tail), tail);
}

static Value buildErf(Builder &b, Value x) {
  Value series = polynomial(b, b.fmul(x, x), {1, -1. / 3, 1. / 10, -1. / 42, 1. / 216, -1. / 1320});
  return b.select(b.flt(b.fabs(x), 0.5), b.fmul(b.fmul(x, 2 * llvm::numbers::inv_sqrtpi), series),
                  b.fsub(1, buildErfc(b, x)));
}

static Value buildAsinh(Builder &b, Value x) {
  Value size = b.fabs(x), square = b.fmul(x, x);
  Value excess = b.fdiv(square, b.fadd(b.fsqrt(b.fadd(square, 1)), 1));
  return copySign(b,
                  b.select(b.flt(size, 1e9), buildLog1p(b, b.fadd(size, excess)),
                           b.fadd(buildLog(b, size), ln2)),
                  x);
}

static Value buildAcosh(Builder &b, Value x) {
  Value t = b.fsub(x, 1);
  return b.select(b.flt(x, 1e9), buildLog1p(b, b.fmad(b.fsqrt(t), b.fsqrt(b.fadd(x, 1)), t)),
                  b.fadd(buildLog(b, x), ln2));
}

static Value buildAtanh(Builder &b, Value x) {
  Value size = b.fabs(x);
  return copySign(b, b.fmul(buildLog1p(b, b.fdiv(b.fadd(size, size), b.fsub(1, size))), 0.5), x);
}

/// With C's cases for a negative base, a base of 1 and an exponent of 0.
static Value buildPow(Builder &b, Value x, Value y) {
  Value size = b.fabs(x), half = b.fmul(y, 0.5), isWhole = b.feq(b.ftrunc(y), y);
  Value power = b.select(b.ior(b.feq(y, 0), b.feq(size, 1)), 1, b.fpow(size, y));
  power = b.select(b.iand(isWhole, b.fne(b.ftrunc(half), half)), copySign(b, power, x), power);
  Value isComplex = b.iand(b.iand(b.flt(x, 0), b.inot(b.fisinf(x))), b.inot(isWhole));
  return b.select(isComplex, std::numeric_limits<double>::quiet_NaN(), power);
}

/// To the magnitude of `exponent`, by squaring. A constant exponent leaves only what it needs.
static Value raise(Builder &b, Alu multiply, Value base, Value exponent) {
  Value size = b.iabs(exponent);
  Value power =
      nir::isFloat(base.getType()) ? b.real(base.getType(), 1) : b.constant(base.getType(), 1);
  for (unsigned bit = 0; bit < nir::getWidth(size.getType()); ++bit) {
    power =
        b.select(b.ine(b.iand(b.ushr(size, bit), 1), 0), b.apply(multiply, {power, base}), power);
    base = b.apply(multiply, {base, base});
  }
  return power;
}

/// A signed quotient rounded up or down, in place of toward zero.
static Value divide(Builder &b, Value x, Value y, bool up) {
  Value quotient = b.idiv(x, y), signs = b.ixor(x, y);
  Value moves = b.iand(b.ine(b.imul(quotient, y), x), up ? b.ige(signs, 0) : b.ilt(signs, 0));
  return b.select(moves, b.iadd(quotient, up ? 1 : -1), quotient);
}

/// Integer predicates are spelled alike in arith and index.
static Value compareIntegers(Builder &b, StringRef predicate, Value x, Value y) {
  if (predicate.size() == 2)
    return predicate == "eq" ? b.ieq(x, y) : b.ine(x, y);
  bool isStrict = predicate[2] == 't', isSigned = predicate[0] == 's';
  if ((predicate[1] == 'g') == isStrict)
    std::swap(x, y);
  return b.apply(isStrict ? (isSigned ? Alu::ILt : Alu::ULt) : (isSigned ? Alu::IGe : Alu::UGe),
                 {x, y});
}

static Value compareFloats(Builder &b, arith::CmpFPredicate predicate, Value x, Value y) {
  using Is = arith::CmpFPredicate;
  // An unordered comparison is the negation of the opposite ordered one.
  auto negate = [&](Is opposite) { return b.inot(compareFloats(b, opposite, x, y)); };
  switch (predicate) {
  case Is::AlwaysFalse:
  case Is::AlwaysTrue:
    return b.boolean(predicate == Is::AlwaysTrue);
  case Is::OEQ:
    return b.feq(x, y);
  case Is::OGT:
    return b.flt(y, x);
  case Is::OGE:
    return b.fge(x, y);
  case Is::OLT:
    return b.flt(x, y);
  case Is::OLE:
    return b.fge(y, x);
  case Is::ONE:
    return b.ior(b.flt(x, y), b.flt(y, x));
  case Is::UNO:
    return b.ior(b.fisnan(x), b.fisnan(y));
  case Is::ORD:
    return negate(Is::UNO);
  default:
    // `ueq` to `une` mirror `one` to `oeq`.
    return negate(Is(unsigned(Is::UEQ) + unsigned(Is::ONE) - unsigned(predicate)));
  }
}

namespace {
/// One element of each operand, and what is asked for.
struct Args {
  Value x, y, z;
  Type type;
  unsigned result = 0;
  Operation *op = nullptr;
};

struct Formula {
  /// Separated by spaces.
  StringLiteral names;
  Value (*build)(Builder &b, const Args &a);
  /// Halves are computed as floats.
  bool widens = false;
};
} // namespace

template <Alu opcode>
static Value same(Builder &b, const Args &a) {
  SmallVector<Builder::Operand, 3> operands{a.x, a.y, a.z};
  return b.apply(opcode, ArrayRef(operands).take_front(nir::getInfo(opcode).arity));
}

template <Alu opcode>
static Value shift(Builder &b, const Args &a) {
  return b.apply(opcode, {a.x, b.convert(Alu::U2U, b.getInt(32), a.y)});
}

template <Alu opcode>
static Value change(Builder &b, const Args &a) {
  if (a.type.isInteger(1))
    return b.ine(b.iand(b.convert(opcode, b.getInt(32), a.x), 1), 0);
  bool isSigned = opcode == Alu::I2I || opcode == Alu::I2F;
  return b.convert(opcode, a.type,
                   a.x.getType().isInteger(1) && isSigned ? b.select(a.x, -1, 0) : a.x);
}

static Value narrow(Builder &b, const Args &a) {
  constexpr AluFlags roundings[] = {AluFlags::None, AluFlags::Rtn, AluFlags::Rtp, AluFlags::Rtz};
  auto mode = cast<arith::TruncFOp>(a.op).getRoundingmode();
  unsigned index = mode ? unsigned(*mode) : 0;
  return index < std::size(roundings) ? b.convert(Alu::F2F, a.type, a.x, roundings[index])
                                      : Value();
}

static Value count(Builder &b, const Args &a, Value word) {
  return b.convert(Alu::U2U, a.type, word);
}

#define FORMULA(...) [](Builder &b, const Args &a) -> Value { return __VA_ARGS__; }

// clang-format off
static constexpr Formula kFormulas[] = {
    {"arith.addi index.add", same<Alu::IAdd>},    {"arith.subi index.sub", same<Alu::ISub>},
    {"arith.muli index.mul", same<Alu::IMul>},    {"arith.andi index.and", same<Alu::IAnd>},
    {"arith.ori index.or", same<Alu::IOr>},       {"arith.xori index.xor", same<Alu::IXor>},
    {"arith.divsi index.divs", same<Alu::IDiv>},  {"arith.divui index.divu", same<Alu::UDiv>},
    {"arith.remsi index.rems", same<Alu::IRem>},  {"arith.remui index.remu", same<Alu::UMod>},
    {"arith.minsi index.mins", same<Alu::IMin>},  {"arith.minui index.minu", same<Alu::UMin>},
    {"arith.maxsi index.maxs", same<Alu::IMax>},  {"arith.maxui index.maxu", same<Alu::UMax>},
    {"arith.shrsi index.shrs", shift<Alu::IShr>}, {"arith.shrui index.shru", shift<Alu::UShr>},
    {"arith.shli index.shl", shift<Alu::IShl>},   {"math.absi", same<Alu::IAbs>},
    {"arith.ceildivsi index.ceildivs", FORMULA(divide(b, a.x, a.y, /*up=*/true))},
    {"arith.floordivsi index.floordivs", FORMULA(divide(b, a.x, a.y, /*up=*/false))},
    {"arith.ceildivui index.ceildivu",
     FORMULA(b.select(b.ieq(a.x, 0), a.x, b.iadd(b.udiv(b.isub(a.x, 1), a.y), 1)))},
    {"arith.addui_extended", FORMULA(a.result ? b.ult(b.iadd(a.x, a.y), a.x) : b.iadd(a.x, a.y))},
    {"arith.mulsi_extended", FORMULA(a.result ? b.imul_high(a.x, a.y) : b.imul(a.x, a.y))},
    {"arith.mului_extended", FORMULA(a.result ? b.umul_high(a.x, a.y) : b.imul(a.x, a.y))},
    {"math.ctpop", FORMULA(count(b, a, b.bit_count(a.x)))},
    {"math.ctlz", FORMULA(count(b, a, b.isub(nir::getWidth(a.type) - 1, b.ufind_msb(a.x))))},
    {"math.cttz", FORMULA(count(b, a, b.umin(b.find_lsb(a.x), nir::getWidth(a.type))))},
    {"math.ipowi", FORMULA(b.select(b.iand(b.ilt(a.y, 0), b.ine(b.iabs(a.x), 1)), 0,
                                    raise(b, Alu::IMul, a.x, a.y)))},
    {"index.sizeof", FORMULA(b.i32(32))},

    {"arith.cmpi", FORMULA(compareIntegers(
        b, stringifyEnum(cast<arith::CmpIOp>(a.op).getPredicate()), a.x, a.y))},
    {"index.cmp", FORMULA(compareIntegers(
        b, stringifyEnum(a.op->getAttrOfType<index::IndexCmpPredicateAttr>("pred").getValue()),
        a.x, a.y))},
    {"arith.cmpf", FORMULA(compareFloats(b, cast<arith::CmpFOp>(a.op).getPredicate(), a.x, a.y))},

    {"arith.extsi arith.trunci arith.index_cast index.casts", change<Alu::I2I>},
    {"arith.extui arith.index_castui index.castu", change<Alu::U2U>},
    {"arith.sitofp", change<Alu::I2F>},           {"arith.uitofp", change<Alu::U2F>},
    {"arith.fptosi", change<Alu::F2I>},           {"arith.fptoui", change<Alu::F2U>},
    {"arith.extf", change<Alu::F2F>},             {"arith.truncf", narrow},
    {"arith.bitcast", FORMULA(b.as(a.type, a.x))},

    {"arith.addf", same<Alu::FAdd>},              {"arith.subf", same<Alu::FSub>},
    {"arith.mulf", same<Alu::FMul>},              {"arith.divf", same<Alu::FDiv>},
    {"arith.remf", same<Alu::FRem>},              {"arith.negf", same<Alu::FNeg>},
    {"arith.minnumf", same<Alu::FMin>},           {"arith.maxnumf", same<Alu::FMax>},
    {"math.absf", same<Alu::FAbs>},               {"math.roundeven", same<Alu::FRound>},
    {"math.ceil", same<Alu::FCeil>},              {"math.floor", same<Alu::FFloor>},
    {"math.trunc", same<Alu::FTrunc>},            {"math.atan2", same<Alu::FAtan2>},
    {"math.sqrt", same<Alu::FSqrt>},              {"math.rsqrt", same<Alu::FRsq>},
    {"math.exp2", same<Alu::FExp2>},              {"math.log2", same<Alu::FLog2>},
    {"math.sin", same<Alu::FSin>},                {"math.asin", same<Alu::FAsin>},
    {"math.cos", same<Alu::FCos>},                {"math.acos", same<Alu::FAcos>},
    {"math.tan", same<Alu::FTan>},                {"math.atan", same<Alu::FAtan>},
    {"math.sinh", same<Alu::FSinh>},              {"math.cosh", same<Alu::FCosh>},
    {"math.tanh", same<Alu::FTanh>},
    {"math.isnan", same<Alu::FIsNan>},            {"math.isinf", same<Alu::FIsInf>},
    {"math.isfinite", FORMULA(b.flt(b.fabs(a.x), std::numeric_limits<double>::infinity()))},
    {"math.isnormal", FORMULA(b.iand(
        b.fge(b.fabs(a.x), APFloat::getSmallestNormalized(
                               cast<FloatType>(a.x.getType()).getFloatSemantics()).convertToDouble()),
        b.inot(b.fisinf(a.x))))},
    {"arith.minimumf", FORMULA(getExtreme(b, a.x, a.y, /*isMaximum=*/false))},
    {"arith.maximumf", FORMULA(getExtreme(b, a.x, a.y, /*isMaximum=*/true))},
    {"math.clampf", FORMULA(b.select(b.flt(a.x, a.y), a.y, b.select(b.flt(a.z, a.x), a.z, a.x)))},
    {"math.copysign", FORMULA(copySign(b, a.x, a.y))},
    {"math.fma vector.fma", FORMULA(a.type.isF64() ? b.ffma(a.x, a.y, a.z) : b.fmad(a.x, a.y, a.z))},
    {"math.round", FORMULA(b.select(b.fge(b.fabs(b.fsub(a.x, b.ftrunc(a.x))), 0.5),
                                    b.fadd(b.ftrunc(a.x), b.fsign(a.x)), b.ftrunc(a.x)))},
    {"math.sincos", FORMULA(a.result ? b.fcos(a.x) : b.fsin(a.x))},

    {"math.exp", FORMULA(buildExp(b, a.x)), true},     {"math.log", FORMULA(buildLog(b, a.x)), true},
    {"math.expm1", FORMULA(buildExpm1(b, a.x)), true}, {"math.log1p", FORMULA(buildLog1p(b, a.x)), true},
    {"math.erf", FORMULA(buildErf(b, a.x)), true},     {"math.erfc", FORMULA(buildErfc(b, a.x)), true},
    {"math.asinh", FORMULA(buildAsinh(b, a.x)), true}, {"math.acosh", FORMULA(buildAcosh(b, a.x)), true},
    {"math.atanh", FORMULA(buildAtanh(b, a.x)), true}, {"math.powf", FORMULA(buildPow(b, a.x, a.y)), true},
    {"math.log10", FORMULA(b.fmul(b.flog2(a.x), ln2 * llvm::numbers::log10e)), true},
    {"math.cbrt", FORMULA(copySign(b, b.fpow(b.fabs(a.x), 1. / 3), a.x)), true},
    {"math.fpowi", FORMULA(raise(b, Alu::FMul, b.select(b.ilt(a.y, 0), b.fdiv(1, a.x), a.x), a.y)), true},
};
// clang-format on

static const Formula *findFormula(StringRef name) {
  static const llvm::StringMap<const Formula *> byName = [] {
    llvm::StringMap<const Formula *> all;
    for (const Formula &formula : kFormulas)
      for (StringRef one : llvm::split(formula.names, ' '))
        all[one] = &formula;
    return all;
  }();
  return byName.lookup(name);
}

Value combine(Builder &b, StringRef kind, Value x, Value y) {
  // A kind is an op of arith, at times without the letter for its type.
  std::string name = ("arith." + kind).str();
  const Formula *formula = findFormula(name);
  if (!formula)
    formula = findFormula(name + (nir::isFloat(x.getType()) ? "f" : "i"));
  return formula->build(b, {x, y});
}

static Value evaluate(Builder &b, const Formula &formula, Args args) {
  Type type = args.type;
  if (!formula.widens || !type.isF16())
    return formula.build(b, args);
  args.type = b.getFloat(32);
  for (Value *operand : {&args.x, &args.y})
    if (*operand && operand->getType().isF16())
      *operand = b.convert(Alu::F2F, args.type, *operand);
  return b.convert(Alu::F2F, type, formula.build(b, args));
}

SmallVector<int64_t> getBits(Converter &c, Attribute constant) {
  SmallVector<Attribute, 1> elements{constant};
  if (auto dense = dyn_cast<DenseElementsAttr>(constant))
    elements = llvm::to_vector(dense.getValues<Attribute>());
  return llvm::map_to_vector(elements, [&](Attribute element) -> int64_t {
    if (auto real = dyn_cast<FloatAttr>(element))
      return real.getValue().bitcastToAPInt().getZExtValue();
    auto integer = dyn_cast<IntegerAttr>(element);
    if (!integer)
      c.fail() << "a constant must be a number, or dense";
    else if (!integer.getType().isIndex())
      return integer.getValue().getZExtValue();
    else if (llvm::isInt<32>(integer.getInt()) || llvm::isUInt<32>(integer.getInt()))
      return uint32_t(integer.getInt());
    else
      c.fail() << integer.getInt() << " does not fit an index of 32 bits";
    return 0;
  });
}

/// `operands` has the dimensions and then the symbols.
static Value evaluate(Converter &c, AffineExpr expression, ArrayRef<Value> operands,
                      unsigned dims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return c.getScalar(c.rewriter.getIndexAttr(constant.getValue()));
  if (auto dim = dyn_cast<AffineDimExpr>(expression))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[dims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Value x = evaluate(c, binary.getLHS(), operands, dims);
  Value y = evaluate(c, binary.getRHS(), operands, dims);
  AffineExprKind kind = binary.getKind();
  return kind == AffineExprKind::Add   ? c.b.iadd(x, y)
         : kind == AffineExprKind::Mul ? c.b.imul(x, y)
         : kind == AffineExprKind::Mod ? c.b.imod(x, y)
                                       : divide(c.b, x, y, kind == AffineExprKind::CeilDiv);
}

/// `affine.apply` has one result to choose from.
static Value convertAffine(Converter &c, Operation *op, Alu choose) {
  AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
  Scalars operands;
  for (Value operand : op->getOperands())
    operands.push_back(c.getScalar(operand));
  Value chosen;
  for (AffineExpr expression : map.getResults()) {
    Value value = evaluate(c, expression, operands, map.getNumDims());
    chosen = chosen ? c.b.apply(choose, {chosen, value}) : value;
  }
  return chosen;
}

bool convertArithmetic(Converter &c, Operation *op) {
  Builder &b = c.b;
  StringRef name = op->getName().getStringRef();
  if (llvm::is_contained({"arith.constant", "index.constant", "index.bool.constant"}, name)) {
    Type type = c.getScalarType(op->getResultTypes()[0]);
    c.set(op->getResult(0),
          llvm::map_to_vector(getBits(c, op->getAttr("value")),
                              [&](int64_t bits) { return b.constant(type, bits); }));
    return true;
  }
  if (llvm::is_contained({"affine.apply", "affine.min", "affine.max"}, name)) {
    Value chosen = convertAffine(c, op, name == "affine.min" ? Alu::IMin : Alu::IMax);
    c.set(op->getResult(0), chosen);
    return bool(chosen);
  }
  const Formula *formula = findFormula(name);
  if (!formula || llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
    return false;
  auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
  if (flags && flags.getValue() == arith::FastMathFlags::fast)
    b.exactness = AluFlags::None;
  Values operands = c.getAll(op->getOperands());
  for (OpResult result : op->getResults()) {
    Scalars scalars;
    for (int64_t i = 0; i < countElements(result.getType()); ++i) {
      auto get = [&](size_t n) { return n < operands.size() ? operands[n].scalars[i] : Value(); };
      scalars.push_back(evaluate(b, *formula,
                                 {get(0), get(1), get(2), c.getScalarType(result.getType()),
                                  result.getResultNumber(), op}));
    }
    if (!scalars[0])
      return false;
    c.set(result, scalars);
  }
  return true;
}

} // namespace tepui::gpu_to_nir
