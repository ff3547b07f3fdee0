// Follows what scalar and vector variables hold while a block is read.

#include "tepui/targets/spirv/Locals.h"

using namespace mlir;

namespace tepui::spirv {

static nir::PointerType getType(Value variable) {
  return cast<nir::PointerType>(variable.getType());
}

/// Only a selection is sure to start with what held before it.
bool Locals::isVisible(Block *block) {
  Block *inner = b.rewriter.getInsertionBlock();
  while (inner != block && isa<nir::IfOp>(inner->getParentOp()))
    inner = inner->getParentOp()->getBlock();
  return inner == block;
}

Locals::Contents &Locals::getContents(Value variable) {
  Contents &contents = known[variable];
  Block *here = b.rewriter.getInsertionBlock();
  if (contents.block == here)
    return contents;
  if (!contents.block && getType(variable).getMode() == nir::Mode::Private)
    privates.push_back(variable);
  if (!contents.block || !isVisible(contents.block))
    contents = {};
  contents.block = here;
  return contents;
}

Value Locals::getComponentPointer(Value variable, unsigned component) {
  nir::PointerType type = getType(variable);
  return b.make<nir::DerefOp>(
      nir::PointerType::get(nir::getScalarType(type.getPointee()), type.getMode()), variable,
      b.i32(component), nir::Access::None);
}

Value Locals::load(Place place, Type type) {
  MutableArrayRef<nir::Component> parts(
      getContents(place.variable).parts + place.component.value_or(0), nir::getNumComponents(type));
  Value loaded;
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (!part.value && !loaded)
      loaded = b.make<nir::LoadOp>(
          type,
          place.component ? getComponentPointer(place.variable, *place.component) : place.variable,
          nir::Access::None);
    if (!part.value)
      part = {loaded, unsigned(index)};
  }
  return b.gather(parts, type);
}

void Locals::store(Place place, Value value) {
  Contents &contents = getContents(place.variable);
  if (!contents.waiting)
    waiting.push_back(place.variable);
  unsigned first = place.component.value_or(0);
  for (unsigned i = 0, count = nir::getNumComponents(value.getType()); i < count; ++i) {
    contents.parts[first + i] = {value, i};
    contents.waiting |= 1 << (first + i);
  }
}

void Locals::writeBack(Value variable, Contents &contents) {
  unsigned mask = std::exchange(contents.waiting, 0);
  if (!mask)
    return;
  Type type = getType(variable).getPointee();
  unsigned count = nir::getNumComponents(type);
  if (mask + 1 == 1u << count) {
    b.make<nir::StoreOp>(variable, b.gather({contents.parts, count}, type), nir::Access::None);
    return;
  }
  for (unsigned i = 0; i < count; ++i) {
    if (mask >> i & 1) {
      Value pointer = getComponentPointer(variable, i);
      b.make<nir::StoreOp>(pointer, b.extract(contents.parts[i]), nir::Access::None);
    }
  }
}

void Locals::flush(ArrayRef<nir::Mode> ending) {
  for (Value variable : waiting) {
    Contents &contents = known[variable];
    if (llvm::is_contained(ending, getType(variable).getMode()))
      contents.waiting = 0;
    writeBack(variable, contents);
  }
  waiting.clear();
}

void Locals::release(Value variable) {
  if (auto found = known.find(variable); found != known.end()) {
    writeBack(variable, found->second);
    found->second = {};
  }
}

void Locals::releasePrivate() {
  for (Value variable : privates)
    release(variable);
  privates.clear();
}

void Locals::releaseAll() {
  flush();
  known.clear();
  privates.clear();
}

} // namespace tepui::spirv
