// Turns dispatches into workgroups, and connects the stages of a draw.

#include "tepui/execution/pipeline/SoftwareProgram.h"

#include "tepui/execution/pipeline/FragmentStage.h"
#include "tepui/execution/pipeline/VertexStages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

namespace tepui::execution {

const View &Environment::resolve(Slot slot) {
  auto [view, isNew] = views.try_emplace(slot);
  const auto &descriptors = command.bindings.descriptors;
  if (isNew)
    if (auto found = descriptors.find(slot); found != descriptors.end())
      view->second = View(found->second, resources);
  return view->second;
}

namespace {

/// What the Vulkan runner lays out for an array with no bound.
constexpr uint32_t kUnboundedDescriptors = 256;

class SoftwareProgram final : public Program {
public:
  explicit SoftwareProgram(std::vector<std::unique_ptr<StageRunner>> stages)
      : stages(std::move(stages)) {}

  Outcome dispatch(const Dispatch &command, Resources &resources) override;
  Outcome draw(const Draw &command, Resources &resources) override;
  Observations observations() const override {
    Observations result;
    for (const auto &stage : stages)
      stage->observe(result);
    if (usedEmptySlot && result.undefined.empty())
      result.undefined = "an index picks a descriptor that is not bound";
    return result;
  }

private:
  StageRunner *find(Stage stage) const {
    for (const auto &runner : stages)
      if (runner->info.stage == stage)
        return runner.get();
    return nullptr;
  }

  /// Nothing else shows an index beyond the end of an unbounded array.
  auto watchSlots(const Environment &environment) {
    return llvm::scope_exit([&] {
      usedEmptySlot = llvm::any_of(llvm::make_first_range(environment.views), [&](Slot slot) {
        return slot.element >= kUnboundedDescriptors &&
               !environment.command.bindings.descriptors.count(slot);
      });
    });
  }

  std::vector<std::unique_ptr<StageRunner>> stages;
  bool usedEmptySlot = false;
};

} // namespace

/// The coordinates of element `index` of a box, with x running fastest.
static std::array<uint32_t, 3> unflatten(uint64_t index, const std::array<uint32_t, 3> &size) {
  return {uint32_t(index % size[0]), uint32_t(index / size[0] % size[1]),
          uint32_t(index / size[0] / size[1])};
}

static uint64_t getVolume(const std::array<uint32_t, 3> &size) {
  return llvm::SaturatingMultiply(uint64_t(size[0]) * size[1], uint64_t(size[2]));
}

Outcome SoftwareProgram::dispatch(const Dispatch &command, Resources &resources) {
  StageRunner *shader = find(Stage::Compute);
  if (!shader)
    return Outcome::fail("a dispatch needs a compute shader");
  Environment environment{resources, command, &command};
  auto watch = watchSlots(environment);
  shader->begin(environment);

  std::vector<Invocation> group(getVolume(shader->info.groupSize));
  for (auto [index, invocation] : llvm::enumerate(group)) {
    invocation.index = index;
    invocation.localId = unflatten(index, shader->info.groupSize);
  }
  if (shader->info.hasSquareQuads)
    llvm::sort(group, [](const Invocation &a, const Invocation &b) {
      auto getKey = [](const Invocation &invocation) {
        auto [x, y, z] = invocation.localId;
        return std::tuple(z, y / 2, x / 2, y, x);
      };
      return getKey(a) < getKey(b);
    });
  for (uint64_t i = 0, count = getVolume(command.groups); i < count; ++i) {
    std::array<uint32_t, 3> id =
        unflatten(command.reverseOrder ? count - 1 - i : i, command.groups);
    for (Invocation &invocation : group)
      invocation.groupId = id;
    TEPUI_TRY(shader->run(group));
  }
  return Outcome::pass();
}

Outcome SoftwareProgram::draw(const Draw &command, Resources &resources) {
  StageRunner *control = find(Stage::TessControl), *evaluation = find(Stage::TessEvaluation),
              *geometry = find(Stage::Geometry), *fragment = find(Stage::Fragment);
  if (find(Stage::Compute))
    return Outcome::fail("a draw cannot use a compute shader");
  if (!control != !evaluation || !control != (command.topology != Topology::Patches))
    return Outcome::fail("patches and the two tessellation shaders go together");
  Environment environment{resources, command, nullptr, &command};
  auto watch = watchSlots(environment);
  for (const auto &stage : stages)
    stage->begin(environment);

  for (uint32_t instance = 0; instance < command.instanceCount; ++instance) {
    Mesh mesh;
    TEPUI_TRY(runVertexShader(find(Stage::Vertex), command, resources, instance, mesh));
    if (control)
      TEPUI_TRY(runTessellation(*control, *evaluation, mesh));
    if (geometry)
      TEPUI_TRY(runGeometryShader(*geometry, mesh));
    else
      dropAdjacency(mesh);
    if (command.captured)
      capture(mesh, *command.captured);
    if (fragment)
      TEPUI_TRY(runFragmentShader(*fragment, command, resources, mesh));
  }
  return Outcome::pass();
}

Outcome createSoftwareProgram(std::vector<std::unique_ptr<StageRunner>> stages,
                              std::unique_ptr<Program> &program) {
  for (const auto &stage : stages) {
    uint32_t size = stage->info.waveSize;
    if (size < 4 || size > kMaxWaveSize || !llvm::has_single_bit(size))
      return Outcome::skip("the subgroup size must be 4, 8, 16, 32 or 64, not " +
                           llvm::Twine(size));
    if (getVolume(stage->info.groupSize) > 1 << 16)
      return Outcome::skip("a workgroup has more than 65536 invocations");
    if (std::max(stage->info.outputVertices, stage->info.geometryInstances) > kMaxOutputVertices)
      return Outcome::skip("a shader declares more than 1024 vertices or instances");
  }
  program = std::make_unique<SoftwareProgram>(std::move(stages));
  return Outcome::pass();
}

} // namespace tepui::execution
