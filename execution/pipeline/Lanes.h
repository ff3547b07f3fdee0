// Sets of lanes of a wave.

#ifndef TEPUI_EXECUTION_PIPELINE_LANES_H
#define TEPUI_EXECUTION_PIPELINE_LANES_H

#include "llvm/ADT/bit.h"

#include <cstdint>

namespace tepui::execution {

constexpr unsigned kMaxWaveSize = 64;

/// Bit i stands for lane i.
using LaneMask = uint64_t;

inline LaneMask laneBit(unsigned lane) { return LaneMask(1) << lane; }
inline LaneMask firstLanes(unsigned count) {
  return count < 64 ? laneBit(count) - 1 : ~LaneMask(0);
}

/// All lanes of each quad that has a lane in a mask.
inline LaneMask wholeQuads(LaneMask mask) {
  mask |= mask >> 1;
  return ((mask | mask >> 2) & 0x1111111111111111) * 15;
}

/// The lanes of a mask, for a range-based loop.
class Lanes {
public:
  explicit Lanes(LaneMask mask) : mask(mask) {}
  Lanes begin() const { return *this; }
  Lanes end() const { return Lanes(0); }
  unsigned operator*() const { return llvm::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator!=(Lanes other) const { return mask != other.mask; }

private:
  LaneMask mask;
};

/// The lanes that take part in a wave operation: helpers do not, unless nothing else is active.
inline LaneMask getVoters(LaneMask active, LaneMask helpers) {
  return active & ~helpers ? active & ~helpers : active;
}

/// The two lanes of a quad whose difference is a derivative along x (`axis` 0) or y. A quad is
/// four lanes in rows, and a coarse derivative uses its first row or column. If one of the two is
/// not active, both are `lane` itself.
inline std::pair<unsigned, unsigned> derivativeLanes(unsigned lane, unsigned axis, bool fine,
                                                     LaneMask active) {
  unsigned step = 1u << axis, from = lane & ~(fine ? step : 3u), to = from + step;
  return active >> from & active >> to & 1 ? std::pair(from, to) : std::pair(lane, lane);
}

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_LANES_H
