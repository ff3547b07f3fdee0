// Turns the LLVM functions of an entry point into `Code`.

#include "tepui/execution/dxil/Operations.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

namespace tepui::execution::dxil {
namespace {

/// Far more than Direct3D allows, and little enough to allocate for every lane.
constexpr uint64_t kMaxVariableBytes = 1 << 22;
/// Of the largest result, a row of halves from a constant buffer.
constexpr unsigned kMaxMembers = 8;

class Decoder {
public:
  Decoder(const llvm::DataLayout &layout, unsigned waveSize, Code &code)
      : layout(layout), waveSize(waveSize), code(code) {}

  void decodeFunction(llvm::Function &function);

  Outcome outcome;

private:
  void orderBlocks(const llvm::LoopInfo &loops, llvm::ArrayRef<llvm::BasicBlock *> order);
  void decodeTerminator(llvm::BasicBlock &source, const llvm::LoopInfo &loops, Block &block);
  void decodeInstruction(llvm::Instruction &source, Block &block);
  void decodeAddress(llvm::GEPOperator &source, Instruction &instruction);
  void decodeCall(llvm::CallInst &call, Instruction instruction, Block &block);

  Register allocate(unsigned count) {
    return std::exchange(code.registerWords, code.registerWords + count * waveSize);
  }
  Register addConstant(uint64_t bits) {
    code.constants.emplace_back(allocate(1), bits);
    return code.constants.back().first;
  }
  Register getRegister(llvm::Value *value);
  uint64_t evaluate(llvm::Constant *constant);
  uint64_t addVariable(Object::Space space, llvm::Type *type, llvm::Constant *initializer);
  void initialize(uint8_t *bytes, llvm::Constant *constant);
  void refuse(const llvm::Twine &what) {
    if (outcome.passed())
      outcome = Outcome::fail("the DXIL interpreter cannot run " + what);
  }

  const llvm::DataLayout &layout;
  unsigned waveSize;
  Code &code;
  bool keepsSubnormals = false;
  llvm::DenseMap<llvm::Value *, Register> registers;
  llvm::DenseMap<llvm::GlobalVariable *, uint64_t> globals;
  llvm::DenseMap<llvm::BasicBlock *, uint32_t> blockIndices;
  llvm::DenseMap<const llvm::Loop *, uint32_t> latchIndices;
};

} // namespace

static unsigned countMembers(llvm::Type *type) {
  return type->isStructTy() ? type->getStructNumElements() : 1;
}

/// The type of a scalar, or of the first member of a struct.
static llvm::Type *getFirstScalar(llvm::Type *type) {
  return type->isStructTy() && countMembers(type) ? type->getStructElementType(0) : type;
}

static bool isScalar(llvm::Type *type) {
  return type->isPointerTy() || type->isHalfTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() &&
          llvm::is_contained({1u, 8u, 16u, 32u, 64u}, type->getIntegerBitWidth()));
}

/// Whether DXIL has values of the type.
static bool fitsRegisters(llvm::Type *type) {
  if (!type->isStructTy())
    return type->isVoidTy() || isScalar(type);
  return countMembers(type) - 1 < kMaxMembers && llvm::all_of(type->subtypes(), isScalar);
}

/// Pointers and handles take the whole register.
static unsigned getWidth(llvm::Type *type) {
  unsigned width = getFirstScalar(type)->getScalarSizeInBits();
  return width && width < 64 ? width : 64;
}

static void setOverload(Instruction &instruction, llvm::Type *type) {
  instruction.width = getWidth(type);
  instruction.isFloat = getFirstScalar(type)->isFloatingPointTy();
}

void Decoder::initialize(uint8_t *bytes, llvm::Constant *constant) {
  llvm::Type *type = constant->getType();
  if (llvm::isa<llvm::ConstantExpr>(constant) || type->isPointerTy()) {
    refuse("this initial value");
  } else if (constant->isNullValue()) {
    std::fill_n(bytes, layout.getTypeAllocSize(type), 0);
  } else if (llvm::isa<llvm::UndefValue>(constant)) {
    return;
  } else if (type->isArrayTy()) {
    uint64_t stride = layout.getTypeAllocSize(type->getArrayElementType());
    for (unsigned i = 0; i < type->getArrayNumElements(); ++i)
      initialize(bytes + i * stride, constant->getAggregateElement(i));
  } else {
    writeBits(bytes, getWidth(type), evaluate(constant));
  }
}

