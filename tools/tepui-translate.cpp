// Translates between Tepui's dialects and the formats at either end.

#include "tepui/api/Registration.h"
#include "tepui/api/mlir/Parse.h"
#include "tepui/targets/dxil/Export.h"
#include "tepui/targets/opencl/Frontend.h"
#include "tepui/targets/r600/Encoding.h"
#include "tepui/targets/r600/Export.h"
#include "tepui/targets/r600/Object.h"
#include "tepui/targets/spirv/Builtins.h"
#include "tepui/targets/spirv/Import.h"
#include "tepui/targets/text/Text.h"
#include "tepui/tools/driver/Outputs.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace mlir;
using namespace tepui;

/// Writes the one shader of a module through `write(shader, bytes)`.
template <typename Shader, typename Write>
static TranslateFunction exportOne(StringRef file, Write write) {
  return [=](const std::shared_ptr<llvm::SourceMgr> &sources, raw_ostream &output,
             MLIRContext *context) -> LogicalResult {
    DialectRegistry registry;
    registerDialects(registry);
    context->appendDialectRegistry(registry);
    const llvm::MemoryBuffer *input = sources->getMemoryBuffer(sources->getMainFileID());
    OwningOpRef<ModuleOp> module =
        parseMlir(input->getBuffer(), input->getBufferIdentifier(), context);
    if (!module)
      return failure();
    auto shaders = llvm::to_vector(module->getOps<Shader>());
    if constexpr (std::is_same_v<Shader, r600::ShaderOp>)
      llvm::erase_if(shaders, std::not_fn(r600::hasOwnObject));
    StringRef name = Shader::getOperationName();
    if (!llvm::hasSingleElement(shaders))
      return emitError(module->getLoc(), file)
             << " holds one " << name << ", but the module has " << llvm::range_size(shaders)
             << "; import one with --entry, and lower it with --nir-to-" << name.split('.').first
             << "-pipeline";
    SmallVector<char, 0> bytes;
    if (failed(write(*shaders.begin(), bytes)))
      return failure();
    output << bytes;
    return success();
  };
}

/// Decodes an object or bare words, and prints the listing or the words that the encoder gives.
static llvm::Error rewriteR600(StringRef bytes, StringRef chipName, bool lists,
                               raw_ostream &output) {
  r600::Object object;
  object.metadata.chip = chipName;
  bool isObject = bytes.starts_with("\177ELF");
  if (llvm::Error error = isObject ? r600::readObject(bytes).moveInto(object)
                                   : r600::readWords(bytes).moveInto(object.code))
    return error;
  const r600::Chip *chip = r600::findChip(object.metadata.chip);
  if (!chip)
    return llvm::createStringError("there is no chip '" + chipName + "'");
  r600::Program program;
  if (llvm::Error error = r600::decode(object.code, *chip).moveInto(program))
    return error;
  if (!lists) {
    if (llvm::Error error = r600::encode(program, *chip).moveInto(object.code))
      return error;
    llvm::support::endian::write_array(output, ArrayRef(object.code), llvm::endianness::little);
    return llvm::Error::success();
  }
  if (isObject) {
    r600::printMetadata(object.metadata, output << "; ");
    output << '\n';
  }
  r600::printListing(program, *chip, output);
  for (auto [title, words] :
       {std::pair("copy", &object.copyShader), {"fetch", &object.fetchShader}}) {
    if (words->empty())
      continue;
    if (llvm::Error error =
            r600::decode(*words, *chip, words == &object.fetchShader).moveInto(program))
      return error;
    r600::printListing(program, *chip, output << "; " << title << " shader\n");
  }
  return llvm::Error::success();
}

static std::optional<std::string> assemble(StringRef bytes, Location loc) {
  llvm::Expected<std::string> text = decodeText(bytes);
  if (text)
    return spirv::assemble(*text, loc);
  emitError(loc, toString(text.takeError()));
  return std::nullopt;
}

/// Rewrites a diagnostic that quotes a name which is not plain text, and leaves it to be printed.
static LogicalResult escapeNames(Diagnostic &diagnostic) {
  std::string text = diagnostic.str();
  Location loc = diagnostic.getLocation();
  if (auto place = loc->findInstanceOf<FileLineColLoc>();
      place && escapeText(place.getFilename()) != place.getFilename())
    loc = FileLineColLoc::get(loc.getContext(), escapeText(place.getFilename()), place.getLine(),
                              place.getColumn());
  if (escapeText(text) != text || loc != diagnostic.getLocation())
    (diagnostic = Diagnostic(loc, diagnostic.getSeverity())) << escapeText(text);
  return failure();
}

/// False after a diagnostic.
static llvm::Expected<bool> translate(const Translation &translation, StringRef path,
                                      std::string &bytes) {
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!input)
    return driver::failAbout(path, "cannot read it: " + input.getError().message());
  // A location may name any file, which is not to be opened for its line.
  auto sources =
      std::make_shared<llvm::SourceMgr>(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>());
  sources->AddNewSourceBuffer(std::move(*input), {});
  MLIRContext context(MLIRContext::Threading::DISABLED);
  SourceMgrDiagnosticHandler printer(*sources, &context);
  ScopedDiagnosticHandler escaper(&context, escapeNames);
  llvm::raw_string_ostream output(bytes);
  return succeeded(translation(sources, output, &context));
}

