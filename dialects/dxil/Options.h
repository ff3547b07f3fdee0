// What the caller chooses about the DXIL of a shader.

#ifndef TEPUI_DIALECTS_DXIL_OPTIONS_H
#define TEPUI_DIALECTS_DXIL_OPTIONS_H

#include "tepui/dialects/dxil/Record.h"

#include <array>

namespace tepui::dxil {

struct Register : Record<Register> {
  Register(uint32_t space = 0, uint32_t number = 0) : space(space), number(number) {}

  uint32_t space, number;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("space", &Register::space);
    visit("register", &Register::number);
  }
};

/// Puts the descriptors of a set and a binding at other registers than the default ones.
struct Binding : Record<Binding> {
  uint32_t set = 0, binding = 0;
  /// Without a class it applies to all, and so to both halves of a combined image and sampler.
  std::optional<ResourceClass> resourceClass;
  uint32_t space = 0, firstRegister = 0;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("set", &Binding::set);
    visit("binding", &Binding::binding);
    visit("class", &Binding::resourceClass);
    visit("space", &Binding::space);
    visit("register", &Binding::firstRegister);
  }
};

/// The state of a sampler that is used on integer textures, so that code can do its work.
struct SamplerState : Record<SamplerState> {
  uint32_t set = 0, binding = 0;
  std::array<Wrap, 3> wrap = {};
  std::array<uint32_t, 4> border = {};
  /// The bias is in 256ths of a level.
  int32_t lodBias = 0;
  uint32_t minLevel = 0, maxLevel = 16;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("set", &SamplerState::set);
    visit("binding", &SamplerState::binding);
    visit("wrap", &SamplerState::wrap);
    visit("border", &SamplerState::border);
    visit("lod_bias", &SamplerState::lodBias);
    visit("min_level", &SamplerState::minLevel);
    visit("max_level", &SamplerState::maxLevel);
  }
};

/// docs/bindings.md says what each option does.
struct Options : Record<Options> {
  /// Without one, the lowest that can express the shader.
  std::optional<ShaderModel> model;
  Validator validator = Validator::V1_8;
  Flip flipY = Flip::Never, flipZ = Flip::Never;
  /// First vertex and base instance.
  Source drawBase = Source::Runtime;
  Source groupBase = Source::Zero;
  Source viewIndex = Source::Native;
  bool viewIndexAsLayer = false;
  bool layeredInputAttachments = false;
  bool readOnlyImagesAsSrvs = false;
  bool forceSampleShading = false;
  /// The vertex of a triangle that flat inputs come from.
  std::optional<uint32_t> provokingVertex;
  /// The location of a flat varying that stands in for the front face.
  std::optional<uint32_t> frontFaceLocation;
  /// The vertices of the patches that a hull shader takes; 0 if they are not known.
  uint32_t patchControlPoints = 0;
  Register pushConstants{30, 0}, runtimeData{31, 0};
  std::vector<Binding> bindings;
  std::vector<SamplerState> samplers;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("model", &Options::model);
    visit("validator", &Options::validator);
    visit("flip_y", &Options::flipY);
    visit("flip_z", &Options::flipZ);
    visit("draw_base", &Options::drawBase);
    visit("group_base", &Options::groupBase);
    visit("view_index", &Options::viewIndex);
    visit("view_index_as_layer", &Options::viewIndexAsLayer);
    visit("layered_input_attachments", &Options::layeredInputAttachments);
    visit("read_only_images_as_srvs", &Options::readOnlyImagesAsSrvs);
    visit("force_sample_shading", &Options::forceSampleShading);
    visit("provoking_vertex", &Options::provokingVertex);
    visit("front_face_location", &Options::frontFaceLocation);
    visit("patch_control_points", &Options::patchControlPoints);
    visit("push_constants", &Options::pushConstants);
    visit("runtime_data", &Options::runtimeData);
    visit("bindings", &Options::bindings);
    visit("samplers", &Options::samplers);
  }
};

/// The name of the attribute, on a shader or on a module around it.
inline constexpr llvm::StringLiteral kOptionsName = "dxil.options";

/// The options that apply to `op`.
const Options &getOptions(mlir::Operation *op);

/// The byte offsets of the runtime data, which are those of Mesa's spirv_to_dxil.
enum RuntimeData : uint32_t {
  GroupCountOffset = 0,
  BaseGroupOffset = 16,
  FirstVertexOffset = 0,
  BaseInstanceOffset = 4,
  IsIndexedOffset = 8,
  FlipMaskOffset = 12,
  DrawIdOffset = 16,
  ViewIndexOffset = 28,
};

/// The set of a uniform block that stands for the runtime data.
inline constexpr uint32_t kRuntimeDataSet = 0xfffffffe;

} // namespace tepui::dxil

#endif
