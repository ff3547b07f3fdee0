// Fetches the uniforms that the constant cache cannot reach: it takes only constant addresses.

#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::r600 {

/// Whether a shift or a constant factor shows in each term that the value is such a multiple.
static bool isPlainMultiple(Value value, unsigned shift, unsigned depth = 4) {
  if (std::optional<uint64_t> known = nir::getConstant(value))
    return unsigned(llvm::countr_zero(*known)) >= shift;
  if (nir::AluOp op = nir::matchAlu(value, Alu::IShl))
    return nir::getConstant(op.getOperand(1)).value_or(0) % 32 >= shift;
  if (nir::AluOp op = nir::matchAlu(value, Alu::IMul))
    return isPlainMultiple(op.getOperand(1), shift, 0);
  nir::AluOp sum = depth ? nir::matchAlu(value, Alu::IAdd) : nullptr;
  return sum && llvm::all_of(sum.getArgs(),
                             [&](Value term) { return isPlainMultiple(term, shift, depth - 1); });
}

Value divideExactly(nir::Builder &b, Value offset, unsigned shift) {
  auto op = offset.getDefiningOp<nir::AluOp>();
  if (!op || !isPlainMultiple(offset, shift))
    return b.ishr(offset, shift);
  Value left = op.getOperand(0), right = op.getOperand(1);
  if (op.getOpcode() == Alu::IShl)
    return b.ishl(left, *nir::getConstant(right) % 32 - shift);
  if (op.getOpcode() == Alu::IAdd)
    left = divideExactly(b, left, shift);
  return b.apply(op.getOpcode(), {left, divideExactly(b, right, shift)});
}

// load_mem ubo[base + offset] -> VFETCH((base + offset) / 16)[(base + offset) / 4 % 4]
static Value lowerLoad(nir::Builder &b, nir::LoadMemOp op) {
  if ((op.getMode() != nir::Mode::Ubo && op.getMode() != nir::Mode::PushConstant) ||
      !hasWords(op.getType()))
    return nullptr;
  auto descriptor = op.getBuffer().getDefiningOp<nir::DescriptorOp>();
  constexpr uint32_t kReach = 65536;
  if (!descriptor || (nir::getConstant(descriptor.getIndex()) && op.getBase() < kReach - 16 &&
                      nir::getConstant(op.getOffset()) == 0u))
    return nullptr;
  auto fetch = [&](Value index, uint32_t base) {
    Instruction instruction = fetchWords(4);
    instruction.base = base % kReach;
    return emitFour(b, instruction, nir::getScalarType(op.getType()),
                    {b.iadd(index, base / kReach * (kReach / 16))}, op.getBuffer());
  };
  return b.map(nir::getNumComponents(op.getType()), [&](unsigned i) {
    uint32_t base = op.getBase() + 4 * i;
    if (op.getAlign() >= 16 || nir::getConstant(op.getOffset()) == 0u)
      return b.extract(fetch(divideExactly(b, op.getOffset(), 4), base & ~15), base / 4 % 4);
    Value word = b.iadd(divideExactly(b, op.getOffset(), 2), base / 4);
    Value words = fetch(b.ushr(word, 2), 0), isEven = b.ieq(b.iand(word, 1), 0);
    auto pick = [&](unsigned pair) {
      return b.select(isEven, b.extract(words, pair), b.extract(words, pair + 1));
    };
    Value low = pick(0), high = pick(2);
    return b.select(b.ieq(b.iand(word, 2), 0), low, high);
  });
}

void populateLowerUboPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::LoadMemOp>(patterns, lowerLoad);
}

} // namespace tepui::r600
