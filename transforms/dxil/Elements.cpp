// Describes the inputs, outputs and system values of a nir shader as signature elements.

#include "tepui/transforms/dxil/Elements.h"

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::SystemValue;
using tepui::nir::VarFlags;

namespace tepui::dxil {
namespace {

/// The slots and columns that a type covers, and whether all of it can be interpolated.
struct Extent {
  uint64_t rows = 1;
  unsigned columns = 4;
  bool isFloat = true;
};

Extent getExtent(Type type) {
  if (nir::isNumeric(type)) {
    nir::Shape shape = nir::getShape(type);
    unsigned words = shape.count * (shape.width == 64 ? 2 : 1);
    return {llvm::divideCeil(words, 4), std::min(words, 4u), shape.isFloat && shape.width < 64};
  }
  auto structure = dyn_cast<nir::StructType>(type);
  if (!structure) {
    Extent extent = getExtent(nir::getElementType(type));
    extent.rows = std::min<uint64_t>(extent.rows * nir::getNumElements(type), PositionOrder);
    return extent;
  }
  Extent extent = {0, 0, true};
  for (Type member : structure.getMembers()) {
    Extent part = getExtent(member);
    extent = {extent.rows + part.rows, std::max(extent.columns, part.columns),
              extent.isFloat && part.isFloat};
  }
  return extent;
}

Type getTypePerVertex(nir::VarOp variable) {
  Type type = variable.getPointee();
  return variable.has(VarFlags::PerVertex) ? nir::getElementType(type) : type;
}

Element makeElement(SignatureKind kind, Semantic semantic, ComponentType type, uint32_t order,
                    unsigned column = 0, unsigned columns = 1) {
  Element element;
  element.signature = kind;
  element.semantic = semantic;
  element.type = type;
  element.row = order;
  element.column = column;
  element.columns = columns;
  return element;
}

/// Lists the elements of one signature of a shader.
class Describer {
public:
  Describer(nir::ShaderOp shader, const Inventory &inventory, const Options &options,
            SignatureKind kind)
      : shader(shader), inventory(inventory), options(options), kind(kind),
        isFragment(shader.getStage() == nir::Stage::Fragment),
        isVertexInput(shader.getStage() == nir::Stage::Vertex && kind == SignatureKind::Input) {}

  FailureOr<Elements> describe() {
    for (nir::VarOp variable : inventory.variables) {
      nir::Mode mode = variable.getMode();
      if ((mode != nir::Mode::Input && mode != nir::Mode::Output) || getSignature(variable) != kind)
        continue;
      // An output that is never written stays, because the next stage may declare it.
      bool isBuiltin = variable.getBuiltin() != Builtin::None;
      if (variable.use_empty() && (isBuiltin || mode == nir::Mode::Input || isFragment))
        continue;
      if (isBuiltin)
        describeBuiltin(variable);
      else if (variable.getLocation() >= PositionOrder)
        return emitError(variable.getLoc(), "an input or output has no usable location");
      else
        describeVarying(variable);
    }
    if (kind == SignatureKind::Patch)
      describeFactors();
    if (kind == SignatureKind::Input)
      describeSystemValues();
    return std::move(elements);
  }

private:
  Interpolation getInterpolation(nir::VarOp variable, bool isFloat) {
    if (!isFragment || kind != SignatureKind::Input)
      return Interpolation::Undefined;
    if (!isFloat || variable.has(VarFlags::Flat | VarFlags::PerVertex))
      return Interpolation::Constant;
    bool isLinear = variable.has(VarFlags::NoPerspective);
    if (variable.has(VarFlags::Sample) || options.forceSampleShading)
      return isLinear ? Interpolation::NoPerspectiveSample : Interpolation::LinearSample;
    if (variable.has(VarFlags::Centroid))
      return isLinear ? Interpolation::NoPerspectiveCentroid : Interpolation::LinearCentroid;
    return isLinear ? Interpolation::NoPerspective : Interpolation::Linear;
  }

  void describeVarying(nir::VarOp variable) {
    Extent extent = getExtent(getTypePerVertex(variable));
    bool isTarget = isFragment && kind == SignatureKind::Output;
    // Between stages the sign of an integer means nothing, and both sides must agree on a type.
    bool isSigned = variable.has(VarFlags::Signed) && (isTarget || isVertexInput);
    Element element = makeElement(kind, isTarget ? Semantic::Target : Semantic::Arbitrary,
                                  extent.isFloat ? ComponentType::F32
                                  : isSigned     ? ComponentType::I32
                                                 : ComponentType::U32,
                                  variable.getLocation(), variable.getComponent(), extent.columns);
    if (isTarget || isVertexInput)
      element.columns += std::exchange(element.column, 0);
    element.interpolation = getInterpolation(variable, extent.isFloat);
    element.stream = variable.getStream();
    if (!isTarget) {
      element.index = element.row;
      element.rows = extent.rows;
      return addJoined(elements, element);
    }
    element.row += variable.getIndex();
    for (uint64_t i = 0; i < std::min<uint64_t>(extent.rows, kRows); ++i, ++element.row) {
      element.index = element.row;
      addJoined(elements, element);
    }
  }

