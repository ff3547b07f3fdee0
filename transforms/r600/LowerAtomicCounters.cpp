// Puts OpenGL's atomic counters into the global data share.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Atomic;

namespace tepui::r600 {

/// The hardware has registers that load and save so many.
static constexpr uint32_t kCounters = 12;

static CounterRange getRange(nir::VarOp var) {
  auto orZero = [](uint32_t number) { return number == nir::kNone ? 0 : number; };
  return {orZero(var.getBinding()), orZero(var.getOffset()),
          uint32_t(std::min<uint64_t>(nir::countScalars(var.getPointee()), kCounters + 1))};
}

/// A counter's `location` becomes its number in the hardware.
LogicalResult placeCounters(ArrayRef<nir::ShaderOp> shaders, uint32_t first) {
  SmallVector<nir::VarOp> counters;
  for (nir::ShaderOp shader : shaders)
    for (nir::VarOp var : shader.getOps<nir::VarOp>())
      if (var.getMode() == nir::Mode::AtomicCounter && !var.use_empty() &&
          var.getLocation() == nir::kNone)
        counters.push_back(var);
  llvm::sort(counters, [](nir::VarOp a, nir::VarOp b) {
    return std::tuple(getRange(a).binding, getRange(a).offset, getRange(a).count) <
           std::tuple(getRange(b).binding, getRange(b).offset, getRange(b).count);
  });
  // Counters that overlap in their buffer do so in the hardware.
  CounterRange run{nir::kNone, 0, 0, first};
  for (nir::VarOp var : counters) {
    CounterRange range = getRange(var);
    if (range.binding != run.binding || (range.offset - run.offset) / 4 > run.count)
      run = {range.binding, range.offset, 0, run.first + run.count};
    range.first = run.first + (range.offset - run.offset) / 4;
    run.count = std::max(run.count, range.first - run.first + range.count);
    if (!range.count || uint64_t(run.first) + run.count > kCounters)
      return emitError(var.getLoc(), "R600 chips have only ") << kCounters << " atomic counters";
    var.setLocation(range.first);
    auto add = [&](Metadata &metadata) { return metadata.counters.push_back(range), success(); };
    if (failed(describe(var->getParentOfType<nir::ShaderOp>(), add)))
      return failure();
  }
  return success();
}

// atomic iadd counters[i], x -> GDS_ADD_RET(i, x) on the first of the counters
// The conversion makes the index an index register or an address, as the chip needs.
static Value update(nir::Builder &b, Operation *op, Atomic kind, Value pointer, ValueRange data) {
  using O = FetchOpcode;
  // By nir::Atomic: with the old value, and without.
  static constexpr std::pair<O, O> kOpcodes[] = {{O::GDS_READ_RET, O::GDS_READ_RET},
                                                 {O::GDS_XCHG_RET, O::GDS_WRITE},
                                                 {O::GDS_XCHG_RET, O::GDS_WRITE},
                                                 {O::GDS_CMP_XCHG_RET, O::GDS_CMP_STORE},
                                                 {O::GDS_ADD_RET, O::GDS_ADD},
                                                 {O::GDS_MIN_INT_RET, O::GDS_MIN_INT},
                                                 {O::GDS_MAX_INT_RET, O::GDS_MAX_INT},
                                                 {O::GDS_MIN_UINT_RET, O::GDS_MIN_UINT},
                                                 {O::GDS_MAX_UINT_RET, O::GDS_MAX_UINT},
                                                 {O::GDS_AND_RET, O::GDS_AND},
                                                 {O::GDS_OR_RET, O::GDS_OR},
                                                 {O::GDS_XOR_RET, O::GDS_XOR}};
  auto type = cast<nir::PointerType>(pointer.getType());
  Type word = type.getPointee();
  if (type.getMode() != nir::Mode::AtomicCounter || !word.isInteger(32) || kind > Atomic::Ixor)
    return nullptr;
  nir::Path path(pointer);
  auto var = path.root.getDefiningOp<nir::VarOp>();
  if (!var || var.getLocation() == nir::kNone || nir::stripArrays(var.getPointee()) != word)
    return nullptr;
  Value index = b.i32(0);
  Type element = var.getPointee();
  for (Value step : path.indices) {
    element = nir::getElementType(element);
    index = b.iadd(index, b.imul(b.convert(nir::Alu::I2I, word, step), nir::countScalars(element)));
  }
  // The expected value comes before the new one.
  Args args = {b.umin(index, getRange(var).count - 1)};
  llvm::append_range(args, llvm::reverse(data));
  bool returns = !op->use_empty() || kind == Atomic::Load;
  Instruction fetch(returns ? kOpcodes[unsigned(kind)].first : kOpcodes[unsigned(kind)].second);
  fetch.resource = var.getLocation(), fetch.mask = returns;
  if (returns)
    return emit<FetchOp>(b, fetch, word, args);
  emit<FetchOp>(b, fetch, {}, args);
  return b.undef(word);
}

void populateLowerAtomicCountersPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::AtomicOp>(patterns, [](nir::Builder &b, nir::AtomicOp op) {
    return update(b, op, op.getKind(), op.getPointer(), op.getData());
  });
  nir::addLowering<nir::LoadOp>(patterns, [](nir::Builder &b, nir::LoadOp op) {
    return update(b, op, Atomic::Load, op.getPointer(), {});
  });
}

} // namespace tepui::r600
