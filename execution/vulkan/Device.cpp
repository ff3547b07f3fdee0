// Loads Vulkan and opens a device.

#include "tepui/execution/vulkan/Device.h"

#include "llvm/Support/DynamicLibrary.h"

#include <deque>

using llvm::StringRef;
using spv::Capability;

namespace tepui::execution::vulkan {

namespace {
struct Extension {
  const char *name;
  /// The structure that holds its features.
  std::optional<VkStructureType> features;
  std::vector<Capability> capabilities;
};

/// Room for the features of any extension. The driver fills it and gets it back unchanged.
struct Features {
  VkStructureType sType;
  void *pNext;
  VkBool32 flags[64];
};
} // namespace

#define FEATURES(NAME, VENDOR) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##NAME##_FEATURES_##VENDOR

static std::vector<Extension> getWantedExtensions() {
  return {
      {"VK_EXT_robustness2", FEATURES(ROBUSTNESS_2, EXT)},
      {"VK_KHR_maintenance5", FEATURES(MAINTENANCE_5, KHR)},
      {"VK_KHR_shader_maximal_reconvergence", FEATURES(SHADER_MAXIMAL_RECONVERGENCE, KHR)},
      {"VK_KHR_shader_subgroup_uniform_control_flow",
       FEATURES(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW, KHR)},
      {"VK_EXT_transform_feedback",
       FEATURES(TRANSFORM_FEEDBACK, EXT),
       {Capability::TransformFeedback}},
      {"VK_EXT_fragment_shader_interlock",
       FEATURES(FRAGMENT_SHADER_INTERLOCK, EXT),
       {Capability::FragmentShaderPixelInterlockEXT, Capability::FragmentShaderSampleInterlockEXT}},
      {"VK_EXT_shader_atomic_float",
       FEATURES(SHADER_ATOMIC_FLOAT, EXT),
       {Capability::AtomicFloat32AddEXT}},
      {"VK_EXT_shader_atomic_float2",
       FEATURES(SHADER_ATOMIC_FLOAT_2, EXT),
       {Capability::AtomicFloat32MinMaxEXT}},
      {"VK_EXT_shader_image_atomic_int64",
       FEATURES(SHADER_IMAGE_ATOMIC_INT64, EXT),
       {Capability::Int64ImageEXT}},
      {"VK_EXT_shader_stencil_export", std::nullopt, {Capability::StencilExportEXT}},
      {"VK_EXT_shader_subgroup_ballot", std::nullopt, {Capability::SubgroupBallotKHR}},
      {"VK_EXT_shader_subgroup_vote", std::nullopt, {Capability::SubgroupVoteKHR}},
      {"VK_EXT_shader_viewport_index_layer",
       std::nullopt,
       {Capability::ShaderViewportIndexLayerEXT}},
      {"VK_KHR_compute_shader_derivatives",
       FEATURES(COMPUTE_SHADER_DERIVATIVES, KHR),
       {Capability::ComputeDerivativeGroupLinearKHR, Capability::ComputeDerivativeGroupQuadsKHR}},
      {"VK_KHR_fragment_shader_barycentric",
       FEATURES(FRAGMENT_SHADER_BARYCENTRIC, KHR),
       {Capability::FragmentBarycentricKHR}},
      {"VK_KHR_fragment_shading_rate",
       FEATURES(FRAGMENT_SHADING_RATE, KHR),
       {Capability::FragmentShadingRateKHR}},
      {"VK_KHR_shader_clock", FEATURES(SHADER_CLOCK, KHR), {Capability::ShaderClockKHR}},
      {"VK_KHR_workgroup_memory_explicit_layout",
       FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT, KHR),
       {Capability::WorkgroupMemoryExplicitLayoutKHR}},
  };
}

#undef FEATURES

Outcome check(VkResult result) {
  if (result == VK_SUCCESS)
    return Outcome::pass();
  return Outcome::fail("Vulkan returned error " + llvm::Twine(result));
}

template <typename Function>
static Outcome loadFunction(const char *library, const char *name, Function &function) {
  std::string error;
  auto loaded = llvm::sys::DynamicLibrary::getLibrary(library, &error);
  function = reinterpret_cast<Function>(loaded.getAddressOfSymbol(name));
  return function ? Outcome::pass() : Outcome::fail("cannot load Vulkan: " + error);
}

