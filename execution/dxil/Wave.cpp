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
  invocations = lanes;
  active = firstLanes(lanes.size());
  helpers = getHelpers(lanes);
  privateMemory.clear();
  for (size_t lane = 0; lane < lanes.size(); ++lane)
    llvm::append_range(privateMemory, shader.code.memory[Object::Private]);
  schedule.start(shader.code.blocks.size(), shader.firstBlock);
  position = steps = 0;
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

void Wave::follow(const Edge &edge, LaneMask lanes) {
  schedule.add(edge.target, lanes);
  // Phis read all their operands before any is written.
  llvm::SmallVector<uint64_t, 32> values;
  for (unsigned lane : Lanes(edge.copies.empty() ? 0 : lanes)) {
    values.clear();
    for (auto [to, from] : edge.copies)
      values.push_back(registers[from + lane]);
    for (size_t i = 0; i < values.size(); ++i)
      registers[edge.copies[i].first + lane] = values[i];
  }
}

void Wave::branch(const Block &block) {
  if (block.isUnreachable && active)
    shader.noteUndefined("control reached 'unreachable'");
  for (const auto &[value, edge] : block.cases) {
    LaneMask taken = 0;
    for (unsigned lane : Lanes(active))
      taken |= LaneMask(registers[block.selector + lane] == value) << lane;
    follow(edge, taken);
    active &= ~taken;
  }
  if (block.otherwise)
    follow(*block.otherwise, active);
}

WaveStatus Wave::resume() {
  do {
    const Block &block = shader.code.blocks[schedule.current()];
    shader.blocksRun.set(schedule.current());
    while (position < block.instructions.size()) {
      const Instruction &instruction = block.instructions[position++];
      instruction.run(*this, instruction);
      if (std::exchange(atBarrier, false))
        return WaveStatus::AtBarrier;
    }
    if ((steps += std::exchange(position, 0) + 1) > shader.stepLimit)
      shader.failure = kStepLimitReason;
    if (!shader.failure.empty())
      return WaveStatus::Failed;
    shader.instructionsRun += block.length;
    branch(block);
  } while ((active = schedule.next()));
  return WaveStatus::Done;
}

} // namespace tepui::execution::dxil
