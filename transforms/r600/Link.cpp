// Gives the stages of a pipeline the options that follow from one another, and fits their varyings.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Stage;

namespace tepui::r600 {

static bool readsPrimitiveId(nir::ShaderOp shader) {
  auto find = [](nir::SystemValueOp op) {
    return WalkResult(success(op.getKind() != nir::SystemValue::PrimitiveId));
  };
  return shader.walk(find).wasInterrupted();
}

LogicalResult linkStages(ArrayRef<nir::ShaderOp> shaders) {
  Tessellation::Domain domain = Tessellation::NoDomain;
  for (nir::ShaderOp shader : shaders)
    domain = std::max(domain, getDomain(shader));
  std::optional<uint32_t> firstCounter;
  bool hasBackColors = false;
  for (size_t i = 0; i < shaders.size(); ++i) {
    nir::ShaderOp shader = shaders[i], next = i + 1 < shaders.size() ? shaders[i + 1] : nullptr;
    FailureOr<Options> options = getOptions(shader);
    if (shader.getStage() == Stage::Kernel && !next)
      break;
    // Counters and varyings must have their sizes, and their uses must be in sight.
    if (failed(options) || failed(nir::specialize(shader)) || failed(nir::inlineCalls(shader)))
      return failure();
    if (next && (next.getStage() <= shader.getStage() || next.getStage() > Stage::Fragment))
      return emitError(next.getLoc(), "linked shaders must be in the order of their stages");
    if (next && (shader.getStage() == Stage::Vertex || shader.getStage() == Stage::TessEval)) {
      options->role = next.getStage() < Stage::Geometry    ? Role::Local
                      : next.getStage() == Stage::Geometry ? Role::Export
                                                           : Role::Rasterizer;
      options->exportPrimitiveId |= options->role == Role::Rasterizer && readsPrimitiveId(next);
    }
    if (domain)
      options->tessellationDomain = domain;
    hasBackColors |= shader.getStage() == Stage::Fragment && !options->twoSidedColors.empty();
    firstCounter = firstCounter.value_or(options->firstCounter);
    if (!options->isDefault() || shader->getParentOp()->hasAttr(kOptionsName) ||
        shader->hasAttr(kOptionsName))
      shader->setDiscardableAttr(kOptionsName, toAttribute(shader.getContext(), *options));
  }
  // No variable of the fragment shader names the back colours.
  for (size_t i = shaders.size() - hasBackColors; i > 1; --i)
    nir::linkVaryings(shaders[i - 2], shaders[i - 1]);
  return placeCounters(shaders, firstCounter.value_or(0));
}

} // namespace tepui::r600
