// Converts accesses to constant buffers, raw buffers and arrays.

#include "tepui/conversions/nir_to_dxil/Emitter.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::dxil {

/// `value >> shift` for a value whose low bits are zero, without a shift if it is a sum of
/// multiples of constants. New ops stand where the value does.
static Value divideExactly(Emitter &e, Value value, unsigned shift, unsigned depth = 4) {
  if (std::optional<uint64_t> bits = getBits(value))
    return *bits % (1u << shift) ? nullptr : e.constant(int32_t(*bits) >> shift);
  auto op = value.getDefiningOp<nir::AluOp>();
  if (!op || !depth)
    return nullptr;
  auto make = [&](Alu opcode, Value lhs, Value rhs) -> Value {
    return nir::AluOp::create(e.rewriter, op.getLoc(), opcode, op.getType(), ValueRange{lhs, rhs});
  };
  if (op.getOpcode() == Alu::IAdd) {
    Value lhs = divideExactly(e, op.getOperand(0), shift, depth - 1);
    Value rhs = lhs ? divideExactly(e, op.getOperand(1), shift, depth - 1) : nullptr;
    return rhs ? make(Alu::IAdd, lhs, rhs) : nullptr;
  }
  bool isShift = op.getOpcode() == Alu::IShl;
  std::optional<uint64_t> bits =
      isShift || op.getOpcode() == Alu::IMul ? getBits(op.getOperand(1)) : std::nullopt;
  uint32_t factor = !bits ? 1 : isShift ? 1u << (*bits & 31) : *bits;
  if (factor % (1u << shift))
    return nullptr;
  factor = int32_t(factor) >> shift;
  return factor == 1 ? op.getOperand(0) : make(Alu::IMul, op.getOperand(0), e.constant(factor));
}

static bool isIndexedAlike(Operation *op, Operation *other) {
  auto load = dyn_cast<nir::LoadMemOp>(op), otherLoad = dyn_cast<nir::LoadMemOp>(other);
  return op == other || (load && otherLoad && load.getMode() == otherLoad.getMode());
}

/// The index of the unit of `1 << shift` bytes at `base + offset`.
static Value getUnitIndex(Emitter &e, Value offset, uint32_t base, unsigned shift) {
  if (std::optional<uint64_t> bits = getBits(offset))
    return e.constant(uint32_t(*bits + base) >> shift);
  nir::AluOp shifted = nir::matchAlu(offset, Alu::IShl);
  if (shifted && getBits(shifted.getOperand(1)) == shift)
    return e.addConstant(shifted.getOperand(0), int32_t(base) >> shift);

  // The offset becomes `index << shift` for the other loads too, so that they share the index.
  e.rewriter.setInsertionPointAfterValue(offset);
  Value index = divideExactly(e, offset, shift), amount = e.constant(shift);
  if (!index)
    index = e.binary(BinaryKind::LShr, offset, amount);
  Value product = nir::AluOp::create(e.rewriter, offset.getLoc(), Alu::IShl, offset.getType(),
                                     ValueRange{index, amount});
  e.rewriter.replaceUsesWithIf(
      offset, product, [&](OpOperand &use) { return isIndexedAlike(use.getOwner(), e.op); });
  e.rewriter.setInsertionPoint(e.op);
  return e.addConstant(index, int32_t(base) >> shift);
}

/// The validator rejects a constant index outside the array, where the source may do anything.
static Value getAddress(Emitter &e, Value array, Value index) {
  uint32_t length = array.getDefiningOp<ArrayOp>().getInfo().length;
  if (std::optional<uint64_t> bits = getBits(index); bits >= length)
    index = e.constant(0);
  return e.address(array, index);
}

/// Shared and scratch memory by offset are arrays of words, which stand in as the op's buffer.
static Value getWordAddress(Emitter &e, Value array, Value offset, uint32_t base) {
  return getAddress(e, array, getUnitIndex(e, offset, base, 2));
}

static bool isArray(Value converted) { return isa<ArrayType>(converted.getType()); }

static Argument getByteAddress(Emitter &e, Value offset, uint32_t base) {
  std::optional<uint64_t> bits = getBits(offset);
  return bits ? Argument(*bits + base) : Argument(e.addConstant(offset, base));
}

