// Builds nir code as formulas, folding as it goes.

#ifndef TEPUI_TRANSFORMS_NIR_BUILDER_H
#define TEPUI_TRANSFORMS_NIR_BUILDER_H

#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/PatternMatch.h"

namespace tepui::nir {

class Driver;

/// Keeps one op for each constant, at the top of a shader, where everything sees it.
class ConstantPool {
public:
  explicit ConstantPool(mlir::Block *body) : body(body) {}
  mlir::Value get(mlir::Type type, uint64_t bits);
  /// Takes in `op`, unless an equal constant is known. Gives the one to use.
  mlir::Value adopt(ConstOp op);

private:
  mlir::Block *body;
  llvm::SmallDenseMap<std::pair<mlir::Type, uint64_t>, mlir::Operation *, 64> constants;
};

/// Works with any rewriter, at its insertion point. With Tepui's own driver, a value that exists
/// is reused, and a new op is rewritten at once, so what comes back may be another op's result.
class Builder {
public:
  /// A value, or a number that takes its type from the op and its other operands.
  struct Operand {
    Operand(mlir::Value value) : value(value) {}
    Operand(double real) : real(real), isReal(true) {}
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
    Operand(T integer) : real(integer), integer(integer) {}

    mlir::Value value;
    double real = 0;
    uint64_t integer = 0;
    bool isReal = false;
  };

  Builder(mlir::RewriterBase &rewriter, mlir::Location loc, ConstantPool *pool = nullptr);
  /// For a pattern on `op`: takes its location and, from arithmetic, whether it is exact.
  Builder(mlir::RewriterBase &rewriter, mlir::Operation *op);

  mlir::Type getInt(unsigned width) { return mlir::IntegerType::get(getContext(), width); }
  mlir::Type getFloat(unsigned width);
  mlir::MLIRContext *getContext() { return rewriter.getContext(); }

  /// A constant, in every component if `type` is a vector. Bits beyond the width are dropped.
  mlir::Value constant(mlir::Type type, uint64_t bits);
  mlir::Value constants(mlir::Type type, const uint64_t *components);
  mlir::Value real(mlir::Type type, double value);
  mlir::Value i32(uint32_t value) { return constant(getInt(32), value); }
  mlir::Value f32(double value) { return real(getFloat(32), value); }
  mlir::Value boolean(bool value) { return constant(getInt(1), value); }
  mlir::Value undef(mlir::Type type) { return make<UndefOp>(type); }

  /// A scalar is its own component at any index.
  mlir::Value extract(mlir::Value value, unsigned index);
  mlir::Value extract(Component component) { return extract(component.value, component.index); }
  /// One component gives a scalar. `type` saves looking the result's type up.
  mlir::Value gather(llvm::ArrayRef<Component> components, mlir::Type type = {});
  mlir::Value vec(llvm::ArrayRef<mlir::Value> scalars, mlir::Type type = {});
  mlir::Value slice(mlir::Value value, unsigned first, unsigned count);
  mlir::Value splat(mlir::Value scalar, unsigned count);
  mlir::Value insert(mlir::Value vector, unsigned index, mlir::Value scalar);
  /// With an index that need not be constant. One out of range reads some component.
  mlir::Value extractAt(mlir::Value vector, mlir::Value index);
  mlir::Value insertAt(mlir::Value vector, mlir::Value index, mlir::Value scalar);
  /// The vector of `compute(0)` to `compute(count - 1)`.
  mlir::Value map(unsigned count, llvm::function_ref<mlir::Value(unsigned)> compute,
                  mlir::Type type = {});

  mlir::Value alu(Alu opcode, mlir::Type type, llvm::ArrayRef<mlir::Value> args, AluFlags flags);
  mlir::Value apply(Alu opcode, llvm::ArrayRef<Operand> operands);
  /// Converts each component to `scalar`.
  mlir::Value convert(Alu opcode, mlir::Type scalar, mlir::Value value,
                      AluFlags rounding = AluFlags::None);
  /// The same bits as another type.
  mlir::Value as(mlir::Type type, mlir::Value value) {
    return alu(Alu::Bitcast, type, value, AluFlags::None);
  }

  /// `b.fadd(x, 0.5)`, `b.ishl(x, 2)` and so on. For conversions use `convert` and `as`.
#define ALU(Name, mnemonic, ...)                                                                   \
  template <typename... Args>                                                                      \
  mlir::Value mnemonic(Args... args) {                                                             \
    return apply(Alu::Name, {Operand(args)...});                                                   \
  }
#include "tepui/dialects/nir/Alu.def"

  /// Creates an op of any dialect that has no region and at most one result, and gives the result.
  template <typename Op, typename... Args>
  mlir::Value make(Args &&...args) {
    mlir::OperationState state(loc, getName(mlir::TypeID::get<Op>()));
    typename Op::template InferredProperties<Op> properties{};
    if constexpr (!std::is_same_v<decltype(properties), mlir::EmptyProperties>)
      state.useProperties(properties);
    Op::build(rewriter, state, std::forward<Args>(args)...);
    return findOrCreate(state);
  }
  mlir::Value systemValue(SystemValue kind) { return make<SystemValueOp>(kind); }

  /// A `nir.if`. Each callback builds its region and gives the result, or null if there is none.
  mlir::Value ifElse(mlir::Value condition, mlir::TypeRange type,
                     llvm::function_ref<mlir::Value()> then,
                     llvm::function_ref<mlir::Value()> otherwise = nullptr);

  mlir::RewriterBase &rewriter;
  mlir::Location loc;
  /// `exact`, or nothing. Goes to the float ops that `apply` and `convert` make.
  AluFlags exactness = AluFlags::None;

private:
  mlir::OperationName getName(mlir::TypeID id);
  mlir::Value settle(mlir::Operation *op, std::optional<uint32_t> hash);
  mlir::Value findOrCreate(mlir::OperationState &state);
  mlir::Value findOrCreate(mlir::OperationName name, mlir::Type type,
                           llvm::ArrayRef<mlir::Value> operands, uint64_t immediate,
                           mlir::OpaqueProperties properties);

  Driver *driver;
  ConstantPool *pool;
};

/// Adds the pattern that replaces an `Op` by the value that `lower(b, op)` gives, unless that is
/// null. An op without results is erased if `lower` gives true.
template <typename Op, typename Function>
void addLowering(mlir::RewritePatternSet &patterns, Function lower,
                 llvm::StringRef name = Op::getOperationName(), unsigned benefit = 1) {
  struct Lowering : mlir::RewritePattern {
    Lowering(mlir::MLIRContext *context, llvm::StringRef name, unsigned benefit, Function lower)
        : RewritePattern(name, benefit, context), lower(std::move(lower)) {}

    mlir::LogicalResult matchAndRewrite(mlir::Operation *op,
                                        mlir::PatternRewriter &rewriter) const override {
      Builder builder(rewriter, op);
      auto result = lower(builder, Op(op));
      if (!result)
        return mlir::failure();
      if constexpr (std::is_same_v<decltype(result), bool>)
        rewriter.eraseOp(op);
      else
        rewriter.replaceOp(op, result);
      return mlir::success();
    }

    Function lower;
  };
  patterns.add(std::make_unique<Lowering>(patterns.getContext(), name, benefit, std::move(lower)));
}

/// The same for one opcode of arithmetic.
template <typename Function>
void addLowering(mlir::RewritePatternSet &patterns, Alu opcode, Function lower,
                 unsigned benefit = 1) {
  addLowering<AluOp>(patterns, std::move(lower), getInfo(opcode).name, benefit);
}

} // namespace tepui::nir

#endif
