// Turns the graph of blocks of a function into structured control flow.
//
// The translation is that of Ramsey's "Beyond Relooper" (2022), except that the exits of a loop
// are placed after it, where invocations reconverge. Before it, each cycle with several entries
// gets a header that chooses among them, which copies no code.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/nir/Size.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;

namespace tepui::nir {
namespace {

struct Node {
  Block *block;
  /// The header of the innermost loop around the block; for a header, around its own loop.
  Node *loop = nullptr;
  bool isHeader = false;
  /// Blocks that come after this block's code and, for a header, after its loop; the last first.
  SmallVector<Node *, 2> merges, exits;
  /// The number of blocks that this one dominates.
  unsigned weight = 1;
  /// The level, from the outside, that a break to this block leaves, and that of its loop.
  unsigned breakLevel = 0, loopLevel = 0;
};

Value addVariable(Region &region, Type type) {
  OpBuilder builder = OpBuilder::atBlockBegin(&region.front());
  return VarOp::create(builder, region.getLoc(), type, Mode::Function);
}

/// The reachable blocks in reverse post-order, with their loops.
class Graph {
public:
  Graph(Region &region, uint64_t &steps)
      : region(region), steps(steps), rewriter(region.getContext()), b(rewriter, region.getLoc()) {}

  /// Fails if loops nest too deep, or after too many steps: each round visits each block once for
  /// every loop around it.
  LogicalResult makeReducible() {
    for (unsigned round = 0; round <= kMaxNesting; ++round) {
      number();
      isReducible = true;
      auto all = llvm::to_vector(llvm::make_pointer_range(nodes));
      if (failed(findLoops(all, nullptr, 0)))
        return failure();
      if (isReducible)
        return success();
    }
    return failure();
  }

  /// Null for a block that was added since the numbering.
  Node *operator[](Block *block) const { return byBlock.lookup(block); }

  std::vector<Node> nodes;

private:
  void number() {
    nodes.clear();
    byBlock.clear();
    for (Block *block : llvm::ReversePostOrderTraversal<Block *>(&region.front()))
      nodes.push_back({block});
    for (Node &node : nodes)
      byBlock[node.block] = &node;
    SmallVector<Block *> unreachable;
    for (Block &block : region)
      if (!byBlock.contains(&block))
        unreachable.push_back(&block);
    for (Block *block : unreachable)
      block->dropAllReferences();
    for (Block *block : unreachable)
      block->erase();
  }

  /// Kosaraju's algorithm on the blocks of `outer`, without its header: in reverse post-order,
  /// whatever reaches a block and is not yet taken is in a cycle with it.
  LogicalResult findLoops(ArrayRef<Node *> members, Node *outer, unsigned depth) {
    if (depth > kMaxNesting || (steps += members.size()) > limits::kSteps.value)
      return failure();
    for (Node *header : members) {
      if (header->loop != outer)
        continue;
      SmallVector<Node *> cycle = {header};
      for (size_t next = 0; next < cycle.size(); ++next) {
        for (Block *block : cycle[next]->block->getPredecessors()) {
          Node *source = (*this)[block];
          header->isHeader |= source && source >= header && source->loop == outer;
          if (source && source > header && source->loop == outer) {
            source->loop = header;
            cycle.push_back(source);
          }
        }
      }
      if (header->isHeader && failed(visitCycle(cycle, depth)))
        return failure();
    }
    return success();
  }

  LogicalResult visitCycle(MutableArrayRef<Node *> cycle, unsigned depth) {
    llvm::sort(cycle);
    auto isInside = [&](Block *block) {
      Node *node = (*this)[block];
      return node && (node == cycle[0] || node->loop == cycle[0]);
    };
    SmallVector<Block *> entries;
    for (Node *node : cycle)
      if (!llvm::all_of(node->block->getPredecessors(), isInside))
        entries.push_back(node->block);
    if (entries.size() == 1)
      return findLoops(cycle.drop_front(), cycle[0], depth + 1);
    isReducible = false;
    joinEntries(entries);
    return success();
  }

  /// Sends every edge to one of `entries` through a new block, with the entry's number. The
  /// entries' arguments travel in variables.
  void joinEntries(ArrayRef<Block *> entries) {
    Block *header = &region.emplaceBlock(), *test = header;
    Value chosen = header->addArgument(b.getInt(32), b.loc);
    for (auto [number, entry] : llvm::enumerate(entries)) {
      SmallVector<Value> variables;
      rewriter.setInsertionPointToStart(entry);
      for (BlockArgument argument : entry->getArguments()) {
        variables.push_back(addVariable(region, argument.getType()));
        argument.replaceAllUsesWith(load(b, variables.back()));
      }
      // A block for each edge, since one that they shared would be an entry itself.
      for (BlockOperand &edge : llvm::make_early_inc_range(entry->getUses())) {
        edge.set(rewriter.createBlock(&region, region.end()));
        for (Value variable : variables)
          store(b, variable, edge.get()->addArgument(getPointerType(variable).getPointee(), b.loc));
        BrOp::create(rewriter, b.loc, b.i32(number), header);
      }
      entry->eraseArguments(0, entry->getNumArguments());

      rewriter.setInsertionPointToEnd(test);
      if (number + 1 == entries.size())
        BrOp::create(rewriter, b.loc, ValueRange(), entry);
      else
        CondBrOp::create(rewriter, b.loc, b.ieq(chosen, number), entry,
                         test = &region.emplaceBlock());
    }
  }

