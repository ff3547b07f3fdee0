// The operands, effects and places of ops, and their verifiers.

#include "tepui/dialects/r600/Ops.h"
#include "tepui/dialects/r600/Model.h"

using namespace mlir;

namespace tepui::r600 {

static unsigned countOperands(const Instruction &instruction) {
  return llvm::count_if(instruction.getSources(), [](Source one) { return one.isOperand(); });
}

Args getArgs(Operation *op) {
  Args args;
  unsigned next = 0;
  for (Source source : getInstruction(op).getSources())
    args.emplace_back(source, source.isOperand() ? op->getOperand(next++) : Value());
  return args;
}

OperandRange getWith(Operation *op) {
  return op->getOperands().drop_front(countOperands(getInstruction(op)));
}

SmallVector<Value, 12> bindArgs(Instruction &instruction, ArrayRef<Arg> args, ValueRange with) {
  SmallVector<Value, 12> operands;
  instruction.sources = {};
  instruction.numSources = 0;
  for (const Arg &arg : args) {
    instruction.sources[instruction.numSources++] = arg;
    if (arg.isOperand())
      operands.push_back(arg.value);
  }
  llvm::append_range(operands, with);
  return operands;
}

void setArgs(Operation *op, ArrayRef<Arg> args) {
  op->setOperands(bindArgs(getInstruction(op), args, getWith(op)));
}

static Accesses getAluAccesses(const Instruction &instruction) {
  AluOpcode opcode = instruction.getAlu();
  const AluInfo &info = getInfo(opcode);
  if (opcode == AluOpcode::MOV)
    return {uint8_t((instruction.sources[0].kind == Source::Array) << kArrays),
            uint8_t(bool(instruction.toArray) << kArrays | bool(instruction.isVolatile)
                                                               << kLocalShare)};
  if (opcode == AluOpcode::LDS_READ_RET)
    return {1 << kLocalShare, 0};
  if (info.is(AluInfo::LocalShare))
    return {0, 1 << kLocalShare};
  if (info.is(AluInfo::Kill))
    return {0, 1 << kMemory | 1 << kExports};
  if (opcode == AluOpcode::GROUP_BARRIER)
    return {0, 1 << kMemory | 1 << kLocalShare};
  if (opcode == AluOpcode::SET_CF_IDX0 || opcode == AluOpcode::SET_CF_IDX1 || instruction.indexed)
    return {0, 1 << kIndices};
  return {};
}

Accesses getAccesses(Operation *op) {
  const Instruction &instruction = getInstruction(op);
  if (isa<AluOp>(op))
    return getAluAccesses(instruction);
  uint8_t indices = bool(instruction.indexed) << kIndices;
  if (isa<FetchOp>(op) && getInfo(instruction.getFetch()).form != FetchForm::Gds)
    return {uint8_t(indices | bool(instruction.isVolatile) << kMemory |
                    (instruction.getFetch() == FetchOpcode::READ_SCRATCH) << kScratch)};
  if (isa<ExportOp>(op))
    return {0, 1 << kExports};
  if (isa<ScratchOp>(op))
    return {0, 1 << kScratch};
  return isa<InputOp>(op) ? Accesses{} : Accesses{indices, 1 << kMemory};
}

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

/// State is never shared, and what takes derivatives is not moved, so both count as reads.
static void addEffects(Operation *op, Effects &effects) {
  Accesses accesses = getAccesses(op);
  if (accesses.writes)
    effects.emplace_back(MemoryEffects::Write::get());
  else if (accesses.reads || (op->getNumResults() && isState(op->getResult(0))) ||
           (isa<FetchOp>(op) && takesDerivatives(getInstruction(op).getFetch())))
    effects.emplace_back(MemoryEffects::Read::get());
}

ValueRange getReceivers(Operation *op) {
  if (isa<LoopOp>(op))
    return op->getRegion(0).getArguments();
  if (isa<BreakOp>(op))
    return op->getParentOfType<LoopOp>().getResults();
  Operation *parent = op->getParentOp();
  return isa<LoopOp>(parent) ? getReceivers(parent) : ValueRange(parent->getResults());
}

/// The list that has the place of a construct's result or argument, and the index there.
static std::pair<SmallVectorImpl<int32_t> *, unsigned> findMerge(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned index = argument ? op->getNumResults() + argument.getArgNumber()
                            : cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<LoopOp>(op))
    return {&loop.getProperties().places, index};
  auto branch = dyn_cast<IfOp>(op);
  return {branch ? &branch.getProperties().places : nullptr, index};
}