  Semantic getDepthSemantic() {
    // A conservative depth would force the position to be read at the centroid.
    if (inventory.reads(SystemValue::FragCoord))
      return Semantic::Depth;
    if (shader.has(nir::ShaderFlags::DepthGreater))
      return Semantic::DepthGreaterEqual;
    return shader.has(nir::ShaderFlags::DepthLess) ? Semantic::DepthLessEqual : Semantic::Depth;
  }

  void describeBuiltin(nir::VarOp variable) {
    size_t first = elements.size();
    Semantic semantic = getSemantic(variable.getBuiltin());
    switch (variable.getBuiltin()) {
    case Builtin::Position:
      add(semantic, ComponentType::F32, PositionOrder, 0, 4);
      break;
    case Builtin::PointSize:
      add(semantic, ComponentType::F32, FrontFaceOrder).name = kPointSizeName;
      break;
    case Builtin::ClipDistance:
    case Builtin::CullDistance:
      splitClipCull(variable, elements);
      for (Element &element : llvm::drop_begin(elements, first)) {
        element.row += DistanceOrder - kDistanceRow;
        element.interpolation = getInterpolation(variable, /*isFloat=*/true);
      }
      break;
    case Builtin::Layer:
    case Builtin::ViewportIndex:
    case Builtin::ShadingRate:
    case Builtin::PrimitiveId:
      addSelector(semantic);
      break;
    case Builtin::FragDepth:
      add(getDepthSemantic(), ComponentType::F32, PositionOrder);
      break;
    case Builtin::FragStencil:
      add(semantic, ComponentType::U32, PositionOrder + 1);
      break;
    case Builtin::SampleMask:
      add(semantic, ComponentType::U32, PositionOrder + 2);
      break;
    default:
      break;
    }
    for (Element &element : llvm::drop_begin(elements, first))
      element.stream = variable.getStream();
  }

  void describeFactors() {
    constexpr std::pair<unsigned, unsigned> countsByDomain[] = {{0, 0}, {2, 0}, {3, 1}, {4, 2}};
    auto [outer, inner] = countsByDomain[unsigned(getDomain(shader))];
    add(Semantic::TessFactor, ComponentType::F32, OuterFactorOrder, 3).rows = outer;
    if (inner)
      add(Semantic::InsideTessFactor, ComponentType::F32, InnerFactorOrder, 3).rows = inner;
  }

  void describeSystemValues() {
    auto reads = [&](auto... values) { return (inventory.reads(values) || ...); };
    if (reads(SystemValue::VertexIndex, SystemValue::VertexIndexZeroBase))
      add(Semantic::VertexID, ComponentType::U32, PositionOrder);
    if (reads(SystemValue::InstanceIndex, SystemValue::InstanceIndexZeroBase))
      add(Semantic::InstanceID, ComponentType::U32, PositionOrder + 1);
    if (shader.getStage() == nir::Stage::Geometry && reads(SystemValue::PrimitiveId))
      add(Semantic::PrimitiveID, ComponentType::U32, ~0u);
    if (!isFragment)
      return;

    bool perSample = isPerSample(shader, inventory, options);
    if (reads(SystemValue::FragCoord))
      add(Semantic::Position, ComponentType::F32, PositionOrder, 0, 4).interpolation =
          perSample ? Interpolation::NoPerspectiveSample : Interpolation::NoPerspective;
    if (reads(SystemValue::ShadingRate))
      addSelector(Semantic::ShadingRate);
    if (reads(SystemValue::PrimitiveId))
      addSelector(Semantic::PrimitiveID);
    if (std::optional<uint32_t> location = options.frontFaceLocation;
        location && reads(SystemValue::FrontFacing))
      addFlat(Semantic::Arbitrary, *location).index = *location;
    else if (reads(SystemValue::FrontFacing))
      addFlat(Semantic::IsFrontFace, FrontFaceOrder, 3);
    if (perSample)
      addFlat(Semantic::SampleIndex, ~0u);
    if (reads(SystemValue::BaryCoord))
      add(Semantic::Barycentrics, ComponentType::F32, ~0u, 0, 3).interpolation =
          Interpolation::Linear;
    if (reads(SystemValue::BaryCoordNoPersp)) {
      Element &element = add(Semantic::Barycentrics, ComponentType::F32, ~0u, 0, 3);
      element.interpolation = Interpolation::NoPerspective;
      element.index = 1;
    }
  }

  Element &add(Semantic semantic, ComponentType type, uint32_t order, unsigned column = 0,
               unsigned columns = 1) {
    return elements.emplace_back(makeElement(kind, semantic, type, order, column, columns));
  }

  Element &addFlat(Semantic semantic, uint32_t order, unsigned column = 0) {
    Element &element = add(semantic, ComponentType::U32, order, column);
    if (isFragment)
      element.interpolation = Interpolation::Constant;
    return element;
  }

