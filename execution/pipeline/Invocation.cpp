// Access to a stage's inputs and outputs, and their interpolation.

#include "tepui/execution/pipeline/Invocation.h"

#include "tepui/execution/texels/Texel.h"

namespace tepui::execution {

uint32_t Invocation::loadInput(uint32_t vertex, uint32_t word, Narrow narrow) const {
  if (vertex >= inputs.size() || word >= Record::Size)
    return 0;
  uint32_t value = inputs[vertex]->words[word];
  if (narrow == Narrow::Float16 && inputsAreAttributes)
    return toHalf(asFloat(value));
  return narrow == Narrow::No ? value : uint16_t(value);
}

uint32_t Invocation::loadOutput(uint32_t vertex, uint32_t word) const {
  return vertex < outputs.size() && word < Record::Size ? outputs[vertex].words[word] : 0;
}

void Invocation::storeOutput(uint32_t vertex, uint32_t word, uint32_t value, Narrow narrow) {
  if (vertex >= outputs.size() || word >= Record::Size)
    return;
  outputs[vertex].words[word] = value;
  outputs[vertex].written.set(word);
  wroteDepth |= word == Record::Depth;
  if (narrow != Narrow::No && word < Record::Position)
    narrowTargets |= 1u << word / 4;
}

void Invocation::emitVertex(uint32_t stream) {
  if (!strips || stream != 0)
    return;
  size_t emitted = 0;
  for (const std::vector<Record> &strip : *strips)
    emitted += strip.size();
  if (emitted < kMaxOutputVertices)
    strips->back().push_back(outputs.front());
}

void Invocation::endPrimitive(uint32_t stream) {
  if (strips && stream == 0 && !strips->back().empty())
    strips->emplace_back();
}

/// The weight of each vertex divided by its w.
static std::array<double, 3> evaluatePlanes(const Primitive &primitive, double x, double y) {
  std::array<double, 3> weights;
  for (unsigned i = 0; i < 3; ++i)
    weights[i] = primitive.planes[i][0] * x + primitive.planes[i][1] * y + primitive.planes[i][2];
  return weights;
}

static float getPosition(const Primitive &primitive, unsigned vertex, unsigned component) {
  return asFloat(primitive.vertices[vertex]->words[Record::Position + component]);
}

std::array<double, 3> Invocation::barycentrics(Interpolation mode, float dx, float dy) const {
  noteVarying();
  std::array<double, 3> weights = evaluatePlanes(*primitive, x + 0.5 + dx, y + 0.5 + dy);
  double w = 1 / (weights[0] + weights[1] + weights[2]);
  for (unsigned i = 0; i < 3; ++i)
    weights[i] *= mode == Interpolation::Linear ? getPosition(*primitive, i, 3) : w;
  return weights;
}

uint32_t Invocation::interpolate(uint32_t word, Interpolation mode, Narrow narrow, float dx,
                                 float dy) const {
  std::array<uint32_t, 3> values;
  for (unsigned i = 0; i < 3; ++i)
    values[i] = loadInput(i, word, narrow);
  if (mode == Interpolation::Flat || (values[0] == values[1] && values[0] == values[2]))
    return values[0];
  std::array<double, 3> weights = barycentrics(mode, dx, dy);
  double sum = 0;
  for (unsigned i = 0; i < 3; ++i)
    sum += weights[i] * (narrow == Narrow::No ? asFloat(values[i]) : fromHalf(values[i]));
  return narrow == Narrow::No ? asWord(float(sum)) : toHalf(sum);
}

float Invocation::fragCoord(unsigned component) const {
  noteVarying();
  if (component < 2)
    return float(component ? y : x) + 0.5f;
  std::array<double, 3> weights = evaluatePlanes(*primitive, x + 0.5, y + 0.5);
  double sum = 0;
  for (unsigned i = 0; i < 3; ++i)
    sum += weights[i] * (component == 2 ? getPosition(*primitive, i, 2) : 1);
  return float(sum);
}

} // namespace tepui::execution