Place getPlace(Value value) {
  if (auto result = dyn_cast<OpResult>(value); result && isInstruction(result.getOwner()))
    return getInstruction(result.getOwner()).places[result.getResultNumber()];
  auto [places, index] = findMerge(value);
  return places && index < places->size() ? Place::unpack((*places)[index]) : Place();
}

void setPlace(Value value, Place place) {
  if (auto result = dyn_cast<OpResult>(value); result && isInstruction(result.getOwner())) {
    getInstruction(result.getOwner()).places[result.getResultNumber()] = place;
  } else if (auto [places, index] = findMerge(value); places) {
    places->resize(std::max<size_t>(places->size(), index + 1), Place().pack());
    (*places)[index] = place.pack();
  }
}

//===-- Verifiers ---------------------------------------------------------------------------===//

static LogicalResult verifyAlu(Operation *op, const Instruction &instruction) {
  const AluInfo &info = getInfo(instruction.getAlu());
  auto [least, most] = getLaneRange(instruction.getAlu());
  if (instruction.numSources < least * info.sources ||
      instruction.numSources > most * info.sources ||
      (info.sources && instruction.numSources % info.sources))
    return op->emitOpError("has the wrong number of sources");
  for (Source source : instruction.getSources()) {
    if (source.kind == Source::None)
      return op->emitOpError("cannot leave a source out");
    if (!canModify(instruction.getAlu(), source))
      return op->emitOpError("cannot take that source modifier");
  }
  if (unsigned(instruction.scale) > (info.hasModifiers() && info.is(AluInfo::FloatOut) ? 3 : 0))
    return op->emitOpError("cannot take that output modifier");
  if (!ConstantPorts().add(instruction.getSources()))
    return op->emitOpError("reads more constants than a group can");
  if (auto shader = op->getParentOfType<ShaderOp>())
    if (info.slots(shader.getChip().generation) == Slots::None)
      return op->emitOpError("is not an instruction of ") << shader.getChip().name;
  return success();
}

static LogicalResult verifyState(Operation *op) {
  for (Value value : op->getResults())
    for (Operation *user : value.getUsers())
      if (isState(value) && (user->getBlock() != op->getBlock() || !isa<AluOp, IfOp>(user)))
        return op->emitOpError("sets state that only ALU ops and r600.if in its block can use");
  if (!op->getParentOfType<ShaderOp>())
    return success();
  if (!llvm::all_of(getWith(op), isState) || getWith(op).size() > isa<AluOp>(op))
    return op->emitOpError("has more operands than sources");
  for (const Arg &arg : getArgs(op))
    if (arg.value && !arg.value.getType().isInteger(32))
      return op->emitOpError("takes only i32 sources in a r600.shader");
  return success();
}

