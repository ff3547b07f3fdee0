// Writes neighbouring stages in GLSL, with a variable for each vector of the interface.

#include "tepui/execution/spirv/Neighbors.h"

#include "tepui/execution/spirv/Layout.h"
#include "tepui/execution/spirv/Tools.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using spv::StorageClass;

namespace tepui::execution::spirv {

static std::string getTypeName(const Varying &varying) {
  char prefix = "uif"[varying.scalar.kind];
  unsigned bits = 8 * varying.scalar.bytes;
  if (varying.count > 1)
    return formatv("{0}{1}vec{2}", prefix, bits, varying.count);
  return formatv("{0}{1}_t", prefix == 'f' ? "float" : prefix == 'i' ? "int" : "uint", bits);
}

static std::string declare(const Varying &varying, llvm::StringRef qualifier, llvm::StringRef name,
                           llvm::StringRef suffix = "") {
  std::string component =
      varying.component ? formatv(", component={0}", varying.component).str() : "";
  return formatv("layout(location={0}{1}) {2} {3} {4}{5}{6};\n", varying.location, component,
                 qualifier, getTypeName(varying), name, varying.firstWord(), suffix);
}

static Outcome compile(Stage stage, const std::string &globals, const std::string &body,
                       Shader &shader) {
  shader.stage = stage;
  return compileGlsl("#version 450\n"
                     "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" +
                         globals + "void main() {\n" + body + "}\n",
                     {}, shader);
}

/// Attribute 0 is the position, and attribute i + 1 the i-th of these locations.
static std::vector<uint32_t> getInputLocations(const Module &consumer) {
  std::set<uint32_t> locations;
  for (const Varying &varying : getVaryings(consumer, StorageClass::Input))
    for (uint32_t word = 0; word < varying.count * varying.wordsEach(); ++word)
      locations.insert((varying.firstWord() + word) / 4);
  return {locations.begin(), locations.end()};
}

Outcome makeVertexShader(const Module &consumer, Shader &shader) {
  std::string globals = "layout(location=0) in vec4 position;\n";
  std::string body = "gl_Position = position;\n";
  for (auto [index, location] : llvm::enumerate(getInputLocations(consumer))) {
    if (location >= kMaxLocations)
      return Outcome::skip(formatv("location {0} is too high", location));
    globals += formatv("layout(location={0}) in uvec4 a{1};\n", index + 1, location);
  }
  auto word = [](uint32_t index) { return formatv("a{0}[{1}]", index / 4, index % 4).str(); };
  for (const Varying &varying : getVaryings(consumer, StorageClass::Input)) {
    globals += declare(varying, "out", "o");
    body += formatv("o{0} = {1}(", varying.firstWord(), getTypeName(varying));
    for (uint32_t i = 0; i < varying.count; ++i) {
      uint32_t first = varying.firstWord() + i * varying.wordsEach();
      std::string bits = word(first);
      bool isFloat = varying.scalar.isFloat();
      if (varying.scalar.bytes == 8)
        bits = formatv("pack{0}2x32(uvec2({1}, {2}))", isFloat ? "Double" : "Uint", bits,
                       word(first + 1));
      else if (isFloat)
        bits = (varying.scalar.bytes == 4 ? "uintBitsToFloat(" : "unpackHalf2x16(") + bits + ").x";
      body += bits + (i + 1 < varying.count ? ", " : ");\n");
    }
  }
  return compile(Stage::Vertex, globals, body, shader);
}

void feedVertexShader(const Module &consumer, Draw &draw, Resources &resources) {
  ResourceId buffer = resources.buffers.size();
  auto *bytes = reinterpret_cast<const uint8_t *>(draw.vertices.data());
  resources.buffers.emplace_back(bytes, bytes + draw.vertices.size() * sizeof(Vertex));
  draw.vertices.clear();
  draw.firstVertex = 0;
  draw.attributes = {
      {0, Format::R32G32B32A32_SFLOAT, buffer, offsetof(Vertex, position), sizeof(Vertex)}};
  for (uint32_t location : getInputLocations(consumer))
    draw.attributes.push_back({uint32_t(draw.attributes.size()), Format::R32G32B32A32_UINT, buffer,
                               uint32_t(offsetof(Vertex, varyings) + 16 * location),
                               sizeof(Vertex)});
}

uint32_t getOutputVertices(const Module &tessellation) {
  auto declared = tessellation.modes.find(spv::ExecutionMode::OutputVertices);
  if (declared != tessellation.modes.end())
    return declared->second[0];
  return tessellation.modes.count(spv::ExecutionMode::Triangles) ? 3 : 4;
}

Outcome makeControlShader(const Module &evaluation, Shader &shader) {
  std::string globals = formatv("layout(vertices={0}) out;\n", getOutputVertices(evaluation));
  std::string body = "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;\n"
                     "gl_TessLevelOuter = float[](1, 1, 1, 1);\n"
                     "gl_TessLevelInner = float[](1, 1);\n";
  for (const Varying &varying : getVaryings(evaluation, StorageClass::Input)) {
    globals += declare(varying, "in", "i", "[]") + declare(varying, "out", "o", "[]");
    body += formatv("o{0}[gl_InvocationID] = i{0}[gl_InvocationID];\n", varying.firstWord());
  }
  for (const Varying &varying : getVaryings(evaluation, StorageClass::Input, /*patch=*/true)) {
    globals += declare(varying, "patch out", "o");
    body += formatv("o{0} = {1}(abs(gl_in[0].gl_Position[{2}]));\n", varying.firstWord(),
                    getTypeName(varying), varying.location % 4);
  }
  TEPUI_TRY(compile(Stage::TessControl, globals, body, shader));
  // HLSL leaves to the control shader what GLSL cannot say there.
  using Mode = spv::ExecutionMode;
  auto declareOneOf = [&](std::initializer_list<Mode> modes) {
    if (llvm::none_of(modes, [&](Mode mode) { return evaluation.modes.count(mode); }))
      insertInstruction(shader.spirv, spv::Op::OpExecutionMode,
                        {Module(shader).function, uint32_t(*modes.begin())});
  };
  declareOneOf({Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd});
  declareOneOf({Mode::VertexOrderCw, Mode::VertexOrderCcw});
  return Outcome::pass();
}

Outcome makeEvaluationShader(const Module &control, Shader &shader) {
  using Mode = spv::ExecutionMode;
  auto has = [&](Mode mode) { return control.modes.count(mode) != 0; };
  // Without a declared domain, triangles need the fewest levels to have been written.
  std::string globals = formatv("layout({0}, {1}_spacing, {2}) in;\n",
                                has(Mode::Quads)      ? "quads"
                                : has(Mode::Isolines) ? "isolines"
                                                      : "triangles",
                                has(Mode::SpacingFractionalOdd)    ? "fractional_odd"
                                : has(Mode::SpacingFractionalEven) ? "fractional_even"
                                                                   : "equal",
                                has(Mode::VertexOrderCw) ? "cw" : "ccw");
  // Each corner of the domain shows one control point. The tessellator's other vertices show the
  // same ones, so the set of vertices is the same whatever the levels are.
  std::string body = "int point = int(gl_TessCoord.x == 1) + 2 * int(gl_TessCoord.y == 1);\n"
                     "point %= " +
                     std::to_string(getOutputVertices(control)) +
                     ";\n"
                     "gl_Position = vec4(gl_TessLevelOuter[0], gl_TessLevelOuter[1], 0, 0);\n";
  if (!has(Mode::Isolines))
    body += "gl_Position.zw = vec2(gl_TessLevelOuter[2], gl_TessLevelInner[0]);\n";
  for (bool patch : {false, true}) {
    for (const Varying &varying : getVaryings(control, StorageClass::Output, patch)) {
      globals += declare(varying, patch ? "patch in" : "in", "i", patch ? "" : "[]") +
                 declare(varying, "out", "o");
      body += formatv("o{0} = i{0}{1};\n", varying.firstWord(), patch ? "" : "[point]");
    }
  }
  return compile(Stage::TessEvaluation, globals, body, shader);
}

Outcome makeWideningShader(const Module &vertex, Shader &shader) {
  std::string globals = "layout(points) in;\nlayout(points, max_vertices=1) out;\n";
  std::string body = "gl_Position = gl_in[0].gl_Position;\n";
  for (Varying varying : getVaryings(vertex, StorageClass::Output)) {
    globals += declare(varying, "in", "i", "[]");
    varying.scalar.bytes = std::max<uint8_t>(varying.scalar.bytes, 4);
    globals += declare(varying, "out", "o");
    body += formatv("o{0} = i{0}[0];\n", varying.firstWord());
  }
  return compile(Stage::Geometry, globals, body + "EmitVertex();\n", shader);
}

} // namespace tepui::execution::spirv
