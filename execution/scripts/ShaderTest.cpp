// Runs piglit's .shader_test files. The window is an image whose first row is OpenGL's lowest, so
// positions, gl_FragCoord and probes need no flip, and only the winding of faces is reversed.

#include "tepui/execution/scripts/Data.h"
#include "tepui/execution/scripts/OpenGlProgram.h"
#include "tepui/execution/scripts/OpenGlSource.h"
#include "tepui/execution/scripts/OpenGlTextures.h"
#include "tepui/execution/scripts/OpenGlVertices.h"
#include "tepui/execution/texels/Texel.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::StringRef;

namespace tepui::execution {

namespace {
class ShaderTest {
public:
  explicit ShaderTest(Session &session)
      : session(session), textures(session.resources, session.allowance) {}
  Outcome run(StringRef text);

private:
  Outcome link(llvm::ArrayRef<Section> sections, const llvm::StringSet<> &assignedUniforms);
  Outcome runCommand(Line &line);
  Outcome setUniform(Line &line);
  void setProjection(const std::array<float, 16> &matrix);
  Outcome project(Line &line, bool perspective);
  Outcome writeStorage(Line &line);
  Outcome writeCounters(Line &line);
  Outcome probeBuffer(Line &line, bool counters);
  Outcome probePixels(Line &line, bool relative);
  Outcome drawRectangle(Line &line);
  Outcome drawArrays(Line &line);
  Outcome draw(Draw command);
  Outcome bind(Bindings &bindings);

  Bytes &getBuffer(std::map<uint32_t, Descriptor> &units, uint32_t unit);
  Image &target() { return session.resources.images[colorTarget]; }
  const spirv::Module &firstStage() const { return linked.modules.front(); }

