// The passes of the nir dialect. Pipelines compose Patterns.h and Lowerings.h instead.

#ifndef TEPUI_TRANSFORMS_NIR_PASSES_H
#define TEPUI_TRANSFORMS_NIR_PASSES_H

#include "tepui/transforms/nir/Patterns.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tepui::nir {

/// Lets an option take every case of an enumeration, spelled as in the text form.
template <typename Enum>
struct AllCases {
  template <typename Option>
  void apply(Option &option) const {
    for (unsigned i = 0; !getName(Enum(i)).empty(); ++i)
      option.getParser().addLiteralOption(getName(Enum(i)), Enum(i), "");
  }

  static llvm::StringRef getName(Enum value) {
    if constexpr (std::is_same_v<Enum, Alu>)
      return unsigned(value) < kNumAlu ? getInfo(value).getMnemonic() : "";
    else
      return stringifyEnum(value);
  }
};

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/transforms/nir/Passes.h.inc"

} // namespace tepui::nir

#endif
