// The pass convert-nir-to-dxil: runs the steps of the conversion on each shader.

#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/conversions/nir_to_dxil/Steps.h"
#include "tepui/dialects/dxil/Analysis.h"
#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Driver.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::dxil {

#define GEN_PASS_DEF_CONVERTNIRTODXIL
#include "tepui/conversions/nir_to_dxil/Passes.h.inc"

void populateNirToDxilPatterns(RewritePatternSet &patterns) {
  populateArithmeticPatterns(patterns);
  populateMemoryPatterns(patterns);
  populateImagePatterns(patterns);
  populateInvocationPatterns(patterns);
}

namespace {

/// Applies patterns from the last op to the first. A pattern then sees its operands as nir, and
/// an op that its users have absorbed is dead by the time the sweep comes to it.
class Sweep final : public PatternRewriter {
public:
  Sweep(MLIRContext *context, const nir::PatternTable &patterns)
      : PatternRewriter(context), patterns(patterns),
        target(context->getLoadedDialect<DXILDialect>()) {}

  LogicalResult run(Block &block) {
    if (failed(checkMerged(block.getArgumentTypes(), block.getParentOp())))
      return failure();
    llvm::SaveAndRestore outer(done, &block.back());
    while (Operation *op = done->getPrevNode()) {
      if (op->getNumRegions()) {
        if (failed(visitConstruct(op)))
          return failure();
        done = op;
      } else if (op->getNumResults() && op->getResult(0).use_empty() && op->use_empty() &&
                 nir::getEffect(op) != nir::Effect::Write) {
        op->erase();
      } else if (op->getDialect() == target || isWaitingForOperand(op)) {
        done = op;
      } else if (!apply(op)) {
        return explain(op);
      }
    }
    return success();
  }

  using PatternRewriter::replaceAllUsesWith;
  void replaceAllUsesWith(Value from, Value to) override { from.replaceAllUsesWith(to); }
  void replaceOp(Operation *op, ValueRange values) override {
    op->getResult(0).replaceAllUsesWith(values[0]);
    if (op == done)
      done = op->getNextNode();
    op->erase();
  }
  void replaceOp(Operation *op, Operation *replacement) override {
    replaceOp(op, replacement->getResults());
  }

private:
  /// An extract goes when the op that makes its vector is converted.
  static bool isWaitingForOperand(Operation *op) {
    return isa<nir::ExtractOp>(op) &&
           !isa_and_nonnull<nir::VecOp, nir::UndefOp>(op->getOperand(0).getDefiningOp());
  }

  static LogicalResult checkMerged(TypeRange types, Operation *op) {
    for (Type type : types)
      if (getKind(type) == ValueKind::Void)
        return emitError(op->getLoc()) << "DXIL cannot express a merge of " << type << " values";
    return success();
  }

  LogicalResult visitConstruct(Operation *op) {
    if (isa<nir::FuncOp>(op))
      return emitError(op->getLoc(), "DXIL cannot express a function that is not inlined");
    if (failed(checkMerged(op->getResultTypes(), op)))
      return failure();
    for (Region &region : llvm::reverse(op->getRegions()))
      if (failed(run(region.front())))
        return failure();
    return success();
  }

  bool apply(Operation *op) {
    return llvm::any_of(patterns.lookup(op->getName()), [&](const RewritePattern *pattern) {
      setInsertionPoint(op);
      return succeeded(pattern->matchAndRewrite(op, *this));
    });
  }

  /// Asks the patterns again, this time listening to their reason.
  LogicalResult explain(Operation *op) {
    struct Reason : Listener {
      void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> give) override {
        Diagnostic diagnostic(location, DiagnosticSeverity::Error);
        give(diagnostic);
        text = diagnostic.str();
      }
      std::string text = "this operation";
    } reason;
    setListener(&reason);
    apply(op);
    setListener(nullptr);
    return emitError(op->getLoc()) << "DXIL cannot express " << reason.text << " (" << op->getName()
                                   << "); the source has to do without it";
  }

  const nir::PatternTable &patterns;
  Dialect *target;
  /// The first op of the block that the sweep has finished with.
  Operation *done = nullptr;
};

