// Joins accesses to neighbouring values of a storage buffer, since one call moves up to four.
//
// These patterns erase an op before the one that they match, so they suit a sweep from the end.

#include "tepui/conversions/nir_to_dxil/Emitter.h"
#include "tepui/transforms/nir/Driver.h"

using namespace mlir;

namespace tepui::dxil {
namespace {

/// How many ops to look back over.
constexpr unsigned kWindow = 48;

/// The bytes that an access covers, counted from its offset.
struct Span {
  template <typename Op>
  Span(Op op, Type type)
      : buffer(op.getBuffer()), offset(op.getOffset()), scalar(nir::getScalarType(type)),
        count(nir::getNumComponents(type)), begin(op.getBase()),
        end(begin + count * nir::getWidth(scalar) / 8),
        isPlain(op.getMode() == nir::Mode::Ssbo &&
                !bitEnumContainsAny(op.getAccess(), nir::Access::Volatile)) {}
  explicit Span(nir::LoadMemOp op) : Span(op, op.getType()) {}
  explicit Span(nir::StoreMemOp op) : Span(op, op.getValue().getType()) {}

  bool isBeside(const Span &other) const {
    return other.isPlain && buffer == other.buffer && offset == other.offset;
  }
  bool isApartFrom(const Span &other) const {
    return isBeside(other) && (end <= other.begin || other.end <= begin);
  }
  bool canJoin(const Span &other) const {
    return isBeside(other) && scalar == other.scalar && count + other.count <= 4 &&
           (end == other.begin || other.end == begin);
  }

  Value buffer, offset;
  Type scalar;
  unsigned count;
  uint64_t begin, end;
  bool isPlain;
};

bool isArrayAccess(Operation *op) { return isa<nir::LoadOp, nir::StoreOp>(op); }

/// The nearest earlier access that can join `op`, if all that lies between keeps out of the way.
template <typename Op>
Op findNeighbour(Op op, function_ref<bool(Operation *)> canPass) {
  Span span(op);
  Operation *earlier = span.isPlain ? op->getPrevNode() : nullptr;
  for (unsigned i = 0; earlier && i < kWindow; ++i, earlier = earlier->getPrevNode()) {
    if (auto other = dyn_cast<Op>(earlier); other && span.canJoin(Span(other)))
      return other;
    if (!canPass(earlier))
      break;
  }
  return nullptr;
}

/// load [n]; ...; load [n + 4] -> one load, where the first was
LogicalResult joinLoads(nir::LoadMemOp op, Emitter &e) {
  nir::LoadMemOp first = findNeighbour(op, [&](Operation *between) {
    auto store = dyn_cast<nir::StoreMemOp>(between);
    return store ? Span(op).isApartFrom(Span(store))
                 : isArrayAccess(between) || nir::getEffect(between) != nir::Effect::Write;
  });
  if (!first)
    return failure();
  Span early(first), late(op);
  e.rewriter.setInsertionPoint(first);
  nir::LoadMemOp::Properties properties = (early.begin < late.begin ? first : op).getProperties();
  Value joined = e.create<nir::LoadMemOp>(
      properties, nir::getVectorType(early.scalar, early.count + late.count), op->getOperands());
  for (auto [part, skipped] : {std::pair(first, early.begin < late.begin ? 0 : late.count),
                               {op, early.begin < late.begin ? early.count : 0}}) {
    Emitter emitter(e.rewriter, part);
    (void)emitter.replace(
        [&, skipped = skipped](unsigned i) { return emitter.getComponent(joined, skipped + i); });
  }
  return success();
}

/// store [n]; ...; store [n + 4] -> one store, where the second was
LogicalResult joinStores(nir::StoreMemOp op, Emitter &e) {
  SmallVector<Span, 4> passed;
  nir::StoreMemOp first = findNeighbour(op, [&](Operation *between) {
    if (auto store = dyn_cast<nir::StoreMemOp>(between))
      passed.emplace_back(store);
    else if (auto load = dyn_cast<nir::LoadMemOp>(between);
             load && load.getMode() == nir::Mode::Ssbo)
      passed.emplace_back(load);
    else
      return isArrayAccess(between) || nir::getEffect(between) == nir::Effect::None;
    return true;
  });
  if (!first ||
      !llvm::all_of(passed, [&](const Span &span) { return Span(first).isApartFrom(span); }))
    return failure();
  auto [low, high] = first.getBase() < op.getBase() ? std::pair(first, op) : std::pair(op, first);
  SmallVector<Value, 4> components;
  for (Value value : {low.getValue(), high.getValue()})
    for (unsigned i = 0; i < nir::getNumComponents(value.getType()); ++i)
      components.push_back(e.getComponent(value, i));
  Value joined = e.create<nir::VecOp>(
      {0}, nir::getVectorType(components[0].getType(), components.size()), components);
  e.create<nir::StoreMemOp>(low.getProperties(), {}, {op.getOffset(), joined, op.getBuffer()});
  e.rewriter.eraseOp(first);
  return e.erase();
}

} // namespace

void populateCombinePatterns(RewritePatternSet &patterns) {
  addConversion<joinLoads>(patterns, /*benefit=*/2);
  addConversion<joinStores>(patterns, /*benefit=*/2);
}

} // namespace tepui::dxil
