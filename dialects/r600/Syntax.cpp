// The text form of instructions, places and metadata.

#include "tepui/dialects/r600/Ops.h"

#include "llvm/Support/JSON.h"

#include <cmath>

using namespace mlir;
namespace json = llvm::json;

namespace tepui::r600 {

static constexpr StringLiteral kSlotNames = "xyzwt", kChannelNames = "xyzw";
/// By Source::Kind.
static constexpr StringRef kSourceNames[] = {"_",     "",      "pv",    "",        "cb",
                                             "param", "array", "queue", "wave_id", "engine_id"};

/// Calls `visit(name, field)` for each number that is written after the sources, in their order.
template <typename Record, typename Visit>
static void forEachField(Record &of, Visit visit) {
  visit("mask", of.mask), visit("clamp", of.clamp), visit("scale", of.scale);
  visit("exact", of.exact), visit("to_array", of.toArray), visit("base", of.base);
  visit("target", of.target), visit("resource", of.resource), visit("sampler", of.sampler);
  visit("indexed", of.indexed), visit("modifier", of.modifier);
  visit("u", of.u), visit("v", of.v), visit("w", of.w), visit("unnormalized", of.unnormalized);
  visit("format", of.format), visit("number_format", of.numberFormat);
  visit("signed", of.isSigned), visit("volatile", of.isVolatile);
}

//===-- Records as attributes ---------------------------------------------------------------===//

/// Calls `visit(number, most)` for all of an instruction, in the order in which it is stored.
template <typename Record, typename Visit>
static void forEachNumber(Record &of, Visit visit) {
  auto visitAny = [&](auto &number) { visit(number, INT32_MAX); };
  visitAny(of.opcode), visitAny(of.slot);
  llvm::for_each(of.bankSwizzles, visitAny);
  for (auto &place : of.places)
    visitAny(place.gpr), visitAny(place.channel);
  forEachField(of, [&](StringRef, auto &field) { visitAny(field); });
  visit(of.numSources, of.sources.size());
  for (unsigned i = 0; i < of.numSources; ++i) {
    auto &source = of.sources[i];
    visit(source.kind, Source::EngineId), visit(source.channel, 3);
    visitAny(source.negate), visitAny(source.absolute), visitAny(source.bits);
  }
}

mlir::Attribute toAttribute(MLIRContext *context, const Instruction &instruction) {
  SmallVector<int32_t, 64> numbers;
  forEachNumber(instruction, [&](auto number, int32_t) { numbers.push_back(number); });
  return DenseI32ArrayAttr::get(context, numbers);
}

LogicalResult fromAttribute(mlir::Attribute from, Instruction &instruction, EmitError emit) {
  auto array = dyn_cast<DenseI32ArrayAttr>(from);
  ArrayRef<int32_t> rest = array ? array.asArrayRef() : ArrayRef<int32_t>();
  bool fits = true;
  instruction = {};
  forEachNumber(instruction, [&](auto &number, int32_t most) {
    using Number = std::remove_reference_t<decltype(number)>;
    fits = fits && !rest.empty() && rest[0] <= most && int32_t(Number(rest[0])) == rest[0];
    if (fits)
      number = Number(rest.consume_front());
  });
  if (!fits || !rest.empty())
    return emit() << "expected the numbers of an instruction";
  return success();
}

llvm::hash_code hashRecord(const Instruction &instruction) {
  // Enough to tell most instructions apart.
  return llvm::hash_combine(instruction.opcode, instruction.base, instruction.sources[0].bits,
                            instruction.sources[1].bits);
}

static mlir::Attribute toAttribute(Builder builder, const json::Value &value) {
  if (const json::Object *object = value.getAsObject()) {
    NamedAttrList fields;
    for (const auto &[key, field] : *object)
      if (!field.getAsNull())
        fields.set(StringRef(key), toAttribute(builder, field));
    return fields.getDictionary(builder.getContext());
  }
  if (const json::Array *array = value.getAsArray())
    return builder.getArrayAttr(llvm::map_to_vector(
        *array, [&](const json::Value &element) { return toAttribute(builder, element); }));
  if (std::optional<bool> flag = value.getAsBoolean())
    return builder.getBoolAttr(*flag);
  if (std::optional<int64_t> number = value.getAsInteger())
    return builder.getI64IntegerAttr(*number);
  return builder.getStringAttr(value.getAsString().value_or(""));
}

static json::Value toJson(mlir::Attribute attribute) {
  if (auto fields = dyn_cast<DictionaryAttr>(attribute)) {
    json::Object object;
    for (NamedAttribute field : fields)
      object[json::fixUTF8(field.getName())] = toJson(field.getValue());
    return object;
  }
  if (auto array = dyn_cast<ArrayAttr>(attribute))
    return json::Array(llvm::map_range(array, toJson));
  if (auto flag = dyn_cast<BoolAttr>(attribute))
    return flag.getValue();
  if (auto number = dyn_cast<IntegerAttr>(attribute))
    return int64_t(number.getValue().getLimitedValue());
  auto text = dyn_cast<StringAttr>(attribute);
  return !text                ? json::Value(nullptr)
         : json::isUTF8(text) ? json::Value(text.str())
                              : json::Value(json::fixUTF8(text));
}

/// Without the fields that have their defaults.
static json::Value toJson(const ShaderInfo &info) {
  json::Value value = toJSON(info.metadata), defaults = toJSON(Metadata());
  json::Object &object = *value.getAsObject();
  for (const auto &[key, field] : *defaults.getAsObject())
    if (const json::Value *own = object.get(key); own && *own == field)
      object.erase(key);
  if (info.arrays)
    object["arrays"] = info.arrays;
  return value;
}

bool ShaderInfo::operator==(const ShaderInfo &other) const {
  return toJson(*this) == toJson(other);
}

mlir::Attribute toAttribute(MLIRContext *context, const ShaderInfo &info) {
  return toAttribute(Builder(context), toJson(info));
}

mlir::Attribute toAttribute(MLIRContext *context, const Options &options) {
  return toAttribute(Builder(context), toJSON(options));
}

LogicalResult fromAttribute(mlir::Attribute from, Options &options, EmitError emit) {
  if (llvm::Error error = readOptions(toJson(from)).moveInto(options))
    return emit() << toString(std::move(error));
  return success();
}

LogicalResult fromAttribute(mlir::Attribute from, ShaderInfo &info, EmitError emit) {
  if (!isa<DictionaryAttr>(from))
    return emit() << "expected a dictionary of metadata";
  json::Value value = toJson(from);
  json::Object &object = *value.getAsObject();
  info.arrays = object.getInteger("arrays").value_or(0);
  llvm::Expected<Metadata> metadata = readMetadata(value);
  if (!metadata)
    return emit() << llvm::toString(metadata.takeError());
  info.metadata = std::move(*metadata);
  return success();
}

llvm::hash_code hashRecord(const ShaderInfo &info) {
  return llvm::hash_value(info.metadata.entryPoint);
}

void printInfo(OpAsmPrinter &printer, Operation *op, const ShaderInfo &info) {
  printer << '<' << toAttribute(op->getContext(), info) << '>';
}

ParseResult parseInfo(OpAsmParser &parser, ShaderInfo &info) {
  SMLoc loc = parser.getCurrentLocation();
  mlir::Attribute fields;
  return failure(parser.parseLess() || parser.parseAttribute(fields) || parser.parseGreater() ||
                 failed(fromAttribute(fields, info, [&] { return parser.emitError(loc); })));
}

//===-- Places ------------------------------------------------------------------------------===//

void printPlaces(OpAsmPrinter &printer, Operation *, ArrayRef<int32_t> places) {
  if (llvm::all_of(places, [](int32_t place) { return place == Place().pack(); }))
    return;
  printer << " -> ";
  llvm::interleaveComma(places, printer, [&](int32_t packed) {
    Place place = Place::unpack(packed);
    if (place.gpr == kOpen)
      printer << '_';
    else if (place.gpr >= kFirstClauseTemporary)
      printer << 'T' << place.gpr - kFirstClauseTemporary;
    else
      printer << 'R' << unsigned(place.gpr);
    if (place.channel != kOpen)
      printer << '.' << kChannelNames[place.channel & 3];
  });
}

ParseResult parsePlaces(OpAsmParser &parser, SmallVectorImpl<int32_t> &places) {
  if (parser.parseOptionalArrow())
    return success();
  return parser.parseCommaSeparatedList([&]() -> ParseResult {
    StringRef text;
    if (parser.parseKeyword(&text))
      return failure();
    auto [name, channel] = text.split('.');
    unsigned first = name.starts_with("T") ? kFirstClauseTemporary : 0, number = kOpen;
    bool isRegister = (name.consume_front("R") || name.consume_front("T")) &&
                      !name.getAsInteger(10, number) && number < kRegisters - first;
    if (text != "_" && (!(isRegister || text.starts_with("_.")) || channel.size() != 1 ||
                        !kChannelNames.contains(channel)))
      return parser.emitError(parser.getNameLoc(), "expected a place such as R1.x, T0.y or _.z");
    places.push_back(
        Place{uint8_t(first + number), uint8_t(text == "_" ? kOpen : kChannelNames.find(channel))}
            .pack());
    return success();
  });
}

//===-- Instructions ------------------------------------------------------------------------===//

/// What looks like a float is written as one, with the digits that give the same bits.
static void printLiteral(OpAsmPrinter &printer, uint32_t bits) {
  float real = llvm::bit_cast<float>(bits);
  if (!(std::abs(real) >= 1e-3f && std::abs(real) < 1e6f)) {
    printer << int32_t(bits);
    return;
  }
  std::string text = llvm::formatv("{0:f12}", real);
  for (size_t size = text.find('.') + 2; size < text.size(); ++size)
    if (double shorter;
        !StringRef(text).take_front(size).getAsDouble(shorter) && float(shorter) == real)
      text.resize(size);
  printer << text;
}

static void printArg(OpAsmPrinter &printer, const Arg &arg) {
  printer << (arg.negate ? "neg " : "") << (arg.absolute ? "abs " : "") << kSourceNames[arg.kind];
  if (arg.isOperand())
    printer << (arg.kind == Source::Previous ? " " : "") << arg.value;
  else if (arg.kind == Source::Literal)
    printLiteral(printer, arg.bits);
  else if (arg.kind == Source::Constant)
    printer << '[' << (arg.bits >> 16) << ", " << (arg.bits & 0xffff) << ']';
  else if (arg.kind == Source::Parameter || arg.kind == Source::Array)
    printer << '[' << arg.bits << ']';
  if (arg.kind >= Source::Constant && arg.kind <= Source::Array)
    printer << kChannelNames[arg.channel & 3];
}

/// Parses one of the letters in `names`, if it comes next.
static bool parseLetter(OpAsmParser &parser, StringRef names, uint8_t &index) {
  for (size_t i = 0; i < names.size(); ++i)
    if (succeeded(parser.parseOptionalKeyword(names.substr(i, 1))))
      return index = i, true;
  return false;
}

static ParseResult parseSource(OpAsmParser &parser, Source &source,
                               SmallVectorImpl<OpAsmParser::UnresolvedOperand> &operands) {
  source.negate = succeeded(parser.parseOptionalKeyword("neg"));
  source.absolute = succeeded(parser.parseOptionalKeyword("abs"));
  if (StringRef name; succeeded(parser.parseOptionalKeyword(&name, kSourceNames))) {
    source.kind = Source::Kind(llvm::find(kSourceNames, name) - kSourceNames);
    if (source.kind == Source::Previous)
      return parser.parseOperand(operands.emplace_back());
    if (source.kind < Source::Constant || source.kind > Source::Array)
      return success();
    uint16_t buffer = 0, index = 0;
    if (parser.parseLSquare() ||
        (source.kind == Source::Constant && (parser.parseInteger(buffer) || parser.parseComma())) ||
        parser.parseInteger(index) || parser.parseRSquare())
      return failure();
    source.bits = uint32_t(buffer) << 16 | index;
    if (!parseLetter(parser, kChannelNames, source.channel))
      return parser.emitError(parser.getCurrentLocation(), "expected a channel");
    return success();
  }
  OpAsmParser::UnresolvedOperand operand;
  if (OptionalParseResult parsed = parser.parseOptionalOperand(operand); parsed.has_value()) {
    source.kind = Source::Register;
    operands.push_back(operand);
    return *parsed;
  }
  mlir::Attribute number;
  if (parser.parseAttribute(number))
    return failure();
  source.kind = Source::Literal;
  if (auto real = dyn_cast<FloatAttr>(number))
    source.bits = llvm::bit_cast<uint32_t>(float(real.getValueAsDouble()));
  else if (auto integer = dyn_cast<IntegerAttr>(number))
    source.bits = integer.getValue().getLimitedValue();
  else
    return parser.emitError(parser.getNameLoc(), "expected a source");
  return success();
}

static void printInstruction(OpAsmPrinter &printer, Operation *op, StringRef opcode) {
  const Instruction &instruction = getInstruction(op);
  if (instruction.slot < kSlotNames.size())
    printer << ' ' << kSlotNames[instruction.slot];
  printer << (opcode.empty() ? "" : " ") << opcode << '(';
  llvm::interleaveComma(getArgs(op), printer, [&](const Arg &arg) { printArg(printer, arg); });
  printer << ')';
  if (!getWith(op).empty())
    printer << " with(" << getWith(op) << ')';
  forEachField(instruction, [&](StringRef name, int32_t value) {
    if (value)
      printer << ' ' << name << ' ' << value;
  });
  if (instruction.bankSwizzles != Instruction().bankSwizzles) {
    printer << " banks [";
    llvm::interleaveComma(instruction.bankSwizzles, printer,
                          [&](unsigned swizzle) { printer << swizzle; });
    printer << ']';
  }
  printPlaces(printer, op,
              llvm::map_to_vector(ArrayRef(instruction.places).take_front(op->getNumResults()),
                                  [](Place place) { return place.pack(); }));
  printer.printOptionalAttrDict(op->getDiscardableAttrDictionary().getValue());
  auto isWord = [](Type type) { return type.isSignlessInteger(32); };
  if (!llvm::all_of(op->getOperandTypes(), isWord) || !llvm::all_of(op->getResultTypes(), isWord)) {
    printer << " : ";
    printer.printFunctionalType(op);
  }
}

static ParseResult parseFields(OpAsmParser &parser, Instruction &instruction) {
  ParseResult result = success();
  forEachField(instruction, [&](StringRef name, auto &field) {
    int64_t value = 0;
    if (result || parser.parseOptionalKeyword(name) || (result = parser.parseInteger(value)))
      return;
    if (field = value; field != value)
      result = parser.emitError(parser.getNameLoc(), "has no room for ") << name << ' ' << value;
  });
  if (result)
    return failure();
  unsigned lane = 0;
  auto parseSwizzle = [&] { return parser.parseInteger(instruction.bankSwizzles[lane++ & 3]); };
  SmallVector<int32_t> places;
  if ((succeeded(parser.parseOptionalKeyword("banks")) &&
       parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseSwizzle)) ||
      parsePlaces(parser, places))
    return failure();
  for (auto [place, packed] : llvm::zip(instruction.places, places))
    place = Place::unpack(packed);
  return success();
}

