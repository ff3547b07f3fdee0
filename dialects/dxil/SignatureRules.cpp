// The rules of Microsoft's validator on signatures: which elements there are, and where they lie.

#include "tepui/dialects/dxil/Rules.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui::dxil {
namespace {

/// Where a signature is in the pipeline.
enum Point : uint8_t {
  Attributes = 1,
  /// Any other signature that vertices pass through.
  Vertices = 2,
  GeometryInput = 4,
  GeometryOutput = 8,
  PixelInput = 16,
  PixelOutput = 32,
  Patch = 64,
  BetweenStages = Vertices | GeometryInput | GeometryOutput | PixelInput,
};

struct SemanticRule {
  uint8_t points;
  /// None and 0 stand for any.
  ComponentType type;
  uint32_t columns;
  uint32_t maxIndex = 0, maxRows = 1;
};

} // namespace

static unsigned getPoint(const Element &element, Stage stage) {
  bool isInput = element.signature == SignatureKind::Input;
  if (element.signature == SignatureKind::Patch)
    return stage == Stage::Hull || stage == Stage::Domain ? Patch : 0;
  switch (stage) {
  case Stage::Vertex:
    return isInput ? Attributes : Vertices;
  case Stage::Geometry:
    return isInput ? GeometryInput : GeometryOutput;
  case Stage::Pixel:
    return isInput ? PixelInput : PixelOutput;
  default:
    return stage == Stage::Compute ? 0 : Vertices;
  }
}

static SemanticRule getRule(Semantic semantic) {
  using S = Semantic;
  constexpr ComponentType any = ComponentType::None, f32 = ComponentType::F32,
                          u32 = ComponentType::U32;
  // clang-format off
  switch (semantic) {
  case S::Arbitrary: return {Attributes | BetweenStages | Patch, any, 0, INT32_MAX, 32};
  case S::VertexID:
  case S::InstanceID: return {Attributes, u32, 1};
  case S::Position: return {BetweenStages, f32, 4};
  case S::RenderTargetArrayIndex:
  case S::ViewportArrayIndex:
  case S::ShadingRate: return {BetweenStages, u32, 1};
  case S::ClipDistance:
  case S::CullDistance: return {BetweenStages, f32, 0, 7, 2};
  case S::PrimitiveID: return {GeometryInput | GeometryOutput | PixelInput, u32, 1};
  case S::SampleIndex: return {PixelInput, u32, 1};
  case S::IsFrontFace: return {GeometryOutput | PixelInput, u32, 1};
  case S::Barycentrics: return {PixelInput, f32, 3, 1};
  case S::Target: return {PixelOutput, any, 0, 7};
  case S::Depth:
  case S::DepthLessEqual:
  case S::DepthGreaterEqual: return {PixelOutput, f32, 1};
  case S::Coverage:
  case S::StencilRef: return {PixelOutput, u32, 1};
  case S::TessFactor:
  case S::InsideTessFactor: return {Patch, f32, 1, 0, 4};
  }
  // clang-format on
  llvm_unreachable("unknown semantic");
}

static InFlightDiagnostic emitAbout(ElementOp op) {
  return emitError(op.getLoc()) << op.getInfo().getSemanticName() << op.getInfo().index << " ";
}

LogicalResult checkSemantic(ElementOp op, Stage stage) {
  const Element &element = op.getInfo();
  unsigned point = getPoint(element, stage);
  if (!(point & getRule(element.semantic).points))
    return emitAbout(op) << "cannot be in the " << stringifyEnum(element.signature)
                         << " signature of a " << stringifyEnum(stage) << " shader";
  if (element.stream && point != GeometryOutput)
    return emitAbout(op) << "has a stream, which only the outputs of a geometry shader have";
  return success();
}

static bool isInterpolated(const Element &element) {
  return element.interpolation > Interpolation::Constant;
}

static bool isDepth(Semantic semantic) {
  return semantic >= Semantic::Depth && semantic <= Semantic::DepthGreaterEqual;
}

static LogicalResult verifyElement(ElementOp op, const ShaderInfo &info) {
  const Element &element = op.getInfo();
  SemanticRule rule = getRule(element.semantic);
  StringRef name = element.name;
  auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  if (element.semantic == Semantic::Arbitrary &&
      (name.empty() || name.size() > 64 || name.starts_with_insensitive("SV_") ||
       !llvm::all_of(name, isLetter)))
    return op.emitOpError("needs a name of 1 to 64 letters that is not a system value's");
  if (!llvm::is_contained({ComponentType::F32, ComponentType::I32, ComponentType::U32},
                          element.type) ||
      (rule.type != ComponentType::None && element.type != rule.type) ||
      (rule.columns && element.columns != rule.columns) || element.rows > rule.maxRows ||
      element.index > rule.maxIndex)
    return emitAbout(op) << "cannot have this type, shape or index";
  if (element.semantic == Semantic::Target && (element.row != element.index || element.column))
    return emitAbout(op) << "must start at the first column of the row of its index";
  bool hasMode = getPoint(element, info.stage) & BetweenStages;
  if (isInterpolated(element) ? !hasMode || element.type != ComponentType::F32
                              : element.semantic == Semantic::Barycentrics ||
                                    (!hasMode && element.interpolation == Interpolation::Constant))
    return emitAbout(op) << "cannot have the interpolation "
                         << stringifyEnum(element.interpolation);
  if (element.stream && !(info.streamMask >> element.stream & 1))
    return emitAbout(op) << "is in a stream that the shader does not have";
  return success();
}

