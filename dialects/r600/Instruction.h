// What an op of the r600 dialect holds: one record for every class of instruction.

#ifndef TEPUI_DIALECTS_R600_INSTRUCTION_H
#define TEPUI_DIALECTS_R600_INSTRUCTION_H

#include "tepui/dialects/r600/isa/Instructions.h"

#include <array>
#include <cstddef>
#include <cstring>

namespace tepui::r600 {

/// A slot, channel or register that has not been chosen.
inline constexpr uint8_t kOpen = 0xff;
inline constexpr uint32_t kFloatOneBits = 0x3f800000, kSignBit = 0x80000000;

/// Where an instruction takes one word from.
struct Source {
  enum Kind : uint8_t {
    /// A channel that an export masks or a fetch does not read.
    None,
    /// The op's next operand: from its register, or from the results of the previous group.
    Register,
    Previous,
    Literal,
    /// `bits` is the buffer times 65536 plus the vector, in the constant cache.
    Constant,
    /// `bits` is a fragment input.
    Parameter,
    /// `bits` counts the registers that hold arrays, plus the address register if the op has one.
    Array,
    /// The oldest result of the local data share.
    Queue,
    WaveId,
    EngineId,
  };

  Kind kind = None;
  uint8_t channel = 0;
  bool negate = false, absolute = false;
  uint32_t bits = 0;

  bool isOperand() const { return kind == Register || kind == Previous; }
  bool isModified() const { return negate || absolute; }
  bool is(uint32_t literal) const { return kind == Literal && bits == literal && !isModified(); }
};

/// Where a value lives. After allocation, one without a register is read by the next group alone.
struct Place {
  uint8_t gpr = kOpen, channel = kOpen;

  int32_t pack() const { return gpr << 8 | channel; }
  static Place unpack(int32_t packed) { return {uint8_t(packed >> 8), uint8_t(packed)}; }
};

enum ExportTarget : uint8_t { kPixel, kPosition, kParameter };

/// A large shader does not fit the processor's cache, so the fields are narrow, and the sources,
/// of which most are unused, come last.
struct Instruction {
  /// Where the running analysis keeps its facts about the op, which saves it a hash table. This
  /// is no part of the instruction: it is not compared, printed or stored.
  mutable uint32_t number = 0;

  uint16_t opcode = 0;
  uint8_t numSources = 0;
  /// The first of its slots: x, y, z, w or trans.
  uint8_t slot = kOpen;
  std::array<uint8_t, 4> bankSwizzles = {};
  std::array<Place, 4> places = {};

  /// The register of an input, the byte offset of a fetch, or the first element written.
  int32_t base = 0;
  /// The fetch resource or the RAT, and the sampler.
  int32_t resource = 0, sampler = 0;
  /// Which of four components the results are. ALU results and inputs must have those channels.
  uint8_t mask = 0;
  uint8_t clamp = 0;
  /// The output modifier, which comes before the clamp: 1 doubles, 2 quadruples and 3 halves.
  uint8_t scale = 0;
  /// Float arithmetic that must keep its order and its roundings.
  uint8_t exact = 0;
  /// A MOV into the register array `base`, at the channel in `mask`.
  uint8_t toArray = 0;
  /// An ExportTarget. In a `nir.shader`, 1 for a fetch from the return buffer of a RAT.
  uint8_t target = 0;
  /// Bit 0 adds the first index register to `resource`, and bit 1 the second to `sampler`.
  uint8_t indexed = 0;
  /// The channel of a gather; 1 for fine gradients, and to read a multisampled image's map.
  uint8_t modifier = 0;
  /// The offset in texels.
  int8_t u = 0, v = 0, w = 0;
  /// A bit for each coordinate that counts texels.
  uint8_t unnormalized = 0;
  /// The data format of a vertex fetch, or 0 for that of the resource.
  uint8_t format = 0, numberFormat = 0, isSigned = 0;
  /// A fetch of memory that the shader may write, or a read of the queue that must take place.
  uint8_t isVolatile = 0;

  /// An instruction that takes several slots has the sources of each in turn. In other classes
  /// than the ALU's, each four sources must share a register.
  std::array<Source, 12> sources = {};

  Instruction() = default;
  template <typename Opcode, typename = std::enable_if_t<std::is_enum_v<Opcode>>>
  Instruction(Opcode opcode) : opcode(uint16_t(opcode)) {}

  AluOpcode getAlu() const { return AluOpcode(opcode); }
  FetchOpcode getFetch() const { return FetchOpcode(opcode); }
  llvm::ArrayRef<Source> getSources() const { return {sources.data(), numSources}; }
  /// Of an ALU instruction: whether it gives its operand unchanged.
  bool isCopy() const {
    return getAlu() == AluOpcode::MOV && sources[0].isOperand() && !sources[0].isModified() &&
           !clamp && !scale && !toArray;
  }

  /// Whether all but the sources are equal.
  bool isLike(const Instruction &other) const {
    return !std::memcmp(&opcode, &other.opcode,
                        offsetof(Instruction, sources) - offsetof(Instruction, opcode));
  }
  bool operator==(const Instruction &other) const {
    return isLike(other) && !std::memcmp(&sources, &other.sources, numSources * sizeof(Source));
  }
  bool operator!=(const Instruction &other) const { return !(*this == other); }
};
static_assert(std::has_unique_object_representations_v<Instruction>);

/// The place of the `index`th one in `mask`.
inline unsigned getNthBit(unsigned mask, unsigned index) {
  for (; index; --index)
    mask &= mask - 1;
  return llvm::countr_zero(mask);
}

} // namespace tepui::r600

#endif
