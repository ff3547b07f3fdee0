// Where the parts of a SPIR-V variable lie: in a buffer, or among the locations between stages.

#ifndef TEPUI_EXECUTION_SPIRV_LAYOUT_H
#define TEPUI_EXECUTION_SPIRV_LAYOUT_H

#include "tepui/execution/spirv/Module.h"

namespace tepui::execution::spirv {

/// A value of some type in a buffer.
struct Place {
  const Type *type = nullptr;
  uint64_t offset = 0;
  /// The innermost struct member around it, which says how matrices lie.
  const Member *member = nullptr;

  /// A member of a struct, an element of an array, a column of a matrix or a vector's component.
  Place operator[](uint32_t index) const;
};

/// Visits each number at `place`, matrices by column. An array of no fixed length has
/// `openLength` elements.
void forEachScalar(Place place, uint32_t openLength,
                   llvm::function_ref<void(uint64_t offset, Scalar)> visit);

/// A number or a vector among a stage's inputs or outputs.
struct Varying {
  uint32_t location;
  uint32_t component;
  Scalar scalar;
  uint32_t count;

  /// Its first word in `Vertex::varyings`, and how many each of its numbers takes.
  uint32_t firstWord() const { return 4 * location + component; }
  uint32_t wordsEach() const { return scalar.bytes == 8 ? 2 : 1; }
};

bool isPatch(const Variable &variable);

/// The type of an input or output, less the array over vertices that some stages put around it.
const Type &getTypePerVertex(Stage stage, const Variable &variable);

/// Splits a value that starts at a location and component into vectors, and returns the location
/// after it.
uint32_t splitVaryings(const Type &type, uint32_t location, uint32_t component,
                       std::vector<Varying> &varyings);

/// The inputs or the outputs of a shader that have a location and are, or are not, per patch.
std::vector<Varying> getVaryings(const Module &module, spv::StorageClass storage,
                                 bool patch = false);

} // namespace tepui::execution::spirv

#endif // TEPUI_EXECUTION_SPIRV_LAYOUT_H
