// Rewrites GLSL of any OpenGL version into GLSL 4.50 that glslang takes for Vulkan.

#ifndef TEPUI_EXECUTION_SCRIPTS_OPENGLSOURCE_H
#define TEPUI_EXECUTION_SCRIPTS_OPENGLSOURCE_H

#include "tepui/execution/Executor.h"

#include "llvm/ADT/StringSet.h"

namespace tepui::execution {

/// What replaces gl_ in the name of a built-in variable that only OpenGL has.
constexpr llvm::StringLiteral kCompatibilityPrefix = "opengl_";

struct RewriteOptions {
  Stage stage;
  /// Whether the stage feeds the rasteriser, and so must move depth from [-w, w] to [0, w].
  bool setsPosition = false;
  /// The uniforms that the script sets. Any other that has an initialiser becomes a variable.
  const llvm::StringSet<> &assignedUniforms;
};

Outcome rewriteOpenGlSource(llvm::StringRef source, const RewriteOptions &options,
                            std::string &result);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_OPENGLSOURCE_H
