// The vertex arrays of a .shader_test.

#ifndef TEPUI_EXECUTION_SCRIPTS_OPENGLVERTICES_H
#define TEPUI_EXECUTION_SCRIPTS_OPENGLVERTICES_H

#include "tepui/execution/scripts/Languages.h"
#include "tepui/execution/scripts/Line.h"
#include "tepui/execution/spirv/Module.h"

namespace tepui::execution {

/// The location of a vertex shader's input, by its name in the source.
std::optional<uint32_t> findAttribute(const spirv::Module &vertexShader, llvm::StringRef name);

/// Reads a [vertex data] section: a line of `name/type/count` columns, and a line for each vertex.
Outcome readVertexData(Text text, const spirv::Module &vertexShader, Session &session,
                       std::vector<VertexAttribute> &attributes);

/// Gives every input that has no array OpenGL's default, (0, 0, 0, 1).
Outcome addDefaultAttributes(const spirv::Module &vertexShader, Session &session,
                             std::vector<VertexAttribute> &attributes);

/// An array of four floats for each vertex, or one value for all of them.
VertexAttribute makeAttribute(uint32_t location, llvm::ArrayRef<float> values, Session &session);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_OPENGLVERTICES_H
