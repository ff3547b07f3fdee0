// One run of a shader on generated inputs.

#ifndef TEPUI_EXECUTION_COMPARE_TRIAL_H
#define TEPUI_EXECUTION_COMPARE_TRIAL_H

#include "tepui/execution/spirv/Layout.h"

namespace tepui::execution {

/// Memory that a shader can write, and the numbers in it.
struct Output {
  struct Field {
    uint64_t offset;
    Scalar scalar;
  };
  enum Kind : uint8_t { Buffer, Texels, Vertices };

  Kind kind;
  std::string name;
  /// Of a buffer, or of an image, whose texels are compared as the shader would read them.
  ResourceId id = kNoResource;
  /// Of the whole buffer, of one decoded texel, or of one `Vertex`.
  std::vector<Field> fields;
};

struct Trial {
  Resources resources;
  /// A dispatch uses only the bindings of the draw.
  Draw draw;
  std::optional<std::array<uint32_t, 3>> groups;
  std::vector<Output> outputs;
  /// Vulkan leaves the order of tessellated vertices open.
  bool sortsVertices = false;
};

struct TrialOptions {
  uint32_t seed = 0;
  /// If not 0, each float input moves by about a hundred rounding errors, and arithmetic rounds
  /// differently, in a way that this picks.
  uint32_t nudge = 0;
  /// Keeps to what Vulkan defines closely, for a comparison with a driver.
  bool portable = false;
  /// Fixes the mip level in a fragment shader that has a cube.
  bool projectsCubes = false;
};

/// Seeds of one style draw their numbers from the same ranges.
unsigned getStyle(uint32_t seed);

/// A shader, with the stages that it needs in order to run.
class Subject {
public:
  explicit Subject(const Shader &shader) : shader(shader), module(shader) {}

  Outcome makePipeline(Pipeline &pipeline);
  Outcome makeTrial(const TrialOptions &options, Trial &trial) const;

private:
  const Shader &shader;
  spirv::Module module;
  /// The generated stage after it, if there is one.
  std::optional<spirv::Module> next;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_COMPARE_TRIAL_H
