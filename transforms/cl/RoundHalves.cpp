// OpenCL rounds to the nearest half, and Direct3D lets a device round toward zero. So a value is
// rounded first, and the conversion has nothing left to round.

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::AluFlags;

namespace tepui::opencl {

// f2f(x) -> f2f(round(x / u) * u), where u is the last place of the half
static Value roundToHalf(nir::Builder &b, Value x) {
  nir::FloatFormat format(nir::getWidth(x)), half(16);
  Value field = b.ubit_extract(nir::getTopWord(b, x), format.place, format.exponent);
  Value exponent = b.imin(b.imax(b.isub(field, format.bias), 1 - half.bias), half.bias);
  Value place = b.isub(exponent, half.fraction);
  Value units = b.fround(b.fmul(x, nir::getPowerOfTwo(b, x.getType(), b.ineg(place))));
  units = b.convert(Alu::F2F, b.getFloat(32), units);
  Value rounded = b.fmul(units, nir::getPowerOfTwo(b, units.getType(), place));
  rounded = b.fmul(rounded, b.select(b.flt(65504, b.fabs(rounded)), INFINITY, 1.0));
  return b.alu(Alu::F2F, b.getFloat(16), rounded, AluFlags::None);
}

void populateRoundHalvesPatterns(RewritePatternSet &patterns) {
  nir::addLowering(patterns, Alu::F2F, [](nir::Builder &b, nir::AluOp op) -> Value {
    if (op.getFlags() != AluFlags::Exact || nir::getWidth(op.getType()) != 16 ||
        nir::getWidth(op.getOperand(0)) == 16)
      return nullptr;
    return nir::mapComponents(b, op, [&](ArrayRef<Value> args) { return roundToHalf(b, args[0]); });
  });
}

} // namespace tepui::opencl
