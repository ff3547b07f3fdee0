// The passes, each of which runs one set of patterns or one function.

#include "tepui/transforms/dxil/Passes.h"

#include "tepui/transforms/dxil/Signatures.h"
#include "tepui/transforms/nir/ShaderPass.h"

using namespace mlir;

namespace tepui::dxil {

#define GEN_PASS_DEF_ADJUSTPOSITION
#define GEN_PASS_DEF_ASSIGNSIGNATURES
#define GEN_PASS_DEF_FLATTENARRAYS
#define GEN_PASS_DEF_INFERIMAGEFORMATS
#define GEN_PASS_DEF_LEGALIZE
#define GEN_PASS_DEF_LOWERCOHERENT
#define GEN_PASS_DEF_LOWERDISCARD
#define GEN_PASS_DEF_LOWERINTSAMPLERS
#define GEN_PASS_DEF_LOWERSUBGROUPS
#define GEN_PASS_DEF_LOWERWORDMEMORY
#define GEN_PASS_DEF_SPLITCLIPCULL
#define GEN_PASS_DEF_SPLITHULL
#define GEN_PASS_DEF_SPLITSAMPLERS
#include "tepui/transforms/dxil/Passes.h.inc"

namespace {

#define PATTERN_PASS(Name)                                                                         \
  struct Name : nir::LoweringPass<impl::Name##Base<Name>> {                                        \
    void populate(RewritePatternSet &patterns) override { populate##Name##Patterns(patterns); }    \
  };
PATTERN_PASS(FlattenArrays)
PATTERN_PASS(InferImageFormats)
PATTERN_PASS(Legalize)
PATTERN_PASS(LowerCoherent)
PATTERN_PASS(LowerDiscard)
PATTERN_PASS(LowerIntSamplers)
PATTERN_PASS(LowerSubgroups)
PATTERN_PASS(LowerWordMemory)
PATTERN_PASS(SplitSamplers)
#undef PATTERN_PASS

struct AdjustPosition : nir::ShaderPass<impl::AdjustPositionBase<AdjustPosition>> {
  LogicalResult transform() override {
    adjustPosition(getOperation());
    return success();
  }
};

struct SplitHull : nir::ShaderPass<impl::SplitHullBase<SplitHull>> {
  LogicalResult transform() override { return splitHull(getOperation()); }
};

struct SplitClipCull : nir::ShaderPass<impl::SplitClipCullBase<SplitClipCull>> {
  LogicalResult transform() override {
    Block &body = *getOperation().getBody();
    Elements elements;
    for (nir::VarOp variable : body.getOps<nir::VarOp>())
      if (isDistance(getSemantic(variable.getBuiltin())))
        splitClipCull(variable, elements);
    addElements(body, elements, getOperation().getLoc());
    return success();
  }
};

struct AssignSignatures : nir::ShaderPass<impl::AssignSignaturesBase<AssignSignatures>> {
  using ShaderPass::ShaderPass;

  LogicalResult transform() override {
    auto shaders = llvm::to_vector(getOperation().getOps<nir::ShaderOp>());
    for (size_t i = 1; link && i < shaders.size(); ++i)
      if (failed(linkSignatures(shaders[i - 1], shaders[i])))
        return failure();
    for (nir::ShaderOp shader : shaders) {
      Inventory inventory(*shader.getBody());
      FailureOr<Elements> elements = getSignatures(shader, inventory, getOptions(shader));
      if (failed(elements))
        return failure();
      for (ElementOp element : inventory.elements)
        element.erase();
      addElements(*shader.getBody(), *elements, shader.getLoc());
    }
    return success();
  }
};

} // namespace
} // namespace tepui::dxil
