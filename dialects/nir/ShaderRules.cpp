// What a shader may hold: which ops, which types, and which variables in each kind of memory.

#include "tepui/dialects/nir/Ops.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using namespace tepui::nir;

namespace {

constexpr uint64_t kMaxTypeParts = 16384;

/// A shader is verified before its ops are, so this takes nothing about them for granted.
class ShaderVerifier {
public:
  explicit ShaderVerifier(ShaderOp shader) : shader(shader) {}

  LogicalResult run() {
    for (Operation &op : *shader.getBody())
      if (isSpecialization(&op) && failed(verifySpecialization(&op)))
        return failure();
    auto visit = [&](Operation *op) { return WalkResult(op == shader ? success() : verifyOp(op)); };
    return failure(shader->walk<WalkOrder::PreOrder>(visit).wasInterrupted());
  }

private:
  static bool isSpecialization(Operation *op) {
    return isa<SpecConstOp, SpecLengthOp, SpecGroupSizeOp>(op);
  }

  LogicalResult verifySpecialization(Operation *op) {
    if (failed(op->getName().verifyInvariants(op)))
      return failure();
    if (auto constant = dyn_cast<SpecConstOp>(op))
      if (!llvm::isUIntN(getWidth(constant.getType()), constant.getBits()))
        return op->emitOpError("has more bits than its type");
    if (auto length = dyn_cast<SpecLengthOp>(op))
      if (!length.getNumber() || isFloat(length.getLength().getType()) ||
          !lengths.insert(length.getNumber()).second)
        return op->emitOpError("needs an integer, and a positive number of its own");
    return success();
  }

  /// The lowerings of a target put some of its ops in.
  static bool isOfTarget(Operation *op) {
    StringRef name = op->getName().getStringRef();
    return op->isRegistered() && !op->getNumRegions() && !op->hasTrait<OpTrait::IsTerminator>() &&
           (name == "dxil.element" || name.starts_with("r600."));
  }

  LogicalResult verifyOp(Operation *op) {
    if (op->getDialect() == shader->getDialect() ? isa<ShaderOp>(op) || !op->isRegistered()
                                                 : !isOfTarget(op))
      return op->emitOpError("cannot stand in a nir.shader");
    if (isSpecialization(op) && op->getParentOp() != shader)
      return op->emitOpError("must stand at the top of its shader");
    if (isa<PtrCastOp>(op) && llvm::none_of(op->getOperandTypes(), llvm::IsaPred<PointerType>) &&
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<PointerType>))
      return op->emitOpError("must take or give a pointer");
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::append_range(types, block.getArgumentTypes());
    for (Type type : types) {
      if (!isValueType(type) && !(isa<NoneType>(type) && isOfTarget(op)))
        return op->emitOpError("has a value of type ") << type << ", which nir lacks";
      if (failed(measure(op, type, 0)))
        return failure();
    }
    return success();
  }

  struct Extent {
    unsigned depth = 0;
    /// A type that is named twice counts twice, as it does for whatever goes through it.
    uint64_t parts = 1;
  };

  /// `outer` types enclose this one.
  FailureOr<Extent> measure(Operation *op, Type type, unsigned outer) {
    SmallVector<Type, 4> parts;
    if (auto record = dyn_cast<StructType>(type))
      parts.assign(record.getMembers());
    else if (auto pointer = dyn_cast<PointerType>(type))
      parts = {pointer.getPointee()};
    else if (auto array = dyn_cast<ArrayType>(type))
      parts = {array.getElement()};
    if (auto array = dyn_cast<ArrayType>(type);
        array && array.getSpec() && !lengths.contains(array.getSpec()))
      return op->emitOpError("needs a nir.spec_length with the number ") << array.getSpec();

    Extent extent = extents.lookup(type);
    // The outermost pointer counts toward neither limit.
    if (outer + extent.depth > kMaxNesting + 1)
      return op->emitOpError("has a type that is nested more than ") << kMaxNesting << " deep";
    if (extent.depth || parts.empty())
      return extent;
    for (Type part : parts) {
      FailureOr<Extent> inner = measure(op, part, outer + 1);
      if (failed(inner))
        return failure();
      extent = {std::max(extent.depth, inner->depth + 1), extent.parts + inner->parts};
    }
    if (extent.parts > kMaxTypeParts + 1)
      return op->emitOpError("has a type of more than ") << kMaxTypeParts << " parts";
    return extents[type] = extent;
  }

  ShaderOp shader;
  DenseSet<uint64_t> lengths;
  DenseMap<Type, Extent> extents;
};

} // namespace

LogicalResult ShaderOp::verify() {
  for (std::optional<ArrayRef<int32_t>> size : {getGroupSize(), getGroupSizeHint()})
    if (size && (size->size() != 3 || *llvm::min_element(*size) < 1))
      return emitOpError("needs three positive numbers as its group size");
  return ShaderVerifier(*this).run();
}

//===-- Variables ---------------------------------------------------------------------------===//

/// Whether `type`, or a member or an element at any depth, passes the test.
static bool contains(Type type, function_ref<bool(Type)> test) {
  if (test(type))
    return true;
  if (auto record = dyn_cast<StructType>(type))
    return llvm::any_of(record.getMembers(), [&](Type member) { return contains(member, test); });
  auto array = dyn_cast<ArrayType>(type);
  return array && contains(array.getElement(), test);
}

