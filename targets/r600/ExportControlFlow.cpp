// Walks a shader, and turns its constructs into pushes, jumps and pops.

#include "tepui/targets/r600/Exporter.h"

using namespace mlir;

namespace tepui::r600 {

void Exporter::endProgram() {
  if (chip.generation == Generation::Cayman) {
    add(CfOpcode::END);
    return;
  }
  if (code.empty() || llvm::is_contained({CfForm::Alu, CfForm::Branch, CfForm::Plain},
                                         getInfo(code.back().opcode).form))
    add(CfOpcode::NOP);
  code.back().endOfProgram = true;
}

void Exporter::addRenames(CfInstruction &cf, Operation *sender) {
  if (namesValues)
    for (auto [value, receiver] : llvm::zip(sender->getOperands(), getReceivers(sender)))
      cf.renames.emplace_back(getName(value), getName(receiver));
}

void Exporter::growStack() {
  metadata.stackEntries = std::max(metadata.stackEntries, chip.stackEntries(loops, pushes));
}

/// ALU_PUSH_BEFORE cannot be extended. On most Evergreen chips it fails at the edge of a stack
/// entry, and on Cayman after a break from a nested loop.
bool Exporter::needsSeparatePush() const {
  unsigned size = chip.loopStackElements(), elements = loops * size + pushes + 1;
  return code.back().locks[2].lines || (chip.is(Chip::PushFailsAtEdge) && elements % size <= 1) ||
         (chip.generation == Generation::Cayman && loops > 1);
}

static bool isEmpty(Block &block) { return llvm::all_of(block, llvm::IsaPred<YieldOp, UndefOp>); }

void Exporter::exportIf(IfOp op) {
  if ((isIncomplete |= code.empty() || code.back().opcode != CfOpcode::ALU))
    return;
  ++pushes, growStack();
  if (needsSeparatePush()) {
    add(CfOpcode::PUSH);
    std::swap(code.back(), code[code.size() - 2]);
    code[code.size() - 2].target = code.size() - 1;
  } else {
    code.back().opcode = CfOpcode::ALU_PUSH_BEFORE;
  }
  Block &then = op.getThenRegion().front(), &otherwise = op.getElseRegion().front();
  auto rename = [&](CfInstruction &cf, Block &block) {
    if (isa<YieldOp>(block.back()))
      addRenames(cf, &block.back());
  };
  size_t skip = code.size();
  add(CfOpcode::JUMP);
  bool wasWriting = isWriting;
  exportBlock(then);
  if (isEmpty(otherwise)) {
    rename(code[skip - 1], otherwise);
  } else {
    skip = code[skip].target = code.size();
    rename(add(CfOpcode::ELSE), then);
    std::swap(isWriting, wasWriting);
    exportBlock(otherwise);
  }
  isWriting |= wasWriting;
  if (code.back().opcode == CfOpcode::ALU) {
    code.back().opcode = CfOpcode::ALU_POP_AFTER;
  } else {
    add(CfOpcode::POP).popCount = 1;
    code.back().target = code.size();
  }
  rename(code.back(), isEmpty(otherwise) ? then : otherwise);
  code[skip].target = code.size(), code[skip].popCount = 1;
  --pushes;
}

void Exporter::exportLoop(LoopOp op) {
  ++loops, growStack();
  size_t start = code.size(), firstBreak = breaks.size();
  addRenames(add(CfOpcode::LOOP_START_DX10), op);
  bool mayWrite =
      (metadata.writesMemory || metadata.scratchBytes) && chip.generation != Generation::R600;
  isWriting |= mayWrite;
  Block &body = op.getBodyRegion().front();
  exportBlock(body);
  for (; breaks.size() > firstBreak; breaks.pop_back())
    code[breaks.back()].target = code.size();
  add(CfOpcode::LOOP_END).target = start + 1;
  if (isa<YieldOp>(body.back()))
    addRenames(code.back(), &body.back());
  code[start].target = code.size();
  isWriting |= mayWrite;
  --loops;
}

void Exporter::exportBlock(Block &block) {
  for (Operation &op : block) {
    if (auto alu = dyn_cast<AluOp>(op)) {
      exportAlu(alu);
    } else if (isa<GroupOp>(op)) {
      if (!(isIncomplete |= code.empty() || code.back().opcode != CfOpcode::ALU))
        code.back().groups.emplace_back(), ++groups;
    } else if (isa<ClauseOp>(op)) {
      add(isa_and_nonnull<GroupOp>(op.getNextNode()) ? CfOpcode::ALU : CfOpcode::TEX);
      locks = {};
    } else if (auto fetch = dyn_cast<FetchOp>(op)) {
      exportFetch(fetch);
    } else if (auto output = dyn_cast<ExportOp>(op)) {
      exportExport(output);
    } else if (isa<RatOp, ScratchOp, StreamOp>(op)) {
      exportWrite(&op);
    } else if (isa<ControlOp>(op)) {
      isWriting &= add(CfOpcode(getInstruction(&op).opcode)).opcode != CfOpcode::WAIT_ACK;
      code.back().count = getInstruction(&op).target;
    } else if (auto input = dyn_cast<InputOp>(op)) {
      exportInput(input);
    } else if (auto branch = dyn_cast<IfOp>(op)) {
      exportIf(branch);
    } else if (auto loop = dyn_cast<LoopOp>(op)) {
      exportLoop(loop);
    } else if (isa<BreakOp>(op)) {
      breaks.push_back(code.size());
      addRenames(add(CfOpcode::LOOP_BREAK), &op);
    }
  }
}

LogicalResult Exporter::run() {
  code.reserve(16);
  metadata.stackEntries = 0;
  if (metadata.stage == ShaderStage::Vertex && metadata.role != Role::Copy) {
    add(CfOpcode::CALL_FS);
    metadata.stackEntries = 1;
  }
  if (namesValues && firstArray < metadata.gprs) {
    program.inputs.resize(firstArray);
    program.inputs.resize(metadata.gprs,
                          {kArrayElement, kArrayElement, kArrayElement, kArrayElement});
  }
  exportBlock(*shader.getBody());
  unsigned done = 0;
  for (CfInstruction &cf : llvm::reverse(code))
    if (cf.opcode == CfOpcode::EXPORT &&
        !(std::exchange(done, done | 1 << cf.output.type) >> cf.output.type & 1))
      cf.opcode = CfOpcode::EXPORT_DONE;
  endProgram();
  if (isIncomplete)
    return emitError(shader.getLoc(), "the shader needs r600-schedule and r600-allocate-registers");
  return success();
}

} // namespace tepui::r600
