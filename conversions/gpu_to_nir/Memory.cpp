// The memref dialect. Each memory is a flat array, and a memref is a strided view of it.

#include "tepui/conversions/gpu_to_nir/Converter.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::gpu_to_nir {

/// The scalars in one element.
static int64_t countLanes(MemRefType type) { return countElements(type.getElementType()); }

View makeView(Converter &c, MemRefType type, Value memory, function_ref<Value()> getDynamic) {
  auto get = [&](int64_t known) {
    return ShapedType::isDynamic(known) ? getDynamic()
                                        : c.getScalar(c.rewriter.getIndexAttr(known));
  };
  auto [strides, offset] = type.getStridesAndOffset();
  View view{memory, c.b.imul(get(offset), countLanes(type))};
  view.sizes = llvm::map_to_vector<4>(type.getShape(), get);
  if (!type.getLayout().isIdentity()) {
    for (int64_t stride : strides)
      view.strides.push_back(c.b.imul(get(stride), countLanes(type)));
    return view;
  }
  Value stride = c.b.i32(countLanes(type));
  for (Value size : llvm::reverse(view.sizes))
    view.strides.insert(view.strides.begin(), std::exchange(stride, c.b.imul(stride, size)));
  return view;
}

View allocate(Converter &c, MemRefType type, Mode mode) {
  View view = makeView(c, type, {}, [&] {
    c.fail() << "a kernel can allocate only memory of a static size, not " << type;
    return c.b.i32(0);
  });
  constexpr uint64_t maxLength = 1 << 24;
  uint64_t length = *nir::getConstant(view.offset) + countLanes(type);
  for (auto [size, stride] : llvm::zip(view.sizes, view.strides))
    length = llvm::SaturatingMultiplyAdd(std::max<uint64_t>(*nir::getConstant(size), 1) - 1,
                                         *nir::getConstant(stride), length);
  if (length > maxLength)
    c.fail() << type << " is too large to allocate in a kernel";
  view.memory = c.declare(nir::ArrayType::get(c.getStoredType(type, mode), length), mode);
  return view;
}

Value getAddress(nir::Builder &b, const View &view, ArrayRef<Value> indices) {
  Value address = view.offset;
  for (auto [index, stride] : llvm::zip(indices, view.strides)) {
    Value step = nir::getConstant(stride) == 1 ? index : b.imul(index, stride);
    address = nir::getConstant(address) == 0 ? step : b.iadd(address, step);
  }
  return address;
}

/// To `count` scalars, as one vector.
static Value getPointer(nir::Builder &b, Value memory, Value address, unsigned count = 1) {
  auto array = cast<nir::PointerType>(memory.getType());
  Type scalar = nir::getElementType(array.getPointee());
  Value pointer =
      b.make<nir::DerefOp>(nir::PointerType::get(scalar, array.getMode()), memory, address);
  if (count == 1)
    return pointer;
  return b.make<nir::PtrCastOp>(
      nir::PointerType::get(nir::getVectorType(scalar, count), array.getMode()), pointer);
}

/// Calls `access` with a pointer to each piece of `count` scalars, and the index of its first. Only
/// buffers have accesses wider than a scalar.
static void forEachPiece(nir::Builder &b, Value memory, Value address, unsigned count,
                         function_ref<void(Value pointer, Type piece, unsigned first)> access) {
  unsigned step = cast<nir::PointerType>(memory.getType()).getMode() == Mode::Ssbo ? 4 : 1;
  for (unsigned first = 0; first < count; first += step) {
    Value pointer = getPointer(b, memory, first ? b.iadd(address, first) : address,
                               std::min(step, count - first));
    access(pointer, cast<nir::PointerType>(pointer.getType()).getPointee(), first);
  }
}

