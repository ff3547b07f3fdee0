// The chips of the R600 family, and the sizes and limits in which they differ.

#ifndef TEPUI_DIALECTS_R600_ISA_CHIP_H
#define TEPUI_DIALECTS_R600_ISA_CHIP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tepui::r600 {

/// Northern Islands chips other than Cayman and Aruba are Evergreen.
enum class Generation : uint8_t { R600, R700, Evergreen, Cayman };
constexpr unsigned kGenerations = 4;

struct Chip {
  enum Trait : uint8_t {
    /// Has the instructions on doubles of its generation, and from Evergreen on FMA.
    Doubles = 1 << 0,
    /// ALU_PUSH_BEFORE fails where the push is the first or the last element of a stack entry.
    PushFailsAtEdge = 1 << 1,
    /// A register that a group writes by index has its old value in the next group.
    LateIndexedWrite = 1 << 2,
    /// A read by index does not see what the group before wrote.
    EarlyIndexedRead = 1 << 3,
  };

  llvm::StringLiteral name;
  Generation generation;
  /// The value of `e_flags` in an ELF file, as LLVM assigns them.
  uint8_t elfMachine;
  uint8_t waveSize;
  uint8_t traits = 0;

  bool is(Trait trait) const { return traits & trait; }
  /// Evergreen brought compute shaders, tessellation, RATs, the data shares, index registers and
  /// interpolation by instructions.
  bool isEvergreenOrLater() const { return generation >= Generation::Evergreen; }
  bool hasTransSlot() const { return generation != Generation::Cayman; }
  unsigned slots() const { return 4 + hasTransSlot(); }
  /// How many groups of a clause after a write to a register array it may be read.
  unsigned arrayLatency() const { return is(LateIndexedWrite) ? 2 : 1; }
  unsigned maxFetchesInClause() const { return generation == Generation::R600 ? 8 : 16; }
  /// How many sets of constant-cache lines an ALU clause can lock.
  unsigned constantLocks() const { return isEvergreenOrLater() ? 4 : 2; }
  /// A loop takes this many elements of the stack, and a push takes one.
  unsigned loopStackElements() const { return waveSize <= 32 ? 8 : 4; }
  /// The stack entries that a program must declare to have so many loops and pushes open at once.
  unsigned stackEntries(unsigned loops, unsigned pushes) const;
};

/// R124 to R127 are clause temporaries: they lose their values when an ALU clause ends.
constexpr unsigned kFirstClauseTemporary = 124;
constexpr unsigned kRegisters = 128;
/// An instruction takes one slot of a clause, and so does each pair of literals.
constexpr unsigned kMaxAluClauseSlots = 128;
constexpr unsigned kMaxLiterals = 4;
/// A line of the constant cache holds this many four-word constants.
constexpr unsigned kConstantsInLine = 16;
constexpr unsigned kConstantBuffers = 16;
constexpr unsigned kSamplers = 18;
constexpr unsigned kRats = 12;
constexpr unsigned kMaxLdsBytes = 32768;

llvm::ArrayRef<Chip> getChips();
/// Takes a name in either case. Returns null for an unknown one.
const Chip *findChip(llvm::StringRef name);

} // namespace tepui::r600

#endif // TEPUI_DIALECTS_R600_ISA_CHIP_H
