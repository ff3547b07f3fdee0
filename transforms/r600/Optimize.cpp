// Optimises machine instructions: sweeps for dead code around one walk that simplifies.

#include "tepui/transforms/r600/Simplifier.h"
#include "tepui/transforms/r600/Steps.h"

using namespace mlir;

namespace tepui::r600 {

/// An instruction that takes both ports of the constant cache has few others beside it.
static bool isCrowded(Operation *op) {
  ConstantPorts ports;
  return isa<AluOp>(op) && ports.add(getInstruction(op).getSources()) && ports.halves.size >= 2 &&
         countLanes(getInstruction(op)) == 1;
}

// MUL(c[0], c[4]); MUL(c[0], c[5]); MUL(c[0], c[6]) -> a = MOV(c[0]); MUL(a, c[4]); ...
/// `crowded` has such ops of one block, in order.
static void shareConstants(ArrayRef<AluOp> crowded) {
  constexpr unsigned kLeastUses = 3;
  struct Shared {
    unsigned uses = 0;
    Value copy;
  };
  llvm::SmallDenseMap<uint32_t, Shared, 16> constants;
  auto find = [&](Source source) -> Shared & {
    return constants[source.bits * 4 + source.channel];
  };
  for (AluOp op : crowded)
    for (Source source : op.getInstruction().getSources())
      if (source.kind == Source::Constant)
        ++find(source).uses;
  for (AluOp op : crowded) {
    Args args = getArgs(op);
    auto getUses = [&](Source source) {
      return source.kind == Source::Constant ? find(source).uses : 0;
    };
    Arg &arg =
        *llvm::max_element(args, [&](Source a, Source b) { return getUses(a) < getUses(b); });
    if (getUses(arg) < kLeastUses)
      continue;
    Value &copy = find(arg).copy;
    if (!copy) {
      OpBuilder builder(op);
      Instruction move(AluOpcode::MOV);
      bindArgs(move, Arg(Source{Source::Constant, arg.channel, false, false, arg.bits}));
      copy = AluOp::create(builder, op.getLoc(), builder.getI32Type(), ValueRange(), move)
                 .getResult(0);
    }
    arg = {Source{Source::Register, 0, arg.negate, arg.absolute}, copy};
    setArgs(op, args);
  }
}

/// Takes the unused results from the mask.
static void narrow(Operation *op) {
  // Its slots cannot mask their writes.
  if (isAlu(op, AluOpcode::FMA_64))
    return;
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

// LDS_ADD_RET(a, b) -> LDS_ADD(a, b) and ADD_RTN -> ADD, if `read` of the old value is dead.
// In both families, one bit of the encoding asks for it.
static bool dropOldValue(Operation *read) {
  constexpr int32_t kReturns = 32;
  const Instruction &instruction = getInstruction(read);
  if (isa<AluOp>(read) && instruction.isVolatile && getWith(read).size() == 1) {
    Instruction &atomic = getInstruction(getWith(read)[0].getDefiningOp());
    int32_t encoding = getEncoding(atomic.getAlu(), Generation::Evergreen) & ~kReturns;
    for (const AluInfo &info : getAluTable())
      if (info.is(AluInfo::LocalShare) &&
          getEncoding(info.opcode, Generation::Evergreen) == encoding)
        return atomic.opcode = uint16_t(info.opcode), true;
  }
  if (!isa<FetchOp>(read) || unsigned(instruction.resource) < kFirstReturnResource ||
      unsigned(instruction.resource) >= kFirstStorageResource)
    return false;
  Operation *rat = read->getPrevNode();
  while (isa_and_nonnull<AluOp>(rat))
    rat = rat->getPrevNode();
  if (!isa_and_nonnull<RatOp>(rat) || getInstruction(rat).numSources < 2)
    return false;
  uint16_t &opcode = getInstruction(rat).opcode;
  opcode = RatOpcode(opcode) == RatOpcode::XCHG_RTN ? uint16_t(RatOpcode::STORE_TYPED)
                                                    : opcode & ~kReturns;
  Args args = getArgs(rat);
  args[1] = {};
  setArgs(rat, args);
  return true;
}

/// Passes nothing to the results that are not used, which may leave the branches without work.
static void dropResults(IfOp op) {
  for (Region &region : op->getRegions()) {
    auto yield = dyn_cast<YieldOp>(region.front().back());
    for (OpResult result : op.getResults()) {
      if (!yield || !result.use_empty())
        continue;
      OpBuilder builder(yield);
      if (OpOperand &sent = yield->getOpOperand(result.getResultNumber());
          !sent.get().getDefiningOp<UndefOp>())
        sent.set(UndefOp::create(builder, yield.getLoc(), result.getType()));
    }
  }
}

static bool isIdle(Region &region) {
  return llvm::all_of(region.front(), llvm::IsaPred<YieldOp, UndefOp>);
}

/// The last sweep also shrinks what stays, which would keep the simplifier from finding its like.
static void sweep(Block &block, bool isLast) {
  SmallVector<AluOp> crowded;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (auto branch = dyn_cast<IfOp>(op))
      dropResults(branch);
    for (Region &region : op.getRegions())
      sweep(region.front(), isLast);
    if (isa<IfOp>(op) && op.use_empty() && llvm::all_of(op.getRegions(), isIdle)) {
      op.erase();
      continue;
    }
    if (!isInstruction(&op))
      continue;
    if (isLast && isa<AluOp>(op) && !op.use_empty())
      foldModifiers(cast<AluOp>(op));
    if (op.use_empty() && (dropOldValue(&op) || !getAccesses(&op).writes))
      op.erase();
    else if (isLast && op.getNumResults() > 1)
      narrow(&op);
    else if (isLast && isCrowded(&op))
      crowded.emplace_back(&op);
  }
  std::reverse(crowded.begin(), crowded.end());
  if (!crowded.empty())
    shareConstants(crowded);
}

void optimize(ShaderOp shader) {
  Block &body = *shader.getBody();
  if (isScheduled(shader))
    shader.walk([](Operation *op) { unschedule(op); });
  sweep(body, /*isLast=*/false);
  for (unsigned walk = 0; walk < 2; ++walk) {
    Simplifier simplifier(shader);
    simplifier.simplify(body);
    if (!simplifier.hasHoisted)
      break;
  }
  sweep(body, /*isLast=*/true);
}

} // namespace tepui::r600
