// Writes calls of OpenCL C's built-in functions as the instructions that SPIR-V has for them.

#include "tepui/targets/opencl/clang/Writer.h"
#include "tepui/targets/spirv/OpenClNames.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace OpenCLLIB;
using tepui::spirv::kFloatFunctions;

namespace tepui::opencl {

static std::optional<uint32_t> getOtherFunction(StringRef name, bool isSigned) {
  return StringSwitch<std::optional<uint32_t>>(name)
      .Case("abs", isSigned ? SAbs : UAbs)
      .Case("abs_diff", isSigned ? SAbs_diff : UAbs_diff)
      .Case("add_sat", isSigned ? SAdd_sat : UAdd_sat)
      .Case("sub_sat", isSigned ? SSub_sat : USub_sat)
      .Case("hadd", isSigned ? SHadd : UHadd)
      .Case("rhadd", isSigned ? SRhadd : URhadd)
      .Case("clamp", isSigned ? SClamp : UClamp)
      .Case("max", isSigned ? SMax : UMax)
      .Case("min", isSigned ? SMin : UMin)
      .Case("mul_hi", isSigned ? SMul_hi : UMul_hi)
      .Case("mad_hi", isSigned ? SMad_hi : UMad_hi)
      .Case("mad_sat", isSigned ? SMad_sat : UMad_sat)
      .Case("mul24", isSigned ? SMul24 : UMul24)
      .Case("mad24", isSigned ? SMad24 : UMad24)
      .Case("upsample", isSigned ? S_Upsample : U_Upsample)
      .Case("clz", Clz)
      .Case("ctz", Ctz)
      .Case("rotate", Rotate)
      .Case("popcount", Popcount)
      .Case("bitselect", Bitselect)
      .Case("select", Select)
      .Case("shuffle", Shuffle)
      .Case("shuffle2", Shuffle2)
      .Case("nan", Nan)
      .Default(std::nullopt);
}

static unsigned countComponents(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// Takes `_rte`, `_rtz`, `_rtp` or `_rtn` off the end of a name.
static std::optional<spv::FPRoundingMode> takeRounding(StringRef &name) {
  for (auto [mode, suffix] : enumerate(std::array<StringRef, 4>{"_rte", "_rtz", "_rtp", "_rtn"}))
    if (name.consume_back(suffix))
      return spv::FPRoundingMode(mode);
  return std::nullopt;
}

Id Writer::emitExtended(Type *type, uint32_t instruction, ArrayRef<Word> operands) {
  Words words = {extendedSet, instruction};
  append_range(words, operands);
  return emit(Op::OpExtInst, type, words);
}

Writer::Result Writer::writeMath(const Builtin &builtin) {
  Type *type = builtin.getType();
  std::optional<uint32_t> instruction;
  if (const auto *found = find(kFloatFunctions, builtin.name);
      found != std::end(kFloatFunctions) && builtin[0]->getType()->isFPOrFPVectorTy())
    instruction = found - kFloatFunctions;
  else if (!(instruction = getOtherFunction(builtin.name, builtin.isSigned)))
    return std::nullopt;

  Words operands;
  for (Value *argument : builtin.call.args()) {
    Type *given = argument->getType();
    bool givesIntegers = instruction == Frexp || instruction == Lgamma_r || instruction == Remquo;
    if (given->isPointerTy())
      operands.push_back(getPointer(argument, givesIntegers ? type->getWithNewType(i32) : type));
    else if (type->isVectorTy() && !given->isVectorTy())
      operands.push_back(emit(Op::OpCompositeConstruct, type->getWithNewType(given),
                              Words(countComponents(type), get(argument))));
    else
      operands.push_back(get(argument));
  }
  return emitExtended(type, *instruction, operands);
}

Writer::Result Writer::writeRelational(const Builtin &builtin) {
  Type *type = builtin[0]->getType();
  if (builtin.name == "dot")
    return emit(type->isVectorTy() ? Op::OpDot : Op::OpFMul, builtin.getType(),
                get(builtin.call.args()));
  if (builtin.name == "any" || builtin.name == "all") {
    Id isSet = emit(Op::OpSLessThan, type->getWithNewType(i1),
                    {get(builtin[0]), get(Constant::getNullValue(type))});
    if (type->isVectorTy())
      isSet = emit(builtin.name == "any" ? Op::OpAny : Op::OpAll, i1, {isSet});
    return fromBoolean(isSet, i32);
  }
  Op op = StringSwitch<Op>(builtin.name)
              .Case("isequal", Op::OpFOrdEqual)
              .Case("isnotequal", Op::OpFUnordNotEqual)
              .Case("isgreater", Op::OpFOrdGreaterThan)
              .Case("isgreaterequal", Op::OpFOrdGreaterThanEqual)
              .Case("isless", Op::OpFOrdLessThan)
              .Case("islessequal", Op::OpFOrdLessThanEqual)
              .Case("islessgreater", Op::OpFOrdNotEqual)
              .Case("isordered", Op::OpOrdered)
              .Case("isunordered", Op::OpUnordered)
              .Case("isfinite", Op::OpIsFinite)
              .Case("isinf", Op::OpIsInf)
              .Case("isnan", Op::OpIsNan)
              .Case("isnormal", Op::OpIsNormal)
              .Case("signbit", Op::OpSignBitSet)
              .Default(Op::OpNop);
  if (op == Op::OpNop)
    return std::nullopt;
  return fromBoolean(emit(op, type->getWithNewType(i1), get(builtin.call.args())),
                     builtin.getType(), type->isVectorTy() ? -1 : 1);
}

// convert_uchar4_sat_rte
Writer::Result Writer::writeConversion(const Builtin &builtin) {
  StringRef name = builtin.name;
  if (!name.consume_front("convert_"))
    return std::nullopt;
  std::optional<spv::FPRoundingMode> rounding = takeRounding(name);
  bool saturates = name.ends_with("_sat"), toSigned = !name.starts_with("u");
  Type *from = builtin[0]->getType(), *to = builtin.getType();
  Id source = get(builtin[0]);
  Op op = builtin.isSigned ? Op::OpSConvert : Op::OpUConvert;
  if (from->isFPOrFPVectorTy())
    op = to->isFPOrFPVectorTy() ? Op::OpFConvert : toSigned ? Op::OpConvertFToS : Op::OpConvertFToU;
  else if (to->isFPOrFPVectorTy())
    op = builtin.isSigned ? Op::OpConvertSToF : Op::OpConvertUToF;
  else if (saturates && builtin.isSigned != toSigned)
    return emit(toSigned ? Op::OpSatConvertUToS : Op::OpSatConvertSToU, to, {source});
  if (from == to)
    return source;
  Id result = emit(op, to, {source});
  if (saturates)
    decorate(result, spv::Decoration::SaturatedConversion);
  if (rounding && (from->isFPOrFPVectorTy() || to->isFPOrFPVectorTy()))
    decorate(result, spv::Decoration::FPRoundingMode, {*rounding});
  return result;
}

// vload4, vloada_half2, vstore_half8_rtz
Writer::Result Writer::writeVectorAccess(const Builtin &builtin) {
  StringRef name = builtin.name;
  bool stores = name.consume_front("vstore");
  if (!stores && !name.consume_front("vload"))
    return std::nullopt;
  std::optional<spv::FPRoundingMode> rounding = takeRounding(name);
  Type *type = stores ? builtin[0]->getType() : builtin.getType();
  bool isAligned = name.consume_front("a"), isHalf = name.starts_with("_half");
  Words operands = get(drop_end(builtin.call.args()));
  operands.push_back(
      getPointer(builtin[builtin.size() - 1],
                 isHalf ? Type::getHalfTy(module.getContext()) : type->getScalarType()));
  uint32_t instruction = !isHalf               ? (stores ? Vstoren : Vloadn)
                         : !type->isVectorTy() ? (stores ? Vstore_half : Vload_half)
                         : isAligned           ? (stores ? Vstorea_halfn : Vloada_halfn)
                                               : (stores ? Vstore_halfn : Vload_halfn);
  if (rounding)
    operands.push_back(*rounding);
  if (!stores && type->isVectorTy())
    operands.push_back(countComponents(type));
  // Each store with a rounding mode follows the one without.
  return emitExtended(builtin.getType(), instruction + bool(rounding), operands);
}

Writer::Result Writer::writeWorkItem(const Builtin &builtin) {
  using spv::BuiltIn;
  BuiltIn kind = StringSwitch<BuiltIn>(builtin.name)
                     .Case("get_work_dim", BuiltIn::WorkDim)
                     .Case("get_global_id", BuiltIn::GlobalInvocationId)
                     .Case("get_global_size", BuiltIn::GlobalSize)
                     .Case("get_global_offset", BuiltIn::GlobalOffset)
                     .Case("get_global_linear_id", BuiltIn::GlobalLinearId)
                     .Case("get_local_id", BuiltIn::LocalInvocationId)
                     .Case("get_local_size", BuiltIn::WorkgroupSize)
                     .Case("get_enqueued_local_size", BuiltIn::EnqueuedWorkgroupSize)
                     .Case("get_local_linear_id", BuiltIn::LocalInvocationIndex)
                     .Case("get_group_id", BuiltIn::WorkgroupId)
                     .Case("get_num_groups", BuiltIn::NumWorkgroups)
                     .Case("get_sub_group_size", BuiltIn::SubgroupSize)
                     .Case("get_max_sub_group_size", BuiltIn::SubgroupMaxSize)
                     .Case("get_num_sub_groups", BuiltIn::NumSubgroups)
                     .Case("get_enqueued_num_sub_groups", BuiltIn::NumEnqueuedSubgroups)
                     .Case("get_sub_group_id", BuiltIn::SubgroupId)
                     .Case("get_sub_group_local_id", BuiltIn::SubgroupLocalInvocationId)
                     .Default(BuiltIn::Max);
  if (kind == BuiltIn::Max)
    return std::nullopt;
  Type *type = builtin.size() ? FixedVectorType::get(i64, 3) : builtin.getType();
  Id all = emit(Op::OpLoad, type, {getSystemVariable(kind, type)});
  if (!builtin.size())
    return all;
  std::optional<uint64_t> axis = getKnown(builtin[0]);
  if (axis && *axis < 3)
    return emit(Op::OpCompositeExtract, i64, {all, *axis});
  // Beyond the third dimension, an id is 0 and a size is 1.
  bool isSize = builtin.name.ends_with("size") || kind == BuiltIn::NumWorkgroups;
  return emit(Op::OpSelect, i64,
              {emit(Op::OpULessThan, i1, {get(builtin[0]), getWord(3)}),
               emit(Op::OpVectorExtractDynamic, i64, {all, get(builtin[0])}),
               get(ConstantInt::get(i64, isSize))});
}

Writer::Result Writer::writeImage(const Builtin &builtin) {
  using Mask = spv::ImageOperandsMask;
  StringRef name = builtin.name;
  bool writes = name.consume_front("write_image");
  if (!writes && !name.consume_front("read_image"))
    return std::nullopt;
  Mask extension = name == "i"    ? Mask::SignExtend
                   : name == "ui" ? Mask::ZeroExtend
                                  : Mask::MaskNone;
  Words operands = get(builtin.call.args());
  if (!writes && builtin[1]->getType()->isTargetExtTy()) {
    Id combined =
        emit(Op::OpSampledImage, declare(Op::OpTypeSampledImage, {getType(builtin[0]->getType())}),
             ArrayRef(operands).take_front(2));
    return emit(Op::OpImageSampleExplicitLod, builtin.getType(),
                {combined, operands[2], Mask::Lod | extension,
                 get(ConstantFP::getZero(Type::getFloatTy(module.getContext())))});
  }
  if (extension != Mask::MaskNone)
    operands.push_back(extension);
  if (!writes)
    return emit(Op::OpImageRead, builtin.getType(), operands);
  return append(Code, Op::OpImageWrite, operands), 0;
}

Writer::Result Writer::writeImageQuery(const Builtin &builtin) {
  StringRef name = builtin.name;
  if (!name.consume_front("get_image_"))
    return std::nullopt;
  // SPIR-V counts from CLK_R and CLK_SNORM_INT8.
  if (bool isOrder = name == "channel_order"; isOrder || name == "channel_data_type")
    return emit(
        Op::OpIAdd, i32,
        {emit(isOrder ? Op::OpImageQueryOrder : Op::OpImageQueryFormat, i32, {get(builtin[0])}),
         getWord(isOrder ? 0x10b0 : 0x10d0)});
  auto *image = cast<TargetExtType>(builtin[0]->getType());
  auto dim = spv::Dim(image->getIntParameter(0));
  unsigned rank = dim == spv::Dim::Buffer ? 1 : unsigned(dim) + 1;
  unsigned count = rank + image->getIntParameter(2);
  Type *scalar = builtin.getType()->getScalarType();
  Type *type = count == 1 ? scalar : FixedVectorType::get(scalar, count);
  Id size = dim == spv::Dim::Buffer
                ? emit(Op::OpImageQuerySize, type, {get(builtin[0])})
                : emit(Op::OpImageQuerySizeLod, type, {get(builtin[0]), getWord(0)});
  if (name == "dim") {
    Words operands = {size, get(Constant::getNullValue(type))};
    append_range(operands, seq(countComponents(builtin.getType())));
    return emit(Op::OpVectorShuffle, builtin.getType(), operands);
  }
  unsigned axis = name == "width" ? 0 : name == "height" ? 1 : count - 1;
  return count == 1 ? size : emit(Op::OpCompositeExtract, scalar, {size, axis});
}

/// What clang calls by a plain name.
Writer::Result Writer::writeUnmangled(const Builtin &builtin) {
  if (builtin.name == "__translate_sampler_initializer") {
    // The bits of CLK_NORMALIZED_COORDS_TRUE, CLK_ADDRESS_… and CLK_FILTER_LINEAR.
    uint64_t bits = getKnown(builtin[0]).value_or(0);
    capabilities.insert(spv::Capability::LiteralSampler);
    return declare(Op::OpConstantSampler, {bits >> 1 & 7, bits & 1, bits >> 5 & 1},
                   getType(builtin.getType()));
  }
  if (is_contained({"__to_global", "__to_local", "__to_private"}, builtin.name))
    return emit(Op::OpGenericCastToPtrExplicit, builtin.getType(),
                {get(builtin[0]), kStorageClasses[builtin.getType()->getPointerAddressSpace()]});
  if (builtin.name != "printf")
    return std::nullopt;
  Words operands;
  // Passing a float as a double would only ask more of the target.
  for (Value *argument : builtin.call.args()) {
    auto *promotion = dyn_cast<FPExtInst>(argument);
    operands.push_back(
        get(promotion && promotion->getSrcTy()->isFloatTy() ? promotion->getOperand(0) : argument));
  }
  return emitExtended(i32, Printf, operands);
}

/// Reads `_Z10atomic_addPU3AS1Vii` as far as the scalar type of its first parameter.
static Builtin demangle(CallInst &call) {
  StringRef text = call.getCalledFunction()->getName().drop_front(2);
  size_t length = 0;
  text.consumeInteger(10, length);
  Builtin builtin{call, text.take_front(length)};
  text = text.substr(length);
  while (!text.empty() && StringRef("PVKrU").contains(text[0])) {
    // A vendor's qualifier is a name, like the function's.
    bool isNamed = text[0] == 'U';
    text = text.drop_front();
    if (isNamed && !text.consumeInteger(10, length))
      text = text.substr(length);
  }
  unsigned count = 1;
  if (text.consume_front("Dv") && !text.consumeInteger(10, count))
    text.consume_front("_");
  LLVMContext &context = call.getContext();
  size_t integer = text.empty() ? StringRef::npos : StringRef("chstijlm").find(text[0]);
  builtin.isSigned = integer % 2 == 0;
  builtin.element = integer != StringRef::npos ? Type::getIntNTy(context, 8 << integer / 2)
                    : text.starts_with("f")    ? Type::getFloatTy(context)
                    : text.starts_with("d")    ? Type::getDoubleTy(context)
                    : text.starts_with("Dh")   ? Type::getHalfTy(context)
                                               : nullptr;
  if (builtin.element && count > 1)
    builtin.element = FixedVectorType::get(builtin.element, count);
  return builtin;
}

Writer::Result Writer::writeBuiltin(CallInst &call) {
  StringRef symbol = call.getCalledFunction()->getName();
  if (!symbol.starts_with("_Z"))
    return writeUnmangled({call, symbol});
  Builtin builtin = demangle(call);
  if (Result result = writeWorkItem(builtin); result || !builtin.size())
    return result;
  for (auto write :
       {&Writer::writeMath, &Writer::writeImage, &Writer::writeConversion, &Writer::writeRelational,
        &Writer::writeVectorAccess, &Writer::writeSynchronization, &Writer::writeAtomic,
        &Writer::writeImageQuery, &Writer::writeCollective})
    if (Result result = (this->*write)(builtin))
      return result;
  return std::nullopt;
}

} // namespace tepui::opencl
