// Plants one fault at a time in a sound program, and requires that the encoder, the checker or the
// simulator names it. Prints each case that goes otherwise.

#include "tepui/execution/r600/Simulator.h"
#include "tepui/targets/r600/Check.h"
#include "tepui/targets/r600/Encoding.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tepui;
using namespace tepui::r600;

namespace {

constexpr AluSource kX{0, 0}, kY{0, 1}, kGroupX{1, 0}, kPV{kPreviousVector, 0};

AluInstruction alu(AluOpcode opcode, uint8_t gpr, uint8_t channel,
                   std::array<AluSource, 3> sources) {
  return {opcode, sources, gpr, channel};
}

/// Stores 2 * (x + 1) at word x, where x is the local id, unless x is 0. Value 1 is x, value 2 is
/// x + 1, which goes through scratch memory, and value 3 is the result.
struct Sample {
  enum { Test, Jump, Spill, Wait, Reload, Double, Store, Pop, End };

  Sample() {
    metadata.gprs = 4;
    metadata.stackEntries = 1;
    metadata.scratchBytes = 16;
    metadata.writesMemory = true;
    metadata.groupSize = {4, 1, 1};
    metadata.bindings = {{Binding::StorageBuffer}};
    metadata.bindings[0].rat = 0;
    program.inputs = {{1}};
    for (CfOpcode opcode :
         {CfOpcode::ALU_PUSH_BEFORE, CfOpcode::JUMP, CfOpcode::MEM_SCRATCH, CfOpcode::WAIT_ACK,
          CfOpcode::TEX, CfOpcode::ALU, CfOpcode::MEM_RAT, CfOpcode::POP, CfOpcode::NOP})
      program.instructions.push_back({opcode});
    cf(Test).groups = {{{alu(AluOpcode::ADD_INT, 2, 0, {kX, {kIntOne}})}},
                       {{alu(AluOpcode::PRED_SETNE_INT, 124, 0, {kX, {kZero}})}}};
    first().sources[0].value = 1;
    first().value = 2;
    group(1)[0].updateExecuteMask = true;
    cf(Jump).target = cf(Pop).target = End;
    cf(Jump).popCount = cf(Pop).popCount = 1;
    cf(Spill).output = {Export::WriteAck, 0, 2};
    cf(Spill).output.mark = true;
    cf(Reload).fetches = {{FetchOpcode::READ_SCRATCH}};
    fetch().gpr = 3;
    cf(Double).groups = {{{alu(AluOpcode::LSHL_INT, 2, 0, {{{3}, {kIntOne}}})}}};
    last().sources[0].value = 2;
    last().value = 3;
    cf(Store).output = {Export::WriteIndexed, 0, 2};
    cf(Store).output.ratOpcode = RatOpcode::STORE_TYPED;
    cf(Store).output.values = {3};
    cf(End).endOfProgram = true;
  }
  CfInstruction &cf(unsigned index) { return program.instructions[index]; }
  SmallVector<AluInstruction, 5> &group(unsigned index) {
    return cf(Test).groups[index].instructions;
  }
  AluInstruction &first() { return group(0)[0]; }
  AluInstruction &last() { return cf(Double).groups[0].instructions[0]; }
  FetchInstruction &fetch() { return cf(Reload).fetches[0]; }
  void add(AluOpcode opcode, uint8_t channel, std::array<AluSource, 3> sources) {
    group(0).push_back(alu(opcode, 3, channel, sources));
  }
  void exportAtEnd(ShaderStage stage, Export output, CfOpcode opcode = CfOpcode::EXPORT_DONE) {
    metadata.stage = stage;
    cf(End).opcode = opcode;
    cf(End).output = output;
  }

