// Places signature elements, by the fixed map of docs/bindings.md or packed between linked stages.

#include "tepui/transforms/dxil/Signatures.h"

#include "tepui/dialects/dxil/Builder.h"

using namespace mlir;

namespace tepui::dxil {
namespace {

constexpr unsigned kLastFixedLocation = 26;

Stage getStage(nir::ShaderOp shader) {
  return shader.getStage() == nir::Stage::Geometry ? Stage::Geometry : Stage::Pixel;
}

/// Sorts the elements, names the varyings, and gives each packed element the row `getRow(order)`.
void place(Elements &elements, Stage stage, function_ref<uint32_t(uint32_t)> getRow) {
  llvm::sort(elements, [](const Element &a, const Element &b) {
    return std::tie(a.stream, a.row, a.column, a.semantic, a.index) <
           std::tie(b.stream, b.row, b.column, b.semantic, b.index);
  });
  constexpr StringLiteral names[] = {"TEXCOORD", "TEXCOORDY", "TEXCOORDZ", "TEXCOORDW"};
  for (Element &element : elements) {
    if (element.semantic == Semantic::Arbitrary && element.name.empty())
      element.name = names[element.column % 4];
    element.row = element.isPacked(stage) ? getRow(element.row) : 0;
  }
}

/// Numbers the orders that are in use, without gaps.
class Packing {
public:
  void add(ArrayRef<Element> elements) {
    for (const Element &element : elements)
      for (uint32_t i = 0; i < std::min(element.rows, kRows); ++i)
        orders.push_back(element.row + i);
    llvm::sort(orders);
    orders.erase(llvm::unique(orders), orders.end());
  }
  uint32_t operator()(uint32_t order) const {
    return llvm::lower_bound(orders, order) - orders.begin();
  }

private:
  SmallVector<uint32_t, kRows> orders;
};

LogicalResult placeAlone(nir::ShaderOp shader, SignatureKind kind, Elements &elements) {
  Stage stage = getStage(shader);
  if (shader.getStage() == nir::Stage::Vertex && kind == SignatureKind::Input) {
    Packing packing;
    packing.add(elements);
    place(elements, stage, packing);
  } else if (shader.getStage() == nir::Stage::Fragment && kind == SignatureKind::Output) {
    place(elements, stage, [](uint32_t order) { return order; });
  } else {
    for (const Element &element : elements)
      if (element.row < PositionOrder && element.row + element.rows > kLastFixedLocation + 1)
        return emitError(shader.getLoc())
               << "location " << element.row + element.rows - 1 << " is above "
               << kLastFixedLocation << ", which needs the stages to be linked (--link)";
    place(elements, stage, [](uint32_t order) {
      return order < PositionOrder    ? order + 1
             : order == PositionOrder ? 0
                                      : order - DistanceOrder + kDistanceRow;
    });
  }
  return success();
}

/// Either tessellation stage may declare any of the tessellator's modes.
void shareTessellationModes(nir::ShaderOp control, nir::ShaderOp evaluation) {
  using nir::ShaderFlags;
  ShaderFlags flags =
      (control.getFlags() | evaluation.getFlags()) &
      (ShaderFlags::PointMode | ShaderFlags::Clockwise | ShaderFlags::Counterclockwise);
  for (auto [to, from] : {std::pair(control, evaluation), {evaluation, control}}) {
    to.setFlags(to.getFlags() | flags);
    if (to.getInputPrimitive() == nir::Primitive::None)
      to.setInputPrimitive(from.getInputPrimitive());
    if (to.getSpacing() == nir::Spacing::None)
      to.setSpacing(from.getSpacing());
    if (!to.getOutputVertices())
      to.setOutputVertices(from.getOutputVertices());
  }
}

/// Makes `written` cover `read`, and `read` name the same rectangles. With `whole`, it gets all.
void match(Elements &written, Elements &read, SignatureKind writtenKind, Stage stage, bool whole) {
  auto isGenerated = [&](const Element &element) {
    return !element.isPacked(stage) || element.semantic == Semantic::PrimitiveID ||
           element.semantic == Semantic::IsFrontFace ||
           (element.semantic == Semantic::ShadingRate && stage == Stage::Pixel);
  };
  Elements matched;
  for (Element element : read) {
    if (isGenerated(element)) {
      matched.push_back(element);
      continue;
    }
    element.signature = writtenKind;
    element.interpolation = Interpolation::Undefined;
    addJoined(written, element);
  }
  for (Element element : written) {
    const auto *reader =
        llvm::find_if(read, [&](const Element &one) { return overlap(one, element); });
    if (isGenerated(element) || (reader == read.end() && !whole))
      continue;
    if (writtenKind == SignatureKind::Output)
      element.signature = SignatureKind::Input;
    if (reader != read.end())
      element.interpolation = reader->interpolation;
    if (element.type != ComponentType::F32 && element.interpolation != Interpolation::Undefined)
      element.interpolation = Interpolation::Constant;
    matched.push_back(element);
  }
  read = std::move(matched);
}

} // namespace

FailureOr<Elements> getSignatures(nir::ShaderOp shader, const Inventory &inventory,
                                  const Options &options) {
  Elements all;
  if (shader.getStage() >= nir::Stage::Compute)
    return all;
  bool isPlaced[3] = {};
  // Distances that were declared alone are at their places in the fixed map, and are found again.
  for (ElementOp op : inventory.elements)
    if (op.getInfo().row / 2 != kDistanceRow / 2 || !isDistance(op.getInfo().semantic))
      isPlaced[unsigned(op.getInfo().signature)] = true;
  for (ElementOp op : inventory.elements)
    if (isPlaced[unsigned(op.getInfo().signature)])
      all.push_back(op.getInfo());
  bool isControl = shader.getStage() == nir::Stage::TessControl;
  if ((isControl || shader.getStage() == nir::Stage::TessEval) &&
      !isPlaced[unsigned(SignatureKind::Patch)])
    return emitError(shader.getLoc())
           << "Direct3D needs this shader to be linked with its tessellation "
           << (isControl ? "evaluation" : "control") << " shader (--link)";
  for (SignatureKind kind : {SignatureKind::Input, SignatureKind::Output}) {
    if (isPlaced[unsigned(kind)])
      continue;
    FailureOr<Elements> elements = describeSignature(shader, inventory, options, kind);
    if (failed(elements) || failed(placeAlone(shader, kind, *elements)))
      return failure();
    all.append(std::make_move_iterator(elements->begin()),
               std::make_move_iterator(elements->end()));
  }
  return all;
}

LogicalResult linkSignatures(nir::ShaderOp producer, nir::ShaderOp consumer) {
  bool isPatch = consumer.getStage() == nir::Stage::TessEval;
  if (isPatch != (producer.getStage() == nir::Stage::TessControl))
    return emitError(consumer.getLoc(), "Direct3D needs both tessellation stages or neither");
  if (isPatch)
    shareTessellationModes(producer, consumer);
  if (isPatch && getDomain(producer) == Domain::None)
    return emitError(consumer.getLoc(), "neither tessellation stage declares the domain");

  Inventory writes(*producer.getBody()), reads(*consumer.getBody());
  auto link = [&](SignatureKind from, SignatureKind to) {
    FailureOr<Elements> written = describeSignature(producer, writes, getOptions(producer), from);
    FailureOr<Elements> read = describeSignature(consumer, reads, getOptions(consumer), to);
    if (failed(written) || failed(read))
      return failure();
    if (consumer.getStage() == nir::Stage::Fragment)
      llvm::erase_if(*written, [](const Element &one) { return one.name == kPointSizeName; });
    match(*written, *read, from, getStage(consumer), /*whole=*/isPatch);
    Packing packing;
    packing.add(*written);
    packing.add(*read);
    place(*written, getStage(producer), packing);
    place(*read, getStage(consumer), packing);
    addElements(*producer.getBody(), *written, producer.getLoc());
    addElements(*consumer.getBody(), *read, consumer.getLoc());
    return success();
  };
  return failure(failed(link(SignatureKind::Output, SignatureKind::Input)) ||
                 (isPatch && failed(link(SignatureKind::Patch, SignatureKind::Patch))));
}

void addElements(Block &block, ArrayRef<Element> elements, Location location) {
  OpBuilder builder(location.getContext());
  builder.setInsertionPoint(&block, llvm::find_if_not(block, llvm::IsaPred<ElementOp>));
  for (const Element &element : elements)
    Builder(builder, location).create<ElementOp>({element});
}

} // namespace tepui::dxil
