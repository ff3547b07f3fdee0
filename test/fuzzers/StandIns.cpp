// The sources of the stand-ins, which are compiled on first use.

#include "tepui/test/fuzzers/StandIns.h"

#include "tepui/execution/spirv/Tools.h"
#include "tepui/test/fuzzers/Oracle.h"

namespace tepui::fuzz {

constexpr const char *kOpenGlResources = R"(
  struct Light { mat2x3 turn; float weights[2]; };
  uniform vec4 color;
  uniform Light lights[2];
  uniform Block { ivec2 pair; } blocks[2];
  uniform sampler2D tex[2];
  uniform isampler2DArray layers[1];
  layout(r32ui) uniform uimage2D images[1];
  layout(binding = 0) buffer Data { uint words[]; } data[2];
  #define CONSTANTS (color + lights[1].turn[1].xyzz * lights[0].weights[1] + blocks[1].pair.y)
)";

constexpr const char *kVulkanResources = R"(
  layout(constant_id = 0) const int count = 2;
  layout(constant_id = 1) const float scale = 1;
  layout(push_constant) uniform Push { vec4 color; };
  layout(binding = 0) buffer Data { uint words[]; } data[2];
  layout(binding = 1) uniform Block { vec4 rows[count]; };
  layout(binding = 2) uniform sampler2D tex[2];
  layout(set = 1, binding = 4) uniform isampler2DArray layers[1];
  layout(binding = 3, r32ui) uniform uimage2D images[1];
  #define CONSTANTS (color * scale + rows[1])
)";

// By stage.
constexpr const char *kShaders[] = {R"(
  layout(location = 0) in vec4 piglit_vertex;
  layout(location = 1) in vec4 piglit_texcoord;
  layout(location = 0) out vec4 to;
  void main() { gl_Position = piglit_vertex, to = piglit_texcoord + CONSTANTS + gl_InstanceIndex; }
)",
                                    R"(
  layout(vertices = 3) out;
  layout(location = 0) out vec4 to[];
  void main() {
    to[gl_InvocationID] = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelOuter = float[](1, 2, 1, 1), gl_TessLevelInner = float[](2, 1);
  }
)",
                                    R"(
  layout(triangles) in;
  layout(location = 0) in vec4 from[];
  layout(location = 0) out vec4 to;
  void main() { gl_Position = to = mat3x4(from[0], from[1], from[2]) * gl_TessCoord; }
)",
                                    R"(
  layout(triangles) in;
  layout(triangle_strip, max_vertices = 3) out;
  layout(location = 0) out vec4 to;
  void main() { for (int i = 0; i < 3; ++i) { gl_Position = to = gl_in[i].gl_Position; EmitVertex(); } }
)",
                                    R"(
  layout(location = 0) in vec4 from;
  layout(location = 0) out vec4 to;
  void main() {
    to = texture(tex[0], from.xy) + texture(layers[0], from.xyz) + CONSTANTS;
    to.w = gl_FrontFacing ? to.w : 0;
  }
)",
                                    R"(
  layout(local_size_x = 2) in;
  void main() {
    uvec3 id = gl_GlobalInvocationID + gl_NumWorkGroups;
    vec4 sum = textureLod(tex[1], vec2(id), 1) + textureLod(layers[0], vec3(id), 0) + CONSTANTS;
    data[0].words[id.x] = imageAtomicAdd(images[0], ivec2(id), uint(sum.x)) + data[1].words.length();
  }
)"};

constexpr const char *kKernels = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Int64
  OpCapability ImageBasic
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %one "one" %id
  OpEntryPoint Kernel %two "two"
  OpEntryPoint Kernel %all "all"
  OpDecorate %id BuiltIn GlobalInvocationId
  %void = OpTypeVoid
  %int = OpTypeInt 32 0
  %long = OpTypeInt 64 0
  %int2 = OpTypeVector %int 2
  %int4 = OpTypeVector %int 4
  %long3 = OpTypeVector %long 3
  %float = OpTypeFloat 32
  %zero = OpConstantNull %float
  %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
  %sampler = OpTypeSampler
  %sampled = OpTypeSampledImage %image
  %input = OpTypePointer Input %long3
  %global = OpTypePointer CrossWorkgroup %int
  %local = OpTypePointer Workgroup %int
  %id = OpVariable %input Input
  %takesOne = OpTypeFunction %void %global
  %takesTwo = OpTypeFunction %void %global %global
  %takesAll = OpTypeFunction %void %global %local %int2 %image %sampler

  %one = OpFunction %void None %takesOne
  %a = OpFunctionParameter %global
  %1 = OpLabel
  %ids = OpLoad %long3 %id
  %x = OpCompositeExtract %long %ids 0
  %own = OpPtrAccessChain %global %a %x
  %low = OpUConvert %int %x
  OpStore %own %low
  OpReturn
  OpFunctionEnd

  %two = OpFunction %void None %takesTwo
  %b = OpFunctionParameter %global
  %c = OpFunctionParameter %global
  %2 = OpLabel
  OpCopyMemory %b %c
  OpReturn
  OpFunctionEnd

  %all = OpFunction %void None %takesAll
  %d = OpFunctionParameter %global
  %e = OpFunctionParameter %local
  %at = OpFunctionParameter %int2
  %picture = OpFunctionParameter %image
  %state = OpFunctionParameter %sampler
  %3 = OpLabel
  %both = OpSampledImage %sampled %picture %state
  %texel = OpImageSampleExplicitLod %int4 %both %at Lod %zero
  %red = OpCompositeExtract %int %texel 0
  OpCopyMemory %d %e
  OpStore %e %red
  OpReturn
  OpFunctionEnd
)";

static void expect(const execution::Outcome &outcome) { require(outcome.passed(), outcome.reason); }

const std::vector<uint32_t> &getStandIn(execution::Stage stage, bool isOpenGl) {
  static execution::Shader shaders[2][std::size(kShaders)];
  execution::Shader &shader = shaders[isOpenGl][unsigned(stage)];
  if (shader.spirv.empty()) {
    shader.stage = stage;
    std::string resources = isOpenGl ? kOpenGlResources : kVulkanResources;
    expect(execution::spirv::compileGlsl("#version 450" + resources + kShaders[unsigned(stage)],
                                         {0, isOpenGl}, shader));
  }
  return shader.spirv;
}

const std::vector<uint32_t> &getStandInKernels() {
  static std::vector<uint32_t> words;
  if (words.empty())
    expect(execution::spirv::assemble(kKernels, 0, words));
  return words;
}

} // namespace tepui::fuzz
