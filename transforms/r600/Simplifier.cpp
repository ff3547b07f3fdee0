// The simplifier's walk, its edits, and its estimates of when values are ready.

#include "tepui/transforms/r600/Simplifier.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Webs.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::r600 {

using O = AluOpcode;

/// In groups, for the order of sums. It need only be more than most arithmetic takes.
static constexpr uint32_t kFetchDepth = 16;
/// A block with more ops is dense.
static constexpr size_t kDenseBlock = 120;

AluOp getProducer(const Arg &arg, Operation *user) {
  auto op = arg.value ? arg.value.getDefiningOp<AluOp>() : nullptr;
  return op && op->getBlock() == user->getBlock() && op->getNumResults() == 1 && !getLeader(op)
             ? op
             : nullptr;
}

//===-- Multiply-adds -----------------------------------------------------------------------===//

std::optional<Mad> Mad::match(Operation *op) {
  const Instruction &instruction = getInstruction(op);
  O opcode = instruction.getAlu();
  if (opcode != O::ADD && opcode != O::MUL_IEEE && opcode != O::MULADD_IEEE)
    return std::nullopt;
  const OpOperand *operand = op->getOpOperands().data();
  auto take = [&](Source source) -> Arg {
    if (source.isOperand())
      return {source, operand++->get()};
    return source.kind == Source::Literal ? getLiteral(*getReal(source)) : source;
  };
  Mad mad{take(instruction.sources[0])};
  if (opcode != O::ADD)
    mad.b = take(instruction.sources[1]);
  if (opcode != O::MUL_IEEE)
    mad.c = take(instruction.sources[opcode == O::ADD ? 1 : 2]);
  if (mad.a.kind == Source::Literal)
    std::swap(mad.a, opcode == O::ADD ? mad.c : mad.b);
  // a * -1 + c is the sum -a + c.
  if (mad.isSum())
    mad.a = negateIf(std::exchange(mad.b.negate, false), mad.a);
  return mad;
}

/// The cheapest instruction.
static O select(Mad mad, Args &args) {
  if (mad.a.kind == Source::Literal && mad.b.kind != Source::Literal)
    std::swap(mad.a, mad.b);
  if (mad.isSum())
    args = {negateIf(mad.b.negate, mad.a)};
  else
    args = {mad.a, mad.b};
  if (mad.isProduct())
    return mad.isSum() ? O::MOV : O::MUL_IEEE;
  args.push_back(mad.c);
  return mad.isSum() ? O::ADD : O::MULADD_IEEE;
}

static bool canTake(O opcode, ArrayRef<Arg> args) {
  ConstantPorts ports;
  return llvm::all_of(
      args, [&](const Source &source) { return canModify(opcode, source) && ports.add(source); });
}

//===-- Timing ------------------------------------------------------------------------------===//

Timing Timing::append(uint32_t ready, const Mad &term, const Chip &chip) const {
  Timing next = *this;
  bool joins = lanes && lanes < 4;
  for (const Arg *arg : {&term.a, &term.b})
    if (arg->kind == Source::Constant)
      joins &= next.halves.insert(arg->bits * 2 + arg->channel / 2);
  next.lanes = joins ? lanes + 1 : 0;
  next.depth = joins ? std::max(depth, ready + 1) : std::max(depth, ready) + 1;
  return next;
}

const Timing *Simplifier::lookUpTiming(Operation *op) const {
  size_t number = isa_and_nonnull<AluOp, FetchOp>(op) ? getInstruction(op).number : timings.size();
  return number < timings.size() && timings[number].first == op ? &timings[number].second : nullptr;
}

Timing Simplifier::getTiming(const Arg &arg) const {
  const Timing *found = arg.value ? lookUpTiming(arg.value.getDefiningOp()) : nullptr;
  if (!found || found->depth <= floor)
    return {floor};
  Timing timing = *found;
  if (arg.isModified() || !arg.value.hasOneUse())
    timing.lanes = 0;
  return timing;
}

