// Looks up what Instructions.td says about an instruction.

#ifndef TEPUI_DIALECTS_R600_ISA_INSTRUCTIONS_H
#define TEPUI_DIALECTS_R600_ISA_INSTRUCTIONS_H

#include "tepui/dialects/r600/isa/Chip.h"

#include "mlir/IR/OpImplementation.h"

// AluOpcode, FetchOpcode, CfOpcode and RatOpcode, with stringifyEnum and symbolizeEnum.
#include "tepui/dialects/r600/isa/Opcodes.h.inc"

namespace tepui::r600 {

/// Where in an ALU group an instruction may stand.
enum class Slots : uint8_t {
  None,
  Any,
  /// x, y, z or w: the channel that it writes.
  Vector,
  /// Cayman has no such slot, and repeats the instruction in x, y and z.
  Trans,
  /// Once in each of x and y, or of z and w.
  Pair,
  /// Once in each of x, y, z and w.
  Four,
};

/// -1 where a generation lacks the instruction.
using Encodings = std::array<int32_t, kGenerations>;

struct AluInfo {
  enum Flag : uint16_t {
    /// The sources are floats, so negation and absolute value apply.
    FloatIn = 1 << 0,
    /// The result is a float, so the clamp and the output modifier apply.
    FloatOut = 1 << 1,
    /// The first two sources may be swapped.
    Commutes = 1 << 2,
    /// May update the predicate and the execution mask.
    Predicate = 1 << 3,
    Kill = 1 << 4,
    /// Loads the address register.
    Address = 1 << 5,
    /// The last of its slots reads the low words of doubles, and the others the high words, with
    /// their signs. The first slot gives the low word of the result, and the second the high word.
    Double = 1 << 6,
    Interpolates = 1 << 7,
    /// Combines the four vector slots, and gives each the same result.
    Reduces = 1 << 8,
    /// Uses the result of a neighbouring slot of its own group.
    Chained = 1 << 9,
    /// Works on the local data share, and writes no register.
    LocalShare = 1 << 10,
  };

  AluOpcode opcode;
  Encodings encodings;
  uint8_t sources;
  std::array<Slots, kGenerations> slotsByGeneration;
  uint16_t flags;

  bool is(Flag flag) const { return flags & flag; }
  Slots slots(Generation generation) const { return slotsByGeneration[unsigned(generation)]; }
  /// Whether the encoding has absolute values, an output modifier and a write mask.
  bool hasModifiers() const { return sources < 3 && !is(LocalShare); }
  /// How many of the local data share's two queues get a value.
  unsigned queuedResults() const;
};

enum class FetchForm : uint8_t { Vertex, Texture, Memory, Gds };

struct FetchInfo {
  FetchOpcode opcode;
  Encodings encodings;
  FetchForm form;
};

/// `Alu` and `Fetch` start a clause, and `Branch` has a target.
enum class CfForm : uint8_t { Plain, Branch, Alu, Fetch, Export, Memory, Rat };

struct CfInfo {
  CfOpcode opcode;
  Encodings encodings;
  CfForm form;
};

/// In the order of the enumerations.
llvm::ArrayRef<AluInfo> getAluTable();
llvm::ArrayRef<FetchInfo> getFetchTable();
llvm::ArrayRef<CfInfo> getCfTable();

inline const AluInfo &getInfo(AluOpcode opcode) { return getAluTable()[unsigned(opcode)]; }
inline const FetchInfo &getInfo(FetchOpcode opcode) { return getFetchTable()[unsigned(opcode)]; }
inline const CfInfo &getInfo(CfOpcode opcode) { return getCfTable()[unsigned(opcode)]; }

template <typename Opcode>
int32_t getEncoding(Opcode opcode, Generation generation) {
  return getInfo(opcode).encodings[unsigned(generation)];
}

bool hasInstruction(const Chip &chip, AluOpcode opcode);

/// The cycle in which a bank swizzle reads each source.
constexpr uint8_t kVectorReadCycles[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                             {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr uint8_t kTransReadCycles[4][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

} // namespace tepui::r600

#endif // TEPUI_DIALECTS_R600_ISA_INSTRUCTIONS_H
