// Translates containers with vkd3d-shader, and moves bindings to where its SPIR-V expects them.

#include "tepui/execution/vulkan/Vkd3d.h"

#include "tepui/execution/spirv/Module.h"

#include "vkd3d_shader.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MathExtras.h"

using llvm::StringRef;

namespace tepui::execution {

namespace {
/// What a binding of set 0 holds: the registers of `range` from `first` on.
struct Source {
  RegisterRange range;
  uint32_t first;
  uint32_t count;
  /// vkd3d makes a raw buffer a texel buffer of words.
  bool isRaw;
};

class Vkd3dProgram : public Program {
public:
  Outcome translate(const DxilShader &dxil, bool isFirst, bool isLast, Shader &shader);

  Outcome dispatch(const Dispatch &command, Resources &resources) override {
    return run(command, resources, &Program::dispatch);
  }
  Outcome draw(const Draw &command, Resources &resources) override {
    return run(command, resources, &Program::draw);
  }

  std::unique_ptr<Program> translated;

private:
  Bindings rebind(const Bindings &bindings, const Bytes &runtimeData, Resources &resources) const;

  template <typename CommandType>
  Outcome run(CommandType command, Resources &resources,
              Outcome (Program::*method)(const CommandType &, Resources &)) {
    size_t buffers = resources.buffers.size();
    command.bindings = rebind(command.bindings, getRuntimeData(command), resources);
    Outcome outcome = (*translated.*method)(command, resources);
    resources.buffers.resize(buffers);
    return outcome;
  }

  std::vector<Source> sources;
};

class Vkd3dRunner : public Executor {
public:
  Vkd3dRunner(DxilCompiler compiler, std::unique_ptr<Executor> driver)
      : compiler(std::move(compiler)), driver(std::move(driver)) {}