  Region &region;
  uint64_t &steps;
  IRRewriter rewriter;
  Builder b;
  DenseMap<Block *, Node *> byBlock;
  bool isReducible = true;
};

class Structurizer {
public:
  Structurizer(FuncOp function, uint64_t &steps)
      : function(function), region(function.getRegion()), graph(region, steps), rewriter(function),
        b(rewriter, function.getLoc()) {}

  LogicalResult run() {
    if (failed(graph.makeReducible()))
      return failure();
    placeBlocks();
    Block *body = rewriter.createBlock(&region.front(), function.getType().getInputs(),
                                       SmallVector<Location>(region.getNumArguments(), b.loc));
    if (failed(emit(&graph.nodes[0], body->getArguments(), 0)))
      return failure();
    for (Node &node : graph.nodes)
      node.block->dropAllReferences();
    for (Node &node : graph.nodes)
      node.block->erase();
    return restoreDominance();
  }

private:
  /// A block that has one edge to it, within its loop, is placed where that edge is. Any other
  /// comes after its dominator, or after the loops around that which it is not in.
  void placeBlocks() {
    if (graph.nodes.size() == 1)
      return;
    DominanceInfo dominance;
    for (Node &node : llvm::reverse(llvm::drop_begin(graph.nodes))) {
      Node *dominator = graph[dominance.getNode(node.block)->getIDom()->getBlock()];
      dominator->weight += node.weight;
      Node *left = dominator->isHeader ? dominator : dominator->loop;
      auto isForward = [&](Block *source) { return graph[source] < &node; };
      if (left != node.loop) {
        while (left->loop != node.loop)
          left = left->loop;
        left->exits.push_back(&node);
      } else if (llvm::count_if(node.block->getPredecessors(), isForward) > 1) {
        dominator->merges.push_back(&node);
      }
    }
  }

  /// Where the code goes on: a block to place here, or none after a jump.
  struct Next {
    Node *node = nullptr;
    SmallVector<Value, 2> arguments;
  };

  /// Places `node` and all that it dominates. Only nested constructs recurse.
  LogicalResult emit(Node *node, ValueRange arguments, unsigned depth) {
    if (depth > kMaxNesting)
      return failure();
    for (Next next{node, arguments}; next.node;) {
      FailureOr<Next> after = next.node->isHeader ? emitLoop(next, depth) : emitBlock(next, depth);
      if (failed(after))
        return failure();
      next = std::move(*after);
    }
    return success();
  }

  LogicalResult finish(FailureOr<Next> next, unsigned depth) {
    return failed(next) ? failure() : emit(next->node, next->arguments, depth);
  }

  // scope { scope { inner }; first }; second
  // `followers` is in reverse order. The last to run is left to the caller.
  FailureOr<Next> emitBefore(ArrayRef<Node *> followers, unsigned depth,
                             function_ref<FailureOr<Next>(unsigned)> inner) {
    if (depth > kMaxNesting)
      return failure();
    if (followers.empty())
      return inner(depth);
    auto scope = ScopeOp::create(rewriter, b.loc, followers[0]->block->getArgumentTypes());
    rewriter.setInsertionPointToEnd(scope.getBody());
    followers[0]->breakLevel = ++levels;
    if (failed(finish(emitBefore(followers.drop_front(), depth + 1, inner), depth + 1)))
      return failure();
    --levels;
    rewriter.setInsertionPointAfter(scope);
    return Next{followers[0], scope.getResults()};
  }

  /// The first exit needs no scope: it is where a break from the loop itself goes.
  FailureOr<Next> emitLoop(const Next &start, unsigned depth) {
    Node *header = start.node, *exit = header->exits.empty() ? nullptr : header->exits.back();
    auto emitInner = [&](unsigned outer) -> FailureOr<Next> {
      TypeRange types = exit ? TypeRange(exit->block->getArguments()) : TypeRange();
      auto loop = LoopOp::create(rewriter, b.loc, types, start.arguments);
      for (Value init : start.arguments)
        loop.getContinue()->addArgument(init.getType(), b.loc);
      rewriter.setInsertionPointToEnd(loop.getContinue());
      YieldOp::create(rewriter, b.loc, loop.getContinue()->getArguments());

      header->loopLevel = ++levels;
      if (exit)
        exit->breakLevel = levels;
      rewriter.setInsertionPointToEnd(loop.getBody());
      Next first{header, SmallVector<Value, 2>(loop.getBody()->getArguments())};
      if (failed(finish(emitBlock(first, outer + 1), outer + 1)))
        return failure();
      --levels;
      rewriter.setInsertionPointAfter(loop);
      if (!exit)
        UnreachableOp::create(rewriter, b.loc);
      return Next{exit, loop.getResults()};
    };
    return emitBefore(ArrayRef(header->exits).drop_back(bool(exit)), depth, emitInner);
  }

