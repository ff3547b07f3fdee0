// Makes Vulkan pipelines, and records dispatches and draws.

#include "tepui/execution/vulkan/Runner.h"

#include "tepui/execution/spirv/Neighbors.h"
#include "tepui/execution/vulkan/Capture.h"
#include "tepui/execution/vulkan/Layout.h"

#include <deque>

namespace tepui::execution {
using namespace vulkan;

namespace {

/// The create infos of a pipeline's shaders, and what they point to.
class Stages {
public:
  Outcome add(Arena &arena, const Shader &shader, const spirv::Module &module);
  std::vector<VkPipelineShaderStageCreateInfo> infos;

private:
  struct Specialization {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint64_t> values;
    VkSpecializationInfo info;
  };
  std::deque<Specialization> specializations;
};

/// The images of a render pass.
struct Attachments {
  Outcome add(Submission &submission, ResourceId id, VkImageUsageFlags usage,
              VkAttachmentReference &reference);
  Outcome collect(Submission &submission, const Draw &draw, const Layout &layout);

  std::vector<VkAttachmentDescription> descriptions;
  std::vector<VkImageView> views;
  std::vector<VkAttachmentReference> colors, inputs;
  VkAttachmentReference depth = {VK_ATTACHMENT_UNUSED};
  uint32_t layers = 0;
};

class VulkanProgram : public Program {
public:
  explicit VulkanProgram(const Device &device) : device(device), arena(device) {}
  Outcome load(const Pipeline &pipeline);
  Outcome dispatch(const Dispatch &command, Resources &resources) override;
  Outcome draw(const Draw &command, Resources &resources) override;

private:
  /// A graphics pipeline for the state of one draw.
  struct Variant {
    VkRenderPass renderPass = VK_NULL_HANDLE;
    VkPipeline pipeline = VK_NULL_HANDLE;
    Capture capture;
  };

  Outcome makeComputePipeline();
  Outcome makeVariant(const Draw &draw, const Attachments &attachments, Variant &variant);
  Outcome drawWithAttributes(const Draw &draw, Resources &resources);

  const Device &device;
  Arena arena;
  Pipeline pipeline;
  std::vector<spirv::Module> modules;
  Layout layout;
  VkPipeline compute = VK_NULL_HANDLE;
  bool madeVertexShader = false;
  std::map<std::vector<uint32_t>, Variant> variants;
};

class VulkanRunner : public Executor {
public:
  Outcome load(const Pipeline &pipeline, std::unique_ptr<Program> &program) override {
    auto loaded = std::make_unique<VulkanProgram>(device);
    TEPUI_TRY(loaded->load(pipeline));
    program = std::move(loaded);
    return Outcome::pass();
  }

  Device device;
};

} // namespace

Outcome Stages::add(Arena &arena, const Shader &shader, const spirv::Module &module) {
  Specialization &constants = specializations.emplace_back();
  for (auto [id, bits] : shader.specialization) {
    auto type = module.specializationTypes.find(id);
    if (type == module.specializationTypes.end())
      continue;
    constants.entries.push_back({id, uint32_t(8 * constants.values.size()), type->second.bytes});
    constants.values.push_back(bits);
  }
  constants.info = {uint32_t(constants.entries.size()), constants.entries.data(),
                    8 * constants.values.size(), constants.values.data()};
  infos.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                   VkShaderStageFlagBits(1 << unsigned(shader.stage)), VK_NULL_HANDLE,
                   shader.entryPoint.c_str(), &constants.info});
  return arena.make(arena.device.vkCreateShaderModule, arena.device.vkDestroyShaderModule,
                    VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
                                             0, 4 * shader.spirv.size(), shader.spirv.data()},
                    infos.back().module);
}

