// Compiles shaders from bytes to bytes: the reader, the named pipeline, and the exporter.

#include "tepui/api/Compiler.h"
#include "tepui/api/Registration.h"
#include "tepui/conversions/nir_to_dxil/Passes.h"
#include "tepui/conversions/nir_to_r600/Passes.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/targets/r600/Export.h"
#include "tepui/targets/spirv/Import.h"
#include "tepui/transforms/nir/Lowerings.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace tepui {

/// A context never frees a type, attribute or location, so it is replaced after this much input.
static constexpr size_t kBytesPerContext = 32 << 20;

namespace {
/// An entry point alone in its module, which is null if it could not be read.
struct Unit {
  std::string entry;
  StringRef stage;
  OwningOpRef<ModuleOp> module;
};
} // namespace

static nir::ShaderOp getShader(ModuleOp module) {
  return cast<nir::ShaderOp>(module.getBody()->front());
}

static Attribute getSpecAttribute(Builder builder, const SpecValue &value) {
  if (const auto *raw = std::get_if<RawBits>(&value))
    return IntegerAttr::get(builder.getIntegerType(64, /*isSigned=*/false), APInt(64, raw->bits));
  if (const auto *real = std::get_if<double>(&value))
    return builder.getF64FloatAttr(*real);
  return builder.getI64IntegerAttr(std::get<int64_t>(value));
}

static void setOptions(ModuleOp module, const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  if (options.dxil != dxil::Options())
    module->setDiscardableAttr(dxil::kOptionsName, dxil::OptionsAttr::get(context, options.dxil));
  if (!options.chip.empty())
    module->setDiscardableAttr(r600::kChipName, StringAttr::get(context, options.chip));
  if (options.specialization.empty())
    return;
  NamedAttrList values(
      dyn_cast_or_null<DictionaryAttr>(module->getDiscardableAttr(nir::kSpecValuesName)));
  for (const auto &[id, value] : options.specialization)
    values.set(std::to_string(id), getSpecAttribute(Builder(context), value));
  module->setDiscardableAttr(nir::kSpecValuesName, values.getDictionary(context));
}

/// Puts the callback's answers into the shader's options, so that the IR says all that decides the
/// output.
static LogicalResult bindResources(nir::ShaderOp shader, const CompileOptions &options) {
  // The size of a block, and so its class, may depend on a specialization constant.
  if (failed(nir::specialize(shader)))
    return failure();
  dxil::Options bound = dxil::getOptions(shader);
  std::vector<dxil::Binding> chosen;
  for (const dxil::Resource &resource : dxil::listResources(shader))
    if (std::optional<dxil::Register> first = options.bind(resource))
      chosen.push_back({{},
                        resource.set,
                        resource.binding,
                        resource.resourceClass,
                        first->space,
                        first->number});
  bound.bindings.insert(bound.bindings.begin(), chosen.begin(), chosen.end());
  shader->setDiscardableAttr(dxil::kOptionsName,
                             dxil::OptionsAttr::get(shader.getContext(), bound));
  return success();
}

static std::vector<dxil::SpecializationConstant> listSpecConstants(nir::ShaderOp shader) {
  std::map<uint32_t, dxil::SpecializationConstant> byId;
  for (nir::SpecConstOp op : shader.getBody()->getOps<nir::SpecConstOp>()) {
    dxil::SpecializationConstant &constant = byId[op.getId()] = {
        op.getId(), op.getLabel().value_or("").str(), "", nir::getSpecializedBits(op).value_or(0)};
    llvm::raw_string_ostream(constant.type) << op.getType();
  }
  auto constants = llvm::make_second_range(byId);
  return {constants.begin(), constants.end()};
}