/// `Opcode` is void for a class that has none.
template <typename Opcode>
static ParseResult parseInstruction(OpAsmParser &parser, OperationState &state,
                                    Instruction &instruction) {
  if constexpr (!std::is_void_v<Opcode>) {
    parseLetter(parser, kSlotNames, instruction.slot);
    StringRef name;
    if (parser.parseKeyword(&name))
      return failure();
    std::optional<Opcode> opcode = symbolizeEnum<Opcode>(name);
    if (!opcode)
      return parser.emitError(parser.getNameLoc(), "has no instruction ") << name;
    instruction.opcode = uint16_t(*opcode);
  }
  SmallVector<OpAsmParser::UnresolvedOperand> operands, with;
  auto parseNext = [&]() -> ParseResult {
    if (instruction.numSources == instruction.sources.size())
      return parser.emitError(parser.getCurrentLocation(), "has too many sources");
    return parseSource(parser, instruction.sources[instruction.numSources++], operands);
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseNext) ||
      (succeeded(parser.parseOptionalKeyword("with")) &&
       parser.parseOperandList(with, AsmParser::Delimiter::Paren)) ||
      parseFields(parser, instruction) || parser.parseOptionalAttrDict(state.attributes))
    return failure();
  operands.append(with);
  if (parser.getNumResults() > instruction.places.size())
    return parser.emitError(parser.getNameLoc(), "has too many results");
  Type word = parser.getBuilder().getI32Type();
  FunctionType type = parser.getBuilder().getFunctionType(
      SmallVector<Type>(operands.size(), word), SmallVector<Type>(parser.getNumResults(), word));
  if (succeeded(parser.parseOptionalColon()) && parser.parseType(type))
    return failure();
  state.addTypes(type.getResults());
  return parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), state.operands);
}

template <typename Opcode>
static StringRef getMnemonic(const Instruction &instruction) {
  if constexpr (std::is_void_v<Opcode>)
    return "";
  else
    return stringifyEnum(Opcode(instruction.opcode));
}

#define INSTRUCTION(Op, Opcode)                                                                    \
  void Op::print(OpAsmPrinter &printer) {                                                          \
    printInstruction(printer, *this, getMnemonic<Opcode>(getInstruction()));                       \
  }                                                                                                \
  ParseResult Op::parse(OpAsmParser &parser, OperationState &state) {                              \
    return parseInstruction<Opcode>(parser, state,                                                 \
                                    state.getOrAddProperties<Properties>().instruction);           \
  }
INSTRUCTION(AluOp, AluOpcode)
INSTRUCTION(FetchOp, FetchOpcode)
INSTRUCTION(ExportOp, void)
INSTRUCTION(ScratchOp, void)
INSTRUCTION(StreamOp, CfOpcode)
INSTRUCTION(RatOp, RatOpcode)
INSTRUCTION(ControlOp, CfOpcode)
INSTRUCTION(InputOp, void)
#undef INSTRUCTION

} // namespace tepui::r600
