// Compiles shaders from bytes to bytes.

#ifndef TEPUI_API_COMPILER_H
#define TEPUI_API_COMPILER_H

#include "tepui/dialects/dxil/Options.h"
#include "tepui/dialects/r600/isa/Options.h"
#include "tepui/targets/dxil/Reflection.h"
#include "tepui/targets/opencl/Options.h"
#include "tepui/transforms/cl/Launch.h"
#include "tepui/transforms/cl/Metadata.h"

#include <functional>
#include <map>
#include <memory>
#include <variant>

namespace tepui {

struct Source {
  enum class Format { Spirv, SpirvAssembly, Mlir, OpenCl };

  /// Begins each message. OpenCL C looks beside it for `#include "…"`.
  std::string name;
  llvm::StringRef bytes;
  /// `Mlir` is text or bytecode, with shaders of the nir dialect.
  Format format = Format::Spirv;
};

/// The bits of a specialization constant, as Vulkan passes them.
struct RawBits {
  uint64_t bits;
};
/// A number is converted to the constant's type, and must fit it.
using SpecValue = std::variant<int64_t, double, RawBits>;

enum class Target { Dxil, R600 };

/// An error or a warning. Without a `line`, `file` is the name of the source.
struct Message {
  bool isError;
  llvm::StringRef text, file;
  unsigned line = 0, column = 0;
};

struct CompileOptions {
  /// Every entry point if empty.
  std::string entry;
  std::map<uint32_t, SpecValue> specialization;
  /// Replaces the options in MLIR input, unless all are at their defaults.
  dxil::Options dxil;
  bool reflect = false;
  Target target = Target::Dxil;
  /// For R600: replaces the chip in MLIR input. The default is cypress.
  std::string chip;
  /// For R600: replaces the options in MLIR input, unless all are at their defaults.
  r600::Options r600;
  /// For R600: has the independent checker accept the schedule and the allocation.
  bool check = false;
  opencl::Options opencl;
  /// For kernels.
  opencl::Launch launch;
  /// Chooses the first register of a resource, of which all but `space` and `firstRegister` is
  /// filled in, or leaves it to `dxil.bindings` and the defaults. It may be asked about resources
  /// that the optimiser later removes.
  std::function<std::optional<dxil::Register>(const dxil::Resource &)> bind;
  /// Gets each message as it arises.
  std::function<void(const Message &)> report;
};

struct CompiledShader {
  /// Its place among the sources.
  size_t source = 0;
  std::string entry;
  llvm::StringRef stage;
  /// The signed container or the R600 object; empty if this entry point failed.
  llvm::SmallVector<char, 0> code;
  unsigned instructions = 0;
  std::optional<dxil::Reflection> reflection;
  /// For R600.
  unsigned dwords = 0, gprs = 0, aluGroups = 0;
  std::optional<r600::Metadata> metadata;
  /// For a kernel: what a runtime needs to enqueue it.
  std::optional<opencl::Metadata> kernel;
  /// For `toJSON`. The back end sets it, so that a program links only its own targets.
  llvm::json::Value (*describe)(const CompiledShader &) = nullptr;
};

/// All that the shader needs bound, as `tepuic --reflect` writes it. Null without `reflect`.
llvm::json::Value toJSON(const CompiledShader &shader);

struct Compilation {
  /// One for each entry point that was found, compiled or not.
  std::vector<CompiledShader> shaders;
  /// A line for each error or warning.
  std::string messages;
  bool succeeded = true;
};

/// OpenCL C that has been compiled to SPIR-V, which is a source in its turn.
struct Program {
  /// A library, or a single object, may leave symbols undefined.
  enum class Kind { Executable, Library };

  /// Empty after an error.
  std::string spirv;
  std::vector<std::string> kernels;
  /// With `reflect`, for each kernel: its arguments and attributes. Bindings and sizes of memory
  /// are known only once it is compiled.
  std::vector<opencl::Metadata> signatures;
  std::string messages;
};

struct Components;
class Session;

/// Keeps an MLIR context and the pipelines, which serve any number of shaders. Use one on each
/// thread.
class Compiler {
public:
  /// A source that has been read, to be compiled with many specializations. It may outlive the
  /// bytes, but belongs to one compiler at a time.
  class Imported {
  public:
    explicit Imported(const Source &source);
    ~Imported();

  private:
    friend Compiler;
    struct State;
    std::unique_ptr<State> state;
  };

  Compiler();
  /// One that has only some readers and back ends, so that the others are not linked.
  explicit Compiler(const Components &components);
  ~Compiler();

  Compilation compile(const Source &source, const CompileOptions &options = {});
  Compilation compile(Imported &imported, const CompileOptions &options = {});
  /// Compiles the stages of one pipeline, given in any order, with varyings that fit one another.
  /// Or links the objects of OpenCL kernels, and compiles those.
  Compilation link(llvm::ArrayRef<Source> sources, const CompileOptions &options = {});
  /// Compiles and links OpenCL C, Kernel SPIR-V and earlier programs, for no target yet.
  Program build(llvm::ArrayRef<Source> sources, const CompileOptions &options = {},
                Program::Kind kind = Program::Kind::Executable);

  /// The built-in functions of OpenCL that this compiler has prepared, as bytes that a runtime may
  /// keep. A compiler that loads them need not prepare those again.
  std::string saveBuiltins();
  /// False, and nothing changes, if this version of Tepui did not save the bytes.
  bool loadBuiltins(llvm::StringRef bytes);

private:
  Session &getSession(size_t bytesToRead);
  Compilation linkKernels(llvm::ArrayRef<Source> sources, const CompileOptions &options);

  const Components &components;
  std::shared_ptr<Session> session;
};

} // namespace tepui

#endif
