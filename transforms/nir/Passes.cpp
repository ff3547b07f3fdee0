// Binds the options of the lowering passes to their patterns and functions.

#include "tepui/transforms/nir/Passes.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/PatternPass.h"
#include "tepui/transforms/nir/Patterns.h"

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

struct AssignLocationsPass : impl::AssignLocationsBase<AssignLocationsPass> {
  using Base::Base;
  void runOnOperation() override {
    Modes plain = {Mode::Input, Mode::Output, Mode::Uniform};
    assignLocations(getOperation(), orDefault<Mode>(*modes, plain), unit);
  }
};

struct LowerIoPass : PatternPass<impl::LowerIoBase<LowerIoPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerIoPatterns(
        patterns, {orDefault<Mode>(*modes, IoLowering().modes), unit, perSample, split64});
  }
};

struct LowerExplicitIoPass : PatternPass<impl::LowerExplicitIoBase<LowerExplicitIoPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    Modes resources = {Mode::Ubo, Mode::Ssbo, Mode::PushConstant, Mode::Handle};
    populateLowerExplicitIoPatterns(patterns, orDefault<Mode>(*modes, resources), format);
  }
};

struct LowerExplicitTypesPass : impl::LowerExplicitTypesBase<LowerExplicitTypesPass> {
  using Base::Base;
  void runOnOperation() override {
    Modes memories = {Mode::Shared, Mode::Scratch, Mode::Constant, Mode::KernelInput};
    if (failed(lowerExplicitTypes(getOperation(), orDefault<Mode>(*modes, memories),
                                  openCl ? Packing::OpenCl : Packing::Natural)))
      signalPassFailure();
  }
};

struct SpecializePass : impl::SpecializeBase<SpecializePass> {
  void runOnOperation() override {
    if (failed(specialize(getOperation())))
      signalPassFailure();
  }
};

struct InlinePass : impl::InlineBase<InlinePass> {
  void runOnOperation() override {
    if (failed(inlineCalls(getOperation())))
      signalPassFailure();
  }
};

struct VarsToSsaPass : impl::VarsToSsaBase<VarsToSsaPass> {
  void runOnOperation() override { varsToSsa(getOperation()); }
};

struct OptimizePass : PatternPass<impl::OptimizeBase<OptimizePass>> {
  void populate(RewritePatternSet &patterns) override { populateOptimizePatterns(patterns); }
};

struct LowerIoToTemporariesPass : impl::LowerIoToTemporariesBase<LowerIoToTemporariesPass> {
  using Base::Base;
  void runOnOperation() override {
    lowerIoToTemporaries(getOperation(), allOutputs, Modes::of(indirect));
  }
};

struct LowerInitializersPass : PatternPass<impl::LowerInitializersBase<LowerInitializersPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerInitializersPatterns(patterns, orDefault<Mode>(*modes, Modes::all()), keepTables);
  }
};

struct LowerMemcpyPass : PatternPass<impl::LowerMemcpyBase<LowerMemcpyPass>> {
  void populate(RewritePatternSet &patterns) override { populateLowerMemcpyPatterns(patterns); }
};

struct LowerSystemValuesPass : PatternPass<impl::LowerSystemValuesBase<LowerSystemValuesPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    using Values = EnumSet<SystemValue>;
    populateLowerSystemValuesPatterns(patterns, orDefault<SystemValue>(*derived, Values::all()),
                                      Values::of(zero));
  }
};

struct ReassociateMatricesPass : impl::ReassociateMatricesBase<ReassociateMatricesPass> {
  void runOnOperation() override { reassociateMatrices(getOperation()); }
};

struct ScalarizePass : PatternPass<impl::ScalarizeBase<ScalarizePass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateScalarizePatterns(patterns, *keep);
  }
};

struct LowerAluPass : PatternPass<impl::LowerAluBase<LowerAluPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerAluPatterns(patterns, ops.empty() ? getLowerableAlu() : ArrayRef<Alu>(*ops));
  }
};

struct LowerTexPass : PatternPass<impl::LowerTexBase<LowerTexPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerTexPatterns(patterns,
                             {projectors, fetchOffsets, gatherOffsets, implicitLod, rectangles});
  }
};

struct LowerIdivPass : PatternPass<impl::LowerIdivBase<LowerIdivPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerIdivPatterns(patterns, constantsOnly);
  }
};

struct LowerBitSizePass : PatternPass<impl::LowerBitSizeBase<LowerBitSizePass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerBitSizePatterns(patterns, also16);
  }
};

struct LowerInt64Pass : PatternPass<impl::LowerInt64Base<LowerInt64Pass>> {
  void populate(RewritePatternSet &patterns) override { populateLowerInt64Patterns(patterns); }
};

struct LowerFp64Pass : PatternPass<impl::LowerFp64Base<LowerFp64Pass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override { populateLowerFp64Patterns(patterns, *ops); }
};

struct LowerIndirectDerefsPass
    : PatternPass<impl::LowerIndirectDerefsBase<LowerIndirectDerefsPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateLowerIndirectDerefsPatterns(patterns, orDefault<Mode>(*modes, kLocalModes), maxLength);
  }
};

struct SplitUnalignedPass : PatternPass<impl::SplitUnalignedBase<SplitUnalignedPass>> {
  using PatternPass::PatternPass;
  void populate(RewritePatternSet &patterns) override {
    populateSplitUnalignedPatterns(patterns, enough);
  }
};

struct LowerVarsToScratchPass : impl::LowerVarsToScratchBase<LowerVarsToScratchPass> {
  using Base::Base;
  void runOnOperation() override { lowerVarsToScratch(getOperation(), threshold); }
};

struct LinkVaryingsPass : impl::LinkVaryingsBase<LinkVaryingsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(linkVaryings(getOperation(), keepLocations)))
      signalPassFailure();
  }
};

struct UnrollLoopsPass : impl::UnrollLoopsBase<UnrollLoopsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (unrollLoops(getOperation(),
                    {maxTrips, budget, indirectBudget, orDefault<Mode>(*modes, kLocalModes)}))
      eraseDeadCode(getOperation());
  }
};

struct LowerReturnsPass : impl::LowerReturnsBase<LowerReturnsPass> {
  using Base::Base;
  void runOnOperation() override { lowerReturns(getOperation(), keepLevels); }
};

struct StructurizePass : impl::StructurizeBase<StructurizePass> {
  void runOnOperation() override {
    if (failed(structurize(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace tepui::nir
