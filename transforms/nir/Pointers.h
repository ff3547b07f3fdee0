// What the lowerings of variables share: their uses, and code that goes through whole objects.

#ifndef TEPUI_TRANSFORMS_NIR_POINTERS_H
#define TEPUI_TRANSFORMS_NIR_POINTERS_H

#include "tepui/transforms/nir/Builder.h"

namespace tepui::nir {

/// How a variable is used, through all its `nir.deref` ops.
struct VariableUses {
  explicit VariableUses(VarOp var);

  /// Each comes after its base.
  llvm::SmallVector<DerefOp> derefs;
  /// The other ops that use the variable or one of those.
  llvm::SmallVector<mlir::Operation *> accesses;
  bool isRead = false, isWritten = false, isInterpolated = false;
  /// An index into an array or matrix is not constant.
  bool isIndirect = false;
  /// The address is cast, stepped, stored, merged or passed on, so anything may happen to it.
  bool escapes = false;
};

/// Gives the derefs of a variable another mode.
void setMode(llvm::ArrayRef<DerefOp> derefs, Mode mode);

inline PointerType getPointerType(mlir::Value pointer) {
  return llvm::cast<PointerType>(pointer.getType());
}

/// The pointer itself if `path` is empty.
mlir::Value deref(Builder &b, mlir::Value pointer, llvm::ArrayRef<mlir::Value> path,
                  Access access = Access::None);
inline mlir::Value load(Builder &b, mlir::Value pointer, uint32_t align = 0) {
  return b.make<LoadOp>(getPointerType(pointer).getPointee(), pointer, Access::None, align);
}
inline void store(Builder &b, mlir::Value pointer, mlir::Value value, uint32_t align = 0) {
  b.make<StoreOp>(pointer, value, Access::None, align);
}

/// A loop that carries `inits`. `step` gets the carried values and gives the next ones; it calls
/// `breakIf` to leave with a value of type `result`, if there is one.
using LoopStep = llvm::function_ref<llvm::SmallVector<mlir::Value, 2>(mlir::ValueRange carried)>;
mlir::Value buildOpenLoop(Builder &b, mlir::TypeRange result, mlir::ValueRange inits,
                          LoopStep step);
/// Leaves the innermost level if `condition` holds.
void breakIf(Builder &b, mlir::Value condition, mlir::ValueRange results = {});
/// Builds `for (i = first; i < limit; i += step) body(i)`, unsigned.
void buildLoop(Builder &b, mlir::Value first, mlir::Value limit, Builder::Operand step,
               llvm::function_ref<void(mlir::Value)> body);

/// Arrays with more scalars are gone through in a loop, where there is a choice.
inline constexpr uint64_t kMaxUnrolledScalars = 256;

/// Calls `visit` with the path to, and the type of, each scalar, vector, pointer and handle in an
/// object, in order.
void forEachLeaf(Builder &b, mlir::Type type,
                 llvm::function_ref<void(llvm::ArrayRef<mlir::Value>, mlir::Type)> visit,
                 uint64_t maxUnrolled = kMaxUnrolledScalars);

/// Loads and stores for a `nir.copy` without a size.
void copyObject(Builder &b, mlir::Value target, mlir::Value source);

} // namespace tepui::nir

#endif
