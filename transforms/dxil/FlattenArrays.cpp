// Makes each variable in private, shared or constant memory an array of scalars.
//
// A variable becomes a flat one behind a `nir.ptr_cast` to its old type. Each access through that
// cast becomes accesses to elements, and then the cast is dead.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/dxil/Support.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::dxil {
namespace {

bool isFlattened(Mode mode) {
  return mode == Mode::Function || mode == Mode::Private || mode == Mode::Shared ||
         mode == Mode::Constant;
}

/// Calls `visit` on each type in `type` that is not an aggregate; once for all of an array.
void forEachLeaf(Type type, function_ref<void(Type)> visit) {
  if (auto structure = dyn_cast<nir::StructType>(type)) {
    for (Type member : structure.getMembers())
      forEachLeaf(member, visit);
  } else if (Type element = nir::getElementType(type)) {
    forEachLeaf(element, visit);
  } else {
    visit(type);
  }
}

/// How many elements of `width` bits a type takes.
uint64_t countElements(Type type, unsigned width) {
  if (nir::isScalar(type))
    return nir::getWidth(type) > width ? 2 : 1;
  auto structure = dyn_cast<nir::StructType>(type);
  if (!structure)
    return llvm::SaturatingMultiply<uint64_t>(nir::getNumElements(type),
                                              countElements(nir::getElementType(type), width));
  uint64_t count = 0;
  for (Type member : structure.getMembers())
    count = llvm::SaturatingAdd(count, countElements(member, width));
  return count;
}

/// The widest atomic on the variable, or 0; nothing if its address escapes.
std::optional<unsigned> findAtomicWidth(nir::VarOp variable) {
  nir::VariableUses uses(variable);
  if (uses.escapes)
    return std::nullopt;
  unsigned width = 0;
  for (Operation *access : uses.accesses)
    if (auto atomic = dyn_cast<nir::AtomicOp>(access))
      width = std::max(width, nir::getWidth(atomic.getType()));
  return width;
}

/// Null if the variable holds anything but numbers.
Type chooseElement(nir::Builder &b, Type type, unsigned atomicWidth) {
  Type common;
  bool isNumeric = true, isMixed = false;
  forEachLeaf(type, [&](Type leaf) {
    isNumeric &= nir::isScalar(leaf);
    isMixed |= common && common != leaf;
    common = leaf;
  });
  if (!isNumeric || !common)
    return nullptr;
  return atomicWidth || isMixed || nir::getWidth(common) < 16 ? b.getInt(std::max(atomicWidth, 32u))
                                                              : common;
}

/// Takes the scalars of `type` from the front of `bits`.
void flattenInitializer(Type type, unsigned width, ArrayRef<int64_t> &bits,
                        SmallVectorImpl<int64_t> &elements) {
  if (!nir::isScalar(type)) {
    for (uint32_t i = 0, count = nir::getNumElements(type); i < count; ++i)
      flattenInitializer(nir::getElementType(type, i), width, bits, elements);
  } else if (uint64_t scalar = bits.consume_front(); nir::getWidth(type) > width) {
    elements.append({llvm::Lo_32(scalar), llvm::Hi_32(scalar)});
  } else {
    elements.push_back(scalar);
  }
}

/// var : T -> ptr_cast(var : array<n x scalar>) : T
Value flattenVariable(nir::Builder &b, nir::VarOp variable) {
  if (!isFlattened(variable.getMode()) || variable.has(nir::VarFlags::AliasedBlock))
    return nullptr;
  Type type = variable.getPointee();
  std::optional<unsigned> atomicWidth = findAtomicWidth(variable);
  Type element = atomicWidth ? chooseElement(b, type, *atomicWidth) : nullptr;
  if (!element || (isa<nir::ArrayType>(type) && nir::getElementType(type) == element))
    return nullptr;
  unsigned width = nir::getWidth(element);
  // The conversion refuses far fewer, and names its limit.
  uint64_t count = std::min<uint64_t>(countElements(type, width), INT32_MAX);
  if (!count)
    return nullptr;

  auto flat = cast<nir::VarOp>(b.rewriter.clone(*variable));
  flat.getResult().setType(
      nir::PointerType::get(nir::ArrayType::get(element, count), variable.getMode()));
  if (std::optional<ArrayRef<int64_t>> bits = variable.getInit()) {
    SmallVector<int64_t> elements;
    flattenInitializer(type, width, *bits, elements);
    flat.setInit(elements);
  }
  return b.make<nir::PtrCastOp>(variable.getType(), flat);
}

/// Where a pointer is in a flat variable.
class Element {
public:
  /// Nothing if the pointer is not into one, or if `always` is false and DXIL has the access as it
  /// is.
  static std::optional<Element> find(nir::Builder &b, Value pointer, bool always = false) {
    if (!isFlattened(cast<nir::PointerType>(pointer.getType()).getMode()))
      return std::nullopt;
    SmallVector<nir::DerefOp, 4> path;
    for (; auto deref = pointer.getDefiningOp<nir::DerefOp>(); pointer = deref.getBase())
      path.push_back(deref);
    auto bridge = pointer.getDefiningOp<nir::PtrCastOp>();
    auto variable = (bridge ? bridge.getSource() : pointer).getDefiningOp<nir::VarOp>();
    auto array = variable ? dyn_cast<nir::ArrayType>(variable.getPointee()) : nullptr;
    if (!array || !nir::isScalar(array.getElement()) || variable.has(nir::VarFlags::AliasedBlock))
      return std::nullopt;
    if (!bridge && !always && isLegal(path, array))
      return std::nullopt;

    Element element(b, variable, array.getElement());
    Type type = cast<nir::PointerType>(pointer.getType()).getPointee();
    for (nir::DerefOp deref : llvm::reverse(path))
      for (Value index : deref.getIndices())
        type = element.descend(type, index);
    return element;
  }

