// How the tools write files and standard output.

#ifndef TEPUI_TOOLS_DRIVER_OUTPUTS_H
#define TEPUI_TOOLS_DRIVER_OUTPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem/UniqueID.h"

#include <map>
#include <mutex>
#include <set>

namespace tepui::driver {

/// `path: error: message`
llvm::Error failAbout(llvm::StringRef path, const llvm::Twine &message);

/// An entry point may be called anything, but must not choose the folder.
std::string toFileName(llvm::StringRef name);

/// A cell of a tab-separated table, which no reader takes for a quotation or a formula.
std::string toCell(llvm::StringRef text);

/// Makes a closed pipe, or a file at its limit, an error of the write and not a signal.
void ignoreWriteSignals();

/// Reports whether all that went to `llvm::outs()` has arrived.
llvm::Error flushStandardOutput();

/// `-`, or another name of what standard output goes to.
bool isStandardOutput(llvm::StringRef path);

/// Writes a file whole or not at all, and makes its folder. A link is followed, and a pipe or a
/// device is written to and not replaced.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

/// The files of one run. None replaces an input or another output. Threads may share it.
class Outputs {
public:
  /// `-` is standard input.
  explicit Outputs(llvm::ArrayRef<std::string> inputs);

  /// `origin` says what the bytes were made from.
  llvm::Error write(llvm::StringRef path, llvm::StringRef bytes, llvm::StringRef origin);
  /// Removes what an earlier run left where a failed compile would have written.
  void discard(llvm::StringRef path);
  /// Removes each file that two outputs were meant for, since chance decided which came first.
  llvm::Error finish();

private:
  bool isInput(llvm::StringRef path) const;

  std::set<llvm::sys::fs::UniqueID> inputs;
  std::mutex mutex;
  /// By real path: the origin of each output, and what it called the file.
  std::map<std::string, std::multimap<std::string, std::string>> claims;
};

} // namespace tepui::driver

#endif
