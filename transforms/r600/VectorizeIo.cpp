// Prepares inputs and outputs for the conversion, which merges those that share a slot into one
// register. So each needs a constant slot, and an output one last value.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Mode;
using tepui::nir::Stage;

namespace tepui::r600 {

/// Later stages read their inputs from memory, by address.
static bool hasInputsInRegisters(Stage stage) {
  return stage == Stage::Vertex || stage == Stage::Fragment;
}

void vectorizeIo(nir::ShaderOp shader, bool isPlain) {
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    if (var.getMode() != Mode::Input && var.getMode() != Mode::Output)
      continue;
    var.setDriverLocation(var.getBuiltin() == nir::Builtin::None && var.getLocation() != nir::kNone
                              ? var.getLocation()
                              : 0);
    // Cull distances are the last of the eight, so that where they are does not depend on whether a
    // stage declares clip distances.
    if (var.getBuiltin() == nir::Builtin::CullDistance) {
      unsigned first = kMaxDistances - llvm::popcount(getDistanceMask(var));
      var.setDriverLocation(first / 4);
      var.setComponent(first % 4);
    }
  }
  nir::lowerIoToTemporaries(shader, !isPlain || shader.getStage() == Stage::Geometry,
                            hasInputsInRegisters(shader.getStage())
                                ? nir::Modes{Mode::Input, Mode::Output}
                                : nir::Modes{Mode::Output});
}

// load_io v[base + i] -> i == 1 ? load_io v[base + 1] : load_io v[base], and so on.
// These are left where the input is interpolated explicitly, which a copy cannot be.
static Value selectSlot(nir::Builder &b, nir::LoadIoOp op) {
  if (nir::getConstant(op.getOffset()) == 0u || op.getAt() == nir::IoAt::Vertex)
    return nullptr;
  nir::VarOp var = nir::getVariable(op.getVar());
  uint64_t end = uint64_t(var.getDriverLocation()) + nir::getSize(var, nir::Unit::Slots);
  if (var.getMode() != Mode::Input || end > kLocations ||
      !hasInputsInRegisters(op->getParentOfType<nir::ShaderOp>().getStage()))
    return nullptr;
  Value result;
  for (uint32_t slot = op.getBase(); slot < end; ++slot) {
    Value one = b.make<nir::LoadIoOp>(op.getType(), op.getAt(), var, b.i32(0), op.getWhere(), slot,
                                      op.getComponent());
    result = result ? b.select(b.ieq(op.getOffset(), slot - op.getBase()), one, result) : one;
  }
  return result;
}

void populateVectorizeIoPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::LoadIoOp>(patterns, selectSlot);
}

} // namespace tepui::r600
