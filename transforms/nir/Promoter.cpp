// SSA construction on structured control flow.
//
// One walk tracks what each scalar holds, with a log that undoes a region when the walk leaves it.
// Merges are at first plain records, and only those that a load needs become IR: most variables
// of an unoptimised shader are dead where control flow joins.

#include "tepui/transforms/nir/Promoter.h"
#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Size.h"

#include <deque>

using namespace mlir;

namespace tepui::nir {
namespace {

using Scalar = uint32_t;
using NodeId = uint32_t;

/// Merges cost their scalars times their senders, and both may be many. The analysis gives up at
/// this many words of records, and the IR gets at most so many operands.
constexpr uint64_t kMaxWords = 1 << 26, kMaxOperands = limits::kLoweredOps.value / 2;

/// What a scalar holds: a component of what `op` stores or starts with, or a merge.
struct Node {
  /// A store, which is asked late, since its operand may be a load that is yet to be replaced.
  Operation *op;
  /// The component; for a merge, where its sources start.
  uint32_t index;
  struct Join *join = nullptr;
  /// For a merge that is needed.
  Type type;
  Value value;
};

/// A place where values merge: the results of `construct`, or the arguments of `block`.
struct Join {
  Operation *construct = nullptr;
  Block *block = nullptr;
  /// Null stands for the loop that owns `block`.
  SmallVector<Operation *, 2> senders;
  /// Where the changes of each sender end.
  SmallVector<uint32_t, 2> ends;
  SmallVector<std::pair<Scalar, NodeId>, 8> changes;
  SmallVector<NodeId, 4> needed;
};

class Promoter {
public:
  Promoter(Builder &b, ArrayRef<ScalarAccess> accesses) : b(b) {
    byOp.reserve(accesses.size());
    nodes.reserve(2 * accesses.size());
    nodes.push_back({});
    for (const ScalarAccess &access : accesses) {
      byOp[access.op] = &access;
      if (isa<VarOp>(access.op)) {
        variables.push_back({access.op});
        scalars.resize(access.first + access.count, {kUndefined, 0, access.variable});
      } else if (isa<LoadOp>(access.op)) {
        ++variables[access.variable].loadsAhead;
      } else {
        stores.push_back(access.op);
        noteInLoops(access);
      }
    }
  }

  bool run(Block *body) {
    walk(body);
    WorkMeter::add(body->getParentOp(), words / 8);
    if (!spend(0) || findNeededMerges() > kMaxOperands)
      return false;
    for (Join &join : joins)
      addReceivers(join);
    replaceLoads();
    for (Join &join : joins)
      addOperands(join);
    for (Operation *store : stores)
      store->erase();
    return true;
  }

private:
  static constexpr NodeId kUndefined = 0;

  struct State {
    NodeId node;
    /// The region in which the log last noted it.
    uint32_t region;
    uint32_t variable;
    /// Scratch: the last visit that saw it, and its place in that visit.
    uint32_t stamp = 0, place = 0;
  };
  struct Variable {
    Operation *op;
    uint32_t loadsAhead = 0;
  };
  struct Undo {
    Scalar scalar;
    NodeId node;
    uint32_t region;
  };
  struct Level {
    size_t logStart;
    Join *exits, *continues;
  };

  bool spend(uint64_t count) { return (words += count) <= kMaxWords; }

  void noteInLoops(const ScalarAccess &store) {
    Block *home = variables[store.variable].op->getBlock();
    for (Operation *op = store.op; op->getBlock() != home;)
      if (isa<LoopOp>(op = op->getParentOp()) && spend(2))
        storesInLoop[op].push_back(&store);
  }

  NodeId addNode(Node node) {
    words += sizeof(Node) / 4;
    nodes.push_back(node);
    return nodes.size() - 1;
  }

  void write(Scalar scalar, NodeId node) {
    State &state = scalars[scalar];
    if (state.region != region)
      log.push_back({scalar, state.node, std::exchange(state.region, region)});
    state.node = node;
  }

  template <typename Visit>
  void inRegion(Visit visit) {
    size_t start = log.size();
    uint32_t outer = std::exchange(region, ++numRegions);
    visit();
    region = outer;
    for (; log.size() > start; log.pop_back()) {
      scalars[log.back().scalar].node = log.back().node;
      scalars[log.back().scalar].region = log.back().region;
    }
  }

