// The reader's messages: where the fault is, and what to do about it.

#include "tepui/targets/spirv/Reader.h"

using namespace mlir;

namespace tepui::spirv {

Location Reader::getLine() { return isa<FileLineColLoc>(b.loc) ? b.loc : shader.getLoc(); }

void Reader::fail(const Twine &message) {
  if (std::exchange(failed, true))
    return;
  InFlightDiagnostic error = emitError(getLine(), message);
  if (current.size() && !isa<FileLineColLoc>(b.loc))
    error << " (" << binary.describe(current) << ")";
}

void Reader::invalid(const Twine &problem) {
  if (!std::exchange(failed, true))
    emitInvalid(getLine(),
                (current.size() ? binary.describe(current) : "the module") + " " + problem);
}

void Reader::unsupported(const Twine &feature) {
  fail(feature + " is not supported; the source has to do without it");
}

void Reader::nameInstruction() {
  if (current.size() && !isa<FileLineColLoc>(b.loc))
    b.loc = NameLoc::get(rewriter.getStringAttr(binary.describe(current)), shader.getLoc());
}

/// Other threads may share the context, and their diagnostics pass.
LogicalResult Reader::overhear(Diagnostic &diagnostic) {
  if (std::this_thread::get_id() != thread || !isVerifying)
    return failure();
  std::string text = diagnostic.str();
  StringRef rule = StringRef(text).split("' op ").second;
  brokenRule = rule.empty() ? "uses a type that cannot exist: " + text : rule.str();
  return success();
}

bool Reader::obeys(function_ref<LogicalResult()> verifier) {
  if (failed)
    return false;
  isVerifying = true;
  bool holds = succeeded(verifier());
  isVerifying = false;
  if (!holds)
    invalid(brokenRule);
  return holds;
}

} // namespace tepui::spirv
