// Fetches vertices, assembles primitives, and runs the shaders that work on them.

#include "tepui/execution/pipeline/VertexStages.h"

#include "tepui/execution/pipeline/Tessellator.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace tepui::execution {

llvm::SmallVector<const Record *, 6> Mesh::getPrimitive(size_t primitive) const {
  llvm::SmallVector<const Record *, 6> result;
  for (uint32_t i = 0; i < verticesPerPrimitive; ++i)
    result.push_back(&vertices[indices[primitive * verticesPerPrimitive + i]]);
  return result;
}

/// Calls `visit(field, words, bytes)` for each field of a vertex and its place in a record.
template <typename VertexT, typename RecordT, typename Visit>
static void pairFields(VertexT &vertex, RecordT &record, Visit visit) {
  auto pair = [&](auto &field, uint32_t word) { visit(&field, &record.words[word], sizeof field); };
  pair(vertex.varyings, 0);
  pair(vertex.position, Record::Position);
  pair(vertex.clipDistance, Record::ClipDistance);
  pair(vertex.cullDistance, Record::CullDistance);
  pair(vertex.layer, Record::Layer);
  pair(vertex.viewport, Record::Viewport);
}

void capture(const Mesh &mesh, std::vector<Vertex> &captured) {
  for (uint32_t index : mesh.indices) {
    const Record &record = mesh.vertices[index];
    Vertex &vertex = captured.emplace_back();
    size_t next = 0;
    pairFields(vertex, record, [&](void *field, const uint32_t *words, size_t size) {
      std::memcpy(field, words, size);
      for (size_t i = 0; i < size / 4; ++i)
        vertex.unwritten[next++] = !record.written[words - record.words.data() + i];
    });
  }
}

/// The vertices of primitive `i` of a run of `count`, or none if the run is too short. See
/// "Primitive Topologies" in the Vulkan specification.
static llvm::SmallVector<uint32_t, 6> assemble(Topology topology, uint32_t patchVertices,
                                               uint32_t i, uint32_t count) {
  auto run = [](uint32_t first, uint32_t size) {
    return llvm::to_vector<6>(llvm::seq(first, first + size));
  };
  auto select = [&]() -> llvm::SmallVector<uint32_t, 6> {
    switch (topology) {
    case Topology::Points:
      return {i};
    case Topology::Lines:
      return run(2 * i, 2);
    case Topology::LineStrip:
      return run(i, 2);
    case Topology::Triangles:
      return run(3 * i, 3);
    case Topology::TriangleStrip:
      return {i, i + 1 + i % 2, i + 2 - i % 2};
    case Topology::TriangleFan:
      return {i + 1, i + 2, 0};
    case Topology::LinesWithAdjacency:
      return run(4 * i, 4);
    case Topology::LineStripWithAdjacency:
      return run(i, 4);
    case Topology::TrianglesWithAdjacency:
      return run(6 * i, 6);
    case Topology::TriangleStripWithAdjacency: {
      uint32_t v = 2 * i, before = i ? v - 2 : 1, after = v + 7 < count ? v + 6 : v + 5;
      if (i % 2)
        return {v, v + 3, v + 4, after, v + 2, before};
      return {v, before, v + 2, after, v + 4, v + 3};
    }
    case Topology::Patches:
      return run(patchVertices * i, patchVertices);
    }
    llvm_unreachable("not a topology");
  };
  llvm::SmallVector<uint32_t, 6> vertices = select();
  if (llvm::any_of(vertices, [&](uint32_t vertex) { return vertex >= count; }))
    vertices.clear();
  return vertices;
}

/// Adds a run of vertices to a mesh, with the primitives that they form.
static void addRun(Mesh &mesh, llvm::ArrayRef<Record> run, Topology topology,
                   uint32_t patchVertices = 0) {
  for (uint32_t i = 0;; ++i) {
    llvm::SmallVector<uint32_t, 6> primitive = assemble(topology, patchVertices, i, run.size());
    if (primitive.empty())
      break;
    mesh.verticesPerPrimitive = primitive.size();
    mesh.ids.push_back(i);
    for (uint32_t vertex : primitive)
      mesh.indices.push_back(mesh.vertices.size() + vertex);
  }
  llvm::append_range(mesh.vertices, run);
}

Outcome runInWaves(StageRunner &shader, llvm::MutableArrayRef<Invocation> invocations) {
  for (size_t first = 0; first < invocations.size(); first += shader.info.waveSize)
    TEPUI_TRY(shader.run(invocations.drop_front(first).take_front(shader.info.waveSize)));
  return Outcome::pass();
}

static Record fetchVertex(const Draw &command, Resources &resources, uint32_t vertex,
                          uint32_t instance) {
  Record record;
  for (const VertexAttribute &attribute : command.attributes) {
    uint32_t element =
        attribute.perInstance ? command.firstInstance + instance : command.firstVertex + vertex;
    View view(
        {attribute.buffer, attribute.offset + element * attribute.stride, ~0u, attribute.format},
        resources);
    if (attribute.location < kMaxLocations)
      llvm::copy(view.load({ImageShape::Buffer}, {}),
                 &record.words[size_t(4) * attribute.location]);
  }
  return record;
}

