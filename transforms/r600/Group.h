// Fills one ALU group, and chooses the channels of what it writes.

#ifndef TEPUI_TRANSFORMS_R600_GROUP_H
#define TEPUI_TRANSFORMS_R600_GROUP_H

#include "tepui/dialects/r600/Model.h"
#include "tepui/transforms/r600/Dependences.h"

namespace tepui::r600 {

/// What the scheduler knows of the values so far.
class Values {
public:
  explicit Values(Webs &webs) : webs(webs), states(webs.size()) {}

  /// Of these channels, the one with the fewest live values; among equals, the first from `first`.
  unsigned pickChannel(unsigned channels, unsigned first = 0) const;
  void define(mlir::Value value, Id id, unsigned channel, uint32_t time);
  /// Gives a value the best channel that its web allows.
  void define(mlir::Value value, unsigned preferred);
  void use(Id id);
  /// How many more values live after the node than before.
  int getGrowth(const Node &node) const;

  unsigned getChannel(Id id) const { return states[id].channel; }
  uint32_t getTime(Id id) const { return states[id].time; }
  int countLive() const { return live[0] + live[1] + live[2] + live[3]; }
  /// The registers that the live values take.
  int countRegisters() const { return *llvm::max_element(live); }

  Webs &webs;

private:
  struct State {
    uint8_t channel = 0;
    /// When its group was made; 0 if it is not from the ALU.
    uint32_t time = 0;
    uint32_t usesLeft = 0;
  };
  std::vector<State> states;
  std::array<int, 4> live = {};
};

/// An instruction whose channel is free floats: it gets a slot only when the group is complete,
/// so that it never takes the one that another needs.
class Group {
public:
  enum Fit { Fits, NoRoom, NoLock, NoReadPort };

  /// `previous` is the time of the group before in the same clause, if there is one.
  Group(const Chip &chip, Values &values, ConstantLocks &locks, uint32_t previous)
      : chip(chip), values(values), locks(locks), previous(previous) {}

  Fit tryAdd(const Node &node);
  bool isEmpty() const { return members.empty(); }
  bool isFull() const { return llvm::popcount(used) + floating == chip.slots(); }
  /// Moves the ops before `end`, and gives the room that they take in the clause.
  unsigned finish(mlir::Operation *end, uint32_t time);

private:
  struct Member {
    const Node *node;
    /// The slot is kOpen while it floats.
    uint8_t slot, channel;
    bool canBeTrans;
    llvm::SmallVector<LaneReads, 1> lanes;
  };

  bool chooseSlot(Member &member, unsigned &slots) const;
  void describeReads(Member &member) const;
  bool settle(unsigned slots, unsigned floaters);

  const Chip &chip;
  Values &values;
  ConstantLocks &locks;
  uint32_t previous;
  ConstantPorts ports;
  llvm::SmallVector<Member, 5> members;
  unsigned used = 0, floating = 0;
  bool hasControl = false;
};

} // namespace tepui::r600

#endif
