// Follows "Tessellation" in the Vulkan specification, with the domain's origin at the upper left.
// Where it leaves a choice (the order of primitives, the diagonals, the place of the two short
// segments of fractional spacing), drivers differ from this and from each other.

#include "tepui/execution/pipeline/Tessellator.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tepui::execution {
namespace {

constexpr float kMaxLevel = 64;

using Point = std::array<double, 2>;
/// The indices of the points along a line.
using Path = std::vector<uint32_t>;
/// The ends of the segments of an edge, from 0 to 1.
using Division = std::vector<double>;

Division divide(float level, TessellationMode::Spacing spacing) {
  bool odd = spacing == TessellationMode::FractionalOdd,
       even = spacing == TessellationMode::FractionalEven;
  level = std::fmin(std::fmax(level, even ? 2.0f : 1.0f), odd ? kMaxLevel - 1 : kMaxLevel);
  auto count = unsigned(std::ceil(level));
  count += (odd && count % 2 == 0) || (even && count % 2 == 1);
  // The first and the last segment are the short ones.
  double full = 1.0 / (odd || even ? level : float(count)), end = (1 - full * (count - 2.0)) / 2;
  Division division(count + 1, 1);
  division[0] = 0;
  for (unsigned i = 1; i < count; ++i)
    division[i] = end + full * (i - 1);
  return division;
}

class Tessellator {
public:
  Tessellator(const TessellationMode &mode, const Record &patch) : mode(mode), patch(patch) {}

  void isolines();
  void triangles();
  void quads();

  Tessellation result;

private:
  Division outer(unsigned i) const {
    return divide(asFloat(patch.words[Record::OuterLevel + i]), mode.spacing);
  }
  /// An inner level of 1 counts as a little more, unless all levels are 1.
  Division inner(unsigned i, bool atLeastTwo = true) const {
    float level = asFloat(patch.words[Record::InnerLevel + i]);
    return divide(atLeastTwo ? std::fmax(level, 1.0001f) : level, mode.spacing);
  }
  bool isUndivided(unsigned outerLevels, unsigned innerLevels) const {
    return llvm::all_of(llvm::seq(outerLevels), [&](unsigned i) { return outer(i).size() == 2; }) &&
           llvm::all_of(llvm::seq(innerLevels),
                        [&](unsigned i) { return inner(i, false).size() == 2; });
  }

  uint32_t addPoint(Point point);
  Path addPath(Point from, Point to, llvm::ArrayRef<double> division);
  void addTriangle(uint32_t a, uint32_t b, uint32_t c);
  void stitch(const Path &right, const Path &left);

  const TessellationMode &mode;
  const Record &patch;
  std::map<std::array<float, 3>, uint32_t> pointIndices;
};

} // namespace

uint32_t Tessellator::addPoint(Point point) {
  // On a grid, a point is the same from whichever side it is computed, and u + v + w is exactly 1.
  auto snap = [](double value) { return float(std::round(value * 0x1p20) * 0x1p-20); };
  std::array<float, 3> place = {snap(point[0]), snap(point[1]), 0};
  if (mode.domain == TessellationMode::Triangles)
    place[2] = 1 - place[0] - place[1];
  auto [entry, isNew] = pointIndices.try_emplace(place, result.points.size());
  if (isNew)
    result.points.push_back(place);
  return entry->second;
}

/// The division is stretched to reach from one end to the other.
Path Tessellator::addPath(Point from, Point to, llvm::ArrayRef<double> division) {
  Path path;
  double length = division.back() - division.front();
  for (double at : division) {
    double t = length > 0 ? (at - division.front()) / length : 0;
    path.push_back(addPoint({from[0] + t * (to[0] - from[0]), from[1] + t * (to[1] - from[1])}));
  }
  return path;
}

/// Takes a triangle whose area in (u, v) is positive. With v pointing down, that is clockwise.
void Tessellator::addTriangle(uint32_t a, uint32_t b, uint32_t c) {
  if (!mode.clockwise)
    std::swap(b, c);
  result.indices.insert(result.indices.end(), {a, b, c});
}

