// The functions that libTepuiOpenCL.so exports.

#include "tepui/targets/opencl/clang/Steps.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

#include <csetjmp>

using namespace llvm;
using namespace tepui::opencl;

extern "C" const char kLibclc[], kLibclcEnd[];

namespace {
struct Attempt {
  std::string name, log;
  std::vector<uint32_t> spirv;
  std::jmp_buf abandon;
};
} // namespace

/// LLVM's handler of fatal errors is global, though only to this library's copy of LLVM.
static thread_local Attempt *running;

/// Returning would end the process. What the compile has allocated is lost instead.
static void abandon(void *, const char *reason, bool) {
  running->log += running->name + ": error: clang gave up: " + reason + "\n";
  std::longjmp(running->abandon, 1);
}

static void compile(const TepuiClJob &job, Attempt &attempt) {
  StringSet<> unsplit;
  raw_string_ostream log(attempt.log);
  // A second round is rare, and keeping a copy of the module for it would cost every compile.
  while (true) {
    LLVMContext context;
    std::unique_ptr<Module> module = parse(job, context, log);
    if (!module)
      return;
    if (prepare(*module, job.isWholeProgram, unsplit)) {
      attempt.spirv = writeSpirv(*module, log);
      return;
    }
    attempt.log.clear();
  }
}

void tepuiClCompile(const TepuiClJob *job) {
  [[maybe_unused]] static bool isInstalled = (install_fatal_error_handler(abandon), true);
  auto attempt = std::make_unique<Attempt>();
  attempt->name = toString(job->source.name);
  running = attempt.get();
  if (!setjmp(attempt->abandon))
    compile(*job, *attempt);
  job->finish(job->receiver,
              {reinterpret_cast<const char *>(attempt->spirv.data()), attempt->spirv.size() * 4},
              {attempt->log.data(), attempt->log.size()});
}

void tepuiClGetBuiltins(TepuiClBytes *spirv) { *spirv = {kLibclc, size_t(kLibclcEnd - kLibclc)}; }
