// Writes the parts of a SPIR-V module around the code: types, constants, symbols and entry points.

#include "tepui/targets/opencl/clang/Writer.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using spv::Capability;
using spv::Decoration;

namespace tepui::opencl {

/// The first that can say whether an image's integers are signed.
static constexpr uint32_t kVersion = 0x10400;
static constexpr size_t kMaxWords = 0xffff;

Writer::Writer(Module &module, raw_ostream &log)
    : module(module), log(log), i1(Type::getInt1Ty(module.getContext())),
      i8(Type::getInt8Ty(module.getContext())), i32(Type::getInt32Ty(module.getContext())),
      i64(Type::getInt64Ty(module.getContext())),
      capabilities{Capability::Addresses, Capability::Linkage, Capability::Kernel} {}

void Writer::unsupported(const Twine &feature) {
  if (std::exchange(failed, true))
    return;
  if (const DILocation *place = current ? current->getDebugLoc().get() : nullptr)
    log << place->getFilename() << ':' << place->getLine() << ':' << place->getColumn();
  else
    log << module.getModuleIdentifier();
  log << ": error: " << feature << " is not supported\n";
}

void Writer::append(Section section, Op op, ArrayRef<Word> operands) {
  if (operands.size() >= kMaxWords)
    unsupported("a constant, string or switch of over 65,532 parts");
  std::vector<uint32_t> &words = sections[section];
  words.push_back((operands.size() + 1) << spv::WordCountShift | uint32_t(op));
  for (Word operand : operands)
    words.push_back(operand.value);
}

Words Writer::withText(Words words, StringRef text, ArrayRef<Word> rest) {
  size_t first = words.size();
  words.append(text.size() / 4 + 1, 0);
  for (auto [i, byte] : enumerate(text.bytes()))
    words[first + i / 4].value |= uint32_t(byte) << i % 4 * 8;
  append_range(words, rest);
  return words;
}

void Writer::decorate(Id target, Decoration kind, ArrayRef<Word> operands) {
  Words words = {target, kind};
  append_range(words, operands);
  append(Decorations, Op::OpDecorate, words);
}

Id Writer::declare(Op op, ArrayRef<Word> operands, Id type) {
  std::vector<uint32_t> key = {uint32_t(op), type};
  for (Word operand : operands)
    key.push_back(operand.value);
  // A structure may differ from another in its decorations alone.
  Id fresh = 0, &id = op == Op::OpTypeStruct ? fresh : declared[key];
  if (!id) {
    Words words(bool(type), type);
    words.push_back(id = bound++);
    append_range(words, operands);
    append(Globals, op, words);
  }
  return id;
}

Id Writer::getType(Type *type) {
  if (Id known = types.lookup(type))
    return known;
  Id id = readType(type);
  return types[type] = id;
}

Id Writer::readType(Type *type) {
  auto requireIf = [&](bool condition, Capability capability) {
    if (condition)
      capabilities.insert(capability);
  };
  unsigned width = type->getScalarSizeInBits();
  auto *vector = dyn_cast<FixedVectorType>(type);
  auto *opaque = dyn_cast<TargetExtType>(type);
  if (type->isVoidTy())
    return declare(Op::OpTypeVoid, {});
  if (type == i1)
    return declare(Op::OpTypeBool, {});
  if (type->isIntegerTy() && is_contained({8u, 16u, 32u, 64u}, width)) {
    requireIf(width == 8, Capability::Int8);
    requireIf(width == 16, Capability::Int16);
    requireIf(width == 64, Capability::Int64);
    return declare(Op::OpTypeInt, {width, 0});
  }
  if (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) {
    requireIf(width == 16, Capability::Float16);
    requireIf(width == 64, Capability::Float64);
    return declare(Op::OpTypeFloat, {width});
  }
  if (vector && is_contained({2u, 3u, 4u, 8u, 16u}, vector->getNumElements())) {
    requireIf(vector->getNumElements() > 4, Capability::Vector16);
    return declare(Op::OpTypeVector, {getType(type->getScalarType()), vector->getNumElements()});
  }
  if (type->isPointerTy())
    return getPointerType(i8, type->getPointerAddressSpace());
  if (auto *array = dyn_cast<ArrayType>(type); array && isUInt<31>(array->getNumElements())) {
    Id element = getType(array->getElementType());
    return array->getNumElements()
               ? declare(Op::OpTypeArray, {element, getWord(array->getNumElements())})
               : declare(Op::OpTypeRuntimeArray, {element});
  }
  if (auto *record = dyn_cast<StructType>(type)) {
    Words members;
    for (Type *member : record->elements())
      members.push_back(getType(member));
    Id id = declare(Op::OpTypeStruct, members);
    if (record->isPacked())
      decorate(id, Decoration::CPacked);
    return id;
  }
  if (opaque && opaque->getName() == "spirv.Image") {
    Words operands = {getType(opaque->getTypeParameter(0))};
    append_range(operands, opaque->int_params());
    auto dim = spv::Dim(opaque->getIntParameter(0));
    capabilities.insert(Capability::ImageBasic);
    requireIf(dim == spv::Dim::Dim1D, Capability::Sampled1D);
    requireIf(dim == spv::Dim::Buffer, Capability::SampledBuffer);
    requireIf(spv::AccessQualifier(opaque->int_params().back()) == spv::AccessQualifier::ReadWrite,
              Capability::ImageReadWrite);
    return declare(Op::OpTypeImage, operands);
  }
  if (opaque && opaque->getName() == "spirv.Sampler")
    return declare(Op::OpTypeSampler, {});
  if (opaque && opaque->getName() == "spirv.Event")
    return declare(Op::OpTypeEvent, {});
  std::string text;
  raw_string_ostream(text) << *type;
  unsupported("the type " + text);
  return getType(i32);
}

Id Writer::getPointerType(Type *pointee, unsigned addressSpace) {
  if (Id known = pointerTypes.lookup({pointee, addressSpace}))
    return known;
  if (addressSpace > kGeneric)
    unsupported("the address space " + Twine(addressSpace));
  if (addressSpace == kGeneric)
    capabilities.insert(Capability::GenericPointer);
  Id id = declare(Op::OpTypePointer,
                  {kStorageClasses[addressSpace % std::size(kStorageClasses)], getType(pointee)});
  return pointerTypes[{pointee, addressSpace}] = id;
}

Id Writer::getWord(uint32_t value) { return getId(ConstantInt::get(i32, value)); }

Id Writer::getConstant(Constant *constant) {
  Type *type = constant->getType();
  Id typeId = getType(type);
  if (isa<UndefValue>(constant))
    return declare(Op::OpUndef, {}, typeId);
  if (type == i1 && isa<ConstantInt>(constant))
    return declare(constant->isOneValue() ? Op::OpConstantTrue : Op::OpConstantFalse, {}, typeId);
  if (isa<ConstantInt, ConstantFP>(constant) && !type->isVectorTy()) {
    auto *real = dyn_cast<ConstantFP>(constant);
    uint64_t bits =
        (real ? real->getValue().bitcastToAPInt() : constant->getUniqueInteger()).getLimitedValue();
    Words halves = {bits, bits >> 32};
    return declare(Op::OpConstant, ArrayRef(halves).drop_back(type->getScalarSizeInBits() <= 32),
                   typeId);
  }
  if (constant->isNullValue())
    return declare(Op::OpConstantNull, {}, typeId);
  if (type->isPointerTy() || isa<ConstantExpr>(constant)) {
    unsupported("an address in the initial value of a program-scope variable");
    return typeId;
  }
  Words parts;
  for (unsigned i = 0; Constant *part = constant->getAggregateElement(i); ++i)
    parts.push_back(isa<GlobalValue>(part) ? getConstant(part) : getId(part));
  return declare(Op::OpConstantComposite, parts, typeId);
}

Id Writer::getString(StringRef text) {
  Id &id = strings[text];
  if (!id)
    append(Strings, Op::OpString, withText({id = bound++}, text));
  return id;
}

Id Writer::getSystemVariable(spv::BuiltIn kind, Type *type) {
  Id &id = systemVariables[kind];
  if (!id) {
    Id pointer = declare(Op::OpTypePointer, {spv::StorageClass::Input, getType(type)});
    append(Globals, Op::OpVariable, {pointer, id = bound++, spv::StorageClass::Input});
    decorate(id, Decoration::BuiltIn, {kind});
    interface.push_back(id);
  }
  return id;
}

static bool isKernel(GlobalValue &symbol) {
  auto *function = dyn_cast<Function>(&symbol);
  return function && !function->empty() && function->getCallingConv() == CallingConv::SPIR_KERNEL;
}

/// An `inline` function is each object's own, and a kernel is known by its entry point.
void Writer::writeSymbol(GlobalValue &symbol) {
  append(Names, Op::OpName, withText({getId(&symbol)}, symbol.getName()));
  if (!symbol.isDiscardableIfUnused() && !isKernel(symbol))
    decorate(getId(&symbol), Decoration::LinkageAttributes,
             withText({}, symbol.getName(),
                      symbol.isDeclaration() ? Word(spv::LinkageType::Import)
                                             : Word(spv::LinkageType::Export)));
}

void Writer::writeVariable(GlobalVariable &variable) {
  unsigned space = variable.getAddressSpace();
  Id id = getId(&variable);
  Words operands = {getPointerType(variable.getValueType(), space), id,
                    kStorageClasses[space % std::size(kStorageClasses)]};
  if (variable.hasInitializer() && !isa<UndefValue>(variable.getInitializer()))
    operands.push_back(getConstant(variable.getInitializer()));
  append(Globals, Op::OpVariable, operands);
  if (variable.getAlign())
    decorate(id, Decoration::Alignment, {variable.getAlign()->value()});
  writeSymbol(variable);
  interface.push_back(id);
}

static uint64_t getNumber(MDNode *node, unsigned index) {
  return mdconst::extract<ConstantInt>(node->getOperand(index))->getZExtValue();
}

static StringRef getText(MDNode *node, unsigned index) {
  return cast<MDString>(node->getOperand(index))->getString();
}

/// As the execution mode has it: the kind of scalar, and the number of components above it.
static uint32_t getVectorHint(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  unsigned scalar = Log2_32(type->getScalarSizeInBits() / 8) + (type->isFPOrFPVectorTy() ? 3 : 0);
  return (vector ? vector->getNumElements() : 0) << 16 | scalar;
}

void Writer::writeEntryPoint(Function &kernel) {
  using Mode = spv::ExecutionMode;
  Id id = getId(&kernel);
  append(Entries, Op::OpEntryPoint,
         withText({spv::ExecutionModel::Kernel, id}, kernel.getName(), interface));
  for (auto [name, mode] : {std::pair("reqd_work_group_size", Mode::LocalSize),
                            {"work_group_size_hint", Mode::LocalSizeHint}})
    if (MDNode *size = kernel.getMetadata(name))
      append(Modes, Op::OpExecutionMode,
             {id, mode, getNumber(size, 0), getNumber(size, 1), getNumber(size, 2)});
  if (MDNode *hint = kernel.getMetadata("vec_type_hint"))
    append(Modes, Op::OpExecutionMode,
           {id, Mode::VecTypeHint,
            getVectorHint(cast<ValueAsMetadata>(hint->getOperand(0))->getType())});

  // SPIR-V has no place for these. The strings are a convention of Khronos's translator.
  for (StringRef kind : {"kernel_arg_type", "kernel_arg_type_qual"}) {
    std::string text = (kind + "." + kernel.getName() + ".").str();
    for (unsigned i = 0; i < kernel.arg_size(); ++i)
      text += getText(kernel.getMetadata(kind), i).str() + ",";
    getString(text);
  }
  for (Argument &argument : kernel.args())
    append(Names, Op::OpName,
           withText({getId(&argument)},
                    getText(kernel.getMetadata("kernel_arg_name"), argument.getArgNo())));
}

void Writer::writeFunction(Function &function) {
  Section section = function.empty() ? Imports : Code;
  Words signature = {getType(function.getReturnType())};
  for (Argument &argument : function.args())
    signature.push_back(argument.hasByValAttr()
                            ? getPointerType(argument.getParamByValType(), kPrivate)
                            : getType(argument.getType()));
  append(section, Op::OpFunction,
         {signature[0], getId(&function), spv::FunctionControlMask::MaskNone,
          declare(Op::OpTypeFunction, signature)});
  writeSymbol(function);
  for (auto [argument, type] : zip(function.args(), drop_begin(signature))) {
    append(section, Op::OpFunctionParameter, {type, getId(&argument)});
    if (!argument.hasByValAttr())
      continue;
    decorate(getId(&argument), Decoration::FuncParamAttr, {spv::FunctionParameterAttribute::ByVal});
    decorate(getId(&argument), Decoration::Alignment,
             {argument.getParamAlign().valueOrOne().value()});
  }
  if (!function.empty())
    for (BasicBlock *block : ReversePostOrderTraversal(&function))
      writeBlock(*block);
  append(section, Op::OpFunctionEnd, {});
}

std::vector<uint32_t> Writer::write() {
  append(Preamble, Op::OpExtInstImport, withText({extendedSet = bound++}, "OpenCL.std"));
  append(Preamble, Op::OpMemoryModel, {spv::AddressingModel::Physical64, spv::MemoryModel::OpenCL});
  for (GlobalVariable &variable : module.globals()) {
    variable.removeDeadConstantUsers();
    if (!variable.use_empty() || (!variable.isDiscardableIfUnused() && !variable.isDeclaration()))
      writeVariable(variable);
  }
  for (Function &function : module)
    if (!function.empty())
      writeFunction(function);
  current = nullptr;
  // A built-in has got no id.
  for (Function &function : module)
    if (isKernel(function))
      writeEntryPoint(function);
    else if (function.empty() && ids.contains(&function))
      writeFunction(function);
  if (failed)
    return {};

  std::vector<uint32_t> words = {spv::MagicNumber, kVersion, 0, bound, 0};
  for (Capability capability : capabilities)
    words.insert(words.end(),
                 {2 << spv::WordCountShift | uint32_t(Op::OpCapability), uint32_t(capability)});
  for (ArrayRef<uint32_t> section : sections)
    append_range(words, section);
  return words;
}

std::vector<uint32_t> writeSpirv(Module &module, raw_ostream &log) {
  return Writer(module, log).write();
}

} // namespace tepui::opencl
