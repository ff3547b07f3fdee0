// Takes an inexact sum apart into its terms, and adds them again in the order that needs the fewest
// groups or slots.

#include "tepui/transforms/r600/Simplifier.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

/// Common factors are sought among so many terms at most.
constexpr size_t kMaxFactored = 8;
/// One for each vector of a dot product.
constexpr unsigned kMaxFactors = 2;

/// a * b, where `b` is 1.0 for a plain value.
struct Term : Mad {
  uint32_t ready;
};
using Terms = SmallVector<Term, 8>;

struct Cost {
  uint32_t depth;
  int slots;
};

struct Order {
  Cost cost;
  bool startsPlain;
  /// What is first taken out of the terms that have it, if anything.
  Arg factor = {};
};

/// A part of a sum. Its last instruction is not built until it is known not to be the root.
struct Partial {
  Mad last;
  Timing timing;
};

class Sum {
public:
  Sum(Simplifier &simplifier, AluOp root) : s(simplifier), root(root) {}

  bool run() {
    Terms terms;
    int slots = expand(*Mad::match(root), terms);
    if (slots == 1)
      return false;
    mergeConstants(terms);
    if (isPlainChain(terms, slots))
      return false;
    Order order = plan(terms, kMaxFactors);
    if (order.factor.kind == Source::None &&
        !isBetter(order.cost, {s.findTiming(root).depth, slots}))
      return false;
    Mad last = build(terms, order, kMaxFactors);
    return s.rewrite(root, last) ||
           s.rewrite(root, {s.compute(root, Mad{last.a, last.b}), getLiteral(1), last.c});
  }

private:
  bool isBetter(Cost next, Cost known) const {
    return s.isDense ? std::pair(next.slots, next.depth) < std::pair(known.slots, known.depth)
                     : std::pair(next.depth, next.slots) < std::pair(known.depth, known.slots);
  }

  Term getTerm(Arg a, Arg b = getLiteral(1)) const {
    if (a.kind == Source::Literal && b.kind != Source::Literal)
      std::swap(a, b);
    return {{negateIf(b.negate, a), negateIf(b.negate, b)}, std::max(s.getDepth(a), s.getDepth(b))};
  }

  /// Adds the terms of `mad` and of the ops that only it uses, and counts all those ops.
  int expand(const Mad &mad, Terms &terms) const {
    int slots = 0;
    size_t first = terms.size();
    SmallVector<Arg, 8> work;
    auto add = [&](const Mad &part) {
      ++slots;
      if (!part.isProduct())
        work.push_back(part.c);
      if (part.isSum())
        work.push_back(negateIf(part.b.negate, part.a));
      else
        terms.push_back(getTerm(part.a, part.b));
    };
    for (add(mad); !work.empty();) {
      Arg arg = work.pop_back_val();
      std::optional<Mad> part =
          arg.value && arg.value.hasOneUse() ? s.getInexact(arg, root) : std::nullopt;
      if (part && (part->isSum() || (!part->a.absolute && !part->b.absolute)))
        add(*part);
      else
        terms.push_back(getTerm(arg));
    }
    std::reverse(terms.begin() + first, terms.end());
    return slots;
  }

  /// Most sums are products in their best order, one to a slot, whose factors have nothing in
  /// common.
  static bool isPlainChain(const Terms &terms, int slots) {
    if (size_t(slots) != terms.size() || terms.size() > kMaxFactored)
      return false;
    for (auto [i, term] : llvm::enumerate(terms)) {
      if (term.isSum() || (i && term.ready < terms[i - 1].ready))
        return false;
      for (const Arg *factor : {&term.a, &term.b}) {
        auto shares = [&](const Term &other) {
          return isSame(other.a, *factor) || isSame(other.b, *factor);
        };
        if (llvm::any_of(ArrayRef(terms).take_front(i), shares) ||
            (factor->value && isAlu(factor->value.getDefiningOp(), AluOpcode::MUL_IEEE)))
          return false;
      }
    }
    return true;
  }