  Value load(Type type) {
    if (isOutside)
      return b.constant(type, 0);
    Type scalar = nir::getScalarType(type);
    return b.map(
        nir::getNumComponents(type),
        [&](unsigned) {
          Value first = nir::load(b, next());
          if (nir::getWidth(scalar) > width)
            return b.as(scalar, b.vec({first, nir::load(b, next())}));
          return scalar == element ? first : fromBits(b, first, scalar);
        },
        type);
  }

  void store(Value value) {
    for (unsigned i = 0; !isOutside && i < nir::getNumComponents(value.getType()); ++i) {
      Value part = b.extract(value, i);
      if (nir::getWidth(part.getType()) > width)
        part = b.as(nir::getVectorType(element, 2), part);
      else if (part.getType() != element)
        part = toBits(b, part, width);
      for (unsigned word = 0; word < nir::getNumComponents(part.getType()); ++word) {
        Value pointer = next();
        nir::store(b, pointer, b.extract(part, word));
      }
    }
  }

  Value atomic(nir::AtomicOp op) {
    if (isOutside)
      return b.constant(op.getType(), 0);
    Value pointer = next();
    return buildAtomic(b, op.getKind(), op.getType(), op.getData(),
                       [&](nir::Atomic kind, ValueRange data) {
                         return b.make<nir::AtomicOp>(element, kind, pointer, data);
                       });
  }

  bool fitsAtomic(Type type) const { return element.isInteger(nir::getWidth(type)); }

private:
  Element(nir::Builder &b, Value variable, Type element)
      : b(b), variable(variable), element(element), width(nir::getWidth(element)) {}

  static bool isLegal(ArrayRef<nir::DerefOp> path, nir::ArrayType array) {
    Value index = path.size() == 1 ? path[0]->getOperand(1) : nullptr;
    return index && index.getType().isInteger(32) && nir::getConstant(index) < array.getLength();
  }

  Type descend(Type type, Value index) {
    std::optional<uint64_t> known = nir::getConstant(index);
    Type part = nir::getElementType(type, known.value_or(0));
    if (auto structure = dyn_cast<nir::StructType>(type)) {
      for (Type member : structure.getMembers().take_front(*known))
        constant += countElements(member, width);
    } else if (known) {
      isOutside |= *known >= nir::getNumElements(type);
      constant += *known * countElements(part, width);
    } else {
      Value scaled = toBits(b, index, 32);
      if (uint64_t stride = countElements(part, width); stride != 1)
        scaled = b.imul(scaled, stride);
      dynamic = dynamic ? b.iadd(dynamic, scaled) : scaled;
    }
    return part;
  }

  /// The pointer to this element; then moves on to the next.
  Value next() {
    uint32_t offset = constant++;
    return nir::deref(b, variable,
                      !dynamic ? b.i32(offset)
                      : offset ? b.iadd(dynamic, offset)
                               : dynamic);
  }

  nir::Builder &b;
  Value variable;
  Type element;
  unsigned width;
  Value dynamic;
  uint32_t constant = 0;
  bool isOutside = false;
};

} // namespace

void populateFlattenArraysPatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::VarOp>(patterns, flattenVariable);
  nir::addLowering<nir::LoadOp>(patterns, [](nir::Builder &b, nir::LoadOp op) {
    std::optional<Element> element = Element::find(b, op.getPointer());
    return element ? element->load(op.getType()) : Value();
  });
  nir::addLowering<nir::StoreOp>(patterns, [](nir::Builder &b, nir::StoreOp op) {
    std::optional<Element> element = Element::find(b, op.getPointer());
    if (element)
      element->store(op.getValue());
    return element.has_value();
  });
  nir::addLowering<nir::AtomicOp>(patterns, [](nir::Builder &b, nir::AtomicOp op) {
    std::optional<Element> element =
        Element::find(b, op.getPointer(), !isNativeAtomic(op.getKind(), op.getType()));
    return element && element->fitsAtomic(op.getType()) ? element->atomic(op) : Value();
  });
}

} // namespace tepui::dxil
