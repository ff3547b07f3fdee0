// The compiler's way from MLIR text or bytecode to nir.

#include "tepui/api/Session.h"
#include "tepui/api/Upstream.h"
#include "tepui/api/mlir/Parse.h"
#include "tepui/conversions/gpu_to_nir/Passes.h"
#include "tepui/conversions/spirv_to_nir/Passes.h"
#include "tepui/dialects/nir/Ops.h"
#include "tepui/dialects/r600/Ops.h"
#include "tepui/targets/spirv/Import.h"

using namespace mlir;

namespace tepui {

static OwningOpRef<ModuleOp> parse(Session &session, const Source &source) {
  if (!session.context.getDialectRegistry().getDialectAllocator("gpu")) {
    DialectRegistry registry;
    registerInputDialects(registry);
    session.context.appendDialectRegistry(registry);
  }
  return parseMlir(source.bytes, source.name, &session.context);
}

/// Turns the targets of a `gpu.module` into the attributes that steer the pipelines.
static void takeTargets(Operation *gpuModule, ModuleOp module) {
  auto targets = gpuModule->getAttrOfType<ArrayAttr>("targets");
  for (Attribute target : llvm::reverse(targets ? targets.getValue() : ArrayRef<Attribute>())) {
    if (auto dxil = dyn_cast<dxil::TargetAttr>(target))
      module->setDiscardableAttr(dxil::kOptionsName,
                                 dxil::OptionsAttr::get(module.getContext(), dxil.getValue()));
    else if (auto r600 = dyn_cast<r600::TargetAttr>(target))
      module->setDiscardableAttr(r600::kChipName,
                                 StringAttr::get(module.getContext(), r600.getChip()));
  }
}

Units readMlir(Session &session, const Source &source, const CompileOptions &options) {
  Units units;
  session.hasReadMlir = true;
  OwningOpRef<ModuleOp> whole = parse(session, source);
  if (!whole)
    return units;
  auto addUnit = [&](StringRef entry, nir::Stage stage) -> ModuleOp {
    if (!options.entry.empty() && entry != options.entry)
      return nullptr;
    ModuleOp module = ModuleOp::create(whole->getLoc());
    module->setDiscardableAttrs(whole.get()->getDiscardableAttrDictionary());
    units.push_back({entry.str(), tepui::spirv::getStageName(spv::ExecutionModel(stage)), module});
    return module;
  };
  auto takeShaders = [&](ModuleOp from) {
    for (auto shader : llvm::make_early_inc_range(from.getOps<nir::ShaderOp>()))
      if (ModuleOp module = addUnit(shader.getEntry(), shader.getStage()))
        shader->moveBefore(module.getBody(), module.getBody()->end());
  };

  // A conversion may leave its source beside its result, so only the latest form counts.
  if (!whole->getOps<nir::ShaderOp>().empty()) {
    takeShaders(*whole);
  } else if (SmallVector<Operation *> modules = spirv_to_nir::findModules(*whole);
             !modules.empty()) {
    for (Operation *module : modules)
      if (OwningOpRef<ModuleOp> shaders = spirv_to_nir::importModule(module))
        takeShaders(*shaders);
  } else {
    for (const gpu_to_nir::Kernel &kernel : gpu_to_nir::findKernels(*whole)) {
      if (ModuleOp module = addUnit(kernel.entry, nir::Stage::Compute)) {
        takeTargets(kernel.function->getParentOp(), module);
        if (failed(gpu_to_nir::importKernel(kernel, module)))
          units.back().module = nullptr;
      }
    }
  }
  if (units.empty() && session.result.succeeded)
    session.emitError() << "there is no nir.shader, spirv.EntryPoint or gpu.func kernel"
                        << (options.entry.empty() ? "" : " called ") << options.entry;
  return units;
}

} // namespace tepui