Scalars load(Converter &c, Value memory, Value address, Type type, unsigned count) {
  nir::Builder &b = c.b;
  Scalars scalars;
  forEachPiece(b, memory, address, count, [&](Value pointer, Type piece, unsigned) {
    Value loaded = b.make<nir::LoadOp>(piece, pointer);
    for (unsigned i = 0; i < nir::getNumComponents(piece); ++i) {
      Value bits = b.extract(loaded, i);
      scalars.push_back(type.isInteger(1) && bits.getType() != type ? b.ine(bits, 0)
                                                                    : b.as(type, bits));
    }
  });
  return scalars;
}

void store(Converter &c, Value memory, Value address, ArrayRef<Value> scalars) {
  nir::Builder &b = c.b;
  forEachPiece(b, memory, address, scalars.size(), [&](Value pointer, Type piece, unsigned first) {
    Value value = b.vec(scalars.slice(first, nir::getNumComponents(piece)));
    b.make<nir::StoreOp>(pointer, nir::getWidth(value.getType()) == 1
                                      ? b.convert(Alu::U2U, nir::getScalarType(piece), value)
                                      : b.as(piece, value));
  });
}

static Value getAddress(Converter &c, const View &view, ValueRange indices) {
  return getAddress(c.b, view, ArrayRef<Value>(c.getScalars(getAsOpFoldResult(indices))));
}

//===-- Atomic operations -------------------------------------------------------------------===//

static Value buildAtomic(nir::Builder &b, nir::Atomic kind, Value pointer, ValueRange data) {
  return b.make<nir::AtomicOp>(cast<nir::PointerType>(pointer.getType()).getPointee(), kind,
                               pointer, data);
}

/// Gives the old value. `update` is tried until no other invocation came between.
template <typename Op>
static Value convertAtomic(Converter &c, Op op, std::optional<nir::Atomic> native, Value operand,
                           function_ref<Value(Value)> update) {
  nir::Builder &b = c.b;
  View view = c.getView(op.getMemref());
  Value address = getAddress(c, view, op.getIndices());
  Type type = c.getScalarType(op.getType());
  Mode mode = cast<nir::PointerType>(view.memory.getType()).getMode();
  if (mode != Mode::Ssbo && mode != Mode::Shared) {
    Value old = load(c, view.memory, address, type, 1)[0];
    store(c, view.memory, address, update(old));
    return old;
  }
  if (nir::getWidth(type) < 32) {
    c.fail() << "atomic operations need 32 or 64 bits";
    return b.undef(type);
  }
  Type word = b.getInt(nir::getWidth(type));
  Value pointer = getPointer(b, view.memory, address);
  if (native)
    return b.as(type, buildAtomic(b, *native, pointer, b.as(word, operand)));
  Value first = buildAtomic(b, nir::Atomic::Load, pointer, {});
  return b.as(type, buildLoop(b, word, first, [&](ValueRange expected) {
                Value found =
                    buildAtomic(b, nir::Atomic::CompareExchange, pointer,
                                {b.as(word, update(b.as(type, expected[0]))), expected[0]});
                leaveUnless(b, b.ine(found, expected[0]), found);
                return Scalars{found};
              })[0]);
}

static Value convertAtomic(Converter &c, memref::AtomicRMWOp op) {
  using nir::Atomic;
  StringRef kind = stringifyEnum(op.getKind());
  auto native = llvm::StringSwitch<std::optional<Atomic>>(kind)
                    .Case("assign", Atomic::Exchange)
                    .Case("addi", Atomic::Iadd)
                    .Case("mins", Atomic::Imin)
                    .Case("maxs", Atomic::Imax)
                    .Case("minu", Atomic::Umin)
                    .Case("maxu", Atomic::Umax)
                    .Case("andi", Atomic::Iand)
                    .Case("ori", Atomic::Ior)
                    .Case("xori", Atomic::Ixor)
                    .Default(std::nullopt);
  Value operand = c.getScalar(op.getValue());
  return convertAtomic(c, op, native, operand, [&](Value old) {
    return kind == "assign" ? operand : combine(c.b, kind, old, operand);
  });
}

