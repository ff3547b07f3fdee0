// The machine model: what an instruction, a group and a clause may hold. It knows no algorithm.

#ifndef TEPUI_DIALECTS_R600_MODEL_H
#define TEPUI_DIALECTS_R600_MODEL_H

#include "tepui/dialects/r600/Instruction.h"

namespace tepui::r600 {

/// The slot after x, y, z and w.
inline constexpr unsigned kTrans = 4;

/// The least and the most slots that one op takes; each is a lane of the op.
std::pair<unsigned, unsigned> getLaneRange(AluOpcode opcode);
unsigned countLanes(const Instruction &alu);
/// What a lane runs: the last of a chain starts it.
AluOpcode getLaneOpcode(const Instruction &alu, unsigned lane);
/// A bit for each channel that a result may have.
unsigned getChannels(const Instruction &alu, unsigned result);
/// A bit for each vector slot that an op takes if its first result has this channel, or 0 if it
/// runs only in the trans slot. Cayman repeats such an op, and a multiplication of integers, in
/// three or four slots. It is still one lane: all read the same, with the same bank swizzle.
unsigned getSlotMask(const Instruction &alu, const Chip &chip, unsigned channel);
bool fitsTransSlot(const Instruction &alu, const Chip &chip);

/// Whether the opcode takes the source's negation and absolute value.
bool canModify(AluOpcode opcode, Source source);
/// Whether a fetch, an export or a write to memory can take the source as it is.
bool fitsVector(mlir::OperationName name, const Instruction &instruction, Source source);
bool takesDerivatives(FetchOpcode opcode);

/// 0, 1.0, 1, -1 and 0.5 need no literal, in the order of their encodings.
inline constexpr uint32_t kInlineConstants[] = {0, kFloatOneBits, 1, ~0u, 0x3f000000};

/// A set that refuses to grow beyond `Size`.
template <unsigned Size>
struct BoundedSet {
  bool insert(uint32_t key, unsigned limit = Size) {
    if (find(key) < size)
      return true;
    if (size == limit)
      return false;
    keys[size++] = key;
    return true;
  }
  unsigned find(uint32_t key) const { return std::find(keys, keys + size, key) - keys; }

  uint32_t keys[Size] = {};
  unsigned size = 0;
};

/// A group reads four literals, and two halves of vectors in the constant cache.
struct ConstantPorts {
  /// If it fails, the sources before the one that does not fit stay.
  bool add(llvm::ArrayRef<Source> sources);

  BoundedSet<kMaxLiterals> literals;
  BoundedSet<2> halves;
};

/// A clause locks a few windows of the constant cache. Ours are aligned, so that the order in
/// which instructions come does not matter.
struct ConstantLocks {
  static constexpr unsigned kWindow = 2 * kConstantsInLine;
  bool add(llvm::ArrayRef<Source> sources, const Chip &chip);

  BoundedSet<4> windows;
};

/// What one slot reads. In each of three cycles a group reads one register in each channel.
struct LaneReads {
  static constexpr uint32_t kNothing = ~0u, kPrevious = ~1u;

  /// For a register, a number that tells it from others, times four, plus the channel.
  std::array<uint32_t, 3> registers = {kNothing, kNothing, kNothing};
  /// The trans slot spends its first cycles on these.
  uint8_t constants = 0;
  bool isTrans = false;
  /// Interpolation reads its sources backwards.
  bool interpolates = false;
  uint8_t bankSwizzle = 0;
};

/// The registers that a group reads, by cycle and channel.
struct ReadPorts {
  /// Gives each of these lanes a bank swizzle so that no two reads collide, if that is possible
  /// without changing those of the lanes that were added before.
  bool add(llvm::MutableArrayRef<LaneReads> lanes);

  /// One more than what `LaneReads` has, so that 0 is a free port.
  std::array<std::array<uint32_t, 4>, 3> reads = {};
};

} // namespace tepui::r600

#endif
