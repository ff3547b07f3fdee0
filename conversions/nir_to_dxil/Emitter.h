// What the patterns of the conversion share.

#ifndef TEPUI_CONVERSIONS_NIR_TO_DXIL_EMITTER_H
#define TEPUI_CONVERSIONS_NIR_TO_DXIL_EMITTER_H

#include "tepui/dialects/dxil/Builder.h"
#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/PatternMatch.h"

namespace tepui::dxil {

using Arguments = llvm::SmallVector<Argument, OperationInfo::maxParameters>;

/// Writes the DXIL for one nir op, in front of it. Scalars have the same types in both dialects;
/// vectors are bridged by `nir.extract` and `nir.vec`, which vanish when both sides are converted.
class Emitter : public Builder {
public:
  Emitter(mlir::PatternRewriter &rewriter, mlir::Operation *op)
      : Builder(rewriter, op->getLoc()), rewriter(rewriter), op(op) {
    rewriter.setInsertionPoint(op);
  }

  mlir::Value getComponent(mlir::Value vector, unsigned index);
  /// Appends the components of `vector`, and then undefined arguments up to `count` in all.
  void appendComponents(Arguments &arguments, mlir::Value vector, unsigned count);
  mlir::Value getFloat(mlir::Type type, double value) {
    return constant(type, nir::encodeFloat(value, type.getIntOrFloatBitWidth()));
  }
  mlir::Value getFloat(double value) { return getFloat(getType(ValueKind::F32), value); }

  /// `value + addend`, of 32-bit integers.
  mlir::Value addConstant(mlir::Value value, uint32_t addend);
  /// Converts between integers, or between floats.
  mlir::Value resize(mlir::Value value, mlir::Type type, bool isSigned = false);
  mlir::Value bitcast(mlir::Value value, mlir::Type type) {
    return value.getType() == type ? value : cast(CastKind::Bitcast, value, type);
  }
  /// A 64-bit scalar from its two words, and the reverse.
  mlir::Value join(mlir::Value low, mlir::Value high, mlir::Type type);
  std::array<mlir::Value, 2> split(mlir::Value value);

  /// Calls an operation that is overloaded on the type of `overloaded` and has one result.
  mlir::Value callOn(Opcode opcode, mlir::Value overloaded, llvm::ArrayRef<Argument> arguments,
                     bool precise = false) {
    return call(opcode, getKind(overloaded.getType()), arguments, precise).getResult(0);
  }

  /// A bit for each component of the op's first result that something reads.
  unsigned getUsedComponents();
  /// Replaces the op by `makeComponent(i)` for each component that is used.
  mlir::LogicalResult replace(llvm::function_ref<mlir::Value(unsigned)> makeComponent);
  mlir::LogicalResult replace(mlir::Value value) {
    rewriter.replaceOp(op, value);
    return mlir::success();
  }
  mlir::LogicalResult erase() {
    rewriter.eraseOp(op);
    return mlir::success();
  }
  /// Declines the op; `what` completes "DXIL cannot express ...".
  mlir::LogicalResult reject(const char *what) { return rewriter.notifyMatchFailure(op, what); }

  mlir::PatternRewriter &rewriter;
  mlir::Operation *op;
};

/// The bits of a constant of either dialect.
inline std::optional<uint64_t> getBits(mlir::Value value) {
  std::optional<uint64_t> bits = nir::getConstant(value);
  return bits ? bits : Argument(value).getConstant();
}

/// The validator rejects a constant bias outside these.
inline constexpr float kLeastBias = -16, kGreatestBias = 15.99f;

/// An integer constant as an immediate, and any other value as it is.
inline Argument asImmediate(mlir::Value value) {
  std::optional<uint64_t> bits = getBits(value);
  return bits ? Argument(*bits) : Argument(value);
}

/// A declaration that has been converted stands behind a cast to its nir type until its users are
/// converted too. This gives the dxil value, or null if there is none.
inline mlir::Value getConverted(mlir::Value value) {
  auto cast = value ? value.getDefiningOp<mlir::UnrealizedConversionCastOp>() : nullptr;
  return cast ? cast.getOperand(0) : nullptr;
}
mlir::Value bridge(mlir::OpBuilder &builder, mlir::Value converted, mlir::Type type);

/// Adds the pattern that calls `Convert` on the ops that its first parameter takes.
template <auto Convert>
void addConversion(mlir::RewritePatternSet &patterns, unsigned benefit = 1) {
  using Op = typename llvm::function_traits<decltype(Convert)>::template arg_t<0>;
  patterns.add(
      +[](Op op, mlir::PatternRewriter &rewriter) {
        Emitter emitter(rewriter, op);
        return Convert(op, emitter);
      },
      benefit);
}

/// The part of an atomic on a buffer or an image that they share.
mlir::LogicalResult emitResourceAtomic(Emitter &e, nir::Atomic kind, mlir::Value handle,
                                       llvm::ArrayRef<Argument> coordinates, mlir::ValueRange data);

void populateArithmeticPatterns(mlir::RewritePatternSet &patterns);
void populateCombinePatterns(mlir::RewritePatternSet &patterns);
void populateMemoryPatterns(mlir::RewritePatternSet &patterns);
void populateImagePatterns(mlir::RewritePatternSet &patterns);
void populateInvocationPatterns(mlir::RewritePatternSet &patterns);

} // namespace tepui::dxil

#endif