Outcome Device::createInstance(bool onlyLavapipe) {
  PFN_vkGetInstanceProcAddr getFunction;
  TEPUI_TRY(loadFunction(TEPUI_VULKAN_LIBRARY, "vkGetInstanceProcAddr", getFunction));

  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_3;
  VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};

  VkDirectDriverLoadingInfoLUNARG driver{VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG};
  VkDirectDriverLoadingListLUNARG drivers{VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
                                          nullptr, VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG,
                                          1, &driver};
  const char *extension = VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME;
  if (onlyLavapipe) {
    TEPUI_TRY(loadFunction(TEPUI_LAVAPIPE_LIBRARY, "vk_icdGetInstanceProcAddr",
                           driver.pfnGetInstanceProcAddr));
    info.pNext = &drivers;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &extension;
  }
  auto create = reinterpret_cast<PFN_vkCreateInstance>(getFunction(nullptr, "vkCreateInstance"));
  if (create(&info, nullptr, &instance) != VK_SUCCESS)
    return Outcome::fail("no Vulkan driver is installed");

#define TEPUI_VULKAN(NAME) NAME = reinterpret_cast<PFN_##NAME>(getFunction(instance, #NAME));
#include "tepui/execution/vulkan/Functions.def"
  return Outcome::pass();
}

/// Calls a function of Vulkan that gives a count and then that many things.
template <typename Thing, typename Function, typename... Arguments>
static std::vector<Thing> list(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Thing> things(count);
  function(arguments..., &count, things.data());
  return things;
}

Outcome Device::createDevice() {
  for (const VkExtensionProperties &extension :
       list<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical, nullptr))
    extensions.insert(extension.extensionName);
  // The resource model promises what robustness gives: zero from outside a buffer or an empty slot.
  if (!extensions.contains("VK_EXT_robustness2"))
    return Outcome::fail("the Vulkan device lacks VK_EXT_robustness2");

  VkPhysicalDeviceVulkan11Features features11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features11};
  std::deque<Features> chain;
  auto addFeatures = [&](VkStructureType type) {
    features.pNext = &chain.emplace_back(Features{type, features.pNext});
  };
  addFeatures(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  addFeatures(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  std::vector<const char *> names;
  for (const Extension &extension : getWantedExtensions()) {
    if (!extensions.contains(extension.name))
      continue;
    names.push_back(extension.name);
    if (extension.features)
      addFeatures(*extension.features);
  }
  vkGetPhysicalDeviceFeatures2(physical, &features);
  has16BitVaryings = features11.storageInputOutput16;

  auto families = list<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical);
  queueFamily = llvm::find_if(families,
                              [](const VkQueueFamilyProperties &family) {
                                return family.queueFlags & VK_QUEUE_GRAPHICS_BIT;
                              }) -
                families.begin();
  if (queueFamily == families.size())
    return Outcome::fail("the Vulkan device cannot draw");
  float priority = 1;
  VkDeviceQueueCreateInfo queues{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queueFamily, 1, &priority};
  VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queues};
  info.enabledExtensionCount = names.size();
  info.ppEnabledExtensionNames = names.data();
  TEPUI_TRY(check(vkCreateDevice(physical, &info, nullptr, &handle)));
  vkGetDeviceQueue(handle, queueFamily, 0, &queue);
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  return Outcome::pass();
}

Outcome Device::open(StringRef name) {
  TEPUI_TRY(createInstance(name.empty()));
  for (VkPhysicalDevice candidate : list<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
    VkPhysicalDeviceProperties2 found{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits13};
    vkGetPhysicalDeviceProperties2(candidate, &found);
    if (found.properties.apiVersion < VK_API_VERSION_1_3 ||
        !StringRef(found.properties.deviceName).contains_insensitive(name))
      continue;
    physical = candidate;
    limits = found.properties.limits;
    return createDevice();
  }
  return Outcome::fail("no Vulkan 1.3 device has '" + name + "' in its name");
}

Outcome Device::require(Capability capability) const {
  if (capability == Capability::StorageInputOutput16 && !has16BitVaryings)
    return Outcome::skip("the Vulkan device lacks 16-bit inputs and outputs");
  if (capability == Capability::SparseResidency)
    return Outcome::skip("the Vulkan runner makes no sparse images");
  for (const Extension &extension : getWantedExtensions())
    if (llvm::is_contained(extension.capabilities, capability) &&
        !extensions.contains(extension.name))
      return Outcome::skip("the Vulkan device lacks " + StringRef(extension.name));
  return Outcome::pass();
}

Device::~Device() {
  for (const Block &block : blocks)
    vkFreeMemory(handle, block.memory, nullptr);
  if (handle)
    vkDestroyDevice(handle, nullptr);
  if (instance)
    vkDestroyInstance(instance, nullptr);
}

} // namespace tepui::execution::vulkan
