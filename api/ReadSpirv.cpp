// The compiler's way from SPIR-V to nir.

#include "tepui/api/Session.h"
#include "tepui/targets/spirv/Import.h"
#include "tepui/targets/text/Text.h"

using namespace mlir;

namespace tepui {

Units readSpirv(Session &session, const Source &source, const CompileOptions &options) {
  Units units;
  Location loc = UnknownLoc::get(&session.context);
  std::optional<spirv::Binary> binary = spirv::Binary::parse(source.bytes, loc);
  if (!binary)
    return units;
  for (const spirv::EntryPoint &found : spirv::findEntryPoints(*binary, options.entry, loc)) {
    OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
    if (!session.hasRoom(source.bytes.size()) ||
        failed(spirv::importEntryPoint(*binary, found, *module, session.builtins.get(),
                                       session.isRepeating())))
      module = nullptr;
    units.push_back({found.name.str(), spirv::getStageName(found.model), std::move(module),
                     source.bytes.size()});
  }
  return units;
}

Units readSpirvAssembly(Session &session, const Source &source, const CompileOptions &options) {
  std::string text;
  if (llvm::Error error = decodeText(source.bytes).moveInto(text)) {
    session.emitError() << toString(std::move(error));
    return {};
  }
  std::optional<std::string> bytes = spirv::assemble(text, UnknownLoc::get(&session.context));
  return bytes ? readSpirv(session, {source.name, *bytes}, options) : Units();
}

} // namespace tepui
