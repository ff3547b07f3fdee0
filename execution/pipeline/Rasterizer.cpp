// Coverage comes from the clipped outline, on a grid of 1/256 pixel with the top-left rule.
// Interpolation comes from the unclipped vertices in homogeneous coordinates (Olano and Greer,
// "Triangle Scan Conversion using 2D Homogeneous Coordinates"), so clipping makes no new varyings.

#include "tepui/execution/pipeline/Rasterizer.h"

#include "tepui/execution/texels/Texel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tepui::execution {
namespace {

constexpr int64_t kSubpixels = 256;
/// How many viewports a primitive may span before x and y are clipped.
constexpr double kGuardBand = 64;

struct ClipVertex {
  std::array<double, 4> position;
  /// For a line, how far it lies from the first of the original vertices to the second.
  double along = 0;
};
using Outline = llvm::SmallVector<ClipVertex, 9>;

/// Keeps what is on the positive side of a plane (Sutherland and Hodgman).
Outline clip(const Outline &outline, const std::array<double, 4> &plane, bool closed) {
  auto distance = [&](const ClipVertex &vertex) {
    double sum = 0;
    for (unsigned i = 0; i < 4; ++i)
      sum += plane[i] * vertex.position[i];
    return sum;
  };
  Outline result;
  for (size_t i = 0; i < outline.size(); ++i) {
    const ClipVertex &from = outline[i], &to = outline[(i + 1) % outline.size()];
    double a = distance(from), b = distance(to);
    if (a >= 0)
      result.push_back(from);
    if ((a >= 0) == (b >= 0) || (!closed && i + 1 == outline.size()))
      continue;
    double t = a / (a - b);
    ClipVertex &cut = result.emplace_back(from);
    for (unsigned c = 0; c < 4; ++c)
      cut.position[c] += t * (to.position[c] - from.position[c]);
    cut.along += t * (to.along - from.along);
  }
  return result;
}

class Rasterizer {
public:
  Rasterizer(const Draw &command, Primitive &primitive)
      : command(command), primitive(primitive),
        size{double(command.width), double(command.height)} {}

  void point(const ClipVertex &vertex);
  void line(const ClipVertex &from, const ClipVertex &to);
  bool setUpTriangle(const Outline &original);
  void polygon(const Outline &outline);

  std::vector<Quad> quads;

private:
  double toWindow(const ClipVertex &vertex, unsigned axis) const {
    return (vertex.position[axis] / vertex.position[3] + 1) * size[axis] / 2;
  }
  int64_t snap(const ClipVertex &vertex, unsigned axis) const {
    return std::llrint(toWindow(vertex, axis) * kSubpixels);
  }
  void addPixel(int64_t x, int64_t y) {
    if (x >= 0 && y >= 0 && x < command.width && y < command.height)
      quads.push_back({uint32_t(x & ~1), uint32_t(y & ~1), 1u << (2 * (y & 1) + (x & 1))});
  }

  const Draw &command;
  Primitive &primitive;
  std::array<double, 2> size;
};

/// The first pixel whose centre is at or after a place on the grid.
int64_t firstPixelFrom(int64_t subpixel) {
  return llvm::divideCeilSigned(subpixel - kSubpixels / 2, kSubpixels);
}

} // namespace

void Rasterizer::point(const ClipVertex &vertex) {
  primitive.planes[0] = {0, 0, 1 / vertex.position[3]};
  addPixel(firstPixelFrom(snap(vertex, 0) - kSubpixels / 2),
           firstPixelFrom(snap(vertex, 1) - kSubpixels / 2));
}

/// Draws one pixel for each centre passed along the major axis, as Bresenham's lines do.
void Rasterizer::line(const ClipVertex &from, const ClipVertex &to) {
  std::array<double, 2> start = {toWindow(from, 0), toWindow(from, 1)},
                        delta = {toWindow(to, 0) - start[0], toWindow(to, 1) - start[1]};
  unsigned major = std::fabs(delta[1]) > std::fabs(delta[0]), minor = 1 - major;
  if (delta[major] == 0)
    return;
  // The plane of t, which runs from 0 to 1 between the clipped ends.
  std::array<double, 3> t = {0, 0, -start[major] / delta[major]};
  t[major] = 1 / delta[major];
  for (unsigned c = 0; c < 3; ++c) {
    double first = ((c == 2) - t[c]) / from.position[3], second = t[c] / to.position[3];
    primitive.planes[0][c] = first * (1 - from.along) + second * (1 - to.along);
    primitive.planes[1][c] = first * from.along + second * to.along;
  }
  // The first end is drawn and the last is not.
  int64_t a = snap(from, major), b = snap(to, major);
  int64_t first = std::max<int64_t>(firstPixelFrom(a < b ? a : b + 1), 0);
  int64_t end = std::min(firstPixelFrom(a < b ? b : a + 1), int64_t(size[major]));
  for (int64_t i = first; i < end; ++i) {
    double at = start[minor] + (double(i) + 0.5 - start[major]) * delta[minor] / delta[major];
    int64_t j = firstPixelFrom(std::llrint(at * kSubpixels) - kSubpixels / 2);
    addPixel(major ? j : i, major ? i : j);
  }
}

