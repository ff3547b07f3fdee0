// Control flow. Blocks are in topological order with each loop in one piece, so the schedule joins
// lanes as soon as their paths meet, and all finish an iteration before any starts the next. As on
// hardware, a block that leads only out of a loop is not part of it, and runs once for the lanes of
// all iterations.

#include "tepui/execution/dxil/Wave.h"

namespace tepui::execution::dxil {

Wave::Wave(Shader &shader)
    : shader(shader), size(shader.info.waveSize), registers(shader.code.registerWords) {
  for (auto [place, value] : shader.code.constants)
    std::fill_n(&registers[place], size, value);
}

void Wave::start(llvm::MutableArrayRef<Invocation> lanes) {
  startAt(lanes, shader.code.blocks.size(), shader.firstBlock);
  privateMemory.clear();
  for (size_t lane = 0; lane < lanes.size(); ++lane)
    llvm::append_range(privateMemory, shader.code.memory[Object::Private]);
}

uint8_t *Wave::locate(uint64_t pointer, unsigned bytes, unsigned lane) {
  Code &code = shader.code;
  const Object &object = code.objects[pointer >> 32 < code.objects.size() ? pointer >> 32 : 0];
  uint64_t offset = uint32_t(pointer);
  if (offset + bytes > object.size) {
    if (!invocations[lane].helper)
      shader.noteUndefined("an access outside a variable");
    return nullptr;
  }
  offset += object.offset;
  if (object.space == Object::Private)
    return &privateMemory[lane * code.memory[Object::Private].size() + offset];
  return &(object.space == Object::Shared ? shader.sharedMemory
                                          : code.memory[object.space])[offset];
}

void Wave::copy(const Edge &edge, unsigned lane) {
  // Phis read all their operands before any is written.
  llvm::SmallVector<uint64_t, 32> values;
  for (auto [to, from] : edge.copies)
    values.push_back(registers[from + lane]);
  for (size_t i = 0; i < values.size(); ++i)
    registers[edge.copies[i].first + lane] = values[i];
}

bool Wave::leave(const Block &block) {
  if (steps > shader.stepLimit)
    shader.failure = kStepLimitReason;
  if (!shader.failure.empty())
    return false;
  shader.instructionsRun += block.length;
  if (block.isUnreachable && active)
    shader.noteUndefined("control reached 'unreachable'");
  return true;
}

WaveStatus Wave::resume() { return runBlocks(shader.code.blocks, shader.blocksRun); }

} // namespace tepui::execution::dxil
