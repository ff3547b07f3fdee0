// The functions that libTepuiOpenCL.so exports.

#include "tepui/targets/opencl/clang/Steps.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/thread.h"

#include <csetjmp>

using namespace llvm;
using namespace tepui::opencl;

extern "C" const char kLibclc[], kLibclcEnd[];

/// Enough for all that is within the limits. Only the pages that are used take memory.
static constexpr unsigned kStackBytes = 64 << 20;

namespace {
struct Attempt {
  std::string name, log;
  std::vector<uint32_t> spirv;
};

struct Escape {
  Attempt &attempt;
  std::jmp_buf place;
};
} // namespace

/// LLVM's handler of fatal errors is global, though only to this library's copy of LLVM.
static thread_local Escape *escape;

/// Returning ends the process. What the compile has allocated is lost instead.
static void abandon(void *, const char *reason, bool) {
  if (!escape)
    return;
  // A limit's message says where already.
  if (!StringRef(reason).contains(": error: "))
    escape->attempt.log += escape->attempt.name + ": error: clang gave up: ";
  (escape->attempt.log += reason) += '\n';
  std::longjmp(escape->place, 1);
}

static void runOrAbandon(Attempt &attempt, function_ref<void()> work) {
  Escape here{attempt};
  escape = &here;
  if (!setjmp(here.place))
    work();
  escape = nullptr;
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
  [[maybe_unused]] static bool isInstalled = [] {
    install_fatal_error_handler(abandon);
    install_bad_alloc_error_handler(abandon);
    install_out_of_memory_new_handler();
    return true;
  }();
  Attempt attempt{toString(job->source.name).str()};
  // clang recurses on the shape of a source, and the caller's stack may be small.
  auto work = [&] { runOrAbandon(attempt, [&] { compile(*job, attempt); }); };
  runOrAbandon(attempt, [&] { llvm::thread(std::optional(kStackBytes), work).join(); });
  job->finish(job->receiver,
              {reinterpret_cast<const char *>(attempt.spirv.data()), attempt.spirv.size() * 4},
              {attempt.log.data(), attempt.log.size()});
}

void tepuiClGetBuiltins(TepuiClBytes *spirv) { *spirv = {kLibclc, size_t(kLibclcEnd - kLibclc)}; }
