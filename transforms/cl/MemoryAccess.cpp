// Moves an access by offset and owner to the memory that holds its object.

#include "tepui/transforms/cl/Objects.h"
#include "tepui/transforms/nir/Expansion.h"
#include "tepui/transforms/nir/Pointers.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::opencl {

MemoryAccess::MemoryAccess(Operation *op) : op(op) {
  type = op->getNumResults() ? op->getResult(0).getType() : op->getOperand(1).getType();
  align = nir::getWidth(type) / 8;
  llvm::TypeSwitch<Operation *>(op)
      .Case<nir::LoadMemOp, nir::StoreMemOp>([&](auto access) {
        mode = access.getMode();
        base = access.getBase(), align = access.getAlign();
      })
      .Case([&](nir::AtomicMemOp access) { mode = access.getMode(); });
}

Value MemoryAccess::getOwner() const {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<nir::LoadMemOp, nir::StoreMemOp, nir::AtomicMemOp>(
          [](auto access) -> Value { return access.getBuffer(); });
}

Value MemoryAccess::redirect(nir::Builder &b, Mode to, Value buffer, Value start) const {
  Value at = getOffset();
  if (auto atomic = dyn_cast<nir::AtomicMemOp>(op))
    return b.make<nir::AtomicMemOp>(type, atomic.getKind(), to, start ? b.iadd(at, start) : at,
                                    buffer, atomic.getData());
  uint32_t fixed = base;
  if (std::optional<uint64_t> known = start ? nir::getConstant(start) : 0)
    fixed += *known;
  else
    at = b.iadd(at, start);
  // Zero has any alignment, so a constant address shows its own.
  uint32_t multiple = nir::getConstant(at) == 0 ? 16 : align;
  if (auto store = dyn_cast<nir::StoreMemOp>(op))
    return b.make<nir::StoreMemOp>(to, at, store.getValue(), buffer, fixed, multiple,
                                   store.getAccess());
  nir::Access access = cast<nir::LoadMemOp>(op).getAccess();
  return b.make<nir::LoadMemOp>(type, to, at, buffer, fixed, multiple,
                                mode == Mode::Constant ? access | nir::Access::ReadOnly : access);
}

uint32_t MemoryAccess::getUnit() const {
  std::optional<uint64_t> known = nir::getConstant(getOffset());
  return llvm::MinAlign(nir::getWidth(type) / 8,
                        known ? uint32_t(*known + base) : llvm::MinAlign(align, base));
}

// An offset may be negative before its base is added:  x << 3 -> x << 1;  x -> x >> 2, with its
// sign
static Value toIndex(nir::Builder &b, Value offset, unsigned shift) {
  nir::AluOp scaled = nir::matchAlu(offset, nir::Alu::IShl);
  uint64_t count = scaled ? nir::getConstant(scaled.getOperand(1)).value_or(0) % 32 : 0;
  return count && count >= shift ? b.ishl(scaled.getOperand(0), count - shift)
                                 : b.ishr(offset, shift);
}

// load_mem [offset] : i32 -> bitcast(vec(array[offset / 2] : i16, array[offset / 2 + 1] : i16))
Value MemoryAccess::redirect(nir::Builder &b, nir::VarOp array, uint32_t unit, Value start) const {
  Type element = nir::getElementType(array.getPointee()), scalar = nir::getScalarType(type);
  Type piece = isa<FloatType>(element) ? element : b.getInt(8 * unit);
  unsigned pieces = nir::getWidth(type) / 8 / unit, count = nir::getNumComponents(type);
  Value first = toIndex(b, start ? b.iadd(getOffset(), start) : getOffset(), llvm::Log2_32(unit));
  auto getElement = [&](unsigned component, unsigned i) {
    return nir::deref(b, array,
                      b.iadd(first, int32_t(base) / int32_t(unit) + component * pieces + i));
  };
  auto resize = [&](Value x, Type to) {
    return x.getType() == to ? x : nir::resize(b, x, nir::getWidth(to));
  };

  if (auto atomic = dyn_cast<nir::AtomicMemOp>(op))
    return b.make<nir::AtomicOp>(type, atomic.getKind(), getElement(0, 0), atomic.getData());
  if (isa<nir::LoadMemOp>(op))
    return b.map(count, [&](unsigned component) {
      return b.as(scalar, b.map(pieces, [&](unsigned i) {
        return resize(nir::load(b, getElement(component, i)), piece);
      }));
    });
  for (unsigned component = 0; component < count; ++component) {
    Value parts = b.as(nir::getVectorType(piece, pieces), b.extract(op->getOperand(1), component));
    for (unsigned i = 0; i < pieces; ++i) {
      Value part = resize(b.extract(parts, i), element);
      nir::store(b, getElement(component, i), part);
    }
  }
  return nullptr;
}

} // namespace tepui::opencl
