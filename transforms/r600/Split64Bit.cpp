// Turns 64-bit values into pairs of words. Doubles use the instructions that the chip has for them,
// and integers for the rest.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Expansion.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::r600 {
namespace {

using O = AluOpcode;

bool isDouble(Type type) { return nir::getScalarType(type).isF64(); }

Value emitDouble(nir::Builder &b, O opcode, ArrayRef<Arg> args) {
  Instruction instruction(opcode);
  // With three sources, each slot writes a register.
  instruction.mask = getInfo(opcode).hasModifiers() ? 3 : 15;
  SmallVector<Type, 4> words(llvm::popcount(unsigned(instruction.mask)), b.getInt(32));
  Operation *op = emit<AluOp>(b, instruction, words, args).getDefiningOp();
  return nir::join(b, b.getFloat(64), {op->getResult(0), op->getResult(1)});
}

Value emitWord(nir::Builder &b, O opcode, Type type, ArrayRef<Arg> args) {
  Instruction instruction(opcode);
  instruction.mask = 1;
  return emit<AluOp>(b, instruction, type, args);
}

/// The sources of each slot in turn: the high words, and in the last slot the low ones.
Args placeWords(nir::Builder &b, O opcode, ArrayRef<Value> doubles) {
  Args args;
  unsigned lanes = getInfo(opcode).slots(Generation::Evergreen) == Slots::Four ? 4 : 2;
  while (lanes--)
    for (Value x : doubles)
      args.push_back(lanes ? nir::split(b, x).high : nir::split(b, x).low);
  return args;
}

constexpr std::pair<Alu, O> kInstructions[] = {
    {Alu::FAdd, O::ADD_64},  {Alu::FMul, O::MUL_64},  {Alu::FFma, O::FMA_64},
    {Alu::FMin, O::MIN_64},  {Alu::FMax, O::MAX_64},  {Alu::FEq, O::SETE_64},
    {Alu::FNe, O::SETNE_64}, {Alu::FGe, O::SETGE_64}, {Alu::FLt, O::SETGT_64},
};

// fadd(x, y) -> join(ADD_64(x.high, y.high, x.low, y.low))
Value lowerArithmetic(nir::Builder &b, nir::AluOp op, O opcode) {
  if (!isDouble(op.getOperand(0).getType()) || !hasInstruction(getChip(b), opcode))
    return nullptr;
  return nir::mapComponents(b, op, [&](ArrayRef<Value> x) {
    // The hardware has "greater" where nir has "less".
    Args args =
        opcode == O::SETGT_64 ? placeWords(b, opcode, {x[1], x[0]}) : placeWords(b, opcode, x);
    return isDouble(op.getType()) ? emitDouble(b, opcode, args)
                                  : emitWord(b, opcode, b.getInt(1), args);
  });
}

Value extend(nir::Builder &b, Value single) {
  return emitDouble(b, O::FLT32_TO_FLT64, {single, Arg::literal(0)});
}

// i2f(x) -> f2f(i2f(x & ~255)) + f2f(i2f(x & 255)), since a float holds either part exactly
Value convertWord(nir::Builder &b, Alu opcode, Value x) {
  auto convertPart = [&](uint32_t mask) {
    return extend(b, b.convert(opcode, b.getFloat(32), b.iand(x, mask)));
  };
  b.exactness = nir::AluFlags::Exact;
  Value high = convertPart(~255u);
  return b.fadd(high, convertPart(255));
}

Value lowerConversion(nir::Builder &b, nir::AluOp op) {
  Type from = nir::getScalarType(op.getOperand(0).getType()), to = nir::getScalarType(op.getType());
  bool widens = to.isF64() && nir::getWidth(from) == 32, narrows = from.isF64() && to.isF32();
  if ((!widens && !narrows) || !getChip(b).is(Chip::Doubles) ||
      bitEnumClear(op.getFlags(), nir::AluFlags::Exact) != nir::AluFlags::None)
    return nullptr;
  return nir::mapComponents(b, op, [&](ArrayRef<Value> x) {
    if (narrows)
      return emitWord(b, O::FLT64_TO_FLT32, to, placeWords(b, O::FLT64_TO_FLT32, x));
    return from.isF32() ? extend(b, x[0]) : convertWord(b, op.getOpcode(), x[0]);
  });
}

//===-- What only moves bits ----------------------------------------------------------------===//

Type getBitsType(Type type) {
  return nir::getVectorType(IntegerType::get(type.getContext(), 64), nir::getNumComponents(type));
}

// select(c, x, y) : f64 -> bitcast(select(c, bitcast(x), bitcast(y)) : i64)
Value lowerSelect(nir::Builder &b, nir::AluOp op) {
  if (!isDouble(op.getType()))
    return nullptr;
  Type bits = getBitsType(op.getType());
  Value x = b.as(bits, op.getOperand(1)), y = b.as(bits, op.getOperand(2));
  return b.as(op.getType(), b.select(op.getOperand(0), x, y));
}

nir::MergeLowering getMergeLowering() {
  nir::MergeLowering merges;
  merges.getTypes = [](Type type) {
    return isDouble(type) ? SmallVector<Type>{getBitsType(type)} : SmallVector<Type>();
  };
  merges.split = [](nir::Builder &b, Value x) {
    return SmallVector<Value>{b.as(getBitsType(x.getType()), x)};
  };
  merges.join = [](nir::Builder &b, Type type, ValueRange bits) { return b.as(type, bits[0]); };
  return merges;
}

} // namespace

void populateSplit64BitPatterns(RewritePatternSet &patterns) {
  // Among equal benefits, the first pattern wins.
  constexpr unsigned kBenefit = nir::kExpandBenefit + 1;
  for (auto row : kInstructions)
    nir::addLowering(
        patterns, row.first,
        [row](nir::Builder &b, nir::AluOp op) { return lowerArithmetic(b, op, row.second); },
        kBenefit);
  for (Alu opcode : {Alu::F2F, Alu::I2F, Alu::U2F})
    nir::addLowering(patterns, opcode, lowerConversion, kBenefit);
  nir::addLowering(patterns, Alu::Select, lowerSelect, kBenefit);
  nir::populateMergePatterns(patterns, getMergeLowering());
  nir::populateLowerFp64Patterns(patterns, {});
  nir::populateLowerInt64Patterns(patterns);
  nir::populateLowerAluPatterns(patterns, {Alu::PackHalf2x16, Alu::UnpackHalf2x16});
  populateWordAccessPatterns(patterns, [](nir::Shape shape) {
    return shape.width == 64 || (shape.width == 32 && shape.count > 4);
  });
}

void populateWidenPatterns(RewritePatternSet &patterns) {
  nir::populateLowerBitSizePatterns(patterns, /*also16=*/true);
  nir::populateSplitUnalignedPatterns(patterns, /*enough=*/4);
  populateWordAccessPatterns(patterns, [](nir::Shape shape) { return isNarrow(shape); });
}

} // namespace tepui::r600
