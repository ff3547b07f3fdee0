// Runs a trial and reads its outputs.

#include "tepui/execution/compare/Results.h"

#include "tepui/execution/texels/Texel.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::formatv;

namespace tepui::execution {

bool agree(const Value &a, const Value &b, double share) {
  if (a.bits == b.bits || !a.scalar.isFloat())
    return a.bits == b.bits;
  double x = a.scalar.toDouble(a.bits), y = a.scalar.toDouble(b.bits);
  if (!std::isfinite(x) || !std::isfinite(y))
    return std::isnan(x) && std::isnan(y);
  double larger = std::max(std::fabs(x), std::fabs(y));
  return std::fabs(x - y) <= share * (0x1p-10 * larger + 0x1p-14) + a.step * std::max(larger, 1.0);
}

static float getStep(Scalar scalar) { return scalar.isFloat() && scalar.bytes == 2 ? 0x1p-10f : 0; }

static float getStep(Format format, unsigned channel) {
  const FormatInfo &info = getInfo(format);
  int bits = info.bits[channel];
  if (info.isInteger() || bits == 0 || bits == 32)
    return 0;
  if (info.numeric == Numeric::UNorm || info.numeric == Numeric::SNorm)
    return 1.0f / ((1 << (bits - (info.numeric == Numeric::SNorm))) - 1);
  // Every small float has five bits of exponent.
  return std::ldexp(1.0f, 5 + (info.numeric == Numeric::Float) - bits);
}

static void append(const Output &output, const void *record, const void *before,
                   std::vector<Value> &values) {
  for (auto [offset, scalar] : output.fields) {
    uint64_t bits = scalar.load(static_cast<const uint8_t *>(record) + offset);
    values.push_back({bits, scalar,
                      bits != scalar.load(static_cast<const uint8_t *>(before) + offset),
                      getStep(scalar)});
  }
}

/// One executor keeps a half in the low bits of its word, and another widens it to a float, whose
/// high bits are zero only if all are.
static void narrowHalves(const Output &output, std::vector<Vertex> &vertices) {
  for (auto [offset, scalar] : output.fields) {
    for (Vertex &vertex : vertices) {
      uint8_t *word = reinterpret_cast<uint8_t *>(&vertex) + offset;
      if (scalar.isFloat() && scalar.bytes == 2 && kUInt32.load(word) >> 16)
        kUInt32.store(toHalf(kFloat32.toDouble(kUInt32.load(word))), word);
    }
  }
}

/// Drops repeats and orders the rest by a sum, which rounding errors hardly move.
static void sortVertices(const Output &output, std::vector<Vertex> &vertices) {
  std::map<double, Vertex> sorted;
  for (const Vertex &vertex : vertices) {
    double sum = 0, weight = 1;
    for (auto [offset, scalar] : output.fields) {
      double value =
          scalar.toDouble(scalar.load(reinterpret_cast<const uint8_t *>(&vertex) + offset));
      sum += std::isfinite(value) ? (weight += 0.37) * std::atan(value) : 0;
    }
    sorted.emplace(sum, vertex);
  }
  vertices.clear();
  llvm::append_range(vertices, llvm::make_second_range(sorted));
}

Outcome runTrial(const Trial &trial, Program &program, bool reverseOrder, Results &results) {
  Resources resources = trial.resources;
  std::vector<Vertex> vertices;
  Draw draw = trial.draw;
  draw.reverseOrder = reverseOrder;
  if (!trial.outputs.empty() && trial.outputs.back().kind == Output::Vertices)
    draw.captured = &vertices;
  TEPUI_TRY(trial.groups ? program.dispatch({draw, *trial.groups}, resources)
                         : program.draw(draw, resources));

  results.clear();
  for (const Output &output : trial.outputs) {
    std::vector<Value> &values = results.emplace_back();
    if (output.kind == Output::Buffer) {
      append(output, resources.buffers[output.id].data(), trial.resources.buffers[output.id].data(),
             values);
    } else if (output.kind == Output::Texels) {
      const Image &image = resources.images[output.id];
      for (size_t at = 0; at < image.data.size(); at += getInfo(image.format).bytes()) {
        append(output, decodeTexel(image.format, &image.data[at]).data(),
               decodeTexel(image.format, &trial.resources.images[output.id].data[at]).data(),
               values);
        for (auto [field, value] : llvm::zip(llvm::reverse(output.fields), llvm::reverse(values)))
          value.step = getStep(image.format, field.offset / 4);
      }
    } else {
      narrowHalves(output, vertices);
      if (trial.sortsVertices)
        sortVertices(output, vertices);
      Vertex blank;
      for (const Vertex &vertex : vertices) {
        append(output, &vertex, &blank, values);
        // A zero is a result too, but one that stays zero changes with no seed.
        for (auto [field, value] : llvm::zip(llvm::reverse(output.fields), llvm::reverse(values))) {
          value.isOpen = vertex.unwritten[field.offset / 4];
          value.written = !value.isOpen;
        }
      }
    }
  }
  return Outcome::pass();
}

static std::string describeVertexField(size_t offset) {
  constexpr std::pair<size_t, llvm::StringLiteral> kBuiltIns[] = {
      {offsetof(Vertex, viewport), "viewport"},
      {offsetof(Vertex, layer), "layer"},
      {offsetof(Vertex, cullDistance), "cull distance"},
      {offsetof(Vertex, clipDistance), "clip distance"},
      {offsetof(Vertex, position), "position"}};
  for (auto [start, name] : kBuiltIns)
    if (offset >= start)
      return formatv("{0}[{1}]", name, (offset - start) / 4);
  return formatv("location {0}[{1}]", offset / 16, offset / 4 % 4);
}

std::string describe(const Trial &trial, const Output &output, size_t index) {
  size_t record = index / output.fields.size(),
         offset = output.fields[index % output.fields.size()].offset;
  if (output.kind == Output::Buffer)
    return formatv("{0}, byte {1}", output.name, offset);
  if (output.kind == Output::Vertices)
    return formatv("{0} {1}, {2}", output.name, record, describeVertexField(offset));
  uint32_t width = trial.resources.images[output.id].size[0];
  return formatv("{0}, texel ({1}, {2}).{3}", output.name, record % width, record / width,
                 "rgba"[offset / 4]);
}

} // namespace tepui::execution
