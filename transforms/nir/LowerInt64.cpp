// Computes with 64-bit integers on pairs of words.
//
// Each lowered op joins its words by a bitcast, and the next looks behind that, so the casts die
// except where a store or the like needs one.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Expansion.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {
namespace {

Value join(Builder &b, Value low, Value high) { return join(b, b.getInt(64), {low, high}); }
Value low(Builder &b, Value x) { return split(b, x).low; }
Value high(Builder &b, Value x) { return split(b, x).high; }

template <Alu Opcode>
Value bitwise(Builder &b, Value x, Value y) {
  return join(b, b.apply(Opcode, {low(b, x), low(b, y)}),
              b.apply(Opcode, {high(b, x), high(b, y)}));
}

Value inot(Builder &b, Value x) { return join(b, b.inot(low(b, x)), b.inot(high(b, x))); }

Value select(Builder &b, Value condition, Value x, Value y) {
  return join(b, b.select(condition, low(b, x), low(b, y)),
              b.select(condition, high(b, x), high(b, y)));
}

Value iadd(Builder &b, Value x, Value y) {
  auto [x0, x1] = split(b, x);
  auto [y0, y1] = split(b, y);
  return join(b, b.iadd(x0, y0), b.iadd(b.iadd(x1, y1), b.uadd_carry(x0, y0)));
}

Value isub(Builder &b, Value x, Value y) {
  auto [x0, x1] = split(b, x);
  auto [y0, y1] = split(b, y);
  return join(b, b.isub(x0, y0), b.isub(b.isub(x1, y1), b.usub_borrow(x0, y0)));
}

Value ineg(Builder &b, Value x) { return isub(b, b.constant(x.getType(), 0), x); }
Value iabs(Builder &b, Value x) { return select(b, b.ilt(x, 0), ineg(b, x), x); }

Value imul(Builder &b, Value x, Value y) {
  auto [x0, x1] = split(b, x);
  auto [y0, y1] = split(b, y);
  return join(b, b.imul(x0, y0),
              b.iadd(b.umul_high(x0, y0), b.iadd(b.imul(x0, y1), b.imul(x1, y0))));
}

//===-- Comparisons -------------------------------------------------------------------------===//

Value ieq(Builder &b, Value x, Value y) {
  return b.iand(b.ieq(low(b, x), low(b, y)), b.ieq(high(b, x), high(b, y)));
}

Value ine(Builder &b, Value x, Value y) {
  return b.ior(b.ine(low(b, x), low(b, y)), b.ine(high(b, x), high(b, y)));
}

// The high words decide unless they are equal. The low ones have no sign.
template <Alu High, Alu Low>
Value compare(Builder &b, Value x, Value y) {
  auto [x0, x1] = split(b, x);
  auto [y0, y1] = split(b, y);
  if (getConstant(y0) == 0)
    return b.apply(High, {x1, y1});
  return b.select(b.ieq(x1, y1), b.apply(Low, {x0, y0}), b.apply(High, {x1, y1}));
}

template <Alu Compare>
Value choose(Builder &b, Value x, Value y) {
  return select(b, b.apply(Compare, {x, y}), x, y);
}

//===-- Shifts and bits ---------------------------------------------------------------------===//

/// Shifts of words take `n` modulo 32; this says whether the words also change places.
Value movesWord(Builder &b, Value n) { return b.ine(b.iand(n, 32), 0); }

/// The bits that a shift by `n` moves into the other word. No one shift gives none when `n` is 0.
Value crossing(Builder &b, Alu back, Value word, Value n) {
  if (getConstant(n).value_or(0) % 32)
    return b.apply(back, {word, b.iand(b.ineg(n), 31)});
  return b.apply(back, {b.apply(back, {word, 1}), b.inot(n)});
}

Value ishl(Builder &b, Value x, Value n) {
  auto [x0, x1] = split(b, x);
  Value near = b.ishl(x0, n), far = b.ior(b.ishl(x1, n), crossing(b, Alu::UShr, x0, n));
  return join(b, b.select(movesWord(b, n), 0, near), b.select(movesWord(b, n), near, far));
}

template <Alu Opcode>
Value shiftRight(Builder &b, Value x, Value n) {
  auto [x0, x1] = split(b, x);
  Value near = b.apply(Opcode, {x1, n}), far = b.ior(b.ushr(x0, n), crossing(b, Alu::IShl, x1, n));
  Value fill = Opcode == Alu::IShr ? b.ishr(x1, 31) : b.i32(0);
  return join(b, b.select(movesWord(b, n), near, far), b.select(movesWord(b, n), fill, near));
}

Value bitCount(Builder &b, Value x) {
  return b.iadd(b.bit_count(low(b, x)), b.bit_count(high(b, x)));
}

Value bitReverse(Builder &b, Value x) {
  return join(b, b.bit_reverse(high(b, x)), b.bit_reverse(low(b, x)));
}

// Setting bit 5 adds 32 to a place, and leaves -1 as it is.
Value findLsb(Builder &b, Value x) {
  return b.umin(b.find_lsb(low(b, x)), b.ior(b.find_lsb(high(b, x)), 32));
}

Value ufindMsb(Builder &b, Value x) {
  return b.imax(b.ufind_msb(low(b, x)), b.ior(b.ufind_msb(high(b, x)), 32));
}

//===-- Division ----------------------------------------------------------------------------===//

// Long division, a bit at a time. The quotient moves in from below as the dividend moves out.
Value divide(Builder &b, Value x, Value y, bool wantsRemainder) {
  Value zero = b.constant(x.getType(), 0);
  return buildOpenLoop(b, x.getType(), {x, zero, b.i32(64)}, [&](ValueRange carried) {
    Value bits = carried[0], left = b.isub(carried[2], 1);
    Value rest = b.ior(b.ishl(carried[1], 1), b.ushr(bits, 63)), fits = b.uge(rest, y);
    bits = b.ior(b.ishl(bits, 1), resize(b, fits, 64));
    rest = b.select(fits, b.isub(rest, y), rest);
    breakIf(b, b.ieq(left, 0), wantsRemainder ? rest : bits);
    return SmallVector<Value, 2>{bits, rest, left};
  });
}
Value udiv(Builder &b, Value x, Value y) { return divide(b, x, y, false); }
Value umod(Builder &b, Value x, Value y) { return divide(b, x, y, true); }

//===-- Conversions -------------------------------------------------------------------------===//

Value resizeInteger(Builder &b, Value x, AluOp op) {
  bool isSigned = op.getOpcode() == Alu::I2I;
  unsigned width = getWidth(op.getType());
  if (width < 64)
    return resize(b, low(b, x), width);
  if (getWidth(x) == 64)
    return x;
  Value word = resize(b, x, 32, isSigned);
  return join(b, word, isSigned ? b.ishr(word, 31) : b.i32(0));
}

// A double holds each word exactly. For less, the top 32 bits are converted, with the lowest of
// them set if any below is, which rounds as the whole would.
Value integerToFloat(Builder &b, Value x, AluOp op) {
  Type type = getScalarType(op.getType());
  b.exactness = AluFlags::Exact;
  if (type.isF64())
    return b.fadd(b.fmul(b.convert(op.getOpcode(), type, high(b, x)), 0x1p32),
                  b.convert(Alu::U2F, type, low(b, x)));
  bool isSigned = op.getOpcode() == Alu::I2F;
  Value magnitude = isSigned ? b.iabs(x) : x, shift = b.iadd(b.ufind_msb(high(b, magnitude)), 1);
  Value sticky = resize(b, b.ine(b.ubit_extract(low(b, magnitude), 0, shift), 0), 32);
  Value top = b.convert(Alu::U2F, b.getFloat(32), b.ior(low(b, b.ushr(magnitude, shift)), sticky));
  Value result = b.convert(Alu::F2F, type, b.fmul(top, getPowerOfTwo(b, top.getType(), shift)));
  return isSigned ? b.select(b.ilt(x, 0), b.fneg(result), result) : result;
}

// high = trunc(|x| / 2^32), low = |x| - high * 2^32
Value floatToInteger(Builder &b, Value x, AluOp op) {
  b.exactness = AluFlags::Exact;
  if (x.getType().isF16())
    x = b.convert(Alu::F2F, b.getFloat(32), x);
  Value magnitude = b.fabs(x), top = b.ftrunc(b.fmul(magnitude, 0x1p-32));
  Value result = join(b, b.convert(Alu::F2U, b.getInt(32), b.fsub(magnitude, b.fmul(top, 0x1p32))),
                      b.convert(Alu::F2U, b.getInt(32), top));
  return op.getOpcode() == Alu::F2I ? b.select(b.flt(x, 0), b.ineg(result), result) : result;
}

// bitcast(join(low, high)) -> bitcast(vec(low, high))
Value bitcast(Builder &b, Value x, AluOp op) {
  if (AluOp source = matchAlu(x, Alu::Bitcast); source && x.getType().isInteger(64))
    return b.as(op.getType(), source.getOperand(0));
  return expandBitcast(b, x, op);
}

constexpr Expansion kExpansions[] = {
    {Alu::IAnd, bitwise<Alu::IAnd>},
    {Alu::IOr, bitwise<Alu::IOr>},
    {Alu::IXor, bitwise<Alu::IXor>},
    {Alu::INot, inot},
    {Alu::Select, select},
    {Alu::IAdd, iadd},
    {Alu::ISub, isub},
    {Alu::INeg, ineg},
    {Alu::IAbs, iabs},
    {Alu::IMul, imul},
    {Alu::IEq, ieq},
    {Alu::INe, ine},
    {Alu::ILt, compare<Alu::ILt, Alu::ULt>},
    {Alu::IGe, compare<Alu::IGe, Alu::UGe>},
    {Alu::ULt, compare<Alu::ULt, Alu::ULt>},
    {Alu::UGe, compare<Alu::UGe, Alu::UGe>},
    {Alu::IMin, choose<Alu::ILt>},
    {Alu::IMax, choose<Alu::IGe>},
    {Alu::UMin, choose<Alu::ULt>},
    {Alu::UMax, choose<Alu::UGe>},
    {Alu::IShl, ishl},
    {Alu::IShr, shiftRight<Alu::IShr>},
    {Alu::UShr, shiftRight<Alu::UShr>},
    {Alu::BitCount, bitCount},
    {Alu::BitReverse, bitReverse},
    {Alu::FindLsb, findLsb},
    {Alu::UFindMsb, ufindMsb},
    {Alu::UDiv, udiv},
    {Alu::UMod, umod},
    {Alu::IDiv, expandIdiv},
    {Alu::IRem, expandIrem},
    {Alu::I2I, resizeInteger},
    {Alu::U2U, resizeInteger},
    {Alu::I2F, integerToFloat},
    {Alu::U2F, integerToFloat},
    {Alu::F2I, floatToInteger},
    {Alu::F2U, floatToInteger},
    {Alu::Bitcast, bitcast},
};

bool isWide(Type type) { return getScalarType(type).isInteger(64); }
bool worksOnWide(AluOp op) { return isWide(op.getType()) || isWide(op.getOperand(0).getType()); }

// switch(x) case [a] ... case [b] ... -> switch(x == a ? 0 : x == b ? 1 : 2) case [0] ... case [1]
LogicalResult lowerSwitch(SwitchOp op, PatternRewriter &rewriter) {
  if (!isWide(op.getSelector().getType()))
    return failure();
  Builder b(rewriter, op);
  Value index = b.i32(op.getLabels().size());
  for (auto [i, label] : llvm::enumerate(op.getLabels()))
    index = b.select(b.ieq(op.getSelector(), label), i, index);
  rewriter.modifyOpInPlace(op, [&] {
    op.getSelectorMutable().assign(index);
    op.setLabels(llvm::to_vector(llvm::seq<int64_t>(op.getLabels().size())));
  });
  return success();
}

MergeLowering getMergeLowering() {
  MergeLowering merges;
  merges.getTypes = [](Type type) {
    if (!isWide(type))
      return SmallVector<Type>();
    return SmallVector<Type>(size_t(2) * getNumComponents(type),
                             IntegerType::get(type.getContext(), 32));
  };
  merges.split = [](Builder &b, Value x) {
    SmallVector<Value> words;
    for (unsigned i = 0; i < getNumComponents(x.getType()); ++i) {
      Pair pair = split(b, b.extract(x, i));
      words.append({pair.low, pair.high});
    }
    return words;
  };
  merges.join = [](Builder &b, Type type, ValueRange words) {
    return b.map(getNumComponents(type),
                 [&](size_t i) { return join(b, words[2 * i], words[2 * i + 1]); });
  };
  return merges;
}

} // namespace

void populateLowerInt64Patterns(RewritePatternSet &patterns) {
  // The rest are expanded at 64 bits first, and so are rounding modes and saturation.
  SmallVector<Alu> rest = {Alu::I2I, Alu::U2U, Alu::I2F, Alu::U2F, Alu::F2I, Alu::F2U};
  for (const Expansion &expansion : getIntegerExpansions())
    if (llvm::none_of(kExpansions, [&](auto &own) { return own.opcode == expansion.opcode; }))
      rest.push_back(expansion.opcode);
  populateLowerAluPatterns(patterns, rest, worksOnWide);
  for (const Expansion &expansion : kExpansions)
    addExpansion(patterns, expansion, kRetypeBenefit, worksOnWide);
  patterns.add(lowerSwitch, kRetypeBenefit);
  populateMergePatterns(patterns, getMergeLowering());
}

} // namespace tepui::nir
