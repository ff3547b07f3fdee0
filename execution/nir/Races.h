// Finds accesses to memory whose order the shader leaves open.

#ifndef TEPUI_EXECUTION_NIR_RACES_H
#define TEPUI_EXECUTION_NIR_RACES_H

#include "llvm/ADT/DenseMap.h"

namespace tepui::execution::machine {

/// Who makes an access, and when.
struct Moment {
  /// Numbered through the command, from 1.
  uint32_t invocation = 0;
  /// The numbers of the first invocations of its wave and of its group.
  uint32_t wave = 0;
  uint32_t group = 0;
  /// The barriers that it has passed: of the group, and of any scope.
  uint32_t groupBarriers = 0;
  uint32_t waveBarriers = 0;

  bool isOrderedAfter(const Moment &earlier) const {
    return !earlier.invocation || earlier.invocation == invocation ||
           (earlier.group == group && earlier.groupBarriers < groupBarriers) ||
           (earlier.wave == wave && earlier.waveBarriers < waveBarriers);
  }
};

/// Remembers the last accesses to each scalar. It can miss a race, but does not invent one between
/// accesses that barriers order.
class Races {
public:
  /// Each returns whether the access races with an earlier one.
  bool read(const uint8_t *place, const Moment &now) {
    History &history = histories[place];
    // A reader that is not yet ordered says more than one that comes after it.
    if (now.isOrderedAfter(history.read))
      history.read = now;
    return !now.isOrderedAfter(history.write);
  }
  /// A write that changes nothing cannot change what others see.
  bool write(const uint8_t *place, const Moment &now, bool changes) {
    History &history = histories[place];
    bool races =
        changes && !(now.isOrderedAfter(history.write) && now.isOrderedAfter(history.read));
    if (changes)
      history.write = now;
    return races;
  }
  void clear() { histories.clear(); }

private:
  struct History {
    Moment read;
    Moment write;
  };
  llvm::DenseMap<const uint8_t *, History> histories;
};

} // namespace tepui::execution::machine

#endif // TEPUI_EXECUTION_NIR_RACES_H
