// The C API, on top of the Compiler class.

#include "tepui/api/Options.h"
#include "tepui/targets/dxil/RootSignature.h"
#include "tepui/tepui.h"

#include "llvm/ADT/StringExtras.h"

#include <deque>
#include <mutex>

using namespace llvm;
using namespace tepui;

/// As many compilers as there have been calls at one time.
struct TepuiCompiler {
  template <typename Work>
  Compilation run(Work work) {
    std::unique_lock lock(mutex);
    Compiler *compiler = idle.empty() ? &all.emplace_back() : idle.pop_back_val();
    lock.unlock();
    Compilation result = work(*compiler);
    lock.lock();
    idle.push_back(compiler);
    return result;
  }

  std::mutex mutex;
  std::deque<Compiler> all;
  SmallVector<Compiler *> idle;
};

struct TepuiOptions {
  void report(const Message &message) const {
    std::string text = message.text.str(), file = message.file.str();
    TepuiMessage given{message.isError, text.c_str(), file.c_str(), message.line, message.column};
    if (handler)
      handler(&given, userData);
  }

  /// Gives whether there was none.
  bool check(Error error) const {
    if (!error)
      return true;
    report({/*isError=*/true, toString(std::move(error))});
    return false;
  }

  TepuiMessageHandler handler = nullptr;
  void *userData = nullptr;
  NamedOptions named;
};

struct TepuiSource {
  /// Null the first time, since most sources are compiled once and an import must be copied.
  Compiler::Imported *getImported(Compiler &compiler) {
    std::lock_guard lock(mutex);
    if (!std::exchange(isUsed, true))
      return nullptr;
    return &imports.try_emplace(&compiler, source).first->second;
  }

  std::string bytes;
  Source source;
  std::mutex mutex;
  bool isUsed = false;
  std::map<const Compiler *, Compiler::Imported> imports;
};

struct TepuiResult {
  struct Shader {
    explicit Shader(CompiledShader compiled) : compiled(std::move(compiled)) {}

    /// Few callers ask, so the JSON is made late. Parsing its text gives strings that end in a
    /// zero.
    const Shader &describe() const {
      std::call_once(once, [&] {
        text = formatv("{0:2}", parsed.getAsNull() ? toJSON(compiled) : parsed);
        parsed = cantFail(json::parse(text));
      });
      return *this;
    }

    CompiledShader compiled;
    mutable std::once_flag once;
    mutable std::string text;
    /// Given from the start for what is not really a shader.
    mutable json::Value parsed = nullptr;
  };

  std::deque<Shader> shaders;
};

static const TepuiResult::Shader *getShader(const TepuiResult *result, size_t index) {
  return index < tepuiGetShaderCount(result) ? &result->shaders[index] : nullptr;
}

static const json::Value *lookUp(const TepuiResult *result, size_t index, StringRef path) {
  const TepuiResult::Shader *shader = getShader(result, index);
  const json::Value *value = shader ? &shader->describe().parsed : nullptr;
  for (StringRef key : split(path, '.')) {
    const json::Object *object = value ? value->getAsObject() : nullptr;
    const json::Array *array = value ? value->getAsArray() : nullptr;
    if (size_t i; array && !key.getAsInteger(10, i) && i < array->size())
      value = &(*array)[i];
    else
      value = object ? object->get(key) : nullptr;
  }
  return value;
}

static Error require(bool holds) {
  return holds ? Error::success() : createStringError("a handle is null, or none is given");
}

template <typename Work>
static TepuiResult *compile(TepuiCompiler *compiler, ArrayRef<TepuiSource *> sources,
                            const TepuiOptions *given, Work work) {
  const TepuiOptions defaults, &settings = given ? *given : defaults;
  CompileOptions options;
  if (!settings.check(require(compiler && !sources.empty() && !is_contained(sources, nullptr))) ||
      !settings.check(settings.named.get().moveInto(options)))
    return nullptr;
  for (const TepuiSource *source : sources) {
    if (unsigned(source->source.format) > TEPUI_FORMAT_OPENCL) {
      settings.report({/*isError=*/true, "there is no such format", source->source.name});
      return nullptr;
    }
  }
  options.reflect = true;
  options.report = [&](const Message &message) { settings.report(message); };
  Compilation compilation = compiler->run([&](Compiler &one) { return work(one, options); });
  if (!compilation.succeeded)
    return nullptr;
  auto *result = new TepuiResult;
  for (CompiledShader &shader : compilation.shaders)
    result->shaders.emplace_back(std::move(shader));
  return result;
}

const char *tepuiGetVersion() { return TEPUI_VERSION; }

TepuiCompiler *tepuiCreateCompiler() { return new TepuiCompiler; }
void tepuiDestroyCompiler(TepuiCompiler *compiler) { delete compiler; }

