// What an engine needs to know about a compiled shader to bind and run it.

#ifndef TEPUI_TARGETS_DXIL_REFLECTION_H
#define TEPUI_TARGETS_DXIL_REFLECTION_H

#include "tepui/dialects/dxil/Ops.h"

#include "llvm/Support/JSON.h"

namespace tepui::dxil {

struct SpecializationConstant {
  uint32_t id = 0;
  std::string name;
  /// As MLIR spells it: `i1`, `i32`, `f32` and so on.
  std::string type;
  /// The value that the shader was compiled with.
  uint64_t bits = 0;
};

struct Reflection {
  /// The stage, its model and its state, such as the group size.
  ShaderInfo shader;
  /// The resources that survived, with push constants and runtime data; `role` tells them apart.
  std::vector<Resource> resources;
  /// The elements of all three signatures.
  std::vector<Element> elements;
  /// The fields of the runtime data that are read, by their names in docs/bindings.md.
  std::vector<llvm::StringRef> runtimeData;
  /// Filled in by the compiler, since DXIL no longer has them.
  std::vector<SpecializationConstant> specializationConstants;
};

Reflection reflect(ShaderOp shader);

llvm::json::Value toJSON(const Reflection &reflection);

} // namespace tepui::dxil

#endif
