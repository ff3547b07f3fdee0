// Wraps an expression in a shader. Each argument, and then the result, has a buffer with one row
// for each invocation.

#include "tepui/test/execution/checker/Formula.h"

#include "tepui/execution/generator/Random.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;

namespace tepui::execution {

constexpr uint32_t kGroupSize = 64, kMostEdgeRows = 1408, kRandomRows = 256;

/// A boolean is a word in memory.
static nir::Shape getStoredShape(Type type) {
  nir::Shape shape = nir::getShape(type);
  return {uint8_t(shape.width == 1 ? 32 : shape.width), shape.count, shape.isFloat};
}

static uint32_t getStride(nir::Shape shape) {
  return std::max(llvm::bit_ceil(shape.width / 8u * shape.count), 4u);
}

static size_t locate(nir::Shape shape, size_t row, unsigned component) {
  return row * getStride(shape) + component * shape.width / 8;
}

static uint64_t read(const Bytes &buffer, nir::Shape shape, size_t row, unsigned component) {
  uint64_t bits = 0;
  std::memcpy(&bits, &buffer[locate(shape, row, component)], shape.width / 8);
  return bits;
}

static OwningOpRef<ModuleOp> buildShader(MLIRContext &context, const Formula &formula,
                                         int32_t groupSize, Type &resultType) {
  OpBuilder b(&context);
  Location loc = b.getUnknownLoc();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  b.setInsertionPointToEnd(module->getBody());
  auto shader = nir::ShaderOp::create(b, loc, "main", nir::Stage::Compute);
  shader.setGroupSize(ArrayRef{groupSize, 1, 1});
  shader.setFlags(nir::ShaderFlags::DenormPreserve);
  b.setInsertionPointToEnd(shader.getBody());

  Type i32 = b.getI32Type();
  Value zero = nir::ConstOp::create(b, loc, i32, 0);
  Value id = nir::SystemValueOp::create(b, loc, nir::SystemValue::GlobalId);
  id = nir::ExtractOp::create(b, loc, i32, id, 0);
  uint32_t binding = 0;
  auto getStored = [&](Type type) {
    return nir::getWidth(type) == 1 ? nir::getVectorType(i32, nir::getNumComponents(type)) : type;
  };
  auto addBuffer = [&](Type type) -> Value {
    Type array = nir::ArrayType::get(type, 0, getStride(nir::getShape(type)));
    auto variable =
        nir::VarOp::create(b, loc, nir::StructType::get(&context, {array}, {0}), nir::Mode::Ssbo);
    variable.setSet(0);
    variable.setBinding(binding++);
    return nir::DerefOp::create(b, loc, nir::PointerType::get(type, nir::Mode::Ssbo), variable,
                                ValueRange{zero, id});
  };
  auto arguments = llvm::map_to_vector(formula.arguments, [&](Type type) -> Value {
    Value value = nir::LoadOp::create(b, loc, getStored(type), addBuffer(getStored(type)));
    return value.getType() == type
               ? value
               : nir::AluOp::create(b, loc, nir::Alu::INe, type, ValueRange{value, zero});
  });
  Value result = formula.build(b, arguments);
  resultType = result.getType();
  if (getStored(resultType) != resultType)
    result = nir::AluOp::create(b, loc, nir::Alu::U2U, getStored(resultType), result);
  nir::StoreOp::create(b, loc, addBuffer(result.getType()), result);
  nir::ReturnOp::create(b, loc, ValueRange());
  return module;
}

static bool isModest(uint64_t bits, nir::Shape shape) {
  double size = shape.isFloat ? std::fabs(nir::decodeFloat(bits, shape.width)) : 0;
  return size == 0 || (size >= 0x1p-4 && size <= 8);
}

uint64_t pickValue(Random &random, nir::Shape scalar, bool isExact) {
  while (true)
    if (uint64_t bits = random.scalar(scalar); isExact || isModest(bits, scalar))
      return bits;
}

/// Every combination of edge values if there are few enough, else some of them; then random rows.
static void fillArguments(const Formula &formula, Random &random, Experiment &experiment) {
  std::vector<std::vector<uint64_t>> edges;
  uint64_t combinations = 1;
  for (Type type : formula.arguments) {
    nir::Shape shape = nir::getShape(type);
    edges.push_back(getEdgeValues(shape));
    llvm::erase_if(edges.back(),
                   [&](uint64_t bits) { return !formula.isExact && !isModest(bits, shape); });
    combinations *= edges.back().size();
  }
  uint32_t edgeRows = std::min<uint64_t>(combinations, kMostEdgeRows);
  experiment.groups = llvm::divideCeil(edgeRows + kRandomRows, kGroupSize);
  uint32_t rows = experiment.groups * kGroupSize;

  uint64_t period = 1;
  for (auto [type, values] : llvm::zip(formula.arguments, edges)) {
    nir::Shape shape = nir::getShape(type), stored = getStoredShape(type);
    Bytes &buffer = experiment.buffers.emplace_back(size_t(rows) * getStride(stored));
    for (uint32_t row = 0; row < rows; ++row) {
      for (unsigned i = 0; i < shape.count; ++i) {
        uint64_t bits = combinations == edgeRows && !i ? values[row / period % values.size()]
                                                       : random.pick(values);
        if (row >= edgeRows)
          bits = pickValue(random, shape, formula.isExact);
        std::memcpy(&buffer[locate(stored, row, i)], &bits, stored.width / 8);
      }
    }
    period *= values.size();
  }
}

static bool agree(uint64_t expected, uint64_t actual, nir::Shape shape, bool isExact,
                  double period) {
  if (expected == actual || !shape.isFloat)
    return expected == actual;
  double a = nir::decodeFloat(expected, shape.width), b = nir::decodeFloat(actual, shape.width);
  if (isExact)
    return std::isnan(a) && std::isnan(b);
  double tolerance = shape.width == 16 ? 0x1p-6 : shape.width == 32 ? 0x1p-14 : 0x1p-44;
  return !std::isfinite(a) ||
         std::min(std::fabs(a - b), std::fabs(std::fabs(a - b) - std::fabs(period))) <=
             tolerance * std::max(std::fabs(a), 1.0);
}

static bool hasSubnormal(ArrayRef<Bytes> buffers, ArrayRef<nir::Shape> shapes, size_t row) {
  for (auto [buffer, shape] : llvm::zip(buffers, shapes))
    for (unsigned i = 0; i < shape.count && shape.isFloat && shape.width == 32; ++i)
      if (std::fpclassify(float(nir::decodeFloat(read(buffer, shape, row, i), 32))) == FP_SUBNORMAL)
        return true;
  return false;
}

static std::string printRow(const Bytes &buffer, nir::Shape shape, size_t row) {
  auto printed =
      llvm::map_to_vector(llvm::seq<unsigned>(shape.count), [&](unsigned i) -> std::string {
        uint64_t bits = read(buffer, shape, row, i);
        if (!shape.isFloat)
          return llvm::formatv("{0:x}", bits);
        return llvm::formatv("{0:e} ({1:x})", nir::decodeFloat(bits, shape.width), bits);
      });
  return llvm::join(printed, " ");
}

Outcome check(Harness &harness, MLIRContext &context, const Formula &formula, uint64_t seed) {
  Type resultType;
  OwningOpRef<ModuleOp> module = buildShader(context, formula, kGroupSize, resultType), single;
  bool flushes = !harness.chip.empty();
  if (flushes)
    cast<nir::ShaderOp>(module->getBody()->back()).setFlags(nir::ShaderFlags::None);
  auto shapes = llvm::map_to_vector(formula.arguments, getStoredShape);
  nir::Shape result = shapes.emplace_back(getStoredShape(resultType));

  Random random(seed);
  Experiment experiment;
  fillArguments(formula, random, experiment);
  size_t rows = size_t(experiment.groups) * kGroupSize;
  experiment.buffers.emplace_back(rows * getStride(result));

  // The interpreter says whether anything was undefined, so a doubtful row runs alone.
  std::vector<bool> isUndefined(rows);
  auto runAlone = [&](size_t row) {
    if (!single)
      single = buildShader(context, formula, 1, resultType);
    Experiment alone;
    for (auto [buffer, shape] : llvm::zip(experiment.buffers, shapes))
      alone.buffers.push_back(ArrayRef(buffer).slice(locate(shape, row, 0), getStride(shape)));
    std::string undefined;
    return isUndefined[row] =
               run(*single, alone, alone.buffers, undefined).passed() && !undefined.empty();
  };
  experiment.compare = [&](const std::vector<Bytes> &expected, const std::vector<Bytes> &actual) {
    for (size_t row = 0; row < rows; ++row) {
      bool same = llvm::all_of(llvm::seq<unsigned>(result.count), [&](unsigned i) {
        double period = formula.isRemainder
                            ? nir::decodeFloat(read(expected[1], result, row, i), result.width)
                            : 0;
        return agree(read(expected.back(), result, row, i), read(actual.back(), result, row, i),
                     result, formula.isExact, period);
      });
      if (same || (flushes && hasSubnormal(expected, shapes, row)) || isUndefined[row] ||
          runAlone(row))
        continue;
      std::string text;
      for (auto [buffer, shape] : llvm::drop_end(llvm::zip(expected, shapes)))
        text += (text.empty() ? "" : ", ") + printRow(buffer, shape, row);
      return Outcome::fail(text + " gives " + printRow(actual.back(), result, row) + ", not " +
                           printRow(expected.back(), result, row));
    }
    return Outcome::pass();
  };
  return harness.check(*module, experiment);
}

} // namespace tepui::execution
