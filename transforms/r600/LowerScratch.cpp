// Puts the local arrays that are indexed into registers while there is room, and else into scratch
// memory. In both, an element is four words, and each scalar or vector starts a new one.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {

/// More would leave too few wavefronts to hide any latency.
static constexpr unsigned kMaxArrayRegisters = 64;
/// The field that says the size has twelve bits, and spilling needs some room.
static constexpr unsigned kMaxScratchElements = 3584;

static bool isLocal(nir::Mode mode) {
  return mode == nir::Mode::Function || mode == nir::Mode::Private;
}

/// The most words that any element of the type uses.
static unsigned getWidest(Type type) {
  if (nir::isValueType(type))
    return nir::isNumeric(type) ? std::min(countWords(type), 4u) : 1;
  auto record = dyn_cast<nir::StructType>(type);
  unsigned widest = 1;
  for (Type part : record ? record.getMembers() : ArrayRef<Type>())
    widest = std::max(widest, getWidest(part));
  return record ? widest : getWidest(nir::getElementType(type));
}

LogicalResult placeArrays(nir::ShaderOp shader) {
  // Narrow arrays lie side by side, each in the channels that are the least full.
  std::array<uint32_t, 4> heights = {};
  uint64_t elements = 0;
  shader.walk([&](nir::VarOp var) {
    if (!isLocal(var.getMode()) || var.use_empty())
      return;
    uint32_t length = nir::countSlots(var.getPointee()), width = getWidest(var.getPointee());
    auto getTop = [&](unsigned at) {
      return *llvm::max_element(ArrayRef(heights).slice(at, width));
    };
    unsigned best = 0;
    for (unsigned channel = 1; channel + width <= 4; ++channel)
      best = getTop(channel) < getTop(best) ? channel : best;
    if (uint32_t top = getTop(best); top + length <= kMaxArrayRegisters) {
      var.setLocation(top);
      var.setComponent(best);
      std::fill_n(heights.begin() + best, width, top + length);
    } else {
      var.setOffset(elements * kScratchElement);
      elements += length;
    }
  });
  if (elements > kMaxScratchElements)
    return emitError(shader.getLoc(), "local arrays of ")
           << elements << " scalars or vectors exceed the limit of " << kMaxScratchElements
           << " in an R600 chip's scratch memory; make them smaller, or use a buffer";
  shader.setScratchSize(elements * kScratchElement);
  if (uint32_t registers = *llvm::max_element(heights))
    shader->setDiscardableAttr(kArraysName, Builder(shader).getI32IntegerAttr(registers));
  return success();
}

namespace {
/// The element that a pointer names, and the component if it names just one of a vector.
class Element {
public:
  Element(nir::Builder &b, nir::VarOp var, ArrayRef<Value> path)
      : b(b), var(var), type(var.getPointee()) {
    Value offset = b.i32(0);
    for (Value step : path) {
      step = b.convert(nir::Alu::I2I, b.getInt(32), step);
      if (isa<VectorType>(type)) {
        component = step;
        break;
      }
      uint64_t known = nir::getConstant(step).value_or(0);
      Type inner = nir::getElementType(type, known);
      if (auto record = dyn_cast<nir::StructType>(type))
        for (Type member : record.getMembers().take_front(known))
          offset = b.iadd(offset, nir::countSlots(member));
      else
        offset = b.iadd(offset, b.imul(step, nir::countSlots(inner)));
      type = inner;
    }
    // An index that is out of range must not reach other values.
    index = b.umin(offset, nir::countSlots(var.getPointee()) - nir::countSlots(type));
    base = isInRegisters() ? var.getLocation() : var.getOffset() / kScratchElement;
    if (std::optional<uint64_t> known = nir::getConstant(index))
      base += *known, index = nullptr;
    else if (!isInRegisters())
      index = b.iadd(index, std::exchange(base, 0));
  }

