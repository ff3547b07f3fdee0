// The limits that keep the time, memory and stack of a compile bounded. docs/limits.md says what
// real shaders reach, and scripts/check-limits measures each.

#ifndef TEPUI_DIALECTS_LIMITS_H
#define TEPUI_DIALECTS_LIMITS_H

#include "llvm/ADT/Twine.h"

namespace tepui {

struct Limit {
  /// The message for whatever has gone past the limit.
  std::string explain(const llvm::Twine &subject) const {
    return (subject + " exceeds the limit of " + llvm::Twine(value) + " " + unit + "; " + advice)
        .str();
  }

  uint64_t value;
  const char *unit, *advice;
};

namespace limits {

inline constexpr const char *kSplit = "use loops in place of repeated code, or split the shader";

// Size and growth. `nir::weigh` says how operations are counted.
inline constexpr Limit kOps{1 << 21, "operations", kSplit};
/// Those that are left by then cost more, since they all go through a back end.
inline constexpr Limit kLoweredOps{1 << 20, "operations after optimisation", kSplit};
inline constexpr Limit kSteps{1 << 23, "steps in one pass", kSplit};
/// With the members of its members, since passes walk all of a type. An array's element counts
/// once.
inline constexpr Limit kMembers{1 << 14, "members", "use arrays for what repeats"};
/// A module gets `kWorkPerByte` more for each of its bytes.
inline constexpr Limit kWork{1 << 24, "steps for the entry points of a module",
                             "compile fewer at a time"};
inline constexpr uint64_t kWorkPerByte = 16;

// Nesting.
inline constexpr Limit kNesting{256, "levels of nesting", "make it flatter"};
/// The rest is for what lowerings put around the code.
inline constexpr Limit kFunctionNesting{kNesting.value - 8, kNesting.unit, kNesting.advice};

// OpenCL C.
inline constexpr Limit kTokens{2500000, "tokens after preprocessing", "split the program"};
inline constexpr Limit kPreprocessing{1 << 24, "tokens in preprocessing",
                                      "look for a macro or an #include that multiplies"};
inline constexpr Limit kExpression{1 << 14, "tokens in an expression", "split it into statements"};
inline constexpr Limit kParserStack{4, "MiB of stack for nested syntax", "make it flatter"};
inline constexpr Limit kDefinitions{1 << 16, "types and functions", "split the program"};

} // namespace limits
} // namespace tepui

#endif
