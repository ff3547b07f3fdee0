// Counts the words of registers that live at each group of a finished program.

#include "tepui/targets/r600/Checks.h"
#include "tepui/targets/r600/Encoding.h"

#include "llvm/ADT/STLExtras.h"

#include <bitset>

using namespace llvm;

namespace tepui::r600 {

using Live = std::bitset<4 * kRegisters>;

static void read(Live &live, unsigned gpr, ArrayRef<uint8_t> channels) {
  for (uint8_t channel : channels)
    if (channel < 4 && gpr < kRegisters)
      live.set(4 * gpr + channel);
}

/// Takes `live` from the end of the instruction to its start, and counts it before each group.
static void stepBack(const CfInstruction &cf, Live &live, std::vector<unsigned> &counts) {
  if (CfForm form = getInfo(cf.opcode).form; form >= CfForm::Export) {
    for (unsigned i = 0; i <= cf.output.burst; ++i)
      read(live, cf.output.gpr + i, cf.output.channels(form));
    // How many channels of a RAT's address count depends on what is bound there.
    if (form != CfForm::Export && cf.output.isIndexed())
      read(live, cf.output.indexGpr, uint8_t(0));
  }
  for (const FetchInstruction &fetch : reverse(cf.fetches)) {
    for (auto [channel, source] : enumerate(fetch.swizzle))
      if (source != kSwizzleMasked)
        live.reset(4 * fetch.gpr + channel);
    read(live, fetch.source, fetch.usedSourceSwizzle());
  }
  counts.resize(cf.groups.size());
  for (auto [group, count] : zip(reverse(cf.groups), reverse(counts))) {
    for (const AluInstruction &alu : group.instructions)
      if (alu.writesRegister() && !alu.relative)
        live.reset(4 * alu.gpr + alu.channel);
    for (const AluInstruction &alu : group.instructions)
      for (const AluSource &source : alu.usedSources())
        if (!source.relative)
          read(live, source.select, source.channel);
    count = live.count();
  }
}

Pressure countLiveWords(const Program &program, const Metadata &metadata) {
  Findings findings;
  Successors successors = checkControlFlow(program, metadata, *findChip(metadata.chip), findings);
  Pressure pressure(program.instructions.size());
  std::vector<Live> before(successors.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = before.size(); index--;) {
      Live live;
      for (uint32_t next : successors[index])
        if (next < before.size())
          live |= before[next];
      stepBack(program.instructions[index], live, pressure[index]);
      changed |= std::exchange(before[index], live) != live;
    }
  }
  return pressure;
}

} // namespace tepui::r600