/// In a row come varyings, then system values, and then generated values.
static unsigned getRank(const Element &element) {
  return element.semantic == Semantic::Arbitrary ? 0
         : element.semantic == Semantic::PrimitiveID || element.semantic == Semantic::IsFrontFace
             ? 2
             : 1;
}

static bool intersect(uint64_t a, uint64_t aCount, uint64_t b, uint64_t bCount) {
  return a < b + bCount && b < a + aCount;
}

static bool isSameValue(const Element &a, const Element &b) {
  auto hasPerspective = [](const Element &one) {
    return stringifyEnum(one.interpolation).starts_with("Linear");
  };
  if (a.semantic == Semantic::Barycentrics && b.semantic == a.semantic &&
      hasPerspective(a) == hasPerspective(b))
    return true;
  return (isDepth(a.semantic) && isDepth(b.semantic)) ||
         (a.getSemanticName().equals_insensitive(b.getSemanticName()) &&
          intersect(a.index, a.rows, b.index, b.rows));
}

/// Several rows can be indexed, so they share only with what is indexed alike.
static bool canShareRow(const Element &a, const Element &b) {
  if (a.column < b.column && getRank(a) > getRank(b))
    return false;
  if (a.semantic == Semantic::TessFactor || a.semantic == Semantic::InsideTessFactor)
    return b.row >= a.row && b.row + b.rows <= a.row + a.rows;
  return b.rows == 1 || getRule(a.semantic).maxRows > 1;
}

static LogicalResult verifySignature(ArrayRef<ElementOp> ops, const ShaderInfo &info) {
  uint32_t distanceRows[4] = {};
  for (auto [i, constOp] : llvm::enumerate(ops)) {
    ElementOp op = constOp;
    const Element &element = op.getInfo();
    if (failed(verifyElement(op, info)))
      return failure();
    for (ElementOp earlier : ops.take_front(i)) {
      const Element &other = earlier.getInfo();
      if (other.stream != element.stream)
        continue;
      if (isSameValue(element, other))
        return emitAbout(op) << "is declared twice";
      if (element.isPacked(info.stage) && other.isPacked(info.stage) &&
          intersect(element.row, element.rows, other.row, other.rows) &&
          !(canShareRow(element, other) && canShareRow(other, element)))
        return emitAbout(op) << "cannot share a row with " << other.getSemanticName() << " so";
    }
    uint32_t &rows = distanceRows[element.stream];
    if (element.semantic == Semantic::ClipDistance || element.semantic == Semantic::CullDistance)
      rows |= llvm::maskTrailingOnes<uint32_t>(element.rows) << element.row;
    if (llvm::popcount(rows) > 2)
      return emitAbout(op) << "is in a third row of clip and cull distances";
  }
  return success();
}

static const Element *find(ArrayRef<ElementOp> ops, Semantic semantic) {
  for (ElementOp op : ops)
    if (op.getInfo().semantic == semantic)
      return &op.getInfo();
  return nullptr;
}

static LogicalResult verifyFactors(const Declarations &declarations) {
  auto countRows = [&](Semantic semantic) {
    const Element *element = find(declarations.getSignature(SignatureKind::Patch), semantic);
    return element ? element->rows : 0;
  };
  // Isolines have 2 and 0, triangles 3 and 1, and quads 4 and 2.
  unsigned inner = unsigned(declarations.info.domain) - unsigned(Domain::Isoline);
  if (countRows(Semantic::TessFactor) != inner + 2 ||
      countRows(Semantic::InsideTessFactor) != inner)
    return emitError(declarations.shader->getLoc(), "the domain needs ")
           << inner + 2 << " outer and " << inner << " inner tessellation factors";
  return success();
}

static LogicalResult verifyConservativeDepth(const Declarations &declarations) {
  ArrayRef<ElementOp> inputs = declarations.getSignature(SignatureKind::Input);
  auto isPerSample = [](ElementOp op) {
    return op.getInfo().semantic == Semantic::SampleIndex ||
           op.getInfo().interpolation >= Interpolation::LinearSample;
  };
  const Element *position = find(inputs, Semantic::Position);
  if (position && position->interpolation != Interpolation::Undefined &&
      position->interpolation != Interpolation::NoPerspectiveCentroid &&
      llvm::none_of(inputs, isPerSample) &&
      (declarations.has(SignatureKind::Output, Semantic::DepthLessEqual) ||
       declarations.has(SignatureKind::Output, Semantic::DepthGreaterEqual)))
    return emitError(declarations.shader->getLoc(),
                     "a conservative depth needs the position at the centroid or the sample");
  return success();
}

LogicalResult verifySignatures(const Declarations &declarations) {
  const ShaderInfo &info = declarations.info;
  for (ArrayRef<ElementOp> signature : declarations.signatures)
    if (failed(verifySignature(signature, info)))
      return failure();
  if (info.stage == Stage::Hull || info.stage == Stage::Domain)
    return verifyFactors(declarations);
  return verifyConservativeDepth(declarations);
}

} // namespace tepui::dxil
