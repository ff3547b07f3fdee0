// Reads a kernel: its objects, its arguments, and the arithmetic that shaders do not have.

#include "tepui/targets/spirv/OpenClNames.h"
#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Expansion.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

#include "llvm/Demangle/Demangle.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::AluFlags;
using tepui::nir::ArgumentFlags;
using tepui::nir::SystemValue;

namespace tepui::spirv {

//===-- Objects -----------------------------------------------------------------------------===//

nir::FuncOp Reader::readProgram(Program &program, const EntryPoint &entry, nir::ShaderOp shader) {
  for (size_t i = 0, firstId = 0; i < program.binary.getNumObjects(); ++i) {
    const Binary &object = program.binary.getObject(i);
    Reader &reader = *program.readers.emplace_back(
        new Reader(object, entry, shader, &program, program.namesInstructions));
    if (!object.isOpenCl || !object.hasWidePointers)
      return reader.unsupported("a kernel that is not for 64-bit OpenCL (spirv64)"), nullptr;
    reader.begin();
    reader.isExact = true;
    reader.firstId = std::exchange(firstId, firstId + object.getBound());
  }
  Reader &reader = *program.readers[entry.object];
  bool isRead = succeeded(reader.readFunctions()) && succeeded(nir::structurize(shader));
  for (std::unique_ptr<Reader> &each : program.readers)
    each->globalsEnd->erase();
  nir::FuncOp function = reader.functions.lookup(entry.function);
  if (isRead && !function)
    reader.failUndefined(entry.function);
  return isRead ? function : nullptr;
}

/// The id itself, unless it is imported and another object exports it.
Reader::Definition Reader::resolve(Id id) {
  const Symbol *wanted = program ? binary.findImport(id) : nullptr;
  const Symbol *found = wanted ? program->binary.findExport(wanted->name) : nullptr;
  return found ? Definition(program->readers[found->object].get(), found->id)
               : Definition(this, id);
}

void Reader::failUndefined(Id id) {
  fail("nothing defines '" + llvm::demangle(binary.findImport(id)->name) +
       "'; link the object that does");
}

/// The operation of `_Z10atomic_minPU3AS1Vjj`, which LLVM's SPIR-V back end leaves as a call.
static Op getMangledAtomic(StringRef name) {
  size_t length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length))
    return Op::OpNop;
  bool isSigned = name.ends_with("i") || name.ends_with("l");
  name = name.take_front(length);
  if (!name.consume_front("atomic_") && !name.consume_front("atom_"))
    return Op::OpNop;
  return getAtomicFunction(name, isSigned);
}

/// So it does with `get_image_channel_order`.
static bool isMangledOrder(StringRef name) {
  return name.starts_with("_Z23get_image_channel_order");
}

bool isMangledBuiltin(StringRef name) {
  return getMangledAtomic(name) != Op::OpNop || isMangledOrder(name);
}

bool Reader::readMangledBuiltin(Instruction in) {
  StringRef name = program ? binary.findImport(in[3])->name : "";
  if (isMangledOrder(name)) {
    if (Value image = getImage(in[4]))
      define(in, b.make<nir::ImageInfoOp>(b.getInt(32), nir::ImageInfo::Order, image));
    return true;
  }
  Op op = getMangledAtomic(name);
  if (op == Op::OpNop)
    return false;
  // The same instruction, with no scope and no semantics.
  uint32_t words[] = {uint32_t(op), in[1], in[2], in[4], 0, 0, in[5], in[6], in[5]};
  readMemory({words});
  return true;
}

//===-- The entry point ---------------------------------------------------------------------===//

