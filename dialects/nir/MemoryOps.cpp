// Rules and effects of variables and memory accesses.

#include "tepui/dialects/nir/Ops.h"
#include "tepui/dialects/nir/Verify.h"

using namespace mlir;
using namespace tepui::nir;

/// The result type of a load is written only where it is not the pointee.
static ParseResult parseLoaded(OpAsmParser &parser, Type pointer, Type &result) {
  if (succeeded(parser.parseOptionalArrow()))
    return parser.parseType(result);
  if (!isa<PointerType>(pointer))
    return parser.emitError(parser.getNameLoc(), "expected a pointer");
  result = cast<PointerType>(pointer).getPointee();
  return success();
}

static void printLoaded(OpAsmPrinter &printer, Operation *, PointerType pointer, Type result) {
  if (result != pointer.getPointee())
    printer << "-> " << result;
}

#define GET_OP_CLASSES
#include "tepui/dialects/nir/MemoryOps.cpp.inc"

void NirDialect::registerMemoryOps() {
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/nir/MemoryOps.cpp.inc"
      >();
}

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

VarOp tepui::nir::getVariable(Value value) {
  Operation *op = value.getDefiningOp();
  while (isa_and_nonnull<DerefOp, PtrOffsetOp, PtrCastOp, DescriptorOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return dyn_cast_or_null<VarOp>(op);
}

void VarOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  if (getLabelAttr() && !getLabelAttr().empty())
    setName(getResult(), getLabelAttr());
}

void VarOp::getEffects(Effects &effects) {
  effects.emplace_back(MemoryEffects::Allocate::get(), cast<OpResult>(getResult()));
  // The next stage may declare an output that this one never writes.
  if (getMode() == Mode::Output && (isInitialized() || getLocation() != kNone))
    effects.emplace_back(MemoryEffects::Write::get());
}

LogicalResult DerefOp::verify() {
  if (getIndices().empty())
    return emitOpError("needs an index");
  Type type = getBase().getType().getPointee();
  for (Value index : getIndices()) {
    Type element = getElementType(type, getConstant(index).value_or(kNone));
    if (!element)
      return emitOpError("has an index that selects nothing in ") << type;
    type = element;
  }
  auto expected = PointerType::get(type, getBase().getType().getMode());
  if (getType() != expected)
    return emitOpError("must give ") << expected;
  return success();
}

static void addRead(Effects &effects, Mode mode, Access access) {
  if (!isReadOnly(mode) && !bitEnumContainsAny(access, Access::ReadOnly))
    effects.emplace_back(MemoryEffects::Read::get());
  // A loop that waits on a volatile load must stay, though nothing uses what it reads.
  if (bitEnumContainsAny(access, Access::Volatile))
    effects.emplace_back(MemoryEffects::Write::get());
}

void LoadOp::getEffects(Effects &effects) {
  addRead(effects, getPointer().getType().getMode(), getAccess());
}

/// Whether an object of type `stored` can be read as `loaded`.
static bool holds(Type stored, Type loaded) {
  auto combined = dyn_cast<SampledImageType>(stored);
  return combined ? isa<SamplerType>(loaded) || loaded == combined.getImage() : stored == loaded;
}

static LogicalResult verifyAlign(Operation *op, uint32_t align) {
  if (align && !llvm::isPowerOf2_32(align))
    return op->emitOpError("needs a power of two as its alignment");
  return success();
}

LogicalResult LoadOp::verify() {
  if (!holds(getPointer().getType().getPointee(), getType()))
    return emitOpError("must give what the pointer points to");
  return verifyAlign(*this, getAlign());
}

static LogicalResult verifyWritable(Operation *op, Mode mode) {
  if (isReadOnly(mode))
    return op->emitOpError("cannot write ") << stringifyMode(mode) << " memory";
  return success();
}

LogicalResult StoreOp::verify() {
  return failure(failed(verifyWritable(*this, getPointer().getType().getMode())) ||
                 failed(verifyAlign(*this, getAlign())));
}

static bool differInLayoutAlone(Type a, Type b) {
  if (a == b)
    return true;
  if (a.getTypeID() != b.getTypeID() || isValueType(a) || !getElementType(a) ||
      getNumElements(a) != getNumElements(b))
    return false;
  if (isa<ArrayType>(a) && cast<ArrayType>(a).getSpec() != cast<ArrayType>(b).getSpec())
    return false;
  return llvm::all_of(llvm::seq(isa<StructType>(a) ? getNumElements(a) : 1), [&](uint32_t i) {
    return differInLayoutAlone(getElementType(a, i), getElementType(b, i));
  });
}

LogicalResult CopyOp::verify() {
  if (!getSize() &&
      !differInLayoutAlone(getTarget().getType().getPointee(), getSource().getType().getPointee()))
    return emitOpError("needs a size, or types that differ in layout alone");
  return failure(failed(verifyWritable(*this, getTarget().getType().getMode())) ||
                 failed(verifyAlign(*this, getAlign())));
}

LogicalResult tepui::nir::verifyAtomic(Operation *op, Atomic kind, ValueRange data) {
  Type type = op->getResult(0).getType();
  unsigned count = kind == Atomic::Load ? 0 : kind == Atomic::CompareExchange ? 2 : 1;
  if (data.getTypes() != TypeRange(SmallVector<Type, 2>(count, type)))
    return op->emitOpError("takes ") << count << " values of its result's type";
  if (type.isInteger(1) ||
      (kind > Atomic::CompareExchange && isFloat(type) != (kind >= Atomic::Fadd)))
    return op->emitOpError("cannot work on ") << type;
  return success();
}

