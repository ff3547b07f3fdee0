// Moves large local variables that are indexed indirectly to scratch memory.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {

static bool holdsHandles(Type type) {
  auto record = dyn_cast<StructType>(type = stripArrays(type));
  return record ? llvm::any_of(record.getMembers(), holdsHandles)
                : isa<ImageType, SamplerType, SampledImageType, BufferType>(type);
}

bool lowerVarsToScratch(ShaderOp shader, uint64_t threshold) {
  bool changed = false;
  shader.walk([&](VarOp var) {
    if ((var.getMode() != Mode::Function && var.getMode() != Mode::Private) ||
        holdsHandles(var.getPointee()) || getExtent(var.getPointee()).size <= threshold)
      return;
    VariableUses uses(var);
    if (!uses.isIndirect || uses.escapes)
      return;
    var.getResult().setType(PointerType::get(var.getPointee(), Mode::Scratch));
    setMode(uses.derefs, Mode::Scratch);
    changed = true;
  });
  return changed;
}

} // namespace tepui::nir