  bool mayBeRead(Scalar scalar) {
    return loopDepth || variables[scalars[scalar].variable].loadsAhead;
  }

  void send(Join &join, Operation *sender, size_t logStart) {
    if (!spend(2 * (log.size() - logStart)))
      return;
    ++stamp;
    for (const Undo &entry : ArrayRef(log).drop_front(logStart)) {
      State &state = scalars[entry.scalar];
      if (std::exchange(state.stamp, stamp) != stamp && mayBeRead(entry.scalar))
        join.changes.push_back({entry.scalar, state.node});
    }
    join.senders.push_back(sender);
    join.ends.push_back(join.changes.size());
  }

  /// A sender that did not change a scalar passes what it holds now.
  void merge(Join &join) {
    ++stamp;
    size_t count = join.senders.size(), sender = 0;
    SmallVector<Scalar, 16> merged;
    for (auto [i, change] : llvm::enumerate(join.changes)) {
      while (i >= join.ends[sender])
        ++sender;
      State &state = scalars[change.first];
      if (!mayBeRead(change.first))
        continue;
      if (std::exchange(state.stamp, stamp) != stamp) {
        if (!spend(count))
          return;
        state.place = sources.size();
        sources.insert(sources.end(), count, state.node);
        merged.push_back(change.first);
      }
      sources[state.place + sender] = change.second;
    }
    for (Scalar scalar : merged)
      write(scalar, addNode({nullptr, scalars[scalar].place, &join}));
    join.changes = {};
  }

  void walk(Block *block, Join *yields = nullptr, size_t logStart = 0) {
    for (Operation &op : *block) {
      if (op.getNumRegions()) {
        if (isConstruct(&op) && spend(0))
          walkConstruct(&op);
      } else if (isa<LoadOp, StoreOp, VarOp>(op)) {
        if (const ScalarAccess *access = byOp.lookup(&op))
          visit(*access);
      }
    }
    Operation *terminator = &block->back();
    if (unsigned out = getLevels(terminator)) {
      Level &level = levels[levels.size() - out];
      send(*(isa<BreakOp>(terminator) ? level.exits : level.continues), terminator, level.logStart);
    } else if (yields && isa<YieldOp>(terminator)) {
      send(*yields, terminator, logStart);
    }
  }

  void visit(const ScalarAccess &access) {
    if (isa<LoadOp>(access.op)) {
      --variables[access.variable].loadsAhead;
      loads.push_back(access.op);
      for (uint32_t i = 0; i < access.count; ++i)
        loaded.push_back(scalars[access.first + i].node);
    } else if (auto var = dyn_cast<VarOp>(access.op); !var || var.isInitialized()) {
      for (uint32_t i = 0; i < access.count; ++i)
        write(access.first + i, addNode({access.op, i}));
    }
  }

  void walkConstruct(Operation *op) {
    Join &exits = joins.emplace_back();
    exits.construct = op;
    size_t start = log.size();
    if (isLevel(op))
      levels.push_back({start, &exits, nullptr});
    if (auto loop = dyn_cast<LoopOp>(op))
      walkLoop(loop);
    else
      for (Region &inner : op->getRegions())
        inRegion([&] { walk(&inner.front(), &exits, start); });
    if (isLevel(op))
      levels.pop_back();
    merge(exits);
  }

  void walkLoop(LoopOp loop) {
    Join &header = joins.emplace_back(), &continues = joins.emplace_back();
    header.block = loop.getBody();
    continues.block = loop.getContinue();
    levels.back().continues = &continues;
    size_t start = log.size();
    SmallVector<std::pair<Scalar, uint32_t>, 16> carried;
    ++loopDepth;
    inRegion([&] {
      for (const ScalarAccess *store : storesInLoop.lookup(loop)) {
        for (Scalar scalar = store->first; scalar < store->first + store->count; ++scalar) {
          if (scalars[scalar].region == region)
            continue;
          carried.push_back({scalar, sources.size()});
          sources.insert(sources.end(), 2, scalars[scalar].node);
          write(scalar, addNode({nullptr, carried.back().second, &header}));
        }
      }
      walk(loop.getBody(), &continues, start);
    });
    inRegion([&] {
      merge(continues);
      walk(loop.getContinue());
      for (auto [scalar, place] : carried)
        sources[place + 1] = scalars[scalar].node;
    });
    --loopDepth;
    header.senders.push_back(nullptr);
    if (Operation *back = &loop.getContinue()->back(); isa<YieldOp>(back))
      header.senders.push_back(back);
  }

