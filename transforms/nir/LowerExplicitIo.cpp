// Turns accesses through pointers into accesses by address.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/nir/Size.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// Which pointers to lower, and how.
struct Scheme {
  Modes modes;
  AddressFormat format;

  bool lowers(Type type) const {
    auto pointer = dyn_cast<PointerType>(type);
    return pointer && modes.contains(pointer.getMode());
  }
  bool isGlobal() const {
    return format >= AddressFormat::Global32 && format <= AddressFormat::BoundedGlobal64;
  }
  /// The width of a pointer that is held as a value.
  unsigned getValueWidth() const {
    return format == AddressFormat::Offset32 || format == AddressFormat::Global32 ? 32 : 64;
  }
};

/// Each access follows its pointer back to the start, so longer chains are cut or paid for.
constexpr unsigned kLongChain = 64;

/// The index of a descriptor, from the indices of the outer arrays, which it takes off the path.
Value takeFlatIndex(Builder &b, Type &type, ArrayRef<Value> &path) {
  Value flat;
  for (; isa<ArrayType>(type) && !path.empty(); type = getElementType(type)) {
    Value index = b.convert(Alu::I2I, b.getInt(32), path.consume_front());
    flat = flat ? b.iadd(b.imul(flat, getNumElements(type)), index) : index;
  }
  return flat ? flat : b.i32(0);
}

class Address {
public:
  /// Null if the format cannot express the pointer.
  static std::optional<Address> of(Builder &b, Value pointer, const Scheme &scheme) {
    if (!scheme.lowers(pointer.getType()))
      return std::nullopt;
    SmallVector<Operation *, 4> chain;
    Value root = pointer;
    for (Operation *op;
         isa_and_nonnull<DerefOp, PtrOffsetOp, PtrCastOp>(op = root.getDefiningOp()) &&
         scheme.lowers(op->getOperand(0).getType());
         root = op->getOperand(0))
      chain.push_back(op);
    if (chain.size() > kLongChain && !spend(b.rewriter, chain.size() / kStepsPerOp))
      return std::nullopt;
    Address address(b, scheme, getPointerType(pointer).getMode());
    if (!address.start(root, chain))
      return std::nullopt;
    return address;
  }

  Value load(Type type, Access access, uint32_t align) {
    Type stored = getStoredType(type);
    Value value = guard(stored, stored, [&] {
      if (!componentStride)
        return make<LoadMemOp>(stored, 0, access, align);
      // The rows of a constant matrix are loaded whole, once for all its columns.
      if (column && isReadOnly(mode)) {
        SmallVector<Component, 4> components;
        for (unsigned i = 0; i < getNumComponents(type); ++i)
          components.push_back(
              {make<LoadMemOp>(row, i * componentStride - *column * getExtent(row).align, access,
                               0),
               *column});
        return b.gather(components, type);
      }
      return b.map(getNumComponents(type), [&](unsigned i) {
        return make<LoadMemOp>(getScalarType(stored), i * componentStride, access, 0);
      });
    });
    if (isa<PointerType>(type))
      return b.make<PtrCastOp>(type, value);
    return stored == type ? value : b.ine(value, 0);
  }

  void store(Value value, Access access, uint32_t align) {
    Type stored = getStoredType(value.getType());
    if (isa<PointerType>(value.getType()))
      value = b.make<PtrCastOp>(stored, value);
    else if (stored != value.getType())
      value = b.convert(Alu::U2U, b.getInt(32), value);
    guard({}, stored, [&] {
      if (!componentStride)
        return make<StoreMemOp>(value, 0, access, align);
      for (unsigned i = 0; i < getNumComponents(stored); ++i)
        make<StoreMemOp>(b.extract(value, i), i * componentStride, access, 0);
      return Value();
    });
  }

  Value atomic(AtomicOp op) {
    return guard(op.getType(), op.getType(), [&] {
      return b.make<AtomicMemOp>(op.getType(), op.getKind(), mode, getSum(constant), buffer,
                                 op.getData());
    });
  }

  Value getArrayLength(uint32_t stride) {
    if (!descriptor)
      return {};
    Value size = b.make<BufferSizeOp>(b.getInt(32), descriptor);
    Value start = b.convert(Alu::U2U, b.getInt(32), getOffset(constant));
    return b.udiv(b.isub(b.umax(size, start), start), stride);
  }

