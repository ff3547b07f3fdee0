// Finds values that are computed twice, and moves them to where all their users can have them.

#include "tepui/transforms/r600/Simplifier.h"
#include "tepui/transforms/r600/Webs.h"

using namespace mlir;

namespace tepui::r600 {

using O = AluOpcode;

static bool commutes(Operation *op, const Instruction &instruction) {
  return isa<AluOp>(op) && getInfo(instruction.getAlu()).is(AluInfo::Commutes);
}

/// Whether the op gives the negative if its first and its last term are negated.
static bool isOdd(Operation *like, const Instruction &instruction) {
  O opcode = instruction.getAlu();
  return isa<AluOp>(like) && !instruction.exact && !instruction.clamp && !instruction.scale &&
         (opcode == O::ADD || opcode == O::MUL_IEEE || opcode == O::MULADD_IEEE);
}

/// The same for all the ways to write what an op of the kind of `like` computes.
static uint64_t hash(Operation *like, const Instruction &instruction, ValueRange operands) {
  uint64_t sum = instruction.opcode | instruction.mask << 12 | instruction.resource << 16 |
                 uint64_t(instruction.base + 16 * instruction.u + 256 * instruction.v) << 32;
  // The low bits are dropped below. Were opcodes to collide there, addresses would decide the code.
  sum *= 0xff51afd7ed558ccd;
  bool swaps = commutes(like, instruction), ignoresSigns = isOdd(like, instruction), sign = false;
  unsigned operand = 0, place = 0;
  for (Source source : instruction.getSources().take_front(4)) {
    sign ^= ignoresSigns && std::exchange(source.negate, false);
    uint64_t word = llvm::bit_cast<uint64_t>(source);
    if (source.isOperand())
      word ^= reinterpret_cast<uintptr_t>(operands[operand++].getAsOpaquePointer()) *
              0x94d049bb133111eb;
    word = (word ^ word >> 29) * 0xbf58476d1ce4e5b9;
    sum += (word ^ word >> 32) * (swaps && place == 1 ? 1 : 2 * place + 1) * 0x9e3779b97f4a7c15;
    ++place;
  }
  // The table keeps two keys for itself.
  return (sum >> 2) + (sign && instruction.getAlu() != O::MUL_IEEE);
}

namespace {
/// The sources of such an op, in one form for all those ways.
struct Expression {
  Expression(Operation *like, const Instruction &instruction, ValueRange operands) {
    unsigned operand = 0;
    for (Source source : instruction.getSources())
      args.emplace_back(source, source.isOperand() ? operands[operand++] : Value());
    auto getKey = [](const Arg &arg) {
      return std::tuple(arg.value.getAsOpaquePointer(), arg.kind, arg.bits, arg.channel,
                        arg.absolute);
    };
    if (commutes(like, instruction) && getKey(args[1]) < getKey(args[0]))
      std::swap(args[0], args[1]);
    if (!isOdd(like, instruction))
      return;
    if (instruction.getAlu() != O::ADD)
      args[0].negate ^= std::exchange(args[1].negate, false);
    isNegated = std::exchange(args[0].negate, false);
    args.back().negate ^= isNegated && instruction.getAlu() != O::MUL_IEEE;
  }

  Args args;
  bool isNegated = false;
};
} // namespace

static bool usesValueOf(Operation *op, Operation *construct) {
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return construct->isAncestor(operand.getParentBlock()->getParentOp());
  });
}

static bool isAround(Block *block, Operation *op) { return block->findAncestorOpInBlock(*op); }

