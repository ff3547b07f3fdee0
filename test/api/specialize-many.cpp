// Specializes one imported module in turn on two compilers, and compares with fresh compiles.

#include "tepui/api/Compiler.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace tepui;

int main(int argc, char **argv) {
  auto file = llvm::MemoryBuffer::getFile(argv[1]);
  Source source{"module", file.get()->getBuffer()};
  Compiler compilers[2];
  Compiler::Imported imported(source);
  CompileOptions options;
  options.reflect = true;
  for (auto [turn, size] : llvm::enumerate(std::array<int64_t, 4>{8, -1, 64, 8})) {
    options.specialization[0] = size;
    Compilation result = compilers[turn / 3].compile(imported, options);
    const CompiledShader &shader = result.shaders[0];
    llvm::outs() << result.messages;
    if (!result.succeeded)
      continue;
    bool isSame = Compiler().compile(source, options).shaders[0].code == shader.code;
    llvm::outs() << "threads " << shader.reflection->shader.threads[0] << ", constant "
                 << shader.reflection->specializationConstants[0].bits
                 << (isSame ? ", same\n" : ", different\n");
  }
}