uint64_t Decoder::addVariable(Object::Space space, llvm::Type *type, llvm::Constant *initializer) {
  Bytes &memory = code.memory[space];
  uint64_t offset = memory.size(),
           size = type->isSized() ? uint64_t(layout.getTypeAllocSize(type)) : 0;
  if (size > kMaxVariableBytes - offset) {
    refuse("variables of more than 4 MB");
    return 0;
  }
  memory.resize(offset + size, space == Object::Shared ? kUnwrittenByte : 0);
  // Hardware does not initialise shared memory, whatever the declaration says.
  if (initializer && size && space != Object::Shared)
    initialize(memory.data() + offset, initializer);
  code.objects.push_back({space, uint32_t(offset), uint32_t(size)});
  return uint64_t(code.objects.size() - 1) << 32;
}

uint64_t Decoder::evaluate(llvm::Constant *constant) {
  if (auto *integer = llvm::dyn_cast<llvm::ConstantInt>(constant))
    return integer->getLimitedValue();
  if (auto *real = llvm::dyn_cast<llvm::ConstantFP>(constant))
    return real->getValue().bitcastToAPInt().getLimitedValue();
  if (llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(constant))
    return 0;
  if (constant->getType()->isPointerTy()) {
    llvm::APInt offset(layout.getIndexTypeSizeInBits(constant->getType()), 0);
    llvm::Value *base =
        constant->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
    if (auto *global = llvm::dyn_cast<llvm::GlobalVariable>(base)) {
      if (globals.try_emplace(global).second) {
        Object::Space space = global->getAddressSpace() == 3 ? Object::Shared
                              : global->isConstant()         ? Object::Constant
                                                             : Object::Private;
        uint64_t pointer =
            addVariable(space, global->getValueType(),
                        global->hasInitializer() ? global->getInitializer() : nullptr);
        globals[global] = pointer;
      }
      return globals[global] | uint32_t(offset.getZExtValue());
    }
  }
  refuse("this kind of constant");
  return 0;
}

Register Decoder::getRegister(llvm::Value *value) {
  if (auto found = registers.find(value); found != registers.end())
    return found->second;
  llvm::Type *type = value->getType();
  Register result = code.registerWords;
  if (!fitsRegisters(type) || (type->isStructTy() && llvm::isa<llvm::ConstantExpr>(value))) {
    refuse("a value that is neither a scalar of DXIL nor a struct of them");
  } else if (auto *constant = llvm::dyn_cast<llvm::Constant>(value)) {
    llvm::SmallVector<uint64_t, 4> members;
    for (unsigned i = 0; i < countMembers(type); ++i)
      members.push_back(evaluate(type->isStructTy() ? constant->getAggregateElement(i) : constant));
    for (uint64_t member : members)
      addConstant(member);
  } else if (auto *variable = llvm::dyn_cast<llvm::AllocaInst>(value)) {
    auto *count = llvm::dyn_cast<llvm::ConstantInt>(variable->getArraySize());
    auto *whole =
        llvm::ArrayType::get(variable->getAllocatedType(), count ? count->getZExtValue() : 0);
    addConstant(addVariable(Object::Private, whole, nullptr));
  } else if (auto *extract = llvm::dyn_cast<llvm::ExtractValueInst>(value)) {
    result = getRegister(extract->getAggregateOperand()) + extract->getIndices().front() * waveSize;
  } else if (llvm::isa<llvm::BitCastInst, llvm::AddrSpaceCastInst>(value)) {
    result = getRegister(llvm::cast<llvm::CastInst>(value)->getOperand(0));
  } else {
    // A handler writes as many members as its operation has, whatever the call's type claims.
    allocate(llvm::isa<llvm::CallInst>(value) && type->isStructTy() ? kMaxMembers
                                                                    : countMembers(type));
  }
  return registers[value] = result;
}

void Decoder::decodeAddress(llvm::GEPOperator &source, Instruction &instruction) {
  unsigned bits = layout.getIndexTypeSizeInBits(source.getType());
  llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> indices;
  llvm::APInt offset(bits, 0);
  if (!source.collectOffset(layout, bits, indices, offset))
    refuse("this getelementptr");
  instruction.run = runAddress;
  instruction.operands = {getRegister(source.getPointerOperand()),
                          addConstant(offset.getZExtValue())};
  for (auto &[index, scale] : indices)
    instruction.operands.append({getRegister(index), addConstant(scale.getZExtValue())});
}

