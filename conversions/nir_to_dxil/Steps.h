// The steps of the conversion that need the whole shader, and so are not patterns.

#ifndef TEPUI_CONVERSIONS_NIR_TO_DXIL_STEPS_H
#define TEPUI_CONVERSIONS_NIR_TO_DXIL_STEPS_H

#include "tepui/conversions/nir_to_dxil/Emitter.h"
#include "tepui/transforms/dxil/Signatures.h"

namespace tepui::dxil {

/// The set of the storage buffers that hold the atomic counters of OpenGL.
inline constexpr uint32_t kAtomicCounterSet = 3;

/// Declares the resources and arrays of a shader, and makes their handles.
class Binder {
public:
  Binder(nir::ShaderOp source, ShaderOp shader, const Options &options, const Inventory &inventory);

  /// What is made once goes at the start of `function` from now on.
  void enter(FunctionOp function);

  mlir::LogicalResult convertDescriptor(nir::DescriptorOp op, Emitter &e);
  /// Converts a variable in private, shared or constant memory.
  mlir::LogicalResult convertArray(nir::VarOp variable, Emitter &e);
  /// The array of words that holds the shared or scratch memory that has offsets.
  mlir::Value getWords(nir::Mode mode);
  /// The constant buffer of OpenGL's loose uniforms, of which `slots` rows are needed.
  mlir::Value getUniforms(uint32_t slots);
  mlir::Value loadRuntimeData(uint32_t offset);
  mlir::Value declare(const Array &array, mlir::Location location);

  /// Erases the declarations that nothing uses, and sorts the resources by register.
  void finish();

  /// The resource for a descriptor of this type, without its registers.
  Resource describe(nir::VarOp variable, mlir::Type type);

private:
  mlir::LogicalResult place(nir::VarOp variable, Resource &resource);
  Resource describeFixed(ResourceRole role, uint32_t size);
  ResourceOp declare(Resource resource, mlir::Location location);
  mlir::Value getHandle(ResourceOp resource, uint32_t index);

  nir::ShaderOp source;
  ShaderOp shader;
  const Options &options;
  mlir::OpBuilder builder;
  /// OpenCL has no qualifier for it: a fence for the device orders all global memory.
  bool isAllCoherent;
  mlir::Block *entry = nullptr;
  /// Sets and bindings that some variable may write through.
  llvm::SmallDenseSet<std::pair<uint32_t, uint32_t>, 8> writable;
  llvm::SmallDenseMap<std::pair<uint32_t, uint32_t>, llvm::SmallVector<ResourceOp, 2>, 16>
      byRegister;
  llvm::SmallVector<ResourceOp, 16> resources;
  llvm::SmallVector<ArrayOp, 2> globals;
  llvm::SmallDenseMap<std::pair<mlir::Operation *, uint32_t>, mlir::Value, 16> handles;
  uint64_t arrayElements = 0;
  mlir::Value sharedWords, scratchWords;
  std::array<CallOp, 2> runtimeRows;
};

/// What the conversion of one function knows about its shader.
struct Interface {
  const ShaderInfo &info;
  const Options &options;
  llvm::ArrayRef<Element> elements;
  Binder &binder;
  bool isPerSample, hasIntegerCentres;
  /// As the source sees it; `info.threads` may be the same threads in a line.
  llvm::ArrayRef<int32_t> groupSize;
  bool isPatchFunction = false;
  /// The integer coordinates of the fragment, once an input attachment has needed them.
  std::array<mlir::Value, 2> pixel = {};

  /// The id of the first element of a signature that `matches`.
  struct Found {
    const Element *element = nullptr;
    unsigned id = 0;
  };
  Found find(SignatureKind kind, llvm::function_ref<bool(const Element &)> matches) const;
};

mlir::LogicalResult convertLoadIo(nir::LoadIoOp op, Emitter &e, const Interface &interface);
mlir::LogicalResult convertStoreIo(nir::StoreIoOp op, Emitter &e, const Interface &interface);
mlir::LogicalResult convertSystemValue(nir::SystemValueOp op, Emitter &e,
                                       const Interface &interface);
/// Makes the coordinates of a load from an input attachment absolute.
mlir::LogicalResult addressAttachment(nir::ImageLoadOp op, Emitter &e, Interface &interface);

/// The state of a stage, from its execution modes.
mlir::FailureOr<ShaderInfo> describeStage(nir::ShaderOp source, const Inventory &inventory,
                                          const Options &options, llvm::ArrayRef<Element> elements);

/// Replaces the nir constructs of a function, whose other ops are all converted, by branches.
void flattenControlFlow(FunctionOp function, bool hasWaves);
void hideRejectedConstants(FunctionOp function);

} // namespace tepui::dxil

#endif
