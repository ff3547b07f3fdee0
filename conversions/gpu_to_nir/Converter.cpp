// Walks a kernel, and keeps what each of its values has become.

#include "tepui/conversions/gpu_to_nir/Converter.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;

namespace tepui::gpu_to_nir {

static constexpr int64_t kMaxVectorElements = 4096;
/// Calls are inlined and vectors taken apart, so a small module can ask for any amount.
static constexpr size_t kMaxOps = 1 << 20;

Converter::Converter(nir::ShaderOp shader, Operation *gpuModule)
    : rewriter(shader.getContext()), pool(shader.getBody()), b(rewriter, shader.getLoc(), &pool),
      shader(shader), symbols(gpuModule) {
  rewriter.setListener(this);
  rewriter.setInsertionPointToEnd(shader.getBody());
  // Constants go before this one, and variables after it.
  lastVariable = b.i32(0).getDefiningOp();
}

InFlightDiagnostic Converter::fail(Location loc) {
  InFlightDiagnostic error = emitError(loc);
  if (std::exchange(failed, true))
    error.abandon();
  return error;
}

bool Converter::spend(uint64_t amount) {
  if ((work += amount) > kMaxOps)
    fail() << "the kernel has over " << kMaxOps << " ops and scalars once its calls are inlined";
  return !failed;
}

Type Converter::getScalarType(Type type) {
  Type scalar = getElementTypeOrSelf(getElementTypeOrSelf(type));
  return scalar.isIndex() ? b.getInt(32) : scalar;
}

bool Converter::checkType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  Type element = memref ? memref.getElementType() : type;
  auto vector = dyn_cast<VectorType>(element);
  if (!nir::isScalar(getScalarType(type)) ||
      (vector ? vector.isScalable() : isa<ShapedType>(element)))
    fail() << "the type " << type << " is not supported";
  else if (memref && !memref.isStrided())
    fail() << "the layout of " << type << " is not strided";
  else if (countElements(element) > kMaxVectorElements)
    fail() << type << " has over " << kMaxVectorElements << " elements";
  return spend(memref ? memref.getRank() : countElements(type) - 1 + getShape(type).size());
}

SmallVector<Type> Converter::flatten(TypeRange types) {
  SmallVector<Type> flat;
  for (Type type : types) {
    if (auto memref = dyn_cast<MemRefType>(type))
      flat.append(1 + 2 * memref.getRank(), b.getInt(32));
    else
      flat.append(countElements(type), getScalarType(type));
  }
  return flat;
}

Values Converter::getAll(ValueRange range) const {
  return llvm::map_to_vector<2>(range, [&](Value value) { return values.lookup(value); });
}

Value Converter::getScalar(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return b.i32(getBits(*this, constant)[0]);
  return get(cast<Value>(value))[0];
}

Scalars Converter::getScalars(ArrayRef<OpFoldResult> range) {
  return llvm::map_to_vector<4>(range, [&](OpFoldResult value) { return getScalar(value); });
}

View Converter::getView(Value memref) {
  auto [scalars, memory] = values.lookup(memref);
  auto type = cast<MemRefType>(memref.getType());
  if (!memory) {
    fail() << "cannot tell which memory this memref is in";
    memory = declare(nir::ArrayType::get(getScalarType(type), 1), nir::Mode::Function);
  }
  ArrayRef<Value> rest = ArrayRef(scalars).drop_front();
  return {memory, scalars[0], Scalars(rest.take_front(type.getRank())),
          Scalars(rest.take_back(type.getRank()))};
}

void Converter::set(Value value, ArrayRef<Value> scalars) { values[value] = {Scalars(scalars)}; }

void Converter::set(Value memref, const View &view) {
  Converted &converted = values[memref] = {{view.offset}, view.memory};
  converted.scalars.append(view.sizes);
  converted.scalars.append(view.strides);
}

void Converter::setAll(ValueRange range, ArrayRef<Converted> converted) {
  for (auto [value, one] : llvm::zip(range, converted))
    values[value] = one;
}

nir::VarOp Converter::declare(Type type, nir::Mode mode) {
  OpBuilder builder(b.getContext());
  builder.setInsertionPointAfter(lastVariable);
  auto variable = nir::VarOp::create(builder, b.loc, type, mode);
  lastVariable = variable;
  return variable;
}

Type Converter::getStoredType(Type type, nir::Mode mode) {
  Type scalar = getScalarType(type);
  if (scalar.isInteger(1) && mode == nir::Mode::Ssbo)
    return b.getInt(8);
  return storesFloatsAsBits ? b.getInt(nir::getWidth(scalar)) : scalar;
}

void Converter::convert(Operation *op) {
  b.loc = op->getLoc();
  b.exactness = nir::AluFlags::Exact;
  if (!llvm::all_of(op->getResultTypes(), [&](Type type) { return checkType(type); }))
    return;
  // Ops are known by name, and one of a dialect that is not loaded has not been verified.
  if (!op->isRegistered() ||
      (!convertArithmetic(*this, op) && !convertMemory(*this, op) &&
       !convertControlFlow(*this, op) && !convertGpu(*this, op) && !convertVector(*this, op)))
    fail() << "'" << op->getName() << "' is not supported in a kernel; lower it first";
  // Upstream's verifiers let some results through that do not follow from the operands.
  for (Value result : op->getResults())
    if (!failed &&
        !llvm::equal(ValueRange(values[result].scalars).getTypes(), flatten(result.getType())))
      fail(op->getLoc()) << "'" << op->getName() << "' cannot give " << result.getType()
                         << " in a kernel";
  spend(1);
}

/// A dialect's verifier knows only its own terminators.
static bool isKnownTerminator(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return op->getDialect() == op->getParentOp()->getDialect() || dialect == "cf" || dialect == "ub";
}

Values Converter::inlineRegion(Region &region, ArrayRef<Converted> arguments) {
  if (llvm::is_contained(open, &region))
    fail() << "a kernel cannot use recursion";
  else if (open.size() + 2 >= nir::kMaxNesting)
    fail() << "calls and regions nest over " << nir::kMaxNesting << " deep";
  for (Block &block : region)
    if (!isKnownTerminator(&block.back()))
      fail(block.back().getLoc()) << "'" << block.back().getName() << "' cannot end this region";
  if (failed)
    return {};
  open.push_back(&region);
  llvm::scope_exit leave([&, loc = b.loc] {
    open.pop_back();
    b.loc = loc;
  });

  OwningOpRef<Operation *> copy;
  Operation *end = region.front().getTerminator();
  if (!region.hasOneBlock() || end->getName().getStringRef() == "ub.unreachable") {
    if (!(copy = structurize(region))) {
      fail() << "cannot make these branches structured";
      return {};
    }
  }
  Block &block = (copy ? copy->getRegion(0) : region).front();
  setAll(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    if (convert(&op); failed)
      return {};
  return getAll(block.getTerminator()->getOperands());
}

} // namespace tepui::gpu_to_nir
