// The flags of tepuic that choose dxil::Options.

#ifndef TEPUI_TOOLS_DRIVER_DXILFLAGS_H
#define TEPUI_TOOLS_DRIVER_DXILFLAGS_H

#include "tepui/dialects/dxil/Options.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace tepui::driver {

/// Declares a flag for each field of the options that is not a table, named after it.
class DxilFlags {
public:
  explicit DxilFlags(llvm::cl::OptionCategory &category);

  /// The options, once the command line has been parsed.
  llvm::Expected<dxil::Options> get() const;

private:
  llvm::cl::opt<std::string> bindings;
  std::vector<std::unique_ptr<llvm::cl::opt<std::string>>> flags;
};

} // namespace tepui::driver

#endif
