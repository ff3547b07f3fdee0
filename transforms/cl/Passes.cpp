// The passes, each of which runs one step of a kernel's lowering, or all.

#include "tepui/transforms/cl/Passes.h"

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/ShaderPass.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;

namespace tepui::opencl {

#define GEN_PASS_DEF_LOWERIMAGES
#define GEN_PASS_DEF_LOWERKERNEL
#define GEN_PASS_DEF_LOWERKERNELARGS
#define GEN_PASS_DEF_LOWERPRINTF
#define GEN_PASS_DEF_LOWERSAMPLERS
#define GEN_PASS_DEF_LOWERSIGNS
#define GEN_PASS_DEF_SCALEFDIV
#include "tepui/transforms/cl/Passes.h.inc"

static void attach(nir::ShaderOp shader, const Metadata &metadata) {
  shader->setDiscardableAttr(
      "cl.metadata",
      StringAttr::get(shader.getContext(), llvm::formatv("{0}", toJSON(metadata)).str()));
}

static MemoryModel getModel(bool pool) { return pool ? MemoryModel::Pool : MemoryModel::Buffers; }

static LogicalResult runStep(nir::ShaderOp shader, LogicalResult (*step)(Kernel &), bool pool) {
  if (shader.getStage() != nir::Stage::Kernel)
    return success();
  PatternTables tables(/*lowersArithmetic=*/false);
  Kernel kernel(shader, getModel(pool), tables);
  if (failed(kernel.prepare()) || failed(step(kernel)))
    return failure();
  attach(shader, kernel.metadata);
  return success();
}

namespace {

#define STEP_PASS(Name, POOL)                                                                      \
  struct Lower##Name : impl::Lower##Name##Base<Lower##Name> {                                      \
    using Lower##Name##Base::Lower##Name##Base;                                                    \
    void runOnOperation() override {                                                               \
      if (failed(runStep(getOperation(), lower##Name, POOL)))                                      \
        signalPassFailure();                                                                       \
    }                                                                                              \
  };
STEP_PASS(Printf, false)
STEP_PASS(Samplers, false)
STEP_PASS(Images, false)
STEP_PASS(KernelArgs, pool)
#undef STEP_PASS

struct ScaleFdiv : nir::LoweringPass<impl::ScaleFdivBase<ScaleFdiv>> {
  void populate(RewritePatternSet &patterns) override { populateScaleFdivPatterns(patterns); }
};

struct LowerSigns : nir::LoweringPass<impl::LowerSignsBase<LowerSigns>> {
  void populate(RewritePatternSet &patterns) override { populateLowerSignsPatterns(patterns); }
};

struct LowerKernel : impl::LowerKernelBase<LowerKernel> {
  using LowerKernelBase::LowerKernelBase;

  void runOnOperation() override {
    if (getOperation().getStage() != nir::Stage::Kernel)
      return;
    FailureOr<Metadata> metadata = lowering.run(getOperation(), getModel(pool));
    if (failed(metadata))
      return signalPassFailure();
    attach(getOperation(), *metadata);
  }

  KernelLowering lowering;
};

} // namespace
} // namespace tepui::opencl
