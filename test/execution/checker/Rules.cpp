// Checks the algebraic rules. They are read from the optimiser's own table, so none can lack a
// test.

#include "tepui/transforms/nir/Rules.h"

#include "tepui/execution/generator/Random.h"
#include "tepui/test/execution/checker/Formula.h"

using namespace mlir;
using tepui::nir::Term;

namespace tepui::execution {
namespace {

/// A type for each term of an expression, and for each of its variables.
struct Typing {
  llvm::DenseMap<const Term *, Type> terms;
  std::array<Type, 4> variables;
};

} // namespace

/// Every way to extend a typing so that `term` has a type. Without one, it may have any.
static std::vector<Typing> extend(Builder b, Typing typing, const Term &term, Type type) {
  if (term.kind != Term::Op) {
    bool isLiteral = term.kind == Term::Integer || term.kind == Term::Real;
    Type &known = isLiteral ? type : typing.variables[term.variable];
    bool wrongKind =
        term.kind >= Term::PowerOfTwo && nir::isFloat(type) != (term.kind == Term::Real);
    if (wrongKind || (known && known != type) || (term.width && term.width != nir::getWidth(type)))
      return {};
    typing.terms[&term] = known = type;
    return {typing};
  }
  std::vector<Typing> all;
  for (const Form &form : getForms(b, term.opcode)) {
    if ((type && form.result != type) || !nir::isScalar(form.result) ||
        !llvm::all_of(form.arguments, nir::isScalar))
      continue;
    typing.terms[&term] = form.result;
    std::vector<Typing> partial = {typing};
    for (auto [arg, argType] : llvm::zip(term.args, form.arguments))
      for (const Typing &before : std::exchange(partial, {}))
        llvm::append_range(partial, extend(b, before, arg, argType));
    llvm::append_range(all, partial);
  }
  return all;
}

static Value build(OpBuilder &b, const Term &term, const Typing &typing, ArrayRef<Value> variables,
                   nir::AluFlags flags) {
  Type type = typing.terms.lookup(&term);
  unsigned width = nir::getWidth(type);
  if (term.kind == Term::Real)
    return nir::ConstOp::create(b, b.getUnknownLoc(), type, nir::encodeFloat(term.number, width));
  if (term.kind == Term::Integer)
    return nir::ConstOp::create(b, b.getUnknownLoc(), type,
                                int64_t(term.number) & llvm::maxUIntN(width));
  if (term.kind != Term::Op)
    return variables[term.variable];
  auto args = llvm::map_to_vector(
      term.args, [&](const Term &arg) { return build(b, arg, typing, variables, flags); });
  return nir::AluOp::create(b, b.getUnknownLoc(), term.opcode, type, args, flags);
}

/// Picks the constants of one instance of a rule, by variable.
static std::map<unsigned, uint64_t> pickConstants(const Typing &typing, bool isExact,
                                                  Random &random) {
  std::map<unsigned, uint64_t> constants;
  for (auto [variable, type] : llvm::enumerate(typing.variables)) {
    auto has = [&, index = variable](Term::Kind kind) {
      return llvm::any_of(typing.terms, [&](auto entry) {
        return entry.first->kind == kind && entry.first->variable == index;
      });
    };
    if (has(Term::PowerOfTwo))
      constants[variable] = uint64_t(1) << (random.oneIn(3) ? nir::getWidth(type) - 1
                                                            : random.below(nir::getWidth(type)));
    else if (has(Term::Constant))
      constants[variable] = pickValue(random, nir::getShape(type), isExact);
  }
  // Equal constants take other paths through a comparison.
  for (auto &[variable, bits] : constants)
    if (constants.count(variable - 1) &&
        typing.variables[variable] == typing.variables[variable - 1] && random.oneIn(4))
      bits = constants[variable - 1];
  return constants;
}

static Outcome checkRule(Harness &harness, MLIRContext &context, const nir::Rule &rule,
                         Random &random) {
  constexpr unsigned kInstances = 6;
  Term before = Term::parse(rule.before);
  bool applied = false;
  for (const Typing &typing : extend(Builder(&context), Typing(), before, Type())) {
    bool hasFloats = llvm::any_of(llvm::make_second_range(typing.terms), nir::isFloat);
    for (nir::AluFlags flags : {nir::AluFlags::None, nir::AluFlags::Exact}) {
      for (unsigned instance = 0; instance < kInstances; ++instance) {
        Formula formula;
        formula.isExact = flags == nir::AluFlags::Exact || !hasFloats;
        std::map<unsigned, uint64_t> constants = pickConstants(typing, formula.isExact, random);
        for (auto [variable, type] : llvm::enumerate(typing.variables))
          if (type && !constants.count(variable))
            formula.arguments.push_back(type);
        formula.build = [&](OpBuilder &b, ArrayRef<Value> arguments) {
          std::array<Value, 4> values;
          for (auto [variable, type] : llvm::enumerate(typing.variables))
            if (type)
              values[variable] =
                  constants.count(variable)
                      ? nir::ConstOp::create(b, b.getUnknownLoc(), type, constants[variable])
                      : arguments.consume_front();
          return build(b, before, typing, values, flags);
        };
        if (Outcome outcome = check(harness, context, formula, random.bits()); !outcome.passed())
          return Outcome::fail(llvm::formatv("{0}, {1}, constants {2:$[ ]@[x]}: {3}",
                                             typing.terms.lookup(&before), stringifyAluFlags(flags),
                                             llvm::make_second_range(constants), outcome.reason));
        applied |= harness.changedArithmetic;
        if (constants.empty())
          break;
      }
    }
  }
  return applied ? Outcome::pass() : Outcome::fail("the rule never applies");
}

void checkRules(Harness &harness, MLIRContext &context, uint64_t seed, Tally &tally) {
  Random random(seed);
  for (const nir::Rule &rule : nir::getRules())
    tally.add(Twine(rule.before) + " -> " + rule.after, checkRule(harness, context, rule, random));
}

} // namespace tepui::execution
