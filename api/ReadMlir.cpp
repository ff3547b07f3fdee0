// The compiler's way from MLIR text or bytecode to nir.

#include "tepui/api/Registration.h"
#include "tepui/api/Session.h"
#include "tepui/dialects/nir/Ops.h"
#include "tepui/targets/spirv/Import.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace tepui {

Units readMlir(Session &session, const Source &source, const CompileOptions &options) {
  DialectRegistry registry;
  registerDialects(registry);
  session.context.appendDialectRegistry(registry);

  Units units;
  llvm::SourceMgr sources;
  StringRef bytes = source.bytes, entry = options.entry;
  bytes.consume_front("\xef\xbb\xbf");
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(bytes, source.name), {});
  OwningOpRef<ModuleOp> whole = parseSourceFile<ModuleOp>(sources, &session.context);
  if (!whole)
    return units;
  for (auto shader : llvm::make_early_inc_range(whole->getOps<nir::ShaderOp>())) {
    if (!entry.empty() && shader.getEntry() != entry)
      continue;
    OwningOpRef<ModuleOp> module = ModuleOp::create(whole->getLoc());
    module.get()->setDiscardableAttrs(whole.get()->getDiscardableAttrDictionary());
    shader->moveBefore(module->getBody(), module->getBody()->end());
    units.push_back({shader.getEntry().str(),
                     spirv::getStageName(spv::ExecutionModel(shader.getStage())),
                     std::move(module)});
  }
  if (units.empty())
    session.emitError() << "there is no nir.shader" << (entry.empty() ? "" : " called ") << entry;
  return units;
}

} // namespace tepui
