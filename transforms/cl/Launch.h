// What a runtime knows when it enqueues a kernel. See docs/kernels.md.

#ifndef TEPUI_TRANSFORMS_CL_LAUNCH_H
#define TEPUI_TRANSFORMS_CL_LAUNCH_H

#include <array>
#include <cstdint>
#include <map>
#include <optional>

namespace tepui::opencl {

/// A `sampler_t` is an addressing mode and flags, which have the values of OpenCL C's `CLK_` names.
enum SamplerBits : uint32_t {
  kNormalizedCoords = 1,
  kAddressNone = 0,
  kAddressClampToEdge = 2,
  kAddressClamp = 4,
  kAddressRepeat = 6,
  kAddressMirroredRepeat = 8,
  kAddressMask = 14,
  kFilterNearest = 16,
  kFilterLinear = 32,
};

/// What is given here becomes a constant of the code.
struct Launch {
  /// Without it, the size that the kernel requires, or else 1, 1, 1.
  std::optional<std::array<uint32_t, 3>> groupSize;
  /// The bytes of each local pointer argument, by its index. Those that are left out share what
  /// remains of local memory.
  std::map<uint32_t, uint32_t> localSizes;
  /// The `SamplerBits` of each sampler argument, by its index. Those that are left out are read
  /// from the kernel's inputs.
  std::map<uint32_t, uint32_t> samplers;
  /// These promise that the offsets in the work properties are zero.
  bool noGlobalOffset = false, noGroupOffset = false;
  /// For Direct3D devices without 16-bit types, or without 64-bit integers.
  bool lower16Bit = false, lower64Bit = false;
};

} // namespace tepui::opencl

#endif