  // k + m -> (k + m), and x * k + x * m -> x * (k + m)
  void mergeConstants(Terms &terms) const {
    auto tryMerge = [&](Term &into, const Term &other) {
      std::optional<float> k = getReal(into.b), m = getReal(other.b);
      std::optional<float> x = getReal(into.a), y = getReal(other.a);
      if (!k || !m || !(x ? y.has_value() : isSame(into.a, other.a)))
        return false;
      float sum = x ? *x * *k + *y * *m : *k + (into.a.negate == other.a.negate ? *m : -*m);
      if (!std::isnormal(sum) || into.a.absolute)
        return false;
      into = x ? getTerm(getLiteral(sum)) : getTerm(into.a, getLiteral(sum));
      return true;
    };
    for (size_t i = terms.size(); terms.size() <= kMaxFactored && i--;)
      if (llvm::any_of(MutableArrayRef(terms).take_front(i),
                       [&](Term &into) { return tryMerge(into, terms[i]); }))
        terms.erase(terms.begin() + i);
  }

  //===-- Orders ----------------------------------------------------------------------------===//

  /// Products are added one after another, as they become ready, and plain values two by two
  /// (Huffman). If the products start from a plain value they save a slot, but form no dot product.
  Partial add(const Terms &terms, bool startsPlain, bool builds, int &slots) {
    SmallVector<const Term *, 8> products;
    SmallVector<Partial, 8> plain;
    auto isLater = [](const Partial &a, const Partial &b) {
      return a.timing.depth > b.timing.depth;
    };
    auto push = [&](const Partial &partial) {
      plain.push_back(partial);
      std::push_heap(plain.begin(), plain.end(), isLater);
    };
    auto pop = [&] {
      return std::pop_heap(plain.begin(), plain.end(), isLater), plain.pop_back_val();
    };
    auto finish = [&](const Partial &partial) {
      return builds ? s.compute(root, partial.last) : partial.last.a;
    };
    auto append = [&](const Partial &sum, Mad term, uint32_t ready) {
      ++slots;
      term.c = finish(sum);
      return Partial{term, sum.timing.append(ready, term, s.chip)};
    };
    auto addPair = [&] {
      Partial first = pop(), second = pop();
      if (first.timing.lanes && !second.timing.lanes)
        std::swap(first, second);
      push(append(second, {finish(first)}, first.timing.depth));
    };
    for (const Term &term : terms)
      term.isSum() ? push({term, {term.ready}}) : products.push_back(&term);
    if (!products.empty()) {
      llvm::sort(products, [](const Term *a, const Term *b) {
        return std::pair(a->ready, a) < std::pair(b->ready, b);
      });
      auto isEarly = [&](const Partial &one) { return one.timing.depth < products[0]->ready; };
      while (startsPlain && plain.size() > 1 &&
             llvm::count_if(ArrayRef(plain).take_front(3), isEarly) > 1)
        addPair();
      Partial sum = startsPlain ? pop() : Partial{*products[0], {0, 1}};
      if (!startsPlain) {
        sum.timing = sum.timing.append(products[0]->ready, *products[0], s.chip);
        sum.timing.lanes = 1, ++slots;
      }
      for (const Term *term : ArrayRef(products).drop_front(!startsPlain))
        sum = append(sum, *term, term->ready);
      push(sum);
    }
    while (plain.size() > 1)
      addPair();
    return plain[0];
  }

  /// A row of a uniform matrix is best read by one dot product, whatever that costs in slots.
  static bool readsRow(const Terms &terms) {
    ConstantPorts ports;
    unsigned reads = 0;
    for (const Term &term : terms)
      for (const Source &source : {term.a, term.b})
        reads += source.kind == Source::Constant && ports.add(source) ? 1 : 0;
    return reads > 2 && reads == terms.size();
  }

  Order choose(const Terms &terms) {
    auto estimate = [&](bool startsPlain) {
      Order order{{0, 0}, startsPlain};
      order.cost.depth = add(terms, startsPlain, /*builds=*/false, order.cost.slots).timing.depth;
      return order;
    };
    size_t plain = llvm::count_if(terms, [](const Term &term) { return term.isSum(); });
    Order alone = estimate(/*startsPlain=*/false);
    if (!plain || plain == terms.size() || readsRow(terms))
      return alone;
    Order seeded = estimate(/*startsPlain=*/true);
    return isBetter(alone.cost, seeded.cost) ? alone : seeded;
  }