/// Stands for `mlirTranslateMain`, which empties its output before it has read its input.
static int run(int argc, char **argv) {
  llvm::cl::opt<std::string> input(llvm::cl::Positional, llvm::cl::desc("[INPUT]"),
                                   llvm::cl::init("-"));
  llvm::cl::opt<std::string> output("o", llvm::cl::desc("Write here, not to standard output"),
                                    llvm::cl::value_desc("FILE"), llvm::cl::init("-"));
  llvm::cl::opt<const Translation *, false, TranslationParser> translation(
      "", llvm::cl::desc("The translation"), llvm::cl::Required);
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  llvm::cl::ParseCommandLineOptions(argc, argv, "Tepui's translator\n");

  driver::Outputs outputs({input});
  std::string bytes;
  bool isDone = false;
  llvm::Error error = translate(*translation, input, bytes).moveInto(isDone);
  if (!error && isDone)
    error = outputs.write(output, bytes, input);
  else
    outputs.discard(output);
  isDone &= !error;
  logAllUnhandledErrors(std::move(error), llvm::errs());
  return !isDone;
}

int main(int argc, char **argv) {
  driver::ignoreWriteSignals();
  llvm::InitLLVM init(argc, argv, /*InstallPipeSignalExitHandler=*/false);
  llvm::cl::opt<std::string> entry("entry", llvm::cl::desc("Import only this entry point"));

  llvm::cl::list<std::string> clOptions(
      "cl-option", llvm::cl::desc("An option for OpenCL C, such as -DNAME or -cl-std=CL3.0"));
  auto compileOpenCl = [&](const llvm::MemoryBuffer &input) {
    std::string log;
    std::optional<std::string> bytes =
        opencl::compile(input.getBufferIdentifier(), input.getBuffer(), {clOptions}, log);
    llvm::errs() << log;
    return bytes;
  };
  auto import = [&](bool isOpenCl) {
    return
        [&, isOpenCl](llvm::SourceMgr &sources, MLIRContext *context) -> OwningOpRef<Operation *> {
          const llvm::MemoryBuffer *input = sources.getMemoryBuffer(sources.getMainFileID());
          Location loc = FileLineColLoc::get(context, input->getBufferIdentifier(), 0, 0);
          std::optional<std::string> bytes =
              isOpenCl ? compileOpenCl(*input)
              : input->getBufferIdentifier().ends_with_insensitive(".spvasm")
                  ? assemble(input->getBuffer(), loc)
                  : input->getBuffer().str();
          spirv::Builtins builtins(context, opencl::getBuiltins);
          return bytes ? spirv::importModule(*bytes, loc, entry, &builtins) : nullptr;
        };
  };
  TranslateToMLIRRegistration importSpirv(
      "import-spirv", "Read a SPIR-V module, or its assembly if the file ends in .spvasm",
      import(false), registerDialects);
  TranslateToMLIRRegistration importOpenCl("import-opencl", "Read the kernels of OpenCL C",
                                           import(true), registerDialects);
  TranslateRegistration openClToSpirv(
      "opencl-to-spirv", "Compile OpenCL C to a SPIR-V object",
      [&](const std::shared_ptr<llvm::SourceMgr> &sources, raw_ostream &output, MLIRContext *) {
        std::optional<std::string> bytes =
            compileOpenCl(*sources->getMemoryBuffer(sources->getMainFileID()));
        output << bytes.value_or("");
        return success(bytes.has_value());
      });

  TranslateRegistration exportDxil(
      "export-dxil", "Write the module's one dxil.shader as a signed container",
      exportOne<dxil::ShaderOp>("a container", [](auto shader, auto &bytes) {
        return dxil::exportContainer(shader, bytes);
      }));

  TranslateRegistration exportR600(
      "export-r600", "Check the module's one r600.shader, and write it as an object",
      exportOne<r600::ShaderOp>("an object", [](auto shader, auto &bytes) {
        return r600::exportObject(shader, bytes, /*checks=*/true);
      }));

  llvm::cl::opt<std::string> chip("chip", llvm::cl::init("cypress"),
                                  llvm::cl::desc("The chip of R600 code that is not in an object"));
  auto translateR600 = [&](bool lists) {
    return [&chip, lists](const std::shared_ptr<llvm::SourceMgr> &sources, raw_ostream &output,
                          MLIRContext *context) -> LogicalResult {
      const llvm::MemoryBuffer *input = sources->getMemoryBuffer(sources->getMainFileID());
      llvm::Error error = rewriteR600(input->getBuffer(), chip, lists, output);
      if (!error)
        return success();
      return emitError(UnknownLoc::get(context))
             << input->getBufferIdentifier() << ": " << toString(std::move(error));
    };
  };
  TranslateRegistration disassembleR600(
      "disassemble-r600", "List an R600 object, or bare machine words", translateR600(true));
  TranslateRegistration reencodeR600("reencode-r600", "Decode R600 code, and write its words again",
                                     translateR600(false));

  return run(argc, argv);
}
