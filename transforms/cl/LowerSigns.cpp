// In OpenCL, `-x` and `fabs` change the sign bit and nothing else. Direct3D takes them for
// arithmetic, which may give any NaN and flush a subnormal. So where the bits can be seen, they are
// done on the bits.

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/Expansion.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::opencl {

static bool hidesBits(Operation *user) {
  std::optional<Alu> opcode = nir::getAlu(user);
  return opcode && opcode != Alu::FNeg && opcode != Alu::FAbs &&
         llvm::toLower(nir::getInfo(*opcode).args[0].letter) == 'f';
}

// -x -> x ^ sign;  abs(x) -> x & ~sign
static Value lowerSign(nir::Builder &b, nir::AluOp op) {
  if (!op.isExact() || llvm::all_of(op->getUsers(), hidesBits))
    return nullptr;
  return nir::mapComponents(b, op, [&](ArrayRef<Value> args) {
    Value word = nir::getTopWord(b, args[0]);
    uint64_t rest = llvm::maxIntN(nir::getWidth(word));
    return nir::withTopWord(b, args[0],
                            op.getOpcode() == Alu::FNeg ? b.ixor(word, ~rest) : b.iand(word, rest));
  });
}

void populateLowerSignsPatterns(RewritePatternSet &patterns) {
  for (Alu opcode : {Alu::FNeg, Alu::FAbs})
    nir::addLowering(patterns, opcode, lowerSign);
}

} // namespace tepui::opencl
