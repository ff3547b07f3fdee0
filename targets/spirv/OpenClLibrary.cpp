// Reads the extended instructions of OpenCL.std that are calls into libclc.

#include "tepui/targets/spirv/Builtins.h"
#include "tepui/targets/spirv/OpenClNames.h"
#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;
using namespace OpenCLLIB;
using llvm::numbers::pi;
using tepui::nir::Alu;

namespace tepui::spirv {

static std::string mangle(Type type) {
  std::string scalar = type.isInteger() ? "i" : nir::getWidth(type) == 32 ? "f" : "d";
  unsigned count = nir::getNumComponents(type);
  return count == 1 ? scalar : "Dv" + std::to_string(count) + "_" + scalar;
}

Leaves Reader::callLibrary(StringRef name, ArrayRef<Value> args, Type writes) {
  std::string symbol = ("_Z" + Twine(name.size()) + name).str();
  for (Value arg : args)
    symbol += mangle(arg.getType());
  symbol += writes ? "P" + mangle(writes) : "";
  Operation *copy = program->copies.lookup(symbol);
  if (!copy && !failed && !program->builtins)
    fail("'" + name + "' needs OpenCL's built-in library");
  if (!copy && !failed) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(program->readers[0]->globalsEnd);
    copy = program->builtins->copy(symbol, b, program->copies);
  }
  auto function = cast_or_null<nir::FuncOp>(copy);
  if ((failed |= !function))
    return Leaves(2, args[0]);
  return nir::CallOp::create(rewriter, b.loc, function.getType().getResults(),
                             FlatSymbolRefAttr::get(function.getSymNameAttr()), args)
      .getResults();
}

/// libclc's is `exp(lgamma(x))`, which is off by hundreds of ulps. This is Stirling's series at 8
/// or above, the recurrence below that, and the reflection formula below 0.
Value Reader::getGamma(Value x) {
  constexpr int kLeast = 8;
  constexpr double kSeries[] = {1. / 12,   -1. / 360,      1. / 1260, -1. / 1680,
                                1. / 1188, -691. / 360360, 1. / 156,  -3617. / 122400};
  auto call = [&](StringRef name, ArrayRef<Value> args) { return callLibrary(name, args)[0]; };
  bool isDouble = x.getType().isF64();
  // From there on the result is infinite or flushed, while the factors are still finite.
  double limit = isDouble ? 190 : 40;
  Value size = b.fabs(x);
  size = b.select(b.flt(limit, size), limit, size);
  Value isSmall = b.flt(size, kLeast), shifted = b.fadd(size, kLeast), rising = size;
  for (int i = 1; i < kLeast; ++i)
    rising = b.fmul(rising, b.fadd(size, i));
  Value z = b.select(isSmall, shifted, size);

  // What the shift rounded off comes back through the slope of the logarithm, near enough a line.
  Value lost = b.fsub(size, b.fsub(shifted, kLeast));
  Value correction = b.select(isSmall, b.fmul(lost, b.fmad(z, 0.09, 1.33)), 0);
  Value inverse = b.fdiv(1, z), square = b.fmul(inverse, inverse), sum;
  for (double term : llvm::reverse(ArrayRef(kSeries).take_front(isDouble ? 8 : 3)))
    sum = sum ? b.fmad(sum, square, term) : b.real(x.getType(), term);
  Value series = call("exp", b.fmad(sum, inverse, correction));

  // The gamma of `size` is `root * rest`.
  Value root = call("pow", {z, b.fmad(z, 0.5, -0.25)});
  Value rest = b.fmul(root, call("exp", b.fneg(z)));
  rest = b.fmul(rest, b.fmul(series, std::sqrt(2 * pi)));
  rest = b.select(isSmall, b.fdiv(b.fmul(rest, root), rising), rest);
  root = b.select(isSmall, 1, root);
  Value scaled = b.fmul(size, rest);
  Value reflected = b.fdiv(b.fdiv(pi, b.fmul(scaled, call("sinpi", x))), root);
  reflected = b.select(b.feq(b.ffloor(x), x), NAN, reflected);
  Value result = b.select(b.flt(x, 0), reflected, b.fmul(root, rest));
  Value pole = b.select(nir::hasSign(b, x), b.real(x.getType(), -INFINITY), INFINITY);
  return b.select(b.feq(x, 0), pole, result);
}

