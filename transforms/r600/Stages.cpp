// The options of a shader, and the names and places of what passes between stages.

#include "tepui/transforms/r600/Stages.h"
#include "tepui/transforms/nir/Patterns.h"

#include <set>

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::Stage;

namespace tepui::r600 {

static constexpr StringLiteral kMetadataName = "r600.metadata";

FailureOr<Options> getOptions(nir::ShaderOp shader) {
  Options options;
  mlir::Attribute given = shader->getDiscardableAttr(kOptionsName);
  if (!given && shader->getParentOp())
    given = shader->getParentOp()->getDiscardableAttr(kOptionsName);
  if (!given)
    return options;
  auto report = [&] { return emitError(shader.getLoc()); };
  if (failed(fromAttribute(given, options, report)))
    return failure();
  if (shader.getStage() != Stage::Vertex && shader.getStage() != Stage::TessEval)
    options.role = Role::Rasterizer;
  if (options.role == Role::Copy ||
      (options.role == Role::Local && shader.getStage() == Stage::TessEval))
    return report() << "a " << stringifyEnum(shader.getStage()) << " shader cannot have the role '"
                    << (options.role == Role::Copy ? "copy'" : "local'");
  return options;
}

FailureOr<Metadata> getDescription(nir::ShaderOp shader) {
  ShaderInfo info;
  mlir::Attribute known = shader->getDiscardableAttr(kMetadataName);
  if (known && failed(fromAttribute(known, info, [&] { return emitError(shader.getLoc()); })))
    return failure();
  return std::move(info.metadata);
}

LogicalResult describe(nir::ShaderOp shader, function_ref<LogicalResult(Metadata &)> change) {
  FailureOr<Metadata> metadata = getDescription(shader);
  if (failed(metadata) || failed(change(*metadata)))
    return failure();
  shader->setDiscardableAttr(kMetadataName,
                             toAttribute(shader.getContext(), ShaderInfo{std::move(*metadata)}));
  return success();
}

LogicalResult prepareStage(nir::ShaderOp shader, const Options &options, bool isPlain) {
  bool hasClipVertex = false, hasCounters = false, hasUniforms = false, hasOpenArrays = false;
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    hasClipVertex |= var.getBuiltin() == Builtin::ClipVertex;
    hasCounters |= var.getMode() == nir::Mode::AtomicCounter;
    hasUniforms |= var.getMode() == nir::Mode::Uniform;
    hasOpenArrays |=
        isa<nir::ArrayType>(var.getPointee()) && !nir::getNumElements(var.getPointee());
  }
  if (hasOpenArrays)
    sizeDescriptorArrays(shader);
  if (hasClipVertex)
    lowerClipVertex(shader, options);
  if (shader.getStage() < Stage::Compute)
    vectorizeIo(shader, isPlain);
  return failure(failed(describeStreamOutput(shader, options)) ||
                 (shader.getStage() == Stage::Geometry && failed(lowerEmits(shader))) ||
                 (hasCounters && failed(placeCounters(shader, options.firstCounter))) ||
                 (hasUniforms && failed(lowerLooseUniforms(shader))));
}

bool passesThroughMemory(nir::ShaderOp shader, const Options &options) {
  return options.role == Role::Local ||
         (shader.getStage() >= Stage::TessControl && shader.getStage() <= Stage::Geometry);
}

uint32_t getSemantic(nir::VarOp var, uint32_t slot) {
  auto among = [&](uint32_t first, uint32_t count = 1) { return slot < count ? first + slot : 0; };
  // clang-format off
  switch (var.getBuiltin()) {
  case Builtin::None:
    return among(var.has(nir::VarFlags::Patch) ? kSemanticPatchLocation0 : kSemanticLocation0,
                 kLocations);
  case Builtin::Position: return among(kSemanticPosition);
  case Builtin::PointSize: return among(kSemanticPointSize);
  case Builtin::ClipVertex: return among(kSemanticClipVertex);
  case Builtin::ClipDistance:
  case Builtin::CullDistance: return among(kSemanticClipDistance0, 2);
  case Builtin::Layer: return among(kSemanticLayer);
  case Builtin::ViewportIndex: return among(kSemanticViewport);
  case Builtin::PrimitiveId: return among(kSemanticPrimitiveId);
  case Builtin::TessLevelOuter: return among(kSemanticOuterLevels);
  case Builtin::TessLevelInner: return among(kSemanticInnerLevels);
  default: return 0;
  }
  // clang-format on
}

uint32_t getDistanceMask(nir::VarOp var) {
  Type type = var.getPointee();
  uint32_t count =
      nir::getNumElements(var.has(nir::VarFlags::PerVertex) ? nir::getElementType(type) : type);
  return llvm::maskTrailingOnes<uint32_t>(std::min(count, kMaxDistances))
         << (4 * var.getDriverLocation() + var.getComponent()) % kMaxDistances;
}

/// The clip vertex is the last built-in, and the locations follow it.
static std::optional<uint32_t> place(uint32_t semantic, uint32_t clipVertex) {
  auto at = [](uint32_t vector) { return kVectorBytes * vector; };
  if (semantic >= kSemanticPatchLocation0)
    return at(2 + semantic - kSemanticPatchLocation0);
  if (semantic >= kSemanticLocation0)
    return at(clipVertex + 1 + semantic - kSemanticLocation0);
  // clang-format off
  switch (semantic) {
  case kSemanticPosition:
  case kSemanticOuterLevels: return at(0);
  case kSemanticPointSize:
  case kSemanticInnerLevels: return at(1);
  case kSemanticClipDistance0: return at(2);
  case kSemanticClipDistance1: return at(3);
  case kSemanticClipVertex: return at(clipVertex);
  default: return std::nullopt;
  }
  // clang-format on
}

std::optional<uint32_t> placeInRing(uint32_t semantic) { return place(semantic, 4); }
// Mesa has four vectors of colours there.
std::optional<uint32_t> placeInLocalShare(uint32_t semantic) { return place(semantic, 8); }

LogicalResult describeItem(nir::ShaderOp shader, function_ref<bool(nir::VarOp)> wanted,
                           Placement place, Item &item) {
  std::set<uint32_t> semantics;
  uint32_t clipMask = 0;
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    if (var.use_empty() || !wanted(var))
      continue;
    for (uint32_t i = 0, size = nir::getSize(var, nir::Unit::Slots); i < size; ++i) {
      uint32_t slot = var.getDriverLocation() + i, semantic = getSemantic(var, slot);
      if (!semantic)
        return emitError(var.getLoc(), "R600 chips cannot pass ")
               << (var.getBuiltin() == Builtin::None ? "location " + Twine(slot)
                                                     : "this " + stringifyEnum(var.getBuiltin()))
               << " between stages";
      semantics.insert(semantic);
    }
    clipMask |= var.getBuiltin() == Builtin::ClipDistance ? getDistanceMask(var) : 0;
    item.cullMask |= var.getBuiltin() == Builtin::CullDistance ? getDistanceMask(var) : 0;
    if (clipMask & item.cullMask)
      return emitError(var.getLoc(), "R600 chips cannot pass more than 8 clip and cull distances");
  }
  for (uint32_t semantic : semantics) {
    if (std::optional<uint32_t> offset = place ? place(semantic) : item.bytes) {
      item.vectors.push_back({semantic, *offset});
      item.bytes = std::max(item.bytes, *offset + kVectorBytes);
    }
  }
  return success();
}

} // namespace tepui::r600
