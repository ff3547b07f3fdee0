// Writes LLVM's instructions and intrinsics as SPIR-V.

#include "tepui/targets/opencl/clang/Writer.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include "spirv/unified1/OpenCL.std.h"

using namespace llvm;

namespace tepui::opencl {

Type *Writer::getPointee(Value *pointer) {
  if (auto *variable = dyn_cast<AllocaInst>(pointer))
    return variable->getAllocatedType();
  if (auto *variable = dyn_cast<GlobalVariable>(pointer))
    return variable->getValueType();
  if (auto *chain = dyn_cast<GetElementPtrInst>(pointer))
    return chain->getResultElementType();
  auto *argument = dyn_cast<Argument>(pointer);
  return argument && argument->hasByValAttr() ? argument->getParamByValType() : i8;
}

Id Writer::getId(Value *value) {
  if (Id known = ids.lookup(value))
    return known;
  Id id = isa<Constant>(value) && !isa<GlobalValue>(value) ? getConstant(cast<Constant>(value))
                                                           : bound++;
  return ids[value] = id;
}

Id Writer::getPointer(Value *pointer, Type *pointee) {
  if (isa<Function>(pointer))
    unsupported("the address of a function");
  if (getPointee(pointer) == pointee)
    return getId(pointer);
  return emit(Op::OpBitcast, getPointerType(pointee, pointer->getType()->getPointerAddressSpace()),
              {getId(pointer)});
}

Id Writer::get(Value *value) {
  return value->getType()->isPointerTy() ? getPointer(value, i8) : getId(value);
}

Words Writer::get(iterator_range<Use *> values) {
  Words words;
  for (Value *value : values)
    words.push_back(get(value));
  return words;
}

Id Writer::emit(Op op, Id type, ArrayRef<Word> operands) {
  Words words = {type, bound};
  append_range(words, operands);
  lastResult = sections[Code].size();
  append(Code, op, words);
  return bound++;
}

Id Writer::fromBoolean(Id boolean, Type *type, int64_t bits) {
  Constant *one =
      type->isFPOrFPVectorTy() ? ConstantFP::get(type, bits) : ConstantInt::getSigned(type, bits);
  return emit(Op::OpSelect, type, {boolean, get(one), get(Constant::getNullValue(type))});
}

/// Every line is given, but only a call has its column too.
void Writer::writeLine(Instruction &instruction) {
  const DILocation *place = instruction.getDebugLoc().get();
  if (!place || !place->getLine() || place == line ||
      (line && line->getLine() == place->getLine() && line->getFile() == place->getFile() &&
       !isa<CallInst>(instruction)))
    return;
  line = place;
  append(Code, Op::OpLine, {getString(place->getFilename()), place->getLine(), place->getColumn()});
}

void Writer::writeBlock(BasicBlock &block) {
  append(Code, Op::OpLabel, {getId(&block)});
  line = nullptr;
  for (Instruction &instruction : block) {
    auto *variable = dyn_cast<AllocaInst>(current = &instruction);
    if (!variable)
      continue;
    if (!block.isEntryBlock() || variable->isArrayAllocation())
      unsupported("a variable whose size is not constant");
    append(Code, Op::OpVariable,
           {getPointerType(variable->getAllocatedType(), kPrivate), getId(variable),
            spv::StorageClass::Function});
    decorate(getId(variable), spv::Decoration::Alignment, {variable->getAlign().value()});
  }
  for (Instruction &instruction : block) {
    current = &instruction;
    if (isa<AllocaInst>(instruction))
      continue;
    if (!isa<PHINode>(instruction))
      writeLine(instruction);
    if (instruction.isTerminator())
      return writeTerminator(instruction);
    Id result = writeInstruction(instruction);
    if (!result || instruction.getType()->isVoidTy())
      continue;
    if (isa<FPMathOperator>(instruction) && instruction.hasNoNaNs() && instruction.hasNoInfs() &&
        instruction.hasNoSignedZeros() && instruction.hasAllowReassoc() &&
        !isa<PHINode, SelectInst>(instruction) && result + 1 == bound)
      decorate(result, spv::Decoration::FPFastMathMode, {spv::FPFastMathModeMask::Fast});
    // A phi may have named the value already.
    if (auto [named, isNew] = ids.try_emplace(&instruction, result);
        !isNew && isa<PHINode>(current))
      sections[Code][lastResult + 2] = named->second;
    else if (!isNew)
      append(
          Code, Op::OpCopyObject,
          {instruction.getType()->isPointerTy()
               ? getPointerType(getPointee(current), current->getType()->getPointerAddressSpace())
               : getType(instruction.getType()),
           named->second, result});
  }
}

Id Writer::writePhi(PHINode &phi) {
  Words operands;
  SmallPtrSet<BasicBlock *, 8> seen;
  for (auto [value, source] : zip(phi.incoming_values(), phi.blocks())) {
    if (!seen.insert(source).second)
      continue;
    if (!phi.getType()->isPointerTy() || getPointee(value) == i8)
      operands.push_back(getId(value));
    else
      operands.push_back(phiCasts.try_emplace({source, value}, bound++).first->second);
    operands.push_back(getId(source));
  }
  return emit(Op::OpPhi, phi.getType(), operands);
}

void Writer::writeTerminator(Instruction &terminator) {
  BasicBlock *block = terminator.getParent();
  SmallPtrSet<Value *, 8> done;
  for (BasicBlock *next : successors(block))
    for (PHINode &phi : next->phis())
      if (Value *value =
              phi.getType()->isPointerTy() ? phi.getIncomingValueForBlock(block) : nullptr;
          value && getPointee(value) != i8 && done.insert(value).second)
        append(Code, Op::OpBitcast,
               {getType(phi.getType()), phiCasts.try_emplace({block, value}, bound++).first->second,
                getId(value)});

  if (auto *branch = dyn_cast<BranchInst>(&terminator)) {
    if (branch->isUnconditional())
      return append(Code, Op::OpBranch, {getId(branch->getSuccessor(0))});
    return append(Code, Op::OpBranchConditional,
                  {get(branch->getCondition()), getId(branch->getSuccessor(0)),
                   getId(branch->getSuccessor(1))});
  }
  if (auto *choice = dyn_cast<SwitchInst>(&terminator)) {
    Words operands = {get(choice->getCondition()), getId(choice->getDefaultDest())};
    for (auto label : choice->cases()) {
      uint64_t value = label.getCaseValue()->getLimitedValue();
      operands.push_back(value);
      if (choice->getCondition()->getType() == i64)
        operands.push_back(value >> 32);
      operands.push_back(getId(label.getCaseSuccessor()));
    }
    return append(Code, Op::OpSwitch, operands);
  }
  if (isa<ReturnInst>(terminator))
    return append(Code, terminator.getNumOperands() ? Op::OpReturnValue : Op::OpReturn,
                  get(terminator.operands()));
  if (!isa<UnreachableInst>(terminator))
    unsupported(Twine("the instruction ") + terminator.getOpcodeName());
  append(Code, Op::OpUnreachable, {});
}

/// The instructions whose operands are SPIR-V's.
static Op getDirect(Instruction &instruction) {
  bool isBoolean = instruction.getType()->isIntOrIntVectorTy(1);
  // clang-format off
  switch (instruction.getOpcode()) {
  case Instruction::FNeg: return Op::OpFNegate;
  case Instruction::FAdd: return Op::OpFAdd;
  case Instruction::FSub: return Op::OpFSub;
  case Instruction::FMul: return Op::OpFMul;
  case Instruction::FDiv: return Op::OpFDiv;
  case Instruction::Add: return Op::OpIAdd;
  case Instruction::Sub: return Op::OpISub;
  case Instruction::Mul: return Op::OpIMul;
  case Instruction::UDiv: return Op::OpUDiv;
  case Instruction::SDiv: return Op::OpSDiv;
  case Instruction::URem: return Op::OpUMod;
  case Instruction::SRem: return Op::OpSRem;
  case Instruction::Shl: return Op::OpShiftLeftLogical;
  case Instruction::LShr: return Op::OpShiftRightLogical;
  case Instruction::AShr: return Op::OpShiftRightArithmetic;
  case Instruction::And: return isBoolean ? Op::OpLogicalAnd : Op::OpBitwiseAnd;
  case Instruction::Or: return isBoolean ? Op::OpLogicalOr : Op::OpBitwiseOr;
  case Instruction::Xor: return isBoolean ? Op::OpLogicalNotEqual : Op::OpBitwiseXor;
  case Instruction::Select: return Op::OpSelect;
  case Instruction::Freeze: return Op::OpCopyObject;
  case Instruction::Trunc:
  case Instruction::ZExt: return Op::OpUConvert;
  case Instruction::SExt: return Op::OpSConvert;
  case Instruction::FPTrunc:
  case Instruction::FPExt: return Op::OpFConvert;
  case Instruction::FPToUI: return Op::OpConvertFToU;
  case Instruction::FPToSI: return Op::OpConvertFToS;
  case Instruction::UIToFP: return Op::OpConvertUToF;
  case Instruction::SIToFP: return Op::OpConvertSToF;
  case Instruction::PtrToInt: return Op::OpConvertPtrToU;
  case Instruction::IntToPtr: return Op::OpConvertUToPtr;
  case Instruction::BitCast: return Op::OpBitcast;
  case Instruction::AddrSpaceCast:
    return instruction.getType()->getPointerAddressSpace() == kGeneric ? Op::OpPtrCastToGeneric
                                                                       : Op::OpGenericCastToPtr;
  default: return Op::OpNop;
  }
  // clang-format on
}

/// To SPIR-V, a boolean is not a number.
Id Writer::writeCast(CastInst &cast) {
  Type *from = cast.getSrcTy(), *to = cast.getDestTy();
  Id source = get(cast.getOperand(0));
  if (isa<AddrSpaceCastInst>(cast) && from->getPointerAddressSpace() != kGeneric &&
      to->getPointerAddressSpace() != kGeneric)
    unsupported("passing on the address of a constant that holds addresses");
  if (from->isIntOrIntVectorTy(1))
    return fromBoolean(source, to, isa<SExtInst, SIToFPInst>(cast) ? -1 : 1);
  if (!to->isIntOrIntVectorTy(1))
    return emit(getDirect(cast), to, {source});
  Id bit = emit(Op::OpBitwiseAnd, from, {source, get(ConstantInt::get(from, 1))});
  return emit(Op::OpINotEqual, to, {bit, get(Constant::getNullValue(from))});
}

Id Writer::writeComparison(CmpInst &comparison) {
  // In the order of LLVM's predicates.
  static constexpr Op kFloats[] = {Op::OpFOrdEqual,
                                   Op::OpFOrdGreaterThan,
                                   Op::OpFOrdGreaterThanEqual,
                                   Op::OpFOrdLessThan,
                                   Op::OpFOrdLessThanEqual,
                                   Op::OpFOrdNotEqual,
                                   Op::OpOrdered,
                                   Op::OpUnordered,
                                   Op::OpFUnordEqual,
                                   Op::OpFUnordGreaterThan,
                                   Op::OpFUnordGreaterThanEqual,
                                   Op::OpFUnordLessThan,
                                   Op::OpFUnordLessThanEqual,
                                   Op::OpFUnordNotEqual};
  static constexpr Op kIntegers[] = {
      Op::OpIEqual,    Op::OpINotEqual,      Op::OpUGreaterThan, Op::OpUGreaterThanEqual,
      Op::OpULessThan, Op::OpULessThanEqual, Op::OpSGreaterThan, Op::OpSGreaterThanEqual,
      Op::OpSLessThan, Op::OpSLessThanEqual};
  CmpInst::Predicate predicate = comparison.getPredicate();
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE)
    return get(ConstantInt::getBool(comparison.getType(), predicate == CmpInst::FCMP_TRUE));
  Words operands;
  for (Value *operand : comparison.operand_values()) {
    Type *type = operand->getType();
    operands.push_back(type->isPointerTy() ? emit(Op::OpConvertPtrToU, i64, {getId(operand)})
                       : type->isIntOrIntVectorTy(1)
                           ? fromBoolean(get(operand), type->getWithNewBitWidth(32), -1)
                           : get(operand));
  }
  return emit(comparison.isFPPredicate() ? kFloats[predicate - CmpInst::FCMP_OEQ]
                                         : kIntegers[predicate - CmpInst::ICMP_EQ],
              comparison.getType(), operands);
}

