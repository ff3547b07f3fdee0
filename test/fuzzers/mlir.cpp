// Fuzzes MLIR text and bytecode: the readers, the verifiers, every pass in any order, the exporters
// and whole compiles. An input may begin with a line `//! PLAN`; see `choosePlan`.

#include "MlirMutator.h"
#include "tepui/api/Compiler.h"
#include "tepui/api/Registration.h"
#include "tepui/api/Upstream.h"
#include "tepui/api/mlir/Parse.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/targets/r600/Export.h"
#include "tepui/test/fuzzers/Oracle.h"
#include "tepui/test/targets/dxil/Validator.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tepui;
using fuzz::require;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

namespace {

struct Input {
  Input(const uint8_t *data, size_t size) : body(llvm::toStringRef(ArrayRef(data, size))) {
    if (body.consume_front("//! ")) {
      std::tie(plan, body) = body.split('\n');
    } else {
      fuzz::Random random(llvm::xxh3_64bits(body));
      plan = fuzz::choosePlan(body, random);
    }
  }
  bool isBytecode() const { return body.starts_with("ML\xefR"); }

  std::string plan;
  StringRef body;
};

std::string print(ModuleOp module, OpPrintingFlags flags = {}) {
  std::string text;
  llvm::raw_string_ostream out(text);
  module->print(out, flags);
  return text;
}

std::string encode(ModuleOp module) {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  require(succeeded(writeBytecodeToFile(module, out)), "no bytecode");
  return bytes;
}

void requireValid(ArrayRef<char> container) {
  std::string problem = toString(validateContainer({container.data(), container.size()}));
  require(problem.empty(), llvm::join(llvm::split(problem, '\n'), " "));
}

/// A context, and the tables of its passes, serve many inputs.
class Bench {
public:
  Bench() : context(MLIRContext::Threading::DISABLED) {
    DialectRegistry registry;
    registerInputDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
        error = diagnostic.str();
    });
  }

  OwningOpRef<ModuleOp> parse(StringRef bytes) {
    OwningOpRef<ModuleOp> module = parseMlir(bytes, "input", &context);
    return check(success(bool(module)), "the parser") ? std::move(module) : nullptr;
  }

  /// Gives the IR after the plan's passes, unless one has reported an error.
  OwningOpRef<ModuleOp> runPasses(const Input &input) {
    OwningOpRef<ModuleOp> module = parse(input.body);
    for (StringRef pass : llvm::split(input.plan, ' ')) {
      PassManager *manager = module ? getPass(pass) : nullptr;
      if (!manager)
        continue;
      if (!check(manager->run(*module), pass))
        return nullptr;
      // A target's verifier holds its rules, so after a conversion it is what reports.
      bool isValid = succeeded(verify(*module));
      require(isValid || pass.starts_with("convert-nir-to-"), pass + " leaves IR where " + error);
      if (!isValid)
        return nullptr;
    }
    return module;
  }

  void run(const Input &input) {
    if (StringRef words = input.plan; words.consume_front("compile:"))
      return compile(input.body, words);
    OwningOpRef<ModuleOp> module = runPasses(input);
    if (!module)
      return;
    size_t choice = input.body.size() % 8;
    // Upstream's own ops do not all survive this.
    bool isOurs = llvm::all_of(*module->getBody(), [](Operation &op) {
      return op.getName().getStringRef().ends_with(".shader");
    });
    if (isOurs && choice < 3) {
      std::string stored = choice
                               ? print(*module, OpPrintingFlags().printGenericOpForm(choice == 1))
                               : encode(*module);
      bool isRead = bool(parse(stored));
      require(isRead || stored.size() > 1 << 20, "what was written cannot be read: " + error);
    }
    for (Operation &op : *module->getBody()) {
      SmallVector<char, 0> code;
      if (auto shader = dyn_cast<dxil::ShaderOp>(op))
        if (check(dxil::exportContainer(shader, code), "the DXIL writer"))
          requireValid(code);
      if (auto shader = dyn_cast<r600::ShaderOp>(op))
        check(r600::exportObject(shader, code, /*checks=*/true), "the R600 writer");
    }
  }

