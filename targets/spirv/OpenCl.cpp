// Reads the extended instructions of OpenCL.std that are formulas.

#include "tepui/targets/spirv/OpenClNames.h"
#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;
using namespace OpenCLLIB;
using llvm::numbers::ln10;
using llvm::numbers::ln2;
using llvm::numbers::pi;
using tepui::nir::Alu;

namespace tepui::spirv {

static std::optional<Alu> getDirect(uint32_t instruction) {
  // clang-format off
  switch (instruction) {
  case Ceil: return Alu::FCeil;
  case Floor: return Alu::FFloor;
  case Trunc: return Alu::FTrunc;
  case Rint: return Alu::FRound;
  case Fabs: return Alu::FAbs;
  case FMax_common:
  case Fmax: return Alu::FMax;
  case FMin_common:
  case Fmin: return Alu::FMin;
  case Mad: return Alu::FMad;
  case Native_sqrt:
  case Sqrt: return Alu::FSqrt;
  case Native_rsqrt: return Alu::FRsq;
  case Native_divide: return Alu::FDiv;
  case Native_recip: return Alu::FRcp;
  case Native_sin: return Alu::FSin;
  case Native_cos: return Alu::FCos;
  case Native_tan: return Alu::FTan;
  case Native_exp2: return Alu::FExp2;
  case Native_log2: return Alu::FLog2;
  case Native_powr: return Alu::FPow;
  case SAbs: return Alu::IAbs;
  case SAdd_sat: return Alu::IAddSat;
  case UAdd_sat: return Alu::UAddSat;
  case SSub_sat: return Alu::ISubSat;
  case USub_sat: return Alu::USubSat;
  case SHadd: return Alu::IHadd;
  case UHadd: return Alu::UHadd;
  case SRhadd: return Alu::IRhadd;
  case URhadd: return Alu::URhadd;
  case SMax: return Alu::IMax;
  case UMax: return Alu::UMax;
  case SMin: return Alu::IMin;
  case UMin: return Alu::UMin;
  case SMul_hi: return Alu::IMulHigh;
  case UMul_hi: return Alu::UMulHigh;
  case SMul24:
  case UMul24: return Alu::IMul;
  case Rotate: return Alu::Rotl;
  default: return std::nullopt;
  }
  // clang-format on
}

/// The function whose error is within what `instruction` may have.
static uint32_t chooseFunction(uint32_t instruction, bool isFast) {
  if (instruction > Half_tan)
    return instruction;
  StringRef name = kFloatFunctions[instruction];
  // Hardware is too far off for the logarithm near 1, and for the sine of what `half_sin` takes.
  bool isHalf = name.consume_front("half_");
  bool isNative = isFast || (isHalf && !llvm::is_contained({"sin", "cos", "tan", "powr"}, name) &&
                             !name.starts_with("log"));
  if (!isNative && !isHalf)
    return instruction;
  const auto *found = llvm::find(kFloatFunctions, ((isNative ? "native_" : "") + name).str());
  return found != std::end(kFloatFunctions) ? found - kFloatFunctions
         : instruction == Fma               ? Mad
                                            : instruction;
}

//===-- Integers ----------------------------------------------------------------------------===//

/// From the two halves of the exact result.
static Value madSat(nir::Builder &b, Value x, Value y, Value z, bool isSigned) {
  Value product = b.imul(x, y), low = b.iadd(product, z);
  Value high = isSigned ? b.imul_high(x, y) : b.umul_high(x, y);
  high = b.iadd(high, b.uadd_carry(product, z));
  if (!isSigned)
    return b.select(b.ine(high, 0), -1, low);
  unsigned top = nir::getWidth(x) - 1;
  high = b.iadd(high, b.ishr(z, top));
  return b.select(b.ieq(high, b.ishr(low, top)), low,
                  b.ixor(b.ishr(high, top), llvm::maxIntN(top + 1)));
}

Value Reader::readIntegerFunction(Instruction in) {
  Value x = getInts(in[5]);
  auto arg = [&](unsigned index) { return getValue(in[5 + index], x.getType()); };
  unsigned width = nir::getWidth(x);
  switch (in[4]) {
  case UAbs:
    return x;
  case SAbs_diff:
  case UAbs_diff: {
    Value y = arg(1), greater = in[4] == SAbs_diff ? b.imax(x, y) : b.umax(x, y);
    return b.isub(greater, in[4] == SAbs_diff ? b.imin(x, y) : b.umin(x, y));
  }
  case SClamp:
    return b.imin(b.imax(x, arg(1)), arg(2));
  case UClamp:
    return b.umin(b.umax(x, arg(1)), arg(2));
  case Clz:
    return nir::resize(b, b.isub(width - 1, b.ufind_msb(x)), width);
  case Ctz:
    return nir::resize(b, b.umin(b.find_lsb(x), width), width);
  case Popcount:
    return nir::resize(b, b.bit_count(x), width);
  case SMad_hi:
    return b.iadd(b.imul_high(x, arg(1)), arg(2));
  case UMad_hi:
    return b.iadd(b.umul_high(x, arg(1)), arg(2));
  case SMad24:
  case UMad24:
    return b.iadd(b.imul(x, arg(1)), arg(2));
  case SMad_sat:
  case UMad_sat:
    return madSat(b, x, arg(1), arg(2), in[4] == SMad_sat);
  case S_Upsample:
  case U_Upsample: {
    if (!check(width > 1 && width < 64, "has an operand of the wrong type"))
      return x;
    Value high = b.ishl(nir::resize(b, x, 2 * width), width);
    return b.ior(high, nir::resize(b, arg(1), 2 * width));
  }
  default:
    unsupported("the OpenCL.std instruction " + Twine(in[4]));
    return x;
  }
}

Value Reader::readShuffle(Instruction in) {
  Value x = getValue(in[5]), y = in[4] == Shuffle2 ? getValue(in[6], x.getType()) : Value();
  Value mask = getWords(in[y ? 7 : 6], 0);
  unsigned count = nir::getNumComponents(x.getType());
  return b.map(nir::getNumComponents(mask.getType()), [&](unsigned i) {
    Value index = b.iand(b.extract(mask, i), count - 1), first = b.extractAt(x, index);
    if (!y)
      return first;
    Value second = b.extractAt(y, index);
    return b.select(b.ine(b.iand(b.extract(mask, i), count), 0), second, first);
  });
}

//===-- Floats ------------------------------------------------------------------------------===//

Value copySign(nir::Builder &b, Value x, Value y) {
  uint64_t magnitude = llvm::maxIntN(nir::getWidth(x));
  Value rest = b.iand(toBits(b, x), magnitude);
  return b.as(x.getType(), b.ior(rest, b.iand(toBits(b, y), ~magnitude)));
}

/// On the bits, since a comparison may take a subnormal for zero.
static Value nextAfter(nir::Builder &b, Value x, Value y) {
  uint64_t magnitude = llvm::maxIntN(nir::getWidth(x));
  auto getRank = [&](Value real) {
    Value bits = toBits(b, real), size = b.iand(bits, magnitude);
    return b.select(b.ilt(bits, 0), b.ineg(size), size);
  };
  Value from = getRank(x), to = getRank(y), rises = b.ilt(from, to);
  Value next = b.iadd(from, b.select(rises, b.constant(from.getType(), 1), -1));
  // Zero keeps the sign of the side from which it is reached.
  Value isNegative = b.ilt(b.imin(from, next), 0);
  Value bits = b.select(isNegative, b.ior(b.ineg(next), ~magnitude), next);
  Value result = b.select(b.ieq(from, to), y, b.as(x.getType(), bits));
  Value isNan = b.fisnan(x);
  return b.select(b.ior(isNan, b.fisnan(y)), b.fadd(x, y), result);
}

/// The product is exact in a float. The sum is rounded to odd, which the last rounding cannot see.
static Value fmaOfHalves(nir::Builder &b, Value x, Value y, Value z) {
  for (Value *half : {&x, &y, &z})
    *half = b.convert(Alu::F2F, b.getFloat(32), *half);
  Value product = b.fmul(x, y), sum = b.fadd(product, z), part = b.fsub(sum, product);
  Value lost = b.fsub(product, b.fsub(sum, part));
  Value error = b.fadd(lost, b.fsub(z, part)), bits = toBits(b, sum);
  Value truncated = b.iadd(bits, b.ishr(b.ixor(bits, toBits(b, error)), 31));
  Value odd = b.as(sum.getType(), b.ior(truncated, 1));
  return b.convert(Alu::F2F, b.getFloat(16), b.select(b.flt(0, b.fabs(error)), odd, sum));
}

static Value dot(nir::Builder &b, Value x) {
  return isa<VectorType>(x.getType()) ? b.fdot(x, x) : b.fmul(x, x);
}

/// Gives null for an instruction that libclc has.
Value Reader::readFloatFunction(Instruction in, uint32_t instruction) {
  Value x = getFloats(in[5]);
  auto arg = [&](unsigned index) { return getValue(in[5 + index], x.getType()); };
  unsigned width = nir::getWidth(x);
  switch (instruction) {
  case Copysign:
    return copySign(b, x, arg(1));
  case Fdim:
    return b.select(b.fge(arg(1), x), 0, b.fsub(x, arg(1)));
  case Fma:
    return width == 32   ? Value()
           : width == 64 ? b.ffma(x, arg(1), arg(2))
                         : fmaOfHalves(b, x, arg(1), arg(2));
  case Maxmag:
  case Minmag: {
    Value y = arg(1), first = b.fabs(x), second = b.fabs(y);
    Value tie = instruction == Maxmag ? b.fmax(x, y) : b.fmin(x, y);
    if (instruction == Minmag)
      std::swap(first, second);
    Value other = b.select(b.flt(first, second), y, tie);
    return b.select(b.flt(second, first), x, other);
  }
  case Nextafter:
    return nextAfter(b, x, arg(1));
  case Rsqrt:
    // `frsq` of a double is only as good as GLSL asks.
    return width == 64 ? b.fdiv(1, b.fsqrt(x)) : b.frsq(x);
  case Round: {
    Value size = b.fabs(x), whole = b.ftrunc(size), next = b.fadd(whole, 1);
    return copySign(b, b.select(b.fge(b.fsub(size, whole), 0.5), next, whole), x);
  }
  case Native_exp:
  case Native_exp10:
    return b.fexp2(b.fmul(x, (instruction == Native_exp ? 1 : ln10) / ln2));
  case Native_log:
  case Native_log10:
    return b.fmul(b.flog2(x), ln2 / (instruction == Native_log ? 1 : ln10));
  case FClamp:
    return b.fmin(b.fmax(x, arg(1)), arg(2));
  case Degrees:
    return b.fmul(x, 180 / pi);
  case Radians:
    return b.fmul(x, pi / 180);
  case Mix:
    return b.fmad(b.fsub(arg(1), x), arg(2), x);
  case Step:
    return b.select(b.flt(arg(1), x), b.real(nir::getScalarType(x.getType()), 0), 1);
  case Smoothstep: {
    Value above = b.fsub(arg(2), x), t = b.fsat(b.fdiv(above, b.fsub(arg(1), x)));
    Value square = b.fmul(t, t);
    return b.fmul(square, b.fmad(t, -2, 3));
  }
  case Sign:
    return b.fsign(x);
  case Cross: {
    Value y = arg(1);
    if (!check(nir::getNumComponents(x.getType()) >= 3, "needs three or four components"))
      return x;
    auto product = [&](unsigned i, unsigned j) {
      Value first = b.extract(x, i % 3);
      return b.fmul(first, b.extract(y, j % 3));
    };
    return b.map(nir::getNumComponents(x.getType()), [&](unsigned i) {
      Value first = i < 3 ? product(i + 1, i + 2) : b.real(nir::getScalarType(x.getType()), 0);
      return i < 3 ? b.fsub(first, product(i + 2, i + 1)) : first;
    });
  }
  case Fast_length:
    return b.fsqrt(dot(b, x));
  case Fast_distance:
    return b.fsqrt(dot(b, b.fsub(x, arg(1))));
  case Fast_normalize: {
    Value square = dot(b, x), scaled = b.fmul(x, b.frsq(square));
    return b.select(b.feq(square, 0), x, scaled);
  }
  default:
    return {};
  }
}

void Reader::readOpenCl(Instruction in, bool isFast) {
  uint32_t instruction = in[4];
  if (instruction >= Vloadn && instruction <= Vstorea_halfn_r)
    return readVectorAccess(in);
  if (instruction == Printf)
    return readPrintf(in);
  if (instruction == Prefetch)
    return;
  Type type = getNumericType(in[1]);
  instruction = chooseFunction(instruction, isFast && nir::getScalarType(type).isF32());
  if (instruction >= Native_cos && instruction <= Native_tan)
    b.exactness = nir::AluFlags::None;
  if (std::optional<Alu> opcode = getDirect(instruction))
    return define(in, applyChecked(*opcode, in.from(5)));

  switch (instruction) {
  case Nan:
    return define(in, nir::isFloat(type) ? b.real(type, NAN) : Value());
  case Shuffle:
  case Shuffle2:
    return define(in, readShuffle(in));
  case Select: {
    Value condition = getInts(in[7], nir::getNumComponents(type));
    condition = isa<VectorType>(type) ? b.ilt(condition, 0) : b.ine(condition, 0);
    Value first = getValue(in[5], type);
    return define(in, b.select(condition, getValue(in[6], type), first));
  }
  case Bitselect: {
    Value x = toBits(b, getValue(in[5], type)), y = toBits(b, getValue(in[6], type));
    Value differing = b.ixor(x, y), mask = toBits(b, getValue(in[7], type));
    return define(in, b.as(type, b.ixor(x, b.iand(differing, mask))));
  }
  default:
    if (instruction > Fast_normalize)
      return define(in, readIntegerFunction(in));
    Value result = readFloatFunction(in, instruction);
    define(in, result ? result : readLibraryFunction(in, instruction));
  }
}

} // namespace tepui::spirv
