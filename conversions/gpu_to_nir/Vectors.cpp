// The vector dialect, on lists of scalars.

#include "tepui/conversions/gpu_to_nir/Converter.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tepui::gpu_to_nir {

using Position = SmallVector<int64_t, 4>;

/// In row-major order.
static SmallVector<Position> getPositions(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides = computeSuffixProduct(shape);
  return llvm::map_to_vector(llvm::seq(llvm::product_of(shape)),
                             [&](int64_t i) { return Position(delinearize(i, strides)); });
}

namespace {
/// The scalars of a value, by position.
struct Grid {
  Grid(Converter &c, Value value) : scalars(c.get(value)), shape(getShape(value.getType())) {}

  Value &operator[](ArrayRef<int64_t> position) {
    int64_t index = 0;
    for (auto [i, size] : llvm::zip(position, shape))
      index = index * size + i;
    return scalars[index];
  }

  Scalars scalars;
  ArrayRef<int64_t> shape;
};

/// Adjacent scalars of a memory, which are accessed only if the condition is null or holds.
struct Run {
  Value address;
  unsigned count;
  Value condition;
};

/// The runs that make up a vector, in order.
struct Access {
  Value memory;
  SmallVector<Run> runs;
};
} // namespace

/// The scalars of the op's result, from the position of each.
static Scalars tabulate(Operation *op, function_ref<Value(Position)> compute) {
  return llvm::map_to_vector<4>(getPositions(getShape(op->getResultTypes()[0])), compute);
}

static Position addOffsets(Position position, ArrayAttr offsets) {
  for (auto [i, offset] : llvm::zip(position, offsets.getAsRange<IntegerAttr>()))
    i += offset.getInt();
  return position;
}

//===-- Moving elements ---------------------------------------------------------------------===//

/// Which of the parts that a position of this length can name it names.
static Value getPart(Converter &c, ArrayRef<OpFoldResult> position, ArrayRef<int64_t> shape) {
  Value part = c.b.i32(0);
  for (auto [index, size] : llvm::zip(position, shape))
    part = c.b.iadd(c.b.imul(part, size), c.getScalar(index));
  return part;
}

static Scalars convert(Converter &c, vector::ExtractOp op) {
  Grid source(c, op.getSource());
  Value part = getPart(c, op.getMixedPosition(), source.shape);
  size_t count = countElements(op.getType());
  Scalars result(ArrayRef(source.scalars).take_front(count));
  for (auto [i, scalar] : llvm::enumerate(source.scalars))
    result[i % count] = c.b.select(c.b.ieq(part, i / count), scalar, result[i % count]);
  return result;
}

static Scalars convert(Converter &c, vector::InsertOp op) {
  Grid result(c, op.getDest());
  Value part = getPart(c, op.getMixedPosition(), result.shape);
  Scalars given = c.get(op.getValueToStore());
  for (auto [i, scalar] : llvm::enumerate(result.scalars))
    scalar = c.b.select(c.b.ieq(part, i / given.size()), given[i % given.size()], scalar);
  return result.scalars;
}

static Scalars convert(Converter &c, vector::BroadcastOp op) {
  Grid source(c, op.getSource());
  return tabulate(op, [&](Position position) {
    position.erase(position.begin(), position.end() - source.shape.size());
    for (auto [i, size] : llvm::zip(position, source.shape))
      i %= size;
    return source[position];
  });
}

static Scalars convert(Converter &c, vector::TransposeOp op) {
  Grid source(c, op.getVector());
  SmallVector<int64_t> inverse = invertPermutationVector(op.getPermutation());
  return tabulate(
      op, [&](const Position &at) { return source[applyPermutation(ArrayRef(at), inverse)]; });
}

static Scalars convert(Converter &c, vector::ShuffleOp op) {
  Scalars both = c.get(op.getV1()), result;
  both.append(c.get(op.getV2()));
  size_t count = countElements(op.getType()) / op.getMask().size();
  // A negative index asks for poison.
  for (int64_t part : op.getMask())
    llvm::append_range(result, ArrayRef(both).slice(std::max<int64_t>(part, 0) * count, count));
  return result;
}

static Scalars convert(Converter &c, vector::ExtractStridedSliceOp op) {
  Grid source(c, op.getSource());
  return tabulate(op, [&](const Position &at) { return source[addOffsets(at, op.getOffsets())]; });
}