Outcome runVertexShader(StageRunner *shader, const Draw &command, Resources &resources,
                        uint32_t instance, Mesh &mesh) {
  std::vector<Record> outputs(shader ? command.vertexCount : command.vertices.size());
  if (shader) {
    std::vector<Record> attributes(outputs.size());
    std::vector<const Record *> inputs(outputs.size());
    std::vector<Invocation> invocations(outputs.size());
    for (auto [i, invocation] : llvm::enumerate(invocations)) {
      attributes[i] = fetchVertex(command, resources, i, instance);
      invocation.inputs = inputs[i] = &attributes[i];
      invocation.inputsAreAttributes = true;
      invocation.outputs = outputs[i];
      invocation.vertexId = i;
      invocation.instanceId = instance;
    }
    TEPUI_TRY(runInWaves(*shader, invocations));
  } else {
    for (auto [vertex, record] : llvm::zip(command.vertices, outputs))
      pairFields(vertex, record, [](const void *field, void *words, size_t size) {
        std::memcpy(words, field, size);
      });
  }
  addRun(mesh, outputs, command.topology, command.patchVertices);
  return Outcome::pass();
}

/// A record takes 700 bytes, and two stages can each multiply their number by thousands.
static Outcome checkSize(const Mesh &mesh) {
  constexpr size_t kMaxVertices = 1 << 18;
  if (mesh.vertices.size() <= kMaxVertices)
    return Outcome::pass();
  return Outcome::skip("a draw makes more than " + llvm::Twine(kMaxVertices) + " vertices");
}

static TessellationMode merge(const TessellationMode &a, const TessellationMode &b) {
  return {std::max(a.domain, b.domain), std::max(a.spacing, b.spacing), a.clockwise || b.clockwise,
          a.points || b.points};
}

Outcome runTessellation(StageRunner &control, StageRunner &evaluation, Mesh &mesh) {
  TessellationMode mode = merge(control.info.tessellation, evaluation.info.tessellation);
  uint32_t pointCount =
      control.info.outputVertices ? control.info.outputVertices : evaluation.info.outputVertices;
  if (mode.domain == TessellationMode::NoDomain)
    return Outcome::fail("neither tessellation shader names a domain");

  Mesh result;
  for (size_t i = 0; i < mesh.size(); ++i) {
    Record patch;
    Invocation common;
    common.patch = &patch;
    common.primitiveId = mesh.ids[i];

    llvm::SmallVector<const Record *, 6> inputs = mesh.getPrimitive(i);
    std::vector<Record> points(pointCount);
    std::vector<Invocation> invocations(pointCount, common);
    for (auto [index, invocation] : llvm::enumerate(invocations)) {
      invocation.inputs = inputs;
      invocation.outputs = points;
      invocation.index = index;
    }
    TEPUI_TRY(control.run(invocations));

    Tessellation pattern = tessellate(mode, patch);
    inputs = llvm::to_vector<6>(llvm::make_pointer_range(std::as_const(points)));
    size_t first = result.vertices.size();
    result.vertices.resize(first + pattern.points.size());
    invocations.assign(pattern.points.size(), common);
    for (auto [index, invocation] : llvm::enumerate(invocations)) {
      invocation.inputs = inputs;
      invocation.outputs = result.vertices[first + index];
      invocation.tessCoord = pattern.points[index];
    }
    TEPUI_TRY(runInWaves(evaluation, invocations));

    result.verticesPerPrimitive = pattern.verticesPerPrimitive;
    for (uint32_t index : pattern.indices)
      result.indices.push_back(first + index);
    result.ids.resize(result.indices.size() / pattern.verticesPerPrimitive, mesh.ids[i]);
    TEPUI_TRY(checkSize(result));
  }
  mesh = std::move(result);
  return Outcome::pass();
}

/// Runs `count` of the invocations that a mesh needs, from `first` on.
static Outcome runGeometryWave(StageRunner &shader, const Mesh &mesh, size_t first, size_t count,
                               Mesh &result) {
  struct Run {
    llvm::SmallVector<const Record *, 6> inputs;
    Record output;
    std::vector<std::vector<Record>> strips = std::vector<std::vector<Record>>(1);
  };
  std::vector<Run> runs(count);
  std::vector<Invocation> invocations(runs.size());
  for (auto [i, run, invocation] : llvm::enumerate(runs, invocations)) {
    size_t primitive = (first + i) / shader.info.geometryInstances;
    invocation.inputs = run.inputs = mesh.getPrimitive(primitive);
    invocation.outputs = run.output;
    invocation.strips = &run.strips;
    invocation.primitiveId = mesh.ids[primitive];
    invocation.index = (first + i) % shader.info.geometryInstances;
  }
  TEPUI_TRY(shader.run(invocations));
  for (const Run &run : runs) {
    size_t room = shader.info.outputVertices;
    for (llvm::ArrayRef<Record> strip : run.strips) {
      addRun(result, strip.take_front(room), shader.info.geometryOutput);
      room -= std::min(room, strip.size());
    }
  }
  return checkSize(result);
}

Outcome runGeometryShader(StageRunner &shader, Mesh &mesh) {
  Mesh result;
  size_t total = mesh.size() * shader.info.geometryInstances, size = shader.info.waveSize;
  for (size_t first = 0; first < total; first += size)
    TEPUI_TRY(runGeometryWave(shader, mesh, first, std::min(size, total - first), result));
  for (auto [i, id] : llvm::enumerate(result.ids))
    id = result.getPrimitive(i).front()->words[Record::PrimitiveId];
  mesh = std::move(result);
  return Outcome::pass();
}

void dropAdjacency(Mesh &mesh) {
  uint32_t size = mesh.verticesPerPrimitive;
  if (size <= 3)
    return;
  std::vector<uint32_t> kept;
  for (auto [i, index] : llvm::enumerate(mesh.indices))
    if (size == 4 ? i % 4 == 1 || i % 4 == 2 : i % 2 == 0)
      kept.push_back(index);
  mesh.indices = std::move(kept);
  mesh.verticesPerPrimitive = size / 2;
}

} // namespace tepui::execution
