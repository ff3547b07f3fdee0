// The limits of Direct3D 12 that a correct source shader can exceed.

#include "tepui/dialects/dxil/Rules.h"

using namespace mlir;

namespace tepui::dxil {

constexpr unsigned maxRows = 32;

static LogicalResult checkVersions(ShaderOp shader, const Usage &usage) {
  const ShaderInfo &info = shader.getInfo();
  if (usage.model > info.model)
    return emitError(usage.modelCause->getLoc())
           << usage.modelReason << " needs shader model " << stringifyEnum(usage.model) << ", not "
           << stringifyEnum(info.model);
  if (unsigned(info.model) > unsigned(info.validator))
    return emitError(shader.getLoc())
           << "shader model " << stringifyEnum(info.model) << " needs validator version 1."
           << unsigned(info.model) << ", not " << stringifyEnum(info.validator);
  if (CallOp call = usage.unavailable)
    return emitError(call.getLoc()) << "DXIL has no " << stringifyEnum(call.getOpcode()) << " in a "
                                    << stringifyEnum(info.stage) << " shader";
  return success();
}

static LogicalResult checkCompute(const Declarations &declarations, Location location) {
  auto [x, y, z] = declarations.info.threads;
  if (!x || !y || !z || x > 1024 || y > 1024 || z > 64 || x * y * z > 1024)
    return emitError(location) << "the group size " << x << "x" << y << "x" << z
                               << " is outside Direct3D's 1024x1024x64 and 1024 threads";
  uint32_t waveSize = declarations.info.waveSize;
  if (waveSize && (!llvm::has_single_bit(waveSize) || waveSize < 4 || waveSize > 128))
    return emitError(location) << "the wave size " << waveSize
                               << " is not a power of two from 4 to 128";
  uint64_t bytes = 0;
  for (ArrayOp op : declarations.globals)
    if (const Array &array = op.getInfo(); array.memory == Memory::Shared)
      bytes += uint64_t(array.length) * getBitWidth(array.type) / 8;
  if (bytes > 32768)
    return emitError(location) << bytes << " bytes of shared memory exceed Direct3D's 32768";
  return success();
}

static LogicalResult checkGeometry(const Declarations &declarations, Location location) {
  const ShaderInfo &info = declarations.info;
  uint64_t scalars = 0;
  for (ElementOp op : declarations.getSignature(SignatureKind::Output))
    scalars += uint64_t(op.getInfo().rows) * op.getInfo().columns;
  if (info.maxVertices > 1024 || info.maxVertices * scalars > 1024)
    return emitError(location) << info.maxVertices << " vertices of " << scalars
                               << " scalars exceed Direct3D's 1024 geometry shader outputs";
  if (!info.instances || info.instances > 32)
    return emitError(location) << "a geometry shader has 1 to 32 instances, not " << info.instances;
  if (info.streamMask > 15 || (info.streamMask > 1 && info.topology != Topology::Points))
    return emitError(location, "Direct3D has four streams, and all but the first need points");
  if (info.inputPrimitive == InputPrimitive::None || info.topology == Topology::None)
    return emitError(location, "a geometry shader needs an input and an output primitive");
  return success();
}

static LogicalResult checkTessellation(const ShaderInfo &info, Location location) {
  if (info.inputControlPoints > 32 || info.outputControlPoints > 32)
    return emitError(location, "a patch has at most 32 control points");
  if (info.domain == Domain::None ||
      (info.stage == Stage::Hull && (info.partitioning == Partitioning::None ||
                                     info.tessellatorOutput == TessellatorOutput::None)))
    return emitError(location, "the tessellator's domain, partitioning or output is missing");
  if (!(info.stage == Stage::Hull ? info.outputControlPoints : 1) || !info.inputControlPoints)
    return emitError(location, "a patch has at least one control point");
  if (info.stage == Stage::Hull && info.tessellatorOutput != TessellatorOutput::Point &&
      (info.tessellatorOutput == TessellatorOutput::Line) != (info.domain == Domain::Isoline))
    return emitError(location, "the tessellator makes lines of isolines, and of nothing else");
  return success();
}

static LogicalResult checkSignature(ArrayRef<ElementOp> elements, Stage stage) {
  struct Row {
    uint8_t columns = 0;
    Interpolation interpolation;
  } rows[4][maxRows];
  for (ElementOp op : elements) {
    const Element &element = op.getInfo();
    auto fail = [&] {
      return emitError(op.getLoc()) << element.getSemanticName() << element.index << " ";
    };
    uint64_t limit = element.semantic == Semantic::Target ? 8 : maxRows;
    if (!element.rows || !element.columns || element.row + uint64_t(element.rows) > limit ||
        element.column + uint64_t(element.columns) > 4 || element.stream > 3)
      return fail() << "is outside the signature's " << limit << " rows of 4 columns";
    if (failed(checkSemantic(op, stage)))
      return failure();
    if (!element.isPacked(stage))
      continue;
    unsigned mask = element.getColumnMask() << element.column;
    for (Row &row : MutableArrayRef(rows[element.stream]).slice(element.row, element.rows)) {
      if (row.columns & mask)
        return fail() << "overlaps another element of the signature";
      if (row.columns && row.interpolation != element.interpolation)
        return fail() << "shares a row with an element that is interpolated differently";
      row = {uint8_t(row.columns | mask), element.interpolation};
    }
  }
  return success();
}

static LogicalResult checkRanges(ArrayRef<ResourceOp> resources) {
  SmallVector<ResourceOp, 16> sorted(resources);
  auto getStart = [](ResourceOp op) {
    return std::pair(op.getInfo().space, op.getInfo().firstRegister);
  };
  llvm::sort(sorted, [&](ResourceOp a, ResourceOp b) {
    return getStart(a) != getStart(b) ? getStart(a) < getStart(b) : a->isBeforeInBlock(b);
  });
  const Resource *previous = nullptr;
  for (ResourceOp op : sorted) {
    const Resource &resource = op.getInfo();
    if (!resource.count || resource.getLastRegister() < resource.firstRegister)
      return emitError(op.getLoc()) << "'" << resource.name << "' has no valid range of registers";
    if (resource.size > 65536)
      return emitError(op.getLoc())
             << "the constant buffer '" << resource.name << "' is over 64 KB";
    if (previous && previous->space == resource.space &&
        previous->getLastRegister() >= resource.firstRegister)
      return emitError(op.getLoc())
             << "'" << previous->name << "' and '" << resource.name << "' both need register "
             << "tubs"[unsigned(resource.resourceClass)] << resource.firstRegister << " of space "
             << resource.space;
    previous = &resource;
  }
  return success();
}

LogicalResult checkLimits(const Declarations &declarations, const Usage &usage) {
  const ShaderInfo &info = declarations.info;
  Location location = declarations.shader->getLoc();
  if (failed(checkVersions(declarations.shader, usage)) ||
      (info.stage == Stage::Compute && failed(checkCompute(declarations, location))) ||
      (info.stage == Stage::Geometry && failed(checkGeometry(declarations, location))) ||
      ((info.stage == Stage::Hull || info.stage == Stage::Domain) &&
       failed(checkTessellation(info, location))))
    return failure();
  for (ArrayRef<ElementOp> signature : declarations.signatures)
    if (failed(checkSignature(signature, info.stage)))
      return failure();
  for (ArrayRef<ResourceOp> resources : declarations.resources)
    if (failed(checkRanges(resources)))
      return failure();
  return success();
}

} // namespace tepui::dxil