Timing Simplifier::findTiming(Operation *op) const {
  Timing timing;
  if (std::optional<Mad> mad = isa<AluOp>(op) ? Mad::match(op) : std::nullopt) {
    if (mad->isSum() && getDepth(mad->a) > getDepth(mad->c))
      std::swap(mad->a, mad->c);
    uint32_t ready = std::max(getDepth(mad->a), getDepth(mad->b));
    timing = (mad->isProduct() ? Timing{0, 1} : getTiming(mad->c)).append(ready, *mad, chip);
    timing.lanes -= mad->isProduct();
  } else {
    timing.depth = floor;
    for (Value operand : op->getOperands())
      timing.depth = std::max(timing.depth, getDepth(operand));
    timing.depth += isa<FetchOp>(op) ? kFetchDepth : isAlu(op, O::INTERP_ZW) ? 2 : 1;
  }
  return timing;
}

void Simplifier::addTiming(Operation *op) {
  Timing timing = findTiming(op);
  deepest = std::max(deepest, timing.depth);
  getInstruction(op).number = timings.size();
  timings.emplace_back(op, timing);
}

//===-- Edits -------------------------------------------------------------------------------===//

static bool isMovable(Operation *op) {
  Accesses accesses = getAccesses(op);
  return op->getNumResults() && !isState(op->getResult(0)) && !accesses.reads && !accesses.writes &&
         !getLeader(op);
}

/// Takes away the op if it is dead, and then what only it used.
void Simplifier::release(Operation *op) {
  dead.release(op, [](Operation *unused) {
    return isa<AluOp>(unused) && unused->getNumResults() == 1 && isMovable(unused);
  });
}

void Simplifier::replace(AluOp op, Value value) {
  op.getResult(0).replaceAllUsesWith(value);
  release(op);
}

bool Simplifier::rewrite(AluOp op, O opcode, ArrayRef<Arg> args) {
  if (!canTake(opcode, args) || (op.getInstruction().scale && !getInfo(opcode).hasModifiers()))
    return false;
  SmallVector<Operation *, 3> before;
  for (Value operand : op->getOperands())
    before.push_back(operand.getDefiningOp());
  getInstruction(op).opcode = uint16_t(opcode);
  setArgs(op, args);
  for (Operation *producer : before)
    release(producer);
  return true;
}

bool Simplifier::rewrite(AluOp op, const Mad &mad) {
  Args args;
  O opcode = select(mad, args);
  return rewrite(op, opcode, args);
}

std::optional<Mad> Simplifier::getInexact(const Arg &arg, Operation *user) const {
  auto op = arg.value && !arg.absolute ? arg.value.getDefiningOp<AluOp>() : nullptr;
  if (!op || op->getBlock() != user->getBlock())
    return std::nullopt;
  const Instruction &instruction = op.getInstruction();
  std::optional<Mad> mad =
      instruction.exact || instruction.clamp || instruction.scale ? std::nullopt : Mad::match(op);
  if (mad && std::abs(getReal(mad->c).value_or(0)) > kMaxAddend)
    return std::nullopt;
  return mad ? std::optional(mad->negated(arg.negate)) : std::nullopt;
}

Arg Simplifier::compute(AluOp op, const Mad &mad) {
  Args args;
  O opcode = select(mad, args);
  if (opcode == O::MOV)
    return args[0];
  if (!canTake(opcode, args))
    return compute(op, {compute(op, Mad{mad.a, mad.b}), getLiteral(1), mad.c});
  return compute(op, opcode, args);
}

//===-- The walk ----------------------------------------------------------------------------===//

/// Whether the op's one use is as a term of a sum that may be reordered.
static bool isInSum(AluOp op) {
  const Instruction &own = op.getInstruction();
  if (!op->hasOneUse() || own.clamp || own.scale)
    return false;
  Operation *user = *op->user_begin();
  if (user->getBlock() != op->getBlock() || !isa<AluOp>(user) || getInstruction(user).exact)
    return false;
  return isAlu(user, O::ADD) ||
         (isAlu(user, O::MULADD_IEEE) && getInstruction(user).sources[2].isOperand() &&
          user->getOperands().back() == op.getResult(0));
}

/// Whether a fetch or a write has the value first in a vector, and nothing else there.
static bool isAloneInRegister(OpOperand &use) {
  if (!isa<FetchOp, RatOp>(use.getOwner()))
    return false;
  Args args = getArgs(use.getOwner());
  for (size_t i = 0; i < args.size(); ++i)
    if (args[i].value && (args[i / 4 * 4].value == use.get() || args[i].value == use.get()) &&
        i % 4)
      return false;
  return true;
}