  /// Gives the number of their operands.
  uint64_t findNeededMerges() {
    uint64_t operands = 0;
    SmallVector<NodeId> pending;
    auto need = [&](NodeId id, Type type) {
      if (Node &node = nodes[id]; node.join && !std::exchange(node.type, type)) {
        node.join->needed.push_back(id);
        pending.push_back(id);
      }
    };
    ArrayRef<NodeId> rest = loaded;
    for (Operation *load : loads) {
      Type type = load->getResult(0).getType();
      for (unsigned i = getNumComponents(type); i--;)
        need(rest.consume_front(), getScalarType(type));
    }
    while (!pending.empty()) {
      const Node &node = nodes[pending.pop_back_val()];
      operands += node.join->senders.size();
      for (size_t i = 0; i < node.join->senders.size(); ++i)
        need(sources[node.index + i], node.type);
    }
    return operands;
  }

  void addReceivers(Join &join) {
    if (join.needed.empty())
      return;
    llvm::sort(join.needed);
    if (join.block) {
      for (NodeId id : join.needed)
        nodes[id].value = join.block->addArgument(nodes[id].type, b.loc);
      return;
    }
    Operation *old = join.construct;
    SmallVector<Type> types(old->getResultTypes());
    for (NodeId id : join.needed)
      types.push_back(nodes[id].type);
    Operation *op = withResults(b.rewriter, old, types);
    for (auto [id, result] : llvm::zip(join.needed, op->getResults().take_back(join.needed.size())))
      nodes[id].value = result;
    b.rewriter.replaceOp(old, op->getResults().take_front(old->getNumResults()));
  }

  Component resolve(NodeId id, Type type) {
    const Node &node = nodes[id];
    if (node.value)
      return {node.value};
    if (isa_and_nonnull<StoreOp>(node.op))
      return {node.op->getOperand(1), node.index};
    if (!node.op || !isScalar(type))
      return {b.undef(type)};
    std::optional<ArrayRef<int64_t>> init = cast<VarOp>(node.op).getInit();
    return {b.constant(type, init ? (*init)[node.index] : 0)};
  }

  void replaceLoads() {
    ArrayRef<NodeId> rest = loaded;
    for (Operation *load : loads) {
      Type type = load->getResult(0).getType();
      b.rewriter.setInsertionPoint(load);
      SmallVector<Component, kMaxComponents> components;
      for (unsigned i = getNumComponents(type); i--;)
        components.push_back(resolve(rest.consume_front(), getScalarType(type)));
      load->getResult(0).replaceAllUsesWith(b.gather(components, type));
      load->erase();
    }
  }

  void addOperands(Join &join) {
    for (size_t i = 0; i < join.senders.size() && !join.needed.empty(); ++i) {
      Operation *sender = join.senders[i] ? join.senders[i] : join.block->getParentOp();
      b.rewriter.setInsertionPoint(sender);
      SmallVector<Value, 16> values;
      for (NodeId id : join.needed)
        values.push_back(b.extract(resolve(sources[nodes[id].index + i], nodes[id].type)));
      sender->insertOperands(sender->getNumOperands(), values);
    }
  }

  Builder &b;
  SmallVector<Operation *, 32> stores;
  DenseMap<Operation *, const ScalarAccess *> byOp;
  DenseMap<Operation *, SmallVector<const ScalarAccess *, 0>> storesInLoop;
  SmallVector<Variable, 16> variables;
  SmallVector<State, 0> scalars;
  std::vector<Node> nodes;
  /// For each merge, what each of its senders passes.
  std::vector<NodeId> sources;
  std::deque<Join> joins;
  SmallVector<Undo, 32> log;
  SmallVector<Level, 4> levels;
  /// In program order, and the nodes of all their components.
  SmallVector<Operation *, 32> loads;
  SmallVector<NodeId, 128> loaded;
  uint32_t region = 0, numRegions = 0, loopDepth = 0, stamp = 0;
  uint64_t words = 0;
};

} // namespace

bool promote(Builder &b, Block *body, ArrayRef<ScalarAccess> accesses) {
  return Promoter(b, accesses).run(body);
}

} // namespace tepui::nir
