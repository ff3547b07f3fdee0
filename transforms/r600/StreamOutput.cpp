// Lists the words that stream output captures, as the decorations of the outputs say.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

/// The register of a buffer's stride counts words in ten bits.
constexpr uint32_t kMaxStride = 4092;

/// Goes through one variable. In the buffer, each scalar follows the last at a multiple of its
/// size.
struct Capture {
  /// Gives what stands in the way, if anything does.
  StringRef add(Type type) {
    if (var.has(nir::VarFlags::Compact))
      return addScalars(nir::getElementType(type), nir::getNumElements(type));
    if (nir::isNumeric(type))
      return addScalars(nir::getScalarType(type), nir::getNumComponents(type));
    uint32_t align = nir::getExtent(type).align;
    offset = llvm::alignTo(offset, align);
    for (uint32_t i = 0; i < nir::getNumElements(type); ++i)
      if (StringRef obstacle = add(nir::getElementType(type, i)); !obstacle.empty())
        return obstacle;
    offset = llvm::alignTo(offset, align);
    return "";
  }

  StringRef addScalars(Type scalar, uint32_t count) {
    if (!scalar.isIntOrFloat() || nir::getWidth(scalar) < 32)
      return "values of fewer than 32 bits";
    uint32_t words = nir::getWidth(scalar) / 32, column = var.getComponent();
    offset = llvm::alignTo(offset, 4 * words);
    for (uint32_t end = column + words * count; column < end; ++column, offset += 4) {
      uint32_t semantic = getSemantic(var, slot + column / 4);
      if (!semantic || offset + 4 > stride)
        return semantic ? "an output beyond the stride of its buffer" : "this output";
      if (column == var.getComponent() || column % 4 == 0)
        outputs.push_back({semantic, column % 4, 0, var.getStream(), var.getXfbBuffer(),
                           uint32_t(offset), stride});
      ++outputs.back().count;
    }
    slot += llvm::divideCeil(column, 4);
    return "";
  }

  nir::VarOp var;
  uint32_t stride;
  std::vector<StreamOutput> &outputs;
  uint32_t slot = var.getDriverLocation();
  uint64_t offset = var.getOffset();
};

} // namespace

static StringRef capture(nir::VarOp var, ArrayRef<uint32_t> strides, Metadata &metadata) {
  // The offsets of an array of blocks are in its type, and each element has a buffer of its own.
  auto block = dyn_cast<nir::StructType>(nir::stripArrays(var.getPointee()));
  if (var.getOffset() == nir::kNone)
    return block && !block.getOffsets().empty() ? "an array of blocks" : "";
  if (var.getXfbBuffer() >= kStreamBuffers || var.getStream() >= kStreams)
    return "more than 4 buffers or streams";
  if (strides[var.getXfbBuffer()] > kMaxStride)
    return "more than 4092 bytes of a vertex";
  return Capture{var, strides[var.getXfbBuffer()], metadata.streamOutputs}.add(var.getPointee());
}

LogicalResult describeStreamOutput(nir::ShaderOp shader, const Options &options) {
  if (!shader.has(nir::ShaderFlags::TransformFeedback) || options.role != Role::Rasterizer ||
      shader.getStage() == nir::Stage::TessControl || shader.getStage() > nir::Stage::Geometry)
    return success();
  SmallVector<nir::VarOp> captured;
  std::array<uint32_t, kStreamBuffers> strides = {};
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    if (var.getMode() != nir::Mode::Output || var.getXfbBuffer() == nir::kNone)
      continue;
    captured.push_back(var);
    if (var.getXfbBuffer() < kStreamBuffers)
      strides[var.getXfbBuffer()] = std::max(strides[var.getXfbBuffer()], var.getXfbStride());
  }
  return describe(shader, [&](Metadata &metadata) -> LogicalResult {
    metadata.streamOutputs.clear();
    for (nir::VarOp var : captured)
      if (StringRef obstacle = capture(var, strides, metadata); !obstacle.empty())
        return emitError(var.getLoc(), "stream output on R600 chips cannot capture ") << obstacle;
    return success();
  });
}

} // namespace tepui::r600
