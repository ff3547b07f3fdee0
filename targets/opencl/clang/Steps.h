// The steps from OpenCL C to SPIR-V. Each writes its errors to `log`.

#ifndef TEPUI_TARGETS_OPENCL_CLANG_STEPS_H
#define TEPUI_TARGETS_OPENCL_CLANG_STEPS_H

#include "tepui/targets/opencl/Interface.h"

#include "llvm/ADT/StringSet.h"

#include <memory>
#include <vector>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace llvm {
class LLVMContext;
class Module;
class raw_ostream;
} // namespace llvm

namespace tepui::opencl {

/// The address spaces of clang's SPIR-V target.
enum AddressSpace : unsigned { kPrivate, kGlobal, kConstant, kLocal, kGeneric };

inline llvm::StringRef toString(TepuiClBytes bytes) { return {bytes.data, bytes.size}; }

/// Runs clang. Null after an error.
std::unique_ptr<llvm::Module> parse(const TepuiClJob &job, llvm::LLVMContext &context,
                                    llvm::raw_ostream &log);

/// Part of `parse`. Past a limit, the compile ends in a fatal error.
void enforceLimits(clang::CompilerInstance &compiler);

/// Part of `prepare`. True if a private copy is now cast to the constant address space.
bool prepareTables(llvm::Module &module);

/// Takes private variables out of memory, and leaves only what SPIR-V can say.
///
/// Splitting variables can make types that SPIR-V lacks. If it does, the functions are added to
/// `unsplit`, and the result is false: the module is spoilt, and a fresh one is to be prepared.
bool prepare(llvm::Module &module, bool isWholeProgram, llvm::StringSet<> &unsplit);

/// Empty after an error.
std::vector<uint32_t> writeSpirv(llvm::Module &module, llvm::raw_ostream &log);

} // namespace tepui::opencl

#endif
