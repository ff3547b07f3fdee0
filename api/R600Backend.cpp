// The compiler's way from nir to R600 objects.

#include "tepui/api/Session.h"
#include "tepui/conversions/nir_to_r600/Passes.h"
#include "tepui/targets/r600/Export.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace tepui {

namespace {
class R600Backend : public Backend {
public:
  void lower(ModuleOp module, const CompileOptions &options, ArrayRef<CompiledShader *> shaders,
             bool link) override {
    if (!options.chip.empty())
      module->setDiscardableAttr(r600::kChipName,
                                 StringAttr::get(module.getContext(), options.chip));
    if (!options.r600.isDefault())
      module->setDiscardableAttr(r600::kOptionsName,
                                 r600::toAttribute(module.getContext(), options.r600));
    std::optional<PassManager> &pipeline = pipelines[link];
    if (!pipeline) {
      pipeline.emplace(module->getName());
      r600::buildNirToR600Pipeline(*pipeline, /*optimize=*/true, link);
    }
    pipeline->enableVerifier(options.check);
    if (failed(pipeline->run(module)))
      return;
    auto objects = llvm::make_filter_range(module.getOps<r600::ShaderOp>(), r600::hasOwnObject);
    for (auto [shader, compiled] : llvm::zip(objects, shaders)) {
      r600::Statistics size;
      if (failed(r600::exportObject(shader, compiled->code, options.check, &size)))
        continue;
      compiled->dwords = size.dwords, compiled->gprs = size.gprs,
      compiled->aluGroups = size.aluGroups;
      if (!options.reflect)
        continue;
      compiled->metadata = std::move(shader.getMetadata());
      compiled->describe = [](const CompiledShader &own) { return toJSON(*own.metadata); };
    }
  }

private:
  std::optional<PassManager> pipelines[2];
};
} // namespace

std::unique_ptr<Backend> makeR600Backend(MLIRContext &context) {
  context.loadDialect<r600::R600Dialect>();
  return std::make_unique<R600Backend>();
}

} // namespace tepui
