// One walk in program order that numbers values and rewrites arithmetic. Use counts stay right
// throughout, as what dies is taken away at once.

#ifndef TEPUI_TRANSFORMS_R600_SIMPLIFIER_H
#define TEPUI_TRANSFORMS_R600_SIMPLIFIER_H

#include "tepui/dialects/r600/Model.h"
#include "tepui/dialects/r600/Ops.h"
#include "tepui/transforms/nir/Walk.h"

namespace tepui::r600 {

/// The sign goes into the modifier, so that a number and its negative share a literal.
inline Arg getLiteral(float real) {
  Arg arg = Arg::literal(llvm::bit_cast<uint32_t>(real) & ~kSignBit);
  arg.negate = std::signbit(real);
  return arg;
}

inline std::optional<float> getReal(const Arg &arg) {
  if (arg.kind != Source::Literal)
    return std::nullopt;
  uint32_t bits = arg.absolute ? arg.bits & ~kSignBit : arg.bits;
  return llvm::bit_cast<float>(arg.negate ? bits ^ kSignBit : bits);
}

inline Arg negateIf(bool negates, Arg arg) {
  arg.negate ^= negates && arg.kind != Source::None;
  return arg;
}

/// Apart from their signs.
inline bool isSame(const Arg &a, const Arg &b) {
  return a.value == b.value && a.kind == b.kind && a.bits == b.bits && a.channel == b.channel &&
         a.absolute == b.absolute;
}

inline bool isAlu(mlir::Operation *op, AluOpcode opcode) {
  return llvm::isa_and_nonnull<AluOp>(op) && getInstruction(op).getAlu() == opcode;
}

/// The ALU op in the block of `user` that gives `arg` as its one result, and uses no state.
AluOp getProducer(const Arg &arg, mlir::Operation *user);

/// A sum with a greater constant is not taken apart, and none is made: people add such numbers in
/// order to round, and they would swallow the other terms.
inline constexpr float kMaxAddend = 4096;

/// a * b + c, which stands for ADD, MUL_IEEE and MULADD_IEEE alike. A literal factor is `b`, which
/// is 1.0 in a sum. A product has no `c`.
struct Mad {
  Arg a, b = getLiteral(1), c = {};

  static std::optional<Mad> match(mlir::Operation *op);
  bool isProduct() const { return c.kind == Source::None; }
  bool isSum() const { return b.kind == Source::Literal && b.bits == kFloatOneBits; }
  Mad negated(bool negates = true) const { return {negateIf(negates, a), b, negateIf(negates, c)}; }
};

/// When a value can be ready, if a group held any number of instructions.
struct Timing {
  /// After one more term, whose factors are ready at `ready`.
  Timing append(uint32_t ready, const Mad &term, const Chip &chip) const;

  uint32_t depth = 0;
  /// The terms that can share its group as a dot product, and the constants that they read.
  uint32_t lanes = 0;
  BoundedSet<2> halves;
};

class Simplifier {
public:
  explicit Simplifier(ShaderOp shader) : chip(shader.getChip()) {}
  void simplify(mlir::Block &block);

  /// What gives `arg` to `user`, with the sign, if it may be rewritten.
  std::optional<Mad> getInexact(const Arg &arg, mlir::Operation *user) const;
  Timing getTiming(const Arg &arg) const;
  Timing findTiming(mlir::Operation *op) const;
  uint32_t getDepth(const Arg &arg) const { return getTiming(arg).depth; }

  /// These two fail if no instruction takes such sources.
  bool rewrite(AluOp op, AluOpcode opcode, llvm::ArrayRef<Arg> args);
  bool rewrite(AluOp op, const Mad &mad);
  /// Finds the value or computes it before `op`.
  Arg compute(AluOp op, AluOpcode opcode, llvm::ArrayRef<Arg> args);
  Arg compute(AluOp op, const Mad &mad);
  bool isKnown(AluOp op, AluOpcode opcode, llvm::ArrayRef<Arg> args);
  void replace(AluOp op, mlir::Value value);

  const Chip &chip;
  /// The block has so much work that slots count for more than the length of chains.
  bool isDense = false;
  /// An op has moved above others like it, which another walk would find.
  bool hasHoisted = false;

private:
  struct Found {
    uint64_t key;
    mlir::Operation *op = nullptr;
    bool isNegated = false;
  };
  /// Looks for an op of the kind of `user` that `user` can use in place of this instruction.
  Found find(const Instruction &instruction, mlir::ValueRange operands, mlir::Operation *user);
  bool hoist(mlir::Operation *op, mlir::Operation *user);
  const Timing *lookUpTiming(mlir::Operation *op) const;
  void addTiming(mlir::Operation *op);
  void release(mlir::Operation *op);
  void number(mlir::Operation *op);
  void visit(AluOp op);

  /// By hash: the last such op, and the first that is in a construct.
  llvm::DenseMap<uint64_t, mlir::Operation *> known, nested;
  /// By the number of an instruction, if the entry names its op.
  llvm::SmallVector<std::pair<mlir::Operation *, Timing>, 0> timings;
  /// Tables may still point to them, and new ops are made from them.
  nir::DeadOps dead;
  /// Nothing starts before the last construct ends.
  uint32_t floor = 0, deepest = 0;
  /// What leaves a construct takes a register throughout it.
  unsigned hoistsLeft = 96;
};

/// The rules. Each may rewrite or replace the op.
void simplifyMad(Simplifier &simplifier, AluOp op);
void simplifyOther(Simplifier &simplifier, AluOp op);
void simplifyComparison(Simplifier &simplifier, AluOp op);
void simplifyInteger(Simplifier &simplifier, AluOp op);
/// For the last op of a sum.
void orderSum(Simplifier &simplifier, AluOp op);

/// Gives the users of MOV(-x) that can take a sign x itself.
void propagateSign(AluOp move);
/// Folds an op that only negates, scales or clamps into the one before.
void foldModifiers(AluOp op);

} // namespace tepui::r600

#endif
