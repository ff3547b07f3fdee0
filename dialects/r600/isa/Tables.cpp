// The tables of instructions and chips.

#include "tepui/dialects/r600/isa/Instructions.h"

#include "tepui/dialects/r600/isa/Opcodes.cpp.inc"

using namespace llvm;

namespace tepui::r600 {
namespace {

#define GET_kAluRows_IMPL
#define GET_kFetchRows_IMPL
#define GET_kCfRows_IMPL
#include "tepui/dialects/r600/isa/Rows.inc"

template <typename Info, size_t Size>
constexpr std::array<Info, Size> sortByOpcode(const Info (&rows)[Size]) {
  std::array<Info, Size> table = {};
  for (const Info &row : rows)
    table[unsigned(row.opcode)] = row;
  return table;
}

constexpr auto kAluTable = sortByOpcode(kAluRows);
constexpr auto kFetchTable = sortByOpcode(kFetchRows);
constexpr auto kCfTable = sortByOpcode(kCfRows);

constexpr uint8_t kSlowIndexing = Chip::LateIndexedWrite | Chip::EarlyIndexedRead;

constexpr Chip kChips[] = {
    {"r600", Generation::R600, 1, 64, kSlowIndexing},
    {"rv610", Generation::R600, 3, 16, kSlowIndexing},
    {"rv630", Generation::R600, 2, 32, kSlowIndexing},
    {"rv670", Generation::R600, 4, 64, Chip::Doubles},
    {"rv620", Generation::R600, 3, 16, kSlowIndexing},
    {"rv635", Generation::R600, 2, 32, kSlowIndexing},
    {"rs780", Generation::R600, 3, 16},
    {"rs880", Generation::R600, 3, 16},
    {"rv770", Generation::R700, 7, 64, Chip::Doubles | Chip::LateIndexedWrite},
    {"rv730", Generation::R700, 6, 32},
    {"rv710", Generation::R700, 5, 32},
    {"rv740", Generation::R700, 7, 64, Chip::Doubles},
    {"cedar", Generation::Evergreen, 8, 32, Chip::PushFailsAtEdge},
    {"redwood", Generation::Evergreen, 11, 64, Chip::PushFailsAtEdge},
    {"juniper", Generation::Evergreen, 10, 64},
    {"cypress", Generation::Evergreen, 9, 64, Chip::Doubles},
    {"hemlock", Generation::Evergreen, 9, 64, Chip::Doubles},
    {"palm", Generation::Evergreen, 8, 32, Chip::PushFailsAtEdge},
    {"sumo", Generation::Evergreen, 12, 64, Chip::PushFailsAtEdge},
    {"sumo2", Generation::Evergreen, 12, 64, Chip::PushFailsAtEdge},
    {"barts", Generation::Evergreen, 13, 64, Chip::PushFailsAtEdge},
    {"turks", Generation::Evergreen, 16, 64, Chip::PushFailsAtEdge},
    {"caicos", Generation::Evergreen, 14, 64, Chip::PushFailsAtEdge},
    {"cayman", Generation::Cayman, 15, 64, Chip::Doubles},
    {"aruba", Generation::Cayman, 15, 64, Chip::Doubles},
};

} // namespace

ArrayRef<AluInfo> getAluTable() { return kAluTable; }
ArrayRef<FetchInfo> getFetchTable() { return kFetchTable; }
ArrayRef<CfInfo> getCfTable() { return kCfTable; }
ArrayRef<Chip> getChips() { return kChips; }

unsigned AluInfo::queuedResults() const {
  if (!is(LocalShare) || encodings[unsigned(Generation::Evergreen)] < 0x20)
    return 0;
  return 1 + is_contained({AluOpcode::LDS_XCHG_REL_RET, AluOpcode::LDS_XCHG2_RET,
                           AluOpcode::LDS_READ_REL_RET, AluOpcode::LDS_READ2_RET},
                          opcode);
}

bool hasInstruction(const Chip &chip, AluOpcode opcode) {
  const AluInfo &info = getInfo(opcode);
  return info.slots(chip.generation) != Slots::None &&
         (chip.is(Chip::Doubles) || (!info.is(AluInfo::Double) && opcode != AluOpcode::FMA));
}

const Chip *findChip(StringRef name) {
  for (const Chip &chip : kChips)
    if (name.equals_insensitive(chip.name))
      return &chip;
  return nullptr;
}

unsigned Chip::stackEntries(unsigned loops, unsigned pushes) const {
  // The sequencer keeps masks of its own on the stack once anything is pushed.
  unsigned reserved = generation == Generation::Evergreen ? 1 : 2;
  if (!pushes && !(loops && generation == Generation::Cayman))
    reserved = 0;
  return divideCeil(loops * loopStackElements() + pushes + reserved, 4);
}

} // namespace tepui::r600
