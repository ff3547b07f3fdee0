// Where each field lies in the words of an instruction. The encoder and the decoder both walk these
// descriptions, with an `io(word, first bit, width, field)` that writes or reads.

#ifndef TEPUI_TARGETS_R600_FIELDS_H
#define TEPUI_TARGETS_R600_FIELDS_H

#include "tepui/targets/r600/Program.h"

namespace tepui::r600 {

/// The three-source opcode of all instructions of the local data share.
constexpr unsigned kLdsOpcode = 0x11;
/// The fetch opcode of all memory instructions, and the second opcode of the global data share.
constexpr unsigned kMemoryOpcode = 2, kGdsOpcode = 4;
constexpr unsigned kAluExtendedOpcode = 12;
/// The word and bit of each bit of `AluInstruction::ldsOffset`.
constexpr std::pair<uint8_t, uint8_t> kLdsOffsetBits[] = {{1, 27}, {1, 12}, {1, 28},
                                                          {1, 31}, {0, 12}, {0, 25}};

/// The first bit of the opcode of a two-source ALU instruction, which ends at bit 17.
inline unsigned aluOpcodeShift(Generation generation) {
  return generation == Generation::R600 ? 8 : 7;
}
/// The first bit of the opcode of a control-flow instruction, which ends at bit 29.
inline unsigned cfOpcodeShift(Generation generation, bool isAlu) {
  return isAlu ? 26 : generation >= Generation::Evergreen ? 22 : 23;
}

template <typename IO, typename Channels>
void mapSwizzle(IO &io, unsigned word, unsigned first, Channels &swizzle, unsigned count = 4) {
  for (unsigned i = 0; i < count; ++i)
    io(word, first + 3 * i, 3, swizzle[i]);
}

template <typename IO, typename Alu>
void mapAlu(IO &io, Alu &alu, Generation generation) {
  const AluInfo &info = getInfo(alu.opcode);
  bool isLds = info.is(AluInfo::LocalShare);
  for (unsigned i = 0; i < (info.hasModifiers() ? 2 : 3); ++i) {
    unsigned word = i / 2, first = 13 * (i % 2);
    io(word, first, 9, alu.sources[i].select);
    io(word, first + 9, 1, alu.sources[i].relative);
    io(word, first + 10, 2, alu.sources[i].channel);
    io(word, first + 12, !isLds, alu.sources[i].negate);
    io(1, i, info.hasModifiers(), alu.sources[i].absolute);
  }
  io(0, 26, 3, alu.indexMode);
  io(0, 29, 2, alu.predication);
  io(1, 18, 3, alu.bankSwizzle);
  io(1, 29, 2, alu.channel);
  if (isLds)
    return;
  io(1, 21, 7, alu.gpr);
  io(1, 28, 1, alu.relative);
  io(1, 31, 1, alu.clamp);
  // A field of no width must be zero.
  unsigned present = info.hasModifiers();
  io(1, 2, present, alu.updateExecuteMask);
  io(1, 3, present, alu.updatePredicate);
  io(1, aluOpcodeShift(generation) - 2, 2 * present, alu.outputModifier);
  if (present)
    io(1, 4, 1, alu.write);
}

template <typename IO, typename Fetch>
void mapGds(IO &io, Fetch &fetch) {
  io(0, 11, 7, fetch.source);
  io(0, 18, 1, fetch.sourceRelative);
  mapSwizzle(io, 0, 20, fetch.sourceSwizzle, 3);
  io(1, 0, 7, fetch.gpr);
  io(1, 7, 1, fetch.relative);
  io(1, 16, 7, fetch.secondSource);
  io(1, 24, 2, fetch.resourceIndex);
  io(1, 26, 4, fetch.resource);
  io(1, 30, 1, fetch.allocConsume);
  mapSwizzle(io, 2, 0, fetch.swizzle);
}

template <typename IO, typename Fetch>
void mapFetch(IO &io, Fetch &fetch, Generation generation) {
  FetchForm form = getInfo(fetch.opcode).form;
  if (form == FetchForm::Gds)
    return mapGds(io, fetch);
  unsigned indexBits = generation >= Generation::Evergreen ? 2 : 0;
  io(0, 7, 1, fetch.wholeQuad);
  io(0, 16, 7, fetch.source);
  io(0, 23, 1, fetch.sourceRelative);
  io(1, 0, 7, fetch.gpr);
  io(1, 7, 1, fetch.relative);
  mapSwizzle(io, 1, 9, fetch.swizzle);
  if (form == FetchForm::Texture) {
    io(0, 5, 2, fetch.modifier);
    io(0, 8, 8, fetch.resource);
    io(0, 25, indexBits, fetch.resourceIndex);
    io(0, 27, indexBits, fetch.samplerIndex);
    io(1, 21, 7, fetch.lodBias);
    for (unsigned i = 0; i < 4; ++i)
      io(1, 28 + i, 1, fetch.normalized[i]);
    for (unsigned i = 0; i < 3; ++i)
      io(2, 5 * i, 5, fetch.texelOffset[i]);
    io(2, 15, 5, fetch.sampler);
    return mapSwizzle(io, 2, 20, fetch.sourceSwizzle);
  }
  io(0, 24, 2, fetch.sourceSwizzle[0]);
  io(1, 22, 6, fetch.dataFormat);
  io(1, 28, 2, fetch.numberFormat);
  io(1, 30, 1, fetch.isSigned);
  io(1, 31, 1, fetch.noZeroMode);
  io(2, 16, 2, fetch.endianSwap);
  if (form == FetchForm::Memory) {
    io(0, 5, 2, fetch.elementSize);
    io(0, 11, 1, fetch.uncached);
    io(0, 12, 1, fetch.indexed);
    io(0, 26, 4, fetch.burst);
    io(2, 0, 13, fetch.arrayBase);
    return io(2, 20, 12, fetch.arraySize);
  }
  io(0, 5, 2, fetch.fetchType);
  io(0, 8, 8, fetch.resource);
  io(1, 21, 1, fetch.useResourceFormat);
  io(2, 0, 16, fetch.offset);
  io(2, 18, 1, fetch.noStride);
  io(2, 21, indexBits, fetch.resourceIndex);
  if (generation != Generation::Cayman) {
    io(0, 26, 6, fetch.megaFetchCount);
    io(2, 19, 1, fetch.megaFetch);
  }
}

/// Locks 0 and 1 of an ALU instruction, or 2 and 3 of the ALU_EXTENDED before it.
template <typename IO, typename Cf>
void mapLocks(IO &io, Cf &cf, bool extended) {
  auto &first = cf.locks[2 * extended], &second = cf.locks[2 * extended + 1];
  io(0, 22, 4, first.buffer);
  io(0, 26, 4, second.buffer);
  io(0, 30, 2, first.lines);
  io(1, 0, 2, second.lines);
  io(1, 2, 8, first.line);
  io(1, 10, 8, second.line);
  for (unsigned i = 0; i < 4 && extended; ++i)
    io(0, 4 + 2 * i, 2, cf.locks[i].index);
}

template <typename IO, typename Output>
void mapExport(IO &io, Output &output, CfForm form, bool isEvergreen) {
  if (form == CfForm::Rat) {
    io(0, 0, 4, output.rat);
    io(0, 4, 6, output.ratOpcode);
    io(0, 11, 2, output.ratIndex);
  } else {
    io(0, 0, 13, output.arrayBase);
  }
  io(0, 13, 2, output.type);
  io(0, 15, 7, output.gpr);
  io(0, 22, 1, output.relative);
  io(0, 23, 7, output.indexGpr);
  io(0, 30, 2, output.elementSize);
  io(1, isEvergreen ? 16 : 17, 4, output.burst);
  if (isEvergreen)
    io(1, 30, 1, output.mark);
  if (form == CfForm::Export)
    return mapSwizzle(io, 1, 0, output.swizzle);
  io(1, 0, 12, output.arraySize);
  io(1, 12, 4, output.mask);
}

/// `address` is that of the clause or the target, in pairs of words. `count` is the size of a
/// clause less one, or else `cf.count`.
template <typename IO, typename Cf>
void mapCf(IO &io, Cf &cf, uint32_t &address, uint32_t &count, Generation generation) {
  CfForm form = getInfo(cf.opcode).form;
  bool isEvergreen = generation >= Generation::Evergreen, isAlu = form == CfForm::Alu;
  io(1, 31, 1, cf.barrier);
  io(1, 21, !isAlu && generation != Generation::Cayman, cf.endOfProgram);
  io(1, isEvergreen ? 20 : 22, !isAlu, cf.validPixelMode);
  io(1, 30, form < CfForm::Export || !isEvergreen, cf.wholeQuadMode);
  if (form >= CfForm::Export)
    return mapExport(io, cf.output, form, isEvergreen);
  io(0, 0, isAlu ? 22 : 24, address);
  if (isAlu) {
    io(1, 18, 7, count);
    return mapLocks(io, cf, false);
  }
  io(1, 0, 3, cf.popCount);
  io(1, 3, 5, cf.constant);
  io(1, 8, 2, cf.condition);
  // R700 has the fourth bit of the count apart from the others.
  uint32_t lowBits = isEvergreen ? 6 : 3, low = count % (1 << lowBits), high = count >> lowBits;
  io(1, 10, lowBits, low);
  io(1, 19, generation == Generation::R700, high);
  count = high << lowBits | low;
}

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_FIELDS_H
