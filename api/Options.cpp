// The options that have a name and a value in text. docs/tepuic.md and docs/bindings.md explain
// them.

#include "tepui/api/Options.h"

#include "tepui/targets/text/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace tepui {

static std::optional<SpecValue> parseSpecValue(StringRef text) {
  if (text == "true" || text == "false")
    return int64_t(text == "true");
  // Only 0x changes the base: 010 is ten.
  if (uint64_t bits; text.starts_with_insensitive("0x"))
    return text.getAsInteger(0, bits) ? std::nullopt : std::optional<SpecValue>(RawBits{bits});
  if (int64_t number; !text.getAsInteger(10, number))
    return number;
  if (uint64_t bits; !text.getAsInteger(10, bits))
    return RawBits{bits};
  double real;
  return text.getAsDouble(real) ? std::nullopt : std::optional<SpecValue>(real);
}

static Error refuse(const Option &option, StringRef value) {
  return createStringError("--" + option.name + " takes " + option.values + ", not '" +
                           escapeText(value) + "'");
}

template <auto member>
static Error setMember(CompileOptions &options, const Option &, StringRef value) {
  if constexpr (std::is_same_v<decltype(options.*member), bool &>)
    options.*member = true;
  else
    options.*member = value;
  return Error::success();
}

static Error setTarget(CompileOptions &options, const Option &option, StringRef value) {
  if (value != "dxil" && value != "r600")
    return refuse(option, value);
  options.target = value == "r600" ? Target::R600 : Target::Dxil;
  return Error::success();
}

static Error addSpecValue(CompileOptions &options, const Option &, StringRef text) {
  uint32_t id;
  std::optional<SpecValue> value = parseSpecValue(text.split('=').second.trim());
  if (text.split('=').first.trim().getAsInteger(10, id) || !value)
    return createStringError("--spec takes an id and a number, true or false, as in 0=1.5, not '" +
                             escapeText(text) + "'");
  options.specialization[id] = *value;
  return Error::success();
}

static Error setBindings(CompileOptions &options, const Option &, StringRef bytes) {
  std::string text;
  if (Error error = decodeText(bytes).moveInto(text); error || (error = checkJsonNesting(text)))
    return error;
  Expected<json::Value> value = json::parse(text);
  return value ? readBindings(*value, options.dxil) : value.takeError();
}

static Error setDxilField(CompileOptions &options, const Option &option, StringRef text) {
  json::Value value = escapeText(text);
  if (option.values.empty())
    value = true;
  else if (uint32_t number; !text.getAsInteger(10, number))
    value = number;
  return errorToBool(readBindings(json::Object{{option.field, std::move(value)}}, options.dxil))
             ? refuse(option, text)
             : Error::success();
}

static Error addClangOption(CompileOptions &options, const Option &option, StringRef value) {
  options.opencl.arguments.push_back(("-" + option.name + value).str());
  return Error::success();
}

static Error addHeader(CompileOptions &options, const Option &option, StringRef value) {
  auto [name, text] = value.split('=');
  if (name.empty() || name == value)
    return refuse(option, value);
  options.opencl.headers[name.str()] = text;
  return Error::success();
}

static Error setLocalSize(CompileOptions &options, const Option &option, StringRef value) {
  SmallVector<StringRef, 3> parts;
  value.split(parts, ',');
  std::array<uint32_t, 3> &size = options.launch.groupSize.emplace();
  size.fill(1);
  for (auto [part, length] : zip(parts, size))
    if (parts.size() > size.size() || part.trim().getAsInteger(10, length) || !length)
      return refuse(option, value);
  return Error::success();
}

template <auto member>
static Error setLaunchMember(CompileOptions &options, const Option &option, StringRef value) {
  if constexpr (std::is_same_v<decltype(options.launch.*member), bool &>)
    options.launch.*member = true;
  else if (uint32_t index;
           value.split('=').first.trim().getAsInteger(10, index) ||
           value.split('=').second.trim().getAsInteger(10, (options.launch.*member)[index]))
    return refuse(option, value);
  return Error::success();
}

template <auto member>
static Error setR600Member(CompileOptions &options, const Option &option, StringRef value) {
  if constexpr (std::is_same_v<decltype(options.r600.*member), bool &>)
    options.r600.*member = true;
  else if (uint32_t number; !value.getAsInteger(10, number))
    options.r600.*member = number;
  else
    return refuse(option, value);
  return Error::success();
}

