// The layout of scripts' data, and the relations that they can expect of it.

#include "tepui/execution/scripts/Data.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using llvm::StringRef;

namespace tepui::execution {

size_t DataType::offsetOf(size_t n) const {
  size_t stride = llvm::alignTo(llvm::PowerOf2Ceil(rows) * scalar.bytes, std140 ? 16 : 1);
  return n / rows * stride + n % rows * scalar.bytes;
}

DataType readGlslType(Line &line) {
  constexpr struct {
    llvm::StringLiteral name, prefix;
    Scalar scalar;
  } kTypes[] = {
      {"float", "", kFloat32},
      {"double", "d", kFloat64},
      {"float16_t", "f16", {Scalar::Float, 2}},
      {"int", "i", kInt32},
      {"uint", "u", kUInt32},
      {"int8_t", "i8", {Scalar::SInt, 1}},
      {"uint8_t", "u8", {Scalar::UInt, 1}},
      {"int16_t", "i16", {Scalar::SInt, 2}},
      {"uint16_t", "u16", {Scalar::UInt, 2}},
      {"int64_t", "i64", {Scalar::SInt, 8}},
      {"uint64_t", "u64", {Scalar::UInt, 8}},
      {"int64", "i64", {Scalar::SInt, 8}},
  };
  StringRef name = line.word();
  for (const auto &type : kTypes) {
    StringRef shape = name;
    if (name == type.name)
      return {type.scalar};
    if (!shape.consume_front(type.prefix))
      continue;
    bool isMatrix = shape.consume_front("mat");
    if ((!isMatrix && !shape.consume_front("vec")) || shape.empty())
      continue;
    uint32_t columns = shape.front() - '0', rows = shape.back() - '0';
    if (rows - 2 < 3 && columns - 2 < 3)
      return {type.scalar, rows, isMatrix ? columns : 1};
  }
  line.reject();
  return {};
}

/// Amber rounds a half towards zero, and its scripts expect what follows from that.
static uint64_t readElement(Line &line, Scalar type) {
  llvm::StringRef text = line.peek();
  uint64_t bits = line.number(type);
  if (!type.isFloat() || type.bytes != 2 || text.contains_insensitive('x'))
    return bits;
  return bits -
         (std::fabs(type.toDouble(bits)) > std::fabs(kFloat32.toDouble(*kFloat32.parse(text))));
}

Outcome storeNumbers(Line &line, const DataType &type, size_t offset, size_t &n, Bytes &buffer,
                     Allowance &allowance) {
  for (; line.atNumber(); ++n) {
    size_t end = offset + type.offsetOf(llvm::alignTo(n + 1, type.count()));
    TEPUI_TRY(allowance.resize(line, buffer, std::max(buffer.size(), end)));
    type.scalar.store(readElement(line, type.scalar), &buffer[offset + type.offsetOf(n)]);
  }
  return Outcome::pass();
}

std::vector<Tolerance> readTolerances(Line &line) {
  std::vector<Tolerance> tolerances;
  while (std::optional<uint64_t> amount = kFloat64.parse(line.peek().rtrim('%')))
    tolerances.push_back(
        {kFloat64.toDouble(*amount), line.word().ends_with("%") || line.accept("%")});
  return tolerances;
}

static bool isEqual(Scalar type, uint64_t actual, uint64_t expected, Tolerance tolerance) {
  if (actual == expected || (!type.isFloat() && tolerance.amount == 0))
    return actual == expected;
  double a = type.toDouble(actual), e = type.toDouble(expected);
  return (std::isnan(a) && std::isnan(e)) ||
         std::fabs(a - e) <= tolerance.amount * (tolerance.percent ? std::fabs(e) / 100 : 1);
}

Outcome checkNumbers(Line &line, const DataType &type, size_t offset,
                     llvm::ArrayRef<Tolerance> tolerances, const Bytes &buffer) {
  const StringRef relations[] = {"==", "!=", "<",  "<=", ">",  ">=", "EQ",
                                 "NE", "LT", "LE", "GT", "GE", "~="};
  unsigned relation = line.choice(relations) % 6;
  std::vector<uint64_t> values = {line.number(type.scalar)};
  while (line.atNumber())
    values.push_back(line.number(type.scalar));
  TEPUI_TRY(line.end());

  for (auto [n, expected] : llvm::enumerate(values)) {
    size_t at = offset + type.offsetOf(n);
    if (at + type.scalar.bytes > buffer.size())
      return line.fail(llvm::formatv("byte {0} is beyond the end of the buffer", at));
    uint64_t actual = type.scalar.load(&buffer[at]);
    // Amber's own default for floats, a millionth of a percent, matters only to doubles.
    bool equal = isEqual(type.scalar, actual, expected,
                         tolerances.empty() ? Tolerance{type.scalar.isFloat() ? 1e-6 : 0, true}
                                            : tolerances[n % type.rows % tolerances.size()]);
    double a = type.scalar.toDouble(actual), e = type.scalar.toDouble(expected);
    const bool holds[] = {equal, !equal, a<e, a <= e, a> e, a >= e};
    if (!holds[relation])
      return line.fail(llvm::formatv("byte {0} holds {1}, expected {2} {3}", at,
                                     type.scalar.print(actual), relations[relation],
                                     type.scalar.print(expected)));
  }
  return Outcome::pass();
}

} // namespace tepui::execution
