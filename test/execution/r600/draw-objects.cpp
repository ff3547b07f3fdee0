// Draws with R600 objects, and prints the words of each buffer of stream output that changed.
//
//   draw-objects TOPOLOGY VERTICES INSTANCES OBJECT...
//
// TOPOLOGY is a VkPrimitiveTopology. Vertex buffer 0 has the bytes 0, 1, 2 and so on, four to an
// element. Without a fetch shader of the object's own, they are the attribute at location 0.

#include "tepui/execution/r600/Simulator.h"
#include "tepui/targets/r600/Object.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

#include <numeric>

using namespace tepui::execution;

constexpr uint8_t kUntouched = 0xff;
constexpr size_t kBytes = 256;

static Outcome draw(llvm::ArrayRef<char *> arguments, Resources &resources) {
  Draw command;
  unsigned topology = 0;
  if (arguments.size() < 4 || llvm::StringRef(arguments[0]).getAsInteger(10, topology) ||
      llvm::StringRef(arguments[1]).getAsInteger(10, command.vertexCount) ||
      llvm::StringRef(arguments[2]).getAsInteger(10, command.instanceCount))
    return Outcome::fail("expected three numbers and objects");
  command.topology = Topology(topology);
  resources.buffers.assign(5, Bytes(kBytes, kUntouched));
  for (uint32_t buffer = 0; buffer < 4; ++buffer)
    command.bindings.descriptors[{kStreamOutputSet, buffer}].buffer = buffer;
  std::iota(resources.buffers[4].begin(), resources.buffers[4].end(), 0);
  command.attributes = {{0, Format::R8G8B8A8_UINT, 4, 0, 4}};

  llvm::ExitOnError exitOnError;
  Pipeline pipeline;
  std::vector<std::string> files;
  for (const char *path : arguments.drop_front(3)) {
    files.emplace_back(
        exitOnError(errorOrToExpected(llvm::MemoryBuffer::getFile(path)))->getBuffer());
    pipeline.shaders.push_back(
        {Stage(exitOnError(tepui::r600::readObject(files.back())).metadata.stage)});
  }
  std::unique_ptr<Executor> simulator =
      createR600Simulator([&](const Pipeline &, std::vector<std::string> &objects) {
        return objects = files, Outcome::pass();
      });
  std::unique_ptr<Program> program;
  TEPUI_TRY(simulator->load(pipeline, program));
  return program->draw(command, resources);
}

int main(int argc, char **argv) {
  Resources resources;
  if (Outcome outcome = draw(llvm::ArrayRef(argv, argc).drop_front(), resources); !outcome.passed())
    return llvm::errs() << outcome.reason << '\n', 1;
  for (auto [index, buffer] : llvm::enumerate(llvm::ArrayRef(resources.buffers).drop_back())) {
    std::string text;
    for (size_t at = 0; at < kBytes; at += 4) {
      uint32_t word = llvm::support::endian::read32le(&buffer[at]);
      text += word == ~0u ? " _" : " " + std::to_string(word);
    }
    llvm::outs() << index << ':' << llvm::StringRef(text).rtrim(" _") << ";\n";
  }
}
