// What OpenCL C calls the instructions of SPIR-V, for the front end and for the reader.

#ifndef TEPUI_TARGETS_SPIRV_OPENCLNAMES_H
#define TEPUI_TARGETS_SPIRV_OPENCLNAMES_H

#include "llvm/ADT/StringSwitch.h"

#define SPV_ENABLE_UTILITY_CODE
#include "spirv/unified1/OpenCL.std.h"
#include "spirv/unified1/spirv.hpp11"

namespace tepui::spirv {

/// The floating-point instructions of OpenCL.std, by their numbers.
inline constexpr llvm::StringLiteral kFloatFunctions[] = {
    "acos",          "acosh",        "acospi",        "asin",        "asinh",         "asinpi",
    "atan",          "atan2",        "atanh",         "atanpi",      "atan2pi",       "cbrt",
    "ceil",          "copysign",     "cos",           "cosh",        "cospi",         "erfc",
    "erf",           "exp",          "exp2",          "exp10",       "expm1",         "fabs",
    "fdim",          "floor",        "fma",           "fmax",        "fmin",          "fmod",
    "fract",         "frexp",        "hypot",         "ilogb",       "ldexp",         "lgamma",
    "lgamma_r",      "log",          "log2",          "log10",       "log1p",         "logb",
    "mad",           "maxmag",       "minmag",        "modf",        "nan",           "nextafter",
    "pow",           "pown",         "powr",          "remainder",   "remquo",        "rint",
    "rootn",         "round",        "rsqrt",         "sin",         "sincos",        "sinh",
    "sinpi",         "sqrt",         "tan",           "tanh",        "tanpi",         "tgamma",
    "trunc",         "half_cos",     "half_divide",   "half_exp",    "half_exp2",     "half_exp10",
    "half_log",      "half_log2",    "half_log10",    "half_powr",   "half_recip",    "half_rsqrt",
    "half_sin",      "half_sqrt",    "half_tan",      "native_cos",  "native_divide", "native_exp",
    "native_exp2",   "native_exp10", "native_log",    "native_log2", "native_log10",  "native_powr",
    "native_recip",  "native_rsqrt", "native_sin",    "native_sqrt", "native_tan",    "clamp",
    "degrees",       "max",          "min",           "mix",         "radians",       "step",
    "smoothstep",    "sign",         "cross",         "distance",    "length",        "normalize",
    "fast_distance", "fast_length",  "fast_normalize"};
static_assert(std::size(kFloatFunctions) == OpenCLLIB::Fast_normalize + 1);

/// For what follows `atomic_` or `atom_` in OpenCL C 1.2. `OpNop` if there is no such function.
inline spv::Op getAtomicFunction(llvm::StringRef name, bool isSigned) {
  using spv::Op;
  return llvm::StringSwitch<Op>(name)
      .Case("add", Op::OpAtomicIAdd)
      .Case("sub", Op::OpAtomicISub)
      .Case("inc", Op::OpAtomicIIncrement)
      .Case("dec", Op::OpAtomicIDecrement)
      .Case("and", Op::OpAtomicAnd)
      .Case("or", Op::OpAtomicOr)
      .Case("xor", Op::OpAtomicXor)
      .Case("min", isSigned ? Op::OpAtomicSMin : Op::OpAtomicUMin)
      .Case("max", isSigned ? Op::OpAtomicSMax : Op::OpAtomicUMax)
      .Case("xchg", Op::OpAtomicExchange)
      .Case("cmpxchg", Op::OpAtomicCompareExchange)
      .Default(Op::OpNop);
}

} // namespace tepui::spirv

#endif
