// Does for SPIR-V what OpenGL's linker does: matches varyings and finds uniforms by their names.

#ifndef TEPUI_EXECUTION_SCRIPTS_OPENGLPROGRAM_H
#define TEPUI_EXECUTION_SCRIPTS_OPENGLPROGRAM_H

#include "tepui/execution/scripts/Languages.h"
#include "tepui/execution/spirv/Layout.h"

namespace tepui::execution {

class OpenGlProgram {
public:
  /// A descriptor, and the binding point of OpenGL that it takes its contents from.
  struct Resource {
    enum Target { UniformBlock, StorageBlock, AtomicCounters, Texture, Image };
    Target target;
    uint32_t unit;
    Slot slot;
    const spirv::Variable *variable;
    /// The program owns the memory of its uniform blocks, a copy for each stage.
    ResourceId buffer = kNoResource;
  };

  /// Gives locations and bindings to what glslang left without.
  Outcome link(std::vector<Shader> shaders, Session &session);
  /// Loads the pipeline on its first use with a size of patch, which is 0 without tessellation.
  Outcome load(uint32_t patchVertices, Session &session, Program *&program);
  bool wasLoaded() const { return !programs.empty(); }

  /// Sets a uniform such as `lights[1].color` in every stage, and says whether any has it. The
  /// value of a sampler or an image is its unit. `element` picks from an array of blocks.
  bool setUniform(llvm::StringRef path, llvm::ArrayRef<uint64_t> values, uint32_t element,
                  Resources &memory);

  std::vector<spirv::Module> modules;
  std::vector<Resource> resources;

private:
  Outcome addResources(const spirv::Module &module, Shader &shader, Session &session);

  Pipeline pipeline;
  std::map<uint32_t, std::unique_ptr<Program>> programs;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_OPENGLPROGRAM_H
