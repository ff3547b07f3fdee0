// Packs the resources of a shader into space 0 through the callback, and prints where they are.

#include "tepui/api/Compiler.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace tepui;

int main(int argc, char **argv) {
  auto file = llvm::MemoryBuffer::getFile(argv[1]);
  std::map<dxil::ResourceClass, uint32_t> next;
  CompileOptions options;
  options.reflect = true;
  options.bind = [&](const dxil::Resource &resource) -> std::optional<dxil::Register> {
    if (resource.set == 7)
      return std::nullopt;
    uint32_t &number = next[resource.resourceClass];
    return dxil::Register(0, std::exchange(number, number + resource.count));
  };
  Compilation result = Compiler().compile({"module", file.get()->getBuffer()}, options);
  llvm::errs() << result.messages;
  for (const dxil::Resource &resource : result.shaders[0].reflection->resources)
    llvm::outs() << resource.name << ' ' << stringifyEnum(resource.resourceClass) << ' '
                 << resource.firstRegister << ", space " << resource.space << '\n';
}