  /// The pointer as an integer.
  Value toValue() {
    Value value = getSum(constant);
    if (buffer)
      return b.as(b.getInt(64), b.vec({value, buffer}));
    return b.convert(Alu::U2U, b.getInt(scheme.getValueWidth()), value);
  }

private:
  static constexpr uint32_t kMaxAlign = 1 << 16;

  Address(Builder &b, const Scheme &scheme, Mode mode) : b(b), scheme(scheme), mode(mode) {}

  Type getOffsetType() { return b.getInt(scheme.isGlobal() ? scheme.getValueWidth() : 32); }

  Type getStoredType(Type type) {
    if (isa<PointerType>(type))
      return b.getInt(scheme.lowers(type) ? scheme.getValueWidth() : 64);
    return getWidth(type) == 1 ? getVectorType(b.getInt(32), getNumComponents(type)) : type;
  }

  bool start(Value root, ArrayRef<Operation *> chain) {
    auto var = root.getDefiningOp<VarOp>();
    Type type = getPointerType(root).getPointee();
    SmallVector<Value, 8> indices;
    for (; !chain.empty() && isa<DerefOp>(chain.back()); chain = chain.drop_back()) {
      llvm::append_range(indices, chain.back()->getOperands().drop_front());
      nonUniform |= cast<DerefOp>(chain.back()).getAccess();
    }
    ArrayRef<Value> path = indices;
    bool isBuffer = llvm::is_contained({Mode::Ubo, Mode::Ssbo, Mode::PushConstant}, mode);
    bool isBounded = scheme.format == AddressFormat::BoundedGlobal64;
    if ((scheme.format == AddressFormat::Descriptor || isBounded) && !(var && isBuffer))
      return false;
    if (isBuffer && scheme.format != AddressFormat::Descriptor &&
        scheme.format != AddressFormat::IndexOffset &&
        (!scheme.isGlobal() || (var && isa<ArrayType>(type))))
      return false;

    if (scheme.format == AddressFormat::Descriptor || isBounded) {
      descriptor = b.make<DescriptorOp>(BufferType::get(b.getContext()), var,
                                        takeFlatIndex(b, type, path), nonUniform);
      buffer = isBounded ? Value() : descriptor;
    }
    if (scheme.isGlobal() || !var)
      startAtValue(root);
    else if (scheme.format == AddressFormat::IndexOffset)
      buffer = b.iadd(isBuffer ? takeFlatIndex(b, type, path) : b.i32(0), var.getDriverLocation());
    else if (!descriptor)
      constant = var.getDriverLocation();
    if (scheme.isGlobal() && mode != Mode::Constant)
      mode = Mode::Global;

    follow(type, path);
    for (Operation *op : llvm::reverse(chain)) {
      if (auto deref = dyn_cast<DerefOp>(op))
        follow(deref.getBase().getType().getPointee(), SmallVector<Value>(deref.getIndices()));
      else if (auto step = dyn_cast<PtrOffsetOp>(op))
        advance(step.getIndex(),
                step.getStride() ? step.getStride() : getExtent(step.getType().getPointee()).size);
      else
        componentStride = 0;
    }
    return true;
  }

  /// A pointer whose origin is not known is bridged by a cast, which folds with its maker's.
  void startAtValue(Value root) {
    Type type = b.getInt(scheme.getValueWidth());
    auto cast = root.getDefiningOp<PtrCastOp>();
    if (cast && isa<IntegerType>(cast.getSource().getType()))
      origin = b.convert(Alu::U2U, type, cast.getSource());
    else
      origin = b.make<PtrCastOp>(type, root);
    if (scheme.format == AddressFormat::IndexOffset)
      buffer = b.extract(b.as(getVectorType(b.getInt(32), 2), origin), 1);
    origin = b.convert(Alu::U2U, getOffsetType(), origin);
  }

