// The ops of a nir shader that concern its interface, found in one walk.

#ifndef TEPUI_TRANSFORMS_DXIL_INVENTORY_H
#define TEPUI_TRANSFORMS_DXIL_INVENTORY_H

#include "tepui/dialects/dxil/Ops.h"
#include "tepui/dialects/nir/Ops.h"

namespace tepui::dxil {

struct Inventory {
  explicit Inventory(mlir::Block &body) { add(body); }

  bool reads(nir::SystemValue value) const { return systemValues >> unsigned(value) & 1; }

  llvm::SmallVector<nir::VarOp, 16> variables;
  llvm::SmallVector<ElementOp, 0> elements;
  /// In program order: system values, inputs and outputs, descriptors, loads of input attachments,
  /// accesses to shared and scratch memory by offset, discards and `nir.is_helper`.
  llvm::SmallVector<mlir::Operation *, 48> accesses;
  /// A bit for each nir::SystemValue that is needed.
  uint64_t systemValues = 0;
  unsigned streams = 0;
  bool hasWaves = false, hasHelperQuery = false;
  /// Whether a barrier orders buffers or images for other workgroups.
  bool hasDeviceFence = false;

private:
  void add(mlir::Block &block);
  bool isAccess(mlir::Operation &op);
};

} // namespace tepui::dxil

#endif