/// Moves what follows a hull shader's barrier into `patch`, with copies of the values that it takes
/// from before.
LogicalResult splitAtBarrier(Block &body, Block &patch) {
  auto barrier = llvm::find_if(body, llvm::IsaPred<nir::BarrierOp>);
  if (barrier == body.end())
    return emitError(body.getParentOp()->getLoc(), "a hull shader needs dxil-split-hull first");
  IRMapping mapping;
  OpBuilder builder = OpBuilder::atBlockEnd(&patch);
  for (Operation &op : llvm::make_range(body.begin(), barrier))
    if ((isa<nir::VarOp>(op) || nir::getEffect(&op) != nir::Effect::Write) &&
        llvm::all_of(op.getOperands(), [&](Value operand) { return mapping.contains(operand); }))
      builder.clone(op, mapping);
  patch.getOperations().splice(patch.end(), body.getOperations(), std::next(barrier), body.end());
  builder.setInsertionPointToEnd(&body);
  nir::ReturnOp::create(builder, barrier->getLoc(), ValueRange());
  barrier->erase();
  return failure(patch
                     .walk([&](Operation *op) -> WalkResult {
                       for (OpOperand &operand : op->getOpOperands()) {
                         operand.set(mapping.lookupOrDefault(operand.get()));
                         if (operand.get().getParentBlock() == &body)
                           return emitError(
                               op->getLoc(),
                               "the patch part of a hull shader uses a control point's value");
                       }
                       return WalkResult::advance();
                     })
                     .wasInterrupted());
}

class ShaderConversion {
public:
  ShaderConversion(nir::ShaderOp source, Sweep &rewriter)
      : source(source), rewriter(rewriter), options(getOptions(source)),
        inventory(*source.getBody()) {}

  LogicalResult run() {
    FailureOr<Elements> elements = getSignatures(source, inventory, options);
    if (failed(elements))
      return failure();
    FailureOr<ShaderInfo> info = describeStage(source, inventory, options, *elements);
    if (failed(info))
      return failure();
    info->model = options.model.value_or(ShaderModel::SM6_0);
    for (ElementOp element : inventory.elements)
      element.erase();
    rewriter.setInsertionPoint(source);
    shader = ShaderOp::create(rewriter, source.getLoc(), *info);
    addElements(shader.getBodyRegion().emplaceBlock(), *elements, source.getLoc());

    Binder binder(source, shader, options, inventory);
    Interface interface = {shader.getInfo(),
                           options,
                           *elements,
                           binder,
                           info->stage == Stage::Pixel && isPerSample(source, inventory, options),
                           source.has(nir::ShaderFlags::PixelCenterInteger),
                           source.getGroupSize().value_or(ArrayRef<int32_t>())};
    if (failed(convertFunctions(interface)))
      return failure();
    binder.finish();
    source.erase();
    return finish();
  }

private:
  FunctionOp addFunction() {
    rewriter.setInsertionPointToEnd(shader.getBody());
    return FunctionOp::create(rewriter, source.getLoc());
  }

  LogicalResult convertFunctions(Interface &interface) {
    FunctionOp entry = addFunction();
    entry.getBody().takeBody(source.getRegion());
    if (interface.info.stage != Stage::Hull)
      return convertFunction(entry, inventory, interface);
    FunctionOp patch = addFunction();
    if (failed(splitAtBarrier(entry.getBody().front(), patch.getBody().emplaceBlock())) ||
        failed(convertFunction(entry, Inventory(entry.getBody().front()), interface)))
      return failure();
    interface.isPatchFunction = true;
    return convertFunction(patch, Inventory(patch.getBody().front()), interface);
  }

  LogicalResult convertFunction(FunctionOp function, const Inventory &ops, Interface &interface) {
    interface.binder.enter(function);
    if (ops.hasHelperQuery && options.model < ShaderModel::SM6_6)
      declareHelperFlag(function, interface.binder);
    for (Operation *op : ops.accesses) {
      Emitter e(rewriter, op);
      if (failed(convertAccess(op, e, interface)))
        return failure();
    }
    for (nir::VarOp variable : ops.variables) {
      nir::Mode mode = variable.getMode();
      Emitter e(rewriter, variable);
      if (variable.use_empty())
        variable.erase();
      else if (llvm::is_contained({nir::Mode::Function, nir::Mode::Private, nir::Mode::Shared,
                                   nir::Mode::Constant},
                                  mode) &&
               failed(interface.binder.convertArray(variable, e)))
        return failure();
    }
    if (failed(rewriter.run(function.getBody().front())))
      return failure();
    flattenControlFlow(function, ops.hasWaves);
    hideRejectedConstants(function);
    return success();
  }

