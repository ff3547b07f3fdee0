// Lists every form that the ops of Alu.def can take.

#include "tepui/execution/generator/Random.h"
#include "tepui/test/execution/checker/Formula.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::AluFlags;

namespace tepui::execution {

/// The ops whose result an implementation need only approach.
static bool isApproximate(Alu opcode) {
  return (opcode >= Alu::FRcp && opcode <= Alu::FTanh) ||
         (opcode >= Alu::UnpackUnorm2x16 && opcode <= Alu::UnpackSnorm4x8) ||
         llvm::is_contained({Alu::FDiv, Alu::FMod, Alu::FRem, Alu::FPow, Alu::FAtan2, Alu::FMad,
                             Alu::FFma, Alu::FLerp, Alu::FDot},
                            opcode);
}

/// The scalar types that a letter of a signature allows.
static SmallVector<Type> getTypes(Builder b, char letter) {
  SmallVector<Type> floats = {b.getF16Type(), b.getF32Type(), b.getF64Type()};
  SmallVector<Type> integers = {b.getI1Type(), b.getI8Type(), b.getI16Type(), b.getI32Type(),
                                b.getI64Type()};
  switch (llvm::toLower(letter)) {
  case 'f':
    return floats;
  case 'i':
    return integers;
  case 'a':
    return llvm::to_vector(llvm::concat<Type>(floats, integers));
  default:
    return {letter == 's' ? floats[1] : integers[letter == 'b' ? 0 : 3]};
  }
}

std::vector<Form> getForms(Builder b, Alu opcode) {
  const nir::AluInfo &info = nir::getInfo(opcode);
  char letter = info.args[opcode == Alu::Select].letter;
  std::vector<Form> forms;
  auto add = [&](Type from, Type to, unsigned count) {
    auto getType = [&](nir::AluInfo::Slot slot, Type scalar) {
      return nir::getVectorType(scalar, llvm::isDigit(slot.count) ? slot.count - '0' : count);
    };
    Form form{opcode, {}, getType(info.result, to)};
    for (nir::AluInfo::Slot slot : ArrayRef(info.args).take_front(info.arity))
      form.arguments.push_back(
          getType(slot, slot.letter == letter ? from : getTypes(b, slot.letter)[0]));
    if (opcode == Alu::Bitcast) {
      unsigned bits = nir::getWidth(from) * count, width = nir::getWidth(to);
      if (bits % width || bits / width > 4 || width == 1 || nir::getWidth(from) == 1)
        return;
      form.result = nir::getVectorType(to, bits / width);
    }
    forms.push_back(form);
  };
  bool converts = llvm::isUpper(info.result.letter);
  for (Type from : getTypes(b, letter))
    for (Type to : info.result.letter == letter && !converts ? SmallVector<Type>{from}
                                                             : getTypes(b, info.result.letter))
      for (unsigned count : {1, 2, 4})
        if (count == 1 || (count == 2 && !llvm::isDigit(info.args[0].count)) ||
            info.args[0].count == '*')
          add(from, to, count);

  // No front end converts to booleans, or needs more arithmetic on them than this.
  bool takesBooleans = llvm::is_contained(
      {Alu::IEq,  Alu::INe,  Alu::INot, Alu::IAnd, Alu::IOr,  Alu::IXor, Alu::Select,
       Alu::U2U,  Alu::U2F,  Alu::IAdd, Alu::ISub, Alu::IMul, Alu::IMin, Alu::IMax,
       Alu::UMin, Alu::UMax, Alu::INeg, Alu::IAbs, Alu::IShl, Alu::IShr, Alu::UShr},
      opcode);
  // Kernels get these on doubles from their library, and shaders do not have them.
  bool isTranscendental = (opcode >= Alu::FExp2 && opcode <= Alu::FTanh) || opcode == Alu::FPow ||
                          opcode == Alu::FAtan2;
  llvm::erase_if(forms, [&](const Form &form) {
    if (isTranscendental)
      return nir::getWidth(form.result) == 64;
    return (!takesBooleans && nir::getWidth(form.arguments[0]) == 1) ||
           (converts && nir::getWidth(form.result) == 1);
  });
  return forms;
}

static SmallVector<AluFlags> getFlags(const Form &form) {
  if (form.opcode == Alu::I2I || form.opcode == Alu::U2U)
    return {AluFlags::None, AluFlags::Saturate};
  if (!nir::isFloat(form.result) && llvm::none_of(form.arguments, nir::isFloat))
    return {AluFlags::None};
  SmallVector<AluFlags> flags = {AluFlags::None, AluFlags::Exact};
  if (form.opcode >= Alu::F2F && form.opcode <= Alu::U2F)
    for (AluFlags rounding : {AluFlags::Rtz, AluFlags::Rtp, AluFlags::Rtn})
      flags.push_back(AluFlags::Exact | rounding);
  if (form.opcode == Alu::F2I || form.opcode == Alu::F2U)
    flags.push_back(AluFlags::Exact | AluFlags::Saturate);
  return flags;
}

/// Lowerings and rules have cases for a constant second operand, and division has many.
static std::vector<std::optional<uint64_t>> getConstants(const Form &form, Random &random) {
  std::vector<std::optional<uint64_t>> constants = {std::nullopt};
  if (form.arguments.size() < 2 || !nir::isScalar(form.arguments[1]) ||
      nir::isFloat(form.arguments[1]))
    return constants;
  nir::Shape shape = nir::getShape(form.arguments[1]);
  bool divides = form.opcode >= Alu::IDiv && form.opcode <= Alu::UMod;
  if (divides)
    llvm::append_range(constants, llvm::drop_begin(getEdgeValues(shape)));
  for (unsigned count = divides ? 12 : 3; count--;)
    constants.push_back(random.scalar(shape));
  return constants;
}

void checkArithmetic(Harness &harness, MLIRContext &context, uint64_t seed, Tally &tally) {
  Random random(seed);
  auto checkForm = [&](const Form &form, AluFlags flags, std::optional<uint64_t> constant) {
    Formula formula{form.arguments};
    formula.isExact =
        bitEnumContainsAny(flags, AluFlags::Exact)
            ? !isApproximate(form.opcode)
            : !nir::isFloat(form.result) && llvm::none_of(form.arguments, nir::isFloat);
    if (constant)
      formula.arguments.erase(formula.arguments.begin() + 1);
    formula.isRemainder = form.opcode == Alu::FMod || form.opcode == Alu::FRem;
    formula.build = [&](OpBuilder &b, ArrayRef<Value> values) -> Value {
      SmallVector<Value> args(values);
      if (constant)
        args.insert(args.begin() + 1,
                    nir::ConstOp::create(b, b.getUnknownLoc(), form.arguments[1], *constant));
      return nir::AluOp::create(b, b.getUnknownLoc(), form.opcode, form.result, args, flags);
    };
    Outcome outcome = check(harness, context, formula, random.bits());
    if (harness.changed || !outcome.passed())
      tally.add(llvm::formatv("{0} {1} {2} -> {3}{4}", nir::getInfo(form.opcode).getMnemonic(),
                              stringifyAluFlags(flags), form.arguments[form.opcode == Alu::Select],
                              form.result, constant ? " by " + llvm::utohexstr(*constant) : ""),
                outcome);
  };
  for (unsigned opcode = 0; opcode < nir::kNumAlu; ++opcode)
    for (const Form &form : getForms(Builder(&context), Alu(opcode)))
      for (AluFlags flags : getFlags(form))
        for (std::optional<uint64_t> constant : getConstants(form, random))
          checkForm(form, flags, constant);
}

} // namespace tepui::execution
