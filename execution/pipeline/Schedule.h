// The order in which the lanes of a wave, and the waves of a group, take their turns.

#ifndef TEPUI_EXECUTION_PIPELINE_SCHEDULE_H
#define TEPUI_EXECUTION_PIPELINE_SCHEDULE_H

#include "tepui/execution/pipeline/Invocation.h"
#include "tepui/execution/pipeline/Lanes.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

#include <deque>

namespace tepui::execution {

/// Each lane waits at one block, and the earliest block with waiting lanes runs next. So lanes that
/// took different paths join at the first block that comes after both.
class Schedule {
public:
  void start(uint32_t blocks, uint32_t first) {
    waiting.assign(blocks, 0);
    occupied.reset().resize(blocks);
    earliest = first;
  }
  uint32_t current() const { return earliest; }
  void add(uint32_t block, LaneMask lanes) {
    if (!lanes)
      return;
    waiting[block] |= lanes;
    occupied.set(block);
    earliest = std::min(earliest, block);
  }
  /// Moves on to the next block and returns its lanes. There are none when the wave is done.
  LaneMask next() {
    int block = occupied.find_first_in(earliest, occupied.size());
    if (block < 0)
      return 0;
    occupied.reset(earliest = block);
    return std::exchange(waiting[block], 0);
  }

private:
  std::vector<LaneMask> waiting;
  llvm::BitVector occupied;
  uint32_t earliest = 0;
};

inline LaneMask getHelpers(llvm::ArrayRef<Invocation> lanes) {
  LaneMask helpers = 0;
  for (auto [lane, invocation] : llvm::enumerate(lanes))
    helpers |= LaneMask(invocation.helper) << lane;
  return helpers;
}

/// Why a wave stopped.
enum class WaveStatus : uint8_t { Done, AtBarrier, Failed };

/// A wave that runs decoded blocks. `Derived` has `execute(instruction)`, `select(block, lane)` for
/// the value that a branch goes by, `copy(edge, lane)`, and `leave(block)`, which may fail the
/// wave.
template <typename Derived>
class BlockWave {
public:
  llvm::MutableArrayRef<Invocation> invocations;
  LaneMask active = 0;
  LaneMask helpers = 0;
  bool atBarrier = false;

protected:
  void startAt(llvm::MutableArrayRef<Invocation> lanes, uint32_t blocks, uint32_t first) {
    invocations = lanes;
    active = firstLanes(lanes.size());
    helpers = getHelpers(lanes);
    schedule.start(blocks, first);
    position = steps = 0;
  }

  template <typename Block>
  WaveStatus runBlocks(const std::vector<Block> &blocks, llvm::BitVector &blocksRun) {
    do {
      const Block &block = blocks[schedule.current()];
      blocksRun.set(schedule.current());
      while (position < block.instructions.size()) {
        self().execute(block.instructions[position++]);
        if (std::exchange(atBarrier, false))
          return WaveStatus::AtBarrier;
      }
      steps += std::exchange(position, 0) + 1;
      if (!self().leave(block))
        return WaveStatus::Failed;
      branch(block);
    } while ((active = schedule.next()));
    return WaveStatus::Done;
  }

  uint64_t steps = 0;

private:
  Derived &self() { return static_cast<Derived &>(*this); }

  template <typename Block>
  void branch(const Block &block) {
    auto follow = [&](const auto &edge, LaneMask lanes) {
      schedule.add(edge.target, lanes);
      for (unsigned lane : Lanes(edge.copies.empty() ? 0 : lanes))
        self().copy(edge, lane);
    };
    for (const auto &[value, edge] : block.cases) {
      LaneMask taken = 0;
      for (unsigned lane : Lanes(active))
        taken |= LaneMask(self().select(block, lane) == value) << lane;
      follow(edge, taken);
      active &= ~taken;
    }
    if (block.otherwise)
      follow(*block.otherwise, active);
  }

  Schedule schedule;
  uint32_t position = 0;
};

/// Runs the waves of a group in turn, each up to its next barrier, until all are done or one fails.
///
/// A `Wave` is made from `shader`, and has `start(invocations)` and `resume()`. One of `waves` is
/// used again when it is done, so that a shader without barriers needs only one.
template <typename Wave, typename Shared>
bool runWaves(std::deque<Wave> &waves, Shared &shader, llvm::MutableArrayRef<Invocation> group) {
  llvm::SmallVector<Wave *> waiting;
  auto advance = [&](Wave *wave) {
    WaveStatus status = wave->resume();
    if (status == WaveStatus::AtBarrier)
      waiting.push_back(wave);
    return status != WaveStatus::Failed;
  };
  size_t size = shader.info.waveSize, count = llvm::divideCeil(group.size(), size);
  for (size_t i = 0; i < count; ++i) {
    size_t first = size * (shader.environment->command.reverseOrder ? count - 1 - i : i);
    Wave &wave = waiting.size() < waves.size() ? waves[waiting.size()] : waves.emplace_back(shader);
    wave.start(group.drop_front(first).take_front(size));
    if (!advance(&wave))
      return false;
  }
  while (!waiting.empty())
    if (!llvm::all_of(std::exchange(waiting, {}), advance))
      return false;
  return true;
}

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_SCHEDULE_H