static Word getMemoryOperands(bool isVolatile) {
  using Mask = spv::MemoryAccessMask;
  return isVolatile ? Mask::Aligned | Mask::Volatile : Mask::Aligned;
}

Id Writer::writeInstruction(Instruction &instruction) {
  Type *type = instruction.getType();
  if (auto *load = dyn_cast<LoadInst>(&instruction); load && !load->isAtomic())
    return emit(Op::OpLoad, type,
                {getPointer(load->getPointerOperand(), type), getMemoryOperands(load->isVolatile()),
                 load->getAlign().value()});
  if (auto *store = dyn_cast<StoreInst>(&instruction); store && !store->isAtomic()) {
    append(Code, Op::OpStore,
           {getPointer(store->getPointerOperand(), store->getValueOperand()->getType()),
            get(store->getValueOperand()), getMemoryOperands(store->isVolatile()),
            store->getAlign().value()});
    return 0;
  }
  if (auto *chain = dyn_cast<GetElementPtrInst>(&instruction)) {
    Words operands = {getPointer(chain->getPointerOperand(), chain->getSourceElementType())};
    operands.append(get(chain->indices()));
    return emit(chain->isInBounds() ? Op::OpInBoundsPtrAccessChain : Op::OpPtrAccessChain,
                getPointerType(chain->getResultElementType(), chain->getAddressSpace()), operands);
  }
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    Words operands = get(shuffle->operands());
    append_range(operands, shuffle->getShuffleMask());
    return emit(Op::OpVectorShuffle, type, operands);
  }
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    bool inserts = isa<InsertElementInst>(instruction);
    Words operands = get(drop_end(instruction.operands()));
    Value *index = instruction.getOperand(operands.size());
    auto *known = dyn_cast<ConstantInt>(index);
    if (!known ||
        known->uge(cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements())) {
      operands.push_back(get(index));
      return emit(inserts ? Op::OpVectorInsertDynamic : Op::OpVectorExtractDynamic, type, operands);
    }
    std::reverse(operands.begin(), operands.end());
    operands.push_back(known->getZExtValue());
    return emit(inserts ? Op::OpCompositeInsert : Op::OpCompositeExtract, type, operands);
  }
  if (isa<ExtractValueInst, InsertValueInst>(instruction)) {
    auto *insert = dyn_cast<InsertValueInst>(&instruction);
    Words operands = get(instruction.operands());
    std::reverse(operands.begin(), operands.end());
    append_range(operands,
                 insert ? insert->getIndices() : cast<ExtractValueInst>(instruction).getIndices());
    return emit(insert ? Op::OpCompositeInsert : Op::OpCompositeExtract, type, operands);
  }
  if (auto *phi = dyn_cast<PHINode>(&instruction))
    return writePhi(*phi);
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return writeCall(*call);
  if (auto *comparison = dyn_cast<CmpInst>(&instruction))
    return writeComparison(*comparison);
  if (getDirect(instruction) == Op::OpNop)
    unsupported(Twine(instruction.isAtomic() ? "clang's own atomic " : "the instruction ") +
                instruction.getOpcodeName());
  if (auto *conversion = dyn_cast<CastInst>(&instruction))
    return writeCast(*conversion);
  return failed ? 0 : emit(getDirect(instruction), type, get(instruction.operands()));
}

