// Prints a machine program as text.

#include "tepui/targets/r600/Encoding.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace tepui::r600 {

static char channelName(unsigned channel) { return "xyzw01?_"[channel % 8]; }

static StringRef nameOfSelect(unsigned select) {
  constexpr std::pair<Select, StringLiteral> kNames[] = {
      {kQueueA, "OQA"},        {kQueueB, "OQB"},     {kPopQueueA, "OQA_POP"},
      {kPopQueueB, "OQB_POP"}, {kWaveId, "WAVE_ID"}, {kSimdId, "SIMD_ID"},
      {kEngineId, "SE_ID"},    {kZero, "0"},         {kFloatOne, "1.0"},
      {kIntOne, "1"},          {kIntMinusOne, "-1"}, {kFloatHalf, "0.5"},
      {kPreviousScalar, "PS"}};
  for (auto [value, name] : kNames)
    if (value == select)
      return name;
  return "";
}

static void printRegister(raw_ostream &os, unsigned gpr, bool relative, ArrayRef<uint8_t> swizzle) {
  os << 'R' << gpr << (relative ? "[AR]." : ".");
  for (uint8_t channel : swizzle)
    os << channelName(channel);
}

static void printSlot(raw_ostream &os, StringRef kind, unsigned slot, IndexMode index) {
  os << ' ' << kind << '=' << slot;
  if (index != IndexMode::None)
    os << "+IDX" << unsigned(index) - 1;
}

static void printNumber(raw_ostream &os, StringRef name, int value) {
  if (value)
    os << ' ' << name << '=' << value;
}

static void printFlag(raw_ostream &os, StringRef name, bool isSet) {
  if (isSet)
    os << ' ' << name;
}

static void printSource(raw_ostream &os, const AluSource &source, const AluGroup &group) {
  char channel = channelName(source.channel);
  os << (source.negate ? "-" : "") << (source.absolute ? "|" : "");
  if (source.select < kRegisters)
    printRegister(os, source.select, source.relative, source.channel);
  else if (std::optional<unsigned> lock = source.lock())
    os << "KC" << *lock << '[' << source.select - kLockSelects[*lock]
       << (source.relative ? "+AR]." : "].") << channel;
  else if (source.select == kLiteral && source.channel < group.literals.size())
    os << format_hex(group.literals[source.channel], 10);
  else if (source.select == kPreviousVector)
    os << "PV." << channel;
  else if (source.select >= kParameter0)
    os << "Param" << source.select - kParameter0 << '.' << channel;
  else if (StringRef name = nameOfSelect(source.select); !name.empty())
    os << name;
  else
    os << "SPECIAL" << source.select << '.' << channel;
  os << (source.absolute ? "|" : "");
}

static void printAlu(raw_ostream &os, const AluInstruction &alu, const AluGroup &group) {
  os << left_justify(stringifyEnum(alu.opcode), 17) << ' ';
  if (alu.writesRegister())
    printRegister(os, alu.gpr, alu.relative, alu.channel);
  else
    os << "__." << channelName(alu.channel);
  for (const AluSource &source : alu.usedSources())
    printSource(os << ", ", source, group);
  os << std::array{"", " *2", " *4", " /2"}[unsigned(alu.outputModifier)];
  printFlag(os, "clamp", alu.clamp);
  os << std::array{"", " if?", " if_zero", " if_one"}[unsigned(alu.predication)];
  printFlag(os, "update_predicate", alu.updatePredicate);
  printFlag(os, "update_mask", alu.updateExecuteMask);
  printNumber(os, "offset", alu.ldsOffset);
  printNumber(os, "index_mode", alu.indexMode);
  printNumber(os, "banks", alu.bankSwizzle);
}

static void printFetch(raw_ostream &os, const FetchInstruction &fetch) {
  FetchForm form = getInfo(fetch.opcode).form;
  os << left_justify(stringifyEnum(fetch.opcode), 17) << ' ';
  printRegister(os, fetch.gpr, fetch.relative, fetch.swizzle);
  if (!fetch.usedSourceSwizzle().empty())
    printRegister(os << ", ", fetch.source, fetch.sourceRelative, fetch.usedSourceSwizzle());
  if (form != FetchForm::Memory)
    printSlot(os, "resource", fetch.resource, fetch.resourceIndex);
  if (form == FetchForm::Texture) {
    printSlot(os, "sampler", fetch.sampler, fetch.samplerIndex);
    os << " coordinates=";
    for (bool normalized : fetch.normalized)
      os << (normalized ? 'N' : 'U');
    for (auto [name, offset] : zip(std::array{"dx", "dy", "dz"}, fetch.texelOffset))
      printNumber(os, name, offset);
    printNumber(os, "bias", fetch.lodBias);
    printNumber(os, "modifier", fetch.modifier);
  } else if (form == FetchForm::Vertex) {
    printNumber(os, "offset", fetch.offset);
    printNumber(os, "format", fetch.dataFormat);
    printFlag(os, "resource_format", fetch.useResourceFormat);
  } else if (form == FetchForm::Memory) {
    printNumber(os, "base", fetch.arrayBase);
    printNumber(os, "size", fetch.arraySize);
  }
  printFlag(os, "whole_quad", fetch.wholeQuad);
}

