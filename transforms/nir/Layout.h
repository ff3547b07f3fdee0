// Where the parts of a type lie: in the slots of an interface, and in the bytes of memory.

#ifndef TEPUI_TRANSFORMS_NIR_LAYOUT_H
#define TEPUI_TRANSFORMS_NIR_LAYOUT_H

#include "tepui/dialects/nir/Ops.h"

namespace tepui::nir {

/// One for each scalar or vector, or two if it is wider than 128 bits. At most 2^31.
uint32_t countSlots(mlir::Type type);

/// For types that do not give their own offsets and strides. `Natural` aligns a vector as its
/// scalar; `OpenCl` aligns it to its size, with three components taking the room of four.
enum class Packing { Natural, OpenCl };

struct Extent {
  /// At most 2^32.
  uint64_t size;
  uint32_t align;
};

/// In bytes. A boolean takes four, and a pointer eight.
Extent getExtent(mlir::Type type, Packing packing = Packing::Natural);
/// The distance between the elements of an array, or the columns (rows, if row-major) of a matrix.
uint32_t getStride(mlir::Type type, Packing packing = Packing::Natural);
uint32_t getOffset(StructType type, unsigned member, Packing packing = Packing::Natural);
/// The same type with every offset and stride written out.
mlir::Type withLayout(mlir::Type type, Packing packing);

/// A pointer as a path from the first value on the way up that is not a `nir.deref`.
struct Path {
  explicit Path(mlir::Value pointer);

  mlir::Value root;
  llvm::SmallVector<mlir::Value, 8> indices;
  /// Of all the derefs together.
  Access access = Access::None;
};

} // namespace tepui::nir

#endif
