// Moves values to scratch memory. A whole web goes at once, so its merges need no register.

#include "tepui/transforms/r600/Steps.h"
#include "tepui/transforms/r600/Webs.h"

#include <set>

using namespace mlir;

namespace tepui::r600 {

namespace {
struct Candidate {
  Segment span;
  SmallVector<Value, 1> values;
};
} // namespace

/// The webs in the order in which they begin.
static std::vector<Candidate> listWebs(ShaderOp shader) {
  Webs webs(shader);
  Liveness liveness(shader);
  std::vector<Candidate> candidates;
  llvm::DenseMap<Id, size_t> byWeb;
  for (Id id = 0; id < liveness.size(); ++id) {
    Value value = liveness.getValue(id);
    if (!liveness.needsPlace(id))
      continue;
    SmallVector<Segment, 2> range = liveness.getRange(id);
    auto [entry, isNew] = byWeb.try_emplace(webs.getWeb(webs.getId(value)), candidates.size());
    Candidate &web =
        isNew ? candidates.emplace_back(Candidate{range[0]}) : candidates[entry->second];
    web.span.end = std::max(web.span.end, range.back().end);
    web.values.push_back(value);
  }
  return candidates;
}

/// `word` counts the words of scratch memory.
static void spillValue(Value value, unsigned word) {
  OpBuilder builder(value.getContext());
  Location loc = value.getLoc();
  auto uses = llvm::to_vector(llvm::make_pointer_range(value.getUses()));
  for (OpOperand *use : uses) {
    Operation *user = use->getOwner(), *leader = getLeader(user);
    builder.setInsertionPoint(leader ? leader : user);
    Instruction read(FetchOpcode::READ_SCRATCH);
    read.base = word / 4, read.mask = 1 << word % 4;
    use->set(isInstruction(user)
                 ? FetchOp::create(builder, loc, value.getType(), ValueRange(), read).getResult(0)
                 : UndefOp::create(builder, loc, value.getType()).getResult());
  }
  Operation *definition = value.getDefiningOp();
  if (!definition || !isInstruction(definition))
    return;
  while (isa_and_nonnull<InputOp>(definition->getNextNode()))
    definition = definition->getNextNode();
  builder.setInsertionPointAfter(definition);
  Instruction write;
  write.base = word / 4;
  Args args(4);
  args[word % 4] = value;
  auto operands = bindArgs(write, args);
  ScratchOp::create(builder, loc, TypeRange(), operands, write);
}

// Where too many webs live, the one that ends last goes (Poletto and Sarkar's linear scan).
void spill(ShaderOp shader, unsigned budget) {
  std::vector<Candidate> webs = listWebs(shader);
  uint32_t &bytes = shader.getMetadata().scratchBytes;
  unsigned word = bytes / 4;
  std::set<std::pair<uint32_t, size_t>> live;
  for (auto [index, web] : llvm::enumerate(webs)) {
    live.erase(live.begin(), live.lower_bound({web.span.begin + 1, 0}));
    live.emplace(web.span.end, index);
    if (live.size() <= budget)
      continue;
    for (Value value : webs[live.extract(std::prev(live.end())).value().second].values)
      spillValue(value, word);
    ++word;
  }
  bytes = llvm::alignTo(4 * word, kScratchElement);
}

} // namespace tepui::r600
