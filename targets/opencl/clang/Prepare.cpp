// Prepares clang's output for the SPIR-V writer.
//
// C takes the address of private variables freely, and a GPU wants them in registers. So functions
// that get such an address are inlined here, where LLVM's SROA can see through unions, casts and
// copies of bytes. All other optimisation is left to the nir dialect.

#include "tepui/targets/opencl/clang/Steps.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace tepui::opencl {

/// Inlining stops when it has made this many instructions, and twice those of the source.
/// nir's inliner does the rest, and has the limit that is reported.
static constexpr size_t kMaxInlined = 1 << 20;
/// Up to this many words, `memset` is a store of a constant.
static constexpr uint64_t kMaxStoredUnits = 1024;

/// clang moves a kernel's body to a second function, which is what other kernels call.
static void joinKernelsAndBodies(Module &module) {
  for (Function &body : make_early_inc_range(module)) {
    StringRef name = body.getName();
    if (!name.consume_front("__clang_ocl_kern_imp_"))
      continue;
    Function *kernel = module.getFunction(name);
    if (!kernel) {
      body.setName(name.str());
      continue;
    }
    for (BasicBlock &block : *kernel)
      block.dropAllReferences();
    kernel->erase(kernel->begin(), kernel->end());
    kernel->splice(kernel->end(), &body);
    kernel->setSubprogram(body.getSubprogram());
    for (auto [from, to] : zip(body.args(), kernel->args()))
      from.replaceAllUsesWith(&to);
    body.replaceAllUsesWith(kernel);
    body.eraseFromParent();
  }
}

static bool mayBePrivate(Type *type) {
  return type->isPointerTy() && is_contained({kPrivate, kGeneric}, type->getPointerAddressSpace());
}

/// SPIR-V does not let a kernel be called.
static bool mustInline(Function &callee) {
  return callee.getCallingConv() == CallingConv::SPIR_KERNEL ||
         any_of(callee.getFunctionType()->subtypes(), mayBePrivate);
}

// shuffle(load <4 x T>, 0, 1, 2) -> load <3 x T>, and the like for a store
static void narrowVectorAccess(ShuffleVectorInst &shuffle) {
  unsigned from = cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements();
  auto *load = dyn_cast<LoadInst>(shuffle.getOperand(0));
  auto *store = dyn_cast_or_null<StoreInst>(shuffle.getUniqueUndroppableUser());
  if (from == 4 && load && load->hasOneUse() && equal(shuffle.getShuffleMask(), seq(3))) {
    load->mutateType(shuffle.getType());
    shuffle.replaceAllUsesWith(load);
    shuffle.eraseFromParent();
  } else if (from == 3 && store && equal(shuffle.getShuffleMask(), seq(4)) &&
             isa<UndefValue>(shuffle.getOperand(1))) {
    store->setOperand(0, shuffle.getOperand(0));
    shuffle.eraseFromParent();
  }
}

// memset(p, constant, n) -> store [n / 4 x i32]
static void lowerMemset(MemSetInst &set) {
  auto *length = dyn_cast<ConstantInt>(set.getLength());
  auto *byte = dyn_cast<ConstantInt>(set.getValue());
  uint64_t size = length ? length->getZExtValue() : ~0ull;
  Align align = set.getDestAlign().valueOrOne();
  unsigned unit = std::min<uint64_t>(commonAlignment(align, size).value(), 4);
  IRBuilder<> builder(&set);
  if (!byte || size / unit > kMaxStoredUnits) {
    if (byte && unit == 4) {
      // LLVM's loop counts in units of the value's type.
      set.setLength(size / unit);
      set.setArgOperand(1, builder.getInt(APInt::getSplat(32, byte->getValue())));
    }
    expandMemSetAsLoop(&set);
  } else if (size) {
    SmallVector<Constant *> units(size / unit,
                                  builder.getInt(APInt::getSplat(8 * unit, byte->getValue())));
    builder.CreateAlignedStore(
        ConstantArray::get(ArrayType::get(units[0]->getType(), units.size()), units),
        set.getRawDest(), align, set.isVolatile());
  }
  set.eraseFromParent();
}

/// Each `else if` ends in an empty block that leads to the end of the one before, and so would nest
/// a level deeper. The ends of a long chain are made one; a short one is better left nested.
static void flattenElseChains(Function &function) {
  constexpr unsigned kLongChain = 32;
  DenseMap<BasicBlock *, unsigned> lengths;
  SmallVector<BasicBlock *> far;
  // clang puts an inner end before the outer one.
  for (BasicBlock &block : reverse(drop_begin(function))) {
    BasicBlock *next = block.size() == 1 ? block.getSingleSuccessor() : nullptr;
    unsigned length = next && isa<BranchInst>(block.back()) ? lengths.lookup(next) + 1 : 0;
    if ((lengths[&block] = length) > kLongChain)
      far.push_back(&block);
  }
  for (BasicBlock *block : far)
    TryToSimplifyUncondBranchFromEmptyBlock(block);
}

/// SPIR-V has no expressions in operands.
static void expandConstants(Instruction &user) {
  for (Use &operand : user.operands()) {
    auto *expression = dyn_cast<ConstantExpr>(operand);
    if (!expression)
      continue;
    auto *phi = dyn_cast<PHINode>(&user);
    Instruction *expanded = expression->getAsInstruction();
    expanded->insertBefore(
        (phi ? phi->getIncomingBlock(operand)->getTerminator() : &user)->getIterator());
    operand = expanded;
    expandConstants(*expanded);
  }
}

