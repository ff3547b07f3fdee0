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
  startAt(lanes, machine.code.blocks.size(), machine.code.entryBlock);
  if (!machine.firstToRun)
    machine.firstToRun = lanes.data();
  privateMemory.reset(lanes.size() * machine.code.privateBytes, 0);
  groupBarriers = waveBarriers = 0;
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

void Wave::execute(const Instruction &next) {
  instruction = &next;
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

uint64_t Wave::select(const Block &block, unsigned lane) {
  Cell selector = getCells(block.selector).get(lane);
  report(lane, selector.cause);
  return selector.bits;
}

void Wave::copy(const Edge &edge, unsigned lane) {
  llvm::SmallVector<Cell, 32> values;
  for (auto [to, from] : edge.copies)
    for (unsigned i = 0; i < from.shape.count; ++i)
      values.push_back(getCells(from).get(lane, i));
  const Cell *next = values.data();
  for (auto [to, from] : edge.copies)
    for (unsigned i = 0; i < to.shape.count; ++i)
      getCells(to).put(lane, i, *next++);
}

WaveStatus Wave::resume() { return runBlocks(machine.code.blocks, machine.blocksRun); }

} // namespace tepui::execution::machine
