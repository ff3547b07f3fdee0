// The texture and image units of a .shader_test, and the commands that fill them.

#ifndef TEPUI_EXECUTION_SCRIPTS_OPENGLTEXTURES_H
#define TEPUI_EXECUTION_SCRIPTS_OPENGLTEXTURES_H

#include "tepui/execution/scripts/Allowance.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tepui::execution {

using Color = std::array<float, 4>;

Color readColor(Line &line);

/// Gives each texel of a level a colour, the same in every layer.
void paint(Image &image, uint32_t level, llvm::function_ref<Color(uint32_t x, uint32_t y)> color);

class OpenGlTextures {
public:
  OpenGlTextures(Resources &resources, Allowance &allowance)
      : resources(resources), allowance(allowance) {}

  /// Each of these reads the rest of its command.
  Outcome texture(Line &line);
  Outcome parameter(Line &line);
  Outcome image(Line &line);

  std::map<uint32_t, Descriptor> textureUnits, imageUnits;

private:
  /// Binds a new texture, with nearest filters and clamped coordinates, to the current unit.
  Image &create(Image image);
  Sampler &sampler() { return resources.samplers[textureUnits[unit].sampler]; }

  Resources &resources;
  Allowance &allowance;
  uint32_t unit = 0;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_SCRIPTS_OPENGLTEXTURES_H
