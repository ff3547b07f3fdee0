// Puts instructions into groups and clauses: list scheduling from the top, by the longest way to
// the end, within a window of the program's own order that narrows when many values live.

#include "tepui/transforms/r600/Group.h"
#include "tepui/transforms/r600/Steps.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

/// How far past the first instruction that is left another may be taken from.
constexpr uint32_t kWideWindow = 256, kNarrowWindow = 16;
/// From this many live values on, only what frees as many as it makes comes from the wide window.
constexpr int kManyValues = 32;
/// Before a fetch, what does not lead to it fills slots only below this many live values.
constexpr int kFewValues = 8;
/// Five instructions and four literals.
constexpr unsigned kMaxGroupSlots = 7;
constexpr uint32_t kNoTime = ~0u;

class Scheduler {
public:
  explicit Scheduler(ShaderOp shader)
      : chip(shader.getChip()), builder(shader.getContext()), webs(shader), values(webs),
        graph(webs), nodes(graph.nodes) {}

  void scheduleBlock(Block &block) {
    for (BlockArgument argument : block.getArguments())
      values.define(argument, argument.getArgNumber());
    SmallVector<Operation *, 64> ops;
    for (Operation &op : block) {
      if (isInstruction(&op) && !isa<InputOp>(op)) {
        ops.push_back(&op);
        continue;
      }
      if (isa<UndefOp>(op))
        continue;
      scheduleRun(std::exchange(ops, {}), &op);
      for (Value operand : op.getOperands())
        values.use(webs.getId(operand));
      for (Region &region : op.getRegions())
        scheduleBlock(region.front());
      for (OpResult result : op.getResults())
        values.define(result, result.getResultNumber());
    }
    if (ops.empty())
      return;
    builder.setInsertionPointToEnd(&block);
    Operation *last = ClauseOp::create(builder, ops.back()->getLoc());
    scheduleRun(ops, last);
    last->erase();
  }

private:
  /// Orders the instructions between two points of control flow, of which `next` is the second.
  void scheduleRun(ArrayRef<Operation *> ops, Operation *next) {
    if (ops.empty())
      return;
    graph.build(ops);
    builder.setInsertionPoint(end = next);
    first = admitted = 0;
    left = nodes.size();
    endClause();
    while (left) {
      for (; admitted < nodes.size() && admitted < first + kWideWindow; ++admitted)
        if (!nodes[admitted].waitsFor)
          makeReady(admitted);
      step();
      ++time;
    }
  }

  void step() {
    auto has = [&](Node::Kind kind, bool forFetch = false) {
      return llvm::any_of(ready[kind], [&](uint32_t index) {
        return isAllowed(index) && (!forFetch || nodes[index].feedsFetch);
      });
    };
    if (followersLeft)
      return addGroup();
    bool isCrowded = values.countLive() >= kManyValues && nodes[first].kind != Node::Alu;
    // Outside a clause these cost nothing, and they free registers.
    if (!ready[Node::Other].empty() && (previous == kNoTime || isCrowded || !has(Node::Alu)))
      return addOther();
    if (has(Node::Fetch) && (isCrowded || !has(Node::Alu, /*forFetch=*/true)))
      return addFetchClause();
    addGroup();
  }

  bool isAllowed(uint32_t index) const {
    const Node &node = nodes[index];
    if (node.earliest > time)
      return false;
    if (node.leader != Node::kNone)
      return true;
    if (node.kind == Node::Alu && !node.results &&
        getInfo(node.getInstruction().getAlu()).is(AluInfo::Predicate))
      return left == 1;
    return index < first + kNarrowWindow || values.countLive() < kManyValues ||
           values.getGrowth(node) <= 0;
  }

  /// The lists have the most urgent first.
  void makeReady(uint32_t index) {
    auto getUrgency = [&](uint32_t at) {
      const Node &node = nodes[at];
      bool isAlu = node.kind == Node::Alu;
      return std::tuple(node.leader != Node::kNone, isAlu && node.feedsFetch,
                        isAlu ? node.height : 0, ~at);
    };
    SmallVector<uint32_t, 32> &list = ready[nodes[index].kind];
    auto urgency = getUrgency(index);
    list.insert(llvm::partition_point(list, [&](uint32_t at) { return getUrgency(at) > urgency; }),
                index);
  }

  /// Gives whether something has become ready that need not wait for the next step.
  bool retire(uint32_t index) {
    Node &node = nodes[index];
    node.isPlaced = true;
    --left;
    ready[node.kind].erase(llvm::find(ready[node.kind], index));
    followersLeft += node.followers - (node.leader != Node::kNone);
    for (Id operand : node.operands)
      values.use(operand);
    while (first < nodes.size() && nodes[first].isPlaced)
      ++first;
    bool enables = left == 1;
    graph.forEachSuccessor(node, [&](uint32_t successor, unsigned latency) {
      Node &next = nodes[successor];
      next.earliest = std::max(next.earliest, time + latency);
      if (!--next.waitsFor && successor < admitted)
        makeReady(successor), enables |= next.earliest <= time;
    });
    return enables;
  }

  void endClause() {
    previous = kNoTime;
    clauseSlots = 0;
    locks = {};
  }

