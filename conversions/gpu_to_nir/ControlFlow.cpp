// The scf, cf and func dialects. Calls are inlined, and branches are first made structured.

#include "tepui/conversions/gpu_to_nir/Converter.h"
#include "tepui/conversions/gpu_to_nir/Passes.h"
#include "tepui/transforms/nir/Pointers.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tepui::gpu_to_nir {

void insertCreatedDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect, nir::NirDialect, scf::SCFDialect,
                  ub::UBDialect>();
}

namespace {
/// Upstream's transformation, for a region whose every exit is a `scf.yield`.
struct Lifting : ControlFlowToSCFTransformation {
  explicit Lifting(TypeRange results) : results(results) {}

  FailureOr<Operation *> createUnreachableTerminator(Location loc, OpBuilder &builder,
                                                     Region &) override {
    auto getPoison = [&](Type type) { return getUndefValue(loc, builder, type); };
    return scf::YieldOp::create(builder, loc, llvm::map_to_vector(results, getPoison))
        .getOperation();
  }

  TypeRange results;
};
} // namespace

OwningOpRef<Operation *> structurize(Region &region) {
  Operation *parent = region.getParentOp();
  auto function = dyn_cast<FunctionOpInterface>(parent);
  Lifting lifting(function ? TypeRange(function.getResultTypes())
                           : TypeRange(parent->getResultTypes()));
  IRRewriter rewriter(parent->getContext());
  OwningOpRef<Operation *> copy =
      scf::ExecuteRegionOp::create(rewriter, parent->getLoc(), lifting.results).getOperation();
  Region &body = copy->getRegion(0);
  IRMapping mapping;
  region.cloneInto(&body, mapping);
  (void)eraseUnreachableBlocks(rewriter, body);
  for (Block &block : body) {
    Operation *exit = block.getTerminator();
    rewriter.setInsertionPoint(exit);
    if (exit->getNumSuccessors())
      continue;
    if (isa<ub::UnreachableOp>(exit))
      (void)lifting.createUnreachableTerminator(exit->getLoc(), rewriter, body);
    else
      scf::YieldOp::create(rewriter, exit->getLoc(), exit->getOperands());
    exit->erase();
  }
  DominanceInfo dominance;
  if (failed(transformCFGToSCF(body, lifting, dominance)) || !body.hasOneBlock())
    return nullptr;
  return copy;
}

ValueRange buildLoop(nir::Builder &b, TypeRange results, ValueRange inits,
                     function_ref<Scalars(ValueRange)> step) {
  Value first = nir::buildOpenLoop(b, results, inits, step);
  return first ? ValueRange(first.getDefiningOp()->getResults()) : ValueRange();
}

void leaveUnless(nir::Builder &b, Value condition, ValueRange results) {
  nir::breakIf(b, b.inot(condition), results);
}

namespace {
/// Values that arrive from several places. A memref's numbers may differ, but not its memory.
class Merge {
public:
  Merge(Converter &c, TypeRange types) : c(c), types(types), memories(types.size()) {}

  SmallVector<Type> getTypes() const { return c.flatten(types); }

  Scalars add(ArrayRef<Converted> values) {
    Scalars flat;
    for (auto [memory, value] : llvm::zip(memories, values)) {
      if (memory && value.memory && memory != value.memory)
        c.fail() << "a memref cannot be in one memory or another depending on control flow";
      memory = memory ? memory : value.memory;
      flat.append(value.scalars);
    }
    return flat;
  }

  Values split(ValueRange flat) const {
    Values values;
    for (auto [type, memory] : llvm::zip(types, memories)) {
      size_t count = c.flatten(type).size();
      values.push_back({llvm::to_vector<4>(flat.take_front(count)), memory});
      flat = flat.drop_front(count);
    }
    return values;
  }

private:
  Converter &c;
  TypeRange types;
  SmallVector<Value> memories;
};
} // namespace

/// Fills the regions of a `nir.if` or `nir.switch`.
static void convertCases(Converter &c, Operation *op, RegionRange cases, Operation *made) {
  Merge results(c, op->getResultTypes());
  OpBuilder::InsertionGuard guard(c.rewriter);
  for (auto [from, to] : llvm::zip(cases, made->getRegions())) {
    c.rewriter.setInsertionPointToEnd(&to.front());
    nir::YieldOp::create(c.rewriter, op->getLoc(),
                         from->empty() ? Scalars() : results.add(c.inlineRegion(*from)));
  }
  c.setAll(op->getResults(), results.split(made->getResults()));
}

