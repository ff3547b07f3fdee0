// Converts loads and stores of inputs and outputs to accesses to signature elements.

#include "tepui/conversions/nir_to_dxil/Steps.h"
#include "tepui/transforms/nir/Layout.h"

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::IoAt;

namespace tepui::dxil {

Interface::Found Interface::find(SignatureKind kind,
                                 function_ref<bool(const Element &)> matches) const {
  unsigned id = 0;
  for (const Element &element : elements) {
    if (element.signature != kind)
      continue;
    if (matches(element))
      return {&element, id};
    ++id;
  }
  return {};
}

namespace {

/// One load or store of a variable, a 32-bit column at a time.
class Access {
public:
  template <typename Op>
  Access(Op op, nir::VarOp variable, Emitter &e, const Interface &interface)
      : e(e), interface(interface), variable(variable), kind(getSignature(variable)),
        slot(op.getBase() - variable.getDriverLocation()), firstColumn(op.getComponent()) {
    if (std::optional<uint64_t> constant = getBits(op.getOffset()))
      slot += *constant;
    else
      offset = op.getOffset();
  }

  /// Only an element of several rows can be indexed.
  bool isExpressible() {
    return !offset || (variable.getBuiltin() == Builtin::None &&
                       (interface.info.stage != Stage::Pixel || kind == SignatureKind::Input));
  }

  struct Place {
    const Element *element = nullptr;
    Argument id, row, column;
    ValueKind kind = ValueKind::I32;
  };

  /// Has no element if the column is one that Direct3D drops, or is outside the variable.
  Place locate(unsigned word) {
    Semantic semantic = getSemantic(variable.getBuiltin());
    unsigned index = slot, column = firstColumn + word, scalar = slot * 4 + column;
    if (variable.getBuiltin() == Builtin::None) {
      index += variable.getLocation();
      if (interface.info.stage == Stage::Pixel && kind == SignatureKind::Output) {
        semantic = Semantic::Target;
        index += variable.getIndex();
      }
    } else if (isDistance(semantic)) {
      DistancePlace place = getDistancePlace(semantic, scalar);
      index = place.semanticIndex;
      column = place.column;
    } else if (semantic == Semantic::TessFactor || semantic == Semantic::InsideTessFactor) {
      index = scalar;
      column = 3;
    } else if (semantic == Semantic::Arbitrary && variable.getBuiltin() != Builtin::PointSize) {
      return {};
    }

    bool isPointSize = variable.getBuiltin() == Builtin::PointSize;
    bool isSelector =
        variable.getBuiltin() >= Builtin::Layer && variable.getBuiltin() <= Builtin::ShadingRate;
    auto [element, id] = interface.find(kind, [&](const Element &one) {
      bool isDepth = one.semantic >= Semantic::Depth && one.semantic <= Semantic::DepthGreaterEqual;
      return (isDepth ? Semantic::Depth : one.semantic) == semantic &&
             index - one.index < one.rows && (isSelector || column - one.column < one.columns) &&
             one.stream == variable.getStream() && isPointSize == (one.name == kPointSizeName);
    });
    if (!element)
      return {};
    if (offset && !row)
      row = e.addConstant(offset, index - element->index);
    return {element, id, offset ? Argument(row) : Argument(index - element->index),
            isSelector ? 0 : column - element->column,
            element->type == ComponentType::F32 ? ValueKind::F32 : ValueKind::I32};
  }

  /// Every column is 32 bits, of the element's type.
  Value toColumn(Value value, ValueKind column) {
    Type wide = e.getType(isa<FloatType>(value.getType()) ? ValueKind::F32 : ValueKind::I32);
    return e.bitcast(e.resize(value, wide, variable.has(nir::VarFlags::Signed)), e.getType(column));
  }
  Value fromColumn(Value column, Type type) {
    Type wide = e.getType(isa<FloatType>(type) ? ValueKind::F32 : ValueKind::I32);
    return e.resize(e.bitcast(column, wide), type);
  }

  Emitter &e;
  const Interface &interface;
  nir::VarOp variable;
  SignatureKind kind;

private:
  unsigned slot, firstColumn;
  Value offset, row;
};

/// The operation and the extra arguments that read an input where `op` asks.
class Reader {
public:
  Reader(nir::LoadIoOp op, Access &access) : op(op), access(access), e(access.e) {}

  Value read(unsigned word) {
    Access::Place place = access.locate(word);
    if (!place.element)
      return e.getFloat(0);
    if (!opcode)
      opcode = choose(*place.element);
    Arguments arguments = {place.id, place.row, place.column};
    llvm::append_range(arguments, extra);
    return e.call(*opcode, place.kind, arguments).getResult(0);
  }

private:
  Opcode choose(const Element &element) {
    const Interface &interface = access.interface;
    if (access.kind == SignatureKind::Patch)
      return Opcode::LoadPatchConstant;
    if (interface.info.stage != Stage::Pixel) {
      if (op.getWhere())
        extra = {getVertex(interface.info.getInputVertexCount())};
      return Opcode::LoadInput;
    }
    if (op.getAt() == IoAt::Vertex) {
      extra = {getVertex(3)};
      return Opcode::AttributeAtVertex;
    }
    if (element.interpolation != Interpolation::Constant)
      return chooseInterpolation();
    if (!interface.options.provokingVertex || element.semantic != Semantic::Arbitrary)
      return Opcode::LoadInput;
    extra = {*interface.options.provokingVertex};
    return Opcode::AttributeAtVertex;
  }

