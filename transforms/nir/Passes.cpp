// Binds the options of the lowering passes to their patterns and functions.

#include "tepui/transforms/nir/Passes.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/ShaderPass.h"

using namespace mlir;

namespace tepui::nir {

#define GEN_PASS_DEF_ASSIGNLOCATIONS
#define GEN_PASS_DEF_INLINE
#define GEN_PASS_DEF_LINKVARYINGS
#define GEN_PASS_DEF_LOWERALU
#define GEN_PASS_DEF_LOWERBITSIZE
#define GEN_PASS_DEF_LOWEREXPLICITIO
#define GEN_PASS_DEF_LOWEREXPLICITTYPES
#define GEN_PASS_DEF_LOWERFP64
#define GEN_PASS_DEF_LOWERIDIV
#define GEN_PASS_DEF_LOWERINDIRECTDEREFS
#define GEN_PASS_DEF_LOWERINITIALIZERS
#define GEN_PASS_DEF_LOWERINT64
#define GEN_PASS_DEF_LOWERIO
#define GEN_PASS_DEF_LOWERIOTOTEMPORARIES
#define GEN_PASS_DEF_LOWERMEMCPY
#define GEN_PASS_DEF_LOWERRETURNS
#define GEN_PASS_DEF_LOWERSYSTEMVALUES
#define GEN_PASS_DEF_LOWERTEX
#define GEN_PASS_DEF_LOWERVARSTOSCRATCH
#define GEN_PASS_DEF_OPTIMIZE
#define GEN_PASS_DEF_REASSOCIATEMATRICES
#define GEN_PASS_DEF_SCALARIZE
#define GEN_PASS_DEF_SPECIALIZE
#define GEN_PASS_DEF_SPLITUNALIGNED
#define GEN_PASS_DEF_STRUCTURIZE
#define GEN_PASS_DEF_UNROLLLOOPS
#define GEN_PASS_DEF_VARSTOSSA
#include "tepui/transforms/nir/Passes.h.inc"

static constexpr Modes kLocalModes = {Mode::Function, Mode::Private};

template <typename Enum>
static EnumSet<Enum> orDefault(ArrayRef<Enum> cases, EnumSet<Enum> fallback) {
  return cases.empty() ? fallback : EnumSet<Enum>::of(cases);
}

namespace {

struct AssignLocationsPass : ShaderPass<impl::AssignLocationsBase<AssignLocationsPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override {
    Modes plain = {Mode::Input, Mode::Output, Mode::Uniform};
    assignLocations(getOperation(), orDefault<Mode>(*modes, plain), unit);
    return success();
  }
};

struct LowerIoPass : LoweringPass<impl::LowerIoBase<LowerIoPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerIoPatterns(
        patterns, {orDefault<Mode>(*modes, IoLowering().modes), unit, perSample, split64});
  }
};

struct LowerExplicitIoPass : LoweringPass<impl::LowerExplicitIoBase<LowerExplicitIoPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    Modes resources = {Mode::Ubo, Mode::Ssbo, Mode::PushConstant, Mode::Handle};
    populateLowerExplicitIoPatterns(patterns, orDefault<Mode>(*modes, resources), format);
  }
};

struct LowerExplicitTypesPass : ShaderPass<impl::LowerExplicitTypesBase<LowerExplicitTypesPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override {
    Modes memories = {Mode::Shared, Mode::Scratch, Mode::Constant, Mode::KernelInput};
    return lowerExplicitTypes(getOperation(), orDefault<Mode>(*modes, memories),
                              openCl ? Packing::OpenCl : Packing::Natural);
  }
};

struct SpecializePass : ShaderPass<impl::SpecializeBase<SpecializePass>, Form::Any> {
  LogicalResult transform() override { return specialize(getOperation()); }
};

struct InlinePass : ShaderPass<impl::InlineBase<InlinePass>, Form::Any> {
  LogicalResult transform() override { return inlineCalls(getOperation()); }
};

struct VarsToSsaPass : ShaderPass<impl::VarsToSsaBase<VarsToSsaPass>> {
  LogicalResult transform() override {
    varsToSsa(getOperation());
    return success();
  }
};

struct OptimizePass : LoweringPass<impl::OptimizeBase<OptimizePass>> {
  void populate(RewritePatternSet &patterns) override { populateOptimizePatterns(patterns); }
};