  void advance(Value index, uint32_t stride) {
    if (std::optional<uint64_t> known = getConstant(index)) {
      constant += llvm::SignExtend64(*known, getWidth(index.getType())) * stride;
      return;
    }
    Value step = b.imul(b.convert(Alu::I2I, getOffsetType(), index), stride);
    variable = variable ? b.iadd(variable, step) : step;
    align = llvm::MinAlign(align, stride);
  }

  void follow(Type type, ArrayRef<Value> path) {
    for (Value index : path) {
      Type element = getElementType(type, getConstant(index).value_or(0));
      auto matrix = dyn_cast<MatrixType>(type);
      if (auto record = dyn_cast<StructType>(type)) {
        constant += nir::getOffset(record, *getConstant(index));
      } else if (matrix && matrix.getRowMajor()) {
        advance(index, getExtent(getScalarType(element)).size);
        componentStride = getStride(matrix);
        row = getVectorType(getScalarType(element), matrix.getColumns());
        if (uint64_t known = getConstant(index).value_or(kNone); known < matrix.getColumns())
          column = known;
      } else if (isa<VectorType>(type)) {
        advance(index,
                componentStride ? std::exchange(componentStride, 0) : getExtent(element).size);
      } else {
        advance(index, getStride(type));
      }
      type = element;
    }
  }

  /// From the origin, if there is one.
  Value getOffset(uint64_t extra) {
    Value fixed = b.constant(getOffsetType(), extra);
    return !variable ? fixed : extra ? b.iadd(variable, fixed) : variable;
  }

  Value getSum(uint64_t extra) {
    return origin ? b.iadd(origin, getOffset(extra)) : getOffset(extra);
  }

  template <typename Op, typename Subject>
  Value make(Subject subject, int32_t extra, Access access, uint32_t given) {
    // Nothing is known of an origin but what the access says of the whole address.
    uint32_t base = origin ? 0 : constant + extra;
    Value offset = getSum(origin ? constant + extra : 0);
    if constexpr (std::is_same_v<Op, LoadMemOp>)
      return b.make<Op>(subject, mode, offset, buffer, base, getAlign(subject, given), access);
    else
      return b.make<Op>(mode, offset, subject, buffer, base, getAlign(subject.getType(), given),
                        access);
  }

  uint32_t getAlign(Type type, uint32_t given) {
    return !origin ? align : given ? llvm::MinAlign(given, kMaxAlign) : getExtent(type).align;
  }

  /// Where bounds are checked, an access beyond them gives zero and does nothing.
  Value guard(Type result, Type accessed, function_ref<Value()> access) {
    if (scheme.format != AddressFormat::BoundedGlobal64)
      return access();
    uint64_t size = getExtent(accessed).size;
    if (componentStride)
      size = (getNumComponents(accessed) - 1) * componentStride + getExtent(accessed).align;
    Value limit = b.convert(Alu::U2U, b.getInt(64), b.make<BufferSizeOp>(b.getInt(32), descriptor));
    Value first = getOffset(constant);
    Value fits = b.iand(b.ult(first, limit), b.uge(limit, b.iadd(first, size)));
    return b.ifElse(fits, result ? TypeRange(result) : TypeRange(), access,
                    [&] { return result ? b.constant(result, 0) : Value(); });
  }

  Builder &b;
  const Scheme &scheme;
  Mode mode;
  Access nonUniform = Access::None;
  Value descriptor, buffer;
  /// The address is the sum of these three. `variable` is a multiple of `align`.
  Value origin, variable;
  uint64_t constant = 0;
  uint32_t align = kMaxAlign;
  /// Between the components of a column of a row-major matrix.
  uint32_t componentStride = 0;
  /// That matrix's rows, and the column if it is known.
  Type row;
  std::optional<unsigned> column;
};

} // namespace

// load(deref(var, i, j)) -> descriptor var[i * length + j]
static Value loadHandle(Builder &b, LoadOp op) {
  if (op.getPointer().getType().getMode() != Mode::Handle)
    return {};
  Path path(op.getPointer());
  auto var = path.root.getDefiningOp<VarOp>();
  if (!var || !isa<ImageType, SamplerType, SampledImageType>(stripArrays(var.getPointee())))
    return {};
  Type type = var.getPointee();
  ArrayRef<Value> indices = path.indices;
  return b.make<DescriptorOp>(op.getType(), var, takeFlatIndex(b, type, indices),
                              (path.access | op.getAccess()) & Access::NonUniform);
}

