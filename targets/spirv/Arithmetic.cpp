// Reads the core instructions that compute: arithmetic, comparisons, conversions and matrices.

#include "tepui/targets/spirv/Reader.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::spirv {
namespace {
/// An instruction that is one op, perhaps with its operands swapped or its result inverted.
struct Direct {
  Alu opcode;
  bool swaps = false, inverts = false;
};
} // namespace

static std::optional<Direct> getDirect(Op op) {
  constexpr bool kSwap = true, kKeep = false, kInvert = true;
  // clang-format off
  switch (op) {
  case Op::OpFNegate: return {{Alu::FNeg}};
  case Op::OpFAdd: return {{Alu::FAdd}};
  case Op::OpFSub: return {{Alu::FSub}};
  case Op::OpFMul: return {{Alu::FMul}};
  case Op::OpFDiv: return {{Alu::FDiv}};
  case Op::OpFRem: return {{Alu::FRem}};
  case Op::OpFMod: return {{Alu::FMod}};
  case Op::OpDot: return {{Alu::FDot}};
  case Op::OpQuantizeToF16: return {{Alu::FQuantize}};
  case Op::OpIsNan: return {{Alu::FIsNan}};
  case Op::OpIsInf: return {{Alu::FIsInf}};
  case Op::OpSNegate: return {{Alu::INeg}};
  case Op::OpIAdd: return {{Alu::IAdd}};
  case Op::OpISub: return {{Alu::ISub}};
  case Op::OpIMul: return {{Alu::IMul}};
  case Op::OpUDiv: return {{Alu::UDiv}};
  case Op::OpSDiv: return {{Alu::IDiv}};
  case Op::OpUMod: return {{Alu::UMod}};
  case Op::OpSRem: return {{Alu::IRem}};
  case Op::OpSMod: return {{Alu::IMod}};
  case Op::OpShiftLeftLogical: return {{Alu::IShl}};
  case Op::OpShiftRightLogical: return {{Alu::UShr}};
  case Op::OpShiftRightArithmetic: return {{Alu::IShr}};
  case Op::OpBitReverse: return {{Alu::BitReverse}};
  case Op::OpBitFieldInsert: return {{Alu::BitInsert}};
  case Op::OpBitFieldSExtract: return {{Alu::IBitExtract}};
  case Op::OpBitFieldUExtract: return {{Alu::UBitExtract}};
  case Op::OpLogicalNot:
  case Op::OpNot: return {{Alu::INot}};
  case Op::OpLogicalAnd:
  case Op::OpBitwiseAnd: return {{Alu::IAnd}};
  case Op::OpLogicalOr:
  case Op::OpBitwiseOr: return {{Alu::IOr}};
  case Op::OpLogicalNotEqual:
  case Op::OpBitwiseXor: return {{Alu::IXor}};
  case Op::OpLogicalEqual: return {{Alu::IXor, kKeep, kInvert}};
  case Op::OpIEqual: return {{Alu::IEq}};
  case Op::OpINotEqual: return {{Alu::INe}};
  case Op::OpULessThan: return {{Alu::ULt}};
  case Op::OpSLessThan: return {{Alu::ILt}};
  case Op::OpUGreaterThan: return {{Alu::ULt, kSwap}};
  case Op::OpSGreaterThan: return {{Alu::ILt, kSwap}};
  case Op::OpUGreaterThanEqual: return {{Alu::UGe}};
  case Op::OpSGreaterThanEqual: return {{Alu::IGe}};
  case Op::OpULessThanEqual: return {{Alu::UGe, kSwap}};
  case Op::OpSLessThanEqual: return {{Alu::IGe, kSwap}};
  case Op::OpFOrdEqual: return {{Alu::FEq}};
  case Op::OpFUnordNotEqual: return {{Alu::FNe}};
  case Op::OpFOrdLessThan: return {{Alu::FLt}};
  case Op::OpFOrdGreaterThan: return {{Alu::FLt, kSwap}};
  case Op::OpFOrdGreaterThanEqual: return {{Alu::FGe}};
  case Op::OpFOrdLessThanEqual: return {{Alu::FGe, kSwap}};
  case Op::OpFUnordLessThan: return {{Alu::FGe, kKeep, kInvert}};
  case Op::OpFUnordGreaterThan: return {{Alu::FGe, kSwap, kInvert}};
  case Op::OpFUnordGreaterThanEqual: return {{Alu::FLt, kKeep, kInvert}};
  case Op::OpFUnordLessThanEqual: return {{Alu::FLt, kSwap, kInvert}};
  default: return std::nullopt;
  }
  // clang-format on
}

