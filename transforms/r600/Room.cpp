// The slots and constant ports of one ALU group, as it fills.

#include "tepui/transforms/r600/Room.h"

namespace tepui::r600 {

Footprint::Footprint(const Instruction &alu, const Chip &chip) {
  const AluInfo &info = getInfo(alu.getAlu());
  isControl = !info.sources || info.flags & (AluInfo::Predicate | AluInfo::Kill | AluInfo::Address |
                                             AluInfo::LocalShare);
  closesTrans = info.is(AluInfo::LocalShare);
  fitsTrans = !isControl && fitsTransSlot(alu, chip);
  if (info.slots(chip.generation) == Slots::Any && !isControl && !alu.mask) {
    slots = {1, 2, 4, 8};
    return;
  }
  for (unsigned channel = 0, channels = getChannels(alu, 0); channel < 4; ++channel)
    slots[channel] = channels >> channel & 1 ? getSlotMask(alu, chip, channel) : 0;
}

Footprint Footprint::getChain(unsigned lanes, const Chip &chip) {
  Footprint footprint;
  for (unsigned channel = 0; channel < 4; ++channel)
    footprint.slots[channel] = lanes == 4 || !chip.isEvergreenOrLater() ? 15
                               : channel + lanes <= 4 ? ((1 << lanes) - 1) << channel
                                                      : 0;
  return footprint;
}

/// By a set of slots: the layouts that leave them free.
static constexpr std::array<uint16_t, 16> kLeaveFree = [] {
  std::array<uint16_t, 16> table = {};
  for (unsigned slots = 1; slots < 16; ++slots)
    for (unsigned layout = 0; layout < 16; ++layout)
      table[slots] |= !(layout & slots) << layout;
  return table;
}();

static uint16_t extend(uint16_t layouts, Footprint footprint) {
  uint16_t extended = 0;
  for (uint8_t slots : footprint.slots)
    extended |= (layouts & kLeaveFree[slots]) << slots;
  return extended;
}

Room::Layouts Room::getLayoutsWithout(unsigned member) const {
  Layouts others = 1;
  for (unsigned i = 0; i < members.size(); ++i)
    if (i != member && i != trans)
      others = extend(others, members[i]);
  return others;
}

// The words name no slot: an instruction gets the trans slot if that of its channel is taken. This
// holds for one that goes there only when the vector slots have no layout with it.
bool Room::tryAdd(Footprint footprint, const ConstantPorts &constants, Accept accept) {
  Layouts extended = extend(layouts, footprint);
  if ((footprint.isControl && hasControl) || (!extended && (!hasTransSlot || trans != kOpen)))
    return false;
  if (footprint.closesTrans && (!extended || trans != kOpen))
    return false;
  ConstantPorts nextPorts = ports;
  if (!addConstants(nextPorts, constants))
    return false;
  auto settle = [&](Layouts next, unsigned nextTrans) {
    if (!next || (accept && !accept(nextTrans)))
      return false;
    members.push_back(footprint);
    ports = nextPorts, layouts = next, trans = nextTrans, hasControl |= footprint.isControl;
    hasTransSlot &= !footprint.closesTrans;
    return true;
  };
  if (extended)
    return settle(extended, trans);
  if (footprint.fitsTrans && settle(layouts, size()))
    return true;
  for (unsigned i = size(); i--;)
    if (members[i].fitsTrans && settle(extend(getLayoutsWithout(i), footprint), i))
      return true;
  return false;
}

unsigned Room::getChannels(unsigned member) const {
  Layouts others = getLayoutsWithout(member);
  unsigned channels = 0;
  for (unsigned channel = 0; channel < 4; ++channel)
    channels |= bool(others & kLeaveFree[members[member].slots[channel]]) << channel;
  return channels;
}

unsigned Room::setChannel(unsigned member, unsigned channel) {
  members[member] = members[member].with(1 << channel);
  return members[member].slots[channel];
}

} // namespace tepui::r600
