// Turns SPIR-V's blocks and merge instructions into regions.
//
// Phis become variables. The level of a jump is worked out last, because a scope is put around a
// selection only when a jump turns out to leave it early.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/dialects/Limits.h"
#include "tepui/targets/spirv/Reader.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tepui::spirv {

Value isAnyOf(nir::Builder &b, Value selector, ArrayRef<int64_t> labels, Value earlier) {
  for (int64_t label : labels) {
    Value equal = b.ieq(selector, label);
    earlier = earlier ? b.ior(earlier, equal) : equal;
  }
  return earlier ? earlier : b.boolean(false);
}

class FunctionReader {
public:
  explicit FunctionReader(Reader &reader) : r(reader), b(reader.b), rewriter(reader.rewriter) {}

  void read(Id label) {
    readSequence(label);
    for (auto [jump, target] : r.failed ? ArrayRef<Jump>() : jumps) {
      unsigned levels = 1;
      for (Operation *op = jump->getParentOp(); op != target; op = op->getParentOp())
        levels += nir::isLevel(op);
      nir::setLevels(jump, levels);
    }
  }

private:
  using Jump = std::pair<Operation *, Operation *>;

  struct Case {
    SmallVector<int64_t, 2> labels;
    bool isDefault = false;
    bool isFallenInto = false;
    /// Holds the body until the switch is built.
    nir::ScopeOp scope;
    Case *next = nullptr;
  };
  using Cases = llvm::SmallMapVector<Id, Case, 4>;

  /// A selection, loop or switch that is being read.
  struct Construct {
    Id merge = 0;
    Operation *op = nullptr;
    /// For a loop: the continue target in its body, and the header in its continue region.
    Id next = 0;
    Cases *cases = nullptr;
    Case *currentCase = nullptr;
    bool isMergeReached = false, isNextReached = false;
    SmallVector<Operation *, 4> breaks;
  };

  /// The construct that a branch to `target` leaves, continues or falls through in.
  Construct *findExit(Id target) {
    if (!target)
      return nullptr;
    for (Construct *construct : llvm::reverse(constructs))
      if (target == construct->merge || target == construct->next ||
          (construct->cases && construct->cases->contains(target) &&
           !isExitOfOuter(construct, target)))
        return construct;
    return nullptr;
  }

  bool isExitOfOuter(Construct *inner, Id target) {
    for (Construct *construct : constructs) {
      if (construct == inner)
        break;
      if (target == construct->merge || target == construct->next)
        return true;
    }
    return false;
  }

  bool isDirectlyIn(const Construct &construct) {
    return rewriter.getInsertionBlock()->getParentOp() == construct.op;
  }

  ArrayRef<Value> getPhiVariables(Instruction phi) {
    ArrayRef<Value> &variables = phis[phi[2]];
    if (variables.empty())
      variables = r.keep<Value>(llvm::map_to_vector(
          r.getType(phi[1]).leaves, [&](Type type) { return r.createLocal(type); }));
    return variables;
  }

  void storePhis(Id from, Id to) {
    r.forEachPhi(from, to, [&](Instruction phi, ArrayRef<Value> leaves) {
      for (auto [variable, leaf] : llvm::zip(getPhiVariables(phi), leaves))
        b.make<nir::StoreOp>(variable, leaf);
    });
  }

  /// Ends the region if `to` is an exit, and gives 0. Else gives `to`, where the region goes on.
  Id jumpTo(Id to) {
    Construct *construct = findExit(to);
    if (!construct)
      return to;
    bool isLoop = isa_and_nonnull<nir::LoopOp>(construct->op);
    if (to == construct->merge) {
      construct->isMergeReached = true;
      if (!isLoop && isDirectlyIn(*construct))
        b.make<nir::YieldOp>(ValueRange());
      else
        construct->breaks.push_back(nir::BreakOp::create(rewriter, b.loc, ValueRange(), 1));
    } else if (!isLoop) {
      Case &from = *construct->currentCase, &next = construct->cases->find(to)->second;
      r.check(from.next ? from.next == &next : !next.isFallenInto,
              "falls through in a way that is not allowed");
      from.next = &next;
      next.isFallenInto = true;
      jumps.push_back({nir::BreakOp::create(rewriter, b.loc, ValueRange(), 1), from.scope});
    } else if (construct->isNextReached = true; isDirectlyIn(*construct)) {
      b.make<nir::YieldOp>(ValueRange());
    } else if (r.check(llvm::is_contained(r.openBlocks, cast<nir::LoopOp>(construct->op).getBody()),
                       "is a back edge inside a selection")) {
      jumps.push_back({nir::ContinueOp::create(rewriter, b.loc, ValueRange(), 1), construct->op});
    }
    return 0;
  }

  Id branch(Id from, Id to) {
    storePhis(from, to);
    return jumpTo(to);
  }

  template <typename Fill>
  void fillRegion(Block *block, Fill fill) {
    if (r.openBlocks.size() > limits::kFunctionNesting.value)
      return r.fail(limits::kFunctionNesting.explain("control flow"));
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToEnd(block);
    r.openBlocks.push_back(block);
    fill();
    r.openBlocks.pop_back();
  }

