// Pieces of code that several lowerings build.

#include "tepui/transforms/dxil/Support.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Atomic;

namespace tepui::dxil {

Value toBits(nir::Builder &b, Value scalar, unsigned width) {
  nir::Shape shape = nir::getShape(scalar.getType());
  if (shape.isFloat)
    scalar = b.as(b.getInt(shape.width), scalar);
  return shape.width == width ? scalar : b.convert(Alu::U2U, b.getInt(width), scalar);
}

Value fromBits(nir::Builder &b, Value bits, Type scalar) {
  nir::Shape shape = nir::getShape(scalar);
  if (shape.width == 1)
    return b.ine(bits, 0);
  bits = toBits(b, bits, shape.width);
  return shape.isFloat ? b.as(scalar, bits) : bits;
}

bool isNativeAtomic(Atomic kind, Type type) { return kind > Atomic::Store && !nir::isFloat(type); }

Value buildAtomic(nir::Builder &b, Atomic kind, Type type, ValueRange data,
                  function_ref<Value(Atomic, ValueRange)> emit) {
  if (isNativeAtomic(kind, type))
    return emit(kind, data);
  unsigned width = nir::getWidth(type);
  Value zero = b.constant(b.getInt(width), 0);
  if (kind == Atomic::Load)
    return nir::isFloat(type) ? fromBits(b, emit(Atomic::CompareExchange, {zero, zero}), type)
                              : emit(Atomic::Ior, zero);
  if (kind == Atomic::CompareExchange) {
    Value wanted = toBits(b, data[0], width);
    return fromBits(b, emit(kind, {wanted, toBits(b, data[1], width)}), type);
  }
  if (kind <= Atomic::Exchange)
    return fromBits(b, emit(Atomic::Exchange, toBits(b, data[0], width)), type);

  Alu opcode = kind == Atomic::Fadd ? Alu::FAdd : kind == Atomic::Fmin ? Alu::FMin : Alu::FMax;
  Value bits = buildOpenLoop(b, zero.getType(), zero, [&](ValueRange carried) {
    Value expected = carried[0];
    Value wanted =
        b.alu(opcode, type, {fromBits(b, expected, type), data[0]}, nir::AluFlags::Exact);
    Value found = emit(Atomic::CompareExchange, {toBits(b, wanted, width), expected});
    breakIf(b, b.ieq(found, expected), found);
    return SmallVector<Value, 2>{found};
  });
  return fromBits(b, bits, type);
}

} // namespace tepui::dxil