static void populatePointerValuePatterns(RewritePatternSet &patterns, const Scheme &scheme) {
  // ptr_cast(deref(...)) to an integer -> its address
  addLowering<PtrCastOp>(patterns, [scheme](Builder &b, PtrCastOp op) -> Value {
    // What is left is the bridge from a pointer of unknown origin, or a global variable's address.
    Operation *source = op.getSource().getDefiningOp();
    if (!isa<IntegerType>(op.getType()) || !source ||
        !(isa<DerefOp, PtrOffsetOp>(source) || (isa<VarOp>(source) && !scheme.isGlobal()) ||
          (isa<PtrCastOp>(source) && (scheme.lowers(source->getOperand(0).getType()) ||
                                      isa<IntegerType>(source->getOperand(0).getType())))))
      return {};
    std::optional<Address> address = Address::of(b, op.getSource(), scheme);
    return address ? b.convert(Alu::U2U, op.getType(), address->toValue()) : Value();
  });
  // ptr_offset(ptr_offset(... p)) -> ptr_cast(its address), at the end of a long chain
  if (scheme.format == AddressFormat::IndexOffset)
    addLowering<PtrOffsetOp>(patterns, [scheme](Builder &b, PtrOffsetOp op) -> Value {
      Operation *link = op;
      for (unsigned length = 0; length < kLongChain / 2; ++length)
        if (!isa_and_nonnull<PtrOffsetOp, PtrCastOp>(link = link->getOperand(0).getDefiningOp()))
          return {};
      std::optional<Address> address = Address::of(b, op, scheme);
      return address ? b.make<PtrCastOp>(op.getType(), address->toValue()) : Value();
    });
  MergeLowering merges;
  merges.getTypes = [scheme](Type type) {
    return SmallVector<Type>(scheme.lowers(type),
                             IntegerType::get(type.getContext(), scheme.getValueWidth()));
  };
  merges.split = [scheme](Builder &b, Value pointer) -> SmallVector<Value> {
    return {b.make<PtrCastOp>(b.getInt(scheme.getValueWidth()), pointer)};
  };
  merges.join = [](Builder &b, Type type, ValueRange address) {
    return b.make<PtrCastOp>(type, address[0]);
  };
  populateMergePatterns(patterns, merges);
}

void populateLowerExplicitIoPatterns(RewritePatternSet &patterns, Modes modes,
                                     AddressFormat format) {
  Scheme scheme{modes, format};
  if (modes.contains(Mode::Handle))
    addLowering<LoadOp>(patterns, loadHandle);
  addLowering<LoadOp>(patterns, [scheme](Builder &b, LoadOp op) {
    if (isNumeric(op.getType()) || isa<PointerType>(op.getType()))
      if (std::optional<Address> address = Address::of(b, op.getPointer(), scheme))
        return address->load(op.getType(), bitEnumClear(op.getAccess(), Access::NonUniform),
                             op.getAlign());
    return Value();
  });
  addLowering<StoreOp>(patterns, [scheme](Builder &b, StoreOp op) {
    if (isNumeric(op.getValue().getType()) || isa<PointerType>(op.getValue().getType()))
      if (std::optional<Address> address = Address::of(b, op.getPointer(), scheme))
        return address->store(op.getValue(), bitEnumClear(op.getAccess(), Access::NonUniform),
                              op.getAlign()),
               true;
    return false;
  });
  addLowering<AtomicOp>(patterns, [scheme](Builder &b, AtomicOp op) {
    std::optional<Address> address = Address::of(b, op.getPointer(), scheme);
    return address ? address->atomic(op) : Value();
  });
  addLowering<ArrayLengthOp>(patterns, [scheme](Builder &b, ArrayLengthOp op) {
    std::optional<Address> address = Address::of(b, op.getPointer(), scheme);
    return address ? address->getArrayLength(getStride(op.getPointer().getType().getPointee()))
                   : Value();
  });
  if (format != AddressFormat::Descriptor && format != AddressFormat::BoundedGlobal64)
    populatePointerValuePatterns(patterns, scheme);
}

} // namespace tepui::nir
