// Gives the nir interpreter its modules: as they are read, or after some passes.

#ifndef TEPUI_TOOLS_RUN_NIRSOURCE_H
#define TEPUI_TOOLS_RUN_NIRSOURCE_H

#include "tepui/execution/nir/Interpreter.h"
#include "tepui/targets/spirv/Builtins.h"
#include "tepui/transforms/cl/Lowering.h"

#include "mlir/Pass/PassManager.h"

namespace tepui::execution {

class NirSource {
public:
  NirSource();

  /// Takes what `tepui-opt --pass-pipeline` takes inside `builtin.module`.
  Outcome addPasses(llvm::StringRef pipeline);
  Outcome compile(const Pipeline &pipeline,
                  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> &modules);
  /// The interpreter runs a kernel as the compute shader that `cl-lower` makes of it.
  Outcome compileKernel(llvm::StringRef spirv, llvm::StringRef kernel, const opencl::Launch &launch,
                        opencl::Metadata &metadata, mlir::OwningOpRef<mlir::ModuleOp> &module);

  /// If set, `compile` gives the modules as they are after this many passes.
  std::optional<size_t> passLimit;
  /// The passes that the last `compile` ran on its last shader.
  std::vector<llvm::StringRef> passNames;

private:
  class Observer;

  mlir::MLIRContext context;
  mlir::PassManager passes;
  mlir::OwningOpRef<mlir::ModuleOp> snapshot;
  std::string firstError;
  std::optional<tepui::spirv::Builtins> builtins;
  opencl::KernelLowering kernels;
};

} // namespace tepui::execution

#endif // TEPUI_TOOLS_RUN_NIRSOURCE_H
