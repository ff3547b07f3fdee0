// The dialect itself, and the syntax and rules of its types.

#include "tepui/dialects/nir/Types.h"
#include "tepui/dialects/Version.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tepui::nir;

#include "tepui/dialects/nir/Dialect.cpp.inc"
#include "tepui/dialects/nir/Enums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tepui/dialects/nir/Types.cpp.inc"

void NirDialect::initialize() {
  addInterface<BytecodeVersion>(/*current=*/1);
  registerTypes();
  registerAluOps();
  registerControlOps();
  registerKernelOps();
  registerMemoryOps();
  registerStageOps();
  registerValueOps();
}

void NirDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "tepui/dialects/nir/Types.cpp.inc"
      >();
}

bool tepui::nir::isScalar(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.isSignless() && llvm::is_contained({1u, 8u, 16u, 32u, 64u}, integer.getWidth());
  return isa<Float16Type, Float32Type, Float64Type>(type);
}

bool tepui::nir::isNumeric(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return isScalar(type);
  return vector.getRank() == 1 && !vector.isScalable() && vector.getDimSize(0) >= 2 &&
         vector.getDimSize(0) <= kMaxComponents && isScalar(vector.getElementType());
}

bool tepui::nir::isValueType(Type type) {
  return isNumeric(type) || isa<PointerType, ImageType, SamplerType, BufferType>(type);
}

uint32_t tepui::nir::getNumElements(Type type) {
  if (auto array = dyn_cast<ArrayType>(type))
    return array.getLength();
  if (auto record = dyn_cast<StructType>(type))
    return record.getMembers().size();
  if (auto matrix = dyn_cast<MatrixType>(type))
    return matrix.getColumns();
  return isa<VectorType>(type) ? getNumComponents(type) : 0;
}

Type tepui::nir::getElementType(Type type, uint64_t index) {
  if (auto record = dyn_cast<StructType>(type))
    return index < record.getMembers().size() ? record.getMembers()[index] : Type();
  if (auto array = dyn_cast<ArrayType>(type))
    return array.getElement();
  if (auto matrix = dyn_cast<MatrixType>(type))
    return matrix.getColumn();
  return isa<VectorType>(type) ? getScalarType(type) : Type();
}

Type tepui::nir::stripArrays(Type type) {
  while (auto array = dyn_cast<ArrayType>(type))
    type = array.getElement();
  return type;
}

uint64_t tepui::nir::countScalars(Type type) {
  constexpr uint64_t kLimit = uint64_t(1) << 32;
  if (auto record = dyn_cast<StructType>(type)) {
    uint64_t count = 0;
    for (Type member : record.getMembers())
      count += countScalars(member);
    return std::min(count, kLimit);
  }
  Type element = getElementType(type);
  return element ? std::min(getNumElements(type) * countScalars(element), kLimit) : 1;
}

bool tepui::nir::isReadOnly(Mode mode) {
  return llvm::is_contained({Mode::Input, Mode::Uniform, Mode::Handle, Mode::Ubo,
                             Mode::PushConstant, Mode::Constant, Mode::KernelInput},
                            mode);
}

using EmitError = function_ref<InFlightDiagnostic()>;

static LogicalResult verifyStorable(EmitError emitError, Type type) {
  if (isValueType(type) || isa<ArrayType, MatrixType, StructType, SampledImageType>(type))
    return success();
  return emitError() << type << " cannot be kept in memory";
}

/// Parses `, stride N` and `, row_major`, each optional.
static ParseResult parseLayout(AsmParser &parser, uint32_t &stride, bool *rowMajor) {
  while (succeeded(parser.parseOptionalComma())) {
    if (rowMajor && succeeded(parser.parseOptionalKeyword("row_major")))
      *rowMajor = true;
    else if (parser.parseKeyword("stride") || parser.parseInteger(stride))
      return failure();
  }
  return parser.parseGreater();
}

Type ArrayType::parse(AsmParser &parser) {
  uint32_t length = 0, stride = 0, spec = 0;
  Type element;
  if (parser.parseLess() ||
      (parser.parseOptionalQuestion() &&
       parser.parseInteger(parser.parseOptionalKeyword("spec") ? length : spec)) ||
      parser.parseKeyword("x") || parser.parseType(element) || parseLayout(parser, stride, nullptr))
    return {};
  return parser.getChecked<ArrayType>(parser.getContext(), element, length, stride, spec);
}

