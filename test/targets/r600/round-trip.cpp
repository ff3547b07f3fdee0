// Encodes and decodes every instruction for every chip, and prints those that come back changed.

#include "tepui/targets/r600/Encoding.h"

using namespace llvm;
using namespace tepui::r600;

static std::string list(const Program &program, const Chip &chip) {
  std::string text;
  raw_string_ostream os(text);
  printListing(program, chip, os);
  return text;
}

/// An instruction that the chip lacks must not encode.
static bool survives(CfInstruction cf, bool exists, const Chip &chip) {
  CfInstruction end;
  end.endOfProgram = chip.generation != Generation::Cayman;
  end.opcode = end.endOfProgram ? CfOpcode::NOP : CfOpcode::END;
  Program program{{cf}};
  if (cf.opcode != CfOpcode::END)
    program.instructions.push_back(end);
  std::optional<std::vector<uint32_t>> words = expectedToOptional(encode(program, chip));
  std::optional<Program> again = words ? expectedToOptional(decode(*words, chip)) : std::nullopt;
  bool ok = exists ? again && list(*again, chip) == list(program, chip) : !words;
  if (!ok)
    outs() << chip.name << " changes\n" << list(program, chip);
  return ok;
}

int main() {
  AluGroup group{{AluInstruction()}, {1, 2, 3}};
  FetchInstruction fetch{FetchOpcode::VFETCH, 9,   IndexMode::None, 5,
                         {3, 2, 1, 0},        100, {1, 7, 4, 0}};
  fetch.texelOffset = {-16, 15, -2};
  bool ok = true;
  for (const Chip &chip : getChips()) {
    auto has = [&](auto opcode) { return getEncoding(opcode, chip.generation) >= 0; };
    for (const CfInfo &info : getCfTable()) {
      CfInstruction cf{info.opcode, 1};
      if (info.form == CfForm::Alu) {
        cf.groups = {group};
        cf.locks[chip.constantLocks() - 1] = {2, 14, 200};
      }
      if (info.form == CfForm::Fetch)
        cf.fetches.assign(chip.maxFetchesInClause(), fetch);
      cf.output = {Export::WriteIndexed, uint16_t(info.form == CfForm::Rat ? 0 : 61), 77, false, 3};
      ok &= survives(cf, has(info.opcode), chip);
    }
    for (const AluInfo &info : getAluTable()) {
      CfInstruction cf{CfOpcode::ALU};
      cf.groups = {group};
      AluInstruction &alu = cf.groups[0].instructions[0];
      alu = {info.opcode, {{{99, 3}, {kLiteral, 2}, {kLock1 + 7, 1}}}, 42, 2};
      alu.bankSwizzle = 3;
      alu.ldsOffset = info.is(AluInfo::LocalShare) ? 0x2b : 0;
      alu.outputModifier = info.hasModifiers() ? OutputModifier::Half : OutputModifier::None;
      ok &= survives(cf, has(info.opcode), chip);
    }
    for (const FetchInfo &info : getFetchTable()) {
      CfInstruction cf{CfOpcode::TEX};
      cf.fetches = {fetch};
      cf.fetches[0].opcode = info.opcode;
      ok &= survives(cf, has(info.opcode), chip);
    }
  }
  return !ok;
}
