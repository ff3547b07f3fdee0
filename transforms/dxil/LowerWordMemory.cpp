// Reduces loads and stores by offset to the units that DXIL has for each kind of memory.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/dxil/Support.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::dxil {
namespace {

bool hasRows(Mode mode) { return mode == Mode::Ubo || mode == Mode::PushConstant; }
bool isWordArray(Mode mode) { return mode == Mode::Shared || mode == Mode::Scratch; }

/// The place of a load or a store. A byte is counted from `offset`, and includes the op's base.
class Place {
public:
  template <typename Op>
  Place(nir::Builder &b, Op op, bool lower16Bit)
      : b(b), lower16Bit(lower16Bit), mode(op.getMode()), buffer(op.getBuffer()),
        offset(op.getOffset()), base(op.getBase()), align(op.getAlign()), access(op.getAccess()) {}

  bool isNative(nir::Shape shape) const {
    if (hasRows(mode))
      return shape.width == 32 && shape.count == 4 && align % 16 == 0 && base % 16 == 0;
    if (isWordArray(mode))
      return shape.width == 32 && shape.count == 1 && !shape.isFloat;
    return mode != Mode::Ssbo || (shape.count <= 4 && (isBufferUnit(shape) || shape.width == 32));
  }

  Value load(Type type) {
    foldOffset();
    nir::Shape shape = nir::getShape(type);
    Type scalar = nir::getScalarType(type);
    if (shape.width < 32 && !isBufferUnit(shape))
      return b.map(
          shape.count, [&](unsigned i) { return loadNarrow(base + i * shape.width / 8, scalar); },
          type);
    if (shape.width < 64)
      return loadUnits(0, shape.count, shape.count, type);
    Type pair = nir::getVectorType(b.getInt(32), 2);
    return b.map(
        shape.count,
        [&](unsigned i) { return b.as(scalar, loadUnits(2 * i, 2, 2 * shape.count, pair)); }, type);
  }

  void store(Value value) {
    foldOffset();
    nir::Shape shape = nir::getShape(value.getType());
    if (shape.width < 32 && !isBufferUnit(shape))
      return storeNarrow(value, shape);
    SmallVector<Value> units;
    for (unsigned i = 0; i < shape.count; ++i) {
      Value unit = b.extract(value, i);
      if (shape.width < 64) {
        units.push_back(isWordArray(mode) ? toBits(b, unit, 32) : unit);
        continue;
      }
      Value pair = b.as(nir::getVectorType(b.getInt(32), 2), unit);
      units.append({b.extract(pair, 0), b.extract(pair, 1)});
    }
    size_t step = isWordArray(mode) ? 1 : 4, bytes = shape.width == 16 ? 2 : 4;
    for (size_t i = 0; i < units.size(); i += step)
      emitStore(offset, base + i * bytes, align,
                b.vec(ArrayRef(units).drop_front(i).take_front(step)));
  }

private:
  bool isBufferUnit(nir::Shape shape) const {
    return mode == Mode::Ssbo && shape.width == 16 && !lower16Bit;
  }

  void foldOffset() {
    if (std::optional<uint64_t> constant = nir::getConstant(offset)) {
      base += *constant;
      offset = b.i32(0);
      align = 16;
    }
  }

  Value emitLoad(Type type, Value at, uint32_t byte, uint32_t alignment) {
    return b.make<nir::LoadMemOp>(type, mode, at, buffer, byte, alignment, access);
  }
  void emitStore(Value at, uint32_t byte, uint32_t alignment, Value value) {
    b.make<nir::StoreMemOp>(mode, at, value, buffer, byte, alignment, access);
  }

  Value loadUnits(unsigned first, unsigned wanted, unsigned count, Type type) {
    SmallVector<nir::Component, 4> units;
    for (unsigned i = first; i < first + wanted; ++i)
      units.push_back(loadUnit(i, count, nir::getScalarType(type)));
    return b.gather(units, type);
  }

  /// Unit `i` of `count`. Units are asked for in order, so that neighbours share a load.
  nir::Component loadUnit(unsigned i, unsigned count, Type scalar) {
    uint32_t byte = base + i * nir::getWidth(scalar) / 8;
    if (mode != Mode::Ssbo)
      return loadWord(offset, byte, align, scalar);
    if (i % 4 == 0)
      loaded = emitLoad(nir::getVectorType(scalar, std::min(count - i, 4u)), offset, byte, align);
    return {loaded, i % 4};
  }

