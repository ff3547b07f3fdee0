// Times the C API on SPIR-V files, or watches its memory over many compiles.
//
// It takes the flags of `tepuic --stats` that scripts/benchmark gives, and prints a table like it.

#include "tepui/tepui.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>
#include <ctime>
#include <sys/resource.h>

using namespace llvm;

namespace {

class Benchmark {
public:
  explicit Benchmark(const std::string &target) {
    tepuiSetOption(options, "target", target.c_str());
  }
  ~Benchmark() {
    tepuiDestroyOptions(options);
    tepuiDestroyCompiler(compiler);
  }

  /// CPU time in microseconds, or infinity if it does not compile.
  double compile(const std::string &name, StringRef bytes) {
    timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    TepuiSource *source =
        tepuiCreateSource(TEPUI_FORMAT_SPIRV, name.c_str(), bytes.data(), bytes.size());
    TepuiResult *result = tepuiCompile(compiler, source, options);
    bool succeeded = result;
    tepuiDestroyResult(result);
    tepuiDestroySource(source);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return succeeded ? (end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3
                     : INFINITY;
  }

private:
  TepuiCompiler *compiler = tepuiCreateCompiler();
  TepuiOptions *options = tepuiCreateOptions(nullptr, nullptr);
};

/// Starts each name of five letters or more with four letters that spell `number`, so that the
/// context meets new attributes in every compile.
void rename(std::string &module, unsigned number) {
  constexpr unsigned opName = 5;
  for (size_t at = 20, size = 4; size && at + 16 <= module.size(); at += size) {
    uint32_t header = support::endian::read32le(&module[at]);
    size = size_t(header >> 16) * 4;
    if ((header & 0xffff) == opName && size >= 16)
      for (unsigned i = 0, rest = number; i < 4; ++i, rest /= 26)
        module[at + 8 + i] = 'a' + rest % 26;
  }
}

} // namespace

int main(int argc, char **argv) {
  cl::list<std::string> files(cl::Positional, cl::OneOrMore);
  cl::opt<std::string> target("target", cl::init("dxil"));
  cl::opt<unsigned> repeat("repeat", cl::init(1)), jobs("j", cl::Prefix, cl::Hidden);
  // LLVM has a --stats of its own.
  cl::getRegisteredOptions().lookup("stats")->removeArgument();
  cl::opt<bool> stats("stats", cl::desc("Time each file"));
  cl::opt<unsigned> compiles("compiles", cl::desc("Print the peak memory over so many compiles"));
  cl::ParseCommandLineOptions(argc, argv);
  std::vector<std::string> modules;
  for (const std::string &file : files)
    modules.emplace_back(
        ExitOnError(file + ": ")(errorOrToExpected(MemoryBuffer::getFile(file)))->getBuffer());

  Benchmark benchmark(target);
  if (stats) {
    outs() << "file\tstatus\tcpu_us\n";
    for (auto [file, module] : zip(files, modules)) {
      double least = INFINITY;
      for (unsigned i = 0; i < repeat; ++i)
        least = std::min(least, benchmark.compile(file, module));
      outs() << formatv("{0}\t{1}\t{2:f1}\n", file, std::isinf(least) ? "failed" : "ok", least);
    }
  }
  for (unsigned done = 1; done <= compiles; ++done) {
    std::string &module = modules[done % modules.size()];
    rename(module, done);
    benchmark.compile(std::to_string(done), module);
    if (rusage usage; done % divideCeil(compiles, 5) == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
      outs() << formatv("{0:N} compiles: {1:f1} MiB\n", done, usage.ru_maxrss / 1024.0);
  }
}
