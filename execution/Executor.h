// The interface of everything that runs shaders: interpreters, simulators and drivers.

#ifndef TEPUI_EXECUTION_EXECUTOR_H
#define TEPUI_EXECUTION_EXECUTOR_H

#include "tepui/execution/Commands.h"

#include "llvm/ADT/Twine.h"

#include <memory>
#include <string>

namespace tepui::execution {

struct [[nodiscard]] Outcome {
  enum Status : uint8_t {
    Pass,
    /// A wrong value, or a fault of the executor or of the code it was given.
    Fail,
    /// A compile diagnostic, or something that the script reader or the driver does not support.
    Skip,
  };
  Status status = Pass;
  std::string reason;

  static Outcome pass() { return {}; }
  static Outcome fail(const llvm::Twine &reason) { return {Fail, reason.str()}; }
  static Outcome skip(const llvm::Twine &reason) { return {Skip, reason.str()}; }
  bool passed() const { return status == Pass; }
};

/// Returns the outcome of an expression from the enclosing function, unless it is a pass.
#define TEPUI_TRY(...)                                                                             \
  do {                                                                                             \
    if (::tepui::execution::Outcome tried = (__VA_ARGS__); !tried.passed())                        \
      return tried;                                                                                \
  } while (false)

/// Has the values of SPIR-V's execution models.
enum class Stage : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute };

struct Shader {
  Stage stage = Stage::Compute;
  std::vector<uint32_t> spirv;
  std::string entryPoint = "main";
  /// The bits of specialization constants, by id.
  std::map<uint32_t, uint64_t> specialization;
};

struct Pipeline {
  /// In the order of their stages.
  std::vector<Shader> shaders;
  /// 0 leaves the choice to the executor.
  uint32_t subgroupSize = 0;
  /// That of every draw, if there is tessellation. A hull shader is compiled for one size.
  uint32_t patchVertices = 0;
};

/// What an executor saw while it ran a program. A driver sees nothing.
struct Observations {
  /// Over all commands.
  uint32_t blocks = 0;
  uint32_t blocksRun = 0;
  /// What the waves of each stage have run: DXIL's instructions, or R600's ALU groups and fetches.
  struct Work {
    uint64_t steps = 0, fetches = 0;
  } work[unsigned(Stage::Compute) + 1];
  /// The first thing that the last command did whose result the source language leaves open, such
  /// as an index out of range or a data race. Executors may differ after it.
  std::string undefined;
};

/// A pipeline that is ready to run. It must not outlive its executor.
class Program {
public:
  virtual ~Program() = default;
  virtual Outcome dispatch(const Dispatch &command, Resources &resources) = 0;
  virtual Outcome draw(const Draw &command, Resources &resources) = 0;
  virtual Observations observations() const { return {}; }
};

/// An executor of compiled code gets a function that compiles when it is made (see Dxil.h), so that
/// this folder needs no compiler and can run other compilers' code.
class Executor {
public:
  virtual ~Executor() = default;
  virtual Outcome load(const Pipeline &pipeline, std::unique_ptr<Program> &program) = 0;
};

} // namespace tepui::execution

#endif // TEPUI_EXECUTION_EXECUTOR_H
