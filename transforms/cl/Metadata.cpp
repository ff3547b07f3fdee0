// Writes a kernel's metadata as JSON.

#include "tepui/transforms/cl/Metadata.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

namespace tepui::opencl {

/// A string of OpenCL C may hold any bytes.
static Value asText(const std::string &bytes) { return llvm::json::fixUTF8(bytes); }

template <typename T, typename Describe>
static Array list(const std::vector<T> &items, Describe describe) {
  Array array;
  for (const T &item : items)
    array.push_back(describe(item));
  return array;
}

static Object describeArgument(const KernelArgument &argument) {
  static constexpr const char *kKinds[] = {"value",   "global",        "constant", "local",
                                           "texture", "storage_image", "sampler"};
  Array qualifiers;
  for (auto [holds, name] : {std::pair(argument.isConst, "const"),
                             {argument.isRestrict, "restrict"},
                             {argument.isVolatile, "volatile"},
                             {argument.isRead, "read"},
                             {argument.isWritten, "write"}})
    if (holds)
      qualifiers.push_back(name);
  Object object{{"name", asText(argument.name)}, {"type", asText(argument.typeName)},
                {"kind", kKinds[argument.kind]}, {"qualifiers", std::move(qualifiers)},
                {"offset", argument.offset},     {"size", argument.size}};
  if (argument.id)
    object["id"] = *argument.id;
  if (argument.kind == KernelArgument::Texture || argument.kind == KernelArgument::StorageImage)
    object["views"] = list(argument.views, [](ImageView view) {
      return Object{{"texel", std::array{"float", "int", "uint"}[view.texel]}, {"id", view.id}};
    });
  if (argument.kind == KernelArgument::Local) {
    object["local_offset"] = argument.localOffset;
    object["local_size"] = argument.localSize;
  }
  return object;
}

static Object describeData(const ProgramData &data) {
  return Object{{"name", asText(data.name)},
                {"constant", data.isConstant},
                {"bytes", llvm::toHex(data.bytes, /*LowerCase=*/true)},
                {data.id ? "id" : "offset", data.id ? data.id : data.offset}};
}

static Object describePrintf(const PrintfCall &call) {
  auto describe = [](const PrintfArgument &argument) {
    return argument.text ? Object{{"text", asText(*argument.text)}}
                         : Object{{"size", argument.size}, {"count", argument.count}};
  };
  return Object{{"format", asText(call.format)}, {"arguments", list(call.arguments, describe)}};
}

Value toJSON(const Metadata &metadata) {
  auto describeSampler = [](LiteralSampler sampler) {
    return Object{{"state", sampler.state}, {"id", sampler.id}};
  };
  Object object{{"compiler_version", kCompilerVersion},
                {"name", asText(metadata.name)},
                {"memory", metadata.memory == MemoryModel::Pool ? "pool" : "buffers"},
                {"arguments", list(metadata.arguments, describeArgument)},
                {"inputs_id", kInputsId},
                {"inputs_size", metadata.inputsSize},
                {"work_properties_id", kWorkPropertiesId},
                {"first_buffer_id", metadata.firstBufferId},
                {"num_uavs", metadata.numUavs},
                {"num_srvs", metadata.numSrvs},
                {"num_samplers", metadata.numSamplers},
                {"literal_samplers", list(metadata.literalSamplers, describeSampler)},
                {"data", list(metadata.data, describeData)},
                {"local_size", metadata.localSize},
                {"private_size", metadata.privateSize},
                {"group_size", Array(metadata.groupSize)}};
  if (metadata.requiredGroupSize)
    object["required_group_size"] = Array(*metadata.requiredGroupSize);
  if (metadata.groupSizeHint)
    object["group_size_hint"] = Array(*metadata.groupSizeHint);
  if (!metadata.vectorTypeHint.empty())
    object["vector_type_hint"] = asText(metadata.vectorTypeHint);
  if (!metadata.printfs.empty())
    object["printf"] = Object{{"id", kPrintfId},
                              {"size", kPrintfBytes},
                              {"calls", list(metadata.printfs, describePrintf)}};
  return object;
}

} // namespace tepui::opencl
