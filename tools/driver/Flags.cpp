// The command line of tepuic.

#include "tepui/tools/driver/Flags.h"

#include "tepui/tools/driver/DxilFlags.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace tepui::driver {

static std::optional<SpecValue> parseSpecValue(StringRef text) {
  if (text == "true" || text == "false")
    return int64_t(text == "true");
  // Only 0x changes the base: 010 is ten.
  if (uint64_t bits; text.starts_with_insensitive("0x"))
    return text.getAsInteger(0, bits) ? std::nullopt : std::optional<SpecValue>(RawBits{bits});
  if (int64_t number; !text.getAsInteger(10, number))
    return number;
  if (uint64_t bits; !text.getAsInteger(10, bits))
    return RawBits{bits};
  double real;
  return text.getAsDouble(real) ? std::nullopt : std::optional<SpecValue>(real);
}

Expected<Flags> Flags::parse(int argc, char **argv) {
  cl::OptionCategory category("Options");
  cl::cat own(category);
  cl::list<std::string> inputs(cl::Positional, cl::OneOrMore, cl::desc("INPUT..."), own);
  cl::opt<std::string> output("o", cl::desc("Write the one shader here; - is standard output"),
                              cl::value_desc("FILE"), own);
  cl::opt<std::string> directory("out-dir", cl::desc("Write a/b.spv as DIR/a/b.dxil"),
                                 cl::value_desc("DIR"), own);
  cl::opt<std::string> target("target", cl::desc("What to compile to"), cl::value_desc("dxil"),
                              cl::init("dxil"), own);
  DxilFlags dxilFlags(category);
  cl::opt<std::string> rootSignature("root-signature",
                                     cl::desc("Write one for the inputs, as one pipeline"),
                                     cl::value_desc("FILE"), own);
  cl::opt<std::string> entry("entry", cl::desc("Compile only this entry point"),
                             cl::value_desc("NAME"), own);
  cl::opt<bool> link("link", cl::desc("Treat the inputs as the stages of one pipeline"), own);
  cl::list<std::string> specs("spec", cl::desc("Set a specialization constant"),
                              cl::value_desc("ID=VALUE"), own);
  cl::opt<std::string> reflection("reflect", cl::desc("Write what the shaders need bound"),
                                  cl::value_desc("FILE.json"), own);
  cl::opt<unsigned> jobs("j", cl::desc("Threads; by default one for each core"),
                         cl::value_desc("N"), cl::Prefix, own);
  // LLVM has a --stats of its own.
  if (cl::Option *builtIn =
          (cl::HideUnrelatedOptions(category), cl::getRegisteredOptions().lookup("stats")))
    builtIn->removeArgument();
  cl::opt<bool> stats("stats", cl::desc("Print a table with a row for each entry point"), own);
  cl::opt<unsigned> repeat("repeat", cl::desc("Time the fastest of this many compiles"),
                           cl::value_desc("N"), cl::init(1), own);
  cl::SetVersionPrinter(
      [](raw_ostream &out) { out << "Tepui, on MLIR " LLVM_VERSION_STRING "\n"; });
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles .spv, .spvasm, .mlir and .mlirbc shaders to signed DXIL\n");

  Flags flags{inputs,     output,  directory,
              reflection, {entry}, link,
              stats,      jobs,    std::max(1u, unsigned(repeat))};
  flags.rootSignature = rootSignature;
  flags.options.reflect = !reflection.empty() || !rootSignature.empty();
  if (target != "dxil")
    return createStringError("the target '" + target + "' is not supported; 'dxil' is");
  if (!output.empty() && (inputs.size() > 1 || !directory.empty()))
    return createStringError("-o takes one input and no --out-dir");
  if (Error error = dxilFlags.get().moveInto(flags.options.dxil))
    return std::move(error);
  for (StringRef spec : specs) {
    uint32_t id;
    std::optional<SpecValue> value = parseSpecValue(spec.split('=').second.trim());
    if (spec.split('=').first.trim().getAsInteger(10, id) || !value)
      return createStringError(
          "--spec takes an id and a number, true or false, as in 0=1.5, not '" + spec + "'");
    flags.options.specialization[id] = *value;
  }
  return flags;
}

} // namespace tepui::driver