static Scalars convert(Converter &c, vector::InsertStridedSliceOp op) {
  Grid given(c, op.getValueToStore()), result(c, op.getDest());
  for (auto [scalar, position] : llvm::zip(given.scalars, getPositions(given.shape))) {
    position.insert(position.begin(), result.shape.size() - given.shape.size(), 0);
    result[addOffsets(position, op.getOffsets())] = scalar;
  }
  return result.scalars;
}

static Scalars convert(Converter &c, vector::InterleaveOp op) {
  Scalars result;
  for (auto [even, odd] : llvm::zip(c.get(op.getLhs()), c.get(op.getRhs())))
    result.append({even, odd});
  return result;
}

static Scalars convert(Converter &c, vector::BitCastOp op) {
  Scalars source = c.get(op.getSource()), result;
  Type type = c.getScalarType(op.getType());
  unsigned from = nir::getWidth(source[0].getType()), to = nir::getWidth(type);
  if (from != to && (std::min(from, to) == 1 ||
                     int64_t(source.size()) * from != countElements(op.getType()) * to)) {
    c.fail() << "cannot cast between booleans or indices and wider or narrower elements";
    return result;
  }
  unsigned taken = std::max(1u, to / from), given = std::max(1u, from / to);
  for (size_t first = 0; first < source.size(); first += taken) {
    Value cast =
        c.b.as(nir::getVectorType(type, given), c.b.vec(ArrayRef(source).slice(first, taken)));
    for (unsigned i = 0; i < given; ++i)
      result.push_back(c.b.extract(cast, i));
  }
  return result;
}

static Scalars buildMask(Converter &c, Operation *op, ArrayRef<OpFoldResult> sizes) {
  return tabulate(op, [&](Position position) {
    // A vector of rank 0 has a size too.
    position.resize(sizes.size());
    Value isInside = c.b.boolean(true);
    for (auto [i, size] : llvm::zip(position, sizes))
      isInside = c.b.iand(isInside, c.b.ilt(i, c.getScalar(size)));
    return isInside;
  });
}

//===-- Reductions --------------------------------------------------------------------------===//

static Value combine(Converter &c, vector::CombiningKind kind, Value x, Value y) {
  StringRef name = stringifyEnum(kind);
  if (name != "add" && name != "mul" && name.ends_with("f") != nir::isFloat(y.getType())) {
    c.fail() << "cannot combine " << y.getType() << " values by " << name;
    return y;
  }
  return x ? combine(c.b, name, x, y) : y;
}

static Value accumulate(Converter &c, vector::CombiningKind kind, Value sum, Value x, Value y) {
  if (sum && kind == vector::CombiningKind::ADD && nir::isFloat(x.getType()))
    return c.b.fmad(x, y, sum);
  return combine(c, kind, sum, combine(c.b, "mul", x, y));
}

static Scalars convert(Converter &c, vector::ReductionOp op) {
  Value result = op.getAcc() ? c.getScalar(op.getAcc()) : Value();
  for (Value scalar : c.get(op.getVector()))
    result = combine(c, op.getKind(), result, scalar);
  return {result};
}

static Scalars convert(Converter &c, vector::MultiDimReductionOp op) {
  Grid source(c, op.getSource()), result(c, op.getAcc());
  for (auto [scalar, position] : llvm::zip(source.scalars, getPositions(source.shape))) {
    Position kept;
    for (auto [dim, i] : llvm::enumerate(position))
      if (!op.isReducedDim(dim))
        kept.push_back(i);
    result[kept] = combine(c, op.getKind(), result[kept], scalar);
  }
  return result.scalars;
}

static Scalars convert(Converter &c, vector::OuterProductOp op) {
  Scalars sums = op.getAcc() ? c.get(op.getAcc()) : Scalars(countElements(op.getType()));
  Value *sum = sums.begin();
  for (Value x : c.get(op.getLhs()))
    for (Value y : c.get(op.getRhs()))
      *sum = accumulate(c, op.getKind(), *sum, x, y), ++sum;
  return sums;
}

static Scalars convert(Converter &c, vector::ContractionOp op) {
  Grid lhs(c, op.getLhs()), rhs(c, op.getRhs()), result(c, op.getAcc());
  Type type = c.getScalarType(op.getType());
  nir::Alu widen = nir::isFloat(type) ? nir::Alu::F2F : nir::Alu::I2I;
  if (nir::isFloat(lhs.scalars[0].getType()) != nir::isFloat(type) ||
      nir::isFloat(rhs.scalars[0].getType()) != nir::isFloat(type)) {
    c.fail() << "a contraction cannot mix integers and floats";
    return {};
  }
  SmallVector<AffineMap, 4> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  for (const Position &position : getPositions(bounds)) {
    Value &sum = result[maps[2].compose(position)];
    sum = accumulate(c, op.getKind(), sum, c.b.convert(widen, type, lhs[maps[0].compose(position)]),
                     c.b.convert(widen, type, rhs[maps[1].compose(position)]));
  }
  return result.scalars;
}

