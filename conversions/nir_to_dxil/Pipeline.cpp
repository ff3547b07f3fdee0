// The way from imported nir to DXIL: what it asks of each lowering, composed into few walks.

#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/conversions/nir_to_dxil/Steps.h"
#include "tepui/transforms/cl/Lowering.h"
#include "tepui/transforms/cl/Passes.h"
#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/nir/Settle.h"
#include "tepui/transforms/nir/ShaderPass.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;
using tepui::nir::SystemValue;

namespace tepui::dxil {

#define GEN_PASS_DEF_LINKFORDXIL
#define GEN_PASS_DEF_LOWERFORDXIL
#define GEN_PASS_DEF_SIMPLIFYFORDXIL
#include "tepui/conversions/nir_to_dxil/Passes.h.inc"

namespace {

void populateArithmeticLowerings(RewritePatternSet &patterns, bool lower16Bit) {
  SmallVector<Alu> missing = llvm::to_vector(llvm::make_filter_range(
      nir::getLowerableAlu(), [](Alu opcode) { return !isNativeArithmetic(opcode); }));
  // Conversions are only expanded for a rounding mode or saturation.
  missing.append(
      {Alu::F2F, Alu::F2I, Alu::F2U, Alu::I2F, Alu::U2F, Alu::I2I, Alu::U2U, Alu::Bitcast});
  nir::populateLowerAluPatterns(patterns, missing);
  nir::populateLowerAluPatterns(patterns, {Alu::UBitExtract, Alu::IBitExtract, Alu::BitInsert},
                                [](nir::AluOp op) { return nir::getWidth(op.getType()) != 32; });
  nir::populateLowerBitSizePatterns(patterns, lower16Bit);
  nir::populateLowerFp64Patterns(patterns, {Alu::FSqrt, Alu::FRsq, Alu::FFloor, Alu::FCeil,
                                            Alu::FTrunc, Alu::FRound, Alu::FFract});
}

void populateLoweringPatterns(RewritePatternSet &patterns, bool lower16Bit) {
  nir::populateSimplifyPatterns(patterns);
  nir::populateScalarizePatterns(patterns);
  populateArithmeticLowerings(patterns, lower16Bit);
  nir::populateLowerInitializersPatterns(
      patterns, {Mode::Function, Mode::Private, Mode::Output, Mode::Shared},
      /*keepTables=*/true);
  nir::IoLowering io;
  io.modes.insert(Mode::Uniform);
  nir::populateLowerIoPatterns(patterns, io);
  nir::populateLowerExplicitIoPatterns(patterns,
                                       {Mode::Ubo, Mode::Ssbo, Mode::PushConstant, Mode::Handle},
                                       nir::AddressFormat::Descriptor);
  nir::populateLowerSystemValuesPatterns(
      patterns,
      {SystemValue::GlobalSize, SystemValue::SubgroupEqMask, SystemValue::SubgroupGeMask,
       SystemValue::SubgroupGtMask, SystemValue::SubgroupLeMask, SystemValue::SubgroupLtMask});
  nir::TexLowering tex;
  tex.fetchOffsets = true;
  nir::populateLowerTexPatterns(patterns, tex);

  populateFlattenArraysPatterns(patterns);
  populateLowerWordMemoryPatterns(patterns, lower16Bit);
  populateLowerCoherentPatterns(patterns);
  populateInferImageFormatsPatterns(patterns);
  populateSplitSamplersPatterns(patterns, /*onlyComparison=*/true);
  populateLowerIntSamplersPatterns(patterns);
  populateLowerDiscardPatterns(patterns);
  populateLowerSubgroupsPatterns(patterns);
}

nir::LazyPatterns getKernelPatterns(bool lower16Bit, bool lower64Bit) {
  return nir::LazyPatterns([=](RewritePatternSet &patterns) {
    populateLoweringPatterns(patterns, lower16Bit);
    nir::populateSplitUnalignedPatterns(patterns, /*enough=*/4);
    if (lower64Bit)
      nir::populateLowerInt64Patterns(patterns);
  });
}

void populateAliasedSharedPatterns(RewritePatternSet &patterns) {
  nir::populateLowerInitializersPatterns(patterns, {Mode::Shared}, /*keepTables=*/false);
  nir::populateLowerMemcpyPatterns(patterns);
  nir::populateLowerExplicitIoPatterns(patterns, {Mode::Shared}, nir::AddressFormat::Offset32);
}

/// Drivers unroll for speed themselves; here it is only to keep arrays out of memory.
LogicalResult promoteVariables(nir::ShaderOp shader, nir::LazyPatterns &simplify) {
  nir::Unrolling unrolling;
  unrolling.budget = 0;
  unrolling.indirectBudget = 512;
  return nir::settleLocals(shader, simplify, unrolling);
}

struct SimplifyForDxil : impl::SimplifyForDxilBase<SimplifyForDxil> {
  using SimplifyForDxilBase::SimplifyForDxilBase;

