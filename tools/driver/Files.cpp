// How tepuic reads its inputs and names and writes its outputs.

#include "tepui/tools/driver/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tepui::driver {

static Error fail(StringRef path, const Twine &message) {
  return createStringError(path + ": error: " + message);
}

Expected<Input> Input::read(StringRef path) {
  std::string extension = sys::path::extension(path).lower();
  ErrorOr<std::unique_ptr<MemoryBuffer>> buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return fail(path, "cannot read it: " + buffer.getError().message());
  Source::Format format = extension == ".spvasm" ? Source::Format::SpirvAssembly
                          : extension == ".cl"   ? Source::Format::OpenCl
                          : extension == ".mlir" || extension == ".mlirbc" ? Source::Format::Mlir
                                                                           : Source::Format::Spirv;
  Source source{path == "-" ? "<stdin>" : path.str(), (*buffer)->getBuffer(), format};
  return Input{std::move(*buffer), std::move(source)};
}

/// An entry point may be called anything, but must not choose the folder.
static std::string toFileName(std::string name) {
  auto isUnsafe = [](unsigned char c) { return c < ' ' || StringRef("/\\:*?\"<>|").contains(c); };
  std::replace_if(name.begin(), name.end(), isUnsafe, '_');
  return name;
}

std::string getOutputPath(StringRef directory, StringRef input, const CompiledShader &shader,
                          ArrayRef<const CompiledShader *> all, Target target) {
  SmallString<128> path(directory), inner(sys::path::relative_path(input));
  sys::path::remove_dots(inner, /*remove_dot_dot=*/true);
  for (StringRef part : make_range(sys::path::begin(inner), sys::path::end(inner)))
    if (part != ".." && (!directory.empty() || part.end() == inner.end()))
      sys::path::append(path, part);
  sys::path::replace_extension(path, "");
  std::string name = toFileName(shader.entry);
  if (all.size() > 1)
    path += "." + name;
  if (count_if(all, [&](const CompiledShader *other) { return toFileName(other->entry) == name; }) >
      1)
    path += "." + shader.stage.str();
  return std::string(path) + (target == Target::R600 ? ".r600" : ".dxil");
}

Outputs::Outputs(ArrayRef<std::string> paths) {
  for (const std::string &path : paths)
    if (sys::fs::UniqueID id; !sys::fs::getUniqueID(path, id))
      inputs.insert(id);
}

bool Outputs::isInput(StringRef path) const {
  sys::fs::UniqueID id;
  return !sys::fs::getUniqueID(path, id) && inputs.count(id);
}

Error Outputs::write(StringRef path, StringRef bytes) {
  if (isInput(path))
    return fail(path, "this input would be overwritten");
  if (std::lock_guard lock(mutex); !written.insert(path.str()).second)
    return fail(path, "two outputs have this name");
  // A folder that cannot be made shows when the file is written.
  (void)sys::fs::create_directories(sys::path::parent_path(path));
  Error error = writeToOutput(path, [&](raw_ostream &out) {
    out << bytes;
    return Error::success();
  });
  return error ? fail(path, "cannot write it: " + errorToErrorCode(std::move(error)).message())
               : Error::success();
}

void Outputs::discard(StringRef path) {
  std::lock_guard lock(mutex);
  if (!written.count(path.str()) && !isInput(path) && sys::fs::is_regular_file(path))
    (void)sys::fs::remove(path);
}

} // namespace tepui::driver
