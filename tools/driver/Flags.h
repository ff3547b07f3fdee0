// The command line of tepuic.

#ifndef TEPUI_TOOLS_DRIVER_FLAGS_H
#define TEPUI_TOOLS_DRIVER_FLAGS_H

#include "tepui/api/Compiler.h"

#include "llvm/Support/Error.h"

namespace tepui::driver {

struct Flags {
  /// Exits for `--help` and for a flag that is not known.
  static llvm::Expected<Flags> parse(int argc, char **argv);

  std::vector<std::string> inputs;
  /// One for each input, or none.
  std::vector<std::string> outputs;
  std::string directory, reflection;
  CompileOptions options;
  bool link = false, stats = false;
  /// 0 for as many as there are cores.
  unsigned jobs = 0;
  unsigned repeat = 1;
  std::string rootSignature;
  bool listing = false;
  std::optional<Source::Format> format;
  /// The inputs, and every other file that the command line names to be read.
  std::vector<std::string> filesRead;
  /// Whether an output goes to standard output, so that tables cannot.
  bool takesStandardOutput = false;
};

} // namespace tepui::driver

#endif
