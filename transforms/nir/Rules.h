// The algebraic rules, as data that the optimiser applies and a test checks by execution.

#ifndef TEPUI_TRANSFORMS_NIR_RULES_H
#define TEPUI_TRANSFORMS_NIR_RULES_H

#include "tepui/dialects/nir/Alu.h"

#include <vector>

namespace tepui::nir {

/// `before -> after`, on scalars. Terms are written as calls: `iadd(iadd(a, #b), #c)`.
///
///   a to d        any value, the same wherever it stands; `a@32` only of that width
///   #a, ^a        a constant; an integer constant that is a power of two
///   2, -1.0, true a constant of the operand's type; `0.0` is not `-0.0`, and `-1` is all ones
///
/// A commutative op matches either way round. A conversion in `after` gives the type of the
/// result. A rule whose result would change type does not apply.
struct Rule {
  const char *before, *after;
  /// Whether it keeps every IEEE result, and so may touch exact ops. Others apply where the result
  /// differs only for NaNs, infinities, signed zeros and subnormals, or by rounding.
  bool isExact = true;
};

llvm::ArrayRef<Rule> getRules();

struct Term {
  enum Kind : uint8_t { Op, Variable, Constant, PowerOfTwo, Integer, Real };

  static Term parse(llvm::StringRef text);

  Kind kind = Op;
  Alu opcode = {};
  /// For a Variable, Constant or PowerOfTwo: 0 for `a`. And the width it must have, or 0.
  uint8_t variable = 0, width = 0;
  /// For an Integer or Real.
  double number = 0;
  std::vector<Term> args;
};

} // namespace tepui::nir

#endif
