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

/// Whether an ALU instruction sets state and not a register.
static bool givesState(const AluInfo &info) {
  return info.flags & (AluInfo::Predicate | AluInfo::Address | AluInfo::LocalShare);
}

static LogicalResult verifyAluResults(Operation *op, const Instruction &instruction) {
  const AluInfo &info = getInfo(instruction.getAlu());
  if (instruction.toArray &&
      (instruction.getAlu() != AluOpcode::MOV || !llvm::has_single_bit(unsigned(instruction.mask))))
    return op->emitOpError("can write an array only by a MOV to one channel");
  bool hasLanes =
      countLanes(instruction) > 1 && !(info.flags & (AluInfo::Reduces | AluInfo::Chained));
  if (instruction.mask && !instruction.toArray && !hasLanes && op->getNumResults() > 1)
    return op->emitOpError("gives only one result");
  for (Value result : op->getResults())
    if (isState(result) != givesState(info) || info.is(AluInfo::Kill))
      return op->emitOpError("cannot give ") << result.getType();
  return success();
}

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
  return verifyAluResults(op, instruction);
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
  for (Value result : op->getResults())
    if (!result.getType().isSignlessInteger(32) && !(isa<AluOp>(op) && isState(result)))
      return op->emitOpError("gives only i32 results in a r600.shader");
  return success();
}

static bool isPlace(Place place) {
  return (place.gpr < kRegisters || place.gpr == kOpen) &&
         (place.channel < 4 || place.channel == kOpen);
}

/// `arrays` is the number of registers that are indexed.
static bool isInRange(Source source, unsigned arrays) {
  constexpr unsigned vectorsInBuffer = 4096, parameters = 32;
  switch (source.kind) {
  case Source::Constant:
    return source.bits >> 16 < kConstantBuffers && uint16_t(source.bits) < vectorsInBuffer;
  case Source::Parameter:
    return source.bits < parameters;
  case Source::Array:
    return source.bits < arrays;
  default:
    return true;
  }
}

/// Checks the numbers that index something of ours. The encoder checks that the rest fit.
static LogicalResult verifyNumbers(Operation *op, const Instruction &instruction) {
  auto shader = op->getParentOfType<ShaderOp>();
  unsigned arrays = shader ? shader.getInfo().arrays : kFirstClauseTemporary;
  if (!llvm::all_of(instruction.getSources(), [&](Source one) { return isInRange(one, arrays); }) ||
      (instruction.toArray && unsigned(instruction.base) >= arrays))
    return op->emitOpError("names a constant, a parameter or an array that does not exist");
  if ((instruction.slot > kTrans && instruction.slot != kOpen) ||
      *llvm::max_element(instruction.bankSwizzles) >= std::size(kVectorReadCycles) ||
      !llvm::all_of(instruction.places, isPlace))
    return op->emitOpError("has a slot, a bank swizzle or a place that does not exist");
  auto isBelow = [](int32_t number, uint32_t limit) { return uint32_t(number) < limit; };
  if (!isBelow(instruction.target, isa<ExportOp>(op) ? kParameter + 1 : 4) ||
      !isBelow(instruction.indexed, 4) || !isBelow(instruction.numberFormat, 3) ||
      !isBelow(instruction.resource, 256) || !isBelow(instruction.sampler, 32) ||
      !isBelow(instruction.base, 1 << 16) || (instruction.toArray && !isa<AluOp>(op)) ||
      !llvm::isInt<4>(instruction.u) || !llvm::isInt<4>(instruction.v) ||
      !llvm::isInt<4>(instruction.w))
    return op->emitOpError("has a field that is out of range");
  return success();
}

/// Of an instruction other than the ALU's.
static unsigned getMaxSources(Operation *op, const Instruction &instruction) {
  if (isa<FetchOp>(op))
    return getInfo(instruction.getFetch()).form == FetchForm::Texture ? 12 : 4;
  return isa<InputOp>(op) ? 0 : isa<RatOp>(op) ? 8 : isa<ScratchOp, StreamOp>(op) ? 5 : 4;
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
  if (isa<ControlOp>(op) && getInfo(CfOpcode(instruction.opcode)).form != CfForm::Plain)
    return op->emitOpError("is an instruction that has operands or a target");
  if (failed(verifyState(op)) || failed(verifyNumbers(op, instruction)))
    return failure();
  if (isa<AluOp>(op))
    return verifyAlu(op, instruction);
  if (instruction.numSources > getMaxSources(op, instruction) ||
      (results && !isa<FetchOp, InputOp>(op)))
    return op->emitOpError("has too many sources or results");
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
  const Metadata &metadata = getMetadata();
  if (metadata.gprs > kRegisters || getInfo().arrays >= kFirstClauseTemporary)
    return emitOpError("has more registers or arrays than there are");
  auto isForeign = [&](Operation *op) {
    return WalkResult(success(op->getDialect() == getOperation()->getDialect() &&
                              (op == *this || !isa<ShaderOp>(op))));
  };
  if (walk(isForeign).wasInterrupted())
    return emitOpError("holds an op of another dialect, or a shader");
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

static LogicalResult verifyPlaces(Operation *op, ArrayRef<int32_t> places) {
  if (!llvm::all_of(places, [](int32_t packed) { return isPlace(Place::unpack(packed)); }))
    return op->emitOpError("has a place that does not exist");
  return success();
}

LogicalResult LoopOp::verify() {
  return failure(failed(verifyPassing(*this)) || failed(verifyPlaces(*this, getPlaces())));
}

LogicalResult IfOp::verify() {
  auto predicate = getPredicate().getDefiningOp<AluOp>();
  if (!predicate || !getInfo(predicate.getInstruction().getAlu()).is(AluInfo::Predicate) ||
      !predicate->hasOneUse())
    return emitOpError("needs a predicate of its own");
  for (Operation *op = predicate->getNextNode(); op && op != *this; op = op->getNextNode())
    if (!isa<AluOp>(op))
      return emitOpError("must follow the group of its predicate");
  if (getThenRegion().getNumArguments() || getElseRegion().getNumArguments())
    return emitOpError("cannot have block arguments");
  return verifyPlaces(*this, getPlaces());
}

} // namespace tepui::r600