static Value convertAtomic(Converter &c, memref::GenericAtomicRMWOp op) {
  return convertAtomic(c, op, std::nullopt, {}, [&](Value old) {
    Values result = c.inlineRegion(op.getAtomicBody(), Converted{{old}});
    return c.hasFailed() ? old : result[0].scalars[0];
  });
}

//===-- Views -------------------------------------------------------------------------------===//

static View convertView(Converter &c, memref::SubViewOp op) {
  View source = c.getView(op.getSource());
  View view{source.memory, getAddress(c.b, source, c.getScalars(op.getMixedOffsets()))};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [i, size, step] : llvm::enumerate(op.getMixedSizes(), op.getMixedStrides())) {
    if (dropped[i])
      continue;
    view.sizes.push_back(c.getScalar(size));
    view.strides.push_back(c.b.imul(source.strides[i], c.getScalar(step)));
  }
  return view;
}

static View convertView(Converter &c, memref::ReinterpretCastOp op) {
  auto scale = [&](OpFoldResult x) { return c.b.imul(c.getScalar(x), countLanes(op.getType())); };
  return {c.getView(op.getSource()).memory, scale(op.getMixedOffsets()[0]),
          c.getScalars(op.getMixedSizes()), llvm::map_to_vector<4>(op.getMixedStrides(), scale)};
}

static View convertView(Converter &c, memref::TransposeOp op) {
  View view = c.getView(op.getIn());
  return {view.memory, view.offset, applyPermutationMap(op.getPermutation(), ArrayRef(view.sizes)),
          applyPermutationMap(op.getPermutation(), ArrayRef(view.strides))};
}

static View convertView(Converter &c, memref::CollapseShapeOp op) {
  nir::Builder &b = c.b;
  View source = c.getView(op.getSrc()), view{source.memory, source.offset};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    // The stride is that of the innermost dimension that has several elements.
    Value size = b.i32(1), stride = source.strides[group.back()];
    for (int64_t i : group) {
      size = b.imul(size, source.sizes[i]);
      stride = b.select(b.ieq(source.sizes[i], 1), stride, source.strides[i]);
    }
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  return view;
}

static View convertView(Converter &c, memref::ExpandShapeOp op) {
  View source = c.getView(op.getSrc());
  View view{source.memory, source.offset, c.getScalars(op.getMixedOutputShape())};
  view.strides.assign(view.sizes.size(), c.b.i32(countLanes(op.getType())));
  for (auto [group, innermost] : llvm::zip(op.getReassociationIndices(), source.strides)) {
    Value stride = innermost;
    for (int64_t i : llvm::reverse(group))
      view.strides[i] = std::exchange(stride, c.b.imul(stride, view.sizes[i]));
  }
  return view;
}

static View convertView(Converter &c, memref::GetGlobalOp op) {
  auto global = c.symbols.lookup<memref::GlobalOp>(op.getName());
  if (Value known = c.sharedMemories.lookup(global.getAsOpaquePointer()))
    return makeView(c, op.getType(), known, [&] { return c.b.i32(0); });
  bool isShared = isWorkgroupSpace(op.getType().getMemorySpace());
  Attribute contents = global.getConstantInitValue();
  if (isShared ? !global.isUninitialized() : !contents || !op.getType().getLayout().isIdentity())
    c.fail() << "a global must be constant, or uninitialized workgroup memory";
  View view = allocate(c, op.getType(), isShared ? Mode::Shared : Mode::Private);
  auto variable = view.memory.getDefiningOp<nir::VarOp>();
  if (contents && c.spend(nir::getNumElements(variable.getPointee()) / 4)) {
    // A memref without elements still has one scalar.
    SmallVector<int64_t> bits = getBits(c, contents);
    bits.resize(nir::getNumElements(variable.getPointee()));
    variable.setInit(ArrayRef(bits));
  }
  c.sharedMemories[global.getAsOpaquePointer()] = view.memory;
  return view;
}