  void addOther() {
    endClause();
    uint32_t index = ready[Node::Other].front();
    nodes[index].op->moveBefore(end);
    retire(index);
  }

  void addFetchClause() {
    endClause();
    ClauseOp::create(builder, end->getLoc());
    SmallVector<uint32_t, 32> &list = ready[Node::Fetch];
    unsigned size = 0;
    for (size_t at = 0; at < list.size();) {
      Node &node = nodes[list[at]];
      // Gradients and offsets are set by instructions of their own.
      unsigned next = size + std::max(1u, node.getInstruction().numSources / 4u);
      if (!isAllowed(list[at]) || next > chip.maxFetchesInClause()) {
        ++at;
        continue;
      }
      size = next;
      node.op->moveBefore(end);
      retire(list[at]);
      for (unsigned i = 0; i < node.results; ++i)
        values.define(node.op->getResult(i), getNthBit(node.getInstruction().mask, i));
    }
  }

  /// The sources of an op in several slots may crowd one channel. Moves one of them to the
  /// channel of its lane; if all are there, they can be read.
  Node spreadSources(Node &node) {
    Args args = getArgs(node.op);
    unsigned crowds[4] = {}, worst = kOpen, worstCrowd = 0;
    for (Id operand : node.operands)
      ++crowds[values.getChannel(operand)];
    for (auto [i, arg] : llvm::enumerate(args))
      if (arg.value && !(node.copiedSources >> i & 1))
        if (unsigned crowd = crowds[values.getChannel(webs.getId(arg.value))]; crowd > worstCrowd)
          worst = i, worstCrowd = crowd;
    AluOp copy = webs.addCopy(node.op, args[worst].value);
    args[worst].value = copy.getResult(0);
    setArgs(node.op, args);
    node.copiedSources |= 1 << worst;
    node.operands = graph.describe(node.op).operands;
    node.earliest = time + 1;
    Node moved = graph.describe(copy);
    webs.setChannel(moved.result, worst / getInfo(node.getInstruction().getAlu()).sources);
    return moved;
  }

  void addGroup() {
    if (!followersLeft && clauseSlots + kMaxGroupSlots > kMaxAluClauseSlots)
      endClause();
    Group group(chip, values, locks, previous);
    SmallVector<uint32_t, 32> &list = ready[Node::Alu];
    bool holdsState = followersLeft, isForFetch = false;
    int growth = 0;
    Node copy{};
    for (size_t at = 0; at < list.size() && !group.isFull(); ++at) {
      uint32_t index = list[at];
      Node &node = nodes[index];
      if (!isAllowed(index))
        continue;
      if (node.followers &&
          (holdsState || clauseSlots + (node.followers + 1) * kMaxGroupSlots > kMaxAluClauseSlots))
        continue;
      if (isForFetch && !node.feedsFetch && values.countLive() + growth >= kFewValues &&
          values.getGrowth(node) > 0)
        continue;
      Group::Fit fit = group.tryAdd(node);
      if (fit == Group::NoReadPort && group.isEmpty()) {
        group.tryAdd(copy = spreadSources(node));
        values.use(copy.operands[0]);
      } else if (fit == Group::Fits) {
        holdsState |= node.followers;
        isForFetch |= node.feedsFetch;
        growth += node.results;
        size_t size = list.size() - 1;
        at = retire(index) || list.size() != size ? 0 : at;
        --at;
      }
    }
    if (group.isEmpty())
      return endClause();
    if (previous == kNoTime)
      ClauseOp::create(builder, end->getLoc());
    GroupOp::create(builder, end->getLoc());
    clauseSlots += group.finish(end, time);
    previous = time;
  }

  const Chip &chip;
  OpBuilder builder;
  Webs webs;
  Values values;
  Dependences graph;
  std::vector<Node> &nodes;

  Operation *end = nullptr;
  /// By Node::Kind.
  SmallVector<uint32_t, 32> ready[3];
  /// The first node that is not placed, and the first that has not been in the window.
  uint32_t first = 0, admitted = 0;
  uint32_t left = 0, followersLeft = 0;
  /// Counts groups and clauses.
  uint32_t time = 1;

  /// Of the ALU clause that is open.
  uint32_t previous = kNoTime;
  unsigned clauseSlots = 0;
  ConstantLocks locks;
};

} // namespace

void unschedule(ShaderOp shader) {
  shader.walk([](Operation *op) {
    if (isa<ClauseOp, GroupOp>(op))
      return op->erase();
    for (Value result : op->getResults())
      setPlace(result, {});
    if (isa<IfOp>(op))
      getLeader(op)->moveBefore(op);
    if (!isa<AluOp>(op))
      return;
    Instruction &instruction = getInstruction(op);
    instruction.slot = kOpen;
    instruction.bankSwizzles = {};
    for (Source &source : instruction.sources)
      if (source.isOperand())
        source.kind = Source::Register;
  });
}

void schedule(ShaderOp shader) { Scheduler(shader).scheduleBlock(*shader.getBody()); }

bool isScheduled(ShaderOp shader) {
  auto stop = [](ClauseOp) { return WalkResult::interrupt(); };
  return shader.walk(stop).wasInterrupted();
}

} // namespace tepui::r600
