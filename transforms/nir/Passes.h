// The passes of the nir dialect. Pipelines compose Patterns.h and Lowerings.h instead.

#ifndef TEPUI_TRANSFORMS_NIR_PASSES_H
#define TEPUI_TRANSFORMS_NIR_PASSES_H

#include "tepui/transforms/nir/Patterns.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tepui::nir {

inline llvm::StringRef stringifyEnum(Alu opcode) {
  return unsigned(opcode) < kNumAlu ? getInfo(opcode).getMnemonic() : "";
}
inline llvm::raw_ostream &operator<<(llvm::raw_ostream &stream, Alu opcode) {
  return stream << stringifyEnum(opcode);
}

/// Reads a case of an enumeration as the text form spells it. The lists among a pass's options
/// ignore `cl::values`.
template <typename Enum>
struct CaseParser : llvm::cl::basic_parser<Enum> {
  using llvm::cl::basic_parser<Enum>::basic_parser;

  bool parse(llvm::cl::Option &option, llvm::StringRef, llvm::StringRef text, Enum &value) {
    for (unsigned i = 0; !stringifyEnum(Enum(i)).empty(); ++i)
      if (stringifyEnum(value = Enum(i)) == text)
        return false;
    return option.error("'" + text + "' is not one of its cases");
  }
};

} // namespace tepui::nir

namespace llvm::cl {
template <>
class parser<tepui::nir::Alu> : public tepui::nir::CaseParser<tepui::nir::Alu> {
public:
  using CaseParser::CaseParser;
};
template <>
class parser<tepui::nir::Mode> : public tepui::nir::CaseParser<tepui::nir::Mode> {
public:
  using CaseParser::CaseParser;
};
template <>
class parser<tepui::nir::SystemValue> : public tepui::nir::CaseParser<tepui::nir::SystemValue> {
public:
  using CaseParser::CaseParser;
};
} // namespace llvm::cl

namespace tepui::nir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/transforms/nir/Passes.h.inc"

} // namespace tepui::nir

#endif
