// The text form of records.

#include "tepui/dialects/dxil/Record.h"

using namespace mlir;

namespace tepui::dxil {

static void printValue(AsmPrinter &printer, Attribute value) {
  if (auto text = dyn_cast<StringAttr>(value)) {
    printer.printKeywordOrString(text);
  } else if (auto fields = dyn_cast<DictionaryAttr>(value)) {
    detail::printFields(printer, fields.getValue());
  } else if (auto elements = dyn_cast<ArrayAttr>(value)) {
    printer << '[';
    llvm::interleaveComma(elements, printer, [&](Attribute one) { printValue(printer, one); });
    printer << ']';
  } else {
    printer << cast<IntegerAttr>(value).getInt();
  }
}

void detail::printFields(AsmPrinter &printer, ArrayRef<NamedAttribute> fields) {
  printer << '<';
  llvm::interleaveComma(fields, printer, [&](NamedAttribute field) {
    printer << field.getName().getValue();
    if (!isa<UnitAttr>(field.getValue())) {
      printer << " = ";
      printValue(printer, field.getValue());
    }
  });
  printer << '>';
}

static ParseResult parseValue(AsmParser &parser, Attribute &value, unsigned depth);

/// Parses what follows the `<` of a record.
static ParseResult parseFieldList(AsmParser &parser, Attribute &value, unsigned depth) {
  NamedAttrList fields;
  auto parseField = [&]() -> ParseResult {
    StringRef name;
    Attribute field = parser.getBuilder().getUnitAttr();
    if (parser.parseKeyword(&name) ||
        (succeeded(parser.parseOptionalEqual()) && parseValue(parser, field, depth + 1)))
      return failure();
    fields.set(name, field);
    return success();
  };
  if (failed(parser.parseOptionalGreater()) &&
      (parser.parseCommaSeparatedList(parseField) || parser.parseGreater()))
    return failure();
  value = fields.getDictionary(parser.getContext());
  return success();
}

static ParseResult parseValue(AsmParser &parser, Attribute &value, unsigned depth) {
  constexpr unsigned maxDepth = 8;
  if (depth > maxDepth)
    return parser.emitError(parser.getCurrentLocation(), "fields are nested too deeply");
  Builder &builder = parser.getBuilder();
  if (std::string text; succeeded(parser.parseOptionalKeywordOrString(&text))) {
    value = builder.getStringAttr(text);
    return success();
  }
  if (succeeded(parser.parseOptionalLess()))
    return parseFieldList(parser, value, depth);
  int64_t number = 0;
  if (OptionalParseResult result = parser.parseOptionalInteger(number); result.has_value()) {
    value = builder.getI64IntegerAttr(number);
    return *result;
  }
  SmallVector<Attribute> elements;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parseValue(parser, elements.emplace_back(), depth + 1);
      }))
    return failure();
  value = builder.getArrayAttr(elements);
  return success();
}

ParseResult detail::parseFields(AsmParser &parser, Attribute &fields) {
  return failure(parser.parseLess() || parseFieldList(parser, fields, 0));
}

} // namespace tepui::dxil
