// Checks the sizes in an object's metadata, and that its parts belong to its stage.

#include "tepui/execution/r600/Demands.h"

#include "llvm/Support/MathExtras.h"

namespace tepui::execution::simulator {

using namespace r600;

static Outcome checkAtMost(llvm::StringRef what, uint64_t value, uint64_t limit) {
  if (value <= limit)
    return Outcome::pass();
  return Outcome::fail("the object asks for " + llvm::Twine(value) + " " + what +
                       ", and the chip has " + llvm::Twine(limit));
}

static Outcome checkBinding(const Binding &binding) {
  constexpr unsigned kResources = 176;
  auto getEnd = [&](std::optional<uint32_t> slot) {
    return slot ? uint64_t(*slot) + binding.count : 0;
  };
  TEPUI_TRY(checkAtMost("constant buffers", getEnd(binding.constantBuffer), kConstantBuffers));
  TEPUI_TRY(checkAtMost("samplers", getEnd(binding.sampler), kSamplers));
  TEPUI_TRY(checkAtMost("RATs", getEnd(binding.rat), kRats));
  TEPUI_TRY(checkAtMost(
      "resources", std::max(getEnd(binding.resource.value_or(0)), getEnd(binding.returnResource)),
      kResources));
  if (binding.arrayed && binding.shape == Binding::Image3D)
    return Outcome::fail("the metadata has an arrayed 3D image");
  return Outcome::pass();
}

static Outcome checkStage(const Metadata &metadata) {
  auto is = [&](auto... stages) { return ((metadata.stage == stages) || ...); };
  for (auto [field, isMisplaced] :
       {std::pair("role", metadata.role != Role::Rasterizer &&
                              !is(ShaderStage::Vertex, ShaderStage::TessEvaluation)),
        {"geometry", metadata.geometry && !is(ShaderStage::Geometry)},
        {"tessellation",
         metadata.tessellation && !is(ShaderStage::TessControl, ShaderStage::TessEvaluation)}})
    if (isMisplaced)
      return Outcome::fail("metadata." + llvm::Twine(field) + " is not for the object's stage");
  return Outcome::pass();
}

Outcome checkDemands(const Metadata &metadata) {
  TEPUI_TRY(checkStage(metadata));
  for (const Binding &binding : metadata.bindings)
    TEPUI_TRY(checkBinding(binding));
  uint64_t invocations = 1, uniformBytes = 0, counters = 0;
  for (uint64_t size : metadata.groupSize)
    invocations = llvm::SaturatingMultiply(invocations, size);
  for (const LooseUniform &uniform : metadata.uniforms)
    uniformBytes += uniform.bytes;
  for (const CounterRange &range : metadata.counters)
    counters += range.count;
  uint32_t itemBytes =
      std::max(metadata.inputs.value_or(Item()).bytes, metadata.patch.value_or(Item()).bytes);
  for (const Item &item : metadata.outputs)
    itemBytes = std::max(itemBytes, item.bytes);

  TEPUI_TRY(checkAtMost("invocations in a group", invocations, 1024));
  TEPUI_TRY(checkAtMost("bytes of scratch memory", metadata.scratchBytes, 1 << 17));
  TEPUI_TRY(checkAtMost("stack entries", metadata.stackEntries, 1 << 12));
  TEPUI_TRY(checkAtMost("bytes of uniforms", uniformBytes, kMaxConstantOffset));
  TEPUI_TRY(checkAtMost("counters", counters, kGlobalShareBytes / 4));
  return checkAtMost("bytes in a vertex or patch", itemBytes, 1 << 12);
}

} // namespace tepui::execution::simulator
