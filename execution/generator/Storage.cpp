// Declares variables of random types, and reads and writes them.

#include "tepui/execution/generator/Storage.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::execution {

static constexpr unsigned kChecksums = 4;

Type Storage::getPointee(Value pointer) {
  return cast<nir::PointerType>(pointer.getType()).getPointee();
}

Storage::Stored Storage::pickStored(Mode mode, unsigned depth) {
  bool hasLayout = mode == Mode::Ubo || mode == Mode::Ssbo;
  uint32_t leastAlign = mode == Mode::Ubo && !isTight ? 16 : 1;
  MLIRContext *context = builder.getContext();
  switch (depth ? random.below(6) : 0) {
  case 1:
  case 2: {
    Stored element = pickStored(mode, depth - 1);
    uint32_t length = 1 + random.below(4), align = std::max(element.align, leastAlign);
    uint32_t stride = llvm::alignTo(element.size, align);
    return {nir::ArrayType::get(element.type, length, hasLayout ? stride : 0), length * stride,
            align};
  }
  case 3:
  case 4: {
    SmallVector<Type> members;
    SmallVector<uint32_t> offsets;
    uint32_t size = 0, align = leastAlign;
    for (unsigned count = 1 + random.below(3); count--;) {
      Stored member = pickStored(mode, depth - 1);
      members.push_back(member.type);
      offsets.push_back(llvm::alignTo(size, member.align));
      size = offsets.back() + member.size;
      align = std::max(align, member.align);
    }
    offsets.resize(hasLayout ? offsets.size() : 0);
    return {nir::StructType::get(context, members, offsets), uint32_t(llvm::alignTo(size, align)),
            align};
  }
  case 5: {
    Type scalar = pickScalarType();
    scalar = nir::isFloat(scalar) ? scalar : builder.getF32Type();
    uint32_t rows = 2 + random.below(3), columns = 2 + random.below(3);
    bool isRowMajor = hasLayout && random.oneIn(2);
    uint32_t bytes = nir::getWidth(scalar) / 8, align = isTight ? bytes : std::max(4 * bytes, 16u);
    uint32_t stride = isTight ? bytes * (isRowMajor ? columns : rows) : align;
    return {nir::MatrixType::get(context, VectorType::get(rows, scalar), columns,
                                 hasLayout ? stride : 0, isRowMajor),
            stride * (isRowMajor ? rows : columns), align};
  }
  default:
    Type type = pickType();
    while (hasLayout && nir::getWidth(type) == 1)
      type = pickType();
    uint32_t bytes = std::max(nir::getWidth(type) / 8, 1u),
             size = bytes * nir::getNumComponents(type);
    return {type, size, isTight ? bytes : llvm::bit_ceil(size)};
  }
}

Value Storage::declare(Type type, Mode mode, uint32_t binding) {
  auto variable = create<nir::VarOp>(type, mode);
  if (binding != nir::kNone) {
    variable.setSet(0);
    variable.setBinding(binding);
  }
  return variable;
}

static void pickInitialValues(Random &random, Type type, SmallVectorImpl<int64_t> &values) {
  if (nir::isScalar(type))
    values.push_back(int64_t(random.scalar(nir::getShape(type))));
  for (uint32_t i = 0; i < nir::getNumElements(type); ++i)
    pickInitialValues(random, nir::getElementType(type, i), values);
}

void Storage::declareLocal(Mode mode) {
  // A second variable of a type lets one be copied to the other.
  Type type = !writable.empty() && random.oneIn(3) ? getPointee(writable.back()) : Type();
  if (!type || cast<nir::PointerType>(writable.back().getType()).getMode() == Mode::Ssbo)
    type = pickStored(mode, 2).type;
  auto variable = declare(type, mode).getDefiningOp<nir::VarOp>();
  SmallVector<int64_t> initial;
  pickInitialValues(random, type, initial);
  if (random.oneIn(3))
    variable.setFlags(nir::VarFlags::Zeroed);
  else
    variable.setInit(initial);
  // One that is never written becomes a table of constants.
  if (!random.oneIn(5))
    writable.push_back(variable);
  readable.push_back(variable);
}

void Storage::declareMemory(uint32_t groupSize) {
  isTight = random.oneIn(3);
  Type i32 = builder.getI32Type();
  auto declareBuffer = [&](Type member, Mode mode, uint32_t binding) {
    auto block = nir::StructType::get(builder.getContext(), {member}, {0});
    return step(declare(block, mode, binding), word(0));
  };
  Value id = extract(create<nir::SystemValueOp>(nir::SystemValue::GlobalId), 0);
  Value local = create<nir::SystemValueOp>(nir::SystemValue::LocalIndex);
  values = {id, local};
  auto declareOwn = [&](Stored part, uint32_t binding) {
    auto array = nir::ArrayType::get(part.type, 0, llvm::alignTo(part.size, part.align));
    return step(declareBuffer(array, Mode::Ssbo, binding), id);
  };
  Stored words = {nir::ArrayType::get(i32, kChecksums, 4), 4 * kChecksums, 4};
  checksums = {declareOwn(words, 0)};
  if (random.oneIn(4))
    checksums.push_back(declareOwn(words, 0));
  counters = declareBuffer(words.type, Mode::Ssbo, 1);
  writable = {declareOwn(pickStored(Mode::Ssbo, 2), 2)};
  readable = {writable[0], declareBuffer(pickStored(Mode::Ubo, 3).type, Mode::Ubo, 3)};
  for (uint32_t i = 0; i < kChecksums; ++i)
    values.push_back(load(step(checksums[0], word(i))));

  if (random.oneIn(4)) {
    auto type = nir::ImageType::get(builder.getContext(), nir::Dim::D2,
                                    builder.getIntegerType(32, /*isSigned=*/false),
                                    nir::ImageFlags::Storage, nir::Format::R32ui);
    image = declare(type, Mode::Handle, 4);
    Value place[] = {apply(Alu::IAnd, {id, word(15)}), apply(Alu::UShr, {id, word(4)})};
    texel = create<nir::VecOp>(nir::getVectorType(i32, 2), place, 0);
  }
  if (random.oneIn(2)) {
    shared =
        declare(nir::ArrayType::get(pickStored(Mode::Shared, 1).type, groupSize), Mode::Shared);
    shared.getDefiningOp<nir::VarOp>().setFlags(nir::VarFlags::Zeroed);
    writable.push_back(step(shared, local));
    readable.push_back(writable.back());
  }
  for (unsigned count = random.below(3); count--;)
    declareLocal(Mode::Private);
}

