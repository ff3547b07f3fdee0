// How tepuic reads its inputs and names its outputs.

#include "tepui/tools/driver/Files.h"

#include "tepui/tools/driver/Outputs.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tepui::driver {

Expected<Input> Input::read(StringRef path, std::optional<Source::Format> format) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return failAbout(path, "cannot read it: " + buffer.getError().message());
  Source::Format named = StringSwitch<Source::Format>(sys::path::extension(path))
                             .CaseLower(".spvasm", Source::Format::SpirvAssembly)
                             .CaseLower(".cl", Source::Format::OpenCl)
                             .CasesLower({".mlir", ".mlirbc"}, Source::Format::Mlir)
                             .Default(Source::Format::Spirv);
  Source source{path == "-" ? "<stdin>" : path.str(), (*buffer)->getBuffer(),
                format.value_or(named)};
  return Input{std::move(*buffer), std::move(source)};
}

std::string getOutputPath(StringRef directory, StringRef input, const CompiledShader &shader,
                          ArrayRef<const CompiledShader *> all, Target target) {
  SmallString<128> path(directory), inner(sys::path::relative_path(sys::path::parent_path(input)));
  sys::path::remove_dots(inner, /*remove_dot_dot=*/true);
  for (StringRef part : make_range(sys::path::begin(inner), sys::path::end(inner)))
    if (part != ".." && !directory.empty())
      sys::path::append(path, part);
  std::string file = input == "-" ? "stdin" : sys::path::stem(input).str();
  std::string name = toFileName(shader.entry);
  if (all.size() > 1)
    file += "." + name;
  if (count_if(all, [&](const CompiledShader *other) { return toFileName(other->entry) == name; }) >
      1)
    file += "." + shader.stage.str();
  sys::path::append(path, file + (target == Target::R600 ? ".r600" : ".dxil"));
  return std::string(path);
}

} // namespace tepui::driver