Outcome VulkanProgram::load(const Pipeline &source) {
  pipeline = source;
  std::vector<Shader> &shaders = pipeline.shaders;
  madeVertexShader = shaders[0].stage == Stage::Fragment;
  if (madeVertexShader) {
    shaders.emplace(shaders.begin());
    TEPUI_TRY(makeVertexShader(spirv::Module(shaders[1]), shaders[0]));
  }
  for (const Shader &shader : shaders) {
    const spirv::Module &module = modules.emplace_back(shader);
    if (!module.function)
      return Outcome::skip("there is no entry point '" + shader.entryPoint + "'");
    for (spv::Capability capability : module.capabilities)
      TEPUI_TRY(device.require(capability));
    for (llvm::StringRef extension : module.extensions)
      if (extension.starts_with("SPV_AMD") || extension.starts_with("SPV_NV") ||
          extension.starts_with("SPV_INTEL"))
        return Outcome::skip("the Vulkan runner does not turn on " + extension);
  }
  TEPUI_TRY(layout.create(arena, modules));
  return shaders[0].stage == Stage::Compute ? makeComputePipeline() : Outcome::pass();
}

Outcome VulkanProgram::makeComputePipeline() {
  Stages stages;
  TEPUI_TRY(stages.add(arena, pipeline.shaders[0], modules[0]));
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      pipeline.subgroupSize};
  if (pipeline.subgroupSize) {
    if (pipeline.subgroupSize < device.limits13.minSubgroupSize ||
        pipeline.subgroupSize > device.limits13.maxSubgroupSize)
      return Outcome::skip("the Vulkan device has no subgroups of " +
                           llvm::Twine(pipeline.subgroupSize));
    stages.infos[0].pNext = &size;
  }
  return arena.makePipeline(
      device.vkCreateComputePipelines,
      VkComputePipelineCreateInfo{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                  stages.infos[0], layout.handle},
      compute);
}

Outcome VulkanProgram::dispatch(const Dispatch &command, Resources &resources) {
  Submission submission(device, resources);
  TEPUI_TRY(submission.begin());
  TEPUI_TRY(layout.bind(submission, VK_PIPELINE_BIND_POINT_COMPUTE, command.bindings));
  submission.barrier();
  device.vkCmdBindPipeline(submission.commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute);
  device.vkCmdDispatch(submission.commands, command.groups[0], command.groups[1],
                       command.groups[2]);
  return submission.finish();
}

Outcome Attachments::add(Submission &submission, ResourceId id, VkImageUsageFlags usage,
                         VkAttachmentReference &reference) {
  reference = {id == kNoResource ? VK_ATTACHMENT_UNUSED : uint32_t(views.size()),
               VK_IMAGE_LAYOUT_GENERAL};
  if (id == kNoResource)
    return Outcome::pass();
  const Image &image = submission.resources.images[id];
  layers = layers ? std::min(layers, image.layers) : image.layers;
  VkAttachmentDescription description{0, VkFormat(image.format), VK_SAMPLE_COUNT_1_BIT,
                                      VK_ATTACHMENT_LOAD_OP_LOAD, VK_ATTACHMENT_STORE_OP_STORE};
  description.initialLayout = description.finalLayout = VK_IMAGE_LAYOUT_GENERAL;
  descriptions.push_back(description);
  return submission.getView(id, VK_IMAGE_VIEW_TYPE_2D_ARRAY, 0, usage, views.emplace_back());
}

Outcome Attachments::collect(Submission &submission, const Draw &draw, const Layout &layout) {
  if (draw.colorTargets.size() > submission.device.limits.maxColorAttachments)
    return Outcome::skip("the Vulkan device has too few colour attachments");
  for (ResourceId id : draw.colorTargets)
    TEPUI_TRY(add(submission, id, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, colors.emplace_back()));
  TEPUI_TRY(add(submission, draw.depthTarget, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, depth));
  for (auto [slot, binding] : layout.bindings) {
    auto bound = draw.bindings.descriptors.find(slot);
    if (binding.kind != spirv::DescriptorKind::InputAttachment ||
        bound == draw.bindings.descriptors.end())
      continue;
    size_t index = binding.variable->get(spv::Decoration::InputAttachmentIndex);
    inputs.resize(std::max(inputs.size(), index + 1), {VK_ATTACHMENT_UNUSED});
    TEPUI_TRY(
        add(submission, bound->second.image, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, inputs[index]));
  }
  return Outcome::pass();
}

