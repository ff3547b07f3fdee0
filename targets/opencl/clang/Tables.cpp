// Reshapes the program-scope tables that SPIR-V, or a kernel's memory, cannot hold as they are.

#include "tepui/targets/opencl/clang/Steps.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace tepui::opencl {

// [100000 x T] -> <{[32768 x T], [32768 x T], ...}>, since an instruction has under 2^16 words
static void splitLongTable(GlobalVariable &variable) {
  constexpr uint64_t kPiece = 1 << 15;
  auto *type = dyn_cast<ArrayType>(variable.getValueType());
  if (!type || type->getNumElements() <= kPiece || !variable.hasInitializer() ||
      !isa<ConstantArray, ConstantDataArray>(variable.getInitializer()))
    return;
  SmallVector<Constant *> pieces, elements;
  for (uint64_t i = 0; i < type->getNumElements(); ++i) {
    elements.push_back(variable.getInitializer()->getAggregateElement(i));
    if (elements.size() == kPiece || i + 1 == type->getNumElements()) {
      pieces.push_back(
          ConstantArray::get(ArrayType::get(type->getElementType(), elements.size()), elements));
      elements.clear();
    }
  }
  variable.replaceInitializer(ConstantStruct::getAnon(pieces, /*Packed=*/true));
}

static void initialize(IRBuilder<> &builder, Value *pointer, Constant *value) {
  if (!value->getType()->isAggregateType() || !value->needsRelocation()) {
    builder.CreateAlignedStore(
        value, pointer, pointer->getPointerAlignment(builder.GetInsertBlock()->getDataLayout()));
    return;
  }
  for (unsigned i = 0; Constant *part = value->getAggregateElement(i); ++i)
    initialize(builder, builder.CreateConstInBoundsGEP2_32(value->getType(), pointer, 0, i), part);
}

/// No address is known until the kernel runs, so each function that reads such a table fills a
/// private copy. The cast that stands for it goes once address spaces are inferred.
static void copyTableOfAddresses(GlobalVariable &table) {
  convertUsersOfConstantsToInstructions(&table);
  SmallDenseMap<Function *, Value *> copies;
  for (Use &use : make_early_inc_range(table.uses())) {
    auto *user = dyn_cast<Instruction>(use.getUser());
    if (!user)
      continue;
    Value *&copy = copies[user->getFunction()];
    if (!copy) {
      IRBuilder<> builder(&user->getFunction()->front().front());
      AllocaInst *variable = builder.CreateAlloca(table.getValueType());
      variable->setAlignment(table.getAlign().valueOrOne());
      // LLVM's inliner takes only the variables that start a function.
      builder.SetInsertPointPastAllocas(user->getFunction());
      initialize(builder, variable, table.getInitializer());
      copy = builder.CreateAddrSpaceCast(variable, table.getType());
    }
    use.set(copy);
  }
  table.setLinkage(GlobalValue::InternalLinkage);
}

bool prepareTables(Module &module) {
  bool hasCopies = false;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() == kConstant && variable.hasInitializer() &&
        variable.getInitializer()->needsRelocation()) {
      copyTableOfAddresses(variable);
      hasCopies = true;
    }
    splitLongTable(variable);
  }
  return hasCopies;
}

} // namespace tepui::opencl
