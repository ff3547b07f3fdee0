// The way from imported nir to R600 code: what it asks of each lowering, composed into few walks.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/conversions/nir_to_r600/Passes.h"
#include "tepui/transforms/cl/Lowering.h"
#include "tepui/transforms/cl/Passes.h"
#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Settle.h"
#include "tepui/transforms/nir/Terminate.h"
#include "tepui/transforms/nir/Walk.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Passes.h"
#include "tepui/transforms/r600/Patterns.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;
using tepui::nir::SystemValue;

namespace tepui::r600 {

#define GEN_PASS_DEF_CONVERTNIRTOR600
#define GEN_PASS_DEF_LOWERFORR600
#include "tepui/conversions/nir_to_r600/Passes.h.inc"

namespace {

/// Selects are cheaper than an address register for arrays of up to this many elements.
constexpr unsigned kMaxSelectedElements = 4;

bool isPlain(Type type) {
  if (auto record = dyn_cast<nir::StructType>(type))
    return llvm::all_of(record.getMembers(), isPlain);
  if (isa<nir::ArrayType, nir::MatrixType>(type))
    return isPlain(nir::getElementType(type));
  if (!nir::isNumeric(type))
    return true;
  nir::Shape shape = nir::getShape(type);
  return (shape.width == 32 || shape.width == 1) && shape.count <= 4;
}

/// Whether the op, and what it is lowered to, has only values of up to four words or booleans.
bool isPlainOp(Operation *op) {
  if (auto var = dyn_cast<nir::VarOp>(op))
    return (!var.getInit() && !var.has(nir::VarFlags::Zeroed)) || isPlain(var.getPointee());
  if (auto copy = dyn_cast<nir::CopyOp>(op))
    return !copy.getSize() &&
           isPlain(cast<nir::PointerType>(copy.getTarget().getType()).getPointee());
  return llvm::all_of(op->getResultTypes(),
                      [](Type type) { return isa<Float32Type>(type) || isPlain(type); });
}

/// A narrow op is widened first, so that no step of its formula is rounded to a half.
bool isWide(nir::AluOp op) {
  return !isNarrow(nir::getShape(op.getType())) &&
         !isNarrow(nir::getShape(op.getOperand(0).getType()));
}

void populateLoweringPatterns(RewritePatternSet &patterns, Generation generation, bool anyWidth) {
  nir::populateSimplifyPatterns(patterns);
  nir::populateScalarizePatterns(patterns);
  SmallVector<Alu> missing = llvm::filter_to_vector(
      nir::getLowerableAlu(), [&](Alu opcode) { return !isNativeArithmetic(opcode, generation); });
  // These two are only expanded for a rounding mode.
  missing.append({Alu::I2F, Alu::U2F});
  nir::populateLowerAluPatterns(patterns, missing, anyWidth ? isWide : nullptr);
  if (anyWidth) {
    populateSplit64BitPatterns(patterns);
    populateWidenPatterns(patterns);
  }
  nir::populateLowerIdivPatterns(patterns, /*constantsOnly=*/false);
  nir::populateLowerInitializersPatterns(
      patterns, {Mode::Function, Mode::Private, Mode::Output, Mode::Shared});
  nir::populateLowerIoPatterns(patterns, {{Mode::Input, Mode::Output, Mode::Shared}});
  nir::populateLowerExplicitIoPatterns(patterns,
                                       {Mode::Ubo, Mode::Ssbo, Mode::PushConstant, Mode::Handle},
                                       nir::AddressFormat::Descriptor);
  nir::populateLowerSystemValuesPatterns(patterns,
                                         {SystemValue::InstanceIndex, SystemValue::BaseVertex,
                                          SystemValue::GlobalId, SystemValue::LocalIndex,
                                          SystemValue::GlobalSize},
                                         {SystemValue::DeviceIndex, SystemValue::BaseWorkgroup});
  nir::TexLowering tex;
  tex.fetchOffsets = true;
  nir::populateLowerTexPatterns(patterns, tex);

  populateFlattenPatterns(patterns);
  populateLowerDescriptorsPatterns(patterns);
  populateVectorizeIoPatterns(patterns);
  populateLowerImageFeaturesPatterns(patterns);
  populateLowerAtomicCountersPatterns(patterns);
  populateLowerTrigPatterns(patterns);
  populateLowerTexPatterns(patterns);
  populateLowerUboPatterns(patterns);
  populateLowerLdsPatterns(patterns);
  populateLowerStoragePatterns(patterns);
  populateLowerScratchPatterns(patterns);
}

/// What a shader has that needs more than the one walk.
struct Survey {
  explicit Survey(nir::ShaderOp shader) {
    nir::findOp(*shader.getBody(), [&](Operation *op) {
      if (auto discard = dyn_cast<nir::DiscardOp>(op))
        discards.push_back(discard);
      else if (auto deref = dyn_cast<nir::DerefOp>(op);
               deref && deref.getType().getMode() == Mode::Output)
        indexesOutputs |= !llvm::all_of(deref.getIndices(), nir::getConstant);
      else if (isa<nir::ReturnOp>(op))
        returnsEarly |= op->getParentOp() != shader;
      hasConstructs |= op->getNumRegions() != 0;
      if (leavingDiscards < discards.size() &&
          (nir::picksDescriptor(op) || (!op->getNextNode() && isa<nir::LoopOp>(op->getParentOp()))))
        leavingDiscards = discards.size();
      return false;
    });
  }