/// The operations with a mask and an alignment came with shader model 6.2, as did 16-bit types.
static bool useRawOperations(Operation *op, nir::Shape shape) {
  return shape.width == 16 || getOptions(op).model >= ShaderModel::SM6_2;
}

static bool isRawShape(nir::Shape shape) {
  return shape.count <= 4 && (shape.width == 16 || shape.width == 32);
}

static LogicalResult loadRow(nir::LoadMemOp op, Emitter &e, Value handle) {
  Type type = nir::getScalarType(op.getType());
  if (nir::getWidth(type) != 32 || op.getAlign() % 16 || op.getBase() % 16)
    return e.reject("a constant buffer load that is not a row");
  Argument row;
  if (std::optional<uint64_t> offset = getBits(op.getOffset())) {
    uint32_t byte = *offset + op.getBase();
    if (byte >= getResource(handle).getInfo().size)
      return e.replace([&](unsigned) { return e.constant(type, 0); });
    row = byte / 16;
  } else {
    row = getUnitIndex(e, op.getOffset(), op.getBase(), 4);
  }
  CallOp call = e.call(Opcode::CBufferLoadLegacy, getKind(type), {handle, row});
  return e.replace([&](unsigned i) { return call.getResult(i); });
}

static LogicalResult convertLoadMem(nir::LoadMemOp op, Emitter &e) {
  Value buffer = getConverted(op.getBuffer());
  nir::Shape shape = nir::getShape(op.getType());
  if (!buffer || !isRawShape(shape))
    return e.reject("a load from this memory");
  if (isArray(buffer))
    return e.replace(e.load(getWordAddress(e, buffer, op.getOffset(), op.getBase())));
  if (getResource(buffer).getInfo().resourceClass == ResourceClass::CBV)
    return loadRow(op, e, buffer);

  ValueKind kind = getKind(nir::getScalarType(op.getType()));
  Argument address = getByteAddress(e, op.getOffset(), op.getBase());
  CallOp call = useRawOperations(op, shape) ? e.call(Opcode::RawBufferLoad, kind,
                                                     {buffer,
                                                      address,
                                                      {},
                                                      llvm::NextPowerOf2(e.getUsedComponents()) - 1,
                                                      shape.width / 8})
                                            : e.call(Opcode::BufferLoad, kind, {buffer, address});
  return e.replace([&](unsigned i) { return call.getResult(i); });
}

static LogicalResult convertStoreMem(nir::StoreMemOp op, Emitter &e) {
  Value buffer = getConverted(op.getBuffer());
  nir::Shape shape = nir::getShape(op.getValue().getType());
  if (!buffer || !isRawShape(shape))
    return e.reject("a store to this memory");
  if (isArray(buffer)) {
    e.store(getWordAddress(e, buffer, op.getOffset(), op.getBase()), op.getValue());
    return e.erase();
  }
  Arguments arguments = {buffer, getByteAddress(e, op.getOffset(), op.getBase()), {}};
  e.appendComponents(arguments, op.getValue(), 4);
  arguments.push_back((1u << shape.count) - 1);
  bool isRaw = useRawOperations(op, shape);
  if (isRaw)
    arguments.push_back(shape.width / 8);
  e.call(isRaw ? Opcode::RawBufferStore : Opcode::BufferStore,
         getKind(nir::getScalarType(op.getValue().getType())), arguments);
  return e.erase();
}

namespace {
struct AtomicCodes {
  nir::Atomic source;
  /// The argument of AtomicBinOp.
  int onResource;
  AtomicKind onArray;
};
} // namespace

static const AtomicCodes *findAtomic(nir::Atomic kind, ValueRange data) {
  using nir::Atomic;
  static constexpr AtomicCodes table[] = {
      {Atomic::Iadd, 0, AtomicKind::Add},      {Atomic::Iand, 1, AtomicKind::And},
      {Atomic::Ior, 2, AtomicKind::Or},        {Atomic::Ixor, 3, AtomicKind::Xor},
      {Atomic::Imin, 4, AtomicKind::Min},      {Atomic::Imax, 5, AtomicKind::Max},
      {Atomic::Umin, 6, AtomicKind::UMin},     {Atomic::Umax, 7, AtomicKind::UMax},
      {Atomic::Exchange, 8, AtomicKind::Xchg}, {Atomic::CompareExchange, -1, AtomicKind::CmpXchg}};
  for (const AtomicCodes &codes : table)
    if (codes.source == kind &&
        (data[0].getType().isInteger(32) || data[0].getType().isInteger(64)))
      return &codes;
  return nullptr;
}

