// OpenCL rounds to the nearest half, and Direct3D lets a device round toward zero. So a value is
// rounded first, and the conversion has nothing left to round.

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::AluFlags;

namespace tepui::opencl {

// f2f(x) -> f2f(abs(x) + k - k, with the sign of x), where the last place of k is that of the half
static Value roundToHalf(nir::Builder &b, Value x) {
  nir::FloatFormat format(nir::getWidth(x)), half(16);
  Value magnitude = b.fabs(x);
  Value exponent = b.isub(b.ushr(nir::getTopWord(b, magnitude), format.place), format.bias);
  exponent = b.imin(b.imax(exponent, 1 - half.bias), half.bias);
  Value k = nir::getPowerOfTwo(b, x.getType(), b.iadd(exponent, format.fraction - half.fraction));
  Value rounded = b.convert(Alu::F2F, b.getFloat(32), b.fsub(b.fadd(magnitude, k), k));
  rounded = b.select(b.flt(65504, rounded), INFINITY, rounded);
  Value bits = b.ior(nir::asInteger(b, rounded), b.iand(nir::getTopWord(b, x), 0x80000000));
  return b.alu(Alu::F2F, b.getFloat(16), b.as(b.getFloat(32), bits), AluFlags::None);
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
