// Converts between a direction and a place on a face of a cube.

#ifndef TEPUI_EXECUTION_TEXELS_CUBE_H
#define TEPUI_EXECUTION_TEXELS_CUBE_H

#include <array>

namespace tepui::execution {

struct CubePoint {
  unsigned face;
  /// s, t and the length along the major axis, by which the first two are not yet divided.
  std::array<float, 3> place;
};

CubePoint projectOnCube(const std::array<float, 3> &direction);
std::array<float, 3> getDirection(const CubePoint &point);

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_TEXELS_CUBE_H
