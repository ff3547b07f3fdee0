// The things that a kernel's pointers point into.
//
// A pointer is two words: an offset, and an owner that says which object the offset is in. At first
// the owner of each object is an unknown constant (`nir.spec_const`), which the optimiser carries
// through arithmetic, merges and promoted variables. An access whose owner then is that constant
// goes straight to the object. Only an owner that is still used as a number has to become one, and
// only those objects can be reached by the remaining accesses, which decode it at run time.

#ifndef TEPUI_TRANSFORMS_CL_OBJECTS_H
#define TEPUI_TRANSFORMS_CL_OBJECTS_H

#include "tepui/transforms/cl/Kernel.h"

namespace tepui::opencl {

/// The top three bits of an owner. The rest is where the object starts in its space. For global
/// memory, whose top bit alone is clear, all of it is the buffer's id or its address in the pool.
enum class Space : uint32_t { Global = 0, Local = 4, Inputs = 5, Private = 6 };
inline constexpr unsigned kSpaceShift = 29;

struct Object {
  Space space;
  mlir::Location loc;
  mlir::StringRef name;
  /// Set for what an argument points to.
  KernelArgument *argument = nullptr;
  /// A local argument may have no size yet.
  std::optional<uint32_t> size;
  uint32_t align = 4;
  /// Of a program-scope variable.
  std::vector<uint8_t> bytes;
  bool isConstant = false;
};

mlir::Value makePointer(nir::Builder &b, mlir::Type type, mlir::Value offset, mlir::Value owner);
mlir::Value isInSpace(nir::Builder &b, mlir::Value owner, Space space);

/// Gives each object memory, and points the accesses there. An owner's id is its place in
/// `objects`.
mlir::LogicalResult placeObjects(Kernel &kernel, llvm::MutableArrayRef<Object> objects);

/// A `nir.load_mem`, `nir.store_mem` or `nir.atomic_mem`.
struct MemoryAccess {
  static bool isOne(mlir::Operation *op) {
    return llvm::isa<nir::LoadMemOp, nir::StoreMemOp, nir::AtomicMemOp>(op);
  }
  explicit MemoryAccess(mlir::Operation *op);

  /// The same access to other memory, built where `b` is. Gives its result, if it has one.
  mlir::Value redirect(nir::Builder &b, nir::Mode to, mlir::Value buffer, mlir::Value start) const;
  /// The same in an array whose elements each hold `unit` bytes, from the byte `start` on.
  mlir::Value redirect(nir::Builder &b, nir::VarOp array, uint32_t unit, mlir::Value start) const;
  /// The most bytes that it can move at a time.
  uint32_t getUnit() const;

  mlir::Value getOffset() const { return op->getOperand(0); }
  /// Null, or a descriptor, if the access is not through a pointer.
  mlir::Value getOwner() const;

  mlir::Operation *op;
  nir::Mode mode;
  mlir::Type type;
  uint32_t base = 0, align;
};

} // namespace tepui::opencl

#endif
