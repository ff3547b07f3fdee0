// Selects the instructions for scalar arithmetic, and folds comparisons into what they decide.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/dialects/r600/Model.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::r600 {
namespace {

using O = AluOpcode;

/// The ops that are one instruction, with the same operands.
std::optional<O> getInstructionFor(Alu opcode) {
  switch (opcode) {
    // clang-format off
  case Alu::FFloor: return O::FLOOR;
  case Alu::FCeil: return O::CEIL;
  case Alu::FTrunc: return O::TRUNC;
  case Alu::FRound: return O::RNDNE;
  case Alu::FFract: return O::FRACT;
  case Alu::FRcp: return O::RECIP_IEEE;
  case Alu::FSqrt: return O::SQRT_IEEE;
  case Alu::FRsq: return O::RECIPSQRT_IEEE;
  case Alu::FExp2: return O::EXP_IEEE;
  case Alu::FLog2: return O::LOG_IEEE;
  case Alu::FAdd: return O::ADD;
  case Alu::FMul: return O::MUL_IEEE;
  case Alu::FMin: return O::MIN_DX10;
  case Alu::FMax: return O::MAX_DX10;
  case Alu::FMad: return O::MULADD_IEEE;
  case Alu::INot: return O::NOT_INT;
  case Alu::IAdd: return O::ADD_INT;
  case Alu::ISub: return O::SUB_INT;
  case Alu::IMul: return O::MULLO_INT;
  case Alu::IMin: return O::MIN_INT;
  case Alu::IMax: return O::MAX_INT;
  case Alu::UMin: return O::MIN_UINT;
  case Alu::UMax: return O::MAX_UINT;
  case Alu::IAnd: return O::AND_INT;
  case Alu::IOr: return O::OR_INT;
  case Alu::IXor: return O::XOR_INT;
  case Alu::IShl: return O::LSHL_INT;
  case Alu::IShr: return O::ASHR_INT;
  case Alu::UShr: return O::LSHR_INT;
  case Alu::IMulHigh: return O::MULHI_INT;
  case Alu::UMulHigh: return O::MULHI_UINT;
  case Alu::UAddCarry: return O::ADDC_UINT;
  case Alu::USubBorrow: return O::SUBB_UINT;
  case Alu::BitCount: return O::BCNT_INT;
  case Alu::BitReverse: return O::BFREV_INT;
  case Alu::FindLsb: return O::FFBL_INT;
  case Alu::I2F: return O::INT_TO_FLT;
  case Alu::U2F: return O::UINT_TO_FLT;
  case Alu::Half2F: return O::FLT16_TO_FLT32;
  case Alu::F2Half: return O::FLT32_TO_FLT16;
  default: return std::nullopt;
    // clang-format on
  }
}

/// A comparison in each of its forms. The hardware has "greater" where nir has "less".
struct Comparison {
  Alu source;
  O mask, predicate, kill;
  /// The mask of the opposite comparison; of an order, with the operands swapped.
  O opposite = O::NOP;
  /// The form that gives 1.0 and 0.0.
  O real = O::NOP;
  /// The select that compares its first source with zero.
  O select = O::NOP;
};

constexpr Comparison kComparisons[] = {
    {Alu::FEq, O::SETE_DX10, O::PRED_SETE, O::KILLE, O::SETNE_DX10, O::SETE, O::CNDE},
    {Alu::FNe, O::SETNE_DX10, O::PRED_SETNE, O::KILLNE, O::SETE_DX10, O::SETNE},
    {Alu::FLt, O::SETGT_DX10, O::PRED_SETGT, O::KILLGT, O::NOP, O::SETGT, O::CNDGT},
    {Alu::FGe, O::SETGE_DX10, O::PRED_SETGE, O::KILLGE, O::NOP, O::SETGE, O::CNDGE},
    {Alu::IEq, O::SETE_INT, O::PRED_SETE_INT, O::KILLE_INT, O::SETNE_INT, O::NOP, O::CNDE_INT},
    {Alu::INe, O::SETNE_INT, O::PRED_SETNE_INT, O::KILLNE_INT, O::SETE_INT},
    {Alu::ILt, O::SETGT_INT, O::PRED_SETGT_INT, O::KILLGT_INT, O::SETGE_INT, O::NOP, O::CNDGT_INT},
    {Alu::IGe, O::SETGE_INT, O::PRED_SETGE_INT, O::KILLGE_INT, O::SETGT_INT, O::NOP, O::CNDGE_INT},
    {Alu::ULt, O::SETGT_UINT, O::PRED_SETGT_UINT, O::KILLGT_UINT, O::SETGE_UINT},
    {Alu::UGe, O::SETGE_UINT, O::PRED_SETGE_UINT, O::KILLGE_UINT, O::SETGT_UINT},
};

const Comparison &getForms(O mask) {
  return *llvm::find_if(kComparisons, [&](const Comparison &one) { return one.mask == mask; });
}

std::optional<Condition> getComparison(Emitter &e, nir::AluOp op) {
  for (const Comparison &forms : kComparisons) {
    if (forms.source != op.getOpcode())
      continue;
    // True is -1 as a signed number, and the greatest as an unsigned one, as it is in nir.
    bool swaps = llvm::is_contained({Alu::FLt, Alu::ILt, Alu::ULt}, forms.source);
    return Condition(forms.mask, e.get(op.getOperand(swaps)), e.get(op.getOperand(!swaps)));
  }
  return std::nullopt;
}

Arg negate(Arg arg) {
  arg.negate = !arg.negate;
  return arg;
}

// select(a > 0, b, c) -> CNDGT(a, b, c), and so on
Arg selectOn(Emitter &e, nir::AluOp op) {
  Condition condition(e, op.getOperand(0));
  Arg then = e.get(op.getOperand(1)), otherwise = e.get(op.getOperand(2));
  bool comparesFloats = getInfo(condition.opcode).is(AluInfo::FloatIn);
  // A float instruction might change the bits of an integer.
  if (!comparesFloats || op.getType().isF32()) {
    if (comparesFloats && getForms(condition.opcode).real != O::NOP && then.is(kFloatOneBits) &&
        otherwise.is(0))
      return e.alu(getForms(condition.opcode).real, {condition.left, condition.right});
    if (comparesFloats && condition.left.is(0))
      condition = {condition.opcode, negate(condition.right), condition.left};
    bool isInverted = (getForms(condition.opcode).select == O::NOP || !condition.right.is(0)) &&
                      condition.invert();
    if (O opcode = getForms(condition.opcode).select;
        opcode != O::NOP && condition.right.is(0) && !condition.left.absolute)
      return e.alu(opcode,
                   {condition.left, isInverted ? otherwise : then, isInverted ? then : otherwise});
  }
  return e.alu(O::CNDE_INT, {e.get(op.getOperand(0)), otherwise, then});
}

Arg dot(Emitter &e, Value left, Value right) {
  Arg sum;
  // The scheduler makes dot products of inexact chains as it sees fit. A row of a uniform matrix is
  // more than a group can read.
  if (Args all = e.getAll({left, right});
      !e.isExact || (all.size() != 8 && !hasInstruction(e.chip, O::DOT_IEEE)) ||
      !ConstantPorts().add(SmallVector<Source, 12>(all.begin(), all.end()))) {
    for (auto [a, b] : llvm::zip(ArrayRef(all).take_front(all.size() / 2),
                                 ArrayRef(all).take_back(all.size() / 2)))
      sum = sum.value ? e.alu(O::MULADD_IEEE, {a, b, sum}) : e.alu(O::MUL_IEEE, {a, b});
    return sum;
  }
  for (unsigned i = 0, count = nir::getNumComponents(left.getType()); i < count;) {
    Args args;
    for (; i < count && args.size() < 8; ++i)
      args.append({e.get(left, i), e.get(right, i)});
    Arg part = e.alu(args.size() == 8  ? O::DOT4_IEEE
                     : args.size() > 2 ? O::DOT_IEEE
                                       : O::MUL_IEEE,
                     args);
    sum = sum.value ? e.alu(O::ADD, {sum, part}) : part;
  }
  return sum;
}

/// Ops that take or give a boolean as a number.
std::optional<Arg> convertBoolean(Emitter &e, nir::AluOp op, Arg a) {
  Alu opcode = op.getOpcode();
  bool takes = op.getOperand(0).getType().isInteger(1), gives = op.getType().isInteger(1);
  if (takes && (opcode == Alu::I2I || opcode == Alu::INeg || (gives && opcode == Alu::U2U)))
    return a;
  if (gives && (opcode == Alu::I2I || opcode == Alu::U2U))
    return e.alu(O::SUB_INT, {Arg::literal(0), e.alu(O::AND_INT, {a, Arg::literal(1)})});
  if (takes && opcode == Alu::U2U)
    return e.alu(O::AND_INT, {a, Arg::literal(1)});
  if (takes && opcode == Alu::U2F) {
    Condition condition(e, op.getOperand(0));
    O real = getForms(condition.opcode).real;
    return real == O::NOP ? e.alu(O::AND_INT, {a, Arg::literal(kFloatOneBits)})
                          : e.alu(real, {condition.left, condition.right});
  }
  bool keepsMasks = (opcode >= Alu::IEq && opcode <= Alu::Select) || opcode == Alu::INot ||
                    (opcode >= Alu::IMin && opcode <= Alu::IXor) || opcode == Alu::I2F;
  if (takes && !keepsMasks)
    e.isUnsupported(nir::getInfo(opcode).getMnemonic() + " of booleans is");
  return std::nullopt;
}

Arg convertScalar(Emitter &e, nir::AluOp op) {
  if (op.getOpcode() == Alu::FDot)
    return dot(e, op.getOperand(0), op.getOperand(1));
  Args args = e.getAll(op.getArgs());
  Arg a = args[0];
  if (std::optional<Arg> result = convertBoolean(e, op, a))
    return *result;
  if (std::optional<O> opcode = getInstructionFor(op.getOpcode()))
    return e.alu(*opcode, args);
  if (std::optional<Condition> condition = getComparison(e, op))
    return e.alu(condition->opcode, {condition->left, condition->right});

  switch (op.getOpcode()) {
  case Alu::Bitcast:
  case Alu::F2F:
  case Alu::I2I:
  case Alu::U2U:
    return a;
  case Alu::FNeg:
    return negate(a);
  case Alu::FAbs:
    a.negate = false, a.absolute = true;
    return a;
  case Alu::FSat: {
    Instruction move(O::MOV);
    move.clamp = 1;
    return e.alu(move, a);
  }
  case Alu::FSub:
    return e.alu(O::ADD, {a, negate(args[1])});
  case Alu::FFma:
    if (!hasInstruction(e.chip, O::FMA))
      e.lacks("fused multiply-add");
    return e.alu(O::FMA, args);
  case Alu::INeg:
    return e.alu(O::SUB_INT, {Arg::literal(0), a});
  case Alu::Select:
    return selectOn(e, op);
  // On Evergreen, these two round by a mode that the driver sets.
  case Alu::F2I:
  case Alu::F2U: {
    bool isWhole = llvm::any_of(std::array{Alu::FFloor, Alu::FCeil, Alu::FRound}, [&](Alu rounds) {
      return nir::matchAlu(op.getOperand(0), rounds);
    });
    return e.alu(op.getOpcode() == Alu::F2I ? O::FLT_TO_INT : O::FLT_TO_UINT,
                 isWhole || e.chip.generation != Generation::Evergreen ? a : e.alu(O::TRUNC, a));
  }
  // The instructions count from the top, and give -1 if there is no such bit.
  case Alu::UFindMsb:
  case Alu::IFindMsb: {
    Arg above = e.alu(op.getOpcode() == Alu::UFindMsb ? O::FFBH_UINT : O::FFBH_INT, a);
    return e.alu(O::CNDGE_INT, {above, e.alu(O::SUB_INT, {Arg::literal(31), above}), above});
  }
  // The instructions take the width modulo 32.
  case Alu::UBitExtract:
  case Alu::IBitExtract: {
    Arg field = e.alu(op.getOpcode() == Alu::UBitExtract ? O::BFE_UINT : O::BFE_INT, args);
    if (args[2].kind == Source::Literal)
      return args[2].bits < 32 ? field : a;
    return e.alu(O::CNDE_INT, {e.alu(O::AND_INT, {args[2], Arg::literal(32)}), field, a});
  }
  default:
    e.isUnsupported(op->getName().getStringRef() + " without a lowering is");
    return a;
  }
}

} // namespace

