// What an executor of DXIL is given: containers, and what a D3D12 runtime would know beside them.

#ifndef TEPUI_EXECUTION_DXIL_H
#define TEPUI_EXECUTION_DXIL_H

#include "tepui/execution/Executor.h"

#include <functional>

namespace tepui::execution {

/// Has the values of DXIL's resource classes.
enum class RegisterClass : uint8_t { SRV, UAV, CBV, Sampler };

/// A line of the root signature: what a run of registers holds.
struct RegisterRange {
  enum Source : uint8_t { Descriptors, PushConstants, RuntimeData };

  RegisterClass registerClass = RegisterClass::CBV;
  uint32_t space = 0;
  uint32_t first = 0;
  /// ~0u for an unbounded array.
  uint32_t count = 1;
  Source source = Descriptors;
  /// Register `first + i` holds element `i` of this binding.
  uint32_t set = 0;
  uint32_t binding = 0;
};

/// The container flips nothing: its positions are in the clip space of Commands.h. System values
/// have D3D12's meaning, so the vertex and instance ids lack their bases.
struct DxilShader {
  Bytes container;
  std::vector<RegisterRange> ranges;

  /// The first range that holds a register, or null.
  const RegisterRange *findRange(RegisterClass registerClass, uint32_t space, uint32_t index) const;
};

/// Compiles each shader of a pipeline, in order.
using DxilCompiler = std::function<Outcome(const Pipeline &, std::vector<DxilShader> &)>;

/// The contents of the runtime data constant buffer.
Bytes getRuntimeData(const Dispatch &command);
Bytes getRuntimeData(const Draw &command);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_DXIL_H
