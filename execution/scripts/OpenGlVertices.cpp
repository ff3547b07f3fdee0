// Turns vertex data into attributes.

#include "tepui/execution/scripts/OpenGlVertices.h"

#include "tepui/execution/scripts/OpenGlSource.h"
#include "tepui/execution/spirv/Layout.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace tepui::execution {

/// The format of `count` 32-bit numbers. Those of Vulkan go UINT, SINT, SFLOAT for each count.
static Format getFormat(Scalar scalar, uint32_t count) {
  return Format(unsigned(Format::R32_UINT) + 3 * (count - 1) + scalar.kind);
}

std::optional<uint32_t> findAttribute(const spirv::Module &vertexShader, StringRef name) {
  auto [array, subscript] = name.split('[');
  std::string wanted =
      array.consume_front("gl_") ? (kCompatibilityPrefix + array).str() : array.str();
  uint32_t index = 0;
  subscript.consumeInteger(10, index);
  for (const spirv::Variable &variable : vertexShader.variables) {
    if (variable.storage != spv::StorageClass::Input || variable.name != wanted)
      continue;
    const spirv::Type &element = variable.type->withoutArrays();
    return variable.get(spv::Decoration::Location) +
           index * (element.isMatrix() ? element.count : 1);
  }
  return std::nullopt;
}

Outcome readVertexData(Text text, const spirv::Module &vertexShader, Session &session,
                       std::vector<VertexAttribute> &attributes) {
  ResourceId buffer = session.addBuffer();
  std::vector<Scalar> row;
  Line line;
  text.takeLine(line);
  while (!line.empty()) {
    // The count may be a GLSL type, and a fourth part picks a matrix's column.
    llvm::SmallVector<StringRef, 4> parts;
    line.word().split(parts, '/');
    parts.resize(4, "0");
    uint32_t column = 0, count = !parts[2].empty() && llvm::isDigit(parts[2].back())
                                     ? parts[2].back() - '0'
                                     : 1;
    if (!llvm::is_contained({"float", "int", "uint"}, parts[1]) || count - 1 > 3 ||
        parts[3].getAsInteger(10, column))
      return line.unsupported();
    Scalar scalar = parts[1] == "float" ? kFloat32 : parts[1] == "int" ? kInt32 : kUInt32;
    std::optional<uint32_t> location = findAttribute(vertexShader, parts[0]);
    if (!location || uint64_t(*location) + column >= kMaxLocations)
      return line.unsupported();
    attributes.push_back(
        {*location + column, getFormat(scalar, count), buffer, uint32_t(4 * row.size())});
    row.insert(row.end(), count, scalar);
  }
  for (VertexAttribute &attribute : attributes)
    attribute.stride = 4 * row.size();

  Bytes &bytes = session.resources.buffers[buffer];
  while (text.takeLine(line)) {
    for (Scalar scalar : row)
      scalar.store(line.number(scalar), &*bytes.insert(bytes.end(), 4, 0));
    TEPUI_TRY(line.end());
  }
  return Outcome::pass();
}

Outcome addDefaultAttributes(const spirv::Module &vertexShader, Session &session,
                             std::vector<VertexAttribute> &attributes) {
  for (const spirv::Varying &input : getVaryings(vertexShader, spv::StorageClass::Input)) {
    if (input.scalar.bytes != 4)
      return Outcome::skip("a vertex input is not 32 bits wide");
    if (llvm::none_of(attributes, [&](const VertexAttribute &given) {
          return given.location == input.location;
        }))
      attributes.push_back(
          {input.location, getFormat(input.scalar, 1), session.addBuffer(Bytes(4))});
  }
  return Outcome::pass();
}

VertexAttribute makeAttribute(uint32_t location, llvm::ArrayRef<float> values, Session &session) {
  auto *bytes = reinterpret_cast<const uint8_t *>(values.data());
  return {location, Format::R32G32B32A32_SFLOAT,
          session.addBuffer({bytes, bytes + 4 * values.size()}), 0, values.size() > 4 ? 16u : 0};
}

} // namespace tepui::execution
