// The instructions that a list scheduler may place next, by urgency.

#ifndef TEPUI_TRANSFORMS_R600_READYLIST_H
#define TEPUI_TRANSFORMS_R600_READYLIST_H

#include "tepui/transforms/r600/Dependences.h"

namespace tepui::r600 {

class ReadyList {
public:
  static constexpr uint32_t kFirst = ~0u;
  /// What a scan did with a node. After `Again` it takes in what has become ready, and starts over.
  enum Outcome { Skipped, Refused, Taken, Again, Done };

  /// Among equals the first in the program is the more urgent. A scan under way does not see it.
  void add(uint32_t index, uint32_t urgency) { added.push_back(uint64_t(urgency) << 32 | ~index); }
  bool isEmpty() const { return keys.empty() && added.empty(); }
  void clear() { keys.clear(), added.clear(); }

  /// Offers the nodes that are not placed, the most urgent first, until many have been refused.
  template <typename Offer>
  void scan(llvm::ArrayRef<Node> nodes, Offer offer) {
    unsigned refusals = kMaxRefusals;
    for (Outcome outcome = Again; outcome == Again;) {
      for (uint64_t key : added)
        keys.insert(llvm::lower_bound(keys, key), key);
      added.clear();
      outcome = Skipped;
      size_t at = keys.size();
      while (at && outcome < Again && refusals)
        if (uint32_t index = ~uint32_t(keys[--at]); !nodes[index].isPlaced)
          outcome = offer(index), refusals -= outcome == Refused;
      auto isPlaced = [&](uint64_t key) { return nodes[~uint32_t(key)].isPlaced; };
      keys.erase(std::remove_if(keys.begin() + at, keys.end(), isPlaced), keys.end());
    }
  }

private:
  static constexpr unsigned kMaxRefusals = 12;

  /// The most urgent is last.
  llvm::SmallVector<uint64_t, 32> keys, added;
};

} // namespace tepui::r600

#endif
