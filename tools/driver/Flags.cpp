// The command line of tepuic.

#include "tepui/tools/driver/Flags.h"

#include "tepui/api/Options.h"
#include "tepui/tools/driver/Outputs.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

#include <deque>

using namespace llvm;

namespace tepui::driver {

namespace {
/// Shows no value in the help of a switch.
struct ValueParser : cl::parser<std::string> {
  explicit ValueParser(cl::Option &flag) : parser(flag), flag(flag) {}
  StringRef getValueName() const override { return flag.ValueStr; }

  const cl::Option &flag;
};
using NamedFlags = std::deque<cl::list<std::string, bool, ValueParser>>;
} // namespace

static Error setOption(NamedOptions &options, const Option &option, StringRef value) {
  if (!option.isFile())
    return options.set(option.name, value);
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFileOrSTDIN(value);
  Error error =
      file ? options.set(option.name, (*file)->getBuffer()) : errorCodeToError(file.getError());
  return error ? createFileError(value, std::move(error)) : Error::success();
}

/// Applies the flags in the order of the table, so that one wins over the file of bindings.
static Expected<CompileOptions> getCompileOptions(const NamedFlags &flags) {
  NamedOptions options;
  for (auto [option, values] : zip(getOptions(), flags))
    for (StringRef value : values)
      if (Error error = setOption(options, option, value))
        return std::move(error);
  return options.get();
}

static std::vector<std::string>
listFilesRead(ArrayRef<char *> arguments, std::vector<std::string> files, const NamedFlags &flags) {
  for (auto [option, values] : zip(getOptions(), flags))
    if (option.isFile())
      append_range(files, values);
  for (StringRef argument : arguments)
    if (argument.consume_front("@"))
      files.emplace_back(argument);
  return files;
}

static Error checkStreams(Flags &flags) {
  size_t writers = count_if(flags.outputs, isStandardOutput) + isStandardOutput(flags.reflection) +
                   isStandardOutput(flags.rootSignature);
  flags.takesStandardOutput = writers;
  if (writers > 1)
    return createStringError("only one output can go to standard output");
  if (count(flags.filesRead, "-") > 1)
    return createStringError("only one input can come from standard input");
  return Error::success();
}

Expected<Flags> Flags::parse(int argc, char **argv) {
  cl::OptionCategory category("Options");
  cl::cat own(category);
  cl::list<std::string> inputs(cl::Positional, cl::OneOrMore, cl::desc("INPUT..."), own);
  cl::list<std::string> outputs(
      "o", cl::desc("Write the shader here; one for each input. - is standard output"),
      cl::value_desc("FILE"), own);
  cl::opt<std::string> directory("out-dir", cl::desc("Write a/b.spv as DIR/a/b.dxil or .r600"),
                                 cl::value_desc("DIR"), own);
  cl::opt<Source::Format> format(
      "x", cl::desc("The format of the inputs, whatever their extensions"), own,
      cl::values(clEnumValN(Source::Format::Spirv, "spv", "SPIR-V"),
                 clEnumValN(Source::Format::SpirvAssembly, "spvasm", "SPIR-V assembly"),
                 clEnumValN(Source::Format::OpenCl, "cl", "OpenCL C"),
                 clEnumValN(Source::Format::Mlir, "mlir", "MLIR text or bytecode")));
  NamedFlags named;
  for (const Option &option : getOptions())
    named.emplace_back(
        StringRef(option.name), cl::desc(option.description), cl::value_desc(option.values), own,
        option.values.empty() ? cl::ValueDisallowed : cl::ValueRequired,
        option.name.size() == 1 || option.name.ends_with("-") ? cl::Prefix : cl::NormalFormatting);
  cl::opt<std::string> rootSignature("root-signature",
                                     cl::desc("Write one for the inputs, as one pipeline"),
                                     cl::value_desc("FILE"), own);
  cl::opt<bool> link(
      "link",
      cl::desc("Treat the inputs as the stages of one pipeline, or the objects of one program"),
      own);
  cl::opt<std::string> reflection("reflect", cl::desc("Write what the shaders need bound"),
                                  cl::value_desc("FILE.json"), own);
  cl::opt<unsigned> jobs("j", cl::desc("Threads; by default one for each core"),
                         cl::value_desc("N"), cl::Prefix, own);
  // LLVM has a --stats of its own.
  if (cl::Option *builtIn =
          (cl::HideUnrelatedOptions(category), cl::getRegisteredOptions().lookup("stats")))
    builtIn->removeArgument();
  cl::opt<bool> stats("stats", cl::desc("Print a table with a row for each entry point"), own);
  cl::opt<bool> listing("listing", cl::desc("For r600: print the code, with register pressure"),
                        own);
  cl::opt<unsigned> repeat("repeat", cl::desc("Time the fastest of this many compiles"),
                           cl::value_desc("N"), cl::init(1), own);
  cl::SetVersionPrinter([](raw_ostream &out) {
    out << "Tepui " TEPUI_VERSION ", on MLIR " LLVM_VERSION_STRING "\n";
  });
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles .spv, .spvasm, .mlir and .mlirbc shaders and .cl kernels "
                              "to signed DXIL or R600 code\n");

  Flags flags{inputs,       outputs, directory,
              reflection,   {},      link,
              stats,        jobs,    std::max(1u, unsigned(repeat)),
              rootSignature};
  if (format.getNumOccurrences())
    flags.format = format;
  flags.filesRead = listFilesRead(ArrayRef(argv, argc), inputs, named);
  if (Error error = checkStreams(flags))
    return std::move(error);
  if (Error error = getCompileOptions(named).moveInto(flags.options))
    return std::move(error);
  flags.listing = listing;
  flags.options.reflect = !reflection.empty() || !rootSignature.empty();
  if (const std::string &chip = flags.options.chip; !chip.empty() && !r600::findChip(chip))
    return createStringError("there is no chip called '" + chip + "'");
  bool isOneEach = outputs.size() == inputs.size() || (link && outputs.size() == 1);
  if (!outputs.empty() && (!isOneEach || !directory.empty()))
    return createStringError("give one -o for each input, or --out-dir");
  if (flags.options.target != Target::Dxil && !rootSignature.empty())
    return createStringError("--root-signature needs --target dxil");
  if (flags.options.target != Target::R600 && listing)
    return createStringError("--listing needs --target r600");
  return flags;
}

} // namespace tepui::driver