  /// Gives the merge block, unless nothing reaches it.
  Id leave(Construct &construct, Operation *target) {
    constructs.pop_back();
    for (Operation *jump : construct.breaks)
      jumps.push_back({jump, target});
    if (construct.isMergeReached)
      return jumpTo(construct.merge);
    b.make<nir::UnreachableOp>();
    return 0;
  }

  Id readLoop(Id header, Instruction merge) {
    auto loop = nir::LoopOp::create(rewriter, b.loc, TypeRange(), ValueRange());
    Construct construct{merge[1], loop, merge[2]};
    constructs.push_back(&construct);
    fillRegion(loop.getBody(), [&] { readSequence(readBlock(header)); });
    construct.next = header;
    fillRegion(loop.getContinue(), [&] {
      if (construct.isNextReached && merge[2] != header)
        readSequence(merge[2]);
      else
        b.make<nir::YieldOp>(ValueRange());
    });
    return leave(construct, loop);
  }

  Id readConditional(Id from, Instruction in, Id merge) {
    Value condition = r.getValue(in[1], b.getInt(1));
    if (!merge && in[2] == in[3])
      return branch(from, in[2]);
    Id arms[] = {in[2], in[3]};

    // Without a merge, one side is an exit. It goes in the `if`, and the region goes on after it.
    Construct *exits[] = {findExit(in[2]), findExit(in[3])};
    auto getUrgency = [&](int side) {
      Construct *exit = exits[side];
      return !exit                                                                          ? 0
             : arms[side] == (exit->next ? exit->next : exit->merge) && isDirectlyIn(*exit) ? 1
                                                                                            : 2;
    };
    if (!merge && (exits[0] || exits[1])) {
      int side = getUrgency(1) > getUrgency(0);
      auto op = nir::IfOp::create(rewriter, b.loc, TypeRange(), condition);
      fillRegion(&op->getRegion(side).front(), [&] { branch(from, arms[side]); });
      fillRegion(&op->getRegion(!side).front(), [&] { b.make<nir::YieldOp>(ValueRange()); });
      return branch(from, arms[!side]);
    }

    auto op = nir::IfOp::create(rewriter, b.loc, TypeRange(), condition);
    Construct construct{merge, op};
    constructs.push_back(&construct);
    for (int side : {0, 1})
      fillRegion(&op->getRegion(side).front(), [&] {
        if (side == 0 || arms[1] != arms[0] || findExit(arms[1]))
          return readSequence(branch(from, arms[side]));
        op.getConditionMutable().set(b.boolean(true));
        b.make<nir::YieldOp>(ValueRange());
      });
    if (construct.breaks.empty())
      return leave(construct, nullptr);
    auto scope = nir::ScopeOp::create(rewriter, b.loc, TypeRange());
    op->moveBefore(scope.getBody(), scope.getBody()->end());
    fillRegion(scope.getBody(), [&] { b.make<nir::YieldOp>(ValueRange()); });
    return leave(construct, scope);
  }

  /// Cases that fall into one another share a region, in which each but the last is a scope that
  /// is skipped unless the selector chose it or an earlier one.
  void joinCases(Case &first, Value selector, ArrayRef<int64_t> allLabels, Region &region) {
    Block *block = &region.front();
    rewriter.setInsertionPointToEnd(block);
    Value hasEntered;
    Case *member = &first;
    for (; member->next; member = member->next) {
      hasEntered = isAnyOf(b, selector, member->labels, hasEntered);
      if (member->isDefault)
        hasEntered = b.ior(hasEntered, b.inot(isAnyOf(b, selector, allLabels)));
      member->scope->moveBefore(block, block->end());
      OpBuilder builder = OpBuilder::atBlockBegin(member->scope.getBody());
      auto skip = nir::IfOp::create(builder, b.loc, TypeRange(), hasEntered);
      builder.setInsertionPointToEnd(skip.getThen());
      nir::YieldOp::create(builder, b.loc, ValueRange());
      builder.setInsertionPointToEnd(skip.getElse());
      nir::BreakOp::create(builder, b.loc, ValueRange(), 1);
    }
    block->getOperations().splice(block->end(), member->scope.getBody()->getOperations());
    member->scope.erase();
    r.locals.releaseAll();
  }