  //===-- Factors ---------------------------------------------------------------------------===//

  /// A way to write a term as `factor` times `rest`, looking through one product.
  struct Split {
    Arg factor;
    Mad rest;
    size_t term;
    /// In halves: the slots that are saved if the product is no longer needed.
    int saves;
  };
  using Splits = SmallVector<Split, 24>;

  Splits split(const Terms &terms) const {
    Splits splits;
    for (size_t i = 0; i < terms.size(); ++i) {
      auto addSplits = [&](const Arg &x, const Arg &y) {
        splits.push_back({x, {y}, i, 0});
        bool isProduct = x.value && isAlu(x.value.getDefiningOp(), AluOpcode::MUL_IEEE);
        std::optional<Mad> product = isProduct ? s.getInexact(x, root) : std::nullopt;
        if (!product || product->a.absolute || product->b.absolute)
          return;
        int saves = x.value.hasOneUse() ? 2 : !x.value.hasNUsesOrMore(3);
        splits.push_back({product->a, {product->b, y}, i, saves});
        splits.push_back({product->b, {product->a, y}, i, saves});
      };
      if (!terms[i].isSum())
        addSplits(terms[i].a, terms[i].b), addSplits(terms[i].b, terms[i].a);
    }
    return splits;
  }

  /// The terms that have the factor go to `inner`, without it. Gives the slots that this saves.
  int divide(const Terms &terms, const Splits &splits, const Arg &factor, Terms &inner,
             Terms &outer) const {
    int saves = 0;
    for (size_t i = 0; i < terms.size(); ++i) {
      const Split *found = llvm::find_if(
          splits, [&](const Split &one) { return one.term == i && isSame(one.factor, factor); });
      if (found == splits.end())
        outer.push_back(terms[i]);
      else
        saves += found->saves + 2 * expand(found->rest.negated(found->factor.negate), inner) - 2;
    }
    return saves / 2;
  }

  // (a * s) * b + (c * s) * d + e -> (a * b + c * d) * s + e
  // So a dot product need not wait for its vectors to be normalized.
  Order plan(const Terms &terms, unsigned factors) {
    Order best = choose(terms);
    if (!factors || terms.size() > kMaxFactored)
      return best;
    const Splits splits = split(terms);
    for (const Split *first = splits.begin(); first != splits.end(); ++first) {
      Arg factor = negateIf(first->factor.negate, first->factor);
      auto hasFactor = [&](const Split &one) { return isSame(one.factor, factor); };
      auto isInOther = [&](const Split &one) { return hasFactor(one) && one.term != first->term; };
      if (std::none_of(first, splits.end(), isInOther) ||
          std::any_of(splits.begin(), first, hasFactor))
        continue;
      Terms inner, outer;
      int saves = divide(terms, splits, factor, inner, outer);
      Cost within = plan(inner, factors - 1).cost;
      outer.push_back({{inner[0].a, factor}, std::max(within.depth, s.getDepth(factor))});
      Order order = choose(outer);
      order.cost.slots += within.slots - saves, order.factor = factor;
      if (isBetter(order.cost, best.cost))
        best = order;
    }
    return best;
  }

  Mad build(const Terms &terms, Order order, unsigned factors) {
    if (order.factor.kind == Source::None)
      return add(terms, order.startsPlain, /*builds=*/true, order.cost.slots).last;
    Terms inner, outer;
    divide(terms, split(terms), order.factor, inner, outer);
    Arg sum = s.compute(root, build(inner, plan(inner, factors - 1), factors - 1));
    outer.push_back(getTerm(sum, order.factor));
    return build(outer, choose(outer), 0);
  }

  Simplifier &s;
  AluOp root;
};

} // namespace

void orderSum(Simplifier &simplifier, AluOp op) {
  if (Sum(simplifier, op).run() && Mad::match(op))
    simplifyMad(simplifier, op);
}

} // namespace tepui::r600
