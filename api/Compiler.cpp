// Compiles shaders from bytes to bytes: alone, from an earlier import, or as a pipeline.

#include "tepui/api/Session.h"
#include "tepui/dialects/nir/Ops.h"
#include "tepui/targets/spirv/Import.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui {

/// A context never frees a type, attribute or location, so it is replaced after this much input.
static constexpr size_t kBytesPerContext = 32 << 20;

static nir::ShaderOp getShader(ModuleOp module) {
  return cast<nir::ShaderOp>(module.getBody()->front());
}

llvm::json::Value toJSON(const CompiledShader &shader) {
  if (!shader.describe)
    return nullptr;
  llvm::json::Value all = shader.describe(shader);
  if (shader.kernel)
    (*all.getAsObject())["kernel"] = toJSON(*shader.kernel);
  return all;
}

struct Compiler::Imported::State {
  std::string bytes;
  Source source;
  /// For OpenCL C: what clang made of it, and with which options.
  std::optional<std::string> object;
  opencl::Options objectOptions;
  /// The units belong to `session`, and are read again when the compiler has a new one.
  std::shared_ptr<Session> session;
  /// By the entry point that was asked for. An error is not kept, so that it is reported again.
  std::map<std::string, Units> units;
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

static bool isSpirv(const Source &source) {
  return source.format == Source::Format::Spirv || source.format == Source::Format::SpirvAssembly;
}

static Compilation compileSource(Session &session, const Source &source,
                                 const CompileOptions &options) {
  session.start(source.name, options);
  for (const Unit &unit : session.read(source))
    session.compile(unit, unit.module.get());
  return session.finish();
}

Compilation Compiler::compile(const Source &source, const CompileOptions &options) {
  Session &current = getSession(source.bytes.size());
  return current.attempt(isSpirv(source), [&] { return compileSource(current, source, options); });
}

Compilation Compiler::compile(Imported &imported, const CompileOptions &options) {
  Imported::State &state = *imported.state;
  Session &current = getSession(state.object ? state.object->size() : state.bytes.size());
  current.start(state.source.name, options);
  if (state.source.format == Source::Format::OpenCl &&
      !(state.object && state.objectOptions == options.opencl)) {
    state.units.clear();
    state.objectOptions = options.opencl;
    if (!(state.object = current.getObject(state.source, opencl::Use::WholeProgram)))
      return current.finish();
  }
  if (state.session != session) {
    state.units.clear();
    state.session = session;
  }
  auto [units, isNew] = state.units.try_emplace(options.entry);
  if (isNew)
    units->second =
        current.read(state.object ? Source{state.source.name, *state.object} : state.source);
  current.hasReadMlir = state.source.format == Source::Format::Mlir;
  bool isRead = current.result.succeeded;
  const Units &known = units->second;
  Compilation result = current.attempt(isRead && isSpirv(state.source), [&] {
    if (current.isRepeating())
      return compileSource(current, state.source, options);
    for (const Unit &unit : known) {
      OwningOpRef<ModuleOp> copy = unit.module ? unit.module.get().clone() : nullptr;
      current.compile(unit, copy.get());
    }
    return current.finish();
  });
  if (!isRead)
    state.units.erase(units);
  return result;
}

static std::string joinNames(ArrayRef<Source> sources) {
  return llvm::join(llvm::map_range(sources, [](auto &source) { return source.name; }), ", ");
}

/// `origins` gets the place among the sources of each kernel.
static Program buildProgram(Session &session, ArrayRef<Source> sources,
                            const CompileOptions &options, Program::Kind kind,
                            llvm::StringMap<size_t> &origins) {
  Program program;
  Location loc = UnknownLoc::get(&session.context);
  std::vector<std::string> objects;
  for (auto [index, source] : llvm::enumerate(sources)) {
    session.start(source.name, options);
    std::optional<std::string> object = session.getObject(source, opencl::Use::Object);
    std::optional<spirv::Binary> binary =
        object ? spirv::Binary::parse(*object, loc) : std::nullopt;
    if (binary && !binary->isOpenCl)
      session.emitError() << "a shader cannot be linked to a kernel";
    if (!session.result.succeeded)
      continue;
    for (const spirv::EntryPoint &entry : binary->entryPoints)
      origins[program.kernels.emplace_back(entry.name)] = index;
    objects.push_back(std::move(*object));
  }
  std::string names = joinNames(sources);
  session.start(names, options);
  if (session.result.succeeded)
    program.spirv = spirv::link(objects, kind == Program::Kind::Library, loc).value_or("");
  if (options.reflect && !program.spirv.empty())
    program.signatures = session.describe(program.spirv);
  if (!session.result.succeeded)
    program.spirv.clear();
  program.messages = session.finish().messages;
  return program;
}

Program Compiler::build(ArrayRef<Source> sources, const CompileOptions &options,
                        Program::Kind kind) {
  llvm::StringMap<size_t> origins;
  return buildProgram(getSession(0), sources, options, kind, origins);
}

Compilation Compiler::linkKernels(ArrayRef<Source> sources, const CompileOptions &options) {
  llvm::StringMap<size_t> origins;
  // What no kernel reaches need not be defined, and the reader says at which line the rest is.
  Program program = buildProgram(getSession(0), sources, options, Program::Kind::Library, origins);
  if (program.spirv.empty())
    return {{}, program.messages, false};
  Compilation result = compile({joinNames(sources), program.spirv}, options);
  result.messages.insert(0, program.messages);
  for (CompiledShader &shader : result.shaders)
    shader.source = origins.lookup(shader.entry);
  return result;
}

static bool isKernelSource(const Source &source) {
  return source.format == Source::Format::OpenCl ||
         (source.format == Source::Format::Spirv && spirv::declaresKernels(source.bytes));
}

static Compilation linkStages(Session &current, ArrayRef<Source> sources,
                              const CompileOptions &options) {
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

  std::string names = joinNames(sources);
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

Compilation Compiler::link(ArrayRef<Source> sources, const CompileOptions &options) {
  if (llvm::any_of(sources, isKernelSource))
    return linkKernels(sources, options);
  auto sizes = llvm::map_range(sources, [](const Source &source) { return source.bytes.size(); });
  Session &current = getSession(llvm::sum_of(sizes, size_t(0)));
  return current.attempt(llvm::any_of(sources, isSpirv),
                         [&] { return linkStages(current, sources, options); });
}

} // namespace tepui
