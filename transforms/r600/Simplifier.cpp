// One walk in program order that numbers values and rewrites arithmetic.

#include "tepui/transforms/r600/Simplifier.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::r600 {

using O = AluOpcode;

/// In groups, for the order of sums. It need only be more than most arithmetic takes.
static constexpr uint32_t kFetchDepth = 16;
/// A block with more ops is dense.
static constexpr size_t kDenseBlock = 200;

AluOp getProducer(const Arg &arg, Operation *user) {
  auto op = arg.value ? arg.value.getDefiningOp<AluOp>() : nullptr;
  return op && op->getBlock() == user->getBlock() && op->getNumResults() == 1 && getWith(op).empty()
             ? op
             : nullptr;
}

//===-- Multiply-adds -----------------------------------------------------------------------===//

std::optional<Mad> Mad::match(Operation *op) {
  const Instruction &instruction = getInstruction(op);
  O opcode = instruction.getAlu();
  if (opcode != O::ADD && opcode != O::MUL_IEEE && opcode != O::MULADD_IEEE)
    return std::nullopt;
  Mad mad;
  unsigned operand = 0;
  for (auto [i, source] : llvm::enumerate(instruction.getSources())) {
    Arg &arg = i == 0 ? mad.a : i == 2 || opcode == O::ADD ? mad.c : mad.b;
    arg = {source, source.isOperand() ? op->getOperand(operand++) : Value()};
    if (std::optional<float> real = getReal(arg))
      arg = getLiteral(*real);
  }
  if (mad.a.kind == Source::Literal)
    std::swap(mad.a, opcode == O::ADD ? mad.c : mad.b);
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

Timing Simplifier::getTiming(const Arg &arg) const {
  Timing timing = arg.value ? timings.lookup(arg.value.getDefiningOp()) : Timing();
  if (timing.depth <= floor)
    return {floor};
  if (arg.isModified() || !arg.value.hasOneUse())
    timing.lanes = 0;
  return timing;
}

void Simplifier::findTiming(Operation *op) {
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
  deepest = std::max(deepest, timing.depth);
  timings[op] = timing;
}

//===-- Edits -------------------------------------------------------------------------------===//

Simplifier::Simplifier(ShaderOp shader) : chip(shader.getChip()) {}

Simplifier::~Simplifier() {
  for (Operation *op : dead)
    op->destroy();
}

static bool isMovable(Operation *op) {
  Accesses accesses = getAccesses(op);
  return op->getNumResults() && !isState(op->getResult(0)) && !accesses.reads && !accesses.writes &&
         getWith(op).empty();
}

/// Takes away the op if it is dead, and then what only it used.
void Simplifier::release(Operation *op) {
  for (SmallVector<Operation *, 8> work = {op}; !work.empty();) {
    op = work.pop_back_val();
    if (!isa_and_nonnull<AluOp>(op) || op->getNumResults() != 1 || !op->use_empty() ||
        !op->getBlock() || !isMovable(op))
      continue;
    for (Value operand : op->getOperands())
      work.push_back(operand.getDefiningOp());
    op->dropAllReferences();
    op->remove();
    dead.push_back(op);
  }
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
  return mad ? std::optional(mad->negated(arg.negate)) : std::nullopt;
}

//===-- Value numbering ---------------------------------------------------------------------===//

/// The same for either order of two sources that commute.
static uint64_t hash(const Instruction &instruction, ValueRange operands) {
  uint64_t sum = instruction.opcode | instruction.mask << 16 | instruction.clamp << 20;
  unsigned operand = 0;
  bool commutes = getInfo(instruction.getAlu()).is(AluInfo::Commutes);
  for (auto [i, source] : llvm::enumerate(instruction.getSources())) {
    uint64_t word = llvm::bit_cast<uint64_t>(source);
    if (source.isOperand())
      word ^= reinterpret_cast<uintptr_t>(operands[operand++].getAsOpaquePointer()) << 8;
    word = (word ^ word >> 29) * 0xbf58476d1ce4e5b9;
    sum += (word ^ word >> 32) * (commutes && i == 1 ? 1 : 2 * i + 1) * 0x9e3779b97f4a7c15;
  }
  // The table keeps two keys for itself.
  return sum >> 1;
}

static bool computes(Operation *op, Instruction instruction, SmallVector<Value, 12> operands) {
  auto isEqual = [&] {
    return getInstruction(op) == instruction && llvm::equal(op->getOperands(), operands);
  };
  if (isEqual())
    return true;
  if (!getInfo(instruction.getAlu()).is(AluInfo::Commutes))
    return false;
  std::swap(instruction.sources[0], instruction.sources[1]);
  if (instruction.sources[0].isOperand() && instruction.sources[1].isOperand())
    std::swap(operands[0], operands[1]);
  return isEqual();
}

/// Makes an earlier op available to `user`, if it is not. It moves out of its branch if the other
/// branch needs it too, or if it interpolates, which each use of an input would else repeat.
static bool reach(Operation *op, Operation *user) {
  auto isAround = [&](Block *block) { return block->findAncestorOpInBlock(*user); };
  if (isAround(op->getBlock()))
    return true;
  Operation *construct = op->getParentOp();
  bool interpolates = getInfo(getInstruction(op).getAlu()).is(AluInfo::Interpolates);
  if (!interpolates && (construct != user->getParentOp() || isAlu(op, O::MOV)))
    return false;
  while (!isAround(construct->getBlock()))
    construct = construct->getParentOp();
  if (llvm::any_of(op->getOperands(), [&](Value operand) {
        return construct->isAncestor(operand.getParentBlock()->getParentOp());
      }))
    return false;
  op->moveBefore(construct);
  return true;
}

AluOp Simplifier::find(const Instruction &instruction, ValueRange operands, Operation *user) {
  Operation *op = known.lookup(hash(instruction, operands));
  return op && op != user && op->getBlock() && computes(op, instruction, operands) &&
                 reach(op, user)
             ? cast<AluOp>(op)
             : nullptr;
}

bool Simplifier::isKnown(AluOp op, const Mad &mad) {
  Args args;
  Instruction instruction(select(mad, args));
  auto operands = bindArgs(instruction, args);
  return find(instruction, operands, op);
}

Arg Simplifier::compute(AluOp op, O opcode, ArrayRef<Arg> args) {
  Instruction instruction(opcode);
  auto operands = bindArgs(instruction, args);
  if (AluOp found = find(instruction, operands, op))
    return found.getResult(0);
  Operation *made = nullptr;
  if (dead.empty()) {
    made = Operation::create(op.getLoc(), op->getName(), op.getResult(0).getType(), operands,
                             NamedAttrList(), &instruction, {}, 0);
  } else {
    made = dead.pop_back_val();
    made->setLoc(op.getLoc());
    made->setOperands(operands);
    getInstruction(made) = instruction;
  }
  op->getBlock()->getOperations().insert(op->getIterator(), made);
  known[hash(instruction, operands)] = made;
  findTiming(made);
  return made->getResult(0);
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

void Simplifier::visit(AluOp op) {
  const Instruction &instruction = op.getInstruction();
  auto isMad = [&] {
    return op->getBlock() &&
           llvm::is_contained({O::ADD, O::MUL_IEEE, O::MULADD_IEEE}, instruction.getAlu());
  };
  if (isMad())
    simplifyMad(*this, op);
  if (isMad() && !instruction.exact && instruction.getAlu() != O::MUL_IEEE && !isInSum(op)) {
    findTiming(op);
    orderSum(*this, op);
  }
  if (!isMad() && op->getBlock())
    simplifyOther(*this, op);
  if (!op->getBlock())
    return;
  // A constant is cheaper to load again than to keep.
  if (instruction.getAlu() != O::MOV || op->getNumOperands()) {
    if (AluOp found = find(instruction, op->getOperands(), op)) {
      op->replaceAllUsesWith(found);
      return release(op);
    }
    known[hash(instruction, op->getOperands())] = op;
  }
  findTiming(op);
}

void Simplifier::simplify(Block &block) {
  size_t size = block.getOperations().size();
  known.reserve(size), timings.reserve(size);
  llvm::SaveAndRestore density(isDense, size > kDenseBlock);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    for (Region &region : op.getRegions()) {
      floor = deepest;
      simplify(region.front());
      floor = deepest;
    }
    if (isa<AluOp>(op) && isMovable(&op))
      visit(cast<AluOp>(op));
    else if (isa<AluOp, FetchOp>(op))
      findTiming(&op);
  }
}

} // namespace tepui::r600