static bool isHandle(Type type) {
  return isa<ImageType, SamplerType, SampledImageType, BufferType>(type);
}

static bool hasOpenLength(Type type) { return isa<ArrayType>(type) && !getNumElements(type); }

static bool isRunTimeArray(Type type) {
  return hasOpenLength(type) && !cast<ArrayType>(type).getSpec();
}

static bool fitsMode(Type type, Mode mode) {
  switch (mode) {
  case Mode::Function:
  case Mode::Private:
    return true;
  case Mode::Input:
  case Mode::Output:
  case Mode::Uniform:
    return !contains(type, [](Type part) {
      return isHandle(part) || isa<PointerType>(part) || isRunTimeArray(part);
    });
  case Mode::Handle:
    return isa<ImageType, SamplerType, SampledImageType>(stripArrays(type));
  case Mode::AtomicCounter:
    return stripArrays(type).isInteger(32) && !contains(type, isRunTimeArray);
  case Mode::Generic:
    return false;
  default:
    return !contains(type, isHandle);
  }
}

/// `type` is that of one vertex.
static bool fitsBuiltin(Type type, Builtin builtin, bool isCompact) {
  Type leaf = stripArrays(type);
  bool isWords = isNumeric(leaf) && getWidth(leaf) == 32;
  bool isFloats = isWords && isFloat(leaf), isIntegers = isWords && !isFloats;
  switch (builtin) {
  case Builtin::None:
    return true;
  case Builtin::Position:
  case Builtin::ClipVertex:
    return isFloats && leaf == type && getNumComponents(type) <= 4;
  case Builtin::ClipDistance:
  case Builtin::CullDistance:
    return isFloats && isCompact;
  case Builtin::TessLevelOuter:
  case Builtin::TessLevelInner:
    return isFloats && isCompact &&
           getNumElements(type) <= (builtin == Builtin::TessLevelOuter ? 4 : 2);
  case Builtin::PointSize:
  case Builtin::FragDepth:
    return type.isF32();
  case Builtin::SampleMask:
    return isIntegers && isScalar(leaf) && !isCompact;
  default:
    return type.isInteger(32);
  }
}

static LogicalResult verifyInterface(VarOp var) {
  bool isCompact = var.has(VarFlags::Compact);
  Type type = var.getPointee();
  if (var.has(VarFlags::PerVertex | VarFlags::Compact) && !isa<ArrayType>(type))
    return var.emitOpError("must be an array to be per-vertex or compact");
  if (var.getComponent() > 3)
    return var.emitOpError("cannot start beyond the fourth component");
  if (var.getMode() != Mode::Input && var.getMode() != Mode::Output &&
      (var.has(VarFlags::PerVertex | VarFlags::Compact) || var.getBuiltin() != Builtin::None))
    return var.emitOpError("must be an input or an output to be built in, per-vertex or compact");
  if (var.has(VarFlags::PerVertex))
    type = getElementType(type);
  if (!fitsMode(type, var.getMode()))
    return var.emitOpError("cannot keep ")
           << type << " in " << stringifyMode(var.getMode()) << " memory";
  if (isCompact && !(isa<ArrayType>(type) && getElementType(type).isIntOrFloat() &&
                     getWidth(getElementType(type)) == 32))
    return var.emitOpError("must be an array of 32-bit scalars to be compact");
  if (!fitsBuiltin(type, var.getBuiltin(), isCompact))
    return var.emitOpError("cannot be the built-in ")
           << stringifyBuiltin(var.getBuiltin()) << " with the type " << type
           << (isCompact ? ", compact" : "");
  return success();
}

/// Takes a value for each scalar of `type` from `bits`.
static bool fitsBits(Type type, ArrayRef<int64_t> &bits) {
  if (!getElementType(type))
    return isa<StructType>(type) ||
           llvm::isUIntN(isScalar(type) ? getWidth(type) : 64, bits.consume_front());
  for (size_t i = 0, before = bits.size(); i < getNumElements(type); ++i) {
    if (!fitsBits(getElementType(type, i), bits))
      return false;
    if (isa<ArrayType>(type) && bits.size() == before)
      break;
  }
  return true;
}

static LogicalResult verifyInit(VarOp var, ArrayRef<int64_t> bits) {
  Type type = var.getPointee();
  if (contains(type, hasOpenLength) || contains(type, isHandle))
    return var.emitOpError("cannot list initial values for handles or an array of unknown length");
  if (bits.size() != countScalars(type))
    return var.emitOpError("needs ") << countScalars(type) << " initial values";
  if (!fitsBits(type, bits))
    return var.emitOpError("has an initial value with more bits than its type");
  return success();
}

LogicalResult VarOp::verify() {
  if (failed(verifyInterface(*this)) || (getInit() && failed(verifyInit(*this, *getInit()))))
    return failure();
  if (getAlign() && !llvm::isPowerOf2_32(getAlign()))
    return emitOpError("needs a power of two as its alignment");
  if (!llvm::is_contained({Mode::Function, Mode::Private, Mode::Scratch}, getMode()) &&
      !isa<ShaderOp>((*this)->getParentOp()) && (*this)->getParentOfType<ShaderOp>())
    return emitOpError("must stand at the top of its shader");
  return success();
}
