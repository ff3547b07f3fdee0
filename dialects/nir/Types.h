// The nir dialect, its enumerations and its types.

#ifndef TEPUI_DIALECTS_NIR_TYPES_H
#define TEPUI_DIALECTS_NIR_TYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"

#include "tepui/dialects/nir/Dialect.h.inc"
#include "tepui/dialects/nir/Enums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tepui/dialects/nir/Types.h.inc"

namespace tepui::nir {

/// An optional number that is absent.
inline constexpr uint32_t kNone = ~0u;
inline constexpr unsigned kMaxComponents = 16;
/// How deep constructs, and types, may nest. MLIR recurses on both.
inline constexpr unsigned kMaxNesting = 256;

/// `i1` to `i64` and `f16` to `f64`.
bool isScalar(mlir::Type type);
/// A scalar, or a vector of 2 to 16 of them.
bool isNumeric(mlir::Type type);
/// What an SSA value may be: numeric, a pointer, an image, a sampler or a buffer.
bool isValueType(mlir::Type type);

inline mlir::Type getScalarType(mlir::Type type) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector ? vector.getElementType() : type;
}

/// 1 for anything but a vector.
inline unsigned getNumComponents(mlir::Type type) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector ? vector.getShape().front() : 1;
}

/// The scalar itself if `count` is 1.
inline mlir::Type getVectorType(mlir::Type scalar, unsigned count) {
  return count == 1 ? scalar : mlir::VectorType::get(count, scalar);
}

/// A numeric type, without a context.
struct Shape {
  uint8_t width = 0;
  uint8_t count = 0;
  bool isFloat = false;
};

inline Shape getShape(mlir::Type type) {
  mlir::Type scalar = getScalarType(type);
  uint8_t count = scalar == type ? 1 : getNumComponents(type);
  if (llvm::isa<mlir::Float32Type>(scalar))
    return {32, count, true};
  if (auto integer = llvm::dyn_cast<mlir::IntegerType>(scalar))
    return {uint8_t(integer.getWidth()), count, false};
  return {uint8_t(llvm::isa<mlir::Float16Type>(scalar) ? 16 : 64), count, true};
}

/// The width of a numeric type's components.
inline unsigned getWidth(mlir::Type type) { return getShape(type).width; }
inline bool isFloat(mlir::Type type) { return getShape(type).isFloat; }

/// How many members, elements, columns or components an index selects from; 0 if that is none or
/// is not known yet.
uint32_t getNumElements(mlir::Type type);
/// What an index selects, or null. Only in a structure does the index matter.
mlir::Type getElementType(mlir::Type type, uint64_t index = 0);
/// What is left when every outer array dimension is taken away.
mlir::Type stripArrays(mlir::Type type);
/// The number of scalars, pointers and handles in a type, up to 2^32; 0 if a length is not known.
uint64_t countScalars(mlir::Type type);

/// Whether no shader can write memory of this mode.
bool isReadOnly(Mode mode);

} // namespace tepui::nir

#endif
