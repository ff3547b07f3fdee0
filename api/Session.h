// The inside of a Compiler: its context, and the readers and back ends that it is put together
// from. Only the ones that a program names are linked into it.

#ifndef TEPUI_API_SESSION_H
#define TEPUI_API_SESSION_H

#include "tepui/api/Compiler.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tepui {

namespace opencl {
class KernelLowering;
} // namespace opencl
namespace spirv {
class Builtins;
} // namespace spirv

/// An entry point alone in its module, which is null if it could not be read.
struct Unit {
  std::string entry;
  llvm::StringRef stage;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// Of all that it was read from.
  size_t sourceSize = 0;
};
using Units = llvm::SmallVector<Unit, 1>;

/// Gives the entry points that `options.entry` selects, or reports why there are none.
using Reader = Units(Session &, const Source &, const CompileOptions &);
Reader readSpirv, readSpirvAssembly, readMlir, readOpenCl;

/// Gives SPIR-V, or reports why not.
using FrontEnd = std::optional<std::string>(Session &, const Source &, const CompileOptions &,
                                            opencl::Use);
FrontEnd compileOpenCl;

/// Takes nir to one target's bytes. It lives as long as its context.
class Backend {
public:
  virtual ~Backend() = default;
  /// `shaders` has a place for each shader of the module, in order.
  virtual void lower(mlir::ModuleOp module, const CompileOptions &options,
                     llvm::ArrayRef<CompiledShader *> shaders, bool link) = 0;
};
using BackendMaker = std::unique_ptr<Backend>(mlir::MLIRContext &);
BackendMaker makeDxilBackend, makeR600Backend;

/// In the order of `Source::Format` and of `Target`. What is null gets a diagnostic.
struct Components {
  Reader *readers[4];
  BackendMaker *backends[2];
  FrontEnd *openCl = nullptr;
  /// Gives libclc, for `spirv::Builtins`.
  llvm::StringRef (*getBuiltins)(std::string &problem) = nullptr;
};

class Session {
public:
  explicit Session(const Components &components);
  ~Session();

  /// Begins a compile, whose messages are about `name`.
  void start(llvm::StringRef name, const CompileOptions &options);
  Units read(const Source &source);
  /// The SPIR-V of OpenCL C, or of a source that is SPIR-V already.
  std::optional<std::string> getObject(const Source &source, opencl::Use use);
  void lower(mlir::ModuleOp module, llvm::ArrayRef<CompiledShader *> shaders, bool link);
  void compile(const Unit &unit, mlir::ModuleOp module);
  /// Whether the entry points of a source may take more work. If not, it says so once.
  bool hasRoom(size_t sourceSize);
  /// The arguments and attributes of the kernels in SPIR-V.
  std::vector<opencl::Metadata> describe(llvm::StringRef bytes);
  Compilation finish();

  /// Runs `compile`. To give each op the name of its SPIR-V instruction would slow down the shaders
  /// that compile, so if an error has no source line, `compile` runs again with those names.
  Compilation attempt(bool readsSpirv, llvm::function_ref<Compilation()> compile);
  bool isRepeating() const { return pass == Pass::Repeated; }

  /// Every diagnostic of the context comes here.
  void report(const Message &message);
  mlir::InFlightDiagnostic emitError() { return mlir::emitError(mlir::UnknownLoc::get(&context)); }

  mlir::MLIRContext context;
  size_t bytesRead = 0;
  Compilation result;
  /// MLIR may hold what no reader makes, so its compile always has the option `check`.
  bool hasReadMlir = false;
  /// Null in a compiler without OpenCL.
  std::unique_ptr<spirv::Builtins> builtins;

private:
  mlir::LogicalResult lowerKernels(mlir::ModuleOp module, llvm::ArrayRef<CompiledShader *> shaders);

  const Components &components;
  std::unique_ptr<opencl::KernelLowering> kernelLowering;
  std::unique_ptr<Backend> backends[2];
  /// The steps since `start`. The nir dialect owns the number.
  uint64_t *work;
  bool isOutOfRoom = false;
  llvm::StringRef name;
  const CompileOptions *options = nullptr;
  enum class Pass { Only, First, ToRepeat, Repeated } pass = Pass::Only;
  /// The messages that the caller got in the first pass, and that the second has yet to come to.
  size_t delivered = 0;
};

} // namespace tepui

#endif
