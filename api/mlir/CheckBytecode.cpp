// Walks MLIR bytecode as its reader will, and checks what that reader takes on trust. The format is
// in MLIR's docs/BytecodeFormat.md and BuiltinDialectBytecode.td.

#include "Checks.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Bytecode/Encoding.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
namespace Section = bytecode::Section;
namespace Mask = bytecode::OpEncodingMask;

namespace tepui::mlir_input {
namespace {

/// The fields of builtin attributes and types, by their codes: an Attribute, a Type, a number, a
/// byte, the width of an integer, or the rest. `*` is a list of the next, and `2` one of pairs of
/// attributes. Tensors of strings and sparse ones, which no kernel can use, have `?`.
constexpr StringLiteral kAttributeFields[] = {"*A", "2",  "n",  "nT",  "A",  "A*A", "T",  "",
                                              "T.", "T.", "AA", "Ann", "*A", "*AA", "AA", "",
                                              "Tn", "T.", "T.", "?",   "?",  "A",   "A*n"};
constexpr StringLiteral kTypeFields[] = {"w",    "",   "*T*T", "",     "",      "",    "",
                                         "",     "",   "T",    "*nTA", "A*nTA", "",    "*nT",
                                         "A*nT", "*T", "T",    "AT",   "T",     "*nT", "*b*nT"};
enum AttributeCode : uint8_t { kInteger = 8, kFloat = 9, kDenseElements = 18 };

/// After a problem it reads zeros, so every loop ends.
class Checker {
public:
  explicit Checker(StringRef bytes) : file(bytes) {}

  Verdict run() {
    StringRef in = file.substr(4), sections[Section::kNumSections];
    if (uint64_t version = readNumber(in); version != bytecode::kVersion)
      refuse("has version " + Twine(version) + ", not " + Twine(bytecode::kVersion));
    take(in, in.find('\0') + 1);
    while (isSound() && !in.empty()) {
      auto [id, data] = readSection(in);
      sections[id] = data;
    }
    readStrings(sections[Section::kString]);
    readNames(sections[Section::kDialect]);
    readProperties(sections[Section::kProperties]);
    readEntries(sections[Section::kAttrTypeOffset], sections[Section::kAttrType]);
    for (size_t i = 0; i < entries.size(); ++i)
      measure(i, 0);
    Scope top;
    readBlock(sections[Section::kIR], top, 0);
    return verdict;
  }

private:
  struct Entry {
    StringRef data;
    bool isText, isBuiltin;
    /// With all that it refers to; 0 until it is measured.
    unsigned depth = 0;
    uint64_t size = 0;
  };

  /// The values that ops can see, up to the nearest op that is isolated from above.
  struct Scope {
    struct Value {
      uint32_t uses = 0, usesInOrder = 0;
    };
    std::vector<Value> values;
    /// The next value that the innermost region defines.
    size_t next = 0;
  };

  bool isSound() const { return verdict.problem.empty(); }
  void refuse(const Twine &problem) {
    if (isSound())
      verdict.problem = ("the bytecode " + problem).str();
  }
  bool require(bool holds) {
    if (!holds)
      refuse("is damaged");
    return isSound();
  }
  bool reach(unsigned depth) {
    if ((verdict.depth = std::max(verdict.depth, depth)) > kMaxDepth)
      refuse("nests more than " + Twine(kMaxDepth) + " deep");
    return isSound();
  }
  uint64_t expand(uint64_t size) {
    if (size > kMaxExpansion)
      refuse("has types or attributes that stand for more than " + Twine(kMaxExpansion) +
             " tokens");
    return size;
  }

  StringRef take(StringRef &in, uint64_t size) {
    if (!require(size <= in.size()))
      return {};
    verdict.place = in.empty() ? verdict.place : in.data() - file.data();
    return std::exchange(in, in.drop_front(size)).take_front(size);
  }
  uint8_t readByte(StringRef &in) {
    StringRef byte = take(in, 1);
    return byte.empty() ? 0 : byte[0];
  }
  /// The zeros at the bottom of the first byte count the bytes that follow.
  uint64_t readNumber(StringRef &in) {
    uint8_t first = readByte(in);
    unsigned more = llvm::countr_zero(first);
    uint64_t value = 0;
    for (uint8_t byte : llvm::reverse(take(in, more)))
      value = value << 8 | byte;
    return more == 8 ? value : (value << 8 | first) >> (more + 1);
  }
  /// Each of the things counted takes at least a byte, and `cost` items.
  uint64_t checkCount(uint64_t count, StringRef in, unsigned cost = 1) {
    if (require(count <= in.size()) && (items += count * cost) > kMaxItems)
      refuse("has more than " + Twine(kMaxItems) + " items");
    return isSound() ? count : 0;
  }
  uint64_t readCount(StringRef &in, unsigned cost = 1) {
    uint64_t count = readNumber(in);
    return checkCount(count, in, cost);
  }
  template <typename Table>
  auto lookUp(const Table &table, uint64_t index) -> std::decay_t<decltype(table[0])> {
    return require(index < std::size(table)) ? table[index] : "";
  }

