// Reads the algebraic rules and applies them.

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/Rules.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui::nir {

static Term parseTerm(StringRef &text) {
  text = text.ltrim(", ");
  StringRef word = text.take_front(text.find_first_of("(,)"));
  text = text.drop_front(word.size());
  Term term;
  if (text.consume_front("(")) {
    auto isNamed = [&](const AluInfo &info) {
      return info.name.back() == word.back() && info.getMnemonic() == word;
    };
    term.opcode = Alu(llvm::find_if(kAluInfos, isNamed) - kAluInfos);
    while (!text.consume_front(")"))
      term.args.push_back(parseTerm(text));
  } else if (word == "true" || word == "false") {
    term = {Term::Integer, {}, 0, 1, word == "true" ? -1.0 : 0.0};
  } else if (llvm::isDigit(word.ltrim('-')[0])) {
    term.kind = word.contains('.') ? Term::Real : Term::Integer;
    llvm::to_float(word, term.number);
  } else {
    term.kind = word.consume_front("#")   ? Term::Constant
                : word.consume_front("^") ? Term::PowerOfTwo
                                          : Term::Variable;
    term.variable = word[0] - 'a';
    word.split('@').second.getAsInteger(10, term.width);
  }
  return term;
}

Term Term::parse(StringRef text) { return parseTerm(text); }

namespace {

/// What an operand is at a glance: an opcode, or one of these.
constexpr uint8_t kIsConstant = 254, kIsOther = 255;

uint32_t classify(Value value) {
  Operation *op = value.getDefiningOp();
  if (std::optional<Alu> opcode = op ? getAlu(op) : std::nullopt)
    return uint8_t(*opcode);
  return isa_and_nonnull<ConstOp>(op) ? kIsConstant : kIsOther;
}

class Match {
public:
  explicit Match(bool isExact) : isExact(isExact) {}

  bool matchOp(const Term &term, AluOp op, bool swap) {
    // Rounding and saturation are not in the rules.
    if (op.getFlags() != AluFlags::None && (op.getFlags() != AluFlags::Exact || !isExact))
      return false;
    flags |= op.getFlags();
    for (unsigned i = 0; i < term.args.size(); ++i)
      if (!match(term.args[i], op->getOperand(i < 2 && swap ? 1 - i : i)))
        return false;
    return true;
  }

  Value build(Builder &b, const Term &term, Type result) {
    b.exactness = flags;
    if (term.kind == Term::Integer || term.kind == Term::Real)
      return term.kind == Term::Real ? b.real(result, term.number)
                                     : b.constant(result, int64_t(term.number));
    if (term.kind != Term::Op)
      return bound[term.variable];
    if (llvm::isUpper(getInfo(term.opcode).result.letter)) {
      Value source = build(b, term.args[0], result);
      return term.opcode == Alu::Bitcast ? b.as(result, source)
                                         : b.convert(term.opcode, result, source);
    }
    SmallVector<Builder::Operand, kMaxAluArgs> operands;
    for (const Term &arg : term.args)
      operands.push_back(arg.kind == Term::Real      ? Builder::Operand(arg.number)
                         : arg.kind == Term::Integer ? Builder::Operand(int64_t(arg.number))
                                                     : Builder::Operand(build(b, arg, result)));
    return b.apply(term.opcode, operands);
  }

private:
  bool match(const Term &term, Value value) {
    if (term.kind == Term::Op) {
      AluOp op = matchAlu(value, term.opcode);
      if (!op)
        return false;
      Match before = *this;
      return matchOp(term, op, false) ||
             (getInfo(term.opcode).commutative && (*this = before).matchOp(term, op, true));
    }
    if (term.width && getWidth(value.getType()) != term.width)
      return false;
    if (term.kind != Term::Variable) {
      std::optional<uint64_t> bits = getConstant(value);
      if (!bits)
        return false;
      Shape shape = getShape(value.getType());
      if (term.kind == Term::Real)
        return shape.isFloat && *bits == encodeFloat(term.number, shape.width);
      if (term.kind == Term::Integer)
        return !shape.isFloat && llvm::SignExtend64(*bits, shape.width) == int64_t(term.number);
      if (term.kind == Term::PowerOfTwo && !llvm::isPowerOf2_64(*bits))
        return false;
    }
    Value &known = bound[term.variable];
    return known ? known == value : bool(known = value);
  }

  Value bound[4];
  AluFlags flags = AluFlags::None;
  bool isExact;
};

struct ParsedRule {
  Term before, after;
  bool isExact;
};

/// All the rules for one opcode.
class ApplyRules : public RewritePattern {
public:
  ApplyRules(MLIRContext *context, Alu opcode)
      : RewritePattern(getInfo(opcode).name, kSimplifyBenefit, context) {}

  void add(const ParsedRule &rule) {
    for (int swap = 0; swap <= getInfo(rule.before.opcode).commutative; ++swap) {
      Case &entry = cases.emplace_back(Case{0, 0, bool(swap), &rule});
      for (auto [i, arg] : llvm::enumerate(rule.before.args)) {
        unsigned shift = 8 * (i < 2 ? i ^ swap : i);
        if (arg.kind == Term::Variable)
          continue;
        entry.mask |= 0xffu << shift;
        entry.operands |= uint32_t(arg.kind == Term::Op ? uint8_t(arg.opcode) : kIsConstant)
                          << shift;
      }
    }
  }

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    Type type = op->getResult(0).getType();
    if (isa<VectorType>(type) && getAlu(op) != Alu::Bitcast)
      return failure();
    uint32_t operands = 0;
    for (auto [i, operand] : llvm::enumerate(op->getOpOperands()))
      operands |= classify(operand.get()) << 8 * i;

    for (const Case &entry : cases) {
      if ((operands & entry.mask) != entry.operands)
        continue;
      Match match(entry.rule->isExact);
      if (!match.matchOp(entry.rule->before, AluOp(op), entry.swap))
        continue;
      Builder b(rewriter, op);
      if (Value result = match.build(b, entry.rule->after, type); result.getType() == type) {
        rewriter.replaceOp(op, result);
        return success();
      }
    }
    return failure();
  }

private:
  struct Case {
    /// A byte for each operand: what it must be at a glance, and whether that matters.
    uint32_t operands, mask;
    bool swap;
    const ParsedRule *rule;
  };
  SmallVector<Case> cases;
};

} // namespace