  Opcode chooseInterpolation() {
    switch (op.getAt()) {
    case IoAt::Centroid:
      return access.variable.has(nir::VarFlags::Centroid) ? Opcode::LoadInput
                                                          : Opcode::EvalCentroid;
    case IoAt::AtSample:
      extra = {op.getWhere()};
      return Opcode::EvalSampleIndex;
    case IoAt::AtOffset:
      // In sixteenths of a pixel, from -8 to 7.
      for (unsigned i : {0, 1}) {
        Value x = e.resize(e.getComponent(op.getWhere(), i), e.getType(ValueKind::F32));
        x = e.callOn(Opcode::RoundNI, x, {e.binary(BinaryKind::FMul, x, e.getFloat(16))});
        x = e.cast(CastKind::FPToSI, x, e.getType(ValueKind::I32));
        extra.push_back(e.callOn(Opcode::IMin, x, {e.callOn(Opcode::IMax, x, {x, -8}), 7}));
      }
      return Opcode::EvalSnapped;
    default:
      return Opcode::LoadInput;
    }
  }

  /// The validator rejects a constant vertex that the primitive does not have.
  Argument getVertex(unsigned count) {
    std::optional<uint64_t> vertex = getBits(op.getWhere());
    return vertex ? Argument(*vertex < count ? *vertex : 0) : Argument(op.getWhere());
  }

  nir::LoadIoOp op;
  Access &access;
  Emitter &e;
  std::optional<Opcode> opcode;
  SmallVector<Argument, 2> extra;
};

} // namespace

/// Replaces a load by the columns that `readColumn` gives.
static LogicalResult replaceByColumns(nir::LoadIoOp op, Access &access,
                                      function_ref<Value(unsigned)> readColumn) {
  Emitter &e = access.e;
  Type type = nir::getScalarType(op.getType()), word = e.getType(ValueKind::I32);
  return e.replace([&](unsigned i) {
    if (type.isInteger(1))
      return e.compare(Predicate::Ne, e.bitcast(readColumn(i), word), e.constant(0));
    if (nir::getWidth(type) < 64)
      return access.fromColumn(readColumn(i), type);
    Value low = e.bitcast(readColumn(2 * i), word);
    return e.join(low, e.bitcast(readColumn(2 * i + 1), word), type);
  });
}

/// A loose uniform of OpenGL is in the row of a constant buffer that its slot names.
static LogicalResult convertUniform(nir::LoadIoOp op, Access &access) {
  Emitter &e = access.e;
  uint32_t end =
      access.variable.getDriverLocation() + nir::countSlots(access.variable.getPointee());
  std::optional<uint64_t> offset = getBits(op.getOffset());
  Argument row = offset ? Argument(std::min<uint64_t>(*offset + op.getBase(), end - 1))
                        : Argument(e.addConstant(op.getOffset(), op.getBase()));
  nir::Shape shape = nir::getShape(op.getType());
  CallOp load = e.call(Opcode::CBufferLoadLegacy,
                       shape.isFloat && shape.width < 64 ? ValueKind::F32 : ValueKind::I32,
                       {access.interface.binder.getUniforms(end), row});
  return replaceByColumns(
      op, access, [&](unsigned word) { return load.getResult((op.getComponent() + word) % 4); });
}

static LogicalResult reject(Operation *op, const Twine &what) {
  return emitError(op->getLoc(), "DXIL cannot express " + what);
}

LogicalResult convertLoadIo(nir::LoadIoOp op, Emitter &e, const Interface &interface) {
  auto variable = op.getVar().getDefiningOp<nir::VarOp>();
  if (variable.getMode() == nir::Mode::Output || nir::getWidth(op.getType()) == 8)
    return reject(op, "a load of an output, or of an 8-bit input");
  Access access(op, variable, e, interface);
  if (variable.getMode() == nir::Mode::Uniform)
    return convertUniform(op, access);
  std::optional<uint64_t> vertex = op.getAt() == IoAt::Vertex ? getBits(op.getWhere()) : 0;
  if (!access.isExpressible() || (!vertex && interface.info.stage == Stage::Pixel))
    return reject(op, "a dynamic index into a built-in input, or into a triangle's vertices");
  Reader reader(op, access);
  return replaceByColumns(op, access, [&](unsigned word) { return reader.read(word); });
}

LogicalResult convertStoreIo(nir::StoreIoOp op, Emitter &e, const Interface &interface) {
  auto variable = op.getVar().getDefiningOp<nir::VarOp>();
  nir::Shape shape = nir::getShape(op.getValue().getType());
  if (shape.width == 8)
    return reject(op, "a store to an 8-bit output");
  Access access(op, variable, e, interface);
  if (!access.isExpressible())
    return reject(op, "a dynamic index into a built-in output or into colour outputs");
  if (interface.isPatchFunction != (access.kind == SignatureKind::Patch))
    return reject(op, "a store to an output in this part of a hull shader");
  auto store = [&](unsigned word, Value value) {
    if (Access::Place place = access.locate(word); place.element)
      e.call(interface.isPatchFunction ? Opcode::StorePatchConstant : Opcode::StoreOutput,
             place.kind, {place.id, place.row, place.column, access.toColumn(value, place.kind)});
  };
  for (unsigned i = 0; i < shape.count; ++i) {
    Value component = e.getComponent(op.getValue(), i);
    if (shape.width < 64) {
      store(i, component);
      continue;
    }
    auto [low, high] = e.split(component);
    store(2 * i, low);
    store(2 * i + 1, high);
  }
  return e.erase();
}

} // namespace tepui::dxil
