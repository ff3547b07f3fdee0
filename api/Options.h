// The options that have a name and a value in text: the flags of tepuic and the options of the C
// API.

#ifndef TEPUI_API_OPTIONS_H
#define TEPUI_API_OPTIONS_H

#include "tepui/api/Compiler.h"

#include "llvm/Support/Error.h"

namespace tepui {

struct Option {
  llvm::StringLiteral name;
  /// What the value may be; empty for a switch.
  llvm::StringLiteral values;
  llvm::StringLiteral description;
  /// Is called for each time that the option is given.
  llvm::Error (*set)(CompileOptions &, const Option &, llvm::StringRef value);
  /// The one target that it applies to.
  std::optional<Target> target;
  /// The field of a record that it sets.
  llvm::StringLiteral field = "";

  /// Whether the value is the contents of a file, which the command line names.
  bool isFile() const { return values.starts_with("FILE"); }
};

llvm::ArrayRef<Option> getOptions();

/// Sets the fields that a file of bindings names. An error says where in the file it is.
llvm::Error readBindings(const llvm::json::Value &value, dxil::Options &options);

class NamedOptions {
public:
  /// Changes nothing if it fails.
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);
  /// Fails if an option is for the other target.
  llvm::Expected<CompileOptions> get() const;

private:
  CompileOptions options;
  /// For each target, an option that was given and applies to it alone.
  llvm::StringRef specific[2];
};

} // namespace tepui

#endif
