// Turns structured control flow into a graph.
//
// A block is made only when an op needs one. Until then the place where control stands is a set of
// open edges, which a jump can pass straight to its target. So there are no empty blocks, except
// where two edges of one branch bring different values to the same phi.

#include "tepui/conversions/nir_to_dxil/Steps.h"

using namespace mlir;

namespace tepui::dxil {
namespace {

using Values = SmallVector<Value, 4>;

/// A terminator that waits for its successors.
struct Branch {
  struct Edge {
    Block *target = nullptr;
    Values arguments;
  };
  Block *from;
  Location location;
  Value selector;
  Cases cases;
  SmallVector<Edge, 2> edges;
};

struct EdgeId {
  unsigned branch, edge;
};
using Edges = SmallVector<EdgeId, 2>;

/// A construct that `nir.break` can leave.
struct Level {
  Edges breaks, continues;
  /// The continue block, while the body of a loop is being visited.
  Block *latch = nullptr;
  unsigned wavesAtStart = 0;
};

class Flattener {
public:
  Flattener(FunctionOp function, bool hasWaves)
      : function(function), graph(function.getBody()), builder(function.getContext()),
        hasWaves(hasWaves) {}

  void run() {
    Region structured;
    structured.takeBody(graph);
    current = addBlock();
    Edges unused;
    visit(structured.front(), unused);
    for (Branch &branch : branches)
      emit(branch);
    for (Block *block : forwarders)
      block->moveBefore(block->getSuccessor(0));
    // Unreachable ops stay behind, and may use values that moved.
    structured.dropAllReferences();
  }

private:
  Block *addBlock() { return &graph.emplaceBlock(); }
  Branch::Edge &get(EdgeId id) { return branches[id.branch].edges[id.edge]; }
  bool isReachable() const { return current || !open.empty(); }

  /// Ends the current block by a branch with `count` open edges.
  unsigned addBranch(Location location, Value selector, unsigned count) {
    branches.push_back({getBlock(), location, selector, {}, SmallVector<Branch::Edge, 2>(count)});
    current = nullptr;
    return branches.size() - 1;
  }

  /// Continues from `edges`, whose arguments are the values of `values`.
  void resume(Edges edges, ValueRange values = {}) {
    open = std::move(edges);
    receivers = values;
  }

  /// The block that ops go into.
  Block *getBlock() {
    if (current)
      return current;
    Branch &first = branches[open[0].branch];
    if (open.size() == 1 && first.edges.size() == 1) {
      current = first.from;
      for (auto [receiver, value] : llvm::zip(receivers, first.edges[0].arguments))
        Value(receiver).replaceAllUsesWith(value);
      first.edges.clear();
    } else {
      current = addBlock();
      for (auto [i, receiver] : llvm::enumerate(receivers))
        Value(receiver).replaceAllUsesWith(merge(i, receiver));
      for (EdgeId id : open)
        llvm::erase(get(id).arguments, Value());
      connect(open, current);
    }
    resume({});
    return current;
  }

  /// The value of argument `i` of the open edges: a phi, unless it is unused or they agree.
  Value merge(unsigned i, Value receiver) {
    Value first = get(open[0]).arguments[i];
    if (!receiver.use_empty() &&
        llvm::any_of(open, [&](EdgeId id) { return get(id).arguments[i] != first; }))
      return current->addArgument(receiver.getType(), receiver.getLoc());
    for (EdgeId id : open)
      get(id).arguments[i] = nullptr;
    return first;
  }

  void connect(ArrayRef<EdgeId> edges, Block *target) {
    for (EdgeId id : edges)
      get(id).target = target;
  }

  /// Adds the way from here to `edges`, passing `values`.
  void jump(Location location, ValueRange values, Edges &edges) {
    if (current)
      resume({{addBranch(location, nullptr, 1), 0}});
    for (EdgeId id : open) {
      Values &arguments = get(id).arguments, passed(values);
      for (Value &value : passed)
        if (std::optional<unsigned> position = findReceiver(value))
          value = arguments[*position];
      arguments = std::move(passed);
    }
    llvm::append_range(edges, open);
    resume({});
  }

  std::optional<unsigned> findReceiver(Value value) const {
    auto result = dyn_cast<OpResult>(value);
    unsigned position =
        result ? result.getResultNumber() : cast<BlockArgument>(value).getArgNumber();
    if (position < receivers.size() && receivers[position] == value)
      return position;
    return std::nullopt;
  }

