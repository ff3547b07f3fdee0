// Reads and writes one scalar at an address, in whatever space its region is.

#ifndef TEPUI_EXECUTION_NIR_MEMORY_H
#define TEPUI_EXECUTION_NIR_MEMORY_H

#include "tepui/execution/nir/Wave.h"

namespace tepui::execution::machine {

/// Offsets wrap at 32 bits, as those of compiled code do.
inline uint64_t advance(uint64_t address, uint64_t bytes) {
  return address >> 32 << 32 | uint32_t(address + bytes);
}

/// Memory as one lane sees it.
struct Memory {
  /// `offset` is where a fragment input is interpolated, from the centre of the pixel.
  Cell load(uint64_t address, nir::Shape scalar, std::array<float, 2> offset = {});
  void store(uint64_t address, nir::Shape scalar, Cell value);
  /// Gives a variable its initial value, or makes it undefined.
  void initialize(uint64_t address);

  /// These run the current op, which is atomic, and set its result.
  void update(uint64_t address, nir::Atomic kind, mlir::ValueRange operands);
  void update(uint8_t *place, Races &races, nir::Atomic kind, mlir::ValueRange operands);

  /// Finding races costs time, and is of no use once something is undefined.
  bool findsRaces() const { return wave.machine.undefined == Cause::None; }

  Wave &wave;
  unsigned lane;

private:
  struct Place {
    uint8_t *bytes = nullptr;
    /// Null where nothing undefined may be kept.
    Cause *causes = nullptr;
    Races *races = nullptr;
  };
  Place locate(uint64_t address, unsigned size);
  uint32_t loadWord(const Region &region, uint32_t offset, nir::Shape scalar,
                    std::array<float, 2> where);
  void storeWord(const Region &region, uint32_t offset, nir::Shape scalar, uint32_t value);
  void initialize(uint64_t address, const Layout &layout, llvm::ArrayRef<int64_t> &values);
};

} // namespace tepui::execution::machine

#endif // TEPUI_EXECUTION_NIR_MEMORY_H
