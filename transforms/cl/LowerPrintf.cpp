// printf appends a record to a buffer, whose first word counts the bytes that follow it.

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;
using tepui::nir::Atomic;
using tepui::nir::Mode;

namespace tepui::opencl {

/// The string that a pointer starts, if it is a whole constant array of bytes.
static std::optional<std::string> getLiteral(Value pointer) {
  Operation *op = pointer.getDefiningOp();
  auto isZero = [](Value index) { return nir::getConstant(index) == 0; };
  while (isa_and_nonnull<nir::PtrCastOp, nir::DerefOp, nir::PtrOffsetOp>(op) &&
         llvm::all_of(op->getOperands().drop_front(), isZero))
    op = op->getOperand(0).getDefiningOp();
  auto variable = dyn_cast_or_null<nir::VarOp>(op);
  if (!variable || variable.getMode() != Mode::Constant ||
      !nir::stripArrays(variable.getPointee()).isInteger(8))
    return std::nullopt;
  ArrayRef<int64_t> bytes = variable.getInit().value_or(ArrayRef<int64_t>());
  return std::string(bytes.begin(), llvm::find(bytes, 0));
}

/// Which arguments a `%s` takes. The others' pointers are printed as addresses.
static SmallVector<bool> findStrings(StringRef format, size_t count) {
  SmallVector<bool> isString;
  while (!(format = format.split('%').second).empty()) {
    size_t end = std::min(format.find_first_of("%diouxXfFeEgGaAcsp"), format.size() - 1);
    if (format[end] != '%')
      isString.push_back(format[end] == 's');
    format = format.drop_front(end + 1);
  }
  isString.resize(count);
  return isString;
}

static PrintfArgument appendWords(nir::Builder &b, Value value, SmallVectorImpl<Value> &words) {
  if (isa<nir::PointerType>(value.getType()))
    value = b.make<nir::PtrCastOp>(b.getInt(64), value);
  nir::Shape shape = nir::getShape(value.getType());
  for (unsigned i = 0; i < shape.count; ++i) {
    Value component = b.extract(value, i);
    if (shape.width == 64) {
      auto [low, high] = nir::split(b, component);
      words.append({low, high});
    } else {
      words.push_back(nir::resize(b, nir::asInteger(b, component), 32));
    }
  }
  return {llvm::divideCeil(uint32_t(shape.width), 8u), shape.count};
}

// printf(format, x) -> at = atomic_add(count, size); if it fits { store number, x } else -1
static Value lowerCall(Kernel &kernel, nir::PrintfOp op, nir::VarOp variable) {
  nir::Builder &b = kernel.at(op);
  PrintfCall &call = kernel.metadata.printfs.emplace_back(PrintfCall{op.getFormat().str()});
  SmallVector<Value> words = {b.i32(kernel.metadata.printfs.size())};
  SmallVector<bool> isString = findStrings(op.getFormat(), op.getArgs().size());
  for (auto [i, value] : llvm::enumerate(op.getArgs())) {
    std::optional<std::string> text = isString[i] ? getLiteral(value) : std::nullopt;
    call.arguments.push_back(text ? PrintfArgument{0, 0, text} : appendWords(b, value, words));
  }

  Value buffer = kernel.getDescriptor(variable);
  auto updateCount = [&](Atomic kind, uint32_t bytes) {
    Value zero = b.i32(0);
    return b.make<nir::AtomicMemOp>(zero.getType(), kind, Mode::Ssbo, zero, buffer, b.i32(bytes));
  };
  constexpr uint32_t kRoom = kPrintfBytes - 4;
  uint32_t size = 4 * words.size();
  Value at = updateCount(Atomic::Iadd, size);
  auto write = [&] {
    for (size_t i = 0; i < words.size(); i += 4)
      b.make<nir::StoreMemOp>(Mode::Ssbo, at, b.vec(ArrayRef(words).drop_front(i).take_front(4)),
                              buffer, /*base=*/4 + 4 * i, /*align=*/4, nir::Access::None);
    return b.i32(0);
  };
  // The count is held down, or enough calls would wrap it round.
  auto refuse = [&] { return updateCount(Atomic::Umin, kRoom), b.i32(-1); };
  return b.ifElse(b.uge(kRoom, b.iadd(at, size)), at.getType(), write, refuse);
}

LogicalResult lowerPrintf(Kernel &kernel) {
  if (kernel.printfs.empty())
    return success();
  nir::VarOp buffer =
      kernel.declareResource(kernel.getBlockType(0), Mode::Ssbo, "printf", kUavSet, kPrintfId);
  for (nir::PrintfOp op : kernel.printfs) {
    op.replaceAllUsesWith(lowerCall(kernel, op, buffer));
    op.erase();
  }
  return success();
}

} // namespace tepui::opencl