  Id readSwitch(Id from, Instruction in, Id merge) {
    Value selector = r.getInts(in[1], 1);
    unsigned width = nir::getWidth(selector.getType()), step = width == 64 ? 3 : 2;
    Cases cases;
    SmallVector<int64_t> allLabels;
    for (size_t i = 3; i + step <= in.size(); i += step) {
      allLabels.push_back((uint64_t(in[i + 1]) << 32 | in[i]) &
                          llvm::maskTrailingOnes<uint64_t>(width));
      cases[r.getLabel(in[i + step - 1])].labels.push_back(allLabels.back());
    }
    cases[r.getLabel(in[2])].isDefault = true;
    llvm::sort(allLabels);
    if (!r.check(width > 1 &&
                     std::adjacent_find(allLabels.begin(), allLabels.end()) == allLabels.end(),
                 "has a label twice, or a boolean selector") ||
        r.failed)
      return 0;

    // A case that falls into another overwrites what is stored here.
    for (Id target : cases.keys())
      storePhis(from, target);
    Construct construct{merge};
    construct.cases = &cases;
    constructs.push_back(&construct);
    for (auto &[target, info] : cases) {
      info.scope = nir::ScopeOp::create(rewriter, b.loc, TypeRange());
      construct.currentCase = &info;
      bool isExit = target == merge || isExitOfOuter(&construct, target);
      fillRegion(info.scope.getBody(),
                 [&, id = target] { readSequence(isExit ? jumpTo(id) : id); });
    }

    SmallVector<Case *> heads;
    SmallVector<int64_t> labels;
    SmallVector<int32_t> targets;
    Case *defaultHead = nullptr;
    size_t numJoined = 0;
    for (Case &head : cases.values()) {
      if (head.isFallenInto || r.failed)
        continue;
      size_t count = labels.size();
      for (Case *member = &head; member; member = member->next, ++numJoined) {
        labels.append(member->labels);
        defaultHead = member->isDefault ? &head : defaultHead;
      }
      labels.resize(defaultHead == &head ? count : labels.size());
      targets.resize(labels.size(), heads.size());
      if (defaultHead != &head)
        heads.push_back(&head);
    }
    if (!r.check(numJoined == cases.size(), "has cases that fall through in a circle")) {
      constructs.pop_back();
      return 0;
    }
    heads.push_back(defaultHead);
    auto op = nir::SwitchOp::create(rewriter, b.loc, TypeRange(), selector, labels, targets,
                                    heads.size());
    for (auto [head, region] : llvm::zip(heads, op.getCases()))
      joinCases(*head, selector, allLabels, region);
    rewriter.setInsertionPointToEnd(op->getBlock());
    return leave(construct, op);
  }

  /// Reads one block, and any construct that it heads other than a loop. Gives the next block.
  Id readBlock(Id label) {
    Id merge = 0;
    Instruction in = r.binary.getNext(r.binary.getDefinition(label));
    for (; !endsBlock(in.getOp()) && !r.failed; in = r.binary.getNext(in)) {
      if (in.getOp() == Op::OpSelectionMerge) {
        merge = in[1];
      } else if (in.getOp() == Op::OpPhi) {
        Leaves leaves;
        for (Value variable : getPhiVariables(r.enter(in)))
          leaves.push_back(b.make<nir::LoadOp>(r.pointTo(variable).pointee, variable));
        r.define(in, leaves);
      } else if (in.getOp() != Op::OpLoopMerge) {
        r.readInstruction(in);
      }
    }
    if (r.failed)
      return 0;
    r.enter(in);
    if (in.getOp() != Op::OpReturn && in.getOp() != Op::OpReturnValue)
      r.locals.flush();
    else if (r.functionBody != r.shader.getBody())
      r.locals.flush(nir::Mode::Function);
    else
      r.locals.flush({nir::Mode::Function, nir::Mode::Private});
    switch (in.getOp()) {
    case Op::OpBranch:
      return branch(label, in[1]);
    case Op::OpBranchConditional:
      return readConditional(label, in, merge);
    case Op::OpSwitch:
      return readSwitch(label, in, merge);
    case Op::OpReturn:
    case Op::OpReturnValue:
      r.readReturn(in);
      return 0;
    case Op::OpKill:
    case Op::OpTerminateInvocation:
      r.requireStage(kFragment);
      b.make<nir::DiscardOp>(nir::Discard::Terminate, b.boolean(true));
      [[fallthrough]];
    case Op::OpUnreachable:
      b.make<nir::UnreachableOp>();
      return 0;
    default:
      r.invalid("follows a block that has no terminator");
      return 0;
    }
  }

  /// Reads blocks into the current region until one of them ends it.
  void readSequence(Id label) {
    while (label && !r.failed) {
      if (!r.getLabel(label))
        return;
      Instruction in = r.binary.getDefinition(label);
      if (!visited.insert(label).second)
        return r.invalid("is not structured: block %" + Twine(label) +
                         " is reached twice without being a merge block");
      do
        in = r.binary.getNext(in);
      while (in.size() && in.getOp() != Op::OpLoopMerge && !endsBlock(in.getOp()));
      if (r.check(in.size(), "branches out of its function"))
        label = in.getOp() == Op::OpLoopMerge ? readLoop(label, in) : readBlock(label);
    }
  }

  Reader &r;
  nir::Builder &b;
  RewriterBase &rewriter;
  SmallVector<Construct *, 16> constructs;
  SmallVector<Jump> jumps;
  llvm::SmallDenseSet<Id, 16> visited;
  DenseMap<Id, ArrayRef<Value>> phis;
};

void readBody(Reader &reader, Instruction label) { FunctionReader(reader).read(label[1]); }

} // namespace tepui::spirv