  /// Before shader model 6.6, a helper is a lane that has no coverage or that has been demoted.
  void declareHelperFlag(FunctionOp function, Binder &binder) {
    Operation *first = &function.getBody().front().front();
    Value array = binder.declare(Array(), function.getLoc());
    Emitter e(rewriter, first);
    coverage = e.address(array, e.constant(0));
    e.store(coverage, e.call(Opcode::Coverage).getResult(0));
  }

  template <typename Op>
  LogicalResult useWords(Op op, Emitter &e, Binder &binder) {
    op.getBufferMutable().assign(
        bridge(rewriter, binder.getWords(op.getMode()), nir::BufferType::get(op.getContext())));
    return success();
  }

  LogicalResult convertAccess(Operation *access, Emitter &e, Interface &interface) {
    return TypeSwitch<Operation *, LogicalResult>(access)
        .Case([&](nir::LoadIoOp op) { return convertLoadIo(op, e, interface); })
        .Case([&](nir::StoreIoOp op) { return convertStoreIo(op, e, interface); })
        .Case([&](nir::DescriptorOp op) { return interface.binder.convertDescriptor(op, e); })
        .Case([&](nir::SystemValueOp op) { return convertSystemValue(op, e, interface); })
        .Case<nir::LoadMemOp, nir::StoreMemOp, nir::AtomicMemOp>(
            [&](auto op) { return useWords(op, e, interface.binder); })
        .Case([&](nir::ImageLoadOp op) { return addressAttachment(op, e, interface); })
        .Case([&](nir::DiscardOp op) {
          if (Value zero = coverage ? e.constant(0) : nullptr)
            e.store(coverage, e.select(op.getCondition(), zero, e.load(coverage)));
          return success();
        })
        .Default([&](Operation *) {
          Value zero = coverage ? e.constant(0) : nullptr;
          return zero ? e.replace(e.compare(Predicate::Eq, e.load(coverage), zero)) : success();
        });
  }

  /// The validator wants every column of a system value written somewhere; the rest become zero.
  void completeOutputs(const Declarations &declarations, const Usage &usage) {
    for (SignatureKind kind : {SignatureKind::Output, SignatureKind::Patch}) {
      bool isPatch = kind == SignatureKind::Patch;
      for (auto [id, constOp] : llvm::enumerate(declarations.getSignature(kind))) {
        const Element &element = ElementOp(constOp).getInfo();
        unsigned missing = element.getColumnMask() & ~usage.columns[unsigned(kind)][id].used;
        if (!missing || element.isRead(declarations.info.stage) ||
            element.semantic == Semantic::Arbitrary || element.semantic == Semantic::Target)
          continue;
        Emitter e(rewriter, &FunctionOp(declarations.functions[isPatch]).getBody().front().front());
        ValueKind type = element.type == ComponentType::F32 ? ValueKind::F32 : ValueKind::I32;
        Value zero = e.constant(e.getType(type), 0);
        for (; missing; missing &= missing - 1)
          e.call(isPatch ? Opcode::StorePatchConstant : Opcode::StoreOutput, type,
                 {id, 0, llvm::countr_zero(missing), zero});
      }
    }
  }

  LogicalResult finish() {
    Declarations declarations(shader);
    Usage usage(declarations);
    completeOutputs(declarations, usage);
    if (!options.model)
      shader.getProperties().info.model = usage.model;
    return checkLimits(declarations, usage);
  }

  nir::ShaderOp source;
  Sweep &rewriter;
  const Options &options;
  Inventory inventory;
  ShaderOp shader;
  /// The address of the lane's coverage, if `nir.is_helper` needs it.
  Value coverage;
};

struct ConvertNirToDxil : impl::ConvertNirToDxilBase<ConvertNirToDxil> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    populateLegalizePatterns(set);
    populateCombinePatterns(set);
    populateNirToDxilPatterns(set);
    patterns = std::make_shared<nir::PatternTable>(std::move(set));
    return success();
  }

  void runOnOperation() override {
    Sweep sweep(&getContext(), *patterns);
    for (auto shader : llvm::make_early_inc_range(getOperation().getOps<nir::ShaderOp>()))
      if (failed(ShaderConversion(shader, sweep).run()))
        return signalPassFailure();
  }

  std::shared_ptr<const nir::PatternTable> patterns;
};

} // namespace
} // namespace tepui::dxil
