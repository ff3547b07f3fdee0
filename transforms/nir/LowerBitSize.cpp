// Computes with 8-bit and 16-bit values in 32 bits.
//
// A narrow value stands as the low bits of a word, whose other bits are anything; a half stands as
// its bits. Each lowered op truncates its word, and the next looks behind that, so the truncations
// die except where a store or the like needs one.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Expansion.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// What the rest of a word must hold. `Float` turns a half into a float.
enum class Fill { Any, Zero, Sign, Float };

Fill getFill(Alu opcode) {
  constexpr Alu kAny[] = {Alu::INeg, Alu::INot, Alu::IAdd, Alu::ISub,   Alu::IMul,     Alu::IAnd,
                          Alu::IOr,  Alu::IXor, Alu::IShl, Alu::Select, Alu::BitInsert};
  constexpr Alu kSign[] = {Alu::ILt,         Alu::IGe,   Alu::IAbs,   Alu::ISign,
                           Alu::IDiv,        Alu::IRem,  Alu::IMod,   Alu::IMin,
                           Alu::IMax,        Alu::IShr,  Alu::I2I,    Alu::IFindMsb,
                           Alu::IBitExtract, Alu::IHadd, Alu::IRhadd, Alu::I2F};
  if (llvm::toLower(getInfo(opcode).args[0].letter) == 'f')
    return Fill::Float;
  return llvm::is_contained(kAny, opcode)    ? Fill::Any
         : llvm::is_contained(kSign, opcode) ? Fill::Sign
                                             : Fill::Zero;
}

/// These depend on where the top bit is, so they are expanded at their own width first.
constexpr Alu kExpandedFirst[] = {Alu::Rotl,    Alu::IMulHigh, Alu::UMulHigh, Alu::UAddCarry,
                                  Alu::IAddSat, Alu::UAddSat,  Alu::ISubSat,  Alu::BitReverse};

bool isResize(Alu opcode) { return opcode == Alu::U2U || opcode == Alu::I2I; }

Value skipCasts(Value x) {
  for (AluOp cast; (cast = matchAlu(x, Alu::Bitcast)) && isScalar(cast.getOperand(0).getType());)
    x = cast.getOperand(0);
  return x;
}

/// The word that the scalar `x` is a truncation of, or null.
Value findWord(Value x) {
  auto op = skipCasts(x).getDefiningOp<AluOp>();
  bool truncates = op && isResize(op.getOpcode()) && op.getOperand(0).getType().isInteger(32) &&
                   !bitEnumContainsAny(op.getFlags(), AluFlags::Saturate);
  return truncates ? op.getOperand(0) : nullptr;
}

Value widenScalar(Builder &b, Value x, Fill fill) {
  if (fill == Fill::Float)
    return b.half2f(widenScalar(b, x, Fill::Any));
  if (skipCasts(x).getDefiningOp<UndefOp>())
    return fill == Fill::Any ? b.undef(b.getInt(32)) : b.i32(0);
  Value word = findWord(x);
  if (!word)
    return resize(b, asInteger(b, skipCasts(x)), 32, fill == Fill::Sign);
  if (fill == Fill::Sign)
    return b.ibit_extract(word, 0, getWidth(x));
  return fill == Fill::Zero ? b.iand(word, llvm::maxUIntN(getWidth(x))) : word;
}

Value widen(Builder &b, Value x, Fill fill) {
  return b.map(getNumComponents(x.getType()),
               [&](unsigned i) { return widenScalar(b, b.extract(x, i), fill); });
}

/// Takes words, or floats that are rounded to halves.
Value narrow(Builder &b, Value wide, Type type) {
  return b.map(getNumComponents(type), [&](unsigned i) {
    Value x = b.extract(wide, i), word = isFloat(x.getType()) ? b.f2half(x) : x;
    return b.as(getScalarType(type), resize(b, word, getWidth(type)));
  });
}

class Widener {
public:
  explicit Widener(bool also16) : also16(also16) {}

  bool isNarrow(Type type) const {
    if (isa<Float32Type>(type))
      return false;
    Type scalar = getScalarType(type);
    unsigned width = isa<IntegerType, Float16Type>(scalar) ? getWidth(scalar) : 0;
    return width == 8 || (also16 && width == 16);
  }

  Value operator()(Builder &b, AluOp op) const {
    if (!isNarrow(op.getType()) && !isNarrow(op.getOperand(0).getType()))
      return nullptr;
    if (op.getOpcode() == Alu::Bitcast)
      return expandBitcast(b, op.getOperand(0), op);
    if (op.getOpcode() == Alu::FDot)
      return compute(b, op, {op.getOperand(0), op.getOperand(1)});
    return isBridge(op)
               ? nullptr
               : mapComponents(b, op, [&](ArrayRef<Value> args) { return compute(b, op, args); });
  }

  // switch(x) -> switch(x & 0xff)
  LogicalResult lowerSwitch(Builder &b, SwitchOp op) const {
    if (!isNarrow(op.getSelector().getType()))
      return failure();
    Value selector = widen(b, op.getSelector(), Fill::Zero);
    b.rewriter.modifyOpInPlace(op, [&] { op.getSelectorMutable().assign(selector); });
    return success();
  }

  Value operator()(Builder &b, DerivativeOp op) const {
    if (!isNarrow(op.getType()))
      return nullptr;
    Value x = widen(b, op.getValue(), Fill::Float);
    return narrow(b, b.make<DerivativeOp>(x.getType(), op.getKind(), x), op.getType());
  }