/// Fills the band between two paths that run the same way; the sides are those with v pointing up.
void Tessellator::stitch(const Path &right, const Path &left) {
  size_t i = 0, j = 0, rightEnd = right.size() - 1, leftEnd = left.size() - 1;
  while (i < rightEnd || j < leftEnd) {
    if (j == leftEnd || (i < rightEnd && (2 * i + 1) * leftEnd <= (2 * j + 1) * rightEnd)) {
      addTriangle(right[i], right[i + 1], left[j]);
      ++i;
    } else {
      addTriangle(right[i], left[j + 1], left[j]);
      ++j;
    }
  }
}

void Tessellator::isolines() {
  result.verticesPerPrimitive = 2;
  Division lines = divide(asFloat(patch.words[Record::OuterLevel]), TessellationMode::Equal);
  for (double v : llvm::drop_end(lines)) {
    Path path = addPath({0, v}, {1, v}, outer(1));
    for (size_t i = 0; i + 1 < path.size(); ++i)
      result.indices.insert(result.indices.end(), {path[i], path[i + 1]});
  }
}

void Tessellator::triangles() {
  constexpr Point corners[] = {{0, 0}, {1, 0}, {0, 1}};
  constexpr unsigned levelOfSide[] = {1, 2, 0};
  std::array<Path, 3> ring;
  for (unsigned side = 0; side < 3; ++side)
    ring[side] = addPath(corners[side], corners[(side + 1) % 3], outer(levelOfSide[side]));

  Division whole = inner(0);
  llvm::ArrayRef<double> division = whole;
  while (!isUndivided(3, 1) && division.size() > 2) {
    division = division.drop_front().drop_back();
    // The corners of a ring lie on the perpendiculars through the ends of its division.
    double inset = 2 * division.front();
    auto corner = [&](unsigned i) {
      Point point = corners[i % 3];
      for (double &coordinate : point)
        coordinate += inset * (1.0 / 3 - coordinate);
      return point;
    };
    for (unsigned side = 0; side < 3; ++side) {
      Path next = addPath(corner(side), corner(side + 1), division);
      stitch(ring[side], next);
      ring[side] = std::move(next);
    }
  }
  if (ring[0].size() == 2)
    addTriangle(ring[0][0], ring[1][0], ring[2][0]);
}

void Tessellator::quads() {
  constexpr Point corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
  std::array<Path, 4> sides;
  for (unsigned side = 0; side < 4; ++side)
    sides[side] = addPath(corners[side], corners[(side + 1) % 4], outer((side + 1) % 4));
  if (isUndivided(4, 2)) {
    stitch(sides[0], {sides[3][0], sides[2][0]});
    return;
  }

  Division wholeU = inner(0), wholeV = inner(1);
  llvm::ArrayRef<double> us = llvm::ArrayRef(wholeU).drop_front().drop_back();
  std::vector<Path> rows;
  Path left, right;
  for (double v : llvm::ArrayRef(wholeV).drop_front().drop_back()) {
    rows.push_back(addPath({us.front(), v}, {us.back(), v}, us));
    left.insert(left.begin(), rows.back().front());
    right.push_back(rows.back().back());
  }
  stitch(sides[0], rows.front());
  stitch(sides[1], right);
  stitch(sides[2], Path(rows.back().rbegin(), rows.back().rend()));
  stitch(sides[3], left);
  for (size_t i = 0; i + 1 < rows.size(); ++i)
    stitch(rows[i], rows[i + 1]);
}

Tessellation tessellate(const TessellationMode &mode, const Record &patch) {
  Tessellator tessellator(mode, patch);
  Tessellation &result = tessellator.result;
  // The domains are numbered by how many outer levels they have, less one.
  bool discarded = llvm::any_of(llvm::seq(mode.domain + 1u), [&](unsigned i) {
    return !(asFloat(patch.words[Record::OuterLevel + i]) > 0);
  });
  if (mode.domain == TessellationMode::Isolines)
    tessellator.isolines();
  else if (mode.domain == TessellationMode::Triangles)
    tessellator.triangles();
  else
    tessellator.quads();
  if (discarded)
    result = {{}, result.verticesPerPrimitive};
  if (mode.points) {
    result.verticesPerPrimitive = 1;
    result.indices.clear();
    llvm::append_range(result.indices, llvm::seq<uint32_t>(result.points.size()));
  }
  return std::move(result);
}

} // namespace tepui::execution
