// Numbers the values of a shader, and finds where each must be in a register.

#include "tepui/transforms/r600/Liveness.h"

using namespace mlir;

namespace tepui::r600 {

Liveness::Liveness(ShaderOp shader, bool findsRanges) : findsRanges(findsRanges) {
  values.reserve(256);
  uses.reserve(findsRanges ? 512 : 0);
  walk(*shader.getBody());
}

void Liveness::add(Value value, Need need) {
  values.push_back({value, position + 1, scope, clause, 0, need});
}

void Liveness::addResults(Operation *op) {
  if (isInstruction(op)) {
    getInstruction(op).number = values.size();
    for (Value result : op->getResults())
      add(result, isState(result) ? Never : Always);
    return;
  }
  for (Value result : op->getResults()) {
    otherIds[result] = values.size();
    add(result, isa<UndefOp>(op) ? Never : IfRead);
  }
}

void Liveness::addUse(Value value) {
  Definition &definition = values[getId(value)];
  uses.push_back({position, scope, definition.lastUse});
  definition.lastUse = uses.size() - 1;
}

void Liveness::walkRegions(Operation *op) {
  uint32_t outer = scope, thenBegin = 0;
  for (Region &region : op->getRegions()) {
    uint32_t inner = scope = scopes.size();
    position += 2;
    scopes.push_back({outer, position, 0, thenBegin, isa<LoopOp>(op)});
    thenBegin = position;
    walk(region.front());
    scopes[inner].end = position += 2;
  }
  scope = outer;
}

void Liveness::walk(Block &block) {
  for (Value argument : block.getArguments()) {
    otherIds[argument] = values.size();
    add(argument, IfRead);
  }
  for (Operation &op : block) {
    if (!clause || !isa<AluOp>(op))
      position += 2;
    if (isa<GroupOp>(op)) {
      if (!clause)
        clause = clauseEnds.size(), clauseEnds.push_back(0);
      clauseEnds.back() = position + 2;
    } else if (!isa<AluOp>(op)) {
      clause = 0;
      if (isa<YieldOp, BreakOp, LoopOp>(op))
        senders.push_back(&op);
      else if (isInstruction(&op))
        vectors.push_back(&op);
    }
    if (findsRanges && isInstruction(&op)) {
      unsigned next = 0;
      for (Source source : getInstruction(&op).getSources())
        if (source.isOperand() && (++next, source.kind == Source::Register))
          addUse(op.getOperand(next - 1));
    } else if (findsRanges && !isa<IfOp>(op)) {
      for (Value operand : op.getOperands())
        addUse(operand);
    }
    if (op.getNumRegions())
      walkRegions(&op);
    if (op.getNumResults())
      addResults(&op);
  }
}

std::pair<uint32_t, uint32_t> Liveness::extend(const Use &use, uint32_t outer) const {
  std::pair<uint32_t, uint32_t> end = {use.position + 1, use.scope};
  for (uint32_t inner = use.scope; inner > outer; inner = scopes[inner].parent)
    if (scopes[inner].isLoop)
      end = {scopes[inner].end, scopes[inner].parent};
  return end;
}

SmallVector<Segment, 2> Liveness::getRange(Id id) const {
  const Definition &definition = values[id];
  uint32_t use = definition.lastUse;
  if (!use)
    return {{definition.position, definition.position + 1}};
  SmallVector<Segment, 2> range;
  auto [end, inner] = extend(uses[use], definition.scope);
  for (; inner > definition.scope; inner = scopes[inner].parent) {
    const Scope &branch = scopes[inner];
    if (!branch.thenBegin)
      continue;
    range.push_back({branch.begin, end});
    while (use && uses[use].position > branch.begin)
      use = uses[use].previous;
    bool isInThen = use && uses[use].position > branch.thenBegin;
    end = isInThen ? extend(uses[use], branch.parent).first : branch.thenBegin;
  }
  range.push_back({definition.position, end});
  std::reverse(range.begin(), range.end());
  return range;
}

} // namespace tepui::r600