/// Everything about a draw that `makeVariant` reads.
static std::vector<uint32_t> getVariantKey(const Draw &draw, const Attachments &attachments) {
  std::vector<uint32_t> key = {uint32_t(draw.topology),
                               draw.patchVertices,
                               draw.width,
                               draw.height,
                               uint32_t(draw.depthTest),
                               draw.frontIsClockwise,
                               draw.captured != nullptr,
                               attachments.depth.attachment,
                               uint32_t(draw.attributes.size())};
  for (const VertexAttribute &attribute : draw.attributes)
    key.insert(key.end(), {attribute.location, uint32_t(attribute.format), attribute.stride,
                           attribute.perInstance});
  for (const VkAttachmentDescription &description : attachments.descriptions)
    key.push_back(description.format);
  for (const VkAttachmentReference &color : attachments.colors)
    key.push_back(color.attachment);
  return key;
}

Outcome VulkanProgram::makeVariant(const Draw &draw, const Attachments &attachments,
                                   Variant &variant) {
  VkSubpassDescription subpass{0,
                               VK_PIPELINE_BIND_POINT_GRAPHICS,
                               uint32_t(attachments.inputs.size()),
                               attachments.inputs.data(),
                               uint32_t(attachments.colors.size()),
                               attachments.colors.data(),
                               nullptr,
                               &attachments.depth};
  TEPUI_TRY(arena.make(device.vkCreateRenderPass, device.vkDestroyRenderPass,
                       VkRenderPassCreateInfo{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0,
                                              uint32_t(attachments.descriptions.size()),
                                              attachments.descriptions.data(), 1, &subpass},
                       variant.renderPass));

  std::vector<Shader> shaders = pipeline.shaders;
  bool rasterizes = shaders.back().stage == Stage::Fragment;
  if (draw.captured) {
    TEPUI_TRY(device.require(spv::Capability::TransformFeedback));
    size_t last = shaders.size() - 1 - rasterizes;
    TEPUI_TRY(variant.capture.instrument(modules[last], shaders[last].spirv));
  }
  Stages stages;
  for (auto [shader, module] : llvm::zip(shaders, modules))
    TEPUI_TRY(stages.add(arena, shader, module));

  std::vector<VkVertexInputBindingDescription> buffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (const VertexAttribute &attribute : draw.attributes) {
    if (attribute.location >= device.limits.maxVertexInputAttributes)
      return Outcome::skip("the Vulkan device has too few vertex attributes");
    uint32_t index = buffers.size();
    buffers.push_back({index, attribute.stride, VkVertexInputRate(attribute.perInstance)});
    attributes.push_back({attribute.location, index, VkFormat(attribute.format), 0});
  }
  VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      nullptr,
      0,
      uint32_t(buffers.size()),
      buffers.data(),
      uint32_t(attributes.size()),
      attributes.data()};
  VkPipelineInputAssemblyStateCreateInfo assembly{
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
      VkPrimitiveTopology(draw.topology)};
  VkPipelineTessellationStateCreateInfo tessellation{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, draw.patchVertices};

  VkViewport viewport{0, 0, float(draw.width), float(draw.height), 0, 1};
  VkRect2D scissor{{0, 0}, {draw.width, draw.height}};
  VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  VkPipelineRasterizationStateCreateInfo raster{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO};
  raster.rasterizerDiscardEnable = !rasterizes;
  raster.frontFace = VkFrontFace(draw.frontIsClockwise);
  raster.lineWidth = 1;
  VkPipelineMultisampleStateCreateInfo multisample{
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth{
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      nullptr,
      0,
      true,
      true,
      VkCompareOp(draw.depthTest)};
  VkPipelineColorBlendAttachmentState writeAll{};
  writeAll.colorWriteMask = 0xf;
  std::vector<VkPipelineColorBlendAttachmentState> targets(attachments.colors.size(), writeAll);
  VkPipelineColorBlendStateCreateInfo blend{
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO};
  blend.attachmentCount = targets.size();
  blend.pAttachments = targets.data();

  return arena.makePipeline(
      device.vkCreateGraphicsPipelines,
      VkGraphicsPipelineCreateInfo{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, nullptr, 0,
                                   uint32_t(stages.infos.size()), stages.infos.data(), &input,
                                   &assembly, &tessellation, &viewports, &raster, &multisample,
                                   &depth, &blend, nullptr, layout.handle, variant.renderPass},
      variant.pipeline);
}

