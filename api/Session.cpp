// Hands sources to readers and shaders to back ends, and collects their messages.

#include "tepui/api/Session.h"
#include "tepui/targets/spirv/Builtins.h"
#include "tepui/targets/spirv/Import.h"
#include "tepui/targets/text/Text.h"
#include "tepui/transforms/cl/Lowering.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Size.h"
#include "tepui/transforms/nir/Walk.h"

using namespace mlir;

namespace tepui {

static Attribute getSpecAttribute(Builder builder, const SpecValue &value) {
  if (const auto *raw = std::get_if<RawBits>(&value))
    return IntegerAttr::get(builder.getIntegerType(64, /*isSigned=*/false), APInt(64, raw->bits));
  if (const auto *real = std::get_if<double>(&value))
    return builder.getF64FloatAttr(*real);
  return builder.getI64IntegerAttr(std::get<int64_t>(value));
}

static void setSpecialization(ModuleOp module, const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  if (options.specialization.empty())
    return;
  NamedAttrList values(
      dyn_cast_or_null<DictionaryAttr>(module->getDiscardableAttr(nir::kSpecValuesName)));
  for (const auto &[id, value] : options.specialization)
    values.set(std::to_string(id), getSpecAttribute(Builder(context), value));
  module->setDiscardableAttr(nir::kSpecValuesName, values.getDictionary(context));
}

Session::Session(const Components &components)
    : context(MLIRContext::Threading::DISABLED), components(components),
      kernelLowering(std::make_unique<opencl::KernelLowering>()) {
  work = &context.getOrLoadDialect<nir::NirDialect>()->addInterface<nir::WorkMeter>().steps;
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    std::string text = escapeText(diagnostic.str());
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
      return report(
          {isError, text, escapeText(place.getFilename()), place.getLine(), place.getColumn()});
    if (auto named = diagnostic.getLocation()->findInstanceOf<NameLoc>(); named && isError) {
      if (!named.getName().empty())
        text += " (" + escapeText(named.getName()) + ")";
      else if (pass == Pass::First)
        pass = Pass::ToRepeat;
    }
    report({isError, text});
  });
  if (components.getBuiltins)
    builtins = std::make_unique<spirv::Builtins>(&context, components.getBuiltins);
}

Session::~Session() = default;

void Session::report(const Message &message) {
  llvm::raw_string_ostream out(result.messages);
  if (std::string shown = escapeText(name); !message.line || message.file != shown)
    out << shown << ": ";
  if (message.line)
    out << message.file << ':' << message.line << ':' << message.column << ": ";
  out << (message.isError ? "error: " : "warning: ") << message.text << '\n';
  result.succeeded &= !message.isError;
  if (pass == Pass::ToRepeat)
    return;
  if (isRepeating() && delivered) {
    --delivered;
    return;
  }
  delivered += pass == Pass::First;
  if (options->report)
    options->report(message.line ? message : Message{message.isError, message.text, name});
}

Compilation Session::attempt(bool readsSpirv, function_ref<Compilation()> compile) {
  pass = readsSpirv ? Pass::First : Pass::Only;
  delivered = 0;
  Compilation compilation = compile();
  if (pass == Pass::ToRepeat) {
    pass = Pass::Repeated;
    compilation = compile();
  }
  pass = Pass::Only;
  return compilation;
}

void Session::start(StringRef name, const CompileOptions &options) {
  this->name = name;
  this->options = &options;
  *work = 0;
  isOutOfRoom = false;
}

bool Session::hasRoom(size_t sourceSize) {
  Limit limit = limits::kWork;
  limit.value += limits::kWorkPerByte * sourceSize;
  if (*work > limit.value && !std::exchange(isOutOfRoom, true))
    emitError() << limit.explain("the work");
  return !isOutOfRoom;
}

Units Session::read(const Source &source) {
  Reader *reader = components.readers[unsigned(source.format)];
  if (!reader)
    return emitError() << "this build of Tepui reads only binary SPIR-V", Units();
  Units units = reader(*this, source, *options);
  for (Unit &unit : units)
    unit.sourceSize = std::max(unit.sourceSize, source.bytes.size());
  return units;
}

std::optional<std::string> Session::getObject(const Source &source, opencl::Use use) {
  if (source.format == Source::Format::OpenCl && components.openCl)
    return components.openCl(*this, source, *options, use);
  if (source.format == Source::Format::Spirv)
    return source.bytes.str();
  emitError() << (source.format == Source::Format::OpenCl
                      ? "this build of Tepui reads only binary SPIR-V"
                      : "only OpenCL C and binary SPIR-V can be linked to a kernel");
  return std::nullopt;
}

LogicalResult Session::lowerKernels(ModuleOp module, ArrayRef<CompiledShader *> shaders) {
  for (auto [shader, compiled] : llvm::zip(module.getOps<nir::ShaderOp>(), shaders)) {
    if (shader.getStage() != nir::Stage::Kernel) {
      if (options->launch.groupSize)
        emitWarning(shader.getLoc(), "a local size is only for kernels, and is ignored");
      continue;
    }
    opencl::setLaunch(module, options->launch);
    compiled->kernel =
        kernelLowering->run(shader, options->target == Target::R600 ? opencl::MemoryModel::Pool
                                                                    : opencl::MemoryModel::Buffers);
    if (!compiled->kernel)
      return failure();
  }
  return success();
}

void Session::lower(ModuleOp module, ArrayRef<CompiledShader *> shaders, bool link) {
  std::unique_ptr<Backend> &backend = backends[unsigned(options->target)];
  BackendMaker *make = components.backends[unsigned(options->target)];
  if (!make) {
    emitError() << "this build of Tepui writes only DXIL";
    return;
  }
  if (!backend)
    backend = make(context);
  setSpecialization(module, *options);
  if (failed(lowerKernels(module, shaders)))
    return;
  std::optional<CompileOptions> checked;
  if (hasReadMlir)
    checked.emplace(*options).check = true;
  backend->lower(module, checked ? *checked : *options, shaders, link);
  // A back end does not count its steps, but they are in proportion to its code.
  for (CompiledShader *shader : shaders)
    *work += 2 * shader->code.size();
  nir::eraseNestedOps(*module);
}

void Session::compile(const Unit &unit, ModuleOp module) {
  result.shaders.push_back({0, unit.entry, unit.stage});
  if (module && hasRoom(unit.sourceSize))
    lower(module, &result.shaders.back(), /*link=*/false);
}

std::vector<opencl::Metadata> Session::describe(StringRef bytes) {
  std::vector<opencl::Metadata> signatures;
  Location loc = UnknownLoc::get(&context);
  std::optional<spirv::Binary> binary = spirv::Binary::parse(bytes, loc);
  for (const spirv::EntryPoint &entry :
       binary ? ArrayRef(binary->entryPoints) : ArrayRef<spirv::EntryPoint>()) {
    OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
    if (failed(spirv::importSignature(*binary, entry, *module)))
      break;
    std::optional<opencl::Metadata> signature =
        kernelLowering->run(*module->getOps<nir::ShaderOp>().begin(), opencl::MemoryModel::Buffers);
    if (!signature)
      break;
    signatures.push_back(std::move(*signature));
  }
  return signatures;
}

Compilation Session::finish() {
  hasReadMlir = false;
  result.succeeded &=
      llvm::none_of(result.shaders, [](auto &shader) { return shader.code.empty(); });
  return std::exchange(result, {});
}

} // namespace tepui
