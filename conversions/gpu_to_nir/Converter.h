// What the parts of the conversion share. It builds a shader beside the kernel, op by op. Every
// value becomes a list of scalars, so vectors of any rank need only index arithmetic.

#ifndef TEPUI_CONVERSIONS_GPU_TO_NIR_CONVERTER_H
#define TEPUI_CONVERSIONS_GPU_TO_NIR_CONVERTER_H

#include "tepui/transforms/nir/Builder.h"

namespace tepui::gpu_to_nir {

using Scalars = llvm::SmallVector<mlir::Value, 4>;

/// A vector's elements in row-major order; or a memref's offset, sizes and strides.
struct Converted {
  Scalars scalars;
  /// For a memref that is not poison: the pointer to a flat array, from the top of the shader.
  mlir::Value memory;
};
using Values = llvm::SmallVector<Converted, 2>;

/// A memref. The offset and the strides count scalars, also where its elements are vectors.
struct View {
  mlir::Value memory, offset;
  Scalars sizes, strides;
};

class Converter : mlir::RewriterBase::Listener {
public:
  Converter(nir::ShaderOp shader, mlir::Operation *gpuModule);

  /// Ends the conversion after the current op.
  mlir::InFlightDiagnostic fail(mlir::Location loc);
  mlir::InFlightDiagnostic fail() { return fail(b.loc); }
  bool hasFailed() const { return failed; }
  /// Counts ops or scalars, and fails past the limit.
  bool spend(uint64_t amount);

  /// Fails unless nir has the type's scalars.
  bool checkType(mlir::Type type);
  /// The type in nir of a scalar, or of the scalars of a vector or in a memref.
  mlir::Type getScalarType(mlir::Type type);
  /// Of the scalars that stand for values of these types.
  llvm::SmallVector<mlir::Type> flatten(mlir::TypeRange types);

  Scalars get(mlir::Value value) const { return values.lookup(value).scalars; }
  Values getAll(mlir::ValueRange range) const;
  mlir::Value getScalar(mlir::OpFoldResult value);
  Scalars getScalars(llvm::ArrayRef<mlir::OpFoldResult> range);
  /// Fails for poison, and gives a view of nothing.
  View getView(mlir::Value memref);
  void set(mlir::Value value, llvm::ArrayRef<mlir::Value> scalars);
  void set(mlir::Value memref, const View &view);
  void setAll(mlir::ValueRange range, llvm::ArrayRef<Converted> converted);

  /// Converts a region in place, and gives the operands of its terminator.
  Values inlineRegion(mlir::Region &region, llvm::ArrayRef<Converted> arguments = {});

  /// A variable at the top of the shader.
  nir::VarOp declare(mlir::Type type, nir::Mode mode);
  /// The type in which memory holds the scalars of `type`.
  mlir::Type getStoredType(mlir::Type type, nir::Mode mode);

  mlir::IRRewriter rewriter;
  nir::ConstantPool pool;
  nir::Builder b;
  nir::ShaderOp shader;
  mlir::SymbolTable symbols;
  /// Whether there are atomic operations on floats, which exchange integers.
  bool storesFloatsAsBits = false;
  /// The memory of each `memref.global`, and for each type that of reductions.
  llvm::DenseMap<const void *, mlir::Value> sharedMemories;

private:
  void convert(mlir::Operation *op);
  void notifyOperationInserted(mlir::Operation *, mlir::OpBuilder::InsertPoint) override { ++work; }

  llvm::DenseMap<mlir::Value, Converted> values;
  /// The regions that are being converted, outermost first.
  llvm::SmallVector<mlir::Region *> open;
  mlir::Operation *lastVariable = nullptr;
  size_t work = 0;
  bool failed = false;
};

/// Each converts the ops of some dialects, and says whether `op` was one of them.
bool convertArithmetic(Converter &c, mlir::Operation *op);
bool convertControlFlow(Converter &c, mlir::Operation *op);
bool convertGpu(Converter &c, mlir::Operation *op);
bool convertMemory(Converter &c, mlir::Operation *op);
bool convertVector(Converter &c, mlir::Operation *op);

/// Gives a detached op with a copy of the region that has one block, or null.
mlir::OwningOpRef<mlir::Operation *> structurize(mlir::Region &region);

/// Applies a kind of reduction or atomic operation, by the name that its dialect prints.
mlir::Value combine(nir::Builder &b, llvm::StringRef kind, mlir::Value x, mlir::Value y);
/// Signed integers whose least (or greatest) is that of `minimumf` (or `maximumf`), and back.
mlir::Value toOrdered(nir::Builder &b, mlir::Value real, bool forMaximum);
mlir::Value fromOrdered(nir::Builder &b, mlir::Value key);
/// Fails unless the attribute has integers or floats.
llvm::SmallVector<int64_t> getBits(Converter &c, mlir::Attribute constant);

/// The view of all of `memory`. `getDynamic` gives the offset, sizes and strides that the type
/// leaves open, in that order.
View makeView(Converter &c, mlir::MemRefType type, mlir::Value memory,
              llvm::function_ref<mlir::Value()> getDynamic);
View allocate(Converter &c, mlir::MemRefType type, nir::Mode mode);
bool isWorkgroupSpace(mlir::Attribute space);
mlir::Value getAddress(nir::Builder &b, const View &view, llvm::ArrayRef<mlir::Value> indices);
/// Adjacent scalars of `type`.
Scalars load(Converter &c, mlir::Value memory, mlir::Value address, mlir::Type type,
             unsigned count);
void store(Converter &c, mlir::Value memory, mlir::Value address,
           llvm::ArrayRef<mlir::Value> scalars);

/// Empty for a scalar.
inline llvm::ArrayRef<int64_t> getShape(mlir::Type type) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector ? vector.getShape() : llvm::ArrayRef<int64_t>();
}
inline int64_t countElements(mlir::Type type) {
  uint32_t count = 1;
  for (int64_t size : getShape(type))
    count = llvm::SaturatingMultiply<uint32_t>(count, std::min<int64_t>(size, UINT32_MAX));
  return count;
}

/// `nir.loop`, whose body `step` builds. It calls `leaveUnless` and gives the next values.
mlir::ValueRange buildLoop(nir::Builder &b, mlir::TypeRange results, mlir::ValueRange inits,
                           llvm::function_ref<Scalars(mlir::ValueRange)> step);
void leaveUnless(nir::Builder &b, mlir::Value condition, mlir::ValueRange results);

} // namespace tepui::gpu_to_nir

#endif
