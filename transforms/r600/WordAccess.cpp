// Makes accesses to memory, inputs and outputs move one to four words, whatever their types.

#include "tepui/transforms/nir/Expansion.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::r600 {

unsigned countWords(Type type) {
  return nir::getNumComponents(type) * (nir::getWidth(type) == 64 ? 2 : 1);
}

Type getWordType(Type type) {
  unsigned width = nir::getWidth(type);
  return width == 32 || width == 1 ? nir::getScalarType(type)
                                   : IntegerType::get(type.getContext(), 32);
}

SmallVector<Value> toWords(nir::Builder &b, Value value) {
  SmallVector<Value> words;
  nir::Shape shape = nir::getShape(value.getType());
  for (unsigned i = 0; i < shape.count; ++i) {
    Value x = b.extract(value, i);
    if (shape.width == 64)
      words.append({nir::split(b, x).low, nir::split(b, x).high});
    else
      words.push_back(isNarrow(shape) ? nir::resize(b, nir::asInteger(b, x), 32) : x);
  }
  return words;
}

Value fromWords(nir::Builder &b, Type type, ArrayRef<Value> words) {
  nir::Shape shape = nir::getShape(type);
  Type scalar = nir::getScalarType(type);
  return b.map(shape.count, [&](size_t i) {
    if (shape.width == 64)
      return nir::join(b, scalar, {words[2 * i], words[2 * i + 1]});
    return isNarrow(shape) ? b.as(scalar, nir::resize(b, words[i], shape.width)) : words[i];
  });
}

namespace {

/// The place of a load or a store. Bytes are counted from its offset, and so include its base.
class Address {
public:
  template <typename Op>
  Address(nir::Builder &b, Op op)
      : b(b), mode(op.getMode()), buffer(op.getBuffer()), offset(op.getOffset()),
        base(op.getBase()), align(op.getAlign()), access(op.getAccess()) {
    if (std::optional<uint64_t> known = nir::getConstant(offset))
      base += *known, offset = b.constant(offset.getType(), 0), align = 16;
  }

  Value load(Type type) {
    nir::Shape shape = nir::getShape(type);
    if (!isNarrow(shape))
      return fromWords(b, type, loadWords(getWordType(type), base, countWords(type)));
    unsigned bytes = shape.width / 8;
    SmallVector<Value> words, fields;
    if (align >= 4)
      words =
          loadWords(b.getInt(32), base & ~3, llvm::divideCeil(base % 4 + shape.count * bytes, 4));
    for (uint32_t byte = base; fields.size() < shape.count; byte += bytes) {
      Address word = findWord(byte);
      Value bits = align >= 4 ? words[byte / 4 - base / 4] : word.load(b.getInt(32));
      fields.push_back(b.ushr(bits, getShift(byte)));
    }
    return fromWords(b, type, fields);
  }

  void store(Value value) {
    nir::Shape shape = nir::getShape(value.getType());
    SmallVector<Value> words = toWords(b, value);
    if (isNarrow(shape))
      return storeFields(words, shape.width);
    for (size_t i = 0; i < words.size(); i += 4)
      b.make<nir::StoreMemOp>(mode, offset, b.vec(ArrayRef(words).drop_front(i).take_front(4)),
                              buffer, base + 4 * i, align, access);
  }

private:
  SmallVector<Value> loadWords(Type scalar, uint32_t first, unsigned count) {
    SmallVector<Value> words;
    Value loaded;
    for (unsigned i = 0; i < count; ++i) {
      if (i % 4 == 0)
        loaded = b.make<nir::LoadMemOp>(nir::getVectorType(scalar, std::min(count - i, 4u)), mode,
                                        offset, buffer, first + 4 * i, align, access);
      words.push_back(b.extract(loaded, i % 4));
    }
    return words;
  }

  Address findWord(uint32_t byte) const {
    Address word = *this;
    word.base = byte & ~3;
    if (align < 4)
      word.offset = b.iand(b.iadd(offset, byte), -4), word.base = 0, word.align = 4;
    return word;
  }

  /// How many bits into its word a byte is.
  Value getShift(uint32_t byte) const {
    if (align >= 4)
      return b.i32(byte % 4 * 8);
    return b.ishl(b.iand(nir::resize(b, b.iadd(offset, byte), 32), 3), 3);
  }

