// Makes and shares the types, constants and metadata of a module.

#include "tepui/targets/dxil/Module.h"

#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace tepui::dxil::bitcode {

// vkd3d looks for this type before it reads metadata.
Module::Module() : typeCount(1) { types.add(bitc::TYPE_CODE_METADATA); }

void Module::addText(Records &records, unsigned code, StringRef string) {
  records.add(code, {uint32_t(text.size()), uint32_t(string.size())}, /*definesValue=*/false,
              Records::Text);
  text += string;
}

static void joinName(SmallVectorImpl<char> &out, StringRef prefix, StringRef name,
                     ValueKind suffix) {
  out.append(prefix.begin(), prefix.end());
  out.append(name.begin(), name.end());
  if (suffix != ValueKind::Void) {
    out.push_back('.');
    append_range(out, stringifyEnum(suffix));
  }
}

TypeId Module::addScalarType(ValueKind kind) {
  TypeId type;
  if (kind == ValueKind::Handle) {
    type = getStructType("dx.types.", "Handle", ValueKind::Void,
                         getPointerType(getType(ValueKind::I8)));
  } else {
    if (kind == ValueKind::Void)
      types.add(bitc::TYPE_CODE_VOID);
    else if (!isFloat(kind))
      types.add(bitc::TYPE_CODE_INTEGER, {getBitWidth(kind)});
    else
      types.add(kind == ValueKind::F16   ? bitc::TYPE_CODE_HALF
                : kind == ValueKind::F32 ? bitc::TYPE_CODE_FLOAT
                                         : bitc::TYPE_CODE_DOUBLE);
    type = typeCount++;
  }
  scalarTypes[unsigned(kind)] = type + 1;
  return type;
}

TypeId Module::getDerivedType(unsigned code, ArrayRef<Field> fields, StringRef name) {
  // A module has a few dozen types, so a 63-bit hash identifies one.
  uint64_t key = xxh3_64bits(
      {reinterpret_cast<const uint8_t *>(fields.data()), fields.size() * sizeof(Field)});
  key += 2 * code + (name.empty() ? 0 : xxh3_64bits(name));
  auto [entry, isNew] = derivedTypes.try_emplace(key >> 1, typeCount);
  if (isNew) {
    if (!name.empty())
      addText(types, bitc::TYPE_CODE_STRUCT_NAME, name);
    types.add(code, fields);
    ++typeCount;
  }
  return entry->second;
}

TypeId Module::getPointerType(TypeId pointee, unsigned addressSpace) {
  return getDerivedType(bitc::TYPE_CODE_POINTER, {pointee, addressSpace});
}

TypeId Module::getArrayType(TypeId element, uint32_t length) {
  return getDerivedType(bitc::TYPE_CODE_ARRAY, {length, element});
}

TypeId Module::getVectorType(TypeId element, uint32_t length) {
  return getDerivedType(bitc::TYPE_CODE_VECTOR, {length, element});
}

TypeId Module::getStructType(StringRef prefix, StringRef name, ValueKind suffix,
                             ArrayRef<TypeId> members) {
  SmallVector<Field, 6> fields = {/*packed=*/0};
  fields.append(members.begin(), members.end());
  SmallString<32> fullName;
  joinName(fullName, prefix, name, suffix);
  return getDerivedType(fullName.empty() ? bitc::TYPE_CODE_STRUCT_ANON
                                         : bitc::TYPE_CODE_STRUCT_NAMED,
                        fields, fullName);
}

TypeId Module::getFunctionType(ArrayRef<TypeId> signature) {
  SmallVector<Field, 20> fields = {/*variadic=*/0};
  fields.append(signature.begin(), signature.end());
  return getDerivedType(bitc::TYPE_CODE_FUNCTION, fields);
}

Field Module::addConstant(Constant constant) {
  constants.push_back(constant);
  return {Field::Constant, uint32_t(constants.size() - 1)};
}

Field Module::getConstant(ValueKind kind, uint64_t bits) {
  bool isSmall = (kind == ValueKind::I32 || kind == ValueKind::I8) && bits < std::size(*smallInts);
  uint32_t &known =
      isSmall ? smallInts[kind == ValueKind::I8][bits] : scalarConstants[{unsigned(kind), bits}];
  if (!known) {
    Constant constant = {getType(kind), bitc::CST_CODE_FLOAT};
    constant.bits = bits;
    if (!isFloat(kind)) {
      int64_t value = SignExtend64(bits, getBitWidth(kind));
      constant.code = bitc::CST_CODE_INTEGER;
      constant.bits = value < 0 ? -uint64_t(value) << 1 | 1 : uint64_t(value) << 1;
    }
    known = addConstant(constant).getPosition() + 1;
  }
  return {Field::Constant, known - 1};
}

Field Module::getUndefined(TypeId type) {
  auto [entry, isNew] = undefinedConstants.try_emplace(type, constants.size());
  return isNew ? addConstant(type, bitc::CST_CODE_UNDEF, {})
               : Field(Field::Constant, entry->second);
}

Field Module::addData(TypeId type, ArrayRef<uint64_t> data) {
  Constant constant = {type, bitc::CST_CODE_DATA};
  constant.data = data;
  return addConstant(constant);
}

Field Module::addConstant(TypeId type, unsigned code, ArrayRef<Field> fields) {
  Constant constant = {type, uint8_t(code), /*hasFields=*/true};
  constant.bits = Make_64(fields.size(), constantFields.size());
  append_range(constantFields, fields);
  return addConstant(constant);
}

Field Module::addFunction(StringRef prefix, StringRef name, ValueKind suffix, TypeId type,
                          std::optional<FunctionAttribute> attribute) {
  // vkd3d looks the pointer type up in the table.
  getPointerType(type);
  uint32_t attributes = denormals == Denormals::Any ? 0 : bodyAttributes;
  if (attribute)
    attributes = unsigned(*attribute) + 1;
  declarations.add(bitc::MODULE_CODE_FUNCTION,
                   {type, /*convention=*/0, /*isPrototype=*/attribute.has_value(), /*linkage=*/0,
                    attributes, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  Field function(Field::Function, functionCount++);
  uint32_t offset = text.size();
  joinName(text, prefix, name, suffix);
  symbols.push_back({function, offset, uint32_t(text.size() - offset)});
  return function;
}

Field Module::addGlobal(StringRef name, ArrayRef<Field> record) {
  assert(!functionCount && "globals come first");
  declarations.add(bitc::MODULE_CODE_GLOBALVAR, record);
  Field global(Field::Global, globalCount++);
  if (!name.empty())
    symbols.push_back({global, uint32_t(text.size()), uint32_t(name.size())});
  text += name;
  return global;
}

NodeId Module::addNode(ArrayRef<NodeId> operands) {
  metadata.add(bitc::METADATA_NODE);
  metadata.fields.append(operands.begin(), operands.end());
  return ++nodeCount;
}

NodeId Module::addString(StringRef string) {
  addText(metadata, bitc::METADATA_STRING_OLD, string);
  return ++nodeCount;
}

NodeId Module::addValueNode(TypeId type, Field value) {
  metadata.add(bitc::METADATA_VALUE, {type, value});
  return ++nodeCount;
}

NodeId Module::getConstantNode(Field constant) {
  Constant &entry = constants[constant.getPosition()];
  if (!entry.node)
    entry.node = addValueNode(entry.type, constant);
  return entry.node;
}

void Module::addNamedNode(StringRef name, NodeId node) {
  addText(metadata, bitc::METADATA_NAME, name);
  metadata.add(bitc::METADATA_NAMED_NODE, {node - 1});
}

} // namespace tepui::dxil::bitcode
