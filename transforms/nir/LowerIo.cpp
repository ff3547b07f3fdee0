// Turns accesses to inputs, outputs and loose uniforms into accesses by slot and component.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// The scalar or vector that a pointer names.
class Place {
public:
  Place(Builder &b, VarOp var, ArrayRef<Value> path, const IoLowering &options)
      : b(b), var(var), options(options), type(var.getPointee()), offset(b.i32(0)),
        unit(var.getMode() == Mode::Uniform ? options.uniformUnit : Unit::Slots),
        base(var.getDriverLocation()) {
    if (var.has(VarFlags::PerVertex))
      vertex = toWord(path.consume_front()), type = getElementType(type);
    for (Value index : path) {
      std::optional<uint64_t> known = getConstant(index);
      Type element = getElementType(type, known.value_or(0));
      isOutside |= known && *known >= getNumElements(type);
      if (isa<VectorType>(type) || var.has(VarFlags::Compact)) {
        first = known.value_or(0);
        choices = getNumElements(type);
        choice = known ? Value() : index;
      } else if (auto record = dyn_cast<StructType>(type)) {
        base += getMemberOffset(record, *known);
      } else if (known) {
        base += *known * getSize(element, unit);
      } else {
        Value step = b.imul(toWord(index), getSize(element, unit));
        offset = getConstant(offset) ? step : b.iadd(offset, step);
      }
      type = element;
    }
  }

  Value load(IoAt at, Value where) {
    if (isOutside)
      return b.constant(type, 0);
    if (vertex)
      at = IoAt::Vertex, where = vertex;
    Value result = loadFrom(first, at, where);
    for (unsigned i = 1; choice && i < choices; ++i)
      result = b.select(b.ieq(choice, i), loadFrom(i, at, where), result);
    return getWidth(type) == 1 ? b.ine(result, 0) : result;
  }

  void store(Value value) {
    if (getWidth(type) == 1)
      value = b.convert(Alu::U2U, b.getInt(32), value);
    if (!choice && !isOutside)
      storeTo(first, value);
    for (unsigned i = 0; choice && i < choices; ++i)
      b.ifElse(b.ieq(choice, i), {}, [&] { return storeTo(i, value), Value(); });
  }

private:
  /// As many components as fit in one slot.
  struct Piece {
    unsigned first, count, base, component;
  };

  Value toWord(Value index) { return b.convert(Alu::I2I, b.getInt(32), index); }

  uint32_t getMemberOffset(StructType record, unsigned member) {
    if (unit != Unit::Slots)
      return getOffset(record, member) / (unit == Unit::Dwords ? 4 : 1);
    uint32_t slots = 0;
    for (Type earlier : record.getMembers().take_front(member))
      slots += countSlots(earlier);
    return slots;
  }

  /// `start` is the index of the first scalar within its vector or compact array.
  SmallVector<Piece, 2> getPieces(unsigned start) {
    Shape shape = getShape(type);
    unsigned columns = shape.width == 64 ? 2 : 1;
    SmallVector<Piece, 2> pieces;
    for (unsigned i = 0; i < shape.count; i += pieces.back().count) {
      unsigned column = var.getComponent() + (start + i) * columns;
      Piece piece{i, 0, base + column / 4, column % 4};
      if (unit != Unit::Slots)
        piece = {i, 0, base + (start + i) * getSize(getScalarType(type), unit), 0};
      piece.count = std::min(shape.count - i, std::max((4 - piece.component) / columns, 1u));
      pieces.push_back(piece);
    }
    return pieces;
  }

  Type getStoredType(Type piece) {
    Shape shape = getShape(piece);
    if (shape.width == 1 || (shape.width == 64 && options.split64))
      return getVectorType(b.getInt(32), shape.count * (shape.width == 1 ? 1 : 2));
    return piece;
  }

  Value loadFrom(unsigned start, IoAt at, Value where) {
    SmallVector<Piece, 2> pieces = getPieces(start);
    SmallVector<Component, 4> components;
    for (Piece piece : pieces) {
      Type wanted = pieces.size() == 1 ? type : getVectorType(getScalarType(type), piece.count);
      Value value = b.make<LoadIoOp>(getStoredType(wanted), at, var, offset, where, piece.base,
                                     piece.component);
      value = getWidth(type) == 64 ? b.as(wanted, value) : value;
      if (pieces.size() == 1)
        return value;
      for (unsigned i = 0; i < piece.count; ++i)
        components.push_back({value, i});
    }
    return b.gather(components);
  }

  void storeTo(unsigned start, Value value) {
    for (Piece piece : getPieces(start)) {
      Value part = b.slice(value, piece.first, piece.count);
      b.make<StoreIoOp>(var, offset, b.as(getStoredType(part.getType()), part), vertex, piece.base,
                        piece.component);
    }
  }

  Builder &b;
  VarOp var;
  const IoLowering &options;
  Type type;
  Value offset, vertex;
  Unit unit;
  uint32_t base;
  /// The scalar within a vector or compact array: `first`, or `choice` among `choices`.
  unsigned first = 0, choices = 0;
  Value choice;
  bool isOutside = false;
};

} // namespace

static IoAt getInterpolation(VarOp var, Type type, const IoLowering &options) {
  if (var.getMode() != Mode::Input || var.has(VarFlags::Flat) || !isFloat(type) ||
      getWidth(type) == 64 || var->getParentOfType<ShaderOp>().getStage() != Stage::Fragment)
    return IoAt::Direct;
  if (options.perSample || var.has(VarFlags::Sample))
    return IoAt::Sample;
  return var.has(VarFlags::Centroid) ? IoAt::Centroid : IoAt::Pixel;
}

/// Calls `lower(place, var)` if the pointer is into a variable that is to be lowered.
template <typename Lower>
static auto withPlace(Builder &b, Value pointer, const IoLowering &options, Lower lower) {
  using Result = decltype(lower(std::declval<Place &>(), VarOp()));
  PointerType type = getPointerType(pointer);
  if (!options.modes.contains(type.getMode()) || type.getMode() == Mode::Shared ||
      !isNumeric(type.getPointee()))
    return Result();
  Path path(pointer);
  auto var = path.root.getDefiningOp<VarOp>();
  if (!var)
    return Result();
  Place place(b, var, path.indices, options);
  return lower(place, var);
}

void populateLowerIoPatterns(RewritePatternSet &patterns, const IoLowering &options) {
  // load(deref(var, path)) -> load_io var[base + offset]
  addLowering<LoadOp>(patterns, [options](Builder &b, LoadOp op) {
    return withPlace(b, op.getPointer(), options, [&](Place &place, VarOp var) {
      return place.load(getInterpolation(var, op.getType(), options), {});
    });
  });
  addLowering<InterpolateOp>(patterns, [options](Builder &b, InterpolateOp op) {
    return withPlace(b, op.getPointer(), options, [&](Place &place, VarOp var) {
      bool isFlat = getInterpolation(var, op.getType(), options) == IoAt::Direct;
      return isFlat ? place.load(IoAt::Direct, {}) : place.load(op.getAt(), op.getWhere());
    });
  });
  addLowering<StoreOp>(patterns, [options](Builder &b, StoreOp op) {
    return withPlace(b, op.getPointer(), options,
                     [&](Place &place, VarOp) { return place.store(op.getValue()), true; });
  });
  if (options.modes.contains(Mode::Shared))
    populateLowerExplicitIoPatterns(patterns, {Mode::Shared}, AddressFormat::Offset32);
}

} // namespace tepui::nir