  bool hasConstructs = false, returnsEarly = false, indexesOutputs = false;
  SmallVector<nir::DiscardOp> discards;
  /// So many of those are in a loop, or come before one or before a choice of descriptor.
  size_t leavingDiscards = 0;
};

// terminate if c -> if c { terminate; return }
// A killed pixel runs on, and might never leave a loop.
void leaveAfterDiscard(nir::DiscardOp discard) {
  if (discard.getKind() != nir::Discard::Terminate)
    return;
  OpBuilder builder(discard->getNextNode());
  auto branch = nir::IfOp::create(builder, discard.getLoc(), TypeRange(), discard.getCondition());
  for (Block *block : {branch.getThen(), branch.getElse()}) {
    block->clear();
    builder.setInsertionPointToStart(block);
    if (block == branch.getThen())
      nir::ReturnOp::create(builder, discard.getLoc(), ValueRange());
    else
      nir::YieldOp::create(builder, discard.getLoc(), ValueRange());
  }
}

struct LowerForR600 : impl::LowerForR600Base<LowerForR600> {
  void runOnOperation() override {
    nir::ShaderOp shader = getOperation();
    const Chip *chip = getTarget(shader);
    if (!chip || failed(nir::specialize(shader)) || failed(nir::inlineCalls(shader)))
      return signalPassFailure();
    FailureOr<Options> options = getOptions(shader);
    if (failed(options))
      return signalPassFailure();
    // Outputs are exported once, at the one end.
    Survey survey(shader);
    llvm::for_each(ArrayRef(survey.discards).take_front(survey.leavingDiscards), leaveAfterDiscard);
    if (survey.returnsEarly || survey.leavingDiscards ||
        (survey.hasConstructs && !isa<nir::ReturnOp>(shader.getBody()->back())))
      nir::gatherReturns(shader.getBody(), {});
    if (failed(prepareStage(shader, *options, !survey.hasConstructs && !survey.indexesOutputs)))
      return signalPassFailure();
    if (shader.getStage() == nir::Stage::Compute && !opencl::wasKernel(shader) &&
        failed(nir::lowerExplicitTypes(shader, {Mode::Shared}, nir::Packing::Natural)))
      return signalPassFailure();
    if (failed(placeLocals(shader)))
      return signalPassFailure();
    findReadOnlyImages(shader);
    nir::LazyPatterns &lower = getLowerings(shader, chip->generation);
    if (failed(nir::rewrite(shader, lower)))
      return signalPassFailure();
    if (!passesThroughMemory(shader, *options))
      return;
    if (failed(shader.getStage() == nir::Stage::Geometry ? lowerGeometryInputs(shader, *options)
                                                         : lowerTess(shader, *options)))
      return signalPassFailure();
    if (failed(nir::rewrite(shader, lower)))
      signalPassFailure();
  }

  /// Few shaders have other widths, so the rest are not offered to the patterns for those. A
  /// kernel may also have words that are not aligned.
  nir::LazyPatterns &getLowerings(nir::ShaderOp shader, Generation generation) {
    auto isOther = [](Operation *op) { return !isPlainOp(op); };
    bool anyWidth = opencl::wasKernel(shader) || nir::findOp(*shader.getBody(), isOther);
    auto populate = [=](RewritePatternSet &patterns) {
      populateLoweringPatterns(patterns, generation, anyWidth);
    };
    return lowerings.try_emplace({generation, anyWidth}, populate).first->second;
  }

  /// Local variables become values, or else arrays.
  LogicalResult placeLocals(nir::ShaderOp shader) {
    if (FailureOr<bool> areLeft = nir::settleLocals(shader, simplify, {});
        failed(areLeft) || !*areLeft)
      return areLeft;
    if (shader.getStage() >= nir::Stage::TessControl && shader.getStage() <= nir::Stage::Geometry)
      forwardInputs(shader);
    if (failed(nir::rewrite(shader, select)))
      return failure();
    nir::varsToSsa(shader);
    return placeArrays(shader);
  }

  nir::LazyPatterns simplify{nir::populateSimplifyPatterns};
  nir::LazyPatterns select{[](RewritePatternSet &patterns) {
    nir::populateLowerIndirectDerefsPatterns(patterns, {Mode::Function, Mode::Private},
                                             kMaxSelectedElements);
  }};
  std::map<std::pair<Generation, bool>, nir::LazyPatterns> lowerings;
};

struct ConvertNirToR600 : impl::ConvertNirToR600Base<ConvertNirToR600> {
  void runOnOperation() override {
    for (auto shader : llvm::make_early_inc_range(getOperation().getOps<nir::ShaderOp>())) {
      if (failed(convert(shader))) {
        signalPassFailure();
        continue;
      }
      nir::eraseNestedOps(*shader);
      shader.erase();
    }
  }
};

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<bool> optimize{*this, "optimize", llvm::cl::desc("Run r600-optimize"),
                        llvm::cl::init(true)};
  Option<bool> link{*this, "link", llvm::cl::desc("Run r600-link")};
};

} // namespace

void buildNirToR600Pipeline(OpPassManager &manager, bool optimize, bool link) {
  if (link)
    manager.addPass(createLink());
  manager.addNestedPass<nir::ShaderOp>(createLowerForR600());
  manager.addPass(createConvertNirToR600());
  manager.addPass(createGeometryCopyShader());
  OpPassManager &machine = manager.nest<ShaderOp>();
  if (optimize)
    machine.addPass(createOptimize());
  machine.addPass(createSchedule());
  machine.addPass(createAllocateRegisters());
}

void registerR600Passes() {
  registerR600TransformPasses();
  registerNirToR600Passes();
  PassPipelineRegistration<PipelineOptions>(
      "nir-to-r600-pipeline", "Takes imported shaders to allocated code in the r600 dialect",
      [](OpPassManager &manager, const PipelineOptions &options) {
        manager.addNestedPass<nir::ShaderOp>(opencl::createLowerKernel({/*pool=*/true}));
        buildNirToR600Pipeline(manager, options.optimize, options.link);
      });
}

} // namespace tepui::r600
