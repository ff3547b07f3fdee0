// Puts an object together from the programs of a shader, its fetch shader and its copy shader.

#include "tepui/targets/r600/Export.h"
#include "tepui/targets/r600/Check.h"
#include "tepui/targets/r600/Encoding.h"
#include "tepui/targets/r600/Exporter.h"
#include "tepui/targets/r600/FetchShader.h"
#include "tepui/targets/r600/Object.h"

using namespace mlir;

namespace tepui::r600 {

static LogicalResult encodeInto(std::vector<uint32_t> &code, const Program &program,
                                ShaderOp shader) {
  if (llvm::Error error = encode(program, shader.getChip()).moveInto(code))
    return emitError(shader.getLoc(), toString(std::move(error)));
  return success();
}

static LogicalResult exportCode(ShaderOp shader, bool checks, std::vector<uint32_t> &code,
                                Statistics *statistics = nullptr) {
  Exporter exporter(shader, checks);
  if (failed(exporter.run()))
    return failure();
  // The hardware loads R0 and R1 of a geometry shader, whether or not they are read.
  Metadata &metadata = shader.getMetadata();
  metadata.gprs = std::max(metadata.gprs, metadata.geometry ? 2u : 0u);
  if (llvm::Error error = checks ? check(exporter.program, metadata) : llvm::Error::success())
    return emitError(shader.getLoc(), "the checker rejects the code: ")
           << toString(std::move(error));
  if (failed(encodeInto(code, exporter.program, shader)))
    return failure();
  if (statistics)
    *statistics = {unsigned(code.size()), metadata.gprs, exporter.groups};
  return success();
}

static LogicalResult exportFetchShader(ShaderOp shader, std::vector<uint32_t> &code) {
  Options options;
  mlir::Attribute given = shader->getDiscardableAttr(kOptionsName);
  if (given && failed(fromAttribute(given, options, [&] { return emitError(shader.getLoc()); })))
    return failure();
  if (options.vertexLayout.empty())
    return success();
  llvm::Expected<Program> program =
      buildFetchShader(shader.getMetadata().attributes, options.vertexLayout, shader.getChip());
  if (!program)
    return emitError(shader.getLoc(), toString(program.takeError()));
  return encodeInto(code, *program, shader);
}

LogicalResult exportObject(ShaderOp shader, SmallVectorImpl<char> &file, bool checks,
                           Statistics *statistics) {
  Object object;
  if (failed(exportCode(shader, checks, object.code, statistics)) ||
      failed(exportFetchShader(shader, object.fetchShader)))
    return failure();
  if (shader.getMetadata().stage == ShaderStage::Geometry) {
    auto copy = dyn_cast_if_present<ShaderOp>(shader->getNextNode());
    if (!copy || hasOwnObject(copy))
      return emitError(shader.getLoc(), "the shader needs r600-geometry-copy-shader");
    if (failed(exportCode(copy, checks, object.copyShader)))
      return failure();
    shader.getMetadata().copyShader = {copy.getMetadata()};
  }
  object.metadata = shader.getMetadata();
  writeObject(object, file);
  return success();
}

} // namespace tepui::r600