  /// Before Evergreen there are no RATs, and scratch memory is read in a vertex clause.
  void useOldChip(const char *chip) {
    metadata.chip = chip;
    cf(Store).opcode = CfOpcode::NOP;
    cf(Reload).opcode = CfOpcode::VTX;
  }
  void useCayman() {
    metadata.chip = "cayman";
    cf(End) = {CfOpcode::END};
  }
  /// Makes R3 an array, with the value 9, and writes it by index in a group of its own.
  AluInstruction &writeArray() {
    program.inputs.resize(3);
    program.inputs.push_back({9, 9, 9, 9});
    AluInstruction load = alu(AluOpcode::MOVA_INT, 0, 0, {{{kZero}}});
    AluInstruction write = alu(AluOpcode::MOV, 3, 1, {kX});
    load.write = false, load.value = write.address = 8;
    write.relative = true, write.value = 9;
    cf(Test).groups.insert(cf(Test).groups.begin(), {{{load}}, {{write}}});
    return group(1)[0];
  }

  /// Loops over an atomic, with another return address in each turn.
  void returnForever() {
    AluInstruction step = alu(AluOpcode::ADD_INT, 2, 1, {{{2, 1}, {kIntOne}}});
    first().channel = 1, first().value = 0;
    group(0).insert(group(0).begin(), alu(AluOpcode::MOV, 2, 0, {kX}));
    cf(Reload) = {CfOpcode::LOOP_START_DX10, Pop + 1};
    last() = step;
    cf(Store).output = {Export::WriteIndexedAck, 0, 2};
    cf(Store).output.ratOpcode = RatOpcode::NOP_RTN;
    cf(Store).output.mark = true;
    program.instructions.insert(program.instructions.begin() + Pop, {CfOpcode::LOOP_END, Double});
    cf(Jump).target = cf(Pop + 1).target = End + 1;
    metadata.stackEntries = 4;
  }

  /// The first complaint, or the words that the program stores.
  std::string run() {
    Object object{metadata};
    if (Error error = check(program, metadata))
      return toString(std::move(error));
    if (Error error = encode(program, *findChip(metadata.chip)).moveInto(object.code))
      return toString(std::move(error));
    SmallString<0> file;
    writeObject(object, file);
    auto simulator = execution::createR600Simulator([&](const auto &, auto &files) {
      files.emplace_back(file);
      return execution::Outcome::pass();
    });
    std::unique_ptr<execution::Program> loaded;
    execution::Resources resources{{execution::Bytes(16)}};
    execution::Dispatch dispatch;
    dispatch.bindings.descriptors[{}].buffer = 0;
    execution::Outcome outcome = simulator->load({{execution::Shader()}}, loaded);
    if (outcome.passed())
      outcome = loaded->dispatch(dispatch, resources);
    const execution::Bytes &bytes = resources.buffers[0];
    return outcome.passed() ? formatv("{0} {1} {2} {3}", bytes[0], bytes[4], bytes[8], bytes[12])
                            : outcome.reason;
  }