Condition::Condition(Emitter &emitter, Value condition)
    : Condition(O::SETNE_INT, emitter.get(condition), Arg::literal(0)) {
  auto op = condition.getDefiningOp<nir::AluOp>();
  if (op && op.getOpcode() == Alu::INot)
    *this = {O::SETE_INT, emitter.get(op.getOperand(0)), right};
  else if (op)
    *this = getComparison(emitter, op).value_or(*this);
}

bool Condition::invert() {
  O opposite = getForms(opcode).opposite;
  if (opposite == O::NOP)
    return false;
  if (!getInfo(opcode = opposite).is(AluInfo::Commutes))
    std::swap(left, right);
  return true;
}

Value Condition::emitPredicate(Emitter &emitter) const {
  return emitter.create<AluOp>(getForms(opcode).predicate, emitter.state, {left, right})
      .getResult(0);
}

void Condition::emitKill(Emitter &emitter) const {
  emitter.create<AluOp>(getForms(opcode).kill, {}, {left, right});
  emitter.metadata.kills = true;
}

bool isNativeArithmetic(Alu opcode, Generation generation) {
  if (std::optional<O> instruction = getInstructionFor(opcode))
    return getEncoding(*instruction, generation) >= 0;
  if (llvm::is_contained({Alu::UFindMsb, Alu::IFindMsb, Alu::UBitExtract, Alu::IBitExtract},
                         opcode))
    return generation >= Generation::Evergreen;
  return llvm::is_contained({Alu::FSat, Alu::FSub, Alu::FDot, Alu::INeg}, opcode);
}

void convertArithmetic(Emitter &emitter, nir::AluOp op) {
  llvm::SaveAndRestore exactness(emitter.isExact, op.isExact());
  if (op.getOpcode() == Alu::Bitcast)
    emitter.set(op, emitter.getAll(op.getArgs()));
  else if (isa<VectorType>(op.getType()))
    emitter.isUnsupported(op->getName().getStringRef() + " on vectors is");
  else
    emitter.set(op, convertScalar(emitter, op));
}

} // namespace tepui::r600
