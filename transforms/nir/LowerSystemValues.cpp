// Derives system values from those that a target has.

#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;

namespace tepui::nir {

/// Word `i` of the mask of the lanes below `lane`.
static Value getLanesBelow(Builder &b, Value lane, unsigned i) {
  Value word = b.select(b.ult(lane, 32 * (i + 1)), b.inot(b.ishl(~0u, lane)), ~0u);
  return i ? b.select(b.ult(lane, 32 * i), 0, word) : word;
}

static Value getSubgroupMask(Builder &b, SystemValue kind, unsigned knownSize) {
  Value lane = b.systemValue(SystemValue::SubgroupLane);
  bool isUpper = kind == SystemValue::SubgroupGeMask || kind == SystemValue::SubgroupGtMask;
  bool cutsAfter = kind == SystemValue::SubgroupLeMask || kind == SystemValue::SubgroupGtMask;
  return b.map(4, [&](unsigned i) {
    if (knownSize && 32 * i >= knownSize)
      return b.i32(0);
    if (kind == SystemValue::SubgroupEqMask)
      return b.select(b.ieq(b.ushr(lane, 5), i), b.ishl(1, lane), 0);
    Value below = getLanesBelow(b, cutsAfter ? b.iadd(lane, 1) : lane, i);
    return isUpper ? b.ixor(getLanesBelow(b, b.systemValue(SystemValue::SubgroupSize), i), below)
                   : below;
  });
}

/// Gives null for a value that comes from no other.
static Value derive(Builder &b, SystemValue kind, ShaderOp shader) {
  using V = SystemValue;
  auto get = [&](V other) { return b.systemValue(other); };
  switch (kind) {
  case V::VertexIndex:
    return b.iadd(get(V::VertexIndexZeroBase), get(V::FirstVertex));
  case V::InstanceIndex:
    return b.iadd(get(V::InstanceIndexZeroBase), get(V::BaseInstance));
  case V::WorkgroupId:
    return b.iadd(get(V::WorkgroupIdZeroBase), get(V::BaseWorkgroup));
  case V::BaseVertex:
    return b.select(get(V::IsIndexed), get(V::FirstVertex), 0);
  case V::GlobalSize:
    return b.imul(get(V::NumWorkgroups), get(V::WorkgroupSize));
  case V::GlobalId: {
    Value id = b.iadd(b.imul(get(V::WorkgroupId), get(V::WorkgroupSize)), get(V::LocalId));
    return shader.getStage() == Stage::Kernel ? b.iadd(id, get(V::GlobalOffset)) : id;
  }
  case V::LocalIndex: {
    Value id = get(V::LocalId), size = get(V::WorkgroupSize), index;
    for (unsigned i : {2, 1, 0}) {
      Value length = b.extract(size, i);
      if (getConstant(length) != 1)
        index = index ? b.iadd(b.imul(index, length), b.extract(id, i)) : b.extract(id, i);
    }
    return index ? index : b.i32(0);
  }
  default:
    return kind >= V::SubgroupEqMask ? getSubgroupMask(b, kind, shader.getSubgroupSize()) : nullptr;
  }
}

void populateLowerSystemValuesPatterns(RewritePatternSet &patterns, EnumSet<SystemValue> derived,
                                       EnumSet<SystemValue> zero) {
  addLowering<SystemValueOp>(patterns, [=](Builder &b, SystemValueOp op) -> Value {
    SystemValue kind = op.getKind();
    if (zero.contains(kind))
      return b.constant(op.getType(), 0);
    if (getWidth(op.getType()) == 64)
      return resize(b, b.systemValue(kind), 64);
    auto shader = op->getParentOfType<ShaderOp>();
    if (!shader)
      return nullptr;
    if (kind == SystemValue::WorkgroupSize && shader.getGroupSizeAttr())
      return b.map(3, [&](unsigned i) { return b.i32(shader.getGroupSizeAttr()[i]); });
    if (kind == SystemValue::SubgroupSize && shader.getSubgroupSize())
      return b.i32(shader.getSubgroupSize());
    return derived.contains(kind) ? derive(b, kind, shader) : nullptr;
  });
}

} // namespace tepui::nir
