// The instructions that only some stages have, and what the metadata must say of them.

#include "tepui/dialects/r600/isa/Streams.h"
#include "tepui/targets/r600/Checks.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tepui::r600 {

static void checkRingWrite(const Export &output, size_t stream, const Metadata &metadata,
                           Findings &findings) {
  if (!findings.require(stream < metadata.outputs.size() &&
                            (metadata.geometry || (metadata.role == Role::Export && !stream)),
                        "ring " + Twine(stream) + " is not declared"))
    return;
  const Item &item = metadata.outputs[stream];
  // A geometry shader may name a later vertex directly.
  uint32_t offset = 4 * output.arrayBase;
  if (metadata.geometry && !output.isIndexed() && item.bytes)
    offset %= item.bytes;
  findings.require(offset + 16 <= item.bytes && (metadata.geometry || !output.isIndexed()),
                   "a write to a ring is beyond the declared vertex");
}

static void checkStreamWrite(const CfInstruction &cf, const Metadata &metadata, const Chip &chip,
                             Findings &findings) {
  for (unsigned channel = 0; channel < 4; ++channel) {
    uint32_t word = cf.output.arrayBase + channel;
    auto declares = [&](const StreamOutput &one) {
      return getStreamOpcode(one, chip) == cf.opcode && word - one.offset / 4 < one.count;
    };
    findings.require(!(cf.output.mask >> channel & 1) ||
                         (metadata.feedsRasterizer() && any_of(metadata.streamOutputs, declares)),
                     "word " + Twine(word) + " of stream output is not declared");
  }
  findings.require(metadata.feedsRasterizer(), "this stage has no stream output");
}

static void checkDataShare(const FetchInstruction &fetch, const Metadata &metadata,
                           Findings &findings) {
  auto declares = [&](const CounterRange &one) { return fetch.resource - one.first < one.count; };
  if (fetch.opcode == FetchOpcode::TF_WRITE)
    findings.require(metadata.stage == ShaderStage::TessControl,
                     "only a control shader writes tessellation factors");
  else if (fetch.allocConsume)
    findings.require(any_of(metadata.counters, declares),
                     "counter " + Twine(unsigned(fetch.resource)) + " is not declared");
}

void checkStage(const Program &program, const Metadata &metadata, const Chip &chip,
                Findings &findings) {
  bool writesFactors = false;
  for (auto [index, cf] : enumerate(program.instructions)) {
    findings.enter(index);
    if (const CfOpcode *ring = find(kRingOpcodes, cf.opcode); ring != std::end(kRingOpcodes))
      checkRingWrite(cf.output, ring - kRingOpcodes, metadata, findings);
    else if (isStreamOpcode(cf.opcode))
      checkStreamWrite(cf, metadata, chip, findings);
    else if (cf.opcode >= CfOpcode::EMIT_VERTEX && cf.opcode <= CfOpcode::CUT_VERTEX)
      findings.require(metadata.geometry && cf.count < metadata.outputs.size(),
                       "stream " + Twine(unsigned(cf.count)) + " is not declared");
    else if (cf.opcode == CfOpcode::CALL_FS)
      findings.require(metadata.stage == ShaderStage::Vertex && metadata.role != Role::Copy,
                       "only a vertex shader has a fetch shader");
    for (const FetchInstruction &fetch : cf.fetches) {
      writesFactors |= fetch.opcode == FetchOpcode::TF_WRITE;
      if (getInfo(fetch.opcode).form == FetchForm::Gds)
        checkDataShare(fetch, metadata, findings);
    }
  }
  findings.require(writesFactors || metadata.stage != ShaderStage::TessControl,
                   "a control shader writes no tessellation factors");
}

} // namespace tepui::r600
