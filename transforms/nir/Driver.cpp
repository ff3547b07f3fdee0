// Tepui's own driver of rewrite patterns: one walk in program order.

#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Size.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::nir {

/// How deep lowerings may call on one another before new ops wait for the walk instead.
static constexpr unsigned kMaxSettleDepth = 32;
/// How often patterns may change one op in place.
static constexpr unsigned kMaxUpdates = 16;

PatternTable::PatternTable(RewritePatternSet &&set) : patterns(std::move(set.getNativePatterns())) {
  for (const std::unique_ptr<RewritePattern> &pattern : patterns) {
    auto add = [&](OperationName name) {
      auto &list = byName[name];
      auto isWorse = [&](auto *other) { return other->getBenefit() < pattern->getBenefit(); };
      list.insert(llvm::find_if(list, isWorse), pattern.get());
    };
    if (std::optional<OperationName> name = pattern->getRootKind())
      add(*name);
    else
      llvm::for_each(set.getContext()->getRegisteredOperations(), add);
  }
}

const PatternTable &LazyPatterns::get(MLIRContext *context) {
  if (!table) {
    RewritePatternSet patterns(context);
    populate(patterns);
    table.emplace(std::move(patterns));
  }
  return *table;
}

Effect getEffect(Operation *op) {
  // The commonest ops spare the search for the interface.
  if (isa<AluOp, ExtractOp, VecOp, ConstOp, DerefOp, DescriptorOp>(op))
    return Effect::None;
  if (isa<StoreOp, StoreIoOp>(op))
    return Effect::Write;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface || op->getNumRegions())
    return Effect::Write;
  SmallVector<MemoryEffects::EffectInstance, 2> effects;
  interface.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects)
    if (!isa<MemoryEffects::Read, MemoryEffects::Allocate>(effect.getEffect()))
      return Effect::Write;
  return effects.empty() ? Effect::None : Effect::Read;
}

Driver::Driver(Operation *root, const PatternTable &patterns)
    : PatternRewriter(root->getContext()), root(root), patterns(patterns),
      constants(&root->getRegion(0).front()) {}

Driver::~Driver() {
  for (Operation *op : erased)
    op->destroy();
}

LogicalResult Driver::run() {
  walkRegions(root);
  WorkMeter::add(root, steps + kStepsPerOp * size);
  if (spend(0))
    return success();
  const Limit &limit = size > limits::kLoweredOps.value ? limits::kLoweredOps : limits::kSteps;
  return emitError(root->getLoc(), limit.explain("lowering the shader"));
}

bool Driver::spend(uint64_t count) {
  return (steps += count) <= limits::kSteps.value && size <= limits::kLoweredOps.value;
}

bool spend(RewriterBase &rewriter, uint64_t steps) {
  auto *driver = dynamic_cast<Driver *>(&rewriter);
  return !driver || driver->spend(steps);
}

void Driver::walkRegions(Operation *op) {
  llvm::SaveAndRestore outerBlock(block);
  llvm::SaveAndRestore outerLast(last);
  for (Region &region : op->getRegions()) {
    for (Block &inner : region) {
      uint32_t outerScope = values.enter();
      block = &inner;
      last = nullptr;
      for (Block::iterator next; (next = getCursor()) != inner.end();)
        visit(&*next, /*isNew=*/false);
      values.leave(outerScope);
    }
  }
}

Value Driver::fold(Operation *op) {
  if (auto alu = dyn_cast<AluOp>(op)) {
    SmallVector<Value, kMaxAluArgs> args;
    for (OpOperand &operand : op->getOpOperands())
      args.push_back(operand.get());
    uint64_t bits[kMaxComponents];
    if (foldAlu(alu.getOpcode(), alu.getFlags(), args, alu.getType(), bits))
      return nir::Builder(*this, op).constants(alu.getType(), bits);
  } else if (auto extract = dyn_cast<ExtractOp>(op)) {
    if (isa_and_nonnull<VecOp, UndefOp>(extract.getSource().getDefiningOp()))
      return nir::Builder(*this, op).extract(extract.getSource(), extract.getIndex());
  } else if (auto vec = dyn_cast<VecOp>(op)) {
    if (llvm::none_of(vec.getSources(), [](Value source) { return source.getDefiningOp<VecOp>(); }))
      return {};
    SmallVector<Component, kMaxComponents> components;
    for (Value source : vec.getSources())
      components.push_back({source, vec.getIndex(components.size())});
    return nir::Builder(*this, op).gather(components, vec.getType());
  }
  return {};
}

