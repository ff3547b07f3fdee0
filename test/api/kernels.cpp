// Uses the compiler as an OpenCL runtime does, and prints what each step gives.

#include "tepui/api/Compiler.h"

using namespace tepui;
using llvm::outs;

int main() {
  const Source kernel{"kernel.cl", R"(#include "scale.h"
    __attribute__((work_group_size_hint(8, 1, 1)))
    kernel void k(global const float *restrict in, local float *out) {
      1 + 1;
      out[get_local_id(0)] = scale(in[get_global_id(0)]) * FACTOR;
    })",
                      Source::Format::OpenCl};
  const Source helper{"helper.cl", "float scale(float x) { return exp(x); }",
                      Source::Format::OpenCl};
  CompileOptions options;
  options.opencl = {{"-D", "FACTOR=2"}, {{"scale.h", "float scale(float);"}}};
  options.reflect = true;
  options.report = [](const Message &message) {
    outs() << (message.isError ? "error" : "warning") << " in " << message.file << " at "
           << message.line << ": " << message.text << '\n';
  };

  Compiler compiler;
  outs() << "alone: " << compiler.build(kernel, options).spirv.size() << " bytes\n";
  Program object = compiler.build(kernel, options, Program::Kind::Library);
  Program program = compiler.build({{"object", object.spirv}, helper}, options);
  for (const opencl::Metadata &signature : program.signatures) {
    outs() << signature.name << " hints " << (*signature.groupSizeHint)[0] << '\n';
    for (const opencl::KernelArgument &argument : signature.arguments)
      outs() << argument.typeName << ' ' << argument.name << ' ' << argument.isRestrict << '\n';
  }

  Compiler::Imported imported({"program", program.spirv});
  for (uint32_t size : {4, 16}) {
    options.launch.groupSize = {size, 1, 1};
    outs() << "launch of " << compiler.compile(imported, options).shaders[0].kernel->groupSize[0]
           << '\n';
  }

  // A compiler that has loaded the built-ins prepares no more, and gives the same code.
  Compiler later;
  std::string saved = compiler.saveBuiltins();
  outs() << "loads: " << later.loadBuiltins("junk") << later.loadBuiltins(saved) << '\n';
  bool isSame = later.compile({"program", program.spirv}, options).shaders[0].code ==
                compiler.compile(imported, options).shaders[0].code;
  outs() << "same: " << isSame << (later.saveBuiltins().size() == saved.size()) << '\n';

  // clang runs again only when its options change.
  Compiler::Imported source(kernel);
  options.opencl.headers["scale.h"] = "#define scale(x) (x)";
  for (const char *factor : {"FACTOR=2", "FACTOR=2", "FACTOR=3"}) {
    options.opencl.arguments.back() = factor;
    bool succeeded = compiler.compile(source, options).succeeded;
    outs() << factor << ' ' << succeeded << '\n';
  }
}