  FailureOr<Next> emitBlock(const Next &start, unsigned depth) {
    Block *from = start.node->block, *to = rewriter.getInsertionBlock();
    rewriter.replaceAllUsesWith(from->getArguments(), start.arguments);
    Operation *terminator = &from->back();
    to->getOperations().splice(to->end(), from->getOperations(), from->begin(),
                               terminator->getIterator());
    return emitBefore(start.node->merges, depth,
                      [&](unsigned inner) { return emitTerminator(terminator, inner); });
  }

  FailureOr<Next> emitTerminator(Operation *op, unsigned depth) {
    if (auto jump = dyn_cast<BrOp>(op))
      return follow(jump.getDest(), jump.getValues());
    auto branch = dyn_cast<CondBrOp>(op);
    if (!branch) {
      rewriter.clone(*op);
      return Next();
    }
    // The smaller side is nested and the other follows, so a chain of tests stays flat.
    auto getWeight = [&](Block *side) { return isPlaced(graph[side]) ? 0 : graph[side]->weight; };
    unsigned side = getWeight(branch.getFalseDest()) < getWeight(branch.getTrueDest());
    auto test = IfOp::create(rewriter, op->getLoc(), TypeRange(), branch.getCondition());
    rewriter.setInsertionPointToEnd(&test->getRegion(!side).front());
    YieldOp::create(rewriter, b.loc, ValueRange());
    rewriter.setInsertionPointToEnd(&test->getRegion(side).front());
    if (failed(finish(follow(op->getSuccessor(side), {}), depth + 1)))
      return failure();
    rewriter.setInsertionPointAfter(test);
    return follow(op->getSuccessor(!side), {});
  }

  static bool isPlaced(Node *node) { return node->loopLevel || node->breakLevel; }

  /// Every forward edge to a header is followed before its loop is opened.
  Next follow(Block *target, ValueRange values) {
    Node *node = graph[target];
    if (node->loopLevel)
      ContinueOp::create(rewriter, b.loc, values, levels + 1 - node->loopLevel);
    else if (node->breakLevel)
      BreakOp::create(rewriter, b.loc, values, levels + 1 - node->breakLevel);
    else
      return {node, values};
    return {};
  }

  /// A value that is used after the region that defines it goes through a variable.
  LogicalResult restoreDominance() {
    SmallVector<OpOperand *> hidden;
    DominanceInfo dominance;
    if (failed(findHiddenUses(region.front(), 0, dominance, hidden)))
      return failure();
    DenseMap<Value, Value> variables;
    for (OpOperand *use : hidden) {
      Value value = use->get();
      if (isa_and_nonnull<ConstOp, UndefOp>(value.getDefiningOp())) {
        value.getDefiningOp()->moveBefore(&region.front().front());
        continue;
      }
      Value &variable = variables[value];
      if (!variable) {
        variable = addVariable(region, value.getType());
        rewriter.setInsertionPointAfterValue(value);
        store(b, variable, value);
      }
      rewriter.setInsertionPoint(use->getOwner());
      use->set(load(b, variable));
    }
    return success();
  }

  /// Fails if the constructs that the blocks held are now nested too deep.
  LogicalResult findHiddenUses(Block &block, unsigned depth, DominanceInfo &dominance,
                               SmallVectorImpl<OpOperand *> &hidden) {
    for (Operation &op : block) {
      for (OpOperand &use : op.getOpOperands())
        if (use.get().getParentBlock() != &block && !dominance.properlyDominates(use.get(), &op))
          hidden.push_back(&use);
      for (Region &inner : op.getRegions())
        if (depth == kMaxNesting ||
            failed(findHiddenUses(inner.front(), depth + 1, dominance, hidden)))
          return failure();
    }
    return success();
  }

  FuncOp function;
  Region &region;
  Graph graph;
  IRRewriter rewriter;
  Builder b;
  unsigned levels = 0;
};

} // namespace

LogicalResult structurize(ShaderOp shader) {
  uint64_t steps = 0;
  llvm::scope_exit report([&] { WorkMeter::add(shader, steps); });
  for (FuncOp function : shader.getOps<FuncOp>())
    if (!function.getRegion().hasOneBlock() && failed(Structurizer(function, steps).run()))
      return emitError(function.getLoc(),
                       (steps > limits::kSteps.value ? limits::kSteps : limits::kNesting)
                           .explain("the control flow of '" + function.getSymName() + "'"));
  return success();
}

} // namespace tepui::nir