  void addSelector(Semantic semantic) {
    constexpr Semantic columns[] = {Semantic::RenderTargetArrayIndex, Semantic::ViewportArrayIndex,
                                    Semantic::ShadingRate, Semantic::PrimitiveID};
    addFlat(semantic, SelectorOrder, llvm::find(columns, semantic) - columns);
  }

  nir::ShaderOp shader;
  const Inventory &inventory;
  const Options &options;
  SignatureKind kind;
  bool isFragment, isVertexInput;
  Elements elements;
};

} // namespace

bool overlap(const Element &a, const Element &b) {
  return a.stream == b.stream && a.row < b.row + b.rows && b.row < a.row + a.rows &&
         a.column < b.column + b.columns && b.column < a.column + a.columns;
}

void addJoined(Elements &elements, Element added) {
  for (size_t i = 0; i < elements.size();) {
    if (!overlap(elements[i], added)) {
      ++i;
      continue;
    }
    Element joined = std::move(elements[i]);
    elements.erase(elements.begin() + std::exchange(i, 0));
    uint32_t rowEnd = std::max(joined.row + joined.rows, added.row + added.rows);
    uint32_t columnEnd = std::max(joined.column + joined.columns, added.column + added.columns);
    joined.index = std::min(joined.index, added.index);
    joined.row = std::min(joined.row, added.row);
    joined.column = std::min(joined.column, added.column);
    joined.rows = rowEnd - joined.row;
    joined.columns = columnEnd - joined.column;
    added = std::move(joined);
  }
  elements.push_back(std::move(added));
}

SignatureKind getSignature(nir::VarOp variable) {
  if (variable.has(VarFlags::Patch) || variable.getBuiltin() == Builtin::TessLevelOuter ||
      variable.getBuiltin() == Builtin::TessLevelInner)
    return SignatureKind::Patch;
  return variable.getMode() == nir::Mode::Input ? SignatureKind::Input : SignatureKind::Output;
}

Semantic getSemantic(Builtin builtin) {
  constexpr std::pair<Builtin, Semantic> semantics[] = {
      {Builtin::Position, Semantic::Position},
      {Builtin::ClipDistance, Semantic::ClipDistance},
      {Builtin::CullDistance, Semantic::CullDistance},
      {Builtin::Layer, Semantic::RenderTargetArrayIndex},
      {Builtin::ViewportIndex, Semantic::ViewportArrayIndex},
      {Builtin::PrimitiveId, Semantic::PrimitiveID},
      {Builtin::ShadingRate, Semantic::ShadingRate},
      {Builtin::TessLevelOuter, Semantic::TessFactor},
      {Builtin::TessLevelInner, Semantic::InsideTessFactor},
      {Builtin::FragDepth, Semantic::Depth},
      {Builtin::FragStencil, Semantic::StencilRef},
      {Builtin::SampleMask, Semantic::Coverage}};
  for (auto [known, semantic] : semantics)
    if (known == builtin)
      return semantic;
  return Semantic::Arbitrary;
}

Domain getDomain(nir::ShaderOp shader) {
  switch (shader.getInputPrimitive()) {
  case nir::Primitive::Isolines:
    return Domain::Isoline;
  case nir::Primitive::Triangles:
    return Domain::Triangle;
  case nir::Primitive::Quads:
    return Domain::Quad;
  default:
    return Domain::None;
  }
}

bool isPerSample(nir::ShaderOp shader, const Inventory &inventory, const Options &options) {
  return options.forceSampleShading || shader.has(nir::ShaderFlags::SampleShading) ||
         inventory.reads(SystemValue::SampleId) || inventory.reads(SystemValue::SamplePosition) ||
         llvm::any_of(inventory.variables, [](nir::VarOp variable) {
           return variable.has(VarFlags::Sample) && variable.getMode() == nir::Mode::Input;
         });
}

DistancePlace getDistancePlace(Semantic semantic, unsigned i) {
  return {i / 4, semantic == Semantic::ClipDistance ? i % 4 : 3 - i % 4};
}

void splitClipCull(nir::VarOp variable, Elements &elements) {
  Semantic semantic = getSemantic(variable.getBuiltin());
  bool isClip = semantic == Semantic::ClipDistance;
  unsigned count = std::clamp(nir::getNumElements(getTypePerVertex(variable)), 1u, 8u);
  for (unsigned index = 0; index * 4 < count; ++index) {
    unsigned columns = std::min(count - index * 4, 4u);
    elements.push_back(makeElement(getSignature(variable), semantic, ComponentType::F32,
                                   kDistanceRow + (isClip ? index : 1 - index),
                                   isClip ? 0 : 4 - columns, columns));
    elements.back().index = index;
  }
}

FailureOr<Elements> describeSignature(nir::ShaderOp shader, const Inventory &inventory,
                                      const Options &options, SignatureKind kind) {
  return Describer(shader, inventory, options, kind).describe();
}

} // namespace tepui::dxil