/// The values of the option are the cases of an enumeration, from `first` on.
template <auto member, auto first>
static Error setR600Case(CompileOptions &options, const Option &option, StringRef value) {
  SmallVector<StringRef> words;
  SplitString(option.values, words, ", ");
  erase(words, "or");
  if (!is_contained(words, value))
    return refuse(option, value);
  options.r600.*member = decltype(first)(unsigned(first) + (find(words, value) - words.begin()));
  return Error::success();
}

static Error addTwoSidedColor(CompileOptions &options, const Option &option, StringRef value) {
  auto [front, back] = value.split(':');
  r600::TwoSidedColor &color = options.r600.twoSidedColors.emplace_back();
  if (front.getAsInteger(10, color.front) || back.getAsInteger(10, color.back))
    return refuse(option, value);
  return Error::success();
}

static Error addVertexElement(CompileOptions &options, const Option &option, StringRef value) {
  SmallVector<StringRef> parts;
  value.split(parts, ':');
  if (parts.size() == 4)
    parts.push_back("0");
  r600::VertexElement &element = options.r600.vertexLayout.emplace_back();
  if (parts.size() != 5 || parts[0].getAsInteger(10, element.location) ||
      parts[2].getAsInteger(10, element.buffer) || parts[3].getAsInteger(10, element.offset) ||
      parts[4].getAsInteger(10, element.divisor))
    return refuse(option, value);
  element.format = parts[1].upper();
  return Error::success();
}

static constexpr Option dxilField(StringLiteral name, StringLiteral field, StringLiteral values,
                                  StringLiteral description) {
  return {name, values, description, setDxilField, Target::Dxil, field};
}

