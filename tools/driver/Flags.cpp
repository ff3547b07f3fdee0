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
  cl::opt<std::string> directory("out-dir", cl::desc("Write a/b.spv as DIR/a/b.dxil or .r600"),
                                 cl::value_desc("DIR"), own);
  cl::opt<std::string> target("target", cl::desc("What to compile to"), cl::value_desc("dxil|r600"),
                              cl::init("dxil"), own);
  cl::opt<std::string> chip("chip", cl::desc("For r600; by default cypress"),
                            cl::value_desc("NAME"), own);
  cl::opt<bool> check("check", cl::desc("For r600: run the independent checker on the code"), own);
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
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles .spv, .spvasm, .mlir and .mlirbc shaders to signed DXIL or R600 code\n");

  Flags flags{inputs,     output,  directory,
              reflection, {entry}, link,
              stats,      jobs,    std::max(1u, unsigned(repeat))};
  flags.rootSignature = rootSignature;
  flags.options.reflect = !reflection.empty() || !rootSignature.empty();
  flags.options.target = target == "r600" ? Target::R600 : Target::Dxil;
  flags.options.chip = chip;
  flags.options.check = check;
  if (target != "dxil" && target != "r600")
    return createStringError("the target '" + target + "' is not supported; 'dxil' and 'r600' are");
  if (target == "dxil" && (!chip.empty() || check))
    return createStringError("--chip and --check need --target r600");
  if (!chip.empty() && !r600::findChip(chip))
    return createStringError("there is no chip called '" + chip + "'");
  if (!output.empty() && (inputs.size() > 1 || !directory.empty()))
    return createStringError("-o takes one input and no --out-dir");
  if (Error error = dxilFlags.get().moveInto(flags.options.dxil))
    return std::move(error);
  if (target == "r600" && (flags.options.dxil != dxil::Options() || !rootSignature.empty()))
    return createStringError("the options for DXIL do not apply to --target r600");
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
