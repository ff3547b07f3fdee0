// A root signature that serves the shaders of a pipeline.

#ifndef TEPUI_TARGETS_DXIL_ROOTSIGNATURE_H
#define TEPUI_TARGETS_DXIL_ROOTSIGNATURE_H

#include "tepui/targets/dxil/Reflection.h"

#include "llvm/Support/Error.h"

namespace tepui::dxil {

struct RootSignature {
  /// A resource, and where its descriptors start in its table.
  struct Range {
    Resource resource;
    uint32_t offset = 0;
  };

  struct Parameter {
    /// The values of D3D12_ROOT_PARAMETER_TYPE.
    enum Kind : uint32_t { Table, Constants, ConstantBuffer } kind = Table;
    /// The one stage that uses it, if only one does.
    std::optional<Stage> stage;
    /// Exactly one, unless it is a table.
    std::vector<Range> ranges;
  };

  /// Push constants and runtime data come first, as root constants while they fit. Then each set
  /// has a table of views and one of samplers, in the order of their bindings. An unbounded array
  /// has a table to itself.
  static llvm::Expected<RootSignature> layOut(llvm::ArrayRef<Reflection> shaders);

  /// Writes the container that ID3D12Device::CreateRootSignature takes, in version 1.0.
  void serialize(llvm::SmallVectorImpl<char> &container) const;

  std::vector<Parameter> parameters;
  bool hasVertexInputs = false;
};

llvm::json::Value toJSON(const RootSignature &signature);

} // namespace tepui::dxil

#endif