//===-- Memory ------------------------------------------------------------------------------===//

/// `map` gives the memref's dimension for each of the vector's, or 0 for one that is repeated.
/// `inBounds` is empty if all are; `getMask` may give null.
static Access getAccess(Converter &c, Value memref, ValueRange indices, VectorType type,
                        AffineMap map, ArrayRef<bool> inBounds,
                        function_ref<Value(const Position &)> getMask) {
  nir::Builder &b = c.b;
  View view = c.getView(memref);
  Scalars start = c.getScalars(getAsOpFoldResult(indices));
  Access access{view.memory};
  SmallVector<Position> positions = getPositions(type.getShape());
  auto last = map.getNumResults() ? dyn_cast<AffineDimExpr>(map.getResults().back()) : nullptr;
  bool isDense = last && nir::getConstant(view.strides[last.getPosition()]) == 1;
  for (const Position &position : positions) {
    Scalars at = start;
    Value condition = getMask(position);
    for (auto [i, result] : llvm::enumerate(map.getResults())) {
      auto dim = dyn_cast<AffineDimExpr>(result);
      if (!dim)
        continue;
      Value &index = at[dim.getPosition()];
      index = position[i] ? b.iadd(index, position[i]) : index;
      if (inBounds.empty() || inBounds[i])
        continue;
      Value isInside = b.ult(index, view.sizes[dim.getPosition()]);
      condition = condition ? b.iand(condition, isInside) : isInside;
    }
    if (isDense && position.back() && !condition)
      ++access.runs.back().count;
    else
      access.runs.push_back({getAddress(b, view, at), 1, condition});
  }
  return access;
}

static bool holdsVectors(Value memref) {
  return isa<VectorType>(cast<MemRefType>(memref.getType()).getElementType());
}

/// The vector lies in the innermost dimensions.
template <typename Op>
static Access getPlainAccess(Converter &c, Op op, Value mask = {}) {
  VectorType type = op.getVectorType();
  int64_t rank = op.getIndices().size();
  if (holdsVectors(op.getBase()) || rank < type.getRank()) {
    View view = c.getView(op.getBase());
    Value address = getAddress(c.b, view, c.getScalars(getAsOpFoldResult(op.getIndices())));
    if (mask)
      c.fail() << "a masked access needs a memref of scalars, of at least the vector's rank";
    return {view.memory, {{address, unsigned(type.getNumElements())}}};
  }
  std::optional<Grid> conditions = mask ? std::optional(Grid(c, mask)) : std::nullopt;
  return getAccess(c, op.getBase(), op.getIndices(), type,
                   AffineMap::getMinorIdentityMap(rank, type.getRank(), op.getContext()), {},
                   [&](const Position &at) { return mask ? (*conditions)[at] : Value(); });
}

static Access getTransferAccess(Converter &c, VectorTransferOpInterface op) {
  if (holdsVectors(op.getBase()))
    c.fail() << "a transfer needs a memref of scalars";
  if (c.hasFailed())
    return {};
  AffineMap map = op.getPermutationMap();
  // The mask's dimensions are in the order of the memref's.
  AffineMap toMask = inversePermutation(compressUnusedDims(map));
  std::optional<Grid> mask = op.getMask() ? std::optional(Grid(c, op.getMask())) : std::nullopt;
  return getAccess(
      c, op.getBase(), op.getIndices(), op.getVectorType(), map, op.getInBoundsValues(),
      [&](const Position &at) { return mask ? (*mask)[toMask.compose(at)] : Value(); });
}

/// Each element is as many scalars after the start as `offsets` says, or as there are elements
/// before it that the mask selects.
template <typename Op>
static Access getScatteredAccess(Converter &c, Op op, ValueRange indices, Value offsets = {}) {
  nir::Builder &b = c.b;
  View view = c.getView(op.getBase());
  Value start = getAddress(b, view, c.getScalars(getAsOpFoldResult(indices))), offset = b.i32(0);
  Value stride = view.strides.empty() ? b.i32(1) : view.strides.back();
  Scalars given = offsets ? c.get(offsets) : Scalars();
  Access access{view.memory};
  for (auto [i, condition] : llvm::enumerate(c.get(op.getMask()))) {
    if (offsets)
      offset = b.convert(nir::Alu::I2I, b.getInt(32), given[i]);
    access.runs.push_back({b.iadd(start, b.imul(offset, stride)), 1, condition});
    offset = b.iadd(offset, b.convert(nir::Alu::U2U, b.getInt(32), condition));
  }
  return access;
}

