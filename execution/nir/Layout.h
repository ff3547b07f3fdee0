// Where the parts of a type lie in the interpreter's memory.

#ifndef TEPUI_EXECUTION_NIR_LAYOUT_H
#define TEPUI_EXECUTION_NIR_LAYOUT_H

#include "tepui/dialects/nir/Ops.h"

#include <deque>

namespace tepui::execution::machine {

/// A pointer carries the layout of what it points to, since its type does not say all: a column of
/// a row-major matrix is just a vector.
struct Layout {
  enum Kind : uint8_t {
    /// A scalar or vector. A pointer or a handle is a 64-bit scalar.
    Value,
    Struct,
    Array,
    /// An array whose elements are bound one by one. Its stride counts descriptors.
    Descriptors,
  };
  Kind kind = Value;
  nir::Shape shape;
  uint64_t size = 0;
  /// 0 for an array that is as long as its buffer.
  uint32_t count = 0;
  uint64_t stride = 0;
  const Layout *element = nullptr;
  std::vector<std::pair<uint64_t, const Layout *>> members;

  std::pair<uint64_t, const Layout *> getPart(uint64_t index) const {
    return kind == Struct ? members[index] : std::pair(index * stride, element);
  }
};

/// A boolean is stored as 32 bits.
inline unsigned getStoredBytes(unsigned width) { return width == 1 ? 4 : width / 8; }

/// How far apart the vertices of a per-vertex input or output are. Within one, four bytes stand for
/// a word of a `Record`.
constexpr uint32_t kVertexStride = 1 << 16;

class Layouts {
public:
  /// By the type's offsets and strides, and packed where it has none.
  const Layout *getMemoryLayout(mlir::Type type);
  const Layout *getVariableLayout(nir::VarOp variable);

  /// The lengths of arrays that name a specialization constant.
  llvm::DenseMap<uint32_t, uint32_t> specLengths;

private:
  const Layout *getSlotLayout(mlir::Type type);
  const Layout *getDescriptorLayout(mlir::Type type);
  const Layout *makeValue(nir::Shape shape, uint64_t stride, uint64_t size);
  const Layout *makeArray(const Layout *element, uint32_t count, uint64_t stride,
                          Layout::Kind kind = Layout::Array);
  uint32_t getLength(mlir::Type type) const;

  std::deque<Layout> layouts;
  llvm::DenseMap<mlir::Type, const Layout *> memoryLayouts;
};

} // namespace tepui::execution::machine

#endif // TEPUI_EXECUTION_NIR_LAYOUT_H