Value Storage::step(Value pointer, Value index) {
  auto type = cast<nir::PointerType>(pointer.getType());
  Type element = nir::getElementType(type.getPointee(), nir::getConstant(index).value_or(0));
  return create<nir::DerefOp>(nir::PointerType::get(element, type.getMode()), pointer, index);
}

Value Storage::pickPointer(ArrayRef<Value> roots) {
  Value pointer = random.pick(roots);
  for (Type type; type = getPointee(pointer), !nir::isScalar(type);) {
    if (isa<VectorType>(type) && !random.oneIn(3))
      break;
    uint32_t count = nir::getNumElements(type);
    pointer =
        step(pointer, isa<nir::StructType>(type) ? word(random.below(count)) : pickIndex(count));
  }
  return pointer;
}

Value Storage::load(Value pointer) { return create<nir::LoadOp>(getPointee(pointer), pointer); }

void Storage::observe(Value value) {
  Value pointer = step(random.pick(checksums), word(random.below(kChecksums)));
  Value mixed = apply(Alu::IMul, {load(pointer), word(0x01000193)});
  create<nir::StoreOp>(pointer, apply(Alu::IXor, {mixed, digest(value)}));
}

/// Any atomic operation on a word that no other invocation touches, so its result is known too.
void Storage::addOwnAtomic() {
  Type i32 = builder.getI32Type();
  auto kind = nir::Atomic(random.below(unsigned(nir::Atomic::Fadd)));
  SmallVector<Value> data;
  if (kind != nir::Atomic::Load)
    data.push_back(pick(i32));
  Value pointer = pickPointer(random.pick(writable));
  Mode mode = cast<nir::PointerType>(pointer.getType()).getMode();
  if (getPointee(pointer) != i32 || (mode != Mode::Ssbo && mode != Mode::Shared))
    pointer = step(random.pick(checksums), pickIndex(kChecksums));
  if (kind == nir::Atomic::CompareExchange)
    data.push_back(random.oneIn(2) ? load(pointer) : pick(i32));
  Value old =
      image && random.oneIn(2)
          ? create<nir::ImageAtomicOp>(i32, kind, load(image), texel, Value(), data).getResult()
          : create<nir::AtomicOp>(i32, kind, pointer, data).getResult();
  if (kind != nir::Atomic::Store)
    values.push_back(old);
}

void Storage::addTexelAccess() {
  Type type = nir::getVectorType(builder.getI32Type(), 4);
  Value handle = load(image);
  if (random.oneIn(2))
    create<nir::ImageStoreOp>(handle, texel, pick(type), Value(), nir::Access::None);
  else
    values.push_back(
        create<nir::ImageLoadOp>(TypeRange(type), handle, texel, Value(), nir::Access::None)
            .getResult());
}

void Storage::addAccess() {
  if (image && random.oneIn(6))
    return addTexelAccess();
  if (random.oneIn(12))
    return addOwnAtomic();
  unsigned choice = random.below(10);
  if (choice < 4)
    return values.push_back(load(pickPointer(readable)));
  if (choice == 4) {
    // Each counter has one operation, so that their order does not matter.
    constexpr nir::Atomic kinds[kChecksums] = {nir::Atomic::Iadd, nir::Atomic::Ixor,
                                               nir::Atomic::Imin, nir::Atomic::Umax};
    unsigned counter = random.below(kChecksums);
    Value pointer = step(counters, word(counter)), value = pick(builder.getI32Type());
    create<nir::AtomicOp>(value.getType(), kinds[counter], pointer, value);
    return;
  }
  Value target = random.pick(writable);
  for (Value source : readable) {
    if (choice == 5 && source != target && getPointee(source) == getPointee(target) &&
        cast<nir::PointerType>(target.getType()).getMode() != Mode::Ssbo) {
      create<nir::CopyOp>(target, source, Value());
      return;
    }
  }
  Value pointer = pickPointer(target), value = pick(getPointee(pointer));
  bool isSeen = cast<nir::PointerType>(pointer.getType()).getMode() == Mode::Ssbo;
  create<nir::StoreOp>(pointer, isSeen ? withoutNan(value) : value);
}

} // namespace tepui::execution