void Decoder::decodeCall(llvm::CallInst &call, Instruction instruction, Block &block) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  if (name.starts_with("llvm.lifetime."))
    return;
  auto *opcode = call.arg_empty() ? nullptr : llvm::dyn_cast<llvm::ConstantInt>(call.getOperand(0));
  if (!name.starts_with("dx.op.") || !opcode)
    return refuse("a call of " + name);
  instruction.code = opcode->getZExtValue();
  for (llvm::Value *argument : llvm::drop_begin(call.args()))
    for (unsigned i = 0; i < countMembers(argument->getType()); ++i)
      instruction.operands.push_back(getRegister(argument) + i * waveSize);
  code.takesDerivatives |= llvm::is_contained(
      {Op::Sample, Op::SampleBias, Op::SampleCmp, Op::SampleCmpBias, Op::CalculateLod,
       Op::DerivCoarseX, Op::DerivCoarseY, Op::DerivFineX, Op::DerivFineY},
      Op(instruction.code));
  auto matches = [&](const auto &row) {
    return unsigned(row.op) == instruction.code && row.operands == instruction.operands.size();
  };

  for (const Arithmetic &row : llvm::make_filter_range(getArithmeticOperations(), matches)) {
    setOverload(instruction, call.getArgOperand(call.arg_size() - 1)->getType());
    instruction.run = runFormula;
    for (unsigned i = 0; i < std::min(countMembers(call.getType()), 4u) && row.formulas[i]; ++i) {
      instruction.formula = row.formulas[i];
      block.instructions.push_back(instruction);
      instruction.result += waveSize;
    }
    return;
  }
  for (auto table : {getResourceOperations(), getStageOperations(), getWaveOperations()}) {
    for (const Operation &row : llvm::make_filter_range(table, matches)) {
      bool isResult = row.overload + 1u >= call.arg_size();
      setOverload(instruction,
                  (isResult ? &call : call.getArgOperand(row.overload + 1))->getType());
      if (table.data() == getResourceOperations().data() && instruction.width < 16)
        return refuse(name + ", on fewer than 16 bits");
      instruction.run = row.run;
      return block.instructions.push_back(instruction);
    }
  }
  refuse("opcode " + llvm::Twine(instruction.code) + " (" + name + ")");
}

static std::optional<Atomic> getAtomic(llvm::AtomicRMWInst::BinOp op) {
  using Op = llvm::AtomicRMWInst;
  // In the order of `Atomic`.
  constexpr Op::BinOp ops[] = {Op::Add, Op::And,  Op::Or,   Op::Xor,  Op::Min,
                               Op::Max, Op::UMin, Op::UMax, Op::Xchg, Op::Sub};
  if (!llvm::is_contained(ops, op))
    return std::nullopt;
  return Atomic(llvm::find(ops, op) - ops);
}

void Decoder::decodeInstruction(llvm::Instruction &source, Block &block) {
  Instruction instruction;
  instruction.result = getRegister(&source);
  instruction.resultWidth = getWidth(source.getType());
  instruction.flushes = source.getType()->isFloatTy() && !keepsSubnormals;
  if (!outcome.passed())
    return;
  // These only name registers.
  if (llvm::isa<llvm::PHINode, llvm::AllocaInst, llvm::ExtractValueInst, llvm::BitCastInst,
                llvm::AddrSpaceCastInst>(source))
    return;
  if (auto *call = llvm::dyn_cast<llvm::CallInst>(&source))
    return decodeCall(*call, instruction, block);

  for (llvm::Value *operand : source.operands()) {
    if (instruction.operands.empty())
      setOverload(instruction, operand->getType());
    instruction.operands.push_back(getRegister(operand));
  }
  if (auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&source))
    instruction.code = comparison->getPredicate();
  auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&source);

  if ((instruction.formula = findFormula(source.getOpcode()))) {
    instruction.run = runFormula;
  } else if (auto *address = llvm::dyn_cast<llvm::GEPOperator>(&source)) {
    decodeAddress(*address, instruction);
  } else if (llvm::isa<llvm::StoreInst>(source)) {
    std::swap(instruction.operands[0], instruction.operands[1]);
    instruction.run = runStore;
  } else if (llvm::isa<llvm::LoadInst>(source)) {
    setOverload(instruction, source.getType());
    instruction.run = runLoad;
  } else if (update ? getAtomic(update->getOperation()).has_value()
                    : llvm::isa<llvm::AtomicCmpXchgInst>(source)) {
    setOverload(instruction, source.getType());
    instruction.code = unsigned(update ? *getAtomic(update->getOperation()) : Atomic::Compare);
    instruction.run = runAtomic;
  } else {
    return refuse(llvm::Twine("the instruction '") + source.getOpcodeName() + "'");
  }
  block.instructions.push_back(instruction);
}

