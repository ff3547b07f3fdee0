// What a software executor provides: one shader that can run a group of invocations.

#ifndef TEPUI_EXECUTION_PIPELINE_STAGE_H
#define TEPUI_EXECUTION_PIPELINE_STAGE_H

#include "tepui/execution/Executor.h"
#include "tepui/execution/pipeline/Invocation.h"
#include "tepui/execution/pipeline/Lanes.h"
#include "tepui/execution/texels/View.h"

namespace tepui::execution {

struct InterpreterOptions {
  /// The wave size, where neither the pipeline nor the shader asks for one: 4, 8, 16, 32 or 64.
  uint32_t waveSize = 32;
  /// A wave that runs more instructions than this fails.
  uint64_t stepLimit = 1 << 24;

  InterpreterOptions forPipeline(const Pipeline &pipeline) const {
    return {pipeline.subgroupSize ? pipeline.subgroupSize : waveSize, stepLimit};
  }
};

/// The reason of a failure that `stepLimit` caused.
constexpr llvm::StringLiteral kStepLimitReason = "a loop ran past the step limit";

/// What shared memory holds before a shader writes it. It is not zero, so that a missing
/// initialisation shows.
constexpr uint8_t kUnwrittenByte = 0x5a;

struct TessellationMode {
  enum Domain : uint8_t { NoDomain, Isolines, Triangles, Quads };
  enum Spacing : uint8_t { NoSpacing, Equal, FractionalOdd, FractionalEven };
  Domain domain = NoDomain;
  Spacing spacing = NoSpacing;
  bool clockwise = false;
  bool points = false;
};

/// What a shader tells the fixed-function stages.
struct StageInfo {
  Stage stage = Stage::Compute;
  uint32_t waveSize = 32;
  std::array<uint32_t, 3> groupSize = {1, 1, 1};
  /// The control points of a patch, or the most vertices that a geometry shader emits.
  uint32_t outputVertices = 0;
  /// Either tessellation stage may give any part of it.
  TessellationMode tessellation;
  uint32_t geometryInstances = 1;
  Topology geometryOutput = Topology::Points;
  bool earlyFragmentTests = false;
  /// Whether derivatives are defined, and whether a quad of a workgroup is two by two invocations.
  bool hasQuads = false;
  bool hasSquareQuads = false;
  /// Whether the shader can write a buffer or an image.
  bool writesMemory = false;
};

/// The command being run: a dispatch or a draw.
struct Environment {
  /// The view of a slot, which lasts as long as the command.
  const View &resolve(Slot slot);

  Resources &resources;
  const Command &command;
  const Dispatch *dispatch = nullptr;
  const Draw *draw = nullptr;
  std::map<Slot, View> views;
};

class StageRunner {
public:
  virtual ~StageRunner() = default;

  /// Called before the first `run` of each command.
  virtual void begin(Environment &environment) = 0;
  /// Runs a workgroup, the control points of a patch, or up to one wave of any other stage.
  /// Fragments come in whole quads.
  virtual Outcome run(llvm::MutableArrayRef<Invocation> group) = 0;
  /// Adds what this shader has seen to `observations`.
  virtual void observe(Observations &observations) const = 0;

  StageInfo info;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_PIPELINE_STAGE_H
