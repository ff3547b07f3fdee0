// Turns dispatches into workgroups, and connects the stages of a draw.

#include "tepui/execution/pipeline/SoftwareProgram.h"

#include "tepui/execution/pipeline/FragmentStage.h"
#include "tepui/execution/pipeline/VertexStages.h"

#include "llvm/ADT/STLExtras.h"

namespace tepui::execution {

const View &Environment::resolve(Slot slot) {
  auto [view, isNew] = views.try_emplace(slot);
  if (isNew)
    if (auto found = bindings.descriptors.find(slot); found != bindings.descriptors.end())
      view->second = View(found->second, resources);
  return view->second;
}

bool runWaves(llvm::MutableArrayRef<Invocation> group, unsigned waveSize,
              llvm::function_ref<void(unsigned, llvm::MutableArrayRef<Invocation>)> start,
              llvm::function_ref<WaveStatus(unsigned)> resume) {
  llvm::SmallVector<unsigned> waiting;
  auto advance = [&](unsigned state) {
    WaveStatus status = resume(state);
    if (status == WaveStatus::AtBarrier)
      waiting.push_back(state);
    return status != WaveStatus::Failed;
  };
  for (size_t first = 0; first < group.size(); first += waveSize) {
    start(waiting.size(), group.drop_front(first).take_front(waveSize));
    if (!advance(waiting.size()))
      return false;
  }
  while (!waiting.empty())
    if (!llvm::all_of(std::exchange(waiting, {}), advance))
      return false;
  return true;
}

namespace {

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
    return result;
  }

private:
  StageRunner *find(Stage stage) const {
    for (const auto &runner : stages)
      if (runner->info.stage == stage)
        return runner.get();
    return nullptr;
  }

  std::vector<std::unique_ptr<StageRunner>> stages;
};

} // namespace

/// The coordinates of element `index` of a box, with x running fastest.
static std::array<uint32_t, 3> unflatten(uint64_t index, const std::array<uint32_t, 3> &size) {
  return {uint32_t(index % size[0]), uint32_t(index / size[0] % size[1]),
          uint32_t(index / size[0] / size[1])};
}

static uint64_t getVolume(const std::array<uint32_t, 3> &size) {
  return uint64_t(size[0]) * size[1] * size[2];
}

Outcome SoftwareProgram::dispatch(const Dispatch &command, Resources &resources) {
  StageRunner *shader = find(Stage::Compute);
  if (!shader)
    return Outcome::fail("a dispatch needs a compute shader");
  Environment environment{resources, command.bindings, &command};
  shader->begin(environment);

  std::vector<Invocation> group(getVolume(shader->info.groupSize));
  for (auto [index, invocation] : llvm::enumerate(group)) {
    invocation.index = index;
    invocation.localId = unflatten(index, shader->info.groupSize);
  }
  for (uint64_t i = 0, count = getVolume(command.groups); i < count; ++i) {
    std::array<uint32_t, 3> id = unflatten(i, command.groups);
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
  Environment environment{resources, command.bindings, nullptr, &command};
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
  }
  program = std::make_unique<SoftwareProgram>(std::move(stages));
  return Outcome::pass();
}

} // namespace tepui::execution
