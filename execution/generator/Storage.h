// The memory of a random program.

#ifndef TEPUI_EXECUTION_GENERATOR_STORAGE_H
#define TEPUI_EXECUTION_GENERATOR_STORAGE_H

#include "tepui/execution/generator/Expressions.h"

namespace tepui::execution {

/// No invocation can race with another. Each has its own part of the buffers that it writes, of the
/// image and of shared memory, and adds to common counters without looking at their values.
class Storage : public Expressions {
public:
  using Expressions::Expressions;

  void declareMemory(uint32_t groupSize);
  void declareLocal(nir::Mode mode);
  /// A pointer to a scalar or vector within one of some objects.
  mlir::Value pickPointer(llvm::ArrayRef<mlir::Value> roots);
  mlir::Value load(mlir::Value pointer);
  /// Mixes a value into what the program writes.
  void observe(mlir::Value value);
  void addAccess();

  /// The parts of all invocations, or null.
  mlir::Value shared;
  std::vector<mlir::Value> readable, writable;

private:
  /// A type with the size and alignment that it has in a buffer.
  struct Stored {
    mlir::Type type;
    uint32_t size, align;
  };

  static mlir::Type getPointee(mlir::Value pointer);
  Stored pickStored(nir::Mode mode, unsigned depth);
  mlir::Value declare(mlir::Type type, nir::Mode mode, uint32_t binding = nir::kNone);
  mlir::Value step(mlir::Value pointer, mlir::Value index);
  void addOwnAtomic();
  void addTexelAccess();

  /// Whether buffers have Vulkan's scalar layout.
  bool isTight = false;
  /// One or two variables of the same memory.
  std::vector<mlir::Value> checksums;
  mlir::Value counters, image, texel;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_GENERATOR_STORAGE_H
