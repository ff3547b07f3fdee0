// The text form of options, constants, calls and branches.

#include "tepui/dialects/dxil/Ops.h"

using namespace mlir;

namespace tepui::dxil {

void OptionsAttr::print(AsmPrinter &printer) const {
  printRecord(printer, getValue(), getContext());
}

Attribute OptionsAttr::parse(AsmParser &parser, Type) {
  Options options;
  return parseRecord(parser, options) ? nullptr : get(parser.getContext(), options);
}

void TargetAttr::print(AsmPrinter &printer) const {
  if (getValue() != Options())
    printRecord(printer, getValue(), getContext());
}

Attribute TargetAttr::parse(AsmParser &parser, Type) {
  Options options;
  bool hasFields = *parser.getCurrentLocation().getPointer() == '<';
  return hasFields && parseRecord(parser, options) ? nullptr : get(parser.getContext(), options);
}

void ConstantOp::print(OpAsmPrinter &printer) {
  APInt bits(getType().getIntOrFloatBitWidth(), getBits(), /*isSigned=*/false,
             /*implicitTrunc=*/true);
  printer << ' ';
  if (auto type = dyn_cast<FloatType>(getType()))
    printer << FloatAttr::get(type, APFloat(type.getFloatSemantics(), bits));
  else
    printer << IntegerAttr::get(getType(), bits);
  printer.printOptionalAttrDict((*this)->getAttrs());
}

ParseResult ConstantOp::parse(OpAsmParser &parser, OperationState &state) {
  SMLoc location = parser.getCurrentLocation();
  TypedAttr value;
  if (parser.parseAttribute(value) || parser.parseOptionalAttrDict(state.attributes))
    return failure();
  if (!isa<FloatAttr, IntegerAttr>(value) || getKind(value.getType()) == ValueKind::Void)
    return parser.emitError(location, "expected a scalar");
  APInt bits = isa<FloatAttr>(value) ? cast<FloatAttr>(value).getValue().bitcastToAPInt()
                                     : cast<IntegerAttr>(value).getValue();
  state.getOrAddProperties<Properties>().bits = bits.getZExtValue();
  state.addTypes(value.getType());
  return success();
}

void CallOp::print(OpAsmPrinter &printer) {
  const OperationInfo &operation = getOperationInfo();
  printer << (getInfo().precise ? " precise " : " ") << stringifyEnum(getOpcode());
  if (!operation.getOnlyOverload())
    printer << '.' << stringifyEnum(getInfo().overload);
  printer << '(';
  llvm::interleaveComma(llvm::seq(operation.parameters.count), printer, [&](unsigned position) {
    Argument argument = getArgument(position);
    if (argument.value)
      printer << argument.value;
    else if (argument.immediate)
      printer << *argument.immediate;
    else
      printer << "undef";
  });
  printer << ')';
  printer.printOptionalAttrDict((*this)->getAttrs());
}

ParseResult CallOp::parse(OpAsmParser &parser, OperationState &state) {
  Call &call = state.getOrAddProperties<Properties>().info;
  call.precise = succeeded(parser.parseOptionalKeyword("precise"));
  SMLoc location = parser.getCurrentLocation();
  StringRef keyword;
  if (parser.parseKeyword(&keyword))
    return failure();
  auto [name, suffix] = keyword.split('.');
  std::optional<Opcode> opcode = symbolizeOpcode(name);
  if (!opcode)
    return parser.emitError(location) << "unknown operation '" << name << "'";
  const OperationInfo &operation = getOperationInfo(*opcode);
  std::optional<ValueKind> overload =
      suffix.empty() ? operation.getOnlyOverload() : symbolizeValueKind(suffix);
  if (!overload)
    return parser.emitError(location) << "expected an overload after '" << name << "'";
  call.opcode = *opcode;
  call.overload = *overload;

  auto getTypeOf = [&](ValueKind kind) {
    return dxil::getType(parser.getContext(), resolve(kind, *overload));
  };
  if (parser.parseLParen())
    return failure();
  for (auto [position, kind] : llvm::enumerate(operation.parameters)) {
    if (position && parser.parseComma())
      return failure();
    if (succeeded(parser.parseOptionalKeyword("undef")))
      continue;
    OpAsmParser::UnresolvedOperand operand;
    if (OptionalParseResult result = parser.parseOptionalOperand(operand); result.has_value()) {
      if (*result || parser.resolveOperand(operand, getTypeOf(kind), state.operands))
        return failure();
      call.operandMask |= 1u << position;
      continue;
    }
    unsigned slot = llvm::popcount(call.immediateMask);
    if (slot == call.immediates.size())
      return parser.emitError(parser.getCurrentLocation(), "a call holds at most four integers");
    if (parser.parseInteger(call.immediates[slot]))
      return failure();
    call.immediateMask |= 1u << position;
  }
  for (ValueKind kind : operation.results)
    state.addTypes(getTypeOf(kind));
  return failure(parser.parseRParen() || parser.parseOptionalAttrDict(state.attributes));
}

void BranchOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  if (Value selector = getSelector())
    printer << selector << " : " << selector.getType() << ", ";
  unsigned edge = 0;
  forEachEdge([&](Block *target, ValueRange arguments) {
    if (edge)
      printer << ", ";
    if (edge && !getCases().values.empty())
      printer << getCases().values[edge - 1] << ": ";
    printer.printSuccessorAndUseList(target, arguments);
    ++edge;
  });
  printer.printOptionalAttrDict((*this)->getAttrs());
}

ParseResult BranchOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand selector;
  Type type;
  if (OptionalParseResult result = parser.parseOptionalOperand(selector); result.has_value())
    if (*result || parser.parseColonType(type) || parser.parseComma() ||
        parser.resolveOperand(selector, type, state.operands))
      return failure();
  std::vector<uint64_t> &cases = state.getOrAddProperties<Properties>().cases.values;
  auto parseEdge = [&] {
    if (type && !type.isInteger(1) && !state.successors.empty() &&
        (parser.parseInteger(cases.emplace_back()) || parser.parseColon()))
      return ParseResult::failure();
    return LogicalResult(
        parser.parseSuccessorAndUseList(state.successors.emplace_back(), state.operands));
  };
  return failure(parser.parseCommaSeparatedList(parseEdge) ||
                 parser.parseOptionalAttrDict(state.attributes));
}

} // namespace tepui::dxil
