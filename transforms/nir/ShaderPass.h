// Passes that may be run alone, on any shader that verifies. They say so if it is not ready for
// them. A pipeline knows what it has done, so it calls the lowerings themselves.

#ifndef TEPUI_TRANSFORMS_NIR_SHADERPASS_H
#define TEPUI_TRANSFORMS_NIR_SHADERPASS_H

#include "tepui/transforms/nir/PatternPass.h"

namespace tepui::nir {

/// How far a shader has come. Each includes those before it.
enum class Form : uint8_t {
  Any,
  /// No function is a graph of blocks.
  Structured,
  /// The lengths of arrays and the group size are known.
  Specialized,
  Inlined,
};

/// Reports which pass must come before `pass`, unless `root`, a shader, or each shader of `root`, a
/// module, has this form.
mlir::LogicalResult requireForm(mlir::Operation *root, Form form, llvm::StringRef pass);

/// Makes a pass on a shader or a module from its generated `Base`.
template <typename Base, Form Needed = Form::Specialized>
class ShaderPass : public Base {
public:
  using Base::Base;

  virtual mlir::LogicalResult transform() = 0;

  void runOnOperation() final {
    if (failed(requireForm(this->getOperation(), Needed, this->getArgument())) ||
        failed(transform()))
      this->signalPassFailure();
  }
};

/// The same for one walk of the driver.
template <typename Base, Form Needed = Form::Specialized>
class LoweringPass : public ShaderPass<PatternPass<Base>, Needed> {
public:
  using ShaderPass<PatternPass<Base>, Needed>::ShaderPass;

  mlir::LogicalResult transform() override {
    PatternPass<Base>::runOnOperation();
    return mlir::success();
  }
};

} // namespace tepui::nir

#endif
