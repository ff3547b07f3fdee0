// Reads the blocks of a kernel's function, which name no merges, as a graph.

#include "tepui/targets/spirv/Reader.h"

#include "mlir/IR/Dominance.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tepui::spirv {

void Reader::checkDominance() {
  DominanceInfo dominance;
  for (auto [definition, use, user] : std::exchange(distantUses, {})) {
    if (!dominance.dominates(definition, use)) {
      b.loc = noLine;
      enter(user);
      return invalid("uses a value that is not defined on every way to it");
    }
  }
}

void Reader::readGraph(Instruction first) {
  Region &region = *functionBody->getParent();
  DenseMap<Id, Block *> blocks;
  Block *last = functionBody;
  for (Instruction in = first; in.getOp() != Op::OpFunctionEnd && !failed;
       in = binary.getNext(in)) {
    if (in.getOp() == Op::OpLabel && in[1] != first[1]) {
      blocks[in[1]] = last = &region.emplaceBlock();
    } else if (in.getOp() == Op::OpPhi && check(last != functionBody, "has a phi at its start")) {
      Leaves leaves;
      for (Type type : getType(enter(in)[1]).leaves)
        leaves.push_back(last->addArgument(type, b.loc));
      define(in, leaves);
    }
  }

  Id from = first[1];
  auto jump = [&](Id to) {
    Block *target = blocks.lookup(getLabel(to));
    Leaves values;
    forEachPhi(from, to,
               [&](Instruction, ArrayRef<Value> leaves) { append_range(values, leaves); });
    if (check(target && target->getNumArguments() == values.size(),
              "branches to a block that it may not"))
      nir::BrOp::create(rewriter, b.loc, values, target);
  };
  // Only an unconditional branch passes values.
  auto getEdge = [&](Id to) {
    if (Block *target = blocks.lookup(getLabel(to)); target && target->args_empty())
      return target;
    OpBuilder::InsertionGuard guard(rewriter);
    Block *edge = rewriter.createBlock(&region, region.end());
    jump(to);
    return edge;
  };
  auto readSwitch = [&](Instruction in) {
    Value selector = getInts(in[1], 1);
    size_t step = nir::getWidth(selector.getType()) == 64 ? 3 : 2;
    llvm::SmallMapVector<Id, SmallVector<int64_t, 1>, 8> cases;
    for (size_t i = 3; i + step <= in.size(); i += step)
      cases[getLabel(in[i + step - 1])].push_back(uint64_t(in[i + 1]) << 32 | in[i]);
    for (auto &[target, labels] : cases) {
      Value condition = isAnyOf(b, selector, labels);
      Block *next = &region.emplaceBlock();
      nir::CondBrOp::create(rewriter, b.loc, condition, getEdge(target), next);
      rewriter.setInsertionPointToEnd(next);
    }
    jump(in[2]);
  };

  for (Instruction in = binary.getNext(first); !failed; in = binary.getNext(in)) {
    Op op = enter(in).getOp();
    bool isOpen = !rewriter.getInsertionBlock()->mightHaveTerminator();
    if (op == Op::OpLabel || op == Op::OpFunctionEnd) {
      if (!check(!isOpen, "follows a block that has no terminator") || op == Op::OpFunctionEnd)
        return failed ? void() : checkDominance();
      rewriter.setInsertionPointToEnd(blocks.lookup(from = in[1]));
    } else if (op == Op::OpPhi || op == Op::OpLoopMerge || op == Op::OpSelectionMerge ||
               (!isOpen && (op == Op::OpLine || op == Op::OpNoLine)) ||
               !check(isOpen, "is outside any block")) {
      continue;
    } else if (op == Op::OpBranch) {
      jump(in[1]);
    } else if (op == Op::OpBranchConditional) {
      Value condition = getValue(in[1], b.getInt(1));
      Block *taken = getEdge(in[2]);
      nir::CondBrOp::create(rewriter, b.loc, condition, taken, getEdge(in[3]));
    } else if (op == Op::OpSwitch) {
      readSwitch(in);
    } else if (op == Op::OpReturn || op == Op::OpReturnValue) {
      readReturn(in);
    } else if (op == Op::OpUnreachable) {
      b.make<nir::UnreachableOp>();
    } else {
      readInstruction(in);
    }
  }
}

} // namespace tepui::spirv