LogicalResult emitResourceAtomic(Emitter &e, nir::Atomic kind, Value handle, ArrayRef<Argument> at,
                                 ValueRange values) {
  Type type = e.op->getResult(0).getType();
  SmallVector<Value, 2> data;
  for (Value value : values)
    data.push_back(type.isF32() ? e.bitcast(value, e.getType(ValueKind::I32)) : value);
  const AtomicCodes *codes = findAtomic(kind, data);
  if (!codes)
    return e.reject("an atomic of this type");
  Value old = kind == nir::Atomic::CompareExchange
                  ? e.callOn(Opcode::AtomicCompareExchange, data[0],
                             {handle, at[0], at[1], at[2], data[1], data[0]})
                  : e.callOn(Opcode::AtomicBinOp, data[0],
                             {handle, codes->onResource, at[0], at[1], at[2], data[0]});
  return e.replace(e.bitcast(old, type));
}

static LogicalResult emitArrayAtomic(Emitter &e, nir::Atomic kind, Value address, ValueRange data) {
  const AtomicCodes *codes = findAtomic(kind, data);
  const Array &array = getArray(address).getInfo();
  if (!codes || array.memory != Memory::Shared || array.type != getKind(data[0].getType()))
    return e.reject("an atomic of this type on this memory");
  return e.replace(e.atomic(codes->onArray, address, llvm::to_vector<2>(llvm::reverse(data))));
}

static LogicalResult convertAtomicMem(nir::AtomicMemOp op, Emitter &e) {
  Value buffer = getConverted(op.getBuffer());
  if (!buffer)
    return e.reject("an atomic on this memory");
  if (isArray(buffer))
    return emitArrayAtomic(e, op.getKind(), getWordAddress(e, buffer, op.getOffset(), 0),
                           op.getData());
  return emitResourceAtomic(e, op.getKind(), buffer, {op.getOffset(), {}, {}}, op.getData());
}

static LogicalResult convertBufferSize(nir::BufferSizeOp op, Emitter &e) {
  Value buffer = getConverted(op.getBuffer());
  if (!buffer)
    return e.reject("a choice between buffers");
  return e.replace(e.call(Opcode::GetDimensions, {buffer}).getResult(0));
}

/// The address that a pointer into a flat array stands for, or null. Accesses in a block share it.
static Value convertPointer(Emitter &e, Value pointer) {
  if (Value converted = getConverted(pointer))
    return isArray(converted) ? nullptr : converted;
  auto deref = pointer.getDefiningOp<nir::DerefOp>();
  Value array = deref ? getConverted(deref.getBase()) : nullptr;
  if (!array || !isArray(array))
    return nullptr;
  e.rewriter.setInsertionPoint(deref);
  Value address = getAddress(e, array, deref.getIndices()[0]);
  if (!pointer.hasOneUse())
    e.rewriter.replaceAllUsesWith(pointer, bridge(e.rewriter, address, pointer.getType()));
  e.rewriter.setInsertionPoint(e.op);
  return address;
}

static constexpr const char *unknownPointer = "an access through a pointer of unknown origin";

static LogicalResult convertLoad(nir::LoadOp op, Emitter &e) {
  Value address = convertPointer(e, op.getPointer());
  return address ? e.replace(e.load(address)) : e.reject(unknownPointer);
}

static LogicalResult convertStore(nir::StoreOp op, Emitter &e) {
  Value address = convertPointer(e, op.getPointer());
  if (!address)
    return e.reject(unknownPointer);

  e.store(address, op.getValue());
  return e.erase();
}

static LogicalResult convertAtomic(nir::AtomicOp op, Emitter &e) {
  Value address = convertPointer(e, op.getPointer());
  return address ? emitArrayAtomic(e, op.getKind(), address, op.getData())
                 : e.reject(unknownPointer);
}

void populateMemoryPatterns(RewritePatternSet &patterns) {
  addConversion<convertLoadMem>(patterns);
  addConversion<convertStoreMem>(patterns);
  addConversion<convertAtomicMem>(patterns);
  addConversion<convertBufferSize>(patterns);
  addConversion<convertLoad>(patterns);
  addConversion<convertStore>(patterns);
  addConversion<convertAtomic>(patterns);
}

} // namespace tepui::dxil
