// Expands the arithmetic that a target lacks. The formulas are in Expand*.cpp.

#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;

namespace tepui::nir {

static auto getExpansions() {
  return llvm::concat<const Expansion>(getFloatExpansions(), getIntegerExpansions(),
                                       getConversionExpansions());
}

ArrayRef<Alu> getLowerableAlu() {
  static const SmallVector<Alu> opcodes =
      llvm::map_to_vector(getExpansions(), [](const Expansion &one) { return one.opcode; });
  return opcodes;
}

/// Only an exact conversion to a half must round to the nearest.
static bool roundsOrSaturates(AluOp op) {
  return bitEnumClear(op.getFlags(), AluFlags::Exact) != AluFlags::None ||
         (op.isExact() && op.getOpcode() == Alu::F2F && getWidth(op.getType()) == 16);
}

void populateLowerAluPatterns(RewritePatternSet &patterns, ArrayRef<Alu> opcodes,
                              const AluFilter &filter) {
  AluFilter conversionFilter = [=](AluOp op) {
    return roundsOrSaturates(op) && (!filter || filter(op));
  };
  for (const Expansion &expansion : getExpansions()) {
    char result = getInfo(expansion.opcode).result.letter;
    if (llvm::is_contained(opcodes, expansion.opcode))
      addExpansion(patterns, expansion, kExpandBenefit,
                   result == 'F' || result == 'I' ? conversionFilter : filter);
  }
}

} // namespace tepui::nir
