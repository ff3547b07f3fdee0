// Splits loads and stores into pieces that are aligned to their size.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Patterns.h"

using namespace mlir;

namespace tepui::nir {

/// The bytes in each piece, or 0 if the access is aligned well enough.
template <typename Op>
static uint32_t getPieceSize(Op op, Type type, uint32_t enough) {
  uint32_t align = llvm::MinAlign(op.getAlign(), op.getBase());
  return align < enough && 8 * align < getWidth(type) ? align : 0;
}

// load(address) : i32 -> bitcast(vec(load(address) : i16, load(address + 2) : i16))
static Value splitLoad(Builder &b, LoadMemOp op, uint32_t size) {
  unsigned count = getWidth(op.getType()) / 8 / size;
  return b.map(getNumComponents(op.getType()), [&](unsigned component) {
    Value pieces = b.map(count, [&](unsigned i) {
      return b.make<LoadMemOp>(b.getInt(8 * size), op.getMode(), op.getOffset(), op.getBuffer(),
                               op.getBase() + (component * count + i) * size, op.getAlign(),
                               op.getAccess());
    });
    return b.as(getScalarType(op.getType()), pieces);
  });
}

// store(address, x : i32) -> store(address, bitcast(x)[0] : i16); store(address + 2, ...[1] : i16)
static void splitStore(Builder &b, StoreMemOp op, uint32_t size) {
  Shape shape = getShape(op.getValue().getType());
  unsigned count = shape.width / 8 / size;
  Type type = getVectorType(b.getInt(8 * size), count);
  for (unsigned component = 0; component < shape.count; ++component) {
    Value pieces = b.as(type, b.extract(op.getValue(), component));
    for (unsigned i = 0; i < count; ++i)
      b.make<StoreMemOp>(op.getMode(), op.getOffset(), b.extract(pieces, i), op.getBuffer(),
                         op.getBase() + (component * count + i) * size, op.getAlign(),
                         op.getAccess());
  }
}

void populateSplitUnalignedPatterns(RewritePatternSet &patterns, uint32_t enough) {
  auto lowerLoad = [=](Builder &b, LoadMemOp op) {
    uint32_t size = getPieceSize(op, op.getType(), enough);
    return size ? splitLoad(b, op, size) : nullptr;
  };
  auto lowerStore = [=](Builder &b, StoreMemOp op) {
    uint32_t size = getPieceSize(op, op.getValue().getType(), enough);
    if (size)
      splitStore(b, op, size);
    return size != 0;
  };
  addLowering<LoadMemOp>(patterns, lowerLoad, LoadMemOp::getOperationName(), kExpandBenefit);
  addLowering<StoreMemOp>(patterns, lowerStore, StoreMemOp::getOperationName(), kExpandBenefit);
}

} // namespace tepui::nir