  /// Moves the ops of `block` into the graph. A yield adds to `yields`.
  void visit(Block &block, Edges &yields) {
    while (isReachable()) {
      auto end = llvm::find_if(block, [&](Operation &op) {
        if (hasWaves && isa<CallOp>(op))
          waves += cast<CallOp>(op).getOperationInfo().has(OperationInfo::Wave);
        return op.getNumRegions() || &op == &block.back();
      });
      // Constants are not instructions, so they need no block of their own.
      if (end != block.begin()) {
        bool onlyConstants = !current && std::all_of(block.begin(), end, llvm::IsaPred<ConstantOp>);
        Block *into = onlyConstants ? &graph.front() : getBlock();
        into->getOperations().splice(into->end(), block.getOperations(), block.begin(), end);
      }
      Operation *op = &*end;
      if (!op->getNumRegions())
        return visitTerminator(op, yields);
      op->moveBefore(&done, done.end());
      if (auto ifOp = dyn_cast<nir::IfOp>(op))
        visitIf(ifOp);
      else
        visitLevel(op);
    }
  }

  void visitTerminator(Operation *op, Edges &yields) {
    if (isa<nir::YieldOp>(op))
      return jump(op->getLoc(), op->getOperands(), yields);
    if (auto next = dyn_cast<nir::ContinueOp>(op)) {
      keepWavesInLoop(op, next.getLevels() - 1);
      return jump(op->getLoc(), op->getOperands(), levels.end()[-int(next.getLevels())].continues);
    }
    if (auto exit = dyn_cast<nir::BreakOp>(op)) {
      keepWavesInLoop(op, exit.getLevels());
      return jump(op->getLoc(), op->getOperands(), levels.end()[-int(exit.getLevels())].breaks);
    }
    keepWavesInLoop(op, levels.size());
    emitReturn(op->getLoc());
  }

  void emitReturn(Location location) {
    builder.setInsertionPointToEnd(getBlock());
    ReturnOp::create(builder, location);
    current = nullptr;
    ++returns;
  }

  void visitIf(nir::IfOp op) {
    getBlock();
    unsigned branch = addBranch(op.getLoc(), op.getCondition(), 2);
    Edges yields;
    for (unsigned side : {0, 1}) {
      resume({{branch, side}});
      visit(op->getRegion(side).front(), yields);
    }
    resume(std::move(yields), op.getResults());
  }

  void visitLevel(Operation *op) {
    levels.emplace_back();
    Edges yields;
    if (auto loop = dyn_cast<nir::LoopOp>(op))
      visitLoop(loop);
    else if (auto switchOp = dyn_cast<nir::SwitchOp>(op))
      visitSwitch(switchOp, yields);
    else
      visitScope(cast<nir::ScopeOp>(op), yields);
    llvm::append_range(yields, levels.pop_back_val().breaks);
    resume(std::move(yields), op->getResults());
  }

  void visitScope(nir::ScopeOp op, Edges &yields) {
    // The results of the construct before must have values before anything can skip over uses.
    if (!receivers.empty())
      getBlock();
    visit(*op.getBody(), yields);
  }

  void visitSwitch(nir::SwitchOp op, Edges &yields) {
    getBlock();
    ArrayRef<int64_t> labels = op.getLabels();
    unsigned branch =
        addBranch(op.getLoc(), labels.empty() ? nullptr : op.getSelector(), labels.size() + 1);
    branches[branch].cases.values.assign(labels.begin(), labels.end());
    SmallVector<Edges> entries(op->getNumRegions());
    entries.back().push_back({branch, 0});
    for (auto [i, target] : llvm::enumerate(op.getTargets()))
      entries[target].push_back({branch, unsigned(i + 1)});
    for (auto [region, edges] : llvm::zip(op.getCases(), entries)) {
      resume(std::move(edges));
      visit(region.front(), yields);
    }
  }

  void visitLoop(nir::LoopOp op) {
    getBlock();
    Edges entries;
    jump(op.getLoc(), op.getInits(), entries);
    Block *header = current = addBlock();
    for (BlockArgument argument : op.getBody()->getArguments())
      argument.replaceAllUsesWith(header->addArgument(argument.getType(), argument.getLoc()));
    levels.back().latch = op.getContinue();
    levels.back().wavesAtStart = waves;
    size_t exitsBefore = countExits();

    Edges continues, backEdges;
    visit(*op.getBody(), continues);
    llvm::append_range(continues, levels.back().continues);
    levels.back().latch = nullptr;
    resume(std::move(continues), op.getContinue()->getArguments());
    visit(*op.getContinue(), backEdges);
    // Invocations meet before they go round again, and the validator rejects a loop with no exit.
    bool needsExit = !backEdges.empty() && countExits() == exitsBefore;
    if (backEdges.size() > 1 || needsExit)
      backEdges = joinBackEdges(op, std::move(backEdges), needsExit);
    connect(entries, header);
    connect(backEdges, header);
  }