private:
  bool check(LogicalResult result, StringRef step) {
    require(succeeded(result) || !error.empty(), step + " fails without a word");
    if (succeeded(result))
      error.clear();
    return succeeded(result);
  }

  PassManager *getPass(StringRef pass) {
    error.clear();
    auto [entry, isNew] = passes.try_emplace(pass, &context, ModuleOp::getOperationName(),
                                             PassManager::Nesting::Implicit);
    entry->second.enableVerifier(false);
    if (isNew && !pass.contains('(') && PassInfo::lookup(pass.split('{').first))
      (void)parsePassPipeline(pass, entry->second, llvm::nulls());
    return entry->second.empty() ? nullptr : &entry->second;
  }

  void compile(StringRef bytes, StringRef words) {
    auto [chip, link] = words.split(':');
    CompileOptions options;
    options.reflect = true;
    if (chip != "dxil")
      options.target = Target::R600, options.chip = chip;
    Source source{"input", bytes, Source::Format::Mlir};
    Compilation result =
        link.empty() ? compiler.compile(source, options) : compiler.link(source, options);
    require(result.succeeded != StringRef(result.messages).contains("error: "),
            "a compile has both code and an error, or neither");
    for (const CompiledShader &shader : result.shaders)
      if (options.target == Target::Dxil && !shader.code.empty())
        requireValid(shader.code);
  }

  MLIRContext context;
  llvm::StringMap<PassManager> passes;
  Compiler compiler;
  std::string error;
};

/// A context never frees a type or an attribute.
Bench &getBench() {
  constexpr unsigned inputsPerContext = 20000;
  static std::optional<Bench> bench;
  static unsigned inputs = 0;
  if (inputs++ % inputsPerContext == 0)
    bench.emplace();
  return *bench;
}

size_t store(StringRef plan, StringRef body, uint8_t *data, size_t maxSize) {
  std::string bytes = ("//! " + plan + "\n" + body).str();
  return llvm::copy(StringRef(bytes).take_front(maxSize), data) - data;
}

/// Both inputs have been run, so whatever is done to them here is known to end.
size_t mutate(const Input &input, const Input &donor, uint8_t *data, size_t maxSize,
              unsigned seed) {
  fuzz::Random random(seed);
  random.discard(1);
  std::string body = input.body.str();
  unsigned choice = random() % 32;
  if (choice == 0 || (input.isBytecode() && choice < 28)) {
    size_t size = body.size();
    body.resize(std::max(size, maxSize));
    auto *bytes = reinterpret_cast<uint8_t *>(body.data());
    // In bytecode, a change of length seldom gets past the sections.
    if (input.isBytecode() && size > 4 && random() % 4)
      bytes[4 + random() % (size - 4)] += random() % 2 ? 2 * (random() % 9) - 8 : random();
    else
      size = LLVMFuzzerMutate(bytes, size, body.size());
    body.resize(size);
  } else if (choice < 16) {
    body = fuzz::changeText(body, donor.body, random);
  } else if (choice < 25) {
    OwningOpRef<ModuleOp> module = getBench().parse(body), other = getBench().parse(donor.body);
    if (module && other) {
      fuzz::changeOps(*module, *other, random);
      body = print(*module);
    }
  } else if (choice >= 29) {
    if (OwningOpRef<ModuleOp> module = getBench().runPasses(input))
      body = choice == 29 && random() % 2
                 ? encode(*module)
                 : print(*module, OpPrintingFlags().printGenericOpForm(random() % 4 == 0));
  }
  bool keepsPlan = choice < 25 && random() % 2;
  return store(keepsPlan ? input.plan : fuzz::choosePlan(body, random), body, data, maxSize);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  registerPasses();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  getBench().run(Input(data, size));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  Input input(data, size);
  return mutate(input, input, data, maxSize, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                            size_t donorSize, uint8_t *out, size_t maxSize,
                                            unsigned seed) {
  return mutate(Input(data, size), Input(donor, donorSize), out, maxSize, seed);
}
// NOLINTEND(readability-identifier-naming)
