// Finds the chip that a shader is lowered for.

#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {

StringRef getChipName(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto name = dyn_cast_if_present<StringAttr>(op->getDiscardableAttr(kChipName)))
      return name;
  return kDefaultChip;
}

const Chip &getChip(nir::Builder &b) {
  const Chip *chip = findChip(getChipName(b.rewriter.getInsertionBlock()->getParentOp()));
  return chip ? *chip : *findChip(kDefaultChip);
}

} // namespace tepui::r600
