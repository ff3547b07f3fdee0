// Interesting values of each scalar type.

#include "tepui/execution/generator/Random.h"

#include "tepui/dialects/nir/Alu.h"

#include <cmath>

namespace tepui::execution {

std::vector<uint64_t> getEdgeValues(nir::Shape scalar) {
  unsigned width = scalar.width;
  uint64_t ones = llvm::maxUIntN(width), sign = ones ^ ones >> 1;
  std::vector<uint64_t> values;
  if (scalar.isFloat) {
    for (double number :
         {0.0, 1.0, 0.5, 2.0, 2.5, 3.0, 255.0, 0x1p15, 0x1p31, 0x1p32, 0x1p63, HUGE_VAL})
      values.push_back(nir::encodeFloat(number, width));
    // The neighbours of 1, the largest number, a NaN, and the smallest subnormal and normal
    // numbers.
    uint64_t one = values[1], infinity = values.back();
    values.insert(values.end(), {one - 1, one + 1, infinity - 1, nir::encodeFloat(NAN, width), 1,
                                 infinity & -infinity});
    for (uint64_t value : std::vector(values))
      values.push_back(value | sign);
  } else {
    uint64_t half = uint64_t(1) << width / 2;
    values = {0,         1,     2,        3,    7,        8,        24,  255,
              width - 1, width, half - 1, half, half / 2, sign - 1, sign};
    for (uint64_t value : std::vector(values))
      values.push_back(-value);
    for (uint64_t &value : values)
      value &= ones;
  }
  llvm::sort(values);
  values.erase(llvm::unique(values), values.end());
  return values;
}

uint64_t Random::scalar(nir::Shape shape) {
  uint64_t ones = llvm::maxUIntN(shape.width), any = bits();
  switch (below(4)) {
  case 0:
    return pick(getEdgeValues(shape));
  case 1:
    return any & ones;
  default:
    if (shape.isFloat)
      return nir::encodeFloat(std::ldexp(double(int64_t(any)), int(below(10)) - 66), shape.width);
    return int64_t(any << (64 - shape.width)) >> (64 - shape.width + below(shape.width)) & ones;
  }
}

} // namespace tepui::execution
