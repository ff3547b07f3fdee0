// Removes what one stage passes and the next does not read, and the reverse, by component.

#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

#include <bitset>

using namespace mlir;

namespace tepui::nir {
namespace {

/// No device has more. A pair of stages that uses more is left for the back end to reject.
constexpr uint32_t kMaxLocations = 128;

/// Four bits for each location, one for each 32-bit column; then the same for patch variables.
using Columns = std::bitset<2 * 4 * kMaxLocations>;

/// An input or output with a location.
class Varying {
public:
  explicit Varying(VarOp var)
      : var(var), uses(var),
        type(var.has(VarFlags::PerVertex) ? getElementType(var.getPointee()) : var.getPointee()),
        slots(countSlots(type)) {}

  bool isInRange() { return var.getLocation() + uint64_t(slots) <= kMaxLocations; }

  Columns getAll() {
    Columns columns;
    addColumns(type, 0, columns);
    return columns;
  }

  /// What component `i` at `pointer` may be, or all that is there if it is an aggregate.
  Columns getColumns(Value pointer, unsigned i) {
    Columns columns;
    Path path(pointer);
    addColumns(type, 0, columns, ArrayRef(path.indices).drop_front(isVertexChosen(path)),
               isa<VectorType>(getPointerType(pointer).getPointee()) ? i : kNone);
    return columns;
  }

  VarOp var;
  VariableUses uses;
  Type type;
  uint32_t slots;

private:
  bool isVertexChosen(const Path &path) {
    return var.has(VarFlags::PerVertex) && !path.indices.empty();
  }