  /// Fields that are known to share a word are written together.
  void storeFields(ArrayRef<Value> fields, unsigned width) {
    for (uint32_t byte = base; !fields.empty();) {
      uint32_t first = byte, used = 0;
      Value bits = b.i32(0);
      do {
        bits = b.ior(bits, b.ishl(fields.consume_front(), used));
        used += width, byte += width / 8;
      } while (!fields.empty() && align >= 4 && byte % 4);
      if (used == 32)
        findWord(first).store(bits);
      else
        storePart(first, bits, llvm::maskTrailingOnes<uint32_t>(used));
    }
  }

  /// Other invocations may write the rest of the word, so one instruction must keep that.
  void storePart(uint32_t byte, Value bits, uint32_t ones) {
    if (mode == Mode::Shared && ones <= 0xffff && (ones == 0xff || byte % 2 == 0)) {
      emit<AluOp>(b, ones == 0xff ? AluOpcode::LDS_BYTE_WRITE : AluOpcode::LDS_SHORT_WRITE, {},
                  {b.iadd(offset, byte), bits});
      return;
    }
    Address word = findWord(byte);
    Value shift = getShift(byte), mask = b.ishl(b.i32(ones), shift);
    bits = b.ishl(bits, shift);
    if (mode == Mode::Shared) {
      emit<AluOp>(b, AluOpcode::LDS_MSKOR, {}, {b.iadd(word.offset, word.base), mask, bits});
    } else if (mode == Mode::Ssbo) {
      Value index = b.iadd(divideExactly(b, word.offset, 2), word.base / 4);
      emit<RatOp>(b, RatOpcode::MSKOR, {}, {bits, {}, {}, mask, index}, buffer);
    } else {
      Value old = word.load(bits.getType());
      word.store(b.ior(b.iand(old, b.inot(mask)), bits));
    }
  }

  nir::Builder &b;
  Mode mode;
  Value buffer, offset;
  uint32_t base, align;
  nir::Access access;
};

/// A half takes a whole channel as a float, and a narrow integer as an integer.
Type getIoType(nir::Builder &b, Type type) {
  bool isHalf = nir::getScalarType(type).isF16();
  return nir::getVectorType(isHalf ? b.getFloat(32) : b.getInt(32), countWords(type));
}

Value loadIo(nir::Builder &b, nir::LoadIoOp op) {
  Type scalar = nir::getScalarType(op.getType());
  Value words =
      b.make<nir::LoadIoOp>(getIoType(b, op.getType()), op.getAt(), op.getVar(), op.getOffset(),
                            op.getWhere(), op.getBase(), op.getComponent());
  return nir::getWidth(scalar) == 64
             ? b.as(op.getType(), words)
             : b.convert(scalar.isF16() ? Alu::F2F : Alu::U2U, scalar, words);
}

void storeIo(nir::Builder &b, nir::StoreIoOp op) {
  Value value = op.getValue();
  Type type = getIoType(b, value.getType());
  nir::VarOp var = nir::getVariable(op.getVar());
  Alu extend = nir::isFloat(type)                      ? Alu::F2F
               : var && var.has(nir::VarFlags::Signed) ? Alu::I2I
                                                       : Alu::U2U;
  value = nir::getWidth(value) == 64 ? b.as(type, value)
                                     : b.convert(extend, nir::getScalarType(type), value);
  b.make<nir::StoreIoOp>(op.getVar(), op.getOffset(), value, op.getVertex(), op.getBase(),
                         op.getComponent());
}

template <typename Op, typename Function>
void add(RewritePatternSet &patterns, Function lower) {
  nir::addLowering<Op>(patterns, lower, Op::getOperationName(), nir::kRetypeBenefit);
}

} // namespace

void populateWordAccessPatterns(RewritePatternSet &patterns, bool (*isWanted)(nir::Shape)) {
  auto takes = [=](Value value) { return isWanted(nir::getShape(value.getType())); };
  add<nir::LoadMemOp>(patterns, [=](nir::Builder &b, nir::LoadMemOp op) {
    return takes(op) ? Address(b, op).load(op.getType()) : Value();
  });
  add<nir::StoreMemOp>(patterns, [=](nir::Builder &b, nir::StoreMemOp op) {
    return takes(op.getValue()) && (Address(b, op).store(op.getValue()), true);
  });
  add<nir::LoadIoOp>(patterns, [=](nir::Builder &b, nir::LoadIoOp op) {
    return takes(op) && nir::getWidth(op.getType()) != 32 ? loadIo(b, op) : Value();
  });
  add<nir::StoreIoOp>(patterns, [=](nir::Builder &b, nir::StoreIoOp op) {
    return takes(op.getValue()) && nir::getWidth(op.getValue()) != 32 && (storeIo(b, op), true);
  });
}

} // namespace tepui::r600
