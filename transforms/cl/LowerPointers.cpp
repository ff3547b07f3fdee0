// The patterns that make each pointer an offset and an owner, and its arithmetic 32 bits wide.

#include "tepui/transforms/cl/Objects.h"
#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Expansion.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::opencl {

static constexpr nir::Modes kModes = {Mode::Function,   Mode::Private, Mode::Shared,
                                      Mode::Global,     Mode::Generic, Mode::Constant,
                                      Mode::KernelInput};

Value makePointer(nir::Builder &b, Type type, Value offset, Value owner) {
  return b.make<nir::PtrCastOp>(type, nir::join(b, b.getInt(64), {offset, owner}));
}

static nir::Pair splitPointer(nir::Builder &b, Value pointer) {
  return nir::split(b, b.make<nir::PtrCastOp>(b.getInt(64), pointer));
}

Value isInSpace(nir::Builder &b, Value owner, Space space) {
  return space == Space::Global ? b.ige(owner, 0)
                                : b.ieq(b.ushr(owner, kSpaceShift), uint32_t(space));
}

// ptr_is shared p -> owner(p) >> 29 == local
static Value lowerTest(nir::Builder &b, nir::PtrIsOp op) {
  return isInSpace(b, splitPointer(b, op.getPointer()).high,
                   op.getMode() == Mode::Global   ? Space::Global
                   : op.getMode() == Mode::Shared ? Space::Local
                                                  : Space::Private);
}

// Indices are computed in `size_t`, and only their low word matters:
// trunc(a + b) -> trunc(a) + trunc(b);  trunc(extend(a)) -> a;  trunc(a << 32 >> 30) -> trunc(a) <<
// 2
static Value narrow(nir::Builder &b, nir::AluOp op) {
  auto wide = op.getOperand(0).getDefiningOp<nir::AluOp>();
  if (!wide || !op.getType().isInteger(32) || !wide.getType().isInteger(64) ||
      op.getFlags() != nir::AluFlags::None || wide.getFlags() != nir::AluFlags::None)
    return nullptr;
  auto low = [&](Value x) { return nir::resize(b, x, 32); };
  auto getCount = [](nir::AluOp shift) {
    return nir::getConstant(shift.getOperand(1)).value_or(64);
  };
  Value first = wide.getOperand(0);
  switch (wide.getOpcode()) {
  case Alu::IAdd:
  case Alu::ISub:
  case Alu::IMul:
  case Alu::IAnd:
  case Alu::IOr:
  case Alu::IXor:
    first = low(first);
    return b.apply(wide.getOpcode(), {first, low(wide.getOperand(1))});
  case Alu::INeg:
  case Alu::INot:
    return b.apply(wide.getOpcode(), {low(first)});
  case Alu::IShl:
    return getCount(wide) < 32 ? b.ishl(low(first), wide.getOperand(1)) : nullptr;
  case Alu::IShr:
  case Alu::UShr: {
    nir::AluOp raised = nir::matchAlu(first, Alu::IShl);
    if (!raised || getCount(wide) > 32 || getCount(raised) - getCount(wide) >= 32 ||
        getCount(raised) >= 64)
      return nullptr;
    return b.ishl(low(raised.getOperand(0)), getCount(raised) - getCount(wide));
  }
  case Alu::I2I:
  case Alu::U2U:
    return b.convert(wide.getOpcode(), op.getType(), first);
  case Alu::Bitcast:
    return first.getType() == nir::getVectorType(op.getType(), 2) ? b.extract(first, 0) : nullptr;
  default:
    return nullptr;
  }
}

// u2u(ids)[0] -> u2u(ids[0]), so that `narrow` sees it
static Value extractExtended(nir::Builder &b, nir::ExtractOp op) {
  nir::AluOp wide = nir::matchAlu(op.getSource(), Alu::U2U);
  if (!wide || !op.getType().isInteger(64) || wide.getFlags() != nir::AluFlags::None)
    return nullptr;
  return nir::resize(b, b.extract(wide.getOperand(0), op.getIndex()), 64);
}

void populateLowerPointersPatterns(RewritePatternSet &patterns) {
  // The two words merge apart, so that an owner that does not change is seen not to.
  nir::MergeLowering merges;
  merges.getTypes = [](Type type) {
    auto pointer = dyn_cast<nir::PointerType>(type);
    return SmallVector<Type>(pointer && kModes.contains(pointer.getMode()) ? 2 : 0,
                             pointer ? IntegerType::get(type.getContext(), 32) : Type());
  };
  merges.split = [](nir::Builder &b, Value pointer) -> SmallVector<Value> {
    if (pointer.getDefiningOp<nir::UndefOp>())
      return SmallVector<Value>(2, b.undef(b.getInt(32)));
    auto [offset, owner] = splitPointer(b, pointer);
    return {offset, owner};
  };
  merges.join = [](nir::Builder &b, Type type, ValueRange words) {
    return makePointer(b, type, words[0], words[1]);
  };
  nir::populateMergePatterns(patterns, merges);

  nir::populateLowerMemcpyPatterns(patterns);
  nir::populateLowerExplicitIoPatterns(patterns, kModes, nir::AddressFormat::IndexOffset);
  nir::populateLowerSystemValuesPatterns(patterns, {});
  nir::addLowering<nir::PtrIsOp>(patterns, lowerTest);
  nir::addLowering<nir::ExtractOp>(patterns, extractExtended);
  for (Alu opcode : {Alu::U2U, Alu::I2I})
    nir::addLowering(patterns, opcode, narrow);
}

} // namespace tepui::opencl
