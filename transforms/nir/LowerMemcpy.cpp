// Turns copies into loads and stores.

#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// One side of a copy of bytes.
class Bytes {
public:
  Bytes(Builder &b, Value pointer, uint32_t given)
      : align(std::max(given, 1u)), b(b), pointer(pointer) {
    // A copy may state no alignment, but a variable has that of its first scalar.
    while (auto cast = pointer.getDefiningOp<PtrCastOp>())
      pointer = cast.getSource();
    if (auto var = pointer.getDefiningOp<VarOp>(); var && !given) {
      Type first = var.getPointee();
      while (Type element = getElementType(first))
        first = element;
      align = isScalar(first) ? std::clamp(getWidth(first) / 8, 1u, 4u) : 1;
    }
  }

  /// Points to the `type` at `index * stride` bytes.
  Value at(Type type, Value index, uint32_t stride) const {
    auto typed = PointerType::get(type, getPointerType(pointer).getMode());
    Value base = pointer.getType() == typed ? pointer : b.make<PtrCastOp>(typed, pointer);
    return getConstant(index) == 0 ? base : b.make<PtrOffsetOp>(typed, base, index, stride);
  }

  uint32_t align;

private:
  Builder &b;
  Value pointer;
};

} // namespace

/// Calls `body` on the numbers from `first` to below `limit`, in a loop unless they are few.
static void repeat(Builder &b, Value first, Value limit, function_ref<void(Value)> body) {
  constexpr uint64_t kMaxUnrolled = 32;
  std::optional<uint64_t> from = getConstant(first), to = getConstant(limit);
  if (!from || !to || *to - *from > kMaxUnrolled)
    return buildLoop(b, first, limit, 1, body);
  for (uint64_t i = *from; i < *to; ++i)
    body(b.constant(first.getType(), i));
}

// copy(target, source, n) -> n / 4 words, and then n % 4 bytes
static void copyBytes(Builder &b, CopyOp op) {
  Bytes target(b, op.getTarget(), op.getAlign()), source(b, op.getSource(), op.getAlign());
  auto copyUnits = [&](uint32_t unit, Value first, Value limit) {
    repeat(b, first, limit, [&](Value i) {
      Value value = load(b, source.at(b.getInt(8 * unit), i, unit), std::min(source.align, unit));
      store(b, target.at(value.getType(), i, unit), value, std::min(target.align, unit));
    });
  };
  Value size = op.getSize();
  copyUnits(4, b.constant(size.getType(), 0), b.ushr(size, 2));
  copyUnits(1, b.iand(size, -4), size);
}

static bool lowerCopy(Builder &b, CopyOp op) {
  // No one value holds an image and a sampler.
  if (isa<SampledImageType>(stripArrays(op.getSource().getType().getPointee())))
    return false;
  if (op.getSize())
    copyBytes(b, op);
  else if (op.getTarget() != op.getSource())
    copyObject(b, op.getTarget(), op.getSource());
  return true;
}

void populateLowerMemcpyPatterns(RewritePatternSet &patterns) {
  addLowering<CopyOp>(patterns, lowerCopy);
}

} // namespace tepui::nir
