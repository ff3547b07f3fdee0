// Reads the collective functions of a kernel's work-groups and sub-groups.

#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;
using tepui::nir::Combine;
using tepui::nir::SystemValue;

namespace tepui::spirv {

/// The largest work-group of any target.
static constexpr uint32_t kMaxItems = 1024;

Value countWorkItems(nir::Builder &b) {
  Value size = b.systemValue(SystemValue::WorkgroupSize), count = b.extract(size, 0);
  for (unsigned i : {1, 2})
    count = b.imul(count, b.extract(size, i));
  return count;
}

namespace {
/// Local memory with a place for each work-item.
struct Exchange {
  void wait() {
    b.make<nir::BarrierOp>(nir::Scope::Workgroup, nir::Scope::Workgroup, nir::Memories::Shared);
  }
  /// The first barrier lets the others finish reading what was there.
  void publish(Value value) {
    wait();
    nir::store(b, nir::deref(b, places, self), value);
    wait();
  }
  Value read(Value item) { return nir::load(b, nir::deref(b, places, item)); }
  /// What the work-item `distance` before this one published, or `otherwise`.
  Value readEarlier(Value distance, Value otherwise) {
    Value exists = b.uge(self, distance);
    return b.select(exists, read(b.select(exists, b.isub(self, distance), 0)), otherwise);
  }

  /// Hillis and Steele's, which takes a step for each bit of the group's size.
  Value scan(nir::ScanOp op) {
    Value count = countWorkItems(b), identity = b.constant(op.getType(), op.getIdentity());
    Value inclusive =
        nir::buildOpenLoop(b, op.getType(), {b.i32(1), op.getValue()}, [&](ValueRange carried) {
          publish(carried[1]);
          nir::breakIf(b, b.uge(carried[0], count), carried[1]);
          Value combined = b.apply(op.getOpcode(), {readEarlier(carried[0], identity), carried[1]});
          return SmallVector<Value, 2>{b.ishl(carried[0], 1), combined};
        });
    return op.getKind() == nir::Scan::Inclusive   ? inclusive
           : op.getKind() == nir::Scan::Exclusive ? readEarlier(b.i32(1), identity)
                                                  : read(b.isub(count, 1));
  }

  nir::Builder &b;
  Value places, self;
};
} // namespace

/// One array serves all functions on a type.
Value Reader::getExchange(Type type) {
  Value &places = program->exchanges[type];
  if (!places) {
    OpBuilder builder(program->readers[0]->globalsEnd);
    places = nir::VarOp::create(builder, b.loc,
                                nir::ArrayType::get(type, kMaxItems, nir::getWidth(type) / 8),
                                nir::Mode::Shared);
  }
  return places;
}

/// Gives null for an instruction that is not one of these.
Value Reader::readGroupFunction(Instruction in) {
  // In the order of the opcodes from OpGroupIAdd.
  static constexpr Combine kCombines[] = {Combine::Iadd, Combine::Fadd, Combine::Fmin,
                                          Combine::Umin, Combine::Imin, Combine::Fmax,
                                          Combine::Umax, Combine::Imax};
  Op op = in.getOp();
  if (op < Op::OpGroupAll || op > Op::OpGroupSMax)
    return {};
  bool isVote = op <= Op::OpGroupAny, isSubgroup = getScope(in[3]) == nir::Scope::Subgroup;
  Value value = isVote ? b.convert(nir::Alu::U2U, b.getInt(32), getValue(in[4], b.getInt(1)))
                       : getValue(in[op == Op::OpGroupBroadcast ? 4 : 5]);
  Type type = value.getType();
  if (!check(nir::isScalar(type) && !type.isInteger(1), "has an operand of the wrong type"))
    return value;
  auto getPlaces = [&] {
    return Exchange{b, getExchange(type), b.systemValue(SystemValue::LocalIndex)};
  };

  if (op == Op::OpGroupBroadcast) {
    Value id = getWords(in[5], 0), size = b.systemValue(SystemValue::WorkgroupSize), item;
    for (unsigned i = std::min(nir::getNumComponents(id.getType()), 3u); i--;)
      item = item ? b.iadd(b.imul(item, b.extract(size, i)), b.extract(id, i)) : b.extract(id, i);
    if (isSubgroup)
      return b.make<nir::SubgroupOp>(type, nir::Subgroup::Broadcast, ValueRange{value, item});
    Exchange exchange = getPlaces();
    exchange.publish(value);
    return exchange.read(item);
  }
  Combine combine = isVote ? (op == Op::OpGroupAll ? Combine::Iand : Combine::Ior)
                           : kCombines[unsigned(op) - unsigned(Op::OpGroupIAdd)];
  if (!check(nir::isFloat(type) == (combine >= Combine::Fadd) && (isVote || in[4] < 3),
             "cannot work on its operands"))
    return value;
  auto scan =
      nir::ScanOp::create(rewriter, b.loc, type, nir::Scan(isVote ? 0 : in[4]), combine, value);
  Value result = isSubgroup ? scan.getResult() : getPlaces().scan(scan);
  if (!isSubgroup)
    scan.erase();
  return isVote ? b.ine(result, 0) : result;
}

} // namespace tepui::spirv