void Reader::readKernelMode(Instruction in) {
  using Mode = spv::ExecutionMode;
  static constexpr StringLiteral kScalars[] = {"char", "short", "int",   "long",
                                               "half", "float", "double"};
  if (Mode(in[2]) == Mode::LocalSizeHint) {
    SmallVector<int32_t, 3> hint(in.from(3));
    if (hint.size() == 3 && *llvm::min_element(hint) > 0)
      shader.setGroupSizeHint(hint);
  } else if (Mode(in[2]) == Mode::VecTypeHint) {
    if (uint32_t count = in[3] >> 16;
        check((in[3] & 0xffff) < std::size(kScalars), "names no type"))
      shader.setVecTypeHint(
          (kScalars[in[3] & 0xffff] + (count > 1 ? Twine(count) : Twine())).str());
  } else if (Mode(in[2]) == Mode::LocalSize) {
    readExecutionMode(in);
  } else if (Mode(in[2]) != Mode::ContractionOff && Mode(in[2]) != Mode::FPFastMathDefault) {
    unsupported(Twine("in a kernel, the execution mode ") +
                spv::ExecutionModeToString(Mode(in[2])));
  }
}

static bool hasAttribute(const Binary &binary, Id parameter, spv::FunctionParameterAttribute kind) {
  bool has = false;
  binary.forEachDecoration(parameter, [&](const Decoration &decoration) {
    has |= decoration.kind == spv::Decoration::FuncParamAttr && decoration.value == uint32_t(kind);
  });
  return has;
}

/// A structure that is passed by value arrives as a pointer, and the function has a copy of it.
Value Reader::copyByValue(Instruction parameter, Value pointer) {
  const TypeInfo &type = getType(parameter[1]);
  if (!hasAttribute(binary, parameter[2], spv::FunctionParameterAttribute::ByVal) ||
      !check(type.op == Op::OpTypePointer &&
                 nir::getPointerType(pointer).getMode() == nir::Mode::Function,
             "passes something by value that it may not"))
    return pointer;
  const TypeInfo &pointee = getPointee(type);
  uint32_t align = llvm::PowerOf2Ceil(std::max(
      binary.getDecoration(parameter[2], spv::Decoration::Alignment).value_or(1), pointee.align));
  Value copy = createLocal(pointee.type);
  copy.getDefiningOp<nir::VarOp>().setAlign(align);
  if (pointee.size)
    b.make<nir::CopyOp>(copy, pointer, b.i32(pointee.size), align);
  return castPointer(copy, type.type);
}

/// If nothing else writes the copy of a kernel's input or keeps its address, reads the input.
static void readInPlace(BlockArgument input) {
  auto copy = dyn_cast<nir::CopyOp>(*input.user_begin());
  SmallVector<Value> pointers = {copy.getTarget()};
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (OpOperand &use : pointers[next].getUses()) {
      Operation *user = use.getOwner();
      if (isa<nir::DerefOp, nir::PtrOffsetOp, nir::PtrCastOp>(user)) {
        auto type = dyn_cast<nir::PointerType>(user->getResult(0).getType());
        if (!type || type.getMode() != nir::Mode::Function)
          return;
        pointers.push_back(user->getResult(0));
      } else if (user != copy && !isa<nir::LoadOp>(user) &&
                 !(isa<nir::CopyOp>(user) && use.getOperandNumber() == 1)) {
        return;
      }
    }
  }
  if (nir::getPointerType(input).getPointee() != nir::getPointerType(pointers[0]).getPointee())
    return;
  for (Value pointer : llvm::drop_begin(pointers))
    pointer.setType(
        nir::PointerType::get(nir::getPointerType(pointer).getPointee(), nir::Mode::KernelInput));
  copy.erase();
  pointers[0].replaceAllUsesWith(input);
  pointers[0].getDefiningOp()->erase();
}

/// One item of a string such as `kernel_arg_type.saxpy.float,float*,`.
static StringRef getArgumentText(const Binary &binary, const Twine &prefix, unsigned index) {
  std::string start = prefix.str();
  for (StringRef text : binary.argumentStrings) {
    if (!text.consume_front(start))
      continue;
    while (index--)
      text = text.split(',').second;
    return text.split(',').first;
  }
  return {};
}

