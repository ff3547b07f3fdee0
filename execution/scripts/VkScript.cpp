// Runs the compute part of VkScript, Amber's older syntax.

#include "tepui/execution/scripts/Data.h"
#include "tepui/execution/scripts/Languages.h"

using llvm::StringRef;

namespace tepui::execution {

namespace {
class VkScript {
public:
  explicit VkScript(Session &session) : session(session) {}
  Outcome run(StringRef text);

private:
  Outcome runCommand(Line &line);
  Bytes &readBuffer(Line &line);
  Outcome store(Line &line, Bytes &buffer);

  Session &session;
  Shader shader;
  std::unique_ptr<Program> program;
  Dispatch dispatch;
  std::vector<Tolerance> tolerances;
};
} // namespace

/// Reads `set:binding` or `binding`, and makes the buffer if it is new.
Bytes &VkScript::readBuffer(Line &line) {
  auto [first, second] = line.word().split(':');
  Slot slot;
  if (second.empty() ? first.getAsInteger(10, slot.binding)
                     : first.getAsInteger(10, slot.set) || second.getAsInteger(10, slot.binding))
    line.reject();
  ResourceId &id = dispatch.bindings.descriptors[slot].buffer;
  if (id == kNoResource)
    id = session.addBuffer();
  return session.resources.buffers[id];
}

Outcome VkScript::store(Line &line, Bytes &buffer) {
  DataType type = readGlslType(line);
  size_t n = 0;
  return storeNumbers(line, type, line.integer(), n, buffer, session.allowance);
}

Outcome VkScript::runCommand(Line &line) {
  if (line.accept("ssbo")) {
    Bytes &buffer = readBuffer(line);
    TEPUI_TRY(line.accept("subdata") ? store(line, buffer)
                                     : session.allowance.resize(line, buffer, line.integer()));
  } else if (line.accept("uniform ubo")) {
    TEPUI_TRY(store(line, readBuffer(line)));
  } else if (line.accept("uniform")) {
    TEPUI_TRY(store(line, dispatch.bindings.pushConstants));
  } else if (line.accept("tolerance")) {
    tolerances = readTolerances(line);
  } else if (line.accept("probe ssbo")) {
    DataType type = readGlslType(line);
    Bytes &buffer = readBuffer(line);
    size_t offset = line.integer();
    ++session.checks;
    return checkNumbers(line, type, offset,
                        line.peek() == "~=" ? tolerances : std::vector<Tolerance>(), buffer);
  } else if (line.accept("compute entrypoint")) {
    shader.entryPoint = line.word();
    program.reset();
  } else if (line.accept("compute")) {
    dispatch.groups = {line.integer(), line.integer(), line.integer()};
    TEPUI_TRY(line.end());
    if (shader.spirv.empty())
      return line.fail("there is no compute shader");
    if (!program)
      TEPUI_TRY(session.load({{shader}}, program));
    return session.dispatch(line, *program, dispatch);
  }
  return line.end();
}

Outcome VkScript::run(StringRef text) {
  unsigned minorVersion = 0;
  for (Section &section : splitSections(text)) {
    if (section.name == "require") {
      minorVersion = section.text.rest.contains("VK_KHR_spirv_1_4") ? 4 : 0;
    } else if (section.name == "compute shader") {
      TEPUI_TRY(session.options.tools.compileGlsl(section.text.rest.str(), {minorVersion}, shader));
    } else if (section.name == "compute shader spirv") {
      TEPUI_TRY(session.options.tools.assemble(section.text.rest, minorVersion, shader.spirv));
    } else if (section.name == "test") {
      for (Line line; section.text.takeLine(line);)
        TEPUI_TRY(runCommand(line));
    } else if (section.name != "comment") {
      return Outcome::skip("unsupported section: [" + section.name + "]");
    }
  }
  return Outcome::pass();
}

Outcome runVkScript(StringRef text, Session &session) { return VkScript(session).run(text); }

} // namespace tepui::execution
