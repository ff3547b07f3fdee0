// Translates between Tepui's dialects and the formats at either end.

#include "tepui/api/Registration.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/targets/spirv/Import.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace tepui;

int main(int argc, char **argv) {
  llvm::cl::opt<std::string> entry("entry", llvm::cl::desc("Import only this entry point"));

  TranslateToMLIRRegistration importSpirv(
      "import-spirv", "Read a SPIR-V module, or its assembly if the file ends in .spvasm",
      [&](llvm::SourceMgr &sources, MLIRContext *context) -> OwningOpRef<Operation *> {
        const llvm::MemoryBuffer *input = sources.getMemoryBuffer(sources.getMainFileID());
        Location loc = FileLineColLoc::get(context, input->getBufferIdentifier(), 0, 0);
        if (!input->getBufferIdentifier().ends_with(".spvasm"))
          return spirv::importModule(input->getBuffer(), loc, entry);
        std::optional<std::string> bytes = spirv::assemble(input->getBuffer(), loc);
        return bytes ? spirv::importModule(*bytes, loc, entry) : nullptr;
      },
      registerDialects);

  TranslateFromMLIRRegistration exportDxil(
      "export-dxil", "Write the module's one dxil.shader as a signed container",
      [](ModuleOp module, raw_ostream &output) -> LogicalResult {
        auto shaders = module.getOps<dxil::ShaderOp>();
        if (!llvm::hasSingleElement(shaders))
          return emitError(module.getLoc(),
                           "a container holds one dxil.shader, but the module has ")
                 << llvm::range_size(shaders) << "; import one with --entry, and lower it with "
                 << "--nir-to-dxil-pipeline";
        SmallVector<char, 0> container;
        if (failed(dxil::exportContainer(*shaders.begin(), container)))
          return failure();
        output << container;
        return success();
      },
      registerDialects);

  return failed(mlirTranslateMain(argc, argv, "Tepui's translator"));
}
