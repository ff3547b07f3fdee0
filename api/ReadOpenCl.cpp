// The compiler's way from OpenCL C to SPIR-V, and the saved form of its built-in functions.

#include "tepui/api/Session.h"
#include "tepui/targets/opencl/Frontend.h"
#include "tepui/targets/spirv/Builtins.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/Regex.h"

using namespace mlir;

namespace tepui {

/// clang's log is kept as it is, with its notes and the lines that it quotes, which are indented.
static void reportLog(Session &session, StringRef log, const CompileOptions &options) {
  session.result.messages += log;
  if (!options.report)
    return;
  llvm::Regex place("^(.*):([0-9]+):([0-9]+)$");
  llvm::Regex kind("(^|: )(fatal error|error|warning): ");
  for (StringRef line : llvm::split(log, '\n')) {
    SmallVector<StringRef, 4> found, parts;
    if (line.ltrim(" 0123456789").starts_with("|") || !kind.match(line, &found))
      continue;
    auto [start, text] = line.split(found[0]);
    Message message{found[2] != "warning", text, start};
    if (place.match(start, &parts) && !parts[2].getAsInteger(10, message.line) &&
        !parts[3].getAsInteger(10, message.column))
      message.file = parts[1];
    options.report(message);
  }
}

std::optional<std::string> compileOpenCl(Session &session, const Source &source,
                                         const CompileOptions &options, opencl::Use use) {
  std::string log;
  std::optional<std::string> bytes =
      opencl::compile(source.name, source.bytes, options.opencl, log, use);
  reportLog(session, log, options);
  session.result.succeeded &= bytes.has_value();
  return bytes;
}

Units readOpenCl(Session &session, const Source &source, const CompileOptions &options) {
  std::optional<std::string> bytes =
      compileOpenCl(session, source, options, opencl::Use::WholeProgram);
  // It may be many times the size of the source, through its headers.
  session.bytesRead += bytes ? bytes->size() : 0;
  return bytes ? readSpirv(session, {source.name, *bytes}, options) : Units();
}

std::string Compiler::saveBuiltins() {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  if (spirv::Builtins *builtins = getSession(0).builtins.get())
    (void)writeBytecodeToFile(builtins->getPrepared(), out);
  return bytes;
}

bool Compiler::loadBuiltins(StringRef bytes) {
  Session &current = getSession(bytes.size());
  ScopedDiagnosticHandler silence(&current.context, [](Diagnostic &) { return success(); });
  Block saved;
  if (!current.builtins ||
      failed(readBytecodeFile(llvm::MemoryBufferRef(bytes, ""), &saved, &current.context)))
    return false;
  auto module = dyn_cast_or_null<ModuleOp>(saved.empty() ? nullptr : &saved.front());
  return module && current.builtins->adopt(module);
}

} // namespace tepui
