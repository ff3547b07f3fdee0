// Writes damaged copies of SPIR-V modules, the same ones on every run, to try on any compiler.

#include "tepui/test/fuzzers/Damage.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

int main(int argc, char **argv) {
  cl::opt<std::string> folder(cl::Positional, cl::Required, cl::desc("FOLDER"));
  cl::opt<unsigned> count(cl::Positional, cl::Required, cl::desc("COUNT"));
  cl::list<std::string> inputs(cl::Positional, cl::OneOrMore, cl::desc("MODULE..."));
  cl::ParseCommandLineOptions(argc, argv);
  ExitOnError check("damage-spirv: ");
  auto read = [&](size_t index) {
    return check(errorOrToExpected(MemoryBuffer::getFile(inputs[index % inputs.size()])));
  };
  for (unsigned i = 0; i < count; ++i) {
    // The copies are spread evenly over the modules.
    size_t index = i * inputs.size() / count;
    check(writeToOutput(folder + "/" + std::to_string(i) + ".spv", [&](raw_ostream &out) {
      out << tepui::fuzz::damage(read(index)->getBuffer(), read(index + 1)->getBuffer(), i);
      return Error::success();
    }));
  }
}
