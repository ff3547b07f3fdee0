// Changes MLIR so that it often still verifies, and chooses what is to be run on it.

#ifndef TEPUI_TEST_FUZZERS_MLIRMUTATOR_H
#define TEPUI_TEST_FUZZERS_MLIRMUTATOR_H

#include "mlir/IR/BuiltinOps.h"

#include <random>
#include <string>

namespace tepui::fuzz {

using Random = std::minstd_rand;

/// Replaces a word or a number, once or everywhere, or moves lines. Some come from `donor`.
std::string changeText(llvm::StringRef text, llvm::StringRef donor, Random &random);

/// Gives an operand another value of its type, or copies in an op of `donor` with what it needs.
void changeOps(mlir::ModuleOp module, mlir::ModuleOp donor, Random &random);

/// A few passes, or `compile:TARGET`, as words. They suit the dialect of `input`, mostly.
std::string choosePlan(llvm::StringRef input, Random &random);

} // namespace tepui::fuzz

#endif