  Session &session;
  OpenGlProgram linked;
  OpenGlTextures textures;
  std::map<uint32_t, Descriptor> storageUnits, counterUnits;
  std::vector<VertexAttribute> vertexData;
  ResourceId colorTarget = 0;
  Color clearColor = {}, currentColor = {1, 1, 1, 1}, tolerance = {0.01, 0.01, 0.01, 0.01};
  uint32_t blockElement = 0, patchVertices = 3, enabledClipPlanes = 0;
};
} // namespace

static std::optional<Stage> getStage(StringRef section) {
  constexpr llvm::StringLiteral kNames[] = {
      "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment",
      "compute"};
  section.consume_back(" passthrough");
  if (!section.consume_back(" shader") || !llvm::is_contained(kNames, section))
    return std::nullopt;
  return Stage(llvm::find(kNames, section) - kNames);
}

Outcome ShaderTest::link(llvm::ArrayRef<Section> sections,
                         const llvm::StringSet<> &assignedUniforms) {
  std::map<Stage, std::vector<StringRef>> sources;
  for (const Section &section : sections)
    if (std::optional<Stage> stage = getStage(section.name))
      sources[*stage].push_back(
          section.name.ends_with("passthrough")
              ? "in vec4 piglit_vertex; void main() { gl_Position = piglit_vertex; }"
              : section.text.rest);
  if (sources.count(Stage::Compute)
          ? sources.size() > 1
          : !sources.count(Stage::Vertex) || !sources.count(Stage::Fragment))
    return Outcome::skip(
        "the script has neither a lone compute shader nor vertex and fragment shaders");
  if (sources.count(Stage::TessControl) != sources.count(Stage::TessEvaluation))
    return Outcome::skip("Vulkan needs both tessellation stages");

  std::vector<Shader> shaders;
  for (const auto &[stage, texts] : sources) {
    RewriteOptions options{stage, shaders.size() + 2 == sources.size(), assignedUniforms};
    std::vector<std::string> rewritten;
    for (StringRef text : texts)
      TEPUI_TRY(rewriteOpenGlSource(text, options, rewritten.emplace_back()));
    shaders.push_back({stage});
    TEPUI_TRY(session.options.tools.compileGlsl(rewritten, {0, /*relaxed=*/true}, shaders.back()));
  }
  return linked.link(std::move(shaders), session);
}

Outcome ShaderTest::setUniform(Line &line) {
  DataType type = readGlslType(line);
  StringRef path = line.word();
  std::vector<uint64_t> values;
  for (uint32_t i = 0; i < type.count(); ++i)
    values.push_back(line.number(type.scalar));
  // Like piglit, ignore numbers to spare.
  while (line.atNumber())
    line.word();
  if (!linked.setUniform(path, values, blockElement, session.resources))
    line.reject();
  return line.end();
}

void ShaderTest::setProjection(const std::array<float, 16> &matrix) {
  std::array<uint64_t, 16> words;
  llvm::transform(matrix, words.begin(), asWord);
  linked.setUniform((kCompatibilityPrefix + "Projection").str(), words, 0, session.resources);
}

/// Sets the matrix of glOrtho or glFrustum.
Outcome ShaderTest::project(Line &line, bool perspective) {
  std::array<float, 6> box = {0, float(target().size[0]), 0, float(target().size[1]), -1, 1};
  if (!line.empty())
    for (unsigned i = 0; i < (perspective ? 6 : 4); ++i)
      box[i] = line.real();
  auto [left, right, bottom, top, near, far] = box;
  float x = right - left, y = top - bottom, z = far - near;
  std::array<float, 16> matrix = {2 / x,
                                  0,
                                  0,
                                  0,
                                  0,
                                  2 / y,
                                  0,
                                  0,
                                  0,
                                  0,
                                  -2 / z,
                                  0,
                                  -(right + left) / x,
                                  -(top + bottom) / y,
                                  -(far + near) / z,
                                  1};
  if (perspective)
    matrix = {2 * near / x,
              0,
              0,
              0,
              0,
              2 * near / y,
              0,
              0,
              (right + left) / x,
              (top + bottom) / y,
              -(far + near) / z,
              -1,
              0,
              0,
              -2 * far * near / z,
              0};
  setProjection(matrix);
  return line.end();
}

Bytes &ShaderTest::getBuffer(std::map<uint32_t, Descriptor> &units, uint32_t unit) {
  ResourceId &id = units[unit].buffer;
  if (id == kNoResource)
    id = session.addBuffer();
  return session.resources.buffers[id];
}

Outcome ShaderTest::writeStorage(Line &line) {
  Bytes &buffer = getBuffer(storageUnits, line.integer());
  if (line.accept("subdata")) {
    DataType type = readGlslType(line);
    size_t n = 0;
    TEPUI_TRY(storeNumbers(line, type, line.integer(), n, buffer, session.allowance));
  } else {
    buffer.clear();
    TEPUI_TRY(session.allowance.resize(line, buffer, line.integer()));
  }
  return line.end();
}

Outcome ShaderTest::writeCounters(Line &line) {
  enum { FirstBuffer, Buffer, Counter };
  unsigned form = line.choice({"counters", "counter buffer", "counter"});
  Bytes &buffer = getBuffer(counterUnits, form == FirstBuffer ? 0 : line.integer());
  size_t bytes = size_t(4) * line.integer(), n = 0;
  if (form != Counter)
    buffer.clear();
  TEPUI_TRY(form == Counter ? storeNumbers(line, {kUInt32}, bytes, n, buffer, session.allowance)
                            : session.allowance.resize(line, buffer, bytes));
  return line.end();
}

Outcome ShaderTest::probeBuffer(Line &line, bool counters) {
  ++session.checks;
  if (!counters) {
    DataType type = readGlslType(line);
    const Bytes &buffer = getBuffer(storageUnits, line.integer());
    return checkNumbers(line, type, line.integer(), {}, buffer);
  }
  bool named = line.accept("buffer");
  const Bytes &buffer = getBuffer(counterUnits, named ? line.integer() : 0);
  return checkNumbers(line, {kUInt32}, size_t(named ? 1 : 4) * line.integer(), {}, buffer);
}

Outcome ShaderTest::probePixels(Line &line, bool relative) {
  const Image &image = target();
  uint32_t width = image.size[0], height = image.size[1];
  bool all = line.accept("all"), isRect = line.accept("rect");
  unsigned channels = 3 + line.choice({"rgb", "rgba"});
  auto read = [&](uint32_t size) {
    return uint32_t(std::fmin(std::fmax(line.real() * (relative ? size : 1), 0), size));
  };
  Rect rect{0, 0, width, height};
  if (!all)
    rect = {std::min(read(width), width - 1), std::min(read(height), height - 1),
            isRect ? read(width) : 1, isRect ? read(height) : 1};
  Color expected;
  for (unsigned i = 0; i < channels; ++i)
    expected[i] = line.real();
  // Many tests give an alpha that piglit ignores.
  while (line.atNumber())
    line.word();
  if (getInfo(image.format).isInteger())
    line.reject();
  TEPUI_TRY(line.end());

  ++session.checks;
  size_t size = getInfo(image.format).bytes();
  const uint8_t *checked = nullptr;
  for (uint32_t y = rect.y; y < std::min(rect.y + rect.height, height); ++y) {
    const uint8_t *pixel = &image.data[image.texelOffset(rect.x, y)];
    for (uint32_t x = rect.x; x < std::min(rect.x + rect.width, width); ++x, pixel += size) {
      if (checked && std::equal(pixel, pixel + size, checked))
        continue;
      checked = pixel;
      Color actual = llvm::bit_cast<Color>(decodeTexel(image.format, pixel));
      for (unsigned i = 0; i < channels; ++i)
        if (!(std::fabs(actual[i] - expected[i]) <= tolerance[i]))
          return line.fail(
              llvm::formatv("pixel ({0}, {1}) is ({2}), expected ({3})", x, y,
                            llvm::make_range(actual.data(), actual.data() + channels),
                            llvm::make_range(expected.data(), expected.data() + channels)));
    }
  }
  return Outcome::pass();
}

Outcome ShaderTest::bind(Bindings &bindings) {
  using Resource = OpenGlProgram::Resource;
  for (const Resource &resource : linked.resources) {
    const std::map<uint32_t, Descriptor> *targets[] = {
        nullptr, &storageUnits, &counterUnits, &textures.textureUnits, &textures.imageUnits};
    if (resource.target == Resource::UniformBlock) {
      bindings.descriptors[resource.slot].buffer = resource.buffer;
    } else if (auto bound = targets[resource.target]->find(resource.unit);
               bound != targets[resource.target]->end()) {
      bindings.descriptors[resource.slot] = bound->second;
    } else if (resource.variable->used && !resource.variable->type->isArray()) {
      return Outcome::skip("the script leaves a unit that a shader uses empty");
    }
  }
  return Outcome::pass();
}

/// The clip distances that a stage writes, a bit for each.
static uint32_t getClipPlanes(const spirv::Module &module) {
  if (!module.capabilities.count(spv::Capability::ClipDistance))
    return 0;
  for (const spirv::Variable &variable : module.variables)
    for (const spirv::Member &member : variable.type->members)
      if (member.get(spv::Decoration::BuiltIn) == uint32_t(spv::BuiltIn::ClipDistance))
        return llvm::maskTrailingOnes<uint32_t>(member.type->count);
  return 0;
}

Outcome ShaderTest::draw(Draw command) {
  bool tessellates = linked.modules.size() > 1 && linked.modules[1].stage == Stage::TessControl;
  if (firstStage().stage != Stage::Vertex || tessellates != (command.topology == Topology::Patches))
    return Outcome::skip("a draw does not suit the script's stages");
  if (getClipPlanes(linked.modules.end()[-2]) != enabledClipPlanes)
    return Outcome::skip("Vulkan clips by exactly the distances that a shader declares");
  if (std::optional<uint32_t> location = findAttribute(firstStage(), "gl_Color"))
    command.attributes.push_back(makeAttribute(*location, currentColor, session));
  TEPUI_TRY(addDefaultAttributes(firstStage(), session, command.attributes));
  TEPUI_TRY(bind(command.bindings));
  command.width = target().size[0];
  command.height = target().size[1];
  command.colorTargets = {colorTarget};
  command.frontIsClockwise = true;
  Program *program;
  TEPUI_TRY(linked.load(tessellates ? command.patchVertices : 0, session, program));
  return session.observe(program->draw(command, session.resources), *program);
}

Outcome ShaderTest::drawRectangle(Line &line) {
  Draw command;
  bool inPixels = line.accept("ortho"), textured = line.accept("tex");
  command.topology = line.accept("patch") ? Topology::Patches : Topology::TriangleStrip;
  command.vertexCount = command.patchVertices = 4;
  auto addCorners = [&](bool toClipSpace, std::optional<uint32_t> location) {
    auto [x, y, width, height] = readColor(line);
    if (toClipSpace) {
      float scaleX = 2.0f / target().size[0], scaleY = 2.0f / target().size[1];
      x = x * scaleX - 1, y = y * scaleY - 1, width *= scaleX, height *= scaleY;
    }
    if (location)
      command.attributes.push_back(makeAttribute(
          *location,
          {x, y, 0, 1, x + width, y, 0, 1, x, y + height, 0, 1, x + width, y + height, 0, 1},
          session));
  };
  auto find = [&](StringRef name, StringRef builtIn) {
    std::optional<uint32_t> location = findAttribute(firstStage(), name);
    return location ? location : findAttribute(firstStage(), builtIn);
  };
  addCorners(inPixels, find("piglit_vertex", "gl_Vertex").value_or(0));
  if (textured)
    addCorners(false, find("piglit_texcoord", "gl_MultiTexCoord0"));
  TEPUI_TRY(line.end());
  return draw(std::move(command));
}

Outcome ShaderTest::drawArrays(Line &line) {
  // Each takes over two kilobytes while it is drawn.
  constexpr uint32_t kMaxVertices = 1 << 17;
  Draw command;
  bool instanced = line.accept("instanced");
  command.topology = Topology(
      line.choice({"GL_POINTS", "GL_LINES", "GL_LINE_STRIP", "GL_TRIANGLES", "GL_TRIANGLE_STRIP",
                   "GL_TRIANGLE_FAN", "GL_LINES_ADJACENCY", "GL_LINE_STRIP_ADJACENCY",
                   "GL_TRIANGLES_ADJACENCY", "GL_TRIANGLE_STRIP_ADJACENCY", "GL_PATCHES"}));
  command.firstVertex = line.integer();
  command.vertexCount = line.integer(kMaxVertices);
  command.instanceCount = instanced ? line.integer() : 1;
  command.patchVertices = patchVertices;
  command.attributes = vertexData;
  TEPUI_TRY(line.end());
  TEPUI_TRY(session.allowance.takeWork(line, {command.vertexCount, command.instanceCount}));
  return draw(std::move(command));
}

Outcome ShaderTest::runCommand(Line &line) {
  if (line.accept("uniform"))
    return setUniform(line);
  if (line.accept("draw rect"))
    return drawRectangle(line);
  if (line.accept("draw arrays"))
    return drawArrays(line);
  if (line.accept("probe ssbo"))
    return probeBuffer(line, /*counters=*/false);
  if (line.accept("probe atomic counter"))
    return probeBuffer(line, /*counters=*/true);
  if (line.accept("probe"))
    return probePixels(line, /*relative=*/false);
  if (line.accept("relative probe"))
    return probePixels(line, /*relative=*/true);
  if (line.accept("ortho"))
    return project(line, /*perspective=*/false);
  if (line.accept("frustum"))
    return project(line, /*perspective=*/true);
  if (line.accept("ssbo"))
    return writeStorage(line);
  if (line.accept("atomic"))
    return writeCounters(line);
  if (line.accept("texture"))
    return textures.texture(line);
  if (line.accept("texparameter"))
    return textures.parameter(line);
  if (line.accept("image texture"))
    return textures.image(line);

  if (firstStage().stage == Stage::Compute && line.accept("compute")) {
    Dispatch command;
    command.groups = {line.integer(), line.integer(), line.integer()};
    TEPUI_TRY(line.end());
    TEPUI_TRY(bind(command.bindings));
    Program *program;
    TEPUI_TRY(linked.load(0, session, program));
    return session.dispatch(line, *program, command);
  }
  if (line.accept("clear color")) {
    clearColor = readColor(line);
  } else if (line.accept("clear")) {
    paint(target(), 0, [&](uint32_t, uint32_t) { return clearColor; });
  } else if (line.accept("color")) {
    currentColor = readColor(line);
  } else if (line.accept("tolerance")) {
    tolerance = readColor(line);
  } else if (line.accept("fb tex 2d")) {
    auto texture = textures.textureUnits.find(line.integer());
    if (texture == textures.textureUnits.end())
      return line.unsupported();
    colorTarget = texture->second.image;
  } else if (line.accept("ubo array index")) {
    blockElement = line.integer();
  } else if (line.accept("patch parameter vertices")) {
    patchVertices = std::max(line.integer(32), 1u);
  } else if (line.accept("enable")) {
    StringRef state = line.word();
    unsigned plane;
    if (!state.consume_front("GL_CLIP_PLANE") || state.getAsInteger(10, plane) || plane >= 8)
      return line.unsupported();
    enabledClipPlanes |= 1 << plane;
  } else if (line.accept("memory barrier")) {
    line.word();
  } else {
    line.expect("link success");
  }
  return line.end();
}

Outcome ShaderTest::run(StringRef text) {
  std::vector<Section> sections = splitSections(text);
  Image &window = session.resources.images.emplace_back();
  window.size = {250, 250, 1};
  std::vector<Line> commands;
  std::optional<Text> vertices;
  llvm::StringSet<> assignedUniforms;
  for (Section section : sections) {
    if (section.name == "require") {
      for (Line line; section.text.takeLine(line);) {
        if (line.accept("SIZE")) {
          window.size = {std::max(line.integer(4096), 1u), std::max(line.integer(4096), 1u), 1};
          TEPUI_TRY(line.end());
          TEPUI_TRY(session.allowance.takeBytes(line, window.levelOffset(1)));
        }
        // Such a test means to exhaust the memory of a compiler that inlines every call.
        if (line.accept("rlimit"))
          return line.unsupported();
      }
    } else if (section.name == "test") {
      for (Line line; section.text.takeLine(line);) {
        commands.push_back(line);
        if (line.accept("uniform") && !line.word().empty())
          assignedUniforms.insert(
              line.word().take_until([](char c) { return c == '.' || c == '['; }));
      }
    } else if (section.name == "vertex data") {
      vertices = section.text;
    } else if (!getStage(section.name)) {
      return Outcome::skip("unsupported section: [" + section.name + "]");
    }
  }
  window.allocate();
  if (llvm::none_of(commands, [](Line line) {
        return line.accept("probe") || line.accept("relative probe");
      }))
    return Outcome::pass();

  TEPUI_TRY(link(sections, assignedUniforms));
  if (vertices)
    TEPUI_TRY(readVertexData(*vertices, firstStage(), session, vertexData));
  setProjection({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  for (Line &line : commands)
    TEPUI_TRY(runCommand(line));
  return linked.wasLoaded() ? Outcome::pass() : Outcome::skip("the script runs no shader");
}

Outcome runShaderTest(StringRef text, Session &session) { return ShaderTest(session).run(text); }

} // namespace tepui::execution
