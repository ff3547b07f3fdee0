// Makes a pass of each lowering and step.

#include "tepui/transforms/r600/Passes.h"
#include "tepui/transforms/nir/ShaderPass.h"
#include "tepui/transforms/r600/Patterns.h"
#include "tepui/transforms/r600/Steps.h"

using namespace mlir;

namespace tepui::r600 {

#define GEN_PASS_DEF_ALLOCATEREGISTERS
#define GEN_PASS_DEF_FLATTEN
#define GEN_PASS_DEF_LOWERDESCRIPTORS
#define GEN_PASS_DEF_LOWERLDS
#define GEN_PASS_DEF_LOWERSCRATCH
#define GEN_PASS_DEF_LOWERSTORAGE
#define GEN_PASS_DEF_LOWERTEX
#define GEN_PASS_DEF_LOWERTRIG
#define GEN_PASS_DEF_LOWERUBO
#define GEN_PASS_DEF_OPTIMIZE
#define GEN_PASS_DEF_SCHEDULE
#define GEN_PASS_DEF_SPLIT64BIT
#define GEN_PASS_DEF_WIDEN
#include "tepui/transforms/r600/Passes.h.inc"

namespace {

template <typename Base, void (*Populate)(RewritePatternSet &)>
struct Lowering : nir::LoweringPass<Base> {
  void populate(RewritePatternSet &patterns) override { Populate(patterns); }
};

struct Flatten : Lowering<impl::FlattenBase<Flatten>, populateFlattenPatterns> {};
struct Split64Bit : Lowering<impl::Split64BitBase<Split64Bit>, populateSplit64BitPatterns> {};
struct Widen : Lowering<impl::WidenBase<Widen>, populateWidenPatterns> {};
struct LowerDescriptors
    : Lowering<impl::LowerDescriptorsBase<LowerDescriptors>, populateLowerDescriptorsPatterns> {};
struct LowerTrig : Lowering<impl::LowerTrigBase<LowerTrig>, populateLowerTrigPatterns> {};
struct LowerTex : Lowering<impl::LowerTexBase<LowerTex>, populateLowerTexPatterns> {};
struct LowerUbo : Lowering<impl::LowerUboBase<LowerUbo>, populateLowerUboPatterns> {};
struct LowerLds : Lowering<impl::LowerLdsBase<LowerLds>, populateLowerLdsPatterns> {};

struct LowerStorage : Lowering<impl::LowerStorageBase<LowerStorage>, populateLowerStoragePatterns> {
  LogicalResult transform() override {
    findReadOnlyImages(getOperation());
    return Lowering::transform();
  }
};

struct LowerScratch : Lowering<impl::LowerScratchBase<LowerScratch>, populateLowerScratchPatterns> {
  LogicalResult transform() override {
    if (failed(placeArrays(getOperation())))
      return failure();
    return Lowering::transform();
  }
};

struct Optimize : impl::OptimizeBase<Optimize> {
  void runOnOperation() override { optimize(getOperation()); }
};

struct Schedule : impl::ScheduleBase<Schedule> {
  void runOnOperation() override { schedule(getOperation()); }
};

struct AllocateRegisters : impl::AllocateRegistersBase<AllocateRegisters> {
  void runOnOperation() override {
    if (!isScheduled(getOperation()))
      schedule(getOperation());
    if (failed(allocateRegisters(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace tepui::r600