/// libclc has no halves, so they go through floats.
Value Reader::readLibraryFunction(Instruction in, uint32_t instruction) {
  bool givesInteger = llvm::is_contained({Frexp, Lgamma_r, Remquo}, instruction);
  bool writes = givesInteger || llvm::is_contained({Fract, Modf, Sincos}, instruction);
  Type type = getValue(in[5]).getType();
  bool isHalf = nir::getWidth(type) == 16;
  Leaves args;
  for (Id id : in.from(5).drop_back(writes && in.size() > 6)) {
    Value arg = getValue(id);
    args.push_back(!nir::isFloat(arg.getType()) ? nir::resize(b, arg, 32, /*isSigned=*/true)
                   : isHalf                     ? b.convert(Alu::F2F, b.getFloat(32), arg)
                                                : arg);
    check(nir::getNumComponents(arg.getType()) == nir::getNumComponents(type) ||
              !isa<VectorType>(arg.getType()),
          "has an operand of the wrong type");
  }
  auto narrow = [&](Value value) {
    return isHalf && nir::isFloat(value.getType()) ? b.convert(Alu::F2F, b.getFloat(16), value)
                                                   : value;
  };
  if (failed)
    return b.i32(0);
  b.exactness = nir::AluFlags::Exact;
  if (instruction == Distance && check(args.size() == 2 && args[0].getType() == args[1].getType(),
                                       "has an operand of the wrong type"))
    return narrow(callLibrary("length", b.fsub(args[0], args[1]))[0]);
  if (instruction >= Distance)
    return narrow(callLibrary(kFloatFunctions[instruction], args)[0]);

  Type written = !writes        ? Type()
                 : givesInteger ? b.getInt(32)
                                : nir::getScalarType(args[0].getType());
  Leaves results, seconds;
  for (unsigned i = 0; i < nir::getNumComponents(type); ++i) {
    Leaves scalars = llvm::map_to_vector<8>(args, [&](Value arg) { return b.extract(arg, i); });
    Leaves both = instruction == Tgamma
                      ? Leaves{getGamma(scalars[0])}
                      : callLibrary(kFloatFunctions[instruction], scalars, written);
    // libclc makes a double's NaN infinite.
    if (instruction == Ldexp)
      both[0] = b.select(b.fisnan(scalars[0]), scalars[0], both[0]);
    // A fraction stays below 1 at any width.
    results.push_back(narrow(isHalf && instruction == Fract
                                 ? b.select(b.flt(0x1.ffcp-1, both[0]), 0x1.ffcp-1, both[0])
                                 : both[0]));
    seconds.push_back(narrow(both.back()));
  }
  if (writes && !failed) {
    Value second = b.vec(seconds);
    Pointer pointer = withPointee(getPointer(in.words.back()), second.getType());
    if (check(!nir::isReadOnly(pointer.mode), "writes memory that is read-only"))
      b.make<nir::StoreOp>(materialize(pointer), second);
  }
  return b.vec(results);
}

/// In a kernel, OpFRem and OpFMod have no error. Gives null for any other instruction.
Value Reader::readRemainder(Instruction in) {
  if ((in.getOp() != Op::OpFRem && in.getOp() != Op::OpFMod) || b.exactness != nir::AluFlags::Exact)
    return {};
  Value y = getValue(in[4], getFloats(in[3]).getType());
  uint32_t words[] = {uint32_t(Op::OpExtInst), in[1], in[2], 0, Fmod, in[3], in[4]};
  Value rest = readLibraryFunction({words}, Fmod);
  if (in.getOp() == Op::OpFRem || failed)
    return rest;
  Value differs = b.ilt(b.ixor(toBits(b, rest), toBits(b, y)), 0);
  return b.select(b.iand(differs, b.fne(rest, 0)), b.fadd(rest, y), rest);
}

} // namespace tepui::spirv