/// The planes are the inverse of the matrix of the vertices' (x, y, w) in the window.
bool Rasterizer::setUpTriangle(const Outline &original) {
  std::array<std::array<double, 3>, 3> m;
  for (unsigned i = 0; i < 3; ++i) {
    auto [x, y, z, w] = original[i].position;
    m[i] = {(x + w) * size[0] / 2, (y + w) * size[1] / 2, w};
  }
  auto cofactor = [&](unsigned i, unsigned j) {
    const auto &a = m[(i + 1) % 3], &b = m[(i + 2) % 3];
    return a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3];
  };
  double determinant =
      m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
  for (unsigned i = 0; i < 3; ++i)
    for (unsigned j = 0; j < 3; ++j)
      primitive.planes[i][j] = cofactor(i, j) / determinant;
  primitive.frontFacing = (determinant > 0) == command.frontIsClockwise;
  return determinant != 0;
}

void Rasterizer::polygon(const Outline &outline) {
  llvm::SmallVector<std::array<int64_t, 2>, 9> corners;
  int64_t top = INT64_MAX, bottom = INT64_MIN;
  for (const ClipVertex &vertex : outline) {
    corners.push_back({snap(vertex, 0), snap(vertex, 1)});
    top = std::min(top, corners.back()[1]);
    bottom = std::max(bottom, corners.back()[1]);
  }
  // The pixels [left, right) of a row lie between the edges that cross the row's centre.
  auto getSpan = [&](int64_t row) {
    int64_t y = row * kSubpixels + kSubpixels / 2, left = command.width, right = 0;
    for (size_t i = 0; i < corners.size() && row < command.height; ++i) {
      auto a = corners[i], b = corners[(i + 1) % corners.size()];
      if (a[1] > b[1])
        std::swap(a, b);
      if (y < a[1] || y >= b[1])
        continue;
      int64_t x =
          firstPixelFrom(a[0] + llvm::divideCeilSigned((y - a[1]) * (b[0] - a[0]), b[1] - a[1]));
      left = std::min(left, x);
      right = std::max(right, x);
    }
    return std::array{std::max<int64_t>(left, 0), std::min<int64_t>(right, command.width)};
  };
  int64_t end = std::min<int64_t>(firstPixelFrom(bottom), command.height);
  for (int64_t y = std::max<int64_t>(firstPixelFrom(top), 0) & ~1; y < end; y += 2) {
    std::array spans = {getSpan(y), getSpan(y + 1)};
    int64_t right = std::max(spans[0][1], spans[1][1]);
    for (int64_t x = std::min(spans[0][0], spans[1][0]) & ~1; x < right; x += 2) {
      uint32_t mask = 0;
      for (unsigned i = 0; i < 4; ++i)
        mask |= uint32_t(x + i % 2 >= spans[i / 2][0] && x + i % 2 < spans[i / 2][1]) << i;
      if (mask)
        quads.push_back({uint32_t(x), uint32_t(y), mask});
    }
  }
}

std::vector<Quad> rasterize(llvm::ArrayRef<const Record *> vertices, const Draw &command,
                            Primitive &primitive) {
  Outline outline;
  for (auto [i, vertex] : llvm::enumerate(vertices)) {
    ClipVertex &added = outline.emplace_back(ClipVertex{{}, double(i)});
    for (unsigned c = 0; c < 4; ++c)
      if (!std::isfinite(added.position[c] = asFloat(vertex->words[Record::Position + c])))
        return {};
    std::fill(primitive.vertices.begin() + i, primitive.vertices.end(), vertex);
  }
  Rasterizer rasterizer(command, primitive);
  bool isTriangle = vertices.size() == 3;
  if (isTriangle && !rasterizer.setUpTriangle(outline))
    return {};

  constexpr std::array<double, 4> planes[] = {{0, 0, 1, 0},          {0, 0, -1, 1},
                                              {1, 0, 0, kGuardBand}, {-1, 0, 0, kGuardBand},
                                              {0, 1, 0, kGuardBand}, {0, -1, 0, kGuardBand}};
  for (const auto &plane : planes)
    outline = clip(outline, plane, isTriangle);
  if (outline.size() < vertices.size() ||
      llvm::any_of(outline, [](const ClipVertex &vertex) { return vertex.position[3] <= 0; }))
    return {};

  if (isTriangle)
    rasterizer.polygon(outline);
  else if (vertices.size() == 2)
    rasterizer.line(outline.front(), outline.back());
  else
    rasterizer.point(outline.front());
  return std::move(rasterizer.quads);
}

} // namespace tepui::execution
