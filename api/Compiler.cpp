// Compiles shaders from bytes to bytes: alone, from an earlier import, or as a pipeline.

#include "tepui/api/Session.h"
#include "tepui/dialects/nir/Ops.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui {

/// A context never frees a type, attribute or location, so it is replaced after this much input.
static constexpr size_t kBytesPerContext = 32 << 20;

static nir::ShaderOp getShader(ModuleOp module) {
  return cast<nir::ShaderOp>(module.getBody()->front());
}

struct Compiler::Imported::State {
  std::string bytes;
  Source source;
  /// The units belong to `session`, and are read again when the compiler has a new one.
  std::shared_ptr<Session> session;
  Units units;
  /// What was asked for. None after an error, so that the next compile reports it too.
  std::optional<std::string> entry;
};

Compiler::Imported::Imported(const Source &source) : state(new State{source.bytes.str(), source}) {
  state->source.bytes = state->bytes;
}

Compiler::Imported::~Imported() = default;
Compiler::Compiler(const Components &components) : components(components) {}
Compiler::~Compiler() = default;

Session &Compiler::getSession(size_t bytesToRead) {
  if (!session || session->bytesRead > kBytesPerContext)
    session = std::make_shared<Session>(components);
  session->bytesRead += bytesToRead;
  return *session;
}

Compilation Compiler::compile(const Source &source, const CompileOptions &options) {
  Session &current = getSession(source.bytes.size());
  current.start(source.name, options);
  for (const Unit &unit : current.read(source))
    current.compile(unit, unit.module.get());
  return current.finish();
}

Compilation Compiler::compile(Imported &imported, const CompileOptions &options) {
  Imported::State &state = *imported.state;
  Session &current = getSession(state.bytes.size());
  current.start(state.source.name, options);
  if (state.session != session || state.entry != options.entry) {
    state.units = current.read(state.source);
    state.session = session;
    state.entry = current.result.succeeded ? std::optional(options.entry) : std::nullopt;
  }
  for (const Unit &unit : state.units) {
    OwningOpRef<ModuleOp> copy = unit.module ? unit.module.get().clone() : nullptr;
    current.compile(unit, copy.get());
  }
  return current.finish();
}

Compilation Compiler::link(ArrayRef<Source> sources, const CompileOptions &options) {
  auto sizes = llvm::map_range(sources, [](const Source &source) { return source.bytes.size(); });
  Session &current = getSession(llvm::sum_of(sizes, size_t(0)));
  SmallVector<Unit> units;
  for (auto [index, source] : llvm::enumerate(sources)) {
    current.start(source.name, options);
    for (Unit &unit : current.read(source)) {
      current.result.shaders.push_back({index, unit.entry, unit.stage});
      units.push_back(std::move(unit));
    }
  }
  if (!current.result.succeeded || units.empty())
    return current.finish();

  std::string names =
      llvm::join(llvm::map_range(sources, [](auto &source) { return source.name; }), ", ");
  current.start(names, options);
  std::map<nir::Stage, size_t> byStage;
  for (auto [index, unit] : llvm::enumerate(units)) {
    nir::Stage stage = getShader(*unit.module).getStage();
    if (!byStage.emplace(stage, index).second ||
        (stage >= nir::Stage::Compute && units.size() > 1)) {
      emitError(unit.module->getLoc(), "a pipeline has no room for ")
          << (stage >= nir::Stage::Compute ? "a " : "a second ") << unit.stage << " shader";
      return current.finish();
    }
  }
  ModuleOp module = *units[0].module;
  SmallVector<CompiledShader *> shaders;
  SmallVector<nir::ShaderOp> ops =
      llvm::map_to_vector(units, [](Unit &unit) { return getShader(*unit.module); });
  for (size_t index : llvm::make_second_range(byStage)) {
    ops[index]->remove();
    module.push_back(ops[index]);
    shaders.push_back(&current.result.shaders[index]);
  }
  current.lower(module, shaders, /*link=*/true);
  return current.finish();
}

} // namespace tepui