/// `otherwise` is a scalar or a vector with the elements that are not read.
static Scalars read(Converter &c, Operation *op, const Access &access, Value otherwise = {}) {
  Type type = c.getScalarType(op->getResultTypes()[0]);
  Scalars result, defaults = otherwise ? c.get(otherwise) : Scalars();
  for (const Run &run : access.runs) {
    auto loadRun = [&] { return load(c, access.memory, run.address, type, run.count); };
    if (!run.condition)
      result.append(loadRun());
    else
      result.push_back(c.b.ifElse(
          run.condition, type, [&] { return loadRun()[0]; },
          [&] { return defaults[result.size() % defaults.size()]; }));
  }
  return result;
}

static void write(Converter &c, const Access &access, Value vector) {
  Scalars scalars = c.get(vector);
  ArrayRef<Value> rest = scalars;
  for (const Run &run : access.runs) {
    auto storeRun = [&] {
      store(c, access.memory, run.address, rest.take_front(run.count));
      return Value();
    };
    run.condition ? c.b.ifElse(run.condition, {}, storeRun) : storeRun();
    rest = rest.drop_front(run.count);
  }
}

bool convertVector(Converter &c, Operation *op) {
  using namespace vector;
  auto set = [&](ArrayRef<Value> scalars) { c.set(op->getResult(0), scalars); };
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case<ExtractOp, InsertOp, BroadcastOp, TransposeOp, ShuffleOp, ExtractStridedSliceOp,
            InsertStridedSliceOp, InterleaveOp, BitCastOp, ReductionOp, MultiDimReductionOp,
            OuterProductOp, ContractionOp>([&](auto one) { set(convert(c, one)); })
      .Case([&](ShapeCastOp cast) { set(c.get(cast.getSource())); })
      .Case([&](FromElementsOp) { set(c.getScalars(getAsOpFoldResult(op->getOperands()))); })
      .Case<ToElementsOp, DeinterleaveOp>([&](auto) {
        // Both deal the elements out to their results in turn.
        Values parts(op->getNumResults());
        for (auto [i, scalar] : llvm::enumerate(c.get(op->getOperand(0))))
          parts[i % parts.size()].scalars.push_back(scalar);
        c.setAll(op->getResults(), parts);
      })
      .Case([&](StepOp) { set(tabulate(op, [&](const Position &at) { return c.b.i32(at[0]); })); })
      .Case([&](CreateMaskOp) { set(buildMask(c, op, getAsOpFoldResult(op->getOperands()))); })
      .Case([&](ConstantMaskOp mask) {
        set(buildMask(c, op, getAsIndexOpFoldResult(op->getContext(), mask.getMaskDimSizes())));
      })
      .Case([&](TypeCastOp cast) {
        View view = c.getView(cast.getMemref());
        c.set(cast, View{view.memory, view.offset});
      })
      .Case([&](LoadOp a) { set(read(c, a, getPlainAccess(c, a))); })
      .Case([&](StoreOp a) { write(c, getPlainAccess(c, a), a.getValueToStore()); })
      .Case([&](MaskedLoadOp a) {
        set(read(c, a, getPlainAccess(c, a, a.getMask()), a.getPassThru()));
      })
      .Case([&](MaskedStoreOp a) {
        write(c, getPlainAccess(c, a, a.getMask()), a.getValueToStore());
      })
      .Case([&](TransferReadOp a) { set(read(c, a, getTransferAccess(c, a), a.getPadding())); })
      .Case([&](TransferWriteOp a) { write(c, getTransferAccess(c, a), a.getVector()); })
      .Case([&](GatherOp a) {
        set(read(c, a, getScatteredAccess(c, a, a.getOffsets(), a.getIndices()), a.getPassThru()));
      })
      .Case([&](ScatterOp a) {
        write(c, getScatteredAccess(c, a, a.getOffsets(), a.getIndices()), a.getValueToStore());
      })
      .Case([&](ExpandLoadOp a) {
        set(read(c, a, getScatteredAccess(c, a, a.getIndices()), a.getPassThru()));
      })
      .Case([&](CompressStoreOp a) {
        write(c, getScatteredAccess(c, a, a.getIndices()), a.getValueToStore());
      })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

} // namespace tepui::gpu_to_nir
