// Geometry shaders read vertices from one ring, and write them to another for each stream.

#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Mode;
using tepui::nir::Primitive;

namespace tepui::r600 {

/// What the registers of the fixed-function units can hold.
static constexpr unsigned kMaxVertices = 1024, kMaxInvocations = 127, kMaxRingWords = 1 << 15;

static unsigned countInputVertices(nir::ShaderOp shader) {
  // clang-format off
  switch (shader.getInputPrimitive()) {
  case Primitive::Points: return 1;
  case Primitive::Lines: return 2;
  case Primitive::LinesAdjacency: return 4;
  case Primitive::TrianglesAdjacency: return 6;
  default: return 3;
  }
  // clang-format on
}

static LogicalResult describeGeometry(nir::ShaderOp shader, unsigned streams, Metadata &metadata) {
  Primitive output = shader.getOutputPrimitive();
  metadata.geometry = {countInputVertices(shader),
                       output == Primitive::LineStrip       ? Geometry::LineStrip
                       : output == Primitive::TriangleStrip ? Geometry::TriangleStrip
                                                            : Geometry::Points,
                       shader.getOutputVertices(), shader.getInvocations()};
  metadata.outputs.assign(streams, {});
  uint64_t words = 0;
  for (unsigned stream = 0; stream < streams; ++stream) {
    auto isInStream = [&](nir::VarOp var) {
      return var.getMode() == Mode::Output && var.getStream() == stream;
    };
    if (failed(describeItem(shader, isInStream, nullptr, metadata.outputs[stream])))
      return failure();
    words += uint64_t(metadata.outputs[stream].bytes / 4) * shader.getOutputVertices();
  }
  if (shader.getOutputVertices() > kMaxVertices || shader.getInvocations() > kMaxInvocations ||
      words >= kMaxRingWords)
    return emitError(shader.getLoc(), "a geometry shader for R600 chips has at most ")
           << kMaxInvocations << " invocations, which each emit at most " << kMaxVertices
           << " vertices and less than " << kMaxRingWords << " words";
  return success();
}

// emit_vertex -> EMIT_VERTEX(next); next += the vectors of a vertex
// The conversion writes the outputs that were stored just before to that place of the ring.
LogicalResult lowerEmits(nir::ShaderOp shader) {
  SmallVector<std::pair<Operation *, uint32_t>> ops;
  uint32_t last = 0;
  shader.walk([&](Operation *op) {
    auto emit = dyn_cast<nir::EmitVertexOp>(op);
    if (auto end = dyn_cast<nir::EndPrimitiveOp>(op); emit || end) {
      ops.push_back({op, emit ? emit.getStream() : end.getStream()});
      last = std::max(last, ops.back().second);
    }
  });
  if (last >= kStreams)
    return emitError(shader.getLoc(), "R600 chips have no stream ") << last;
  return describe(shader, [&](Metadata &metadata) {
    // A second run finds nothing to do.
    if (metadata.geometry && ops.empty())
      return success();
    if (failed(describeGeometry(shader, last + 1, metadata)))
      return failure();
    IRRewriter rewriter(OpBuilder::atBlockBegin(shader.getBody()));
    nir::Builder b(rewriter, shader.getLoc());
    SmallVector<Value, kStreams> places;
    for (unsigned stream = 0; stream <= last; ++stream) {
      places.push_back(nir::VarOp::create(rewriter, b.loc, b.getInt(32), Mode::Private));
      nir::store(b, places.back(), b.i32(0));
    }
    for (auto [op, stream] : ops) {
      rewriter.setInsertionPoint(op);
      b.loc = op->getLoc();
      Args args;
      if (isa<nir::EmitVertexOp>(op)) {
        args.push_back(nir::load(b, places[stream]));
        nir::store(b, places[stream],
                   b.iadd(args[0].value, metadata.outputs[stream].vectors.size()));
      }
      Instruction control(args.empty() ? CfOpcode::CUT_VERTEX : CfOpcode::EMIT_VERTEX);
      control.target = stream;
      emit<ControlOp>(b, control, {}, args);
      op->erase();
    }
    return success();
  });
}

Instruction fetchFromRing(uint32_t offset) {
  constexpr int32_t kFourFloats = 35;
  Instruction fetch(FetchOpcode::VFETCH);
  fetch.resource = kRingResource, fetch.base = offset, fetch.mask = 15;
  // Before Evergreen, the ring's resource has no format. This one passes all bits unchanged.
  fetch.format = kFourFloats;
  return fetch;
}

/// The word of the ring at which each vertex starts.
static SmallVector<Value, 6> readVertexPlaces(nir::Builder &b, unsigned count, bool rotates) {
  // R0.z, between the second and the third, is the primitive.
  auto read = [&](unsigned vertex) {
    unsigned word = vertex + (vertex > 1);
    return readRegister(b, b.getInt(32), word / 4, word % 4);
  };
  SmallVector<Value, 6> places;
  for (unsigned vertex = 0; vertex < count; ++vertex) {
    places.push_back(read(vertex));
    if (rotates && count == 6)
      places.back() = b.select(b.ieq(b.iand(b.systemValue(nir::SystemValue::PrimitiveId), 1), 0),
                               places.back(), read((vertex + 4) % count));
  }
  return places;
}

// load_io vertex(v) input[base + i] -> VFETCH(places[v] + 4 * i) at the place of `base`
LogicalResult lowerGeometryInputs(nir::ShaderOp shader, const Options &options) {
  auto isInput = [](nir::VarOp var) { return var.getMode() == Mode::Input; };
  if (failed(describe(shader, [&](Metadata &metadata) {
        return describeItem(shader, isInput, placeInRing, metadata.inputs.emplace());
      })))
    return failure();
  IRRewriter rewriter(OpBuilder::atBlockBegin(shader.getBody()));
  nir::Builder b(rewriter, shader.getLoc());
  SmallVector<Value, 6> places =
      readVertexPlaces(b, countInputVertices(shader), options.stripAdjacencyFix);
  shader.walk([&](nir::LoadIoOp op) {
    nir::VarOp var = nir::getVariable(op.getVar());
    std::optional<uint32_t> offset = placeInRing(getSemantic(var, op.getBase()));
    if (!isInput(var) || op.getAt() != nir::IoAt::Vertex || !offset || !hasWords(op.getType()))
      return;
    rewriter.setInsertionPoint(op);
    b.loc = op.getLoc();
    Value place = places[0];
    for (unsigned vertex = 1; vertex < places.size(); ++vertex)
      place = b.select(b.ieq(op.getWhere(), vertex), places[vertex], place);
    Value words = emitFour(b, fetchFromRing(*offset), b.getInt(32),
                           {b.iadd(place, b.ishl(op.getOffset(), 2))});
    rewriter.replaceOp(op, b.as(op.getType(), b.slice(words, op.getComponent(),
                                                      nir::getNumComponents(op.getType()))));
  });
  return success();
}

} // namespace tepui::r600