/// Moves an earlier op out of its construct, so that `user` can have it. That costs nothing if the
/// other branch or what follows needs it anyway. Each use of an input would else interpolate it.
bool Simplifier::hoist(Operation *op, Operation *user) {
  if (isAround(op->getBlock(), user))
    return true;
  Operation *construct = op->getParentOp();
  bool interpolates =
      isa<AluOp>(op) && getInfo(getInstruction(op).getAlu()).is(AluInfo::Interpolates);
  if (isAlu(op, O::MOV) || (!hoistsLeft && !interpolates) ||
      !(interpolates || construct == user->getParentOp() || isAround(user->getBlock(), op)))
    return false;
  while (!isAround(construct->getBlock(), user))
    construct = construct->getParentOp();
  if (usesValueOf(op, construct))
    return false;
  hoistsLeft -= !interpolates;
  op->moveBefore(construct);
  if (isa<IfOp>(construct))
    getLeader(construct)->moveBefore(construct);
  return true;
}

Simplifier::Found Simplifier::find(const Instruction &instruction, ValueRange operands,
                                   Operation *user) {
  Found found{hash(user, instruction, operands)};
  auto isEqual = [&](Operation *op) {
    if (!op || op == user || !op->getBlock() || op->getName() != user->getName() ||
        !getInstruction(op).isLike(instruction))
      return false;
    Expression wanted(user, instruction, operands),
        other(op, getInstruction(op), op->getOperands());
    found.isNegated = other.isNegated != wanted.isNegated;
    return llvm::equal(other.args, wanted.args, [](const Arg &a, const Arg &b) {
      return isSame(a, b) && a.negate == b.negate;
    });
  };
  Operation *last = known.lookup(found.key), *first = nullptr;
  if (!isEqual(last))
    return found;
  if (!isAround(last->getBlock(), user) && (first = nested.lookup(found.key)) != last &&
      isEqual(first) && hoist(first, user))
    hasHoisted = true, found.op = known[found.key] = first;
  else if (hoist(last, user) && (!first || isEqual(last)))
    found.op = last;
  return found;
}

/// Takes an op that computes the same in each turn out of its loop.
static bool hoistInvariant(Operation *op) {
  auto loop = dyn_cast<LoopOp>(op->getParentOp());
  if (!loop || !isa<YieldOp>(op->getBlock()->back()) || isAlu(op, O::MOV) || usesValueOf(op, loop))
    return false;
  op->moveBefore(loop);
  return true;
}

void Simplifier::number(Operation *op) {
  Found found = find(getInstruction(op), op->getOperands(), op);
  if (found.op && found.isNegated) {
    rewrite(cast<AluOp>(op), O::MOV, negateIf(true, found.op->getResult(0)));
    propagateSign(cast<AluOp>(op));
    return op->use_empty() ? release(op) : addTiming(op);
  }
  if (found.op) {
    op->replaceAllUsesWith(found.op);
    return release(op);
  }
  known[found.key] = op;
  addTiming(op);
  if (isa<ShaderOp>(op->getParentOp()))
    return;
  nested.try_emplace(found.key, op);
  while (hoistsLeft && hoistInvariant(op))
    --hoistsLeft;
}

bool Simplifier::isKnown(AluOp op, O opcode, ArrayRef<Arg> args) {
  Instruction instruction(opcode);
  auto operands = bindArgs(instruction, args);
  return find(instruction, operands, op).op;
}

Arg Simplifier::compute(AluOp op, O opcode, ArrayRef<Arg> args) {
  Instruction instruction(opcode);
  auto operands = bindArgs(instruction, args);
  Found found = find(instruction, operands, op);
  if (found.op)
    return negateIf(found.isNegated, found.op->getResult(0));
  Operation *made = nullptr;
  if (dead.ops.empty()) {
    made = Operation::create(op.getLoc(), op->getName(), op.getResult(0).getType(), operands,
                             NamedAttrList(), &instruction, {}, 0);
  } else {
    made = dead.ops.pop_back_val();
    made->setLoc(op.getLoc());
    made->setOperands(operands);
    getInstruction(made) = instruction;
  }
  op->getBlock()->getOperations().insert(op->getIterator(), made);
  known[found.key] = made;
  addTiming(made);
  return made->getResult(0);
}

} // namespace tepui::r600
