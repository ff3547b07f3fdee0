// A machine program as plain data: what the encoder takes and the decoder gives.

#ifndef TEPUI_TARGETS_R600_PROGRAM_H
#define TEPUI_TARGETS_R600_PROGRAM_H

#include "tepui/dialects/r600/isa/Instructions.h"

#include <vector>

namespace tepui::r600 {

/// The values of `AluSource::select` beyond the registers.
enum Select : uint16_t {
  /// The 32 constants of each of a clause's four locks.
  kLock0 = 128,
  kLock1 = 160,
  kLock2 = 256,
  kLock3 = 288,
  kQueueA = 219,
  kQueueB = 220,
  kPopQueueA = 221,
  kPopQueueB = 222,
  kWaveId = 231,
  kSimdId = 232,
  kEngineId = 233,
  kZero = 248,
  kFloatOne = 249,
  kIntOne = 250,
  kIntMinusOne = 251,
  kFloatHalf = 252,
  /// The channel picks one of the group's literals.
  kLiteral = 253,
  /// The results of the previous group: those of the vector slots, and that of the trans slot.
  kPreviousVector = 254,
  kPreviousScalar = 255,
  /// The first of 32 fragment inputs.
  kParameter0 = 448,
};
constexpr uint16_t kLockSelects[] = {kLock0, kLock1, kLock2, kLock3};

/// Names a value of the code as it was before allocation. Only the checker reads these, and the
/// encoder drops them. 0 is a value that the checker does not follow.
using ValueId = uint32_t;
using ValueIds = std::array<ValueId, 4>;

struct AluSource {
  /// The lock whose constants it reads, if it reads any.
  std::optional<unsigned> lock() const {
    for (unsigned i = 0; i < 4; ++i)
      if (select >= kLockSelects[i] && select < kLockSelects[i] + 2 * kConstantsInLine)
        return i;
    return std::nullopt;
  }

  uint16_t select = 0;
  uint8_t channel = 0;
  bool negate = false;
  bool absolute = false;
  /// Adds the address register to `select`.
  bool relative = false;
  ValueId value = 0;
};

/// On Cayman, MOVA_INT into this register and the next loads the index registers.
constexpr uint8_t kFirstIndexRegister = 2;

enum class OutputModifier : uint8_t { None, Times2, Times4, Half };
enum class Predication : uint8_t { Off = 0, IfZero = 2, IfOne = 3 };

struct AluInstruction {
  llvm::ArrayRef<AluSource> usedSources() const {
    return {sources.data(), getInfo(opcode).sources};
  }
  bool writesRegister() const { return write && !getInfo(opcode).is(AluInfo::LocalShare); }

  AluOpcode opcode = AluOpcode::NOP;
  std::array<AluSource, 3> sources = {};
  uint8_t gpr = 0;
  uint8_t channel = 0;
  bool write = true;
  bool relative = false;
  bool clamp = false;
  OutputModifier outputModifier = OutputModifier::None;
  /// An index into kVectorReadCycles or kTransReadCycles.
  uint8_t bankSwizzle = 0;
  /// What `relative` adds; 0 is the address register.
  uint8_t indexMode = 0;
  Predication predication = Predication::Off;
  bool updatePredicate = false;
  bool updateExecuteMask = false;
  /// For LDS_WRITE_REL and its like, the distance in words to the second address.
  uint8_t ldsOffset = 0;
  /// A plain MOV also passes on the names of its source.
  ValueId value = 0;
  /// What the address register must hold.
  ValueId address = 0;
};

/// The index register that the instruction loads, if it loads one.
inline std::optional<unsigned> getIndexRegister(const AluInstruction &alu, const Chip &chip) {
  if (alu.opcode == AluOpcode::SET_CF_IDX0 || alu.opcode == AluOpcode::SET_CF_IDX1)
    return alu.opcode == AluOpcode::SET_CF_IDX1;
  if (alu.opcode == AluOpcode::MOVA_INT && chip.generation == Generation::Cayman &&
      alu.gpr >= kFirstIndexRegister)
    return alu.gpr % 2;
  return std::nullopt;
}

/// Instructions are in the order x, y, z, w, trans. The words name no slot: see `assignSlots`.
struct AluGroup {
  llvm::SmallVector<AluInstruction, 5> instructions;
  llvm::SmallVector<uint32_t, kMaxLiterals> literals;
};

/// Each is a channel, or one of the three values below.
using Swizzle = std::array<uint8_t, 4>;
constexpr uint8_t kSwizzleZero = 4, kSwizzleOne = 5, kSwizzleMasked = 7;

/// Adds one of the two index registers, which SET_CF_IDX0 and SET_CF_IDX1 load, to a slot.
enum class IndexMode : uint8_t { None, Index0, Index1 };

/// The formats of a fetch that have whole words. Others are in the hardware's manual.
enum DataFormat : uint8_t {
  kFormat32 = 13,
  kFormat32Float = 14,
  kFormat32x2 = 29,
  kFormat32x2Float = 30,
  kFormat32x4 = 34,
  kFormat32x4Float = 35,
  kFormat32x3 = 47,
  kFormat32x3Float = 48,
};
enum class NumberFormat : uint8_t { Normalized, Integer, Scaled };

struct FetchInstruction {
  llvm::ArrayRef<uint8_t> usedSourceSwizzle() const {
    FetchForm form = getInfo(opcode).form;
    if (opcode == FetchOpcode::GET_BUFFER_RESINFO || (form == FetchForm::Memory && !indexed))
      return {};
    return {sourceSwizzle.data(), form == FetchForm::Texture ? 4u : form == FetchForm::Gds ? 3 : 1};
  }

