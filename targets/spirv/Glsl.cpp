// Reads the extended instructions of GLSL.std.450.

#include "tepui/targets/spirv/Reader.h"

#include "llvm/Support/MathExtras.h"

#include "spirv/unified1/GLSL.std.450.h"

using namespace mlir;
using llvm::numbers::ln2;
using llvm::numbers::log2e;
using llvm::numbers::pi;
using tepui::nir::Alu;

namespace tepui::spirv {

static std::optional<Alu> getDirect(uint32_t instruction) {
  // clang-format off
  switch (instruction) {
  case GLSLstd450Round:
  case GLSLstd450RoundEven: return Alu::FRound;
  case GLSLstd450Trunc: return Alu::FTrunc;
  case GLSLstd450FAbs: return Alu::FAbs;
  case GLSLstd450SAbs: return Alu::IAbs;
  case GLSLstd450FSign: return Alu::FSign;
  case GLSLstd450SSign: return Alu::ISign;
  case GLSLstd450Floor: return Alu::FFloor;
  case GLSLstd450Ceil: return Alu::FCeil;
  case GLSLstd450Fract: return Alu::FFract;
  case GLSLstd450Sin: return Alu::FSin;
  case GLSLstd450Cos: return Alu::FCos;
  case GLSLstd450Tan: return Alu::FTan;
  case GLSLstd450Asin: return Alu::FAsin;
  case GLSLstd450Acos: return Alu::FAcos;
  case GLSLstd450Atan: return Alu::FAtan;
  case GLSLstd450Sinh: return Alu::FSinh;
  case GLSLstd450Cosh: return Alu::FCosh;
  case GLSLstd450Tanh: return Alu::FTanh;
  case GLSLstd450Atan2: return Alu::FAtan2;
  case GLSLstd450Pow: return Alu::FPow;
  case GLSLstd450Exp2: return Alu::FExp2;
  case GLSLstd450Log2: return Alu::FLog2;
  case GLSLstd450Sqrt: return Alu::FSqrt;
  case GLSLstd450InverseSqrt: return Alu::FRsq;
  case GLSLstd450UMin: return Alu::UMin;
  case GLSLstd450SMin: return Alu::IMin;
  case GLSLstd450UMax: return Alu::UMax;
  case GLSLstd450SMax: return Alu::IMax;
  case GLSLstd450FMix: return Alu::FLerp;
  case GLSLstd450Fma: return Alu::FMad;
  case GLSLstd450Ldexp: return Alu::Ldexp;
  case GLSLstd450PackSnorm4x8: return Alu::PackSnorm4x8;
  case GLSLstd450PackUnorm4x8: return Alu::PackUnorm4x8;
  case GLSLstd450PackSnorm2x16: return Alu::PackSnorm2x16;
  case GLSLstd450PackUnorm2x16: return Alu::PackUnorm2x16;
  case GLSLstd450PackHalf2x16: return Alu::PackHalf2x16;
  case GLSLstd450UnpackSnorm2x16: return Alu::UnpackSnorm2x16;
  case GLSLstd450UnpackUnorm2x16: return Alu::UnpackUnorm2x16;
  case GLSLstd450UnpackHalf2x16: return Alu::UnpackHalf2x16;
  case GLSLstd450UnpackSnorm4x8: return Alu::UnpackSnorm4x8;
  case GLSLstd450UnpackUnorm4x8: return Alu::UnpackUnorm4x8;
  case GLSLstd450FindILsb: return Alu::FindLsb;
  case GLSLstd450FindSMsb: return Alu::IFindMsb;
  case GLSLstd450FindUMsb: return Alu::UFindMsb;
  default: return std::nullopt;
  }
  // clang-format on
}

static Value dot(nir::Builder &b, Value x, Value y) {
  return isa<VectorType>(x.getType()) ? b.fdot(x, y) : b.fmul(x, y);
}

static Value length(nir::Builder &b, Value x) {
  return isa<VectorType>(x.getType()) ? b.fsqrt(b.fdot(x, x)) : b.fabs(x);
}

static Value logarithm(nir::Builder &b, Value x) { return b.fmul(b.flog2(x), ln2); }

/// The determinant of what the masks leave of a matrix, by expansion along the first column.
/// Value numbering later merges the minors that repeat.
static Value getMinor(nir::Builder &b, ArrayRef<Value> matrix, unsigned columns, unsigned rows) {
  Value column = matrix[llvm::countr_zero(columns)], sum;
  if (llvm::has_single_bit(rows))
    return b.extract(column, llvm::countr_zero(rows));
  for (unsigned row = 0, terms = 0; row < matrix.size(); ++row) {
    if (!(rows >> row & 1))
      continue;
    Value minor = getMinor(b, matrix, columns & (columns - 1), rows & ~(1u << row));
    Value term = b.fmul(b.extract(column, row), minor);
    sum = !terms ? term : terms % 2 ? b.fsub(sum, term) : b.fadd(sum, term);
    ++terms;
  }
  return sum;
}

static Leaves invert(nir::Builder &b, ArrayRef<Value> matrix) {
  unsigned size = matrix.size(), all = (1u << size) - 1;
  Value scale = b.frcp(getMinor(b, matrix, all, all)), negated = b.fneg(scale);
  Leaves inverse;
  for (unsigned column = 0; column < size; ++column)
    inverse.push_back(b.map(size, [&](unsigned row) {
      return b.fmul(getMinor(b, matrix, all ^ 1u << row, all ^ 1u << column),
                    (row + column) % 2 ? negated : scale);
    }));
  return inverse;
}

static bool asksForSignedZeros(Instruction mode) {
  return spv::ExecutionMode(mode[2]) == spv::ExecutionMode::SignedZeroInfNanPreserve ||
         spv::ExecutionMode(mode[2]) == spv::ExecutionMode::FPFastMathDefault;
}

/// The instructions whose operands are numbers of one type.
Value Reader::readGlslFormula(Instruction in) {
  bool onIntegers = in[4] == GLSLstd450UClamp || in[4] == GLSLstd450SClamp;
  Value x = getNumbers(in[5], 0, !onIntegers);
  auto arg = [&](unsigned index) { return getValue(in[5 + index], x.getType()); };
  // -0 is less than +0, but a target may take either. Numbers that are equal differ in no other
  // bit.
  auto extreme = [&](Alu opcode, Value first, Value second) {
    Value result = b.apply(opcode, {first, second});
    if (!isExact || llvm::none_of(binary.executionModes, asksForSignedZeros))
      return result;
    Value bits =
        b.apply(opcode == Alu::FMin ? Alu::IOr : Alu::IAnd, {toBits(b, first), toBits(b, second)});
    return b.select(b.feq(first, second), b.as(result.getType(), bits), result);
  };
  switch (in[4]) {
  case GLSLstd450FMin:
  case GLSLstd450NMin:
    return extreme(Alu::FMin, x, arg(1));
  case GLSLstd450FMax:
  case GLSLstd450NMax:
    return extreme(Alu::FMax, x, arg(1));
  case GLSLstd450Radians:
    return b.fmul(x, pi / 180);
  case GLSLstd450Degrees:
    return b.fmul(x, 180 / pi);
  case GLSLstd450Exp:
    return b.fexp2(b.fmul(x, log2e));
  case GLSLstd450Log:
    return logarithm(b, x);
  case GLSLstd450Asinh: {
    Value magnitude = logarithm(b, b.fadd(b.fabs(x), b.fsqrt(b.fadd(b.fmul(x, x), 1))));
    return b.select(b.flt(x, 0), b.fneg(magnitude), magnitude);
  }
  case GLSLstd450Acosh:
    return logarithm(b, b.fadd(x, b.fsqrt(b.fsub(b.fmul(x, x), 1))));
  case GLSLstd450Atanh:
    return b.fmul(b.flog2(b.fdiv(b.fadd(x, 1), b.fsub(1, x))), ln2 / 2);
  case GLSLstd450FClamp:
  case GLSLstd450NClamp:
    x = extreme(Alu::FMax, x, arg(1));
    return extreme(Alu::FMin, x, arg(2));
  case GLSLstd450UClamp:
    return b.umin(b.umax(x, arg(1)), arg(2));
  case GLSLstd450SClamp:
    return b.imin(b.imax(x, arg(1)), arg(2));
  case GLSLstd450Step:
    return b.select(b.flt(arg(1), x), b.real(nir::getScalarType(x.getType()), 0), 1);
  case GLSLstd450SmoothStep: {
    Value t = b.fsat(b.fdiv(b.fsub(arg(2), x), b.fsub(arg(1), x)));
    return b.fmul(b.fmul(t, t), b.fadd(b.fmul(t, -2), 3));
  }
  case GLSLstd450Length:
    return length(b, x);
  case GLSLstd450Distance:
    return length(b, b.fsub(x, arg(1)));
  case GLSLstd450Normalize:
    return isa<VectorType>(x.getType()) ? b.fmul(x, b.frsq(b.fdot(x, x))) : b.fsign(x);
  case GLSLstd450Cross: {
    Value y = arg(1);
    if (!check(nir::getNumComponents(x.getType()) == 3, "needs three components"))
      return x;
    auto product = [&](unsigned i, unsigned j) {
      return b.fmul(b.extract(x, i % 3), b.extract(y, j % 3));
    };
    return b.map(3,
                 [&](unsigned i) { return b.fsub(product(i + 1, i + 2), product(i + 2, i + 1)); });
  }
  case GLSLstd450FaceForward:
    return b.select(b.flt(dot(b, arg(2), arg(1)), 0), x, b.fneg(x));
  case GLSLstd450Reflect: {
    Value normal = arg(1);
    return b.fadd(x, b.fmul(normal, b.fmul(dot(b, normal, x), -2)));
  }
  case GLSLstd450Refract: {
    Value normal = arg(1), cosine = dot(b, normal, x);
    Value eta = b.convert(Alu::F2F, cosine.getType(), getFloats(in[7], 1));
    Value k = b.fsub(1, b.fmul(b.fmul(eta, eta), b.fsub(1, b.fmul(cosine, cosine))));
    Value bent = b.fsub(b.fmul(x, eta), b.fmul(normal, b.fadd(b.fmul(eta, cosine), b.fsqrt(k))));
    return b.select(b.flt(k, 0), 0, bent);
  }
  default:
    unsupported("the GLSL.std.450 instruction " + Twine(in[4]));
    return x;
  }
}

void Reader::readGlsl(Instruction in) {
  // These exist for what they do with a NaN.
  if (in[4] >= GLSLstd450NMin && in[4] <= GLSLstd450NClamp)
    b.exactness = nir::AluFlags::Exact;
  if (in[4] == GLSLstd450PackHalf2x16 && roundsHalves) {
    b.exactness = nir::AluFlags::Exact;
    return define(in, b.as(b.getInt(32), b.convert(Alu::F2F, b.getFloat(16), getFloats(in[5], 2))));
  }
  if (std::optional<Alu> opcode = getDirect(in[4])) {
    Value result = applyChecked(*opcode, in.from(5));
    bool givesPlace = opcode == Alu::FindLsb || opcode == Alu::IFindMsb || opcode == Alu::UFindMsb;
    return define(in, givesPlace ? b.convert(Alu::I2I, getIntegerType(in[1]), result) : result);
  }
  switch (in[4]) {
  case GLSLstd450PackDouble2x32:
  case GLSLstd450UnpackDouble2x32:
    return define(in, readBitcast(getNumericType(in[1]), getValue(in[5])));
  case GLSLstd450Determinant:
  case GLSLstd450MatrixInverse: {
    Leaves matrix = getColumns(in[5]);
    unsigned all = (1u << matrix.size()) - 1;
    if (!check(matrix.size() == nir::getNumComponents(matrix[0].getType()),
               "needs a square matrix"))
      return;
    return define(in, in[4] == GLSLstd450Determinant ? Leaves{getMinor(b, matrix, all, all)}
                                                     : invert(b, matrix));
  }
  case GLSLstd450Modf:
  case GLSLstd450ModfStruct:
  case GLSLstd450Frexp:
  case GLSLstd450FrexpStruct: {
    Value x = getFloats(in[5]), first, second;
    if (in[4] == GLSLstd450Modf || in[4] == GLSLstd450ModfStruct) {
      second = b.ftrunc(x);
      first = b.select(b.fisinf(x), 0, b.fsub(x, second));
      if (b.exactness == nir::AluFlags::Exact)
        first = copySign(b, first, x);
    } else {
      const TypeInfo &holder = in[6] ? *getObject(in[6]).type : getType(in[1]);
      Type type = getIntegerType(holder.elements.empty() ? 0 : holder.elements.back()->id);
      first = b.frexp_sig(x);
      second = b.convert(Alu::I2I, type, b.frexp_exp(x));
    }
    if (!in[6])
      return define(in, {first, second});
    store(getPointer(in[6]), getType(in[1]), second);
    return define(in, first);
  }
  case GLSLstd450InterpolateAtCentroid:
  case GLSLstd450InterpolateAtSample:
  case GLSLstd450InterpolateAtOffset: {
    Pointer pointer = getPointer(in[5]);
    if (!requireStage(kFragment) ||
        !check(pointer.mode == nir::Mode::Input && nir::isNumeric(pointer.pointee),
               "needs an input"))
      return;
    auto [at, where] = in[4] == GLSLstd450InterpolateAtCentroid
                           ? std::pair(nir::IoAt::Centroid, Value())
                       : in[4] == GLSLstd450InterpolateAtSample
                           ? std::pair(nir::IoAt::AtSample, getWords(in[6]))
                           : std::pair(nir::IoAt::AtOffset,
                                       b.convert(Alu::F2F, b.getFloat(32), getFloats(in[6], 2)));
    if (!pointer.base && roots.contains({pointer.variable, Decoration::kWhole}))
      return unsupported("interpolating a built-in at another position");
    return define(in, b.make<nir::InterpolateOp>(pointer.pointee, at, materialize(pointer), where));
  }
  default:
    return define(in, readGlslFormula(in));
  }
}

} // namespace tepui::spirv
