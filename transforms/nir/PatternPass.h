// Passes that are one walk of the driver.

#ifndef TEPUI_TRANSFORMS_NIR_PATTERNPASS_H
#define TEPUI_TRANSFORMS_NIR_PATTERNPASS_H

#include "tepui/transforms/nir/Driver.h"

#include "mlir/Pass/Pass.h"

namespace tepui::nir {

/// Makes a pass from its generated `Base`. The table is built once and serves every shader.
template <typename Base>
class PatternPass : public Base {
public:
  using Base::Base;

  virtual void populate(mlir::RewritePatternSet &patterns) = 0;

  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    mlir::RewritePatternSet patterns(context);
    populate(patterns);
    table = std::make_shared<PatternTable>(std::move(patterns));
    return mlir::success();
  }

  void runOnOperation() override {
    if (mlir::failed(rewrite(this->getOperation(), *table)))
      this->signalPassFailure();
  }

protected:
  std::shared_ptr<const PatternTable> table;
};

} // namespace tepui::nir

#endif
