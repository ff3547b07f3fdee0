// Reads a program back from its words.

#include "tepui/targets/r600/Encoding.h"
#include "tepui/targets/r600/Fields.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tepui::r600 {
namespace {

/// Reads fields from the words of one instruction.
struct Reader {
  uint32_t get(unsigned word, unsigned first, unsigned width) const {
    return words[word] >> first & maskTrailingOnes<uint32_t>(width);
  }
  template <typename T>
  void operator()(unsigned word, unsigned first, unsigned width, T &value) const {
    uint32_t bits = get(word, first, width);
    value = T(std::is_signed_v<T> ? SignExtend32(bits, width) : bits);
  }

  const uint32_t *words;
};

class Decoder {
public:
  Decoder(ArrayRef<uint32_t> words, const Chip &chip)
      : words(words), chip(chip), generation(chip.generation) {}
  Expected<Program> run(bool isSubroutine);

private:
  Error fail(const Reader &io, const Twine &message) const {
    return createStringError("word " + Twine(io.words - words.data()) + ": " + message);
  }
  /// Finds the row of a table that has an encoding and is `accepted`.
  template <typename Info, typename Opcode, typename Accept>
  Error lookUp(const Reader &io, ArrayRef<Info> table, uint32_t encoding, Opcode &opcode,
               Accept accepted) const {
    for (const Info &info : table) {
      if (info.encodings[unsigned(generation)] == int32_t(encoding) && accepted(info)) {
        opcode = info.opcode;
        return Error::success();
      }
    }
    return fail(io, chip.name + " has no instruction with the opcode 0x" + utohexstr(encoding));
  }
  Error readAlu(const Reader &io, AluInstruction &alu) const;
  Error readAluClause(ArrayRef<uint32_t> clause, CfInstruction &cf) const;
  Error readFetch(const Reader &io, FetchInstruction &fetch) const;
  Error readCf(const Reader &io, CfInstruction &cf);

  ArrayRef<uint32_t> words;
  size_t clauseWords = 0;
  const Chip &chip;
  Generation generation;
};

} // namespace

Error Decoder::readAlu(const Reader &io, AluInstruction &alu) const {
  bool hasModifiers = io.get(1, 15, 3) == 0;
  unsigned shift = hasModifiers ? aluOpcodeShift(generation) : 13;
  uint32_t opcode = io.get(1, shift, 18 - shift);
  bool isLds = !hasModifiers && opcode == kLdsOpcode && generation >= Generation::Evergreen;
  if (Error error = lookUp(io, getAluTable(), isLds ? io.get(1, 21, 6) : opcode, alu.opcode,
                           [&](const AluInfo &row) {
                             return row.hasModifiers() == hasModifiers &&
                                    row.is(AluInfo::LocalShare) == isLds;
                           }))
    return error;
  mapAlu(io, alu, generation);
  if (isLds) {
    alu.write = false;
    for (auto [bit, place] : enumerate(kLdsOffsetBits))
      alu.ldsOffset |= io.get(place.first, place.second, 1) << bit;
  }
  return Error::success();
}

Error Decoder::readAluClause(ArrayRef<uint32_t> clause, CfInstruction &cf) const {
  AluGroup group;
  while (!clause.empty()) {
    Reader io{clause.data()};
    clause = clause.drop_front(2);
    if (Error error = readAlu(io, group.instructions.emplace_back()))
      return error;
    bool isLast = io.get(0, 31, 1);
    size_t literals = alignTo(countLiterals(group), 2);
    if (clause.size() < literals || (clause.empty() && !isLast))
      return fail(io, "the clause ends inside a group");
    if (isLast) {
      append_range(group.literals, clause.take_front(literals));
      clause = clause.drop_front(literals);
      cf.groups.push_back(std::exchange(group, {}));
    }
  }
  return Error::success();
}

Error Decoder::readFetch(const Reader &io, FetchInstruction &fetch) const {
  uint32_t opcode = io.get(0, 0, 5);
  if (opcode == kMemoryOpcode)
    opcode |= io.get(0, 8, 3) << 8;
  if (opcode >> 8 == kGdsOpcode)
    opcode |= io.get(1, 9, 6) << 16;
  if (Error error =
          lookUp(io, getFetchTable(), opcode, fetch.opcode, [](const FetchInfo &) { return true; }))
    return error;
  mapFetch(io, fetch, generation);
  return Error::success();
}

/// Leaves the address of a branch in `target`.
Error Decoder::readCf(const Reader &io, CfInstruction &cf) {
  bool isAlu = io.get(1, 29, 1);
  unsigned shift = cfOpcodeShift(generation, isAlu);
  if (Error error = lookUp(io, getCfTable(), io.get(1, shift, 30 - shift), cf.opcode,
                           [&](const CfInfo &row) { return (row.form == CfForm::Alu) == isAlu; }))
    return error;
  uint32_t address = 0, count = 0;
  mapCf(io, cf, address, count, generation);
  CfForm form = getInfo(cf.opcode).form;
  if (form == CfForm::Rat && !symbolizeRatOpcode(uint32_t(cf.output.ratOpcode)))
    return fail(io, "there is no RAT operation " + Twine(uint32_t(cf.output.ratOpcode)));
  if (!isAlu && form != CfForm::Fetch) {
    cf.target = form == CfForm::Branch ? address : 0;
    cf.count = count;
    return Error::success();
  }
  size_t first = size_t(2) * address, size = size_t(isAlu ? 2 : 4) * (count + 1);
  if (first + size > words.size())
    return fail(io, "the clause lies beyond the end of the code");
  // Each instruction gets a copy of its clause, so a small file could ask for any amount of memory.
  if ((clauseWords += size) > words.size())
    return fail(io, "the clauses overlap");
  if (isAlu)
    return readAluClause(words.slice(first, size), cf);
  if (first % 4)
    return fail(io, "a fetch clause must start at a multiple of 16 bytes");
  for (size_t at = first; at < first + size; at += 4)
    if (Error error = readFetch({&words[at]}, cf.fetches.emplace_back()))
      return error;
  return Error::success();
}

Expected<Program> Decoder::run(bool isSubroutine) {
  Program program;
  // The instruction at each address. ALU_EXTENDED is part of the one after it.
  std::vector<uint32_t> indices;
  CfInstruction cf;
  for (bool ended = false; !ended;) {
    if (2 * indices.size() + 2 > words.size())
      return createStringError("the code ends before the end of the program");
    Reader io{&words[2 * indices.size()]};
    indices.push_back(program.instructions.size());
    if (chip.constantLocks() == 4 && io.get(1, 26, 4) == kAluExtendedOpcode) {
      mapLocks(io, cf, true);
      continue;
    }
    if (Error error = readCf(io, cf))
      return error;
    ended = cf.endOfProgram || cf.opcode == CfOpcode::END ||
            (isSubroutine && cf.opcode == CfOpcode::RETURN);
    program.instructions.push_back(std::exchange(cf, {}));
  }
  for (auto [index, branch] : enumerate(program.instructions)) {
    if (branch.target >= indices.size())
      return createStringError("instruction " + Twine(index) + " branches out of the program");
    branch.target = indices[branch.target];
  }
  return program;
}

Expected<Program> decode(ArrayRef<uint32_t> words, const Chip &chip, bool isSubroutine) {
  return Decoder(words, chip).run(isSubroutine);
}

} // namespace tepui::r600