  FetchOpcode opcode = FetchOpcode::VFETCH;
  uint8_t resource = 0;
  IndexMode resourceIndex = IndexMode::None;
  uint8_t source = 0;
  /// The vertex and memory forms read one channel, the first of these.
  Swizzle sourceSwizzle = {0, 1, 2, 3};
  uint8_t gpr = 0;
  /// For each channel of the register, the channel of the result that it gets.
  Swizzle swizzle = {0, 1, 2, 3};
  bool sourceRelative = false;
  bool relative = false;
  bool wholeQuad = false;

  // The texture form.
  uint8_t sampler = 0;
  IndexMode samplerIndex = IndexMode::None;
  /// The channel of a gather; 1 for fine gradients, and for LD of a multisampled image's map.
  uint8_t modifier = 0;
  /// In half texels.
  std::array<int8_t, 3> texelOffset = {};
  std::array<bool, 4> normalized = {true, true, true, true};
  int8_t lodBias = 0;

  // The vertex and memory forms. The address is the source times the resource's stride, plus
  // `offset` bytes.
  /// 0 adds the base vertex to the source, 1 the base instance, and 2 nothing.
  uint8_t fetchType = 2;
  uint16_t offset = 0;
  /// Takes the next four fields from the resource; they must then be zero.
  bool useResourceFormat = false;
  uint8_t dataFormat = kFormat32x4;
  NumberFormat numberFormat = NumberFormat::Integer;
  bool isSigned = false;
  bool noZeroMode = false;
  uint8_t endianSwap = 0;
  bool noStride = false;
  bool megaFetch = true;
  /// Bytes, less one.
  uint8_t megaFetchCount = 15;

  // The memory form; these are as in `Export`.
  bool indexed = false;
  bool uncached = true;
  uint16_t arrayBase = 0;
  uint16_t arraySize = 0;
  uint8_t elementSize = 3;
  uint8_t burst = 0;

  // The global data share, where `resource` is the counter.
  uint8_t secondSource = 0;
  bool allocConsume = false;

  /// By position in `sourceSwizzle` and `swizzle`. A direct READ_SCRATCH passes on names as a MOV.
  ValueIds sourceValues = {};
  ValueIds values = {};
};

/// Makes constants of a buffer readable in an ALU clause.
struct ConstantLock {
  /// 0, 1 or 2 lines from `line` on.
  uint8_t lines = 0;
  uint8_t buffer = 0;
  uint8_t line = 0;
  IndexMode index = IndexMode::None;
};

/// The operands of the export, memory and RAT forms.
struct Export {
  enum Type : uint8_t {
    Pixel = 0,
    Position = 1,
    Parameter = 2,
    // Of the memory and RAT forms. WAIT_ACK waits for those that are marked and acknowledged.
    Write = 0,
    WriteIndexed = 1,
    WriteAck = 2,
    WriteIndexedAck = 3,
  };
  static constexpr uint16_t kFirstPosition = 60, kDepth = 61;

  /// The swizzle, or the mask as one.
  Swizzle channels(CfForm form) const {
    Swizzle result = swizzle;
    for (uint8_t i = 0; i < 4 && form != CfForm::Export; ++i)
      result[i] = mask >> i & 1 ? i : kSwizzleMasked;
    return result;
  }
  /// R600 has no acknowledgements: its last two types read, with each word in its own channel.
  bool isRead(const Chip &chip) const {
    return chip.generation == Generation::R600 && type >= WriteAck;
  }
  bool isIndexed() const { return type & WriteIndexed; }

  Type type = Pixel;
  /// The colour target, position, parameter or element of memory.
  uint16_t arrayBase = 0;
  uint8_t gpr = 0;
  bool relative = false;
  /// Holds an element in x, or the coordinates in a RAT.
  uint8_t indexGpr = 0;
  /// Words in an element, less one.
  uint8_t elementSize = 3;
  /// How many more registers go to the places that follow.
  uint8_t burst = 0;
  Swizzle swizzle = {0, 1, 2, 3};

  // The memory and RAT forms.
  uint8_t mask = 15;
  /// The highest index; greater ones are clamped.
  uint16_t arraySize = 0;
  bool mark = false;
  RatOpcode ratOpcode = RatOpcode::NOP;
  uint8_t rat = 0;
  IndexMode ratIndex = IndexMode::None;

  /// By position in `swizzle`, or by channel in the forms that have a mask; of the first register.
  ValueIds values = {};
  ValueIds indexValues = {};
};

struct CfInstruction {
  CfOpcode opcode = CfOpcode::NOP;
  /// An index into `Program::instructions`.
  uint32_t target = 0;
  uint8_t popCount = 0;
  /// 0 is "active".
  uint8_t condition = 0;
  uint8_t constant = 0;
  /// The stream of EMIT_VERTEX and its like.
  uint8_t count = 0;
  bool barrier = true;
  /// Keeps helper and killed pixels out.
  bool validPixelMode = false;
  bool wholeQuadMode = false;
  /// An ALU clause cannot say this, and Cayman ends with END.
  bool endOfProgram = false;

  std::vector<AluGroup> groups;
  /// The encoder puts ALU_EXTENDED before a clause that uses the last two, or an index.
  std::array<ConstantLock, 4> locks = {};
  std::vector<FetchInstruction> fetches;
  Export output;

  /// Joins: once its clause has run, and before it branches or pops, each first value is also known
  /// by the second name, all at once. A first value of 0 is undefined.
  std::vector<std::pair<ValueId, ValueId>> renames;
};

struct Program {
  std::vector<CfInstruction> instructions;
  /// What the registers hold at the start.
  std::vector<ValueIds> inputs;
};

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_PROGRAM_H
