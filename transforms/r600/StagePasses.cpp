// Makes a pass of each lowering that depends on the stage.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/PatternPass.h"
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
struct StagePass : Base {
  virtual LogicalResult lower(nir::ShaderOp shader, const Options &options) = 0;

  void runOnOperation() override {
    FailureOr<Options> options = getOptions(this->getOperation());
    if (failed(options) || failed(lower(this->getOperation(), *options)))
      this->signalPassFailure();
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
    return nir::rewrite(shader, patterns), success();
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

struct VectorizeIo : nir::PatternPass<impl::VectorizeIoBase<VectorizeIo>> {
  void populate(RewritePatternSet &patterns) override {
    nir::populateLowerIoPatterns(patterns);
    populateVectorizeIoPatterns(patterns);
  }
  void runOnOperation() override {
    vectorizeIo(getOperation(), /*isPlain=*/false);
    PatternPass::runOnOperation();
  }
};

struct ForwardInputs : impl::ForwardInputsBase<ForwardInputs> {
  void runOnOperation() override { forwardInputs(getOperation()); }
};

struct LowerImageFeatures : nir::PatternPass<impl::LowerImageFeaturesBase<LowerImageFeatures>> {
  void populate(RewritePatternSet &patterns) override {
    populateLowerImageFeaturesPatterns(patterns);
  }
  void runOnOperation() override {
    sizeDescriptorArrays(getOperation());
    PatternPass::runOnOperation();
  }
};

struct Link : impl::LinkBase<Link> {
  void runOnOperation() override {
    if (failed(linkStages(llvm::to_vector(getOperation().getOps<nir::ShaderOp>()))))
      signalPassFailure();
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
