// Finds the ops of a nir shader that concern its interface.

#include "tepui/transforms/dxil/Inventory.h"

using namespace mlir;

namespace tepui::dxil {

static bool isWordMemory(nir::Mode mode) {
  return mode == nir::Mode::Shared || mode == nir::Mode::Scratch;
}

bool Inventory::isAccess(Operation &op) {
  auto need = [&](nir::SystemValue value) {
    return systemValues |= uint64_t(1) << unsigned(value);
  };
  if (isa<nir::LoadIoOp, nir::StoreIoOp, nir::DescriptorOp, nir::DiscardOp>(op))
    return true;
  if (auto load = dyn_cast<nir::LoadMemOp>(op))
    return isWordMemory(load.getMode());
  if (auto store = dyn_cast<nir::StoreMemOp>(op))
    return isWordMemory(store.getMode());
  if (auto atomic = dyn_cast<nir::AtomicMemOp>(op))
    return isWordMemory(atomic.getMode());
  if (auto value = dyn_cast<nir::SystemValueOp>(op))
    return need(value.getKind());
  if (auto load = dyn_cast<nir::ImageLoadOp>(op))
    return load.getImage().getType().getDim() == nir::Dim::Subpass &&
           need(nir::SystemValue::FragCoord);
  if (isa<nir::IsHelperOp>(op))
    return hasHelperQuery = true;
  if (auto emit = dyn_cast<nir::EmitVertexOp>(op))
    streams |= 1u << std::min(emit.getStream(), 4u);
  if (auto end = dyn_cast<nir::EndPrimitiveOp>(op))
    streams |= 1u << std::min(end.getStream(), 4u);
  if (auto barrier = dyn_cast<nir::BarrierOp>(op))
    hasDeviceFence |=
        barrier.getMemory() == nir::Scope::Device &&
        bitEnumContainsAny(barrier.getMemories(), nir::Memories::Buffer | nir::Memories::Image);
  hasWaves |= isa<nir::SubgroupOp, nir::ScanOp>(op);
  return false;
}

void Inventory::add(Block &block) {
  for (Operation &op : block) {
    if (nir::getAlu(&op) || isa<nir::ConstOp, nir::ExtractOp, nir::VecOp>(op))
      continue;
    if (auto variable = dyn_cast<nir::VarOp>(op))
      variables.push_back(variable);
    else if (isAccess(op))
      accesses.push_back(&op);
    else if (auto element = dyn_cast<ElementOp>(op))
      elements.push_back(element);
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        add(nested);
  }
}

} // namespace tepui::dxil
