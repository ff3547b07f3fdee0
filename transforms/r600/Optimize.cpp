// Peepholes on machine instructions, and the sweep for dead code.

#include "tepui/dialects/r600/Model.h"
#include "tepui/transforms/r600/Steps.h"

using namespace mlir;

namespace tepui::r600 {

/// The ALU op in the block of `user` that gives `arg` as its one result.
static AluOp getProducer(const Arg &arg, Operation *user) {
  auto op = arg.value ? arg.value.getDefiningOp<AluOp>() : nullptr;
  return op && op->getBlock() == user->getBlock() && op->getNumResults() == 1 ? op : nullptr;
}

static bool isAlu(Operation *op, AluOpcode opcode) {
  return isa<AluOp>(op) && getInstruction(op).getAlu() == opcode;
}

static bool tryRewrite(AluOp op, AluOpcode opcode, ArrayRef<Arg> args) {
  ConstantPorts ports;
  for (const Source &source : args)
    if (!canModify(opcode, source) || !ports.add(source))
      return false;
  getInstruction(op).opcode = uint16_t(opcode);
  setArgs(op, args);
  return true;
}

// ADD(MUL_IEEE(a, b), c) -> MULADD_IEEE(a, b, c), which rounds twice as they do
static void fuseMultiply(AluOp add) {
  Args terms = getArgs(add);
  for (unsigned i : {1, 0}) {
    AluOp multiply = getProducer(terms[i], add);
    if (!multiply || !isAlu(multiply, AluOpcode::MUL_IEEE) || multiply.getInstruction().clamp ||
        terms[i].absolute || !multiply->hasOneUse())
      continue;
    Args args = getArgs(multiply);
    args[0].negate ^= terms[i].negate;
    args.push_back(terms[1 - i]);
    if (tryRewrite(add, AluOpcode::MULADD_IEEE, args))
      return;
  }
}

// MOV(op(a)) clamp -> op(a) clamp
static void foldClamp(AluOp move) {
  Arg arg = getArgs(move)[0];
  AluOp producer = getProducer(arg, move);
  if (!producer || arg.isModified() || !producer->hasOneUse() || !move->getNumResults())
    return;
  const AluInfo &info = getInfo(producer.getInstruction().getAlu());
  if (!info.is(AluInfo::FloatOut) || info.is(AluInfo::Interpolates))
    return;
  getInstruction(producer).clamp = 1;
  move->replaceAllUsesWith(producer);
}

/// Takes the unused results from the mask.
static void narrow(Operation *op) {
  Instruction instruction = getInstruction(op);
  SmallVector<Value, 4> used;
  instruction.mask = 0;
  for (OpResult result : op->getResults()) {
    if (result.use_empty())
      continue;
    used.push_back(result);
    instruction.mask |= 1 << getNthBit(getInstruction(op).mask, result.getResultNumber());
  }
  if (used.size() == op->getNumResults())
    return;
  Args args = getArgs(op);
  // INTERP_XY for x alone -> INTERP_X, in two slots; and the same for z
  if (isAlu(op, AluOpcode::INTERP_XY) && instruction.mask == 1)
    instruction.opcode = uint16_t(AluOpcode::INTERP_X), args.truncate(4);
  if (isAlu(op, AluOpcode::INTERP_ZW) && instruction.mask == 4)
    instruction.opcode = uint16_t(AluOpcode::INTERP_Z), args.erase(args.begin(), args.begin() + 4);
  auto operands = bindArgs(instruction, args, getWith(op));
  Operation *narrowed = OpBuilder(op).insert(
      Operation::create(op->getLoc(), op->getName(), TypeRange(ValueRange(used)), operands,
                        NamedAttrList(), &instruction, {}, 0));
  for (auto [from, to] : llvm::zip(used, narrowed->getResults()))
    from.replaceAllUsesWith(to);
  op->erase();
}

static void eraseDeadCode(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    for (Region &region : op.getRegions())
      eraseDeadCode(region.front());
    if (!isInstruction(&op))
      continue;
    if (op.use_empty() && !getAccesses(&op).writes)
      op.erase();
    else if (op.getNumResults() > 1)
      narrow(&op);
  }
}

void optimize(ShaderOp shader) {
  eraseDeadCode(*shader.getBody());
  shader.walk([](AluOp op) {
    if (isAlu(op, AluOpcode::ADD))
      fuseMultiply(op);
    else if (isAlu(op, AluOpcode::MOV) && op.getInstruction().clamp)
      foldClamp(op);
  });
  eraseDeadCode(*shader.getBody());
}

} // namespace tepui::r600