  void addColumns(Type part, uint32_t slot, Columns &columns, ArrayRef<Value> path = {},
                  uint32_t component = kNone) {
    std::optional<uint64_t> index = path.empty() ? std::nullopt : getConstant(path[0]);
    if (!isNumeric(part)) {
      for (uint32_t i = 0; i < getNumElements(part) && countSlots(part); ++i) {
        Type element = getElementType(part, i);
        if (index.value_or(i) == i)
          addColumns(element, slot, columns, path.drop_front(!path.empty()), component);
        slot += countSlots(element);
      }
      return;
    }
    if (component != kNone)
      index = component;
    unsigned words = getWidth(part) == 64 ? 2 : 1, first = 4 * (var.getLocation() + slot);
    first += var.getComponent() + (var.has(VarFlags::Patch) ? 4 * kMaxLocations : 0);
    for (unsigned word = 0; word < words * getNumComponents(part); ++word)
      if (index.value_or(word / words) == word / words)
        columns.set((first + word) % columns.size());
  }
};

SmallVector<Varying, 0> getVaryings(ShaderOp shader, Mode mode) {
  SmallVector<Varying, 0> varyings;
  for (VarOp var : shader.getOps<VarOp>())
    if (var.getMode() == mode && var.getBuiltin() == Builtin::None && var.getLocation() != kNone)
      varyings.emplace_back(var);
  return varyings;
}

/// Whether anything takes component `i` of a loaded value.
bool isUsed(Value value, unsigned i) {
  return llvm::any_of(value.getUses(), [&](OpOperand &use) {
    if (auto extract = dyn_cast<ExtractOp>(use.getOwner()))
      return extract.getIndex() == i;
    auto vec = dyn_cast<VecOp>(use.getOwner());
    return !vec || vec.getIndex(use.getOperandNumber()) == i;
  });
}

Columns findRead(Varying &varying) {
  Columns read;
  for (Operation *op : varying.uses.accesses) {
    if (isa<LoadOp, InterpolateOp>(op)) {
      for (unsigned i = 0; i < getNumComponents(op->getResult(0).getType()); ++i)
        if (isUsed(op->getResult(0), i))
          read |= varying.getColumns(op->getOperand(0), i);
    } else if (!isa<StoreOp>(op) || varying.uses.escapes) {
      return varying.getAll();
    }
  }
  return read;
}

Columns findWritten(Varying &varying) {
  if (varying.uses.escapes || varying.var.isInitialized())
    return varying.getAll();
  Columns written;
  for (Operation *op : varying.uses.accesses) {
    if (auto store = dyn_cast<StoreOp>(op)) {
      for (unsigned i = 0; i < getNumComponents(store.getValue().getType()); ++i)
        if (!trace({store.getValue(), i}).value.getDefiningOp<UndefOp>())
          written |= varying.getColumns(store.getPointer(), i);
    } else if (!isa<LoadOp>(op)) {
      return varying.getAll();
    }
  }
  return written;
}

/// `value`, with `filler` for each component at `pointer` that is outside `live`.
Value keepLive(Builder &b, Varying &varying, Value pointer, Value value, const Columns &live,
               function_ref<Value(Type)> filler) {
  SmallVector<Component, 4> components;
  for (unsigned i = 0; i < getNumComponents(value.getType()); ++i)
    components.push_back((varying.getColumns(pointer, i) & live).any()
                             ? Component{value, i}
                             : Component{filler(getScalarType(value.getType()))});
  return b.gather(components);
}

void trimStores(Builder &b, Varying &output, const Columns &live) {
  for (Operation *op : output.uses.accesses) {
    auto store = dyn_cast<StoreOp>(op);
    if (!store || !isNumeric(store.getValue().getType()))
      continue;
    b.rewriter.setInsertionPoint(store);
    unsigned dead = 0;
    store.getValueMutable().assign(keepLive(b, output, store.getPointer(), store.getValue(), live,
                                            [&](Type type) { return ++dead, b.undef(type); }));
    if (dead == getNumComponents(store.getValue().getType()))
      store.erase();
  }
}

void trimLoads(Builder &b, Varying &input, const Columns &live) {
  for (Operation *op : input.uses.accesses) {
    if (!isa<LoadOp, InterpolateOp>(op) || !isNumeric(op->getResult(0).getType()))
      continue;
    b.rewriter.setInsertionPointAfter(op);
    Value loaded = op->getResult(0);
    Value trimmed = keepLive(b, input, op->getOperand(0), loaded, live,
                             [&](Type type) { return b.constant(type, 0); });
    if (trimmed != loaded)
      loaded.replaceAllUsesExcept(trimmed, trimmed.getDefiningOp());
    if (op->use_empty())
      op->erase();
  }
}

/// What is left of its accesses goes to a private variable, which is zero for an input.
void retire(Builder &b, Varying &varying) {
  b.rewriter.setInsertionPoint(varying.var);
  auto local = VarOp::create(b.rewriter, b.loc, varying.var.getPointee(), Mode::Private);
  local.setInitAttr(varying.var.getInitAttr());
  local.setFlags(VarFlags::Zeroed);
  b.rewriter.replaceOp(varying.var, local);
  setMode(varying.uses.derefs, Mode::Private);
}

/// Closes the gaps. The order stays, so arrays and variables that share a slot stay together.
void compact(MutableArrayRef<Varying *> varyings) {
  std::bitset<kMaxLocations> used;
  for (Varying *varying : varyings)
    for (uint32_t slot = 0; slot < varying->slots; ++slot)
      used.set(varying->var.getLocation() + slot);
  for (Varying *varying : varyings)
    varying->var.setLocation((used << (kMaxLocations - varying->var.getLocation())).count());
}

} // namespace

void linkVaryings(ShaderOp producer, ShaderOp consumer, bool keepLocations) {
  eraseDeadCode(consumer);
  auto outputs = getVaryings(producer, Mode::Output), inputs = getVaryings(consumer, Mode::Input);
  if (!llvm::all_of(llvm::concat<Varying>(outputs, inputs), std::mem_fn(&Varying::isInRange)))
    return;
  // Only the first stream goes on to the next stage.
  Columns written, read;
  for (Varying &output : outputs)
    written |= output.var.getStream() ? Columns() : findWritten(output);
  for (Varying &input : inputs)
    read |= findRead(input);
  Columns passed = read & written;

  IRRewriter rewriter(producer.getContext());
  Builder b(rewriter, producer.getLoc());
  SmallVector<Varying *> kept;
  // The invocations of a control shader read one another's outputs.
  Columns readBack;
  for (Varying &output : outputs)
    readBack |= findRead(output);
  bool sharesOutputs = producer.getStage() == Stage::TessControl;
  for (Varying &output : outputs) {
    if (output.var.getXfbBuffer() != kNone || output.uses.escapes) {
      kept.push_back(&output);
      continue;
    }
    Columns wanted = output.var.getStream() ? Columns() : passed;
    trimStores(b, output, wanted | readBack);
    if ((output.getAll() & (sharesOutputs ? wanted | readBack : wanted)).any())
      kept.push_back(&output);
    else
      retire(b, output);
  }
  for (Varying &input : inputs) {
    trimLoads(b, input, passed);
    if (input.uses.escapes || (input.getAll() & passed).any())
      kept.push_back(&input);
    else
      retire(b, input);
  }
  if (!keepLocations)
    compact(kept);
  eraseDeadCode(producer);
  eraseDeadCode(consumer);
}

LogicalResult linkVaryings(ModuleOp module, bool keepLocations) {
  auto shaders = llvm::to_vector(module.getOps<ShaderOp>());
  for (size_t i = 1; i < shaders.size(); ++i)
    if (shaders[i].getStage() <= shaders[i - 1].getStage() ||
        shaders[i].getStage() > Stage::Fragment)
      return emitError(shaders[i].getLoc())
             << "a " << stringifyStage(shaders[i].getStage()) << " shader cannot follow a "
             << stringifyStage(shaders[i - 1].getStage()) << " shader in a pipeline";
  // From the end, since an output that goes may take the last read of an input with it.
  for (size_t i = shaders.size(); i > 1; --i)
    linkVaryings(shaders[i - 2], shaders[i - 1], keepLocations);
  return success();
}

} // namespace tepui::nir
