// Turns a machine program into words and back, and into text.

#ifndef TEPUI_TARGETS_R600_ENCODING_H
#define TEPUI_TARGETS_R600_ENCODING_H

#include "tepui/targets/r600/Object.h"
#include "tepui/targets/r600/Program.h"

#include "llvm/Support/Error.h"

namespace tepui::r600 {

/// Lays the clauses out in order after the control-flow instructions. Fails if the chip lacks an
/// instruction or a value does not fit its field.
llvm::Expected<std::vector<uint32_t>> encode(const Program &program, const Chip &chip);

/// A subroutine, as a fetch shader is, ends where it returns.
llvm::Expected<Program> decode(llvm::ArrayRef<uint32_t> words, const Chip &chip,
                               bool isSubroutine = false);

/// One more than the highest literal that the group reads.
unsigned countLiterals(const AluGroup &group);

constexpr unsigned kTransSlot = 4;

/// The slot that the hardware gives each instruction: that of its channel, or the trans slot if it
/// runs only there or does not come after the channel before it.
llvm::SmallVector<uint8_t, 5> assignSlots(const AluGroup &group, const Chip &chip);

/// By control-flow instruction and group: the words of registers and clause temporaries that the
/// group or later code will read. Those that are only read by index do not count.
using Pressure = std::vector<std::vector<unsigned>>;
Pressure countLiveWords(const Program &program, const Metadata &metadata);

void printListing(const Program &program, const Chip &chip, llvm::raw_ostream &os,
                  const Pressure &pressure = {});
/// Lists an object that the compiler has written, with its pressure and a line of totals.
llvm::Error printAnnotatedListing(llvm::StringRef file, llvm::raw_ostream &os);

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_ENCODING_H
