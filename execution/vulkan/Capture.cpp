// Adds transform feedback decorations to a shader, and decodes what they make it write.

#include "tepui/execution/vulkan/Capture.h"

#include "tepui/execution/spirv/Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using spv::BuiltIn;
using spv::Decoration;

namespace tepui::execution::vulkan {

static std::optional<size_t> getField(BuiltIn builtIn) {
  switch (builtIn) {
  case BuiltIn::Position:
    return offsetof(Vertex, position);
  case BuiltIn::ClipDistance:
    return offsetof(Vertex, clipDistance);
  case BuiltIn::CullDistance:
    return offsetof(Vertex, cullDistance);
  case BuiltIn::Layer:
    return offsetof(Vertex, layer);
  case BuiltIn::ViewportIndex:
    return offsetof(Vertex, viewport);
  default:
    return std::nullopt;
  }
}

Outcome Capture::add(const spirv::Annotated &output, const spirv::Type &type, uint32_t &location,
                     std::optional<uint32_t> &offset) {
  if (output.has(Decoration::BuiltIn)) {
    if (std::optional<size_t> field = getField(BuiltIn(output.get(Decoration::BuiltIn)))) {
      offset = stride;
      fields.push_back({stride, *field, 4 * std::min(type.count, 8u)});
      stride += 4 * type.count;
    }
    return Outcome::pass();
  }
  std::vector<spirv::Varying> varyings;
  location = splitVaryings(type, output.get(Decoration::Location, location),
                           output.get(Decoration::Component), varyings);
  if (location > kMaxLocations)
    return Outcome::skip("an output's location is too high");
  if (llvm::any_of(varyings, [](const spirv::Varying &part) { return part.scalar.bytes == 8; }))
    stride = llvm::alignTo(stride, 8);
  offset = stride;
  for (const spirv::Varying &part : varyings) {
    if (part.scalar.bytes < 4)
      return Outcome::skip("transform feedback cannot capture a 16-bit output");
    stride = llvm::alignTo(stride, part.scalar.bytes);
    fields.push_back({stride, offsetof(Vertex, varyings) + size_t(4) * part.firstWord(),
                      part.count * part.scalar.bytes});
    stride += fields.back().size;
  }
  return Outcome::pass();
}

Outcome Capture::instrument(const spirv::Module &module, std::vector<uint32_t> &words) {
  if (module.modes.count(spv::ExecutionMode::Xfb))
    return Outcome::skip("the shader has transform feedback of its own");
  std::vector<uint32_t> captured;
  for (const spirv::Variable &variable : module.variables) {
    if (variable.storage != spv::StorageClass::Output || !variable.used)
      continue;
    captured.push_back(variable.id);
    const spirv::Type &type = *variable.type;
    uint32_t location = variable.get(Decoration::Location);
    if (!type.has(Decoration::Block)) {
      std::optional<uint32_t> offset;
      TEPUI_TRY(add(variable, type, location, offset));
      if (offset)
        spirv::decorate(words, variable.id, Decoration::Offset, *offset);
      continue;
    }
    for (auto [index, member] : llvm::enumerate(type.members)) {
      std::optional<uint32_t> offset;
      TEPUI_TRY(add(member, *member.type, location, offset));
      if (offset)
        spirv::insertInstruction(words, spv::Op::OpMemberDecorate,
                                 {type.id, uint32_t(index), uint32_t(Decoration::Offset), *offset});
    }
  }
  stride = llvm::alignTo(std::max(stride, 1u), 8);
  for (uint32_t id : captured) {
    spirv::decorate(words, id, Decoration::XfbBuffer, 0);
    spirv::decorate(words, id, Decoration::XfbStride, stride);
  }
  spirv::insertInstruction(words, spv::Op::OpCapability,
                           uint32_t(spv::Capability::TransformFeedback));
  spirv::insertInstruction(words, spv::Op::OpExecutionMode,
                           {module.function, uint32_t(spv::ExecutionMode::Xfb)});
  return Outcome::pass();
}

void Capture::decode(llvm::ArrayRef<uint8_t> data, std::vector<Vertex> &vertices) const {
  for (; data.size() >= stride; data = data.drop_front(stride)) {
    auto *vertex = reinterpret_cast<uint8_t *>(&vertices.emplace_back());
    for (const Field &field : fields)
      std::memcpy(vertex + field.to, &data[field.from], field.size);
  }
}

} // namespace tepui::execution::vulkan