/// An exponent beyond 32 bits must stay as large as it can be, and keep its sign.
static Value narrowExponent(nir::Builder &b, Value exponent) {
  unsigned width = nir::getWidth(exponent.getType());
  if (width == 32)
    return exponent;
  if (width > 32)
    exponent = b.imin(b.imax(exponent, b.constant(exponent.getType(), INT32_MIN)),
                      b.constant(exponent.getType(), INT32_MAX));
  return b.convert(Alu::I2I, b.getInt(32), exponent);
}

Value Reader::applyChecked(Alu opcode, ArrayRef<Id> ids, bool swaps) {
  const nir::AluInfo &info = nir::getInfo(opcode);
  SmallVector<nir::Builder::Operand, nir::kMaxAluArgs> operands;
  if (!check(ids.size() == info.arity, "has too few or too many operands"))
    return b.i32(0);
  Type same;
  for (auto [id, slot] : llvm::zip(ids, info.args)) {
    unsigned count = slot.count && slot.count != '*' ? slot.count - '0' : 0;
    Value value;
    if (opcode == Alu::Ldexp && slot.letter == 'w')
      value = narrowExponent(b, getInts(id, count));
    else if (slot.letter == 'w')
      value = getWords(id, count);
    else
      value = same ? getValue(id, same) : getNumbers(id, count, slot.letter != 'i');
    same = same ? same : value.getType();
    count = nir::getNumComponents(value.getType());
    check((count == 1 || count == nir::getNumComponents(same)) &&
              (slot.letter != 's' || nir::getWidth(same) == 32),
          "has an operand of the wrong type");
    operands.push_back(value);
  }
  if (swaps)
    std::swap(operands[0], operands[1]);
  return failed ? b.i32(0) : b.apply(opcode, operands);
}

Value Reader::readConversion(Instruction in, Alu opcode) {
  const nir::AluInfo &info = nir::getInfo(opcode);
  Type type = getNumericType(in[1]);
  Value source = getNumbers(in[3], nir::getNumComponents(type), info.args[0].letter == 'F');
  if (!check(nir::isFloat(type) == (info.result.letter == 'F'), "has the wrong result type"))
    return source;
  if (opcode != Alu::F2F)
    return b.convert(opcode, nir::getScalarType(type), source);
  // An exact conversion to a half takes a dozen ops, and NoContraction does not ask for one.
  std::optional<uint32_t> rounding = binary.getDecoration(in[2], spv::Decoration::FPRoundingMode);
  if (nir::getWidth(type) == 16)
    b.exactness = rounding || roundsHalves ? nir::AluFlags::Exact : nir::AluFlags::None;
  return b.convert(opcode, nir::getScalarType(type), source, getRounding(rounding.value_or(0)));
}

/// The integer dot products, whose operands are vectors or four bytes in a word.
Value Reader::readDotProduct(Instruction in) {
  Type type = nir::getScalarType(getNumericType(in[1]));
  unsigned variant = unsigned(in.getOp()) - unsigned(Op::OpSDot);
  bool accumulates = variant >= 3, isFirstSigned = variant % 3 != 1,
       isSecondSigned = variant % 3 == 0;
  Value first = getInts(in[3]), second = getValue(in[4], first.getType()), sum;
  if (!check(!nir::isFloat(type) &&
                 (isa<VectorType>(first.getType()) || first.getType().isInteger(32)),
             "has an operand of the wrong type"))
    return first;
  auto getFactor = [&](Value value, unsigned i, bool isSigned) {
    Value factor = isa<VectorType>(value.getType()) ? b.extract(value, i)
                   : isSigned                       ? b.ibit_extract(value, 8 * i, 8)
                                                    : b.ubit_extract(value, 8 * i, 8);
    return b.convert(isSigned ? Alu::I2I : Alu::U2U, type, factor);
  };
  for (unsigned i = 0, count = nir::getNumElements(first.getType()); i < (count ? count : 4); ++i) {
    Value product =
        b.imul(getFactor(first, i, isFirstSigned), getFactor(second, i, isSecondSigned));
    sum = sum ? b.iadd(sum, product) : product;
  }
  if (!accumulates)
    return sum;
  return b.apply(isFirstSigned ? Alu::IAddSat : Alu::UAddSat, {sum, getValue(in[5], type)});
}