  Program program;
  Metadata metadata;
};

using S = Sample;
using Op = AluOpcode;
struct Case {
  const char *expected;
  void (*plant)(Sample &);
};
#define CASE(EXPECTED, ...) {EXPECTED, [](Sample &s) { __VA_ARGS__; }}

const Case kCases[] = {
    CASE("0 4 6 8", (void)s),
    CASE("0 0 2 5", s.fetch().opcode = FetchOpcode::GDS_ADD_RET;
         s.cf(S::Reload).opcode = CfOpcode::GDS; s.fetch().source = 2;
         s.fetch().sourceSwizzle = {kSwizzleZero, 0, kSwizzleZero};
         s.last().sources = {{{3}, {kZero}}}),

    // Groups.
    CASE("cannot run in the trans slot", s.add(Op::BCNT_INT, 0, {kX})),
    CASE("not in the order", s.add(Op::SIN, 1, {kX}); s.add(Op::COS, 2, {kX})),
    CASE("must fill 4 slots", s.first().opcode = Op::DOT4),
    CASE("needs an instruction in the next", s.first().opcode = Op::DOT_IEEE),
    CASE("needs bank swizzle 5", s.first().opcode = Op::INTERP_X; s.add(Op::INTERP_X, 1, {kX})),
    CASE("cypress has no instruction MOVA", s.first().opcode = Op::MOVA),
    CASE("barts has no doubles", s.metadata.chip = "barts"; s.first().opcode = Op::ADD_64),
    CASE("read port of channel x in cycle 0", s.add(Op::MOV, 1, {kGroupX})),
    CASE("0 4 6 8", s.add(Op::MOV, 1, {kGroupX}); s.group(0)[1].bankSwizzle = 2),
    CASE("no such bank swizzle", s.first().bankSwizzle = 6),
    CASE("at most two constants", s.add(Op::MULADD, 0, {{{kZero}, {kZero}, {kZero}}})),
    CASE("a cycle that a constant takes", s.add(Op::MULADD, 0, {{{kZero}, kX, kY}})),
    CASE("too many constants", s.cf(S::Test).locks[0].lines = 1;
         s.add(Op::MULADD, 1, {{{kLock0}, {kLock0, 2}, {kLock0 + 1}}})),
    CASE("no line that the clause locks", s.cf(S::Test).locks[0].lines = 1;
         s.first().sources[1] = {kLock0 + 16}),
    CASE("two slots write the same", s.group(0).push_back(s.first())),
    CASE("one predicate, address or", s.first().opcode = Op::MOVA_INT;
         s.add(Op::MOVA_INT, 1, {kX})),
    CASE("PV or PS names a slot without", s.first().sources[0] = kPV),
    CASE("in PV.x only", s.first().opcode = Op::DOT4;
         for (uint8_t i = 1; i < 4; ++i) s.add(Op::DOT4, i, {kX, kX});
         s.group(1)[0].sources[0] = {kPreviousVector, 1}),
    CASE("R9 is beyond the declared registers", s.first().sources[1] = {9}),
    CASE("a parameter is beyond", s.first().sources[1] = {kParameter0}),
    CASE("loads the address register", s.first().relative = true),
    CASE("a kill is not declared", s.first().opcode = Op::KILLE),
    CASE("a kill must be in the last group", s.metadata.kills = true; s.first().opcode = Op::KILLE),
    CASE("has no trans slot", s.first().opcode = Op::LDS_WRITE; s.add(Op::SIN, 1, {kX})),
    CASE("read while empty", s.first().sources[1] = {kPopQueueA}),
    CASE("leaves a value in a queue", s.add(Op::LDS_READ_RET, 1, {kX})),

    // Clauses and control flow.
    CASE("1 to 128 slots", s.cf(S::Double).groups.resize(129, {{AluInstruction()}})),
    CASE("1 to 16 instructions", s.cf(S::Reload).fetches.resize(17)),
    CASE("cannot be in a GDS clause", s.cf(S::Reload).opcode = CfOpcode::GDS),
    CASE("reads the result of another", s.cf(S::Reload).fetches.emplace_back().source = 3),
    CASE("R124 is beyond", s.cf(S::Store).output.gpr = 124),
    CASE("more than 124 registers", s.metadata.gprs = 125),
    CASE("more than 32 KiB", s.metadata.ldsBytes = 32772),
    CASE("the stack overflows", s.metadata.stackEntries = 0),
    CASE("a pop has no push", s.cf(S::Pop).popCount = 2),
    CASE("an else has no push", s.cf(S::End).opcode = CfOpcode::ELSE),
    CASE("still open at the end", s.cf(S::Pop).popCount = 0),
    CASE("wrong depth of stack", s.cf(S::Jump).popCount = 0),
    CASE("must go forward", s.cf(S::Jump).target = 0),
    CASE("outside any loop", s.cf(S::Wait).opcode = CfOpcode::LOOP_BREAK),
    CASE("each name what follows", s.cf(S::Wait).opcode = CfOpcode::LOOP_END),
    CASE("must name the end of its loop", s.metadata.stackEntries = 2;
         s.cf(S::Spill).opcode = CfOpcode::LOOP_START_DX10;
         s.cf(S::Wait).opcode = CfOpcode::LOOP_BREAK),
    CASE("must end the program", s.cf(S::End).endOfProgram = false),

    // Exports.
    CASE("pixel 0 is not declared", s.exportAtEnd(ShaderStage::Compute, {})),
    CASE("pixel 0 is never exported", s.exportAtEnd(ShaderStage::Fragment, {Export::Pixel, 1});
         s.metadata.colorMask = 0xf0),
    CASE("no pixel export is EXPORT_DONE",
         s.exportAtEnd(ShaderStage::Fragment, {}, CfOpcode::EXPORT)),
    CASE("follows EXPORT_DONE", s.exportAtEnd(ShaderStage::Fragment, {});
         s.cf(S::Wait).opcode = CfOpcode::EXPORT_DONE),
    CASE("parameter 0 is never", s.exportAtEnd(ShaderStage::Vertex, {Export::Position, 60})),

    // Stages.
    CASE("ring 1 is not declared", s.cf(S::Spill).opcode = CfOpcode::MEM_RING1),
    CASE("beyond the declared vertex", s.cf(S::Spill).opcode = CfOpcode::MEM_RING;
         s.metadata.role = Role::Export; s.metadata.outputs.resize(1)),
    CASE("of stream output is not declared", s.cf(S::Spill).opcode = CfOpcode::MEM_STREAM0_BUF0),
    CASE("this stage has no stream output", s.cf(S::Spill).opcode = CfOpcode::MEM_STREAM0_BUF0;
         s.cf(S::Spill).output.mask = 0),
    CASE("stream 0 is not declared", s.cf(S::Wait).opcode = CfOpcode::EMIT_VERTEX),
    CASE("only a control shader writes", s.cf(S::Reload).opcode = CfOpcode::GDS;
         s.fetch().opcode = FetchOpcode::TF_WRITE),
    CASE("counter 0 is not declared", s.cf(S::Reload).opcode = CfOpcode::GDS;
         s.fetch().opcode = FetchOpcode::GDS_ADD_RET; s.fetch().allocConsume = true),
    CASE("writes no tessellation factors", s.metadata.stage = ShaderStage::TessControl),

    // Values.
    CASE("R0.x does not hold value 1", s.first().gpr = 0; s.group(1)[0].sources[0].value = 1),
    CASE("PV or PS does not hold value 1", s.group(1)[0].sources[0] = kPV;
         s.group(1)[0].sources[0].value = 1),
    CASE("R3.x does not hold value 2", s.cf(S::Spill).output.gpr = 1),
    CASE("R3.x does not hold value 2", s.fetch().swizzle = {1, 0, 2, 3}),
    CASE("R124.x does not hold value 2", s.group(1)[0].value = 2; s.last().sources[0].select = 124),
    CASE("R2.x does not hold value 3", std::swap(s.cf(S::Store), s.cf(S::Pop))),
    CASE("1 4 6 8", std::swap(s.cf(S::Store), s.cf(S::Pop)); s.cf(S::Jump).target = S::Pop;
         s.cf(S::Test).renames = {{2, 4}}; s.cf(S::Double).renames = {{3, 4}};
         s.cf(S::Pop).output.values = {4}),

    CASE("0 4 6 8", s.writeArray()),
    CASE("the address register does not hold value 7", s.writeArray().address = 7),
    CASE("R0.x does not hold value 1", s.writeArray().gpr = 0; s.group(1)[0].channel = 0;
         s.group(1)[0].sources[0] = kY),
    CASE("R2.y does not hold value 9", s.writeArray().sources[0] = {2, 1, false, false, true, 9}),

    // Generations.
    CASE("0 4 6 8", s.useCayman()),
    CASE("RECIP_IEEE must fill 3 slots", s.useCayman(); s.first().opcode = Op::RECIP_IEEE),
    CASE("MULLO_INT must fill 4 slots", s.useCayman(); s.first().opcode = Op::MULLO_INT),
    CASE("not in the order", s.useCayman(); s.add(Op::MOV, 0, {kX})),
    CASE("fails in a nested loop", s.useCayman(); s.metadata.stackEntries = 4;
         s.program.instructions.insert(s.program.instructions.begin(), 2,
                                       {CfOpcode::LOOP_START_DX10})),
    CASE("fails at the edge of a stack entry", s.metadata.chip = "barts";
         s.program.instructions.insert(s.program.instructions.begin(), 2, {CfOpcode::PUSH})),
    CASE("ADD_64 must fill 2 slots", s.first().opcode = Op::ADD_64),
    CASE("doubles are not declared", s.first().opcode = Op::ADD_64; s.add(Op::ADD_64, 1, {kX})),
    CASE("0 0 0 0", s.useOldChip("rv770")),
    CASE("cannot be in a TEX clause", s.useOldChip("rv770");
         s.cf(S::Reload).opcode = CfOpcode::TEX),
    CASE("rv770 has no modifiers", s.useOldChip("rv770"); s.fetch().modifier = 1),
    CASE("0 0 0 0", s.useOldChip("rv730"); s.writeArray(); s.group(2)[0].sources[1] = {3, 1}),
    CASE("read in the group after its write", s.useOldChip("rv770"); s.writeArray();
         s.group(2)[0].sources[1] = {3, 1}),

    // The encoder and the simulator.
    CASE("has no encoding", s.cf(S::Jump).constant = 32),
    CASE("has no encoding", s.first().sources[1] = {kLiteral}),
    CASE("cypress has no instruction END", s.cf(S::End).opcode = CfOpcode::END),
    CASE("a store depends on a register that was never written", s.last().sources[1] = {3, 1}),
    CASE("a store depends on a register that was never written", s.last().sources[1] = {124}),
    CASE("a condition depends on", s.group(1)[0].sources[0] = {3}),
    CASE("an address depends on", s.cf(S::Store).output.indexGpr = 3; s.fetch().gpr = 2;
         s.last().sources[0].select = 2),
    CASE("read before WAIT_ACK", s.cf(S::Wait).opcode = CfOpcode::NOP),
    CASE("read before WAIT_ACK", s.cf(S::Spill).output.mark = false),
    CASE("beyond the declared scratch", s.metadata.scratchBytes = 0),
    CASE("RAT 1 is not declared", s.cf(S::Store).output.rat = 1),
    CASE("has an unset index", s.cf(S::Store).output.ratIndex = IndexMode::Index0),
    CASE("a write is not declared", s.metadata.writesMemory = false),
    CASE("only a vertex shader has a fetch shader", s.cf(S::End).opcode = CfOpcode::CALL_FS),
    CASE("does not model LERP_UINT", s.last().opcode = Op::LERP_UINT),
    CASE("13 RATs, and the chip has 12", s.metadata.bindings[0].count = 13),
    CASE("an arrayed 3D image", s.metadata.bindings[0].shape = Binding::Image3D;
         s.metadata.bindings[0].arrayed = true),
    CASE("metadata.geometry is not for", s.metadata.geometry.emplace()),
    CASE("metadata.role is not for", s.metadata.role = Role::Export),
    CASE("invocations in a group", s.metadata.groupSize = {1u << 31, 1u << 31, 4}),
    CASE("bytes in a vertex or patch", s.metadata.outputs = {{~0u}}),
    CASE("4294967295 counters", s.metadata.counters = {{0, 0, ~0u}}),
    CASE("a jump enters or leaves a loop", s.cf(S::Jump).target = S::Double;
         s.cf(S::Jump).popCount = 0; s.cf(S::Wait).opcode = CfOpcode::POP;
         s.cf(S::Wait).popCount = 1; s.cf(S::Reload) = {CfOpcode::LOOP_START_DX10, S::End};
         s.cf(S::Pop) = {CfOpcode::LOOP_END, S::Double}; s.metadata.stackEntries = 4),
    CASE("more than 32768 writes to return buffers", s.returnForever()),
};

} // namespace

int main() {
  bool ok = true;
  for (const Case &test : kCases) {
    Sample sample;
    test.plant(sample);
    std::string result = sample.run();
    if (!StringRef(result).contains(test.expected)) {
      outs() << "expected '" << test.expected << "', but got '" << result << "'\n";
      ok = false;
    }
  }
  return !ok;
}