static constexpr Option kOptions[] = {
    {"target", "dxil or r600", "What to compile to; by default dxil", setTarget},
    {"entry", "NAME", "Compile only this entry point", setMember<&CompileOptions::entry>},
    {"spec", "ID=VALUE", "Set a specialization constant", addSpecValue},

    {"I", "DIR", "For OpenCL C: look for headers here", addClangOption},
    {"D", "NAME=VALUE", "For OpenCL C: define a macro", addClangOption},
    {"U", "NAME", "For OpenCL C: undefine a macro", addClangOption},
    {"W", "WARNING", "For OpenCL C: one of clang's options on warnings, such as -Werror",
     addClangOption},
    {"w", "", "For OpenCL C: give no warnings", addClangOption},
    {"cl-", "OPTION", "A standard option of OpenCL C, such as -cl-std=CL3.0", addClangOption},
    {"header", "NAME=TEXT", "For OpenCL C: a header that is not a file", addHeader},
    {"local-size", "X,Y,Z", "For kernels: the size of a work-group", setLocalSize},
    {"local-arg", "INDEX=BYTES", "For kernels: the size of a local pointer argument",
     setLaunchMember<&opencl::Launch::localSizes>},
    {"sampler-arg", "INDEX=BITS", "For kernels: the sum of a sampler argument's CLK_ values",
     setLaunchMember<&opencl::Launch::samplers>},
    {"no-global-offset", "", "For kernels: the global offset is always zero",
     setLaunchMember<&opencl::Launch::noGlobalOffset>},
    {"no-group-offset", "", "For kernels: a launch is never split into several dispatches",
     setLaunchMember<&opencl::Launch::noGroupOffset>},
    {"lower-16-bit", "", "For kernels: use no 16-bit type",
     setLaunchMember<&opencl::Launch::lower16Bit>, Target::Dxil},
    {"lower-64-bit", "", "For kernels: use no 64-bit integer",
     setLaunchMember<&opencl::Launch::lower64Bit>, Target::Dxil},

    {"chip", "NAME", "For r600; by default cypress", setMember<&CompileOptions::chip>,
     Target::R600},
    {"check", "", "For r600: run the independent checker on the code",
     setMember<&CompileOptions::check>, Target::R600},
    {"role", "rasterizer, export or local",
     "For r600: where a vertex or evaluation shader sends its vertices",
     setR600Case<&r600::Options::role, r600::Role::Rasterizer>, Target::R600},
    {"vertex-attribute", "LOCATION:FORMAT:BUFFER:OFFSET[:DIVISOR]",
     "For r600: add an attribute to the fetch shader", addVertexElement, Target::R600},
    {"export-primitive-id", "", "For r600: pass the primitive id to the fragment shader",
     setR600Member<&r600::Options::exportPrimitiveId>, Target::R600},
    {"tess-mode", "isolines, triangles or quads",
     "For r600: the domain, if a tessellation shader names none",
     setR600Case<&r600::Options::tessellationDomain, r600::Tessellation::Isolines>, Target::R600},
    {"strip-adjacency-fix", "",
     "For r600: put the triangles of a strip with adjacency in OpenGL's order",
     setR600Member<&r600::Options::stripAdjacencyFix>, Target::R600},
    {"color-buffers", "0 to 8", "For r600: how many colour buffers are bound",
     setR600Member<&r600::Options::colorBuffers>, Target::R600},
    {"write-all", "", "For r600: write location 0 to every colour buffer",
     setR600Member<&r600::Options::writeAll>, Target::R600},
    {"two-sided-color", "FRONT:BACK",
     "For r600: on back faces, read the second location for the first", addTwoSidedColor,
     Target::R600},
    {"alpha-to-one", "", "For r600: write 1.0 as the alpha of float colours",
     setR600Member<&r600::Options::alphaToOne>, Target::R600},
    {"dual-source", "", "For r600: locations 0 and 1 are the two sources of blending",
     setR600Member<&r600::Options::dualSource>, Target::R600},
    {"apply-sample-mask", "", "For r600: limit the input sample mask to the own sample",
     setR600Member<&r600::Options::applySampleMask>, Target::R600},
    {"first-atomic-counter", "0 to 11", "For r600: the first hardware counter to use",
     setR600Member<&r600::Options::firstCounter>, Target::R600},

    {"bindings", "FILE.json", "Read registers and sampler states from this file", setBindings,
     Target::Dxil},
    dxilField("shader-model", "model", "6.0 to 6.8",
              "By default the lowest that can express the shader"),
    dxilField("validator-version", "validator", "1.4 to 1.8",
              "The layout of the container; 1.8 by default"),
    dxilField("flip-y", "flip_y", "never, always or runtime", "Negate the Y of the position"),
    dxilField("flip-z", "flip_z", "never, always or runtime",
              "Replace the Z of the position by W - Z"),
    dxilField("draw-base", "draw_base", "runtime, zero or native",
              "Where the first vertex and the base instance come from"),
    dxilField("group-base", "group_base", "zero or runtime", "Where the base workgroup comes from"),
    dxilField("view-index", "view_index", "native, runtime or zero",
              "Where the view index comes from"),
    dxilField("view-index-as-layer", "view_index_as_layer", "",
              "Write the view index as the layer"),
    dxilField("layered-input-attachments", "layered_input_attachments", "",
              "Input attachments are arrays, with a layer for each view"),
    dxilField("read-only-images-as-srvs", "read_only_images_as_srvs", "",
              "Bind storage images that are not written as SRVs"),
    dxilField("force-sample-shading", "force_sample_shading", "",
              "Run fragment shaders for each sample"),
    dxilField("provoking-vertex", "provoking_vertex", "0, 1 or 2",
              "The vertex that flat inputs come from"),
    dxilField("front-face-location", "front_face_location", "a location",
              "Read the front face from this flat varying"),
    dxilField("patch-control-points", "patch_control_points", "1 to 32",
              "The size of the patches that a hull shader takes"),
};

ArrayRef<Option> getOptions() { return kOptions; }

Error NamedOptions::set(StringRef name, StringRef value) {
  const Option *option = find_if(kOptions, [&](const Option &one) { return one.name == name; });
  if (option == std::end(kOptions))
    return createStringError("there is no option called '" + escapeText(name) + "'");
  if (option->values.empty() && !value.empty())
    return createStringError("--" + name + " takes no value");
  CompileOptions changed = options;
  if (Error error = option->set(changed, *option, value))
    return error;
  options = std::move(changed);
  if (option->target)
    specific[unsigned(*option->target)] = option->name;
  return Error::success();
}

Expected<CompileOptions> NamedOptions::get() const {
  bool isDxil = options.target == Target::Dxil;
  StringRef misplaced = specific[unsigned(isDxil ? Target::R600 : Target::Dxil)];
  if (!misplaced.empty())
    return createStringError("--" + misplaced + " needs --target " + (isDxil ? "r600" : "dxil"));
  return options;
}

} // namespace tepui
