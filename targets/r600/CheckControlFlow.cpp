// Checks that pushes, pops and loops nest and fit the stack, and finds the paths that one
// invocation can take through them.

#include "tepui/targets/r600/Checks.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tepui::r600 {
namespace {

struct Frame {
  /// Of the LOOP_START, if this is a loop.
  std::optional<uint32_t> loop;
  /// The instructions at which an invocation may stop until the frame's ELSE or its pop.
  SmallVector<uint32_t, 2> waiting;
};

/// When no branch is taken, every push meets its pop. So one walk in order sees the stack that
/// each instruction runs with.
struct FlowChecker {
  void visit(uint32_t index);
  void push(std::optional<uint32_t> loop);
  void checkPushBefore();
  void pop(uint32_t index, unsigned count);
  void flip(uint32_t index);
  void leaveLoop(uint32_t index, bool breaks);
  void checkTarget(const CfInstruction &cf, uint32_t index);

  ArrayRef<CfInstruction> instructions;
  const Metadata &metadata;
  const Chip &chip;
  Findings &findings;
  Successors successors;
  std::vector<Frame> stack;
  /// The LOOP_START of each open loop.
  std::vector<uint32_t> loops;
  /// For each instruction: the size of the stack, and one more than its innermost LOOP_START.
  std::vector<std::pair<size_t, uint32_t>> places;
};

} // namespace

void FlowChecker::push(std::optional<uint32_t> loop) {
  stack.push_back({loop});
  if (loop)
    loops.push_back(*loop);
  unsigned entries = chip.stackEntries(loops.size(), stack.size() - loops.size());
  findings.require(entries <= metadata.stackEntries,
                   "the stack overflows: it needs " + Twine(entries) + " entries");
}

void FlowChecker::checkPushBefore() {
  unsigned size = chip.loopStackElements(), used = (stack.size() - loops.size()) % size;
  findings.require(!chip.is(Chip::PushFailsAtEdge) || (used != 0 && used != size - 1),
                   "ALU_PUSH_BEFORE fails at the edge of a stack entry");
  findings.require(chip.generation != Generation::Cayman || loops.size() < 2,
                   "ALU_PUSH_BEFORE fails in a nested loop");
}

void FlowChecker::pop(uint32_t index, unsigned count) {
  for (; count; --count) {
    if (!findings.require(!stack.empty() && !stack.back().loop, "a pop has no push"))
      return;
    for (uint32_t from : stack.back().waiting)
      successors[from].push_back(index + 1);
    stack.pop_back();
  }
}

void FlowChecker::flip(uint32_t index) {
  if (!findings.require(!stack.empty() && !stack.back().loop, "an else has no push"))
    return;
  successors[index].clear();
  for (uint32_t from : std::exchange(stack.back().waiting, {index}))
    successors[from].push_back(index + 1);
}

void FlowChecker::leaveLoop(uint32_t index, bool breaks) {
  if (!findings.require(!loops.empty(), "a break or continue is outside any loop"))
    return;
  uint32_t after = instructions[loops.back()].target;
  successors[index].push_back(breaks ? after : after - 1);
  const CfInstruction &cf = instructions[index];
  findings.require(getInfo(cf.opcode).form == CfForm::Alu || cf.target + 1 == after,
                   "a break or continue must name the end of its loop");
}

void FlowChecker::visit(uint32_t index) {
  const CfInstruction &cf = instructions[index];
  CfOpcode opcode = cf.opcode;
  successors[index] = {index + 1};
  places.emplace_back(stack.size(), loops.empty() ? 0 : loops.back() + 1);
  if (opcode == CfOpcode::ALU_PUSH_BEFORE || opcode == CfOpcode::PUSH)
    push(std::nullopt);
  if (opcode == CfOpcode::ALU_PUSH_BEFORE)
    checkPushBefore();
  if (opcode == CfOpcode::ALU_BREAK || opcode == CfOpcode::ALU_CONTINUE)
    return leaveLoop(index, opcode == CfOpcode::ALU_BREAK);
  for (const AluGroup &group : cf.groups)
    for (const AluInstruction &alu : group.instructions)
      if (alu.updateExecuteMask && !stack.empty())
        stack.back().waiting.push_back(index);
  switch (opcode) {
  case CfOpcode::ALU_POP_AFTER:
    return pop(index, 1);
  case CfOpcode::ALU_POP2_AFTER:
    return pop(index, 2);
  case CfOpcode::POP:
    return pop(index, cf.popCount);
  case CfOpcode::ELSE:
  case CfOpcode::ALU_ELSE_AFTER:
    return flip(index);
  case CfOpcode::LOOP_START:
  case CfOpcode::LOOP_START_DX10:
  case CfOpcode::LOOP_START_NO_AL:
    return push(index);
  case CfOpcode::LOOP_BREAK:
  case CfOpcode::LOOP_CONTINUE:
    successors[index].clear();
    return leaveLoop(index, opcode == CfOpcode::LOOP_BREAK);
  case CfOpcode::LOOP_END:
    if (!findings.require(!stack.empty() && stack.back().loop &&
                              *stack.back().loop + 1 == cf.target &&
                              instructions[cf.target - 1].target == index + 1,
                          "the start and the end of a loop must each name what follows the other"))
      return;
    successors[index] = {cf.target};
    for (uint32_t from : stack.back().waiting)
      successors[from].push_back(index);
    loops.pop_back();
    return stack.pop_back();
  default:
    return;
  }
}

/// A jump is taken when no invocation is active, so it may skip only what those would skip.
void FlowChecker::checkTarget(const CfInstruction &cf, uint32_t index) {
  if (!findings.require(cf.target > index && cf.target < instructions.size(),
                        "a jump must go forward, within the program"))
    return;
  findings.require(places[cf.target].first + cf.popCount == places[index].first,
                   "a jump arrives with the wrong depth of stack");
  findings.require(places[cf.target].second == places[index].second,
                   "a jump enters or leaves a loop");
}

Successors checkControlFlow(const Program &program, const Metadata &metadata, const Chip &chip,
                            Findings &findings) {
  size_t size = program.instructions.size();
  FlowChecker checker{program.instructions, metadata, chip, findings, Successors(size)};
  for (auto [index, cf] : enumerate(program.instructions)) {
    findings.enter(index);
    checker.visit(index);
    findings.require((cf.endOfProgram || cf.opcode == CfOpcode::END) == (index + 1 == size),
                     "the last instruction, and no other, must end the program");
  }
  findings.require(size && checker.stack.empty(), "a push or a loop is still open at the end");
  for (auto [index, cf] : enumerate(program.instructions)) {
    findings.enter(index);
    if (cf.opcode == CfOpcode::JUMP || cf.opcode == CfOpcode::ELSE)
      checker.checkTarget(cf, index);
  }
  return std::move(checker.successors);
}

} // namespace tepui::r600