struct Compiler::Session {
  Session() : context(MLIRContext::Threading::DISABLED) {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) { report(diagnostic); });
  }

  void report(Diagnostic &diagnostic) {
    llvm::raw_string_ostream out(result.messages);
    auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
    bool hasLine = place && place.getLine();
    if (!hasLine || place.getFilename() != name)
      out << name << ": ";
    if (hasLine)
      out << place.getFilename().getValue() << ':' << place.getLine() << ':' << place.getColumn()
          << ": ";
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    out << (isError ? "error: " : "warning: ") << diagnostic << '\n';
    result.succeeded &= !isError;
  }

  SmallVector<Unit, 1> readSpirv(StringRef bytes, StringRef entry) {
    SmallVector<Unit, 1> units;
    Location loc = UnknownLoc::get(&context);
    std::optional<spirv::Binary> binary = spirv::Binary::parse(bytes, loc);
    if (!binary)
      return units;
    for (const spirv::EntryPoint &found : spirv::findEntryPoints(*binary, entry, loc)) {
      OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
      if (failed(spirv::importEntryPoint(*binary, found, *module)))
        module = nullptr;
      units.push_back({found.name.str(), spirv::getStageName(found.model), std::move(module)});
    }
    return units;
  }

  SmallVector<Unit, 1> readMlir(StringRef bytes, StringRef entry) {
    SmallVector<Unit, 1> units;
    llvm::SourceMgr sources;
    bytes.consume_front("\xef\xbb\xbf");
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(bytes, name), {});
    OwningOpRef<ModuleOp> whole = parseSourceFile<ModuleOp>(sources, &context);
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
      emitError(UnknownLoc::get(&context), "there is no nir.shader")
          << (entry.empty() ? "" : " called ") << entry;
    return units;
  }

  SmallVector<Unit, 1> read(const Source &source, StringRef entry) {
    name = source.name;
    if (source.format == Source::Format::Mlir)
      return readMlir(source.bytes, entry);
    if (source.format == Source::Format::Spirv)
      return readSpirv(source.bytes, entry);
    std::optional<std::string> bytes = spirv::assemble(source.bytes, UnknownLoc::get(&context));
    return bytes ? readSpirv(*bytes, entry) : SmallVector<Unit, 1>();
  }

  PassManager &getPipeline(Target target, bool link) {
    std::optional<PassManager> &pipeline = pipelines[unsigned(target)][link];
    if (!pipeline) {
      pipeline.emplace(&context, ModuleOp::getOperationName());
      pipeline->enableVerifier(false);
      if (target == Target::R600)
        r600::buildNirToR600Pipeline(*pipeline);
      else
        dxil::buildNirToDxilPipeline(*pipeline, link);
    }
    return *pipeline;
  }

  /// The hardware matches varyings by location, so linking changes nothing.
  void lowerToR600(ModuleOp module, const CompileOptions &options,
                   ArrayRef<CompiledShader *> shaders) {
    if (failed(getPipeline(Target::R600, /*link=*/false).run(module)))
      return;
    for (auto [shader, compiled] : llvm::zip(module.getOps<r600::ShaderOp>(), shaders)) {
      r600::Statistics size;
      if (failed(r600::exportObject(shader, compiled->code, options.check, &size)))
        continue;
      compiled->dwords = size.dwords, compiled->gprs = size.gprs,
      compiled->aluGroups = size.aluGroups;
      if (options.reflect)
        compiled->metadata = shader.getMetadata();
    }
  }

  /// `shaders` has a place for each shader of the module, in order.
  void lower(ModuleOp module, const CompileOptions &options, ArrayRef<CompiledShader *> shaders,
             bool link) {
    setOptions(module, options);
    if (options.target == Target::R600)
      return lowerToR600(module, options, shaders);
    SmallVector<std::vector<dxil::SpecializationConstant>, 1> constants;
    if (options.reflect)
      for (nir::ShaderOp shader : module.getOps<nir::ShaderOp>())
        constants.push_back(listSpecConstants(shader));
    if (options.bind)
      for (nir::ShaderOp shader : module.getOps<nir::ShaderOp>())
        if (failed(bindResources(shader, options)))
          return;
    if (failed(getPipeline(Target::Dxil, link).run(module)))
      return;
    for (auto [i, shader] : llvm::enumerate(module.getOps<dxil::ShaderOp>())) {
      if (failed(dxil::exportContainer(shader, shaders[i]->code, &shaders[i]->instructions)))
        shaders[i]->code.clear();
      else if (options.reflect)
        shaders[i]->reflection.emplace(dxil::reflect(shader)).specializationConstants =
            constants[i];
    }
  }

  void compile(const Unit &unit, ModuleOp module, const CompileOptions &options) {
    result.shaders.push_back({0, unit.entry, unit.stage});
    if (module)
      lower(module, options, &result.shaders.back(), /*link=*/false);
  }

  Compilation finish() {
    result.succeeded &=
        llvm::none_of(result.shaders, [](auto &shader) { return shader.code.empty(); });
    return std::exchange(result, {});
  }

  MLIRContext context;
  std::optional<PassManager> pipelines[2][2];
  size_t bytesRead = 0;
  /// Of the compile that is running.
  StringRef name;
  Compilation result;
};

struct Compiler::Imported::State {
  std::string bytes;
  Source source;
  /// The units belong to `session`, and are read again when the compiler has a new one.
  std::shared_ptr<Session> session;
  SmallVector<Unit, 1> units;
  /// What was asked for. None after an error, so that the next compile reports it too.
  std::optional<std::string> entry;
};

Compiler::Imported::Imported(const Source &source) : state(new State{source.bytes.str(), source}) {
  state->source.bytes = state->bytes;
}

Compiler::Imported::~Imported() = default;
Compiler::Compiler() = default;
Compiler::~Compiler() = default;

Compiler::Session &Compiler::getSession(size_t bytesToRead) {
  if (!session || session->bytesRead > kBytesPerContext)
    session = std::make_shared<Session>();
  session->bytesRead += bytesToRead;
  return *session;
}

Compilation Compiler::compile(const Source &source, const CompileOptions &options) {
  Session &current = getSession(source.bytes.size());
  for (const Unit &unit : current.read(source, options.entry))
    current.compile(unit, unit.module.get(), options);
  return current.finish();
}

Compilation Compiler::compile(Imported &imported, const CompileOptions &options) {
  Imported::State &state = *imported.state;
  Session &current = getSession(state.bytes.size());
  if (state.session != session || state.entry != options.entry) {
    state.units = current.read(state.source, options.entry);
    state.session = session;
    state.entry = current.result.succeeded ? std::optional(options.entry) : std::nullopt;
  }
  current.name = state.source.name;
  for (const Unit &unit : state.units) {
    OwningOpRef<ModuleOp> copy = unit.module ? unit.module.get().clone() : nullptr;
    current.compile(unit, copy.get(), options);
  }
  return current.finish();
}

Compilation Compiler::link(ArrayRef<Source> sources, const CompileOptions &options) {
  auto sizes = llvm::map_range(sources, [](const Source &source) { return source.bytes.size(); });
  Session &current = getSession(llvm::sum_of(sizes, size_t(0)));
  SmallVector<Unit> units;
  for (auto [index, source] : llvm::enumerate(sources)) {
    for (Unit &unit : current.read(source, options.entry)) {
      current.result.shaders.push_back({index, unit.entry, unit.stage});
      units.push_back(std::move(unit));
    }
  }
  if (!current.result.succeeded || units.empty())
    return current.finish();

  std::string names =
      llvm::join(llvm::map_range(sources, [](auto &source) { return source.name; }), ", ");
  current.name = names;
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
  current.lower(module, options, shaders, /*link=*/true);
  return current.finish();
}

} // namespace tepui