  Outcome load(const Pipeline &pipeline, std::unique_ptr<Program> &program) override {
    std::vector<DxilShader> containers;
    TEPUI_TRY(compiler(pipeline, containers));
    auto loaded = std::make_unique<Vkd3dProgram>();
    Pipeline translated{{}, pipeline.subgroupSize};
    for (auto [index, container] : llvm::enumerate(containers)) {
      translated.shaders.push_back({pipeline.shaders[index].stage});
      TEPUI_TRY(loaded->translate(container, index == 0, index + 1 == containers.size(),
                                  translated.shaders.back()));
    }
    TEPUI_TRY(driver->load(translated, loaded->translated));
    program = std::move(loaded);
    return Outcome::pass();
  }

private:
  DxilCompiler compiler;
  std::unique_ptr<Executor> driver;
};
} // namespace

/// `messages` is a reference because the call that gives `result` sets it.
static Outcome check(int result, char *&messages) {
  Outcome outcome;
  if (result < 0)
    outcome = Outcome::skip(
        "vkd3d: " +
        StringRef(messages ? messages : "cannot translate the container").split('\n').first);
  vkd3d_shader_free_messages(std::exchange(messages, nullptr));
  return outcome;
}

/// vkd3d takes a register for a location. At the ends of a pipeline, it is the semantic's index.
static void relocate(const vkd3d_shader_signature &signature, spv::StorageClass storage,
                     Shader &shader) {
  spirv::Module module(shader);
  for (const spirv::Variable &variable : module.variables)
    for (const auto &element : llvm::ArrayRef(signature.elements, signature.element_count))
      if (variable.storage == storage && StringRef(element.semantic_name).starts_with("TEXCOORD") &&
          variable.get(spv::Decoration::Location, ~0u) == element.register_index)
        spirv::decorate(shader.spirv, variable.id, spv::Decoration::Location,
                        element.semantic_index);
}

Outcome Vkd3dProgram::translate(const DxilShader &dxil, bool isFirst, bool isLast, Shader &shader) {
  if (shader.stage == Stage::TessEvaluation)
    return Outcome::skip("vkd3d must be told how a domain shader is tessellated");
  const vkd3d_shader_compile_option options[] = {
      {VKD3D_SHADER_COMPILE_OPTION_API_VERSION, VKD3D_SHADER_API_VERSION_2_1},
      {VKD3D_SHADER_COMPILE_OPTION_FEATURE, VKD3D_SHADER_COMPILE_OPTION_FEATURE_WAVE_OPS |
                                                VKD3D_SHADER_COMPILE_OPTION_FEATURE_FLOAT64 |
                                                VKD3D_SHADER_COMPILE_OPTION_FEATURE_INT64},
      {VKD3D_SHADER_COMPILE_OPTION_TYPED_UAV,
       VKD3D_SHADER_COMPILE_OPTION_TYPED_UAV_READ_FORMAT_UNKNOWN},
  };
  vkd3d_shader_scan_signature_info signatures{VKD3D_SHADER_STRUCTURE_TYPE_SCAN_SIGNATURE_INFO};
  vkd3d_shader_scan_descriptor_info descriptors{VKD3D_SHADER_STRUCTURE_TYPE_SCAN_DESCRIPTOR_INFO,
                                                &signatures};
  vkd3d_shader_compile_info job{VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                &descriptors,
                                {dxil.container.data(), dxil.container.size()},
                                VKD3D_SHADER_SOURCE_DXBC_DXIL,
                                VKD3D_SHADER_TARGET_SPIRV_BINARY,
                                options,
                                std::size(options),
                                VKD3D_SHADER_LOG_ERROR,
                                "dxil"};
  char *messages = nullptr;
  TEPUI_TRY(check(vkd3d_shader_scan(&job, &messages), messages));
  llvm::scope_exit release([&] {
    vkd3d_shader_free_scan_descriptor_info(&descriptors);
    vkd3d_shader_free_scan_signature_info(&signatures);
  });

  std::vector<vkd3d_shader_resource_binding> bindings;
  for (const auto &descriptor :
       llvm::ArrayRef(descriptors.descriptors, descriptors.descriptor_count)) {
    // vkd3d numbers the classes as DXIL does.
    const RegisterRange *range = dxil.findRange(
        RegisterClass(descriptor.type), descriptor.register_space, descriptor.register_index);
    if (!range)
      return Outcome::fail("the container uses a register that has no binding");
    uint32_t count = descriptor.count == ~0u ? 256 : descriptor.count;
    bindings.push_back({descriptor.type,
                        descriptor.register_space,
                        descriptor.register_index,
                        VKD3D_SHADER_VISIBILITY_ALL,
                        VKD3D_SHADER_BINDING_FLAG_IMAGE | VKD3D_SHADER_BINDING_FLAG_BUFFER,
                        {0, uint32_t(sources.size()), count}});
    sources.push_back({*range, descriptor.register_index - range->first, count,
                       bool(descriptor.flags & VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_RAW_BUFFER)});
  }

  const vkd3d_shader_spirv_extension extensions[] = {
      VKD3D_SHADER_SPIRV_EXTENSION_EXT_DESCRIPTOR_INDEXING,
      VKD3D_SHADER_SPIRV_EXTENSION_EXT_VIEWPORT_INDEX_LAYER,
      VKD3D_SHADER_SPIRV_EXTENSION_EXT_DEMOTE_TO_HELPER_INVOCATION,
      VKD3D_SHADER_SPIRV_EXTENSION_EXT_STENCIL_EXPORT,
      VKD3D_SHADER_SPIRV_EXTENSION_KHR_FLOAT_CONTROLS};
  vkd3d_shader_spirv_target_info target{
      VKD3D_SHADER_STRUCTURE_TYPE_SPIRV_TARGET_INFO, nullptr,    "main",
      VKD3D_SHADER_SPIRV_ENVIRONMENT_VULKAN_1_1,     extensions, std::size(extensions)};
  vkd3d_shader_interface_info interface{VKD3D_SHADER_STRUCTURE_TYPE_INTERFACE_INFO, &target,
                                        bindings.data(), uint32_t(bindings.size())};
  job.next = &interface;
  vkd3d_shader_code code;
  TEPUI_TRY(check(vkd3d_shader_compile(&job, &code, &messages), messages));
  shader.spirv = llvm::ArrayRef(static_cast<const uint32_t *>(code.code), code.size / 4);
  vkd3d_shader_free_shader_code(&code);

  if (isFirst)
    relocate(signatures.input, spv::StorageClass::Input, shader);
  if (isLast)
    relocate(signatures.output, spv::StorageClass::Output, shader);
  return Outcome::pass();
}

Bindings Vkd3dProgram::rebind(const Bindings &bindings, const Bytes &runtimeData,
                              Resources &resources) const {
  Bindings moved;
  for (auto [index, source] : llvm::enumerate(sources)) {
    Slot slot{0, uint32_t(index)};
    if (source.range.source != RegisterRange::Descriptors) {
      moved.descriptors[slot].buffer = resources.buffers.size();
      Bytes &constants = resources.buffers.emplace_back(
          source.range.source == RegisterRange::PushConstants ? bindings.pushConstants
                                                              : runtimeData);
      constants.resize(llvm::alignTo(constants.size(), 16));
      continue;
    }
    for (; slot.element < source.count; ++slot.element) {
      auto found = bindings.descriptors.find(
          {source.range.set, source.range.binding, source.first + slot.element});
      if (found == bindings.descriptors.end())
        continue;
      Descriptor &descriptor = moved.descriptors[slot] = found->second;
      if (source.isRaw)
        descriptor.texelFormat = Format::R32_UINT;
    }
  }
  return moved;
}

Outcome createVkd3dRunner(DxilCompiler compiler, std::unique_ptr<Executor> driver,
                          std::unique_ptr<Executor> &executor) {
  executor = std::make_unique<Vkd3dRunner>(std::move(compiler), std::move(driver));
  return Outcome::pass();
}

} // namespace tepui::execution