/// What SROA may invent, such as `i24` or `<32 x i8>`.
static bool isOdd(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  if (vector && !is_contained({2u, 3u, 4u, 8u, 16u}, vector->getNumElements()))
    return true;
  return type->isIntOrIntVectorTy() &&
         !is_contained({1u, 8u, 16u, 32u, 64u}, type->getScalarSizeInBits());
}

static bool hasOddType(Instruction &instruction) {
  auto *variable = dyn_cast<AllocaInst>(&instruction);
  return isOdd(variable ? variable->getAllocatedType() : instruction.getType()) ||
         any_of(instruction.operand_values(), [](Value *value) { return isOdd(value->getType()); });
}

namespace {
class Preparer {
public:
  explicit Preparer(Module &module)
      : hasTableCopies(prepareTables(module)),
        room(kMaxInlined + 2 * module.getInstructionCount()) {
    analyses.registerPass([] { return AssumptionAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return TargetIRAnalysis(); });
  }

  /// Callees come first.
  void prepare(Function &function, bool splits) {
    removeUnreachableBlocks(function);
    flattenElseChains(function);
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
        narrowVectorAccess(*shuffle);
    promote(function);
    if (hasTableCopies)
      run(InferAddressSpacesPass(kConstant), function);
    inlineCalls(function);
    if (!splits)
      promote(function);
    else if (any_of(function.getEntryBlock(), IsaPred<AllocaInst>))
      run(SROAPass(SROAOptions::ModifyCFG), function);
    if (any_of(instructions(function), IsaPred<AddrSpaceCastInst>))
      run(InferAddressSpacesPass(kGeneric), function);
    sizes[&function] = function.getInstructionCount();
  }

private:
  template <typename Pass>
  void run(Pass pass, Function &function) {
    pass.run(function, analyses);
    analyses.clear();
  }

  static void promote(Function &function) {
    SmallVector<AllocaInst *> variables;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *variable = dyn_cast<AllocaInst>(&instruction))
        if (isAllocaPromotable(variable))
          variables.push_back(variable);
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
  }

  void inlineCalls(Function &function) {
    SmallVector<CallInst *> calls;
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallInst>(&instruction);
      // A callee that is not prepared is a built-in, or is in a cycle, which the reader reports.
      auto callee = sizes.find(call ? call->getCalledFunction() : nullptr);
      if (callee != sizes.end() && mustInline(*callee->first) && callee->second <= room) {
        room -= callee->second;
        calls.push_back(call);
      }
    }
    // Each splits its block, and from the end there is least to move.
    for (CallInst *call : reverse(calls)) {
      // Else every location in the callee is made anew, to say where it was inlined.
      call->setDebugLoc({});
      InlineFunctionInfo info;
      InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    }
  }

  bool hasTableCopies;
  size_t room;
  FunctionAnalysisManager analyses;
  DenseMap<Function *, size_t> sizes;
};
} // namespace

static void legalize(Function &function) {
  SmallVector<MemSetInst *> sets;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    auto *address = load ? dyn_cast<Constant>(load->getPointerOperand()) : nullptr;
    if (Constant *known =
            address && !load->isVolatile()
                ? ConstantFoldLoadFromConstPtr(address, load->getType(), function.getDataLayout())
                : nullptr) {
      load->replaceAllUsesWith(known);
      load->eraseFromParent();
    } else if (auto *set = dyn_cast<MemSetInst>(&instruction)) {
      sets.push_back(set);
    }
  }
  for_each(make_pointee_range(sets), lowerMemset);
  for (Instruction &instruction : instructions(function))
    expandConstants(instruction);
}

/// The functions that are exported or called, each after its callees. The others are erased.
static SmallVector<Function *> sortFunctions(Module &module, bool isWholeProgram) {
  for (Function &function : module)
    if (!function.empty() &&
        (function.isDiscardableIfUnused() ||
         (isWholeProgram && function.getCallingConv() != CallingConv::SPIR_KERNEL)))
      function.setLinkage(GlobalValue::InternalLinkage);
  SetVector<Function *> order;
  {
    CallGraph graph(module);
    for (auto group = scc_begin(&graph); !group.isAtEnd(); ++group)
      for (CallGraphNode *node : *group)
        if (node->getFunction() && !node->getFunction()->empty())
          order.insert(node->getFunction());
  }
  for (Function &function : module)
    if (!function.empty() && !order.contains(&function))
      function.deleteBody();
  for (GlobalVariable &variable : module.globals())
    if (isWholeProgram && variable.hasInitializer())
      variable.setLinkage(GlobalValue::InternalLinkage);
  return order.takeVector();
}

bool prepare(Module &module, bool isWholeProgram, StringSet<> &unsplit) {
  joinKernelsAndBodies(module);
  SmallVector<Function *> order = sortFunctions(module, isWholeProgram);
  Preparer preparer(module);
  bool isGood = true;
  for (Function *function : order) {
    // LLVM's inliner would turn `restrict` into metadata that nothing here reads.
    for (Argument &argument : function->args())
      argument.removeAttr(Attribute::NoAlias);
    preparer.prepare(*function, /*splits=*/!unsplit.contains(function->getName()));
    if (any_of(instructions(function), hasOddType))
      isGood &= !unsplit.insert(function->getName()).second;
  }
  for (Function *function : reverse(order))
    if (function->hasLocalLinkage() && function->use_empty())
      function->eraseFromParent();
  for (Function &function : module)
    legalize(function);
  return isGood;
}

} // namespace tepui::opencl