Value Reader::readArgument(Instruction parameter, BlockArgument inner) {
  using Attribute = spv::FunctionParameterAttribute;
  const TypeInfo *type = &getType(parameter[1]);
  unsigned index = inner.getArgNumber();
  uint32_t align = type->align;
  auto pointer = dyn_cast<nir::PointerType>(inner.getType());
  if (pointer && hasAttribute(binary, parameter[2], Attribute::ByVal)) {
    type = &getPointee(*type);
    align = llvm::PowerOf2Ceil(std::max(
        binary.getDecoration(parameter[2], spv::Decoration::Alignment).value_or(1), type->align));
    inner.setType(nir::PointerType::get(pointer.getPointee(), nir::Mode::KernelInput));
    if (!inner.use_empty())
      readInPlace(inner);
  }

  StringRef qualifiers = getArgumentText(binary, "kernel_arg_type_qual." + entry.name + ".", index);
  ArgumentFlags flags = ArgumentFlags::None;
  auto setIf = [&](bool condition, ArgumentFlags flag) { flags |= condition ? flag : flags; };
  setIf(qualifiers.contains("const"), ArgumentFlags::Const);
  setIf(qualifiers.contains("restrict") || hasAttribute(binary, parameter[2], Attribute::NoAlias),
        ArgumentFlags::Restrict);
  setIf(qualifiers.contains("volatile"), ArgumentFlags::Volatile);
  if (type->op == Op::OpTypeImage) {
    auto access = spv::AccessQualifier(binary.getDefinition(type->id)[9]);
    setIf(access != spv::AccessQualifier::WriteOnly, ArgumentFlags::Read);
    setIf(access != spv::AccessQualifier::ReadOnly, ArgumentFlags::Write);
  }
  auto optional = [&](StringRef text) {
    return text.empty() ? nullptr : rewriter.getStringAttr(text);
  };
  return makeChecked<nir::ArgumentOp>(
      inner.getType(), index, optional(binary.getName(parameter[2])),
      optional(getArgumentText(binary, "kernel_arg_type." + entry.name + ".", index)), type->size,
      align, flags);
}

LogicalResult Reader::callKernel(nir::FuncOp function) {
  b.loc = noLine;
  rewriter.setInsertionPointToEnd(shader.getBody());
  for (Instruction mode : binary.executionModes)
    if (mode[1] == entry.function)
      readKernelMode(enter(mode));
  Leaves arguments;
  for (current = binary.getDefinition(entry.function); current.getOp() != Op::OpLabel && !failed;
       current = binary.getNext(current)) {
    if (current.getOp() != Op::OpFunctionParameter)
      continue;
    Type type = getType(current[1]).type;
    if (check(type && nir::isValueType(type) && !nir::getScalarType(type).isInteger(1),
              "has a type that no kernel can be given"))
      arguments.push_back(
          readArgument(current, function.getRegion().getArgument(arguments.size())));
  }
  function.setType(
      rewriter.getFunctionType(ValueRange(arguments).getTypes(), function.getType().getResults()));
  nir::CallOp::create(rewriter, b.loc, function.getType().getResults(),
                      FlatSymbolRefAttr::get(function.getSymNameAttr()), arguments);
  b.make<nir::ReturnOp>(ValueRange());
  return failure(failed);
}

Value Reader::readWorkItem(SystemValue kind, const Pointer &pointer) {
  Value value = b.systemValue(kind);
  auto builtIn =
      spv::BuiltIn(binary.getDecoration(pointer.variable, spv::Decoration::BuiltIn).value_or(0));
  if (!pointer.indices.empty()) {
    value = b.extractAt(value, use(pointer.indices.back()));
  } else if (builtIn == spv::BuiltIn::SubgroupSize) {
    // The last sub-group may not be full.
    Value earlier = b.imul(b.systemValue(SystemValue::SubgroupId), value);
    value = b.umin(value, b.isub(countWorkItems(b), earlier));
  } else if (builtIn == spv::BuiltIn::GlobalLinearId) {
    Value id = b.isub(value, b.systemValue(SystemValue::GlobalOffset));
    Value size = b.systemValue(SystemValue::GlobalSize);
    value = b.extract(id, 2);
    for (unsigned i : {1, 0})
      value = b.iadd(b.imul(value, b.extract(size, i)), b.extract(id, i));
  }
  Type scalar = nir::getScalarType(pointer.pointee);
  return isa<IntegerType>(scalar) ? b.convert(Alu::U2U, scalar, value) : value;
}

