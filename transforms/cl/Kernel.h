// A kernel on its way to a compute shader, and the steps that take it there. Passes.td says what
// each does.

#ifndef TEPUI_TRANSFORMS_CL_KERNEL_H
#define TEPUI_TRANSFORMS_CL_KERNEL_H

#include "tepui/transforms/cl/Lowering.h"

namespace tepui::opencl {

class Kernel {
public:
  Kernel(nir::ShaderOp shader, MemoryModel memory, PatternTables &tables);

  /// Reads the launch, lays out the arguments, inlines and promotes variables.
  mlir::LogicalResult prepare();
  mlir::LogicalResult rewrite(nir::LazyPatterns &patterns);

  /// The builder, moved to before `op`, or to the start of the body.
  nir::Builder &at(mlir::Operation *op);
  nir::Builder &atStart();

  nir::VarOp declare(mlir::Type type, nir::Mode mode, mlir::StringRef name);
  nir::VarOp declareResource(mlir::Type type, nir::Mode mode, mlir::StringRef name, ResourceSet set,
                             uint32_t id);
  /// A block of `size` bytes, or of any size for 0.
  mlir::Type getBlockType(uint32_t size);

  /// These build where the builder is.
  mlir::Value getDescriptor(nir::VarOp buffer, mlir::Value index = {},
                            nir::Access access = nir::Access::None);
  mlir::Value loadConstant(nir::VarOp buffer, mlir::Type type, uint32_t offset);
  mlir::Value loadInput(uint32_t offset) { return loadConstant(getInputs(), b.getInt(32), offset); }

  nir::VarOp getInputs();
  /// Adds a word to the inputs, and gives its offset.
  uint32_t addInput();

  /// The place in `arguments` of the one that `handle` is or is a view of, or an error at `user`.
  mlir::FailureOr<unsigned> findArgument(mlir::Value handle, mlir::Operation *user);

  nir::ShaderOp shader;
  PatternTables &tables;
  Launch launch;
  Metadata metadata;
  llvm::SmallVector<nir::ArgumentOp> arguments;

  /// What `prepare` found. Each list is valid until its step runs.
  llvm::SmallVector<nir::PrintfOp, 0> printfs;
  llvm::SmallVector<nir::TexOp, 0> samples;
  llvm::SmallVector<nir::SystemValueOp> systemValues;
  llvm::SmallVector<nir::VarOp> variables;

private:
  mlir::LogicalResult describeArguments();
  bool survey();

  mlir::IRRewriter rewriter;
  nir::ConstantPool constants;
  nir::Builder b;
  nir::VarOp inputs;
};

/// In the order in which they run.
mlir::LogicalResult lowerPrintf(Kernel &kernel);
mlir::LogicalResult lowerSamplers(Kernel &kernel);
mlir::LogicalResult lowerImages(Kernel &kernel);
mlir::LogicalResult lowerKernelArgs(Kernel &kernel);

void populateScaleFdivPatterns(mlir::RewritePatternSet &patterns);
void populateLowerSignsPatterns(mlir::RewritePatternSet &patterns);
/// Accesses through pointers become accesses by offset and owner, as Objects.h says.
void populateLowerPointersPatterns(mlir::RewritePatternSet &patterns);

} // namespace tepui::opencl

#endif
