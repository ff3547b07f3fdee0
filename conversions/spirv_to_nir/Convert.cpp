// Takes a spirv.module through upstream's serializer and Tepui's reader.

#include "tepui/conversions/spirv_to_nir/Passes.h"
#include "tepui/dialects/nir/Types.h"
#include "tepui/targets/spirv/Import.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/Serialization.h"

using namespace mlir;
namespace upstream = mlir::spirv;

namespace tepui::spirv_to_nir {

#define GEN_PASS_DEF_CONVERTSPIRVTONIR
#include "tepui/conversions/spirv_to_nir/Passes.h.inc"

static constexpr uint64_t kMaxElements = 1 << 20;

SmallVector<Operation *> findModules(Operation *root) {
  SmallVector<Operation *> modules;
  root->walk([&](upstream::ModuleOp module) { modules.push_back(module); });
  return modules;
}

OwningOpRef<ModuleOp> importModule(Operation *op) {
  OwningOpRef<upstream::ModuleOp> module = cast<upstream::ModuleOp>(op->clone());
  if (module->getOps<upstream::EntryPointOp>().empty()) {
    emitError(op->getLoc(), "the spirv.module has no spirv.EntryPoint; spirv-lower-abi-attrs makes "
                            "one of each spirv.entry_point_abi");
    return nullptr;
  }
  // The serializer writes out each element of a splat.
  uint64_t elements = 0;
  module->walk([&](upstream::ConstantOp constant) {
    constant.getValue().walk([&](DenseElementsAttr dense) {
      elements = llvm::SaturatingAdd<uint64_t>(elements, dense.getNumElements());
    });
  });
  if (elements > kMaxElements) {
    emitError(op->getLoc(), "the constants have more than ") << kMaxElements << " elements";
    return nullptr;
  }

  // The serializer needs a version, and this extension to write source lines.
  using upstream::Capability;
  upstream::VerCapExtAttr given = module->getVceTripleAttr();
  module->setVceTripleAttr(upstream::VerCapExtAttr::get(
      given ? given.getVersion() : upstream::Version::V_1_3,
      given ? llvm::to_vector<4>(given.getCapabilities())
            : SmallVector<Capability, 4>{Capability::Shader},
      upstream::Extension::SPV_KHR_non_semantic_info, op->getContext()));
  SmallVector<uint32_t, 0> words;
  upstream::SerializationOptions options;
  options.emitDebugInfo = true;
  if (failed(upstream::serialize(*module, words, options)))
    return nullptr;
  return tepui::spirv::importModule(
      StringRef(reinterpret_cast<const char *>(words.data()), words.size_in_bytes()), op->getLoc());
}

namespace {
struct ConvertSpirvToNir : impl::ConvertSpirvToNirBase<ConvertSpirvToNir> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<nir::NirDialect>();
  }

  void runOnOperation() override {
    Block::OpListType &ops = getOperation().getBody()->getOperations();
    for (Operation *module : findModules(getOperation())) {
      OwningOpRef<ModuleOp> shaders = importModule(module);
      if (!shaders)
        return signalPassFailure();
      ops.splice(ops.end(), shaders->getBody()->getOperations());
      module->erase();
    }
  }
};
} // namespace

} // namespace tepui::spirv_to_nir
