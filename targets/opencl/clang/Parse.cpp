// Runs clang on OpenCL C, as far as unoptimised LLVM IR.

#include "tepui/targets/opencl/clang/Steps.h"

#include "clang/Basic/Stack.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

extern "C" const char kOpenClHeader[], kOpenClHeaderEnd[];

namespace tepui::opencl {

static constexpr const char *kHeaderFolder = "/<headers>";

static constexpr const char *kFixedArguments[] = {
    "-triple=spirv64-unknown-unknown", "-xcl", "-cl-std=CL1.2", "-cl-kernel-arg-info",
    // Declaring built-ins on demand saves parsing the 900 KB of opencl-c.h.
    "-finclude-default-header", "-fdeclare-opencl-builtins", "-nostdsysteminc", "-nobuiltininc",
    "-I", kHeaderFolder,
    // No pass runs, but below -O1 clang leaves out the bodies of `inline` functions.
    "-O1", "-relaxed-aliasing", "-disable-lifetime-markers", "-fno-builtin", "-ffp-contract=on",
    "-discard-value-names", "-ferror-limit", "20", "-fdiagnostics-format", "clang",
    // Programs that other compilers accept have these.
    "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
    "-Wno-error=parentheses", "-Wno-unknown-pragmas", "-U__SPIRV__", "-U__SPIRV64__",
    "-D__TEPUI__=1", "-D__IMAGE_SUPPORT__=1",
    "-cl-ext=-all,+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,"
    "+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,"
    "+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,"
    "+cl_khr_int64_extended_atomics,+cl_khr_fp16,+cl_khr_fp64,+cl_khr_3d_image_writes,"
    "+cl_clang_storage_class_specifiers,+__opencl_c_int64,+__opencl_c_fp64,+__opencl_c_images,"
    "+__opencl_c_read_write_images,+__opencl_c_3d_image_writes,+__opencl_c_generic_address_space,"
    "+__opencl_c_program_scope_global_variables,+__opencl_c_atomic_order_acq_rel,"
    "+__opencl_c_atomic_order_seq_cst,+__opencl_c_atomic_scope_device,"
    "+__opencl_c_work_group_collective_functions"};

/// They permit what is done anyway, or ask for something that changes no result.
static constexpr StringLiteral kIgnoredOptions[] = {"-g", "-cl-opt-disable", "-cl-denorms-are-zero",
                                                    "-cl-strict-aliasing", "-cl-no-subgroup-ifp"};

static constexpr StringLiteral kPassedOptions[] = {"-w",
                                                   "-cl-single-precision-constant",
                                                   "-cl-mad-enable",
                                                   "-cl-no-signed-zeros",
                                                   "-cl-unsafe-math-optimizations",
                                                   "-cl-finite-math-only",
                                                   "-cl-fast-relaxed-math",
                                                   "-cl-kernel-arg-info",
                                                   "-cl-uniform-work-group-size",
                                                   "-cl-std=CL1.0",
                                                   "-cl-std=CL1.1",
                                                   "-cl-std=CL1.2",
                                                   "-cl-std=CL2.0",
                                                   "-cl-std=CL3.0"};

/// clang has options that read and write files, so only those of OpenCL get through.
static bool addArguments(const TepuiClJob &job, std::vector<std::string> &arguments,
                         raw_ostream &log) {
  StringRef version = "120";
  for (ArrayRef<TepuiClBytes> rest(job.arguments, job.numArguments); !rest.empty();) {
    StringRef option = toString(rest.consume_front()), flag = option.take_front(2);
    bool takesValue = flag == "-I" || flag == "-D" || flag == "-U";
    if (takesValue && (option != flag || !rest.empty())) {
      arguments.push_back(flag.str());
      arguments.push_back(
          (option != flag ? option.substr(2) : toString(rest.consume_front())).str());
    } else if (flag == "-W" || option.starts_with("-cl-ext=") ||
               is_contained(kPassedOptions, option)) {
      arguments.push_back(option.str());
    } else if (!is_contained(kIgnoredOptions, option)) {
      log << toString(job.source.name) << ": error: the option '" << option
          << (takesValue ? "' needs a value\n" : "' is not supported\n");
      return false;
    }
    if (option == "-cl-std=CL2.0" || option == "-cl-std=CL3.0")
      version = "300";
  }
  arguments.insert(arguments.begin(), ("-D__OPENCL_VERSION__=" + version).str());
  return true;
}

static IntrusiveRefCntPtr<vfs::FileSystem> addHeaders(const TepuiClJob &job) {
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::getRealFileSystem());
  files->pushOverlay(memory);
  auto add = [&](StringRef name, StringRef text) {
    memory->addFile(Twine(kHeaderFolder) + "/" + name, 0, MemoryBuffer::getMemBufferCopy(text));
  };
  add("opencl-c-base.h", StringRef(kOpenClHeader, kOpenClHeaderEnd - kOpenClHeader));
  for (const TepuiClFile &header : ArrayRef(job.headers, job.numHeaders))
    add(toString(header.name), toString(header.text));
  return files;
}

namespace {
/// clang's own action would bring LLVM's optimiser and code generators into the library.
class EmitModule : public clang::ASTFrontendAction {
public:
  explicit EmitModule(LLVMContext &context) : context(context) {}

  std::unique_ptr<Module> module;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef name) override {
    std::unique_ptr<clang::CodeGenerator> consumer = CreateLLVMCodeGen(compiler, name, context);
    generator = consumer.get();
    enforceLimits(compiler);
    return consumer;
  }

  void EndSourceFileAction() override { module = generator->ReleaseModule(); }

  LLVMContext &context;
  clang::CodeGenerator *generator = nullptr;
};
} // namespace

std::unique_ptr<Module> parse(const TepuiClJob &job, LLVMContext &context, raw_ostream &log) {
  std::vector<std::string> given;
  if (!addArguments(job, given, log))
    return nullptr;
  std::vector<const char *> arguments(std::begin(kFixedArguments), std::end(kFixedArguments));
  for (const std::string &argument : given)
    arguments.push_back(argument.c_str());

  clang::noteBottomOfStack(/*ForceSet=*/true);
  clang::CompilerInstance compiler;
  clang::TextDiagnosticPrinter printer(log, compiler.getDiagnosticOpts());
  compiler.setVirtualFileSystem(addHeaders(job));
  compiler.setVerboseOutputStream(std::make_unique<raw_null_ostream>());
  compiler.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
                                                 compiler.getDiagnostics()))
    return nullptr;
  // Again, for the options on warnings.
  compiler.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  compiler.getCodeGenOpts().setDebugInfo(codegenoptions::LocTrackingOnly);
  // Else clang shortens the paths in locations by what they share with the current folder.
  compiler.getCodeGenOpts().DebugCompilationDir = ".";
  compiler.getPreprocessorOpts().DisablePragmaDebugCrash = true;

  // To clang, `-` is standard input.
  StringRef name = toString(job.source.name);
  name = name.empty() || name == "-" ? "<source>" : name;
  compiler.getPreprocessorOpts().addRemappedFile(
      name, MemoryBuffer::getMemBufferCopy(toString(job.source.text), name).release());
  compiler.getFrontendOpts().Inputs = {{name, clang::InputKind(clang::Language::OpenCL)}};
  EmitModule action(context);
  return compiler.ExecuteAction(action) ? std::move(action.module) : nullptr;
}

} // namespace tepui::opencl
