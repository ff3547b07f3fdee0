// Builds the subroutine that loads a vertex shader's attributes. See docs/r600-stages.md.

#ifndef TEPUI_TARGETS_R600_FETCHSHADER_H
#define TEPUI_TARGETS_R600_FETCHSHADER_H

#include "tepui/dialects/r600/isa/Options.h"
#include "tepui/targets/r600/Program.h"

namespace tepui::r600 {

/// The fetch resource of vertex buffer 0. From Evergreen on, fetch shaders have their own.
inline unsigned getFirstVertexBuffer(const Chip &chip) {
  return chip.isEvergreenOrLater() ? 0 : 160;
}

/// Needs no compiler, so a driver can call it whenever the layout changes.
llvm::Expected<Program> buildFetchShader(llvm::ArrayRef<Attribute> attributes,
                                         llvm::ArrayRef<VertexElement> layout, const Chip &chip);

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_FETCHSHADER_H