static void convertMetadata(Converter &c, memref::ExtractStridedMetadataOp op) {
  View view = c.getView(op.getSource());
  int64_t lanes = countLanes(op.getSource().getType());
  c.set(op.getBaseBuffer(), View{view.memory, c.b.i32(0)});
  c.set(op.getOffset(), c.b.idiv(view.offset, lanes));
  for (auto [i, size, stride] : llvm::enumerate(op.getSizes(), op.getStrides())) {
    c.set(size, view.sizes[i]);
    c.set(stride, c.b.idiv(view.strides[i], lanes));
  }
}

/// One loop over all elements, whatever the rank.
static void convertCopy(Converter &c, memref::CopyOp op) {
  nir::Builder &b = c.b;
  View source = c.getView(op.getSource()), target = c.getView(op.getTarget());
  auto type = cast<MemRefType>(op.getSource().getType());
  Value count = b.i32(1);
  for (Value size : source.sizes)
    count = b.imul(count, size);
  buildLoop(b, {}, b.i32(0), [&](ValueRange counter) {
    leaveUnless(b, b.ult(counter[0], count), {});
    Scalars indices(source.sizes.size(), counter[0]);
    for (size_t i = indices.size(); i-- > 1;) {
      indices[i - 1] = b.udiv(indices[i], source.sizes[i]);
      indices[i] = b.umod(indices[i], source.sizes[i]);
    }
    store(c, target.memory, getAddress(b, target, indices),
          load(c, source.memory, getAddress(b, source, indices), c.getScalarType(type),
               countLanes(type)));
    return Scalars{b.iadd(counter[0], 1)};
  });
}

bool convertMemory(Converter &c, Operation *op) {
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case([&](memref::LoadOp access) {
        View view = c.getView(access.getMemref());
        c.set(access, load(c, view.memory, getAddress(c, view, access.getIndices()),
                           c.getScalarType(access.getType()), countElements(access.getType())));
      })
      .Case([&](memref::StoreOp access) {
        View view = c.getView(access.getMemref());
        store(c, view.memory, getAddress(c, view, access.getIndices()), c.get(access.getValue()));
      })
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto atomic) { c.set(atomic.getResult(), convertAtomic(c, atomic)); })
      .Case<memref::AllocOp, memref::AllocaOp>([&](auto made) {
        bool isShared = isWorkgroupSpace(made.getType().getMemorySpace());
        c.set(made.getResult(),
              allocate(c, made.getType(), isShared ? Mode::Shared : Mode::Function));
      })
      .Case([&](memref::AllocaScopeOp scope) {
        c.setAll(op->getResults(), c.inlineRegion(scope.getBodyRegion()));
      })
      .Case<memref::SubViewOp, memref::ReinterpretCastOp, memref::TransposeOp,
            memref::CollapseShapeOp, memref::ExpandShapeOp, memref::GetGlobalOp>(
          [&](auto view) { c.set(view.getResult(), convertView(c, view)); })
      .Case<memref::CastOp, memref::MemorySpaceCastOp, memref::AssumeAlignmentOp,
            memref::DistinctObjectsOp>(
          [&](auto) { c.setAll(op->getResults(), c.getAll(op->getOperands())); })
      .Case([&](memref::ExtractStridedMetadataOp parts) { convertMetadata(c, parts); })
      .Case([&](memref::DimOp dim) {
        Value index = c.getScalar(dim.getIndex()), result = c.b.i32(0);
        for (auto [i, size] : llvm::enumerate(c.getView(dim.getSource()).sizes))
          result = c.b.select(c.b.ieq(index, i), size, result);
        c.set(dim, result);
      })
      .Case([&](memref::RankOp rank) {
        c.set(rank, c.b.i32(c.getView(rank.getMemref()).sizes.size()));
      })
      .Case([&](memref::CopyOp copy) { convertCopy(c, copy); })
      .Case<memref::DeallocOp, memref::PrefetchOp>([](auto) {})
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

} // namespace tepui::gpu_to_nir