LogicalResult AtomicOp::verify() {
  if (getPointer().getType().getPointee() != getType())
    return emitOpError("must give what the pointer points to");
  return failure(failed(verifyWritable(*this, getPointer().getType().getMode())) ||
                 failed(verifyAtomic(*this, getKind(), getData())));
}

LogicalResult ArrayLengthOp::verify() {
  auto array = dyn_cast<ArrayType>(getPointer().getType().getPointee());
  if (!array || array.getLength() || array.getSpec() || !array.getStride())
    return emitOpError("needs a run-time array with a stride");
  return success();
}

static LogicalResult verifyWhere(Operation *op, IoAt at, Value where) {
  Builder builder(op->getContext());
  Type expected;
  if (at == IoAt::Vertex || at == IoAt::AtSample)
    expected = builder.getI32Type();
  else if (at == IoAt::AtOffset)
    expected = getVectorType(builder.getF32Type(), 2);
  if ((where ? where.getType() : Type()) != expected)
    return op->emitOpError("has the wrong operand for ") << stringifyIoAt(at);
  return success();
}

LogicalResult InterpolateOp::verify() {
  if (!llvm::is_contained({IoAt::Centroid, IoAt::AtSample, IoAt::AtOffset}, getAt()))
    return emitOpError("cannot interpolate at ") << stringifyIoAt(getAt());
  return verifyWhere(*this, getAt(), getWhere());
}

static LogicalResult verifyVariable(Operation *op) {
  if (!op->getOperand(0).getDefiningOp<VarOp>())
    return op->emitOpError("must name a variable");
  return success();
}

static LogicalResult verifySlot(Operation *op, Type type, uint64_t component, bool hasVertex) {
  if (component + getNumComponents(type) * (getWidth(type) == 64 ? 2 : 1) > 4)
    return op->emitOpError("crosses the end of its slot");
  if (failed(verifyVariable(op)))
    return failure();
  auto var = op->getOperand(0).getDefiningOp<VarOp>();
  if (!llvm::is_contained({Mode::Input, Mode::Output, Mode::Uniform},
                          cast<PointerType>(op->getOperand(0).getType()).getMode()))
    return op->emitOpError("must name an input, an output or a loose uniform");
  if (hasVertex != var.has(VarFlags::PerVertex))
    return op->emitOpError("takes a vertex if, and only if, the variable is per-vertex");
  return success();
}

void LoadIoOp::getEffects(Effects &effects) {
  // Interpolating at an offset takes derivatives.
  if (getVar().getType().getMode() == Mode::Output || getAt() == IoAt::AtOffset)
    effects.emplace_back(MemoryEffects::Read::get());
}

LogicalResult LoadIoOp::verify() {
  return failure(failed(verifyWhere(*this, getAt(), getWhere())) ||
                 failed(verifySlot(*this, getType(), getComponent(), getAt() == IoAt::Vertex)));
}

LogicalResult StoreIoOp::verify() {
  return failure(
      failed(verifyWritable(*this, getVar().getType().getMode())) ||
      failed(verifySlot(*this, getValue().getType(), getComponent(), bool(getVertex()))));
}

LogicalResult DescriptorOp::verify() {
  PointerType pointer = getVar().getType();
  if (isa<BufferType>(getType())
          ? !llvm::is_contained({Mode::Ubo, Mode::Ssbo, Mode::PushConstant}, pointer.getMode())
          : pointer.getMode() != Mode::Handle ||
                !holds(stripArrays(pointer.getPointee()), getType()))
    return emitOpError("cannot give ") << getType() << " from this variable";
  return verifyVariable(*this);
}

static LogicalResult verifyAddress(Operation *op, Mode mode, Value buffer, uint32_t align,
                                   Type type) {
  if (!buffer && llvm::is_contained({Mode::Ubo, Mode::Ssbo, Mode::PushConstant}, mode))
    return op->emitOpError("needs a buffer");
  auto descriptor = buffer ? buffer.getDefiningOp<DescriptorOp>() : nullptr;
  auto var = descriptor && descriptor->getNumOperands()
                 ? dyn_cast<PointerType>(descriptor->getOperand(0).getType())
                 : nullptr;
  if (var && var.getMode() != mode)
    return op->emitOpError("has a buffer of ") << stringifyMode(var.getMode()) << " memory";
  if (!llvm::isPowerOf2_32(align))
    return op->emitOpError("needs a power of two as its alignment");
  if (getWidth(type) == 1)
    return op->emitOpError("cannot access a boolean");
  return success();
}

void LoadMemOp::getEffects(Effects &effects) { addRead(effects, getMode(), getAccess()); }

LogicalResult LoadMemOp::verify() {
  return verifyAddress(*this, getMode(), getBuffer(), getAlign(), getType());
}

LogicalResult StoreMemOp::verify() {
  return failure(
      failed(verifyWritable(*this, getMode())) ||
      failed(verifyAddress(*this, getMode(), getBuffer(), getAlign(), getValue().getType())));
}

LogicalResult AtomicMemOp::verify() {
  return failure(failed(verifyWritable(*this, getMode())) ||
                 failed(verifyAddress(*this, getMode(), getBuffer(), 1, getType())) ||
                 failed(verifyAtomic(*this, getKind(), getData())));
}