/// Gives whether one applied.
bool Driver::applyPatterns(Visit &visit) {
  ArrayRef<const RewritePattern *> candidates = patterns.lookup(visit.op->getName());
  auto applies = [&](const RewritePattern *pattern) {
    setInsertionPoint(visit.op);
    return succeeded(pattern->matchAndRewrite(visit.op, *this));
  };
  unsigned updates = 0;
  while (updates < kMaxUpdates && visit.op && llvm::any_of(candidates, applies))
    ++updates;
  return updates;
}

Value Driver::visit(Operation *op, bool isNew, std::optional<uint32_t> hash) {
  Visit visit{op, op->getNumResults() ? op->getResult(0) : Value(), current};
  llvm::SaveAndRestore outer(current, &visit);
  if (auto constant = dyn_cast<ConstOp>(op)) {
    Block::iterator next = std::next(op->getIterator());
    Value known = constants.adopt(constant);
    if (known != visit.result)
      replaceOp(op, known);
    else
      last = &*next == &block->front() ? nullptr : next->getPrevNode();
    return known;
  }

  // Builder has folded a new op, which has no uses yet.
  if (!isNew && visit.result) {
    if (visit.result.use_empty() && op->use_empty() && getEffect(op) != Effect::Write) {
      eraseOp(op);
      return {};
    }
    setInsertionPoint(op);
    if (Value folded = fold(op)) {
      replaceOp(op, folded);
      return folded;
    }
  }
  if (spend(1) && applyPatterns(visit))
    hash.reset();
  // What a pattern put before the op comes first; the walk will return to it.
  auto isNext = [&] { return visit.op && getCursor() == op->getIterator(); };
  if (isNext() && op->getNumRegions()) {
    walkRegions(op);
    if (spend(1))
      applyPatterns(visit);
  }
  if (!isNext())
    return visit.result;
  if (visit.result && getEffect(op) == Effect::None) {
    if (hash) {
      values.insert(op, *hash);
    } else if (Operation *known = values.findOrInsert(op); known != op) {
      replaceOp(op, known);
      return visit.result;
    }
  }
  size += weigh(op);
  last = op;
  return visit.result;
}

Value Driver::find(const ValueTable::Key &key, uint32_t hash) {
  ++steps;
  if (getInsertionBlock() != block || getInsertionPoint() != getCursor())
    return {};
  Operation *known = values.find(key, hash);
  return known ? known->getResult(0) : Value();
}

Value Driver::settle(Operation *op, std::optional<uint32_t> hash) {
  if (op->getBlock() != block || getCursor() != op->getIterator() || settleDepth == kMaxSettleDepth)
    return op->getNumResults() ? op->getResult(0) : Value();
  InsertionGuard guard(*this);
  llvm::SaveAndRestore depth(settleDepth, settleDepth + 1);
  return visit(op, /*isNew=*/true, hash);
}

void Driver::replaceAllUsesWith(Value from, Value to) {
  if (current && current->result == from)
    current->result = to;
  from.replaceAllUsesWith(to);
}

void Driver::replaceOp(Operation *op, ValueRange values) {
  for (unsigned i = 0, count = op->getNumResults(); i < count; ++i)
    replaceAllUsesWith(op->getResult(i), values[i]);
  eraseOp(op);
}

void Driver::replaceOp(Operation *op, Operation *replacement) {
  replaceOp(op, replacement->getResults());
}

void Driver::eraseOp(Operation *op) {
  if (op == last)
    last = op->getPrevNode();
  if (getInsertionBlock() == op->getBlock() && getInsertionPoint() == op->getIterator())
    setInsertionPointAfter(op);
  bool isVisited = false;
  for (Visit *visit = current; visit; visit = visit->outer)
    if (visit->op == op)
      isVisited = std::exchange(visit->op, nullptr);
  // An op is numbered only when its visit ends, so until then no table points to it.
  if (isVisited && !op->getNumRegions())
    return op->erase();
  op->dropAllReferences();
  op->remove();
  erased.push_back(op);
}

LogicalResult rewrite(Operation *root, const PatternTable &patterns) {
  if (failed(Driver(root, patterns).run()))
    return failure();
  eraseDeadCode(root);
  return success();
}

} // namespace tepui::nir
