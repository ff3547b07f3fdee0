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
  llvm::StringLiteral name;
  Generation generation;
  /// The value of `e_flags` in an ELF file, as LLVM assigns them.
  uint8_t elfMachine;
  uint8_t waveSize;
  bool hasDoubles;

  bool hasTransSlot() const { return generation != Generation::Cayman; }
  unsigned maxFetchesInClause() const { return generation == Generation::R600 ? 8 : 16; }
  /// How many sets of constant-cache lines an ALU clause can lock.
  unsigned constantLocks() const { return generation >= Generation::Evergreen ? 4 : 2; }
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
