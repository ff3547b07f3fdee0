// Reads the arguments of piglit's OpenCL program tests, and checks results against them.

#include "tepui/execution/scripts/ProgramArgument.h"

#include "tepui/transforms/cl/Launch.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <random>

using llvm::StringRef;

namespace tepui::execution {

/// Takes a name such as `uchar4` from the front of `word`.
static std::optional<DataType> readType(StringRef &word) {
  constexpr std::pair<llvm::StringLiteral, Scalar> kScalars[] = {{"char", {Scalar::SInt, 1}},
                                                                 {"uchar", {Scalar::UInt, 1}},
                                                                 {"short", {Scalar::SInt, 2}},
                                                                 {"ushort", {Scalar::UInt, 2}},
                                                                 {"int", kInt32},
                                                                 {"uint", kUInt32},
                                                                 {"long", {Scalar::SInt, 8}},
                                                                 {"ulong", {Scalar::UInt, 8}},
                                                                 {"half", {Scalar::Float, 2}},
                                                                 {"float", kFloat32},
                                                                 {"double", kFloat64}};
  for (auto [name, scalar] : kScalars) {
    if (!word.consume_front(name))
      continue;
    DataType type{scalar};
    if (!word.consumeInteger(10, type.rows) &&
        !llvm::is_contained({2u, 3u, 4u, 8u, 16u}, type.rows))
      break;
    return type;
  }
  return std::nullopt;
}

/// Numbers are as in C: 010 is octal, and 0x10 is sixteen even for a float.
static std::optional<uint64_t> parseNumber(StringRef word, Scalar type) {
  if (double real; type.isFloat())
    return !word.empty() && llvm::to_float(word, real) ? std::optional(type.fromDouble(real))
                                                       : std::nullopt;
  bool isNegative = word.consume_front("-");
  word.consume_front("+");
  uint64_t bits;
  if (word.getAsInteger(0, bits))
    return std::nullopt;
  return isNegative ? -bits : bits;
}

/// With no `elements` given, there are as many as the numbers make.
Outcome ProgramArgument::readValues(Line &line, size_t elements, Allowance &allowance) {
  isNull = line.accept("NULL") || line.accept("null");
  bool isRandom = line.accept("random"), repeats = line.accept("repeat");
  std::vector<uint64_t> values;
  for (; std::optional<uint64_t> bits = parseNumber(line.peek(), type.scalar); line.word())
    values.push_back(*bits);
  size_t count = elements ? elements * type.rows : values.size();
  if (isNull || isRandom ? !values.empty() : values.empty() || (!repeats && values.size() != count))
    return line.unsupported();
  TEPUI_TRY(allowance.resize(line, bytes, type.offsetOf(llvm::alignTo(count, type.rows))));
  std::minstd_rand random(index + 1);
  for (size_t n = 0; n < count && !isNull; ++n)
    type.scalar.store(isRandom ? type.scalar.fromDouble(random() % 128) : values[n % values.size()],
                      &bytes[type.offsetOf(n)]);
  return Outcome::pass();
}

void ProgramArgument::readImage(Line &line) {
  line.expect("image_type");
  unsigned shape = line.choice({"1d", "2d", "3d", "1d_array", "2d_array"});
  image.dimensions = shape % 3 + 1;
  for (unsigned i = 0; i < image.dimensions; ++i) {
    line.expect(std::array{"image_width", "image_height", "image_depth"}[i]);
    image.size[i] = line.integer(1 << 14);
  }
  if (shape >= 3) {
    line.expect("image_array_size");
    image.layers = line.integer(1 << 11);
  }
  line.expect("image_channel_order");
  StringRef order = line.word();
  line.expect("image_channel_data_type");
  auto [numeric, width] = line.word().split("_INT");
  if (numeric.ends_with("FLOAT"))
    width = numeric == "FLOAT" ? "32" : "16";
  std::string name;
  for (char channel : order)
    name += channel + width.str();
  name += numeric.ends_with("FLOAT")    ? "_SFLOAT"
          : numeric.ends_with("SIGNED") ? "_" + numeric.take_front().str() + "INT"
                                        : "_" + numeric.str();
  std::optional<Format> format = findFormat(name);
  image.format = format.value_or(image.format);
  if (!format || bytes.empty() || llvm::is_contained(image.size, 0u) ||
      image.levelOffset(1) != bytes.size())
    line.reject();
}

void ProgramArgument::readSampler(Line &line) {
  line.expect("normalized_coords");
  sampler = line.choice({"0", "1", "false", "true"}) % 2;
  line.expect("addressing_mode");
  sampler |= 2 * line.choice({"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"});
  line.expect("filter_mode");
  sampler |= line.choice({"NEAREST", "LINEAR"}) ? opencl::kFilterLinear : opencl::kFilterNearest;
}

Outcome ProgramArgument::read(Line &rest, Allowance &allowance) {
  line = rest;
  index = rest.integer();
  kind = rest.accept("buffer")    ? Buffer
         : rest.accept("image")   ? Image
         : rest.accept("sampler") ? Sampler
                                  : Value;
  if (kind == Sampler) {
    readSampler(rest);
    return rest.end();
  }
  StringRef word = rest.word();
  std::optional<DataType> named = readType(word);
  uint32_t elements = kind == Value;
  if (!named || (kind == Buffer ? !word.consume_front("[") || !word.consume_back("]") ||
                                      word.getAsInteger(10, elements) || !elements
                                : !word.empty()))
    return rest.unsupported();
  type = *named;
  TEPUI_TRY(readValues(rest, elements, allowance));
  if (kind == Image)
    readImage(rest);
  if (rest.accept("tolerance")) {
    tolerance = kFloat64.toDouble(rest.number(kFloat64));
    isInUlps = rest.accept("ulp");
  }
  return rest.end();
}

bool ProgramArgument::agrees(uint64_t actual, uint64_t expected) const {
  Scalar scalar = type.scalar;
  if (!scalar.isFloat()) {
    // Flipping the sign orders signed numbers as unsigned ones.
    uint64_t sign = uint64_t(scalar.kind == Scalar::SInt) << (8 * scalar.bytes - 1);
    return double(llvm::AbsoluteDifference(actual ^ sign, expected ^ sign)) <= tolerance;
  }
  double a = scalar.toDouble(actual), e = scalar.toDouble(expected);
  if (a == e || !std::isfinite(a) || !std::isfinite(e))
    return a == e || (std::isnan(a) && std::isnan(e));
  double ulp = std::fabs(scalar.toDouble(expected ^ 1) - e);
  return std::fabs(a - e) <= tolerance * (isInUlps ? ulp : 1);
}

Outcome ProgramArgument::check(const Bytes &actual, std::set<std::string> &differences) const {
  if (actual.size() < bytes.size())
    return line.fail("the result is larger than its argument");
  constexpr size_t kMaxDifferences = 4096;
  Outcome first;
  for (size_t n = 0; type.offsetOf(n) < bytes.size(); ++n) {
    uint64_t found = type.scalar.load(&actual[type.offsetOf(n)]);
    uint64_t expected = type.scalar.load(&bytes[type.offsetOf(n)]);
    if (agrees(found, expected))
      continue;
    std::string is = type.scalar.print(found), shouldBe = type.scalar.print(expected);
    if (differences.size() >= kMaxDifferences && !first.passed())
      break;
    differences.insert(is + " for " + shouldBe);
    if (first.passed())
      first = line.fail(llvm::formatv("number {0} is {1}, expected {2}", n, is, shouldBe));
  }
  return first;
}

} // namespace tepui::execution
