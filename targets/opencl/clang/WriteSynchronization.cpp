// Writes the built-in functions through which work-items meet: barriers, collectives and atomics.

#include "tepui/targets/opencl/clang/Writer.h"
#include "tepui/targets/spirv/OpenClNames.h"

using namespace llvm;
using spv::Scope;
using Semantics = spv::MemorySemanticsMask;

namespace tepui::opencl {

/// The memories of `cl_mem_fence_flags`. Here and below, what is not constant is the strongest.
static Semantics getMemories(Value *flags) {
  uint64_t bits = getKnown(flags).value_or(7);
  return (bits & 1 ? Semantics::WorkgroupMemory : Semantics::MaskNone) |
         (bits & 2 ? Semantics::CrossWorkgroupMemory : Semantics::MaskNone) |
         (bits & 4 ? Semantics::ImageMemory : Semantics::MaskNone);
}

static Semantics getOrder(Value *order) {
  static constexpr Semantics kOrders[] = {Semantics::MaskNone, Semantics::Acquire,
                                          Semantics::Acquire, Semantics::Release,
                                          Semantics::AcquireRelease};
  uint64_t index = order ? getKnown(order).value_or(~0u) : ~0u;
  return index < std::size(kOrders) ? kOrders[index] : Semantics::SequentiallyConsistent;
}

static Scope getScope(Value *scope) {
  return scope && getKnown(scope) == 1u ? Scope::Workgroup : Scope::Device;
}

Writer::Result Writer::writeSynchronization(const Builtin &builtin) {
  StringRef name = builtin.name;
  auto word = [&](Word value) { return getWord(value.value); };
  if (name == "barrier" || name == "work_group_barrier" || name == "sub_group_barrier") {
    append(Code, Op::OpControlBarrier,
           {word(name.starts_with("sub") ? Scope::Subgroup : Scope::Workgroup),
            word(builtin.size() > 1 ? getScope(builtin[1]) : Scope::Workgroup),
            word(getMemories(builtin[0]) | Semantics::AcquireRelease)});
  } else if (name == "mem_fence" || name == "read_mem_fence" || name == "write_mem_fence") {
    append(Code, Op::OpMemoryBarrier,
           {word(getKnown(builtin[0]) == 1u ? Scope::Workgroup : Scope::Device),
            word(getMemories(builtin[0]) | Semantics::AcquireRelease)});
  } else if (name == "atomic_work_item_fence") {
    append(Code, Op::OpMemoryBarrier,
           {word(getScope(builtin[2])), word(getMemories(builtin[0]) | getOrder(builtin[1]))});
  } else if (name == "wait_group_events") {
    append(Code, Op::OpGroupWaitEvents,
           {word(Scope::Workgroup), get(builtin[0]),
            getPointer(builtin[1], TargetExtType::get(module.getContext(), "spirv.Event"))});
  } else if (name == "async_work_group_copy" || name == "async_work_group_strided_copy") {
    return emit(Op::OpGroupAsyncCopy, builtin.getType(),
                {word(Scope::Workgroup), getPointer(builtin[0], builtin.element),
                 getPointer(builtin[1], builtin.element), get(builtin[2]),
                 get(builtin.size() == 5 ? builtin[3] : ConstantInt::get(i64, 1)),
                 get(builtin[builtin.size() - 1])});
  } else if (name == "get_fence") {
    return emit(Op::OpShiftRightLogical, i32,
                {emit(Op::OpGenericPtrMemSemantics, i32, {get(builtin[0])}), getWord(8)});
  } else if (name != "prefetch") {
    return std::nullopt;
  }
  return 0;
}

// work_group_scan_inclusive_add, sub_group_broadcast
Writer::Result Writer::writeCollective(const Builtin &builtin) {
  StringRef name = builtin.name;
  bool isSubgroup = name.consume_front("sub_group_");
  if (!isSubgroup && !name.consume_front("work_group_"))
    return std::nullopt;
  capabilities.insert(spv::Capability::Groups);
  Id scope = getWord(uint32_t(isSubgroup ? Scope::Subgroup : Scope::Workgroup));
  if (name == "all" || name == "any")
    return fromBoolean(emit(name == "all" ? Op::OpGroupAll : Op::OpGroupAny, i1,
                            {scope, emit(Op::OpINotEqual, i1, {get(builtin[0]), getWord(0)})}),
                       i32);
  if (name == "broadcast") {
    Words axes = get(drop_begin(builtin.call.args()));
    Word item = axes.size() == 1
                    ? axes[0]
                    : emit(Op::OpCompositeConstruct, FixedVectorType::get(i64, axes.size()), axes);
    return emit(Op::OpGroupBroadcast, builtin.getType(), {scope, get(builtin[0]), item});
  }
  // In the order of GroupOperation.
  for (auto [operation, prefix] :
       enumerate(std::array<StringRef, 3>{"reduce_", "scan_inclusive_", "scan_exclusive_"})) {
    if (!name.consume_front(prefix))
      continue;
    bool isFloat = builtin.getType()->isFloatingPointTy();
    // Each minimum and maximum is for floats, then unsigned, then signed.
    Op op = name == "add" ? (isFloat ? Op::OpGroupFAdd : Op::OpGroupIAdd)
                          : Op(unsigned(name == "min" ? Op::OpGroupFMin : Op::OpGroupFMax) +
                               (isFloat ? 0 : 1 + builtin.isSigned));
    return emit(op, builtin.getType(), {scope, operation, get(builtin[0])});
  }
  return std::nullopt;
}

// atomic_add and atom_add of OpenCL C 1.2, which are relaxed, and atomic_fetch_add_explicit of 2.0
Writer::Result Writer::writeAtomic(const Builtin &builtin) {
  StringRef name = builtin.name;
  if (!name.consume_front("atomic_") && !name.consume_front("atom_"))
    return std::nullopt;
  name.consume_back("_explicit");
  bool isOrdered = name.consume_front("fetch_"), isFlag = name.consume_front("flag_");
  bool compares = name.starts_with("compare_exchange_");
  Op op = StringSwitch<Op>(name)
              .Cases({"exchange", "test_and_set"}, Op::OpAtomicExchange)
              .Cases({"init", "store", "clear"}, Op::OpAtomicStore)
              .Case("load", Op::OpAtomicLoad)
              .Default(spirv::getAtomicFunction(compares ? "cmpxchg" : name, builtin.isSigned));
  if (op == Op::OpNop || !builtin.element)
    return std::nullopt;
  isOrdered |= isFlag || compares || name == "exchange" || name == "store" || name == "load";
  Type *type = builtin.element;
  if (type->getScalarSizeInBits() == 64)
    capabilities.insert(spv::Capability::Int64Atomics);

  // The operands are the pointer, the data, one order or two, and the scope.
  unsigned numData = op == Op::OpAtomicCompareExchange ? 2 : !isFlag && name != "load";
  auto getOptional = [&](unsigned index) {
    return index < builtin.size() ? builtin[index] : nullptr;
  };
  Semantics order = isOrdered ? getOrder(getOptional(1 + numData)) : Semantics::MaskNone;
  if (order != Semantics::MaskNone)
    order = order | Semantics::WorkgroupMemory | Semantics::CrossWorkgroupMemory;
  Type *stored = op == Op::OpAtomicCompareExchange
                     ? Type::getIntNTy(module.getContext(), type->getScalarSizeInBits())
                     : type;
  Words operands = {getPointer(builtin[0], stored),
                    getWord(uint32_t(getScope(getOptional(2 + numData + compares)))),
                    getWord(uint32_t(order))};
  if (op == Op::OpAtomicCompareExchange) {
    Id home = compares ? getPointer(builtin[1], stored) : 0;
    Id expected = compares ? emit(Op::OpLoad, stored, {home}) : get(builtin[1]);
    Id desired = stored == type ? get(builtin[2]) : emit(Op::OpBitcast, stored, {get(builtin[2])});
    operands.append({getWord(0), desired, expected});
    Id old = emit(op, stored, operands);
    if (!compares)
      return old;
    append(Code, Op::OpStore, {home, old});
    return emit(Op::OpIEqual, i1, {old, expected});
  }
  if (isFlag)
    operands.push_back(getWord(op == Op::OpAtomicExchange));
  else if (numData && builtin.size() > 1)
    operands.push_back(get(builtin[1]));
  if (op == Op::OpAtomicStore)
    return append(Code, op, operands), 0;
  Id old = emit(op, type, operands);
  return isFlag ? emit(Op::OpINotEqual, i1, {old, getWord(0)}) : old;
}

} // namespace tepui::opencl
