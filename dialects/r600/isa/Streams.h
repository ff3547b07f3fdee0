// The instructions that write to rings and to the buffers of stream output.

#ifndef TEPUI_DIALECTS_R600_ISA_STREAMS_H
#define TEPUI_DIALECTS_R600_ISA_STREAMS_H

#include "tepui/dialects/r600/isa/Instructions.h"
#include "tepui/dialects/r600/isa/Metadata.h"

namespace tepui::r600 {

/// By stream.
inline constexpr CfOpcode kRingOpcodes[kStreams] = {CfOpcode::MEM_RING, CfOpcode::MEM_RING1,
                                                    CfOpcode::MEM_RING2, CfOpcode::MEM_RING3};

/// Before Evergreen there is one stream, and the number in the mnemonic is that of the buffer.
inline CfOpcode getStreamOpcode(const StreamOutput &output, const Chip &chip) {
  unsigned buffer = output.buffer % kStreamBuffers, stream = output.stream % kStreams;
  return CfOpcode(chip.isEvergreenOrLater()
                      ? unsigned(CfOpcode::MEM_STREAM0_BUF0) + kStreamBuffers * stream + buffer
                      : unsigned(CfOpcode::MEM_STREAM0) + buffer);
}

inline bool isStreamOpcode(CfOpcode opcode) {
  return stringifyEnum(opcode).starts_with("MEM_STREAM");
}

} // namespace tepui::r600

#endif
