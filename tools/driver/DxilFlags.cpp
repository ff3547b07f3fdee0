// The flags of tepuic that choose dxil::Options. docs/bindings.md explains them.

#include "tepui/tools/driver/DxilFlags.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace tepui::driver {
namespace {

struct FlagInfo {
  StringLiteral name, field;
  /// Empty for a switch.
  StringLiteral values;
  StringLiteral description;
};

constexpr FlagInfo kFlags[] = {
    {"shader-model", "model", "6.0 to 6.8", "By default the lowest that can express the shader"},
    {"validator-version", "validator", "1.4 to 1.8", "The layout of the container; 1.8 by default"},
    {"flip-y", "flip_y", "never, always or runtime", "Negate the Y of the position"},
    {"flip-z", "flip_z", "never, always or runtime", "Replace the Z of the position by W - Z"},
    {"draw-base", "draw_base", "runtime, zero or native",
     "Where the first vertex and the base instance come from"},
    {"group-base", "group_base", "zero or runtime", "Where the base workgroup comes from"},
    {"view-index", "view_index", "native, runtime or zero", "Where the view index comes from"},
    {"view-index-as-layer", "view_index_as_layer", "", "Write the view index as the layer"},
    {"layered-input-attachments", "layered_input_attachments", "",
     "Input attachments are arrays, with a layer for each view"},
    {"read-only-images-as-srvs", "read_only_images_as_srvs", "",
     "Bind storage images that are not written as SRVs"},
    {"force-sample-shading", "force_sample_shading", "", "Run fragment shaders for each sample"},
    {"provoking-vertex", "provoking_vertex", "0, 1 or 2", "The vertex that flat inputs come from"},
    {"front-face-location", "front_face_location", "a location",
     "Read the front face from this flat varying"},
    {"patch-control-points", "patch_control_points", "1 to 32",
     "The size of the patches that a hull shader takes"}};

/// Null for what no field can hold.
mlir::Attribute toAttribute(const json::Value &value, mlir::Builder &builder, unsigned depth = 0) {
  constexpr unsigned maxDepth = 8;
  if (std::optional<int64_t> number = value.getAsInteger())
    return builder.getI64IntegerAttr(*number);
  if (std::optional<StringRef> text = value.getAsString())
    return builder.getStringAttr(*text);
  if (const json::Array *array = value.getAsArray(); array && depth < maxDepth) {
    auto elements = map_to_vector(
        *array, [&](const json::Value &one) { return toAttribute(one, builder, depth + 1); });
    return is_contained(elements, nullptr) ? nullptr : builder.getArrayAttr(elements);
  }
  const json::Object *object = value.getAsObject();
  if (!object || depth >= maxDepth)
    return nullptr;
  mlir::NamedAttrList fields;
  for (const auto &[name, field] : *object) {
    mlir::Attribute converted = toAttribute(field, builder, depth + 1);
    if (!converted || StringRef(name).empty())
      return nullptr;
    fields.set(StringRef(name), converted);
  }
  return fields.getDictionary(builder.getContext());
}

/// Sets the fields of `options` that a dictionary names.
Error decode(mlir::Attribute fields, dxil::Options &options) {
  std::string message;
  mlir::ScopedDiagnosticHandler handler(fields.getContext(),
                                        [&](mlir::Diagnostic &error) { message = error.str(); });
  auto emitError = [&] { return mlir::emitError(mlir::UnknownLoc::get(fields.getContext())); };
  return failed(decodeField(fields, options, emitError)) ? createStringError(message)
                                                         : Error::success();
}

Error readBindings(StringRef path, mlir::Builder &builder, dxil::Options &options) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return errorCodeToError(file.getError());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  mlir::Attribute fields = toAttribute(*value, builder);
  if (!fields)
    return createStringError("expected only objects, arrays, strings and integers");
  return decode(fields, options);
}

} // namespace

DxilFlags::DxilFlags(cl::OptionCategory &category)
    : bindings("bindings", cl::desc("Read registers and sampler states from this file"),
               cl::value_desc("FILE.json"), cl::cat(category)) {
  for (const FlagInfo &info : kFlags)
    flags.push_back(std::make_unique<cl::opt<std::string>>(
        StringRef(info.name), cl::desc(info.description), cl::value_desc(info.values),
        cl::cat(category), info.values.empty() ? cl::ValueDisallowed : cl::ValueRequired));
}

Expected<dxil::Options> DxilFlags::get() const {
  dxil::Options options;
  if (bindings.empty() && none_of(flags, [](auto &flag) { return flag->getNumOccurrences(); }))
    return options;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::Builder builder(&context);
  if (Error error = bindings.empty() ? Error::success() : readBindings(bindings, builder, options))
    return createFileError(bindings, std::move(error));
  for (auto [info, flag] : zip(kFlags, flags)) {
    if (!flag->getNumOccurrences())
      continue;
    mlir::Attribute value = builder.getStringAttr(*flag);
    if (info.values.empty())
      value = builder.getUnitAttr();
    else if (uint32_t number; !StringRef(*flag).getAsInteger(10, number))
      value = builder.getI64IntegerAttr(number);
    if (errorToBool(
            decode(builder.getDictionaryAttr(builder.getNamedAttr(info.field, value)), options)))
      return createStringError("--" + info.name + " takes " + info.values + ", not '" + *flag +
                               "'");
  }
  return options;
}

} // namespace tepui::driver