// fdot(vec(a, b, 0), vec(c, d, e)) -> fdot(vec(a, b), vec(c, d))
// fdot(vec(a, b), vec(1, 0)) -> a
static Value dropZeroTerms(Builder &b, AluOp op) {
  if (op.isExact())
    return {};
  auto isZero = [](Component component) { return getConstant(trace(component).value) == 0u; };
  SmallVector<Component, 4> left, right;
  unsigned count = getNumComponents(op.getOperand(0).getType());
  for (unsigned i = 0; i < count; ++i) {
    if (!isZero({op.getOperand(0), i}) && !isZero({op.getOperand(1), i})) {
      left.push_back({op.getOperand(0), i});
      right.push_back({op.getOperand(1), i});
    }
  }
  if (left.size() == count && count > 1)
    return {};
  if (left.empty())
    return b.constant(op.getType(), 0);
  return b.apply(left.size() == 1 ? Alu::FMul : Alu::FDot, {b.gather(left), b.gather(right)});
}

void populateAlgebraicPatterns(RewritePatternSet &patterns) {
  ApplyRules *byOpcode[kNumAlu] = {};
  static const auto rules = llvm::map_to_vector<0>(getRules(), [](const Rule &rule) {
    return ParsedRule{Term::parse(rule.before), Term::parse(rule.after), rule.isExact};
  });
  for (const ParsedRule &rule : rules) {
    ApplyRules *&pattern = byOpcode[unsigned(rule.before.opcode)];
    if (!pattern) {
      auto created = std::make_unique<ApplyRules>(patterns.getContext(), rule.before.opcode);
      pattern = created.get();
      patterns.add(std::move(created));
    }
    pattern->add(rule);
  }
  addLowering(patterns, Alu::FDot, dropZeroTerms, kSimplifyBenefit);
}

} // namespace tepui::nir
