// Calls spirv2dxil, and describes the registers that it uses.

#include "tepui/tools/run/Mesa.h"

#include "tepui/execution/spirv/Module.h"
#include "tepui/tools/driver/Outputs.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using llvm::StringRef;

namespace tepui::execution {

/// Mesa makes a set the space and a binding the first register, so an array may run into the next
/// binding. The later start then wins.
static std::vector<RegisterRange> getRanges(const Shader &shader) {
  std::vector<RegisterRange> ranges = {{RegisterClass::CBV, 30, 0, 1, RegisterRange::PushConstants},
                                       {RegisterClass::CBV, 31, 0, 1, RegisterRange::RuntimeData}};
  spirv::Module module(shader);
  for (const spirv::Variable &variable : module.variables) {
    std::optional<spirv::DescriptorKind> kind = variable.descriptorKind();
    if (!kind || !variable.used)
      continue;
    auto add = [&](RegisterClass registerClass) {
      Slot slot = variable.slot();
      uint32_t count = variable.descriptorCount();
      ranges.push_back({registerClass, slot.set, slot.binding, count ? count : ~0u,
                        RegisterRange::Descriptors, slot.set, slot.binding});
    };
    if (kind <= spirv::DescriptorKind::CombinedImageSampler)
      add(RegisterClass::Sampler);
    if (kind == spirv::DescriptorKind::UniformBuffer) {
      add(RegisterClass::CBV);
    } else if (kind != spirv::DescriptorKind::Sampler) {
      add(RegisterClass::SRV);
      add(RegisterClass::UAV);
    }
  }
  llvm::sort(ranges,
             [](const RegisterRange &a, const RegisterRange &b) { return a.first > b.first; });
  return ranges;
}

Outcome compileWithMesa(StringRef program, const Pipeline &pipeline,
                        std::vector<DxilShader> &shaders) {
  llvm::SmallString<64> folder;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("tepui-run", folder))
    return Outcome::fail("cannot make a temporary folder: " + error.message());
  llvm::scope_exit remove([&] { (void)llvm::sys::fs::remove_directories(folder); });

  constexpr const char *kStages[] = {"vertex",   "tess-ctrl", "tess-eval",
                                     "geometry", "fragment",  "compute"};
  auto getPath = [&](const Shader &shader, StringRef extension) {
    return (folder + "/" + kStages[int(shader.stage)] + extension).str();
  };
  std::vector<std::string> arguments = {program.str()};
  for (const Shader &shader : pipeline.shaders) {
    if (!shader.specialization.empty())
      return Outcome::skip("spirv2dxil takes no specialization constants");
    if (llvm::Error error = driver::writeFile(
            getPath(shader, ".spv"),
            {reinterpret_cast<const char *>(shader.spirv.data()), 4 * shader.spirv.size()}))
      return Outcome::fail(toString(std::move(error)));
    llvm::append_values(arguments, "-s", kStages[int(shader.stage)], "-e", shader.entryPoint, "-o",
                        getPath(shader, ".dxil"), getPath(shader, ".spv"));
  }

  std::string error;
  bool notStarted;
  int status =
      llvm::sys::ExecuteAndWait(program, std::vector<StringRef>(arguments.begin(), arguments.end()),
                                std::nullopt, {"", "", ""}, 0, 0, &error, &notStarted);
  if (notStarted)
    return Outcome::fail(error);
  for (const Shader &shader : pipeline.shaders) {
    auto container = llvm::MemoryBuffer::getFile(getPath(shader, ".dxil"));
    if (status != 0 || !container)
      return Outcome::skip("spirv2dxil cannot compile the pipeline");
    shaders.push_back(
        {Bytes((*container)->getBufferStart(), (*container)->getBufferEnd()), getRanges(shader)});
  }
  return Outcome::pass();
}

} // namespace tepui::execution