  nir::Component loadWord(Value at, uint32_t byte, uint32_t alignment, Type scalar) {
    if (!hasRows(mode))
      return {fromBits(b, emitLoad(b.getInt(32), at, byte, alignment), scalar)};
    if (alignment >= 16) {
      if (!loaded || loadedRow != byte / 16)
        loaded = emitLoad(nir::getVectorType(scalar, 4), at, byte / 16 * 16, 16);
      loadedRow = byte / 16;
      return {loaded, byte / 4 % 4};
    }
    Value address = b.iadd(at, byte);
    Value row = emitLoad(nir::getVectorType(scalar, 4), b.iand(address, ~15u), 0, 16);
    return {b.extractAt(row, b.iand(b.ushr(address, 2), 3))};
  }

  /// The word that holds a byte, and how many bits into it the byte is.
  struct Word {
    Value at;
    uint32_t byte, alignment;
    Value shift;
  };
  Word findWord(uint32_t byte) {
    if (align >= 4)
      return {offset, byte & ~3u, align, b.i32(byte % 4 * 8)};
    Value address = b.iadd(offset, byte);
    Value at = b.iand(address, ~3u);
    return {at, 0, 4, b.ishl(b.iand(address, 3), 3)};
  }

  Value loadNarrow(uint32_t byte, Type scalar) {
    Word word = findWord(byte);
    Value bits = b.extract(loadWord(word.at, word.byte, word.alignment, b.getInt(32)));
    return fromBits(b, b.ushr(bits, word.shift), scalar);
  }

  /// Gathers the components that are known to share a word.
  void storeNarrow(Value value, nir::Shape shape) {
    unsigned bytes = shape.width / 8;
    for (unsigned i = 0; i < shape.count;) {
      uint32_t first = base + i * bytes, mask = 0;
      Value bits = b.i32(0);
      do {
        unsigned shift = (base + i * bytes - first) * 8;
        bits = b.ior(bits, b.ishl(toBits(b, b.extract(value, i), 32), shift));
        mask |= llvm::maskTrailingOnes<uint32_t>(shape.width) << shift;
      } while (++i < shape.count && align >= 4 && (base + i * bytes) % 4);
      storeMasked(findWord(first), bits, mask);
    }
  }

  void storeMasked(Word word, Value bits, uint32_t mask) {
    if (mask == ~0u)
      return emitStore(word.at, word.byte, word.alignment, bits);
    Value kept = b.inot(b.ishl(b.i32(mask), word.shift)), added = b.ishl(bits, word.shift);
    if (mode == Mode::Scratch) {
      Value old = emitLoad(bits.getType(), word.at, word.byte, word.alignment);
      return emitStore(word.at, word.byte, word.alignment, b.ior(b.iand(old, kept), added));
    }
    Value address = b.iadd(word.at, word.byte);
    b.make<nir::AtomicMemOp>(bits.getType(), nir::Atomic::Iand, mode, address, buffer, kept);
    b.make<nir::AtomicMemOp>(bits.getType(), nir::Atomic::Ior, mode, address, buffer, added);
  }

  nir::Builder &b;
  bool lower16Bit;
  Mode mode;
  Value buffer, offset;
  uint32_t base, align;
  nir::Access access;
  Value loaded;
  uint32_t loadedRow = 0;
};

} // namespace

void populateLowerWordMemoryPatterns(RewritePatternSet &patterns, bool lower16Bit) {
  nir::addLowering<nir::LoadMemOp>(patterns, [=](nir::Builder &b, nir::LoadMemOp op) {
    Place place(b, op, lower16Bit);
    return place.isNative(nir::getShape(op.getType())) ? Value() : place.load(op.getType());
  });
  nir::addLowering<nir::StoreMemOp>(patterns, [=](nir::Builder &b, nir::StoreMemOp op) {
    Place place(b, op, lower16Bit);
    if (place.isNative(nir::getShape(op.getValue().getType())))
      return false;
    place.store(op.getValue());
    return true;
  });
}

} // namespace tepui::dxil