struct LowerIoToTemporariesPass
    : ShaderPass<impl::LowerIoToTemporariesBase<LowerIoToTemporariesPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override {
    lowerIoToTemporaries(getOperation(), allOutputs, Modes::of(indirect));
    return success();
  }
};

struct LowerInitializersPass : LoweringPass<impl::LowerInitializersBase<LowerInitializersPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerInitializersPatterns(patterns, orDefault<Mode>(*modes, Modes::all()), keepTables);
  }
};

struct LowerMemcpyPass : LoweringPass<impl::LowerMemcpyBase<LowerMemcpyPass>> {
  void populate(RewritePatternSet &patterns) override { populateLowerMemcpyPatterns(patterns); }
};

struct LowerSystemValuesPass : LoweringPass<impl::LowerSystemValuesBase<LowerSystemValuesPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    using Values = EnumSet<SystemValue>;
    populateLowerSystemValuesPatterns(patterns, orDefault<SystemValue>(*derived, Values::all()),
                                      Values::of(zero));
  }
};

struct ReassociateMatricesPass
    : ShaderPass<impl::ReassociateMatricesBase<ReassociateMatricesPass>> {
  LogicalResult transform() override {
    reassociateMatrices(getOperation());
    return success();
  }
};

struct ScalarizePass : LoweringPass<impl::ScalarizeBase<ScalarizePass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateScalarizePatterns(patterns, *keep);
  }
};

struct LowerAluPass : LoweringPass<impl::LowerAluBase<LowerAluPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerAluPatterns(patterns, ops.empty() ? getLowerableAlu() : ArrayRef<Alu>(*ops));
  }
};

struct LowerTexPass : LoweringPass<impl::LowerTexBase<LowerTexPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerTexPatterns(patterns,
                             {projectors, fetchOffsets, gatherOffsets, implicitLod, rectangles});
  }
};

struct LowerIdivPass : LoweringPass<impl::LowerIdivBase<LowerIdivPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerIdivPatterns(patterns, constantsOnly);
  }
};

struct LowerBitSizePass : LoweringPass<impl::LowerBitSizeBase<LowerBitSizePass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerBitSizePatterns(patterns, also16);
  }
};

struct LowerInt64Pass : LoweringPass<impl::LowerInt64Base<LowerInt64Pass>> {
  void populate(RewritePatternSet &patterns) override { populateLowerInt64Patterns(patterns); }
};

struct LowerFp64Pass : LoweringPass<impl::LowerFp64Base<LowerFp64Pass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override { populateLowerFp64Patterns(patterns, *ops); }
};

struct LowerIndirectDerefsPass
    : LoweringPass<impl::LowerIndirectDerefsBase<LowerIndirectDerefsPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerIndirectDerefsPatterns(patterns, orDefault<Mode>(*modes, kLocalModes), maxLength);
  }
};

struct SplitUnalignedPass : LoweringPass<impl::SplitUnalignedBase<SplitUnalignedPass>> {
  using LoweringPass::LoweringPass;
  void populate(RewritePatternSet &patterns) override {
    populateSplitUnalignedPatterns(patterns, enough);
  }
};

struct LowerVarsToScratchPass : ShaderPass<impl::LowerVarsToScratchBase<LowerVarsToScratchPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override {
    lowerVarsToScratch(getOperation(), threshold);
    return success();
  }
};

struct LinkVaryingsPass : ShaderPass<impl::LinkVaryingsBase<LinkVaryingsPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override { return linkVaryings(getOperation(), keepLocations); }
};

struct UnrollLoopsPass : ShaderPass<impl::UnrollLoopsBase<UnrollLoopsPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override {
    if (unrollLoops(getOperation(),
                    {maxTrips, budget, indirectBudget, orDefault<Mode>(*modes, kLocalModes)}))
      eraseDeadCode(getOperation());
    return success();
  }
};

struct LowerReturnsPass : ShaderPass<impl::LowerReturnsBase<LowerReturnsPass>> {
  using ShaderPass::ShaderPass;
  LogicalResult transform() override {
    lowerReturns(getOperation(), keepLevels);
    return success();
  }
};

struct StructurizePass : ShaderPass<impl::StructurizeBase<StructurizePass>, Form::Any> {
  LogicalResult transform() override { return structurize(getOperation()); }
};

} // namespace
} // namespace tepui::nir