  std::pair<unsigned, StringRef> readSection(StringRef &in) {
    uint8_t id = readByte(in);
    uint64_t size = readNumber(in), alignment = id & 0x80 ? readNumber(in) : 1;
    if (!require((id & 0x7f) < Section::kNumSections && llvm::isPowerOf2_64(alignment) &&
                 alignment <= kBytecodeAlignment))
      return {};
    take(in, llvm::offsetToAlignment(in.data() - file.data(), llvm::Align(alignment)));
    return {id & 0x7f, take(in, size)};
  }

  /// Their sizes come first, the last one's first. Each ends in a zero.
  void readStrings(StringRef in) {
    SmallVector<uint64_t> sizes(readCount(in));
    for (uint64_t &size : sizes)
      require(size = readNumber(in));
    for (uint64_t size : llvm::reverse(sizes))
      strings.push_back(take(in, size).substr(0, size - 1));
    require(in.empty());
  }

  void readNames(StringRef in) {
    for (uint64_t count = readCount(in); count--;) {
      uint64_t nameAndHasVersion = readNumber(in);
      dialects.push_back(lookUp(strings, nameAndHasVersion >> 1));
      if (nameAndHasVersion & 1)
        readSection(in);
    }
    readCount(in);
    while (isSound() && !in.empty()) {
      StringRef dialect = lookUp(dialects, readNumber(in));
      for (uint64_t count = readCount(in); count--;) {
        StringRef name = lookUp(strings, readNumber(in) >> 1);
        require(!name.empty());
        // Of all properties, only the places of these are a list that begins with its length.
        startsWithCount.push_back(dialect == "r600" && (name == "if" || name == "loop"));
      }
    }
  }

  void readProperties(StringRef in) {
    for (uint64_t count = in.empty() ? 0 : readCount(in); count--;) {
      uint64_t size = readNumber(in);
      properties.push_back(take(in, size));
    }
  }

  void readEntries(StringRef in, StringRef data) {
    numAttributes = readCount(in);
    for (uint64_t total : {numAttributes, numAttributes + readCount(in)}) {
      while (isSound() && entries.size() < total) {
        bool isBuiltin = lookUp(dialects, readNumber(in)) == "builtin";
        for (uint64_t count = readCount(in); count--;) {
          uint64_t sizeAndIsEncoded = readNumber(in);
          entries.push_back(
              {take(data, sizeAndIsEncoded >> 1), !(sizeAndIsEncoded & 1), isBuiltin});
        }
      }
      require(entries.size() == total);
    }
  }

  /// An entry that refers to itself comes out too deep.
  Entry measure(uint64_t index, unsigned outer) {
    if (!require(index < entries.size()) || !reach(outer + entries[index].depth))
      return {};
    Entry entry = entries[index];
    if (entry.depth)
      return entry;
    entry.depth = 1;
    if (entry.isText) {
      Verdict text = checkText(entry.data);
      if (!text.problem.empty())
        refuse("has a type or an attribute in which " + text.problem);
      entry.depth += text.depth;
    } else if (require(entry.isBuiltin)) {
      StringRef in = entry.data;
      uint64_t code = readNumber(in);
      StringRef fields =
          index < numAttributes ? lookUp(kAttributeFields, code) : lookUp(kTypeFields, code);
      while (!fields.empty()) {
        uint64_t count = fields.consume_front("*") ? readCount(in)
                         : fields[0] == '2'        ? 2 * readCount(in)
                                                   : 1;
        while (count-- && isSound())
          readField(fields[0], in, entry, outer);
        fields = fields.drop_front();
      }
    }
    entry.size = expand(entry.size + 1 + entry.data.size() / 8);
    reach(outer + entry.depth);
    return entries[index] = entry;
  }

