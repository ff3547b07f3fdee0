// Moves values to scratch memory. A whole web goes at once, so its merges need no register.

#include "tepui/transforms/r600/Steps.h"
#include "tepui/transforms/r600/Webs.h"

#include "llvm/ADT/MapVector.h"

#include <map>
#include <set>

using namespace mlir;

namespace tepui::r600 {
namespace {

constexpr uint32_t kNoWord = ~0u;
constexpr unsigned kMaxWindowOps = 64;

/// Code is taken in windows. Before one, the spilled values that it uses are read, and after it
/// those that it defines are written, up to four words with each instruction.
class Spiller {
public:
  Spiller(ShaderOp shader, unsigned budget)
      : webs(shader, /*needsRanges=*/true), words(webs.size(), kNoWord), budget(budget),
        builder(shader.getContext()) {}

  /// Where too many webs live, the one that ends last goes (Poletto and Sarkar's linear scan).
  /// Gives them words from `word` on, and returns the first that is left.
  uint32_t choose(uint32_t word) {
    std::set<std::pair<uint32_t, Id>> live;
    for (auto [web, span] : listWebs()) {
      live.erase(live.begin(), live.lower_bound({span.begin + 1, 0}));
      live.emplace(span.end, web);
      if (live.size() > budget)
        words[live.extract(std::prev(live.end())).value().second] = word++;
    }
    return word;
  }

  void rewrite(Block &block) {
    for (Operation &op : block) {
      if (isa<UndefOp>(op))
        continue;
      if (!isInstruction(&op)) {
        // Nothing may come between a branch and its predicate.
        closeWindow(block, (isa<IfOp>(op) ? getLeader(&op) : &op)->getIterator());
        passNothing(&op);
        for (Region &region : op.getRegions())
          rewrite(region.front());
        continue;
      }
      bool isFull = window.touched >= budget / 8 || window.ops >= kMaxWindowOps;
      if (isFull && !window.stateUses && !isa<InputOp>(op))
        closeWindow(block, op.getIterator());
      addToWindow(&op);
    }
    closeWindow(block, block.end());
  }

private:
  /// By word.
  template <typename Entry>
  using Words = std::map<uint32_t, Entry>;
  struct Window {
    /// Its first op that is not an input.
    Operation *first = nullptr;
    Words<SmallVector<OpOperand *, 2>> reads;
    /// In order, with how many of their uses are in the window.
    llvm::SmallMapVector<Value, unsigned, 8> definitions;
    unsigned ops = 0, touched = 0;
    /// How many ops have yet to use the state of the machine that is set. They cannot wait.
    unsigned stateUses = 0;
  };

  uint32_t getWord(Value value) { return words[webs.getWeb(webs.getId(value))]; }

  /// In the order in which they begin.
  std::vector<std::pair<Id, Segment>> listWebs() {
    const Liveness &liveness = webs.getLiveness();
    std::vector<std::pair<Id, Segment>> spans;
    std::vector<uint32_t> places(webs.size());
    for (Id id = 0; id < liveness.size(); ++id) {
      // What is only written holds its register for no longer than a spilled value would.
      if (!liveness.needsPlace(id) || !liveness.isRead(id))
        continue;
      SmallVector<Segment, 2> range = liveness.getRange(id);
      uint32_t &place = places[webs.getWeb(id)];
      if (!place)
        spans.emplace_back(webs.getWeb(id), range[0]), place = spans.size();
      uint32_t &end = spans[place - 1].second.end;
      end = std::max(end, range.back().end);
    }
    return spans;
  }

  void passNothing(Operation *sender) {
    Value nothing;
    builder.setInsertionPoint(sender);
    for (OpOperand &use : sender->getOpOperands())
      if (getWord(use.get()) != kNoWord)
        use.set(nothing
                    ? nothing
                    : nothing = UndefOp::create(builder, sender->getLoc(), use.get().getType()));
  }

  void addToWindow(Operation *op) {
    ++window.ops;
    if (!window.first && !isa<InputOp>(op))
      window.first = op;
    for (OpOperand &use : op->getOpOperands()) {
      window.stateUses -= isState(use.get());
      uint32_t word = getWord(use.get());
      if (word == kNoWord)
        continue;
      if (auto *own = window.definitions.find(use.get()); own != window.definitions.end())
        ++own->second;
      else
        window.touched += window.reads[word].empty(), window.reads[word].push_back(&use);
    }
    for (Value result : op->getResults()) {
      if (isState(result))
        window.stateUses += result.getNumUses();
      else if (getWord(result) != kNoWord)
        window.definitions[result] = 0, ++window.touched;
    }
  }

  /// Calls `visit(element, mask, entries)` for each element of scratch memory that has entries.
  template <typename Entry, typename Visit>
  static void forEachElement(const Words<Entry> &all, Visit visit) {
    for (auto first = all.begin(), last = first; first != all.end(); first = last) {
      unsigned mask = 0;
      for (; last != all.end() && last->first / 4 == first->first / 4; ++last)
        mask |= 1 << last->first % 4;
      visit(first->first / 4, mask, llvm::make_range(first, last));
    }
  }

  void closeWindow(Block &block, Block::iterator end) {
    builder.setInsertionPoint(&block, end);
    Words<Value> writes;
    for (auto [value, uses] : window.definitions)
      if (value.hasNUsesOrMore(uses + 1))
        writes[getWord(value)] = value;
    forEachElement(writes, [&](uint32_t element, unsigned, auto entries) {
      Instruction write;
      write.base = element;
      Args args(4);
      for (auto [word, value] : entries)
        args[word % 4] = value;
      auto operands = bindArgs(write, args);
      ScratchOp::create(builder, operands[0].getLoc(), TypeRange(), operands, write);
    });
    forEachElement(window.reads, [&](uint32_t element, unsigned mask, auto entries) {
      Instruction read(FetchOpcode::READ_SCRATCH);
      read.base = element, read.mask = mask;
      SmallVector<Type, 4> types(llvm::popcount(mask), builder.getI32Type());
      builder.setInsertionPoint(window.first);
      auto op = FetchOp::create(builder, window.first->getLoc(), types, ValueRange(), read);
      for (auto [entry, result] : llvm::zip(entries, op.getResults()))
        for (OpOperand *use : entry.second)
          use->set(result);
    });
    window = {};
  }

  Webs webs;
  /// By web: its word of scratch memory.
  std::vector<uint32_t> words;
  unsigned budget;
  OpBuilder builder;
  Window window;
};

} // namespace

void spill(ShaderOp shader, unsigned budget) {
  Spiller spiller(shader, budget);
  uint32_t &bytes = shader.getMetadata().scratchBytes;
  bytes = llvm::alignTo(4 * spiller.choose(bytes / 4), kScratchElement);
  spiller.rewrite(*shader.getBody());
}

} // namespace tepui::r600
