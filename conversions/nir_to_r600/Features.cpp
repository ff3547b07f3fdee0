// Reports what a lowered shader needs of Evergreen, if its chip is older.

#include "tepui/conversions/nir_to_r600/Converter.h"

using namespace mlir;

namespace tepui::r600 {

/// Empty if the op needs nothing new.
static StringRef findNewFeature(Operation *op, const Chip &chip) {
  if (auto descriptor = dyn_cast<nir::DescriptorOp>(op)) {
    auto image = dyn_cast<nir::ImageType>(descriptor.getType());
    return image && image.getDim() == nir::Dim::Cube && image.isArrayed() ? "arrays of cubes" : "";
  }
  if (isa<RatOp>(op))
    return "writable buffers or images";
  if (isa<FetchOp>(op)) {
    const FetchInfo &info = getInfo(getInstruction(op).getFetch());
    bool isMissing = getEncoding(info.opcode, chip.generation) < 0;
    return info.form == FetchForm::Gds                    ? "atomic counters"
           : info.form == FetchForm::Texture && isMissing ? "texture gathers"
                                                          : "";
  }
  if (isa<nir::DerivativeOp>(op))
    return "fine derivatives";
  if (auto load = dyn_cast<nir::LoadIoOp>(op); load && load.getAt() >= nir::IoAt::AtSample)
    return "interpolation at an offset or a given sample";
  auto value = dyn_cast<nir::SystemValueOp>(op);
  if (isa<nir::IsHelperOp>(op) || (value && value.getKind() == nir::SystemValue::SampleMask))
    return "coverage input, and so no sample mask or test for helpers";
  return "";
}

void requireFeatures(Emitter &emitter) {
  if (emitter.chip.isEvergreenOrLater())
    return;
  nir::Stage stage = emitter.source.getStage();
  if (stage == nir::Stage::TessControl || stage == nir::Stage::TessEval)
    return emitter.lacks("tessellation");
  if (stage >= nir::Stage::Compute)
    return emitter.lacks("compute shaders");
  emitter.source.walk([&](Operation *op) {
    if (StringRef feature = findNewFeature(op, emitter.chip); !feature.empty()) {
      emitter.loc = op->getLoc();
      emitter.lacks(feature);
    }
  });
}

} // namespace tepui::r600
