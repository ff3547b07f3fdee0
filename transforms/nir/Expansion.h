// Tables of formulas that stand for arithmetic, and the parts of a float that they work on.

#ifndef TEPUI_TRANSFORMS_NIR_EXPANSION_H
#define TEPUI_TRANSFORMS_NIR_EXPANSION_H

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Patterns.h"

#include <variant>

namespace tepui::nir {

/// How to compute an opcode. The formula takes the op's operands, or one operand and the op for
/// its result type and flags. If the op works on each component, so does the formula. It may
/// give null before it has built anything.
struct Expansion {
  using Value = mlir::Value;
  using Unary = Value (*)(Builder &, Value);
  using Binary = Value (*)(Builder &, Value, Value);
  using Ternary = Value (*)(Builder &, Value, Value, Value);
  using Quaternary = Value (*)(Builder &, Value, Value, Value, Value);
  using Conversion = Value (*)(Builder &, Value, AluOp);

  Alu opcode;
  std::variant<Unary, Binary, Ternary, Quaternary, Conversion> formula;
};

/// Adds the pattern that applies `expansion` to the ops that pass `filter`, if there is one.
void addExpansion(mlir::RewritePatternSet &patterns, const Expansion &expansion, unsigned benefit,
                  AluFilter filter);

/// The value of `op`, from `compute` on the operands of each of its components.
mlir::Value mapComponents(Builder &b, AluOp op,
                          llvm::function_ref<mlir::Value(llvm::ArrayRef<mlir::Value>)> compute);

/// The tables of `nir-lower-alu`.
llvm::ArrayRef<Expansion> getFloatExpansions();
llvm::ArrayRef<Expansion> getIntegerExpansions();
llvm::ArrayRef<Expansion> getConversionExpansions();
/// The basic operations on doubles, in 64-bit integers.
llvm::ArrayRef<Expansion> getSoftFloatExpansions();

/// A `bitcast` as casts of scalars, shifts and ors. Gives null if it is as simple as can be.
mlir::Value expandBitcast(Builder &b, mlir::Value x, AluOp op);
/// A conversion without its rounding mode and saturation. Gives null if it has neither.
mlir::Value expandConversion(Builder &b, mlir::Value x, AluOp op);
/// Signed division and remainder, from unsigned.
mlir::Value expandIdiv(Builder &b, mlir::Value x, mlir::Value y);
mlir::Value expandIrem(Builder &b, mlir::Value x, mlir::Value y);

inline unsigned getWidth(mlir::Value value) { return getWidth(value.getType()); }
inline mlir::Value asInteger(Builder &b, mlir::Value x) { return b.as(b.getInt(getWidth(x)), x); }
inline mlir::Value resize(Builder &b, mlir::Value x, unsigned width, bool isSigned = false) {
  return b.convert(isSigned ? Alu::I2I : Alu::U2U, b.getInt(width), x);
}

/// The 32-bit halves of a 64-bit scalar.
struct Pair {
  mlir::Value low, high;
};
Pair split(Builder &b, mlir::Value x);
mlir::Value join(Builder &b, mlir::Type type, Pair pair);

/// The fields of an IEEE format.
struct FloatFormat {
  explicit FloatFormat(unsigned width)
      : fraction(width == 16   ? 10
                 : width == 32 ? 23
                               : 52),
        exponent(width - 1 - fraction), bias((1 << (exponent - 1)) - 1), place(fraction % 32) {}

  int fraction, exponent, bias;
  /// Where the exponent starts in the top word.
  int place;
};

/// The integer of at most 32 bits that holds a float's sign and exponent.
mlir::Value getTopWord(Builder &b, mlir::Value x);
mlir::Value withTopWord(Builder &b, mlir::Value x, mlir::Value word);
/// For an exponent that a normal number can have.
mlir::Value getPowerOfTwo(Builder &b, mlir::Type type, mlir::Value exponent);
/// Whether the sign is set, even in a zero.
inline mlir::Value hasSign(Builder &b, mlir::Value x) { return b.ilt(getTopWord(b, x), 0); }

} // namespace tepui::nir

#endif
