// Reads access chains, loads, stores, atomics and barriers.

#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Layout.h"

using namespace mlir;

namespace tepui::spirv {

Pointer Reader::pointTo(Value pointer) {
  auto type = cast<nir::PointerType>(pointer.getType());
  return {pointer, 0, {}, type.getPointee(), type.getMode()};
}

Pointer Reader::getPointer(Id id) {
  const Object &object = getObject(id);
  if (!check(object.pointer, "needs a pointer"))
    return pointTo(createLocal(b.getInt(32)));
  return program ? withPointee(*object.pointer, getPointee(*object.type).type) : *object.pointer;
}

void Reader::definePointer(Instruction in, const Pointer &pointer) {
  auto *kept = new (allocator) Pointer(pointer);
  if (binary.getDecoration(in[2], spv::Decoration::NonUniform))
    kept->access |= nir::Access::NonUniform;
  const TypeInfo &type = getType(in[1]);
  if (check(type.op == Op::OpTypePointer, "needs a pointer type"))
    objects[in[2]] = {&type, {}, kept};
}

Pointer Reader::select(Pointer pointer, ArrayRef<Value> indices) {
  for (Value index : indices) {
    bool isMember = isa<nir::StructType>(pointer.pointee);
    Type element = nir::getElementType(pointer.pointee,
                                       isMember ? nir::getConstant(index).value_or(nir::kNone) : 0);
    if (!check(bool(element), "has an index that selects nothing"))
      return pointTo(createLocal(b.getInt(32)));
    pointer.pointee = element;
  }
  size_t count = pointer.indices.size() + indices.size();
  Value *all = allocator.Allocate<Value>(count);
  llvm::uninitialized_copy(indices, llvm::uninitialized_copy(pointer.indices, all));
  pointer.indices = {all, count};
  spend(0);
  return pointer;
}

void Reader::readAccessChain(Instruction in, bool stepsFirst) {
  Pointer pointer = getPointer(in[3]);
  Leaves indices;
  for (Id id : in.from(4)) {
    Value index = getInts(id, 1);
    indices.push_back(nir::getWidth(index.getType()) == 32 ? index
                                                           : getWords(id, 1, /*isSigned=*/true));
    if (binary.getDecoration(id, spv::Decoration::NonUniform))
      pointer.access |= nir::Access::NonUniform;
  }
  if (stepsFirst && check(!indices.empty(), "has no index") && nir::getConstant(indices[0]) != 0u) {
    Value base = materialize(pointer);
    const TypeInfo &type = *getObject(in[3]).type;
    uint32_t stride = program && !failed
                          ? getPointee(type).size
                          : binary.getDecoration(type.id, spv::Decoration::ArrayStride).value_or(0);
    pointer.base = b.make<nir::PtrOffsetOp>(base.getType(), base, indices[0], stride);
    pointer.indices = {};
  }
  if (!failed)
    definePointer(in, select(pointer, ArrayRef(indices).drop_front(stepsFirst)));
}

Value Reader::materialize(const Pointer &pointer, Value *systemValue) {
  Leaves indices;
  for (Value index : pointer.indices)
    indices.push_back(use(index));
  Value base = pointer.base;
  if (!base) {
    auto whole = roots.find({pointer.variable, Decoration::kWhole});
    size_t place = isa<nir::ArrayType>(objects[pointer.variable].pointer->pointee);
    Root root;
    if (whole != roots.end()) {
      root = whole->second;
    } else if (check(place < indices.size(), "needs a whole block of inputs or outputs")) {
      root = getRoot(pointer.variable, *nir::getConstant(indices[place]));
      indices.erase(&indices[place]);
    }
    if (program && root.systemValue && systemValue)
      return *systemValue = readWorkItem(*root.systemValue, pointer), Value();
    if (!root.var && systemValue) {
      *systemValue = root.systemValue ? b.systemValue(*root.systemValue)
                                      : b.make<nir::IsHelperOp>(b.getInt(1));
      if (!indices.empty())
        *systemValue = b.extractAt(*systemValue, indices.back());
      // The masks of SPV_KHR_shader_ballot are 64-bit integers.
      if (pointer.pointee.isInteger(64) && nir::getNumComponents(systemValue->getType()) == 4)
        *systemValue = b.as(pointer.pointee, b.slice(*systemValue, 0, 2));
      return {};
    }
    if (!check(bool(base = root.var), "needs a variable, not a system value"))
      return createLocal(pointer.pointee);
  }
  // A parameter cannot point to a variable of its own function.
  if (pointer.mode == nir::Mode::Function || pointer.mode == nir::Mode::Private) {
    if (pointer.variable)
      locals.release(base);
    else if (pointer.mode == nir::Mode::Private)
      locals.releasePrivate();
    else if (!isa<BlockArgument>(base))
      locals.releaseAll();
  }
  base = use(base);
  if (indices.empty())
    return base;
  return b.make<nir::DerefOp>(nir::PointerType::get(pointer.pointee, pointer.mode), base, indices,
                              pointer.access & nir::Access::NonUniform);
}

void Reader::forEachLeaf(const Pointer &pointer, function_ref<void(const Pointer &)> visit) {
  if (!isa<nir::ArrayType, nir::StructType, nir::MatrixType>(pointer.pointee))
    return visit(pointer);
  // A type with such an array is kept in memory, so the value has another.
  if (auto array = dyn_cast<nir::ArrayType>(pointer.pointee))
    check(array.getLength() &&
              (!isa<nir::StructType>(array.getElement()) || nir::countScalars(array)),
          "has a pointer and a value of different types");
  for (uint32_t i = 0, count = nir::getNumElements(pointer.pointee); i < count && !failed; ++i) {
    Pointer part = select(pointer, b.i32(i));
    if (auto record = dyn_cast<nir::StructType>(pointer.pointee); pointer.align)
      part.align = llvm::MinAlign(pointer.align, record ? nir::getOffset(record, i)
                                                        : i * nir::getStride(pointer.pointee));
    forEachLeaf(part, visit);
  }
}

/// In a kernel, any pointer may alias a variable. A global's initial value is stored out of order.
std::optional<Locals::Place> Reader::getLocal(const Pointer &pointer) {
  if (!llvm::is_contained({nir::Mode::Function, nir::Mode::Private, nir::Mode::Input},
                          pointer.mode) ||
      !pointer.variable || !pointer.base || pointer.access != nir::Access::None || globalDepth ||
      program)
    return std::nullopt;
  Type whole = cast<nir::PointerType>(pointer.base.getType()).getPointee();
  unsigned count = nir::getNumComponents(whole);
  if (!isa<VectorType, FloatType, IntegerType>(whole) || count > Locals::kMaxParts)
    return std::nullopt;
  if (pointer.indices.empty())
    return Locals::Place{use(pointer.base)};
  uint64_t component = nir::getConstant(pointer.indices[0]).value_or(count);
  return component < count ? std::optional(Locals::Place{use(pointer.base), component})
                           : std::nullopt;
}

/// A copy has no qualifiers, so its buffer takes them.
static Value keepCoherent(Value pointer, nir::Access access) {
  if (bitEnumContainsAny(access, nir::Access::Coherent))
    if (nir::VarOp var = nir::getVariable(pointer); var && var.getMode() == nir::Mode::Ssbo)
      var.setFlags(var.getFlags() | nir::VarFlags::Coherent);
  return pointer;
}

Leaves Reader::load(const Pointer &pointer, const TypeInfo &type) {
  Leaves leaves;
  if (type.inMemory) {
    leaves.push_back(createLocal(type.type));
    makeChecked<nir::CopyOp>(leaves[0], keepCoherent(materialize(pointer), pointer.access), nullptr,
                             pointer.align);
    return leaves;
  }
  forEachLeaf(pointer, [&](const Pointer &leaf) {
    check(leaves.size() < type.leaves.size(), "has the wrong result type");
    if (std::optional<Locals::Place> local = getLocal(leaf))
      return leaves.push_back(locals.load(*local, leaf.pointee));
    Value systemValue, address = materialize(leaf, &systemValue);
    auto combined = dyn_cast<nir::SampledImageType>(leaf.pointee);
    leaves.push_back(address ? b.make<nir::LoadOp>(combined ? combined.getImage() : leaf.pointee,
                                                   address, leaf.access, leaf.align)
                             : systemValue);
    if (combined)
      leaves.push_back(
          b.make<nir::LoadOp>(nir::SamplerType::get(b.getContext()), address, leaf.access));
  });
  return leaves;
}

void Reader::store(const Pointer &pointer, const TypeInfo &type, ArrayRef<Value> leaves) {
  if (!check(!nir::isReadOnly(pointer.mode), "writes memory that is read-only"))
    return;
  if (type.inMemory) {
    if (check(isa<nir::PointerType>(leaves[0].getType()) && !type.isUnsized,
              "stores the wrong type"))
      makeChecked<nir::CopyOp>(keepCoherent(materialize(pointer), pointer.access), leaves[0],
                               nullptr, pointer.align);
    return;
  }
  forEachLeaf(pointer, [&](const Pointer &leaf) {
    if (!check(!leaves.empty() && leaves[0].getType() == leaf.pointee, "stores the wrong type"))
      return;
    if (std::optional<Locals::Place> local = getLocal(leaf))
      locals.store(*local, leaves[0]);
    else
      b.make<nir::StoreOp>(materialize(leaf), leaves[0], leaf.access, leaf.align);
    leaves.consume_front();
  });
  check(leaves.empty(), "stores the wrong type");
}

/// Applies the memory operands of a load or store.
Pointer Reader::withAccess(Pointer pointer, ArrayRef<uint32_t> words) {
  using Mask = spv::MemoryAccessMask;
  uint32_t operands = words.empty() ? 0 : words[0];
  if (program && operands & uint32_t(Mask::Aligned) &&
      check(words.size() > 1 && llvm::isPowerOf2_32(words[1]), "needs a power of two to align to"))
    pointer.align = words[1];
  if (operands & uint32_t(Mask::Volatile))
    pointer.access |= nir::Access::Volatile | nir::Access::Coherent;
  if (operands &
      uint32_t(Mask::MakePointerAvailable | Mask::MakePointerVisible | Mask::NonPrivatePointer))
    pointer.access |= nir::Access::Coherent;
  if (bitEnumContainsAny(pointer.access, nir::Access::Coherent))
    pointer.access = bitEnumClear(pointer.access, nir::Access::ReadOnly);
  return pointer;
}

nir::Scope Reader::getScope(Id id) {
  // clang-format off
  switch (spv::Scope(getLiteral(id))) {
  case spv::Scope::Invocation: return nir::Scope::None;
  case spv::Scope::Subgroup: return nir::Scope::Subgroup;
  case spv::Scope::Workgroup: return nir::Scope::Workgroup;
  default: return nir::Scope::Device;
  }
  // clang-format on
}

void Reader::emitBarrier(nir::Scope execution, Id scope, uint32_t semantics) {
  using Mask = spv::MemorySemanticsMask;
  using nir::Memories;
  nir::Scope memory = getScope(scope);
  Memories memories = Memories::None;
  for (auto [mask, kind] :
       {std::pair(Mask::UniformMemory | Mask::CrossWorkgroupMemory | Mask::AtomicCounterMemory,
                  Memories::Buffer),
        {Mask::ImageMemory, Memories::Image},
        {Mask::WorkgroupMemory, Memories::Shared},
        {Mask::OutputMemory, Memories::Output}})
    if (memory != nir::Scope::None && semantics & uint32_t(mask))
      memories |= kind;
  // GLSL's barrier() orders these memories too, and older compilers do not say so.
  if (execution >= nir::Scope::Workgroup) {
    memories |= shader.getStage() == nir::Stage::TessControl ? Memories::Output : Memories::Shared;
    memory = std::max(memory, execution = nir::Scope::Workgroup);
  }
  if (execution != nir::Scope::None || memories != Memories::None)
    b.make<nir::BarrierOp>(execution, memories == Memories::None ? nir::Scope::None : memory,
                           memories);
}

void Reader::readAtomic(Instruction in, nir::Atomic kind) {
  using Mask = spv::MemorySemanticsMask;
  bool isStore = kind == nir::Atomic::Store;
  size_t at = isStore ? 1 : 3;
  const Object &target = getObject(in[at]);
  if (!check(target.type->op == Op::OpTypePointer, "needs a pointer"))
    return;
  // A kernel's pointer is cast to whatever the instruction works on.
  Type type = getNumericType(program && !isStore ? in[1] : target.type->elements[0]->id);
  if (isa<VectorType>(type))
    return unsupported("an atomic operation on a vector");
  if (nir::getWidth(type) < 32)
    return unsupported("an atomic operation on fewer than 32 bits");

  Leaves data;
  if (kind == nir::Atomic::CompareExchange)
    data = {getValue(in[7], type), getValue(in[8], type)};
  else if (in.getOp() == Op::OpAtomicIIncrement || in.getOp() == Op::OpAtomicIDecrement)
    data = {b.constant(type, in.getOp() == Op::OpAtomicIIncrement ? 1 : -1)};
  else if (kind != nir::Atomic::Load)
    data = {getValue(in[at + 3], type)};
  if (in.getOp() == Op::OpAtomicISub && !failed)
    data[0] = b.ineg(data[0]);

  uint32_t semantics = in[at + 2] ? getLiteral(in[at + 2]) : 0;
  Mask both = Mask::AcquireRelease | Mask::SequentiallyConsistent;
  if (semantics & uint32_t(Mask::Release | both))
    emitBarrier(nir::Scope::None, in[at + 1], semantics);
  Value result;
  if (target.pointer) {
    Pointer pointer = program ? withPointee(*target.pointer, type) : *target.pointer;
    result = makeChecked<nir::AtomicOp>(type, kind, materialize(pointer), data);
  } else {
    result = makeChecked<nir::ImageAtomicOp>(
        type, kind, use(target.leaves[0]), use(target.leaves[1]),
        target.leaves.size() > 2 ? use(target.leaves[2]) : Value(), data);
  }
  if (semantics & uint32_t(Mask::Acquire | both))
    emitBarrier(nir::Scope::None, in[at + 1], semantics);
  if (!isStore)
    define(in, result);
}

static std::optional<nir::Atomic> getAtomic(Op op) {
  using nir::Atomic;
  // clang-format off
  switch (op) {
  case Op::OpAtomicLoad: return Atomic::Load;
  case Op::OpAtomicStore: return Atomic::Store;
  case Op::OpAtomicExchange: return Atomic::Exchange;
  case Op::OpAtomicCompareExchange:
  case Op::OpAtomicCompareExchangeWeak: return Atomic::CompareExchange;
  case Op::OpAtomicIIncrement:
  case Op::OpAtomicIDecrement:
  case Op::OpAtomicISub:
  case Op::OpAtomicIAdd: return Atomic::Iadd;
  case Op::OpAtomicSMin: return Atomic::Imin;
  case Op::OpAtomicSMax: return Atomic::Imax;
  case Op::OpAtomicUMin: return Atomic::Umin;
  case Op::OpAtomicUMax: return Atomic::Umax;
  case Op::OpAtomicAnd: return Atomic::Iand;
  case Op::OpAtomicOr: return Atomic::Ior;
  case Op::OpAtomicXor: return Atomic::Ixor;
  case Op::OpAtomicFAddEXT: return Atomic::Fadd;
  case Op::OpAtomicFMinEXT: return Atomic::Fmin;
  case Op::OpAtomicFMaxEXT: return Atomic::Fmax;
  default: return std::nullopt;
  }
  // clang-format on
}

bool Reader::readMemory(Instruction in) {
  switch (in.getOp()) {
  case Op::OpVariable:
    if (check(spv::StorageClass(in[3]) == spv::StorageClass::Function, "is inside a function"))
      readVariable(in);
    return true;
  case Op::OpAccessChain:
  case Op::OpInBoundsAccessChain:
    readAccessChain(in, /*stepsFirst=*/false);
    return true;
  case Op::OpPtrAccessChain:
  case Op::OpInBoundsPtrAccessChain:
    readAccessChain(in, /*stepsFirst=*/true);
    return true;
  case Op::OpLoad:
    define(in, load(withAccess(getPointer(in[3]), in.from(4)), getType(in[1])));
    markNonUniform(in[2]);
    return true;
  case Op::OpStore:
    store(withAccess(getPointer(in[1]), in.from(3)), *getObject(in[2]).type, getLeaves(in[2]));
    return true;
  case Op::OpCopyMemory: {
    // The source has the target's memory operands, unless its own follow those.
    using Mask = spv::MemoryAccessMask;
    size_t own = 4 + llvm::popcount(in[3] & uint32_t(Mask::Aligned | Mask::MakePointerAvailable |
                                                     Mask::MakePointerVisible));
    Pointer target = withAccess(getPointer(in[1]), in.from(3)),
            source = withAccess(getPointer(in[2]), in.from(own < in.size() ? own : 3));
    if (failed)
      return true;
    const TypeInfo &type = getPointee(*getObject(in[1]).type);
    store(target, type,
          type.inMemory ? Leaves{keepCoherent(materialize(source), source.access)}
                        : load(source, type));
    return true;
  }
  case Op::OpArrayLength: {
    Pointer pointer = select(getPointer(in[3]), b.i32(in[4]));
    check(pointer.mode == nir::Mode::Ssbo, "needs a storage buffer");
    Value length = makeChecked<nir::ArrayLengthOp>(b.getInt(32), materialize(pointer));
    define(in, b.convert(nir::Alu::U2U, getIntegerType(in[1]), length));
    return true;
  }
  case Op::OpControlBarrier:
    emitBarrier(getScope(in[1]), in[2], getLiteral(in[3]));
    return true;
  case Op::OpMemoryBarrier:
    emitBarrier(nir::Scope::None, in[1], getLiteral(in[2]));
    return true;
  default:
    std::optional<nir::Atomic> kind = getAtomic(in.getOp());
    if (kind)
      readAtomic(in, *kind);
    return kind.has_value();
  }
}

} // namespace tepui::spirv