  void readField(char field, StringRef &in, Entry &entry, unsigned outer) {
    if (field == '?')
      return refuse("holds a sparse tensor or one of strings; give the module as text");
    uint64_t number = field == '.' ? 0 : field == 'b' ? readByte(in) : readNumber(in);
    if (field == 'w')
      require(number >> 2 <= kMaxIntegerWidth && (number & 3) <= IntegerType::Unsigned);
    if (field != 'A' && field != '2' && field != 'T')
      return;
    require(number < (field == 'T' ? entries.size() : numAttributes));
    Entry part = measure(field == 'T' ? numAttributes + number : number, outer + 1);
    entry.depth = std::max(entry.depth, part.depth + 1);
    entry.size += part.size;
  }

  /// Passes look through the type of each value.
  void defineValue(uint64_t type, Scope &scope) {
    if (require(type < entries.size()))
      expansion = expand(expansion + measure(numAttributes + type, 0).size);
    ++scope.next;
  }

  /// The orders of the uses of some of the last `count` values.
  void readUseOrders(StringRef &in, Scope &scope, uint64_t count) {
    for (uint64_t orders = count > 1 ? readCount(in) : 1; orders--;) {
      uint64_t index = count > 1 ? readNumber(in) : 0, size = readNumber(in) >> 1;
      if (!require(index < count && scope.next <= scope.values.size()))
        return;
      uint32_t &needed = scope.values[scope.next - count + index].usesInOrder;
      for (size = checkCount(size, in); size--;)
        needed = std::max<uint64_t>(needed, std::min(readNumber(in), kMaxItems) + 1);
    }
  }

  void readBlock(StringRef &in, Scope &scope, unsigned depth) {
    constexpr unsigned opCost = 4;
    uint64_t opsAndHasArguments = readNumber(in);
    if (opsAndHasArguments & 1) {
      uint64_t arguments = readCount(in);
      for (uint64_t i = 0; i < arguments; ++i) {
        uint64_t typeAndHasLocation = readNumber(in);
        defineValue(typeAndHasLocation >> 1, scope);
        if (typeAndHasLocation & 1)
          readNumber(in);
      }
      if (readByte(in))
        readUseOrders(in, scope, arguments);
    }
    for (uint64_t ops = checkCount(opsAndHasArguments >> 1, in, opCost); ops-- && isSound();)
      readOp(in, scope, depth);
  }

  void readOp(StringRef &in, Scope &scope, unsigned depth) {
    uint64_t name = readNumber(in), mask = readByte(in);
    if (!require(name < startsWithCount.size()))
      return;
    auto readCountIf = [&](unsigned bit) { return mask & bit ? readCount(in) : 0; };
    // The location, and the attributes.
    for (unsigned i = mask & Mask::kHasAttrs ? 2 : 1; i--;)
      readNumber(in);
    if (mask & Mask::kHasProperties)
      if (StringRef own = lookUp(properties, readNumber(in)); startsWithCount[name])
        readCount(own);
    uint64_t results = readCountIf(Mask::kHasResults);
    for (uint64_t i = 0; i < results; ++i)
      defineValue(readNumber(in), scope);
    for (uint64_t operands = readCountIf(Mask::kHasOperands); operands--;)
      if (uint64_t value = readNumber(in); require(value < scope.values.size()))
        ++scope.values[value].uses;
    for (uint64_t successors = readCountIf(Mask::kHasSuccessors); successors--;)
      readNumber(in);
    if (mask & Mask::kHasUseListOrders)
      readUseOrders(in, scope, results);

    uint64_t regionsAndIsIsolated = mask & Mask::kHasInlineRegions ? readNumber(in) : 0;
    uint64_t regions = checkCount(regionsAndIsIsolated >> 1, in, 2);
    if (!regions || !reach(depth + 1))
      return;
    bool isIsolated = regionsAndIsIsolated & 1;
    Scope ownScope;
    StringRef section = isIsolated ? readSection(in).second : "";
    while (regions--)
      readRegion(isIsolated ? section : in, isIsolated ? ownScope : scope, depth + 1);
  }

  void readRegion(StringRef &in, Scope &scope, unsigned depth) {
    uint64_t blocks = readCount(in, 2);
    if (!blocks)
      return;
    size_t first = scope.values.size(), outerNext = std::exchange(scope.next, first);
    scope.values.resize(first + readCount(in));
    while (blocks--)
      readBlock(in, scope, depth);
    require(scope.next == scope.values.size());
    for (Scope::Value value : ArrayRef(scope.values).drop_front(first))
      require(value.uses < 2 || value.usesInOrder <= value.uses);
    scope.values.resize(first);
    scope.next = outerNext;
  }