TepuiOptions *tepuiCreateOptions(TepuiMessageHandler handler, void *userData) {
  return new TepuiOptions{handler, userData};
}
void tepuiDestroyOptions(TepuiOptions *options) { delete options; }

bool tepuiSetOption(TepuiOptions *options, const char *name, const char *value) {
  return options && options->check(options->named.set(name, value));
}

TepuiSource *tepuiCreateSource(TepuiFormat format, const char *name, const void *bytes,
                               size_t size) {
  auto *made = new TepuiSource{StringRef(static_cast<const char *>(bytes), bytes ? size : 0).str()};
  made->source = {name ? name : "", made->bytes, Source::Format(format)};
  return made;
}
void tepuiDestroySource(TepuiSource *source) { delete source; }

TepuiResult *tepuiCompile(TepuiCompiler *compiler, TepuiSource *source,
                          const TepuiOptions *options) {
  return compile(compiler, source, options, [&](Compiler &one, const CompileOptions &chosen) {
    Compiler::Imported *imported = source->getImported(one);
    return imported ? one.compile(*imported, chosen) : one.compile(source->source, chosen);
  });
}

static SmallVector<Source> unwrap(ArrayRef<TepuiSource *> sources) {
  return map_to_vector(sources, [](TepuiSource *given) { return given->source; });
}

TepuiResult *tepuiLink(TepuiCompiler *compiler, TepuiSource *const *sources, size_t count,
                       const TepuiOptions *options) {
  ArrayRef all(sources, sources ? count : 0);
  return compile(compiler, all, options, [&](Compiler &one, const CompileOptions &chosen) {
    return one.link(unwrap(all), chosen);
  });
}

TepuiResult *tepuiBuildProgram(TepuiCompiler *compiler, TepuiSource *const *sources, size_t count,
                               bool isLibrary, const TepuiOptions *options) {
  ArrayRef all(sources, sources ? count : 0);
  Program program;
  TepuiResult *result =
      compile(compiler, all, options, [&](Compiler &one, const CompileOptions &chosen) {
        program = one.build(unwrap(all), chosen,
                            isLibrary ? Program::Kind::Library : Program::Kind::Executable);
        CompiledShader made;
        made.code.assign(program.spirv.begin(), program.spirv.end());
        return Compilation{{made}, "", /*succeeded=*/!program.spirv.empty()};
      });
  if (result)
    result->shaders[0].parsed =
        json::Object{{"kernels", program.kernels}, {"signatures", program.signatures}};
  return result;
}

TepuiResult *tepuiMakeRootSignature(TepuiResult *const *results, size_t count,
                                    const TepuiOptions *options) {
  const TepuiOptions defaults, &settings = options ? *options : defaults;
  ArrayRef all(results, results ? count : 0);
  if (!settings.check(require(!all.empty() && !is_contained(all, nullptr))))
    return nullptr;
  std::vector<dxil::Reflection> reflections;
  for (const TepuiResult *result : all)
    for (const TepuiResult::Shader &shader : result->shaders)
      if (shader.compiled.reflection)
        reflections.push_back(*shader.compiled.reflection);
  dxil::RootSignature signature;
  if (!settings.check(dxil::RootSignature::layOut(reflections).moveInto(signature)))
    return nullptr;
  auto *result = new TepuiResult;
  TepuiResult::Shader &made = result->shaders.emplace_back(CompiledShader());
  signature.serialize(made.compiled.code);
  made.parsed = json::Object{{"root_signature", toJSON(signature)}};
  return result;
}
void tepuiDestroyResult(TepuiResult *result) { delete result; }

size_t tepuiGetShaderCount(const TepuiResult *result) {
  return result ? result->shaders.size() : 0;
}

const void *tepuiGetCode(const TepuiResult *result, size_t index, size_t *size) {
  const TepuiResult::Shader *shader = getShader(result, index);
  if (size)
    *size = shader ? shader->compiled.code.size() : 0;
  return shader ? shader->compiled.code.data() : nullptr;
}

const char *tepuiGetReflection(const TepuiResult *result, size_t index) {
  const TepuiResult::Shader *shader = getShader(result, index);
  return shader ? shader->describe().text.c_str() : nullptr;
}

const char *tepuiGetString(const TepuiResult *result, size_t index, const char *path) {
  const json::Value *value = lookUp(result, index, path);
  return value ? value->getAsString().value_or(StringRef()).data() : nullptr;
}

bool tepuiGetNumber(const TepuiResult *result, size_t index, const char *path, int64_t *number) {
  const json::Value *value = lookUp(result, index, path);
  if (!value || !number)
    return false;
  std::optional<int64_t> found = value->getAsInteger();
  if (const json::Array *array = value->getAsArray())
    found = array->size();
  else if (std::optional<bool> flag = value->getAsBoolean())
    found = *flag;
  else if (std::optional<uint64_t> bits = value->getAsUINT64())
    found = *bits;
  if (found)
    *number = *found;
  return found.has_value();
}