void Decoder::decodeTerminator(llvm::BasicBlock &source, const llvm::LoopInfo &loops,
                               Block &block) {
  auto getEdge = [&](llvm::BasicBlock *target) {
    const llvm::Loop *loop = loops.getLoopFor(target);
    bool goesBack = loop && loop->getHeader() == target && loop->contains(&source);
    Edge edge{goesBack ? latchIndices[loop] : blockIndices[target]};
    for (llvm::PHINode &phi : target->phis())
      for (unsigned i = 0; i < countMembers(phi.getType()); ++i)
        edge.copies.emplace_back(getRegister(&phi) + i * waveSize,
                                 getRegister(phi.getIncomingValueForBlock(&source)) + i * waveSize);
    return edge;
  };
  llvm::Instruction *terminator = source.getTerminator();
  if (auto *branch = llvm::dyn_cast<llvm::BranchInst>(terminator)) {
    block.otherwise = getEdge(branch->getSuccessor(0));
    if (branch->isConditional()) {
      block.selector = getRegister(branch->getCondition());
      block.cases.emplace_back(0, getEdge(branch->getSuccessor(1)));
    }
  } else if (auto *choice = llvm::dyn_cast<llvm::SwitchInst>(terminator)) {
    block.selector = getRegister(choice->getCondition());
    block.otherwise = getEdge(choice->getDefaultDest());
    for (auto &entry : choice->cases())
      block.cases.emplace_back(evaluate(entry.getCaseValue()), getEdge(entry.getCaseSuccessor()));
  } else if (!llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(terminator)) {
    refuse(llvm::Twine("the instruction '") + terminator->getOpcodeName() + "'");
  }
  block.isUnreachable = llvm::isa<llvm::UnreachableInst>(terminator);
}

/// Numbers the blocks in reverse post-order, but with each loop in one piece and its latch last.
void Decoder::orderBlocks(const llvm::LoopInfo &loops, llvm::ArrayRef<llvm::BasicBlock *> order) {
  // The blocks of each loop, with an inner loop standing as its header.
  llvm::DenseMap<const llvm::Loop *, std::vector<llvm::BasicBlock *>> members;
  for (llvm::BasicBlock *block : llvm::reverse(order)) {
    const llvm::Loop *loop = loops.getLoopFor(block);
    members[loop].push_back(block);
    if (loops.isLoopHeader(block))
      members[loop->getParentLoop()].push_back(block);
  }
  const llvm::Loop *loop = nullptr;
  while (loop || !members[loop].empty()) {
    if (members[loop].empty()) {
      latchIndices[loop] = code.blocks.size();
      Block &latch = code.blocks.emplace_back();
      latch.isLatch = true;
      latch.otherwise = Edge{blockIndices[loop->getHeader()]};
      loop = loop->getParentLoop();
      continue;
    }
    llvm::BasicBlock *block = members[loop].back();
    members[loop].pop_back();
    if (std::exchange(loop, loops.getLoopFor(block)) == loops.getLoopFor(block)) {
      blockIndices[block] = code.blocks.size();
      code.blocks.emplace_back();
    }
  }
}

void Decoder::decodeFunction(llvm::Function &function) {
  keepsSubnormals = function.getFnAttribute("fp32-denorm-mode").getValueAsString() == "preserve";
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  auto order = llvm::to_vector(llvm::ReversePostOrderTraversal<llvm::Function *>(&function));
  orderBlocks(loops, order);
  for (llvm::BasicBlock *source : order) {
    Block &block = code.blocks[blockIndices[source]];
    block.length = source->size();
    for (llvm::Instruction &instruction : llvm::drop_end(*source))
      decodeInstruction(instruction, block);
    decodeTerminator(*source, loops, block);
  }
}

Outcome decode(const EntryPoint &entry, unsigned waveSize, Code &code) {
  Decoder decoder(entry.main->getDataLayout(), waveSize, code);
  decoder.decodeFunction(*entry.main);
  if (entry.patchConstantFunction) {
    code.patchConstantBlock = code.blocks.size();
    decoder.decodeFunction(*entry.patchConstantFunction);
  }
  // For a last call whose type is not even a struct.
  code.registerWords += kMaxMembers * waveSize;
  return decoder.outcome;
}

} // namespace tepui::execution::dxil
