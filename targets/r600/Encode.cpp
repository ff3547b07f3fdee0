// Lays a program out and writes its words.

#include "tepui/targets/r600/Encoding.h"
#include "tepui/targets/r600/Fields.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tepui::r600 {
namespace {

/// Writes fields into the words of one instruction.
struct Writer {
  template <typename T>
  void operator()(unsigned word, unsigned first, unsigned width, T value) {
    uint32_t mask = maskTrailingOnes<uint32_t>(width);
    if (std::is_signed_v<T> ? !isIntN(width, int64_t(value)) : uint32_t(value) > mask)
      fits = false;
    words[word] |= (uint32_t(value) & mask) << first;
  }

  uint32_t *words;
  bool &fits;
};

class Encoder {
public:
  explicit Encoder(const Chip &chip) : chip(chip), generation(chip.generation) {}
  Expected<std::vector<uint32_t>> run(const Program &program);

private:
  Writer at(size_t address) { return {&words[address], fits}; }
  Writer append(unsigned count) {
    words.append(count, 0);
    return at(words.size() - count);
  }
  template <typename Opcode>
  uint32_t encodingOf(Opcode opcode) {
    int32_t encoding = getEncoding(opcode, generation);
    if (encoding < 0)
      missing = stringifyEnum(opcode);
    return encoding;
  }
  void addGroup(const AluGroup &group);
  void addFetch(const FetchInstruction &fetch);
  void addCf(const CfInstruction &cf, size_t index);

  const Chip &chip;
  Generation generation;
  SmallVector<uint32_t, 512> words;
  /// Of each control-flow instruction, in pairs of words.
  SmallVector<uint32_t, 32> addresses;
  bool fits = true;
  StringRef missing;
};

} // namespace

static bool isExtended(const CfInstruction &cf) {
  return cf.locks[2].lines || cf.locks[3].lines ||
         any_of(cf.locks, [](const ConstantLock &lock) { return lock.index != IndexMode::None; });
}

void Encoder::addGroup(const AluGroup &group) {
  fits &= !group.instructions.empty() && group.literals.size() <= kMaxLiterals;
  for (const AluInstruction &alu : group.instructions) {
    Writer io = append(2);
    mapAlu(io, alu, generation);
    io(0, 31, 1, &alu == &group.instructions.back());
    const AluInfo &info = getInfo(alu.opcode);
    uint32_t opcode = encodingOf(alu.opcode);
    if (info.is(AluInfo::LocalShare)) {
      io(1, 13, 5, kLdsOpcode);
      io(1, 21, 6, opcode);
      fits &= isUInt<6>(alu.ldsOffset);
      for (auto [bit, place] : enumerate(kLdsOffsetBits))
        io(place.first, place.second, 1, alu.ldsOffset >> bit & 1u);
    } else {
      unsigned shift = info.hasModifiers() ? aluOpcodeShift(generation) : 13;
      io(1, shift, 18 - shift, opcode);
      fits &= alu.write || info.hasModifiers();
    }
  }
  // The hardware finds the number of literals from the highest channel that is read.
  unsigned literals = countLiterals(group);
  fits &= literals <= group.literals.size();
  append_range(words, ArrayRef(group.literals).take_front(alignTo(literals, 2)));
  words.resize(alignTo(words.size(), 2));
}

void Encoder::addFetch(const FetchInstruction &fetch) {
  Writer io = append(4);
  mapFetch(io, fetch, generation);
  uint32_t opcode = encodingOf(fetch.opcode);
  io(0, 0, 11, opcode & 0x7ff);
  io(1, 9, 6, opcode >> 16);
}

void Encoder::addCf(const CfInstruction &cf, size_t index) {
  CfForm form = getInfo(cf.opcode).form;
  uint32_t address = 0, count = cf.count;
  if (form == CfForm::Alu) {
    address = words.size() / 2;
    for (const AluGroup &group : cf.groups)
      addGroup(group);
    count = words.size() / 2 - address - 1;
  } else if (form == CfForm::Fetch) {
    words.resize(alignTo(words.size(), 4));
    address = words.size() / 2;
    for (const FetchInstruction &fetch : cf.fetches)
      addFetch(fetch);
    count = cf.fetches.size() - 1;
  } else if (form == CfForm::Branch) {
    address = cf.target + 1 < addresses.size() ? addresses[cf.target] : ~0u;
  }
  if (isExtended(cf)) {
    fits &= form == CfForm::Alu && chip.constantLocks() == 4;
    Writer io = at(size_t(2) * addresses[index]);
    mapLocks(io, cf, true);
    io(1, 26, 4, kAluExtendedOpcode);
    io(1, 31, 1, true);
  }
  Writer io = at(size_t(2) * (addresses[index + 1] - 1));
  mapCf(io, cf, address, count, generation);
  unsigned shift = cfOpcodeShift(generation, form == CfForm::Alu);
  io(1, shift, 30 - shift, encodingOf(cf.opcode));
}

Expected<std::vector<uint32_t>> Encoder::run(const Program &program) {
  addresses.push_back(0);
  for (const CfInstruction &cf : program.instructions)
    addresses.push_back(addresses.back() + 1 + isExtended(cf));
  words.resize(size_t(2) * addresses.back());
  for (auto [index, cf] : enumerate(program.instructions)) {
    addCf(cf, index);
    if (!missing.empty())
      return createStringError(chip.name + " has no instruction " + missing);
    if (!fits)
      return createStringError("an operand of instruction " + Twine(index) + " (" +
                               stringifyEnum(cf.opcode) + ") or its clause has no encoding");
  }
  return std::vector<uint32_t>(words.begin(), words.end());
}

Expected<std::vector<uint32_t>> encode(const Program &program, const Chip &chip) {
  return Encoder(chip).run(program);
}

unsigned countLiterals(const AluGroup &group) {
  unsigned count = 0;
  for (const AluInstruction &alu : group.instructions)
    for (const AluSource &source : alu.usedSources())
      if (source.select == kLiteral)
        count = std::max(count, source.channel + 1u);
  return count;
}

SmallVector<uint8_t, 5> assignSlots(const AluGroup &group, const Chip &chip) {
  SmallVector<uint8_t, 5> slots;
  int previous = -1;
  for (const AluInstruction &alu : group.instructions) {
    bool isTrans =
        getInfo(alu.opcode).slots(chip.generation) == Slots::Trans || alu.channel <= previous;
    slots.push_back(isTrans && chip.hasTransSlot() ? kTransSlot : alu.channel);
    previous = slots.back();
  }
  return slots;
}

} // namespace tepui::r600
