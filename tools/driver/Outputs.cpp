// How the tools write files and standard output.

#include "tepui/tools/driver/Outputs.h"

#include "tepui/targets/text/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

#include <csignal>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace tepui::driver {

Error failAbout(StringRef path, const Twine &message) {
  return createStringError(escapeText((path + ": error: " + message).str()));
}

std::string toFileName(StringRef name) {
  std::string text = json::isUTF8(name) ? name.str() : json::fixUTF8(name);
  auto isUnsafe = [](unsigned char c) {
    return c < ' ' || StringRef("/\\:*?\"<>|\x7f").contains(c);
  };
  std::replace_if(text.begin(), text.end(), isUnsafe, '_');
  return text;
}

std::string toCell(StringRef text) {
  if (text == "-" || text.find_first_of("\"=+-@") != 0)
    return escapeText(text);
  return "\\x" + toHex(text.take_front(), /*LowerCase=*/true) + escapeText(text.drop_front());
}

void ignoreWriteSignals() {
#if defined(SIGPIPE) && defined(SIGXFSZ)
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

/// A stream that ends with an error ends the process.
static std::error_code takeError(raw_fd_ostream &out) {
  std::error_code error = out.error();
  out.clear_error();
  return error;
}

static Error checkWritten(StringRef path, std::error_code error) {
  return error ? failAbout(path, "cannot write it: " + error.message()) : Error::success();
}

Error flushStandardOutput() {
  outs().flush();
  return checkWritten("<stdout>", takeError(outs()));
}

/// `-` stands for the file of `descriptor`.
static std::optional<fs::file_status> getStatus(StringRef path, int descriptor) {
  fs::file_status status;
  if (path == "-" ? fs::status(descriptor, status) : fs::status(path, status))
    return std::nullopt;
  return status;
}

bool isStandardOutput(StringRef path) {
  if (path == "-")
    return true;
  std::optional<fs::file_status> named = getStatus(path, 1),
                                 own = named ? getStatus("-", 1) : named;
  // Both may be the null device, which need not be shared out.
  return own && own->getUniqueID() == named->getUniqueID() &&
         (own->type() != fs::file_type::character_file || outs().is_displayed());
}

static bool isStream(StringRef path) {
  std::optional<fs::file_status> status = getStatus(path, 1);
  return path == "-" || (status && (is_other(*status) || isStandardOutput(path)));
}

/// Follows the links in as much of a path as exists.
static std::string getRealPath(StringRef path) {
  SmallString<128> real;
  StringRef known = path;
  while (fs::real_path(known.empty() ? "." : known, real) && !known.empty())
    known = sys::path::parent_path(known);
  if (known.size() < path.size())
    sys::path::append(real, path.drop_front(known.size()));
  sys::path::remove_dots(real, /*remove_dot_dot=*/true);
  return std::string(real);
}

static std::error_code writeInPlace(StringRef path, StringRef bytes, fs::CreationDisposition how) {
  std::error_code error;
  raw_fd_ostream out(path, error, how);
  if (error)
    return error;
  out << bytes;
  out.close();
  return takeError(out);
}

/// `llvm::writeToOutput` cannot serve: it aborts on a full disk, and garbles a `%` in a path.
static std::error_code replaceFile(StringRef path, StringRef bytes) {
  SmallString<128> temporary = sys::path::parent_path(path), name;
  // A folder that cannot be made shows when the file is written.
  (void)fs::create_directories(temporary);
  fs::createUniquePath(".tepui-%%%%%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  sys::path::append(temporary, name);
  sys::RemoveFileOnSignal(temporary);
  std::error_code error = writeInPlace(temporary, bytes, fs::CD_CreateNew);
  if (error || (error = fs::rename(temporary, path)))
    (void)fs::remove(temporary);
  sys::DontRemoveFileOnSignal(temporary);
  return error;
}

Error writeFile(StringRef path, StringRef bytes) {
  if (isStandardOutput(path)) {
    (void)sys::ChangeStdoutToBinary();
    outs() << bytes;
    return flushStandardOutput();
  }
  return checkWritten(path, isStream(path) ? writeInPlace(path, bytes, fs::CD_OpenExisting)
                                           : replaceFile(getRealPath(path), bytes));
}

Outputs::Outputs(ArrayRef<std::string> paths) {
  for (const std::string &path : paths)
    if (std::optional<fs::file_status> status = getStatus(path, 0); status && !is_other(*status))
      inputs.insert(status->getUniqueID());
}

bool Outputs::isInput(StringRef path) const {
  std::optional<fs::file_status> status = getStatus(path, 1);
  return status && inputs.count(status->getUniqueID());
}

Error Outputs::write(StringRef path, StringRef bytes, StringRef origin) {
  bool streams = isStream(path);
  std::string real = streams ? path.str() : getRealPath(path);
  if (isInput(real))
    return failAbout(path, "this input would be overwritten; name another output");
  if (streams)
    return writeFile(path, bytes);
  std::unique_lock lock(mutex);
  auto &origins = claims[real];
  origins.emplace(origin, path);
  if (origins.size() > 1)
    return Error::success();
  lock.unlock();
  return checkWritten(path, replaceFile(real, bytes));
}

void Outputs::discard(StringRef path) {
  if (isStream(path))
    return;
  std::string real = getRealPath(path);
  std::lock_guard lock(mutex);
  if (!claims.count(real) && !isInput(real) && fs::is_regular_file(real))
    (void)fs::remove(real);
}

Error Outputs::finish() {
  Error all = Error::success();
  for (const auto &[real, origins] : claims) {
    if (origins.size() == 1)
      continue;
    if (fs::is_regular_file(real))
      (void)fs::remove(real);
    all = joinErrors(std::move(all),
                     failAbout(origins.begin()->second,
                               "this would be the output of both " +
                                   join(make_first_range(origins), " and ") + "; give each an -o"));
  }
  return all;
}

} // namespace tepui::driver
