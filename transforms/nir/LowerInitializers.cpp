// Turns the initial values of variables into stores.

#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {

/// A pointer is given by its address. Handles have no constants.
static void storeBits(Builder &b, Value pointer, Type type, const uint64_t *bits) {
  if (isNumeric(type))
    store(b, pointer, b.constants(type, bits));
  else if (isa<PointerType>(type))
    store(b, pointer, b.make<PtrCastOp>(type, b.constant(b.getInt(64), *bits)));
}

static void clear(Builder &b, Value pointer) {
  static constexpr uint64_t kZeros[kMaxComponents] = {};
  forEachLeaf(b, getPointerType(pointer).getPointee(), [&](ArrayRef<Value> path, Type type) {
    storeBits(b, deref(b, pointer, path), type, kZeros);
  });
}

static void initialize(Builder &b, VarOp var) {
  if (!var.getInit() || llvm::all_of(*var.getInit(), [](int64_t bits) { return bits == 0; }))
    return clear(b, var);
  const auto *bits = reinterpret_cast<const uint64_t *>(var.getInit()->data());
  auto storeNext = [&](ArrayRef<Value> path, Type type) {
    storeBits(b, deref(b, var, path), type, bits);
    bits += getNumComponents(type);
  };
  forEachLeaf(b, var.getPointee(), storeNext, /*maxUnrolled=*/UINT64_MAX);
}

static void inFirstInvocation(Builder &b, function_ref<void()> build) {
  b.ifElse(b.ieq(b.systemValue(SystemValue::LocalIndex), 0), {}, [&] {
    build();
    return Value();
  });
}

/// The invocations of the group take turns at the elements of each outermost nest of arrays.
static void clearTogether(Builder &b, Value pointer) {
  Type type = getPointerType(pointer).getPointee();
  if (isa<StructType>(type)) {
    for (uint32_t i = 0; i < getNumElements(type); ++i)
      clearTogether(b, deref(b, pointer, b.i32(i)));
    return;
  }
  if (!isa<ArrayType>(type))
    return inFirstInvocation(b, [&] { clear(b, pointer); });

  SmallVector<uint32_t> lengths;
  for (; isa<ArrayType>(type); type = getElementType(type))
    lengths.push_back(getNumElements(type));
  Value size = b.systemValue(SystemValue::WorkgroupSize);
  Value step = b.imul(b.imul(b.extract(size, 0), b.extract(size, 1)), b.extract(size, 2));
  Value first = b.systemValue(SystemValue::LocalIndex);
  buildLoop(b, first, b.i32(llvm::product_of(lengths)), step, [&](Value index) {
    SmallVector<Value> path(lengths.size());
    for (size_t i = lengths.size(); --i; index = b.udiv(index, lengths[i]))
      path[i] = b.umod(index, lengths[i]);
    path[0] = index;
    clear(b, deref(b, pointer, path));
  });
}

namespace {
struct LowerInitializers : OpRewritePattern<VarOp> {
  LowerInitializers(MLIRContext *context, Modes modes, bool keepTables)
      : OpRewritePattern(context), modes(modes), keepTables(keepTables) {}

  bool needsStores(VarOp var) const {
    if (!var.isInitialized() || !modes.contains(var.getMode()) || isReadOnly(var.getMode()))
      return false;
    if (var.getMode() == Mode::Output || var.use_empty())
      return var.getMode() == Mode::Output;
    if (!keepTables || var.getMode() == Mode::Shared)
      return true;
    VariableUses uses(var);
    return uses.isWritten || uses.escapes;
  }

  /// Takes all the variables that are declared together, so that they share a barrier.
  LogicalResult matchAndRewrite(VarOp first, PatternRewriter &rewriter) const override {
    if (!needsStores(first))
      return failure();
    SmallVector<VarOp> vars;
    Operation *end = first;
    for (; isa<VarOp, ConstOp>(end); end = end->getNextNode())
      if (auto var = dyn_cast<VarOp>(end); var && needsStores(var))
        vars.push_back(var);

    rewriter.setInsertionPoint(end);
    Builder b(rewriter, first);
    bool isTessControl = first->getParentOfType<ShaderOp>().getStage() == Stage::TessControl;
    Memories shared = Memories::None;
    for (VarOp var : vars) {
      if (var.getMode() == Mode::Shared) {
        shared |= Memories::Shared;
        if (var.getInit())
          inFirstInvocation(b, [&] { initialize(b, var); });
        else
          clearTogether(b, var);
      } else if (var.getMode() == Mode::Output && isTessControl) {
        shared |= initializeControlOutput(b, var);
      } else {
        initialize(b, var);
      }
      rewriter.modifyOpInPlace(var, [&] {
        var.removeInitAttr();
        var.setFlags(bitEnumClear(var.getFlags(), VarFlags::Zeroed));
      });
    }
    if (shared != Memories::None)
      b.make<BarrierOp>(Scope::Workgroup, Scope::Workgroup, shared);
    return success();
  }

  /// An invocation may write only its own vertex. The first one sets what belongs to the patch.
  static Memories initializeControlOutput(Builder &b, VarOp var) {
    Value id = b.systemValue(SystemValue::InvocationId);
    if (!var.has(VarFlags::PerVertex)) {
      b.ifElse(b.ieq(id, 0), {}, [&] {
        initialize(b, var);
        return Value();
      });
    } else if (!var.getInit()) {
      clear(b, deref(b, var, id));
    } else {
      auto table = VarOp::create(b.rewriter, b.loc, var.getPointee(), Mode::Private);
      table.setInitAttr(var.getInitAttr());
      copyObject(b, deref(b, var, id), deref(b, table, id));
    }
    return var.has(VarFlags::PerVertex) ? Memories::None : Memories::Output;
  }

  Modes modes;
  bool keepTables;
};
} // namespace

void populateLowerInitializersPatterns(RewritePatternSet &patterns, Modes modes, bool keepTables) {
  patterns.add<LowerInitializers>(patterns.getContext(), modes, keepTables);
}

} // namespace tepui::nir
