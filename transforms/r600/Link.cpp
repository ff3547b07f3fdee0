// Gives the stages of a pipeline the options that follow from one another.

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
  for (size_t i = 0; i < shaders.size(); ++i) {
    nir::ShaderOp shader = shaders[i], next = i + 1 < shaders.size() ? shaders[i + 1] : nullptr;
    FailureOr<Options> options = getOptions(shader);
    // The number of counters may depend on a specialization constant.
    if (failed(options) || failed(nir::specialize(shader)))
      return failure();
    if (next && next.getStage() <= shader.getStage())
      return emitError(next.getLoc(), "linked shaders must be in the order of their stages");
    if (next && (shader.getStage() == Stage::Vertex || shader.getStage() == Stage::TessEval)) {
      options->role = next.getStage() < Stage::Geometry    ? Role::Local
                      : next.getStage() == Stage::Geometry ? Role::Export
                                                           : Role::Rasterizer;
      options->exportPrimitiveId |= options->role == Role::Rasterizer && readsPrimitiveId(next);
    }
    if (domain)
      options->tessellationDomain = domain;
    firstCounter = firstCounter.value_or(options->firstCounter);
    if (!options->isDefault() || shader->getParentOp()->hasAttr(kOptionsName) ||
        shader->hasAttr(kOptionsName))
      shader->setDiscardableAttr(kOptionsName, toAttribute(shader.getContext(), *options));
  }
  return placeCounters(shaders, firstCounter.value_or(0));
}

} // namespace tepui::r600