/// Gives null for an instruction that is not one of these.
Value Reader::readFormula(Instruction in) {
  auto derive = [&](nir::Derivative kind) -> Value {
    Value value = getFloats(in[3]);
    // NV_compute_shader_derivatives: without an arrangement in quads, derivatives are zero.
    if (shader.getStage() == nir::Stage::Compute &&
        !shader.has(nir::ShaderFlags::DerivativeQuads) &&
        !shader.has(nir::ShaderFlags::DerivativeLinear))
      return b.constant(value.getType(), 0);
    return b.make<nir::DerivativeOp>(value.getType(), kind, value);
  };
  auto width = [&](nir::Derivative x, nir::Derivative y) {
    Value across = b.fabs(derive(x));
    return b.fadd(across, b.fabs(derive(y)));
  };
  using D = nir::Derivative;
  // clang-format off
  switch (in.getOp()) {
  case Op::OpConvertFToU: return readConversion(in, Alu::F2U);
  case Op::OpConvertFToS: return readConversion(in, Alu::F2I);
  case Op::OpConvertSToF: return readConversion(in, Alu::I2F);
  case Op::OpConvertUToF: return readConversion(in, Alu::U2F);
  case Op::OpUConvert: return readConversion(in, Alu::U2U);
  case Op::OpSConvert: return readConversion(in, Alu::I2I);
  case Op::OpFConvert: return readConversion(in, Alu::F2F);
  case Op::OpDPdx: return derive(D::X);
  case Op::OpDPdy: return derive(D::Y);
  case Op::OpDPdxFine: return derive(D::XFine);
  case Op::OpDPdyFine: return derive(D::YFine);
  case Op::OpDPdxCoarse: return derive(D::XCoarse);
  case Op::OpDPdyCoarse: return derive(D::YCoarse);
  case Op::OpFwidth: return width(D::X, D::Y);
  case Op::OpFwidthFine: return width(D::XFine, D::YFine);
  case Op::OpFwidthCoarse: return width(D::XCoarse, D::YCoarse);
  // clang-format on
  case Op::OpBitcast:
    return readBitcast(getNumericType(in[1]), getValue(in[3]));
  case Op::OpVectorTimesScalar: {
    Value vector = getFloats(in[3]);
    return b.fmul(vector, getValue(in[4], nir::getScalarType(vector.getType())));
  }
  case Op::OpBitCount:
    return b.convert(Alu::U2U, getIntegerType(in[1]), b.bit_count(getInts(in[3])));
  case Op::OpFOrdNotEqual:
  case Op::OpFUnordEqual: {
    Value less = applyChecked(Alu::FLt, in.from(3));
    Value differ = b.ior(less, applyChecked(Alu::FLt, in.from(3), /*swaps=*/true));
    return in.getOp() == Op::OpFUnordEqual ? b.inot(differ) : differ;
  }
  case Op::OpAny:
  case Op::OpAll: {
    // LLVM's SPIR-V back end passes the integers of OpenCL C's `any` and `all`, and wants one.
    Value vector = getInts(in[3]);
    vector = nir::getWidth(vector.getType()) == 1 ? vector : b.ilt(vector, 0);
    Value result = b.extract(vector, 0);
    for (unsigned i = 1; i < nir::getNumComponents(vector.getType()); ++i)
      result =
          b.apply(in.getOp() == Op::OpAny ? Alu::IOr : Alu::IAnd, {result, b.extract(vector, i)});
    return getType(in[1]).op == Op::OpTypeInt ? b.convert(Alu::U2U, getType(in[1]).type, result)
                                              : result;
  }
  default:
    return in.getOp() >= Op::OpSDot && in.getOp() <= Op::OpSUDotAccSat ? readDotProduct(in)
                                                                       : Value();
  }
}

Value Reader::readBitcast(Type type, Value source) {
  nir::Shape from = nir::getShape(source.getType()), to = nir::getShape(type);
  bool fits = from.width * from.count == to.width * to.count && from.width > 1 && to.width > 1;
  return check(fits, "changes the number of bits") ? b.as(type, source) : source;
}

Leaves Reader::getColumns(Id id) {
  if (check(getObject(id).type->op == Op::OpTypeMatrix, "needs a matrix"))
    return getLeaves(id);
  return Leaves(2, b.undef(nir::getVectorType(b.getFloat(32), 2)));
}

