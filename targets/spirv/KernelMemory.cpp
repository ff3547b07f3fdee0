// Reads what kernels do with pointers: casts, copies, loads and stores of vectors, and printf.

#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Expansion.h"
#include "tepui/transforms/nir/Pointers.h"

#include "spirv/unified1/OpenCL.std.h"

using namespace mlir;
using namespace OpenCLLIB;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::spirv {

/// Anything but two pointers that may be cast is left for the caller to find wrong.
Value Reader::castPointer(Value pointer, Type type) {
  auto from = dyn_cast<nir::PointerType>(pointer.getType()), to = dyn_cast<nir::PointerType>(type);
  if (!from || !to || from == to ||
      (from.getMode() != to.getMode() && from.getMode() != Mode::Generic &&
       to.getMode() != Mode::Generic))
    return pointer;
  return b.make<nir::PtrCastOp>(type, pointer);
}

/// A pointer to an aggregate is one to its first element too, and that needs no cast.
Pointer Reader::withPointee(Pointer pointer, Type pointee) {
  unsigned depth = 0;
  Type first = pointer.pointee;
  for (; first && first != pointee; ++depth)
    first = nir::getElementType(first);
  if (first)
    return depth ? select(pointer, Leaves(depth, b.i32(0))) : pointer;
  Pointer cast =
      pointTo(castPointer(materialize(pointer), nir::PointerType::get(pointee, pointer.mode)));
  cast.access = pointer.access;
  return cast;
}

Value Reader::getAddress(Id pointer) {
  if (!check(getObject(pointer).pointer, "needs a pointer"))
    return b.undef(b.getInt(64));
  return b.make<nir::PtrCastOp>(b.getInt(64), getLeaves(pointer)[0]);
}

void Reader::readPointerCast(Instruction in) {
  auto type = dyn_cast_or_null<nir::PointerType>(getType(in[1]).type);
  const Pointer *source = getObject(in[3]).pointer;
  if (!type) {
    Value address = getAddress(in[3]);
    Type integer = getNumericType(in[1]);
    return define(in, isa<IntegerType>(integer) ? b.convert(Alu::U2U, integer, address)
                                                : readBitcast(integer, address));
  }
  if (!source) {
    Value address = getInts(in[3]);
    address = isa<VectorType>(address.getType()) ? readBitcast(b.getInt(64), address)
                                                 : nir::resize(b, address, 64);
    return define(in, b.make<nir::PtrCastOp>(type, address));
  }
  if (type.getMode() == Mode::Generic || type.getMode() == source->mode)
    return definePointer(in, *source);

  Value null = b.make<nir::PtrCastOp>(type, b.constant(b.getInt(64), 0));
  if (source->mode != Mode::Generic)
    return define(in, null);
  Value generic = materialize(*source), specific = castPointer(generic, type);
  if (in.getOp() == Op::OpGenericCastToPtrExplicit)
    specific = b.ifElse(
        makeChecked<nir::PtrIsOp>(b.getInt(1), type.getMode(), generic), type,
        [&] { return specific; }, [&] { return null; });
  define(in, specific);
}

/// The work-items take the elements in turn.
void Reader::readAsyncCopy(Instruction in) {
  Pointer target = getPointer(in[4]);
  Value count = getWords(in[6]), stride = getWords(in[7]);
  if (!check(nir::isNumeric(target.pointee) && !nir::isReadOnly(target.mode), "cannot write there"))
    return;
  // Three components are copied as four.
  Type type = nir::getVectorType(nir::getScalarType(target.pointee),
                                 llvm::PowerOf2Ceil(nir::getNumComponents(target.pointee)));
  uint32_t size = nir::getNumComponents(type) * nir::getWidth(type) / 8;
  Value to = materialize(withPointee(target, type));
  Value from = materialize(withPointee(getPointer(in[5]), type));
  Value items = countWorkItems(b);
  nir::buildLoop(b, b.systemValue(nir::SystemValue::LocalIndex), count, items, [&](Value i) {
    auto at = [&](Value base) {
      bool isStrided = nir::getPointerType(base).getMode() != Mode::Shared;
      return b.make<nir::PtrOffsetOp>(base.getType(), base, isStrided ? b.imul(i, stride) : i,
                                      size);
    };
    Value value = nir::load(b, at(from), size);
    nir::store(b, at(to), value, size);
  });
  define(in, getLeaves(in[8]));
}

/// `vload` and `vstore`. The pointer's own type is not trusted: LLVM's back end gets it wrong.
void Reader::readVectorAccess(Instruction in) {
  uint32_t kind = in[4];
  bool stores = !llvm::is_contained({Vloadn, Vload_half, Vload_halfn, Vloada_halfn}, kind);
  bool isHalf = kind != Vloadn && kind != Vstoren, isAligned = kind >= Vloada_halfn;
  Value value = stores ? getValue(in[5]) : Value();
  Type type = stores ? value.getType() : getNumericType(in[1]);
  const Pointer *given = getObject(in[6 + stores]).pointer;
  if (!check(given && nir::getWidth(type) > 1 && (!isHalf || nir::isFloat(type)) &&
                 !(stores && nir::isReadOnly(given->mode)),
             "has an operand of the wrong type"))
    return;
  // As integers, halves need no 16-bit arithmetic of the target.
  unsigned count = nir::getNumComponents(type);
  Type stored = isHalf ? nir::getVectorType(b.getInt(16), count) : type;
  uint32_t scalarSize = nir::getWidth(stored) / 8;
  uint32_t stride = scalarSize * (isAligned ? llvm::PowerOf2Ceil(count) : count);
  Value base = materialize(withPointee(*given, stored));
  Value pointer = b.make<nir::PtrOffsetOp>(base.getType(), base, getWords(in[5 + stores]), stride);
  uint32_t align = isAligned ? stride : scalarSize;
  if (!stores) {
    value = nir::load(b, pointer, align);
    if (isHalf)
      value = b.convert(Alu::F2F, nir::getScalarType(type), b.half2f(nir::resize(b, value, 32)));
    return define(in, value);
  }
  if (isHalf)
    value = b.as(stored, b.convert(Alu::F2F, b.getFloat(16), value, getRounding(in[8])));
  nir::store(b, pointer, value, align);
}

void Reader::readPrintf(Instruction in) {
  const Pointer *format = getObject(in[5]).pointer;
  auto var = format && format->base ? format->base.getDefiningOp<nir::VarOp>() : nullptr;
  if (!var || var.getMode() != Mode::Constant || !var.isInitialized() ||
      !llvm::all_of(format->indices, [](Value index) { return nir::getConstant(index) == 0u; }))
    return unsupported("a format of printf that is not a string literal");
  ArrayRef<int64_t> bytes = var.getInit().value_or(ArrayRef<int64_t>());
  std::string text(bytes.begin(), llvm::find(bytes, 0));
  Leaves args;
  for (Id id : in.from(6))
    args.push_back(getObject(id).pointer ? getLeaves(id)[0] : getValue(id));
  define(in, b.make<nir::PrintfOp>(b.getInt(32), rewriter.getStringAttr(text), args));
}

bool Reader::readKernelMemory(Instruction in) {
  switch (in.getOp()) {
  case Op::OpBitcast:
    if (getType(in[1]).op != Op::OpTypePointer && !getObject(in[3]).pointer)
      return false;
    [[fallthrough]];
  case Op::OpConvertPtrToU:
  case Op::OpConvertUToPtr:
  case Op::OpPtrCastToGeneric:
  case Op::OpGenericCastToPtr:
  case Op::OpGenericCastToPtrExplicit:
    readPointerCast(in);
    return true;
  case Op::OpPtrEqual:
  case Op::OpPtrNotEqual: {
    Value first = getAddress(in[3]);
    define(in,
           b.apply(in.getOp() == Op::OpPtrEqual ? Alu::IEq : Alu::INe, {first, getAddress(in[4])}));
    return true;
  }
  case Op::OpPtrDiff: {
    Value first = getAddress(in[3]), bytes = b.isub(first, getAddress(in[4]));
    if (!failed && check(getType(in[1]).op == Op::OpTypeInt, "has the wrong result type"))
      define(in, b.convert(Alu::I2I, getType(in[1]).type,
                           b.idiv(bytes, getPointee(*getObject(in[3]).type).size)));
    return true;
  }
  case Op::OpGenericPtrMemSemantics: {
    Pointer pointer = getPointer(in[3]);
    Value isLocal = pointer.mode == Mode::Generic
                        ? b.make<nir::PtrIsOp>(b.getInt(1), Mode::Shared, materialize(pointer))
                        : b.boolean(pointer.mode == Mode::Shared);
    define(in, b.select(isLocal, uint32_t(spv::MemorySemanticsMask::WorkgroupMemory),
                        uint32_t(spv::MemorySemanticsMask::CrossWorkgroupMemory)));
    return true;
  }
  case Op::OpCopyMemorySized: {
    const Pointer *target = getObject(in[1]).pointer, *source = getObject(in[2]).pointer;
    if (!check(target && source && !nir::isReadOnly(target->mode), "cannot work on its pointers"))
      return true;
    // The source may have memory operands of its own, after the target's.
    uint32_t align = withAccess(*target, in.from(4)).align;
    if (in.size() > 6)
      align = std::min(align, withAccess(*source, in.from(6)).align);
    Value to = materialize(*target), from = materialize(*source);
    b.make<nir::CopyOp>(to, from, getWords(in[3]), std::max(align, 1u));
    return true;
  }
  case Op::OpGroupAsyncCopy:
    readAsyncCopy(in);
    return true;
  case Op::OpGroupWaitEvents:
    b.make<nir::BarrierOp>(nir::Scope::Workgroup, nir::Scope::Workgroup,
                           nir::Memories::Shared | nir::Memories::Buffer);
    return true;
  default:
    return false;
  }
}

} // namespace tepui::spirv
