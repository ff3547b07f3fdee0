// Neither target can end an invocation by a discard alone: it runs on, and its writes are dropped.

#ifndef TEPUI_TRANSFORMS_NIR_TERMINATE_H
#define TEPUI_TRANSFORMS_NIR_TERMINATE_H

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Layout.h"

namespace tepui::nir {

/// Whether `op` picks a descriptor by an index that is not constant. An invocation that should have
/// ended must not get there: its index may be invalid, or be taken for that of the whole wave.
inline bool picksDescriptor(mlir::Operation *op) {
  if (auto descriptor = llvm::dyn_cast<DescriptorOp>(op))
    return !getConstant(descriptor.getIndex());
  if (!llvm::isa<LoadOp, StoreOp, AtomicOp, CopyOp, ArrayLengthOp>(op))
    return false;
  return llvm::any_of(op->getOperands(), [](mlir::Value operand) {
    auto pointer = llvm::dyn_cast<PointerType>(operand.getType());
    if (!pointer || !llvm::is_contained({Mode::Handle, Mode::Ubo, Mode::Ssbo}, pointer.getMode()))
      return false;
    Path path(operand);
    mlir::Type type = llvm::cast<PointerType>(path.root.getType()).getPointee();
    for (size_t i = 0; i < path.indices.size() && llvm::isa<ArrayType>(type);
         ++i, type = getElementType(type))
      if (!getConstant(path.indices[i]))
        return true;
    return false;
  });
}

} // namespace tepui::nir

#endif // TEPUI_TRANSFORMS_NIR_TERMINATE_H