static void printExport(raw_ostream &os, const Export &output, CfForm form) {
  os << ' ';
  printRegister(os, output.gpr, output.relative, output.channels(form));
  if (form == CfForm::Export) {
    os << std::array{" pixel=", " position=", " parameter=", " type3="}[output.type]
       << output.arrayBase;
  } else {
    if (output.isIndexed())
      os << ", R" << unsigned(output.indexGpr);
    if (form == CfForm::Rat)
      printSlot(os << ' ' << stringifyEnum(output.ratOpcode), "rat", output.rat, output.ratIndex);
    printNumber(os, "base", output.arrayBase);
    printNumber(os, "size", output.arraySize);
    printFlag(os, "ack", output.type >= Export::WriteAck);
  }
  printNumber(os, "burst", output.burst);
  printFlag(os, "mark", output.mark);
}

static void printCf(raw_ostream &os, const CfInstruction &cf) {
  CfForm form = getInfo(cf.opcode).form;
  os << stringifyEnum(cf.opcode);
  if (form == CfForm::Branch)
    os << " @" << cf.target;
  if (form >= CfForm::Export)
    printExport(os, cf.output, form);
  for (auto [i, lock] : enumerate(cf.locks)) {
    if (!lock.lines)
      continue;
    printSlot(os, "KC" + std::to_string(i), lock.buffer, lock.index);
    os << '[' << lock.line * kConstantsInLine << ':' << (lock.line + lock.lines) * kConstantsInLine
       << ']';
  }
  printNumber(os, "pop", cf.popCount);
  printNumber(os, "count", cf.count);
  printNumber(os, "condition", cf.condition);
  printFlag(os, "valid_pixels", cf.validPixelMode);
  printFlag(os, "whole_quad", cf.wholeQuadMode);
  printFlag(os, "no_barrier", !cf.barrier);
  printFlag(os, "end", cf.endOfProgram);
}

void printListing(const Program &program, const Chip &chip, raw_ostream &os,
                  const Pressure &pressure) {
  unsigned groups = 0;
  for (auto [index, cf] : enumerate(program.instructions)) {
    printCf(os << format_decimal(index, 4) << ' ', cf);
    os << '\n';
    for (auto [number, group] : enumerate(cf.groups)) {
      os << format_decimal(groups++, 9);
      if (!pressure.empty())
        os << " ; " << pressure[index][number] << " live\n" << indent(9);
      for (auto [i, alu, slot] : enumerate(group.instructions, assignSlots(group, chip))) {
        printAlu(os.indent(i ? 10 : 1) << "xyzwt"[slot] << ": ", alu, group);
        os << '\n';
      }
    }
    for (const FetchInstruction &fetch : cf.fetches) {
      printFetch(os.indent(13), fetch);
      os << '\n';
    }
  }
}

Error printAnnotatedListing(StringRef file, raw_ostream &os) {
  Object object;
  if (Error error = readObject(file).moveInto(object))
    return error;
  const Chip &chip = *findChip(object.metadata.chip);
  Program program;
  if (Error error = decode(object.code, chip).moveInto(program))
    return error;
  Pressure pressure = countLiveWords(program, object.metadata);
  printListing(program, chip, os, pressure);
  size_t groups = 0, slots = 0, fetches = 0;
  unsigned peak = 0;
  for (auto [cf, counts] : zip(program.instructions, pressure)) {
    groups += cf.groups.size(), fetches += cf.fetches.size();
    for (auto [group, count] : zip(cf.groups, counts))
      slots += group.instructions.size(), peak = std::max(peak, count);
  }
  os << "; groups " << groups << ", slots " << slots << " of " << groups * chip.slots()
     << ", fetches " << fetches << ", dwords " << object.code.size() << ", GPRs "
     << object.metadata.gprs << ", most live " << peak << '\n';
  return Error::success();
}

} // namespace tepui::r600