static void convertSwitch(Converter &c, scf::IndexSwitchOp op) {
  SmallVector<int64_t> labels;
  SmallVector<Region *> cases;
  for (auto [label, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    if (!llvm::isInt<32>(label))
      return void(c.fail() << "the case " << label << " does not fit an index of 32 bits");
    labels.push_back(uint32_t(label));
    cases.push_back(&region);
  }
  cases.push_back(&op.getDefaultRegion());
  convertCases(c, op, ArrayRef(cases),
               nir::SwitchOp::create(c.rewriter, op.getLoc(), c.flatten(op.getResultTypes()),
                                     c.getScalar(op.getArg()), labels,
                                     llvm::to_vector(llvm::seq<int32_t>(labels.size())),
                                     cases.size()));
}

static void convertFor(Converter &c, scf::ForOp op) {
  nir::Builder &b = c.b;
  Merge carried(c, op.getResultTypes());
  Scalars inits = carried.add(c.getAll(op.getInitArgs()));
  inits.push_back(c.getScalar(op.getLowerBound()));
  ValueRange results = buildLoop(b, carried.getTypes(), inits, [&](ValueRange current) {
    Value index = current.back(), limit = c.getScalar(op.getUpperBound());
    leaveUnless(b, op.getUnsignedCmp() ? b.ult(index, limit) : b.ilt(index, limit),
                current.drop_back());
    Values arguments = carried.split(current);
    arguments.insert(arguments.begin(), Converted{{index}});
    Scalars next = carried.add(c.inlineRegion(op.getRegion(), arguments));
    next.push_back(b.iadd(index, c.getScalar(op.getStep())));
    return next;
  });
  c.setAll(op.getResults(), carried.split(results));
}

static void convertWhile(Converter &c, scf::WhileOp op) {
  Merge carried(c, op.getInits().getTypes()), passed(c, op.getResultTypes());
  Scalars inits = carried.add(c.getAll(op.getInits()));
  ValueRange results = buildLoop(c.b, passed.getTypes(), inits, [&](ValueRange current) {
    Values condition = c.inlineRegion(op.getBefore(), carried.split(current));
    if (c.hasFailed())
      return Scalars();
    ArrayRef<Converted> arguments = ArrayRef(condition).drop_front();
    leaveUnless(c.b, condition[0].scalars[0], passed.add(arguments));
    return carried.add(c.inlineRegion(op.getAfter(), arguments));
  });
  c.setAll(op.getResults(), passed.split(results));
}

static void convertCall(Converter &c, CallOpInterface call) {
  auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  auto callee = name ? c.symbols.lookup<FunctionOpInterface>(name.getRootReference()) : nullptr;
  if (!callee || callee.isExternal() || callee->getName().getStringRef() != "func.func")
    return void(c.fail() << "a kernel can call only functions whose body is in its module");
  if (callee.getFunctionBody().getNumArguments() != call.getArgOperands().size())
    return void(c.fail() << "only a kernel can have attributions");
  c.setAll(call->getResults(),
           c.inlineRegion(callee.getFunctionBody(), c.getAll(call.getArgOperands())));
}

/// Also of memrefs, and of whole vectors.
static void convertSelect(Converter &c, arith::SelectOp op) {
  Merge merge(c, op->getResultTypes());
  Scalars conditions = c.get(op.getCondition()), chosen = merge.add(c.getAll(op.getTrueValue()));
  for (auto [i, other] : llvm::enumerate(merge.add(c.getAll(op.getFalseValue()))))
    chosen[i] = c.b.select(conditions[i % conditions.size()], chosen[i], other);
  c.setAll(op.getResult(), merge.split(chosen));
}

bool convertControlFlow(Converter &c, Operation *op) {
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp test) {
        convertCases(c, op, test.getRegions(),
                     nir::IfOp::create(c.rewriter, op->getLoc(), c.flatten(op->getResultTypes()),
                                       c.getScalar(test.getCondition())));
      })
      .Case([&](scf::IndexSwitchOp choice) { convertSwitch(c, choice); })
      .Case([&](scf::ForOp loop) { convertFor(c, loop); })
      .Case([&](scf::WhileOp loop) { convertWhile(c, loop); })
      .Case([&](scf::ExecuteRegionOp once) {
        c.setAll(op->getResults(), c.inlineRegion(once.getRegion()));
      })
      .Case([&](CallOpInterface call) { convertCall(c, call); })
      .Case([&](arith::SelectOp select) { convertSelect(c, select); })
      .Case([&](ub::PoisonOp poison) {
        c.set(poison, llvm::map_to_vector(c.flatten(poison.getType()),
                                          [&](Type type) { return c.b.constant(type, 0); }));
      })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

} // namespace tepui::gpu_to_nir
