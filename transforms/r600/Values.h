// What the scheduler knows of the values so far: their channels, and which of them live.

#ifndef TEPUI_TRANSFORMS_R600_VALUES_H
#define TEPUI_TRANSFORMS_R600_VALUES_H

#include "tepui/transforms/r600/Webs.h"

namespace tepui::r600 {

class Values {
  struct State {
    /// When its group was made; 0 if it is not from the ALU.
    uint32_t time = 0;
    uint32_t usesLeft = 0;
    uint8_t channel = kOpen;
    /// In `Changes`, those of its web.
    uint8_t channels = 0;
  };

public:
  explicit Values(Webs &webs) : webs(webs), states(webs.size()) {}

  /// Of these channels, the one with the fewest live values; among equals, the first from `first`.
  unsigned pickChannel(unsigned channels, unsigned first = 0) const {
    unsigned best = kOpen;
    for (unsigned i = 0; i < 4; ++i)
      if (unsigned channel = (first + i) % 4;
          channels >> channel & 1 && (best == kOpen || live[channel] < live[best]))
        best = channel;
    return best;
  }

  void define(mlir::Value value, Id id, unsigned channel, uint32_t time) {
    states.resize(webs.size());
    record(id) = {time, value.getNumUses(), uint8_t(channel)};
    live[channel] += !value.use_empty();
    webs.setChannel(webs.getWeb(id), channel);
  }
  /// Gives a value that is not from the ALU the best channel that its web allows.
  unsigned define(mlir::Value value, Id id, unsigned preferred) {
    unsigned channel = pickChannel(webs.getChannels(webs.getWeb(id)), preferred);
    define(value, id, channel, 0);
    return channel;
  }
  void use(Id id) {
    if (states[id].usesLeft && !--record(id).usesLeft)
      --live[states[id].channel];
  }

  /// How many values die if these are read.
  int countFreed(llvm::ArrayRef<Id> operands) const {
    int freed = 0;
    for (const Id &id : operands)
      freed += states[id].usesLeft == size_t(std::count(&id, operands.end(), id)) &&
               llvm::find(operands, id) == &id;
    return freed;
  }
  bool isDefined(Id id) const { return id < states.size() && states[id].channel != kOpen; }
  unsigned getChannel(Id id) const { return states[id].channel; }
  uint32_t getTime(Id id) const { return states[id].time; }
  /// Values that crowd one channel count for more, as they fill registers sooner.
  int countLive() const {
    return std::max(live[0] + live[1] + live[2] + live[3], 3 * *llvm::max_element(live));
  }

  /// What one schedule has changed, so that another can be tried.
  struct Changes {
    llvm::SmallVector<std::pair<Id, State>, 0> states;
    std::array<int, 4> live;
  };
  void startRecording(Changes &changes) {
    changes.states.clear(), changes.live = live;
    recording = &changes;
  }
  void stopRecording() { recording = nullptr; }
  /// Takes the changes back, or if they were taken back, makes them again.
  void toggle(Changes &changes) {
    std::reverse(changes.states.begin(), changes.states.end());
    for (auto &[id, state] : changes.states) {
      Id web = webs.getWeb(id);
      states[id].channels = webs.exchangeChannels(web, state.channels);
      std::swap(states[id], state);
    }
    std::swap(live, changes.live);
  }

  Webs &webs;

private:
  State &record(Id id) {
    if (recording) {
      states[id].channels = webs.getOwnChannels(webs.getWeb(id));
      recording->states.emplace_back(id, states[id]);
    }
    return states[id];
  }

  std::vector<State> states;
  std::array<int, 4> live = {};
  Changes *recording = nullptr;
};

} // namespace tepui::r600

#endif
