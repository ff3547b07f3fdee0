// Makes a pass of each lowering that depends on the stage.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/ShaderPass.h"
#include "tepui/transforms/r600/Passes.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;

namespace tepui::r600 {

#define GEN_PASS_DEF_FORWARDINPUTS
#define GEN_PASS_DEF_GEOMETRYCOPYSHADER
#define GEN_PASS_DEF_LINK
#define GEN_PASS_DEF_LOWERATOMICCOUNTERS
#define GEN_PASS_DEF_LOWERCLIPVERTEX
#define GEN_PASS_DEF_LOWERGEOMETRY
#define GEN_PASS_DEF_LOWERIMAGEFEATURES
#define GEN_PASS_DEF_LOWERTESS
#define GEN_PASS_DEF_LOWERUNIFORMS
#define GEN_PASS_DEF_VECTORIZEIO
#include "tepui/transforms/r600/Passes.h.inc"

namespace {

/// Gives a lowering the options of its shader.
template <typename Base>
struct StagePass : nir::ShaderPass<Base, nir::Form::Inlined> {
  virtual LogicalResult lower(nir::ShaderOp shader, const Options &options) = 0;
  LogicalResult transform() override {
    FailureOr<Options> options = getOptions(this->getOperation());
    return failed(options) ? failure() : lower(this->getOperation(), *options);
  }
};

struct LowerClipVertex : StagePass<impl::LowerClipVertexBase<LowerClipVertex>> {
  LogicalResult lower(nir::ShaderOp shader, const Options &options) override {
    return lowerClipVertex(shader, options), success();
  }
};

struct LowerUniforms : StagePass<impl::LowerUniformsBase<LowerUniforms>> {
  LogicalResult lower(nir::ShaderOp shader, const Options &) override {
    return lowerLooseUniforms(shader);
  }
};

struct LowerAtomicCounters : StagePass<impl::LowerAtomicCountersBase<LowerAtomicCounters>> {
  LogicalResult lower(nir::ShaderOp shader, const Options &options) override {
    if (failed(placeCounters(shader, options.firstCounter)))
      return failure();
    return nir::rewrite(shader, patterns);
  }
  nir::LazyPatterns patterns{populateLowerAtomicCountersPatterns};
};

struct LowerGeometry : StagePass<impl::LowerGeometryBase<LowerGeometry>> {
  LogicalResult lower(nir::ShaderOp shader, const Options &options) override {
    return success(
        shader.getStage() != nir::Stage::Geometry ||
        (succeeded(lowerEmits(shader)) && succeeded(lowerGeometryInputs(shader, options))));
  }
};

struct LowerTess : StagePass<impl::LowerTessBase<LowerTess>> {
  LogicalResult lower(nir::ShaderOp shader, const Options &options) override {
    if (shader.getStage() == nir::Stage::Geometry || !passesThroughMemory(shader, options))
      return success();
    return lowerTess(shader, options);
  }
};

struct VectorizeIo : nir::LoweringPass<impl::VectorizeIoBase<VectorizeIo>> {
  void populate(RewritePatternSet &patterns) override {
    nir::populateLowerIoPatterns(patterns);
    populateVectorizeIoPatterns(patterns);
  }
  LogicalResult transform() override {
    vectorizeIo(getOperation(), /*isPlain=*/false);
    return LoweringPass::transform();
  }
};

struct ForwardInputs : nir::ShaderPass<impl::ForwardInputsBase<ForwardInputs>> {
  LogicalResult transform() override {
    forwardInputs(getOperation());
    return success();
  }
};

struct LowerImageFeatures : nir::LoweringPass<impl::LowerImageFeaturesBase<LowerImageFeatures>> {
  void populate(RewritePatternSet &patterns) override {
    populateLowerImageFeaturesPatterns(patterns);
  }
  LogicalResult transform() override {
    sizeDescriptorArrays(getOperation());
    return LoweringPass::transform();
  }
};

struct Link : nir::ShaderPass<impl::LinkBase<Link>> {
  LogicalResult transform() override {
    return linkStages(llvm::to_vector(getOperation().getOps<nir::ShaderOp>()));
  }
};

struct GeometryCopyShader : impl::GeometryCopyShaderBase<GeometryCopyShader> {
  void runOnOperation() override {
    for (ShaderOp shader : getOperation().getOps<ShaderOp>()) {
      auto next = dyn_cast_if_present<ShaderOp>(shader->getNextNode());
      if (shader.getMetadata().geometry && !shader.getMetadata().outputs.empty() &&
          !(next && next.getMetadata().role == Role::Copy))
        addCopyShader(shader);
    }
  }
};

} // namespace
} // namespace tepui::r600