static LogicalResult verifyInstruction(Operation *op) {
  const Instruction &instruction = getInstruction(op);
  bool isKnown = isa<AluOp>(op)     ? symbolizeAluOpcode(instruction.opcode).has_value()
                 : isa<FetchOp>(op) ? symbolizeFetchOpcode(instruction.opcode).has_value()
                 : isa<ControlOp, StreamOp>(op)
                     ? symbolizeCfOpcode(instruction.opcode).has_value()
                     : symbolizeRatOpcode(instruction.opcode).has_value();
  if (!isKnown || instruction.numSources > instruction.sources.size() ||
      countOperands(instruction) > op->getNumOperands() || instruction.mask & ~15)
    return op->emitOpError("has a malformed instruction");
  unsigned results = llvm::popcount(unsigned(instruction.mask));
  if (isa<AluOp>(op) && !instruction.mask
          ? op->getNumResults() > 1
          : op->getNumResults() != (instruction.toArray ? 0 : results))
    return op->emitOpError("needs a result for each bit of its mask");
  if (isa<StreamOp>(op) && getInfo(CfOpcode(instruction.opcode)).form != CfForm::Memory)
    return op->emitOpError("is not a write to memory");
  if (failed(verifyState(op)))
    return failure();
  if (isa<AluOp>(op))
    return verifyAlu(op, instruction);
  if (op->getParentOfType<ShaderOp>())
    for (Source source : instruction.getSources())
      if (!fitsVector(op->getName(), instruction, source))
        return op->emitOpError("can read that source only from a register");
  // A shader of another dialect may ask for a register anywhere.
  Operation *scope = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
  if (scope && scope->getName().getStringRef() == "nir.shader")
    return success();
  if (isa<InputOp>(op) &&
      (!isa<ShaderOp>(op->getParentOp()) || unsigned(instruction.base) >= kFirstClauseTemporary ||
       (op->getPrevNode() && !isa<InputOp>(op->getPrevNode()))))
    return op->emitOpError("must name a register, at the start of a r600.shader");
  return success();
}

#define INSTRUCTION(Op)                                                                            \
  void Op::getEffects(Effects &effects) { addEffects(*this, effects); }                            \
  LogicalResult Op::verify() { return verifyInstruction(*this); }
INSTRUCTION(AluOp)
INSTRUCTION(FetchOp)
INSTRUCTION(ExportOp)
INSTRUCTION(ScratchOp)
INSTRUCTION(StreamOp)
INSTRUCTION(RatOp)
INSTRUCTION(ControlOp)
INSTRUCTION(InputOp)
#undef INSTRUCTION

LogicalResult ShaderOp::verify() {
  if (!findChip(getMetadata().chip))
    return emitOpError("names an unknown chip");
  auto isForeign = [&](Operation *op) {
    return WalkResult(success(op->getDialect() == getOperation()->getDialect()));
  };
  if (walk(isForeign).wasInterrupted())
    return emitOpError("holds an op of another dialect");
  return success();
}

LogicalResult DriverOp::verify() {
  if (!findDriverConstant(getKind()) || (*this)->getParentOfType<ShaderOp>())
    return emitOpError("must name a driver constant, in a nir.shader");
  return success();
}

LogicalResult UndefOp::verify() {
  if (!llvm::all_of(getResult().getUsers(), llvm::IsaPred<YieldOp, BreakOp, LoopOp>))
    return emitOpError("may only be passed to a merge");
  return success();
}

static LogicalResult verifyPassing(Operation *op) {
  if (isa<BreakOp>(op) ? !op->getParentOfType<LoopOp>()
                       : isa<YieldOp>(op) && !isa<IfOp, LoopOp>(op->getParentOp()))
    return op->emitOpError("has no construct to end");
  if (!llvm::equal(getReceivers(op).getTypes(), op->getOperandTypes()))
    return op->emitOpError("passes ")
           << op->getNumOperands() << " values to " << getReceivers(op).size();
  return success();
}

LogicalResult YieldOp::verify() { return verifyPassing(*this); }
LogicalResult BreakOp::verify() { return verifyPassing(*this); }
LogicalResult LoopOp::verify() { return verifyPassing(*this); }

LogicalResult IfOp::verify() {
  auto predicate = getPredicate().getDefiningOp<AluOp>();
  if (!predicate || !getInfo(predicate.getInstruction().getAlu()).is(AluInfo::Predicate) ||
      !predicate->hasOneUse())
    return emitOpError("needs a predicate of its own");
  for (Operation *op = predicate->getNextNode(); op && op != *this; op = op->getNextNode())
    if (!isa<AluOp>(op))
      return emitOpError("must follow the group of its predicate");
  return success();
}

} // namespace tepui::r600