void Simplifier::visit(AluOp op) {
  const Instruction &instruction = op.getInstruction();
  auto isMad = [&] {
    return op->getBlock() &&
           llvm::is_contained({O::ADD, O::MUL_IEEE, O::MULADD_IEEE}, instruction.getAlu());
  };
  if (isMad()) {
    for (Source &source : MutableArrayRef(getInstruction(op).sources).take_front(3))
      if (source.kind == Source::Literal)
        source = getLiteral(*getReal(source));
    simplifyMad(*this, op);
  }
  if (isMad() && !instruction.exact && instruction.getAlu() != O::MUL_IEEE && !isInSum(op))
    orderSum(*this, op);
  if (!isMad() && op->getBlock())
    simplifyOther(*this, op);
  if (!op->getBlock())
    return;
  // A constant that shares a register with others is cheaper to load again than to copy.
  if (instruction.getAlu() != O::MOV || op->getNumOperands() ||
      llvm::all_of(op->getUses(), isAloneInRegister))
    number(op);
  else
    addTiming(op);
}

/// Erases the op if it gives an index register what that holds.
static bool dropIndexLoad(Operation *op, std::array<Arg, 2> &indices) {
  bool isSet = isAlu(op, O::SET_CF_IDX0) || isAlu(op, O::SET_CF_IDX1);
  if (!isSet && !(isAlu(op, O::MOVA_INT) && getInstruction(op).indexed))
    return false;
  Arg value = getArgs(isSet ? getLeader(op) : op)[0];
  Arg &index = indices[isAlu(op, O::SET_CF_IDX1) || getInstruction(op).indexed == 2];
  if (!isSame(std::exchange(index, value), value))
    return false;
  op->erase();
  return true;
}

// VFETCH(a) of one word; VFETCH(a) of the next -> VFETCH(a) of two words, and so on up to four
static bool mergeFetches(Operation *first, Operation *second) {
  auto countWords = [](Operation *op) -> unsigned {
    const Instruction &fetch = getInstruction(op);
    unsigned words = llvm::find(kWordFormats, fetch.format) - kWordFormats + 1;
    // A write takes its word from x, so that those of one register would need copies.
    bool isPlain =
        fetch.getFetch() == FetchOpcode::VFETCH && fetch.mask == 15 && words < 4 &&
        llvm::all_of(
            op->getResults().drop_front(words), [](Value rest) { return rest.use_empty(); }) &&
        llvm::none_of(op->getUsers(), llvm::IsaPred<RatOp>);
    return isPlain ? words : 4;
  };
  unsigned before = countWords(first), more = countWords(second);
  if (before + more > 4 || !llvm::equal(first->getOperands(), second->getOperands()))
    return false;
  Instruction next = getInstruction(first);
  next.base += 4 * before, next.format = kWordFormats[more - 1];
  if (next != getInstruction(second))
    return false;
  getInstruction(first).format = kWordFormats[before + more - 1];
  for (unsigned i = 0; i < more; ++i)
    second->getResult(i).replaceAllUsesWith(first->getResult(before + i));
  return true;
}

void Simplifier::simplify(Block &block) {
  size_t size = nir::countFirstOps(block);
  known.reserve(size), timings.reserve(size);
  llvm::SaveAndRestore density(isDense, size > kDenseBlock);
  std::array<Arg, 2> indices;
  // The last one, unless memory or an index register may have changed since.
  Operation *fetch = nullptr;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    for (Region &region : op.getRegions()) {
      floor = deepest;
      simplify(region.front());
      floor = deepest, indices = {}, fetch = nullptr;
    }
    if (fetch && isInstruction(&op) && getAccesses(&op).writes)
      fetch = nullptr;
    if (!isa<AluOp, FetchOp>(op) || (isa<FetchOp>(op) && fetch && mergeFetches(fetch, &op)))
      continue;
    if (isa<FetchOp>(op))
      fetch = &op;
    if (isa<AluOp>(op) &&
        getInfo(getInstruction(&op).getAlu()).flags & (AluInfo::Predicate | AluInfo::Kill) &&
        getInstruction(&op).numSources == 2)
      simplifyComparison(*this, cast<AluOp>(op));
    if (isMovable(&op))
      isa<AluOp>(op) ? visit(cast<AluOp>(op)) : number(&op);
    else if (!dropIndexLoad(&op, indices))
      addTiming(&op);
  }
}

} // namespace tepui::r600
