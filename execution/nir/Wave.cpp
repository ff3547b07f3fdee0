// Steps a wave through its blocks, and spreads what is undefined. Blocks are in program order, so
// the schedule makes lanes reconverge exactly where the dialect says that they do.

#include "tepui/execution/nir/Wave.h"

namespace tepui::execution::machine {

Wave::Wave(Machine &machine)
    : machine(machine), bits(machine.code.cells), causes(machine.code.cells) {
  for (const auto &[place, value] : machine.code.constants)
    for (unsigned lane = 0; lane < machine.info.waveSize; ++lane)
      std::copy_n(value.begin(), place.shape.count, &getCells(place)(lane));
}

void Wave::start(llvm::MutableArrayRef<Invocation> lanes) {
  invocations = lanes;
  if (!machine.firstToRun)
    machine.firstToRun = lanes.data();
  active = firstLanes(lanes.size());
  helpers = getHelpers(lanes);
  privateMemory.reset(lanes.size() * machine.code.privateBytes, 0);
  schedule.start(machine.code.blocks.size(), machine.code.entryBlock);
  position = groupBarriers = waveBarriers = steps = 0;
}

llvm::SmallVector<uint8_t, kMaxWaveSize> Wave::getWriters() const {
  llvm::SmallVector<uint8_t, kMaxWaveSize> lanes;
  for (unsigned lane : Lanes(active))
    lanes.push_back(lane);
  if (machine.environment->command.reverseOrder)
    std::reverse(lanes.begin(), lanes.end());
  return lanes;
}

Moment Wave::now(unsigned lane) const {
  auto first = uint32_t(machine.groupNumber + (invocations.data() - machine.group.data()));
  return {first + lane, first, machine.groupNumber, groupBarriers, waveBarriers};
}

Cells Wave::operator[](mlir::Value operand) {
  for (auto [value, place] : llvm::zip(instruction->op->getOperands(), instruction->operands))
    if (value == operand)
      return getCells(place);
  return {};
}

void Wave::taintResult(unsigned lane, Cause cause) {
  Cells to = result();
  for (unsigned i = 0; i < to.shape.count; ++i)
    taint(to.cause(lane, i), cause);
}

void Wave::step() {
  for (unsigned lane :
       Lanes(isTainted && instruction->taint != Instruction::Handled ? active : 0)) {
    Cause cause = Cause::None;
    for (Register operand : instruction->operands)
      for (unsigned i = 0; i < operand.shape.count; ++i)
        cause = std::max(cause, getCells(operand).cause(lane, i));
    if (instruction->taint == Instruction::Shows)
      report(lane, cause);
    for (Register place : instruction->results)
      std::fill_n(&getCells(place).cause(lane), place.shape.count, cause);
  }
  instruction->run(*this, instruction->op);
}

void Wave::follow(const Edge &edge, LaneMask lanes) {
  schedule.add(edge.target, lanes);
  llvm::SmallVector<Cell, 32> values;
  for (unsigned lane : Lanes(edge.copies.empty() ? 0 : lanes)) {
    values.clear();
    for (auto [to, from] : edge.copies)
      for (unsigned i = 0; i < from.shape.count; ++i)
        values.push_back(getCells(from).get(lane, i));
    const Cell *next = values.data();
    for (auto [to, from] : edge.copies)
      for (unsigned i = 0; i < to.shape.count; ++i)
        getCells(to).put(lane, i, *next++);
  }
}

void Wave::branch(const Block &block) {
  for (const auto &[value, edge] : block.cases) {
    Cells selector = getCells(block.selector);
    LaneMask taken = 0;
    for (unsigned lane : Lanes(active)) {
      report(lane, selector.cause(lane));
      taken |= LaneMask(selector(lane) == value) << lane;
    }
    follow(edge, taken);
    active &= ~taken;
  }
  if (block.otherwise)
    follow(*block.otherwise, active);
}

WaveStatus Wave::resume() {
  do {
    const Block &block = machine.code.blocks[schedule.current()];
    machine.blocksRun.set(schedule.current());
    while (position < block.instructions.size()) {
      instruction = &block.instructions[position++];
      step();
      if (std::exchange(atBarrier, false))
        return WaveStatus::AtBarrier;
    }
    if ((steps += std::exchange(position, 0) + 1) > machine.stepLimit)
      return WaveStatus::Failed;
    branch(block);
  } while ((active = schedule.next()));
  return WaveStatus::Done;
}

} // namespace tepui::execution::machine
