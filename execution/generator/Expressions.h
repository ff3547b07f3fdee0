// Random values: the arithmetic of a generated program.

#ifndef TEPUI_EXECUTION_GENERATOR_EXPRESSIONS_H
#define TEPUI_EXECUTION_GENERATOR_EXPRESSIONS_H

#include "tepui/dialects/nir/Ops.h"
#include "tepui/execution/generator/Random.h"

#include "mlir/IR/BuiltinOps.h"

namespace tepui::execution {

/// Builds ops as they are asked for, without folding, so that the compiler has work to do.
///
/// Floats stay comparable to the bit in two ways. Those in `values` meet only exact ops that IEEE
/// 754 rounds correctly, and their NaNs are replaced before their bits can be seen. Ops that are
/// not exact get small integers, which no legal rewrite can round differently.
class Expressions {
public:
  Expressions(mlir::MLIRContext &context, Random &random);

  /// Keeps subnormal floats of 32 bits from arithmetic.
  void avoidSubnormals() { avoidsSubnormals = true; }

  /// Adds a compute shader, and builds in it from then on.
  void startShader(mlir::ModuleOp module, int32_t groupSize);

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, builder.getUnknownLoc(), std::forward<Args>(args)...);
  }
  mlir::Value constant(mlir::Type type, uint64_t bits);
  mlir::Value word(uint32_t bits) { return constant(builder.getI32Type(), bits); }
  mlir::Value apply(nir::Alu opcode, llvm::ArrayRef<mlir::Value> args, mlir::Type type = {});
  mlir::Value extract(mlir::Value value, unsigned index);

  mlir::Type pickScalarType();
  mlir::Type pickType();
  /// A known value of a type, or a new one made from others.
  mlir::Value pick(mlir::Type type);
  llvm::SmallVector<mlir::Value> pickAll(mlir::TypeRange types);
  /// An `i32` below `limit`.
  mlir::Value pickIndex(uint32_t limit);
  /// Adds a new value to `values`.
  void compute();

  /// The same value, but zero for a NaN.
  mlir::Value withoutNan(mlir::Value value);
  /// An `i32` that depends on every bit of a value.
  mlir::Value digest(mlir::Value value);

  mlir::OpBuilder builder;
  /// What the insertion point can use, the newest last.
  std::vector<mlir::Value> values;
  /// That of the loop around the insertion point, or null.
  mlir::Value innermostCounter;
  Random &random;

private:
  mlir::Value convert(mlir::Value scalar, mlir::Type to);
  mlir::Value pickHidden(uint32_t bits);
  mlir::Value withoutSubnormal(mlir::Value value);
  mlir::Value computeInteger(mlir::Type type);
  mlir::Value computeConversion(mlir::Type type);
  mlir::Value computeExactFloat(mlir::Type type);
  mlir::Value pickSmallLeaf(mlir::Type type);
  mlir::Value computeSmallFloat(mlir::Type type, unsigned depth);
  mlir::Value compareSmallFloats(mlir::Type type, unsigned depth);
  mlir::Value computeInexact(mlir::Type type);

  /// Each program has some of the scalar types.
  std::vector<mlir::Type> scalarTypes;
  /// The parts of the inexact expression that is being built, by their depth.
  std::array<std::vector<mlir::Value>, 4> smallFloats;
  bool avoidsSubnormals = false;
  nir::AluFlags floatFlags = nir::AluFlags::Exact;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_GENERATOR_EXPRESSIONS_H