  Value load() {
    Value whole = loadWhole();
    return component ? b.extractAt(whole, component) : whole;
  }

  void store(Value value) {
    std::optional<uint64_t> first = component ? nir::getConstant(component) : 0;
    if (!first || *first >= nir::getNumComponents(type))
      value = b.insertAt(loadWhole(), component, value), first = 0;
    Args args(var.getComponent() + *first * countWords(nir::getScalarType(type)));
    llvm::append_range(args, toWords(b, value));
    args.resize(llvm::alignTo(args.size(), 4));
    for (size_t i = 0; i < args.size(); i += 4)
      if (ArrayRef<Arg> words = ArrayRef(args).slice(i, 4);
          llvm::any_of(words, [](const Arg &word) { return bool(word.value); }))
        storeWords(i / 4, Args(words));
  }

private:
  bool isInRegisters() { return var.getLocation() != nir::kNone; }

  SmallVector<Value, 1> loadAddress() {
    if (!index)
      return {};
    return {emit<AluOp>(b, AluOpcode::MOVA_INT, b.rewriter.getNoneType(), {index})};
  }

  /// `step` counts the elements of a vector that has more than four words.
  void storeWords(unsigned step, Args args) {
    Instruction write;
    write.base = base + (isInRegisters() || !index ? step : 0);
    if (!isInRegisters()) {
      if (index)
        args.push_back(b.iadd(index, step));
      emit<ScratchOp>(b, write, {}, args);
      return;
    }
    SmallVector<Value, 1> address = loadAddress();
    write.opcode = uint16_t(AluOpcode::MOV);
    write.toArray = 1;
    for (unsigned channel = 0; channel < 4; ++channel)
      if (write.mask = 1 << channel; args[channel].value)
        emit<AluOp>(b, write, {}, args[channel], address);
  }

  Value loadWords(unsigned step, unsigned count) {
    Type scalar = getWordType(type);
    if (!isInRegisters()) {
      Instruction read(FetchOpcode::READ_SCRATCH);
      read.base = index ? 0 : base + step;
      return emitFour(b, read, scalar, index ? Args{b.iadd(index, step)} : Args());
    }
    SmallVector<Value, 1> address = loadAddress();
    return b.map(count, [&](unsigned i) {
      Source source{Source::Array, uint8_t(var.getComponent() + i), false, false, base + step};
      return emit<AluOp>(b, AluOpcode::MOV, scalar, {source}, address);
    });
  }

  Value loadWhole() {
    SmallVector<Value> words;
    Value loaded;
    for (unsigned i = 0, count = countWords(type); i < count; ++i) {
      if (i % 4 == 0)
        loaded = loadWords(i / 4, std::min(count - i, 4u));
      words.push_back(b.extract(loaded, i % 4));
    }
    return fromWords(b, type, words);
  }

  nir::Builder &b;
  nir::VarOp var;
  Type type;
  uint32_t base;
  Value index, component;
};
} // namespace

static std::optional<Element> findElement(nir::Builder &b, Value pointer) {
  nir::PointerType type = nir::getPointerType(pointer);
  if (!isLocal(type.getMode()) || !nir::isNumeric(type.getPointee()))
    return std::nullopt;
  nir::Path path(pointer);
  auto var = path.root.getDefiningOp<nir::VarOp>();
  if (!var || (var.getLocation() == nir::kNone && var.getOffset() == nir::kNone))
    return std::nullopt;
  return Element(b, var, path.indices);
}

void populateLowerScratchPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::LoadOp>(patterns, [](nir::Builder &b, nir::LoadOp op) {
    std::optional<Element> element = findElement(b, op.getPointer());
    return element ? element->load() : Value();
  });
  nir::addLowering<nir::StoreOp>(patterns, [](nir::Builder &b, nir::StoreOp op) {
    std::optional<Element> element = findElement(b, op.getPointer());
    return element && (element->store(op.getValue()), true);
  });
}

} // namespace tepui::r600
