// Makes an op of each row of Alu.def, and gives those ops their syntax and type rules.

#include "tepui/dialects/nir/Ops.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tepui::nir;

static constexpr bool kCommutative = true;

static constexpr AluInfo describe(StringLiteral name, const char *signature, bool commutative) {
  AluInfo info{name, 0, {}, {}, commutative};
  auto readSlot = [&] {
    AluInfo::Slot slot;
    if (*signature == '*' || (*signature >= '1' && *signature <= '9'))
      slot.count = *signature++;
    slot.letter = *signature++;
    return slot;
  };
  while (*signature != ':')
    info.args[info.arity++] = readSlot();
  ++signature;
  info.result = readSlot();
  return info;
}

constexpr AluInfo tepui::nir::kAluInfos[kNumAlu] = {
#define ALU(Name, mnemonic, signature, traits, meaning)                                            \
  describe("nir." #mnemonic, signature, traits),
#include "tepui/dialects/nir/Alu.def"
};

const AluId tepui::nir::kAluIds[kNumAlu] = {};

namespace {
/// AluOp under the name and identity of one opcode. An ODS op for each would take a minute to
/// build.
struct AluModel : RegisteredOperationName::Model<AluOp> {
  AluModel(Dialect *dialect, unsigned index) : Model(dialect) {
    name = StringAttr::get(dialect->getContext(), kAluInfos[index].name);
    typeID = kAluIds[index];
  }
};
} // namespace

void NirDialect::registerAluOps() {
  for (unsigned index = 0; index < kNumAlu; ++index)
    RegisteredOperationName::insert(std::make_unique<AluModel>(this, index), {});
}

OperationName tepui::nir::getOperationName(Alu opcode, MLIRContext *context) {
  return *RegisteredOperationName::lookup(kAluIds[unsigned(opcode)], context);
}

void AluOp::build(OpBuilder &builder, OperationState &state, Alu opcode, Type type, ValueRange args,
                  AluFlags flags) {
  state.name = tepui::nir::getOperationName(opcode, builder.getContext());
  state.addOperands(args);
  state.addTypes(type);
  state.getOrAddProperties<Properties>().flags = flags;
}

/// The type that a letter always stands for, if there is one.
static Type getFixedType(char letter, MLIRContext *context) {
  if (letter == 's')
    return Float32Type::get(context);
  if (letter == 'b' || letter == 'w')
    return IntegerType::get(context, letter == 'b' ? 1 : 32);
  return {};
}

Type tepui::nir::inferType(Alu opcode, ArrayRef<Value> args) {
  const AluInfo &info = getInfo(opcode);
  Type same = args[opcode == Alu::Select].getType();
  unsigned count = info.result.count - '0';
  if (info.isPerComponent()) {
    count = 1;
    for (Value arg : args)
      count = std::max(count, getNumComponents(arg.getType()));
  }
  if (Type fixed = getFixedType(info.result.letter, same.getContext()))
    return getVectorType(fixed, count);
  return getNumComponents(same) == count ? same : getVectorType(getScalarType(same), count);
}

LogicalResult AluOp::verify() {
  const AluInfo &info = getInfo(getOpcode());
  if (getNumOperands() != info.arity)
    return emitOpError("takes ") << info.arity << " operands";

  Type same;
  unsigned resultCount = getNumComponents(getType()), widest = 1;
  auto fits = [&](AluInfo::Slot slot, Type type) {
    Type scalar = getScalarType(type);
    unsigned count = getNumComponents(type);
    if (slot.count ? slot.count != '*' && count != unsigned(slot.count - '0')
                   : count != 1 && count != resultCount)
      return false;
    if (Type fixed = getFixedType(slot.letter, getContext()))
      return scalar == fixed;
    if (llvm::isLower(slot.letter) && scalar != (same = same ? same : scalar))
      return false;
    char kind = llvm::toLower(slot.letter);
    return kind == 'a' || isFloat(scalar) == (kind == 'f');
  };
  for (auto [index, type] : llvm::enumerate(getOperandTypes())) {
    if (!fits(info.args[index], type))
      return emitOpError("cannot take ") << type << " as operand " << index;
    widest = std::max(widest, getNumComponents(type));
  }
  if (!fits(info.result, getType()) || (info.isPerComponent() && widest != resultCount))
    return emitOpError("cannot give ") << getType();

  Shape from = getShape(getOperand(0).getType()), to = getShape(getType());
  if (getOpcode() == Alu::FDot && getOperand(0).getType() != getOperand(1).getType())
    return emitOpError("takes operands of one type");
  if (getOpcode() == Alu::Bitcast &&
      (from.width * from.count != to.width * to.count || from.width == 1 || to.width == 1))
    return emitOpError("must keep the number of bits, and cannot cast booleans");
  bool converts = info.result.letter == 'F' || info.result.letter == 'I';
  if (!converts && bitEnumClear(getFlags(), AluFlags::Exact) != AluFlags::None)
    return emitOpError("is not a conversion, so it cannot round or saturate");
  return success();
}

ParseResult AluOp::parse(OpAsmParser &parser, OperationState &state) {
  AluFlags &flags = state.getOrAddProperties<Properties>().flags;
  for (StringRef word; succeeded(parser.parseOptionalKeyword(&word));) {
    std::optional<AluFlags> flag = symbolizeAluFlags(word);
    if (!flag)
      return parser.emitError(parser.getNameLoc(), "unknown flag '") << word << "'";
    flags |= *flag;
    (void)parser.parseOptionalVerticalBar();
  }
  SmallVector<OpAsmParser::UnresolvedOperand> args;
  Type type;
  if (parser.parseOperandList(args) || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type))
    return failure();
  auto function = dyn_cast<FunctionType>(type);
  state.addTypes(function ? function.getResults() : type);
  if (!function)
    return parser.resolveOperands(args, type, state.operands);
  return parser.resolveOperands(args, function.getInputs(), parser.getNameLoc(), state.operands);
}

void AluOp::print(OpAsmPrinter &printer) {
  if (getFlags() != AluFlags::None)
    printer << ' ' << stringifyAluFlags(getFlags());
  printer << ' ' << getArgs();
  printer.printOptionalAttrDict((*this)->getAttrs());
  printer << " : ";
  if (llvm::all_of(getOperandTypes(), [&](Type type) { return type == getType(); }))
    printer << getType();
  else
    printer.printFunctionalType(*this);
}