void ArrayType::print(AsmPrinter &printer) const {
  if (getSpec())
    printer << "<spec " << getSpec();
  else if (getLength())
    printer << '<' << getLength();
  else
    printer << "<?";
  printer << " x " << getElement();
  if (getStride())
    printer << ", stride " << getStride();
  printer << '>';
}

LogicalResult ArrayType::verify(EmitError emitError, Type element, uint32_t, uint32_t, uint32_t) {
  return verifyStorable(emitError, element);
}

Type MatrixType::parse(AsmParser &parser) {
  uint32_t columns = 0, stride = 0;
  bool rowMajor = false;
  VectorType column;
  if (parser.parseLess() || parser.parseInteger(columns) || parser.parseKeyword("x") ||
      parser.parseType(column) || parseLayout(parser, stride, &rowMajor))
    return {};
  return parser.getChecked<MatrixType>(parser.getContext(), column, columns, stride, rowMajor);
}

void MatrixType::print(AsmPrinter &printer) const {
  printer << '<' << getColumns() << " x " << getColumn();
  if (getStride())
    printer << ", stride " << getStride();
  printer << (getRowMajor() ? ", row_major>" : ">");
}

LogicalResult MatrixType::verify(EmitError emitError, VectorType column, uint32_t columns, uint32_t,
                                 bool) {
  if (!isNumeric(column) || !tepui::nir::isFloat(column) || columns < 2 || columns > 4)
    return emitError() << "a matrix has two to four columns of floats";
  return success();
}

Type StructType::parse(AsmParser &parser) {
  SmallVector<Type> members;
  SmallVector<uint32_t> offsets;
  auto parseMember = [&]() -> ParseResult {
    return failure(parser.parseType(members.emplace_back()) ||
                   (succeeded(parser.parseOptionalKeyword("at")) &&
                    parser.parseInteger(offsets.emplace_back())));
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, parseMember))
    return {};
  return parser.getChecked<StructType>(parser.getContext(), ArrayRef(members), ArrayRef(offsets));
}

void StructType::print(AsmPrinter &printer) const {
  printer << '<';
  llvm::interleaveComma(llvm::enumerate(getMembers()), printer, [&](auto member) {
    printer << member.value();
    if (!getOffsets().empty())
      printer << " at " << getOffsets()[member.index()];
  });
  printer << '>';
}

LogicalResult StructType::verify(EmitError emitError, ArrayRef<Type> members,
                                 ArrayRef<uint32_t> offsets) {
  if (!offsets.empty() && offsets.size() != members.size())
    return emitError() << "either every member has an offset or none has";
  return success(llvm::all_of(
      members, [&](Type member) { return succeeded(verifyStorable(emitError, member)); }));
}

LogicalResult PointerType::verify(EmitError emitError, Type pointee, Mode) {
  return verifyStorable(emitError, pointee);
}

LogicalResult ImageType::verify(EmitError emitError, Dim dim, Type texel, ImageFlags flags,
                                Format) {
  auto integer = dyn_cast<IntegerType>(texel);
  if (integer ? integer.isSignless() || !llvm::is_contained({8u, 16u, 32u, 64u}, integer.getWidth())
              : !isa<Float16Type, Float32Type>(texel))
    return emitError() << "a texel is a float, or a signed or unsigned integer";
  auto has = [&](ImageFlags flag) { return bitEnumContainsAny(flags, flag); };
  if ((has(ImageFlags::Arrayed) && !llvm::is_contained({Dim::D1, Dim::D2, Dim::Cube}, dim)) ||
      (has(ImageFlags::Multisampled) && dim != Dim::D2 && dim != Dim::Subpass) ||
      (!has(ImageFlags::Storage) && dim == Dim::Subpass))
    return emitError() << "there is no " << stringifyDim(dim) << " image with the flags "
                       << stringifyImageFlags(flags);
  return success();
}

unsigned ImageType::getRank() const {
  switch (getDim()) {
  case Dim::D1:
  case Dim::Buffer:
    return 1;
  case Dim::D3:
  case Dim::Cube:
    return 3;
  default:
    return 2;
  }
}