static std::optional<OpenCLLIB::Entrypoints> getExtended(Intrinsic::ID intrinsic) {
  // clang-format off
  switch (intrinsic) {
  case Intrinsic::fmuladd: return OpenCLLIB::Mad;
  case Intrinsic::fma: return OpenCLLIB::Fma;
  case Intrinsic::fabs: return OpenCLLIB::Fabs;
  case Intrinsic::sqrt: return OpenCLLIB::Sqrt;
  case Intrinsic::floor: return OpenCLLIB::Floor;
  case Intrinsic::ceil: return OpenCLLIB::Ceil;
  case Intrinsic::trunc: return OpenCLLIB::Trunc;
  case Intrinsic::rint: return OpenCLLIB::Rint;
  case Intrinsic::copysign: return OpenCLLIB::Copysign;
  case Intrinsic::minnum: return OpenCLLIB::Fmin;
  case Intrinsic::maxnum: return OpenCLLIB::Fmax;
  case Intrinsic::smin: return OpenCLLIB::SMin;
  case Intrinsic::smax: return OpenCLLIB::SMax;
  case Intrinsic::umin: return OpenCLLIB::UMin;
  case Intrinsic::umax: return OpenCLLIB::UMax;
  case Intrinsic::abs: return OpenCLLIB::SAbs;
  case Intrinsic::ctlz: return OpenCLLIB::Clz;
  case Intrinsic::cttz: return OpenCLLIB::Ctz;
  case Intrinsic::ctpop: return OpenCLLIB::Popcount;
  default: return std::nullopt;
  }
  // clang-format on
}