/// The product of a matrix and a vector.
Value Reader::combineColumns(ArrayRef<Value> columns, Value weights) {
  if (!check(weights.getType() ==
                 nir::getVectorType(nir::getScalarType(columns[0].getType()), columns.size()),
             "multiplies shapes that do not match"))
    return weights;
  Value sum = b.fmul(columns[0], b.extract(weights, 0));
  for (unsigned i = 1; i < columns.size(); ++i) {
    Value weight = b.extract(weights, i);
    sum = b.exactness == nir::AluFlags::Exact ? b.fadd(sum, b.fmul(columns[i], weight))
                                              : b.fmad(columns[i], weight, sum);
  }
  return sum;
}

/// Instructions with several leaves in an operand or in the result.
bool Reader::readAggregate(Instruction in) {
  Leaves result;
  switch (in.getOp()) {
  case Op::OpMatrixTimesScalar:
    for (Value column : getColumns(in[3]))
      result.push_back(b.fmul(column, getValue(in[4], nir::getScalarType(column.getType()))));
    break;
  case Op::OpMatrixTimesVector:
    result.push_back(combineColumns(getColumns(in[3]), getValue(in[4])));
    break;
  case Op::OpVectorTimesMatrix:
    for (Value column : getColumns(in[4]))
      result.push_back(b.fdot(getValue(in[3], column.getType()), column));
    result = {b.vec(result)};
    break;
  case Op::OpMatrixTimesMatrix: {
    Leaves left = getColumns(in[3]);
    for (Value column : getColumns(in[4]))
      result.push_back(combineColumns(left, column));
    break;
  }
  case Op::OpOuterProduct: {
    Value column = getFloats(in[3]), row = getFloats(in[4]);
    check(nir::getWidth(column.getType()) == nir::getWidth(row.getType()), "mixes widths");
    for (unsigned i = 0; i < nir::getNumComponents(row.getType()); ++i)
      result.push_back(b.fmul(column, b.extract(row, i)));
    break;
  }
  case Op::OpTranspose: {
    Leaves columns = getColumns(in[3]);
    for (unsigned row = 0; row < nir::getNumComponents(columns[0].getType()); ++row)
      result.push_back(b.gather(llvm::map_to_vector<4>(
          columns, [&](Value column) { return nir::Component{column, row}; })));
    break;
  }
  case Op::OpIAddCarry:
    result = {applyChecked(Alu::IAdd, in.from(3)), applyChecked(Alu::UAddCarry, in.from(3))};
    break;
  case Op::OpISubBorrow:
    result = {applyChecked(Alu::ISub, in.from(3)), applyChecked(Alu::USubBorrow, in.from(3))};
    break;
  case Op::OpUMulExtended:
  case Op::OpSMulExtended:
    result = {
        applyChecked(Alu::IMul, in.from(3)),
        applyChecked(in.getOp() == Op::OpUMulExtended ? Alu::UMulHigh : Alu::IMulHigh, in.from(3))};
    break;
  case Op::OpSelect: {
    const TypeInfo &type = getType(in[1]);
    Value condition = getInts(in[3]);
    nir::Shape shape = nir::getShape(condition.getType());
    if (!check(shape.width == 1 &&
                   (shape.count == 1 || (type.op == Op::OpTypeVector &&
                                         shape.count == nir::getNumComponents(type.type))),
               "has a condition of the wrong type"))
      return true;
    Leaves first = getLeaves(in[4], &type), second = getLeaves(in[5], &type);
    for (auto [x, y] : llvm::zip(first, second))
      result.push_back(
          nir::isNumeric(x.getType())
              ? b.select(condition, x, y)
              : b.ifElse(condition, x.getType(), [x = x] { return x; }, [y = y] { return y; }));
    break;
  }
  default:
    return false;
  }
  define(in, result);
  return true;
}

bool Reader::readArithmetic(Instruction in) {
  if (std::optional<Direct> direct = getDirect(in.getOp())) {
    Value result = applyChecked(direct->opcode, in.from(3), direct->swaps);
    define(in, direct->inverts ? b.inot(result) : result);
    return true;
  }
  Value result = readFormula(in);
  if (result)
    define(in, result);
  return result || readAggregate(in);
}

} // namespace tepui::spirv