//===-- Arithmetic --------------------------------------------------------------------------===//

/// A conversion with a rounding mode or saturation. Gives null for any other instruction.
Value Reader::readKernelConversion(Instruction in) {
  Op op = in.getOp();
  if (op < Op::OpConvertFToU || op > Op::OpSatConvertUToS ||
      (op > Op::OpFConvert && op < Op::OpSatConvertSToU))
    return {};
  std::optional<uint32_t> rounding = binary.getDecoration(in[2], spv::Decoration::FPRoundingMode);
  bool saturates = binary.getDecoration(in[2], spv::Decoration::SaturatedConversion).has_value();
  Type type = getNumericType(in[1]), scalar = nir::getScalarType(type);
  bool fromFloat = op <= Op::OpConvertFToS || op == Op::OpFConvert;
  bool toFloat = op == Op::OpConvertSToF || op == Op::OpConvertUToF || op == Op::OpFConvert;
  Value x = getNumbers(in[3], nir::getNumComponents(type), fromFloat);
  if (!check(nir::isFloat(type) == toFloat, "has the wrong result type"))
    return x;
  AluFlags saturation = saturates ? AluFlags::Saturate : AluFlags::None;
  unsigned width = nir::getWidth(type);

  if (toFloat) {
    Alu opcode = fromFloat ? Alu::F2F : op == Op::OpConvertSToF ? Alu::I2F : Alu::U2F;
    if (rounding)
      b.exactness = AluFlags::Exact;
    return b.convert(opcode, scalar, x, getRounding(rounding.value_or(0)));
  }
  if (fromFloat) {
    static constexpr Alu kRounders[] = {Alu::FRound, Alu::FTrunc, Alu::FCeil, Alu::FFloor};
    if (rounding && kRounders[*rounding & 3] != Alu::FTrunc)
      x = b.apply(kRounders[*rounding & 3], {x});
    return b.convert(op == Op::OpConvertFToS ? Alu::F2I : Alu::F2U, scalar, x, saturation);
  }
  bool narrows = width < nir::getWidth(x);
  if (op == Op::OpSatConvertSToU)
    return b.convert(Alu::U2U, scalar, b.imax(x, 0), narrows ? AluFlags::Saturate : AluFlags::None);
  if (op == Op::OpSatConvertUToS)
    return b.convert(Alu::U2U, scalar,
                     width > nir::getWidth(x) ? x : b.umin(x, llvm::maxIntN(width)));
  return b.convert(op == Op::OpSConvert ? Alu::I2I : Alu::U2U, scalar, x,
                   narrows ? saturation : AluFlags::None);
}

/// Gives null for an instruction that is not one of these.
Value Reader::readClassification(Instruction in) {
  switch (in.getOp()) {
  case Op::OpIsFinite: {
    Value x = getFloats(in[3]);
    return b.flt(b.fabs(x), INFINITY);
  }
  case Op::OpIsNormal: {
    // By its bits, since a comparison may take a subnormal for zero.
    Value x = toBits(b, getFloats(in[3]));
    nir::FloatFormat format(nir::getWidth(x));
    uint64_t top = llvm::maxUIntN(format.exponent);
    return b.ult(b.isub(b.iand(b.ushr(x, format.fraction), top), 1), top - 1);
  }
  case Op::OpSignBitSet:
    return b.ilt(toBits(b, getFloats(in[3])), 0);
  case Op::OpOrdered:
  case Op::OpUnordered: {
    Value x = getFloats(in[3]), first = b.fisnan(x);
    Value either = b.ior(first, b.fisnan(getValue(in[4], x.getType())));
    return in.getOp() == Op::OpOrdered ? b.inot(either) : either;
  }
  default:
    return {};
  }
}

bool Reader::readKernelInstruction(Instruction in) {
  Value result = readKernelConversion(in);
  if (result || (result = readClassification(in)) || (result = readRemainder(in)) ||
      (result = readGroupFunction(in)))
    define(in, result);
  return result || readKernelMemory(in) || readKernelImageOp(in);
}

} // namespace tepui::spirv
