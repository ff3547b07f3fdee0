// The state of a running shader, as the handlers of ops see it.

#ifndef TEPUI_EXECUTION_NIR_WAVE_H
#define TEPUI_EXECUTION_NIR_WAVE_H

#include "tepui/execution/nir/Code.h"
#include "tepui/execution/nir/Races.h"
#include "tepui/execution/pipeline/Schedule.h"

namespace tepui::execution::machine {

/// Why a value is undefined. It travels with the value, and is reported only if the value reaches
/// an output, a buffer or a branch.
enum class Cause : uint8_t {
  None,
  Uninitialized,
  IndexOutOfRange,
  OperandOutOfRange,
  NotANumber,
  InactiveLane,
  Race,
  AtomicOrder,
  DivergentDescriptor,
};

struct Cell {
  uint64_t bits = 0;
  Cause cause = Cause::None;
};

/// A value in all lanes. An operand that is absent is false.
struct Cells {
  explicit operator bool() const { return bits; }
  uint64_t &operator()(unsigned lane, unsigned component = 0) const {
    return bits[lane * shape.count + component];
  }
  Cause &cause(unsigned lane, unsigned component = 0) const {
    return causes[lane * shape.count + component];
  }
  Cell get(unsigned lane, unsigned component = 0) const {
    return {(*this)(lane, component), cause(lane, component)};
  }
  void put(unsigned lane, unsigned component, Cell cell) const {
    (*this)(lane, component) = cell.bits;
    cause(lane, component) = cell.cause;
  }
  bool isEqual(unsigned lane, unsigned other) const {
    for (unsigned i = 0; i < shape.count; ++i)
      if ((*this)(lane, i) != (*this)(other, i) || cause(lane, i) != cause(other, i))
        return false;
    return true;
  }
  /// Zero for a component that the value lacks.
  uint32_t word(unsigned lane, unsigned component = 0) const {
    return component < shape.count ? (*this)(lane, component) : 0;
  }
  float real(unsigned lane, unsigned component = 0) const { return asFloat(word(lane, component)); }

  uint64_t *bits = nullptr;
  Cause *causes = nullptr;
  nir::Shape shape;
};

/// Bytes, each with the cause that makes it undefined.
struct Storage {
  void reset(size_t size, uint8_t fill) {
    bytes.assign(size, fill);
    causes.assign(size, Cause::Uninitialized);
  }
  Bytes bytes;
  std::vector<Cause> causes;
};

/// What the waves of a shader share.
struct Machine {
  /// The address of a descriptor, `elements` after the one at `address`.
  uint64_t stepDescriptor(uint64_t address, uint64_t elements);
  /// The address of the buffer at a binding of set 0.
  uint64_t getBinding(uint32_t binding);
  const View &getView(uint64_t address);
  const Region &getRegion(uint64_t address) const {
    return code.regions[address >> 32 < code.regions.size() ? address >> 32 : 0];
  }

  StageInfo info;
  Code code;
  uint64_t stepLimit = 0;
  /// Otherwise 32-bit arithmetic gives zero for them, as most hardware does.
  bool keepsSubnormals = false;

  Environment *environment = nullptr;
  Bytes pushConstants;
  View pushView;
  /// By region, once they are used.
  std::vector<const View *> views;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> descriptorRegions;
  Storage sharedMemory;
  Races sharedRaces;
  Races bufferRaces;
  /// The number of the group's first invocation, and the group.
  uint32_t groupNumber = 1;
  llvm::MutableArrayRef<Invocation> group;
  /// The first invocation of the wave that started before the others.
  const Invocation *firstToRun = nullptr;

  llvm::BitVector blocksRun;
  Cause undefined = Cause::None;
};

struct Wave : BlockWave<Wave> {
  explicit Wave(Machine &machine);
  void start(llvm::MutableArrayRef<Invocation> lanes);
  WaveStatus resume();

  /// An operand of the op that is running, or null.
  Cells operator[](mlir::Value operand);
  Cells result(unsigned index = 0) { return getCells(instruction->results[index]); }
  Cells getCells(Register place) { return {&bits[place.first], &causes[place.first], place.shape}; }
  /// Sets each component of the result in each active lane to `compute(lane, component)`.
  template <typename Compute>
  void map(Compute compute) {
    Cells to = result();
    for (unsigned lane : Lanes(active))
      for (unsigned i = 0; i < to.shape.count; ++i)
        to(lane, i) = compute(lane, i) & ~uint64_t(0) >> (64 - to.shape.width);
  }

  /// The active lanes, in the order in which their writes take effect.
  llvm::SmallVector<uint8_t, kMaxWaveSize> getWriters() const;

  /// Adds a cause to a cell that has none.
  void taint(Cause &cell, Cause cause) {
    if (cause != Cause::None && cell == Cause::None) {
      cell = cause;
      isTainted = true;
    }
  }
  void taintResult(unsigned lane, Cause cause);
  /// Says that something undefined has an effect.
  void report(unsigned lane, Cause cause) {
    if (machine.undefined == Cause::None && !invocations[lane].helper)
      machine.undefined = cause;
  }
  Moment now(unsigned lane) const;

  Machine &machine;
  uint32_t groupBarriers = 0;
  uint32_t waveBarriers = 0;
  Storage privateMemory;

private:
  friend BlockWave;
  void execute(const Instruction &next);
  uint64_t select(const Block &block, unsigned lane);
  void copy(const Edge &edge, unsigned lane);
  bool leave(const Block &block) const { return steps <= machine.stepLimit; }

  std::vector<uint64_t> bits;
  std::vector<Cause> causes;
  /// Until a value is undefined, nothing needs to spread.
  bool isTainted = false;
  const Instruction *instruction = nullptr;
};

/// Picks, for the first of `Ops` that `op` is, the overload `Runner::run(Wave &, Op)`.
template <typename Runner, typename... Ops>
Handler findHandler(mlir::Operation *op) {
  Handler handler = nullptr;
  ((llvm::isa<Ops>(op) &&
    (handler = [](Wave &wave, mlir::Operation *op) { Runner{wave}.run(llvm::cast<Ops>(op)); })) ||
   ...);
  return handler;
}

} // namespace tepui::execution::machine

#endif // TEPUI_EXECUTION_NIR_WAVE_H
