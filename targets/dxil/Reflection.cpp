// Collects the reflection of a shader, and writes it as JSON.

#include "tepui/targets/dxil/Reflection.h"

#include "tepui/dialects/dxil/Analysis.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tepui::dxil {

/// A bit for each word of the runtime data that is read.
static uint32_t findWordsRead(ResourceOp runtimeData) {
  uint32_t words = 0;
  for (mlir::Operation *handle : runtimeData->getUsers())
    for (mlir::Operation *load : handle->getUsers())
      if (std::optional<uint64_t> row = cast<CallOp>(load).getArgument(1).getConstant(); row < 8)
        for (mlir::OpResult word : load->getResults())
          words |= uint32_t(!word.use_empty()) << (row.value_or(0) * 4 + word.getResultNumber());
  return words;
}

static std::vector<StringRef> nameRuntimeData(uint32_t words, Stage stage) {
  struct Field {
    StringLiteral name;
    bool isCompute;
    uint32_t offset, wordMask = 1;
  };
  constexpr Field fields[] = {
      {"group_count", true, GroupCountOffset, 7}, {"base_group", true, BaseGroupOffset, 7},
      {"first_vertex", false, FirstVertexOffset}, {"base_instance", false, BaseInstanceOffset},
      {"is_indexed", false, IsIndexedOffset},     {"flip_mask", false, FlipMaskOffset},
      {"draw_id", false, DrawIdOffset},           {"view_index", false, ViewIndexOffset}};
  std::vector<StringRef> names;
  for (const Field &field : fields)
    if (field.isCompute == (stage == Stage::Compute) && words >> field.offset / 4 & field.wordMask)
      names.push_back(field.name);
  return names;
}

Reflection reflect(ShaderOp shader) {
  Reflection reflection = {shader.getInfo()};
  for (mlir::Operation &op : *shader.getBody()) {
    if (auto element = dyn_cast<ElementOp>(op))
      reflection.elements.push_back(element.getInfo());
    auto resource = dyn_cast<ResourceOp>(op);
    if (resource &&
        reflection.resources.emplace_back(resource.getInfo()).role == ResourceRole::RuntimeData)
      reflection.runtimeData = nameRuntimeData(findWordsRead(resource), reflection.shader.stage);
  }
  return reflection;
}

/// A name in SPIR-V need not be valid UTF-8.
static json::Value toJsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

template <typename Enum>
static json::Value toName(Enum value) {
  return convertToSnakeFromCamelCase(stringifyEnum(value));
}

static json::Object describe(const Resource &resource) {
  json::Object object{{"space", resource.space}, {"register", resource.firstRegister}};
  if (resource.resourceClass == ResourceClass::CBV)
    object["size"] = resource.size;
  if (resource.role >= ResourceRole::PushConstants)
    return object;
  object["name"] = toJsonText(resource.name);
  object["set"] = resource.set;
  object["binding"] = resource.binding;
  object["class"] = stringifyEnum(resource.resourceClass);
  object["kind"] = stringifyEnum(resource.kind);
  object["count"] =
      resource.count == Resource::unbounded ? json::Value("unbounded") : resource.count;
  if (resource.isTyped())
    object["type"] = stringifyEnum(resource.type);
  for (auto [name, isSet] :
       {std::pair("comparison", resource.comparison),
        {"globally_coherent", resource.coherent},
        {"large_uniform_block", resource.role == ResourceRole::LargeUniformBlock}})
    if (isSet)
      object[name] = true;
  return object;
}

static json::Object describe(const Element &element, Stage stage) {
  json::Object object{{"semantic", toJsonText(element.getSemanticName())},
                      {"index", element.index},
                      {"type", stringifyEnum(element.type)},
                      {"rows", element.rows},
                      {"columns", element.columns}};
  if (element.isPacked(stage)) {
    object["row"] = element.row;
    object["column"] = element.column;
  }
  if (element.interpolation != Interpolation::Undefined)
    object["interpolation"] = toName(element.interpolation);
  if (element.stream)
    object["stream"] = element.stream;
  return object;
}

static void describeStage(const ShaderInfo &info, json::Object &object) {
  if (info.stage == Stage::Compute)
    object["group_size"] = json::Array(info.threads);
  if (info.waveSize)
    object["wave_size"] = info.waveSize;
  if (info.stage == Stage::Hull)
    object["output_control_points"] = info.outputControlPoints;
  if (info.stage == Stage::Hull || info.stage == Stage::Domain) {
    object["input_control_points"] = info.inputControlPoints;
    object["domain"] = toName(info.domain);
  }
  if (info.stage == Stage::Geometry) {
    object["input_primitive"] = toName(info.inputPrimitive);
    object["output_topology"] = toName(info.topology);
    object["max_vertices"] = info.maxVertices;
  }
}

json::Value toJSON(const Reflection &reflection) {
  const ShaderInfo &info = reflection.shader;
  json::Object object{{"entry", toJsonText(info.name)},
                      {"stage", stringifyEnum(info.stage)},
                      {"shader_model", stringifyEnum(info.model)},
                      {"push_constants", nullptr},
                      {"runtime_data", nullptr}};
  describeStage(info, object);

  json::Array resources, signatures[3], constants;
  for (const Resource &resource : reflection.resources) {
    json::Object described = describe(resource);
    if (resource.role == ResourceRole::PushConstants) {
      object["push_constants"] = std::move(described);
    } else if (resource.role == ResourceRole::RuntimeData) {
      described["fields"] = json::Array(reflection.runtimeData);
      object["runtime_data"] = std::move(described);
    } else {
      resources.push_back(std::move(described));
    }
  }
  for (const Element &element : reflection.elements)
    signatures[unsigned(element.signature)].push_back(describe(element, info.stage));
  for (const SpecializationConstant &constant : reflection.specializationConstants)
    constants.push_back(json::Object{{"id", constant.id},
                                     {"name", toJsonText(constant.name)},
                                     {"type", constant.type},
                                     {"bits", constant.bits}});
  object["resources"] = std::move(resources);
  object["inputs"] = std::move(signatures[unsigned(SignatureKind::Input)]);
  object["outputs"] = std::move(signatures[unsigned(SignatureKind::Output)]);
  object["patch_constants"] = std::move(signatures[unsigned(SignatureKind::Patch)]);
  object["specialization_constants"] = std::move(constants);
  return json::Value(std::move(object));
}

} // namespace tepui::dxil
