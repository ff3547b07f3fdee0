// Turns OpenGL's clip vertex into its distances from the eight user planes.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::Stage;

namespace tepui::r600 {

// distances[i] = dot(vertex, planes[i])
static void storeDistances(nir::Builder &b, nir::VarOp vertex, nir::VarOp distances) {
  Value point = nir::load(b, vertex);
  for (unsigned i = 0; i < kMaxDistances; ++i) {
    Value plane = b.map(4, [&](unsigned channel) {
      return readDriverConstant(b, b.getFloat(32), DriverConstant::ClipPlanes, 4 * i + channel);
    });
    nir::store(b, nir::deref(b, distances, b.i32(i)), b.fdot(point, plane));
  }
}

void lowerClipVertex(nir::ShaderOp shader, const Options &options) {
  if (shader.getStage() == Stage::TessControl || shader.getStage() > Stage::Geometry ||
      options.role != Role::Rasterizer)
    return;
  nir::VarOp vertex;
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    if (var.getMode() != nir::Mode::Output || (var.use_empty() && !var.isInitialized()))
      continue;
    // A shader's own distances come first.
    if (var.getBuiltin() == Builtin::ClipDistance)
      return;
    if (var.getBuiltin() == Builtin::ClipVertex)
      vertex = var;
  }
  IRRewriter rewriter(shader.getContext());
  nir::Builder b(rewriter, vertex ? vertex.getLoc() : shader.getLoc());
  if (!vertex || vertex.getPointee() != nir::getVectorType(b.getFloat(32), 4))
    return;
  vertex->moveBefore(&shader.getBody()->front());
  rewriter.setInsertionPoint(vertex);
  Type type = nir::ArrayType::get(b.getContext(), b.getFloat(32), kMaxDistances, 0, 0);
  auto distances = nir::VarOp::create(rewriter, b.loc, type, nir::Mode::Output);
  distances.setBuiltin(Builtin::ClipDistance);
  distances.setFlags(nir::VarFlags::Compact);
  shader.walk([&](Operation *op) {
    auto emit = dyn_cast<nir::EmitVertexOp>(op);
    if (shader.getStage() == Stage::Geometry
            ? emit && emit.getStream() == 0
            : isa<nir::ReturnOp>(op) && !op->getParentOfType<nir::FuncOp>()) {
      rewriter.setInsertionPoint(op);
      storeDistances(b, vertex, distances);
    }
  });
}

} // namespace tepui::r600
