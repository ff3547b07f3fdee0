// Takes an inexact sum apart into its terms, and adds them again in the order that needs the fewest
// groups or slots.

#include "tepui/transforms/r600/Simplifier.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

/// Common factors are sought among so many terms at most.
constexpr size_t kMaxFactored = 8;

/// a * b, where `b` is 1.0 for a plain value.
struct Term : Mad {
  uint32_t ready;
};
using Terms = SmallVector<Term, 8>;

struct Cost {
  uint32_t depth;
  int slots;
};

/// A part of a sum. Its last instruction is not built until it is known not to be the root.
struct Partial {
  Mad last;
  Timing timing;
};

class Sum {
public:
  Sum(Simplifier &simplifier, AluOp root) : s(simplifier), root(root) {}

  void run() {
    Terms terms;
    Cost before{s.getDepth(root.getResult(0)), expand(*Mad::match(root), terms)};
    if (before.slots == 1)
      return;
    mergeConstants(terms);
    bool isFactored = factorize(terms);
    if (!isFactored && !isBetter(getCost(terms), before))
      return;
    Mad last = build(terms);
    if (!s.rewrite(root, last))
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

  std::pair<Cost, bool> choose(const Terms &terms) {
    auto getCost = [&](bool startsPlain) {
      Cost cost{0, 0};
      cost.depth = add(terms, startsPlain, /*builds=*/false, cost.slots).timing.depth;
      return cost;
    };
    size_t plain = llvm::count_if(terms, [](const Term &term) { return term.isSum(); });
    Cost alone = getCost(/*startsPlain=*/false);
    if (!plain || plain == terms.size() || readsRow(terms))
      return {alone, false};
    Cost seeded = getCost(/*startsPlain=*/true);
    return isBetter(alone, seeded) ? std::pair(alone, false) : std::pair(seeded, true);
  }
  Cost getCost(const Terms &terms) { return choose(terms).first; }
  Mad build(const Terms &terms) {
    int slots = 0;
    return add(terms, choose(terms).second, /*builds=*/true, slots).last;
  }

  //===-- Factors ---------------------------------------------------------------------------===//

  /// The ways to write a term as `factor` times the rest, looking through one product.
  struct Split {
    Arg factor;
    Term rest;
    /// In halves: the slots that are saved if the product is no longer needed.
    int saves;
  };
  SmallVector<Split, 6> split(const Term &term) const {
    SmallVector<Split, 6> splits;
    for (auto [x, y] : {std::pair(term.a, term.b), std::pair(term.b, term.a)}) {
      if (term.isSum())
        break;
      splits.push_back({x, getTerm(y), 0});
      std::optional<Mad> product = s.getInexact(x, root);
      if (!product || !product->isProduct() || product->a.absolute || product->b.absolute)
        continue;
      int saves = x.value.hasOneUse() ? 2 : x.value.hasNUsesOrMore(3) ? 0 : 1;
      splits.push_back({product->a, getTerm(product->b, y), saves});
      splits.push_back({product->b, getTerm(product->a, y), saves});
    }
    return splits;
  }

  // (a * s) * b + (c * s) * d + e -> (a * b + c * d) * s + e
  // So a dot product need not wait for its vectors to be normalized.
  bool factorize(Terms &terms) {
    if (terms.size() > kMaxFactored || terms.size() < 2)
      return false;
    SmallVector<SmallVector<Split, 6>, 4> splits;
    for (const Term &term : terms)
      splits.push_back(split(term));
    for (size_t first = 0; first + 1 < terms.size(); ++first) {
      for (const Split &candidate : splits[first]) {
        Terms inner, outer(terms.begin(), terms.begin() + first);
        int saves = 0;
        Arg factor = negateIf(candidate.factor.negate, candidate.factor);
        auto hasFactor = [&](const Split &one) { return isSame(one.factor, factor); };
        if (llvm::none_of(llvm::drop_begin(splits, first + 1),
                          [&](auto &others) { return llvm::any_of(others, hasFactor); }))
          continue;
        for (size_t i = first; i < terms.size(); ++i) {
          const Split *found = llvm::find_if(splits[i], hasFactor);
          if (found == splits[i].end()) {
            outer.push_back(terms[i]);
            continue;
          }
          saves +=
              found->saves + 2 * (expand(found->rest.negated(found->factor.negate), inner) - 1);
        }
        Cost within = getCost(inner), plain = getCost(terms);
        outer.push_back({{inner[0].a, factor}, std::max(within.depth, s.getDepth(factor))});
        Cost factored = getCost(outer);
        factored.slots += within.slots - saves / 2;
        if (!isBetter(factored, plain))
          continue;
        factorize(inner);
        outer.back() = getTerm(s.compute(root, build(inner)), factor);
        terms = outer;
        return true;
      }
    }
    return false;
  }

  Simplifier &s;
  AluOp root;
};

} // namespace

void orderSum(Simplifier &simplifier, AluOp op) {
  Sum(simplifier, op).run();
  if (Mad::match(op))
    simplifyMad(simplifier, op);
}

} // namespace tepui::r600
