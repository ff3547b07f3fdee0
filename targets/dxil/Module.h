// An LLVM 3.7 module as lists of bitcode records.
//
// Bitcode numbers globals, functions, constants and instructions in that order, so no number is
// known until the whole shader has been seen. Records therefore refer to a value by its list and
// its position there, and the writer adds the start of the list.

#ifndef TEPUI_TARGETS_DXIL_MODULE_H
#define TEPUI_TARGETS_DXIL_MODULE_H

#include "tepui/dialects/dxil/Properties.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallString.h"

namespace tepui::dxil::bitcode {

/// A field of a record: a number, or a reference to a value.
class Field {
public:
  enum List : uint32_t { Number, Global, Function, Constant, LocalConstant, Local };
  enum Encoding : uint32_t { Absolute, Relative, SignedRelative };

  Field(uint32_t number = 0) : bits(number) {}
  Field(List list, uint32_t position) : bits(uint64_t(list) << 32 | position) {}

  /// The reference as a distance back from the instruction that holds it.
  Field encoded(Encoding encoding = Relative) const {
    Field field = *this;
    field.bits |= uint64_t(encoding) << 48;
    return field;
  }

  List getList() const { return List(uint16_t(bits >> 32)); }
  Encoding getEncoding() const { return Encoding(bits >> 48); }
  uint32_t getPosition() const { return uint32_t(bits); }

private:
  uint64_t bits;
};

/// Records, with the fields of all of them in one array.
class Records {
public:
  enum Form : uint8_t {
    Plain,
    /// The fields are an offset into Module::text and a length.
    Text,
    /// The fields start at the type of the function.
    Call,
  };
  struct Header {
    uint8_t code;
    bool definesValue;
    Form form;
    uint32_t firstField;
  };

  void add(unsigned code, llvm::ArrayRef<Field> first = {}, bool definesValue = false,
           Form form = Plain) {
    headers.push_back({uint8_t(code), definesValue, form, uint32_t(fields.size())});
    fields.append(first.begin(), first.end());
  }
  /// Adds a field to the last record.
  void append(Field field) { fields.push_back(field); }

  llvm::ArrayRef<Field> getFields(unsigned record) const {
    unsigned end = record + 1 < headers.size() ? headers[record + 1].firstField : fields.size();
    return {fields.begin() + headers[record].firstField, fields.begin() + end};
  }

  llvm::SmallVector<Header, 96> headers;
  llvm::SmallVector<Field, 256> fields;
};

using TypeId = uint32_t;

/// The position of a metadata node plus one; 0 is the null node.
using NodeId = uint32_t;

struct Constant {
  TypeId type;
  uint8_t code;
  /// Whether the fields are a slice of Module::constantFields, and not `bits` or `data`.
  bool hasFields = false;
  NodeId node = 0;
  uint64_t bits = 0;
  llvm::ArrayRef<uint64_t> data = {};
};

struct Body {
  Records instructions;
  /// Constant addresses, which vkd3d only reads among a function's own constants.
  Records constants;
  unsigned blocks = 0, values = 0, constantCount = 0;
  /// The positions of the instructions that are marked dx.precise.
  llvm::SmallVector<uint32_t, 0> precise;
};

class Module {
public:
  Module();

  TypeId getType(ValueKind kind) {
    TypeId known = scalarTypes[unsigned(kind)];
    return known ? known - 1 : addScalarType(kind);
  }
  TypeId getPointerType(TypeId pointee, unsigned addressSpace = 0);
  TypeId getArrayType(TypeId element, uint32_t length);
  TypeId getVectorType(TypeId element, uint32_t length);
  /// The structure `prefix` + `name` + "." + `suffix`, which has no last part if `suffix` is Void.
  TypeId getStructType(llvm::StringRef prefix, llvm::StringRef name, ValueKind suffix,
                       llvm::ArrayRef<TypeId> members);
  /// `signature` is the result followed by the parameters.
  TypeId getFunctionType(llvm::ArrayRef<TypeId> signature);

  Field getConstant(ValueKind kind, uint64_t bits);
  Field getInt(uint32_t value) { return getConstant(ValueKind::I32, value); }
  Field getUndefined(TypeId type);
  Field addData(TypeId type, llvm::ArrayRef<uint64_t> data);
  /// An aggregate.
  Field addConstant(TypeId type, unsigned code, llvm::ArrayRef<Field> fields);

  /// Declares the function `prefix` + `name` + "." + `suffix`; it has a body if it has no
  /// attribute.
  Field addFunction(llvm::StringRef prefix, llvm::StringRef name, ValueKind suffix, TypeId type,
                    std::optional<FunctionAttribute> attribute);
  Field addGlobal(llvm::StringRef name, llvm::ArrayRef<Field> record);

  NodeId addNode(llvm::ArrayRef<NodeId> operands);
  NodeId addString(llvm::StringRef string);
  NodeId addValueNode(TypeId type, Field value);
  NodeId getConstantNode(Field constant);
  void addNamedNode(llvm::StringRef name, NodeId node);

  Records types, declarations, metadata;
  unsigned typeCount = 0, globalCount = 0, functionCount = 0;
  llvm::SmallVector<Constant, 96> constants;
  llvm::SmallVector<Field, 16> constantFields;
  struct Symbol {
    Field value;
    uint32_t offset, length;
  };
  llvm::SmallVector<Symbol, 24> symbols;
  llvm::SmallVector<Body, 1> bodies;
  llvm::SmallString<1024> text;
  /// What dx.precise attaches.
  NodeId preciseNode = 0;
  bool nativeLowPrecision = false;
  Denormals denormals = Denormals::Any;

  /// The attributes of a function with a body, after one set for each FunctionAttribute.
  static constexpr uint32_t bodyAttributes = 5;

private:
  TypeId addScalarType(ValueKind kind);
  TypeId getDerivedType(unsigned code, llvm::ArrayRef<Field> fields, llvm::StringRef name = {});
  void addText(Records &records, unsigned code, llvm::StringRef string);
  Field addConstant(Constant constant);

  /// Each of these holds a position plus one, so that 0 means none.
  TypeId scalarTypes[getMaxEnumValForValueKind() + 1] = {};
  uint32_t smallInts[2][128] = {};

  llvm::SmallDenseMap<uint64_t, TypeId, 64> derivedTypes;
  llvm::SmallDenseMap<std::pair<TypeId, uint64_t>, uint32_t, 64> scalarConstants;
  llvm::SmallDenseMap<TypeId, uint32_t, 16> undefinedConstants;
  NodeId nodeCount = 0;
};

/// Appends the module's bitcode to `out`, which must be empty.
void write(const Module &module, llvm::SmallVectorImpl<char> &out);

} // namespace tepui::dxil::bitcode

#endif