  Value operator()(Builder &b, SubgroupOp op) const {
    if (op.getKind() == Subgroup::Elect || !isNarrow(op.getOperand(0).getType()))
      return nullptr;
    SmallVector<Value, 2> args(op.getArgs());
    if (op.getKind() == Subgroup::AllEqual) {
      args[0] = widen(b, args[0], isFloat(args[0].getType()) ? Fill::Float : Fill::Zero);
      return b.make<SubgroupOp>(op.getType(), op.getKind(), args);
    }
    args[0] = widen(b, args[0], Fill::Any);
    return narrow(b, b.make<SubgroupOp>(args[0].getType(), op.getKind(), args), op.getType());
  }

  // Minima and maxima are taken at the top of the word, where their identities are the narrow ones.
  Value operator()(Builder &b, ScanOp op) const {
    if (!isNarrow(op.getType()))
      return nullptr;
    bool compares = op.getCombine() >= Combine::Imin && op.getCombine() <= Combine::Umax;
    unsigned rest = 32 - getWidth(op.getType());
    Value x = widen(b, op.getValue(), isFloat(op.getType()) ? Fill::Float : Fill::Any);
    x = b.make<ScanOp>(x.getType(), op.getKind(), op.getCombine(), compares ? b.ishl(x, rest) : x,
                       op.getCluster());
    return narrow(b, compares ? b.ushr(x, rest) : x, op.getType());
  }

private:
  /// Whether `op` is a conversion that `widen` or `narrow` would only make again.
  static bool isBridge(AluOp op) {
    Value x = op.getOperand(0);
    if (!isResize(op.getOpcode()) || bitEnumContainsAny(op.getFlags(), AluFlags::Saturate))
      return false;
    return x.getType().isInteger(32) ||
           (op.getType().isInteger(32) && !findWord(x) && !skipCasts(x).getDefiningOp<UndefOp>());
  }

  // op(x, y) -> narrow(op(widen(x), widen(y)))
  Value compute(Builder &b, AluOp op, ArrayRef<Value> args) const {
    Alu opcode = op.getOpcode();
    Type type = getScalarType(op.getType());
    if (Value expanded = expandConversion(b, args[0], op))
      return expanded;
    if (opcode == Alu::FNeg || opcode == Alu::FAbs) {
      Value bits = widen(b, args[0], Fill::Any);
      return narrow(b, opcode == Alu::FNeg ? b.ixor(bits, 0x8000) : b.iand(bits, 0x7fff), type);
    }

    bool truncates = isResize(opcode) && getWidth(type) <= getWidth(args[0]);
    Fill fill = truncates ? Fill::Any : getFill(opcode);
    SmallVector<Value, kMaxAluArgs> wide;
    for (Value arg : args)
      wide.push_back(isNarrow(arg.getType()) ? widen(b, arg, fill) : arg);
    if (opcode == Alu::IShl || opcode == Alu::IShr || opcode == Alu::UShr)
      wide[1] = b.iand(wide[1], getWidth(type) - 1);
    if (!isNarrow(type))
      return b.alu(opcode, type, wide, op.getFlags());
    Type word = isFloat(type) && opcode != Alu::Select ? b.getFloat(32) : b.getInt(32);
    return narrow(b, b.alu(opcode, word, wide, op.getFlags()), type);
  }

  bool also16;
};

struct WidenSwitch : OpRewritePattern<SwitchOp> {
  WidenSwitch(MLIRContext *context, Widener widener)
      : OpRewritePattern(context, kRetypeBenefit), widener(widener) {}

  LogicalResult matchAndRewrite(SwitchOp op, PatternRewriter &rewriter) const override {
    Builder b(rewriter, op);
    return widener.lowerSwitch(b, op);
  }

  Widener widener;
};

} // namespace

void populateLowerBitSizePatterns(RewritePatternSet &patterns, bool also16) {
  Widener widener(also16);
  populateLowerAluPatterns(patterns, kExpandedFirst,
                           [=](AluOp op) { return widener.isNarrow(op.getType()); });
  for (unsigned i = 0; i < kNumAlu; ++i) {
    char letter = llvm::toLower(kAluInfos[i].args[0].letter);
    bool canBeNarrow = letter == 'f' ? also16 || llvm::isUpper(kAluInfos[i].result.letter)
                                     : letter != 's' && letter != 'w';
    if (canBeNarrow && !llvm::is_contained(kExpandedFirst, Alu(i)))
      addLowering(patterns, Alu(i), widener, kRetypeBenefit);
  }
  addLowering<DerivativeOp>(patterns, widener);
  addLowering<SubgroupOp>(patterns, widener);
  addLowering<ScanOp>(patterns, widener);
  patterns.add<WidenSwitch>(patterns.getContext(), widener);

  MergeLowering merges;
  merges.getTypes = [=](Type type) -> SmallVector<Type> {
    if (!widener.isNarrow(type))
      return {};
    return {getVectorType(IntegerType::get(type.getContext(), 32), getNumComponents(type))};
  };
  merges.split = [](Builder &b, Value x) { return SmallVector<Value>{widen(b, x, Fill::Any)}; };
  merges.join = [](Builder &b, Type type, ValueRange words) { return narrow(b, words[0], type); };
  populateMergePatterns(patterns, merges);
}

} // namespace tepui::nir
