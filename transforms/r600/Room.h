// The slots and constant ports of one ALU group, as it fills.

#ifndef TEPUI_TRANSFORMS_R600_ROOM_H
#define TEPUI_TRANSFORMS_R600_ROOM_H

#include "tepui/dialects/r600/Model.h"

namespace tepui::r600 {

/// Where in a group an instruction, or a chain of them, can stand.
struct Footprint {
  Footprint() = default;
  Footprint(const Instruction &alu, const Chip &chip);
  /// For a product and the multiply-adds after it, which run side by side as a dot product.
  static Footprint getChain(unsigned lanes, const Chip &chip);

  /// Leaves the channels that have a bit in `channels`.
  Footprint with(unsigned channels) const {
    Footprint narrowed = *this;
    if (channels == 15)
      return narrowed;
    for (unsigned channel = 0; channel < 4; ++channel)
      narrowed.slots[channel] *= channels >> channel & 1;
    return narrowed;
  }

  bool isOnlyTrans() const { return !llvm::bit_cast<uint32_t>(slots); }
  bool isAnywhere() const {
    return slots[0] == 1 && slots[1] == 2 && slots[2] == 4 && slots[3] == 8;
  }

  /// By the channel of the result: the vector slots that it takes, or 0 if it cannot have these.
  std::array<uint8_t, 4> slots = {};
  bool fitsTrans = false;
  /// The sequencer takes one such instruction from a group.
  bool isControl = false;
  /// A group that uses the local data share has no trans slot.
  bool closesTrans = false;
};

/// Members have no slots until the group is complete, so that none takes the one that another
/// needs. Meanwhile it keeps every set of vector slots that they could take together.
class Room {
public:
  explicit Room(const Chip &chip) : hasTransSlot(chip.hasTransSlot()) {}

  /// Is asked with the member that would be in the trans slot, or kOpen. The new one is the last.
  using Accept = llvm::function_ref<bool(unsigned trans)>;
  bool tryAdd(Footprint footprint, const ConstantPorts &constants, Accept accept = nullptr);

  /// A quick test that most of what `tryAdd` refuses fails.
  bool mayTake(Footprint footprint, const ConstantPorts &constants) const {
    unsigned halves = ports.halves.size;
    for (unsigned i = 0; i < constants.halves.size; ++i)
      halves += ports.halves.find(constants.halves.keys[i]) == ports.halves.size;
    return halves <= 2 && (trans == kOpen || !footprint.isOnlyTrans());
  }

  unsigned size() const { return members.size(); }
  unsigned getTrans() const { return trans; }
  bool isFull() const { return layouts == 1 << 15 && (!hasTransSlot || trans != kOpen); }
  unsigned countLiterals() const { return ports.literals.size; }

  /// Whether a member needs just one vector slot, whichever the others leave.
  bool isAnywhere(unsigned member) const { return members[member].isAnywhere(); }
  /// The channels with which a member leaves room in the vector slots for all the others.
  unsigned getChannels(unsigned member) const;
  /// Gives its slots.
  unsigned setChannel(unsigned member, unsigned channel);

private:
  /// Bit n says that the slots with a bit in n can be the ones taken.
  using Layouts = uint16_t;
  Layouts getLayoutsWithout(unsigned member) const;

  llvm::SmallVector<Footprint, 5> members;
  ConstantPorts ports;
  Layouts layouts = 1;
  uint8_t trans = kOpen;
  bool hasTransSlot, hasControl = false;
};

/// If it fails, `ports` has some of the constants.
inline bool addConstants(ConstantPorts &ports, const ConstantPorts &more) {
  for (unsigned i = 0; i < more.halves.size; ++i)
    if (!ports.halves.insert(more.halves.keys[i]))
      return false;
  for (unsigned i = 0; i < more.literals.size; ++i)
    if (!ports.literals.insert(more.literals.keys[i]))
      return false;
  return true;
}

} // namespace tepui::r600

#endif