Outcome VulkanProgram::drawWithAttributes(const Draw &draw, Resources &resources) {
  Submission submission(device, resources);
  TEPUI_TRY(submission.begin());
  VkCommandBuffer commands = submission.commands;
  Attachments attachments;
  TEPUI_TRY(attachments.collect(submission, draw, layout));
  Variant &variant = variants[getVariantKey(draw, attachments)];
  if (!variant.pipeline) {
    variant = {};
    TEPUI_TRY(makeVariant(draw, attachments, variant));
  }
  VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                             nullptr,
                             variant.renderPass,
                             VK_NULL_HANDLE,
                             {{0, 0}, {draw.width, draw.height}}};
  TEPUI_TRY(submission.make(device.vkCreateFramebuffer, device.vkDestroyFramebuffer,
                            VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                    nullptr, 0, variant.renderPass,
                                                    uint32_t(attachments.views.size()),
                                                    attachments.views.data(), draw.width,
                                                    draw.height, std::max(attachments.layers, 1u)},
                            pass.framebuffer));

  TEPUI_TRY(layout.bind(submission, VK_PIPELINE_BIND_POINT_GRAPHICS, draw.bindings));
  for (auto [index, attribute] : llvm::enumerate(draw.attributes)) {
    VkBuffer buffer;
    VkDeviceSize offset = attribute.offset;
    TEPUI_TRY(submission.getBuffer(attribute.buffer, buffer));
    device.vkCmdBindVertexBuffers(commands, index, 1, &buffer, &offset);
  }
  constexpr size_t kMaxCapturedVertices = 4096;
  Bytes records, size(4);
  VkBuffer recordBuffer, sizeBuffer;
  VkDeviceSize start = 0;
  if (draw.captured) {
    records.resize(kMaxCapturedVertices * variant.capture.stride);
    TEPUI_TRY(submission.upload(records, recordBuffer));
    TEPUI_TRY(submission.upload(size, sizeBuffer));
    device.vkCmdBindTransformFeedbackBuffersEXT(commands, 0, 1, &recordBuffer, &start, nullptr);
  }

  submission.barrier();
  device.vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
  device.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, variant.pipeline);
  if (draw.captured)
    device.vkCmdBeginTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
  device.vkCmdDraw(commands, draw.vertexCount, draw.instanceCount, draw.firstVertex,
                   draw.firstInstance);
  if (draw.captured)
    device.vkCmdEndTransformFeedbackEXT(commands, 0, 1, &sizeBuffer, &start);
  device.vkCmdEndRenderPass(commands);
  TEPUI_TRY(submission.finish());

  if (!draw.captured)
    return Outcome::pass();
  size_t written = kUInt32.load(size.data());
  if (written + size_t(3) * variant.capture.stride > records.size())
    return Outcome::skip("there are too many vertices to capture");
  variant.capture.decode(llvm::ArrayRef(records).take_front(written), *draw.captured);
  return Outcome::pass();
}

Outcome VulkanProgram::draw(const Draw &command, Resources &resources) {
  if (!madeVertexShader)
    return drawWithAttributes(command, resources);
  Draw fed = command;
  feedVertexShader(modules.back(), fed, resources);
  Outcome outcome = drawWithAttributes(fed, resources);
  resources.buffers.pop_back();
  return outcome;
}

Outcome createVulkanRunner(llvm::StringRef deviceName, std::unique_ptr<Executor> &executor) {
  auto runner = std::make_unique<VulkanRunner>();
  TEPUI_TRY(runner->device.open(deviceName));
  executor = std::move(runner);
  return Outcome::pass();
}

} // namespace tepui::execution