  void runOnOperation() override {
    nir::ShaderOp shader = getOperation();
    if (failed(nir::specialize(shader)) || failed(nir::inlineCalls(shader)))
      return signalPassFailure();
    auto next = dyn_cast_if_present<nir::ShaderOp>(link ? shader->getNextNode() : nullptr);
    if (!next || next.getStage() == nir::Stage::Fragment)
      adjustPosition(shader);
    // Colour targets are separate elements, so they cannot be indexed.
    if (shader.getStage() < nir::Stage::Compute)
      nir::lowerIoToTemporaries(shader, /*allOutputs=*/false,
                                shader.getStage() == nir::Stage::Fragment ? nir::Modes{Mode::Output}
                                                                          : nir::Modes{});
    if (failed(promoteVariables(shader, simplify)))
      signalPassFailure();
  }

  nir::LazyPatterns simplify{nir::populateSimplifyPatterns};
};

struct LinkForDxil : nir::ShaderPass<impl::LinkForDxilBase<LinkForDxil>> {
  LogicalResult transform() override {
    auto shaders = llvm::to_vector(getOperation().getOps<nir::ShaderOp>());
    // The front face may arrive in a varying that no variable of the fragment shader names.
    if (!shaders.empty() && getOptions(shaders.back()).frontFaceLocation)
      return success();
    return nir::linkVaryings(getOperation(), /*keepLocations=*/true);
  }
};

/// An atomic counter -> a member of a storage buffer, at the counter's offset
void moveToBuffer(nir::VarOp counter) {
  IRRewriter rewriter(counter);
  nir::Builder b(rewriter, counter.getLoc());
  uint32_t offset = counter.getOffset() == nir::kNone ? 0 : counter.getOffset();
  auto buffer = nir::VarOp::create(
      rewriter, b.loc, nir::StructType::get(b.getContext(), counter.getPointee(), offset),
      Mode::Ssbo);
  buffer.setLabelAttr(counter.getLabelAttr());
  buffer.setSet(kAtomicCounterSet);
  buffer.setBinding(counter.getBinding());
  nir::setMode(nir::VariableUses(counter).derefs, Mode::Ssbo);
  rewriter.replaceOp(counter, nir::deref(b, buffer, b.i32(0)));
}

struct LowerForDxil : impl::LowerForDxilBase<LowerForDxil> {
  explicit LowerForDxil(bool isSimplified = false) : isSimplified(isSimplified) {}

  void runOnOperation() override {
    nir::ShaderOp shader = getOperation();
    if (!isSimplified && failed(nir::requireForm(shader, nir::Form::Inlined, getArgument())))
      return signalPassFailure();
    if (shader.getStage() == nir::Stage::TessControl &&
        (failed(splitHull(shader)) || failed(promoteVariables(shader, simplify))))
      return signalPassFailure();
    if (failed(placeVariables(shader)) || failed(lowerOps(shader)))
      signalPassFailure();
  }

  LogicalResult lowerOps(nir::ShaderOp shader) {
    if (!opencl::wasKernel(shader))
      return nir::rewrite(shader, lower);
    FailureOr<opencl::Launch> launch = opencl::getLaunch(shader);
    if (failed(launch))
      return failure();
    return nir::rewrite(shader, lowerKernel[launch->lower16Bit][launch->lower64Bit]);
  }

  /// Gives an address to the few kinds of variable that need one.
  LogicalResult placeVariables(nir::ShaderOp shader) {
    if (shader.has(nir::ShaderFlags::Opengl)) {
      for (auto variable : llvm::make_early_inc_range(shader.getOps<nir::VarOp>()))
        if (variable.getMode() == Mode::AtomicCounter)
          moveToBuffer(variable);
    }
    auto isAliased = [](nir::VarOp variable) { return variable.has(nir::VarFlags::AliasedBlock); };
    if (shader.getStage() != nir::Stage::Compute ||
        llvm::none_of(shader.getOps<nir::VarOp>(), isAliased))
      return success();
    if (failed(nir::lowerExplicitTypes(shader, {Mode::Shared}, nir::Packing::Natural)))
      return failure();
    return nir::rewrite(shader, lowerAliased);
  }

  bool isSimplified;
  nir::LazyPatterns simplify{nir::populateSimplifyPatterns},
      lower{[](RewritePatternSet &patterns) { populateLoweringPatterns(patterns, false); }},
      lowerAliased{populateAliasedSharedPatterns};
  nir::LazyPatterns lowerKernel[2][2] = {
      {getKernelPatterns(false, false), getKernelPatterns(false, true)},
      {getKernelPatterns(true, false), getKernelPatterns(true, true)}};
};

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<bool> link{*this, "link",
                    llvm::cl::desc("The shaders are the stages of one pipeline, in order")};
};

} // namespace

void buildNirToDxilPipeline(OpPassManager &manager, bool link) {
  manager.addNestedPass<nir::ShaderOp>(createSimplifyForDxil({link}));
  if (link) {
    manager.addPass(createLinkForDxil());
    manager.addPass(createAssignSignatures({/*link=*/true}));
  }
  manager.addNestedPass<nir::ShaderOp>(std::make_unique<LowerForDxil>(/*isSimplified=*/true));
  manager.addPass(createConvertNirToDxil());
}

void registerDxilPasses() {
  registerDxilTransformPasses();
  registerNirToDxilPasses();
  PassPipelineRegistration<PipelineOptions>(
      "nir-to-dxil-pipeline", "Takes imported shaders to the dxil dialect",
      [](OpPassManager &manager, const PipelineOptions &options) {
        manager.addNestedPass<nir::ShaderOp>(opencl::createLowerKernel());
        buildNirToDxilPipeline(manager, options.link);
      });
}

} // namespace tepui::dxil