  /// Counts the ways out of the innermost level that have been seen.
  size_t countExits() const {
    size_t count = returns;
    for (const Level &level : levels)
      count += level.breaks.size() + (&level == &levels.back() ? 0 : level.continues.size());
    return count;
  }

  Edges joinBackEdges(nir::LoopOp op, Edges edges, bool addExit) {
    Block *latch = current = addBlock();
    for (Value value : op.getInits())
      latch->addArgument(value.getType(), op.getLoc());
    connect(edges, latch);
    unsigned branch = addBranch(op.getLoc(), addExit ? getOpaqueTrue() : nullptr, 1 + addExit);
    branches[branch].edges[0].arguments.assign(latch->args_begin(), latch->args_end());
    if (addExit) {
      resume({{branch, 1}});
      emitReturn(op.getLoc());
    }
    return {{branch, 0}};
  }

  /// Code before a jump out of a loop is, in a graph, after the loop, where invocations that left
  /// in different iterations run together. An edge back into the loop that is never taken keeps a
  /// wave operation in its iteration. `count` is the number of levels that the jump leaves.
  void keepWavesInLoop(Operation *jumpOp, unsigned count) {
    MutableArrayRef<Level> left = MutableArrayRef(levels).take_back(count);
    auto loop = llvm::find_if(llvm::reverse(left), [](Level &level) { return level.latch; });
    if (loop == left.rend() || loop->wavesAtStart == waves)
      return;
    unsigned branch = addBranch(jumpOp->getLoc(), getOpaqueTrue(), 2);
    builder.setInsertionPointToStart(&graph.front());
    for (Type type : loop->latch->getArgumentTypes())
      branches[branch].edges[1].arguments.push_back(
          Builder(builder, jumpOp->getLoc()).constant(type, 0));
    loop->continues.push_back({branch, 1});
    resume({{branch, 0}});
  }

  /// A condition that holds, but that drivers know not to fold: DXC's dx.break.
  Value getOpaqueTrue() {
    if (opaqueTrue)
      return opaqueTrue;
    Array array;
    array.memory = Memory::Constant;
    array.name = "dx.break.cond";
    array.data = {0};
    Builder b(builder, function.getLoc());
    Value global;
    for (ArrayOp op : function->getBlock()->getOps<ArrayOp>())
      if (op.getInfo() == array)
        global = op;
    builder.setInsertionPointToStart(function->getBlock());
    if (!global)
      global = b.create<ArrayOp>({array}, ArrayType::get(builder.getContext()));
    builder.setInsertionPointToStart(&graph.front());
    Value zero = b.constant(0);
    return opaqueTrue = b.compare(Predicate::Eq, b.load(b.address(global, zero)), zero);
  }

  void emit(Branch &branch) {
    if (branch.edges.empty())
      return;
    Builder b(builder, branch.location);
    SmallVector<Value, 8> operands;
    SmallVector<Block *, 4> targets;
    if (branch.selector)
      operands.push_back(branch.selector);
    llvm::SmallDenseMap<Block *, Branch::Edge *> firstEdges;
    for (Branch::Edge &edge : branch.edges) {
      if (firstEdges.try_emplace(edge.target, &edge).first->second->arguments == edge.arguments) {
        targets.push_back(edge.target);
        llvm::append_range(operands, edge.arguments);
        continue;
      }
      targets.push_back(forwarders.emplace_back(addBlock()));
      builder.setInsertionPointToEnd(targets.back());
      b.branch(edge.arguments, edge.target);
    }
    builder.setInsertionPointToEnd(branch.from);
    b.branch(operands, targets, std::move(branch.cases));
  }

  FunctionOp function;
  Region &graph;
  OpBuilder builder;
  bool hasWaves;

  /// Where control stands: in a block, or else on the open edges.
  Block *current = nullptr;
  Edges open;
  ValueRange receivers;

  SmallVector<Branch, 8> branches;
  SmallVector<Level, 4> levels;
  SmallVector<Block *> forwarders;
  /// Constructs that have been emptied; their results may still be waiting for values.
  Block done;
  unsigned waves = 0, returns = 0;
  Value opaqueTrue;
};

} // namespace

void flattenControlFlow(FunctionOp function, bool hasWaves) { Flattener(function, hasWaves).run(); }

} // namespace tepui::dxil
