// Checks MLIR input, and hands it to upstream's parser or bytecode reader.

#include "tepui/api/mlir/Parse.h"

#include "Checks.h"
#include "tepui/targets/text/Text.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/ProgramStack.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace tepui::mlir_input;

/// The parser takes up to 4 KB of stack for each bracket, so deeper input gets a stack of its own.
static constexpr unsigned kShallow = 64, kDeepStack = 32 << 20;

static bool isEncoded(StringRef bytes) { return isBytecode(llvm::MemoryBufferRef(bytes, "")); }

namespace {
struct Checked {
  std::unique_ptr<llvm::MemoryBuffer> buffer;
  unsigned depth = 0;
};
} // namespace

/// Gives clean text, or aligned bytecode; or else no buffer.
static Checked check(StringRef bytes, StringRef name, MLIRContext *context) {
  auto report = [&](size_t line, size_t column, const Twine &problem) {
    emitError(FileLineColLoc::get(context, name, line, column), problem);
    return Checked();
  };
  std::string text;
  if (!isEncoded(bytes)) {
    if (llvm::Error error = tepui::decodeText(bytes).moveInto(text))
      return report(0, 0, toString(std::move(error)));
    bytes = text;
  }
  // The check of bytecode recurses as deep as the input nests.
  Verdict verdict;
  if (isEncoded(bytes))
    llvm::runOnNewStack(kDeepStack, [&] { verdict = checkBytecode(bytes); });
  else
    verdict = checkText(bytes);
  if (StringRef before = bytes.take_front(verdict.place); !verdict.problem.empty())
    return isEncoded(bytes)
               ? report(0, 0, verdict.problem + " (at byte " + Twine(verdict.place) + ")")
               : report(before.count('\n') + 1, before.size() - before.rfind('\n'),
                        verdict.problem);
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(bytes.size(), name,
                                                                llvm::Align(kBytecodeAlignment));
  llvm::copy(bytes, copy->getBufferStart());
  return {std::move(copy), verdict.depth};
}

/// Upstream's verifier of `gpu.func` adds this count to another in 32 bits, and indexes with it.
static WalkResult checkAttributions(Operation *op) {
  if (op->getName().getStringRef() != "gpu.func")
    return success();
  auto count = op->getAttrOfType<IntegerAttr>("workgroup_attributions");
  if (count && (count.getValue().isNegative() || count.getValue().getActiveBits() > 31))
    return emitError(op->getLoc(), "'workgroup_attributions' is not a count of block arguments");
  return success();
}

static OwningOpRef<ModuleOp> parse(const Checked &input, MLIRContext *context, bool verifies) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input.buffer->getMemBufferRef()), {});
  ParserConfig config(context, /*verifyAfterParse=*/false);
  verifyBuiltins(config.getBytecodeReaderConfig(), context);

  // Some of upstream's readers fail without a word.
  bool hasReported = false;
  ScopedDiagnosticHandler listener(context, [&](Diagnostic &diagnostic) {
    hasReported |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
    return failure();
  });
  OwningOpRef<ModuleOp> module;
  auto read = [&] {
    module = parseSourceFile<ModuleOp>(sources, config);
    if (module &&
        (module->walk(checkAttributions).wasInterrupted() || (verifies && failed(verify(*module)))))
      module = nullptr;
  };
  input.depth <= kShallow ? read() : llvm::runOnNewStack(kDeepStack, read);
  if (!module && !hasReported)
    emitError(FileLineColLoc::get(context, input.buffer->getBufferIdentifier(), 0, 0),
              "this is not valid MLIR");
  return module;
}

OwningOpRef<ModuleOp> tepui::parseMlir(StringRef bytes, StringRef name, MLIRContext *context) {
  Checked input = check(bytes, name, context);
  return input.buffer ? parse(input, context, /*verifies=*/true) : nullptr;
}

std::unique_ptr<llvm::MemoryBuffer> tepui::checkMlir(StringRef bytes, StringRef name,
                                                     MLIRContext *context) {
  Checked input = check(bytes, name, context);
  // Builtin attributes of bytecode can only be checked as they are read.
  if (input.buffer && isEncoded(input.buffer->getBuffer()) &&
      !parse(input, context, /*verifies=*/false))
    return nullptr;
  return std::move(input.buffer);
}