/// What clang's own `__builtin_` functions and its copies of structures become.
Id Writer::writeIntrinsic(CallInst &call) {
  if (auto *copy = dyn_cast<MemCpyInst>(&call)) {
    if (auto *length = dyn_cast<ConstantInt>(copy->getLength()); !length || !length->isZero())
      append(Code, Op::OpCopyMemorySized,
             {getId(copy->getRawDest()), getId(copy->getRawSource()), get(copy->getLength()),
              getMemoryOperands(copy->isVolatile()),
              std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne())
                  .value()});
    return 0;
  }
  if (std::optional<OpenCLLIB::Entrypoints> extended = getExtended(call.getIntrinsicID())) {
    // A flag that allows poison may come last.
    bool hasFlag = call.getArgOperand(call.arg_size() - 1)->getType() == i1;
    return emitExtended(call.getType(), *extended, get(drop_end(call.args(), hasFlag)));
  }
  if (call.getIntrinsicID() == Intrinsic::expect)
    return get(call.getArgOperand(0));
  if (!call.getType()->isVoidTy() || !cast<IntrinsicInst>(call).isAssumeLikeIntrinsic())
    unsupported("the intrinsic " + call.getCalledFunction()->getName());
  return 0;
}

Id Writer::writeCall(CallInst &call) {
  Function *callee = call.getCalledFunction();
  if (!callee) {
    unsupported(call.isInlineAsm() ? "inline assembly" : "a call through a pointer");
    return 0;
  }
  if (callee->isIntrinsic())
    return writeIntrinsic(call);
  if (Result result = callee->empty() ? writeBuiltin(call) : Result())
    return *result;
  Words operands = {getId(callee)};
  for (auto [value, parameter] : zip(call.args(), callee->args()))
    operands.push_back(parameter.hasByValAttr() ? getPointer(value, parameter.getParamByValType())
                                                : get(value));
  return emit(Op::OpFunctionCall, call.getType(), operands);
}

} // namespace tepui::opencl
