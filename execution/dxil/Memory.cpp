// LLVM's memory instructions, which DXIL uses for arrays and for group-shared variables.

#include "tepui/execution/dxil/Operations.h"

#include <cstring>

namespace tepui::execution::dxil {

static unsigned getBytes(unsigned width) { return (width + 7) / 8; }

uint64_t readBits(const uint8_t *place, unsigned width) {
  uint64_t value = 0;
  if (place)
    std::memcpy(&value, place, getBytes(width));
  return value;
}

void writeBits(uint8_t *place, unsigned width, uint64_t value) {
  if (place)
    std::memcpy(place, &value, getBytes(width));
}

uint64_t applyAtomic(Atomic atomic, uint8_t *place, unsigned width, uint64_t value,
                     uint64_t expected) {
  uint64_t old = readBits(place, width);
  bool isLess = llvm::SignExtend64(old, width) < llvm::SignExtend64(value, width);
  // In the order of the enumeration.
  const uint64_t results[] = {old + value,
                              old & value,
                              old | value,
                              old ^ value,
                              isLess ? old : value,
                              isLess ? value : old,
                              std::min(old, value),
                              std::max(old, value),
                              value,
                              old - value,
                              old == expected ? value : old};
  writeBits(place, width, results[unsigned(std::min(atomic, Atomic::Compare))]);
  return old;
}

void runAddress(Wave &wave, const Instruction &instruction) {
  wave.map(instruction, [&](const Operands &x, unsigned) {
    uint32_t offset = x.u(0) + x.u(1);
    for (unsigned i = 2; i < instruction.operands.size(); i += 2)
      offset += x.u(i) * x.u(i + 1);
    return x.u(0) >> 32 << 32 | offset;
  });
}

static uint8_t *locate(Wave &wave, const Operands &x, unsigned lane) {
  return wave.locate(x.u(0), getBytes(x.instruction.width), lane);
}

void runLoad(Wave &wave, const Instruction &instruction) {
  wave.map(instruction, [&](const Operands &x, unsigned lane) {
    return readBits(locate(wave, x, lane), instruction.width);
  });
}

void runStore(Wave &wave, const Instruction &instruction) {
  for (unsigned lane : Lanes(wave.active)) {
    Operands x = wave.operands(instruction, lane);
    writeBits(locate(wave, x, lane), instruction.width, x.u(1));
  }
}

void runAtomic(Wave &wave, const Instruction &instruction) {
  auto atomic = Atomic(instruction.code);
  wave.map(instruction, [&](const Operands &x, unsigned lane) {
    uint64_t old = applyAtomic(atomic, locate(wave, x, lane), instruction.width,
                               x.u(instruction.operands.size() - 1), x.u(1));
    if (atomic == Atomic::Compare)
      wave.set(instruction, lane, old == x.u(1), 1);
    return old;
  });
}

} // namespace tepui::execution::dxil
