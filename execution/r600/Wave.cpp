// Runs control-flow instructions: the execution mask and its stack. The checker has seen to it that
// pushes, pops and loops nest.

#include "tepui/execution/r600/Wave.h"

namespace tepui::execution::simulator {

void Wave::fail(const llvm::Twine &reason) {
  if (machine.failure.empty())
    machine.failure = ("instruction " + llvm::Twine(position) + ": " + reason).str();
}

void Wave::requireDefined(const Channel &channel, LaneMask lanes, llvm::StringRef use) {
  if (lanes & ~helpers & ~channel.defined)
    fail(use + " depends on a register that was never written");
}

void Wave::requireRoom(size_t entries, llvm::StringRef place) {
  constexpr size_t kMaxEntries = 1 << 15;
  if (entries > kMaxEntries)
    fail("there are more than " + llvm::Twine(kMaxEntries) + " writes to " + place);
}

Channel Wave::select(unsigned gpr, uint8_t swizzle) const {
  if (swizzle < 4)
    return registers[gpr][swizzle];
  Channel constant;
  constant.fill(swizzle == kSwizzleOne ? asWord(1) : 0);
  return constant;
}

const Bound *Wave::find(const std::map<unsigned, Bound> &slots, unsigned slot, IndexMode mode,
                        llvm::StringRef kind) {
  auto first = slots.find(slot);
  std::optional<uint32_t> index = mode == IndexMode::None ? 0 : indices[mode != IndexMode::Index0];
  if (first == slots.end() || !index) {
    fail(kind + " " + llvm::Twine(slot) + (index ? " is not declared" : " has an unset index"));
    return nullptr;
  }
  auto found = slots.find(slot + *index);
  return found == slots.end() ? nullptr : &found->second;
}

void Wave::start(llvm::MutableArrayRef<Invocation> group) {
  invocations = group;
  id = machine.wavesStarted++;
  steps = position = nextGroup = 0;
  active = firstLanes(group.size());
  helpers = getHelpers(group);
  registers.resize(kRegisters);
  scratch.resize(metadata.scratchBytes / 16);
  for (std::vector<Register> *file : {&registers, &scratch})
    for (Register &gpr : *file)
      for (Channel &channel : gpr)
        channel.defined = channel.partial = 0;
  stack.clear();
  indices = {};
  queues[0].clear();
  queues[1].clear();
  acknowledge();
  scratchUnacknowledged.clear();
  returned.clear();
  loadInputs();
}

LaneMask Wave::getLanes(const CfInstruction &cf) const {
  return cf.validPixelMode ? active & ~helpers : active;
}

Wave::Frame *Wave::findLoop() {
  auto loop = llvm::find_if(llvm::reverse(stack), [](const Frame &frame) { return frame.isLoop; });
  return loop == stack.rend() ? nullptr : &*loop;
}

/// The lanes that no pop or else wakes before the end of the iteration.
LaneMask Wave::getParked() {
  Frame *loop = findLoop();
  return loop ? loop->broken | loop->continued : 0;
}

void Wave::pop(unsigned count) {
  for (; count; --count) {
    LaneMask entered = stack.back().entered;
    stack.pop_back();
    active = entered & ~getParked();
  }
}

void Wave::leaveIteration(LaneMask lanes, bool breaks) {
  (breaks ? findLoop()->broken : findLoop()->continued) |= lanes;
  active &= ~lanes;
}

void Wave::finishAluClause(const CfInstruction &cf) {
  recentWrites.clear();
  for (unsigned gpr = kFirstClauseTemporary; gpr < kRegisters; ++gpr)
    for (Channel &channel : registers[gpr])
      channel.defined = channel.partial = 0;
  if (cf.opcode == CfOpcode::ALU_BREAK || cf.opcode == CfOpcode::ALU_CONTINUE)
    leaveIteration(active & ~nextActive, cf.opcode == CfOpcode::ALU_BREAK);
  active = nextActive;
  if (cf.opcode == CfOpcode::ALU_ELSE_AFTER)
    active = stack.back().entered & ~active & ~getParked();
  pop(cf.opcode == CfOpcode::ALU_POP2_AFTER ? 2 : cf.opcode == CfOpcode::ALU_POP_AFTER);
}

/// Leaves `position` one before the instruction that runs next.
void Wave::runCf(const CfInstruction &cf) {
  auto jumpIfIdle = [&] {
    if (!active) {
      pop(cf.popCount);
      position = cf.target - 1;
    }
  };
  if (cf.condition || cf.output.relative)
    return failUnsupported("conditions on constants, or the loop index");
  switch (cf.opcode) {
  case CfOpcode::NOP:
  case CfOpcode::END:
    return;
  case CfOpcode::CALL_FS:
    return fetchAttributes();
  case CfOpcode::PUSH:
    return stack.push_back({active});
  case CfOpcode::POP:
    return pop(cf.popCount);
  case CfOpcode::JUMP:
    return jumpIfIdle();
  case CfOpcode::ELSE:
    active = stack.back().entered & ~active & ~getParked();
    return jumpIfIdle();
  case CfOpcode::LOOP_START_DX10:
    if (active)
      stack.push_back({active, true});
    else
      position = cf.target - 1;
    return;
  case CfOpcode::LOOP_BREAK:
  case CfOpcode::LOOP_CONTINUE:
    return leaveIteration(active, cf.opcode == CfOpcode::LOOP_BREAK);
  case CfOpcode::LOOP_END:
    stack.back().continued = 0;
    active = stack.back().entered & ~stack.back().broken;
    if (!active)
      return pop(1);
    position = cf.target - 1;
    return;
  case CfOpcode::TEX_ACK:
  case CfOpcode::VTX_ACK:
  case CfOpcode::TEX:
  case CfOpcode::VTX:
  case CfOpcode::VTX_TC:
  case CfOpcode::GDS:
    for (const FetchInstruction &fetch : cf.fetches)
      if (active)
        runFetch(fetch, getLanes(cf));
    return;
  case CfOpcode::WAIT_ACK:
    return acknowledge();
  case CfOpcode::EXPORT:
  case CfOpcode::EXPORT_DONE:
    return runExport(cf.output);
  case CfOpcode::MEM_SCRATCH:
    return accessScratch(cf.output, getLanes(cf));
  case CfOpcode::MEM_RAT:
  case CfOpcode::MEM_RAT_CACHELESS:
    return runRat(cf.output, getLanes(cf));
  case CfOpcode::EMIT_VERTEX:
  case CfOpcode::EMIT_CUT_VERTEX:
  case CfOpcode::CUT_VERTEX:
    return emitVertex(cf);
  default:
    if (isStreamOpcode(cf.opcode) || llvm::is_contained(kRingOpcodes, cf.opcode))
      return writeStream(cf);
    return failUnsupported(stringifyEnum(cf.opcode));
  }
}

WaveStatus Wave::resume() {
  const std::vector<CfInstruction> &instructions = machine.program.instructions;
  for (; position < instructions.size() && machine.failure.empty(); ++position) {
    const CfInstruction &cf = instructions[position];
    if (active)
      machine.instructionsRun.set(position);
    steps += 1 + cf.groups.size();
    if (steps > machine.stepLimit)
      machine.failure = kStepLimitReason;
    if (getInfo(cf.opcode).form != CfForm::Alu) {
      runCf(cf);
      continue;
    }
    if (nextGroup == 0) {
      predicate = nextActive = active;
      if (cf.opcode == CfOpcode::ALU_PUSH_BEFORE)
        stack.push_back({active});
    }
    while (active && nextGroup < cf.groups.size())
      if (runGroup(cf.groups[nextGroup++], cf))
        return WaveStatus::AtBarrier;
    nextGroup = 0;
    finishAluClause(cf);
  }
  return machine.failure.empty() ? WaveStatus::Done : WaveStatus::Failed;
}

} // namespace tepui::execution::simulator
