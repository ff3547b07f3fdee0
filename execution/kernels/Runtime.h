// The part of an OpenCL runtime that enqueues a kernel, from its metadata alone.

#ifndef TEPUI_EXECUTION_KERNELS_RUNTIME_H
#define TEPUI_EXECUTION_KERNELS_RUNTIME_H

#include "tepui/execution/Executor.h"
#include "tepui/transforms/cl/Launch.h"
#include "tepui/transforms/cl/Metadata.h"

#include "llvm/ADT/ArrayRef.h"

namespace tepui::execution {

struct KernelProgram {
  std::string path, spirv;
  std::vector<std::string> kernels;
};

/// A compiler of OpenCL C and an executor of what it makes. A diagnostic gives a skip.
class KernelDevice {
public:
  virtual ~KernelDevice() = default;
  virtual Outcome build(llvm::StringRef path, llvm::StringRef source,
                        const std::vector<std::string> &options, KernelProgram &program) = 0;
  virtual Outcome load(const KernelProgram &built, llvm::StringRef kernel, opencl::Launch launch,
                       opencl::Metadata &metadata, std::unique_ptr<Program> &program) = 0;
};

/// What `clSetKernelArg` is given. At most one member is set; none is a null pointer.
struct KernelValue {
  Bytes bytes;
  ResourceId buffer = kNoResource, image = kNoResource;
  /// `opencl::SamplerBits`.
  std::optional<uint32_t> sampler;
  /// Of a local pointer. For a global one it too is null.
  std::optional<uint32_t> size;
};

struct Enqueue {
  const KernelProgram *program = nullptr;
  std::string kernel;
  std::map<uint32_t, KernelValue> arguments;
  /// For those that are not given by index.
  std::map<std::string, KernelValue> namedArguments;
  uint32_t dimensions = 1;
  std::array<uint32_t, 3> globalSize = {1, 1, 1}, globalOffset = {};
  /// Without it the runtime chooses.
  std::optional<std::array<uint32_t, 3>> localSize;
  /// Whether the compiler is told all that is known, or only the group size.
  bool specializes = true;
};

/// Appends what the kernel prints to `printed`.
Outcome enqueue(KernelDevice &device, const Enqueue &command, Resources &resources,
                std::string &printed);

/// `readString` gives the text that a pointer starts.
Outcome decodePrintf(llvm::ArrayRef<opencl::PrintfCall> calls, llvm::ArrayRef<uint8_t> buffer,
                     llvm::function_ref<std::string(uint64_t)> readString, std::string &printed);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_KERNELS_RUNTIME_H
