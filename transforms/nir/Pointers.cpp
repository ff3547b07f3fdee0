// What the lowerings of variables share: their uses, and code that goes through whole objects.

#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Size.h"

using namespace mlir;

namespace tepui::nir {

static bool hasIndirectIndex(DerefOp op) {
  Type type = op.getBase().getType().getPointee();
  for (Value index : op.getIndices()) {
    std::optional<uint64_t> known = getConstant(index);
    if (!known)
      return !isa<VectorType>(type);
    type = getElementType(type, *known);
  }
  return false;
}

VariableUses::VariableUses(VarOp var) {
  for (size_t next = 0; next <= derefs.size(); ++next) {
    for (OpOperand &use : next ? derefs[next - 1]->getUses() : var->getUses()) {
      Operation *user = use.getOwner();
      if (auto step = dyn_cast<DerefOp>(user)) {
        derefs.push_back(step);
        isIndirect |= hasIndirectIndex(step);
        continue;
      }
      accesses.push_back(user);
      bool isFirst = use.getOperandNumber() == 0;
      auto copy = dyn_cast<CopyOp>(user);
      bool isWholeCopy = copy && !copy.getSize();
      bool reads = isa<LoadOp, AtomicOp, InterpolateOp>(user) || (isWholeCopy && !isFirst);
      bool writes = isFirst && (isa<StoreOp, AtomicOp>(user) || isWholeCopy);
      isRead |= reads;
      isWritten |= writes;
      isInterpolated |= isa<InterpolateOp>(user);
      escapes |= !reads && !writes;
    }
  }
}

void setMode(ArrayRef<DerefOp> derefs, Mode mode) {
  for (DerefOp op : derefs)
    op.getResult().setType(PointerType::get(op.getType().getPointee(), mode));
}

Value deref(Builder &b, Value pointer, ArrayRef<Value> path, Access access) {
  if (path.empty())
    return pointer;
  Type type = getPointerType(pointer).getPointee();
  for (Value index : path)
    type = getElementType(type, getConstant(index).value_or(0));
  return b.make<DerefOp>(PointerType::get(type, getPointerType(pointer).getMode()), pointer, path,
                         access);
}

void breakIf(Builder &b, Value condition, ValueRange results) {
  auto test = IfOp::create(b.rewriter, b.loc, TypeRange(), condition);
  OpBuilder::InsertionGuard guard(b.rewriter);
  b.rewriter.setInsertionPointToEnd(test.getThen());
  BreakOp::create(b.rewriter, b.loc, results, 1u);
  b.rewriter.setInsertionPointToEnd(test.getElse());
  YieldOp::create(b.rewriter, b.loc, ValueRange());
}

Value buildOpenLoop(Builder &b, TypeRange result, ValueRange inits, LoopStep step) {
  auto loop = LoopOp::create(b.rewriter, b.loc, result, inits);
  OpBuilder::InsertionGuard guard(b.rewriter);
  b.rewriter.setInsertionPointToEnd(loop.getBody());
  YieldOp::create(b.rewriter, b.loc, step(loop.getBody()->getArguments()));
  for (Type type : inits.getTypes())
    loop.getContinue()->addArgument(type, b.loc);
  b.rewriter.setInsertionPointToEnd(loop.getContinue());
  YieldOp::create(b.rewriter, b.loc, loop.getContinue()->getArguments());
  return result.empty() ? Value() : loop.getResult(0);
}

void buildLoop(Builder &b, Value first, Value limit, Builder::Operand step,
               function_ref<void(Value)> body) {
  buildOpenLoop(b, {}, first, [&](ValueRange index) {
    breakIf(b, b.uge(index[0], limit));
    body(index[0]);
    return SmallVector<Value, 2>{b.iadd(index[0], step)};
  });
}

static void visitLeaves(Builder &b, Type type, SmallVectorImpl<Value> &path,
                        function_ref<void(ArrayRef<Value>, Type)> visit, uint64_t maxUnrolled) {
  if (!isa<ArrayType, MatrixType, StructType>(type))
    return visit(path, type);
  auto visitElement = [&](Value index) {
    path.push_back(index);
    visitLeaves(b, getElementType(type, getConstant(index).value_or(0)), path, visit, maxUnrolled);
    path.pop_back();
  };
  uint32_t count = getNumElements(type);
  uint64_t scalars = isa<ArrayType>(type) ? countScalars(type) : 1;
  if (isa<ArrayType>(type) && count > 1 && scalars > maxUnrolled)
    return buildLoop(b, b.i32(0), b.i32(count), 1, visitElement);
  // The walk may come to these ops only later, and all take memory until then.
  uint64_t steps = 4 * kStepsPerOp + path.size();
  for (uint32_t i = 0; i < count && scalars && spend(b.rewriter, steps); ++i)
    visitElement(b.i32(i));
}

void forEachLeaf(Builder &b, Type type, function_ref<void(ArrayRef<Value>, Type)> visit,
                 uint64_t maxUnrolled) {
  SmallVector<Value> path;
  visitLeaves(b, type, path, visit, maxUnrolled);
}

void copyObject(Builder &b, Value target, Value source) {
  forEachLeaf(b, getPointerType(source).getPointee(), [&](ArrayRef<Value> path, Type) {
    Value value = load(b, deref(b, source, path));
    store(b, deref(b, target, path), value);
  });
}

} // namespace tepui::nir
