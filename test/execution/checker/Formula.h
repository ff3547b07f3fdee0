// Checks one arithmetic expression on edge values and random ones.

#ifndef TEPUI_TEST_EXECUTION_CHECKER_FORMULA_H
#define TEPUI_TEST_EXECUTION_CHECKER_FORMULA_H

#include "tepui/dialects/nir/Ops.h"
#include "tepui/execution/generator/Random.h"
#include "tepui/test/execution/checker/Harness.h"

namespace tepui::execution {

struct Formula {
  llvm::SmallVector<mlir::Type> arguments;
  std::function<mlir::Value(mlir::OpBuilder &, llvm::ArrayRef<mlir::Value>)> build;
  /// If set, floats of any kind must give the same bits, though any NaN is as good as another.
  /// Otherwise they are finite and of modest size, and results may differ by rounding errors.
  bool isExact = true;
  /// If set, a rounding error in a quotient may move the result by the second argument.
  bool isRemainder = false;
};

/// Inputs for which the expression is undefined are left out.
Outcome check(Harness &harness, mlir::MLIRContext &context, const Formula &formula, uint64_t seed);

/// A value that suits a formula that is exact, or not.
uint64_t pickValue(Random &random, nir::Shape scalar, bool isExact);

/// An op with its types.
struct Form {
  nir::Alu opcode;
  llvm::SmallVector<mlir::Type> arguments;
  mlir::Type result;
};
std::vector<Form> getForms(mlir::Builder builder, nir::Alu opcode);

/// Checks each algebraic rule, at each of its types, with and without `exact`.
void checkRules(Harness &harness, mlir::MLIRContext &context, uint64_t seed, Tally &tally);

/// Checks each arithmetic op that the passes change, at each of its types and with each flag.
void checkArithmetic(Harness &harness, mlir::MLIRContext &context, uint64_t seed, Tally &tally);

} // namespace tepui::execution

#endif // TEPUI_TEST_EXECUTION_CHECKER_FORMULA_H
