// The algebraic rules.
//
// No rule makes code worse on any target, and none undoes another or a lowering, so rewriting
// ends. Each is tested by execution, before against after.

#include "tepui/transforms/nir/Rules.h"

namespace tepui::nir {

static constexpr bool kInexact = false;

static constexpr Rule kRules[] = {
    // Float identities.
    {"fadd(a, 0.0)", "a", kInexact},
    {"fadd(a, -0.0)", "a", kInexact},
    {"fsub(a, 0.0)", "a", kInexact},
    {"fsub(0.0, a)", "fneg(a)", kInexact},
    {"fmul(a, 1.0)", "a", kInexact},
    {"fmul(a, 0.0)", "0.0", kInexact},
    {"fmul(a, -0.0)", "0.0", kInexact},
    {"fmul(a, -1.0)", "fneg(a)", kInexact},
    {"fdiv(a, 1.0)", "a", kInexact},
    {"fmad(a, 1.0, b)", "fadd(a, b)"},
    {"fmad(a, 0.0, b)", "b", kInexact},
    {"fmad(a, b, 0.0)", "fmul(a, b)", kInexact},
    {"fmad(#a, #b, c)", "fadd(c, fmul(a, b))"},
    {"flerp(a, b, 0.0)", "a", kInexact},
    {"flerp(a, b, 1.0)", "b", kInexact},
    {"flerp(a, a, b)", "a", kInexact},
    {"flerp(0.0, a, b)", "fmul(a, b)", kInexact},
    {"fpow(a, 1.0)", "a", kInexact},
    {"fpow(a, 2.0)", "fmul(a, a)", kInexact},
    {"fpow(a, 4.0)", "fmul(fmul(a, a), fmul(a, a))", kInexact},
    {"fpow(a, 0.5)", "fsqrt(a)", kInexact},
    {"fpow(2.0, a)", "fexp2(a)", kInexact},
    {"frcp(fsqrt(a@32))", "frsq(a)", kInexact},
    {"fdiv(1.0, fsqrt(a@32))", "frsq(a)", kInexact},

    // Signs.
    {"fneg(fneg(a))", "a"},
    {"fabs(fneg(a))", "fabs(a)"},
    {"fabs(fabs(a))", "fabs(a)"},
    {"fadd(a, fneg(b))", "fsub(a, b)"},
    {"fsub(a, fneg(b))", "fadd(a, b)"},
    {"fmul(fneg(a), fneg(b))", "fmul(a, b)"},
    {"fmul(fneg(a), #b)", "fmul(a, fneg(b))"},
    {"fmul(fabs(a), fabs(a))", "fmul(a, a)"},
    {"flt(fneg(a), #b)", "flt(fneg(b), a)"},
    {"fge(fneg(a), #b)", "fge(fneg(b), a)"},
    {"flt(#a, fneg(b))", "flt(b, fneg(a))"},
    {"fge(#a, fneg(b))", "fge(b, fneg(a))"},

    // Clamps.
    {"fmin(fmax(a@32, 0.0), 1.0)", "fsat(a)"},
    {"fmax(fmin(a@32, 1.0), 0.0)", "fsat(a)", kInexact},
    {"fsat(fsat(a))", "fsat(a)"},
    {"fmax(fsat(a), 0.0)", "fsat(a)"},
    {"fmin(fsat(a), 1.0)", "fsat(a)"},
    {"fmax(fabs(a), 0.0)", "fabs(a)", kInexact},
    {"fmin(a, a)", "a", kInexact},
    {"fmax(a, a)", "a", kInexact},
    {"imin(a, a)", "a"},
    {"imax(a, a)", "a"},
    {"umin(a, a)", "a"},
    {"umax(a, a)", "a"},
    {"umin(a, 0)", "0"},
    {"umin(a, -1)", "a"},
    {"umax(a, 0)", "a"},

    // Integer identities.
    {"iadd(a, 0)", "a"},
    {"iadd(iadd(a, #b), #c)", "iadd(a, iadd(b, c))"},
    {"iadd(a, ineg(b))", "isub(a, b)"},
    {"isub(a, a)", "0"},
    {"isub(a, #b)", "iadd(a, ineg(b))"},
    {"isub(iadd(a, b), b)", "a"},
    {"isub(a, ineg(b))", "iadd(a, b)"},
    {"ineg(ineg(a))", "a"},
    {"imul(a, 0)", "0"},
    {"imul(a, 1)", "a"},
    {"imul(imul(a, #b), #c)", "imul(a, imul(b, c))"},
    {"imul(a, ^b)", "ishl(a, find_lsb(b))"},
    {"idiv(a@32, 1)", "a"},
    {"udiv(a, ^b)", "ushr(a, find_lsb(b))"},
    {"umod(a, ^b)", "iand(a, iadd(b, -1))"},
    {"ishl(a, 0)", "a"},
    {"ishr(a, 0)", "a"},
    {"ushr(a, 0)", "a"},
    {"ishl(0, a)", "0"},
    {"ushr(0, a)", "0"},
    {"ishl(a@32, iand(b, 31))", "ishl(a, b)"},
    {"ishr(a@32, iand(b, 31))", "ishr(a, b)"},
    {"ushr(a@32, iand(b, 31))", "ushr(a, b)"},

    // Bits and booleans.
    {"iand(a, 0)", "0"},
    {"iand(a, -1)", "a"},
    {"iand(a, a)", "a"},
    {"iand(a, inot(a))", "0"},
    {"iand(iand(a, #b), #c)", "iand(a, iand(b, c))"},
    {"ior(a, 0)", "a"},
    {"ior(a, -1)", "-1"},
    {"ior(a, a)", "a"},
    {"ior(a, inot(a))", "-1"},
    {"ixor(a, 0)", "a"},
    {"ixor(a, a)", "0"},
    {"inot(inot(a))", "a"},

    // Comparisons.
    {"ieq(a, a)", "true"},
    {"ine(a, a)", "false"},
    {"ilt(a, a)", "false"},
    {"ige(a, a)", "true"},
    {"ult(a, a)", "false"},
    {"uge(a, a)", "true"},
    {"ult(a, 0)", "false"},
    {"uge(a, 0)", "true"},
    {"inot(ieq(a, b))", "ine(a, b)"},
    {"inot(ine(a, b))", "ieq(a, b)"},
    {"inot(ilt(a, b))", "ige(a, b)"},
    {"inot(ige(a, b))", "ilt(a, b)"},
    {"inot(ult(a, b))", "uge(a, b)"},
    {"inot(uge(a, b))", "ult(a, b)"},
    {"inot(feq(a, b))", "fne(a, b)"},
    {"inot(fne(a, b))", "feq(a, b)"},
    {"ine(u2u(a@1), 0)", "a"},
    {"ieq(u2u(a@1), 0)", "inot(a)"},
    {"ine(select(a, #b, #c), #d)", "select(a, ine(b, d), ine(c, d))"},
    {"ieq(select(a, #b, #c), #d)", "select(a, ieq(b, d), ieq(c, d))"},
    {"fne(select(a, #b, #c), #d)", "select(a, fne(b, d), fne(c, d))"},
    {"feq(select(a, #b, #c), #d)", "select(a, feq(b, d), feq(c, d))"},

    // Selects.
    {"select(true, a, b)", "a"},
    {"select(false, a, b)", "b"},
    {"select(a, b, b)", "b"},
    {"select(inot(a), b, c)", "select(a, c, b)"},
    {"select(a, true, b)", "ior(a, b)"},
    {"select(a, b, false)", "iand(a, b)"},
    {"select(a, false, true)", "inot(a)"},
    {"select(a, b, a)", "iand(a, b)"},
    {"select(a, a, b)", "ior(a, b)"},
    {"select(a, select(a, b, c), d)", "select(a, b, d)"},
    {"select(a, b, select(a, c, d))", "select(a, b, d)"},
    {"iand(select(a, -1, 0), #b)", "select(a, b, 0)"},
    {"iand(select(a, #b, 0), #c)", "select(a, iand(b, c), 0)"},
    {"imul(select(a, #b, #c), #d)", "select(a, imul(b, d), imul(c, d))"},
    {"bitcast(select(a, #b, #c))", "select(a, bitcast(b), bitcast(c))"},
    {"i2f(select(a, #b, #c))", "select(a, i2f(b), i2f(c))"},
    {"u2f(select(a, #b, #c))", "select(a, u2f(b), u2f(c))"},

    // Conversions.
    {"bitcast(bitcast(a))", "bitcast(a)"},
    {"f2i(ftrunc(a))", "f2i(a)"},
    {"f2u(ftrunc(a))", "f2u(a)"},
    {"ffloor(ffloor(a))", "ffloor(a)"},
};

llvm::ArrayRef<Rule> getRules() { return kRules; }

} // namespace tepui::nir
