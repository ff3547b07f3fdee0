// The compiler's way from nir to signed containers.

#include "tepui/api/Session.h"
#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/transforms/nir/Lowerings.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace tepui {

/// Puts the callback's answers into the shader's options, so that the IR says all that decides the
/// output.
static LogicalResult bindResources(nir::ShaderOp shader, const CompileOptions &options) {
  // The size of a block, and so its class, may depend on a specialization constant.
  if (failed(nir::specialize(shader)))
    return failure();
  dxil::Options bound = dxil::getOptions(shader);
  std::vector<dxil::Binding> chosen;
  for (const dxil::Resource &resource : dxil::listResources(shader))
    if (std::optional<dxil::Register> first = options.bind(resource))
      chosen.push_back({{},
                        resource.set,
                        resource.binding,
                        resource.resourceClass,
                        first->space,
                        first->number});
  bound.bindings.insert(bound.bindings.begin(), chosen.begin(), chosen.end());
  shader->setDiscardableAttr(dxil::kOptionsName,
                             dxil::OptionsAttr::get(shader.getContext(), bound));
  return success();
}

static std::vector<dxil::SpecializationConstant> listSpecConstants(nir::ShaderOp shader) {
  std::map<uint32_t, dxil::SpecializationConstant> byId;
  for (nir::SpecConstOp op : shader.getBody()->getOps<nir::SpecConstOp>()) {
    dxil::SpecializationConstant &constant = byId[op.getId()] = {
        op.getId(), op.getLabel().value_or("").str(), "", nir::getSpecializedBits(op).value_or(0)};
    llvm::raw_string_ostream(constant.type) << op.getType();
  }
  auto constants = llvm::make_second_range(byId);
  return {constants.begin(), constants.end()};
}

namespace {
class DxilBackend : public Backend {
public:
  void lower(ModuleOp module, const CompileOptions &options, ArrayRef<CompiledShader *> shaders,
             bool link) override {
    MLIRContext *context = module.getContext();
    if (options.dxil != dxil::Options())
      module->setDiscardableAttr(dxil::kOptionsName, dxil::OptionsAttr::get(context, options.dxil));
    SmallVector<std::vector<dxil::SpecializationConstant>, 1> constants;
    if (options.reflect)
      for (nir::ShaderOp shader : module.getOps<nir::ShaderOp>())
        constants.push_back(listSpecConstants(shader));
    if (options.bind)
      for (nir::ShaderOp shader : module.getOps<nir::ShaderOp>())
        if (failed(bindResources(shader, options)))
          return;
    PassManager &pipeline = getPipeline(context, link);
    pipeline.enableVerifier(options.check);
    if (failed(pipeline.run(module)))
      return;
    for (auto [i, shader] : llvm::enumerate(module.getOps<dxil::ShaderOp>())) {
      CompiledShader &compiled = *shaders[i];
      if (failed(dxil::exportContainer(shader, compiled.code, &compiled.instructions))) {
        compiled.code.clear();
      } else if (options.reflect) {
        compiled.reflection.emplace(dxil::reflect(shader)).specializationConstants = constants[i];
        compiled.describe = [](const CompiledShader &own) { return toJSON(*own.reflection); };
      }
    }
  }

private:
  PassManager &getPipeline(MLIRContext *context, bool link) {
    std::optional<PassManager> &pipeline = pipelines[link];
    if (!pipeline) {
      pipeline.emplace(context, ModuleOp::getOperationName());
      dxil::buildNirToDxilPipeline(*pipeline, link);
    }
    return *pipeline;
  }

  std::optional<PassManager> pipelines[2];
};
} // namespace

std::unique_ptr<Backend> makeDxilBackend(MLIRContext &context) {
  context.loadDialect<dxil::DXILDialect>();
  return std::make_unique<DxilBackend>();
}

} // namespace tepui
