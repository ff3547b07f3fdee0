// Follows explicit layout decorations, and Vulkan's rules of location assignment.

#include "tepui/execution/spirv/Layout.h"

#include "llvm/Support/MathExtras.h"

using spv::Decoration;
using spv::Op;

namespace tepui::execution::spirv {

Place Place::operator[](uint32_t index) const {
  if (type->isStruct()) {
    const Member &inner = type->members[index];
    return {inner.type, offset + inner.get(Decoration::Offset), &inner};
  }
  uint64_t stride = type->scalar.bytes;
  if (type->isArray())
    stride = type->get(Decoration::ArrayStride);
  else if (member->type->withoutArrays().isMatrix() &&
           type->isMatrix() != member->has(Decoration::RowMajor))
    stride = member->get(Decoration::MatrixStride);
  return {type->element, offset + index * stride, member};
}

void forEachScalar(Place place, uint32_t openLength,
                   llvm::function_ref<void(uint64_t, Scalar)> visit) {
  const Type &type = *place.type;
  if (type.op == Op::OpTypePointer)
    return visit(place.offset, {Scalar::UInt, 8});
  if (!type.isStruct() && !type.element)
    return visit(place.offset, type.scalar);
  uint32_t parts = type.isStruct() ? type.members.size() : type.count ? type.count : openLength;
  for (uint32_t i = 0; i < parts; ++i)
    forEachScalar(place[i], openLength, visit);
}

bool isPatch(const Variable &variable) {
  const std::vector<Member> &members = variable.type->withoutArrays().members;
  return variable.has(Decoration::Patch) || (!members.empty() && members[0].has(Decoration::Patch));
}

const Type &getTypePerVertex(Stage stage, const Variable &variable) {
  bool arrayed = stage == Stage::TessControl || variable.has(Decoration::PerVertexKHR) ||
                 (variable.storage == spv::StorageClass::Input &&
                  (stage == Stage::TessEvaluation || stage == Stage::Geometry));
  return arrayed && !isPatch(variable) && variable.type->isArray() ? *variable.type->element
                                                                   : *variable.type;
}

uint32_t splitVaryings(const Type &type, uint32_t location, uint32_t component,
                       std::vector<Varying> &varyings) {
  if (type.isStruct()) {
    for (const Member &member : type.members)
      location = splitVaryings(*member.type, member.get(Decoration::Location, location),
                               member.get(Decoration::Component), varyings);
  } else if (type.isArray() || type.isMatrix()) {
    for (uint32_t i = 0; i < type.count; ++i)
      location = splitVaryings(*type.element, location, component, varyings);
  } else {
    varyings.push_back({location, component, type.scalar, type.count});
    location += llvm::divideCeil(type.count * varyings.back().wordsEach(), 4);
  }
  return location;
}

std::vector<Varying> getVaryings(const Module &module, spv::StorageClass storage, bool patch) {
  std::vector<Varying> varyings;
  for (const Variable &variable : module.variables)
    if (variable.storage == storage && !variable.isBuiltIn() && isPatch(variable) == patch)
      splitVaryings(getTypePerVertex(module.stage, variable), variable.get(Decoration::Location),
                    variable.get(Decoration::Component), varyings);
  return varyings;
}

} // namespace tepui::execution::spirv
