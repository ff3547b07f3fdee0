// What a shader declares, and what its code needs of the device.

#ifndef TEPUI_DIALECTS_DXIL_ANALYSIS_H
#define TEPUI_DIALECTS_DXIL_ANALYSIS_H

#include "tepui/dialects/dxil/Ops.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace tepui::dxil {

/// The ops at the top of a shader, sorted by kind. A position in a list is the id that DXIL uses.
struct Declarations {
  explicit Declarations(ShaderOp shader);

  llvm::ArrayRef<ElementOp> getSignature(SignatureKind kind) const {
    return signatures[unsigned(kind)];
  }
  llvm::ArrayRef<ResourceOp> getResources(ResourceClass resourceClass) const {
    return resources[unsigned(resourceClass)];
  }
  bool has(SignatureKind kind, Semantic semantic) const;
  /// One more than the last row that the stream uses.
  unsigned countRows(SignatureKind kind, unsigned stream = 0) const;

  ShaderOp shader;
  const ShaderInfo &info;
  llvm::SmallVector<ElementOp, 8> signatures[3];
  llvm::SmallVector<ResourceOp, 8> resources[4];
  llvm::SmallVector<ArrayOp, 2> globals;
  llvm::SmallVector<FunctionOp, 2> functions;
};

/// The bits of the shader flags in the metadata.
enum class ShaderFlag : uint8_t {
  NoRefactoring = 1,
  Doubles = 2,
  EarlyDepthStencil = 3,
  RawBuffers = 4,
  LowPrecision = 5,
  DoubleExtensions = 6,
  LayerFromAnyStage = 9,
  InnerCoverage = 10,
  StencilRef = 11,
  TiledResources = 12,
  TypedUavLoads = 13,
  ManyUavs = 15,
  UavsAtEveryStage = 16,

  WaveOps = 19,
  Int64 = 20,
  ViewId = 21,
  Barycentrics = 22,
  NativeLowPrecision = 23,
  ShadingRate = 24,
  TypedAtomic64 = 27,
  SharedAtomic64 = 28,
  AdvancedTextureOps = 34,
  WritableMultisampling = 35,
  SampleCmpGradientOrBias = 37,
  ExtendedCommandInfo = 38,
};

/// What the validator derives from the code. It rejects a container that says anything else.
struct Usage {
  explicit Usage(const Declarations &declarations);

  bool has(ShaderFlag flag) const { return flags >> unsigned(flag) & 1; }

  uint64_t flags = 0;

  /// The lowest model that can express the shader, and the feature that needs it.
  ShaderModel model = ShaderModel::SM6_0;
  llvm::StringRef modelReason;
  mlir::Operation *modelCause = nullptr;

  /// The columns of an element that are accessed, and those accessed in a row that is not constant.
  struct Columns {
    uint8_t used = 0, indexed = 0;
  };
  llvm::SmallVector<Columns, 16> columns[3];

  llvm::SmallPtrSet<mlir::Operation *, 2> atomic64Resources;
  /// The first call that the stage lacks.
  CallOp unavailable;
  unsigned valueCount = 0;
};

/// Checks the limits of Direct3D that a correct source shader can exceed. The verifier does too.
mlir::LogicalResult checkLimits(const Declarations &declarations, const Usage &usage);

} // namespace tepui::dxil

#endif
