// Seeded choices that are the same on every platform, unlike the standard distributions.

#ifndef TEPUI_EXECUTION_GENERATOR_RANDOM_H
#define TEPUI_EXECUTION_GENERATOR_RANDOM_H

#include "tepui/dialects/nir/Types.h"

#include <random>

namespace tepui::execution {

/// The values of a scalar type at which arithmetic tends to go wrong.
std::vector<uint64_t> getEdgeValues(nir::Shape scalar);

class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  uint64_t bits() { return engine(); }
  unsigned below(size_t limit) { return engine() % limit; }
  bool oneIn(unsigned count) { return below(count) == 0; }
  template <typename Range>
  auto pick(const Range &range) {
    return std::begin(range)[below(std::size(range))];
  }
  template <typename T>
  T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

  /// An edge value, a number of modest size, or any bits.
  uint64_t scalar(nir::Shape shape);

private:
  std::mt19937_64 engine;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_GENERATOR_RANDOM_H
