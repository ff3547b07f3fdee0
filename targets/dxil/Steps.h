// The steps of the export, in the order in which they run.

#ifndef TEPUI_TARGETS_DXIL_STEPS_H
#define TEPUI_TARGETS_DXIL_STEPS_H

#include "tepui/dialects/dxil/Analysis.h"
#include "tepui/targets/dxil/Module.h"

namespace tepui::dxil {

/// An instruction that reads or writes a signature, or reads the view id.
struct SignatureAccess {
  unsigned function, instruction;
  CallOp call;
};

/// What the instructions leave for the later steps.
struct Code {
  llvm::SmallVector<bitcode::Field, 2> functions;
  bitcode::TypeId functionType;
  llvm::SmallVector<SignatureAccess, 64> accesses;
};

/// Adds the shader's globals and functions to the module.
Code translateCode(const Declarations &declarations, const Usage &usage, bitcode::Module &module);

/// For the scalars of one output signature or stream, a bit each, what they depend on.
struct DependencyTable {
  unsigned outputRows = 0, inputRows = 0;
  /// Empty unless the shader reads the view id and the table has that mask.
  llvm::SmallVector<uint32_t, 4> onViewId;
  /// One mask for each input scalar.
  llvm::SmallVector<uint32_t, 64> onInputs;
};

/// One table for each output stream; then, in tessellation, one for the patch constants, which are
/// outputs of a hull shader and inputs of a domain shader.
using Dependencies = llvm::SmallVector<DependencyTable, 2>;

Dependencies findDependencies(const Declarations &declarations, const Usage &usage,
                              const bitcode::Module &module, const Code &code);

/// Adds the metadata. The module refers to `storage` until it is written.
void addMetadata(const Declarations &declarations, const Usage &usage, const Code &code,
                 const Dependencies &dependencies, llvm::SmallVectorImpl<uint64_t> &storage,
                 bitcode::Module &module);

/// The columns that the container reports as used. An output counts as written whole, because the
/// runtime will not link one that is not to a stage that reads it.
inline unsigned getReportedUse(const Declarations &declarations, const Usage &usage,
                               const Element &element, unsigned id) {
  return element.isRead(declarations.info.stage)
             ? usage.columns[unsigned(element.signature)][id].used
             : element.getColumnMask();
}

class ContainerWriter;

/// Writes the contents of an ISG1, OSG1 or PSG1 part.
void writeSignature(const Declarations &declarations, const Usage &usage, SignatureKind kind,
                    ContainerWriter &out);

/// Writes the contents of the PSV0 part.
void writePipelineState(const Declarations &declarations, const Usage &usage,
                        const Dependencies &dependencies, ContainerWriter &out);

} // namespace tepui::dxil

#endif