  StringRef file;
  Verdict verdict;
  uint64_t items = 0, expansion = 0, numAttributes = 0;
  SmallVector<StringRef> strings, dialects, properties;
  /// By the name of an op.
  SmallVector<bool> startsWithCount;
  /// The attributes, and then the types.
  std::vector<Entry> entries;
};

} // namespace

Verdict checkBytecode(StringRef bytes) { return Checker(bytes).run(); }

//===-- Builtin attributes and types --------------------------------------------------------===//

static bool isDenseElement(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return (complex ? complex.getElementType() : type).isIntOrIndexOrFloat();
}

static uint64_t countElements(ShapedType type) {
  uint64_t count = 1;
  for (int64_t size : type.getShape())
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return count;
}

/// Looks ahead at those attributes that it would not even be safe to make.
static LogicalResult verifyPayload(DialectBytecodeReader &reader) {
  uint64_t code, words;
  Type type;
  if (failed(reader.readVarInt(code)))
    return failure();
  if (code != kInteger && code != kFloat && code != kDenseElements)
    return success();
  if (failed(reader.readType(type)))
    return failure();
  if (code != kDenseElements) {
    if (!type.isIntOrFloat() || type.getIntOrFloatBitWidth() <= 64 ||
        (succeeded(reader.readVarInt(words)) && words && words <= kMaxIntegerWidth / 64))
      return success();
    return reader.emitError("the bytecode has a damaged number");
  }
  ArrayRef<char> data;
  auto shaped = dyn_cast<ShapedType>(type);
  bool isSplat;
  if (shaped && shaped.hasStaticShape() && isDenseElement(shaped.getElementType()) &&
      countElements(shaped) < UINT32_MAX && succeeded(reader.readBlob(data)) &&
      DenseElementsAttr::isValidRawBuffer(shaped, data, isSplat))
    return success();
  return reader.emitError("the bytecode has a damaged tensor");
}

using EmitError = function_ref<InFlightDiagnostic()>;

static LogicalResult verify(EmitError emit, Attribute attribute) {
  if (auto array = dyn_cast<DenseArrayAttr>(attribute)) {
    if (!array.getElementType().isIntOrFloat() ||
        uint64_t(array.getSize()) > array.getRawData().size())
      return emit() << "the bytecode has a damaged array";
    return DenseArrayAttr::verify(emit, array.getElementType(), array.getSize(),
                                  array.getRawData());
  }
  if (auto dictionary = dyn_cast<DictionaryAttr>(attribute)) {
    SmallVector<NamedAttribute> fields(dictionary.getValue());
    if (DictionaryAttr::findDuplicate(fields, /*isSorted=*/true) ||
        (!fields.empty() && fields[0].getName().empty()))
      return emit() << "the bytecode has a damaged dictionary";
  }
  return success();
}

static LogicalResult verify(EmitError emit, Type type) {
  return llvm::TypeSwitch<Type, LogicalResult>(type)
      .Case<ComplexType, UnrankedTensorType>(
          [&](auto t) { return t.verify(emit, t.getElementType()); })
      .Case([&](MemRefType t) {
        return MemRefType::verify(emit, t.getShape(), t.getElementType(), t.getLayout(),
                                  t.getMemorySpace());
      })
      .Case([&](UnrankedMemRefType t) {
        return UnrankedMemRefType::verify(emit, t.getElementType(), t.getMemorySpace());
      })
      .Case([&](RankedTensorType t) {
        return RankedTensorType::verify(emit, t.getShape(), t.getElementType(), t.getEncoding());
      })
      .Case([&](VectorType t) {
        return VectorType::verify(emit, t.getShape(), t.getElementType(), t.getScalableDims());
      })
      .Default([](Type) { return success(); });
}

void verifyBuiltins(BytecodeReaderConfig &config, MLIRContext *context) {
  // `checkBytecode` lets no other dialect have an encoding of its own.
  auto *builtin = context->getLoadedDialect<BuiltinDialect>()
                      ->getRegisteredInterface<BytecodeDialectInterface>();
  config.attachAttributeCallback(
      [](DialectBytecodeReader &reader, StringRef, Attribute &) { return verifyPayload(reader); });
  config.attachAttributeCallback([=](DialectBytecodeReader &reader, StringRef, Attribute &made) {
    made = builtin->readAttribute(reader);
    return made ? verify([&] { return reader.emitError(); }, made) : failure();
  });
  config.attachTypeCallback([=](DialectBytecodeReader &reader, StringRef, Type &made) {
    made = builtin->readType(reader);
    return made ? verify([&] { return reader.emitError(); }, made) : failure();
  });
}

} // namespace tepui::mlir_input
