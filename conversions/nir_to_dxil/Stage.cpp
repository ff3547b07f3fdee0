// Turns the execution modes of a shader into the state of its stage.

#include "tepui/conversions/nir_to_dxil/Steps.h"
#include "tepui/transforms/cl/Lowering.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using tepui::nir::Primitive;
using tepui::nir::ShaderFlags;

namespace tepui::dxil {

template <typename Key, typename Result>
static Result choose(Key key, std::initializer_list<std::pair<Key, Result>> choices,
                     Result otherwise) {
  for (auto [known, result] : choices)
    if (known == key)
      return result;
  return otherwise;
}

static void describeGeometry(nir::ShaderOp source, unsigned streams, ArrayRef<Element> elements,
                             ShaderInfo &info) {
  info.inputPrimitive = choose(source.getInputPrimitive(),
                               {{Primitive::Points, InputPrimitive::Point},
                                {Primitive::Lines, InputPrimitive::Line},
                                {Primitive::Triangles, InputPrimitive::Triangle},
                                {Primitive::LinesAdjacency, InputPrimitive::LineAdjacency},
                                {Primitive::TrianglesAdjacency, InputPrimitive::TriangleAdjacency}},
                               InputPrimitive::None);
  info.topology = choose(source.getOutputPrimitive(),
                         {{Primitive::Points, Topology::Points},
                          {Primitive::LineStrip, Topology::LineStrip},
                          {Primitive::TriangleStrip, Topology::TriangleStrip}},
                         Topology::None);
  info.maxVertices = source.getOutputVertices();
  info.instances = source.getInvocations();
  for (const Element &element : elements)
    streams |= (element.signature == SignatureKind::Output) << std::min(element.stream, 4u);
  info.streamMask = std::max(streams, 1u);
}

static void describeTessellator(nir::ShaderOp source, ShaderInfo &info) {
  info.outputControlPoints = source.getOutputVertices();
  info.partitioning = choose(source.getSpacing(),
                             {{nir::Spacing::FractionalEven, Partitioning::FractionalEven},
                              {nir::Spacing::FractionalOdd, Partitioning::FractionalOdd}},
                             Partitioning::Integer);
  // OpenGL's domain has its origin at the bottom, which reverses the winding.
  bool isClockwise = source.has(ShaderFlags::Clockwise) != source.has(ShaderFlags::Opengl);
  info.tessellatorOutput = source.has(ShaderFlags::PointMode) ? TessellatorOutput::Point
                           : info.domain == Domain::Isoline   ? TessellatorOutput::Line
                           : isClockwise                      ? TessellatorOutput::TriangleCW
                                                              : TessellatorOutput::TriangleCCW;
}

FailureOr<ShaderInfo> describeStage(nir::ShaderOp source, const Inventory &inventory,
                                    const Options &options, ArrayRef<Element> elements) {
  ShaderInfo info;
  // The name is also that of an LLVM function, where dots make reserved prefixes.
  info.name = source.getEntry().empty() ? "main" : source.getEntry();
  llvm::replace(info.name, '.', '_');
  llvm::replace(info.name, '\0', '_');
  info.validator = options.validator;
  if (options.provokingVertex > 2u || options.groupBase == Source::Native)
    return emitError(source.getLoc(),
                     "the provoking vertex is 0, 1 or 2, and Direct3D has no native base group");
  if (source.has(ShaderFlags::DenormPreserve | ShaderFlags::DenormFlush))
    info.denormals = source.has(ShaderFlags::DenormPreserve) ? Denormals::Preserve : Denormals::Ftz;
  switch (source.getStage()) {
  case nir::Stage::Vertex:
    info.stage = Stage::Vertex;
    break;
  case nir::Stage::TessControl:
    info.stage = Stage::Hull;
    info.domain = getDomain(source);
    info.inputControlPoints =
        getPatchSize(source, inventory.variables).value_or(source.getOutputVertices());
    describeTessellator(source, info);
    break;
  case nir::Stage::TessEval:
    info.stage = Stage::Domain;
    info.domain = getDomain(source);
    info.inputControlPoints = source.getOutputVertices();
    break;
  case nir::Stage::Geometry:
    info.stage = Stage::Geometry;
    describeGeometry(source, inventory.streams, elements, info);
    break;
  case nir::Stage::Fragment:
    if (source.has(ShaderFlags::PostDepthCoverage))
      return emitError(source.getLoc(), "DXIL cannot express post-depth coverage");
    info.earlyDepthStencil = source.has(ShaderFlags::EarlyFragmentTests);
    break;
  case nir::Stage::Kernel:
    return emitError(source.getLoc(), "a kernel needs cl-lower first");
  case nir::Stage::Compute:
    info.noRefactoring = opencl::wasKernel(source);
    info.stage = Stage::Compute;
    info.threads = {1, 1, 1};
    llvm::copy(source.getGroupSize().value_or(ArrayRef<int32_t>()), info.threads.begin());
    info.waveSize = source.getSubgroupSize();
    // Direct3D makes quads of consecutive threads only in a group of one dimension.
    if (auto [x, y, z] = info.threads;
        source.has(ShaderFlags::DerivativeLinear) && std::max({x, y, z}) <= 1024)
      info.threads = {x * y * z, 1, 1};
    break;
  }
  return info;
}

} // namespace tepui::dxil
